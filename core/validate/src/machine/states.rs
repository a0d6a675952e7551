//! States: their behaviours, and what happens when they complete.

use statewalk_model::*;

use super::{Chart, is_guarded, machine_of};
use crate::activity::Waits;
use crate::graph::cycles;
use crate::script::Branching;

impl<'a> Chart<'a> {
    pub(super) fn states(&self, waits: &Waits) {
        for (vertex, state) in self.all_states() {
            let element = self.element(vertex);
            if self.model.name(element).is_empty() {
                self.check.fold(
                    "unnamed-state",
                    self.machine.element,
                    "States with no name",
                    element,
                    self.label(vertex),
                );
            }
            if state.submachine.is_some()
                && state.regions.iter().any(|&region| !self.model.regions[region].vertices.is_empty())
            {
                self.at_vertex(
                    "submachine-with-regions",
                    vertex,
                    "has both a submachine and states of its own",
                );
            }
            if let Some(submachine) = state.submachine.and_then(|behavior| machine_of(self.model, behavior)) {
                self.submachine_exits(vertex, state, &self.model.machines[submachine]);
            }
            self.instant(
                waits,
                element,
                state.entry,
                &format!("The entry behaviour of {}", self.label(vertex)),
            );
            self.instant(
                waits,
                element,
                state.exit,
                &format!("The exit behaviour of {}", self.label(vertex)),
            );
            if !self.is_gamma {
                self.completion(vertex, state);
            }
        }
        for transition in self.all_transitions().filter(|transition| transition.effect.is_some()) {
            let subject = format!("The effect of {}", self.check.transition_label(transition));
            self.instant(waits, transition.element, transition.effect, &subject);
        }
        self.completion_cycles();
    }

    fn instant(&self, waits: &Waits, element: ElementId, behavior: Option<BehaviorId>, subject: &str) {
        let Some(behavior) = behavior else { return };
        let (rule, fault) = if machine_of(self.model, behavior).is_some() {
            ("machine-as-action", "is a state machine, which cannot run within one step")
        } else if waits.for_event.contains(&behavior) {
            ("accept-in-instant-behavior", "waits for an event, but none is dispatched until it has ended")
        } else if waits.for_time.contains(&behavior) {
            ("duration-in-instant-behavior", "takes no time, so the durations in it are ignored")
        } else {
            return;
        };
        self.check.report(rule, element, format!("{subject} {fault}."));
    }

    /// Those into a join wait for its other branches, and internal ones stay.
    fn completions(&self, vertex: VertexId) -> impl Iterator<Item = &'a Transition> + '_ {
        self.outgoing.of(vertex).iter().copied().filter(|transition| {
            transition.triggers.is_empty()
                && transition.kind != TransitionKind::Internal
                && transition.target.is_some_and(|target| !matches!(self.kind(target), VertexKind::Join))
        })
    }

    fn completes_at_once(&self, state: &State) -> bool {
        state.do_activity.is_none()
            && state.submachine.is_none()
            && state.regions.iter().all(|&region| self.model.regions[region].vertices.is_empty())
    }

    fn completion(&self, vertex: VertexId, state: &State) {
        let completions: Vec<&Transition> = self.completions(vertex).collect();
        let submachine = state.submachine.and_then(|behavior| machine_of(self.model, behavior));
        let regions = submachine.map_or(&state.regions, |machine| &self.model.machines[machine].regions);
        let contents = || {
            regions
                .iter()
                .map(|&region| &self.model.regions[region].vertices)
                .filter(|vertices| !vertices.is_empty())
        };
        let can_end = |vertices: &Vec<VertexId>| {
            vertices.iter().any(|&each| matches!(self.kind(each), VertexKind::Final))
        };
        let Some(first) = completions.first() else {
            if contents().next().is_some() && contents().all(can_end) && self.outgoing.of(vertex).is_empty() {
                self.at_vertex(
                    "completion-not-handled",
                    vertex,
                    "can reach its final states, but no transition then leaves it",
                );
            }
            return;
        };
        if !contents().all(can_end) {
            return self.at_transition(
                "completion-never-happens",
                first,
                "has no trigger, and a region of its source has no final state",
            );
        }
        let guards: Vec<_> = completions.iter().map(|transition| transition.guard.as_ref()).collect();
        self.check.branches(self.element(vertex), "on completion", &guards, Branching::Completion);
        if self.completes_at_once(state) && completions.iter().any(|transition| !is_guarded(transition)) {
            for transition in
                self.outgoing.of(vertex).iter().filter(|transition| !transition.triggers.is_empty())
            {
                self.at_transition(
                    "completion-preempts-trigger",
                    transition,
                    "never fires: its source is left at once by a transition with no trigger",
                );
            }
        }
    }

    fn completion_cycles(&self) {
        let instant = self.all_states().filter(|(_, state)| !self.is_gamma && self.completes_at_once(state));
        let forced =
            instant.filter_map(|(vertex, _)| match self.completions(vertex).collect::<Vec<_>>()[..] {
                [only] if !is_guarded(only) => Some((vertex, only.target?)),
                _ => None,
            });
        for cycle in cycles(forced) {
            let members = self.check.circle(cycle.iter().map(|&each| self.element(each)));
            self.at_vertex(
                "completion-cycle",
                cycle[0],
                &format!("is on a loop of transitions with no trigger or guard, through {members}"),
            );
        }
    }
}
