//! A first visit.

use yew::prelude::*;

use super::Link;
use super::controls::FilePicker;
use crate::app::Message;

/// The file under `static/examples`, its title, and what it shows.
const EXAMPLES: [(&str, &str, &str); 2] = [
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
];

pub fn panel(link: &Link) -> Html {
    html! {
        <main class="welcome">
            <h2>{ "Find what can go wrong in a model, or prove that it cannot" }</h2>
            <p class="quiet">
                { "Statewalk tries every run of your state machines, and draws the one that matters as a sequence diagram." }
            </p>
            <div class="drop-zone">
                <p class="lead">{ "Drop a model here" }</p>
                <p class="quiet">
                    { "Cameo (.mdzip, .mdxml, XMI), Papyrus (.uml), OpenMBEE (JSON) or Gamma (.gsm with its .gpm)" }
                </p>
                <FilePicker id="choose" label="Choose files" primary=true onfiles={link.callback(Message::Open)}/>
            </div>
            <h3>{ "Or try an example" }</h3>
            <ul class="examples">
                for (file, title, description) in EXAMPLES {
                    <li>
                        <a href={format!("?model=examples/{file}")}>
                            <strong>{ title }</strong>
                            <span class="quiet">{ description }</span>
                        </a>
                    </li>
                }
            </ul>
        </main>
    }
}
