//! Checks that a run really is one, and recovers what happens along it.

use rustc_hash::FxHashSet;

use super::{Clocks, Interpreter, Path, Paths, State};
use crate::{Decision, Move, NoteId, Run, StepId, Stop, System, Value, VarId};

/// How many settings of the choices that a run leaves open are tried for one that does not stop.
const OPEN_CHOICE_TRIES: usize = 256;

/// What the search that found a run left out. The default is nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SteppedOver {
    /// These [`crate::Stmt::Unknown`]s are passed, and listed among the notes.
    pub unknowns: FxHashSet<NoteId>,
    /// A loop need not restore these, and the queues among them have no limit.
    pub vars: FxHashSet<VarId>,
}

/// The start or one step of a run. [`Run::duration`] tells when the run ends, after any last delay.
#[derive(Clone, Debug)]
pub struct Replayed {
    /// Microseconds since the start.
    pub time: i64,
    pub step: Option<StepId>,
    pub notes: Vec<(NoteId, Vec<Value>)>,
    /// The state after the step, or before it if it stopped.
    pub state: State,
    pub stop: Option<Stop>,
}

/// Each number counts the moves made before the one at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplayError {
    #[error("the step after {0} moves is not enabled")]
    NotEnabled(usize),
    #[error("the decisions after {0} moves cannot be taken")]
    Decisions(usize),
    #[error("time cannot pass that long after {0} moves")]
    Delay(usize),
    #[error("the run stops after {0} moves ({1:?}), but is said to go on")]
    Stopped(usize, Stop),
    #[error("the run's loop cannot be repeated for ever")]
    Loop,
}

/// Gives one entry for the start and one for each step. Only the last may stop.
///
/// Decisions are matched in order for each choice. A choice that has none, because a slice lost it,
/// takes a branch that does not stop if there is one.
pub fn replay(system: &System, run: &Run, stepped_over: &SteppedOver) -> Result<Vec<Replayed>, ReplayError> {
    let interpreter = Interpreter::new(system);
    let path = follow(interpreter.start(), &run.start, stepped_over).ok_or(ReplayError::Decisions(0))?;
    let mut last = entry(0, None, &interpreter.blank(), path);
    let (mut earlier, mut clocks, mut time) = (Vec::new(), Clocks::zero(system), 0i64);
    let mut loop_entry = None;
    for (made, next) in run.moves.iter().enumerate() {
        if let Some(stop) = last.stop {
            return Err(ReplayError::Stopped(made, stop));
        }
        if run.loop_start == Some(made) {
            loop_entry = Some((last.state.clone(), clocks.clone()));
        }
        match next {
            Move::Delay(micros) => {
                if !(0..=interpreter.longest_delay(&last.state, &clocks).unwrap_or(i64::MAX)).contains(micros)
                {
                    return Err(ReplayError::Delay(made));
                }
                clocks.advance(*micros);
                time = time.saturating_add(*micros);
            }
            Move::Step(step, decisions) => {
                if interpreter.enabled_after(&last.state, &clocks, *step) != Some(0) {
                    return Err(ReplayError::NotEnabled(made));
                }
                let paths = interpreter.step(&last.state, *step);
                let path = follow(paths, decisions, stepped_over).ok_or(ReplayError::Decisions(made))?;
                clocks.restart(&path.restarted);
                let next = entry(time, Some(*step), &last.state, path);
                earlier.push(std::mem::replace(&mut last, next));
            }
        }
    }
    if let Some(loop_start) = run.loop_start {
        let repeats = match &loop_entry {
            Some(entry) => interpreter.is_back_at(entry, &last.state, &clocks, stepped_over),
            None => loop_start == run.moves.len() && interpreter.may_stay(&last.state, &clocks),
        };
        if !repeats || last.stop.is_some() {
            return Err(ReplayError::Loop);
        }
    }
    earlier.push(last);
    Ok(earlier)
}

fn entry(time: i64, step: Option<StepId>, before: &State, path: Path) -> Replayed {
    let stop = path.result.as_ref().err().copied();
    Replayed { time, step, notes: path.notes, state: path.result.unwrap_or_else(|_| before.clone()), stop }
}

fn follow<'a>(paths: Paths<'a>, decisions: &[Decision], stepped_over: &'a SteppedOver) -> Option<Path> {
    let given: FxHashSet<_> = decisions.iter().map(|decision| decision.choice).collect();
    let by_choice = |decisions: &[Decision]| {
        let mut sorted: Vec<Decision> =
            decisions.iter().filter(|decision| given.contains(&decision.choice)).copied().collect();
        sorted.sort_by_key(|decision| decision.choice);
        sorted
    };
    let wanted = by_choice(decisions);
    let mut stopped = None;
    let candidates = paths.following(decisions, stepped_over).take(OPEN_CHOICE_TRIES);
    for path in candidates.filter(|path| by_choice(&path.decisions) == wanted) {
        if path.result.is_ok() {
            return Some(path);
        }
        stopped.get_or_insert(path);
    }
    stopped
}

impl Interpreter<'_> {
    /// A running clock must have its old value, unless it has no deadline and has only gone forward,
    /// which can hinder nothing.
    fn is_back_at(
        &self,
        entry: &(State, Clocks),
        state: &State,
        clocks: &Clocks,
        over: &SteppedOver,
    ) -> bool {
        let (old_state, old_clocks) = entry;
        let mut kept = self.system.vars.iter().map(|(var, _)| var).filter(|var| !over.vars.contains(var));
        let mut running = self.system.clocks.iter().filter(|(_, clock)| self.holds(state, &clock.running));
        kept.all(|var| old_state.cell(var) == state.cell(var))
            && running.all(|(id, clock)| {
                let (old, new) = (old_clocks.value(id), clocks.value(id));
                let waits = self.system.steps.values().filter_map(|step| step.wait.as_ref());
                let mut waits = waits.filter(|wait| wait.clock == id);
                let waited_out = waits.all(|wait| self.time_until(state, clocks, id, &wait.at_least) == 0);
                old == new || (clock.deadline.is_none() && (old < new || waited_out))
            })
    }

    /// An untimed system stays only where nothing can move.
    fn may_stay(&self, state: &State, clocks: &Clocks) -> bool {
        if self.system.at_rest.is_some() {
            return self.longest_delay(state, clocks).is_none();
        }
        self.enabled(state, clocks).is_empty()
    }
}
