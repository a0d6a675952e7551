//! What stands out in a diagram, by key. A page sets these classes on the `[data-key]` groups that it already shows.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::{Outline, Report, Severity, TraceEvent, TraceStep};

/// The built-in checks whose results have [`keys`](crate::CheckResult::keys).
pub const UNREACHABLE_STATES: &str = "unreachable-states";
pub const DEAD_TRANSITIONS: &str = "dead-transitions";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Highlight {
    Active,
    Fired,
    Unreachable,
    Dead,
    /// A rule reports the element, and that was not accepted.
    Error,
    Warning,
}

impl Highlight {
    pub fn class(self) -> &'static str {
        match self {
            Highlight::Active => "active",
            Highlight::Fired => "fired",
            Highlight::Unreachable => "unreachable",
            Highlight::Dead => "dead",
            Highlight::Error => "error",
            Highlight::Warning => "warning",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Highlights(pub BTreeMap<String, Vec<Highlight>>);

impl Highlights {
    /// Adds the states that are active after the step, and the transitions that it fired.
    pub fn with_step(mut self, step: &TraceStep) -> Highlights {
        step.active.iter().for_each(|key| self.add(key, Highlight::Active));
        for event in &step.events {
            if let TraceEvent::Transition { key, .. } = event {
                self.add(key, Highlight::Fired);
            }
        }
        self
    }

    /// Adds what is proved unreachable or dead, and what the rules report.
    pub fn with_report(mut self, outline: &Outline, report: &Report) -> Highlights {
        for result in &report.results {
            let highlight = match result.check.as_deref() {
                Some(UNREACHABLE_STATES) => Highlight::Unreachable,
                Some(DEAD_TRANSITIONS) => Highlight::Dead,
                _ => continue,
            };
            result.keys.iter().for_each(|key| self.add(key, highlight));
        }
        let open = || report.diagnostics.iter().filter(|each| each.accepted.is_none());
        let names = open().flat_map(|each| {
            let id = outline.within.get(&each.element_id).unwrap_or(&each.element_id);
            [id, &each.element].map(|name| (name, each.severity))
        });
        let mut worst: HashMap<&str, Severity> = HashMap::new();
        for (name, severity) in names.filter(|(name, _)| !name.is_empty()) {
            worst.entry(name).and_modify(|worst| *worst = severity.min(*worst)).or_insert(severity);
        }
        for element in outline.elements() {
            let is_instance = outline.is_architecture && element.id.is_empty();
            let name = if is_instance { &element.qualified_name } else { &element.id };
            self.add_severity(&element.key, worst.get(name.as_str()).copied());
        }
        for found in report.loops.iter().filter(|_| outline.is_architecture) {
            if open().any(|each| found.is_reported_by(each)) {
                let severity = if found.definite { Severity::Error } else { Severity::Warning };
                found.keys(outline).into_iter().for_each(|key| self.add_severity(key, Some(severity)));
            }
        }
        self
    }

    fn add_severity(&mut self, key: &str, severity: Option<Severity>) {
        match severity {
            Some(Severity::Error) => self.add(key, Highlight::Error),
            Some(Severity::Warning) => self.add(key, Highlight::Warning),
            Some(Severity::Note) | None => {}
        }
    }

    pub fn of(&self, key: &str) -> &[Highlight] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, key: &str, highlight: Highlight) {
        let held = self.0.entry(key.to_owned()).or_default();
        if !held.contains(&highlight) {
            held.push(highlight);
        }
    }
}
