//! The structured bodies of steps and procedures.

use crate::{ClockId, Expr, ProcId, VarId};

pub type Block = Vec<Stmt>;

/// Names one [`Stmt::Choose`] or [`Stmt::Pick`]. Copies of a statement may share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChoiceId(pub u32);

/// An index into the producer's table of what notes, faults and unknowns mean in the model's terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NoteId(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    /// The value has the variable's sort.
    Assign(VarId, Expr),
    Push(VarId, Expr),
    /// Removes the queue's item at an index and closes the gap. Out of range, it does nothing.
    Remove(VarId, Expr),
    If(Expr, Block, Block),
    /// Runs the case whose value matches, if any. Values are distinct.
    Switch(Expr, Vec<(i64, Block)>),
    /// Stops the run with [`crate::Stop::Unknown`] if the condition still holds after `limit` rounds.
    While {
        condition: Expr,
        body: Block,
        limit: u32,
        exceeded: NoteId,
    },
    /// Evaluates every guard, then runs any one branch whose guard holds. With none, nothing happens.
    Choose(ChoiceId, Vec<(Expr, Block)>),
    /// Gives a whole variable any value in `min..=max`.
    Pick {
        choice: ChoiceId,
        var: VarId,
        min: i64,
        max: i64,
    },
    Call(ProcId),
    Restart(ClockId),
    /// Says what happened, for traces and for [`crate::Goal::Note`]. It changes nothing, and its
    /// values never fault.
    Note(NoteId, Vec<Expr>),
    /// An error in the model: the run ends, and the step has no successor on this path.
    Fault(NoteId),
    /// What happens here is not known, so the path stops and nothing beyond it is proved.
    /// `affects` lists all that it could write (`None`: anything), so that a check that depends on
    /// none of those may step over it.
    Unknown {
        note: NoteId,
        affects: Option<Vec<VarId>>,
    },
}

impl Stmt {
    /// The blocks directly inside this statement.
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Switch(_, cases) => cases.iter().map(|(_, body)| body).collect(),
            Stmt::Choose(_, branches) => branches.iter().map(|(_, body)| body).collect(),
            Stmt::While { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }

    pub fn blocks_mut(&mut self) -> Vec<&mut Block> {
        match self {
            Stmt::If(_, then, otherwise) => vec![then, otherwise],
            Stmt::Switch(_, cases) => cases.iter_mut().map(|(_, body)| body).collect(),
            Stmt::Choose(_, branches) => branches.iter_mut().map(|(_, body)| body).collect(),
            Stmt::While { body, .. } => vec![body],
            _ => Vec::new(),
        }
    }
}
