//! What can happen next in the simulator's run.

use statewalk_report::wording::duration;
use statewalk_report::{ENVIRONMENT, SimulatorCommand as Command, SimulatorView};
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::Link;
use super::controls::LineForm;
use crate::app::Message;
use crate::browser;
use crate::session::Session;
use crate::shown::Source;

const RANDOM_STEPS: [usize; 2] = [1, 20];

pub fn panel(session: &Session, link: &Link) -> Html {
    let Some(view) = &session.simulator else { return Html::default() };
    let obey = link.callback(Message::Obey);
    let button = |label: String, is_possible: bool, command: Command| {
        html! { <button aria-disabled={(!is_possible).to_string()} onclick={obey.reform(move |_| command.clone())}>{ label }</button> }
    };
    let random = |steps: usize| {
        let onclick = obey.reform(move |_| Command::Random { steps, seed: browser::random() });
        html! { <button {onclick}>{ if steps == 1 { "Random".to_owned() } else { format!("Random × {steps}") } }</button> }
    };
    let group = |title: &'static str, is_input: bool| {
        let options =
            view.options.iter().enumerate().filter(|(_, option)| (option.part == ENVIRONMENT) == is_input);
        let options: Vec<Html> =
            options.map(|(option, own)| html! { <li>{ button(brief(view, &own.label), true, Command::Take { option }) }</li> }).collect();
        html! { if !options.is_empty() { <h3>{ title }</h3><ul>{ options }</ul> } }
    };
    let wait = link.callback(|text: String| match text.trim_end_matches('s').trim().parse() {
        Ok(seconds @ 0.0..=f64::MAX) => Message::Obey(Command::Wait { seconds }),
        _ => Message::Alert(Some(format!("\"{text}\" is no number of seconds, such as 0.5."))),
    });
    let close = link.callback(|_| {
        Message::edit(|session| {
            (session.simulator, session.awaited) = (None, None);
            session.shown.take_if(|shown| shown.source == Source::Simulator);
        })
    });
    let is_at_end = session
        .shown
        .as_ref()
        .is_some_and(|shown| shown.source == Source::Simulator && shown.step + 1 >= view.trace.steps.len());
    html! {
        <section id="simulator" aria-labelledby="simulator-title" aria-busy={session.awaited.is_some().to_string()}>
            <div class="title-row">
                <h2 id="simulator-title">{ "Simulator" }</h2>
                <button class="plain remove" aria-label="Close the simulator" onclick={close}>{ "×" }</button>
            </div>
            <div class="buttons">
                { button("Undo".to_owned(), !view.trace.steps.is_empty(), Command::Undo) }
                { for RANDOM_STEPS.map(random) }
            </div>
            if !is_at_end && !view.trace.steps.is_empty() {
                <p class="caution">{ format!("These go on from step {} of the simulation.", view.trace.steps.len() - 1) }</p>
            }
            <KeepingFocus>
                { group("Steps of the parts", false) }
                { group("Inputs", true) }
                if view.has_more_options { <p class="quiet">{ "More is possible than is listed. A narrower range helps." }</p> }
                if view.can_wait {
                    <h3>{ "Time" }</h3>
                    if let Some(seconds) = view.next_event {
                        <ul><li>{ button(format!("Wait {}, for the next timer", duration(seconds)), true, Command::Wait { seconds }) }</li></ul>
                    }
                    <LineForm label="Seconds to wait" placeholder="seconds" action="Wait" onsubmit={wait}/>
                } else if can_settle(view) {
                    <ul><li>{ button("Go on until there is a choice".to_owned(), true, Command::Settle) }</li></ul>
                } else if view.options.is_empty() {
                    <p class="caution">{ "The run has ended: nothing more can happen." }</p>
                }
            </KeepingFocus>
        </section>
    }
}

/// Without the sender that the heading names, and the receiver if there is only one.
fn brief(view: &SimulatorView, label: &str) -> String {
    let Some(sent) = label.strip_prefix("environment sends ") else { return label.to_owned() };
    match &view.trace.lifelines[..] {
        [_environment, only] => format!("send {}", sent.replace(&format!(" to {only}"), "")),
        _ => format!("send {sent}"),
    }
}

fn can_settle(view: &SimulatorView) -> bool {
    matches!(&view.options[..], [only] if only.part != ENVIRONMENT)
}

/// When the button that had the focus is gone, the first one takes it.
#[component]
fn KeepingFocus(props: &html::ChildrenProps) -> Html {
    let element = use_node_ref();
    let active = || gloo::utils::document().active_element();
    let had_focus = element.get().is_some_and(|element| element.contains(active().as_deref()));
    use_effect({
        let element = element.clone();
        move || {
            let is_lost = had_focus && active().is_none_or(|active| active.tag_name() == "BODY");
            let first = element
                .cast::<Element>()
                .filter(|_| is_lost)
                .and_then(|own| own.query_selector("button").ok()?);
            first.inspect(|first| drop(first.unchecked_ref::<HtmlElement>().focus()));
        }
    });
    html! { <div class="options" ref={element}>{ props.children.clone() }</div> }
}
