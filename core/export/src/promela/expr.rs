//! Expressions, and the checks that must come before them.

use statewalk_ir::{BinaryOp, Expr, Interval, Sort, Storage, UnaryOp, Value, VarId};

use super::{Halt, Writer};
use crate::ExportError;
use crate::names::{LARGEST, NARROW, narrow_literal, operator, state_name};

pub(super) struct Term {
    pub text: String,
    pub values: Interval,
}

pub(super) fn literal(value: Value) -> Result<String, ExportError> {
    narrow_literal(value, "Promela")
}

impl Writer<'_> {
    /// Adds to `self.checks`, in the order of evaluation, each condition under which the expression halts.
    pub fn term(&mut self, expr: &Expr) -> Result<Term, ExportError> {
        let boolean = |text| Term { text, values: Interval::BOOLEAN };
        Ok(match expr {
            Expr::Const(value) => Term { text: literal(*value)?, values: Interval::point(*value) },
            Expr::Var(var) if !self.ranges[*var].written => {
                self.term(&Expr::Const(self.system.vars[*var].initial))?
            }
            Expr::Var(var) => Term { text: self.name(*var)?, values: self.ranges[*var].values.clamp(NARROW) },
            Expr::Len(queue) if !self.ranges[*queue].written => self.term(&Expr::int(0))?,
            Expr::Len(queue) => {
                Term { text: self.name(*queue)? + "_n", values: self.ranges.of_expr(self.system, expr) }
            }
            Expr::Item(queue, position) => self.item(*queue, position)?,
            Expr::Unary(UnaryOp::Not, operand) => boolean(format!("(!{})", self.term(operand)?.text)),
            // No value that is exported has a fraction.
            Expr::Unary(UnaryOp::ToReal | UnaryOp::Floor, operand) => self.term(operand)?,
            Expr::Binary(op, left, right) => self.binary(*op, left, right)?,
            Expr::All(operands) => boolean(self.connective(operands, true)?),
            Expr::Any(operands) => boolean(self.connective(operands, false)?),
            Expr::If(condition, then, otherwise) => {
                let condition = self.term(condition)?.text;
                let then = self.term_if(then, || condition.clone())?;
                let otherwise = self.term_if(otherwise, || format!("!{condition}"))?;
                let text = format!("({condition} -> {} : {})", then.text, otherwise.text);
                Term { text, values: then.values.hull(otherwise.values) }
            }
        })
    }

    /// A temporary is given a scratch variable when it is first met.
    pub fn name(&mut self, var: VarId) -> Result<String, ExportError> {
        let declared = &self.system.vars[var];
        if declared.storage != Storage::Temporary {
            return Ok(state_name(self.system, var));
        }
        if !self.temporaries.contains_key(&var) {
            let (name, initial) =
                (self.scratch.take(self.hides, self.ranges[var].values), literal(declared.initial)?);
            self.prologue.extend((initial != "0").then(|| format!("{name} = {initial}")));
            self.temporaries.insert(var, name);
        }
        Ok(self.temporaries[&var].clone())
    }

    /// An expression that is evaluated only under a condition.
    fn term_if(&mut self, expr: &Expr, condition: impl Fn() -> String) -> Result<Term, ExportError> {
        let before = self.checks.len();
        let term = self.term(expr)?;
        self.checks[before..]
            .iter_mut()
            .for_each(|(check, _)| *check = format!("{} && {check}", condition()));
        Ok(term)
    }

    /// Evaluation goes on while the operands are `all`.
    fn connective(&mut self, operands: &[Expr], all: bool) -> Result<String, ExportError> {
        let (neutral, operator) = if all { ("1", " && ") } else { ("0", " || ") };
        let mut texts: Vec<String> = Vec::new();
        for operand in operands {
            let so_far = || format!("{}({})", if all { "" } else { "!" }, texts.join(operator));
            let term = if texts.is_empty() { self.term(operand)? } else { self.term_if(operand, so_far)? };
            texts.push(term.text);
        }
        if texts.len() < 2 {
            texts.push(neutral.to_owned());
        }
        Ok(format!("({})", texts.join(operator)))
    }

    fn item(&mut self, queue: VarId, position: &Expr) -> Result<Term, ExportError> {
        let (position, name) = (self.term(position)?.text, self.name(queue)?);
        let text = match position.as_str() {
            _ if !self.ranges[queue].written => "0".to_owned(),
            // Places beyond the length hold zero.
            "0" => format!("{name}[0]"),
            _ => format!("({position} >= 0 && {position} < {name}_n -> {name}[{position}] : 0)"),
        };
        Ok(Term { text, values: self.ranges[queue].values.hull(Interval::between(0, 0)).clamp(NARROW) })
    }

    fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Result<Term, ExportError> {
        if op == BinaryOp::Div && left.sort(self.system) == Sort::Real {
            return Err(ExportError(
                "Promela has only whole numbers, and a division in the model may leave a fraction.".into(),
            ));
        }
        let (left, mut right) = (self.term(left)?, self.term(right)?);
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && right.values.has_zero() {
            self.checks.push((format!("{} == 0", right.text), Halt::DivisionByZero));
            right.text = format!("({0} == 0 -> 1 : {0})", right.text);
        }
        let text = format!("({} {} {})", left.text, operator(op), right.text);
        let values = left.values.binary(op, Sort::Int, right.values);
        if !NARROW.contains(values) {
            let check = match op {
                BinaryOp::Mul => {
                    format!("{0} != 0 && ABS({1}) > {LARGEST} / ABS({0})", left.text, right.text)
                }
                _ => format!("ABS({text}) > {LARGEST}"),
            };
            self.checks.push((check, Halt::Open("number_too_large")));
        }
        Ok(Term { text, values: values.clamp(NARROW) })
    }
}
