//! A trace as a sequence diagram.
//!
//! [`Scene`] knows where everything goes, and draws any window of it on demand, so that a page pays
//! only for what is in view. [`svg`] draws it whole.

mod canvas;
mod marks;
mod paint;
mod scene;

pub use canvas::{Canvas, document, escaped};
pub use marks::{LINE_HEIGHT, Label, text_width};
pub use paint::STYLE;
pub use scene::{Band, Scene};

use crate::Trace;

/// The diagram as an SVG file of its own, with repetition folded.
pub fn svg(trace: &Trace) -> String {
    Scene::new(trace, true).document(trace)
}
