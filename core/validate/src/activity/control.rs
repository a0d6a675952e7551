//! Control nodes, guards and interruptible regions, each on its own.

use rustc_hash::FxHashSet;
use statewalk_model::*;

use super::{Graph, Link, is_action};
use crate::script::Branching;

impl Graph<'_> {
    pub(super) fn control(&self) {
        for (id, node) in self.nodes() {
            let (incoming, outgoing) = (self.incoming.of(id), self.outgoing.of(id));
            match node.kind {
                NodeKind::Initial => {
                    incoming
                        .iter()
                        .for_each(|link| self.at_link("edge-into-initial", link, "ends at an initial node"));
                    if outgoing.is_empty() {
                        self.at_node("initial-without-edge", id, "leads nowhere");
                    }
                }
                NodeKind::ActivityFinal | NodeKind::FlowFinal => {
                    outgoing
                        .iter()
                        .for_each(|link| self.at_link("edge-out-of-final", link, "leaves a final node"));
                }
                NodeKind::Decision { .. } | NodeKind::Merge | NodeKind::Fork | NodeKind::Join
                    if outgoing.is_empty() && !incoming.is_empty() =>
                {
                    self.at_node("control-node-without-exit", id, "is entered, but no edge leaves it");
                }
                NodeKind::Decision { input_flow, input_behavior } => {
                    self.decision(id, input_flow, input_behavior.is_some())
                }
                NodeKind::Merge if outgoing.len() > 1 => {
                    self.at_node("merge-with-several-outputs", id, "is left by several edges")
                }
                NodeKind::Fork if incoming.len() > 1 => {
                    self.at_node("fork-node-with-several-inputs", id, "is entered by several edges")
                }
                NodeKind::Join if outgoing.len() > 1 => {
                    self.at_node("join-node-with-several-outputs", id, "is left by several edges")
                }
                _ => {}
            }
            if !matches!(node.kind, NodeKind::Decision { .. }) {
                self.guards_elsewhere(id, node);
            }
        }
        self.activity.interruptible.iter().for_each(|region| self.interruptible(region));
    }

    fn decision(&self, id: NodeId, input_flow: Option<EdgeId>, has_behavior: bool) {
        let (incoming, outgoing) = (self.incoming.of(id), self.outgoing.of(id));
        let inputs = |objects| {
            incoming
                .iter()
                .filter(move |link| Some(link.id) != input_flow && link.edge.is_object_flow == objects)
        };
        if inputs(true).count() > 1 || inputs(false).count() > 1 {
            self.at_node("decision-with-several-inputs", id, "is entered by several edges");
        }
        let has_value = has_behavior || incoming.iter().any(|link| link.edge.is_object_flow);
        let is_literal = |link: &Link, value| matches!(link.edge.guard, Some(Guard::Condition(Source { parsed: Ok(Expr::Bool(literal)), .. })) if literal == value);
        if outgoing.iter().any(|link| is_literal(link, false)) && !has_value {
            return self.at_node(
                "decision-without-value",
                id,
                "has a branch for false, but is given no value to compare with",
            );
        }
        let guards: Vec<_> = outgoing.iter().map(|link| link.edge.guard.as_ref()).collect();
        self.check.branches(
            self.model.nodes[id].element,
            "here",
            &guards,
            if has_value { Branching::Value } else { Branching::Decision },
        );
    }

    fn guards_elsewhere(&self, id: NodeId, node: &Node) {
        let control = || self.outgoing.of(id).iter().filter(|link| !link.edge.is_object_flow);
        if is_action(node) && control().count() > 1 && control().any(|link| link.edge.guard.is_some()) {
            return self.at_node(
                "branches-without-decision",
                id,
                "has several edges with guards, but offers a token to each",
            );
        }
        for link in self.outgoing.of(id).iter().filter(|link| matches!(link.edge.guard, Some(Guard::Else))) {
            self.at_link("else-outside-decision", link, "has the guard else, but leaves no decision");
        }
    }

    fn interruptible(&self, region: &InterruptibleRegion) {
        if region.interrupting.is_empty() {
            self.check.report("region-never-interrupted", region.element, "No edge interrupts this region.");
        }
        let inside: FxHashSet<NodeId> = region.nodes.iter().copied().collect();
        for &id in &region.interrupting {
            let edge = &self.model.edges[id];
            if let (Some(source), Some(target)) = (edge.source, edge.target)
                && (!inside.contains(&source.node) || inside.contains(&target.node))
            {
                self.at_link(
                    "interrupting-edge-misplaced",
                    &Link { id, edge, source, target },
                    "interrupts a region, but does not lead out of it",
                );
            }
        }
    }
}
