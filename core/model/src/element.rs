//! Where each element came from, and what is said about it.

use rustc_hash::FxHashMap;

use crate::{Idx, Model, VertexId};

pub type ElementId = Idx<Element>;

#[derive(Debug)]
pub struct Element {
    /// Trimmed. Empty when the element has no name, or only a tool's id for one.
    pub name: String,
    /// What the engineer would call it, in lower case: "state", "send signal action".
    pub kind: &'static str,
    /// Owners never form a cycle.
    pub owner: Option<ElementId>,
    /// The id in the file, or for Gamma the path.
    pub source_id: String,
}

/// A rule tripped at an element. The rule catalogue has its severity and its fix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub rule: &'static str,
    pub element: ElementId,
    pub message: String,
}

impl Model {
    pub fn name(&self, element: ElementId) -> &str {
        &self.elements[element].name
    }

    /// The element, then its owners from the nearest outwards.
    pub fn ancestry(&self, element: ElementId) -> impl Iterator<Item = ElementId> + '_ {
        std::iter::successors(Some(element), |&inner| self.elements[inner].owner)
    }

    /// The name, or for an element without one its kind in parentheses.
    pub fn label(&self, element: ElementId) -> String {
        let Element { name, kind, .. } = &self.elements[element];
        if name.is_empty() { format!("({kind})") } else { name.clone() }
    }

    /// `A::B::C`. Unnamed owners are left out, and no two unnamed elements share one.
    pub fn qualified_name(&self, element: ElementId) -> String {
        let mut levels: Vec<String> = self
            .ancestry(element)
            .filter(|&level| level == element || !self.name(level).is_empty())
            .map(|level| match self.name(level) {
                "" => self.stand_in_names.get_or_init(|| self.name_the_unnamed())[&level].clone(),
                name => name.to_owned(),
            })
            .collect();
        levels.reverse();
        levels.join("::")
    }

    /// `(Idle → Busy)` for a transition and `(choice)` for a choice, then `(choice 2)` for the next.
    fn name_the_unnamed(&self) -> FxHashMap<ElementId, String> {
        let end = |vertex: Option<VertexId>| {
            vertex.map_or("?", |vertex| {
                let element = &self.elements[self.vertices[vertex].element];
                if element.name.is_empty() { element.kind } else { &element.name }
            })
        };
        let transitions: FxHashMap<ElementId, _> =
            self.transitions.values().map(|each| (each.element, each)).collect();
        let mut counts: FxHashMap<(Option<ElementId>, String), usize> = FxHashMap::default();
        let unnamed = self.elements.iter().filter(|(_, element)| element.name.is_empty());
        let name = |(id, element): (ElementId, &Element)| {
            let words = transitions.get(&id).map_or(element.kind.to_owned(), |each| {
                format!("{} → {}", end(each.source), end(each.target))
            });
            let count = counts
                .entry((self.ancestry(id).find(|&owner| !self.name(owner).is_empty()), words.clone()))
                .or_default();
            *count += 1;
            (id, if *count == 1 { format!("({words})") } else { format!("({words} {count})") })
        };
        unnamed.map(name).collect()
    }
}
