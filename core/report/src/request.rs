//! What a host asks for, and what it hears while it waits.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    /// Any unambiguous tail of a qualified name. Without it the obvious system is taken.
    pub system: Option<String>,
    /// Without any, the model's own properties and the built-in checks are run.
    pub properties: Vec<String>,
    /// Without it, the reading that suits the files.
    pub semantics: Option<Semantics>,
    pub engine: Engine,
    /// Initial values to override, each as `NAME=VALUE`.
    pub set: Vec<String>,
    /// Turns off slicing and every reduction.
    pub no_reduce: bool,
    /// Orthogonal regions run in declaration order, not in every order.
    pub regions_in_order: bool,
    /// Under `lockstep`, a state's transitions beat those inside it.
    pub outer_first: bool,
    /// How many inputs the environment may send before the system is at rest again. One by default.
    pub inputs_pending: Option<u32>,
    /// The environment's inputs, if not the usual ones. They may include [`crate::Environment::other_signals`].
    pub inputs: Option<Vec<String>>,
    /// The whole numbers that an input's argument may be, each as `Signal.argument=MIN..MAX`.
    pub ranges: Vec<String>,
    /// An effect named after a signal sends it to every part that waits for it.
    pub broadcast: bool,
    /// The length of a lockstep cycle, such as `1 ms`.
    pub cycle: Option<String>,
    /// Counts time in ticks, not in zones. The verdicts are the same.
    pub digitise: bool,
    /// For the whole check.
    pub time_limit_seconds: Option<f64>,
    pub memory_limit_megabytes: Option<u32>,
    /// Validation also lists what lies outside the subset of Horváth et al.
    pub subset: bool,
    /// Findings that were reviewed, and no longer count against the model.
    pub accepted: Vec<Acceptance>,
    /// Checks and simulations begin where this trace ends.
    pub from: Option<crate::Trace>,
    /// The report also has runs that together cover every state and transition that can be covered.
    pub generate_tests: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Semantics {
    Uml,
    Lockstep,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    #[default]
    Auto,
    Explicit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acceptance {
    /// A rule's name, or a built-in check's.
    pub rule: String,
    pub element: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// What is being checked now.
    pub task: String,
    pub states: u64,
    pub depth: u32,
    pub memory_bytes: u64,
}

/// What the files hold, for choosing a system.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// The qualified names of all that can be checked, likeliest first.
    pub systems: Vec<String>,
    pub obvious_system: Option<String>,
    /// Those of the systems that are put together for co-simulation.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub architectures: Vec<String>,
}
