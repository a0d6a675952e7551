//! Turns "this step passed that note" into a variable that properties can read.

use rustc_hash::FxHashSet;

use crate::{Domain, Expr, NoteId, Owner, Stmt, Storage, System, Value, Var, VarId};

/// Adds a Boolean that is true exactly after a step, or the start, that passed one of the notes.
/// Delays leave it alone. To say that a [`Stmt::Unknown`] might pass one, list its own note too.
pub fn observe(system: &mut System, notes: &[NoteId]) -> VarId {
    let notes: FxHashSet<NoteId> = notes.iter().copied().collect();
    let passed = system.vars.alloc(Var {
        name: "passed".into(),
        domain: Domain::BOOLEAN,
        storage: Storage::State,
        initial: Value::Int(0),
    });
    system.rewrite_stmts(|mut stmt, block| {
        match &mut stmt {
            Stmt::Note(note, _) if notes.contains(note) => block.push(Stmt::Assign(passed, Expr::TRUE)),
            Stmt::Unknown { note, affects: Some(affects) } if notes.contains(note) => affects.push(passed),
            _ => {}
        }
        block.push(stmt);
    });
    for step in system.steps.values_mut().filter(|step| step.owner != Owner::Time) {
        step.body.insert(0, Stmt::Assign(passed, Expr::FALSE));
    }
    passed
}
