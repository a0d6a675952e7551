//! An open model with its checks and what is chosen among them. Nothing here starts any work.

use std::rc::Rc;

use statewalk_report::{
    CheckResult, Diagnostic, Environment, Overview, Progress, Report, Request, Trace, Verdict,
};
use web_sys::{AbortController, File};

use crate::verifier::{Failure, Verifier};

/// Numbers are never used twice, so a late answer to dropped work finds no run.
pub type RunId = u32;

pub struct Session {
    pub id: RunId,
    pub files: Vec<File>,
    pub verifier: Rc<Verifier>,
    pub overview: Overview,
    /// What every run asks for, but for its property.
    pub settings: Request,
    pub runs: Vec<Run>,
    pub context: Context,
    pub shown: Option<Shown>,
    /// The run whose results are shown as they come, until the user chooses.
    pub following: Option<RunId>,
}

/// What the reports say of the model under the present settings.
#[derive(Default)]
pub struct Context {
    pub system: Option<String>,
    pub environment: Option<Environment>,
    /// The inputs before any were left out.
    pub offered_inputs: Vec<String>,
    pub diagnostics: Option<Vec<Diagnostic>>,
}

pub struct Run {
    pub id: RunId,
    /// Without one, the model's own properties and the built-in checks.
    pub property: Option<String>,
    pub status: Status,
    pub results: Vec<CheckResult>,
    pub abort: AbortController,
}

pub enum Status {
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

pub struct Shown {
    pub choice: Choice,
    pub trace: Option<Rc<Trace>>,
    pub step: usize,
}

/// What a worker or the user says of the session's runs.
pub enum Change {
    Progressed(RunId, Progress),
    Reported(RunId, Report),
    Finished(RunId, Result<Report, Failure>),
    Stop(RunId),
    Remove(RunId),
    Choose(Choice),
    Step(usize),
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
    pub fn choices(&self) -> impl Iterator<Item = (Choice, &CheckResult)> {
        self.results.iter().enumerate().map(|(position, result)| {
            let namesakes_before = self.results[..position].iter().filter(|r| r.name == result.name).count();
            (Choice { run: self.id, name: result.name.clone(), namesakes_before, finding: None }, result)
        })
    }

    /// What a newcomer should see first: a property before a built-in check, and a run before none.
    fn most_telling(&self) -> Option<Choice> {
        let (choice, result) = self.choices().min_by_key(|(_, result)| {
            (result.check.is_some(), result.verdict != Verdict::Violated, result.trace.is_none())
        })?;
        Some(choice.with_first_trace(result))
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.abort.abort();
    }
}

impl Session {
    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Progressed(id, progress) => {
                if let Some(Run { status: Status::Running(known), .. }) = self.run_mut(id) {
                    *known = progress;
                }
            }
            Change::Reported(id, report) => self.take_report(id, report),
            Change::Finished(id, outcome) => {
                let status = match outcome {
                    Ok(report) => {
                        self.take_report(id, report);
                        Status::Done
                    }
                    Err(Failure::Refused(cause)) => Status::Refused(cause),
                    Err(Failure::Crashed(cause)) => Status::Crashed(cause),
                };
                if let Some(run) = self.run_mut(id) {
                    run.status = status;
                }
            }
            Change::Stop(id) => {
                if let Some(run) = self.run_mut(id).filter(|run| matches!(run.status, Status::Running(_))) {
                    run.status = Status::Stopping;
                    run.abort.abort();
                }
            }
            Change::Remove(id) => self.remove(id),
            Change::Choose(choice) => {
                self.following = None;
                self.show(choice);
            }
            Change::Step(step) => {
                self.following = None;
                self.shown.iter_mut().for_each(|shown| shown.step = step);
            }
        }
    }

    fn run_mut(&mut self, id: RunId) -> Option<&mut Run> {
        self.runs.iter_mut().find(|run| run.id == id)
    }

    pub fn result(&self, choice: &Choice) -> Option<&CheckResult> {
        let run = self.runs.iter().find(|run| run.id == choice.run)?;
        run.results.iter().filter(|result| result.name == choice.name).nth(choice.namesakes_before)
    }

    /// Several systems could be meant, and none was named.
    pub fn needs_system(&self) -> bool {
        self.settings.system.is_none()
            && self.overview.obvious_system.is_none()
            && self.overview.systems.len() > 1
    }

    /// Shows the last step, which is the one that answers the question.
    fn show(&mut self, choice: Choice) {
        let Some(result) = self.result(&choice) else { return };
        let trace = match choice.finding {
            Some(finding) => result.findings.get(finding).and_then(|finding| finding.trace.as_ref()),
            None => result.trace.as_ref(),
        };
        let step = trace.map_or(0, |trace| trace.steps.len().saturating_sub(1));
        self.shown = Some(Shown { trace: trace.cloned().map(Rc::new), step, choice });
    }

    fn take_report(&mut self, id: RunId, report: Report) {
        let Some(run) = self.run_mut(id) else { return };
        run.results = report.results;
        let most_telling = run.most_telling();
        if let (Some(environment), None) = (&report.environment, &self.settings.inputs) {
            self.context.offered_inputs = environment.inputs.clone();
        }
        self.context.system = report.system;
        self.context.environment = report.environment.or(self.context.environment.take());
        self.context.diagnostics = Some(report.diagnostics);

        let is_news = |choice: &Choice| self.shown.as_ref().is_none_or(|shown| shown.choice != *choice);
        if let Some(choice) = most_telling.filter(|choice| self.following == Some(id) && is_news(choice)) {
            self.show(choice);
        }
    }

    pub fn remove(&mut self, id: RunId) {
        self.runs.retain(|run| run.id != id);
        self.shown.take_if(|shown| shown.choice.run == id);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.verifier.close();
    }
}
