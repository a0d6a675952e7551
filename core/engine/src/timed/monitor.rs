//! What a search remembers of a run beside the system's state: a small "watch", and perhaps a stopwatch.

use super::dbm::Limits;
use crate::liveness::Automaton;

/// The watch of a run whose condition has come true, or whose cause awaits its effect.
pub(crate) const ALERT: u32 = 1;

/// Each reads the truth of the question's conditions, in the order in which the question gives them.
pub(crate) enum Monitor {
    Plain,
    /// These two follow a run until the condition is true.
    Earliest,
    Latest,
    /// The stopwatch runs from the oldest cause that still awaits the effect.
    Deadline {
        within: i64,
    },
    Automaton(Box<Automaton>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reaction {
    pub watch: u32,
    /// The automaton's eventualities that were put off.
    pub postponed: u64,
}

/// An extra clock, after the system's own.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch {
    pub restart: bool,
    pub limits: Limits,
}

impl Monitor {
    /// The ways to go on from a watch on entering a state. Every monitor begins with watch 0.
    pub fn react(&mut self, watch: u32, truths: u64, into: &mut Vec<Reaction>) {
        into.clear();
        let alert = match self {
            Monitor::Plain => false,
            Monitor::Earliest | Monitor::Latest => truths & 1 != 0,
            Monitor::Deadline { .. } => (watch == ALERT || truths & 1 != 0) && truths & 2 == 0,
            Monitor::Automaton(automaton) => return into.extend_from_slice(automaton.read(watch, truths)),
        };
        into.push(Reaction { watch: alert.into(), postponed: 0 });
    }

    pub fn is_finished(&self, watch: u32) -> bool {
        matches!(self, Monitor::Earliest | Monitor::Latest) && watch == ALERT
    }

    pub fn stopwatch(&self, from: u32, to: u32) -> Option<Stopwatch> {
        let (restart, lower, upper) = match *self {
            Monitor::Plain | Monitor::Automaton(_) => return None,
            Monitor::Earliest => (false, Limits::NONE, Limits::ALL),
            Monitor::Latest => (false, Limits::ALL, Limits::NONE),
            Monitor::Deadline { within } => {
                (from != ALERT, if to == ALERT { within } else { Limits::NONE }, Limits::NONE)
            }
        };
        Some(Stopwatch { restart, limits: Limits { lower, upper } })
    }
}
