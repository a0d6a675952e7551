//! Choices, junctions, forks, joins, and the points on the border of a state or machine.

use rustc_hash::FxHashSet;
use statewalk_model::*;

use super::{Chart, are_orthogonal, is_guarded, machine_of};
use crate::graph::cycles;
use crate::script::Branching;

/// A fork or join with more branches is not compared pair by pair.
const MAX_BRANCHES: usize = 64;

impl Chart<'_> {
    pub(super) fn pseudostates(&self) {
        for &vertex in &self.vertices {
            let (incoming, outgoing) = (self.incoming.of(vertex), self.outgoing.of(vertex));
            match self.kind(vertex) {
                VertexKind::Choice | VertexKind::Junction => {
                    let passes = self.passes(vertex);
                    let branching = if matches!(self.kind(vertex), VertexKind::Choice) {
                        Branching::Choice
                    } else {
                        Branching::Junction
                    };
                    if passes && outgoing.iter().all(|each| each.priority == outgoing[0].priority) {
                        let guards: Vec<_> = outgoing.iter().map(|each| each.guard.as_ref()).collect();
                        self.check.branches(self.element(vertex), "here", &guards, branching);
                    }
                }
                VertexKind::Fork => self.fork(vertex),
                VertexKind::Join => self.join(vertex),
                VertexKind::Final | VertexKind::Terminate if incoming.is_empty() => {
                    self.at_vertex("pseudostate-never-entered", vertex, "is the target of no transition");
                }
                VertexKind::EntryPoint | VertexKind::ExitPoint => self.point(vertex),
                VertexKind::ConnectionPointReference(points) => self.reference(vertex, points),
                _ => {}
            }
        }
        let is_junction = |vertex| matches!(self.kind(vertex), VertexKind::Junction);
        let ends = self.all_transitions().filter_map(|transition| transition.source.zip(transition.target));
        for cycle in cycles(ends.filter(|&(source, target)| is_junction(source) && is_junction(target))) {
            self.at_vertex("junction-cycle", cycle[0], "leads back to itself through junctions alone");
        }
    }

    /// Whether transitions both enter and leave the pseudostate, as they must.
    fn passes(&self, vertex: VertexId) -> bool {
        if self.incoming.of(vertex).is_empty() {
            self.at_vertex("pseudostate-never-entered", vertex, "is the target of no transition");
        } else if self.outgoing.of(vertex).is_empty() {
            self.at_vertex("pseudostate-without-exit", vertex, "is entered, but no transition leaves it");
        } else {
            return true;
        }
        false
    }

    fn fork(&self, fork: VertexId) {
        if !self.passes(fork) {
            return;
        }
        let branches = self.outgoing.of(fork);
        if self.incoming.of(fork).len() > 1 {
            self.at_vertex(
                "fork-with-several-inputs",
                fork,
                "is entered by several transitions, and waits for none of the others",
            );
        }
        for branch in branches.iter().filter(|branch| is_guarded(branch)) {
            self.at_transition("fork-branch-with-guard", branch, "leaves a fork, and so cannot have a guard");
        }
        self.side_by_side(
            fork,
            "fork-into-one-region",
            branches.iter().filter_map(|branch| branch.target).collect(),
        );
    }

    fn join(&self, join: VertexId) {
        if !self.passes(join) {
            return;
        }
        let branches = self.incoming.of(join);
        if self.outgoing.of(join).len() > 1 {
            self.at_vertex("join-with-several-outputs", join, "is left by several transitions");
        }
        for branch in branches
            .iter()
            .filter(|branch| !self.is_gamma && (is_guarded(branch) || !branch.triggers.is_empty()))
        {
            self.at_transition(
                "join-branch-with-condition",
                branch,
                "enters a join, and so cannot have a trigger or a guard",
            );
        }
        self.side_by_side(
            join,
            "join-from-one-region",
            branches.iter().filter_map(|branch| branch.source).collect(),
        );
    }

    fn side_by_side(&self, bar: VertexId, rule: &'static str, mut ends: Vec<VertexId>) {
        if ends.len() == 1 {
            self.at_vertex("bar-with-one-branch", bar, "has only one branch");
        }
        // A branch through another pseudostate may end anywhere.
        ends.retain(|&end| matches!(self.kind(end), VertexKind::State(_) | VertexKind::Final));
        ends.truncate(MAX_BRANCHES);
        let mut pairs = ends
            .iter()
            .enumerate()
            .flat_map(|(index, &one)| ends[..index].iter().map(move |&other| (other, one)));
        if let Some((one, other)) = pairs.find(|&(one, other)| !are_orthogonal(self.model, one, other)) {
            let fault = format!(
                "has branches at {} and {}, which are not in regions side by side",
                self.label(one),
                self.label(other)
            );
            self.at_vertex(rule, bar, &fault);
        }
    }

    fn point(&self, point: VertexId) {
        let is_entry = matches!(self.kind(point), VertexKind::EntryPoint);
        let state = match self.model.vertices[point].container {
            Container::State(state) => state,
            Container::Region(_) => {
                return self.at_vertex(
                    "point-off-border",
                    point,
                    "is inside a region, not on the border of a state or machine",
                );
            }
            Container::Machine(_) => return,
        };
        if self.state(state).is_some_and(|state| state.regions.is_empty() && state.submachine.is_none()) {
            self.at_vertex("point-on-simple-state", point, "is on a state that has nothing inside");
        }
        // An entry point with no transition of its own enters the state by default.
        if !is_entry {
            self.passes(point);
        }
        for transition in self.outgoing.of(point) {
            match transition.target.map(|target| self.is_inside(target, state)) {
                Some(false) if is_entry => self.at_transition(
                    "entry-point-leads-out",
                    transition,
                    "leaves an entry point, but does not go into its state",
                ),
                Some(true) if !is_entry => self.at_transition(
                    "exit-point-leads-in",
                    transition,
                    "leaves an exit point, but goes back into its state",
                ),
                _ => {}
            }
        }
    }

    fn reference(&self, reference: VertexId, points: &[VertexId]) {
        let Container::State(state) = self.model.vertices[reference].container else { return };
        let submachine = self.state(state).and_then(|state| state.submachine);
        if submachine.is_some_and(|behavior| machine_of(self.model, behavior).is_none()) {
            return;
        }
        let own = submachine.and_then(|behavior| machine_of(self.model, behavior));
        let machine = |point: VertexId| match self.model.vertices[point].container {
            Container::Machine(machine) => Some(machine),
            Container::Region(region) => Some(self.model.regions[region].machine),
            Container::State(_) => None,
        };
        if points.is_empty() || points.iter().any(|&point| own.is_none() || machine(point) != own) {
            self.at_vertex(
                "point-reference-unresolved",
                reference,
                "names no entry or exit point of its state's submachine",
            );
        }
    }

    /// Each exit point of a submachine needs a transition on from it.
    pub(super) fn submachine_exits(&self, vertex: VertexId, state: &State, submachine: &Machine) {
        let onward = state.points.iter().filter(|&&point| !self.outgoing.of(point).is_empty());
        let handled: FxHashSet<VertexId> = onward
            .flat_map(|&point| match self.kind(point) {
                VertexKind::ConnectionPointReference(points) => points.as_slice(),
                _ => &[],
            })
            .copied()
            .collect();
        for &exit in
            submachine.points.iter().filter(|&&point| matches!(self.kind(point), VertexKind::ExitPoint))
        {
            if !handled.contains(&exit) && self.outgoing.of(exit).is_empty() {
                self.at_vertex(
                    "submachine-exit-unhandled",
                    vertex,
                    &format!("has no transition from its submachine's exit point {}", self.label(exit)),
                );
            }
        }
    }
}
