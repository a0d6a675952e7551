//! SVG as text, for every kind of diagram.

use std::fmt::{self, Write};

use super::marks::{LINE_HEIGHT, Label};
use crate::wording::printable;

/// SVG elements. Classes are ours; every other text is escaped.
#[derive(Default)]
pub struct Canvas(pub String);

impl Canvas {
    pub fn put(&mut self, markup: fmt::Arguments) {
        self.0.write_fmt(markup).expect("a string takes any text");
    }

    pub fn open(&mut self, class: &str) {
        self.put(format_args!("<g class=\"{class}\">"));
    }

    pub fn close(&mut self) {
        self.0.push_str("</g>\n");
    }

    pub fn line(&mut self, class: &str, (x1, y1): (f32, f32), (x2, y2): (f32, f32)) {
        self.put(format_args!("<path class=\"{class}\" d=\"M{x1} {y1}L{x2} {y2}\"/>"));
    }

    pub fn rectangle(&mut self, class: &str, x: f32, y: f32, width: f32, height: f32, radius: f32) {
        self.put(format_args!(
            "<rect class=\"{class}\" x=\"{x:.1}\" y=\"{y}\" width=\"{width:.1}\" height=\"{height}\" rx=\"{radius}\"/>"
        ));
    }

    pub fn text(&mut self, class: &str, x: f32, baseline: f32, text: &str) {
        self.put(format_args!(
            "<text class=\"{class}\" x=\"{x:.1}\" y=\"{baseline}\">{}</text>",
            escaped(text)
        ));
    }

    /// A cut label gives its group a tooltip.
    pub fn label(&mut self, class: &str, x: f32, top: f32, label: &Label) {
        if let Some(whole) = &label.whole {
            self.put(format_args!("<title>{}</title>", escaped(whole)));
        }
        for (position, line) in label.lines.iter().enumerate() {
            self.text(class, x, top + position as f32 * LINE_HEIGHT + 11.5, line);
        }
    }
}

/// Text for XML or HTML, in content or in an attribute between double quotes.
pub fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// An SVG file of its own. Within a page that has the style already, `style` is empty.
pub fn document(class: &str, title: &str, style: &str, (width, height): (f32, f32), content: &str) -> String {
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"{class}\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\">\n<title>{}</title>\n<style>\n{style}</style>\n\
         <rect class=\"paper\" width=\"{width}\" height=\"{height}\"/>\n{content}</svg>\n",
        escaped(title)
    )
}
