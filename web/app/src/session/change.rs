//! What a worker or the user says of a session, and what becomes of it.

use statewalk_report::{Highlights, Outline, Progress, Replay, Report, SimulatorView, Trace, Watched};

use super::{Choice, Run, RunId, Session, Status};
use crate::lookup;
use crate::shared::Shared;
use crate::shown::Source;
use crate::verifier::Failure;
use crate::work::Question;

pub enum Change {
    Progressed(RunId, Progress),
    Reported(RunId, Report),
    Finished(RunId, Result<Report, Failure>),
    /// In this epoch.
    Outlined(RunId, Option<Outline>),
    Walked(RunId, Result<Walked, Failure>),
    Watched(Shared<Trace>, Vec<Watched>),
    Stop(RunId),
    Remove(RunId),
    Choose(Choice),
    Step(usize),
    /// Changes what is kept of the session.
    Edit(Box<dyn FnOnce(&mut Session)>),
    /// Changes only what is looked at.
    Look(Box<dyn FnOnce(&mut Session)>),
}

pub enum Walked {
    Simulated(SimulatorView),
    /// With its title.
    Replayed(String, Replay),
}

impl From<SimulatorView> for Walked {
    fn from(view: SimulatorView) -> Walked {
        Walked::Simulated(view)
    }
}

impl From<(String, Replay)> for Walked {
    fn from((title, replay): (String, Replay)) -> Walked {
        Walked::Replayed(title, replay)
    }
}

impl Session {
    /// An error is for the user.
    pub fn apply(&mut self, change: Change) -> Result<(), String> {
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
                    Err(failure) if failure.is_refusal => Status::Refused(failure.message),
                    Err(failure) => Status::Crashed(failure.message),
                };
                if let Some(run) = self.run_mut(id) {
                    run.status = status;
                }
            }
            Change::Outlined(epoch, outline) if epoch == self.epoch => self.take_outline(outline),
            Change::Outlined(..) => {}
            Change::Walked(id, walked) => return self.take_walk(id, walked),
            Change::Watched(trace, watched) => {
                if let Some(shown) = self.shown.as_mut().filter(|shown| shown.trace == Some(trace)) {
                    shown.watched = watched;
                    shown.view_through(&self.filter);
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
                (self.following, self.preferred) = (None, Some(choice.name.clone()));
                self.choose(choice);
            }
            Change::Step(step) => {
                self.following = None;
                self.shown.iter_mut().for_each(|shown| shown.go_to(step));
            }
            Change::Edit(edit) | Change::Look(edit) => edit(self),
        }
        Ok(())
    }

    fn run_mut(&mut self, id: RunId) -> Option<&mut Run> {
        self.runs.iter_mut().find(|run| run.id == id)
    }

    fn choose(&mut self, choice: Choice) {
        let Some(result) = self.result(&choice) else { return };
        let trace = match choice.finding {
            Some(finding) => result.findings.get(finding).and_then(|finding| finding.trace.clone()),
            None => result.trace.clone(),
        };
        self.show(Source::Result(choice), trace);
    }

    pub fn choose_test(&mut self, run: RunId, position: usize) {
        if let Some(test) = self.run(run).and_then(|run| run.tests.get(position)) {
            self.show(Source::Test(run, position), Some(test.trace.clone()));
            self.following = None;
        }
    }

    fn take_report(&mut self, id: RunId, report: Report) {
        let Some(run) = self.runs.iter_mut().find(|run| run.id == id) else { return };
        match &run.question {
            Question::Tests => (run.tests, run.tests_doubt) = (report.tests, report.tests_doubt),
            Question::Own => run.results = report.results,
            Question::Property { .. } => {
                run.results = report.results;
                run.results.iter_mut().for_each(|result| result.name = run.question.title());
            }
        }
        let most_telling = run.most_telling(self.preferred.as_ref());
        if !report.architectures.is_empty() {
            self.context.environment = None;
        }
        if let Some(environment) = report.environment {
            let offered = &mut self.context.offered_inputs;
            if self.settings.inputs.is_none() {
                offered.clear();
            }
            for name in &environment.inputs {
                if !offered.contains(name) {
                    offered.push(name.clone());
                }
            }
            self.context.environment = Some(environment);
        }
        (self.context.loops, self.context.architectures) = (report.loops, report.architectures);
        self.context.system = report.system;
        self.context.diagnostics = Some(report.diagnostics);
        self.mark();

        if self.following == Some(id) {
            let shown = self.shown.as_ref().and_then(|shown| shown.choice());
            match most_telling {
                Some(choice) if shown != Some(&choice) => self.choose(choice),
                Some(_) => {}
                None => self.choose_test(id, 0),
            }
        }
    }

    /// Keys and positions mean something else in another outline.
    fn take_outline(&mut self, outline: Option<Outline>) {
        if self.outline.as_deref() != outline.as_ref() {
            self.keys = outline.as_ref().map(lookup::keys).unwrap_or_default();
            self.outline = outline.map(Shared::new);
            (self.focus.key, self.focus.diagram) = (None, None);
        }
        self.mark();
    }

    fn mark(&mut self) {
        if let Some(outline) = &self.outline {
            let keyed = self.results().filter(|result| !result.keys.is_empty());
            let diagnostics = self.context.diagnostics.clone().unwrap_or_default();
            let loops = self.context.loops.clone();
            let report =
                Report { diagnostics, loops, results: keyed.cloned().collect(), ..Report::default() };
            self.marks = Shared::new(Highlights::default().with_report(outline, &report));
        }
    }

    fn take_walk(&mut self, id: RunId, walked: Result<Walked, Failure>) -> Result<(), String> {
        let Some(walk) = self.awaited.take_if(|walk| walk.id == id) else { return Ok(()) };
        match (
            walked.map_err(|failure| format!("The run cannot be followed: {}", failure.message))?,
            walk.trace,
        ) {
            (Walked::Simulated(view), _) => {
                self.show(Source::Simulator, Some(view.trace.clone()));
                self.simulator = Some(view);
            }
            (Walked::Replayed(title, Replay { trace, departure }), Some(original)) => {
                self.show(Source::Saved { title, original, departure }, Some(trace));
            }
            (Walked::Replayed(..), None) => {}
        }
        self.following = None;
        self.shown.iter_mut().zip(walk.step).for_each(|(shown, step)| shown.go_to(step));
        Ok(())
    }
}
