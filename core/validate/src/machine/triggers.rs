//! Triggers, timers and deferral.

use rustc_hash::FxHashSet;
use statewalk_model::*;

use super::{Chart, is_guarded};
use crate::check::{groups, quote, repeated};
use crate::script::Branching;

/// The signals that some transition or accept action takes.
pub struct Taken {
    named: FxHashSet<SignalId>,
    /// Those named, and their generals.
    kinds: FxHashSet<SignalId>,
    /// Some trigger takes any signal, or one that is not known.
    is_open: bool,
}

impl Taken {
    pub fn new<'a>(model: &Model, triggers: impl Iterator<Item = &'a Trigger>) -> Taken {
        let (mut named, mut is_open) = (FxHashSet::default(), false);
        for trigger in triggers {
            match trigger.event {
                Event::Signal(signal) => drop(named.insert(signal)),
                Event::AnyReceive | Event::Unspecified | Event::Unknown(_) => is_open = true,
                _ => {}
            }
        }
        let kinds = named.iter().flat_map(|&signal| model.signal_lineage(signal)).collect();
        Taken { named, kinds, is_open }
    }

    fn has(&self, model: &Model, signal: SignalId) -> bool {
        self.is_open
            || self.kinds.contains(&signal)
            || model.signal_lineage(signal).iter().any(|each| self.named.contains(each))
    }
}

impl Chart<'_> {
    pub(super) fn triggers(&self, taken: &Taken) {
        for transition in self.all_transitions() {
            for trigger in &transition.triggers {
                self.check.trigger(self.machine.element, trigger, || self.check.transition_label(transition));
            }
            for same in
                repeated(transition.triggers.iter().filter_map(|trigger| self.message(trigger)), |&key| key)
            {
                self.at_transition(
                    "duplicate-trigger",
                    transition,
                    &format!("names {} twice", self.check.label(same[0].0)),
                );
            }
        }
        for (vertex, state) in self.all_states() {
            self.rivals(vertex);
            self.timers(vertex);
            self.deferral(vertex, state, taken);
        }
    }

    /// The signal or operation that a trigger names, and its ports.
    fn message<'t>(&self, trigger: &'t Trigger) -> Option<(ElementId, &'t [PortId])> {
        match trigger.event {
            Event::Signal(signal) => Some((self.model.signals[signal].element, &trigger.ports)),
            Event::Call(operation) => Some((self.model.operations[operation].element, &trigger.ports)),
            _ => None,
        }
    }

    /// Transitions out of one state on one event.
    fn rivals(&self, vertex: VertexId) {
        let keyed = self.outgoing.of(vertex).iter().flat_map(|&transition| {
            transition.triggers.iter().filter_map(move |trigger| Some((self.message(trigger)?, transition)))
        });
        for mut rivals in groups(keyed, |&(message, _)| message) {
            rivals.dedup_by_key(|(_, transition)| transition.element);
            if rivals.iter().all(|(_, each)| each.priority == rivals[0].1.priority) {
                let guards: Vec<_> = rivals.iter().map(|(_, transition)| transition.guard.as_ref()).collect();
                let occasion = format!("on {}", self.check.label(rivals[0].0.0));
                self.check.branches(self.element(vertex), &occasion, &guards, Branching::Event);
            }
        }
    }

    fn timers(&self, vertex: VertexId) {
        let mut timers = Vec::new();
        for &transition in self.outgoing.of(vertex) {
            for trigger in &transition.triggers {
                if let Event::After(duration) = &trigger.event
                    && let Some(micros) = self.check.micros(duration)
                {
                    timers.push((micros, duration, transition));
                }
            }
        }
        let leaves = |transition: &Transition| {
            let to_state = transition
                .target
                .is_some_and(|target| !matches!(self.kind(target), VertexKind::Junction | VertexKind::Join));
            transition.kind == TransitionKind::External && !is_guarded(transition) && to_state
        };
        let first =
            timers.iter().filter(|timer| leaves(timer.2)).min_by(|one, other| one.0.total_cmp(&other.0));
        let Some(&(soonest, duration, transition)) = first else { return };
        if soonest == 0.0 && transition.target == Some(vertex) {
            self.at_transition("zero-delay-loop", transition, "enters its source again after no time at all");
        }
        for (_, _, later) in timers.iter().filter(|timer| timer.0 > soonest && timer.2.triggers.len() == 1) {
            self.at_transition(
                "timer-never-expires",
                later,
                &format!("never fires: its source is always left after {}", quote(&duration.text)),
            );
        }
    }

    fn deferral(&self, vertex: VertexId, state: &State, taken: &Taken) {
        let holder = self.machine.element;
        let sure = self.outgoing.of(vertex).iter().filter(|transition| !is_guarded(transition));
        let sure: FxHashSet<_> =
            sure.flat_map(|each| &each.triggers).filter_map(|trigger| self.message(trigger)).collect();
        for trigger in &state.deferred {
            let label = |message| format!("{} in {}", self.check.label(message), self.label(vertex));
            match (&trigger.event, self.message(trigger)) {
                (Event::Unspecified, _) => {
                    self.check.trigger(holder, trigger, || format!("deferred in {}", self.label(vertex)))
                }
                (Event::After(_) | Event::At(_) | Event::Change(_), _) => {
                    self.at_vertex(
                        "deferred-time-or-change",
                        vertex,
                        "defers a time or change event, which belongs to one trigger alone",
                    );
                }
                (_, Some(message)) if sure.contains(&message) => {
                    let what = "Deferrals that the state's own transition always overrides";
                    self.check.fold("deferred-but-taken", holder, what, trigger.element, label(message.0));
                }
                (Event::Signal(signal), Some(message)) if !taken.has(self.model, *signal) => {
                    let what = "Deferred signals that no transition or accept action ever takes";
                    self.check.fold("deferred-never-taken", holder, what, trigger.element, label(message.0));
                }
                _ => {}
            }
        }
    }
}
