//! Where each element came from, and what is said about it.

use crate::{Idx, Model};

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

    /// `A::B::C`. Unnamed owners are left out.
    pub fn qualified_name(&self, element: ElementId) -> String {
        let mut levels: Vec<String> = self
            .ancestry(element)
            .filter(|&level| level == element || !self.name(level).is_empty())
            .map(|level| self.label(level))
            .collect();
        levels.reverse();
        levels.join("::")
    }
}
