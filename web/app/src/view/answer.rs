//! The chosen result: its verdict and reason, its findings, and the run that shows it.

use statewalk_report::wording::counted;
use statewalk_report::{CheckResult, Finding};
use yew::prelude::*;

use super::Link;
use super::controls::{acceptance, list, severity_tag, verdict_mark};
use super::model::choose_system;
use super::sequence::{Sequence, SharedTrace};
use crate::app::Message;
use crate::session::{Change, Choice, Session, Shown, Status};

pub fn panel(session: &Session, link: &Link) -> Html {
    let shown = session.shown.as_ref().and_then(|shown| Some((shown, session.result(&shown.choice)?)));
    let content = match shown {
        Some((shown, result)) => answer(shown, result, link),
        None if session.needs_system() => systems(session, link),
        None => html! { <p class="placeholder">{ placeholder(session) }</p> },
    };
    html! { <section id="answer" aria-label="Answer">{ content }</section> }
}

fn placeholder(session: &Session) -> &str {
    let followed = session.runs.iter().find(|run| Some(run.id) == session.following);
    match followed.map(|run| &run.status) {
        Some(Status::Running(_) | Status::Stopping) => "Checking. Results appear as they are decided.",
        Some(Status::Refused(cause) | Status::Crashed(cause)) => cause,
        _ => "Choose a check, or type a property.",
    }
}

fn systems(session: &Session, link: &Link) -> Html {
    let button = |name: &String| {
        let chosen = name.clone();
        let onclick = link.callback(move |_| {
            let chosen = chosen.clone();
            Message::Set(Box::new(|settings| choose_system(settings, chosen)))
        });
        let (owner, own_name) = name.rsplit_once("::").unwrap_or(("", name));
        html! { <li><button {onclick}><strong>{ own_name }</strong><span class="quiet">{ owner }</span></button></li> }
    };
    html! {
        <div class="systems">
            <h2>{ "Which system shall be checked?" }</h2>
            <ul>{ for session.overview.systems.iter().map(button) }</ul>
        </div>
    }
}

fn answer(shown: &Shown, result: &CheckResult, link: &Link) -> Html {
    let mut facts = vec![result.effort()];
    facts.extend(
        shown.trace.as_ref().filter(|trace| trace.shortest).map(|_| "no shorter run shows this".to_owned()),
    );
    let finding = |(position, finding)| self::finding(shown, result, position, finding, link);
    html! {
        <>
            <header aria-live="polite">
                <h2>
                    <span class={classes!("verdict", result.verdict.name())}>
                        { verdict_mark(result.verdict) }{ result.verdict.name() }
                    </span>
                    <span class="name">{ &result.name }</span>
                </h2>
                if !result.reason_repeats_finding() {
                    <p class="reason">{ &result.reason }</p>
                }
                <p class="quiet">{ facts.join(" · ") }</p>
            </header>
            if !result.findings.is_empty() {
                <ul class={classes!("findings", shown.trace.is_some().then_some("beside-trace"))}>
                    { for result.findings.iter().enumerate().map(finding) }
                </ul>
            }
            if let Some(trace) = &shown.trace {
                <Sequence trace={SharedTrace(trace.clone())} step={shown.step} onstep={link.callback(Change::Step)}/>
            }
        </>
    }
}

fn finding(shown: &Shown, result: &CheckResult, position: usize, finding: &Finding, link: &Link) -> Html {
    let choice = Choice { finding: Some(position), ..shown.choice.clone() };
    let is_shown = choice == shown.choice;
    let onclick = link.callback(move |_| Change::Choose(choice.clone()));
    html! {
        <li aria-current={is_shown.to_string()}>
            <div class="title-row">
                <p>{ severity_tag(finding.severity) }{ &finding.message }</p>
                if finding.trace.is_some() {
                    <button aria-pressed={is_shown.to_string()} {onclick}>{ "Show the run" }</button>
                }
            </div>
            <p class="element">{ &finding.element }</p>
            if !finding.consequences.is_empty() {
                <details>
                    <summary>{ counted(finding.consequences.len() as u64, "consequence") }</summary>
                    { list("names", &finding.consequences) }
                </details>
            }
            if let Some(check) = &result.check {
                { acceptance(check, &finding.element, finding.accepted.as_ref(), link) }
            }
        </li>
    }
}
