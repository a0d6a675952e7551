//! The cursor over tokens that every grammar shares.

use std::ops::Range;

use crate::lexer::{Kind, Token, tokenize};
use crate::script::Locals;
use crate::{MAX_DEPTH, Parsed, SyntaxError};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Also guards, values and durations.
    Script,
    Property,
    Ltl,
}

pub struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: usize,
    pub dialect: Dialect,
    pub locals: Locals,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, dialect: Dialect) -> Parsed<Self> {
        Ok(Parser { text, tokens: tokenize(text)?, at: 0, depth: 0, dialect, locals: Locals::default() })
    }

    pub fn token(&self, ahead: usize) -> &Token<'a> {
        &self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    pub fn kind(&self, ahead: usize) -> &Kind<'a> {
        &self.token(ahead).kind
    }

    pub fn span(&self) -> Range<usize> {
        self.token(0).span.clone()
    }

    /// The word or symbol so far ahead; empty for any other token.
    pub fn spelling(&self, ahead: usize) -> &'a str {
        match *self.kind(ahead) {
            Kind::Word(spelling) | Kind::Symbol(spelling) => spelling,
            _ => "",
        }
    }

    pub fn advance(&mut self, tokens: usize) {
        self.at += tokens;
    }

    pub fn eat(&mut self, spelling: &str) -> bool {
        let found = self.spelling(0) == spelling;
        self.advance(usize::from(found));
        found
    }

    pub fn eat_in_any_case(&mut self, word: &str) -> bool {
        let found = self.spelling(0).eq_ignore_ascii_case(word);
        self.advance(usize::from(found));
        found
    }

    pub fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub fn at_end(&self) -> bool {
        *self.kind(0) == Kind::End
    }

    pub fn finish(&self) -> Parsed<()> {
        if self.at_end() { Ok(()) } else { Err(self.expected("an operator")) }
    }

    pub fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(self.span(), message)
    }

    /// Says what is wrong with the next token, or failing that what was `wanted` in its place.
    pub fn expected(&self, wanted: &str) -> SyntaxError {
        let found: String = self.text[self.span()].chars().take(40).collect();
        let in_script = self.dialect == Dialect::Script;
        self.error(match self.spelling(0) {
            _ if self.at_end() => format!("expected {wanted}, but the text ends here"),
            "=" if in_script => "`=` assigns, which an expression cannot do: compare with `==`".into(),
            "++" | "--" | "+=" | "-=" | "*=" | "/=" | "%=" => {
                format!("`{found}` changes a value, so it has to be a statement of its own")
            }
            "&" | "|" if in_script => {
                format!("the bit operator `{found}` is not supported: join conditions with `{found}{found}`")
            }
            "^" | "~" | "<<" | ">>" => format!("the bit operator `{found}` is not supported"),
            "**" => "`**` is not supported".into(),
            "[" | "[]" if in_script => "arrays are not supported".into(),
            "=>" if in_script => "`=>` is not supported: \"at least\" is `>=`".into(),
            "[]" | "<>" | "U" | "R" if self.dialect == Dialect::Property => {
                format!("`{found}` is a temporal operator, so the property has to start with `ltl`")
            }
            _ if !in_script && matches!(self.kind(0), Kind::Word(_) | Kind::Int(_)) => {
                format!("expected {wanted}, found `{found}`; a name with spaces goes in single quotes")
            }
            _ => format!("expected {wanted}, found `{found}`"),
        })
    }

    /// Refuses a tree of this height at the present depth if the two pass the limit.
    pub fn check_height(&self, height: usize) -> Parsed<()> {
        if self.depth + height > MAX_DEPTH {
            return Err(self.error(format!("this is nested or chained more than {MAX_DEPTH} levels deep")));
        }
        Ok(())
    }

    /// Every recursion of the parser passes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.check_height(1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }
}
