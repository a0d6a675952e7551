//! The page's markup: the model on the left, the checks on the right, and the views between them.

mod answer;
mod builder;
mod checks;
mod controls;
mod diagram;
mod editor;
mod embedding;
mod environment;
mod hooks;
mod lesson;
mod loops;
mod model;
mod panes;
mod problems;
mod property;
mod run;
mod sequence;
mod simulator;
mod step;
mod table;
mod timing;
mod tree;
mod welcome;

use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Message};
use crate::session::{Session, Status};
use controls::{CopyLine, FilePicker};

type Link = Scope<App>;

/// A tab of the upper pane.
struct ModelView {
    name: &'static str,
    is_offered: fn(&Session) -> bool,
    panel: fn(&Session, &Link) -> Html,
}

pub const TEXT: &str = "Text";

/// The first that is offered is shown until the user chooses.
const MODEL_VIEWS: &[ModelView] = &[
    ModelView { name: "Diagram", is_offered: |session| !session.needs_system(), panel: diagram::panel },
    ModelView { name: TEXT, is_offered: editor::is_offered, panel: editor::panel },
];

pub fn page(app: &App, link: &Link) -> Html {
    html! {
        <div class={classes!("page", app.dragging.then_some("dragging"))}>
            <header class="bar">
                <h1><a href="?">{ "Statewalk" }</a></h1>
                <p class="quiet" role="status">
                    if let Some(opening) = &app.opening {
                        <span class="spinner"/>{ format!("Opening {}", opening.names) }
                    } else if app.cannot_keep {
                        { "This browser keeps nothing here, so a reload loses your work." }
                    } else {
                        { "Your model stays on this computer." }
                    }
                </p>
                { for app.session.iter().map(|session| actions(session, link)) }
                { embedding::open_button(link) }
                <FilePicker id="open" label="Open files" onfiles={link.callback(Message::Open)}/>
            </header>
            if let Some(alert) = &app.alert {
                <div class="alert">
                    <p role="alert">{ alert }</p>
                    <button onclick={link.callback(|_| Message::Alert(None))}>{ "Dismiss" }</button>
                </div>
            }
            if let Some(address) = &app.shared_link {
                <aside class="notice" aria-label="Share">
                    <p>{ "This link holds the model, its properties and the run. No server sees them, but anyone who has it does." }</p>
                    <CopyLine label="Link" text={address.clone()}/>
                    <button onclick={link.callback(|_| Message::Shared(None))}>{ "Close" }</button>
                </aside>
            }
            if let Some(session) = &app.session {
                { workbench(session, link) }
            } else if app.opening.is_none() {
                <welcome::Welcome onfiles={link.callback(Message::Open)}/>
            }
        </div>
    }
}

fn actions(session: &Session, link: &Link) -> Html {
    let is_unsettled = session.is_busy()
        || session.runs.iter().any(|run| matches!(run.status, Status::Waiting | Status::Crashed(_)));
    html! {
        <>
            <button disabled={!session.is_ready() || loops::is_only_architecture(session)} onclick={link.callback(|_| Message::Simulate { from_here: false })}>
                { "Simulate" }
            </button>
            <button onclick={link.callback(|_| Message::Share)}>{ "Share" }</button>
            { embedding::snippet_button(session, link) }
            <button
                disabled={is_unsettled} title="One HTML file for a review, once every check has ended"
                onclick={link.callback(|_| Message::SaveReport)}
            >{ "Save report" }</button>
        </>
    }
}

fn workbench(session: &Session, link: &Link) -> Html {
    // Runs come and go as one types, and the editor must not change its size with them.
    let steady = (session.focus.view == Some(TEXT))
        .then(|| html! { <p class="placeholder">{ "No run is shown." }</p> });
    html! {
        <main class="workbench" key={session.id}>
            <div class="side left">
                { simulator::panel(session, link) }
                { lesson::panel(session, link) }
                { model::panel(session, link) }
                { tree::panel(session, link) }
                { problems::panel(session, link) }
                { environment::panel(session, link) }
            </div>
            <section id="answer" aria-label="Answer">
                { answer::heading(session, link) }
                <panes::Panes upper={model_views(session, link)} lower={run::pane(session, link).or(steady)}/>
            </section>
            <div class="side right">
                if !loops::is_only_architecture(session) {
                    { checks::panel(session, link) }
                    { step::panel(session, link) }
                }
                { loops::panel(session, link) }
            </div>
        </main>
    }
}

fn model_views(session: &Session, link: &Link) -> Option<Html> {
    let offered: Vec<&ModelView> = MODEL_VIEWS.iter().filter(|view| (view.is_offered)(session)).collect();
    let chosen = offered.iter().find(|view| Some(view.name) == session.focus.view).or(offered.first())?;
    let onchoose = link.callback(|name| Message::look(move |session| session.focus.view = Some(name)));
    Some(html! {
        <>
            { controls::tabs("Views of the model", offered.iter().map(|view| view.name), chosen.name, &onchoose) }
            { (chosen.panel)(session, link) }
        </>
    })
}
