//! The transition system that every model is lowered to, its plain interpreter, and passes over it.
//!
//! No pass renumbers anything, so a [`Run`] found on a reduced system replays on the original.

mod evidence;
mod expr;
mod footprint;
mod stmt;
mod system;

pub use evidence::*;
pub use expr::*;
pub use footprint::*;
pub use stmt::*;
pub use system::*;
