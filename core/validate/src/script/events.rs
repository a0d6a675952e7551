//! Triggers and durations, in machines and activities alike.

use statewalk_model::*;

use super::{is_constant, number};
use crate::check::{Check, quote};

const MICROS_PER_MILLISECOND: i64 = 1000;

impl Check<'_> {
    /// Repeats are folded under `holder`, and `place` names the transition or action.
    pub fn trigger(&self, holder: ElementId, trigger: &Trigger, place: impl Fn() -> String) {
        let element = trigger.element;
        self.trigger_ports(trigger);
        match &trigger.event {
            Event::Unspecified => self.fold(
                "event-without-signal",
                holder,
                "Triggers that name no signal, and so never fire",
                element,
                place(),
            ),
            Event::After(duration) => self.duration(holder, element, duration),
            Event::At(time) => {
                self.duration(holder, element, time);
                self.fold(
                    "absolute-time",
                    holder,
                    "Time events that count from the start of the system, not from entry",
                    element,
                    place(),
                );
            }
            Event::Change(Source { text, parsed: Ok(condition) }) if is_constant(condition) => {
                self.report(
                    "constant-change-event",
                    element,
                    format!("{} never changes, so this trigger never fires.", quote(text)),
                );
            }
            Event::Change(condition) => self.condition_source(element, condition),
            _ => {}
        }
    }

    pub fn duration(&self, holder: ElementId, element: ElementId, source: &Source<Duration>) {
        let Ok(duration) = &source.parsed else { return };
        let amount = number(&duration.amount);
        if amount.is_some_and(|amount| amount < 0.0) {
            self.report(
                "negative-duration",
                element,
                format!("{} is less than no time.", quote(&source.text)),
            );
        } else if duration.unit_micros.or(self.model.time_unit_micros).is_none() && amount != Some(0.0) {
            self.fold(
                "duration-without-unit",
                holder,
                "Durations with no unit, read as milliseconds",
                element,
                quote(&source.text),
            );
        }
    }

    /// The length of a duration that is a plain number.
    pub fn micros(&self, source: &Source<Duration>) -> Option<f64> {
        let duration = source.parsed.as_ref().ok()?;
        let unit = duration.unit_micros.or(self.model.time_unit_micros).unwrap_or(MICROS_PER_MILLISECOND);
        Some((number(&duration.amount)? * unit as f64).round())
    }
}
