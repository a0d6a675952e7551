//! Names, numbers and operators, as the targets whose syntax is C's all write them.

use statewalk_ir::{BinaryOp, Interval, System, Value, VarId, index};

use crate::ExportError;

const MOST_NAME_CHARACTERS: usize = 40;

/// Their numbers have 32 bits. Within this magnitude no sum or difference wraps.
pub(crate) const LARGEST: i64 = (1 << 30) - 1;
pub(crate) const NARROW: Interval = Interval::between(-LARGEST, LARGEST);

/// Holds only ASCII letters, digits and single underscores, so it is safe in a comment too.
pub(crate) fn sanitise(name: &str) -> String {
    let words = name.split(|each: char| !each.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").chars().take(MOST_NAME_CHARACTERS).collect()
}

/// The number in front makes it unique, and unlike any keyword.
pub(crate) fn state_name(system: &System, var: VarId) -> String {
    format!("v{}_{}", index(var), sanitise(&system.vars[var].name))
}

pub(crate) fn narrow_literal(value: Value, target: &str) -> Result<String, ExportError> {
    let point = Interval::point(value);
    match point.integers().filter(|_| NARROW.contains(point)) {
        Some((whole @ 0.., _)) => Ok(whole.to_string()),
        Some((whole, _)) => Ok(format!("({whole})")),
        None => Err(ExportError(format!(
            "{target} has only whole numbers up to {LARGEST}, and the model uses {}.",
            point.min
        ))),
    }
}

pub(crate) fn operator(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Rem => "%",
        BinaryOp::Eq => "==",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
    }
}
