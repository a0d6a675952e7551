//! What is shown, in words: a verdict with its reason and findings, or where a run came from.

use statewalk_report::wording::counted;
use statewalk_report::{CheckResult, Departure, Finding};
use yew::prelude::*;

use super::Link;
use super::controls::{acceptance, element_link, list, place_link, severity_tag, verdict_mark};
use super::model::choose_system;
use crate::app::Message;
use crate::session::{Change, Choice, Session, Status};
use crate::shown::{Shown, Source};

pub fn heading(session: &Session, link: &Link) -> Html {
    let Some(shown) = &session.shown else { return without_answer(session, link) };
    let (title, detail, departure) = match &shown.source {
        Source::Result(choice) => {
            return session
                .result(choice)
                .map(|result| answer(session, shown, choice, result, link))
                .unwrap_or_default();
        }
        Source::Simulator => {
            let departure = session.simulator.as_ref().and_then(|view| view.departure.as_ref());
            (
                "Simulation".to_owned(),
                "One run, of your choosing. The simulator on the left lists what can happen next.".to_owned(),
                departure,
            )
        }
        Source::Saved { title, departure: None, .. } => {
            (title.clone(), "The model follows it to its end.".to_owned(), None)
        }
        Source::Saved { title, departure, .. } => {
            (title.clone(), "It is shown as far as the model follows it.".to_owned(), departure.as_ref())
        }
        Source::Test(run, position) => {
            let covers =
                session.run(*run).map(|run| run.tests[*position].covers.join("; ")).unwrap_or_default();
            (format!("Test {}", position + 1), format!("It covers: {covers}"), None)
        }
    };
    html! {
        <header aria-live="polite" tabindex="0">
            <h2>{ title }</h2>
            if let Some(Departure { step, reason }) = departure {
                <p class="caution">{ format!("The model departs from the saved run at step {step}: {reason}") }</p>
            }
            <p class="reason">{ detail }</p>
        </header>
    }
}

fn without_answer(session: &Session, link: &Link) -> Html {
    let followed = session.runs.iter().find(|run| Some(run.id) == session.following);
    let content = match (&session.refusal, followed.map(|run| &run.status)) {
        (Some(refusal), _) => html! {
            <>
                <h2>{ "The text has a mistake" }</h2>
                for (place, message) in refusal.places.iter().take(3) {
                    <p class="caution">{ place_link(place, link) }{ " " }{ message }</p>
                }
                if refusal.places.is_empty() { <p class="caution">{ &refusal.message }</p> }
            </>
        },
        _ if session.needs_system() => return systems(session, link),
        (_, Some(Status::Refused(cause) | Status::Crashed(cause))) => {
            html! { <p class="caution">{ cause }</p> }
        }
        _ if session.is_busy() => {
            html! { <p class="quiet">{ "Checking. Results appear as they are decided." }</p> }
        }
        _ if super::loops::is_only_architecture(session) => super::loops::heading(session),
        _ => html! { <p class="quiet">{ "Choose a check, or type a property." }</p> },
    };
    html! { <header aria-live="polite" tabindex="0">{ content }</header> }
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

fn answer(session: &Session, shown: &Shown, choice: &Choice, result: &CheckResult, link: &Link) -> Html {
    let mut facts = vec![result.effort()];
    facts.extend(
        shown.trace.as_ref().filter(|trace| trace.shortest).map(|_| "no shorter run shows this".to_owned()),
    );
    let finding = |(position, finding)| self::finding(session, choice, result, position, finding, link);
    html! {
        <>
            <header aria-live="polite" tabindex="0">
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
                <ul class="findings">
                    { for result.findings.iter().enumerate().map(finding) }
                </ul>
            }
        </>
    }
}

fn finding(
    session: &Session,
    shown: &Choice,
    result: &CheckResult,
    position: usize,
    finding: &Finding,
    link: &Link,
) -> Html {
    let choice = Choice { finding: Some(position), ..shown.clone() };
    let is_shown = choice == *shown;
    let onclick = link.callback(move |_| Change::Choose(choice.clone()));
    html! {
        <li aria-current={is_shown.to_string()}>
            <div class="title-row">
                <p>{ severity_tag(finding.severity) }{ &finding.message }</p>
                if finding.trace.is_some() {
                    <button aria-pressed={is_shown.to_string()} {onclick}>{ "Show the run" }</button>
                }
            </div>
            { element_link(session, &finding.element, "", link) }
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
