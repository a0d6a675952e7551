//! Scripts and properties as one expression tree.

mod tree;

pub use tree::*;
