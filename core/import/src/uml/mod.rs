//! UML and SysML v1, from a store that XMI or MMS JSON has filled.
//!
//! MMS lists elements in no useful order, so whatever UML leaves unordered is read in the order of
//! ids. Both forms of a project then give the same model.

mod action;
mod activity;
mod behavior;
mod block;
mod feature;
mod instance;
mod interaction;
mod into;
mod lifeline;
mod loose;
mod machine;
mod metaclass;
mod stereotype;
mod value;

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;

use crate::ImportError;
use crate::record::{self, MISSING, UNSUPPORTED};
use crate::store::{Item, Store};
use metaclass::{is_activity_node, is_behavior, is_block, is_vertex, kind_of, word_for};
use stereotype::Stereotypes;

pub fn read<'a>(store: &'a Store<'a>, model: &mut Model) -> Result<(), ImportError> {
    record::check_state_nesting(store.items())?;
    make_room(store, model);
    let stereotypes = Stereotypes::new(store);
    let ids = Ids { elements: vec![None; store.count()], ..Ids::default() };
    let mut reader = Reader { model, store, stereotypes, ids, gap: None, quiet: false };
    let all = |wanted: fn(&str) -> bool| {
        let in_profile = |item: &Item| item.ancestry().any(|owner| owner.kind() == "Profile");
        by_id(store.items().filter(|item| {
            wanted(kind_of(*item)) && !in_profile(item) && stereotype::base_of(*item).is_none()
        }))
    };

    let (blocks, behaviors) = (all(is_block), all(is_behavior));
    let signals = all(|kind| kind == "Signal");
    let machines: Vec<_> = behaviors.iter().copied().filter(|each| each.kind() == "StateMachine").collect();
    let constraints = all(|kind| kind.ends_with("Constraint"));

    all(|kind| kind == "Enumeration").into_iter().for_each(|each| reader.declare_enumeration(each));
    signals.iter().for_each(|&signal| reader.declare_signal(signal));
    blocks.iter().for_each(|&block| reader.declare_block(block));
    machines.iter().for_each(|&machine| reader.declare_machine(machine));
    reader.declare_features(signals.iter().chain(&blocks).chain(&machines));
    reader.index_durations(&constraints);
    reader.ids.methods =
        behaviors.iter().filter_map(|&each| Some((each.get("specification")?, each))).collect();

    signals.iter().for_each(|&signal| reader.fill_signal(signal));
    reader.fill_features();
    reader.fill_blocks(&blocks, &all(|kind| kind == "Usage"));
    reader.fill_behaviors(&machines);
    reader.add_loose_machines(&machines);
    reader.read_configurations(&blocks);
    reader.fill_instances();
    reader.read_constraints(&constraints);
    reader.read_interactions(&all(|kind| kind == "Interaction"));
    reader.report_repeated_ids();
    reader.read_designs(&blocks)?;

    // No block runs the rest. Many only generate documents, so their gaps are not worth a message.
    reader.quiet = true;
    reader.fill_behaviors(&behaviors);
    Ok(())
}

/// Sizes the largest arenas once. Doubling them would set the peak of memory.
fn make_room(store: &Store, model: &mut Model) {
    fn reserve<T>(arena: &mut Arena<T>, store: &Store, wanted: fn(Item) -> bool) {
        if arena.is_empty() {
            let count = store.items().filter(|&item| wanted(item)).count();
            // A few more are made that the files do not hold.
            *arena = Arena::with_capacity(count + count / 16);
        }
    }
    reserve(&mut model.elements, store, |item| word_for(item) != "element");
    reserve(&mut model.vertices, store, |item| is_vertex(kind_of(item)));
    reserve(&mut model.transitions, store, |item| kind_of(item) == "Transition");
    reserve(&mut model.behaviors, store, |item| is_behavior(item.kind()));
    reserve(&mut model.nodes, store, |item| is_activity_node(item.kind()));
    reserve(&mut model.edges, store, |item| item.kind().ends_with("Flow"));
}

fn by_id<'a>(items: impl Iterator<Item = Item<'a>>) -> Vec<Item<'a>> {
    let mut items: Vec<_> = items.collect();
    items.sort_by_key(|item| item.id());
    items
}

/// What each item has become, and what is still to be filled in.
#[derive(Default)]
struct Ids<'a> {
    /// By each item's index.
    elements: Vec<Option<ElementId>>,
    enumerations: FxHashMap<Item<'a>, EnumerationId>,
    literals: FxHashMap<Item<'a>, Name>,
    signals: FxHashMap<Item<'a>, SignalId>,
    /// Also the blocks that stand for loose machines and for instances.
    blocks: FxHashMap<Item<'a>, BlockId>,
    features: FxHashMap<Item<'a>, Feature>,
    operations: FxHashMap<Item<'a>, OperationId>,
    behaviors: FxHashMap<Item<'a>, BehaviorId>,
    machines: FxHashMap<Item<'a>, MachineId>,
    vertices: FxHashMap<Item<'a>, VertexId>,
    /// The duration and time constraints of each action.
    durations: FxHashMap<Item<'a>, Vec<Item<'a>>>,
    /// Each operation's method, where the method names the operation.
    methods: FxHashMap<Item<'a>, Item<'a>>,
    /// The behaviours that a block, state, action or operation names.
    used: FxHashSet<Item<'a>>,
    unfilled_features: Vec<Item<'a>>,
    unfilled_behaviors: VecDeque<Item<'a>>,
    unfilled_instances: VecDeque<Item<'a>>,
    /// Why a machine is not fully known, as found while it was declared.
    machine_gaps: FxHashMap<Item<'a>, String>,
}

struct Reader<'a, 'm> {
    model: &'m mut Model,
    store: &'a Store<'a>,
    stereotypes: Stereotypes<'a>,
    ids: Ids<'a>,
    /// Why the block or behaviour being read is not fully known, if so.
    gap: Option<String>,
    quiet: bool,
}

impl<'a> Reader<'a, '_> {
    fn element(&mut self, item: Item<'a>) -> ElementId {
        if let Some(element) = self.ids.elements[item.index()] {
            return element;
        }
        let owner = item.owner().filter(|owner| owner.kind() != "Project").map(|owner| self.element(owner));
        let name = if metaclass::is_default_name(item) { "" } else { item.name() };
        let element = self.new_element(name, word_for(item), owner, item.id());
        self.ids.elements[item.index()] = Some(element);
        element
    }

    fn new_element(
        &mut self,
        name: &str,
        kind: &'static str,
        owner: Option<ElementId>,
        id: &str,
    ) -> ElementId {
        self.model.elements.alloc(Element { name: name.to_owned(), kind, owner, source_id: id.to_owned() })
    }

    fn report(&mut self, rule: &'static str, item: Item<'a>, message: impl Into<String>) {
        if !self.quiet {
            let element = self.element(item);
            record::report(self.model, rule, element, message);
        }
    }

    /// Reports a reference that leads out of the files, and returns what was said.
    fn missing(&mut self, item: Item<'a>, what: &str, reference: &str) -> String {
        let project = match reference.split_once('#') {
            Some((address, _)) if !address.starts_with("local:") => crate::format::base_name(address),
            _ => "a project",
        };
        let name = self.store.referent(reference).rsplit('#').next().unwrap_or_default();
        let reason =
            format!("the {what} {name} is in {project}, which was not opened").replace("project,", "project");
        self.report(MISSING, item, &reason);
        reason
    }

    /// Reports what has no reading, and returns what was said.
    fn unsupported(&mut self, item: Item<'a>, what: &str) -> String {
        let reason = format!("{what} cannot be checked");
        self.report(UNSUPPORTED, item, &reason);
        reason
    }

    /// Reports what has no reading, and leaves the block or behaviour being read unknown.
    fn leave_gap(&mut self, item: Item<'a>, what: &str) {
        let reason = self.unsupported(item, what);
        self.gap.get_or_insert(reason);
    }

    /// Follows a reference without which the block or behaviour being read is not known.
    fn needed(&mut self, item: Item<'a>, feature: &'a str) -> Vec<Item<'a>> {
        let mut found = Vec::new();
        for link in item.links(feature) {
            match link {
                Ok(target) => found.push(target),
                Err(reference) if self.gap.is_none() => {
                    self.gap = Some(self.missing(item, &record::in_words(feature), reference));
                }
                Err(_) => {}
            }
        }
        found
    }

    /// What the item owns of these kinds: in the order in which the feature lists it, then the rest.
    fn members(&mut self, item: Item<'a>, feature: &'a str, wanted: impl Fn(&str) -> bool) -> Vec<Item<'a>> {
        let mut seen = FxHashSet::default();
        let mut members = self.needed(item, feature);
        if let Some(&other) =
            members.iter().find(|&&each| !wanted(kind_of(each))).filter(|_| self.gap.is_none())
        {
            self.leave_gap(other, &format!("{} in this place", behavior::with_article(other.kind())));
        }
        members.retain(|&each| {
            each.owner().is_none_or(|owner| owner == item) && wanted(kind_of(each)) && seen.insert(each)
        });
        members.extend(by_id(item.children().filter(|&each| wanted(kind_of(each)) && !seen.contains(&each))));
        members
    }

    fn generals(&mut self, classifier: Item<'a>) -> Vec<Item<'a>> {
        let generalizations = self.members(classifier, "generalization", |kind| kind == "Generalization");
        generalizations.into_iter().flat_map(|each| self.needed(each, "general")).collect()
    }

    fn report_repeated_ids(&mut self) {
        for (repeat, first) in self.store.repeats() {
            // MMS writes a value wherever it is referred to, and exports may overlap.
            let is_copy = match repeat.text("owner") {
                Some(_) => repeat.is_nested() || repeat.fields().eq(first.fields()),
                None => self.ids.elements[repeat.index()].is_none(),
            };
            if !is_copy {
                let message =
                    format!("another element has the same id, {}; references lead to this one", first.id());
                self.report("duplicate-id", first, message);
            }
        }
    }
}

/// What the item owns of one kind, where UML gives no order.
fn owned<'a>(item: Item<'a>, kind: &str) -> Vec<Item<'a>> {
    by_id(item.children().filter(|&child| kind_of(child) == kind))
}

/// The classifier and all that it inherits from, each once, with references that lead out of the files.
fn lineage(classifier: Item<'_>) -> Vec<crate::store::Link<'_>> {
    closure(Ok(classifier), |link| {
        let generalizations = link.into_iter().flat_map(|each| owned(each, "Generalization"));
        generalizations.filter_map(|each| each.link("general"))
    })
}
