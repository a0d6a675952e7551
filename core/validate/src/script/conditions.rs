//! Guards and other expressions that do not say what their author meant.

use statewalk_model::*;
use statewalk_syntax::{BinaryOp, Stmt, UnaryOp};

use super::truth::fixed_value;
use super::{function_name, holds_any, number};
use crate::check::{Check, quote};

fn is_order(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Less | BinaryOp::LessOrEqual | BinaryOp::Greater | BinaryOp::GreaterOrEqual)
}

fn is_comparison(op: BinaryOp) -> bool {
    is_order(op) || matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
}

impl Check<'_> {
    pub(super) fn guard(&self, element: ElementId, guard: Option<&Guard>) {
        if let Some(Guard::Condition(condition)) = guard {
            self.condition_source(element, condition);
        }
    }

    pub(super) fn condition_source(&self, element: ElementId, Source { text, parsed }: &Source<Expr>) {
        let shown = quote(text);
        match parsed {
            Ok(condition) => {
                let acts = |inner: &Expr| matches!(inner, Expr::Call(name, _) if matches!(&*function_name(name), "sendSignal" | "setValue"));
                if holds_any(condition, acts) {
                    self.report(
                        "condition-with-effect",
                        element,
                        format!("{shown} acts, though a condition may be tested any number of times."),
                    );
                }
                self.expression(element, text, condition);
                self.condition(element, text, condition);
            }
            Err(_) if matches!(statewalk_syntax::parse_script(text).as_deref(), Ok([Stmt::Assign(..)])) => {
                self.report(
                    "assignment-as-condition",
                    element,
                    format!("{shown} assigns a value where one should be compared."),
                );
            }
            Err(why) if text.contains(['=', '<', '>', '|']) => {
                self.report(
                    "malformed-condition",
                    element,
                    format!("{shown} looks like an expression, but cannot be read: {why}."),
                );
            }
            Err(_) => {}
        }
    }

    pub(super) fn condition(&self, element: ElementId, text: &str, condition: &Expr) {
        match fixed_value(condition) {
            Some(false) => self.report(
                "condition-never-true",
                element,
                format!("A condition in {} can never be true.", quote(text)),
            ),
            Some(true) if *condition != Expr::Bool(true) => {
                self.report(
                    "condition-always-true",
                    element,
                    format!("A condition in {} is always true.", quote(text)),
                );
            }
            _ => {}
        }
    }

    pub(super) fn expression(&self, element: ElementId, text: &str, expression: &Expr) {
        expression.walk(&mut |inner| {
            if let Expr::Binary(op, left, right) = inner
                && let Some((rule, fault)) = slip(*op, left, right)
            {
                self.report(rule, element, format!("{} {fault}.", quote(text)));
            }
        });
    }
}

fn slip(op: BinaryOp, left: &Expr, right: &Expr) -> Option<(&'static str, &'static str)> {
    use BinaryOp::*;
    let is_fraction = |side: &Expr| number(side).is_some_and(|value| (value * 1024.0).fract() != 0.0);
    let is_bare = |side: &Expr| number(side).is_some() || matches!(side, Expr::Text(_));
    Some(match (op, left) {
        (Divide | Remainder | EuclideanDivide | EuclideanRemainder, _) if number(right) == Some(0.0) => {
            ("division-by-zero", "divides by zero")
        }
        (_, Expr::Binary(first, ..)) if is_order(op) && is_order(*first) => (
            "chained-comparison",
            "compares true or false with a number: a script has no ranges such as `1 < x < 5`",
        ),
        (_, Expr::Unary(UnaryOp::Not, _)) if is_order(op) || is_comparison(op) && is_bare(right) => {
            ("negation-before-comparison", "negates the left side of a comparison, not the comparison")
        }
        (And | Or, Expr::Binary(first, ..)) if is_comparison(*first) && is_bare(right) => (
            "constant-as-alternative",
            "joins a comparison with a bare constant, which is compared with nothing",
        ),
        (_, Expr::Name(_)) if is_comparison(op) && left == right => {
            ("compared-with-itself", "compares a value with itself")
        }
        (Equal | NotEqual, _) if is_fraction(left) || is_fraction(right) => (
            "exact-real-comparison",
            "tests a Real for equality with a fraction that has no exact binary form",
        ),
        _ => return None,
    })
}
