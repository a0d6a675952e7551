//! Where Cameo's diagrams put states and transitions. Nothing else of a diagram is kept.
//!
//! A diagram is a tree of `mdElement` symbols under `mdOwnedViews`. It has no say in any verdict, so a damaged one is passed over.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use rustc_hash::FxHashMap;
use statewalk_model::{Model, Symbol};

use crate::MAX_NESTING;

/// The XML element that holds a diagram's symbols.
pub const SYMBOLS: &str = "mdOwnedViews";
/// A diagram in a larger entry of an archive is passed over.
pub const MAX_SHEET_BYTES: u64 = 16 << 20;

const LABELS: [&str; 2] = ["TextBox", "TextBoxWithIcon"];

#[derive(Default)]
pub struct Sheets(Vec<Box<[Saved]>>);

#[derive(Default)]
struct Saved {
    id: Box<str>,
    geometry: Box<[i32]>,
    label: Option<[i32; 4]>,
}

/// An open symbol.
#[derive(Default)]
struct Open {
    is_label: bool,
    saved: Saved,
}

impl Sheets {
    pub fn read(&mut self, diagram: &str) {
        if diagram.contains("State\"") || diagram.contains("State'") {
            self.0.extend(symbols(diagram).filter(|symbols| !symbols.is_empty()).map(Vec::into_boxed_slice));
        }
    }

    /// Symbols of elements that the model lacks are dropped.
    pub fn add_to(self, model: &mut Model) {
        if self.0.is_empty() {
            return;
        }
        let drawable = (model.vertices.values().map(|each| each.element))
            .chain(model.regions.values().map(|each| each.element))
            .chain(model.transitions.values().map(|each| each.element));
        let by_id: FxHashMap<&str, _> =
            drawable.map(|element| (&*model.elements[element].source_id, element)).collect();
        let resolve =
            |Saved { id, geometry, label }| Some(Symbol { element: *by_id.get(&*id)?, geometry, label });
        model.sheets =
            self.0.into_iter().map(|sheet| sheet.into_iter().filter_map(resolve).collect()).collect();
    }
}

fn symbols(diagram: &str) -> Option<Vec<Saved>> {
    let mut reader = Reader::from_str(diagram);
    let (mut open, mut found): (Vec<Open>, _) = (Vec::new(), Vec::new());
    let mut is_geometry = false;
    loop {
        let event = reader.read_event().ok()?;
        let was_geometry = std::mem::replace(
            &mut is_geometry,
            matches!(&event, Event::Start(tag) if name(tag) == "geometry"),
        );
        match event {
            Event::Eof => return Some(found),
            Event::Start(_) if open.len() == MAX_NESTING => return None,
            Event::Start(tag) if name(&tag) == "mdElement" => {
                let class = attribute(&tag, "elementClass").unwrap_or_default();
                open.push(Open { is_label: LABELS.contains(&&*class), ..Open::default() });
            }
            Event::Start(tag) | Event::Empty(tag) if name(&tag) == "elementID" => {
                let address =
                    attribute(&tag, "xmi:idref").or_else(|| attribute(&tag, "href")).unwrap_or_default();
                open.last_mut()?.saved.id = address.rsplit('#').next()?.into();
            }
            Event::Text(text) if was_geometry => {
                open.last_mut()?.saved.geometry = numbers(&text.xml10_content()).unwrap_or_default()
            }
            Event::End(tag) if tag.name().into_inner() == "mdElement" => {
                let Open { is_label, saved } = open.pop()?;
                match open.last_mut() {
                    Some(owner) if is_label => {
                        owner.saved.label = owner.saved.label.or((*saved.geometry).try_into().ok())
                    }
                    _ if !saved.id.is_empty() && saved.geometry.len() >= 4 => found.push(saved),
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

fn name<'a>(tag: &'a BytesStart) -> &'a str {
    tag.name().into_inner()
}

fn attribute(tag: &BytesStart, key: &str) -> Option<String> {
    Some(tag.try_get_attribute(key).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

/// `5, 5, 275, 69`, or `406, 588; 406, 546; `. No drawing is a million pixels wide.
fn numbers(geometry: &str) -> Option<Box<[i32]>> {
    let numbers = geometry.split([',', ';']).map(str::trim).filter(|number| !number.is_empty());
    numbers
        .map(|number| number.parse().ok().filter(|number| (-1_000_000..1_000_000).contains(number)))
        .collect()
}
