//! An open model with its checks and what is chosen among them. Nothing here starts any work.

mod change;
mod run;

use std::collections::HashMap;
use std::rc::Rc;

use statewalk_drawing::View;
use statewalk_report::architecture::{Architecture, Loop};
use statewalk_report::{
    CheckResult, Diagnostic, Environment, Filter, Highlights, Outline, Overview, Place, Report, Request,
    SimulatorView, Trace,
};
use web_sys::File;

use crate::browser::{self, Link};
use crate::builder::Builder;
use crate::lookup;
use crate::shared::Shared;
use crate::shown::{Shown, Source};
use crate::verifier::{Failure, Verifier};
use crate::work::{Question, Work};
pub use change::Change;
pub use run::{Choice, Run, RunId, Status};

pub struct Session {
    pub id: RunId,
    pub files: Vec<File>,
    /// The id of its record in the browser's storage.
    pub kept_as: String,
    /// The files are still those that the page's address names.
    pub is_linked: bool,
    /// The user has changed something.
    pub is_touched: bool,
    pub lesson: Option<String>,
    pub verifier: Rc<Verifier>,
    /// Names the loading of an edit, while that lasts.
    pub loading: Option<RunId>,
    /// Why the text cannot be read.
    pub refusal: Option<Failure>,
    pub overview: Overview,
    /// What every run asks for, but for its question.
    pub settings: Request,
    /// Changes with the files and the settings.
    pub epoch: RunId,
    pub runs: Vec<Run>,
    pub context: Context,
    /// That of the last text that could be read.
    pub outline: Option<Shared<Outline>>,
    /// The outline's keys, by id and by qualified name.
    pub keys: HashMap<String, String>,
    /// What the checks and the rules have found, by key.
    pub marks: Shared<Highlights>,
    pub shown: Option<Shown>,
    /// The run whose results are shown as they come, until the user chooses.
    pub following: Option<RunId>,
    /// The name of the result that the user chose last. It is shown again when its check has run again.
    pub preferred: Option<String>,
    pub simulator: Option<SimulatorView>,
    pub awaited: Option<Walk>,
    pub filter: Filter,
    pub watches: Vec<String>,
    pub builder: Option<Builder>,
    pub checks_from_here: bool,
    pub focus: Focus,
}

/// What the reports say of the model under the present settings.
#[derive(Default)]
pub struct Context {
    pub system: Option<String>,
    pub environment: Option<Environment>,
    /// The inputs, with those that were since left out.
    pub offered_inputs: Vec<String>,
    pub diagnostics: Option<Vec<Diagnostic>>,
    pub loops: Vec<Loop>,
    pub architectures: Vec<Architecture>,
}

/// A simulation or a replay that was asked for.
pub struct Walk {
    pub id: RunId,
    pub trace: Option<Shared<Trace>>,
    pub is_simulation: bool,
    /// The step to show, if not the last.
    pub step: Option<usize>,
}

/// The part of the model that the user looks at.
#[derive(Default)]
pub struct Focus {
    /// The name of one of the upper pane's views.
    pub view: Option<&'static str>,
    /// The same for the lower pane.
    pub run_view: Option<&'static str>,
    /// The name of the file in the editor.
    pub file: Option<String>,
    /// Without one, the state machines.
    pub diagram: Option<View>,
    pub key: Option<String>,
    /// Where the editor is to go. Each request is a new one.
    pub place: Option<Shared<Place>>,
}

impl Session {
    pub fn new(id: RunId, files: Vec<File>, verifier: Rc<Verifier>, link: Link, work: &Work) -> Session {
        Session {
            id,
            files,
            is_touched: link.work.is_some(),
            kept_as: link.work.unwrap_or_else(|| format!("{:x}", browser::random())),
            is_linked: !link.models.is_empty() || link.lesson.is_some(),
            lesson: work.lesson.clone(),
            verifier,
            loading: None,
            refusal: None,
            overview: Overview::default(),
            settings: work.settings.clone(),
            epoch: id,
            runs: Vec::new(),
            context: Context::default(),
            outline: None,
            keys: HashMap::new(),
            marks: Shared::default(),
            shown: None,
            following: None,
            preferred: None,
            simulator: None,
            awaited: None,
            filter: work.filter.clone(),
            watches: work.watches.clone(),
            builder: None,
            checks_from_here: false,
            focus: Focus::default(),
        }
    }

    pub fn work(&self) -> Work {
        let followed = self.following.or(self.shown.as_ref().and_then(Shown::run));
        let (trace, is_simulating) = match (&self.awaited, self.shown.as_ref().map(|shown| &shown.source)) {
            (Some(walk), _) => (walk.trace.as_deref(), walk.is_simulation),
            (_, Some(Source::Saved { original, .. })) => (Some(&**original), false),
            (_, Some(Source::Simulator)) => (self.simulator.as_ref().map(|view| &view.trace), true),
            _ => (None, false),
        };
        Work {
            settings: self.settings.clone(),
            questions: self.runs.iter().map(|run| run.question.clone()).collect(),
            followed: self.runs.iter().position(|run| Some(run.id) == followed).unwrap_or(0),
            watches: self.watches.clone(),
            filter: self.filter.clone(),
            lesson: self.lesson.clone(),
            trace: trace.cloned(),
            is_simulating,
            step: None,
        }
    }

    /// The settings, with no question.
    pub fn request(&self) -> Request {
        Question::Own.request(&self.settings)
    }

    pub fn results(&self) -> impl Iterator<Item = &CheckResult> {
        self.runs.iter().flat_map(|run| &run.results)
    }

    /// All runs as one.
    pub fn report(&self) -> Report {
        Report {
            system: self.context.system.clone(),
            environment: self.context.environment.clone(),
            diagnostics: self.context.diagnostics.clone().unwrap_or_default(),
            loops: self.context.loops.clone(),
            architectures: self.context.architectures.clone(),
            results: self.results().cloned().collect(),
            tests: self.runs.iter().flat_map(|run| &run.tests).cloned().collect(),
            tests_doubt: self.runs.iter().find_map(|run| run.tests_doubt.clone()),
        }
    }

    pub fn run(&self, id: RunId) -> Option<&Run> {
        self.runs.iter().find(|run| run.id == id)
    }

    pub fn result(&self, choice: &Choice) -> Option<&CheckResult> {
        self.run(choice.run)?
            .results
            .iter()
            .filter(|result| result.name == choice.name)
            .nth(choice.namesakes_before)
    }

    pub fn is_loaded(&self) -> bool {
        self.loading.is_none() && self.refusal.is_none()
    }

    /// Several systems could be meant, and none was named.
    pub fn needs_system(&self) -> bool {
        self.settings.system.is_none()
            && self.overview.obvious_system.is_none()
            && self.overview.systems.len() > 1
    }

    pub fn is_ready(&self) -> bool {
        self.is_loaded() && !self.needs_system()
    }

    pub fn is_busy(&self) -> bool {
        self.loading.is_some() || self.runs.iter().any(Run::is_busy)
    }

    /// What stands out at the chosen step.
    pub fn highlights(&self) -> Highlights {
        let step = self.shown.as_ref().and_then(|shown| shown.trace.as_ref()?.steps.get(shown.step));
        step.into_iter().fold(Highlights::clone(&self.marks), Highlights::with_step)
    }

    pub fn take_overview(&mut self, overview: Result<Overview, Failure>) {
        self.loading = None;
        match overview {
            Ok(overview) => (self.overview, self.refusal) = (overview, None),
            Err(failure) => {
                if self.outline.is_none() {
                    self.focus.view = Some(crate::view::TEXT);
                }
                self.refusal = Some(failure);
            }
        }
    }

    pub fn forget_answers(&mut self, epoch: RunId) {
        self.runs.clear();
        (self.epoch, self.marks, self.checks_from_here) = (epoch, Shared::default(), false);
        (self.shown, self.following, self.simulator, self.awaited) = (None, None, None, None);
        self.context.diagnostics = None;
        (self.context.loops, self.context.architectures) = Default::default();
    }

    pub fn remove(&mut self, id: RunId) {
        self.runs.retain(|run| run.id != id);
        self.shown.take_if(|shown| shown.run() == Some(id));
    }

    pub fn show(&mut self, source: Source, trace: Option<Trace>) {
        self.shown = Some(Shown::new(source, trace, &self.filter));
    }

    /// Selects an element, which joins the property that is being built.
    pub fn pick(&mut self, key: String) {
        if let (Some(builder), Some(outline)) = (&mut self.builder, &self.outline) {
            let shown = self.shown.as_ref();
            builder.add(outline, &key, &|path| {
                Some(shown?.trace.as_ref()?.values_at(shown?.step).get(path)?.to_string())
            });
        }
        self.focus.key = Some(key);
    }

    pub fn reveal_place(&mut self, place: Place) {
        (self.focus.view, self.focus.file) = (Some(crate::view::TEXT), Some(place.file.clone()));
        self.focus.place = Some(Shared::new(place));
    }

    /// Selects an element, and turns to a diagram that has it.
    pub fn reveal(&mut self, key: String) {
        if let Some((outline, view)) =
            self.outline.as_ref().and_then(|own| Some((own, lookup::view(own, &key)?)))
        {
            let machines = lookup::machines(outline, None);
            let stays = self.focus.diagram.is_none() && machines.len() > 1 && machines.contains(&view);
            (self.focus.view, self.focus.diagram) = (None, (!stays).then_some(view));
        }
        self.focus.key = Some(key);
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.verifier.close();
    }
}
