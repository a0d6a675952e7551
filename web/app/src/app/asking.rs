//! The work that a session gives to its verifier.

use statewalk_report::{Progress, Request, SimulatorCommand, Trace, Watched};
use web_sys::AbortController;
use yew::html::Scope;

use super::App;
use crate::session::{Change, Run, Status, Walk};
use crate::shared::Shared;
use crate::work::{Question, Work};

impl App {
    /// After a change of the model or the settings, nothing that was answered before stands.
    pub(super) fn ask_again(&mut self, link: &Scope<App>) {
        if let Some(work) = self.session.as_ref().map(|session| session.work()) {
            self.ask_all(link, work);
        }
    }

    pub(super) fn ask_all(&mut self, link: &Scope<App>, mut work: Work) {
        let epoch = self.next_id();
        let Some(session) = &mut self.session else { return };
        session.forget_answers(epoch);
        if work.questions.is_empty() {
            work.questions.push(Question::Own);
        }
        let is_ready = session.is_ready();
        for (position, question) in work.questions.into_iter().enumerate() {
            self.start(link, question, position == work.followed && work.trace.is_none());
        }
        match work.trace {
            _ if work.is_simulating => self.simulate(link, work.trace, work.step),
            Some(trace) => self.replay(link, "The saved run".to_owned(), trace, work.step),
            None => {}
        }
        let Some(session) = self.session.as_ref().filter(|_| is_ready) else { return };
        let (verifier, request) = (session.verifier.clone(), session.request());
        // Where there is no outline, the checks say why.
        link.send_future(async move { Change::Outlined(epoch, verifier.outline(&request).await.ok()) });
    }

    /// A question that is asked again takes the place of its last run.
    pub(super) fn start(&mut self, link: &Scope<App>, question: Question, follow: bool) {
        let id = self.next_id();
        let Some(session) = &mut self.session else { return };
        if let Some(spent) = session.runs.iter().find(|run| run.question == question).map(|run| run.id) {
            session.remove(spent);
        }
        let (request, plain) = (question.request(&session.settings), session.request());
        let abort = AbortController::new().expect("every browser with WebAssembly has one");
        let (signal, is_ready) = (abort.signal(), session.is_ready());
        let status = if is_ready { Status::Running(Progress::default()) } else { Status::Waiting };
        session.runs.push(Run {
            id,
            question,
            status,
            results: Vec::new(),
            tests: Vec::new(),
            tests_doubt: None,
            abort,
        });
        if follow {
            session.following = Some(id);
        }
        if !session.is_loaded() {
            return;
        }
        let (verifier, link) = (session.verifier.clone(), link.clone());
        yew::platform::spawn_local(async move {
            let on_progress = link.callback(move |progress| Change::Progressed(id, progress));
            let on_report = link.callback(move |report| Change::Reported(id, report));
            let mut is_checked = false;
            if is_ready {
                let outcome = verifier.check(&request, signal, on_progress, on_report).await;
                is_checked = !outcome.as_ref().is_err_and(|failure| failure.is_refusal);
                link.send_message(Change::Finished(id, outcome));
            }
            // What keeps a model from being checked is often among its diagnostics.
            if !is_checked && let Ok(report) = verifier.validate(&plain).await {
                link.send_message(Change::Reported(id, report));
            }
        });
    }

    pub(super) fn simulate(&mut self, link: &Scope<App>, from: Option<Trace>, step: Option<usize>) {
        let id = self.next_id();
        let Some(session) = &mut self.session else { return };
        let from = from.filter(|trace| !trace.steps.is_empty());
        session.awaited = Some(Walk { id, trace: from.clone().map(Shared::new), is_simulation: true, step });
        let (verifier, request) = (session.verifier.clone(), Request { from, ..session.request() });
        if session.is_ready() {
            link.send_future(async move {
                Change::Walked(id, verifier.simulator(&request).await.map(Into::into))
            });
        }
    }

    /// An option is named by its position, so no command is taken until the last one's outcome is shown.
    pub(super) fn obey(&mut self, link: &Scope<App>, command: SimulatorCommand) {
        let id = self.next_id();
        let Some(session) = self.session.as_mut().filter(|session| session.awaited.is_none()) else { return };
        let trace = session.simulator.as_ref().map(|view| Shared::new(view.trace.clone()));
        session.awaited = Some(Walk { id, trace, is_simulation: true, step: None });
        let verifier = session.verifier.clone();
        link.send_future(async move { Change::Walked(id, verifier.obey(&command).await.map(Into::into)) });
    }

    pub(super) fn replay(&mut self, link: &Scope<App>, title: String, trace: Trace, step: Option<usize>) {
        let id = self.next_id();
        let Some(session) = &mut self.session else { return };
        let trace = Shared::new(trace);
        session.awaited = Some(Walk { id, trace: Some(trace.clone()), is_simulation: false, step });
        let (verifier, request) = (session.verifier.clone(), session.request());
        if session.is_ready() {
            link.send_future(async move {
                Change::Walked(
                    id,
                    verifier.replay(&request, &trace).await.map(|replay| (title, replay).into()),
                )
            });
        }
    }

    /// Asks for the watches' values along the shown run, unless that has been done.
    pub(super) fn watch(&mut self, link: &Scope<App>) {
        let Some(session) = &mut self.session else { return };
        let Some(shown) = session.shown.as_mut().filter(|shown| shown.asked != session.watches) else {
            return;
        };
        shown.asked = session.watches.clone();
        let Some(trace) = shown.trace.clone() else { return };
        let (verifier, request, watches) =
            (session.verifier.clone(), session.request(), session.watches.clone());
        link.send_future(async move {
            let watched = verifier.watch(&request, &trace, watches.clone()).await.unwrap_or_else(|failure| {
                let failed = |expression| Watched {
                    expression,
                    values: Vec::new(),
                    error: Some(failure.message.clone()),
                };
                watches.into_iter().map(failed).collect()
            });
            Change::Watched(trace, watched)
        });
    }
}
