//! Small pieces that several panels use.

use statewalk_report::{Acceptance, Severity, Verdict};
use web_sys::{File, HtmlInputElement};
use yew::prelude::*;

use super::Link;
use crate::app::Message;
use crate::browser::files_of;

#[derive(Properties, PartialEq)]
pub struct FilePickerProps {
    pub id: AttrValue,
    pub label: AttrValue,
    #[prop_or_default]
    pub primary: bool,
    /// Never hears an empty list.
    pub onfiles: Callback<Vec<File>>,
}

#[component]
pub fn FilePicker(props: &FilePickerProps) -> Html {
    let onchange = props.onfiles.filter_reform(|event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let files = files_of(input.files());
        // So that choosing the same file again, after editing it, is a change.
        input.set_value("");
        (!files.is_empty()).then_some(files)
    });
    html! {
        <label class={classes!("button", props.primary.then_some("primary"))}>
            { &props.label }
            <input id={&props.id} class="unseen" type="file" multiple=true onchange={move |event| { onchange.emit(event); }}/>
        </label>
    }
}

#[derive(Properties, PartialEq)]
pub struct LineFormProps {
    pub label: AttrValue,
    pub placeholder: AttrValue,
    pub action: AttrValue,
    /// Never hears a blank line.
    pub onsubmit: Callback<String>,
}

/// A line of text and its button. The text stays, to be corrected or varied.
#[component]
pub fn LineForm(props: &LineFormProps) -> Html {
    let input = use_node_ref();
    let onsubmit = {
        let (input, onsubmit) = (input.clone(), props.onsubmit.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            let text = input.cast::<HtmlInputElement>().map(|input| input.value()).unwrap_or_default();
            if !text.trim().is_empty() {
                onsubmit.emit(text.trim().to_owned());
            }
        }
    };
    html! {
        <form class="line-form" {onsubmit}>
            <input
                ref={input} type="text" aria-label={&props.label} placeholder={&props.placeholder}
                spellcheck="false" autocomplete="off" autocapitalize="off"
            />
            <button>{ &props.action }</button>
        </form>
    }
}

/// The shape says what the colour does.
pub fn verdict_mark(verdict: Verdict) -> Html {
    let sign = match verdict {
        Verdict::Holds => "✓",
        Verdict::Violated => "✕",
        Verdict::Unknown => "?",
    };
    html! { <span class={classes!("mark", verdict.name())} aria-hidden="true">{ sign }</span> }
}

pub fn severity_tag(severity: Severity) -> Html {
    html! { <span class={classes!("tag", severity.name())}>{ severity.name() }</span> }
}

/// The reason for which a finding was accepted, or a form to give one.
pub fn acceptance(rule: &str, element: &str, accepted: Option<&String>, link: &Link) -> Html {
    let (rule, element) = (rule.to_owned(), element.to_owned());
    let set = link.callback(move |reason: Option<String>| {
        let (rule, element) = (rule.clone(), element.clone());
        Message::Set(Box::new(move |settings| {
            settings.accepted.retain(|old| (&old.rule, &old.element) != (&rule, &element));
            settings.accepted.extend(reason.map(|reason| Acceptance { rule, element, reason }));
        }))
    });
    match accepted {
        Some(reason) => html! {
            <p class="accepted">
                { format!("Accepted: {reason} ") }
                <button class="plain" onclick={set.reform(|_| None)}>{ "Withdraw" }</button>
            </p>
        },
        None => html! {
            <details class="accept">
                <summary>{ "Accept" }</summary>
                <LineForm label="Reason" placeholder="Why is this intended?" action="Accept" onsubmit={set.reform(Some)}/>
            </details>
        },
    }
}

pub fn list<'a>(class: &'static str, items: impl IntoIterator<Item = &'a String>) -> Html {
    html! { <ul {class}>{ for items.into_iter().map(|item| html! { <li>{ item }</li> }) }</ul> }
}
