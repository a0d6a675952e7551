//! Variables, steps and clocks.

use la_arena::{Arena, Idx};

use crate::{Block, Expr, Sort, Value};

pub type VarId = Idx<Var>;
pub type StepId = Idx<Step>;
pub type ProcId = Idx<Procedure>;
pub type ClockId = Idx<Clock>;

/// Clocks, their bounds and delays count microseconds.
pub const MICROS_PER_SECOND: i64 = 1_000_000;

#[derive(Clone, Debug, Default)]
pub struct System {
    pub vars: Arena<Var>,
    /// A procedure calls only procedures allocated before it, so there is no recursion.
    pub procedures: Arena<Procedure>,
    /// Runs once from the variables' initial values. Each path through it gives an initial state.
    pub start: Block,
    pub steps: Arena<Step>,
    pub clocks: Arena<Clock>,
    /// Time passes only in states where this holds, and never faults. `None` in an untimed system.
    /// A system can have this and no clocks: it then tells the states in which a run may stay for ever.
    pub at_rest: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Var {
    /// For exports and debugging. Not unique, and may hold any character.
    pub name: String,
    pub domain: Domain,
    pub storage: Storage,
    /// Ignored by a queue, which starts empty.
    pub initial: Value,
}

/// The values of a variable, or of each item of a queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Whole numbers that the producer guarantees to stay in `min..=max`: Booleans (0 and 1),
    /// enumerations and control state.
    Range { min: i64, max: i64 },
    /// Whole numbers up to [`crate::MAX_INTEGER`] in magnitude.
    Integer,
    /// Finite IEEE doubles. Negative zero is stored as zero.
    Real,
}

impl Domain {
    pub const BOOLEAN: Domain = Domain::Range { min: 0, max: 1 };

    pub fn sort(self) -> Sort {
        if self == Domain::Real { Sort::Real } else { Sort::Int }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    State,
    /// A sequence in the state. Pushing beyond `limit` items stops the run with [`crate::Stop::QueueFull`].
    Queue {
        limit: u32,
    },
    /// Not in the state: it has its initial value whenever a step begins. Only bodies mention it.
    Temporary,
}

#[derive(Clone, Debug)]
pub struct Procedure {
    pub name: String,
    pub body: Block,
}

/// An atomic move. It is enabled when its guard and its wait hold; a body never blocks.
#[derive(Clone, Debug)]
pub struct Step {
    pub name: String,
    pub owner: Owner,
    /// Never faults.
    pub guard: Expr,
    pub wait: Option<Wait>,
    pub body: Block,
}

/// Who takes a step. Liveness assumes weak fairness for each part, and none for the environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Owner {
    Environment,
    Part(u32),
    /// The tick of a digitised system.
    Time,
}

/// A lower bound on a clock. The step's guard implies that the clock is running.
#[derive(Clone, Debug)]
pub struct Wait {
    pub clock: ClockId,
    pub at_least: Expr,
}

/// Every clock constraint is non-strict, which makes digitising exact.
///
/// The expressions here and in [`Wait`] are whole, not negative, never fault, and keep their value
/// from the clock's restart until it stops running.
#[derive(Clone, Debug)]
pub struct Clock {
    pub name: String,
    /// While this is false the clock's value means nothing. A step that makes it true restarts the clock.
    pub running: Expr,
    /// Time cannot take a running clock beyond this.
    pub deadline: Option<Expr>,
}
