//! Truth tables of a few conditions, with one row for each way that their comparisons can go.
//!
//! Every operand is taken to be free of the others, so a table may have rows that cannot happen,
//! but it lacks none that can.

use statewalk_model::Expr;
use statewalk_syntax::{BinaryOp, UnaryOp};

use super::number;

const MAX_ROWS: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub enum Numbers {
    /// Whole numbers only, where all that they are compared with are whole.
    Whole,
    Any,
}

pub struct Table {
    pub rows: Vec<Row>,
    /// Whether the conditions all speak of one operand, so that no row is impossible on that account.
    pub is_exact: bool,
}

pub struct Row {
    /// Which of the conditions hold.
    pub holds: Vec<bool>,
    /// Whether each compared value lies between constants that it is compared with.
    pub is_interior: bool,
}

#[derive(PartialEq)]
enum Operand<'a> {
    Truth(&'a Expr),
    Number(&'a Expr),
    /// The first less the second.
    Difference(&'a Expr, &'a Expr),
}

enum Formula {
    Constant(bool),
    /// An operand by position, compared with a constant.
    Compare(usize, BinaryOp, f64),
    Not(Box<Formula>),
    Join(BinaryOp, Box<Formula>, Box<Formula>),
}

/// `None` if the table would be too large.
pub fn table(conditions: &[&Expr], numbers: Numbers) -> Option<Table> {
    let mut operands = Operands::default();
    let formulas: Vec<Formula> =
        conditions.iter().map(|condition| operands.formula(condition)).collect::<Option<_>>()?;
    let samples: Vec<Vec<(f64, bool)>> =
        operands.0.into_iter().map(|(operand, constants)| samples(&operand, constants, numbers)).collect();
    let count = samples
        .iter()
        .try_fold(1, |count: usize, each| count.checked_mul(each.len()).filter(|&count| count <= MAX_ROWS))?;
    let row = |mut number: usize| {
        let pick = |each: &Vec<(f64, bool)>| {
            let picked = each[number % each.len()];
            number /= each.len();
            picked
        };
        let (values, interior): (Vec<f64>, Vec<bool>) = samples.iter().map(pick).unzip();
        Row {
            holds: formulas.iter().map(|formula| formula.holds(&values)).collect(),
            is_interior: !interior.contains(&false),
        }
    };
    Some(Table { rows: (0..count).map(row).collect(), is_exact: samples.len() == 1 })
}

/// A value on and between each of the constants and beyond both ends, each with whether it is interior.
fn samples(operand: &Operand, mut constants: Vec<f64>, numbers: Numbers) -> Vec<(f64, bool)> {
    if matches!(operand, Operand::Truth(_)) {
        return vec![(0.0, false), (1.0, false)];
    }
    constants.sort_by(f64::total_cmp);
    constants.dedup();
    let is_whole = numbers == Numbers::Whole && constants.iter().all(|constant| constant.fract() == 0.0);
    let between = constants
        .windows(2)
        .map(|pair| pair[0].midpoint(pair[1]))
        .map(|middle| if is_whole { middle.floor() } else { middle });
    let interior = constants.iter().copied().chain(between).map(|value| (value, true));
    interior.chain([(f64::NEG_INFINITY, false), (f64::INFINITY, false)]).collect()
}

/// Each operand, with the constants that it is compared with.
#[derive(Default)]
struct Operands<'a>(Vec<(Operand<'a>, Vec<f64>)>);

impl<'a> Operands<'a> {
    fn formula(&mut self, condition: &'a Expr) -> Option<Formula> {
        use BinaryOp::*;
        match condition {
            Expr::Bool(value) => Some(Formula::Constant(*value)),
            Expr::Unary(UnaryOp::Not, inner) => Some(Formula::Not(self.formula(inner)?.into())),
            Expr::Binary(op @ (And | Or | Implies), left, right) => {
                Some(Formula::Join(*op, self.formula(left)?.into(), self.formula(right)?.into()))
            }
            Expr::Binary(op @ (Equal | NotEqual), left, right) if matches!(**right, Expr::Bool(_)) => {
                Some(Formula::Join(*op, self.formula(left)?.into(), self.formula(right)?.into()))
            }
            Expr::Binary(
                op @ (Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual),
                left,
                right,
            ) => match (number(left), number(right)) {
                (Some(left), Some(right)) => Some(Formula::Constant(compare(left, *op, right))),
                (_, Some(constant)) => self.compared(Operand::Number(left), *op, constant),
                (Some(constant), _) => self.compared(Operand::Number(right), mirrored(*op), constant),
                _ if self.0.iter().any(|known| known.0 == Operand::Difference(right, left)) => {
                    self.compared(Operand::Difference(right, left), mirrored(*op), 0.0)
                }
                _ => self.compared(Operand::Difference(left, right), *op, 0.0),
            },
            _ => self.compared(Operand::Truth(condition), NotEqual, 0.0),
        }
    }

    fn compared(&mut self, operand: Operand<'a>, op: BinaryOp, constant: f64) -> Option<Formula> {
        let position = self.0.iter().position(|known| known.0 == operand).unwrap_or_else(|| {
            self.0.push((operand, Vec::new()));
            self.0.len() - 1
        });
        self.0[position].1.push(constant);
        (position < MAX_ROWS.ilog2() as usize).then_some(Formula::Compare(position, op, constant))
    }
}

impl Formula {
    fn holds(&self, values: &[f64]) -> bool {
        match self {
            Formula::Constant(value) => *value,
            Formula::Compare(operand, op, constant) => compare(values[*operand], *op, *constant),
            Formula::Not(inner) => !inner.holds(values),
            Formula::Join(op, left, right) => match (op, left.holds(values), right.holds(values)) {
                (BinaryOp::And, left, right) => left && right,
                (BinaryOp::Or, left, right) => left || right,
                (BinaryOp::Implies, left, right) => !left || right,
                (op, left, right) => compare(left, *op, right),
            },
        }
    }
}

fn compare<T: PartialOrd>(left: T, op: BinaryOp, right: T) -> bool {
    match op {
        BinaryOp::Less => left < right,
        BinaryOp::LessOrEqual => left <= right,
        BinaryOp::Greater => left > right,
        BinaryOp::GreaterOrEqual => left >= right,
        BinaryOp::Equal => left == right,
        _ => left != right,
    }
}

fn mirrored(op: BinaryOp) -> BinaryOp {
    match op {
        BinaryOp::Less => BinaryOp::Greater,
        BinaryOp::LessOrEqual => BinaryOp::GreaterOrEqual,
        BinaryOp::Greater => BinaryOp::Less,
        BinaryOp::GreaterOrEqual => BinaryOp::LessOrEqual,
        symmetric => symmetric,
    }
}

/// The value that a condition has whatever its operands are, if it has just one.
pub fn fixed_value(condition: &Expr) -> Option<bool> {
    let rows = table(&[condition], Numbers::Any)?.rows;
    let first = rows.first()?.holds[0];
    rows.iter().all(|row| row.holds[0] == first).then_some(first)
}
