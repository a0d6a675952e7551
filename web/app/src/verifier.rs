//! `web/api/verifier.js`, in the types of `statewalk-report`. An error is a message for the user.

use js_sys::{Object, Reflect};
use serde::Serialize;
use serde::de::DeserializeOwned;
use statewalk_report::{
    Outline, Overview, Place, Progress, Replay, Report, Request, SimulatorCommand, SimulatorView, Trace,
    Watched,
};
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, File};
use yew::Callback;

#[wasm_bindgen(raw_module = "./verifier.js")]
extern "C" {
    #[wasm_bindgen(js_name = Verifier)]
    #[derive(PartialEq)]
    type Pool;
    #[wasm_bindgen(constructor, js_class = "Verifier")]
    fn new(files: Vec<File>) -> Pool;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn overview(this: &Pool) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn validate(this: &Pool, request: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn check(this: &Pool, request: JsValue, watch: &Object) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn outline(this: &Pool, request: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn export(this: &Pool, request: JsValue, format: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn simulator(this: &Pool, request: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn obey(this: &Pool, command: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn replay(this: &Pool, request: JsValue, trace: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, catch, js_class = "Verifier")]
    async fn watch(
        this: &Pool,
        request: JsValue,
        trace: JsValue,
        texts: Vec<String>,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_class = "Verifier")]
    fn close(this: &Pool);

    #[wasm_bindgen(catch)]
    async fn runtime() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = fetchFile)]
    async fn fetch_file(address: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = droppedFiles)]
    fn dropped_files(data: &web_sys::DataTransfer) -> js_sys::Promise;
}

/// Loads the worker while the user is still choosing a file. The first job reports any failure.
pub fn warm_up() {
    yew::platform::spawn_local(async { drop(runtime().await) });
}

/// Takes the drop's items at once, since they are gone when its event ends.
pub fn dropped(data: &web_sys::DataTransfer) -> impl Future<Output = Result<Vec<File>, String>> + use<> {
    let files = wasm_bindgen_futures::JsFuture::from(dropped_files(data));
    async {
        Ok(js_sys::Array::from(&files.await.map_err(message)?).iter().map(JsCast::unchecked_into).collect())
    }
}

pub async fn fetch(addresses: &[String]) -> Result<Vec<File>, String> {
    let mut files = Vec::new();
    for address in addresses {
        files.push(fetch_file(address).await.map_err(message)?.unchecked_into());
    }
    Ok(files)
}

#[derive(Clone, PartialEq)]
pub struct Failure {
    pub message: String,
    /// Otherwise the worker died.
    pub is_refusal: bool,
    /// Each mistake in a text file or a typed property.
    pub places: Vec<(Place, String)>,
}

impl From<JsValue> for Failure {
    fn from(error: JsValue) -> Failure {
        let is_refusal = error.dyn_ref::<js_sys::Error>().is_some_and(|error| error.name() == "Refusal");
        Failure {
            places: from_js(field(&error, "places")).unwrap_or_default(),
            message: message(error),
            is_refusal,
        }
    }
}

#[derive(PartialEq)]
pub struct Verifier(Pool);

impl Verifier {
    pub fn new(files: &[File]) -> Verifier {
        Verifier(Pool::new(files.to_vec()))
    }

    pub async fn overview(&self) -> Result<Overview, Failure> {
        answer(self.0.overview().await?)
    }

    pub async fn validate(&self, request: &Request) -> Result<Report, Failure> {
        answer(self.0.validate(to_js(request)).await?)
    }

    pub async fn outline(&self, request: &Request) -> Result<Outline, Failure> {
        answer(self.0.outline(to_js(request)).await?)
    }

    pub async fn export(&self, request: &Request, format: &str) -> Result<String, Failure> {
        answer(self.0.export(to_js(request), format).await?)
    }

    pub async fn simulator(&self, request: &Request) -> Result<SimulatorView, Failure> {
        answer(self.0.simulator(to_js(request)).await?)
    }

    pub async fn obey(&self, command: &SimulatorCommand) -> Result<SimulatorView, Failure> {
        answer(self.0.obey(to_js(command)).await?)
    }

    pub async fn replay(&self, request: &Request, trace: &Trace) -> Result<Replay, Failure> {
        answer(self.0.replay(to_js(request), to_js(trace)).await?)
    }

    pub async fn watch(
        &self,
        request: &Request,
        trace: &Trace,
        texts: Vec<String>,
    ) -> Result<Vec<Watched>, Failure> {
        answer(self.0.watch(to_js(request), to_js(trace), texts).await?)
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
        answer(self.0.check(to_js(request), &watch).await?)
    }

    pub fn close(&self) {
        self.0.close();
    }
}

fn answer<T: DeserializeOwned>(value: JsValue) -> Result<T, Failure> {
    from_js(value).map_err(|message| Failure { message, is_refusal: false, places: Vec::new() })
}

/// What cannot be read on the way is passed over: the final report says why.
fn listener<T: DeserializeOwned + 'static>(callback: Callback<T>) -> Closure<dyn Fn(JsValue)> {
    Closure::new(move |value| from_js(value).into_iter().for_each(|news| callback.emit(news)))
}

pub fn to_js(data: &impl Serialize) -> JsValue {
    let serializer = serde_wasm_bindgen::Serializer::json_compatible();
    data.serialize(&serializer).expect("every number came from JavaScript, or is small")
}

pub fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, String> {
    serde_wasm_bindgen::from_value(value).map_err(|error| message(error.into()))
}

pub fn message(error: JsValue) -> String {
    error.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{error:?}"), |error| error.message().into())
}
