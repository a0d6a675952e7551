//! The diagrams that an outline has, and each one drawn.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use statewalk_report::diagram::document;
use statewalk_report::{Highlights, Outline};

use crate::geometry::Rect;
use crate::layout::lay_out;
use crate::{activity, connections, machine, paint, parts, saved};

pub const STYLE: &str = include_str!("style.css");

/// Positions are those of the outline's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum View {
    /// A part's own parts, with their ports and connectors.
    Parts {
        part: usize,
    },
    /// A part's state machine, or what is inside one of its states.
    Machine {
        part: usize,
        inside: Option<usize>,
    },
    Activity {
        activity: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub view: View,
    pub title: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Placement {
    /// Where the engineer put things, if a saved diagram shows all the states; otherwise automatic.
    #[default]
    Saved,
    Automatic,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Picture {
    pub title: String,
    pub width: f32,
    pub height: f32,
    /// The positions are the engineer's own.
    pub is_saved: bool,
    /// By key, for scrolling to an element. A link's is its label's, or else the one around its path.
    pub boxes: BTreeMap<String, Rect>,
    /// By key: the diagram of what an element holds or calls, where this one does not show that.
    pub opens: BTreeMap<String, View>,
    /// The content of an `svg` of class `drawing`. Each element is a group with a `data-key`, and groups do not nest.
    pub body: String,
}

/// For each part its parts and its machine, then the activities. [`Picture::opens`] leads to further views.
pub fn views(outline: &Outline) -> Vec<Listed> {
    let mut has_parts = vec![false; outline.parts.len()];
    outline.parts.iter().filter_map(|part| part.parent).for_each(|parent| has_parts[parent] = true);
    let of_parts = outline.parts.iter().enumerate().flat_map(|(part, described)| {
        let machine = described.machine.as_ref().map(|_| View::Machine { part, inside: None });
        (has_parts[part] || outline.is_architecture && part == 0)
            .then_some(View::Parts { part })
            .into_iter()
            .chain(machine)
    });
    let all = of_parts.chain((0..outline.activities.len()).map(|activity| View::Activity { activity }));
    all.filter_map(|view| Some(Listed { view, title: title(outline, view)? })).collect()
}

/// `None` if the outline has no such view.
fn title(outline: &Outline, view: View) -> Option<String> {
    Some(match view {
        View::Parts { part } if outline.is_architecture => {
            format!("Connections of {}", outline.parts.get(part)?.path)
        }
        View::Parts { part } => format!("Parts of {}", outline.parts.get(part)?.path),
        View::Machine { part, inside } => {
            let part = outline.parts.get(part)?;
            let machine = part.machine.as_ref()?;
            match inside {
                Some(state) => format!("States in {}", machine.vertices.get(state)?.path.as_ref()?),
                None => format!("States of {}", part.path),
            }
        }
        View::Activity { activity } => {
            let element = &outline.activities.get(activity)?.element;
            let levels: Vec<&str> = element.qualified_name.rsplit("::").take(2).collect();
            match levels[..] {
                [_, owner] if element.name.is_empty() => format!("Activity in {owner}"),
                _ => format!("Activity {}", element.label()),
            }
        }
    })
}

/// Takes an outline as the verifier made it. Fails, with the reason, on a view that is too large.
pub fn draw(outline: &Outline, view: View, placement: Placement) -> Result<Picture, String> {
    let title = title(outline, view).ok_or("the system has no such diagram")?;
    if outline.is_architecture && outline.elements().count() == 1 {
        return Err("the system has no ports, or too many to draw".to_owned());
    }
    let graph = match view {
        View::Parts { part } if outline.is_architecture => connections::graph(outline, part),
        View::Parts { part } => parts::graph(outline, part),
        View::Activity { activity } => activity::graph(&outline.activities[activity]),
        View::Machine { part, inside } => {
            let scope = machine::Scope::new(outline, part, inside);
            let sheets = if placement == Placement::Saved { &outline.sheets[..] } else { &[] };
            let drawn = sheets.iter().filter_map(|sheet| Some((sheet, scope.on_sheet(sheet)?)));
            let fullest = drawn.max_by_key(|(sheet, graph)| {
                graph.figures.len()
                    + graph.links.iter().filter(|link| sheet.contains_key(&link.element.id)).count()
            });
            if let Some((sheet, graph)) = fullest {
                return Ok(Picture {
                    title,
                    is_saved: true,
                    ..paint::picture(&graph, saved::places(&graph, sheet))
                });
            }
            scope.whole()
        }
    };
    Ok(Picture { title, ..paint::picture(&graph, lay_out(&graph)?) })
}

impl Picture {
    /// An SVG file of its own.
    pub fn document(&self, highlights: &Highlights) -> String {
        self.styled(highlights, STYLE)
    }

    pub(crate) fn styled(&self, highlights: &Highlights, style: &str) -> String {
        document(
            "drawing",
            &self.title,
            style,
            (self.width, self.height),
            &paint::highlighted(&self.body, highlights),
        )
    }
}
