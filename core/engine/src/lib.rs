//! From a transition system to a verdict and its evidence.

mod compile;
mod goals;
mod host;
mod kernel;
mod layout;
mod liveness;
mod question;
mod reach;
mod retrace;
mod start;
mod store;
mod timed;

pub use host::*;
pub use kernel::*;
pub use layout::Layout;
pub use question::*;
pub use reach::Reach;
pub use start::start;
pub use store::{OutOfMemory, Rows, Store};
pub use timed::ZoneSearch;
