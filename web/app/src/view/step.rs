//! What happens in the chosen step, and the states and values after it.

use statewalk_report::wording::{duration, lifeline};
use statewalk_report::{Trace, TraceEvent, TraceValue};
use yew::prelude::*;

use super::Link;
use super::controls::{LineForm, list};
use crate::app::Message;
use crate::lookup;
use crate::session::Session;
use crate::shown::Shown;

pub fn panel(session: &Session, link: &Link) -> Html {
    let Some(shown @ Shown { trace: Some(trace), step: position, .. }) = &session.shown else {
        return Html::default();
    };
    let Some(step) = trace.steps.get(*position) else { return Html::default() };
    let before = position.checked_sub(1);
    let is_new = |state: &String| before.is_some_and(|before| !trace.steps[before].states.contains(state));
    let earlier = before.map(|before| trace.values_at(before)).unwrap_or_default();
    // What changed comes first, so that it shows among hundreds.
    let unchanged = earlier.iter().filter(|(name, _)| !step.values.contains_key(**name));
    let lacks_conclusion = session.focus.run_view.is_some_and(|view| view != super::run::SEQUENCE);
    let named = |path: &str| {
        let name = short_name(trace, path);
        if session.builder.is_none() {
            return html! { name };
        }
        let path = path.to_owned();
        html! { <button class="plain" onclick={link.callback(move |_| pick(path.clone()))}>{ name }</button> }
    };
    let value = |name: &str, old: Option<&&TraceValue>, new: &TraceValue| {
        html! {
            <tr class={classes!(old.map(|_| "changed"))}>
                <th scope="row">{ named(name) }</th>
                <td>if let Some(old) = old { <span class="quiet">{ format!("{old} → ") }</span> }{ new.to_string() }</td>
            </tr>
        }
    };
    html! {
        <section id="step" aria-labelledby="step-title" tabindex="0">
            <div class="title-row">
                <h2 id="step-title">{ before.map_or("At the start".to_owned(), |_| format!("After step {position}")) }</h2>
                <span class="quiet">{ format!("at {}", duration(step.time)) }</span>
            </div>
            if lacks_conclusion && position + 1 == trace.steps.len() && !trace.conclusion.is_empty() {
                { list("conclusion", &trace.conclusion) }
            }
            <ul class="states" aria-label="Active states">
                for state in &step.states {
                    <li class={classes!(is_new(state).then_some("changed"))}>{ named(state) }</li>
                }
            </ul>
            <table class="values" aria-label="Values">
                <tbody>
                    { for session.watches.iter().map(|expression| watch(shown, expression, link)) }
                    { for step.values.iter().map(|(name, new)| value(name, earlier.get(name.as_str()), new)) }
                    { for unchanged.map(|(name, same)| value(name, None, same)) }
                </tbody>
            </table>
            <LineForm label="Expression to watch" placeholder="an expression" action="Watch" clears=true onsubmit={link.callback(add_watch)}/>
            { events(trace, &step.events) }
        </section>
    }
}

fn pick(path: String) -> Message {
    Message::look(move |session| {
        let found = session
            .outline
            .as_ref()
            .and_then(|outline| lookup::paths(outline).find(|(_, own)| **own == path));
        if let Some(key) = found.map(|(element, _)| element.key.clone()) {
            session.pick(key);
        }
    })
}

fn add_watch(expression: String) -> Message {
    Message::edit(|session| {
        session.watches.retain(|old| *old != expression);
        session.watches.push(expression);
    })
}

fn watch(shown: &Shown, expression: &str, link: &Link) -> Html {
    let watched = shown.watched.iter().find(|watched| watched.expression == expression);
    let at = |step: usize| watched.and_then(|watched| watched.values.get(step));
    let is_changed = shown.step > 0 && at(shown.step) != at(shown.step - 1);
    let removed = expression.to_owned();
    let remove = link.callback(move |_| {
        let removed = removed.clone();
        Message::edit(move |session| session.watches.retain(|old| *old != removed))
    });
    html! {
        <tr class={classes!("watch", is_changed.then_some("changed"))}>
            <th scope="row">
                <button class="plain remove" aria-label={format!("Stop watching {expression}")} onclick={remove}>{ "×" }</button>
                <code>{ expression }</code>
            </th>
            if let Some(error) = watched.and_then(|watched| watched.error.as_ref()) {
                <td class="caution">{ error }</td>
            } else {
                <td>{ at(shown.step).map(|value| value.as_ref().map_or("unknown".to_owned(), ToString::to_string)) }</td>
            }
        </tr>
    }
}

/// With a single part, its name in front of every other says nothing.
fn short_name<'a>(trace: &Trace, path: &'a str) -> &'a str {
    let [_environment, part] = &trace.lifelines[..] else { return path };
    path.strip_prefix(part.as_str()).and_then(|rest| rest.strip_prefix('.')).unwrap_or(path)
}

/// The diagram leaves some events out, and cannot be read aloud.
fn events(trace: &Trace, events: &[TraceEvent]) -> Html {
    let told: Vec<_> = events.iter().filter(|event| !matches!(event, TraceEvent::Change { .. })).collect();
    html! {
        if !told.is_empty() {
            <h3>{ "In this step" }</h3>
            <ol class="events">
                for event in told {
                    <li><b>{ lifeline(&trace.lifelines, event.part()) }</b>{ " " }{ event.phrase(&trace.lifelines) }</li>
                }
            </ol>
        }
    }
}
