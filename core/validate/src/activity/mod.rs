//! Activities.

mod actions;
mod control;
mod data;
mod loops;
mod tokens;

use rustc_hash::FxHashSet;
use statewalk_model::*;

use crate::check::Check;
use crate::graph::{Lists, cycles, reached};
use crate::scope::callee;

/// An edge with both its ends.
#[derive(Clone, Copy)]
struct Link<'a> {
    id: EdgeId,
    edge: &'a Edge,
    source: EdgeEnd,
    target: EdgeEnd,
}

/// One activity, with the edges at each node.
struct Graph<'a> {
    check: &'a Check<'a>,
    model: &'a Model,
    behavior: &'a Behavior,
    activity: &'a Activity,
    links: Vec<Link<'a>>,
    incoming: Lists<NodeId, Link<'a>>,
    outgoing: Lists<NodeId, Link<'a>>,
}

/// The behaviours that wait, themselves or in what they call.
pub struct Waits {
    pub for_event: FxHashSet<BehaviorId>,
    pub for_time: FxHashSet<BehaviorId>,
    /// Those that are not known, or are machines.
    perhaps: FxHashSet<BehaviorId>,
}

impl<'a> Check<'a> {
    pub fn activities(&self) {
        let waits = self.waits();
        for &id in &self.scope.behaviors {
            let behavior = &self.model.behaviors[id];
            self.distinct(
                "duplicate-parameter",
                "parameters",
                behavior.parameters.iter().map(|each| each.element),
            );
            if let Body::Activity(activity) = &behavior.body {
                let graph = Graph::new(self, behavior, activity);
                graph.control();
                graph.tokens(&waits);
                graph.data();
                graph.actions();
            }
        }
        for cycle in cycles(self.calls()) {
            let members = self.circle(cycle.iter().map(|&each| self.model.behaviors[each].element));
            let message = format!("This activity calls itself, through {members}.");
            self.report("recursive-call", self.model.behaviors[cycle[0]].element, message);
        }
    }

    /// The nodes of every activity in scope.
    pub fn nodes(&self) -> impl Iterator<Item = (BehaviorId, &'a Node)> + '_ {
        let model = self.model;
        self.scope.behaviors.iter().flat_map(move |&id| {
            let nodes = if let Body::Activity(activity) = &model.behaviors[id].body {
                &activity.nodes[..]
            } else {
                &[]
            };
            nodes.iter().map(move |&node| (id, &model.nodes[node]))
        })
    }

    /// Each caller with a behaviour that it waits for.
    fn calls(&self) -> impl Iterator<Item = (BehaviorId, BehaviorId)> + '_ {
        let synchronous = self
            .nodes()
            .filter(|(_, node)| !matches!(node.kind, NodeKind::CallBehavior { synchronous: false, .. }));
        synchronous.filter_map(|(caller, node)| Some((caller, callee(self.model, node)?)))
    }

    pub fn waits(&self) -> Waits {
        let with_callers = |wanted: &dyn Fn(&Node) -> bool| {
            let own = self.nodes().filter(|(_, node)| wanted(node)).map(|(behavior, _)| behavior);
            reached(own, self.calls().map(|(caller, callee)| (callee, caller)))
        };
        Waits {
            for_event: with_callers(&|node| matches!(node.kind, NodeKind::Accept { .. })),
            for_time: with_callers(&|node| node.duration.is_some()),
            perhaps: with_callers(&|node| is_opaque(self.model, node)),
        }
    }
}

/// Whether the node runs something that the model does not show step by step.
fn is_opaque(model: &Model, node: &Node) -> bool {
    matches!(node.kind, NodeKind::Unknown(_) | NodeKind::CallOperation { .. })
        || callee(model, node)
            .is_some_and(|id| matches!(model.behaviors[id].body, Body::Unknown(_) | Body::Machine(_)))
}

pub fn is_action(node: &Node) -> bool {
    use NodeKind::*;
    !matches!(
        node.kind,
        Initial | ActivityFinal | FlowFinal | Decision { .. } | Merge | Fork | Join | Parameter(_)
    )
}

impl<'a> Graph<'a> {
    fn new(check: &'a Check<'a>, behavior: &'a Behavior, activity: &'a Activity) -> Self {
        let model = check.model;
        let (incoming, outgoing) = (Lists::default(), Lists::default());
        let mut graph = Graph { check, model, behavior, activity, links: Vec::new(), incoming, outgoing };
        for &id in &activity.edges {
            let edge = &model.edges[id];
            let (Some(source), Some(target)) = (edge.source, edge.target) else {
                let known =
                    edge.source.or(edge.target).map_or("neither end".into(), |end| graph.label(end.node));
                let what = "Edges with an end that is no node of this activity, by their other end";
                check.fold("edge-without-end", behavior.element, what, edge.element, known);
                continue;
            };
            let link = Link { id, edge, source, target };
            graph.links.push(link);
            graph.outgoing.add(source.node, link);
            graph.incoming.add(target.node, link);
        }
        graph
    }

    fn nodes(&self) -> impl Iterator<Item = (NodeId, &'a Node)> + use<'a> {
        let model = self.model;
        self.activity.nodes.iter().map(move |&id| (id, &model.nodes[id]))
    }

    fn kind(&self, node: NodeId) -> &'a NodeKind {
        &self.model.nodes[node].kind
    }

    /// The node's name, or else that of what it calls or sends.
    fn label(&self, id: NodeId) -> String {
        let node = &self.model.nodes[id];
        match (self.model.name(node.element), &node.kind, callee(self.model, node)) {
            ("", NodeKind::Send { signal: Some(signal), .. }, _) => {
                format!("send {}", self.check.signal_label(*signal))
            }
            ("", NodeKind::Opaque(Some(script)), _) => crate::check::quote(&script.text),
            ("", NodeKind::CallBehavior { .. }, Some(callee)) => {
                self.check.label(self.model.behaviors[callee].element)
            }
            _ => self.check.label(node.element),
        }
    }

    /// Reports "This <kind> <fault>."
    fn at_node(&self, rule: &'static str, node: NodeId, fault: &str) {
        let element = self.model.nodes[node].element;
        self.check.report(rule, element, format!("This {} {fault}.", self.model.elements[element].kind));
    }

    /// Reports "The edge from <source> to <target> <fault>."
    fn at_link(&self, rule: &'static str, link: &Link, fault: &str) {
        let (source, target) = (self.label(link.source.node), self.label(link.target.node));
        self.check.report(rule, link.edge.element, format!("The edge from {source} to {target} {fault}."));
    }

    fn fold(&self, rule: &'static str, what: &'static str, node: NodeId) {
        self.check.fold(rule, self.behavior.element, what, self.model.nodes[node].element, self.label(node));
    }

    /// The activity's block, if it has one. Content that is missing, as in a stripped or unfinished
    /// model, has one cause for all of a block's activities.
    fn outermost(&self) -> ElementId {
        self.check
            .context(self.behavior.element)
            .map_or(self.behavior.element, |block| self.model.blocks[block].element)
    }

    fn place(&self, node: NodeId) -> String {
        format!("{} in {}", self.label(node), self.check.label(self.behavior.element))
    }

    fn fold_missing(&self, rule: &'static str, what: &'static str, node: NodeId) {
        self.check.fold(rule, self.outermost(), what, self.model.nodes[node].element, self.place(node));
    }

    fn parameter(&self, node: NodeId) -> Option<&'a Parameter> {
        let NodeKind::Parameter(position) = *self.kind(node) else { return None };
        self.behavior.parameters.get(position?)
    }
}
