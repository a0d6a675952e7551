//! The files, and everything that a verdict depends on: system, reading and options, but for the environment.

use statewalk_report::{AcceptanceFile, Request, Semantics};
use web_sys::{File, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::Link;
use super::controls::{FilePicker, list};
use crate::app::Message;
use crate::browser;
use crate::session::Session;

pub fn panel(session: &Session, link: &Link) -> Html {
    html! {
            <section aria-labelledby="model-title">
                <div class="title-row">
                    <h2 id="model-title">{ "Model" }</h2>
                    <FilePicker id="add" label="Add files" onfiles={link.callback(Message::AddFiles)}/>
                </div>
                { list("files", &session.files.iter().map(File::name).collect::<Vec<_>>()) }
                { system(session, link) }
                { reading(session, link) }
                { options(&session.settings, link) }
            </section>
    }
}

/// A callback that puts what `read` takes from an event into the settings.
pub fn setter<T: 'static>(
    link: &Link,
    read: fn(Event) -> Option<T>,
    write: impl Fn(&mut Request, T) + Clone + 'static,
) -> Callback<Event> {
    link.batch_callback(move |event| {
        let (value, write) = (read(event)?, write.clone());
        Some(Message::Set(Box::new(move |settings| write(settings, value))))
    })
}

fn selected(event: Event) -> Option<String> {
    Some(event.target_unchecked_into::<HtmlSelectElement>().value())
}

pub fn ticked(event: Event) -> Option<bool> {
    Some(event.target_unchecked_into::<HtmlInputElement>().checked())
}

/// The browser says what is wrong with a number out of range.
pub fn typed(event: Event) -> Option<String> {
    let input: HtmlInputElement = event.target_unchecked_into();
    input.report_validity().then(|| input.value().trim().to_owned())
}

/// The browser lets `1e3` and `8.0` through as whole numbers.
fn whole(text: &str) -> Option<u32> {
    text.parse::<f64>().ok().map(|number| number as u32)
}

pub fn choose_system(settings: &mut Request, system: String) {
    (settings.system, settings.inputs, settings.ranges) = (Some(system), None, Vec::new());
}

fn system(session: &Session, link: &Link) -> Html {
    let systems = &session.overview.systems;
    let known = |name: &&String| systems.contains(name);
    let named = session.settings.system.as_ref();
    let current = named.filter(known).or(session.context.system.as_ref().filter(known));
    let current =
        if named.is_some() { current } else { current.or(session.overview.obvious_system.as_ref()) };
    html! {
        <label class="field">
            { "System" }
            <select id="system" title={current.cloned()} onchange={setter(link, selected, choose_system)}>
                if current.is_none() {
                    <option selected=true disabled=true>{ "Choose a system" }</option>
                }
                for name in systems {
                    <option value={name.clone()} selected={Some(name) == current}>{ last_name_first(name) }</option>
                }
            </select>
        </label>
    }
}

/// A narrow list cuts the end off, and the end of a qualified name says the most.
fn last_name_first(qualified: &str) -> String {
    qualified.rsplit_once("::").map_or(qualified.to_owned(), |(owner, name)| format!("{name} ({owner})"))
}

fn reading(session: &Session, link: &Link) -> Html {
    let chosen = session.settings.semantics;
    let write = |settings: &mut Request, name: String| settings.semantics = Semantics::named(&name).ok();
    html! {
        <label class="field">
            { "Reading" }
            <select id="reading" onchange={setter(link, selected, write)}>
                <option value="" selected={chosen.is_none()}>{ "As suits the files" }</option>
                <option value="uml" selected={chosen == Some(Semantics::Uml)}>{ "uml: one event at a time" }</option>
                <option value="lockstep" selected={chosen == Some(Semantics::Lockstep)}>
                    { "lockstep: all parts in cycles" }
                </option>
            </select>
        </label>
    }
}

fn options(settings: &Request, link: &Link) -> Html {
    let tick = |label: &str, checked: bool, write: fn(&mut Request, bool)| {
        html! { <label class="tick"><input type="checkbox" {checked} onchange={setter(link, ticked, write)}/>{ label }</label> }
    };
    // Only a default value, so that progress does not overwrite what is being typed.
    let field = |label: &str,
                 kind: &'static str,
                 value: String,
                 placeholder: &'static str,
                 write: fn(&mut Request, String)| {
        html! {
            <label class="field">
                { label }
                <input
                    type={kind} min="1" max="1000000" ~defaultValue={value} {placeholder}
                    onchange={setter(link, typed, write)}
                />
            </label>
        }
    };
    let text = |number: Option<f64>| number.map(|number| number.to_string()).unwrap_or_default();
    let read_accepted = link.callback_future(|mut files: Vec<File>| async move {
        match browser::read_accepted(files.swap_remove(0)).await {
            Ok(accepted) => Message::Set(Box::new(|settings| settings.accepted = accepted)),
            Err(cause) => Message::Alert(Some(cause)),
        }
    });
    let accepted = AcceptanceFile::new(settings.accepted.clone());
    let save = move |_| browser::save_json("accepted.json", &accepted);
    let pending = text(settings.inputs_pending.map(f64::from));
    let memory = text(settings.memory_limit_megabytes.map(f64::from));
    let cycle = settings.cycle.clone().unwrap_or_default();
    let fields = [
        field("Initial values", "text", settings.set.join("; "), "battery=90; data=5", |settings, text| {
            settings.set =
                text.split(';').map(str::trim).filter(|set| !set.is_empty()).map(str::to_owned).collect();
        }),
        field("Inputs pending at once", "number", pending, "1", |settings, text| {
            settings.inputs_pending = whole(&text);
        }),
        field("Length of a lockstep cycle", "text", cycle, "1 ms", |settings, text| {
            settings.cycle = Some(text).filter(|text| !text.is_empty());
        }),
        field("Time limit (s)", "number", text(settings.time_limit_seconds), "none", |settings, text| {
            settings.time_limit_seconds = text.parse().ok();
        }),
        field("Memory limit (MB)", "number", memory, "1024", |settings, text| {
            settings.memory_limit_megabytes = whole(&text);
        }),
        tick("Regions run in their declared order", settings.regions_in_order, |settings, on| {
            settings.regions_in_order = on;
        }),
        tick("An effect named after a signal broadcasts it", settings.broadcast, |settings, on| {
            settings.broadcast = on;
        }),
    ];
    html! {
        <details id="options">
            <summary>{ "Options" }</summary>
            { for fields }
            <div class="field">
                { format!("Accepted findings: {}", settings.accepted.len()) }
                <div class="buttons">
                    <FilePicker id="accepted" label="Load" onfiles={read_accepted}/>
                    <button id="save-accepted" disabled={settings.accepted.is_empty()} onclick={save}>{ "Save" }</button>
                </div>
            </div>
        </details>
    }
}
