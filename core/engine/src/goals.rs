//! Which goals of [`crate::Question::Reach`] are still wanted, and which marks of the kernel answer them.

use rustc_hash::FxHashMap;
use statewalk_ir::{Goal, Run, Stop};

use crate::{Ending, Mark, Outcome, Watch, Witness};

pub(crate) struct Goals {
    by_mark: FxHashMap<Mark, Vec<usize>>,
    answered: Vec<bool>,
    unanswered: usize,
    /// For each goal, the steps of the shortest run that may be hidden because its condition faults.
    undefined_at: Vec<Option<usize>>,
    pub tests_states: bool,
}

pub(crate) fn overflowing_condition() -> Ending {
    Ending::Failed("a condition of the property overflows in a reachable state".into())
}

impl Goals {
    /// Also gives what the kernel must watch for them.
    pub fn new(goals: &[Goal]) -> (Goals, Watch) {
        let mut watch = Watch::default();
        let mut by_mark: FxHashMap<Mark, Vec<usize>> = FxHashMap::default();
        for (index, goal) in goals.iter().enumerate() {
            let marks = match goal {
                Goal::State(condition) => {
                    watch.conditions.push(condition.clone());
                    [Mark::Holds, Mark::Undefined].map(|mark| mark(watch.conditions.len() - 1)).to_vec()
                }
                Goal::Note(note) => {
                    watch.notes.push(*note);
                    vec![Mark::Note(*note)]
                }
                Goal::ArithmeticFault => vec![Mark::Stop(Stop::Overflow), Mark::Stop(Stop::DivisionByZero)],
            };
            marks.into_iter().for_each(|mark| by_mark.entry(mark).or_default().push(index));
        }
        let (count, tests_states) = (goals.len(), !watch.conditions.is_empty());
        (
            Goals {
                by_mark,
                answered: vec![false; count],
                unanswered: count,
                undefined_at: vec![None; count],
                tests_states,
            },
            watch,
        )
    }

    pub fn wants(&self, mark: Mark) -> bool {
        self.by_mark.get(&mark).is_some_and(|goals| goals.iter().any(|goal| !self.answered[*goal]))
    }

    /// The goals that a mark answers, met after this many steps. Marks must come nearest first.
    pub fn meet(&mut self, mark: Mark, steps: u32) -> Vec<usize> {
        let mut goals = self.by_mark.remove(&mark).unwrap_or_default();
        goals.retain(|goal| !self.answered[*goal]);
        if let Mark::Undefined(_) = mark {
            goals.drain(..).for_each(|goal| self.undefined_at[goal] = Some(steps as usize));
        }
        goals
    }

    /// Ends the search once every goal is answered.
    pub fn answer(&mut self, goals: &[usize], run: &Run, outcome: &mut Outcome) -> Result<(), Ending> {
        let (steps, open_at) = (run.steps(), outcome.open.as_ref().map(|(_, run)| run.steps()));
        for &goal in goals {
            let shortest = open_at.into_iter().chain(self.undefined_at[goal]).all(|hidden| steps <= hidden);
            outcome.witnesses[goal] = Some(Witness { run: run.clone(), shortest });
            self.answered[goal] = true;
        }
        self.unanswered -= goals.len();
        if self.unanswered == 0 { Err(Ending::Answered) } else { Ok(()) }
    }

    /// How a search ends that has seen every state.
    pub fn exhausted(&self) -> Ending {
        let mut goals = self.undefined_at.iter().zip(&self.answered);
        if goals.any(|(undefined, answered)| undefined.is_some() && !answered) {
            overflowing_condition()
        } else {
            Ending::Exhausted
        }
    }
}
