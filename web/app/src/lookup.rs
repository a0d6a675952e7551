//! Finding elements in an outline.

use std::collections::HashMap;

use statewalk_drawing::View;
use statewalk_report::Outline;
use statewalk_report::outline::{Element, Value};

/// Up to this many machines are drawn side by side. Of more, the one that moves in the chosen step is drawn.
const MOST_SIDE_BY_SIDE: usize = 8;

/// Every state that a property can name, with its path.
pub fn states(outline: &Outline) -> impl Iterator<Item = (&Element, &String)> {
    let vertices = outline.parts.iter().flat_map(|part| &part.machine).flat_map(|machine| &machine.vertices);
    vertices.filter_map(|vertex| Some((&vertex.element, vertex.path.as_ref()?)))
}

pub fn values(outline: &Outline) -> impl Iterator<Item = &Value> {
    outline.parts.iter().flat_map(|part| &part.values)
}

/// Every state and value.
pub fn paths(outline: &Outline) -> impl Iterator<Item = (&Element, &String)> {
    states(outline).chain(values(outline).map(|value| (&value.element, &value.path)))
}

/// The key of the first element that has each id or holds it, and that has each qualified name.
pub fn keys(outline: &Outline) -> HashMap<String, String> {
    let mut keys = HashMap::new();
    for element in outline.elements() {
        for name in [&element.id, &element.qualified_name].into_iter().filter(|name| !name.is_empty()) {
            keys.entry(name.clone()).or_insert_with(|| element.key.clone());
        }
    }
    for (id, owner) in &outline.within {
        keys.extend(keys.get(owner).map(|key| (id.clone(), key.clone())));
    }
    keys
}

/// The diagram that shows the element, or else what it belongs to.
pub fn view(outline: &Outline, key: &str) -> Option<View> {
    let is = |element: &Element| element.key == key;
    let of_part = outline.parts.iter().enumerate().find_map(|(part, own)| {
        let machine = View::Machine { part, inside: None };
        let around = own.parent.map(|part| View::Parts { part });
        let has_parts = || outline.parts.iter().any(|other| other.parent == Some(part));
        let inside = || own.machine.as_ref().map(|_| machine).or(has_parts().then_some(View::Parts { part }));
        if is(&own.element) || own.values.iter().any(|value| is(&value.element)) {
            return inside().or(around);
        } else if own.ports.iter().any(|port| is(&port.element)) {
            return around.or_else(inside);
        } else if own.connectors.iter().any(|connector| is(&connector.element)) {
            return Some(View::Parts { part });
        }
        let own = own.machine.as_ref()?;
        let holds = is(&own.element)
            || own.regions.iter().any(|region| is(&region.element))
            || own.vertices.iter().any(|vertex| is(&vertex.element))
            || own.transitions.iter().any(|transition| is(&transition.element));
        holds.then_some(machine)
    });
    of_part.or_else(|| {
        let activity = outline.activities.iter().position(|activity| {
            is(&activity.element)
                || activity.nodes.iter().any(|node| is(&node.element))
                || activity.edges.iter().any(|edge| is(&edge.element))
        });
        activity.map(|activity| View::Activity { activity })
    })
}

/// What is drawn until the user chooses. `mover` is a lifeline.
pub fn machines(outline: &Outline, mover: Option<usize>) -> Vec<View> {
    let mut parts: Vec<usize> =
        (0..outline.parts.len()).filter(|&part| outline.parts[part].machine.is_some()).collect();
    if parts.len() > MOST_SIDE_BY_SIDE {
        let moving = parts.iter().find(|&&part| outline.parts[part].lifeline == mover);
        parts = vec![*moving.unwrap_or(&parts[0])];
    }
    parts.into_iter().map(|part| View::Machine { part, inside: None }).collect()
}
