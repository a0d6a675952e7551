//! Interval arithmetic over both sorts.
//!
//! Bounds are doubles: every whole number of the ir is exact in one, and rounding is monotonic, so an
//! operation applied to the corners bounds its result.

use crate::{BinaryOp, Domain, MAX_INTEGER, Sort, UnaryOp, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub min: f64,
    pub max: f64,
    /// No value has a fraction.
    pub whole: bool,
}

impl Interval {
    pub const BOOLEAN: Interval = Interval::between(0, 1);
    pub const INTEGER: Interval = Interval::between(-MAX_INTEGER, MAX_INTEGER);
    pub const REAL: Interval = Interval { min: f64::MIN, max: f64::MAX, whole: false };

    pub const fn between(min: i64, max: i64) -> Interval {
        Interval { min: min as f64, max: max as f64, whole: true }
    }

    pub fn point(value: Value) -> Interval {
        match value {
            Value::Int(value) => Interval::between(value, value),
            Value::Real(value) => Interval { min: value, max: value, whole: value.fract() == 0.0 },
        }
    }

    pub fn of(domain: Domain) -> Interval {
        match domain {
            Domain::Range { min, max } => Interval::between(min, max),
            Domain::Integer => Interval::INTEGER,
            Domain::Real => Interval::REAL,
        }
    }

    /// The bounds, if every value is a whole number of the ir.
    pub fn integers(self) -> Option<(i64, i64)> {
        Interval::INTEGER.contains(self).then_some((self.min as i64, self.max as i64))
    }

    pub fn contains(self, other: Interval) -> bool {
        self.min <= other.min && other.max <= self.max && (other.whole || !self.whole)
    }

    pub fn has_zero(self) -> bool {
        self.min <= 0.0 && 0.0 <= self.max
    }

    pub fn hull(self, other: Interval) -> Interval {
        Interval {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            whole: self.whole && other.whole,
        }
    }

    /// The nearest part of `bounds`: the intersection, or else the closer end.
    pub fn clamp(self, bounds: Interval) -> Interval {
        let nearest = |value: f64| value.max(bounds.min).min(bounds.max);
        Interval { min: nearest(self.min), max: nearest(self.max), whole: self.whole || bounds.whole }
    }

    /// The result before any check for overflow.
    pub fn unary(self, op: UnaryOp) -> Interval {
        match op {
            UnaryOp::Not => Interval::BOOLEAN,
            UnaryOp::ToReal => self,
            UnaryOp::Floor => Interval { min: self.min.floor(), max: self.max.floor(), whole: true },
        }
    }

    /// The result before any check for overflow, on operands of the given sort.
    pub fn binary(self, op: BinaryOp, sort: Sort, right: Interval) -> Interval {
        let whole = self.whole && right.whole;
        let corners = |apply: fn(f64, f64) -> f64, whole: bool| {
            let results = [self.min, self.max].map(|a| [right.min, right.max].map(|b| apply(a, b)));
            let results = results.as_flattened().iter().copied();
            let min = results.clone().fold(f64::INFINITY, f64::min);
            Interval { min, max: results.fold(f64::NEG_INFINITY, f64::max), whole }
        };
        let magnitude = |interval: Interval| interval.max.max(-interval.min);
        match (op, sort) {
            (BinaryOp::Add, _) => corners(|a, b| a + b, whole),
            (BinaryOp::Sub, _) => corners(|a, b| a - b, whole),
            (BinaryOp::Mul, _) => corners(|a, b| a * b, whole),
            (BinaryOp::Div, Sort::Real) if right.has_zero() => Interval::REAL,
            (BinaryOp::Div, Sort::Real) => corners(|a, b| a / b, false),
            (BinaryOp::Div, Sort::Int) if right.has_zero() => {
                Interval { min: -magnitude(self), max: magnitude(self), whole }
            }
            (BinaryOp::Div, Sort::Int) => corners(|a, b| (a as i64 / b as i64) as f64, whole),
            (BinaryOp::Rem, _) => {
                let most = (magnitude(right) - 1.0).max(0.0);
                Interval { min: self.min.clamp(-most, 0.0), max: self.max.clamp(0.0, most), whole }
            }
            _ => Interval::BOOLEAN,
        }
    }
}
