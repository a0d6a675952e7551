//! Every check with its verdict or its progress, and the line for a new property.

use statewalk_report::wording::counted;
use statewalk_report::{CheckResult, Verdict};
use yew::prelude::*;

use super::Link;
use super::controls::{LineForm, verdict_mark};
use crate::app::Message;
use crate::session::{Change, Choice, Run, Session, Status};

const FORMS: [&str; 7] = [
    "reachable part.State && part.value < 80",
    "never a.Open && b.Open",
    "always part.value <= 100",
    "handle.Down leads to gear.Locked within 15 s",
    "earliest part.Done",
    "latest part.Done",
    "ltl G (a.Asked -> F b.Granted)",
];

pub fn panel(session: &Session, link: &Link) -> Html {
    let is_busy = session.runs.iter().any(|run| matches!(run.status, Status::Running(_) | Status::Stopping));
    // The newest property first, next to where it was typed; the model's own checks last.
    let typed = session.runs.iter().rev().filter(|run| run.property.is_some());
    let own = session.runs.iter().find(|run| run.property.is_none());
    html! {
        <section id="checks" aria-labelledby="checks-title" data-busy={is_busy.to_string()}>
            <h2 id="checks-title">{ "Checks" }</h2>
            <LineForm
                label="Property" placeholder="never part.State" action="Check"
                onsubmit={link.callback(|property| Message::Check(Some(property)))}
            />
            <details class="forms">
                <summary>{ "How to write a property" }</summary>
                <ul>for form in FORMS { <li><code>{ form }</code></li> }</ul>
                <p class="quiet">{ "A dotted path names a state or a value. Quote names with spaces: a.'Safe Mode'." }</p>
            </details>
            <div class="runs">
                for run in typed.chain(own) {
                    <ul key={run.id} class="run">{ entries(session, run, link) }</ul>
                }
            </div>
            if own.is_none() {
                <button onclick={link.callback(|_| Message::Check(None))}>
                    { "Run the model's own and the built-in checks" }
                </button>
            }
        </section>
    }
}

fn entries(session: &Session, run: &Run, link: &Link) -> Html {
    let id = run.id;
    let title = run.property.as_deref().unwrap_or("The model's own and the built-in checks");
    let remove = html! {
        if run.property.is_some() {
            <button class="plain remove" aria-label={format!("Remove {title}")} title="Remove"
                onclick={link.callback(move |_| Change::Remove(id))}>{ "×" }</button>
        }
    };
    let entry = |mark: Html, name: &str, detail: String, action: Html| {
        html! {
            <>
                <div class="entry">
                    { mark }<span class="name">{ name }</span><span class="detail">{ detail }</span>
                </div>
                { action }
            </>
        }
    };
    let spinner = html! { <span class="spinner"/> };
    let status = match &run.status {
        Status::Running(progress) => {
            let name = if progress.task.is_empty() { title } else { &progress.task };
            let detail = match progress.states {
                0 => "starting".to_owned(),
                states => format!("{} so far, {} MB", counted(states, "state"), progress.memory_bytes >> 20),
            };
            let stop =
                html! { <button onclick={link.callback(move |_| Change::Stop(id))}>{ "Stop" }</button> };
            html! { <li class="running">{ entry(spinner, name, detail, stop) }</li> }
        }
        Status::Stopping => {
            html! { <li class="running">{ entry(spinner, title, "stopping".into(), Html::default()) }</li> }
        }
        Status::Refused(cause) => {
            let mark = html! { <span class="mark unknown" aria-hidden="true">{ "!" }</span> };
            html! { <li class="refused" role="alert">{ entry(mark, title, cause.clone(), remove.clone()) }</li> }
        }
        Status::Crashed(cause) => {
            let property = run.property.clone();
            let again = link.callback(move |_| Message::Check(property.clone()));
            let again = html! { <button onclick={again}>{ "Try again" }</button> };
            let entry = entry(verdict_mark(Verdict::Unknown), title, format!("unknown. {cause}"), again);
            html! { <li class="crashed" data-verdict="unknown">{ entry }</li> }
        }
        Status::Done => Html::default(),
    };
    let result = |(choice, result): (Choice, &CheckResult)| {
        let shown = session.shown.as_ref().map(|shown| Choice { finding: None, ..shown.choice.clone() });
        let is_shown = shown.as_ref() == Some(&choice);
        let choice = choice.with_first_trace(result);
        let onclick = link.callback(move |_| Change::Choose(choice.clone()));
        html! {
            <li data-verdict={result.verdict.name()} data-check={result.check.clone()}>
                <button class="entry" aria-current={is_shown.to_string()} {onclick}>
                    { verdict_mark(result.verdict) }
                    <span class="name">{ &result.name }</span>
                    <span class="detail">{ summary(result) }</span>
                </button>
                { remove.clone() }
            </li>
        }
    };
    html! { <>{ status }{ for run.choices().map(result) }</> }
}

fn summary(result: &CheckResult) -> String {
    let mut parts = vec![result.verdict.name().to_owned()];
    parts.extend(result.value.map(statewalk_report::wording::duration));
    parts.extend(
        result.trace.as_ref().map(|trace| counted(trace.steps.len().saturating_sub(1) as u64, "step")),
    );
    parts.extend((!result.findings.is_empty()).then(|| counted(result.findings.len() as u64, "finding")));
    parts.join(" · ")
}
