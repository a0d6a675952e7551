//! Which expressions may really overflow or divide by zero.
//!
//! A counter overflows too, given time, but keeping every counter for that would make most models
//! infinite. So sizes are bounded over runs of [`HORIZON`] assignments, far more than any search walks.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{BinaryOp, Domain, Expr, MAX_INTEGER, Sort, Stmt, System, UnaryOp, Value, index};

const HORIZON: f64 = (1u64 << 30) as f64;

/// A magnitude of at most `gain * m + offset`, where `m` bounds the variables now being solved for.
#[derive(Clone, Copy)]
struct Size {
    gain: f64,
    offset: f64,
}

impl Size {
    fn fixed(offset: f64) -> Size {
        Size { gain: 0.0, offset }
    }

    fn max(self, other: Size) -> Size {
        Size { gain: self.gain.max(other.gain), offset: self.offset.max(other.offset) }
    }

    fn scaled(self, factor: f64) -> Size {
        let scale = |part: f64| if part == 0.0 || factor == 0.0 { 0.0 } else { part * factor };
        Size { gain: scale(self.gain), offset: scale(self.offset) }
    }
}

pub(super) struct Magnitudes<'a> {
    system: &'a System,
    vars: Vec<Size>,
}

impl<'a> Magnitudes<'a> {
    pub(super) fn of(system: &'a System, unknowns_write_anything: bool) -> Self {
        let mut vars: Vec<Size> =
            system.vars.values().map(|var| Size::fixed(magnitude(var.initial))).collect();
        let mut assigned: Vec<Vec<&Expr>> = vec![Vec::new(); vars.len()];
        let mut raise = |var, to: f64| vars[index(var)] = vars[index(var)].max(Size::fixed(to));
        system.for_each_stmt(|stmt| match stmt {
            Stmt::Assign(var, value) | Stmt::Push(var, value) => assigned[index(*var)].push(value),
            Stmt::Pick { var, min, max, .. } => raise(*var, min.abs().max(max.abs()) as f64),
            Stmt::Unknown { affects: Some(affects), .. } if unknowns_write_anything => {
                affects.iter().for_each(|var| raise(*var, f64::INFINITY));
            }
            _ => {}
        });
        let mut reads = DiGraph::<(), ()>::new();
        vars.iter().for_each(|_| _ = reads.add_node(()));
        for (id, var) in system.vars.iter() {
            if let Domain::Range { min, max } = var.domain {
                vars[index(id)] = Size::fixed((min as f64).abs().max((max as f64).abs()));
                assigned[index(id)].clear();
            }
            for value in &assigned[index(id)] {
                value.for_each_var(|read| {
                    _ = reads.add_edge(NodeIndex::new(index(id)), NodeIndex::new(index(read)), ())
                });
            }
        }
        let mut magnitudes = Magnitudes { system, vars };
        for group in kosaraju_scc(&reads) {
            magnitudes.solve(&group, &assigned);
        }
        magnitudes
    }

    /// Bounds variables that feed each other, once all else that feeds them is bounded.
    fn solve(&mut self, group: &[NodeIndex], assigned: &[Vec<&Expr>]) {
        let (mut base, mut stride) = (0f64, 0f64);
        for var in group {
            base = base.max(self.vars[var.index()].offset);
            self.vars[var.index()] = Size { gain: 1.0, offset: 0.0 };
        }
        for value in group.iter().flat_map(|var| &assigned[var.index()]) {
            match self.size(value, &mut false) {
                Size { gain: 0.0, offset } => base = base.max(offset),
                Size { gain, offset } if gain <= 1.0 => stride = stride.max(offset),
                _ => base = f64::INFINITY,
            }
        }
        group.iter().for_each(|var| self.vars[var.index()] = Size::fixed(base + stride * HORIZON));
    }

    pub(super) fn may_fault(&self, expr: &Expr) -> bool {
        let mut may_fault = false;
        self.size(expr, &mut may_fault);
        may_fault
    }

    fn size(&self, expr: &Expr, may_fault: &mut bool) -> Size {
        let mut size = |inner: &Expr| self.size(inner, may_fault);
        let computed = match expr {
            Expr::Const(value) => return Size::fixed(magnitude(*value)),
            Expr::Var(var) => return self.vars[index(*var)],
            Expr::Len(_) => return Size::fixed(HORIZON),
            Expr::Item(queue, at) => {
                size(at);
                return self.vars[index(*queue)];
            }
            Expr::All(operands) | Expr::Any(operands) => {
                operands.iter().for_each(|operand| _ = size(operand));
                return Size::fixed(1.0);
            }
            Expr::If(condition, then, otherwise) => {
                size(condition);
                return size(then).max(size(otherwise));
            }
            Expr::Unary(UnaryOp::Not, operand) => return size(operand).scaled(0.0).max(Size::fixed(1.0)),
            Expr::Unary(UnaryOp::ToReal, operand) => return size(operand),
            Expr::Unary(UnaryOp::Floor, operand) => {
                let Size { gain, offset } = size(operand);
                Size { gain, offset: offset + 1.0 }
            }
            Expr::Binary(op, left, right) => {
                let (a, b) = (size(left), size(right));
                match op {
                    BinaryOp::Add | BinaryOp::Sub => {
                        Size { gain: a.gain + b.gain, offset: a.offset + b.offset }
                    }
                    BinaryOp::Mul if a.gain == 0.0 => b.scaled(a.offset),
                    BinaryOp::Mul if b.gain == 0.0 => a.scaled(b.offset),
                    BinaryOp::Mul => Size::fixed(f64::INFINITY),
                    BinaryOp::Div | BinaryOp::Rem => {
                        let least = self.least_magnitude(right);
                        *may_fault |= least == 0.0;
                        let is_whole = right.sort(self.system) == Sort::Int;
                        let least = if is_whole { least.max(1.0) } else { least };
                        if *op == BinaryOp::Rem && b.gain == 0.0 {
                            b
                        } else if *op == BinaryOp::Rem {
                            a
                        } else {
                            a.scaled(1.0 / least)
                        }
                    }
                    BinaryOp::Eq | BinaryOp::Ne | BinaryOp::Lt | BinaryOp::Le => return Size::fixed(1.0),
                }
            }
        };
        let limit = if expr.sort(self.system) == Sort::Int { MAX_INTEGER as f64 } else { f64::MAX };
        *may_fault |= computed.offset > limit;
        computed
    }

    fn least_magnitude(&self, divisor: &Expr) -> f64 {
        match divisor {
            Expr::Const(value) => magnitude(*value),
            Expr::Unary(UnaryOp::ToReal, whole) => self.least_magnitude(whole),
            Expr::Var(var) if let Domain::Range { min, .. } = self.system.vars[*var].domain => {
                min.max(0) as f64
            }
            _ => 0.0,
        }
    }
}

fn magnitude(value: Value) -> f64 {
    match value {
        Value::Int(whole) => whole.unsigned_abs() as f64,
        Value::Real(real) => real.abs(),
    }
}
