//! Seeded random systems, and what the interpreter says of them, for testing engines and exports.

mod explore;
mod generate;
mod timed;

pub use explore::*;
pub use generate::*;
pub use timed::*;

/// `STATEWALK_SEEDS` multiplies their number.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("STATEWALK_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}
