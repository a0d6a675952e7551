//! Where tokens can get to: nodes that never run, joins that never fire, loops that never end.

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;

use super::{Graph, Link, Waits, is_action};
use crate::check::repeated;
use crate::graph::{cycles, reached};

impl Graph<'_> {
    pub(super) fn tokens(&self, waits: &Waits) {
        let starts: Vec<NodeId> =
            self.nodes().filter(|&(id, node)| self.starts(id, node)).map(|(id, _)| id).collect();
        if starts.is_empty() && self.nodes().any(|(_, node)| is_action(node)) {
            let message = "This activity has no initial node, and every action waits for another.";
            return self.check.report("activity-never-starts", self.behavior.element, message);
        }
        let has_initial = self
            .nodes()
            .any(|(id, node)| matches!(node.kind, NodeKind::Initial) && !self.outgoing.of(id).is_empty());
        let ends = || self.links.iter().map(|link| (link.source.node, link.target.node));
        let connected = reached(starts.iter().copied(), ends());
        let running = self.running(&starts);
        for (id, node) in self.nodes() {
            let is_source = matches!(node.kind, NodeKind::Accept { .. }) || !node.outputs.is_empty();
            if !connected.contains(&id) && !matches!(node.kind, NodeKind::Parameter(_)) {
                self.fold("node-never-reached", "Nodes that no token reaches", id);
            } else if has_initial && is_action(node) && !is_source && self.incoming.of(id).is_empty() {
                self.fold(
                    "action-starts-by-itself",
                    "Actions that no edge enters, which start along with the initial node",
                    id,
                );
            }
        }
        let loops = cycles(ends());
        for nodes in &loops {
            let inside: FxHashSet<NodeId> = nodes.iter().copied().collect();
            let is_offered =
                |id: NodeId, link: &Link| running.contains(&link.source.node) && !running.contains(&id);
            let awaits_loop = |id: NodeId| {
                let incoming = self.incoming.of(id);
                let mut from_outside = incoming.iter().filter(|link| !inside.contains(&link.source.node));
                incoming.iter().any(|link| is_offered(id, link))
                    && from_outside.all(|link| is_offered(id, link))
            };
            if nodes.iter().all(|id| !running.contains(id))
                && let Some(&id) = nodes.iter().find(|&&id| awaits_loop(id))
            {
                self.at_node(
                    "waits-for-own-loop",
                    id,
                    "needs a token on every edge, and one comes only after it has run",
                );
            } else if nodes.iter().all(|&id| running.contains(&id) && !self.pauses(id, &inside, waits)) {
                self.restless_loop(nodes, &inside);
            }
        }
        self.reunions(&loops.into_iter().flatten().collect());
    }

    fn starts(&self, id: NodeId, node: &Node) -> bool {
        match node.kind {
            NodeKind::Initial => true,
            NodeKind::Parameter(_) => {
                self.parameter(id).is_none_or(|parameter| parameter.direction != Direction::Out)
            }
            _ => is_action(node) && self.incoming.of(id).is_empty(),
        }
    }

    /// The nodes that can run if every guard is true. An action or a join needs all its control edges
    /// and one edge at each pin; any other node is taken to need just one edge.
    fn running(&self, starts: &[NodeId]) -> FxHashSet<NodeId> {
        let need = |link: &Link| match &self.model.nodes[link.target.node] {
            node if !is_action(node) && !matches!(node.kind, NodeKind::Join) => (None, None),
            _ if link.target.pin.is_some() => (link.target.pin, None),
            _ => (None, Some(link.id)),
        };
        let mut needs: FxHashMap<NodeId, FxHashSet<_>> = FxHashMap::default();
        for link in &self.links {
            needs.entry(link.target.node).or_default().insert(need(link));
        }
        let mut running: FxHashSet<NodeId> = starts.iter().copied().collect();
        let mut pending = starts.to_vec();
        while let Some(node) = pending.pop() {
            for link in self.outgoing.of(node) {
                let open = needs.entry(link.target.node).or_default();
                open.remove(&need(link));
                if open.is_empty() && running.insert(link.target.node) {
                    pending.push(link.target.node);
                }
            }
        }
        running
    }

    /// The decision or fork from which a straight run of actions leads to this edge.
    fn origin<'l>(&'l self, mut link: &'l Link<'l>) -> Option<NodeId> {
        // Each straight run is walked once, from its end, and it cannot be a cycle: that has no way out.
        loop {
            let source = link.source.node;
            match (self.incoming.of(source), self.outgoing.of(source)) {
                (_, [_, _, ..]) => return Some(source),
                ([earlier], _) if is_action(&self.model.nodes[source]) => link = earlier,
                _ => return None,
            }
        }
    }

    /// Branches of one decision or fork that meet again at the wrong kind of node.
    fn reunions(&self, in_loops: &FxHashSet<NodeId>) {
        for (id, node) in self.nodes().filter(|&(id, _)| self.incoming.of(id).len() > 1) {
            let control = self.incoming.of(id).iter().filter(|link| link.target.pin.is_none());
            for same in repeated(control.filter_map(|link| self.origin(link)), |&origin| origin) {
                let origin = self.label(same[0]);
                match (self.kind(same[0]), &node.kind) {
                    (NodeKind::Decision { .. }, kind)
                        if (is_action(node) || matches!(kind, NodeKind::Join))
                            && !in_loops.contains(&same[0]) =>
                    {
                        self.at_node(
                            "joins-alternatives",
                            id,
                            &format!("waits for several branches of {origin}, of which only one is taken"),
                        );
                    }
                    (NodeKind::Fork, NodeKind::Merge) => {
                        self.at_node("merges-parallel-branches", id, &format!("passes on a token from each branch of {origin}, so what follows runs more than once"));
                    }
                    (NodeKind::Fork, NodeKind::ActivityFinal) => {
                        self.at_node(
                            "final-cuts-branches",
                            id,
                            &format!("ends the activity when the first branch of {origin} arrives"),
                        );
                    }
                    _ => {}
                }
            }
        }
    }
}
