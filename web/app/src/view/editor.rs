//! The model's text in `web/editor`, with its mistakes marked.

use std::cell::Cell;
use std::rc::Rc;

use serde::Serialize;
use statewalk_report::{Place, Severity};
use wasm_bindgen::prelude::*;
use web_sys::{Element, File};
use yew::prelude::*;

use super::Link;
use super::controls::choice;
use crate::app::Message;
use crate::browser;
use crate::session::Session;
use crate::shared::Shared;
use crate::verifier::{message, to_js};

#[wasm_bindgen]
extern "C" {
    type Module;
    #[wasm_bindgen(method, catch)]
    async fn edit(
        this: &Module,
        element: &Element,
        file: &File,
        on_edit: &JsValue,
    ) -> Result<JsValue, JsValue>;

    #[derive(Clone, PartialEq)]
    type Handle;
    #[wasm_bindgen(method)]
    fn mark(this: &Handle, marks: JsValue);
    #[wasm_bindgen(method, js_name = goTo)]
    fn go_to(this: &Handle, place: JsValue);
    #[wasm_bindgen(method)]
    fn close(this: &Handle);
}

#[derive(Clone, PartialEq, Serialize)]
struct Mark {
    place: Place,
    severity: Severity,
    message: String,
}

pub fn is_offered(session: &Session) -> bool {
    session.files.iter().any(|file| browser::is_text(&file.name()))
}

pub fn panel(session: &Session, link: &Link) -> Html {
    let texts: Vec<&File> = session.files.iter().filter(|file| browser::is_text(&file.name())).collect();
    let names: Vec<String> = texts.iter().map(|file| file.name()).collect();
    let position = names.iter().position(|name| Some(name) == session.focus.file.as_ref()).unwrap_or(0);
    let (file, name) = (texts[position].clone(), names[position].clone());
    let mistakes =
        session.refusal.iter().flat_map(|refusal| &refusal.places).filter(|_| session.loading.is_none());
    let mistakes = mistakes.map(|(place, message)| (place, Severity::Error, message));
    let diagnostics = session.context.diagnostics.iter().flatten().filter(|found| found.accepted.is_none());
    let diagnostics =
        diagnostics.filter_map(|found| Some((found.place.as_ref()?, found.severity, &found.message)));
    let marks: Vec<Mark> = mistakes
        .chain(diagnostics)
        .filter(|(place, ..)| place.file == name)
        .map(|(place, severity, message)| Mark { place: place.clone(), severity, message: message.clone() })
        .collect();
    let turn_to = {
        let names = names.clone();
        link.callback(move |position: usize| {
            let name = names[position].clone();
            Message::look(|session| (session.focus.file, session.focus.place) = (Some(name), None))
        })
    };
    let saved = file.clone();
    html! {
        <>
            <div class="tools">
                { choice("File", names.iter().map(String::as_str), position, turn_to) }
                <button onclick={move |_| browser::save(&saved.name(), &saved)}>{ "Save the text" }</button>
            </div>
            <div class="content">
                <Editor key={name} {file} {marks} place={session.focus.place.clone()} send={link.callback(std::convert::identity)}/>
            </div>
        </>
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    /// Only read at first: from then on, the editor is where the text comes from.
    file: File,
    marks: Vec<Mark>,
    place: Option<Shared<Place>>,
    send: Callback<Message>,
}

#[component]
fn Editor(props: &Props) -> Html {
    let (element, handle) = (use_node_ref(), use_state(|| None::<Handle>));
    use_effect_with((), {
        let (element, handle, file, send) =
            (element.clone(), handle.setter(), props.file.clone(), props.send.clone());
        move |()| {
            let element: Element = element.cast().expect("it has been rendered");
            let opened = Rc::new(Cell::new(None::<Handle>));
            let kept = Rc::downgrade(&opened);
            yew::platform::spawn_local(async move {
                let edited = send.reform(Message::Edited);
                let on_edit = Closure::<dyn Fn(File)>::new(move |file| edited.emit(file)).into_js_value();
                let start = async {
                    let module: Module = browser::script("editor.js").await?.unchecked_into();
                    module.edit(&element, &file, &on_edit).await.map(Handle::unchecked_from_js)
                };
                match (start.await, kept.upgrade()) {
                    (Ok(started), Some(kept)) => {
                        kept.set(Some(started.clone()));
                        handle.set(Some(started));
                    }
                    (Ok(unwanted), None) => unwanted.close(),
                    (Err(error), _) => {
                        send.emit(Message::Alert(Some(format!(
                            "The editor could not be loaded: {}",
                            message(error)
                        ))));
                    }
                }
            });
            move || opened.take().iter().for_each(Handle::close)
        }
    });
    use_effect_with(((*handle).clone(), props.marks.clone()), |(handle, marks)| {
        handle.iter().for_each(|handle| handle.mark(to_js(marks)));
    });
    use_effect_with(((*handle).clone(), props.place.clone()), {
        let send = props.send.clone();
        move |asked| {
            if let (Some(handle), Some(place)) = asked {
                handle.go_to(to_js(&**place));
                send.emit(Message::look(|session| session.focus.place = None));
            }
        }
    });
    html! { <div id="editor" ref={element}/> }
}
