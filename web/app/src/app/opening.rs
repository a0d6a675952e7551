//! From an address, dropped files or an edit to a loaded model.

use std::rc::Rc;

use statewalk_report::Overview;
use web_sys::File;
use yew::html::Scope;

use super::{App, Message};
use crate::browser::Link;
use crate::session::{RunId, Session};
use crate::verifier::{self, Failure, Verifier};
use crate::work::{self, Question, Work};
use crate::{browser, lesson};

pub struct Opening {
    pub names: String,
    id: RunId,
    link: Link,
    verifier: Option<Rc<Verifier>>,
}

pub struct Loaded {
    verifier: Rc<Verifier>,
    overview: Result<Overview, Failure>,
    /// Of a new session. An edit has none.
    start: Option<(Vec<File>, Box<Work>)>,
}

impl App {
    pub(super) fn follow(&mut self, scope: &Scope<App>) {
        let link = match Link::current() {
            Ok(link) => link,
            Err(cause) => return self.alert = Some(format!("The link cannot be followed: {cause}.")),
        };
        if link.is_empty() {
            (self.session, self.opening) = (None, None);
            return;
        }
        let id = self.next_id();
        let names = if link.models.is_empty() { "the model".to_owned() } else { link.models.join(", ") };
        self.replace_opening(Opening { names, id, link: link.clone(), verifier: None });
        scope.send_future(async move {
            Message::Fetched(id, fetch(link).await.map(|(files, work)| (files, work.into())))
        });
    }

    pub(super) fn take_fetched(
        &mut self,
        scope: &Scope<App>,
        id: RunId,
        fetched: Result<(Vec<File>, Box<Work>), String>,
    ) {
        match (self.opening.take_if(|opening| opening.id == id), fetched) {
            (Some(opening), Ok((files, work))) => self.open(scope, files, work, opening.link),
            (Some(_), Err(cause)) => self.alert = Some(cause),
            (None, _) => {}
        }
    }

    pub(super) fn open(&mut self, scope: &Scope<App>, files: Vec<File>, work: Box<Work>, link: Link) {
        let (id, verifier) = (self.next_id(), Rc::new(Verifier::new(&files)));
        let names = files.iter().map(File::name).collect::<Vec<_>>().join(", ");
        self.replace_opening(Opening { names, id, link, verifier: Some(verifier.clone()) });
        load(scope, id, verifier, Some((files, work)));
    }

    fn replace_opening(&mut self, opening: Opening) {
        self.opening
            .replace(opening)
            .and_then(|overtaken| overtaken.verifier)
            .inspect(|verifier| verifier.close());
        self.alert = None;
    }

    pub(super) fn add_files(&mut self, scope: &Scope<App>, added: Vec<File>) {
        let Some(session) = &self.session else { return };
        let kept = session.files.iter().filter(|old| added.iter().all(|new| new.name() != old.name()));
        let files = kept.chain(&added).cloned().collect();
        let link = Link { work: Some(session.kept_as.clone()), ..Link::default() };
        self.open(scope, files, session.work().into(), link);
    }

    /// No verdict on the old text stays while the new one loads.
    pub(super) fn revise(&mut self, scope: &Scope<App>, edited: File) {
        let id = self.next_id();
        let Some(session) = &mut self.session else { return };
        session
            .files
            .iter_mut()
            .filter(|file| file.name() == edited.name())
            .for_each(|file| *file = edited.clone());
        session.verifier.close();
        session.verifier = Rc::new(Verifier::new(&session.files));
        (session.loading, session.is_linked) = (Some(id), false);
        load(scope, id, session.verifier.clone(), None);
        self.ask_again(scope);
    }

    pub(super) fn take_loaded(&mut self, scope: &Scope<App>, id: RunId, loaded: Loaded) {
        let Loaded { verifier, overview, start } = loaded;
        let Some((files, work)) = start else {
            if let Some(session) = self.session.as_mut().filter(|session| session.loading == Some(id)) {
                session.take_overview(overview);
                self.ask_again(scope);
            }
            return;
        };
        let Some(Opening { link, .. }) = self.opening.take_if(|opening| opening.id == id) else { return };
        // Text with mistakes is opened, to be mended.
        let is_mendable = |failure: &Failure| {
            let has_place = failure.places.iter().any(|(place, _)| browser::is_text(&place.file));
            has_place || link.work.is_some() && files.iter().all(|file| browser::is_text(&file.name()))
        };
        if let Some(failure) = overview.as_ref().err().filter(|failure| !is_mendable(failure)) {
            verifier.close();
            let (cause, can_replay) = (failure.message.clone(), self.session.is_some());
            return scope.send_future(async move {
                // What is no model may be a trace of the open one.
                match &files[..] {
                    [file] if can_replay && file.name().ends_with(".json") => {
                        match browser::read_json(file).await {
                            Ok(trace) => Message::Replay(file.name(), trace),
                            Err(_) => Message::Alert(Some(cause)),
                        }
                    }
                    _ => Message::Alert(Some(cause)),
                }
            });
        }
        let mut session = Session::new(id, files, verifier, link, &work);
        session.take_overview(overview);
        self.session = Some(session);
        self.ask_all(scope, *work);
    }
}

fn load(scope: &Scope<App>, id: RunId, verifier: Rc<Verifier>, start: Option<(Vec<File>, Box<Work>)>) {
    scope.send_future(async move {
        Message::Loaded(id, Loaded { overview: verifier.overview().await, verifier, start }.into())
    });
}

/// A linked model is fetched anew even if work on it was kept, since it may have changed.
async fn fetch(link: Link) -> Result<(Vec<File>, Work), String> {
    let unfollowable = |cause: String| format!("The link cannot be followed: {cause}.");
    if let Some(shared) = &link.shared {
        return work::unshare(shared).await.map_err(unfollowable);
    }
    let kept = match &link.work {
        Some(id) => {
            work::recall(id).await.map_err(|cause| format!("The kept work cannot be opened: {cause}."))?
        }
        None => None,
    };
    if !link.models.is_empty() {
        let mut settings = link.request;
        let questions = settings.properties.drain(..).map(Question::property).collect();
        let work = kept.map_or(Work { settings, questions, ..Work::default() }, |(_, work)| work);
        return Ok((verifier::fetch(&link.models).await?, work));
    }
    match (kept, &link.lesson) {
        (Some(kept), _) => Ok(kept),
        (None, Some(id)) => lesson::open(id).await.map_err(unfollowable),
        (None, None) => Err("This address names work that this browser does not have. \
                             To pass a model on, use Share."
            .to_owned()),
    }
}
