//! The line for a property: it completes names, and marks a mistake while it is typed.

use std::rc::Rc;
use std::time::Duration;

use statewalk_report::{Outline, Place, Request};
use web_sys::HtmlTextAreaElement;
use yew::prelude::*;

use crate::lookup;
use crate::shared::Shared;
use crate::verifier::Verifier;

const WORDS: [&str; 11] = [
    "reachable",
    "never",
    "always",
    "leads to",
    "within",
    "earliest",
    "latest",
    "ltl",
    "entered(",
    "sent(",
    "received(",
];
const MOST_OFFERED: usize = 8;
/// How long typing must pause before the text is read.
const PAUSE: Duration = Duration::from_millis(400);

#[derive(Properties, PartialEq)]
pub struct Props {
    pub outline: Option<Shared<Outline>>,
    pub signals: Vec<String>,
    pub verifier: Rc<Verifier>,
    /// Names its system. `None` while the model cannot be asked.
    pub request: Option<Request>,
    /// Never hears a blank line.
    pub onsubmit: Callback<String>,
}

/// Positions are in bytes.
#[derive(Clone, Default, PartialEq)]
struct Typing {
    text: String,
    /// Where names are offered, unless they were declined.
    caret: Option<usize>,
    highlighted: Option<usize>,
}

/// On a busy page, a key can come before the last one has been rendered, so handlers ask the field itself.
fn text_of(input: &NodeRef) -> String {
    input.cast::<HtmlTextAreaElement>().map(|input| input.value().replace('\n', " ")).unwrap_or_default()
}

/// The byte at which this many UTF-16 units end.
fn byte_at(text: &str, units: u32) -> usize {
    let mut left = i64::from(units);
    let end = text.char_indices().find(|(_, letter)| {
        left -= letter.len_utf16() as i64;
        left < 0
    });
    end.map_or(text.len(), |(byte, _)| byte)
}

/// Where the path that ends this text starts. It may hold quoted names, and end in an open one.
fn word_start(text: &str) -> usize {
    let (mut start, mut is_quoted) = (0, false);
    for (byte, letter) in text.char_indices() {
        is_quoted ^= letter == '\'';
        if !(is_quoted || letter.is_alphanumeric() || "_.'".contains(letter)) {
            start = byte + letter.len_utf8();
        }
    }
    start
}

/// Names that start with the word come first, then those in which a level does, then those that hold it.
fn completions(names: &[String], word: &str) -> Vec<String> {
    let plain = |text: &str| text.to_ascii_lowercase().replace('\'', "");
    let wanted = plain(word);
    if wanted.is_empty() || wanted.starts_with(|first: char| first.is_ascii_digit()) {
        return Vec::new();
    }
    let mut ranks: [Vec<&String>; 3] = Default::default();
    for name in names.iter().filter(|name| *name != word) {
        let own = plain(name);
        let matches = [own.starts_with(&wanted), own.contains(&format!(".{wanted}")), own.contains(&wanted)];
        matches.iter().position(|is_match| *is_match).inspect(|&rank| ranks[rank].push(name));
    }
    ranks.into_iter().flatten().take(MOST_OFFERED).cloned().collect()
}

#[component]
pub fn PropertyLine(props: &Props) -> Html {
    let (input, typing) = (use_node_ref(), use_state(Typing::default));
    let names = use_memo((props.outline.clone(), props.signals.clone()), |(outline, signals)| {
        let paths = outline.iter().flat_map(|outline| lookup::paths(outline)).map(|(_, path)| path);
        WORDS.map(str::to_owned).into_iter().chain(paths.chain(signals).cloned()).collect::<Vec<_>>()
    });
    let mistake = use_mistake(&typing.text, props);
    let Typing { text, caret, highlighted } = (*typing).clone();
    let word = caret.map_or(0..0, |caret| word_start(&text[..caret])..caret);
    let offered = completions(&names, &text[word.clone()]);
    // A name that is half typed is no mistake yet.
    let mistake = mistake.filter(|_| offered.is_empty());

    let accept = {
        let (input, typing, text) = (input.clone(), typing.setter(), text.clone());
        Callback::from(move |name: String| {
            if text_of(&input) != text {
                return;
            }
            let before = format!("{}{name}", &text[..word.start]);
            let (caret, text) = (before.encode_utf16().count() as u32, before + &text[word.end..]);
            if let Some(input) = input.cast::<HtmlTextAreaElement>() {
                input.set_value(&text);
                drop(input.set_selection_range(caret, caret));
            }
            typing.set(Typing { text, ..Typing::default() });
        })
    };
    let decline = {
        let (typing, input) = (typing.setter(), input.clone());
        Callback::from(move |()| typing.set(Typing { text: text_of(&input), ..Typing::default() }))
    };
    let submit = {
        let (input, decline, onsubmit) = (input.clone(), decline.clone(), props.onsubmit.clone());
        Callback::from(move |()| {
            decline.emit(());
            let text = text_of(&input).trim().to_owned();
            if !text.is_empty() {
                onsubmit.emit(text);
            }
        })
    };
    let oninput = {
        let typing = typing.setter();
        move |event: InputEvent| {
            let input: HtmlTextAreaElement = event.target_unchecked_into();
            let text = input.value().replace('\n', " ");
            let caret = input.selection_start().ok().flatten().map(|units| byte_at(&text, units));
            typing.set(Typing { text, caret, highlighted: None });
        }
    };
    let onkeydown = {
        let (offered, accept, decline, submit) =
            (offered.clone(), accept.clone(), decline.clone(), submit.clone());
        move |event: KeyboardEvent| {
            let count = offered.len();
            let highlight =
                |position| typing.set(Typing { highlighted: Some(position % count), ..(*typing).clone() });
            match (event.key().as_str(), highlighted.and_then(|position| offered.get(position))) {
                _ if event.is_composing() => return,
                ("Enter" | "Tab", Some(name)) => accept.emit(name.clone()),
                ("Enter", None) => submit.emit(()),
                ("Tab", None) if count > 0 && !event.shift_key() => accept.emit(offered[0].clone()),
                ("ArrowDown", _) if count > 0 => highlight(highlighted.map_or(0, |position| position + 1)),
                ("ArrowUp", _) if count > 0 => highlight(highlighted.unwrap_or(0) + count - 1),
                ("Escape" | "ArrowLeft" | "ArrowRight" | "Home" | "End", _) => return decline.emit(()),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let option = |(position, name): (usize, &String)| {
        let chosen = name.clone();
        // On the press, so that the line keeps the focus.
        let onmousedown = accept.reform(move |event: MouseEvent| {
            event.prevent_default();
            chosen.clone()
        });
        let is_selected = (highlighted == Some(position)).to_string();
        html! { <li id={format!("offer-{position}")} role="option" aria-selected={is_selected} {onmousedown}>{ name }</li> }
    };
    let span = mistake.as_ref().map_or(0..0, |(place, _)| {
        let start = place.column.saturating_sub(1);
        byte_at(&text, start)..byte_at(&text, start + place.length.max(1))
    });
    html! {
        <>
            <div class="line-form">
                <div id="property">
                    <p class="echo" aria-hidden="true">
                        { &text[..span.start] }
                        if mistake.is_some() { <mark>{ if span.is_empty() { " " } else { &text[span.clone()] } }</mark> }
                        { &text[span.end..] }{ " " }
                    </p>
                    <textarea
                        ref={input} rows="1" aria-label="Property" placeholder="never part.State"
                        spellcheck="false" autocomplete="off" autocapitalize="off"
                        aria-autocomplete="list" aria-controls="offers" aria-describedby="mistake"
                        aria-activedescendant={highlighted.map(|position| format!("offer-{position}"))}
                        aria-invalid={mistake.is_some().to_string()}
                        {oninput} {onkeydown} onblur={decline.reform(|_| ())} onclick={decline.reform(|_| ())}
                    />
                    <ul id="offers" role="listbox" aria-label="Completions" hidden={offered.is_empty()}>
                        { for offered.iter().enumerate().map(option) }
                    </ul>
                </div>
                <button onclick={submit.reform(|_| ())}>{ "Check" }</button>
            </div>
            <p id="mistake" class="caution" role="status">{ mistake.map(|(_, message)| message) }</p>
        </>
    }
}

/// What the verifier finds wrong with exactly this text.
#[hook]
fn use_mistake(text: &str, props: &Props) -> Option<(Place, String)> {
    let found = use_state(|| (String::new(), None));
    use_effect_with((text.to_owned(), props.request.clone()), {
        let (found, verifier) = (found.setter(), props.verifier.clone());
        move |(text, request)| {
            let wanted = Rc::new(());
            if let Some(request) = request.clone().filter(|_| !text.trim().is_empty()) {
                let (text, still_wanted) = (text.clone(), Rc::downgrade(&wanted));
                yew::platform::spawn_local(async move {
                    yew::platform::time::sleep(PAUSE).await;
                    if still_wanted.strong_count() > 0 {
                        let outcome =
                            verifier.validate(&Request { properties: vec![text.clone()], ..request }).await;
                        found
                            .set((text, outcome.err().and_then(|failure| failure.places.into_iter().next())));
                    }
                });
            }
            move || drop(wanted)
        }
    });
    found.1.clone().filter(|_| found.0 == text)
}
