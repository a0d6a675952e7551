//! How every host words the data of a report.

use std::fmt;

use crate::{CheckResult, Diagnostic, Fate, Semantics, Severity, TraceEvent, TraceValue, Verdict};

/// Replaces what could move a terminal's cursor, reorder the text around it, or make XML ill-formed.
pub fn printable(text: &str) -> String {
    let neutral = |character: char| match character {
        '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    };
    text.chars().map(neutral).collect()
}

/// A span of model time, which is exact to the microsecond.
pub fn duration(seconds: f64) -> String {
    match (seconds * 1e6).round() {
        0.0 => "0 s".to_owned(),
        micros if micros < 1e3 => format!("{micros} µs"),
        micros if micros < 1e6 => format!("{} ms", micros / 1e3),
        micros => format!("{} s", micros / 1e6),
    }
}

/// `1 state`, `4,342,592 states`.
pub fn counted(count: u64, noun: &str) -> String {
    let mut digits = count.to_string();
    for comma in (1..digits.len().saturating_sub(2)).rev().step_by(3) {
        digits.insert(comma, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `Data(20, true)`, or the bare name without arguments.
pub fn call(signal: &str, arguments: &[TraceValue]) -> String {
    if arguments.is_empty() {
        return signal.to_owned();
    }
    format!("{signal}({})", arguments.iter().map(TraceValue::to_string).collect::<Vec<_>>().join(", "))
}

/// `2 errors`, `1 note`: of the diagnostics that were not accepted.
pub fn diagnostic_counts(diagnostics: &[Diagnostic]) -> Vec<String> {
    let tally = |severity: Severity| {
        let open = diagnostics.iter().filter(|d| d.severity == severity && d.accepted.is_none());
        Some(open.count() as u64).filter(|count| *count > 0).map(|count| counted(count, severity.name()))
    };
    [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(tally).collect()
}

impl CheckResult {
    /// The reason ends with a finding's message, so a host that lists the findings can leave it out.
    pub fn reason_repeats_finding(&self) -> bool {
        self.verdict == Verdict::Violated
            && self.findings.iter().any(|finding| self.reason.ends_with(&finding.message))
    }

    /// The reading under which the verdict was reached, and what that took.
    pub fn effort(&self) -> String {
        format!(
            "{} reading, {} in {:.2} s",
            self.semantics.name(),
            counted(self.states, "state"),
            self.seconds
        )
    }
}

impl TraceEvent {
    /// The lifeline on which it happens.
    pub fn part(&self) -> usize {
        match *self {
            TraceEvent::Send { from: part, .. }
            | TraceEvent::Receive { part, .. }
            | TraceEvent::Transition { part, .. }
            | TraceEvent::Exit { part, .. }
            | TraceEvent::Enter { part, .. }
            | TraceEvent::Action { part, .. }
            | TraceEvent::Change { part, .. }
            | TraceEvent::Decision { part, .. }
            | TraceEvent::Problem { part, .. } => part,
        }
    }

    /// What its part does, as in `sends Start to station`.
    pub fn phrase(&self, lifelines: &[String]) -> String {
        match self {
            TraceEvent::Send { to, signal, arguments, .. } => {
                format!("sends {} to {}", call(signal, arguments), lifeline(lifelines, *to))
            }
            TraceEvent::Receive { event, fate: Fate::Taken, .. } => format!("takes {event}"),
            TraceEvent::Receive { event, fate: Fate::Deferred, .. } => format!("defers {event}"),
            TraceEvent::Receive { event, fate: Fate::Dropped, .. } => format!("drops {event}"),
            TraceEvent::Transition { label, .. } => format!("fires {label}"),
            TraceEvent::Exit { state, .. } => format!("leaves {state}"),
            TraceEvent::Enter { state, .. } => format!("enters {state}"),
            TraceEvent::Action { name, .. } => format!("runs {name}"),
            TraceEvent::Change { name, from: Some(from), to, .. } => format!("{name} {from} → {to}"),
            TraceEvent::Change { name, from: None, to, .. } => format!("{name} = {to}"),
            TraceEvent::Decision { guard, holds, .. } => format!("[{guard}] is decided {holds}"),
            TraceEvent::Problem { message, .. } => message.clone(),
        }
    }
}

/// A trace may come from a saved file, so a position is not trusted.
pub fn lifeline(lifelines: &[String], position: usize) -> &str {
    lifelines.get(position).map_or("?", String::as_str)
}

impl fmt::Display for TraceValue {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TraceValue::Boolean(value) => value.fmt(out),
            TraceValue::Integer(value) => value.fmt(out),
            TraceValue::Real(value) if *value == 0.0 || (1e-6..1e15).contains(&value.abs()) => value.fmt(out),
            TraceValue::Real(value) => write!(out, "{value:e}"),
            TraceValue::Text(value) => value.fmt(out),
        }
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Holds => "holds",
            Verdict::Violated => "violated",
            Verdict::Unknown => "unknown",
        }
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
        }
    }
}

impl Semantics {
    pub fn name(self) -> &'static str {
        match self {
            Semantics::Uml => "uml",
            Semantics::Lockstep => "lockstep",
        }
    }

    pub fn named(name: &str) -> Result<Semantics, String> {
        let known = [Semantics::Uml, Semantics::Lockstep].into_iter().find(|known| known.name() == name);
        known.ok_or_else(|| format!("`{name}` is not a reading: choose uml or lockstep"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_hide_the_error_of_subtraction() {
        let worded = [0.0, 0.000_25, 0.043 - 0.041, 0.3 - 0.1, 31.0, 1.5].map(duration);
        assert_eq!(worded, ["0 s", "250 µs", "2 ms", "200 ms", "31 s", "1.5 s"]);
    }

    #[test]
    fn counts_are_grouped_in_thousands() {
        let worded = [1, 999, 1000, 189_659, 4_342_592].map(|count| counted(count, "state"));
        assert_eq!(worded, ["1 state", "999 states", "1,000 states", "189,659 states", "4,342,592 states"]);
    }

    #[test]
    fn control_characters_are_neutralised() {
        assert_eq!(printable("a\u{1b}[2J\nb\u{202e}é\u{9b}"), "a\u{fffd}[2J b\u{fffd}é\u{fffd}");
    }
}
