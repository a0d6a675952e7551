//! What the page does about each thing that the user or a worker says.

mod asking;
mod opening;
mod record;

use gloo::events::{EventListener, EventListenerOptions};
use statewalk_report::{Request, SimulatorCommand, Trace};
use wasm_bindgen::JsCast;
use web_sys::{DragEvent, File};
use yew::html::Scope;
use yew::{Component, Context, Html};

use crate::browser::Link;
use crate::session::{Change, RunId, Session, Status};
use crate::view;
use crate::work::{Question, Work};
pub use opening::{Loaded, Opening};

#[derive(Default)]
pub struct App {
    pub session: Option<Session>,
    /// The model stays open while other files load, and also if they are refused.
    pub opening: Option<Opening>,
    pub alert: Option<String>,
    /// A share link that was just made.
    pub shared_link: Option<String>,
    pub dragging: bool,
    /// The browser has no storage for this page, or no room in it.
    pub cannot_keep: bool,
    last_id: RunId,
    _listeners: Vec<EventListener>,
}

pub enum Message {
    Dragging(bool),
    /// Opens what the page's address names.
    Follow,
    Open(Vec<File>),
    AddFiles(Vec<File>),
    /// A file's text was changed in the editor.
    Edited(File),
    Fetched(RunId, Result<(Vec<File>, Box<Work>), String>),
    Loaded(RunId, Box<Loaded>),
    Alert(Option<String>),
    /// Changes the settings, and checks everything again.
    Set(Box<dyn FnOnce(&mut Request)>),
    Ask(Question),
    /// Checks a property from the start, or from the chosen step if the session says so.
    Check(String),
    /// Starts the simulator at the chosen step, or else at the beginning.
    Simulate {
        from_here: bool,
    },
    Obey(SimulatorCommand),
    Replay(String, Box<Trace>),
    Share,
    Shared(Option<String>),
    SaveReport,
    Kept(bool),
    Session(Change),
}

impl From<Change> for Message {
    fn from(change: Change) -> Message {
        Message::Session(change)
    }
}

impl Message {
    /// What the user does to a session, where no work needs starting.
    pub fn edit(edit: impl FnOnce(&mut Session) + 'static) -> Message {
        Change::Edit(Box::new(edit)).into()
    }

    /// The same, where only what is looked at changes.
    pub fn look(look: impl FnOnce(&mut Session) + 'static) -> Message {
        Change::Look(Box::new(look)).into()
    }

    /// Tells of a failure, and of nothing else.
    pub fn unless_failed(outcome: Result<(), String>) -> Option<Message> {
        outcome.err().map(|cause| Message::Alert(Some(cause)))
    }

    /// Whether it can change the session's [`Work`].
    fn changes_work(&self) -> bool {
        match self {
            Message::Session(change) => {
                matches!(change, Change::Remove(_) | Change::Choose(_) | Change::Edit(_) | Change::Walked(..))
            }
            Message::Edited(_)
            | Message::Loaded(..)
            | Message::Set(_)
            | Message::Ask(_)
            | Message::Check(_) => true,
            _ => false,
        }
    }
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<Self>) -> App {
        let mut app = App { _listeners: listen(context.link()), ..App::default() };
        app.follow(context.link());
        app
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        let (link, changes_work) = (context.link(), message.changes_work());
        let touches = !matches!(message, Message::Loaded(..) | Message::Session(Change::Choose(_)));
        match message {
            Message::Dragging(dragging) => {
                return std::mem::replace(&mut self.dragging, dragging) != dragging;
            }
            Message::Kept(is_kept) => return std::mem::replace(&mut self.cannot_keep, !is_kept) == is_kept,
            Message::Follow => self.follow(link),
            Message::Open(files) => {
                self.dragging = false;
                if !files.is_empty() {
                    self.open(link, files, Box::default(), Link::default());
                }
            }
            Message::AddFiles(added) => self.add_files(link, added),
            Message::Edited(file) => self.revise(link, file),
            Message::Fetched(id, fetched) => self.take_fetched(link, id, fetched),
            Message::Loaded(id, loaded) => self.take_loaded(link, id, *loaded),
            Message::Alert(alert) => self.alert = alert,
            Message::Set(change) => {
                self.session
                    .iter_mut()
                    .zip([change])
                    .for_each(|(session, change)| change(&mut session.settings));
                self.alert = None;
                self.ask_again(link);
            }
            Message::Ask(question) => self.start(link, question, true),
            Message::Check(text) => {
                let Some(session) = &mut self.session else { return false };
                // A new property is usually the correction of one that was refused.
                session
                    .runs
                    .retain(|run| run.question == Question::Own || !matches!(run.status, Status::Refused(_)));
                let is_from_here = std::mem::take(&mut session.checks_from_here);
                let from = session.shown.as_ref().filter(|_| is_from_here).and_then(|shown| shown.so_far());
                self.start(link, Question::Property { text, from: from.map(Box::new) }, true);
            }
            Message::Simulate { from_here } => {
                let shown = self.session.as_ref().and_then(|session| session.shown.as_ref());
                self.simulate(link, shown.filter(|_| from_here).and_then(|shown| shown.so_far()), None);
            }
            Message::Obey(command) => self.obey(link, command),
            Message::Replay(title, trace) => self.replay(link, title, *trace, None),
            Message::Share => self.share(link),
            Message::Shared(address) => self.shared_link = address,
            Message::SaveReport => self.save_report(link),
            Message::Session(change) => {
                if let Some(session) = &mut self.session
                    && let Err(cause) = session.apply(change)
                {
                    self.alert = Some(cause);
                }
            }
        }
        self.watch(link);
        if changes_work {
            self.session.iter_mut().for_each(|session| session.is_touched |= touches);
            self.shared_link = None;
            self.keep(link);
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
}

/// Files may be dropped anywhere. Left alone, the browser would leave the page to show them.
fn listen(link: &Scope<App>) -> Vec<EventListener> {
    let window = gloo::utils::window();
    let listen = |name: &'static str, react: fn(&Scope<App>, &DragEvent, web_sys::DataTransfer)| {
        let (link, options) = (link.clone(), EventListenerOptions::enable_prevent_default());
        EventListener::new_with_options(&window, name, options, move |event| {
            let event: &DragEvent = event.unchecked_ref();
            if let Some(data) = event.data_transfer().filter(|data| data.types().includes(&"Files".into(), 0))
            {
                event.prevent_default();
                react(&link, event, data);
            }
        })
    };
    let link = link.clone();
    vec![
        listen("dragover", |link, _, _| link.send_message(Message::Dragging(true))),
        listen("dragleave", |link, event, _| {
            link.send_message(Message::Dragging(event.related_target().is_some()))
        }),
        listen("drop", |link, _, data| {
            link.send_message(Message::Dragging(false));
            let files = crate::verifier::dropped(&data);
            link.send_future(async {
                files.await.map_or_else(|cause| Message::Alert(Some(cause)), Message::Open)
            });
        }),
        // A link that differs only in its fragment does not load the page anew.
        EventListener::new(&window, "popstate", move |_| link.send_message(Message::Follow)),
    ]
}
