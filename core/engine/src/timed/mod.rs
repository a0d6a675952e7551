//! Dense time by zones, and every question about time or endless runs.
//!
//! The compiled kernel expands each discrete state once, and zones are pushed along the edges that it found.

mod backward;
mod cover;
mod dbm;
mod discrete;
mod instant;
mod monitor;
mod rough;
mod schedule;
mod search;
mod space;
mod timing;
mod visit;

pub(crate) use cover::{Cover, NodeId};
pub(crate) use dbm::{Dbm, at_most, below};
pub(crate) use discrete::{Discrete, EdgeId, StateId};
pub(crate) use monitor::Reaction;
pub(crate) use schedule::{Lasso, Schedule};
pub use search::ZoneSearch;
pub(crate) use space::{Abstraction, Place, Space, Successors, ZoneId, meet_deadlines};
pub(crate) use timing::Running;

pub(crate) type FxIndexSet<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
pub(crate) type FxIndexMap<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;

pub(crate) fn table_bytes<T>(entries: usize) -> u64 {
    entries as u64 * size_of::<T>() as u64
}
