//! The chosen system as plain data, with the keys that its traces and results use.

mod activity;
pub mod architecture;
mod machine;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_ir::index;
use statewalk_lower::{Format, Meaning, SourceMap, ValueEntry, labels};
use statewalk_model::{
    self as model, BehaviorId, BlockId, Direction, ElementId, Endpoint, InstanceId, Instances, Model, Wiring,
};
use statewalk_report::outline::{
    Connector, Element, End, Outline, Part, Port, Sheet, Symbol, Value, ValueType,
};

use crate::Refusal;
use crate::subject::Subject;

struct Outliner<'a> {
    model: &'a Model,
    map: &'a SourceMap,
    instances: &'a Instances,
    wiring: Wiring<'a>,
    /// How many keys were given to elements other than states and transitions.
    keys: usize,
    /// How many of the source map's states and transitions belong to earlier parts.
    states: usize,
    transitions: usize,
    /// In the order of the outline, and each one's position.
    activities: Vec<BehaviorId>,
    positions: FxHashMap<BehaviorId, usize>,
    /// The activities that the current part names.
    used: Vec<usize>,
}

pub fn of(subject: &Subject, file: Option<String>) -> Result<Outline, Refusal> {
    let (model, map) = (&*subject.model, &subject.lowered.map);
    let instances = Instances::new(model, subject.block).map_err(Refusal::because)?;
    let mut outliner = Outliner {
        model,
        map,
        instances: &instances,
        wiring: Wiring::new(model, &instances),
        keys: 0,
        states: 0,
        transitions: 0,
        activities: Vec::new(),
        positions: FxHashMap::default(),
        used: Vec::new(),
    };
    let mut parts = instances.ids().map(|part| outliner.part(part)).collect::<Result<Vec<_>, _>>()?;
    for entry in &map.values {
        if let Some(&part) = entry.part.checked_sub(1).and_then(|lifeline| map.part_instances.get(lifeline)) {
            parts[index(part)].values.push(outliner.value(entry, part, &subject.lowered.system));
        }
    }
    let mut activities = Vec::new();
    while let Some(&behavior) = outliner.activities.get(activities.len()) {
        activities.push(outliner.activity(behavior));
    }
    for part in &mut parts {
        let named = std::mem::take(&mut part.activities);
        let next = |caller: Option<usize>| -> Vec<Option<usize>> {
            match caller {
                None => named.iter().copied().map(Some).collect(),
                Some(caller) => {
                    activities[caller].nodes.iter().filter_map(|node| node.activity).map(Some).collect()
                }
            }
        };
        part.activities = model::closure(None, next).into_iter().flatten().collect();
    }
    let outline = Outline {
        parts,
        activities,
        sheets: sheets(model, map),
        signals: outliner.signals(),
        file,
        ..Outline::default()
    };
    Ok(Outline { within: within(model, &outline), ..outline })
}

/// A block may hold whole packages, so what lies directly in one is left out.
fn within(model: &Model, outline: &Outline) -> BTreeMap<String, String> {
    let keyed: FxHashSet<&str> = outline.elements().map(|element| element.id.as_str()).collect();
    let blocks: FxHashSet<&str> =
        outline.parts.iter().flat_map(|part| &part.block).map(|block| block.id.as_str()).collect();
    let owned = model.elements.iter().filter_map(|(element, own)| {
        let mut ids = model.ancestry(element).map(|owner| &model.elements[owner].source_id);
        let owner = ids.find(|id| !id.is_empty() && keyed.contains(id.as_str()))?;
        let is_wanted =
            *owner != own.source_id && !own.source_id.is_empty() && !blocks.contains(owner.as_str());
        is_wanted.then(|| (own.source_id.clone(), owner.clone()))
    });
    owned.collect()
}

fn sheets(model: &Model, map: &SourceMap) -> Vec<Sheet> {
    let states: FxHashSet<ElementId> = map.states.iter().map(|state| state.element).collect();
    let describe = |symbol: &model::Symbol| {
        let id = model.elements[symbol.element].source_id.clone();
        (id, Symbol { geometry: symbol.geometry.to_vec(), label: symbol.label })
    };
    let relevant =
        model.sheets.iter().filter(|sheet| sheet.iter().any(|symbol| states.contains(&symbol.element)));
    relevant.map(|sheet| sheet.iter().map(describe).collect()).collect()
}

impl Outliner<'_> {
    fn element(&mut self, element: ElementId) -> Element {
        self.keys += 1;
        self.keyed(element, format!("e{}", self.keys))
    }

    fn keyed(&self, element: ElementId, key: String) -> Element {
        let model::Element { name, kind, source_id, .. } = &self.model.elements[element];
        Element {
            key,
            name: name.clone(),
            kind: (*kind).to_owned(),
            id: source_id.clone(),
            qualified_name: self.model.qualified_name(element),
        }
    }

    fn part(&mut self, id: InstanceId) -> Result<Part, Refusal> {
        let (model, instance) = (self.model, &self.instances[id]);
        let block = instance.block.map(|block| model.blocks[block].element);
        let own = instance.part.map(|part| model.parts[part].element).or(block);
        let mut element = self.element(own.expect("the system has a block"));
        if !instance.name.is_empty() {
            element.name.clone_from(&instance.name);
        }
        let path = self.instances.path(id).join(".");
        let mut part = Part {
            path: if path.is_empty() {
                model.label(block.or(own).expect("a part has an element"))
            } else {
                path
            },
            block: block.map(|block| self.keyed(block, element.key.clone())),
            parent: instance.parent.map(index),
            lifeline: self.map.part_instances.binary_search(&id).ok().map(|position| position + 1),
            element,
            ..Part::default()
        };
        let Some(block) = instance.block else { return Ok(part) };
        part.ports = model.ports_of(block).into_iter().map(|port| self.port(port)).collect();
        part.connectors = self.connectors(id, block);
        self.behavior(model.behavior_of(block));
        part.machine = model.machine_of(block).map(|machine| self.machine(machine)).transpose()?;
        for operation in model.operations_of(block) {
            self.behavior(model.operations[operation].method);
        }
        part.activities = std::mem::take(&mut self.used);
        Ok(part)
    }

    fn signals(&mut self) -> Vec<Element> {
        let (model, notes) = (self.model, self.map.notes.iter());
        let sent: FxHashSet<&str> = notes
            .filter_map(
                |note| if let Meaning::Send { signal, .. } = note { Some(signal.as_str()) } else { None },
            )
            .collect();
        let signals = model.signals.values().filter(|signal| sent.contains(model.name(signal.element)));
        signals.map(|signal| self.element(signal.element)).collect()
    }

    fn port(&mut self, port: model::PortId) -> Port {
        let (model, flows) = (self.model, self.model.flows_of(port));
        let all_but = |direction: Direction| {
            let flows = flows.iter().filter(|flow| flow.1 != direction);
            flows.map(|flow| model.label(model.signals[flow.0].element)).collect()
        };
        Port {
            element: self.element(model.ports[port].element),
            inputs: all_but(Direction::Out),
            outputs: all_but(Direction::In),
        }
    }

    /// One for each pair of instances that a connector joins.
    fn connectors(&mut self, owner: InstanceId, block: BlockId) -> Vec<Connector> {
        let mut connectors = Vec::new();
        for id in self.model.connectors_of(block) {
            let drawn = &self.model.connectors[id];
            let Some((first, others)) = drawn.ends.split_first() else { continue };
            for other in others {
                for (from, to) in self.wiring.pairs(owner, first, other) {
                    let ends = [self.end(&from), self.end(&to)];
                    connectors.push(Connector {
                        element: self.element(drawn.element),
                        ends,
                        is_binding: drawn.is_binding,
                    });
                }
            }
        }
        connectors
    }

    fn end(&self, endpoint: &Endpoint) -> End {
        let ports = self.instances[endpoint.instance].block.map(|block| self.model.ports_of(block));
        let port = ports.unwrap_or_default().iter().position(|port| Some(port) == endpoint.ports.first());
        End { part: index(endpoint.instance), port }
    }

    fn value(&mut self, entry: &ValueEntry, part: InstanceId, system: &statewalk_ir::System) -> Value {
        let model = self.model;
        let own = self.instances[part].block.map(|block| model.attributes_of(block)).unwrap_or_default();
        let declared =
            own.into_iter().map(|each| &model.attributes[each]).find(|each| each.element == entry.element);
        let ty = match entry.format {
            Format::Boolean => ValueType::Boolean,
            Format::Text => ValueType::Text,
            Format::Number if system.vars[entry.var].domain == statewalk_ir::Domain::Real => ValueType::Real,
            Format::Number => ValueType::Integer,
            Format::Enumeration(id) => ValueType::Enumeration {
                name: model.label(model.enumerations[id].element),
                literals: model.enumerations[id].literals.iter().map(|&each| model.label(each)).collect(),
            },
        };
        Value {
            element: self.element(entry.element),
            path: entry.name.clone(),
            ty,
            default: declared
                .and_then(|each| each.default.as_ref())
                .map(|default| labels::source(model, default)),
        }
    }

    /// `[condition]`, or empty.
    fn guard(&self, guard: Option<&model::Guard>) -> String {
        match guard {
            None => String::new(),
            Some(model::Guard::Else) => "[else]".to_owned(),
            Some(model::Guard::Condition(condition)) => {
                format!("[{}]", labels::source(self.model, condition))
            }
        }
    }

    fn events(&self, triggers: &[model::Trigger]) -> Vec<String> {
        let mut events: Vec<String> =
            triggers.iter().map(|trigger| labels::event(self.model, trigger)).collect();
        events.dedup();
        events
    }
}

/// Those that are not empty, with spaces between.
fn words(pieces: &[&str]) -> String {
    pieces.iter().copied().filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" ")
}
