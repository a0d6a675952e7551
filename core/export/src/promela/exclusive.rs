//! Tells from their form that conditions cannot hold together, so that a choice needs no search.

use statewalk_ir::{BinaryOp, Block, Expr, UnaryOp, Value};

/// Whether at most one guard can hold.
pub(super) fn is_deterministic(branches: &[(Expr, Block)]) -> bool {
    let guards = || branches.iter().map(|(guard, _)| Literal(guard, true));
    guards().enumerate().all(|(index, guard)| guards().take(index).all(|earlier| exclusive(guard, earlier)))
}

/// A condition, and whether it is said to hold.
#[derive(Clone, Copy)]
struct Literal<'a>(&'a Expr, bool);

fn exclusive(one: Literal, other: Literal) -> bool {
    take_apart(one, other).or_else(|| take_apart(other, one)).unwrap_or_else(|| contradict(one, other))
}

fn take_apart(Literal(whole, holds): Literal, other: Literal) -> Option<bool> {
    let excludes = |operand| exclusive(Literal(operand, holds), other);
    match (whole, holds) {
        _ if whole == other.0 && holds != other.1 => Some(true),
        (Expr::Unary(UnaryOp::Not, operand), _) => Some(exclusive(Literal(operand, !holds), other)),
        (Expr::All(operands), true) | (Expr::Any(operands), false) => Some(operands.iter().any(excludes)),
        (Expr::Any(operands), true) | (Expr::All(operands), false) => Some(operands.iter().all(excludes)),
        _ => None,
    }
}

fn contradict(one: Literal, other: Literal) -> bool {
    let (Some((left, right, first)), Some((other_left, other_right, second))) = (orders(one), orders(other))
    else {
        return false;
    };
    let compatible = |agree: &dyn Fn(usize, usize) -> bool| {
        (0..3).any(|a| (0..3).any(|b| first[a] && second[b] && agree(a, b)))
    };
    match (constant(right), constant(other_right)) {
        _ if left == other_right && right == other_left => !compatible(&|a, b| a == 2 - b),
        _ if left != other_left => false,
        _ if right == other_right => !compatible(&|a, b| a == b),
        (Some(low), Some(high)) if low < high => !compatible(&|a, b| a == 2 || b == 0),
        (Some(high), Some(low)) if low < high => !compatible(&|a, b| a == 0 || b == 2),
        _ => false,
    }
}

/// A comparison's sides, any constant last, and whether it allows the first to be below, equal, above.
fn orders(Literal(comparison, holds): Literal<'_>) -> Option<(&Expr, &Expr, [bool; 3])> {
    let Expr::Binary(op, left, right) = comparison else { return None };
    let allowed = match op {
        BinaryOp::Eq => [false, true, false],
        BinaryOp::Ne => [true, false, true],
        BinaryOp::Lt => [true, false, false],
        BinaryOp::Le => [true, true, false],
        _ => return None,
    };
    let [below, equal, above] = allowed.map(|allowed| allowed == holds);
    Some(if constant(left).is_some() {
        (right, left, [above, equal, below])
    } else {
        (left, right, [below, equal, above])
    })
}

fn constant(expr: &Expr) -> Option<f64> {
    match expr {
        Expr::Const(Value::Int(whole)) => Some(*whole as f64),
        Expr::Const(Value::Real(real)) => Some(*real),
        Expr::Unary(UnaryOp::ToReal, operand) => constant(operand),
        _ => None,
    }
}
