//! `web/api/verifier.js`, in the types of `statewalk-report`. An error is a message for the user.

use js_sys::{Object, Reflect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use statewalk_report::{Overview, Progress, Report, Request};
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, File};
use yew::Callback;

#[wasm_bindgen(raw_module = "./verifier.js")]
extern "C" {
    #[wasm_bindgen(js_name = Verifier)]
    type Pool;
    #[wasm_bindgen(constructor, js_class = "Verifier")]
    fn new(files: Vec<File>) -> Pool;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn overview(this: &Pool) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn validate(this: &Pool, request: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn check(this: &Pool, request: JsValue, watch: &Object) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_class = "Verifier")]
    fn close(this: &Pool);

    #[wasm_bindgen(catch)]
    async fn runtime() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = fetchFile)]
    async fn fetch_file(address: &str) -> Result<JsValue, JsValue>;
}

/// Loads the worker while the user is still choosing a file. The first job reports any failure.
pub fn warm_up() {
    yew::platform::spawn_local(async { drop(runtime().await) });
}

pub async fn fetch(addresses: &[String]) -> Result<Vec<File>, String> {
    let mut files = Vec::new();
    for address in addresses {
        files.push(fetch_file(address).await.map_err(message)?.unchecked_into());
    }
    Ok(files)
}

pub enum Failure {
    Refused(String),
    Crashed(String),
}

impl From<JsValue> for Failure {
    fn from(error: JsValue) -> Failure {
        let is_refusal = error.dyn_ref::<js_sys::Error>().is_some_and(|error| error.name() == "Refusal");
        if is_refusal { Failure::Refused(message(error)) } else { Failure::Crashed(message(error)) }
    }
}

pub struct Verifier(Pool);

impl Verifier {
    pub fn new(files: &[File]) -> Verifier {
        Verifier(Pool::new(files.to_vec()))
    }

    pub async fn overview(&self) -> Result<Overview, String> {
        from_js(self.0.overview().await.map_err(message)?)
    }

    pub async fn validate(&self, request: &Request) -> Result<Report, String> {
        from_js(self.0.validate(to_js(request)).await.map_err(message)?)
    }

    pub async fn check(
        &self,
        request: &Request,
        signal: AbortSignal,
        on_progress: Callback<Progress>,
        on_report: Callback<Report>,
    ) -> Result<Report, Failure> {
        let (on_progress, on_report) = (listener(on_progress), listener(on_report));
        let watch = Object::new();
        let fields: [(&str, &JsValue); 3] =
            [("signal", &signal), ("onProgress", on_progress.as_ref()), ("onReport", on_report.as_ref())];
        for (name, value) in fields {
            Reflect::set(&watch, &name.into(), value)?;
        }
        from_js(self.0.check(to_js(request), &watch).await?).map_err(Failure::Crashed)
    }

    pub fn close(&self) {
        self.0.close();
    }
}

/// What cannot be read on the way is passed over: the final report says why.
fn listener<T: DeserializeOwned + 'static>(callback: Callback<T>) -> Closure<dyn Fn(JsValue)> {
    Closure::new(move |value| from_js(value).into_iter().for_each(|news| callback.emit(news)))
}

pub fn to_js(data: &impl Serialize) -> JsValue {
    data.serialize(&serde_wasm_bindgen::Serializer::new()).expect("requests hold only text and small numbers")
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, String> {
    serde_wasm_bindgen::from_value(value).map_err(|error| message(error.into()))
}

pub fn message(error: JsValue) -> String {
    error.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{error:?}"), |error| error.message().into())
}
