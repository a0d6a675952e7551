//! What every reader writes into the model in the same way.

use statewalk_model::{Block, BlockKind, Diagnostic, ElementId, Expr, Machine, Model, Scheduling, Source};
use statewalk_syntax::BinaryOp;

use crate::store::Item;
use crate::{Cause, ImportError, MAX_STATE_NESTING};

pub const UNSUPPORTED: &str = "unsupported-element";
pub const MISSING: &str = "missing-reference";

pub fn report(model: &mut Model, rule: &'static str, element: ElementId, message: impl Into<String>) {
    model.diagnostics.push(Diagnostic { rule, element, message: message.into() });
}

pub fn empty_block(element: ElementId, kind: BlockKind) -> Block {
    Block {
        element,
        kind,
        generals: Vec::new(),
        attributes: Vec::new(),
        parts: Vec::new(),
        ports: Vec::new(),
        connectors: Vec::new(),
        operations: Vec::new(),
        flows: Vec::new(),
        behavior: None,
        missing_general: None,
        unknown: None,
    }
}

pub fn empty_machine(element: ElementId) -> Machine {
    Machine {
        element,
        regions: Vec::new(),
        points: Vec::new(),
        transitions: Vec::new(),
        attributes: Vec::new(),
        timers: Vec::new(),
        scheduling: Scheduling::default(),
    }
}

pub fn unreadable<T>(reason: String) -> Source<T> {
    Source { text: String::new(), parsed: Err(reason) }
}

/// Joins operands with an associative operator. A long list is halved, which keeps the tree shallow.
pub fn fold(op: BinaryOp, mut operands: Vec<Expr>) -> Option<Expr> {
    if operands.len() <= 4 {
        return operands.into_iter().reduce(|left, right| Expr::binary(op, left, right));
    }
    let right = operands.split_off(operands.len() / 2);
    Some(Expr::binary(op, fold(op, operands)?, fold(op, right)?))
}

/// An integer or a real, as written in a literal.
pub fn number(text: &str) -> Result<Expr, String> {
    const MAX_EXACT: u64 = (1 << 53) - 1;
    match (text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(value), _) if value.unsigned_abs() <= MAX_EXACT => Ok(Expr::Int(value)),
        (Err(_), Ok(value)) if value.is_finite() && text.contains(['.', 'e', 'E']) => Ok(Expr::Real(value)),
        _ => Err(format!("{text} is not a number that can be held exactly")),
    }
}

pub fn check_state_nesting<'a>(items: impl Iterator<Item = Item<'a>>) -> Result<(), ImportError> {
    let is_state = |item: &Item| item.kind() == "State";
    match items.filter(is_state).find(|state| state.ancestry().filter(is_state).count() > MAX_STATE_NESTING) {
        Some(state) => Err(Cause::TooDeep { what: "states", limit: MAX_STATE_NESTING }.of(state.file())),
        None => Ok(()),
    }
}

/// `SendSignalAction` as "send signal action".
pub fn in_words(metaclass: &str) -> String {
    let mut words = String::new();
    for letter in metaclass.chars() {
        if letter.is_uppercase() && !words.is_empty() {
            words.push(' ');
        }
        words.extend(letter.to_lowercase());
    }
    words
}
