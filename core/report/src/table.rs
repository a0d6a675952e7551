//! A trace as a table: a row for each step, and a column for each part's states and for each value.

use std::collections::{BTreeMap, BTreeSet};

use crate::filter::Owners;
use crate::wording::lifeline;
use crate::{Trace, TraceEvent, TraceValue};

/// Holds only changes, so any row of a long trace is quick to make.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// By lifeline: its states, then its values.
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// A lifeline's name over its states; a value's path.
    pub name: String,
    pub is_states: bool,
    /// The steps at which it changes, in order, and what it becomes. Active states are joined by commas.
    pub changes: Vec<(usize, TraceValue)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row<'a> {
    pub time: f64,
    /// What happened, without what the cells show: `station sends Start to spacecraft`.
    pub events: Vec<String>,
    /// One for each column.
    pub cells: Vec<Cell<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell<'a> {
    pub value: Option<&'a TraceValue>,
    /// By this step. Nothing is changed in the first.
    pub changed: bool,
}

impl Table {
    pub fn new(trace: &Trace) -> Table {
        let owners = Owners::new(trace);
        let owner = |path: &str| owners.of(path).unwrap_or(trace.lifelines.len());
        let with_states: BTreeSet<usize> =
            trace.steps.iter().flat_map(|step| &step.states).map(|path| owner(path)).collect();
        let mut changes: BTreeMap<_, Vec<(usize, TraceValue)>> = BTreeMap::new();
        let mut record = |column, step: usize, value: TraceValue| {
            let changes = changes.entry(column).or_default();
            if changes.last().is_none_or(|(_, last)| *last != value) {
                changes.push((step, value));
            }
        };
        for (position, step) in trace.steps.iter().enumerate() {
            if position == 0 || step.states != trace.steps[position - 1].states {
                let mut active: BTreeMap<usize, Vec<&str>> =
                    with_states.iter().map(|&part| (part, Vec::new())).collect();
                for path in &step.states {
                    let part = owner(path);
                    active.entry(part).or_default().push(within(path, lifeline(&trace.lifelines, part)));
                }
                for (part, states) in active {
                    record((part, None), position, TraceValue::Text(states.join(", ")));
                }
            }
            for (path, value) in &step.values {
                record((owner(path), Some(path.as_str())), position, value.clone());
            }
        }
        let column = |((part, path), changes): ((usize, Option<&str>), _)| Column {
            name: path.or(trace.lifelines.get(part).map(String::as_str)).unwrap_or("states").to_owned(),
            is_states: path.is_none(),
            changes,
        };
        Table { columns: changes.into_iter().map(column).collect() }
    }

    /// `None` past the last step. Takes the trace that the table was made from.
    pub fn row(&self, trace: &Trace, step: usize) -> Option<Row<'_>> {
        let taken = trace.steps.get(step)?;
        let is_told = |event: &&TraceEvent| {
            !matches!(event, TraceEvent::Enter { .. } | TraceEvent::Exit { .. } | TraceEvent::Change { .. })
        };
        let tell = |event: &TraceEvent| {
            format!("{} {}", lifeline(&trace.lifelines, event.part()), event.phrase(&trace.lifelines))
        };
        Some(Row {
            time: taken.time,
            events: taken.events.iter().filter(is_told).map(tell).collect(),
            cells: self.columns.iter().map(|column| column.at(step)).collect(),
        })
    }
}

impl Column {
    pub fn at(&self, step: usize) -> Cell<'_> {
        let latest = self.changes[..self.changes.partition_point(|(at, _)| *at <= step)].last();
        Cell {
            value: latest.map(|(_, value)| value),
            changed: step > 0 && latest.is_some_and(|(at, _)| *at == step),
        }
    }
}

/// The path without its part, which the column already names.
pub(crate) fn within<'a>(path: &'a str, part: &str) -> &'a str {
    path.strip_prefix(part).and_then(|rest| rest.strip_prefix('.')).unwrap_or(path)
}
