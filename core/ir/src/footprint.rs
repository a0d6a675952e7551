//! Which variables a piece of code may read and write.

use la_arena::ArenaMap;
use rustc_hash::FxHashSet;

use crate::{Expr, ProcId, Stmt, System, VarId};

#[derive(Clone, Debug, Default)]
pub struct Footprint {
    pub reads: FxHashSet<VarId>,
    pub writes: FxHashSet<VarId>,
}

impl Footprint {
    /// Whether running the two in the other order could give another result.
    pub fn conflicts_with(&self, other: &Footprint) -> bool {
        !self.writes.is_disjoint(&other.writes)
            || !self.writes.is_disjoint(&other.reads)
            || !self.reads.is_disjoint(&other.writes)
    }

    pub fn read(&mut self, expr: &Expr) {
        expr.for_each_var(|var| {
            self.reads.insert(var);
        });
    }

    pub fn absorb(&mut self, other: &Footprint) {
        self.reads.extend(&other.reads);
        self.writes.extend(&other.writes);
    }
}

/// Remembers each procedure's footprint, so procedures must not change between calls.
/// The values of notes are not counted as read, since they influence nothing.
#[derive(Debug, Default)]
pub struct Footprints {
    procedures: ArenaMap<ProcId, Footprint>,
}

impl Footprints {
    pub fn of(&mut self, system: &System, block: &[Stmt]) -> Footprint {
        let mut footprint = Footprint::default();
        self.gather(system, block, &mut footprint);
        footprint
    }

    /// Counts the procedure as touching nothing, for code known to commute with its neighbours.
    pub fn ignore(&mut self, procedure: ProcId) {
        self.procedures.insert(procedure, Footprint::default());
    }

    fn gather(&mut self, system: &System, block: &[Stmt], into: &mut Footprint) {
        for stmt in block {
            match stmt {
                Stmt::Assign(var, expr) | Stmt::Push(var, expr) | Stmt::Remove(var, expr) => {
                    into.writes.insert(*var);
                    into.read(expr);
                }
                Stmt::Pick { var, .. } => {
                    into.writes.insert(*var);
                }
                Stmt::If(expr, ..) | Stmt::Switch(expr, _) | Stmt::While { condition: expr, .. } => {
                    into.read(expr)
                }
                Stmt::Choose(_, branches) => branches.iter().for_each(|(guard, _)| into.read(guard)),
                Stmt::Unknown { affects, .. } => into.writes.extend(affects.iter().flatten()),
                Stmt::Call(procedure) => {
                    if !self.procedures.contains_idx(*procedure) {
                        let footprint = self.of(system, &system.procedures[*procedure].body);
                        self.procedures.insert(*procedure, footprint);
                    }
                    into.absorb(&self.procedures[*procedure]);
                }
                Stmt::Restart(_) | Stmt::Note(..) | Stmt::Fault(_) => {}
            }
            stmt.blocks().into_iter().for_each(|inner| self.gather(system, inner, into));
        }
    }
}

/// Whether the code, or a procedure that it may call, holds such a statement.
pub fn any_stmt(system: &System, block: &[Stmt], wanted: &dyn Fn(&Stmt) -> bool) -> bool {
    let mut pending = vec![block];
    let mut called = FxHashSet::default();
    while let Some(block) = pending.pop() {
        for stmt in block {
            match stmt {
                _ if wanted(stmt) => return true,
                Stmt::Call(procedure) if called.insert(*procedure) => {
                    pending.push(&system.procedures[*procedure].body)
                }
                _ => pending.extend(stmt.blocks().into_iter().map(Vec::as_slice)),
            }
        }
    }
    false
}
