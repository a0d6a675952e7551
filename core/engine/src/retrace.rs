//! Turns the links between stored states into runs, by asking the interpreter for each move.

use rustc_hash::FxHashMap;
use statewalk_ir::{Decision, Interpreter, Move, Path, Run, StepId};

use crate::{Ending, Kernel, Mark, Rows, Store};

/// The parent of an initial state.
pub(crate) const NO_PARENT: u32 = u32::MAX;

/// The start if there is no step.
pub(crate) type Taken = (Option<StepId>, Vec<Decision>);

/// How each state on a run so far was reached, since the runs to many goals mostly share their moves.
#[derive(Default)]
pub(crate) struct Arrivals(FxHashMap<u32, Taken>);

pub(crate) struct Retracer<'a> {
    pub kernel: &'a Kernel,
    pub store: &'a Store,
    pub parents: &'a Rows<u32>,
    pub arrivals: &'a mut Arrivals,
}

impl Retracer<'_> {
    pub fn run_to(&mut self, state: u32) -> Result<Run, Ending> {
        let parent = |state: &u32| Some(self.parents.get(*state)[0]).filter(|parent| *parent != NO_PARENT);
        let states: Vec<u32> = std::iter::successors(Some(state), parent).collect();
        let mut run = Run::default();
        for &state in states.iter().rev() {
            if !self.arrivals.0.contains_key(&state) {
                let target = self.kernel.layout().unpack(self.kernel.system(), self.store.get(state));
                let taken = self.find(parent(&state), None, |path| path.result.as_ref() == Ok(&target))?;
                self.arrivals.0.insert(state, taken);
            }
            extend(&mut run, self.arrivals.0[&state].clone());
        }
        Ok(run)
    }

    /// A run whose last move, the given step from the given state or else the start, meets the mark.
    pub fn run_through(&mut self, from: Option<(u32, StepId)>, mark: Mark) -> Result<Run, Ending> {
        let (source, step) = from.unzip();
        let mut run = source.map_or_else(|| Ok(Run::default()), |source| self.run_to(source))?;
        extend(&mut run, self.find(source, step, |path| mark.is_met_by(path))?);
        Ok(run)
    }

    /// The first wanted path from the source, through `only` or any step; or else through the start.
    fn find(
        &self,
        source: Option<u32>,
        only: Option<StepId>,
        wanted: impl Fn(&Path) -> bool,
    ) -> Result<Taken, Ending> {
        let system = &**self.kernel.system();
        let interpreter = Interpreter::new(system);
        let found = match source {
            None => interpreter.start().find(&wanted).map(|path| (None, path.decisions)),
            Some(source) => {
                let state = self.kernel.layout().unpack(system, self.store.get(source));
                (system.steps.iter())
                    .filter(|(id, step)| {
                        only.is_none_or(|only| only == *id) && interpreter.holds(&state, &step.guard)
                    })
                    .find_map(|(id, _)| {
                        Some((Some(id), interpreter.step(&state, id).find(&wanted)?.decisions))
                    })
            }
        };
        found.ok_or_else(disagreement)
    }
}

impl Mark {
    pub(crate) fn is_met_by(self, path: &Path) -> bool {
        match self {
            Mark::Note(note) => path.notes.iter().any(|(passed, _)| *passed == note),
            _ => path.result.as_ref().is_err_and(|stop| Mark::Stop(*stop) == self),
        }
    }
}

pub(crate) fn disagreement() -> Ending {
    Ending::Failed("the compiled model and the interpreter disagree".into())
}

pub(crate) fn extend(run: &mut Run, (step, decisions): Taken) {
    match step {
        Some(step) => run.moves.push(Move::Step(step, decisions)),
        None => run.start = decisions,
    }
}
