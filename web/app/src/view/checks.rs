//! Every check with its verdict or its progress, and the line for a new property.

use statewalk_report::wording::counted;
use statewalk_report::{CheckResult, GeneratedTest, Request, Verdict};
use web_sys::File;
use yew::prelude::*;

use super::Link;
use super::controls::{FilePicker, tick, verdict_mark};
use super::property::PropertyLine;
use crate::app::Message;
use crate::browser;
use crate::session::{Change, Choice, Run, Session, Status};
use crate::shown::Source;
use crate::work::Question;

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
    // The newest question first, next to where it was typed; the model's own checks last.
    let typed = session.runs.iter().rev().filter(|run| run.question != Question::Own);
    let own = session.runs.iter().find(|run| run.question == Question::Own);
    let system = session.settings.system.clone().or(session.overview.obvious_system.clone());
    let request = (session.is_ready() && system.is_some()).then(|| Request { system, ..session.request() });
    let environment = session.context.environment.iter();
    let signals: Vec<String> =
        environment.flat_map(|own| own.inputs.iter().chain(&own.other_signals)).cloned().collect();
    let step = session.shown.as_ref().filter(|shown| shown.trace.is_some()).map(|shown| shown.step);
    let from_here = link.callback(|on| Message::look(move |session| session.checks_from_here = on));
    let build = link.callback(|_| Message::look(|session| session.builder = Some(Default::default())));
    let replay = link.callback_future(|files: Vec<File>| async move {
        match browser::read_json(&files[0]).await {
            Ok(trace) => Message::Replay(files[0].name(), trace),
            Err(cause) => Message::Alert(Some(format!("{} is not a saved trace: {cause}", files[0].name()))),
        }
    });
    html! {
        <section id="checks" aria-labelledby="checks-title" data-busy={session.is_busy().to_string()}>
            <div class="title-row">
                <h2 id="checks-title">{ "Checks" }</h2>
                if session.builder.is_none() { <button class="plain" onclick={build}>{ "Build by clicking" }</button> }
            </div>
            if let Some(builder) = &session.builder {
                { super::builder::panel(builder, link) }
            }
            <div hidden={session.builder.is_some()}>
                <PropertyLine
                    outline={session.outline.clone()} {signals}
                    verifier={session.verifier.clone()} {request} onsubmit={link.callback(Message::Check)}
                />
            </div>
            if let Some(step) = step {
                { tick(&format!("Check from step {step} of this run"), session.checks_from_here, from_here) }
            }
            <details class="forms">
                <summary>{ "How to write a property" }</summary>
                <ul>for form in FORMS { <li><code>{ form }</code></li> }</ul>
                <p class="quiet">{ "A dotted path names a state or a value. Quote names with spaces: a.'Safe Mode'." }</p>
            </details>
            <div class="buttons">
                if own.is_none() {
                    <button onclick={link.callback(|_| Message::Ask(Question::Own))}>
                        { "Run the model's own and the built-in checks" }
                    </button>
                }
                <button onclick={link.callback(|_| Message::Ask(Question::Tests))}>{ "Generate tests" }</button>
                <FilePicker id="replay" label="Load a trace" onfiles={replay}/>
            </div>
            <div class="runs">
                for run in typed.chain(own) {
                    <ul key={run.id} class="run">{ entries(session, run, link) }</ul>
                }
            </div>
        </section>
    }
}

fn entries(session: &Session, run: &Run, link: &Link) -> Html {
    let id = run.id;
    let title = &run.question.title();
    let remove = html! {
        if run.question != Question::Own {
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
            let question = run.question.clone();
            let again = link.callback(move |_| Message::Ask(question.clone()));
            let again = html! { <button onclick={again}>{ "Try again" }</button> };
            let entry = entry(verdict_mark(Verdict::Unknown), title, format!("unknown. {cause}"), again);
            html! { <li class="crashed" data-verdict="unknown">{ entry }</li> }
        }
        Status::Waiting => {
            let mark = html! { <span class="mark note" aria-hidden="true"/> };
            html! { <li>{ entry(mark, title, "waits for the model".into(), remove.clone()) }</li> }
        }
        Status::Done if run.question == Question::Tests => {
            let covered: usize = run.tests.iter().map(|test| test.covers.len()).sum();
            let mut detail = format!("{} · {covered} covered", counted(run.tests.len() as u64, "test"));
            detail.extend(run.tests_doubt.iter().map(|doubt| format!(". {doubt}")));
            let mark = html! { <span class="mark note" aria-hidden="true">{ "T" }</span> };
            html! { <><li>{ entry(mark, title, detail, remove.clone()) }</li>{ tests(session, run, link) }</> }
        }
        Status::Done => Html::default(),
    };
    let result = |(choice, result): (Choice, &CheckResult)| {
        let shown = session
            .shown
            .as_ref()
            .and_then(|shown| Some(Choice { finding: None, ..shown.choice()?.clone() }));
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

fn tests(session: &Session, run: &Run, link: &Link) -> Html {
    let id = run.id;
    let test = |(position, test): (usize, &GeneratedTest)| {
        let is_shown = session.shown.as_ref().is_some_and(|shown| shown.source == Source::Test(id, position));
        let onclick = link.callback(move |_| Message::look(move |session| session.choose_test(id, position)));
        let steps = counted(test.trace.steps.len().saturating_sub(1) as u64, "step");
        html! {
            <li class="test">
                <button class="entry" aria-current={is_shown.to_string()} {onclick}>
                    <span/><span class="name">{ format!("Test {}", position + 1) }</span>
                    <span class="detail">{ format!("{steps} · covers {}", test.covers.len()) }</span>
                </button>
            </li>
        }
    };
    run.tests.iter().enumerate().map(test).collect()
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
