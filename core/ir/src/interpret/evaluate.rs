//! The values of expressions.

use super::{Interpreter, State};
use crate::{BinaryOp, Expr, MAX_INTEGER, Sort, Stop, UnaryOp, Value, VarId};

impl Interpreter<'_> {
    pub fn evaluate(&self, state: &State, expr: &Expr) -> Result<Value, Stop> {
        match expr {
            Expr::Const(value) => Ok(*value),
            Expr::Var(var) => Ok(self.item(state, *var, 0)),
            Expr::Len(queue) => Ok(Value::Int(state.words(*queue).len() as i64)),
            Expr::Item(queue, index) => Ok(self.item(state, *queue, self.whole(state, index)?)),
            Expr::Unary(op, operand) => apply_unary(*op, self.evaluate(state, operand)?),
            Expr::Binary(op, left, right) => {
                apply_binary(*op, self.evaluate(state, left)?, self.evaluate(state, right)?)
            }
            Expr::All(operands) => Ok(truth(!self.some_operand_is(false, state, operands)?)),
            Expr::Any(operands) => Ok(truth(self.some_operand_is(true, state, operands)?)),
            Expr::If(condition, then, otherwise) => {
                self.evaluate(state, if self.test(state, condition)? { then } else { otherwise })
            }
        }
    }

    /// Whether a condition is true. One that faults is not.
    pub fn holds(&self, state: &State, condition: &Expr) -> bool {
        self.test(state, condition) == Ok(true)
    }

    pub(super) fn test(&self, state: &State, condition: &Expr) -> Result<bool, Stop> {
        Ok(self.whole(state, condition)? != 0)
    }

    pub(super) fn whole(&self, state: &State, expr: &Expr) -> Result<i64, Stop> {
        self.evaluate(state, expr).map(as_whole)
    }

    fn some_operand_is(&self, wanted: bool, state: &State, operands: &[Expr]) -> Result<bool, Stop> {
        for operand in operands {
            if self.test(state, operand)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn item(&self, state: &State, var: VarId, index: i64) -> Value {
        let word = usize::try_from(index).ok().and_then(|index| state.words(var).get(index));
        let word = word.copied().unwrap_or(0);
        match self.system.vars[var].domain.sort() {
            Sort::Int => Value::Int(word),
            Sort::Real => Value::Real(f64::from_bits(word as u64)),
        }
    }
}

fn truth(value: bool) -> Value {
    Value::Int(value.into())
}

fn as_whole(value: Value) -> i64 {
    match value {
        Value::Int(whole) => whole,
        Value::Real(real) => real as i64,
    }
}

fn as_real(value: Value) -> f64 {
    match value {
        Value::Int(whole) => whole as f64,
        Value::Real(real) => real,
    }
}

fn checked_whole(value: i128) -> Result<Value, Stop> {
    if value.unsigned_abs() <= MAX_INTEGER as u128 {
        Ok(Value::Int(value as i64))
    } else {
        Err(Stop::Overflow)
    }
}

fn checked_real(value: f64) -> Result<Value, Stop> {
    if value.is_finite() { Ok(Value::Real(value)) } else { Err(Stop::Overflow) }
}

pub(crate) fn apply_unary(op: UnaryOp, operand: Value) -> Result<Value, Stop> {
    match op {
        UnaryOp::Not => Ok(truth(as_whole(operand) == 0)),
        UnaryOp::ToReal => Ok(Value::Real(as_real(operand))),
        UnaryOp::Floor => checked_whole(as_real(operand).floor() as i128),
    }
}

pub(crate) fn apply_binary(op: BinaryOp, left: Value, right: Value) -> Result<Value, Stop> {
    match (left, right) {
        (Value::Int(left), Value::Int(right)) => {
            apply(op, i128::from(left), i128::from(right), checked_whole)
        }
        _ => apply(op, as_real(left), as_real(right), checked_real),
    }
}

fn apply<N>(op: BinaryOp, left: N, right: N, checked: fn(N) -> Result<Value, Stop>) -> Result<Value, Stop>
where
    N: PartialOrd + Default,
    N: std::ops::Add<Output = N> + std::ops::Sub<Output = N> + std::ops::Mul<Output = N>,
    N: std::ops::Div<Output = N> + std::ops::Rem<Output = N>,
{
    match op {
        BinaryOp::Add => checked(left + right),
        BinaryOp::Sub => checked(left - right),
        BinaryOp::Mul => checked(left * right),
        BinaryOp::Div | BinaryOp::Rem if right == N::default() => Err(Stop::DivisionByZero),
        BinaryOp::Div => checked(left / right),
        BinaryOp::Rem => checked(left % right),
        BinaryOp::Eq => Ok(truth(left == right)),
        BinaryOp::Ne => Ok(truth(left != right)),
        BinaryOp::Lt => Ok(truth(left < right)),
        BinaryOp::Le => Ok(truth(left <= right)),
    }
}
