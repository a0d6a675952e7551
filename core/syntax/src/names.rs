//! The same tree over another kind of name. Names are visited in the order written.

use crate::{Block, Duration, Expr, Property, Stmt};

impl<N> Expr<N> {
    pub fn map_names<M>(self, map: &mut impl FnMut(N) -> M) -> Expr<M> {
        match self {
            Expr::Bool(value) => Expr::Bool(value),
            Expr::Int(value) => Expr::Int(value),
            Expr::Real(value) => Expr::Real(value),
            Expr::Text(value) => Expr::Text(value),
            Expr::Name(name) => Expr::Name(map(name)),
            Expr::Unary(op, operand) => Expr::unary(op, operand.map_names(map)),
            Expr::Binary(op, left, right) => Expr::binary(op, left.map_names(map), right.map_names(map)),
            Expr::Conditional(condition, then, otherwise) => Expr::Conditional(
                condition.map_names(map).into(),
                then.map_names(map).into(),
                otherwise.map_names(map).into(),
            ),
            Expr::Call(name, arguments) => {
                Expr::Call(map(name), arguments.into_iter().map(|each| each.map_names(map)).collect())
            }
        }
    }
}

impl<N> Stmt<N> {
    pub fn map_names<M>(self, map: &mut impl FnMut(N) -> M) -> Stmt<M> {
        match self {
            Stmt::Declare(name, value) => Stmt::Declare(map(name), value.map(|value| value.map_names(map))),
            Stmt::Assign(name, value) => Stmt::Assign(map(name), value.map_names(map)),
            Stmt::If(condition, then, otherwise) => {
                Stmt::If(condition.map_names(map), map_block(then, map), map_block(otherwise, map))
            }
            Stmt::While(condition, body) => Stmt::While(condition.map_names(map), map_block(body, map)),
            Stmt::Choose(branches) => Stmt::Choose(
                branches
                    .into_iter()
                    .map(|(guard, body)| (guard.map_names(map), map_block(body, map)))
                    .collect(),
            ),
            Stmt::Evaluate(value) => Stmt::Evaluate(value.map_names(map)),
            Stmt::Return(value) => Stmt::Return(value.map(|value| value.map_names(map))),
        }
    }
}

fn map_block<N, M>(block: Block<N>, map: &mut impl FnMut(N) -> M) -> Block<M> {
    block.into_iter().map(|statement| statement.map_names(map)).collect()
}

impl<N> Duration<N> {
    pub fn map_names<M>(self, map: &mut impl FnMut(N) -> M) -> Duration<M> {
        Duration { amount: self.amount.map_names(map), unit_micros: self.unit_micros }
    }
}

impl<N> Property<N> {
    pub fn map_names<M>(self, map: &mut impl FnMut(N) -> M) -> Property<M> {
        match self {
            Property::Reachable(condition) => Property::Reachable(condition.map_names(map)),
            Property::Never(condition) => Property::Never(condition.map_names(map)),
            Property::Always(condition) => Property::Always(condition.map_names(map)),
            Property::LeadsTo { cause, effect, within } => Property::LeadsTo {
                cause: cause.map_names(map),
                effect: effect.map_names(map),
                within: within.map(|deadline| deadline.map_names(map)),
            },
            Property::Earliest(condition) => Property::Earliest(condition.map_names(map)),
            Property::Latest(condition) => Property::Latest(condition.map_names(map)),
            Property::Ltl(formula) => Property::Ltl(formula.map_names(map)),
        }
    }
}
