//! The transition system that every model is lowered to, its plain interpreter, and passes over it.
//!
//! No pass renumbers anything, so a [`Run`] found on a reduced system replays on the original.

mod digitise;
mod evidence;
mod expr;
mod footprint;
mod interpret;
mod observe;
mod ranges;
mod reduce;
mod rewrite;
mod stmt;
mod system;

pub use digitise::*;
pub use evidence::*;
pub use expr::*;
pub use footprint::*;
pub use interpret::*;
pub use observe::*;
pub use ranges::*;
pub use reduce::*;
pub use rewrite::*;
pub use stmt::*;
pub use system::*;

/// An id's position in its arena.
pub fn index<T>(id: la_arena::Idx<T>) -> usize {
    id.into_raw().into_u32() as usize
}
