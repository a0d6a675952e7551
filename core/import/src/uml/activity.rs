//! An activity's graph: which nodes and edges it has, and which lie in its structured nodes.

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;

use super::metaclass::{is_activity_node, kind_of};
use super::value::text_of;
use super::{Reader, by_id};
use crate::store::Item;

/// An activity or one of its structured nodes, with what lies directly in it.
struct Scope<'a> {
    item: Item<'a>,
    activity: Activity,
    edges: Vec<Item<'a>>,
}

#[derive(Default)]
struct Graph<'a> {
    scopes: Vec<Scope<'a>>,
    /// For each node and pin, where an edge to it ends, and the node's scope.
    ends: FxHashMap<Item<'a>, (EdgeEnd, usize)>,
    edges: FxHashMap<Item<'a>, EdgeId>,
    nodes: Vec<Item<'a>>,
}

impl<'a> Graph<'a> {
    fn node(&self, item: Item<'a>) -> NodeId {
        self.ends[&item].0.node
    }

    /// The end itself, then the structured nodes around it.
    fn outwards(&self, edge: Item<'a>, end: &'a str) -> Vec<(EdgeEnd, usize)> {
        let levels = edge.get(end).into_iter().flat_map(Item::ancestry);
        let mut found: Vec<_> = levels.filter_map(|level| self.ends.get(&level).copied()).collect();
        found.dedup_by_key(|(end, _)| end.node);
        found
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn activity(&mut self, item: Item<'a>, parameters: &[Item<'a>]) -> Body {
        let mut graph = Graph::default();
        graph.scopes.push(Scope { item, activity: Activity::default(), edges: Vec::new() });
        let mut next = 0;
        while next < graph.scopes.len() {
            self.add_nodes(&mut graph, next, parameters);
            next += 1;
        }
        if graph.nodes.is_empty() {
            return Body::Empty;
        }
        for scope in 0..graph.scopes.len() {
            for edge in std::mem::take(&mut graph.scopes[scope].edges) {
                self.add_edge(&mut graph, edge, scope);
            }
        }
        for &node in &graph.nodes {
            if let NodeKind::Decision { input_flow, .. } = &mut self.model.nodes[graph.node(node)].kind {
                *input_flow = node.get("decisionInputFlow").and_then(|edge| graph.edges.get(&edge).copied());
            }
        }
        self.add_interruptible_regions(&mut graph, item);
        self.check_swimlanes(&graph, item);
        self.check_variables(&graph);

        let structured = graph.scopes.split_off(1);
        structured.into_iter().for_each(|scope| self.call_contents(graph.node(scope.item), scope.activity));
        graph.scopes.pop().map_or(Body::Empty, |scope| Body::Activity(scope.activity))
    }

    fn add_nodes(&mut self, graph: &mut Graph<'a>, scope: usize, parameters: &[Item<'a>]) {
        let owner = graph.scopes[scope].item;
        graph.scopes[scope].edges =
            self.members(owner, "edge", |kind| matches!(kind, "ControlFlow" | "ObjectFlow"));
        for item in self.members(owner, "node", is_activity_node) {
            let (node, [inputs, outputs]) = self.node(item, parameters);
            let pins = inputs.into_iter().zip(0..).chain(outputs.into_iter().zip(0..));
            graph.ends.extend(pins.map(|(pin, index)| (pin, (EdgeEnd { node, pin: Some(index) }, scope))));
            graph.ends.insert(item, (EdgeEnd { node, pin: None }, scope));
            graph.scopes[scope].activity.nodes.push(node);
            graph.nodes.push(item);
            if kind_of(item) == "StructuredActivityNode" {
                graph.scopes.push(Scope { item, activity: Activity::default(), edges: Vec::new() });
            }
        }
    }

    /// An edge belongs to the innermost scope that holds both its ends, whoever owns it.
    fn add_edge(&mut self, graph: &mut Graph<'a>, item: Item<'a>, written_in: usize) {
        let (sources, targets) = (graph.outwards(item, "source"), graph.outwards(item, "target"));
        let shared = sources.iter().find(|(_, scope)| targets.iter().any(|(_, other)| other == scope));
        let scope = shared.or(sources.first()).or(targets.first()).map_or(written_in, |&(_, scope)| scope);
        let [source, target] = [sources, targets].map(|levels| {
            let depth = levels.iter().position(|&(_, other)| other == scope)?;
            if depth > 0 {
                self.disable(
                    levels[depth].0.node,
                    item,
                    "an edge that crosses the border of a structured node",
                );
            }
            Some(levels[depth].0)
        });
        // An edge into an output pin or out of an input pin has no such end.
        let is_output = |end| item.get(end).is_some_and(|pin| kind_of(pin) == "OutputPin");
        let source = source.filter(|end| end.pin.is_none() || is_output("source"));
        let target = target.filter(|end| end.pin.is_none() || !is_output("target"));

        // Papyrus leaves the default weight at 0.
        let weight = item.get("weight").and_then(text_of).filter(|weight| weight != "1" && weight != "0");
        if let (Some(weight), Some(target)) = (weight, target) {
            self.disable(target.node, item, &format!("an edge with the weight {weight}"));
        }
        let has_behavior = item.link("transformation").or_else(|| item.link("selection")).is_some();
        if let Some(target) = target.filter(|_| has_behavior) {
            self.disable(target.node, item, "an object flow with a selection or a transformation");
        }
        let leaves_decision = item.get("source").is_some_and(|node| node.kind() == "DecisionNode");
        let is_true =
            |guard: &Guard| matches!(guard, Guard::Condition(Source { parsed: Ok(Expr::Bool(true)), .. }));
        let guard = item.get("guard").and_then(|guard| self.guard(guard));
        let guard = guard.filter(|guard| leaves_decision || !is_true(guard));
        let (element, is_object_flow) = (self.element(item), item.kind() == "ObjectFlow");
        let edge = self.model.edges.alloc(Edge { element, is_object_flow, source, target, guard });
        graph.scopes[scope].activity.edges.push(edge);
        graph.edges.insert(item, edge);
    }

    /// Makes a node unknown because of something at `cause`.
    fn disable(&mut self, node: NodeId, cause: Item<'a>, what: &str) {
        if !matches!(self.model.nodes[node].kind, NodeKind::Unknown(_)) {
            self.model.nodes[node].kind = NodeKind::Unknown(self.unsupported(cause, what));
        }
    }

    fn call_contents(&mut self, node: NodeId, contents: Activity) {
        let Node { element, kind, .. } = &mut self.model.nodes[node];
        if let NodeKind::CallBehavior { behavior, .. } = kind {
            let body = if contents.nodes.is_empty() { Body::Empty } else { Body::Activity(contents) };
            *behavior = Some(self.model.behaviors.alloc(Behavior {
                element: *element,
                parameters: Vec::new(),
                body,
            }));
        }
    }

    /// Each group of this kind with its nodes, those of nested groups too. Either side may hold the link.
    fn groups(
        graph: &Graph<'a>,
        activity: Item<'a>,
        kind: &str,
        link: &'a str,
    ) -> Vec<(Item<'a>, Vec<Item<'a>>)> {
        let mut pairs: Vec<_> =
            graph.nodes.iter().flat_map(|&node| node.list(link).map(move |group| (group, node))).collect();
        let mut unvisited = vec![activity];
        while let Some(owner) = unvisited.pop() {
            for group in owner.children().filter(|&child| kind_of(child) == kind) {
                pairs.extend(
                    group.list("node").filter(|node| graph.ends.contains_key(node)).map(|node| (group, node)),
                );
                unvisited.push(group);
            }
        }
        let mut members: FxHashMap<_, FxHashSet<_>> = FxHashMap::default();
        for (group, node) in pairs {
            let around = group.ancestry().take_while(|&each| kind_of(each) == kind);
            around.for_each(|each| _ = members.entry(each).or_default().insert(node));
        }
        let groups = by_id(members.keys().copied());
        groups.into_iter().map(|group| (group, by_id(members[&group].iter().copied()))).collect()
    }

    fn add_interruptible_regions(&mut self, graph: &mut Graph<'a>, activity: Item<'a>) {
        let mut interrupts: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for &edge in graph.edges.keys() {
            edge.list("interrupts").for_each(|region| interrupts.entry(region).or_default().push(edge));
        }
        for (region, members) in
            Self::groups(graph, activity, "InterruptibleActivityRegion", "inInterruptibleRegion")
        {
            let scope = members.iter().map(|node| graph.ends[node].1).min().unwrap_or(0);
            let ends = members.iter().map(|node| graph.ends[node]);
            let nodes =
                ends.filter(|&(end, other)| other == scope && end.pin.is_none()).map(|(end, _)| end.node);
            let edges = region.list("interruptingEdge").chain(interrupts.remove(&region).unwrap_or_default());
            let mut interrupting: Vec<_> = edges.filter_map(|edge| graph.edges.get(&edge).copied()).collect();
            interrupting.sort();
            interrupting.dedup();
            let region =
                InterruptibleRegion { element: self.element(region), nodes: nodes.collect(), interrupting };
            graph.scopes[scope].activity.interruptible.push(region);
        }
    }

    /// A swimlane that stands for a part makes that part run its actions.
    fn check_swimlanes(&mut self, graph: &Graph<'a>, activity: Item<'a>) {
        for (lane, members) in Self::groups(graph, activity, "ActivityPartition", "inPartition") {
            if lane.link("represents").is_none_or(|other| activity.ancestry().any(|own| other == Ok(own))) {
                continue;
            }
            for member in members {
                let node = graph.node(member);
                let needs_context = match self.model.nodes[node].kind {
                    NodeKind::Opaque(ref script) => script.is_some(),
                    NodeKind::CallBehavior { behavior, .. } => behavior.is_some(),
                    _ => member.kind().ends_with("Action") && member.kind() != "ValueSpecificationAction",
                };
                if needs_context {
                    self.disable(node, member, "an action in the swimlane of another part");
                }
            }
        }
    }

    /// An activity's own variables would be taken for attributes of the block.
    fn check_variables(&mut self, graph: &Graph<'a>) {
        let children = graph.scopes.iter().flat_map(|scope| scope.item.children());
        let variables = children.filter(|&child| matches!(kind_of(child), "Property" | "Variable"));
        let variables: FxHashMap<_, _> = variables.map(|variable| (variable.name(), variable)).collect();
        let guards = graph.edges.keys().filter_map(|edge| edge.get("guard"));
        let bodies = graph.nodes.iter().copied().chain(guards).flat_map(|each| each.texts("body"));
        let words = bodies.flat_map(|body| body.split(|each: char| !each.is_alphanumeric() && each != '_'));
        let used = words.filter(|word| !word.is_empty()).filter_map(|word| variables.get(word).copied());
        if let Some(variable) = used.min_by_key(|variable| variable.id()) {
            self.leave_gap(variable, "a variable that an activity owns");
        }
    }
}
