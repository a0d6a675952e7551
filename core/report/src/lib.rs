//! The plain data that hosts exchange with the verifier, and its drawing as SVG.

mod report;
mod request;
mod trace;

pub use report::*;
pub use request::*;
pub use trace::*;
