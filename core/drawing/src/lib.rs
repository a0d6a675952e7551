//! Diagrams of a model, exports of a trace, and the documents of a run.
//!
//! All are pure functions of plain data. The verifier does not depend on this crate, so a page can load it on demand.

mod activity;
mod connections;
mod export;
mod figure;
mod geometry;
mod html;
mod junit;
mod layout;
mod machine;
mod paint;
mod parts;
mod picture;
mod saved;

pub use export::{Format, export, spreadsheet};
pub use geometry::Rect;
pub use html::{FileDigest, Run, html_report};
pub use junit::junit;
pub use picture::{Listed, Picture, Placement, STYLE, View, draw, views};
