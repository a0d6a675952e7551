//! The plain data that hosts exchange with the verifier, its wording, and its drawing as SVG.

pub mod architecture;
pub mod diagram;
mod filter;
mod highlights;
pub mod outline;
mod report;
mod request;
mod review;
mod simulation;
pub mod synopsis;
pub mod table;
pub mod timing;
mod trace;
pub mod wording;

pub use filter::Filter;
pub use highlights::*;
pub use outline::Outline;
pub use report::*;
pub use request::*;
pub use review::*;
pub use simulation::*;
pub use trace::*;
