//! Expressions. A whole number is an `i64`, a real an `f64`, and a condition an `i32` that is 0 or 1.
//!
//! A check for overflow is left out only where the widths of the fields themselves rule it out, so
//! nothing here trusts the range analysis.

use statewalk_ir::{BinaryOp, Expr, Interval, MAX_INTEGER, Sort, Stop, UnaryOp, Value};
use wasm_encoder::{BlockType, ValType};

use super::emitter::Emitter;

/// Up to this size, evaluating a whole condition costs less than a mispredicted branch within it.
const MOST_BRANCHLESS_NODES: usize = 96;

pub(super) fn value_type(sort: Sort) -> ValType {
    if sort == Sort::Int { ValType::I64 } else { ValType::F64 }
}

impl Emitter<'_> {
    /// Pushes the value, and returns its bounds.
    pub fn value(&mut self, expr: &Expr) -> (Interval, Sort) {
        let system = self.unit.system;
        self.scope(|this| match expr {
            Expr::Const(value) => {
                match *value {
                    Value::Int(whole) => this.op().i64_const(whole),
                    Value::Real(real) => this.op().f64_const(real.into()),
                };
                (Interval::point(*value), expr.sort(system))
            }
            Expr::Var(var) => (this.variable(*var), expr.sort(system)),
            Expr::Len(queue) => (this.length(*queue), Sort::Int),
            Expr::Item(queue, position) => (this.item(*queue, position), expr.sort(system)),
            Expr::Unary(UnaryOp::ToReal, operand) => {
                let (values, sort) = this.value(operand);
                if sort == Sort::Int {
                    this.op().f64_convert_i64_s();
                }
                (values, Sort::Real)
            }
            Expr::Unary(UnaryOp::Floor, operand) => (this.floor(operand), Sort::Int),
            Expr::Binary(op, left, right) if !op.is_comparison() => this.arithmetic(*op, left, right),
            Expr::If(condition, then, otherwise) => {
                this.condition(condition);
                this.begin_if(BlockType::Result(value_type(then.sort(system))));
                let (values, sort) = this.value(then);
                this.op().else_();
                let values = values.hull(this.value(otherwise).0);
                this.end();
                (values, sort)
            }
            Expr::Unary(UnaryOp::Not, _) | Expr::Binary(..) | Expr::All(_) | Expr::Any(_) => {
                this.condition(expr);
                this.op().i64_extend_i32_u();
                (Interval::BOOLEAN, Sort::Int)
            }
        })
    }

    pub fn condition(&mut self, expr: &Expr) {
        match expr {
            Expr::Unary(UnaryOp::Not, operand) => {
                self.condition(operand);
                self.op().i32_eqz();
            }
            Expr::Binary(op, left, right) if op.is_comparison() => {
                self.value(left);
                match (self.value(right).1, op) {
                    (Sort::Int, BinaryOp::Eq) => self.op().i64_eq(),
                    (Sort::Int, BinaryOp::Ne) => self.op().i64_ne(),
                    (Sort::Int, BinaryOp::Lt) => self.op().i64_lt_s(),
                    (Sort::Int, _) => self.op().i64_le_s(),
                    (Sort::Real, BinaryOp::Eq) => self.op().f64_eq(),
                    (Sort::Real, BinaryOp::Ne) => self.op().f64_ne(),
                    (Sort::Real, BinaryOp::Lt) => self.op().f64_lt(),
                    (Sort::Real, _) => self.op().f64_le(),
                };
            }
            Expr::All(operands) => self.connective(expr, operands, false),
            Expr::Any(operands) => self.connective(expr, operands, true),
            _ => {
                self.value(expr);
                self.op().i64_const(0).i64_ne();
            }
        }
    }

    /// The result is `deciding` as soon as an operand is.
    fn connective(&mut self, whole: &Expr, operands: &[Expr], deciding: bool) {
        if is_small_and_total(whole) {
            self.op().i32_const((!deciding).into());
            for operand in operands {
                self.condition(operand);
                let mut op = self.op();
                if deciding {
                    op.i32_or()
                } else {
                    op.i32_and()
                };
            }
            return;
        }
        let decided = self.begin_block(BlockType::Result(ValType::I32));
        for operand in operands {
            self.op().i32_const(deciding.into());
            self.condition(operand);
            if !deciding {
                self.op().i32_eqz();
            }
            self.jump_if(decided);
            self.op().drop();
        }
        self.op().i32_const((!deciding).into());
        self.end();
    }

    fn floor(&mut self, operand: &Expr) -> Interval {
        let (values, sort) = self.value(operand);
        let values = values.unary(UnaryOp::Floor);
        if sort == Sort::Real {
            self.op().f64_floor();
            if !Interval::INTEGER.contains(values) {
                self.check_magnitude(MAX_INTEGER as f64);
            }
            self.op().i64_trunc_sat_f64_s();
        }
        values.clamp(Interval::INTEGER)
    }

    fn arithmetic(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> (Interval, Sort) {
        let (left, sort) = self.value(left);
        let right = self.value(right).0;
        let result = left.binary(op, sort, right);
        let divides = matches!(op, BinaryOp::Div | BinaryOp::Rem);
        if divides && right.has_zero() {
            let divisor = self.keep(value_type(sort));
            self.op().local_get(divisor).local_get(divisor);
            match sort {
                Sort::Int => self.op().i64_eqz(),
                Sort::Real => self.op().f64_const(0.0.into()).f64_eq(),
            };
            self.stop_if(Stop::DivisionByZero);
        }
        if sort == Sort::Int {
            self.whole_arithmetic(op, !Interval::INTEGER.contains(result));
            return (result.clamp(Interval::INTEGER), sort);
        }
        match op {
            BinaryOp::Add => self.op().f64_add(),
            BinaryOp::Sub => self.op().f64_sub(),
            BinaryOp::Mul => self.op().f64_mul(),
            BinaryOp::Div => self.op().f64_div(),
            _ => self.op().unreachable(),
        };
        if !Interval::REAL.contains(result) || (divides && right.has_zero()) {
            self.check_magnitude(f64::MAX);
        }
        (result.clamp(Interval::REAL), sort)
    }

    fn whole_arithmetic(&mut self, op: BinaryOp, may_overflow: bool) {
        if may_overflow && op == BinaryOp::Mul {
            // A product that fits is exact in a double, and one that does not stays too large.
            let right = self.keep(ValType::I64);
            self.op().f64_convert_i64_s().local_get(right).f64_convert_i64_s().f64_mul();
            self.check_magnitude(MAX_INTEGER as f64);
            self.op().i64_trunc_sat_f64_s();
            return;
        }
        match op {
            BinaryOp::Add => self.op().i64_add(),
            BinaryOp::Sub => self.op().i64_sub(),
            BinaryOp::Mul => self.op().i64_mul(),
            BinaryOp::Div => self.op().i64_div_s(),
            _ => self.op().i64_rem_s(),
        };
        if may_overflow {
            let result = self.keep(ValType::I64);
            self.op().local_get(result).local_get(result).i64_const(MAX_INTEGER).i64_add();
            self.op().i64_const(2 * MAX_INTEGER).i64_gt_u();
            self.stop_if(Stop::Overflow);
        }
    }

    /// Leaves the real on the stack.
    fn check_magnitude(&mut self, most: f64) {
        let value = self.keep(ValType::F64);
        self.op().local_get(value).local_get(value).f64_abs().f64_const(most.into()).f64_gt();
        self.stop_if(Stop::Overflow);
    }
}

/// Whether the expression is cheap and cannot fault.
fn is_small_and_total(expr: &Expr) -> bool {
    let (mut nodes, mut total) = (0, true);
    expr.walk(&mut |node| {
        nodes += 1;
        total &= !matches!(node, Expr::Unary(UnaryOp::Floor, _));
        total &= !matches!(node, Expr::Binary(op, ..) if !op.is_comparison());
    });
    total && nodes <= MOST_BRANCHLESS_NODES
}
