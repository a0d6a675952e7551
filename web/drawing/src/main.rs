//! `statewalk-drawing` as `web/app/js/drawing.js` calls it. Arguments are JSON text.

mod gallery;

use serde_json::{from_str, to_string};
use statewalk_drawing::{FileDigest, Picture, View};
use statewalk_report::Outline;
use wasm_bindgen::prelude::*;

fn main() {}

/// Several views are put side by side, to fill a frame that is `shape` times as wide as it is high.
#[wasm_bindgen]
pub fn picture(outline: &str, views: &str, placement: &str, shape: &str) -> Result<String, JsError> {
    let (outline, views): (Outline, Vec<View>) = (from_str(outline)?, from_str(views)?);
    let placement = from_str(placement)?;
    let drawn = views.into_iter().map(|view| statewalk_drawing::draw(&outline, view, placement));
    let pictures = drawn.collect::<Result<Vec<_>, _>>().map_err(|cause| JsError::new(&cause))?;
    Ok(to_string(&gallery::arrange(pictures, from_str(shape)?))?)
}

#[wasm_bindgen]
pub fn standalone(picture: &str, highlights: &str) -> Result<String, JsError> {
    Ok(from_str::<Picture>(picture)?.document(&from_str(highlights)?))
}

#[wasm_bindgen]
pub fn exported(trace: &str, outline: &str, format: &str) -> Result<String, JsError> {
    let outline: Option<Outline> = from_str(outline)?;
    Ok(statewalk_drawing::export(&from_str(trace)?, outline.as_ref(), from_str(format)?))
}

#[wasm_bindgen]
pub fn digest(name: &str, bytes: &[u8]) -> Result<String, JsError> {
    Ok(to_string(&FileDigest::of(&from_str::<String>(name)?, bytes))?)
}

#[wasm_bindgen]
pub fn report(run: &str) -> Result<String, JsError> {
    Ok(statewalk_drawing::html_report(&from_str(run)?))
}
