//! Scripts and properties as one expression tree.
//!
//! What the tree cannot hold exactly is a [`SyntaxError`], never a near miss.

mod display;
mod duration;
mod expression;
mod lexer;
mod names;
mod parser;
mod property;
mod script;
mod tree;

use std::ops::Range;

pub use duration::{parse_duration, unit_micros};
pub use expression::parse_expression;
pub use property::parse_property;
pub use script::parse_script;
pub use tree::*;

/// How deep a parsed tree may be. Each operator of a chain and each `else if` is a level. Later
/// stages recurse over the tree, on a stack that cannot grow.
pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    /// The bytes of the text at fault; empty where the text ends too soon.
    pub span: Range<usize>,
    pub message: String,
}

impl SyntaxError {
    fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        SyntaxError { span, message: message.into() }
    }
}

type Parsed<T> = Result<T, SyntaxError>;
