//! The plain data that hosts exchange with the verifier, its wording, and its drawing as SVG.

pub mod diagram;
pub mod outline;
mod report;
mod request;
mod review;
mod trace;
pub mod wording;

pub use report::*;
pub use request::*;
pub use review::*;
pub use trace::*;
