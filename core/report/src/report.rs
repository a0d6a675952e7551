//! The answer to a request.

use serde::{Deserialize, Serialize};

use crate::{Semantics, Trace};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub environment: Option<Environment>,
    pub diagnostics: Vec<Diagnostic>,
    pub results: Vec<CheckResult>,
    #[serde(default)]
    pub loops: Vec<crate::architecture::Loop>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub architectures: Vec<crate::architecture::Architecture>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<crate::GeneratedTest>,
    /// Why the tests may leave out something that a run can cover.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests_doubt: Option<String>,
}

/// What every verdict in the report assumes of the world outside the system.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Environment {
    /// When inputs may come, in a sentence.
    pub description: String,
    pub inputs: Vec<String>,
    /// Guards that the environment decides each time.
    pub decisions: Vec<String>,
    /// Signals that a part waits for and that are not inputs, but can be made so.
    #[serde(default)]
    pub other_signals: Vec<String>,
    /// The inputs' numeric arguments, as `Signal.argument`. Each can be given a range.
    #[serde(default)]
    pub arguments: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    pub rule: String,
    pub severity: Severity,
    pub message: String,
    /// The qualified name.
    pub element: String,
    /// The element's id in the file.
    pub element_id: String,
    pub fix: String,
    /// The reason for which it was accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    /// Where the element is written, in a file that is edited as text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

/// A stretch of text, as an editor counts: from one, in UTF-16 units.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The file's name, or the text of a typed property.
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub length: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CheckResult {
    /// The property as typed, its name in the model, or the title of a built-in check.
    pub name: String,
    /// The stable name of a built-in check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub check: Option<String>,
    pub verdict: Verdict,
    pub reason: String,
    pub semantics: Semantics,
    pub engine: String,
    /// How many states the search that gave the verdict had stored.
    pub states: u64,
    /// What the states took in memory.
    pub memory_bytes: u64,
    /// The search alone.
    pub seconds: f64,
    /// Seconds of model time, for `earliest` and `latest`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// What a built-in check found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// The outline's keys of the states that are proved unreachable, or of the transitions proved dead.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keys: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Holds,
    Violated,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// A note does not make its check violated.
    pub severity: Severity,
    pub message: String,
    /// The qualified name.
    pub element: String,
    /// What follows from this finding, and is not reported again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub consequences: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trace: Option<Trace>,
    /// The reason for which it was accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
}
