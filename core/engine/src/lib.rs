//! From a transition system to a verdict and its evidence.

mod question;

pub use question::*;
