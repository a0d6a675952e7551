//! What every check shares: the part of the model in question, and the findings so far.

use std::cell::RefCell;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;

use crate::scope::Scope;

/// How many elements a folded diagnostic names.
const LISTED: usize = 5;

pub struct Check<'a> {
    pub model: &'a Model,
    pub scope: Scope,
    blocks_by_element: FxHashMap<ElementId, BlockId>,
    found: RefCell<Vec<Diagnostic>>,
    repeats: RefCell<Vec<Repeat>>,
}

struct Repeat {
    /// The rule, the element that holds the repeats, and what they are.
    cause: (&'static str, ElementId, &'static str),
    element: ElementId,
    label: String,
}

impl<'a> Check<'a> {
    pub fn new(model: &'a Model, system: Option<BlockId>) -> Self {
        let drawn = model.blocks.iter().filter(|(_, block)| !is_loose(block));
        Check {
            model,
            scope: Scope::new(model, system),
            blocks_by_element: drawn.map(|(id, block)| (block.element, id)).collect(),
            found: RefCell::default(),
            repeats: RefCell::default(),
        }
    }

    pub fn report(&self, rule: &'static str, element: ElementId, message: impl Into<String>) {
        debug_assert!(crate::rule(rule).is_some(), "{rule} is not in the catalogue");
        self.found.borrow_mut().push(Diagnostic { rule, element, message: message.into() });
    }

    /// Reports `what`, a plural, once for all of `holder`. A single case is reported at its own element.
    pub fn fold(
        &self,
        rule: &'static str,
        holder: ElementId,
        what: &'static str,
        element: ElementId,
        label: String,
    ) {
        self.repeats.borrow_mut().push(Repeat { cause: (rule, holder, what), element, label });
    }

    pub fn finish(self) -> Vec<Diagnostic> {
        for repeats in groups(self.repeats.take(), |repeat| repeat.cause) {
            let (rule, holder, what) = repeats[0].cause;
            let labels = groups(repeats.iter().map(|repeat| repeat.label.as_str()), |&label| label);
            let listed: Vec<&str> = labels.iter().take(LISTED).map(|same| same[0]).collect();
            let more = if labels.len() > LISTED { " and others" } else { "" };
            let (element, count) = match &repeats[..] {
                [only] => (only.element, String::new()),
                _ => (holder, format!(" ({})", repeats.len())),
            };
            self.report(rule, element, format!("{what}{count}: {}{more}.", listed.join(", ")));
        }
        let imported =
            self.model.diagnostics.iter().filter(|each| self.scope.concerns(self.model, each.element));
        let mut all: Vec<Diagnostic> = imported.cloned().chain(self.found.take()).collect();
        let mut seen = FxHashSet::default();
        all.retain(|each| seen.insert(each.clone()));
        all.sort_by_cached_key(|each| crate::rule(each.rule).map(|rule| rule.severity));
        all
    }

    pub fn label(&self, element: ElementId) -> String {
        self.model.label(element)
    }

    /// The nearest block that owns the element.
    pub fn context(&self, element: ElementId) -> Option<BlockId> {
        self.model.ancestry(element).skip(1).find_map(|owner| self.blocks_by_element.get(&owner).copied())
    }

    /// Whether `block` surely neither owns nor inherits the feature.
    pub fn lacks(&self, block: BlockId, feature: ElementId) -> bool {
        let lineage = self.model.lineage(block);
        lineage.iter().all(|&each| self.model.blocks[each].is_wholly_known())
            && self.context(feature).is_some_and(|owner| !lineage.contains(&owner))
    }

    /// Each set of named elements that share a name.
    pub fn namesakes(&self, elements: impl IntoIterator<Item = ElementId>) -> Vec<Vec<ElementId>> {
        let named = elements.into_iter().filter(|&each| !self.model.name(each).is_empty());
        repeated(named, |&each| self.model.name(each))
    }

    /// Reports the second of each set of namesakes; `what` is a plural.
    pub fn distinct(&self, rule: &'static str, what: &str, elements: impl IntoIterator<Item = ElementId>) {
        for same in self.namesakes(elements) {
            self.report(rule, same[1], format!("{} {what} are called {}.", same.len(), self.label(same[1])));
        }
    }

    pub fn feature_element(&self, feature: Feature) -> ElementId {
        match feature {
            Feature::Part(part) => self.model.parts[part].element,
            Feature::Port(port) => self.model.ports[port].element,
            Feature::Attribute(attribute) => self.model.attributes[attribute].element,
        }
    }

    pub fn signal_label(&self, signal: SignalId) -> String {
        self.label(self.model.signals[signal].element)
    }

    /// Its own name, or else `Source -> Target`.
    pub fn transition_label(&self, transition: &Transition) -> String {
        let end = |end: Option<VertexId>| {
            end.map_or("?".into(), |end| self.label(self.model.vertices[end].element))
        };
        match self.model.name(transition.element) {
            "" => format!("{} -> {}", end(transition.source), end(transition.target)),
            name => name.to_owned(),
        }
    }

    pub fn type_label(&self, ty: Type) -> String {
        match ty {
            Type::Boolean => "Boolean".into(),
            Type::Integer => "Integer".into(),
            Type::Real => "Real".into(),
            Type::Text => "String".into(),
            Type::Enumeration(id) => self.label(self.model.enumerations[id].element),
            Type::Signal(id) => self.signal_label(id),
            Type::Block(id) => self.label(self.model.blocks[id].element),
            Type::Unspecified => "untyped".into(),
        }
    }

    /// Whether no value is of both types.
    pub fn clash(&self, one: Type, other: Type) -> bool {
        let model = self.model;
        match (one, other) {
            (Type::Unspecified, _) | (_, Type::Unspecified) => false,
            (Type::Integer | Type::Real, Type::Integer | Type::Real) => false,
            (Type::Signal(a), Type::Signal(b)) => !self.is_kind_of(a, b) && !self.is_kind_of(b, a),
            (Type::Block(a), Type::Block(b)) => {
                let (of_a, of_b) = (model.lineage(a), model.lineage(b));
                let is_known = |&each: &BlockId| model.blocks[each].is_wholly_known();
                !of_a.contains(&b) && !of_b.contains(&a) && of_a.iter().chain(&of_b).all(is_known)
            }
            _ => one != other,
        }
    }

    pub fn is_kind_of(&self, signal: SignalId, general: SignalId) -> bool {
        signal == general || self.model.signal_lineage(signal).contains(&general)
    }
}

/// Whether the block only stands for machines that have none.
pub fn is_loose(block: &Block) -> bool {
    matches!(block.kind, BlockKind::LooseMachine | BlockKind::LooseMachines)
}

/// The items by key, in the order in which each key first occurs.
pub fn groups<T, K: Eq + Hash>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut positions = FxHashMap::default();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let position = *positions.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(groups.len().max(position + 1), Vec::new);
        groups[position].push(item);
    }
    groups
}

/// The groups of more than one item.
pub fn repeated<T, K: Eq + Hash>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    groups(items, key).into_iter().filter(|group| group.len() > 1).collect()
}

/// The start of a text, on one line and in quotes.
pub fn quote(text: &str) -> String {
    let line = text.split_whitespace().take(60).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(60) {
        Some((end, _)) => format!("\"{}…\"", &line[..end]),
        None => format!("\"{line}\""),
    }
}
