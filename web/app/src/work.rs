//! All of a session but its files and results: what survives a reload, and what a share link carries.
//!
//! `web/app/js/keeping.js` stores it, under a version. Fields may be added; any other change needs a new version.

use serde::{Deserialize, Serialize};
use statewalk_report::{Filter, Request, Trace};
use wasm_bindgen::prelude::*;
use web_sys::File;

use crate::verifier::{field, from_js, message, to_js};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Work {
    pub settings: Request,
    /// Without any, [`Question::Own`].
    pub questions: Vec<Question>,
    /// The position of the question whose answer is shown.
    pub followed: usize,
    pub watches: Vec<String>,
    pub filter: Filter,
    pub lesson: Option<String>,
    /// Shown in place of an answer, once it has been replayed.
    pub trace: Option<Trace>,
    /// The trace is the simulator's.
    pub is_simulating: bool,
    pub step: Option<usize>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Question {
    /// The model's own properties and the built-in checks.
    Own,
    Property {
        text: String,
        /// It is checked from where this ends.
        from: Option<Box<Trace>>,
    },
    Tests,
}

impl Question {
    pub fn property(text: String) -> Question {
        Question::Property { text, from: None }
    }

    pub fn title(&self) -> String {
        match self {
            Question::Own => "The model's own and the built-in checks".to_owned(),
            Question::Property { text, from: None } => text.clone(),
            Question::Property { text, from: Some(trace) } => {
                format!("{text} (from step {} of a run)", trace.steps.len().saturating_sub(1))
            }
            Question::Tests => "Tests that cover the states and transitions".to_owned(),
        }
    }

    pub fn request(&self, settings: &Request) -> Request {
        let (properties, from) = match self {
            Question::Own => (Vec::new(), None),
            Question::Property { text, from } => (vec![text.clone()], from.as_deref().cloned()),
            // Without a property, the built-in checks would run as well.
            Question::Tests => (vec!["reachable true".to_owned()], None),
        };
        Request { properties, from, generate_tests: *self == Question::Tests, ..settings.clone() }
    }
}

/// Work that this browser has kept.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Recent {
    pub id: String,
    pub names: Vec<String>,
    pub date: String,
}

mod js {
    use super::*;

    #[wasm_bindgen(raw_module = "./keeping.js")]
    extern "C" {
        #[wasm_bindgen(catch)]
        pub async fn keep(id: &str, files: Vec<File>, work: JsValue) -> Result<JsValue, JsValue>;
        #[wasm_bindgen(catch)]
        pub async fn recall(id: &str) -> Result<JsValue, JsValue>;
        #[wasm_bindgen(catch)]
        pub async fn recent() -> Result<JsValue, JsValue>;
        #[wasm_bindgen(catch)]
        pub async fn forget(id: &str) -> Result<JsValue, JsValue>;
        #[wasm_bindgen(catch, js_name = shareLink)]
        pub async fn share_link(files: Vec<File>, work: JsValue) -> Result<JsValue, JsValue>;
        #[wasm_bindgen(catch)]
        pub async fn unshare(shared: &str) -> Result<JsValue, JsValue>;
    }
}

/// Whether it could be kept.
pub async fn keep(id: &str, files: Vec<File>, work: &Work) -> bool {
    js::keep(id, files, to_js(work)).await.is_ok()
}

pub async fn recall(id: &str) -> Result<Option<(Vec<File>, Work)>, String> {
    let kept = js::recall(id).await.map_err(message)?;
    (!kept.is_undefined()).then(|| unpack(&kept)).transpose()
}

/// Without storage, there is none.
pub async fn recent() -> Vec<Recent> {
    js::recent().await.ok().and_then(|recent| from_js(recent).ok()).unwrap_or_default()
}

pub async fn forget(id: &str) {
    drop(js::forget(id).await);
}

pub async fn share_link(files: Vec<File>, work: &Work) -> Result<String, String> {
    from_js(js::share_link(files, to_js(work)).await.map_err(message)?)
}

pub async fn unshare(shared: &str) -> Result<(Vec<File>, Work), String> {
    unpack(&js::unshare(shared).await.map_err(message)?)
}

fn unpack(kept: &JsValue) -> Result<(Vec<File>, Work), String> {
    let files = js_sys::Array::from(&field(kept, "files")).iter().map(JsCast::unchecked_into).collect();
    Ok((files, from_js(field(kept, "work"))?))
}
