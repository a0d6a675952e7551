//! Expressions, by precedence climbing.

use crate::lexer::Kind;
use crate::parser::{Dialect, Parser};
use crate::{BinaryOp, Expr, Parsed, Path, UnaryOp};

/// Reads a guard, an invariant or a value. `return x > 1;` is read as `x > 1`.
pub fn parse_expression(text: &str) -> Parsed<Expr> {
    let mut parser = Parser::new(text, Dialect::Script)?;
    parser.eat("return");
    let expression = parser.expression()?;
    while parser.eat(";") {}
    parser.finish()?;
    Ok(expression)
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Conditional,
    Iff,
    Implies,
    Or,
    And,
    Until,
    Equality,
    Order,
    Sum,
    Product,
    Operand,
}

impl BinaryOp {
    /// The loosest levels that may stand, without parentheses, as the whole and as its right side.
    pub(crate) fn levels(self) -> (Level, Level) {
        use BinaryOp::*;
        match self {
            Implies => (Level::Implies, Level::Implies),
            Or => (Level::Or, Level::And),
            And => (Level::And, Level::Until),
            Until | Release => (Level::Until, Level::Until),
            Equal | NotEqual => (Level::Equality, Level::Order),
            Less | LessOrEqual | Greater | GreaterOrEqual => (Level::Order, Level::Sum),
            Add | Subtract => (Level::Sum, Level::Product),
            Multiply | Divide | Remainder | EuclideanDivide | EuclideanRemainder => {
                (Level::Product, Level::Operand)
            }
        }
    }
}

/// JavaScript's words for what the tree cannot hold.
const UNSUPPORTED: &[&str] = &[
    "break",
    "case",
    "class",
    "continue",
    "delete",
    "do",
    "function",
    "import",
    "new",
    "null",
    "switch",
    "throw",
    "try",
    "typeof",
    "undefined",
    "void",
    "with",
    "NaN",
    "Infinity",
];
const STATEMENT_WORDS: &[&str] = &["const", "else", "for", "if", "let", "return", "var", "while"];

/// An expression and its height, which a chain of operators raises without any recursion.
struct Tree(Expr, usize);

impl Parser<'_> {
    pub fn expression(&mut self) -> Parsed<Expr> {
        Ok(self.tree(Level::Conditional)?.0)
    }

    fn tree(&mut self, loosest: Level) -> Parsed<Tree> {
        self.nested(|parser| {
            let left = parser.operand()?;
            let left = parser.chain(left, loosest)?;
            if loosest == Level::Conditional && parser.eat("?") { parser.branches(left) } else { Ok(left) }
        })
    }

    fn branches(&mut self, condition: Tree) -> Parsed<Tree> {
        let then = self.tree(Level::Conditional)?;
        self.expect(":")?;
        let otherwise = self.tree(Level::Conditional)?;
        let height = condition.1.max(then.1).max(otherwise.1) + 1;
        self.check_height(height)?;
        Ok(Tree(Expr::Conditional(condition.0.into(), then.0.into(), otherwise.0.into()), height))
    }

    fn chain(&mut self, mut left: Tree, loosest: Level) -> Parsed<Tree> {
        let mut previous: Option<(BinaryOp, Level)> = None;
        while let Some((op, (level, right_level))) = self.infix().filter(|(_, levels)| levels.0 >= loosest) {
            let is_range = self.dialect != Dialect::Script && matches!(level, Level::Equality | Level::Order);
            let middle = match previous {
                Some((first, first_level)) if is_range && first_level == level => {
                    Some(self.middle_of_range(&left.0, first, op)?)
                }
                _ => None,
            };
            self.advance(1);
            let right = self.tree(right_level)?;
            left = match middle {
                Some(middle) => {
                    let bound = Expr::binary(op, middle, right.0);
                    Tree(Expr::binary(BinaryOp::And, left.0, bound), left.1.max(right.1 + 1) + 1)
                }
                None => Tree(Expr::binary(op, left.0, right.0), left.1.max(right.1) + 1),
            };
            self.check_height(left.1)?;
            previous = Some((op, level));
        }
        Ok(left)
    }

    /// The `b` of `a < b < c`, where `left` is what has been read of the range.
    fn middle_of_range(&self, left: &Expr, first: BinaryOp, second: BinaryOp) -> Parsed<Expr> {
        use BinaryOp::*;
        let last_comparison = match left {
            Expr::Binary(And, _, last) => last,
            only => only,
        };
        if let Expr::Binary(_, _, middle) = last_comparison
            && let (Less | LessOrEqual, Less | LessOrEqual)
            | (Greater | GreaterOrEqual, Greater | GreaterOrEqual) = (first, second)
        {
            // Copying a range inside a range would double the tree at each level.
            let mut holds_range = false;
            middle.walk(&mut |inner| holds_range |= matches!(inner, Expr::Binary(And, ..)));
            if !holds_range {
                return Ok((**middle).clone());
            }
        }
        Err(self.error("these comparisons do not form a range such as `1 <= x <= 5`: join them with `&&`"))
    }

    fn infix(&self) -> Option<(BinaryOp, (Level, Level))> {
        use BinaryOp::*;
        let op = match self.spelling(0) {
            "||" | "or" | "OR" => Or,
            "&&" | "and" | "AND" => And,
            "==" | "===" => Equal,
            "!=" | "!==" => NotEqual,
            "<" => Less,
            "<=" => LessOrEqual,
            ">" => Greater,
            ">=" => GreaterOrEqual,
            "+" => Add,
            "-" => Subtract,
            "*" => Multiply,
            "/" => Divide,
            "%" => Remainder,
            _ if self.dialect == Dialect::Script => return None,
            "<->" => return Some((Equal, (Level::Iff, Level::Implies))),
            "->" | "implies" | "imply" => Implies,
            "|" => Or,
            "&" => And,
            "=" => Equal,
            "div" => EuclideanDivide,
            "mod" => EuclideanRemainder,
            _ if self.dialect == Dialect::Property => return None,
            "U" | "until" => Until,
            "R" | "V" => Release,
            _ => return None,
        };
        Some((op, op.levels()))
    }

    /// Whether the token so far ahead starts an operand, and so makes an operator of a word before it.
    pub fn starts_operand(&self, ahead: usize) -> bool {
        match *self.kind(ahead) {
            Kind::Symbol(symbol) => matches!(symbol, "(" | "!" | "[]" | "<>"),
            Kind::Word(word) => !matches!(word, "and" | "AND" | "or" | "OR" | "implies" | "imply" | "leads"),
            Kind::End => false,
            _ => true,
        }
    }

    /// The operators that the next token stands for in a temporal formula; `GF` is two.
    pub fn temporal_prefix(&self) -> Option<Vec<UnaryOp>> {
        let letter = |letter| match letter {
            'G' => Some(UnaryOp::Globally),
            'F' => Some(UnaryOp::Finally),
            'X' => Some(UnaryOp::Next),
            _ => None,
        };
        match self.spelling(0) {
            "[]" => Some(vec![UnaryOp::Globally]),
            "<>" => Some(vec![UnaryOp::Finally]),
            _ if !self.starts_operand(1) || matches!(self.spelling(1), "U" | "R" | "until") => None,
            "always" => Some(vec![UnaryOp::Globally]),
            "eventually" => Some(vec![UnaryOp::Finally]),
            word if (1..=3).contains(&word.len()) => word.chars().map(letter).collect(),
            _ => None,
        }
    }

    fn prefixed(&mut self, ops: &[UnaryOp], loosest: Level) -> Parsed<Tree> {
        self.advance(1);
        let Tree(operand, height) = self.tree(loosest)?;
        let apply = |operand, &op| match (op, operand) {
            (UnaryOp::Negate, Expr::Int(value)) => Expr::Int(-value),
            (UnaryOp::Negate, Expr::Real(value)) => Expr::Real(-value),
            (op, operand) => Expr::unary(op, operand),
        };
        self.check_height(height + ops.len())?;
        Ok(Tree(ops.iter().rev().fold(operand, apply), height + ops.len()))
    }

    fn operand(&mut self) -> Parsed<Tree> {
        if let Some(ops) = self.temporal_prefix().filter(|_| self.dialect == Dialect::Ltl) {
            return self.prefixed(&ops, Level::Equality);
        }
        match self.spelling(0) {
            "-" => self.prefixed(&[UnaryOp::Negate], Level::Operand),
            "+" if matches!(self.kind(1), Kind::Int(_) | Kind::Real(_)) => self.prefixed(&[], Level::Operand),
            "!" if self.dialect == Dialect::Script => self.prefixed(&[UnaryOp::Not], Level::Operand),
            // Outside JavaScript, `not x > 1` negates the comparison.
            "!" => self.prefixed(&[UnaryOp::Not], Level::Equality),
            "not" | "NOT" if self.starts_operand(1) => self.prefixed(&[UnaryOp::Not], Level::Equality),
            "(" => {
                self.advance(1);
                let inner = self.tree(Level::Conditional)?;
                self.expect(")")?;
                Ok(inner)
            }
            _ => match self.literal() {
                Some(literal) => {
                    self.advance(1);
                    Ok(Tree(literal, 0))
                }
                None => self.name_or_call(),
            },
        }
    }

    fn literal(&self) -> Option<Expr> {
        let in_script = self.dialect == Dialect::Script;
        match self.kind(0) {
            Kind::Int(value) => Some(Expr::Int(*value)),
            Kind::Real(value) => Some(Expr::Real(*value)),
            Kind::Word("true" | "True" | "TRUE") => Some(Expr::Bool(true)),
            Kind::Word("false" | "False" | "FALSE") => Some(Expr::Bool(false)),
            Kind::SingleQuoted(text) if in_script => Some(Expr::Text(text.clone())),
            Kind::DoubleQuoted(text) if in_script || !self.path_goes_on(1) => Some(Expr::Text(text.clone())),
            _ => None,
        }
    }

    pub fn path_goes_on(&self, ahead: usize) -> bool {
        matches!(self.spelling(ahead), "." | "::")
    }

    fn name_or_call(&mut self) -> Parsed<Tree> {
        let path = self.path()?;
        if !self.eat("(") {
            return Ok(Tree(Expr::Name(path), 0));
        }
        let (mut arguments, mut height) = (Vec::new(), 0);
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            let argument = self.tree(Level::Conditional)?;
            arguments.push(argument.0);
            height = height.max(argument.1 + 1);
        }
        if self.path_goes_on(0) {
            return Err(self.error("a member of a call's result is not supported"));
        }
        Ok(Tree(Expr::Call(path, arguments), height))
    }

    pub fn path(&mut self) -> Parsed<Path> {
        let (first, span) = (self.spelling(0), self.span());
        if self.dialect == Dialect::Script && UNSUPPORTED.contains(&first) {
            return Err(self.error(format!("`{first}` is not supported")));
        }
        if self.dialect == Dialect::Script && STATEMENT_WORDS.contains(&first) {
            return Err(self.expected("a value"));
        }
        let mut levels = Vec::new();
        loop {
            levels.push(match self.kind(0) {
                Kind::Word(word) => word.to_string(),
                Kind::SingleQuoted(name) | Kind::DoubleQuoted(name) => name.replace('\u{a0}', " "),
                _ => return Err(self.expected(if levels.is_empty() { "a value" } else { "a name" })),
            });
            self.advance(1);
            // In a property, `wheel[2]` is one instance of a part.
            if self.dialect != Dialect::Script
                && let ("[", &Kind::Int(position), "]") = (self.spelling(0), self.kind(1), self.spelling(2))
            {
                let last = levels.len() - 1;
                levels[last] += &format!("[{position}]");
                self.advance(3);
            }
            if !self.path_goes_on(0) {
                self.locals.mention(&levels[0], span)?;
                return Ok(Path(levels));
            }
            self.advance(1);
        }
    }
}
