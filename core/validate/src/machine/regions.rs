//! Regions: how each starts, and which of its states can be entered and left.

use rustc_hash::FxHashSet;
use statewalk_model::*;

use super::{Chart, ancestry, is_guarded};
use crate::check::repeated;

impl Chart<'_> {
    pub(super) fn regions(&self, is_submachine: bool) {
        if self.machine.regions.iter().all(|&region| self.model.regions[region].vertices.is_empty()) {
            return self.check.report("empty-machine", self.machine.element, "This machine has no states.");
        }
        let entered = self.crossed(|transition| Some((transition.target?, transition.source?)));
        let left = self.crossed(|transition| Some((transition.source?, transition.target?)));
        let mut starts = FxHashSet::default();
        let nested = self.all_states().map(|(_, state)| &state.regions);
        for siblings in std::iter::once(&self.machine.regions).chain(nested) {
            let regions = || siblings.iter().map(|&id| &self.model.regions[id]);
            self.check.distinct(
                "duplicate-region",
                "regions side by side",
                regions().map(|region| region.element),
            );
            for (&id, region) in siblings.iter().zip(regions()) {
                if region.vertices.is_empty() {
                    if siblings.len() > 1 {
                        self.check.report(
                            "empty-region",
                            region.element,
                            "This region is empty, beside others that are not.",
                        );
                    }
                    continue;
                }
                let by_default = match region.state {
                    Some(state) => starts.contains(&state) || self.is_targeted(state),
                    None => !is_submachine || self.machine.points.is_empty(),
                };
                let has_start = self.start(id, region, by_default, &mut starts);
                self.histories(id, region, is_submachine);
                let states =
                    || region.vertices.iter().copied().filter(|&vertex| self.state(vertex).is_some());
                self.check.distinct(
                    "duplicate-state",
                    "states of this region",
                    states().map(|state| self.element(state)),
                );
                self.check.lookalikes(states().map(|state| self.element(state)));
                let has_company = states().nth(1).is_some();
                for state in states() {
                    let (rule, what) = if !entered.contains(&state) && !starts.contains(&state) && has_start {
                        ("state-never-entered", "States that no transition enters")
                    } else if has_company && !is_submachine && self.is_trap(state, &left) {
                        ("dead-end-state", "States that no transition leaves")
                    } else {
                        continue;
                    };
                    self.check.fold(rule, self.machine.element, what, self.element(state), self.label(state));
                }
            }
        }
    }

    /// The vertices around the first end of some transition that are not around its second.
    fn crossed(&self, ends: fn(&Transition) -> Option<(VertexId, VertexId)>) -> FxHashSet<VertexId> {
        let mut crossed = FxHashSet::default();
        for (near, far) in self.all_transitions().filter_map(ends) {
            let around_far: FxHashSet<VertexId> = ancestry(self.model, far).collect();
            crossed.extend(ancestry(self.model, near).take_while(|vertex| !around_far.contains(vertex)));
        }
        crossed
    }

    fn is_targeted(&self, vertex: VertexId) -> bool {
        self.incoming.of(vertex).iter().any(|transition| transition.kind != TransitionKind::Internal)
    }

    /// Whether nothing at all happens in a simple state, or takes the machine out of it.
    fn is_trap(&self, vertex: VertexId, left: &FxHashSet<VertexId>) -> bool {
        self.state(vertex).is_some_and(|state| state.regions.is_empty() && state.submachine.is_none())
            && !left.contains(&vertex)
            && ancestry(self.model, vertex)
                .all(|each| self.outgoing.of(each).is_empty() && (each == vertex || !left.contains(&each)))
    }

    /// Adds to `starts` the state in which a region with no initial pseudostate starts. False if the
    /// region's start is at fault, which explains the states that are then not entered.
    fn start(
        &self,
        id: RegionId,
        region: &Region,
        by_default: bool,
        starts: &mut FxHashSet<VertexId>,
    ) -> bool {
        let vertices = || region.vertices.iter().copied();
        let initials: Vec<VertexId> =
            vertices().filter(|&vertex| matches!(self.kind(vertex), VertexKind::Initial)).collect();
        initials.iter().for_each(|&initial| self.initial(id, initial));
        if let [_, second, ..] = initials[..] {
            self.at_vertex("several-initials", second, "is not the only one of its region");
        }
        if !initials.is_empty() {
            return initials.iter().any(|&initial| !self.outgoing.of(initial).is_empty());
        }
        if self.is_gamma {
            return true;
        }
        let sources: Vec<VertexId> =
            vertices().filter(|&vertex| self.state(vertex).is_some() && !self.is_targeted(vertex)).collect();
        let place = region.state.map_or("the machine".into(), |state| self.label(state));
        let (rule, outcome) = match sources[..] {
            _ if !by_default => return true,
            [only] => {
                starts.insert(only);
                ("missing-initial", format!("starts in {}, which no transition enters", self.label(only)))
            }
            _ if region.state.is_none() => ("machine-never-starts", "never starts".into()),
            _ => ("region-stays-inactive", format!("stays inactive when a transition ends at {place}")),
        };
        self.check.report(
            rule,
            region.element,
            format!("This region of {place} has no initial pseudostate, so it {outcome}."),
        );
        sources.len() == 1
    }

    fn initial(&self, region: RegionId, initial: VertexId) {
        match self.outgoing.of(initial).len() {
            0 => self.at_vertex("initial-without-transition", initial, "leads nowhere"),
            1 => {}
            count => self.at_vertex(
                "initial-with-several-transitions",
                initial,
                &format!("has {count} transitions"),
            ),
        }
        for transition in self.incoming.of(initial) {
            self.at_transition("transition-into-initial", transition, "ends at an initial pseudostate");
        }
        for transition in self.outgoing.of(initial) {
            if !transition.triggers.is_empty() {
                self.at_transition(
                    "initial-with-trigger",
                    transition,
                    "starts a region, and so cannot wait for a trigger",
                );
            }
            if is_guarded(transition) {
                self.at_transition(
                    "initial-with-guard",
                    transition,
                    "starts a region, and so cannot have a guard",
                );
            }
            if transition.target.is_some_and(|target| !self.is_in_region(target, region)) {
                self.at_transition(
                    "initial-leaves-region",
                    transition,
                    "leads out of the region that it starts",
                );
            }
        }
    }

    fn histories(&self, id: RegionId, region: &Region, is_submachine: bool) {
        let is_history = |vertex: &VertexId| {
            matches!(self.kind(*vertex), VertexKind::ShallowHistory | VertexKind::DeepHistory)
        };
        let histories = || region.vertices.iter().copied().filter(is_history);
        for same in repeated(histories(), |&vertex| std::mem::discriminant(self.kind(vertex))) {
            self.at_vertex("several-histories", same[1], "is not the only one of its kind in its region");
        }
        let has_initial =
            region.vertices.iter().any(|&vertex| matches!(self.kind(vertex), VertexKind::Initial));
        for history in histories() {
            let defaults = self.outgoing.of(history);
            if defaults.len() > 1 {
                self.at_vertex(
                    "history-with-several-defaults",
                    history,
                    &format!("has {} transitions", defaults.len()),
                );
            }
            for default in defaults {
                if is_guarded(default) {
                    self.at_transition(
                        "history-default-with-guard",
                        default,
                        "is a history's default, and so cannot have a guard",
                    );
                }
                if default.target.is_some_and(|target| !self.is_in_region(target, id)) {
                    self.at_transition(
                        "history-default-leaves-region",
                        default,
                        "leads out of its history's region",
                    );
                }
            }
            if self.is_gamma {
                continue;
            }
            if self.incoming.of(history).is_empty() {
                self.at_vertex(
                    "history-never-entered",
                    history,
                    "is the target of no transition, so nothing is ever restored",
                );
            } else if region.state.is_none() && !is_submachine {
                self.at_vertex("history-in-top-region", history, "is in a region that is never left");
            } else if defaults.is_empty() && !has_initial {
                self.at_vertex("history-without-start", history, "has nowhere to go the first time");
            }
        }
    }
}
