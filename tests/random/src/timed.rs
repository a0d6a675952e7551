//! Random networks of small timed machines, and random formulas about them.

use fastrand::Rng;
use statewalk_ir::{
    BinaryOp, Block, ChoiceId, Clock, ClockId, Domain, Expr, Formula, NoteId, Owner, Step, Stmt, Storage,
    System, Value, Var, VarId, Wait,
};

pub struct Network {
    pub system: System,
    pub rng: Rng,
    pub notes: u32,
    /// Every bound is a multiple of this many microseconds.
    unit: i64,
    shared: VarId,
    locations: Vec<VarId>,
}

struct Timer {
    clock: ClockId,
    runs_in: Vec<i64>,
    /// In units. It is part of some bounds, and is set at each restart.
    length: VarId,
}

const LOCATIONS: i64 = 3;

/// A whole variable in `0..=max` that starts at zero.
pub fn small_var(system: &mut System, name: &str, max: i64) -> VarId {
    let domain = Domain::Range { min: 0, max };
    system.vars.alloc(Var { name: name.into(), domain, storage: Storage::State, initial: Value::Int(0) })
}

impl Network {
    /// One in ten is untimed, and one in ten has rest but no clocks.
    pub fn new(seed: u64, unit: i64) -> Network {
        let mut system = System::default();
        let shared = small_var(&mut system, "shared", 2);
        let mut this =
            Network { system, rng: Rng::with_seed(seed), notes: 0, unit, shared, locations: Vec::new() };
        let mut at_rest = Vec::new();
        for part in 0..this.rng.u32(1..4) {
            let location = small_var(&mut this.system, "location", LOCATIONS - 1);
            this.locations.push(location);
            let clocks = if seed % 10 < 2 { 0 } else { this.rng.usize(1..if part == 0 { 3 } else { 2 }) };
            let timers: Vec<Timer> = (0..clocks).map(|_| this.timer(location)).collect();
            for from in 0..LOCATIONS {
                for _ in 0..this.rng.usize(1..3) {
                    let step = this.step(part, from, &timers);
                    if step.wait.is_none()
                        && step.owner != Owner::Environment
                        && (seed % 4 < 2 || this.rng.u8(0..3) > 0)
                    {
                        at_rest.push(!step.guard.clone());
                    }
                    this.system.steps.alloc(step);
                }
            }
        }
        this.system.at_rest = (!seed.is_multiple_of(10)).then(|| Expr::all(at_rest));
        this
    }

    fn timer(&mut self, location: VarId) -> Timer {
        let runs_in: Vec<i64> = (0..LOCATIONS).filter(|_| self.rng.u8(0..4) > 0).collect();
        let length = small_var(&mut self.system, "length", 2);
        let running = Expr::any(runs_in.iter().map(|at| Expr::Var(location).equals(*at)));
        let deadline = (self.rng.u8(0..5) > 0).then(|| self.bound(length, 2, 6));
        Timer {
            clock: self.system.clocks.alloc(Clock { name: "timer".into(), running, deadline }),
            runs_in,
            length,
        }
    }

    fn bound(&mut self, length: VarId, least: i64, beyond: i64) -> Expr {
        match self.rng.u8(0..8) {
            0 => {
                Expr::binary(BinaryOp::Mul, Expr::Var(length).plus(self.rng.i64(0..2)), Expr::int(self.unit))
            }
            _ => Expr::int(self.rng.i64(least..beyond) * self.unit),
        }
    }

    fn step(&mut self, part: u32, from: i64, timers: &[Timer]) -> Step {
        let location = self.locations[part as usize];
        let extra = (self.rng.u8(0..4) == 0).then(|| self.condition());
        let guard = Expr::all([Expr::Var(location).equals(from)].into_iter().chain(extra));
        let running: Vec<&Timer> = timers.iter().filter(|timer| timer.runs_in.contains(&from)).collect();
        let timer = self.rng.choice(running).filter(|_| self.rng.u8(0..4) > 0);
        let wait = timer.map(|timer| {
            let deadline = self.system.clocks[timer.clock].deadline.clone().filter(|_| self.rng.bool());
            Wait { clock: timer.clock, at_least: deadline.unwrap_or_else(|| self.bound(timer.length, 0, 4)) }
        });
        let owner =
            if wait.is_none() && self.rng.u8(0..3) == 0 { Owner::Environment } else { Owner::Part(part) };
        let branches =
            (0..self.rng.usize(1..3)).map(|_| (Expr::TRUE, self.branch(location, from, timers))).collect();
        let body = vec![Stmt::Choose(ChoiceId(self.system.steps.len() as u32), branches)];
        Step { name: format!("part {part} from {from}"), owner, guard, wait, body }
    }

    fn branch(&mut self, location: VarId, from: i64, timers: &[Timer]) -> Block {
        let to = self.rng.i64(0..LOCATIONS);
        let note = NoteId(self.notes);
        self.notes += 1;
        let mut block = vec![Stmt::Note(note, Vec::new()), Stmt::Assign(location, Expr::int(to))];
        for timer in timers.iter().filter(|timer| timer.runs_in.contains(&to)) {
            if !timer.runs_in.contains(&from) || self.rng.u8(0..4) > 0 {
                block.extend([
                    Stmt::Restart(timer.clock),
                    Stmt::Assign(timer.length, Expr::int(self.rng.i64(0..3))),
                ]);
            }
        }
        block.extend(match self.rng.u8(0..60) {
            0 => Some(Stmt::Fault(note)),
            1 => Some(Stmt::Unknown { note, affects: None }),
            2..25 => Some(Stmt::Assign(self.shared, Expr::int(self.rng.i64(0..3)))),
            _ => None,
        });
        block
    }

    pub fn condition(&mut self) -> Expr {
        let var = self.locations.get(self.rng.usize(..=self.locations.len())).unwrap_or(&self.shared);
        let test = Expr::Var(*var).equals(self.rng.i64(0..3));
        if self.rng.u8(0..3) == 0 { !test } else { test }
    }
}

/// A formula with this many operators.
pub fn random_formula(rng: &mut Rng, atoms: &[Expr], size: u32) -> Formula {
    let Some(left) = size.checked_sub(1) else {
        return Formula::Atom(atoms[rng.usize(..atoms.len())].clone());
    };
    let (kind, split) = (rng.u8(0..10), rng.u32(0..=left));
    let mut operand = |size| Box::new(random_formula(rng, atoms, size));
    let eventually = |inner| Formula::Until(Box::new(Formula::Atom(Expr::TRUE)), inner);
    match kind {
        0 => Formula::Not(operand(left)),
        1 => Formula::Next(operand(left)),
        2 => Formula::And(operand(split), operand(left - split)),
        3 | 4 => Formula::Or(operand(split), operand(left - split)),
        5 => Formula::Until(operand(split), operand(left - split)),
        6 | 7 => eventually(operand(left)),
        _ => Formula::Not(Box::new(eventually(Box::new(Formula::Not(operand(left)))))),
    }
}
