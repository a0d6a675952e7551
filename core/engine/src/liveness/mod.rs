//! Endless runs: those that violate a formula, those that take no time, and time that cannot go on.

mod automaton;
mod cycle_search;
mod debts;
mod time_lock;

pub(crate) use automaton::Automaton;
pub(crate) use cycle_search::{CycleSearch, Progress};
pub(crate) use debts::Cycles;
pub(crate) use time_lock::LockSearch;
