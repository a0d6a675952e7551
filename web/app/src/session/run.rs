//! One question's check, and the choice of a result in it.

use statewalk_report::{CheckResult, GeneratedTest, Progress, Trace, Verdict};
use web_sys::AbortController;

use crate::work::Question;

/// Numbers are never used twice, so a late answer to dropped work finds no run.
pub type RunId = u32;

pub struct Run {
    pub id: RunId,
    pub question: Question,
    pub status: Status,
    pub results: Vec<CheckResult>,
    pub tests: Vec<GeneratedTest>,
    pub tests_doubt: Option<String>,
    pub abort: AbortController,
}

pub enum Status {
    /// For the model to load, to be mended, or to be told its system.
    Waiting,
    Running(Progress),
    Stopping,
    Done,
    Refused(String),
    /// Its worker died.
    Crashed(String),
}

/// A result, or one of its findings. Results are told by name, since more may be decided before them.
#[derive(Clone, PartialEq)]
pub struct Choice {
    pub run: RunId,
    pub name: String,
    pub namesakes_before: usize,
    pub finding: Option<usize>,
}

impl Choice {
    /// A result opens at the finding whose run it shows, or else at the first that has one.
    pub fn with_first_trace(self, result: &CheckResult) -> Choice {
        let shows = |trace: &Trace| result.trace.as_ref().is_none_or(|own| own == trace);
        let finding = result.findings.iter().position(|finding| finding.trace.as_ref().is_some_and(shows));
        Choice { finding, ..self }
    }
}

impl Run {
    pub fn is_busy(&self) -> bool {
        matches!(self.status, Status::Running(_) | Status::Stopping)
    }

    pub fn choices(&self) -> impl Iterator<Item = (Choice, &CheckResult)> {
        self.results.iter().enumerate().map(|(position, result)| {
            let namesakes_before = self.results[..position].iter().filter(|r| r.name == result.name).count();
            (Choice { run: self.id, name: result.name.clone(), namesakes_before, finding: None }, result)
        })
    }

    /// The preferred result, or else what a newcomer should see first: a property before a built-in check, and a run before none.
    pub fn most_telling(&self, preferred: Option<&String>) -> Option<Choice> {
        let (choice, result) = self.choices().min_by_key(|(_, result)| {
            (
                Some(&result.name) != preferred,
                result.check.is_some(),
                result.verdict != Verdict::Violated,
                result.trace.is_none(),
            )
        })?;
        Some(choice.with_first_trace(result))
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.abort.abort();
    }
}
