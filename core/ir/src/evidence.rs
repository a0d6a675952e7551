//! What an engine is asked to find, and the runs that it answers with.

use crate::{ChoiceId, Expr, NoteId, StepId, VarId};

#[derive(Clone, Debug, PartialEq)]
pub enum Goal {
    /// A reachable state in which the condition holds. The condition never divides by zero.
    State(Expr),
    /// A path through a step, or through the start, that passes this [`crate::Stmt::Note`].
    Note(NoteId),
    /// A path that overflows or divides by zero.
    ArithmeticFault,
}

/// Why a path through a step has no successor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stop {
    Overflow,
    DivisionByZero,
    Fault(NoteId),
    Unknown(NoteId),
    QueueFull(VarId),
}

impl Stop {
    /// Whether the real system may go on from here, so that no proof covers what follows.
    pub fn is_open(self) -> bool {
        matches!(self, Stop::Unknown(_) | Stop::QueueFull(_))
    }
}

/// A run by stable names, free of any engine's encoding of states.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub start: Vec<Decision>,
    pub moves: Vec<Move>,
    /// For an endless run: the moves from this index on repeat for ever. Equal to their count, the
    /// last state stays for ever.
    pub loop_start: Option<usize>,
}

impl Run {
    /// How many of its moves are steps.
    pub fn steps(&self) -> usize {
        self.moves.iter().filter(|each| matches!(each, Move::Step(..))).count()
    }

    /// The microseconds that its moves take, once through any loop.
    pub fn duration(&self) -> i64 {
        let delays = self.moves.iter().map(|each| if let Move::Delay(micros) = each { *micros } else { 0 });
        delays.fold(0, i64::saturating_add)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Move {
    Step(StepId, Vec<Decision>),
    /// Microseconds.
    Delay(i64),
}

/// The branch index taken by a `Choose`, or the value given by a `Pick`, in the order met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    pub choice: ChoiceId,
    pub taken: i64,
}

/// Linear temporal logic over the states after each step.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Atom(Expr),
    Not(Box<Formula>),
    And(Box<Formula>, Box<Formula>),
    Or(Box<Formula>, Box<Formula>),
    Next(Box<Formula>),
    Until(Box<Formula>, Box<Formula>),
}
