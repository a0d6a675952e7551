//! Small pieces that several panels use.

use statewalk_report::{Acceptance, Place, Severity, Verdict};
use wasm_bindgen::JsCast;
use web_sys::{Element, File, HtmlElement, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::Link;
use crate::app::Message;
use crate::browser::files_of;
use crate::session::Session;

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
    /// The text goes once it is submitted.
    #[prop_or_default]
    pub clears: bool,
    /// Never hears a blank line.
    pub onsubmit: Callback<String>,
}

/// A line of text and its button.
#[component]
pub fn LineForm(props: &LineFormProps) -> Html {
    let input = use_node_ref();
    let onsubmit = {
        let (input, onsubmit, clears) = (input.clone(), props.onsubmit.clone(), props.clears);
        move |event: SubmitEvent| {
            event.prevent_default();
            let Some(input) = input.cast::<HtmlInputElement>() else { return };
            let text = input.value();
            if clears {
                input.set_value("");
            }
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

#[derive(Properties, PartialEq)]
pub struct CopyLineProps {
    pub label: AttrValue,
    pub text: AttrValue,
}

/// Text to take away. It is selected at first, for where the clipboard is closed to the page.
#[component]
pub fn CopyLine(props: &CopyLineProps) -> Html {
    let (input, is_copied) = (use_node_ref(), use_state(|| false));
    let select = {
        let input = input.clone();
        move || {
            if let Some(input) = input.cast::<HtmlInputElement>() {
                drop(input.focus());
                input.select();
            }
        }
    };
    use_effect_with(props.text.clone(), {
        let select = select.clone();
        move |_| select()
    });
    let copy = {
        let (text, is_copied) = (props.text.clone(), is_copied.setter());
        move |_| {
            select();
            let (clipboard, is_copied) = (gloo::utils::window().navigator().clipboard(), is_copied.clone());
            if !clipboard.is_undefined() {
                let writing = wasm_bindgen_futures::JsFuture::from(clipboard.write_text(&text));
                yew::platform::spawn_local(async move { is_copied.set(writing.await.is_ok()) });
            }
        }
    };
    html! {
        <div class="line-form">
            <input ref={input} type="text" readonly=true aria-label={&props.label} value={&props.text}/>
            <button onclick={copy}>{ if *is_copied { "Copied" } else { "Copy" } }</button>
        </div>
    }
}

pub fn tick(label: &str, checked: bool, onchange: Callback<bool>) -> Html {
    let onchange =
        onchange.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
    html! { <label class="tick"><input type="checkbox" {checked} {onchange}/>{ label }</label> }
}

/// A list to choose from, by position.
pub fn choice<'a>(
    label: &str,
    options: impl Iterator<Item = &'a str>,
    chosen: usize,
    onchange: Callback<usize>,
) -> Html {
    html! { <Choice label={label.to_owned()} options={Vec::from_iter(options.map(str::to_owned))} {chosen} {onchange}/> }
}

#[derive(Properties, PartialEq)]
struct ChoiceProps {
    label: String,
    options: Vec<String>,
    chosen: usize,
    onchange: Callback<usize>,
}

#[component]
fn Choice(props: &ChoiceProps) -> Html {
    let (select, chosen) = (use_node_ref(), props.chosen as i32);
    // An option's `selected` attribute no longer counts once the user has chosen.
    use_effect({
        let select = select.clone();
        move || _ = select.cast::<HtmlSelectElement>().inspect(|select| select.set_selected_index(chosen))
    });
    let read = |event: Event| event.target_unchecked_into::<HtmlSelectElement>().selected_index() as usize;
    html! {
        <select ref={select} aria-label={props.label.clone()} onchange={props.onchange.reform(read)}>
            for text in &props.options { <option>{ text }</option> }
        </select>
    }
}

pub fn tabs(
    label: &'static str,
    names: impl Iterator<Item = &'static str>,
    chosen: &str,
    onchoose: &Callback<&'static str>,
) -> Html {
    html! {
        <div class="tabs" role="group" aria-label={label}>
            for name in names {
                <button aria-pressed={(name == chosen).to_string()} onclick={onchoose.reform(move |_| name)}>{ name }</button>
            }
        </div>
    }
}

/// Closes on Escape, when one of its buttons is pressed, and when the focus leaves it.
pub fn menu(label: &str, content: Html) -> Html {
    fn close(event: &Event, unless: impl Fn(&Element) -> bool, refocus: bool) -> Option<()> {
        let menu =
            event.target_unchecked_into::<Element>().closest("details").ok()?.filter(|menu| !unless(menu))?;
        menu.remove_attribute("open").ok()?;
        menu.first_element_child().filter(|_| refocus)?.unchecked_ref::<HtmlElement>().focus().ok()
    }
    let onkeydown = |event: KeyboardEvent| _ = close(&event, |_| event.key() != "Escape", true);
    let onclick = |event: MouseEvent| {
        close(&event, |_| event.target_unchecked_into::<Element>().tag_name() != "BUTTON", true);
    };
    let onfocusout = |event: FocusEvent| {
        close(
            &event,
            |menu| menu.contains(event.related_target().as_ref().map(JsCast::unchecked_ref)),
            false,
        );
    };
    html! {
        <details class="menu" {onkeydown} {onfocusout}>
            <summary class="button">{ label }</summary>
            <div tabindex="-1" {onclick}>{ content }</div>
        </details>
    }
}

/// Whatever drew `content` has escaped every name in it.
pub fn svg(class: &str, width: f32, height: f32, scale: f32, content: &str) -> Html {
    let size =
        format!("width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\"", width * scale, height * scale);
    Html::from_html_unchecked(
        format!("<svg class=\"{class}\" aria-hidden=\"true\" {size}>{content}</svg>").into(),
    )
}

/// An element's name, which leads to the element if the system's diagrams have it. Without an id, it goes by the name.
pub fn element_link(session: &Session, name: &str, id: &str, link: &Link) -> Html {
    let keys = &session.keys;
    let Some(key) = keys.get(id).or_else(|| keys.get(name)).cloned() else {
        return html! { <p class="element">{ name }</p> };
    };
    let onclick = link.callback(move |_| {
        let key = key.clone();
        Message::look(|session| session.reveal(key))
    });
    html! { <button class="plain element" title="Show it in its diagram" {onclick}>{ name }</button> }
}

pub fn place_link(place: &Place, link: &Link) -> Html {
    let (label, place) = (format!("{}, line {}", place.file, place.line), place.clone());
    let onclick = link.callback(move |_| {
        let place = place.clone();
        Message::look(|session| session.reveal_place(place))
    });
    html! { <button class="plain element" title="Show it in the text" {onclick}>{ label }</button> }
}
