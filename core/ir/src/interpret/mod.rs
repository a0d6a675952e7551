//! The plain interpreter: the reference for what a [`System`] means. It is written to be obviously
//! right, and every engine's evidence is checked against it.

mod clocks;
mod evaluate;
mod execute;
mod replay;

pub use clocks::Clocks;
pub(crate) use evaluate::{apply_binary, apply_unary};
pub use execute::Paths;
pub use replay::{ReplayError, Replayed, SteppedOver, replay};

use crate::{ClockId, Decision, NoteId, StepId, Stop, Storage, System, Value, VarId};

/// The value of every variable. Between steps, temporaries hold their initial values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    cells: Vec<Cell>,
}

/// A real is kept as its bits, so that states can be hashed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Cell {
    Scalar(i64),
    Queue(Vec<i64>),
}

impl State {
    fn cell(&self, var: VarId) -> &Cell {
        &self.cells[crate::index(var)]
    }

    fn cell_mut(&mut self, var: VarId) -> &mut Cell {
        &mut self.cells[crate::index(var)]
    }

    /// Replaces a queue's items, or a scalar's one value.
    pub fn assign(&mut self, var: VarId, values: impl Iterator<Item = Value>) {
        match self.cell_mut(var) {
            Cell::Scalar(scalar) => values.for_each(|value| *scalar = word(value)),
            Cell::Queue(items) => *items = values.map(word).collect(),
        }
    }

    /// A queue's items, oldest first, or a scalar's one value. A real is given as its bits.
    pub fn words(&self, var: VarId) -> &[i64] {
        match self.cell(var) {
            Cell::Scalar(word) => std::slice::from_ref(word),
            Cell::Queue(words) => words,
        }
    }
}

fn word(value: Value) -> i64 {
    match value {
        Value::Int(whole) => whole,
        // Adding zero turns negative zero into zero.
        Value::Real(real) => (real + 0.0).to_bits() as i64,
    }
}

/// One way through the start or a step.
#[derive(Clone, Debug)]
pub struct Path {
    /// One for each `Pick`, and for each `Choose` that took a branch, even its only one.
    pub decisions: Vec<Decision>,
    pub notes: Vec<(NoteId, Vec<Value>)>,
    pub restarted: Vec<ClockId>,
    pub result: Result<State, Stop>,
}

#[derive(Clone, Copy, Debug)]
pub struct Interpreter<'a> {
    system: &'a System,
}

impl<'a> Interpreter<'a> {
    pub fn new(system: &'a System) -> Self {
        Interpreter { system }
    }

    /// The variables' initial values, before the start has run.
    pub fn blank(&self) -> State {
        let cells = self.system.vars.values().map(|var| match var.storage {
            Storage::Queue { .. } => Cell::Queue(Vec::new()),
            Storage::State | Storage::Temporary => Cell::Scalar(word(var.initial)),
        });
        State { cells: cells.collect() }
    }

    pub fn start(&self) -> Paths<'a> {
        Paths::new(*self, self.blank(), &self.system.start)
    }

    /// The paths through a step's body. Whether the step is enabled is the caller's concern.
    pub fn step(&self, state: &State, step: StepId) -> Paths<'a> {
        Paths::new(*self, state.clone(), &self.system.steps[step].body)
    }
}
