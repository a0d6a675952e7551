//! The sequence diagram alone, for the embedded view, which loads nothing of the workbench.

use statewalk_report::Trace;
use statewalk_report::diagram::{Band, Scene};
use wasm_bindgen::prelude::*;

fn main() {}

#[wasm_bindgen]
pub struct Diagram {
    trace: Trace,
    scene: Scene,
    #[wasm_bindgen(readonly)]
    pub width: f32,
    #[wasm_bindgen(readonly)]
    pub height: f32,
    #[wasm_bindgen(readonly, js_name = headHeight)]
    pub head_height: f32,
}

#[wasm_bindgen]
impl Diagram {
    #[wasm_bindgen(constructor)]
    pub fn new(trace: JsValue) -> Result<Diagram, JsValue> {
        let trace = serde_wasm_bindgen::from_value(trace)?;
        let scene = Scene::new(&trace, true);
        Ok(Diagram { width: scene.width, height: scene.height, head_height: scene.head_height, trace, scene })
    }

    pub fn head(&self) -> String {
        self.scene.head()
    }

    /// What lies between these heights, with the last step lit.
    pub fn body(&self, top: f32, bottom: f32) -> String {
        self.scene.body(&self.trace, Band { top, bottom }, self.trace.steps.len().checked_sub(1))
    }
}
