//! The buttons for MMS and View Editor. Their dialogs are `www/embed/dialogs.js`, loaded when first needed.

use js_sys::{Function, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use yew::prelude::*;

use super::Link;
use crate::app::Message;
use crate::browser;
use crate::session::Session;
use crate::verifier::{message, to_js};
use crate::work::Question;

pub fn open_button(link: &Link) -> Html {
    button("Open from MMS", "openBlock", || JsValue::UNDEFINED, link)
}

pub fn snippet_button(session: &Session, link: &Link) -> Html {
    let mut request = session.request();
    request.properties = (session.runs.iter())
        .filter_map(|run| match &run.question {
            Question::Property { text, from: None } => Some(text.clone()),
            _ => None,
        })
        .collect();
    button("Embed", "showSnippet", move || to_js(&request), link)
}

fn button(label: &str, dialog: &'static str, argument: impl Fn() -> JsValue + 'static, link: &Link) -> Html {
    let link = link.clone();
    let onclick = move |_| {
        let shown = show(dialog, argument());
        link.send_future_batch(async { shown.await.err().map(|cause| Message::Alert(Some(message(cause)))) });
    };
    html! { <button {onclick}>{ label }</button> }
}

async fn show(dialog: &str, argument: JsValue) -> Result<JsValue, JsValue> {
    let open: Function = Reflect::get(&browser::script("embed/dialogs.js").await?, &dialog.into())?.into();
    JsFuture::from(Promise::from(open.call1(&JsValue::UNDEFINED, &argument)?)).await
}
