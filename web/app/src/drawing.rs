//! `web/app/js/drawing.js` and `canvas.js`, in Rust's types. An error is a message for the user.

use std::collections::BTreeMap;

use serde::Deserialize;
use statewalk_drawing::{Format, Placement, Run, View};
use statewalk_report::{Highlights, Outline, Trace};
use wasm_bindgen::prelude::*;
use web_sys::{Element, File};

use crate::browser;
use crate::verifier::{from_js, message, to_js};

#[wasm_bindgen(raw_module = "./drawing.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn call(name: &str, trace: JsValue, outline: JsValue, format: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    async fn report(files: Vec<File>, run: JsValue) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch)]
    async fn png(svg: &JsValue) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen(raw_module = "./canvas.js")]
extern "C" {
    #[derive(Clone)]
    pub type Canvas;
    #[wasm_bindgen(constructor)]
    pub fn new(element: &Element, on_pick: &Closure<dyn Fn(String, bool)>) -> Canvas;
    #[wasm_bindgen(method, catch)]
    async fn show(
        this: &Canvas,
        outline: JsValue,
        views: JsValue,
        placement: JsValue,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn mark(this: &Canvas, highlights: JsValue, selected: Option<&str>);
    #[wasm_bindgen(method)]
    pub fn reveal(this: &Canvas, keys: Vec<String>);
    #[wasm_bindgen(method)]
    pub fn zoom(this: &Canvas, factor: f64);
    #[wasm_bindgen(method)]
    pub fn fit(this: &Canvas);
    #[wasm_bindgen(method, catch)]
    async fn document(this: &Canvas) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    pub fn close(this: &Canvas);
}

/// What the page needs to know of a picture.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Drawn {
    pub is_saved: bool,
    pub opens: BTreeMap<String, View>,
}

impl Canvas {
    /// `None` if another diagram was asked for meanwhile.
    pub async fn draw(
        &self,
        outline: &Outline,
        views: &[View],
        placement: Placement,
    ) -> Result<Option<Drawn>, String> {
        from_js(self.show(to_js(outline), to_js(&views), to_js(&placement)).await.map_err(message)?)
    }

    pub fn highlight(&self, highlights: &Highlights, selected: Option<&str>) {
        self.mark(to_js(highlights), selected);
    }

    pub async fn save(&self, as_png: bool) -> Result<(), String> {
        save("diagram", "svg", self.document().await.map_err(message)?, as_png).await
    }
}

pub async fn save_trace(
    trace: &Trace,
    outline: Option<&Outline>,
    format: Format,
    as_png: bool,
) -> Result<(), String> {
    let text = call("exported", to_js(trace), to_js(&outline), to_js(&format)).await.map_err(message)?;
    save("trace", format.extension(), text, as_png).await
}

pub async fn save_report(files: Vec<File>, run: &Run) -> Result<(), String> {
    save("report", "html", report(files, to_js(run)).await.map_err(message)?, false).await
}

async fn save(name: &str, extension: &str, text: JsValue, as_png: bool) -> Result<(), String> {
    if as_png {
        browser::save(
            &format!("{name}.{}", extension.replace("svg", "png")),
            &png(&text).await.map_err(message)?,
        );
    } else {
        browser::save(&format!("{name}.{extension}"), &text);
    }
    Ok(())
}
