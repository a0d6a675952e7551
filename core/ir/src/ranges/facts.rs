//! What is known of a few variables at one point of a step.

use super::{Interval, Ranges};
use crate::{BinaryOp, Expr, System, UnaryOp, VarId};

/// Only the latest facts are kept, so that a branch costs the same however long the step is.
const MOST_FACTS: usize = 16;

#[derive(Clone, Default)]
pub(super) struct Facts(Vec<(VarId, Interval)>);

impl Facts {
    pub fn get(&self, var: VarId) -> Option<Interval> {
        self.0.iter().find(|(known, _)| *known == var).map(|(_, values)| *values)
    }

    pub fn set(&mut self, var: VarId, values: Interval) {
        self.forget(|known| known == var);
        if self.0.len() == MOST_FACTS {
            self.0.remove(0);
        }
        self.0.push((var, values));
    }

    pub fn forget(&mut self, stale: impl Fn(VarId) -> bool) {
        self.0.retain(|(var, _)| !stale(*var));
    }

    /// What holds whichever of the two paths was taken.
    pub fn join(mut self, other: &Facts) -> Facts {
        self.0.retain_mut(|(var, values)| other.get(*var).map(|more| *values = values.hull(more)).is_some());
        self
    }

    /// The facts once the condition has been found to hold, or not to.
    pub fn given(&self, system: &System, ranges: &Ranges, condition: &Expr, holds: bool) -> Facts {
        let mut facts = self.clone();
        facts.assume(system, ranges, condition, holds);
        facts
    }

    fn assume(&mut self, system: &System, ranges: &Ranges, condition: &Expr, holds: bool) {
        match (condition, holds) {
            (Expr::Unary(UnaryOp::Not, operand), _) => self.assume(system, ranges, operand, !holds),
            (Expr::All(operands), true) | (Expr::Any(operands), false) => {
                operands.iter().for_each(|operand| self.assume(system, ranges, operand, holds));
            }
            // Conditions within conditions would take exponential time.
            (Expr::Binary(op, left, right), _) if !has_conditional(condition) => {
                let mut at_most = |low, high, strictly| self.order(system, ranges, low, high, strictly);
                match (op, holds) {
                    (BinaryOp::Lt | BinaryOp::Le, true) => at_most(left, right, *op == BinaryOp::Lt),
                    (BinaryOp::Lt | BinaryOp::Le, false) => at_most(right, left, *op == BinaryOp::Le),
                    (BinaryOp::Eq, true) | (BinaryOp::Ne, false) => {
                        at_most(left, right, false);
                        at_most(right, left, false);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn order(&mut self, system: &System, ranges: &Ranges, low: &Expr, high: &Expr, strictly: bool) {
        let [below, above] = [low, high].map(|side| ranges.evaluate(system, self, side).0);
        let exact = below.integers().is_some() && above.integers().is_some();
        let gap = f64::from(u8::from(strictly && exact));
        let mut bound = |side: &Expr, values: Interval, min: f64, max: f64| {
            let inward = if values.whole { (min.ceil(), max.floor()) } else { (min, max) };
            if let Some(var) = variable(side) {
                self.set(var, Interval { min: inward.0, max: inward.1, whole: values.whole }.clamp(values));
            }
        };
        bound(low, below, f64::MIN, above.max - gap);
        bound(high, above, below.min + gap, f64::MAX);
    }
}

fn has_conditional(expr: &Expr) -> bool {
    let mut found = false;
    expr.walk(&mut |node| found |= matches!(node, Expr::If(..)));
    found
}

fn variable(expr: &Expr) -> Option<VarId> {
    match expr {
        Expr::Var(var) => Some(*var),
        Expr::Unary(UnaryOp::ToReal, operand) => variable(operand),
        _ => None,
    }
}
