//! Trees as a property would have them, with the parentheses that they need.

use std::fmt::{self, Display, Formatter};

use crate::expression::Level;
use crate::{BinaryOp, Duration, Expr, Property, UnaryOp};

impl Display for BinaryOp {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            BinaryOp::Add => "+",
            BinaryOp::Subtract => "-",
            BinaryOp::Multiply => "*",
            BinaryOp::Divide => "/",
            BinaryOp::Remainder => "%",
            BinaryOp::EuclideanDivide => "div",
            BinaryOp::EuclideanRemainder => "mod",
            BinaryOp::Equal => "==",
            BinaryOp::NotEqual => "!=",
            BinaryOp::Less => "<",
            BinaryOp::LessOrEqual => "<=",
            BinaryOp::Greater => ">",
            BinaryOp::GreaterOrEqual => ">=",
            BinaryOp::And => "&&",
            BinaryOp::Or => "||",
            BinaryOp::Implies => "->",
            BinaryOp::Until => "U",
            BinaryOp::Release => "R",
        })
    }
}

/// An operand, in parentheses unless it binds more tightly than this level.
struct Above<'a, N>(Level, &'a Expr<N>);

impl<N: Display> Display for Above<'_, N> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Above(level, operand) = *self;
        if level_of(operand) > level { operand.fmt(out) } else { write!(out, "({operand})") }
    }
}

fn level_of<N>(expression: &Expr<N>) -> Level {
    match expression {
        Expr::Conditional(..) => Level::Conditional,
        Expr::Binary(op, ..) => op.levels().0,
        Expr::Unary(UnaryOp::Negate, _) => Level::Operand,
        // In a property these take in a comparison that follows them.
        Expr::Unary(..) => Level::Equality,
        _ => Level::Operand,
    }
}

impl<N: Display> Display for Expr<N> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Expr::Bool(value) => write!(out, "{value}"),
            Expr::Int(value) => write!(out, "{value}"),
            Expr::Real(value) => write!(out, "{value:?}"),
            Expr::Text(text) => {
                let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
                write!(out, "\"{}\"", escaped.replace('\n', "\\n").replace('\r', "\\r"))
            }
            Expr::Name(name) => name.fmt(out),
            Expr::Unary(op, operand) => {
                out.write_str(match op {
                    UnaryOp::Not => "!",
                    UnaryOp::Negate => "-",
                    UnaryOp::Next => "X ",
                    UnaryOp::Finally => "F ",
                    UnaryOp::Globally => "G ",
                })?;
                match **operand {
                    Expr::Bool(_) | Expr::Name(_) | Expr::Call(..) => operand.fmt(out),
                    Expr::Unary(inner, _) if ![inner, *op].contains(&UnaryOp::Negate) => operand.fmt(out),
                    _ => write!(out, "({operand})"),
                }
            }
            Expr::Binary(op, left, right) => {
                let level = op.levels().0;
                let chains = matches!(level, Level::Or | Level::And | Level::Sum | Level::Product);
                if chains && level_of(left) == level { left.fmt(out) } else { Above(level, left).fmt(out) }?;
                write!(out, " {op} {}", Above(level, right))
            }
            Expr::Conditional(condition, then, otherwise) => {
                write!(out, "{} ? {then} : {otherwise}", Above(Level::Conditional, condition))
            }
            Expr::Call(name, arguments) => {
                write!(out, "{name}(")?;
                for (index, argument) in arguments.iter().enumerate() {
                    write!(out, "{}{argument}", if index > 0 { ", " } else { "" })?;
                }
                out.write_str(")")
            }
        }
    }
}

impl<N: Display> Display for Duration<N> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let amount = Above(Level::Product, &self.amount);
        let Some(micros) = self.unit_micros else { return self.amount.fmt(out) };
        match ["us", "ms", "s", "min", "h", "d"].iter().find(|unit| crate::unit_micros(unit) == Some(micros))
        {
            Some(unit) => write!(out, "{amount} {unit}"),
            None => write!(out, "({amount} * {micros}) us"),
        }
    }
}

impl<N: Display> Display for Property<N> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Property::Reachable(condition) => write!(out, "reachable {condition}"),
            Property::Never(condition) => write!(out, "never {condition}"),
            Property::Always(condition) => write!(out, "always {condition}"),
            Property::LeadsTo { cause, effect, within } => {
                write!(out, "{cause} leads to {effect}")?;
                within.iter().try_for_each(|deadline| write!(out, " within {deadline}"))
            }
            Property::Earliest(condition) => write!(out, "earliest {condition}"),
            Property::Latest(condition) => write!(out, "latest {condition}"),
            Property::Ltl(formula) => write!(out, "ltl {formula}"),
        }
    }
}
