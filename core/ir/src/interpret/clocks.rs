//! What time allows: which steps are enabled now, and how long it may pass.

use super::{Interpreter, State};
use crate::{ClockId, Expr, StepId, System, index};

/// Microseconds since each clock's restart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clocks(Vec<i64>);

impl Clocks {
    pub fn zero(system: &System) -> Clocks {
        Clocks(vec![0; system.clocks.len()])
    }

    pub fn value(&self, clock: ClockId) -> i64 {
        self.0[index(clock)]
    }

    pub fn advance(&mut self, micros: i64) {
        self.0.iter_mut().for_each(|value| *value = value.saturating_add(micros));
    }

    pub fn restart(&mut self, clocks: &[ClockId]) {
        clocks.iter().for_each(|clock| self.0[index(*clock)] = 0);
    }
}

impl Interpreter<'_> {
    /// How much longer a step must wait, or `None` if its guard is false.
    pub fn enabled_after(&self, state: &State, clocks: &Clocks, step: StepId) -> Option<i64> {
        let step = &self.system.steps[step];
        self.holds(state, &step.guard).then(|| {
            step.wait.as_ref().map_or(0, |wait| self.time_until(state, clocks, wait.clock, &wait.at_least))
        })
    }

    pub fn enabled(&self, state: &State, clocks: &Clocks) -> Vec<StepId> {
        let steps = self.system.steps.iter().map(|(step, _)| step);
        steps.filter(|step| self.enabled_after(state, clocks, *step) == Some(0)).collect()
    }

    /// How long time may pass without a step: zero when not at rest, and `None` for ever.
    pub fn longest_delay(&self, state: &State, clocks: &Clocks) -> Option<i64> {
        if !self.system.at_rest.as_ref().is_some_and(|at_rest| self.holds(state, at_rest)) {
            return Some(0);
        }
        let running = self.system.clocks.iter().filter(|(_, clock)| self.holds(state, &clock.running));
        running
            .filter_map(|(id, clock)| Some(self.time_until(state, clocks, id, clock.deadline.as_ref()?)))
            .min()
    }

    pub(super) fn time_until(&self, state: &State, clocks: &Clocks, clock: ClockId, bound: &Expr) -> i64 {
        (self.whole(state, bound).unwrap_or(0) - clocks.value(clock)).max(0)
    }
}
