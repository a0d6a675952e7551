//! An architecture for co-simulation: its loops or its order of evaluation, and the findings at what is selected.

use statewalk_report::architecture::{Architecture, Loop, Order, Phase};
use statewalk_report::wording::{counted, diagnostic_counts};
use statewalk_report::{Diagnostic, Request, Verdict};
use yew::prelude::*;

use super::Link;
use super::controls::verdict_mark;
use super::problems::problem;
use crate::app::Message;
use crate::browser;
use crate::session::Session;

/// Of any one list. The command line's `--json` has everything.
const MOST_LISTED: usize = 200;
const MOST_LOOPS: usize = 20;

/// Nothing in it runs, so there are no checks to offer.
pub fn is_only_architecture(session: &Session) -> bool {
    !session.context.architectures.is_empty() && session.context.environment.is_none()
}

/// The answer in a line.
pub fn heading(session: &Session) -> Html {
    let (loops, architecture) = (&session.context.loops, &session.context.architectures[0]);
    let title = match loops.iter().any(|each| each.definite) {
        true => "There is an algebraic loop",
        false if loops.is_empty() => "There is no algebraic loop",
        false => "There may be an algebraic loop",
    };
    let counts = diagnostic_counts(session.context.diagnostics.as_deref().unwrap_or_default());
    let found = if counts.is_empty() { "no problems".to_owned() } else { counts.join(", ") };
    html! {
        <>
            <h2>{ title }</h2>
            <p class="reason">
                { format!("{}; {found}. A dashed arrow leads from an input to an output that depends on it.", architecture.size()) }
            </p>
        </>
    }
}

pub fn panel(session: &Session, link: &Link) -> Html {
    let context = &session.context;
    if context.architectures.is_empty() || session.needs_system() {
        return Html::default();
    }
    let selected = findings_at_selection(session);
    html! {
        <section id="loops" aria-labelledby="loops-title">
            if !selected.is_empty() {
                <h2>{ "At the selection" }</h2>
                <ul id="selected-findings" class="rule">{ for selected.iter().map(|each| problem(session, each, link)) }</ul>
            }
            <h2 id="loops-title">{ "Algebraic loops" }</h2>
            for architecture in &context.architectures {
                if context.architectures.len() > 1 { <h3>{ &architecture.name }</h3> }
                { phases(session, architecture, link) }
            }
        </section>
    }
}

fn phases(session: &Session, architecture: &Architecture, link: &Link) -> Html {
    let loops: Vec<&Loop> =
        session.context.loops.iter().filter(|each| each.system == architecture.name).collect();
    let export = |(label, format): (&'static str, &'static str)| {
        let (verifier, system) = (session.verifier.clone(), Some(architecture.name.clone()));
        let link = link.clone();
        let onclick = move |_| {
            let (verifier, request) =
                (verifier.clone(), Request { system: system.clone(), ..Request::default() });
            link.send_future_batch(async move {
                let text = verifier.export(&request, format).await.map_err(|failure| failure.message);
                Message::unless_failed(
                    text.map(|text| browser::save(&format!("ports.{format}"), &text.into())),
                )
            });
        };
        html! { <button {onclick}>{ label }</button> }
    };
    html! {
        <>
            for found in loops.iter().take(MOST_LOOPS) { { details(session, found, link) } }
            if loops.len() > MOST_LOOPS {
                <p class="quiet">{ format!("{} more. The command line lists them all.", loops.len() - MOST_LOOPS) }</p>
            }
            for Order { phase, ports } in &architecture.orders {
                <article data-verdict="holds" data-phase={phase_name(*phase)}>
                    { title(Verdict::Holds, format!("No loop {}", phase.during())) }
                    { folded("Order of evaluation".to_owned(), ports.iter().cloned()) }
                </article>
            }
            <div class="buttons">{ for [("Save as GraphML", "graphml"), ("Save as CSPm", "cspm")].map(export) }</div>
        </>
    }
}

fn phase_name(phase: Phase) -> &'static str {
    if phase == Phase::Step { "step" } else { "initialisation" }
}

fn title(verdict: Verdict, text: String) -> Html {
    html! { <div class="entry">{ verdict_mark(verdict) }<b class="name">{ text }</b></div> }
}

fn details(session: &Session, found: &Loop, link: &Link) -> Html {
    let verdict = if found.definite { Verdict::Violated } else { Verdict::Unknown };
    let outline = session.outline.as_ref().filter(|outline| outline.is_architecture);
    let ports: Vec<_> = outline.iter().flat_map(|outline| outline.ports()).collect();
    let port = |path: &String| {
        let Some((_, element, _)) = ports.iter().find(|port| port.2 == *path) else {
            return html! { <li>{ path }</li> };
        };
        let key = element.key.clone();
        let onclick = link.callback(move |_| {
            let key = key.clone();
            Message::look(|session| session.reveal(key))
        });
        html! { <li><button class="plain" title="Show it in the diagram" {onclick}>{ path }</button></li> }
    };
    html! {
        <article data-verdict={verdict.name()} data-phase={phase_name(found.phase)}>
            { title(verdict, found.title()) }
            <h3>{ "A shortest cycle" }</h3>
            { items("cycle", found.cycle.iter().map(port)) }
            <h3>{ "Delay to break it" }</h3>
            { items("delays", found.delays.iter().map(|ends| html! { <li>{ ends.join(" → ") }</li> })) }
            if !found.undeclared.is_empty() {
                { folded(format!("{} with no declared dependencies", counted(found.undeclared.len() as u64, "output")), found.undeclared.iter().cloned()) }
            }
            { folded(counted(found.ports.len() as u64, "port"), found.ports.iter().cloned()) }
            { folded(found.cycles_counted(), found.cycles.iter().map(|cycle| cycle[..cycle.len().min(MOST_LISTED)].join(" → "))) }
        </article>
    }
}

fn items(class: &'static str, all: impl ExactSizeIterator<Item = Html>) -> Html {
    let more = all.len().saturating_sub(MOST_LISTED);
    html! {
        <ol {class}>
            { for all.take(MOST_LISTED) }
            if more > 0 { <li class="quiet">{ format!("and {more} more") }</li> }
        </ol>
    }
}

fn folded(summary: String, texts: impl ExactSizeIterator<Item = String>) -> Html {
    html! { <details><summary>{ summary }</summary>{ items("", texts.map(|text| html! { <li>{ text }</li> })) }</details> }
}

/// Those at the element itself, and those of the loops that it is on.
fn findings_at_selection(session: &Session) -> Vec<&Diagnostic> {
    let outline = session.outline.as_ref().filter(|outline| outline.is_architecture);
    let (Some(outline), Some(key)) = (outline, &session.focus.key) else { return Vec::new() };
    let loops: Vec<&Loop> =
        session.context.loops.iter().filter(|each| each.keys(outline).contains(&key.as_str())).collect();
    let is_there = |each: &&Diagnostic| {
        [&each.element, &each.element_id].iter().any(|&name| session.keys.get(name) == Some(key))
            || loops.iter().any(|found| found.is_reported_by(each))
    };
    session.context.diagnostics.iter().flatten().filter(is_there).take(MOST_LOOPS).collect()
}
