//! What happens in the chosen step, and the states and values after it.

use statewalk_report::wording::{duration, lifeline};
use statewalk_report::{Trace, TraceEvent, TraceValue};
use yew::prelude::*;

use crate::session::{Session, Shown};

pub fn panel(session: &Session) -> Html {
    let Some(Shown { trace: Some(trace), step: position, .. }) = &session.shown else {
        return Html::default();
    };
    let Some(step) = trace.steps.get(*position) else { return Html::default() };
    let before = position.checked_sub(1);
    let is_new = |state: &String| before.is_some_and(|before| !trace.steps[before].states.contains(state));
    let earlier = before.map(|before| trace.values_at(before)).unwrap_or_default();
    // What changed comes first, so that it shows among hundreds.
    let unchanged = earlier.iter().filter(|(name, _)| !step.values.contains_key(**name));
    let value = |name: &str, old: Option<&&TraceValue>, new: &TraceValue| {
        html! {
            <tr class={classes!(old.map(|_| "changed"))}>
                <th scope="row">{ short_name(trace, name) }</th>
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
            <ul class="states" aria-label="Active states">
                for state in &step.states {
                    <li class={classes!(is_new(state).then_some("changed"))}>{ short_name(trace, state) }</li>
                }
            </ul>
            <table class="values" aria-label="Values">
                <tbody>
                    { for step.values.iter().map(|(name, new)| value(name, earlier.get(name.as_str()), new)) }
                    { for unchanged.map(|(name, same)| value(name, None, same)) }
                </tbody>
            </table>
            { events(trace, &step.events) }
        </section>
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
