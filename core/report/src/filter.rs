//! Which lifelines and signals the views of a trace leave out.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use crate::{ENVIRONMENT, Trace, TraceEvent, TraceStep};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    /// By name. The environment keeps its lifeline, but loses its signals.
    pub hidden_lifelines: BTreeSet<String>,
    pub hidden_signals: BTreeSet<String>,
}

impl Filter {
    /// The trace for every view and export to show. It has the same steps, so their numbers still hold.
    pub fn apply(&self, trace: &Trace) -> Trace {
        let is_shown: Vec<bool> =
            trace.lifelines.iter().map(|name| !self.hidden_lifelines.contains(name)).collect();
        let kept: Vec<usize> =
            (0..is_shown.len()).filter(|&part| part == ENVIRONMENT || is_shown[part]).collect();
        let moved = |part: usize| kept.binary_search(&part).ok().filter(|_| is_shown[part]);
        let owners = Owners::new(trace);
        let shows = |path: &&String| owners.of(path).is_none_or(|part| is_shown[part]);
        let event = |event: &TraceEvent| {
            let mut event = event.clone();
            match &mut event {
                TraceEvent::Send { signal, .. } | TraceEvent::Receive { event: signal, .. }
                    if self.hidden_signals.contains(signal) =>
                {
                    return None;
                }
                TraceEvent::Send { to, .. } => *to = moved(*to)?,
                _ => {}
            }
            *event.part_mut() = moved(event.part())?;
            Some(event)
        };
        let step = |step: &TraceStep| {
            let mut step = step.clone();
            step.events = step.events.iter().filter_map(event).collect();
            step.states.retain(|path| shows(&path));
            step.values.retain(|path, _| shows(&path));
            step
        };
        Trace {
            lifelines: kept.iter().map(|&part| trace.lifelines[part].clone()).collect(),
            steps: trace.steps.iter().map(step).collect(),
            owners: trace
                .owners
                .iter()
                .filter_map(|(path, &part)| Some((path.clone(), moved(part)?)))
                .collect(),
            ..trace.clone()
        }
    }
}

/// The lifeline of each state and value. A trace may come from a saved file, so positions are not trusted.
pub(crate) struct Owners<'a>(HashMap<&'a str, usize>);

impl<'a> Owners<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        let known = trace.owners.iter().filter(|(_, part)| **part < trace.lifelines.len());
        Owners(known.map(|(path, part)| (path.as_str(), *part)).collect())
    }

    pub fn of(&self, path: &str) -> Option<usize> {
        self.0.get(path).copied()
    }
}

impl Trace {
    /// The names of all that is sent, in alphabetical order: what a filter can hide.
    pub fn signals(&self) -> BTreeSet<&str> {
        let events = self.steps.iter().flat_map(|step| &step.events);
        events
            .filter_map(|event| {
                if let TraceEvent::Send { signal, .. } = event { Some(signal.as_str()) } else { None }
            })
            .collect()
    }
}

impl TraceEvent {
    fn part_mut(&mut self) -> &mut usize {
        let (TraceEvent::Send { from: part, .. }
        | TraceEvent::Receive { part, .. }
        | TraceEvent::Transition { part, .. }
        | TraceEvent::Exit { part, .. }
        | TraceEvent::Enter { part, .. }
        | TraceEvent::Action { part, .. }
        | TraceEvent::Change { part, .. }
        | TraceEvent::Decision { part, .. }
        | TraceEvent::Problem { part, .. }) = self;
        part
    }
}
