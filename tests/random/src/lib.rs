//! Seeded random systems, and what the interpreter says of them, for testing engines and exports.

mod explore;
mod generate;

pub use explore::*;
pub use generate::*;
