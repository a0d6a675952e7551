//! Following one run: by hand in the simulator, or along a saved trace.

use serde::{Deserialize, Serialize};

use crate::{Trace, TraceValue};

/// What a simulator can be told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
pub enum SimulatorCommand {
    /// Takes the option at this position in the last view.
    Take {
        option: usize,
    },
    /// Lets time pass, but not beyond the next deadline.
    Wait {
        seconds: f64,
    },
    /// Lets the parts go on while only one step is possible, and no input is.
    Settle,
    /// Goes back until the trace has this many steps. With none, a start can be chosen anew.
    Rewind {
        steps: usize,
    },
    /// Takes back the last command that added to the run.
    Undo,
    Random {
        steps: usize,
        seed: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SimulatorView {
    pub trace: Trace,
    /// All that can happen now. Empty once the run has ended in a problem.
    pub options: Vec<SimulatorOption>,
    /// Whether there were too many options to list.
    pub has_more_options: bool,
    pub can_wait: bool,
    /// Seconds until a timer is due or an action may end.
    pub next_event: Option<f64>,
    /// Seconds until something must happen.
    pub deadline: Option<f64>,
    /// Where the model departs from the trace that the simulator was started from.
    pub departure: Option<Departure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SimulatorOption {
    pub label: String,
    /// The lifeline that acts: the environment for an input.
    pub part: usize,
}

/// A saved trace on today's model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    /// As far as the model follows it.
    pub trace: Trace,
    pub departure: Option<Departure>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Departure {
    /// The position of the saved step that the model cannot take.
    pub step: usize,
    pub reason: String,
}

/// An expression's value at each step of a trace, or why it has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Watched {
    pub expression: String,
    /// `None` where the value is not known.
    pub values: Vec<Option<TraceValue>>,
    pub error: Option<String>,
}

/// A run that covers states and transitions which no earlier test of the set does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GeneratedTest {
    pub covers: Vec<String>,
    pub trace: Trace,
}
