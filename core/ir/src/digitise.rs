//! Replaces clocks by counters of ticks. Since every constraint is non-strict and the tick divides
//! every bound, the same states are reached, at the same earliest and latest times (Henzinger, Manna
//! and Pnueli, "What good are digital clocks?").

use la_arena::ArenaMap;

use crate::{
    BinaryOp, ClockId, Domain, Expr, Footprint, Footprints, Move, Owner, Run, Step, StepId, Stmt, Storage,
    System, Value, Var, VarId, index,
};

#[derive(Clone, Debug)]
pub struct Digitised {
    /// Untimed: it has no clocks, no waits and no `at_rest`.
    pub system: System,
    /// Microseconds.
    pub tick: i64,
    /// The step that lets one tick pass. A system without clocks needs none.
    pub tick_step: Option<StepId>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the duration of {clock} is computed, and no tick above a microsecond is known to divide it")]
pub struct DigitiseError {
    pub clock: String,
}

impl Digitised {
    /// The same run on the timed system.
    pub fn timed_run(&self, run: &Run) -> Run {
        let mut timed = Run { start: run.start.clone(), ..Run::default() };
        for (made, next) in run.moves.iter().enumerate() {
            let starts_loop = run.loop_start == Some(made);
            if starts_loop {
                timed.loop_start = Some(timed.moves.len());
            }
            let is_tick = matches!(next, Move::Step(step, _) if Some(*step) == self.tick_step);
            match timed.moves.last_mut() {
                Some(Move::Delay(micros)) if is_tick && !starts_loop => *micros += self.tick,
                _ if is_tick => timed.moves.push(Move::Delay(self.tick)),
                _ => timed.moves.push(next.clone()),
            }
        }
        if run.loop_start == Some(run.moves.len()) {
            timed.loop_start = Some(timed.moves.len());
        }
        timed
    }
}

pub fn digitise(timed: &System) -> Result<Digitised, DigitiseError> {
    let bounds = bounds_by_clock(timed);
    let tick = time_unit(timed);
    let is_computed = |id| bounds[index(id)].iter().any(|bound| !matches!(bound, Expr::Const(_)));
    if let Some((_, clock)) = timed.clocks.iter().find(|(id, _)| tick == 1 && is_computed(*id)) {
        return Err(DigitiseError { clock: clock.name.clone() });
    }
    let mut system = System { clocks: Default::default(), at_rest: None, ..timed.clone() };
    if timed.clocks.is_empty() {
        return Ok(Digitised { system, tick, tick_step: None });
    }
    let in_ticks = |bound: &Expr| match bound {
        Expr::Const(Value::Int(micros)) => Expr::int(micros / tick),
        _ => Expr::binary(BinaryOp::Div, bound.clone(), Expr::int(tick)),
    };

    let mut counters = ArenaMap::<ClockId, VarId>::default();
    let mut may_tick = vec![timed.at_rest.clone().unwrap_or(Expr::FALSE)];
    let mut count = Vec::new();
    for (id, clock) in timed.clocks.iter() {
        let largest = bounds[index(id)].iter().try_fold(0, |largest, bound| match bound {
            Expr::Const(Value::Int(micros)) => Some((micros / tick).max(largest)),
            _ => None,
        });
        let counter = system.vars.alloc(Var {
            name: clock.name.clone(),
            domain: largest.map_or(Domain::Integer, |max| Domain::Range { min: 0, max }),
            storage: Storage::State,
            initial: Value::Int(0),
        });
        counters.insert(id, counter);
        let below = |bound: &Expr| Expr::binary(BinaryOp::Lt, counter.into(), in_ticks(bound));
        may_tick.extend(clock.deadline.iter().map(|bound| Expr::any([!clock.running.clone(), below(bound)])));
        // Past all its bounds a counter saturates.
        let matters =
            Expr::all([clock.running.clone(), Expr::any(bounds[index(id)].iter().copied().map(below))]);
        count.push(Stmt::If(matters, vec![Stmt::Assign(counter, Expr::Var(counter).plus(1))], Vec::new()));
    }

    system.rewrite_stmts(|stmt, block| match stmt {
        Stmt::Restart(clock) => block.push(Stmt::Assign(counters[clock], Expr::int(0))),
        other => block.push(other),
    });
    let mut running_reads = vec![Footprint::default(); timed.clocks.len()];
    timed.clocks.iter().for_each(|(id, clock)| running_reads[index(id)].read(&clock.running));
    let mut footprints = Footprints::default();
    for (id, step) in system.steps.iter_mut() {
        if let Some(wait) = step.wait.take() {
            let waited = Expr::binary(BinaryOp::Le, in_ticks(&wait.at_least), counters[wait.clock].into());
            step.guard = Expr::all([step.guard.clone(), waited]);
        }
        let footprint = footprints.of(timed, &timed.steps[id].body);
        for (id, clock) in
            timed.clocks.iter().filter(|(id, _)| footprint.conflicts_with(&running_reads[index(*id)]))
        {
            let clear = Stmt::Assign(counters[id], Expr::int(0));
            step.body.push(Stmt::If(clock.running.clone(), Vec::new(), vec![clear]));
        }
    }
    let tick_step =
        Step { name: "tick".into(), owner: Owner::Time, guard: Expr::all(may_tick), wait: None, body: count };
    let tick_step = Some(system.steps.alloc(tick_step));
    Ok(Digitised { system, tick, tick_step })
}

fn bounds_by_clock(system: &System) -> Vec<Vec<&Expr>> {
    let mut bounds: Vec<Vec<&Expr>> =
        system.clocks.values().map(|clock| clock.deadline.iter().collect()).collect();
    for wait in system.steps.values().filter_map(|step| step.wait.as_ref()) {
        bounds[index(wait.clock)].push(&wait.at_least);
    }
    bounds
}

/// Microseconds that divide every bound of every clock.
pub fn time_unit(system: &System) -> i64 {
    let divisors = Divisors::of(system);
    match bounds_by_clock(system)
        .into_iter()
        .flatten()
        .fold(0, |unit, bound| gcd(unit, divisors.dividing(bound)))
    {
        0 => crate::MICROS_PER_SECOND,
        unit => unit,
    }
}

/// For each whole variable, a number that divides all its values. Zero while it is always zero.
struct Divisors(Vec<i64>);

impl Divisors {
    fn of(system: &System) -> Divisors {
        let mut divisors = Divisors(Vec::new());
        divisors.0 = system.vars.values().map(|var| divisors.dividing(&Expr::Const(var.initial))).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            system.for_each_stmt(|stmt| {
                let (var, divisor) = match stmt {
                    Stmt::Assign(var, value) | Stmt::Push(var, value) => (var, divisors.dividing(value)),
                    Stmt::Pick { var, .. } => (var, 1),
                    _ => return,
                };
                let known = &mut divisors.0[index(*var)];
                let common = gcd(*known, divisor);
                changed |= std::mem::replace(known, common) != common;
            });
        }
        divisors
    }

    /// Whatever passes through a real is taken to have no divisor but one.
    fn dividing(&self, expr: &Expr) -> i64 {
        match expr {
            Expr::Const(Value::Int(value)) => value.abs(),
            Expr::Var(var) | Expr::Item(var, _) => self.0[index(*var)],
            Expr::Binary(BinaryOp::Mul, left, right) => {
                self.dividing(left).checked_mul(self.dividing(right)).unwrap_or(1)
            }
            Expr::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Rem, left, right)
            | Expr::If(_, left, right) => gcd(self.dividing(left), self.dividing(right)),
            _ => 1,
        }
    }
}

/// Of numbers that are not negative.
pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
