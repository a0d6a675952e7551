//! Side-effect-free expressions. Booleans are the whole numbers 0 and 1.

use crate::{System, VarId};

/// The largest magnitude of a whole number: beyond it JavaScript's numbers are no longer exact.
pub const MAX_INTEGER: i64 = (1 << 53) - 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Int,
    Real,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Int(i64),
    Real(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Const(Value),
    Var(VarId),
    /// How many items a queue holds.
    Len(VarId),
    /// A queue's item at an index from the oldest; zero when out of range.
    Item(VarId, Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// Both operands have one sort.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Evaluated left to right, up to the first false operand. Empty, it is true.
    All(Vec<Expr>),
    /// Evaluated left to right, up to the first true operand. Empty, it is false.
    Any(Vec<Expr>),
    /// Evaluates only the arm that it takes. Both arms have one sort.
    If(Box<Expr>, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    ToReal,
    /// From real to whole. Overflows beyond [`MAX_INTEGER`].
    Floor,
}

/// Arithmetic overflows when a whole result is beyond [`MAX_INTEGER`] or a real one is not finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// Whole numbers round towards zero. A zero divisor faults in either sort.
    Div,
    /// Whole numbers only; the result has the sign of the dividend. A zero divisor faults.
    Rem,
    Eq,
    Ne,
    Lt,
    Le,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Le)
    }
}

impl Expr {
    pub const TRUE: Expr = Expr::int(1);
    pub const FALSE: Expr = Expr::int(0);

    pub const fn int(value: i64) -> Expr {
        Expr::Const(Value::Int(value))
    }

    pub const fn real(value: f64) -> Expr {
        Expr::Const(Value::Real(value))
    }

    pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
        Expr::Unary(op, Box::new(operand))
    }

    pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
        Expr::Binary(op, Box::new(left), Box::new(right))
    }

    pub fn conditional(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
        Expr::If(Box::new(condition), Box::new(then), Box::new(otherwise))
    }

    pub fn equals(self, value: i64) -> Expr {
        Expr::binary(BinaryOp::Eq, self, Expr::int(value))
    }

    pub fn plus(self, value: i64) -> Expr {
        Expr::binary(BinaryOp::Add, self, Expr::int(value))
    }

    pub fn all(operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::connect(operands, Expr::TRUE, Expr::FALSE, Expr::All)
    }

    pub fn any(operands: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::connect(operands, Expr::FALSE, Expr::TRUE, Expr::Any)
    }

    /// Operands before a deciding constant stay, because they may fault.
    fn connect(
        operands: impl IntoIterator<Item = Expr>,
        neutral: Expr,
        deciding: Expr,
        connective: fn(Vec<Expr>) -> Expr,
    ) -> Expr {
        let mut kept: Vec<Expr> = operands.into_iter().filter(|operand| *operand != neutral).collect();
        if let Some(position) = kept.iter().position(|operand| *operand == deciding) {
            kept.truncate(position + 1);
        }
        if kept.len() > 1 { connective(kept) } else { kept.pop().unwrap_or(neutral) }
    }

    pub fn sort(&self, system: &System) -> Sort {
        match self {
            Expr::Const(Value::Real(_)) | Expr::Unary(UnaryOp::ToReal, _) => Sort::Real,
            Expr::Var(var) | Expr::Item(var, _) => system.vars[*var].domain.sort(),
            Expr::Binary(op, left, _) if !op.is_comparison() => left.sort(system),
            Expr::If(_, then, _) => then.sort(system),
            _ => Sort::Int,
        }
    }

    /// Calls `visit` on this expression and on each one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        match self {
            Expr::Const(_) | Expr::Var(_) | Expr::Len(_) => {}
            Expr::Item(_, operand) | Expr::Unary(_, operand) => operand.walk(visit),
            Expr::Binary(_, left, right) => [left, right].into_iter().for_each(|side| side.walk(visit)),
            Expr::All(operands) | Expr::Any(operands) => operands.iter().for_each(|each| each.walk(visit)),
            Expr::If(condition, then, otherwise) => {
                [condition, then, otherwise].into_iter().for_each(|each| each.walk(visit));
            }
        }
    }

    pub fn for_each_var(&self, mut visit: impl FnMut(VarId)) {
        self.walk(&mut |expr| {
            if let Expr::Var(var) | Expr::Len(var) | Expr::Item(var, _) = expr {
                visit(*var);
            }
        });
    }
}

impl std::ops::Not for Expr {
    type Output = Expr;

    fn not(self) -> Expr {
        match self {
            Expr::Const(Value::Int(value)) => Expr::int(i64::from(value == 0)),
            Expr::Unary(UnaryOp::Not, operand) => *operand,
            other => Expr::unary(UnaryOp::Not, other),
        }
    }
}

impl From<VarId> for Expr {
    fn from(var: VarId) -> Expr {
        Expr::Var(var)
    }
}
