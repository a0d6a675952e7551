//! Loops in which no time passes.

use rustc_hash::FxHashSet;
use statewalk_model::*;

use super::{Graph, Link, Waits, is_action, is_opaque};
use crate::scope::callee;
use crate::script::{can_change, sleeps};

impl Graph<'_> {
    /// Whether a token that goes round the nodes `inside` may have to wait at this one.
    pub(super) fn pauses(&self, id: NodeId, inside: &FxHashSet<NodeId>, waits: &Waits) -> bool {
        let node = &self.model.nodes[id];
        let waiting = [&waits.for_event, &waits.for_time, &waits.perhaps];
        let needs_outside = (is_action(node) || matches!(node.kind, NodeKind::Join))
            && self.incoming.of(id).iter().any(|link| !inside.contains(&link.source.node));
        needs_outside
            || matches!(node.kind, NodeKind::Accept { .. })
            || node.duration.is_some()
            || is_opaque(self.model, node)
            || callee(self.model, node).is_some_and(|callee| waiting.iter().any(|set| set.contains(&callee)))
    }

    /// Judges a loop in which nothing pauses.
    pub(super) fn restless_loop(&self, nodes: &[NodeId], inside: &FxHashSet<NodeId>) {
        let links = || nodes.iter().flat_map(|&id| self.outgoing.of(id));
        let is_choice = |link: &Link| matches!(self.kind(link.source.node), NodeKind::Decision { .. });
        let may_leave =
            |link: &Link| link.edge.guard.is_some() || is_choice(link) && !inside.contains(&link.target.node);
        let sleeps = |&id: &NodeId| matches!(self.kind(id), NodeKind::Opaque(Some(Source { parsed: Ok(script), .. })) if sleeps(script));
        let (rule, fault) = if !links().any(may_leave) {
            ("endless-loop", "has no way out, and nothing in it waits")
        } else if nodes.iter().any(sleeps) {
            ("polling-loop", "waits only by sleep(), which lets no time pass, so it may go round for ever")
        } else if links().all(|link| link.edge.guard.is_some() || !is_choice(link))
            && self.keeps_guards(nodes)
        {
            ("polling-loop", "changes nothing that its guards read, and nothing in it waits")
        } else {
            return;
        };
        let members: Vec<String> = nodes.iter().take(8).map(|&id| self.label(id)).collect();
        self.check.report(
            rule,
            self.behavior.element,
            format!("The loop through {} {fault}.", members.join(", ")),
        );
    }

    /// Whether the loop surely leaves the values in its guards as they are.
    fn keeps_guards(&self, nodes: &[NodeId]) -> bool {
        let (mut guards, mut scripts) = (Vec::new(), Vec::new());
        for &id in nodes {
            for link in self.outgoing.of(id) {
                match &link.edge.guard {
                    _ if link.edge.is_object_flow => return false,
                    None | Some(Guard::Else) => {}
                    Some(Guard::Condition(Source { parsed: Ok(guard @ Expr::Binary(..)), .. })) => {
                        guards.push(guard)
                    }
                    // Prose, or a lone word that may be.
                    Some(Guard::Condition(_)) => return false,
                }
            }
            match self.kind(id) {
                NodeKind::Opaque(Some(Source { parsed: Ok(script), .. })) => scripts.push(script),
                NodeKind::Decision { input_flow: None, input_behavior: None } | NodeKind::Merge => {}
                _ => return false,
            }
        }
        !can_change(&guards, &scripts)
    }
}
