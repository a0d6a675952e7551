//! What the world outside the system may do: its inputs, their ranges, and the guards that it decides.

use statewalk_report::Request;
use yew::prelude::*;

use super::Link;
use super::controls::{choice, list};
use super::model::{setter, ticked, typed};
use crate::app::Message;
use crate::session::Session;

pub fn panel(session: &Session, link: &Link) -> Html {
    let settings = &session.settings;
    let is_edited = settings.inputs.is_some() || !settings.ranges.is_empty();
    let unknown = Default::default();
    // Settings that are refused can still be reset.
    let Some(environment) = session.context.environment.as_ref().or(is_edited.then_some(&unknown)) else {
        return Html::default();
    };
    let kept = settings.inputs.as_ref().unwrap_or(&environment.inputs);
    let input = |name: &String| {
        let (toggled, others) =
            (name.clone(), Vec::from_iter(kept.iter().filter(|other| *other != name).cloned()));
        let write = move |settings: &mut Request, on: bool| {
            settings.inputs = Some(others.iter().chain(on.then_some(&toggled)).cloned().collect());
            settings.ranges.retain(|range| on || !range.starts_with(&format!("{toggled}.")));
        };
        html! {
            <label class="tick">
                <input type="checkbox" checked={kept.contains(name)} onchange={setter(link, ticked, write)}/>{ name }
            </label>
        }
    };
    let range = |argument: &String| {
        let start = format!("{argument}=");
        let value = settings
            .ranges
            .iter()
            .find_map(|range| range.strip_prefix(&start))
            .unwrap_or_default()
            .to_owned();
        let write = move |settings: &mut Request, text: String| {
            settings.ranges.retain(|range| !range.starts_with(&start));
            settings.ranges.extend((!text.is_empty()).then(|| format!("{start}{text}")));
        };
        html! {
            <label class="field" key={format!("{argument}={value}")}>
                { format!("Range of {argument}") }
                <input
                    type="text" ~defaultValue={value.clone()} placeholder="such as 0..10" title="Two whole numbers, as in 0..10"
                    pattern={r" *-?\d+ *\.\. *-?\d+ *"} onchange={setter(link, typed, write)}
                />
            </label>
        }
    };
    let offered = &session.context.offered_inputs;
    let others: Vec<String> =
        environment.other_signals.iter().filter(|name| !offered.contains(name)).cloned().collect();
    let add = link.batch_callback({
        let (others, kept) = (others.clone(), kept.clone());
        move |position: usize| {
            let inputs = kept.iter().chain([others.get(position.checked_sub(1)?)?]).cloned().collect();
            Some(Message::Set(Box::new(|settings| settings.inputs = Some(inputs))))
        }
    });
    let reset = link.callback(|_| {
        Message::Set(Box::new(|settings| (settings.inputs, settings.ranges) = (None, Vec::new())))
    });
    html! {
        <section id="environment" aria-labelledby="environment-title">
            <div class="title-row">
                <h2 id="environment-title">{ "Environment" }</h2>
                if is_edited { <button class="plain" onclick={reset}>{ "Reset" }</button> }
            </div>
            <p class="quiet">{ &environment.description }</p>
            if kept.is_empty() {
                <p class="caution">{ "It has no inputs: nothing from outside ever reaches this system." }</p>
            }
            <div class="inputs" role="group" aria-label="Inputs">{ for offered.iter().map(input) }</div>
            if !others.is_empty() {
                <div class="field">
                    { choice("Add an input", ["Add an input"].into_iter().chain(others.iter().map(String::as_str)), 0, add) }
                </div>
            }
            <div class="ranges">{ for environment.arguments.iter().map(range) }</div>
            if !environment.decisions.is_empty() {
                <h3>{ "Guards that it decides" }</h3>
                { list("names", &environment.decisions) }
            }
        </section>
    }
}
