//! Random systems with every kind of variable, statement and expression. Some are infinite.

use fastrand::Rng;
use statewalk_ir::{
    BinaryOp, Block, ChoiceId, Clock, Domain, Expr, Goal, MAX_INTEGER, NoteId, Owner, Procedure, Sort, Step,
    Stmt, Storage, System, UnaryOp, Value, Var, VarId,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// Fractions, and numbers large enough to overflow.
    pub wide_numbers: bool,
    /// Clocks that always run, and that bodies restart. No step waits for them.
    pub clocks: usize,
}

pub struct Generator {
    pub system: System,
    pub rng: Rng,
    features: Features,
    notes: u32,
    choices: u32,
    /// Whether a body is being made. Other expressions mention no temporary and divide by no variable.
    in_body: bool,
}

impl Generator {
    pub fn new(seed: u64, features: Features) -> Generator {
        let rng = Rng::with_seed(seed);
        let mut this =
            Generator { system: System::default(), rng, features, notes: 0, choices: 0, in_body: false };
        this.declare_vars();
        for clock in 0..features.clocks {
            this.system.clocks.alloc(Clock {
                name: format!("c{clock}"),
                running: Expr::TRUE,
                deadline: None,
            });
        }
        for procedure in 0..this.rng.usize(0..4) {
            let body = this.body(2);
            this.system.procedures.alloc(Procedure { name: format!("p {procedure}"), body });
        }
        if this.rng.bool() {
            this.system.start = this.body(1);
        }
        for step in 0..this.rng.u32(3..10) {
            let guard = if this.rng.bool() { Expr::TRUE } else { this.guard() };
            let (name, body) = (format!("step */ {step}"), this.body(1 + step % 2));
            this.system.steps.alloc(Step { name, owner: Owner::Part(step % 3), guard, wait: None, body });
        }
        this
    }

    /// A condition on the state that never faults.
    pub fn guard(&mut self) -> Expr {
        self.condition(2)
    }

    /// A few conditions, every note, and arithmetic faults.
    pub fn goals(&mut self) -> Vec<Goal> {
        let states: Vec<Goal> =
            (0..3).map(|_| Goal::State(Expr::all([self.guard(), self.guard()]))).collect();
        (0..self.notes).map(NoteId).map(Goal::Note).chain(states).chain([Goal::ArithmeticFault]).collect()
    }

    pub fn body(&mut self, depth: u32) -> Block {
        self.in_body = true;
        let body = self.block(depth);
        self.in_body = false;
        body
    }

    fn declare_vars(&mut self) {
        let many = self.rng.u8(0..8) == 0;
        let temporaries = if many { 40 } else { 2 };
        for position in 0..self.rng.usize(3..7) + temporaries {
            let min = self.rng.i64(-2..3);
            let domain = match self.rng.u8(0..6) {
                0 => Domain::BOOLEAN,
                1 | 2 => Domain::Range { min, max: min + self.rng.i64(0..6) },
                3 | 4 => Domain::Integer,
                _ => Domain::Real,
            };
            let initial = match domain {
                Domain::Range { min, max } => Value::Int(self.rng.i64(min..=max)),
                Domain::Integer => Value::Int(self.pick(&[0, 0, 1, 100, -7])),
                Domain::Real => Value::Real(self.pick(&[0.0, 3.0, -1.0])),
            };
            let storage = match self.rng.u8(0..4) {
                _ if position < temporaries => Storage::Temporary,
                0 => Storage::Queue { limit: self.pick(&[1, 2, 3, 4, 9]) },
                _ => Storage::State,
            };
            let name = self.pick(&["x", "do", "état 1", ""]).to_owned();
            self.system.vars.alloc(Var { name, domain, storage, initial });
        }
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    /// Variables of the state are as likely as all the temporaries together.
    fn var(&mut self, wanted: impl Fn(&Var) -> bool) -> Option<VarId> {
        let temporaries = self.in_body && self.rng.bool();
        let vars =
            self.system.vars.iter().filter(|(_, var)| temporaries || var.storage != Storage::Temporary);
        self.rng.choice(vars.filter(|(_, var)| wanted(var)).map(|(id, _)| id).collect::<Vec<_>>())
    }

    fn note(&mut self) -> NoteId {
        self.notes += 1;
        NoteId(self.notes - 1)
    }

    fn choice(&mut self) -> ChoiceId {
        self.choices += 1;
        ChoiceId(self.choices - 1)
    }

    fn block(&mut self, depth: u32) -> Block {
        (0..self.rng.usize(1..4)).flat_map(|_| self.stmt(depth)).collect()
    }

    fn stmt(&mut self, depth: u32) -> Option<Stmt> {
        Some(match self.rng.u8(0..if depth == 0 { 14 } else { 22 }) {
            0..5 => {
                let var = self.var(|var| !is_queue(var))?;
                Stmt::Assign(var, self.stored(var))
            }
            5 | 6 => {
                let queue = self.var(is_queue)?;
                Stmt::Push(queue, self.stored(queue))
            }
            7 | 8 => Stmt::Remove(self.var(is_queue)?, self.position()),
            9 => {
                let var = self.var(|var| !is_queue(var) && var.domain != Domain::Real)?;
                let (min, max) = match self.system.vars[var].domain {
                    Domain::Range { min, max } => (min, max.min(min + 2)),
                    _ => (-1, 1),
                };
                Stmt::Pick { choice: self.choice(), var, min, max }
            }
            10 => Stmt::Call(self.rng.choice(self.system.procedures.iter().map(|(id, _)| id))?),
            11 => Stmt::Restart(self.rng.choice(self.system.clocks.iter().map(|(id, _)| id))?),
            12 => Stmt::Note(self.note(), vec![self.number(Sort::Int, 0)]),
            13 => return self.read_many_temporaries(),
            14 | 15 => Stmt::If(self.condition(2), self.block(depth - 1), self.block(depth - 1)),
            16 => {
                let (stride, first) = (self.pick(&[1, 1, 2, 100]), self.rng.i64(-2..2));
                let cases = (0..self.rng.i64(0..6))
                    .map(|case| (first + case * stride, self.block(depth - 1)))
                    .collect();
                Stmt::Switch(self.number(Sort::Int, 1), cases)
            }
            17 => {
                let (condition, body) = (self.condition(1), self.block(depth - 1));
                Stmt::While { condition, body, limit: self.rng.u32(0..3), exceeded: self.note() }
            }
            18..21 => {
                let branches =
                    (0..self.rng.usize(0..6)).map(|_| (self.condition(1), self.block(depth - 1))).collect();
                Stmt::Choose(self.choice(), branches)
            }
            _ => {
                let note = self.note();
                let stop =
                    if self.rng.bool() { Stmt::Fault(note) } else { Stmt::Unknown { note, affects: None } };
                Stmt::If(self.condition(1), vec![stop], Vec::new())
            }
        })
    }

    /// Shows any temporary that an earlier step left changed.
    fn read_many_temporaries(&mut self) -> Option<Stmt> {
        let temporaries = self.system.vars.iter().filter(|(_, var)| var.storage == Storage::Temporary);
        let unchanged: Vec<Expr> = temporaries
            .map(|(id, var)| Expr::binary(BinaryOp::Eq, id.into(), Expr::Const(var.initial)))
            .collect();
        Some(Stmt::If(
            Expr::All(unchanged),
            self.stmt(0).into_iter().collect(),
            vec![Stmt::Note(self.note(), Vec::new())],
        ))
    }

    /// A value within the variable's domain, mostly from a small set.
    fn stored(&mut self, var: VarId) -> Expr {
        let Var { domain, storage, initial, .. } = self.system.vars[var];
        let remainder = |value, divisor| Expr::binary(BinaryOp::Rem, value, Expr::int(divisor));
        match (domain, self.rng.u8(0..8)) {
            (Domain::Range { min, max }, _) => {
                let count = max - min + 1;
                remainder(remainder(self.number(Sort::Int, 2), count).plus(count), count).plus(min)
            }
            (_, 0) if self.features.wide_numbers => self.number(domain.sort(), 2),
            (_, 1..4) if storage == Storage::State => {
                let constant = |value: i64| {
                    if domain == Domain::Real { Expr::real(value as f64) } else { Expr::int(value) }
                };
                let (stride, bound) = (self.pick(&[1, 1, 7, -1, -30]), self.pick(&[3, 12, 40]));
                let next = Expr::binary(BinaryOp::Add, var.into(), constant(stride));
                // The bound is on an expression, so that the range analysis cannot see it.
                let distance = Expr::binary(BinaryOp::Sub, var.into(), Expr::Const(initial));
                let (low, high) =
                    if stride > 0 { (distance, constant(bound)) } else { (constant(-bound), distance) };
                Expr::conditional(Expr::binary(BinaryOp::Lt, low, high), next, Expr::Const(initial))
            }
            (Domain::Integer, _) => remainder(self.number(Sort::Int, 2), self.pick(&[2, 3, 5, 1000])),
            (Domain::Real, kind) => {
                let whole = Expr::unary(UnaryOp::ToReal, remainder(self.number(Sort::Int, 2), 4));
                let halved = kind == 4 && self.features.wide_numbers;
                if halved { Expr::binary(BinaryOp::Div, whole, Expr::real(-2.0)) } else { whole }
            }
        }
    }

    fn position(&mut self) -> Expr {
        if self.rng.bool() { Expr::int(self.pick(&[0, 0, 0, 1, 2, -1])) } else { self.number(Sort::Int, 0) }
    }

    fn condition(&mut self, depth: u32) -> Expr {
        match self.rng.u8(0..if depth == 0 { 5 } else { 8 }) {
            5 => Expr::unary(UnaryOp::Not, self.condition(depth - 1)),
            6 => Expr::All((0..self.rng.usize(0..3)).map(|_| self.condition(depth - 1)).collect()),
            7 => Expr::Any((0..self.rng.usize(0..4)).map(|_| self.condition(depth - 1)).collect()),
            kind => {
                let op = self.pick(&[BinaryOp::Eq, BinaryOp::Ne, BinaryOp::Lt, BinaryOp::Le]);
                let sort = if kind == 0 { Sort::Real } else { Sort::Int };
                Expr::binary(op, self.number(sort, depth.min(1)), self.number(sort, 0))
            }
        }
    }

    fn number(&mut self, sort: Sort, depth: u32) -> Expr {
        let of_sort = |var: &Var| var.domain.sort() == sort;
        let made = match (self.rng.u8(0..if depth == 0 { 8 } else { 16 }), sort) {
            (0..4, _) => self.var(|var| of_sort(var) && !is_queue(var)).map(Expr::Var),
            (4, _) => self
                .var(|var| of_sort(var) && is_queue(var))
                .map(|queue| Expr::Item(queue, self.position().into())),
            (5, Sort::Int) => self.var(is_queue).map(Expr::Len),
            (8, _) => Some(Expr::conditional(
                self.condition(0),
                self.number(sort, depth - 1),
                self.number(sort, depth - 1),
            )),
            (9, Sort::Int) => Some(self.condition(depth - 1)),
            (9 | 10, Sort::Real) => Some(Expr::unary(UnaryOp::ToReal, self.number(Sort::Int, depth - 1))),
            (10, Sort::Int) if self.in_body => {
                Some(Expr::unary(UnaryOp::Floor, self.number(Sort::Real, depth - 1)))
            }
            (11.., _) if self.in_body => {
                let ops = [
                    BinaryOp::Add,
                    BinaryOp::Add,
                    BinaryOp::Sub,
                    BinaryOp::Mul,
                    BinaryOp::Div,
                    BinaryOp::Rem,
                ];
                let real_ops = if self.features.wide_numbers { 5 } else { 4 };
                let op = self.pick(&ops[..if sort == Sort::Int { ops.len() } else { real_ops }]);
                Some(Expr::binary(op, self.number(sort, depth - 1), self.number(sort, depth - 1)))
            }
            _ => None,
        };
        made.unwrap_or_else(|| match (sort, self.features.wide_numbers && self.rng.u8(0..6) == 0) {
            (Sort::Int, false) => Expr::int(self.rng.i64(-1..4)),
            (Sort::Int, true) => {
                Expr::int(self.pick(&[MAX_INTEGER, -MAX_INTEGER, 1 << 27, 94_906_266, -300]))
            }
            (Sort::Real, false) => Expr::real(self.rng.i64(-1..4) as f64),
            (Sort::Real, true) => Expr::real(self.pick(&[0.5, -0.0, -2.25, 1e16, 1e308, 1e-308])),
        })
    }
}

fn is_queue(var: &Var) -> bool {
    matches!(var.storage, Storage::Queue { .. })
}
