//! The run that the views show, and where it came from.

use statewalk_report::{Departure, Filter, Trace, TraceValue, Watched};

use crate::session::{Choice, RunId};
use crate::shared::Shared;

#[derive(Clone, PartialEq)]
pub enum Source {
    Result(Choice),
    Simulator,
    /// Replayed from a file or a link.
    Saved {
        title: String,
        original: Shared<Trace>,
        departure: Option<Departure>,
    },
    /// By position among the run's generated tests.
    Test(RunId, usize),
}

pub struct Shown {
    pub source: Source,
    pub trace: Option<Shared<Trace>>,
    /// The trace after the filter, with each watch as a value.
    pub viewed: Option<Shared<Trace>>,
    pub step: usize,
    pub watched: Vec<Watched>,
    /// The watches that the verifier was last asked about.
    pub asked: Vec<String>,
}

impl Shown {
    /// At the last step, which is the one that answers the question.
    pub fn new(source: Source, trace: Option<Trace>, filter: &Filter) -> Shown {
        let trace = trace.filter(|trace| !trace.steps.is_empty()).map(Shared::new);
        let step = trace.as_ref().map_or(0, |trace| trace.steps.len() - 1);
        let mut shown = Shown { source, trace, viewed: None, step, watched: Vec::new(), asked: Vec::new() };
        shown.view_through(filter);
        shown
    }

    pub fn choice(&self) -> Option<&Choice> {
        if let Source::Result(choice) = &self.source { Some(choice) } else { None }
    }

    pub fn run(&self) -> Option<RunId> {
        match self.source {
            Source::Result(Choice { run, .. }) | Source::Test(run, _) => Some(run),
            Source::Simulator | Source::Saved { .. } => None,
        }
    }

    pub fn go_to(&mut self, step: usize) {
        self.step = step.min(self.trace.as_ref().map_or(0, |trace| trace.steps.len() - 1));
    }

    /// The run as far as the chosen step.
    pub fn so_far(&self) -> Option<Trace> {
        let mut trace = Trace::clone(self.trace.as_ref()?);
        trace.steps.truncate(self.step + 1);
        Some(Trace { shortest: false, loop_start: None, conclusion: Vec::new(), ..trace })
    }

    pub fn view_through(&mut self, filter: &Filter) {
        let Some(trace) = &self.trace else { return };
        if self.watched.is_empty() && *filter == Filter::default() {
            self.viewed = Some(trace.clone());
            return;
        }
        let mut viewed = filter.apply(trace);
        for watched in self.watched.iter().filter(|watched| watched.error.is_none()) {
            let mut last = None;
            for (step, value) in viewed.steps.iter_mut().zip(&watched.values) {
                if last.replace(value) != Some(value) {
                    let value = value.clone().unwrap_or(TraceValue::Text("unknown".to_owned()));
                    step.values.insert(format!("({})", watched.expression), value);
                }
            }
        }
        self.viewed = Some(Shared::new(viewed));
    }
}
