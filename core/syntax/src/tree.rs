//! The tree that every script and property is read into. `N` is what a name is: a [`Path`] as
//! written, or whatever a later stage resolves it to.

use std::fmt;

/// A dotted name, without quotes: `peas.'M3 Alignment 3'` has two levels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<String>);

#[derive(Clone, Debug, PartialEq)]
pub enum Expr<N = Path> {
    Bool(bool),
    /// A literal with no fraction, at most 2^53 - 1 in magnitude.
    Int(i64),
    Real(f64),
    Text(String),
    Name(N),
    Unary(UnaryOp, Box<Expr<N>>),
    Binary(BinaryOp, Box<Expr<N>>, Box<Expr<N>>),
    Conditional(Box<Expr<N>>, Box<Expr<N>>, Box<Expr<N>>),
    Call(N, Vec<Expr<N>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
    /// The temporal operators occur only in [`Property::Ltl`].
    Next,
    Finally,
    Globally,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// As in JavaScript: `7 / 2` is 3.5.
    Divide,
    /// As in JavaScript: the result has the sign of the dividend.
    Remainder,
    /// Gamma's `div`, which leaves a remainder that is never negative.
    EuclideanDivide,
    /// Gamma's `mod`, which is never negative.
    EuclideanRemainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Implies,
    /// The temporal operators occur only in [`Property::Ltl`].
    Until,
    Release,
}

pub type Block<N = Path> = Vec<Stmt<N>>;

/// `x++` and `x += e` are read as plain assignments, and `for` as a `while`.
#[derive(Clone, Debug, PartialEq)]
pub enum Stmt<N = Path> {
    /// A local variable, visible to the end of the script.
    Declare(N, Option<Expr<N>>),
    Assign(N, Expr<N>),
    If(Expr<N>, Block<N>, Block<N>),
    While(Expr<N>, Block<N>),
    /// Gamma's choice: any one branch whose guard holds, or nothing.
    Choose(Vec<(Expr<N>, Block<N>)>),
    Evaluate(Expr<N>),
    Return(Option<Expr<N>>),
}

/// A length of time, such as `10 s` or `ditSetup s`.
#[derive(Clone, Debug, PartialEq)]
pub struct Duration<N = Path> {
    pub amount: Expr<N>,
    /// The unit in microseconds; `None` if none was written.
    pub unit_micros: Option<i64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Property<N = Path> {
    Reachable(Expr<N>),
    Never(Expr<N>),
    Always(Expr<N>),
    LeadsTo { cause: Expr<N>, effect: Expr<N>, within: Option<Duration<N>> },
    Earliest(Expr<N>),
    Latest(Expr<N>),
    Ltl(Expr<N>),
}

impl<N> Expr<N> {
    pub fn unary(op: UnaryOp, operand: Expr<N>) -> Self {
        Expr::Unary(op, Box::new(operand))
    }

    pub fn binary(op: BinaryOp, left: Expr<N>, right: Expr<N>) -> Self {
        Expr::Binary(op, Box::new(left), Box::new(right))
    }

    /// Calls `visit` on this expression and on each one inside it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr<N>)) {
        visit(self);
        match self {
            Expr::Bool(_) | Expr::Int(_) | Expr::Real(_) | Expr::Text(_) | Expr::Name(_) => {}
            Expr::Unary(_, operand) => operand.walk(visit),
            Expr::Binary(_, left, right) => [left, right].into_iter().for_each(|side| side.walk(visit)),
            Expr::Conditional(condition, then, otherwise) => {
                [condition, then, otherwise].into_iter().for_each(|each| each.walk(visit));
            }
            Expr::Call(_, arguments) => arguments.iter().for_each(|each| each.walk(visit)),
        }
    }
}

impl fmt::Display for Path {
    /// Writes the path as a property would have it, quoting the levels that need it.
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, level) in self.0.iter().enumerate() {
            if index > 0 {
                out.write_str(".")?;
            }
            let plain = level.starts_with(|first: char| !first.is_numeric())
                && level.chars().all(|each| each.is_alphanumeric() || each == '_' || each == '$');
            if plain {
                out.write_str(level)?;
            } else {
                write!(out, "'{}'", level.replace('\\', "\\\\").replace('\'', "\\'"))?;
            }
        }
        Ok(())
    }
}
