//! The diagnostics of the validation rules, a group for each rule.

use std::collections::BTreeMap;

use statewalk_report::wording::diagnostic_counts;
use statewalk_report::{Diagnostic, Severity};
use yew::prelude::*;

use super::Link;
use super::controls::{acceptance, element_link, place_link, severity_tag};
use crate::browser::is_text;
use crate::session::Session;

/// Of one rule. A huge project can trip a rule thousands of times.
const MOST_LISTED: usize = 100;

pub fn panel(session: &Session, link: &Link) -> Html {
    let Some(diagnostics) = &session.context.diagnostics else { return Html::default() };
    let mut groups: BTreeMap<(Severity, &str), Vec<&Diagnostic>> = BTreeMap::new();
    for diagnostic in diagnostics {
        groups.entry((diagnostic.severity, &diagnostic.rule)).or_default().push(diagnostic);
    }
    let tallies = diagnostic_counts(diagnostics);
    html! {
        <section id="problems" aria-labelledby="problems-title">
            <h2 id="problems-title">{ "Problems" }</h2>
            <p class="quiet">{ if tallies.is_empty() { "The rules find none.".to_owned() } else { tallies.join(", ") } }</p>
            for ((severity, rule), group) in groups {
                <details class="rule" data-rule={rule.to_owned()} open={severity == Severity::Error && group.len() <= 3}>
                    <summary>
                        { severity_tag(severity) }{ rule }
                        if group.len() > 1 { <span class="quiet">{ format!(" × {}", group.len()) }</span> }
                    </summary>
                    <ul>{ for group.iter().take(MOST_LISTED).map(|diagnostic| problem(session, diagnostic, link)) }</ul>
                    if group.len() > MOST_LISTED {
                        <p class="quiet">{ format!("{} more. The command line lists them all.", group.len() - MOST_LISTED) }</p>
                    }
                </details>
            }
        </section>
    }
}

pub fn problem(session: &Session, diagnostic: &Diagnostic, link: &Link) -> Html {
    html! {
        <li>
            <p>{ &diagnostic.message }</p>
            { element_link(session, &diagnostic.element, &diagnostic.element_id, link) }
            { for diagnostic.place.iter().filter(|place| is_text(&place.file)).map(|place| place_link(place, link)) }
            if !diagnostic.fix.is_empty() { <p class="quiet">{ &diagnostic.fix }</p> }
            { acceptance(&diagnostic.rule, &diagnostic.element, diagnostic.accepted.as_ref(), link) }
        </li>
    }
}
