//! The page's markup: the model on the left, the chosen answer in the middle, the checks on the right.

mod answer;
mod checks;
mod controls;
mod model;
mod problems;
mod sequence;
mod step;
mod welcome;

use yew::html::Scope;
use yew::prelude::*;

use crate::app::{App, Message};
use controls::FilePicker;

type Link = Scope<App>;

pub fn page(app: &App, link: &Link) -> Html {
    html! {
        <div class={classes!("page", app.dragging.then_some("dragging"))}>
            <header class="bar">
                <h1><a href="./">{ "Statewalk" }</a></h1>
                <p class="quiet" role="status">
                    if let Some(opening) = &app.opening {
                        <span class="spinner"/>{ format!("Opening {}", opening.names) }
                    } else {
                        { "Your model stays on this computer." }
                    }
                </p>
                <FilePicker id="open" label="Open files" onfiles={link.callback(Message::Open)}/>
            </header>
            if let Some(alert) = &app.alert {
                <div class="alert">
                    <p role="alert">{ alert }</p>
                    <button onclick={link.callback(|_| Message::Dismiss)}>{ "Dismiss" }</button>
                </div>
            }
            if let Some(session) = &app.session {
                <main class="workbench" key={session.id}>
                    <div class="side left">
                        { model::panel(session, link) }
                        { problems::panel(session, link) }
                    </div>
                    { answer::panel(session, link) }
                    <div class="side right">
                        { checks::panel(session, link) }
                        { step::panel(session) }
                    </div>
                </main>
            } else {
                { welcome::panel(link) }
            }
        </div>
    }
}
