//! Expressions, with the precedence of KerML.

use statewalk_syntax::{BinaryOp, MAX_DEPTH, UnaryOp};

use super::{Parsed, Parser};
use crate::record::number;
use crate::sysml2::lexer::{Class, unquote};
use crate::sysml2::tree::*;

const RANGE: u8 = 7;
const UNARY: u8 = 11;

/// A term and the depth of its tree, which later stages recurse over.
type Deep = (Term, usize);

fn operator(text: &str) -> Option<(u8, Option<BinaryOp>)> {
    Some(match text {
        "??" => (1, None),
        "implies" => (2, Some(BinaryOp::Implies)),
        "or" | "|" => (3, Some(BinaryOp::Or)),
        "xor" => (4, Some(BinaryOp::NotEqual)),
        "and" | "&" => (5, Some(BinaryOp::And)),
        "==" | "===" => (6, Some(BinaryOp::Equal)),
        "!=" | "!==" => (6, Some(BinaryOp::NotEqual)),
        ".." | "istype" | "hastype" | "as" | "meta" => (RANGE, None),
        "<" => (7, Some(BinaryOp::Less)),
        "<=" => (7, Some(BinaryOp::LessOrEqual)),
        ">" => (7, Some(BinaryOp::Greater)),
        ">=" => (7, Some(BinaryOp::GreaterOrEqual)),
        "+" => (8, Some(BinaryOp::Add)),
        "-" => (8, Some(BinaryOp::Subtract)),
        "*" => (9, Some(BinaryOp::Multiply)),
        "/" => (9, Some(BinaryOp::Divide)),
        "%" => (9, Some(BinaryOp::Remainder)),
        "**" | "^" => (10, None),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn phrase(&mut self) -> Parsed<Phrase> {
        let first = self.peek(0).span;
        let (term, _) = self.term(0)?;
        Ok(Phrase { term, span: first.to(self.previous()) })
    }

    /// One end of a range.
    pub(super) fn bound(&mut self) -> Parsed<Term> {
        Ok(self.term(RANGE)?.0)
    }

    /// Takes the operators that bind more tightly than `above`.
    fn term(&mut self, above: u8) -> Parsed<Deep> {
        let first = self.peek(0).span;
        let (mut left, mut depth) = self.nested(Self::operand)?;
        while let Some((level, op)) = operator(self.peek(0).text).filter(|(level, _)| *level > above) {
            let token = self.advance();
            let is_power = matches!(token.text, "**" | "^");
            let (right, right_depth) = self.nested(|this| this.term(level - u8::from(is_power)))?;
            left = match op {
                Some(op) => Term::binary(op, left, right),
                None if is_power => Term::Call(Head::Power(token.span), vec![left, right]),
                None => Term::Name(Head::Unsupported("this operator", token.span)),
            };
            depth = depth.max(right_depth) + 1;
            if depth > MAX_DEPTH {
                let message =
                    format!("this expression is more than {MAX_DEPTH} operators deep, which is the limit");
                return Err(self.fail(first.to(token.span), message));
            }
        }
        match self.peek(0).text {
            "&&" => Err(self.fail(self.peek(0).span, "SysML v2 writes `and` for `&&`")),
            "||" => Err(self.fail(self.peek(0).span, "SysML v2 writes `or` for `||`")),
            "=" if above == 0 => Err(self.fail(self.peek(0).span, "values are compared with `==`")),
            _ => Ok((left, depth)),
        }
    }

    fn operand(&mut self) -> Parsed<Deep> {
        let first = self.peek(0);
        let (mut term, mut depth) = match first.text {
            "not" | "-" | "+" => {
                self.advance();
                let (operand, depth) = self.term(UNARY)?;
                return Ok(match (first.text, operand) {
                    ("-", Term::Int(value)) => (Term::Int(-value), depth),
                    ("-", operand) => (Term::unary(UnaryOp::Negate, operand), depth + 1),
                    ("not", operand) => (Term::unary(UnaryOp::Not, operand), depth + 1),
                    (_, operand) => (operand, depth),
                });
            }
            "!" => return Err(self.fail(first.span, "SysML v2 writes `not` for `!`")),
            "if" => return self.conditional(),
            _ => self.primary()?,
        };
        if self.at("[") {
            let opening = self.advance().span;
            let mut text = String::new();
            while !matches!(self.peek(0).text, "]" | ";" | "{" | "}" | "") {
                let token = self.advance();
                text +=
                    &if token.class == Class::Quoted { unquote(token.text) } else { token.text.to_owned() };
            }
            self.expect("]")?;
            let unit = Word { text, span: opening.to(self.previous()) };
            (term, depth) = (Term::Call(Head::Unit(unit), vec![term]), depth + 1);
        }
        while matches!(self.peek(0).text, "->" | "#" | "." | ".?") {
            self.collection_operation()?;
            term =
                Term::Name(Head::Unsupported("an operation on a collection", first.span.to(self.previous())));
        }
        Ok((term, depth))
    }

    fn collection_operation(&mut self) -> Parsed<()> {
        self.advance();
        self.is_name(0).then(|| self.path()).transpose()?;
        if self.eat("(") {
            self.arguments()?;
        } else if self.at("{") {
            self.skip_member();
        }
        Ok(())
    }

    fn conditional(&mut self) -> Parsed<Deep> {
        self.advance();
        let test = self.term(0)?;
        self.expect("?")?;
        let then = self.term(0)?;
        self.expect("else")?;
        let otherwise = self.term(0)?;
        let depth = test.1.max(then.1).max(otherwise.1) + 1;
        Ok((Term::Conditional(test.0.into(), then.0.into(), otherwise.0.into()), depth))
    }

    fn primary(&mut self) -> Parsed<Deep> {
        let first = self.peek(0);
        let leaf = match (first.class, first.text) {
            (Class::Number, text) => match number(text) {
                Ok(statewalk_model::Expr::Int(value)) => Term::Int(value),
                Ok(statewalk_model::Expr::Real(value)) => Term::Real(value),
                _ => return Err(self.fail(first.span, "this number is too large to be held exactly")),
            },
            (Class::Text, text) => Term::Text(unquote(text)),
            (_, "true" | "false") => Term::Bool(first.text == "true"),
            (_, "null") => Term::Name(Head::Unsupported("`null`", first.span)),
            (_, "(") => {
                self.advance();
                let (mut items, depth) = self.arguments()?;
                let sequence = Term::Name(Head::Unsupported("a sequence", first.span.to(self.previous())));
                return Ok((if items.len() == 1 { items.remove(0) } else { sequence }, depth));
            }
            _ if self.is_name(0) => {
                if self.is_name(1) {
                    self.eat("new");
                }
                let head = Head::Name(self.path()?);
                if !self.eat("(") {
                    return Ok((Term::Name(head), 1));
                }
                let (arguments, depth) = self.arguments()?;
                return Ok((Term::Call(head, arguments), depth + 1));
            }
            _ => return Err(self.expected("a value")),
        };
        self.advance();
        Ok((leaf, 1))
    }

    /// Up to the closing parenthesis.
    fn arguments(&mut self) -> Parsed<(Vec<Term>, usize)> {
        let (mut arguments, mut deepest) = (Vec::new(), 0);
        while !self.at(")") && (arguments.is_empty() || self.eat(",")) {
            let name = (self.peek(1).text == "=").then(|| self.name()).transpose()?;
            self.eat("=");
            let (value, depth) = self.term(0)?;
            deepest = deepest.max(depth + usize::from(name.is_some()));
            arguments.push(match name {
                Some(name) => Term::Call(Head::Argument(name), vec![value]),
                None => value,
            });
        }
        self.expect(")")?;
        Ok((arguments, deepest))
    }
}
