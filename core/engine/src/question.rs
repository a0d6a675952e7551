//! What a search is asked, and what it answers.

use statewalk_ir::{Expr, Formula, Goal, Run, Stop};

/// Each question asks for a run. The lack of one, from a complete search, is the proof.
#[derive(Clone, Debug)]
pub enum Question {
    /// A run to each goal, all in one pass.
    Reach(Vec<Goal>),
    /// A run that makes the condition true as early as any can.
    Earliest(Expr),
    /// A run that first makes the condition true as late as any can, or an endless one on which it
    /// never is.
    Latest(Expr),
    /// A run on which more than `within` microseconds pass after the cause without the effect.
    MissedDeadline { cause: Expr, effect: Expr, within: i64 },
    /// An endless run that violates the formula, is weakly fair to each part, and lets time go on.
    Refute(Formula),
    /// A run that ends in a loop of the parts' own steps during which no time passes.
    ZeroTimeLoop,
    /// A run to a state from which time can never advance again.
    TimeLock,
}

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub memory_bytes: u64,
    pub states: u64,
}

/// A search that runs in slices, so that its host can show progress and stop it.
pub trait Search {
    /// Works for a few milliseconds. Returns true once there is nothing more to do.
    fn advance(&mut self) -> bool;

    fn statistics(&self) -> Statistics;

    /// What is known so far.
    fn outcome(&self) -> Outcome;
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub states: u64,
    pub depth: u32,
    pub memory_bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    /// One for each goal of [`Question::Reach`], and a single one for any other question.
    pub witnesses: Vec<Option<Witness>>,
    pub ending: Ending,
    /// The first path met that stopped for an open reason, with the run whose last step takes it.
    /// With one, even an exhaustive search proves nothing.
    pub open: Option<(Stop, Run)>,
}

#[derive(Clone, Debug)]
pub struct Witness {
    pub run: Run,
    /// No run with fewer steps would do, counting those that an open stop may have hidden.
    pub shortest: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// There is more to do.
    Unfinished,
    /// The witnesses answer the whole question, so the rest was left unexplored.
    Answered,
    /// Every reachable state was explored.
    Exhausted,
    OutOfMemory,
    OutOfStates,
    /// The engine cannot do this, or caught itself in an error. Holds the reason.
    Failed(String),
}
