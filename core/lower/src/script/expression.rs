//! Expressions, with JavaScript's meaning.

use statewalk_ir::{self as ir, BinaryOp as Op, Expr};
use statewalk_model::{self as model, Name};
use statewalk_syntax::{BinaryOp, Expr as Tree, UnaryOp};

use super::calls::bounded;
use super::{Mode, Problem, Scope};
use crate::builder::{less, when};
use crate::context::Lowering;
use crate::rules;
use crate::values::{Ty, Value, to_real};

impl Lowering<'_> {
    pub fn value(&mut self, scope: &mut Scope, tree: &model::Expr) -> Result<Value, Problem> {
        match tree {
            Tree::Bool(value) => Ok(Value::boolean(Expr::int(i64::from(*value)))),
            Tree::Int(value) => Ok(Value::Scalar(Expr::int(*value), Ty::Int)),
            // JavaScript has one kind of number, so `2.0` is as whole as `2`.
            Tree::Real(value) if value.fract() == 0.0 && value.abs() <= ir::MAX_INTEGER as f64 => {
                Ok(Value::Scalar(Expr::int(*value as i64), Ty::Int))
            }
            Tree::Real(value) if value.is_finite() => Ok(Value::Scalar(Expr::real(*value), Ty::Real)),
            Tree::Real(_) => Err(Problem::unknowable("a number is infinite")),
            Tree::Text(text) => Ok(self.text(text)),
            Tree::Name(name) => self.resolve(scope, name)?.read(),
            Tree::Unary(UnaryOp::Not, _) | Tree::Binary(BinaryOp::Implies, ..) => {
                self.condition(scope, tree).map(Value::boolean)
            }
            Tree::Unary(UnaryOp::Negate, operand) => match self.value(scope, operand)? {
                Value::Scalar(Expr::Const(ir::Value::Int(value)), Ty::Int) => {
                    Ok(Value::Scalar(Expr::int(-value), Ty::Int))
                }
                Value::Scalar(Expr::Const(ir::Value::Real(value)), _) => {
                    Ok(Value::Scalar(Expr::real(-value), Ty::Real))
                }
                operand => self.arithmetic(scope, BinaryOp::Subtract, Value::Null, operand),
            },
            Tree::Unary(..) | Tree::Binary(BinaryOp::Until | BinaryOp::Release, ..) => {
                Err(Problem::flaw(rules::TYPE_MISMATCH, "a temporal operator is used inside a value"))
            }
            Tree::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let (left, right) = (self.value(scope, left)?, self.value(scope, right)?);
                let test = left.clone().truth();
                match (op, left.ty().or(Some(Ty::Bool)), right.ty().or(Some(Ty::Bool))) {
                    (BinaryOp::And, Some(Ty::Bool), Some(Ty::Bool)) => {
                        Ok(Value::boolean(Expr::all([test, right.truth()])))
                    }
                    (_, Some(Ty::Bool), Some(Ty::Bool)) => {
                        Ok(Value::boolean(Expr::any([test, right.truth()])))
                    }
                    (BinaryOp::And, ..) => bounded(self.select_value(test, right, left)?),
                    _ => bounded(self.select_value(test, left, right)?),
                }
            }
            Tree::Binary(op, left, right) => {
                let (left, right) = self.operands(scope, left, right)?;
                match op {
                    BinaryOp::Equal => self.compare(Op::Eq, left, right),
                    BinaryOp::NotEqual => self.compare(Op::Ne, left, right),
                    BinaryOp::Less => self.compare(Op::Lt, left, right),
                    BinaryOp::LessOrEqual => self.compare(Op::Le, left, right),
                    BinaryOp::Greater => self.compare(Op::Lt, right, left),
                    BinaryOp::GreaterOrEqual => self.compare(Op::Le, right, left),
                    _ => self.arithmetic(scope, *op, left, right),
                }
            }
            Tree::Conditional(test, then, otherwise) => {
                let test = self.condition(scope, test)?;
                let (then, otherwise) = (self.value(scope, then)?, self.value(scope, otherwise)?);
                self.select_value(test, then, otherwise)
            }
            Tree::Call(name, arguments) => self.call_value(scope, name, arguments),
        }
    }

    /// A value for a place of type `expected`, where a bare name is first of all a literal of that type.
    pub fn value_as(
        &mut self,
        scope: &mut Scope,
        tree: &model::Expr,
        expected: Option<Ty>,
    ) -> Result<Value, Problem> {
        let value = self.value(scope, tree);
        if let (Some(Ty::Enum(enumeration)), Tree::Name(Name::Written(path))) = (expected, tree)
            && value.as_ref().map_or(true, |value| value.ty() != expected)
            && let Some(literal) = self.literal_named(path, Some(enumeration))
        {
            return literal?.read();
        }
        value
    }

    fn operands(
        &mut self,
        scope: &mut Scope,
        left: &model::Expr,
        right: &model::Expr,
    ) -> Result<(Value, Value), Problem> {
        if matches!(left, Tree::Name(_)) && matches!(right, Tree::Name(_)) {
            let right_type = self.value(scope, right).ok().and_then(|value| value.ty());
            let left = self.value_as(scope, left, right_type)?;
            let right = self.value_as(scope, right, left.ty())?;
            return Ok((left, right));
        }
        let left = self.value(scope, left)?;
        let right = self.value_as(scope, right, left.ty())?;
        Ok((left, right))
    }

    pub fn condition(&mut self, scope: &mut Scope, tree: &model::Expr) -> Result<Expr, Problem> {
        match tree {
            Tree::Unary(UnaryOp::Not, operand) => Ok(!self.condition(scope, operand)?),
            Tree::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Implies), left, right) => {
                let left = self.condition(scope, left)?;
                let earlier = scope.take_prelude();
                let right = self.condition(scope, right);
                let goes_on = if *op == BinaryOp::Or { !left.clone() } else { left.clone() };
                scope.prelude = [earlier, when(goes_on, scope.take_prelude())].concat();
                let right = right?;
                Ok(match op {
                    BinaryOp::And => Expr::all([left, right]),
                    BinaryOp::Or => Expr::any([left, right]),
                    _ => Expr::any([!left, right]),
                })
            }
            _ => match self.value(scope, tree) {
                Ok(value) if scope.mode == Mode::Property && value.ty().is_some_and(|ty| ty != Ty::Bool) => {
                    let found = value.ty().map(|ty| self.type_name(ty)).unwrap_or_default();
                    Err(Problem::flaw(
                        rules::TYPE_MISMATCH,
                        format!("{} is {found}, not a condition", self.show(tree)),
                    ))
                }
                Ok(value) => Ok(value.truth()),
                Err(problem) => self.leave_to_environment(scope, tree, problem),
            },
        }
    }

    /// Both values in one type.
    fn unify(&self, left: Value, right: Value) -> Result<(Expr, Expr, Ty), Problem> {
        let ty = match (left.ty(), right.ty()) {
            (Some(Ty::Real), Some(other)) | (Some(other), Some(Ty::Real)) if other.is_number() => Ty::Real,
            (Some(Ty::Int), Some(Ty::Bool)) | (Some(Ty::Bool), Some(Ty::Int)) | (None, None) => Ty::Int,
            (Some(Ty::Text), Some(ty @ Ty::Enum(_))) | (Some(ty), _) | (None, Some(ty)) => ty,
        };
        if matches!(ty, Ty::Object(_) | Ty::Message(_)) {
            return Err(Problem::unknowable(format!("{} is used as a plain value", self.type_name(ty))));
        }
        Ok((self.convert(left, ty)?, self.convert(right, ty)?, ty))
    }

    pub fn select_value(&self, test: Expr, then: Value, otherwise: Value) -> Result<Value, Problem> {
        if then.ty().or(otherwise.ty()).is_none() {
            return Ok(Value::Null);
        }
        let (then, otherwise, ty) = self.unify(then, otherwise)?;
        Ok(Value::Scalar(Expr::conditional(test, then, otherwise), ty))
    }

    pub fn compare(&mut self, op: Op, left: Value, right: Value) -> Result<Value, Problem> {
        let (left, right, ty) = self.unify(left, right)?;
        if ty == Ty::Text && matches!(op, Op::Lt | Op::Le) {
            return Err(Problem::unknowable("strings are put in order"));
        }
        for side in [&left, &right].into_iter().filter(|_| matches!(ty, Ty::Int | Ty::Real)) {
            match side {
                Expr::Const(ir::Value::Int(value)) => self.facts.constants.learn((*value as f64).to_bits()),
                Expr::Const(ir::Value::Real(value)) => self.facts.constants.learn(value.to_bits()),
                _ => {}
            }
        }
        Ok(Value::boolean(Expr::binary(op, left, right)))
    }

    /// Both values as numbers of one sort.
    pub fn numbers(&self, left: Value, right: Value) -> Result<(Expr, Expr, Ty), Problem> {
        if [&left, &right].iter().any(|side| side.ty() == Some(Ty::Text)) {
            return Err(Problem::unknowable(
                "strings are joined or used as numbers, and the result is not followed",
            ));
        }
        let ty =
            if [&left, &right].iter().any(|side| side.ty() == Some(Ty::Real)) { Ty::Real } else { Ty::Int };
        Ok((self.convert(left, ty)?, self.convert(right, ty)?, ty))
    }

    fn arithmetic(
        &mut self,
        scope: &mut Scope,
        op: BinaryOp,
        left: Value,
        right: Value,
    ) -> Result<Value, Problem> {
        self.out.map.has_arithmetic = true;
        let (left, right, ty) = self.numbers(left, right)?;
        let plain = match op {
            BinaryOp::Add => Op::Add,
            BinaryOp::Subtract => Op::Sub,
            BinaryOp::Multiply => Op::Mul,
            _ => return self.divide(scope, op, left, right, ty),
        };
        Ok(Value::Scalar(Expr::binary(plain, left, right), ty))
    }

    fn divide(
        &mut self,
        scope: &mut Scope,
        op: BinaryOp,
        left: Expr,
        right: Expr,
        ty: Ty,
    ) -> Result<Value, Problem> {
        let is_safe = matches!(right, Expr::Const(_)) && right != Expr::int(0) && right != Expr::real(0.0);
        if scope.mode == Mode::Property && !is_safe {
            return Err(Problem::unknowable(
                "a property may divide only by a number that is not zero: multiply it out",
            ));
        }
        if op == BinaryOp::Divide {
            let real = |side| if ty == Ty::Real { side } else { to_real(side) };
            return Ok(Value::Scalar(Expr::binary(Op::Div, real(left), real(right)), Ty::Real));
        }
        let [left, right] =
            [left, right].map(|side| if ty == Ty::Real { self.whole(scope, side) } else { side });
        let remainder = Expr::binary(Op::Rem, left.clone(), right.clone());
        let is_negative = less(remainder.clone(), Expr::int(0));
        let divisor_sign = Expr::conditional(less(right.clone(), Expr::int(0)), Expr::int(-1), Expr::int(1));
        let if_negative = |correction| Expr::conditional(is_negative, correction, Expr::int(0));
        let result = match op {
            BinaryOp::EuclideanRemainder => {
                Expr::binary(Op::Add, remainder, if_negative(Expr::binary(Op::Mul, right, divisor_sign)))
            }
            BinaryOp::EuclideanDivide => {
                Expr::binary(Op::Sub, Expr::binary(Op::Div, left, right), if_negative(divisor_sign))
            }
            _ => remainder,
        };
        bounded(Value::Scalar(result, Ty::Int))
    }

    /// A real as an operand of a remainder, which is followed only between whole numbers.
    fn whole(&mut self, scope: &mut Scope, real: Expr) -> Expr {
        if let Expr::Const(ir::Value::Real(value)) = real
            && value.fract() == 0.0
        {
            return Expr::int(value as i64);
        }
        let floor = Expr::unary(ir::UnaryOp::Floor, real.clone());
        let unknown = self.unknown(scope.part, scope.element, "a remainder is taken of a fraction", None);
        scope.prelude.extend(when(Expr::binary(Op::Ne, to_real(floor.clone()), real), unknown));
        floor
    }

    /// The expression as an engineer would write it.
    pub fn show(&self, tree: &model::Expr) -> String {
        crate::labels::expression(self.model, tree)
    }
}
