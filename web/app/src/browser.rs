//! The page's address, and files in and out.

use gloo::utils::{document, history, window};
use js_sys::{Array, JSON};
use serde::Serialize;
use serde::de::DeserializeOwned;
use statewalk_report::{Acceptance, AcceptanceFile, Request, Semantics};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileList, HtmlAnchorElement, Url, UrlSearchParams};

use crate::verifier::{from_js, message, to_js};

/// What the page's address asks for.
#[derive(Clone, Default)]
pub struct Link {
    pub models: Vec<String>,
    pub request: Request,
    pub lesson: Option<String>,
    /// The id under which work was kept.
    pub work: Option<String>,
    /// The contents of a share link.
    pub shared: Option<String>,
}

impl Link {
    pub fn current() -> Result<Link, String> {
        let query = window().location().search().and_then(|query| UrlSearchParams::new_with_str(&query));
        let query = query.map_err(message)?;
        let all = |name: &str| -> Vec<String> {
            let values = query.get_all(name).to_vec();
            values.iter().filter_map(JsValue::as_string).filter(|value| !value.trim().is_empty()).collect()
        };
        let request = Request {
            system: all("system").pop(),
            properties: all("property"),
            semantics: all("semantics").pop().map(|name| Semantics::named(&name)).transpose()?,
            ..Request::default()
        };
        let fragment = window().location().hash().unwrap_or_default();
        let after = |start: &str| fragment.strip_prefix(start).map(str::to_owned);
        Ok(Link {
            models: all("model"),
            request,
            lesson: all("lesson").pop(),
            work: after("#work="),
            shared: after("#share="),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.models.is_empty() && self.lesson.is_none() && self.work.is_none() && self.shared.is_none()
    }

    /// Sets what a reload brings back: the query's model or not, and kept work. A sandboxed frame may refuse.
    pub fn set(keeps_query: bool, work: Option<&String>) {
        let location = window().location();
        let mut address = location.pathname().unwrap_or_default();
        address.extend(location.search().ok().filter(|_| keeps_query));
        match work {
            Some(id) => address += &format!("#work={id}"),
            None if keeps_query => return,
            None => {}
        }
        drop(history().replace_state_with_url(&JsValue::NULL, "", Some(&address)));
    }
}

#[wasm_bindgen(raw_module = "./assets.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn file(name: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn script(name: &str) -> Result<JsValue, JsValue>;
}

/// A file of the page's own site.
pub async fn asset(name: &str) -> Result<File, String> {
    file(name).await.map(JsCast::unchecked_into).map_err(message)
}

/// Whether a file of this name is edited as text.
pub fn is_text(name: &str) -> bool {
    name.to_ascii_lowercase().ends_with(".sysml")
}

pub fn random() -> u64 {
    (js_sys::Math::random() * 2f64.powi(48)) as u64
}

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|position| list.get(position))).collect()
}

pub async fn read_json<T: DeserializeOwned>(file: &File) -> Result<T, String> {
    let text = JsFuture::from(file.text()).await.map_err(message)?.as_string().unwrap_or_default();
    from_js(JSON::parse(&text).map_err(message)?)
}

pub async fn read_accepted(file: File) -> Result<Vec<Acceptance>, String> {
    let accepted = read_json(&file).await.and_then(AcceptanceFile::into_accepted);
    accepted.map_err(|cause| format!("{} is not a file of accepted findings: {cause}", file.name()))
}

pub fn save_json(name: &str, data: &impl Serialize) {
    let text = JSON::stringify_with_replacer_and_space(&to_js(data), &JsValue::NULL, &2.into());
    save(name, &text.expect("plain data"));
}

/// The content is a text or a blob.
pub fn save(name: &str, content: &JsValue) {
    let blob = Blob::new_with_str_sequence(&Array::of1(content)).expect("a blob takes either");
    let address = Url::create_object_url_with_blob(&blob).expect("a blob has an address");
    let anchor: HtmlAnchorElement = document().create_element("a").expect("a known tag").unchecked_into();
    anchor.set_href(&address);
    anchor.set_download(name);
    anchor.click();
    drop(Url::revoke_object_url(&address));
}
