//! Bounds on the values of each variable, by abstract interpretation over intervals.
//!
//! One interval per variable covers every point of every run. Within a step it is sharpened by the
//! conditions and assignments passed on the way, so `if x < 5 { x = x + 1 }` keeps `x` below 6.

mod facts;
mod interval;

use la_arena::ArenaMap;
use rustc_hash::FxHashSet;

use crate::{Expr, Footprints, ProcId, Sort, Stmt, Storage, System, UnaryOp, VarId};
use facts::Facts;
pub use interval::Interval;

/// A bound that moves more often than this jumps to the end of its domain.
const PATIENCE: u32 = 4;
/// How many statements each phase may visit. Then nothing is assumed of a variable that is written,
/// or narrowing stops where it is.
const WORK: usize = 100_000;
const FEWEST_ROUNDS: usize = 12;
/// Assigned intervals wider than this say nothing about which values are typical.
const TYPICAL_SPAN: f64 = 65_535.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VarRange {
    /// Holds every value that the variable, or an item of the queue, ever has.
    pub values: Interval,
    /// A guess, within `values`, at those that it is likely to have.
    pub typical: Interval,
    pub written: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ranges(ArenaMap<VarId, VarRange>);

impl Ranges {
    pub fn of(system: &System) -> Ranges {
        let mut footprints = Footprints::default();
        let mut writes = ArenaMap::default();
        for (procedure, _) in system.procedures.iter() {
            writes.insert(procedure, footprints.of(system, &[Stmt::Call(procedure)]).writes);
        }
        let mut statements = 1;
        system.for_each_stmt(|_| statements += 1);
        let most_rounds = (WORK / statements).clamp(FEWEST_ROUNDS, 200);
        let (mut ranges, mut moves) = (Ranges::initial(system), ArenaMap::default());
        for round in 0.. {
            let next = Round::run(system, &writes, &ranges);
            if !ranges.widen(system, &next, &mut moves, round >= most_rounds) {
                break;
            }
        }
        for _ in 0..most_rounds {
            let narrower = Round::run(system, &writes, &ranges);
            if narrower == std::mem::replace(&mut ranges, narrower.clone()) {
                break;
            }
        }
        ranges
    }

    /// The values of an expression in any reachable state.
    pub fn of_expr(&self, system: &System, expr: &Expr) -> Interval {
        self.evaluate(system, &Facts::default(), expr).0
    }

    fn initial(system: &System) -> Ranges {
        let mut ranges = ArenaMap::default();
        for (id, var) in system.vars.iter() {
            let values = match var.storage {
                Storage::Queue { .. } => Interval::between(0, 0).clamp(Interval::of(var.domain)),
                _ => Interval::point(var.initial),
            };
            ranges.insert(id, VarRange { values, typical: values, written: false });
        }
        Ranges(ranges)
    }

    /// Returns whether anything grew.
    fn widen(
        &mut self,
        system: &System,
        next: &Ranges,
        moves: &mut ArenaMap<VarId, u32>,
        give_up: bool,
    ) -> bool {
        let mut grew = false;
        for (var, range) in self.0.iter_mut() {
            let (old, domain) = (range.values, Interval::of(system.vars[var].domain));
            let (mut new, moves) = (old.hull(next[var].values), moves.entry(var).or_default());
            *moves += u32::from(new != old);
            if give_up && next[var].written {
                new = new.hull(domain);
            } else if *moves > PATIENCE {
                new.min = if new.min < old.min { domain.min } else { new.min };
                new.max = if new.max > old.max { domain.max } else { new.max };
            }
            grew |= new != old;
            range.values = new;
        }
        grew
    }

    fn evaluate(&self, system: &System, facts: &Facts, expr: &Expr) -> (Interval, Sort) {
        let evaluate = |operand| self.evaluate(system, facts, operand);
        let (result, sort) = match expr {
            Expr::Const(value) => (Interval::point(*value), expr.sort(system)),
            Expr::Var(var) => (facts.get(*var).unwrap_or(self[*var].values), expr.sort(system)),
            Expr::Item(var, _) => (self[*var].values.hull(Interval::between(0, 0)), expr.sort(system)),
            Expr::Len(var) => match system.vars[*var].storage {
                Storage::Queue { limit } => (Interval::between(0, limit.into()), Sort::Int),
                _ => (Interval::INTEGER, Sort::Int),
            },
            Expr::Unary(UnaryOp::Not, _) | Expr::All(_) | Expr::Any(_) => (Interval::BOOLEAN, Sort::Int),
            Expr::Unary(op, operand) => (evaluate(operand).0.unary(*op), expr.sort(system)),
            Expr::Binary(op, ..) if op.is_comparison() => (Interval::BOOLEAN, Sort::Int),
            Expr::Binary(op, left, right) => {
                let (left, sort) = evaluate(left);
                (left.binary(*op, sort, evaluate(right).0), sort)
            }
            Expr::If(condition, then, otherwise) => {
                let arm =
                    |holds, arm| self.evaluate(system, &facts.given(system, self, condition, holds), arm);
                let (then, sort) = arm(true, then);
                (then.hull(arm(false, otherwise).0), sort)
            }
        };
        (result.clamp(if sort == Sort::Int { Interval::INTEGER } else { Interval::REAL }), sort)
    }
}

impl std::ops::Index<VarId> for Ranges {
    type Output = VarRange;

    fn index(&self, var: VarId) -> &VarRange {
        &self.0[var]
    }
}

/// One pass over all code: what is assigned if every variable keeps within `assumed`.
struct Round<'a> {
    system: &'a System,
    writes: &'a ArenaMap<ProcId, FxHashSet<VarId>>,
    assumed: &'a Ranges,
    assigned: Ranges,
    /// What holds at every call seen so far.
    entries: ArenaMap<ProcId, Facts>,
}

impl Round<'_> {
    fn run(system: &System, writes: &ArenaMap<ProcId, FxHashSet<VarId>>, assumed: &Ranges) -> Ranges {
        let assigned = Ranges::initial(system);
        let mut round = Round { system, writes, assumed, assigned, entries: ArenaMap::default() };
        round.block(&system.start, Facts::default());
        for step in system.steps.values() {
            round.block(&step.body, Facts::default().given(system, assumed, &step.guard, true));
        }
        // Callers come after their callees, so every call of a procedure is seen before its body.
        for (id, procedure) in system.procedures.iter().rev() {
            if let Some(facts) = round.entries.remove(id) {
                round.block(&procedure.body, facts);
            }
        }
        round.assigned
    }

    fn block(&mut self, block: &[Stmt], facts: Facts) -> Facts {
        block.iter().fold(facts, |facts, stmt| self.stmt(stmt, facts))
    }

    fn stmt(&mut self, stmt: &Stmt, mut facts: Facts) -> Facts {
        let (system, assumed) = (self.system, self.assumed);
        match stmt {
            Stmt::Assign(var, value) => {
                let values = self.assign(*var, assumed.evaluate(system, &facts, value).0);
                facts.set(*var, values);
            }
            Stmt::Pick { var, min, max, .. } => {
                facts.set(*var, self.assign(*var, Interval::between(*min, *max)))
            }
            Stmt::Push(var, value) => {
                self.assign(*var, assumed.evaluate(system, &facts, value).0);
            }
            Stmt::If(condition, then, otherwise) => {
                let then = self.block(then, facts.given(system, assumed, condition, true));
                return then.join(&self.block(otherwise, facts.given(system, assumed, condition, false)));
            }
            Stmt::Switch(_, cases) => {
                let after = facts.clone();
                return cases
                    .iter()
                    .fold(after, |after, (_, body)| after.join(&self.block(body, facts.clone())));
            }
            Stmt::Choose(_, branches) => {
                return branches.iter().fold(facts.clone(), |after, (guard, body)| {
                    after.join(&self.block(body, facts.given(system, assumed, guard, true)))
                });
            }
            Stmt::While { condition, body, .. } => {
                facts = Facts::default();
                self.block(body, facts.given(system, assumed, condition, true));
            }
            Stmt::Call(procedure) => {
                let entry =
                    self.entries.remove(*procedure).map_or_else(|| facts.clone(), |seen| seen.join(&facts));
                self.entries.insert(*procedure, entry);
                facts.forget(|var| self.writes[*procedure].contains(&var));
            }
            Stmt::Remove(..) | Stmt::Restart(_) | Stmt::Note(..) | Stmt::Fault(_) | Stmt::Unknown { .. } => {}
        }
        facts
    }

    fn assign(&mut self, var: VarId, values: Interval) -> Interval {
        let values = values.clamp(Interval::of(self.system.vars[var].domain));
        let range = &mut self.assigned.0[var];
        range.values = range.values.hull(values);
        range.written = true;
        if values.max - values.min <= if values.whole { TYPICAL_SPAN } else { 0.0 } {
            range.typical = range.typical.hull(values);
        }
        values
    }
}
