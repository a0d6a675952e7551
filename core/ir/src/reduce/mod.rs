//! Cuts a system down to what one question can depend on.

mod cone;
mod fold;
mod magnitude;
mod streamline;

use rustc_hash::FxHashSet;

use crate::{Expr, Formula, Goal, NoteId, Sort, SteppedOver, Stmt, Storage, System, Value, VarId};

/// What a question looks at.
#[derive(Clone, Debug, Default)]
pub struct Observed {
    pub exprs: Vec<Expr>,
    pub notes: FxHashSet<NoteId>,
    /// It looks for arithmetic faults, so it matters that an unknown may put any value in a sum.
    pub arithmetic: bool,
}

impl Observed {
    pub fn add_goal(&mut self, goal: &Goal) {
        match goal {
            Goal::State(condition) => self.exprs.push(condition.clone()),
            Goal::Note(note) => self.notes.extend([*note]),
            Goal::ArithmeticFault => self.arithmetic = true,
        }
    }

    pub fn add_formula(&mut self, formula: &Formula) {
        match formula {
            Formula::Atom(condition) => self.exprs.push(condition.clone()),
            Formula::Not(inner) | Formula::Next(inner) => self.add_formula(inner),
            Formula::And(left, right) | Formula::Or(left, right) | Formula::Until(left, right) => {
                self.add_formula(left);
                self.add_formula(right);
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Reduced {
    /// Keeps every id. Variables that were cut are temporaries, and dead steps are never enabled.
    pub system: System,
    /// What [`crate::replay`] needs to follow this system's runs on the original.
    pub stepped_over: SteppedOver,
    pub key: SliceKey,
}

/// Questions with equal keys search the same states, so they can share a search: reduce once more,
/// for all that they observe together.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SliceKey {
    /// The state variables that are kept and may change.
    pub vars: Vec<VarId>,
    unknowns: Vec<NoteId>,
}

/// Folds constants, and keeps only the cone of influence of what is observed and of whatever can
/// block a step, stop time or raise an error. Without `slice`, every state stays, and unknowns
/// outside that cone are stepped over.
pub fn reduce(original: &System, keep: &Observed, slice: bool) -> Reduced {
    let mut system = original.clone();
    let constants = fold::fold(&mut system);
    let cone = cone::cut(&mut system, keep);
    let mut stepped_over = SteppedOver { unknowns: cone.unknowns_outside, vars: FxHashSet::default() };
    if slice {
        for (id, var) in system.vars.iter_mut().filter(|(id, _)| !cone.vars.contains(id)) {
            stepped_over.vars.insert(id);
            if let Storage::Queue { .. } = std::mem::replace(&mut var.storage, Storage::Temporary) {
                var.initial = zero(var.domain.sort());
            }
        }
    } else {
        system = original.clone();
        system.rewrite_stmts(|stmt, block| match stmt {
            Stmt::Unknown { note, .. } if stepped_over.unknowns.contains(&note) => {}
            other => block.push(other),
        });
    }
    streamline::streamline(&mut system, &keep.notes);
    let in_state = system.vars.iter().filter(|(_, var)| var.storage != Storage::Temporary);
    let vars = in_state.map(|(id, _)| id).filter(|id| !constants.contains_idx(*id)).collect();
    let mut unknowns: Vec<NoteId> = stepped_over.unknowns.iter().copied().collect();
    unknowns.sort_unstable();
    Reduced { system, stepped_over, key: SliceKey { vars, unknowns } }
}

fn zero(sort: Sort) -> Value {
    match sort {
        Sort::Int => Value::Int(0),
        Sort::Real => Value::Real(0.0),
    }
}
