//! A first visit.

use web_sys::File;
use yew::prelude::*;

use super::controls::FilePicker;
use super::lesson::use_lessons;
use crate::work::{self, Recent};

/// The file under `static/examples`, its title, and what it shows.
const EXAMPLES: [(&str, &str, &str); 5] = [
    (
        "spacecraft.json",
        "Spacecraft",
        "It sends data to a ground station, and should stop when its battery is low. See the run on which it does not.",
    ),
    (
        "spacecraft-fixed.json",
        "Spacecraft, fixed",
        "One action has moved. The same run is now proved impossible.",
    ),
    (
        "water-tanks.xmi",
        "Water tanks",
        "A tank and its controller, wired for co-simulation. There is feedback, but no algebraic loop.",
    ),
    (
        "water-tanks-loop.xmi",
        "Water tanks, with a loop",
        "The drain now returns its water at once. See the loop, and the connection to delay.",
    ),
    ("starter.sysml", "Write your own", "A lamp in a few lines of SysML v2 text, checked again as you type."),
];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub onfiles: Callback<Vec<File>>,
}

fn card(address: String, title: &str, description: &str) -> Html {
    html! { <a href={address}><strong>{ title }</strong><span class="quiet">{ description }</span></a> }
}

#[component]
pub fn Welcome(props: &Props) -> Html {
    let (lessons, recent) = (use_lessons(), use_state(Vec::<Recent>::new));
    let list_without = {
        let recent = recent.setter();
        Callback::from(move |forgotten: Option<String>| {
            let recent = recent.clone();
            yew::platform::spawn_local(async move {
                if let Some(id) = forgotten {
                    work::forget(&id).await;
                }
                recent.set(work::recent().await);
            });
        })
    };
    use_effect_with((), {
        let list_without = list_without.clone();
        move |()| list_without.emit(None)
    });
    let kept = |Recent { id, names, date }: &Recent| {
        let (names, own) = (names.join(", "), id.clone());
        html! {
            <li>
                { card(format!("#work={id}"), &names, date) }
                <button
                    class="plain remove" aria-label={format!("Forget {names}")} title="Remove it from this browser"
                    onclick={list_without.reform(move |_| Some(own.clone()))}
                >{ "×" }</button>
            </li>
        }
    };
    html! {
        <main class="welcome">
            <h2>{ "Find what can go wrong in a model, or prove that it cannot" }</h2>
            <p class="quiet">
                { "Statewalk tries every run of your state machines, and draws the one that matters as a sequence diagram." }
            </p>
            <div class="drop-zone">
                <p class="lead">{ "Drop a model here" }</p>
                <p class="quiet">
                    { "Cameo (.mdzip, .mdxml, XMI), Papyrus (.uml), OpenMBEE (JSON), SysML v2 text, Gamma (.gsm with its .gpm), or an SSP package or multi-model with its FMUs" }
                </p>
                <FilePicker id="choose" label="Choose files" primary=true onfiles={&props.onfiles}/>
            </div>
            <h3>{ "Or try an example" }</h3>
            <ul class="cards examples">
                for (file, title, description) in EXAMPLES {
                    <li>{ card(format!("?model=examples/{file}"), title, description) }</li>
                }
            </ul>
            if !recent.is_empty() {
                <h3>{ "Go on with your work" }</h3>
                <ul class="cards recent">{ for recent.iter().map(kept) }</ul>
            }
            if !lessons.is_empty() {
                <h3>{ "Learn by finding a bug" }</h3>
                <ul class="cards lessons">
                    for (number, lesson) in (1..).zip(&lessons) {
                        <li>{ card(format!("?lesson={}", lesson.id), &format!("{number}. {}", lesson.title), &lesson.task) }</li>
                    }
                </ul>
            }
        </main>
    }
}
