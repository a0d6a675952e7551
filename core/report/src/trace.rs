//! A run in the model's own terms.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The version of the trace format.
pub const TRACE_VERSION: u32 = 1;

/// The position of the environment among a trace's lifelines.
pub const ENVIRONMENT: usize = 0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    pub version: u32,
    /// No run with fewer steps shows the same.
    pub shortest: bool,
    /// The environment, then each part that has a behaviour or values, by dotted path.
    pub lifelines: Vec<String>,
    /// The lifeline of each state and value that the steps name.
    #[serde(default)]
    pub owners: BTreeMap<String, usize>,
    /// The first is the initial state. Under `lockstep` each further one is a cycle.
    pub steps: Vec<TraceStep>,
    /// The steps from this one on repeat for ever. Equal to their count, nothing more ever happens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loop_start: Option<usize>,
    /// What the last step shows: the parts of the property that came true, with their values.
    pub conclusion: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TraceStep {
    /// Seconds since the start. A step later than the one before it follows a wait.
    pub time: f64,
    /// In the order in which they happened.
    pub events: Vec<TraceEvent>,
    /// Every state that is active after the step, outer ones first, as a property would name it.
    pub states: Vec<String>,
    /// The keys of the active states in the outline.
    #[serde(default)]
    pub active: Vec<String>,
    /// The values that the step changed, by dotted path. The first step has them all.
    pub values: BTreeMap<String, TraceValue>,
}

/// `part`, `from` and `to` are positions among the lifelines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum TraceEvent {
    /// A signal leaves; one that leaves the system goes to the environment.
    Send {
        from: usize,
        to: usize,
        signal: String,
        arguments: Vec<TraceValue>,
    },
    /// A part takes up an event: a signal, `after 2 ms`, `when battery < 80`.
    Receive {
        part: usize,
        event: String,
        fate: Fate,
    },
    Transition {
        part: usize,
        label: String,
        /// Its key in the outline.
        #[serde(default)]
        key: String,
    },
    Exit {
        part: usize,
        state: String,
    },
    Enter {
        part: usize,
        state: String,
    },
    /// A named action or behaviour ran.
    Action {
        part: usize,
        name: String,
    },
    /// The net change of one of the part's own values over the step. `from` is absent at the start.
    Change {
        part: usize,
        name: String,
        from: Option<TraceValue>,
        to: TraceValue,
    },
    /// The environment decided a guard.
    Decision {
        part: usize,
        guard: String,
        holds: bool,
    },
    /// The run ends here: an error, or something that cannot be known.
    Problem {
        part: usize,
        message: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Taken,
    Deferred,
    Dropped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum TraceValue {
    Boolean(bool),
    Integer(i64),
    Real(f64),
    /// An enumeration literal or a string.
    Text(String),
}
