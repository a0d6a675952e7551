//! What the page does about each thing that the user or a worker says.

use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use statewalk_report::{Acceptance, Overview, Progress, Request};
use wasm_bindgen::JsCast;
use web_sys::{AbortController, DragEvent, File};
use yew::html::Scope;
use yew::{Component, Context, Html};

use crate::browser::{self, Link};
use crate::session::{self, Change, Run, RunId, Session, Status};
use crate::verifier::{self, Failure, Verifier};
use crate::view;

#[derive(Default)]
pub struct App {
    pub session: Option<Session>,
    /// The model stays open while other files load, and also if they are refused.
    pub opening: Option<Opening>,
    pub alert: Option<String>,
    pub dragging: bool,
    last_id: RunId,
    _drop_listeners: Vec<EventListener>,
}

pub struct Opening {
    pub names: String,
    id: RunId,
    verifier: Option<Rc<Verifier>>,
}

pub enum Message {
    Dragging(bool),
    Open(Vec<File>),
    AddFiles(Vec<File>),
    Fetched(RunId, Result<Vec<File>, String>, Box<Request>),
    Opened(RunId, Result<Overview, String>, Vec<File>, Box<Request>),
    Dismiss,
    /// Changes the settings, and checks everything again.
    Set(Box<dyn FnOnce(&mut Request)>),
    ReadAccepted(Result<Vec<Acceptance>, String>),
    Check(Option<String>),
    Session(Change),
}

impl From<Change> for Message {
    fn from(change: Change) -> Message {
        Message::Session(change)
    }
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> App {
        let link = context.link();
        let mut app = App { _drop_listeners: listen_for_drops(link), ..App::default() };
        match Link::current() {
            Ok(Link { models, request }) if !models.is_empty() => {
                let id = app.next_id();
                app.opening = Some(Opening { names: models.join(", "), id, verifier: None });
                link.send_future(async move {
                    Message::Fetched(id, verifier::fetch(&models).await, request.into())
                });
            }
            Ok(_) => {}
            Err(cause) => app.alert = Some(format!("The link cannot be followed: {cause}.")),
        }
        app
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let link = context.link();
        match message {
            Message::Dragging(dragging) => {
                return std::mem::replace(&mut self.dragging, dragging) != dragging;
            }
            Message::Open(files) => {
                self.dragging = false;
                if !files.is_empty() {
                    Link::forget();
                    self.open(link, files, Box::default());
                }
            }
            Message::AddFiles(added) => {
                let Some(session) = &self.session else { return false };
                let kept =
                    session.files.iter().filter(|old| added.iter().all(|new| new.name() != old.name()));
                let files = kept.chain(&added).cloned().collect();
                Link::forget();
                self.open(link, files, session.settings.clone().into());
            }
            Message::Fetched(id, files, request) => {
                match (self.opening.take_if(|opening| opening.id == id), files) {
                    (Some(_), Ok(files)) => self.open(link, files, request),
                    (Some(_), Err(cause)) => self.alert = Some(cause),
                    (None, _) => {}
                }
            }
            Message::Opened(id, overview, files, request) => {
                let Some(Opening { verifier: Some(verifier), .. }) =
                    self.opening.take_if(|opening| opening.id == id)
                else {
                    return false;
                };
                match overview {
                    Ok(overview) => self.begin(link, files, verifier, overview, *request),
                    Err(cause) => {
                        verifier.close();
                        self.alert = Some(cause);
                    }
                }
            }
            Message::Dismiss => self.alert = None,
            Message::Set(change) => self.check_again(link, change),
            Message::ReadAccepted(Ok(accepted)) => {
                self.check_again(link, |settings| settings.accepted = accepted)
            }
            Message::ReadAccepted(Err(cause)) => self.alert = Some(cause),
            Message::Check(property) => {
                // A new property is usually the correction of one that was refused.
                if let Some(session) = &mut self.session {
                    session
                        .runs
                        .retain(|run| run.property.is_none() || !matches!(run.status, Status::Refused(_)));
                }
                self.start(link, property, true);
            }
            Message::Session(change) => {
                if let Some(session) = &mut self.session {
                    session.apply(change);
                }
            }
        }
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        view::page(self, context.link())
    }
}

impl App {
    fn next_id(&mut self) -> RunId {
        self.last_id += 1;
        self.last_id
    }

    fn open(&mut self, link: &Scope<App>, files: Vec<File>, request: Box<Request>) {
        let (id, verifier) = (self.next_id(), Rc::new(Verifier::new(&files)));
        let names = files.iter().map(File::name).collect::<Vec<_>>().join(", ");
        let overtaken = self.opening.replace(Opening { names, id, verifier: Some(verifier.clone()) });
        overtaken.and_then(|opening| opening.verifier).inspect(|verifier| verifier.close());
        self.alert = None;
        link.send_future(async move { Message::Opened(id, verifier.overview().await, files, request) });
    }

    fn begin(
        &mut self,
        link: &Scope<App>,
        files: Vec<File>,
        verifier: Rc<Verifier>,
        overview: Overview,
        mut settings: Request,
    ) {
        let mut properties: Vec<_> = settings.properties.drain(..).map(Some).collect();
        if properties.is_empty() {
            properties.push(None);
        }
        let context = session::Context::default();
        self.session = Some(Session {
            id: self.next_id(),
            files,
            verifier,
            overview,
            settings,
            runs: Vec::new(),
            context,
            shown: None,
            following: None,
        });
        self.start_all(link, properties, 0);
    }

    fn check_again(&mut self, link: &Scope<App>, change: impl FnOnce(&mut Request)) {
        let Some(session) = &mut self.session else { return };
        change(&mut session.settings);
        let shown = session.shown.take().map(|shown| shown.choice.run).or(session.following);
        let followed = session.runs.iter().position(|run| Some(run.id) == shown).unwrap_or(0);
        let properties = session.runs.drain(..).map(|mut run| run.property.take()).collect();
        (session.context.diagnostics, self.alert) = (None, None);
        self.start_all(link, properties, followed);
    }

    fn start_all(&mut self, link: &Scope<App>, properties: Vec<Option<String>>, followed: usize) {
        for (position, property) in properties.into_iter().enumerate() {
            self.start(link, property, position == followed);
        }
    }

    /// A property that is asked again takes the place of its last run.
    fn start(&mut self, link: &Scope<App>, property: Option<String>, follow: bool) {
        let id = self.next_id();
        let Some(session) = &mut self.session else { return };
        if let Some(spent) = session.runs.iter().find(|run| run.property == property).map(|run| run.id) {
            session.remove(spent);
        }
        let request = Request { properties: property.iter().cloned().collect(), ..session.settings.clone() };
        let abort = AbortController::new().expect("every browser with WebAssembly has one");
        let signal = abort.signal();
        let status = if session.needs_system() { Status::Done } else { Status::Running(Progress::default()) };
        session.runs.push(Run { id, property, status, results: Vec::new(), abort });
        if follow {
            session.following = Some(id);
        }
        let (verifier, needs_system, scope) =
            (session.verifier.clone(), session.needs_system(), link.clone());
        link.send_future_batch(async move {
            let on_progress = scope.callback(move |progress| Change::Progressed(id, progress));
            let on_report = scope.callback(move |report| Change::Reported(id, report));
            let mut messages = Vec::new();
            if !needs_system {
                messages.push(Change::Finished(
                    id,
                    verifier.check(&request, signal, on_progress, on_report).await,
                ));
            }
            // What keeps a model from being checked is often among its diagnostics.
            if matches!(messages[..], [] | [Change::Finished(_, Err(Failure::Refused(_)))]) {
                let request = Request { properties: Vec::new(), ..request };
                messages.extend(verifier.validate(&request).await.map(|report| Change::Reported(id, report)));
            }
            messages.into_iter().map(Message::from).collect::<Vec<_>>()
        });
    }
}

/// Files may be dropped anywhere. Left alone, the browser would leave the page to show them.
fn listen_for_drops(link: &Scope<App>) -> Vec<EventListener> {
    let listen = |name: &'static str, react: fn(&DragEvent, web_sys::DataTransfer) -> Message| {
        let (link, options) = (link.clone(), EventListenerOptions::enable_prevent_default());
        EventListener::new_with_options(&gloo::utils::window(), name, options, move |event| {
            let event: &DragEvent = event.unchecked_ref();
            if let Some(data) = event.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0))
            {
                event.prevent_default();
                link.send_message(react(event, data));
            }
        })
    };
    vec![
        listen("dragover", |_, _| Message::Dragging(true)),
        listen("dragleave", |event, _| Message::Dragging(event.related_target().is_some())),
        listen("drop", |_, data| Message::Open(browser::files_of(data.files()))),
    ]
}
