//! The page's address, and files in and out.

use gloo::utils::{document, history, window};
use js_sys::{Array, JSON};
use statewalk_report::{Acceptance, AcceptanceFile, Request, Semantics};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileList, HtmlAnchorElement, Url, UrlSearchParams};

use crate::verifier::{from_js, message, to_js};

/// What the page's address asks for.
pub struct Link {
    pub models: Vec<String>,
    pub request: Request,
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
        Ok(Link { models: all("model"), request })
    }

    /// Other files were opened, so a reload must not bring the link's back. A sandboxed frame may refuse.
    pub fn forget() {
        let path = window().location().pathname().ok();
        drop(history().replace_state_with_url(&JsValue::NULL, "", path.as_deref()));
    }
}

pub fn files_of(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|position| list.get(position))).collect()
}

pub async fn read_accepted(file: File) -> Result<Vec<Acceptance>, String> {
    let read = async {
        let text = JsFuture::from(file.text()).await.map_err(message)?.as_string().unwrap_or_default();
        from_js::<AcceptanceFile>(JSON::parse(&text).map_err(message)?)?.into_accepted()
    };
    read.await.map_err(|cause| format!("{} is not a file of accepted findings: {cause}", file.name()))
}

pub fn save_accepted(accepted: &[Acceptance]) {
    let file = to_js(&AcceptanceFile::new(accepted.to_vec()));
    let text = JSON::stringify_with_replacer_and_space(&file, &JsValue::NULL, &2.into());
    save("accepted.json", &String::from(text.expect("plain data")));
}

pub fn save(name: &str, text: &str) {
    let blob = Blob::new_with_str_sequence(&Array::of1(&text.into())).expect("a blob takes any text");
    let address = Url::create_object_url_with_blob(&blob).expect("a blob has an address");
    let anchor: HtmlAnchorElement = document().create_element("a").expect("a known tag").unchecked_into();
    anchor.set_href(&address);
    anchor.set_download(name);
    anchor.click();
    drop(Url::revoke_object_url(&address));
}
