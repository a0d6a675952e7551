//! Properties and ports: which are values, parts or flows, and their defaults.

use statewalk_model::*;

use super::Reader;
use super::metaclass::{is_behavior, is_block, kind_of};
use super::value::{multiplicity, named};
use crate::record::empty_block;
use crate::store::Item;

impl<'a> Reader<'a, '_> {
    pub(super) fn declare_enumeration(&mut self, item: Item<'a>) {
        let element = self.element(item);
        let members = self.members(item, "ownedLiteral", |kind| kind == "EnumerationLiteral");
        let literals = members.iter().map(|&literal| self.element(literal)).collect();
        let id = self.model.enumerations.alloc(Enumeration { element, literals });
        self.ids.literals.extend(members.into_iter().zip((0..).map(|index| Name::Literal(id, index))));
        // With a literal missing, the values stored in an attribute decide its type.
        if self.gap.take().is_none() {
            self.ids.enumerations.insert(item, id);
        }
    }

    pub(super) fn declare_signal(&mut self, item: Item<'a>) {
        let element = self.element(item);
        let signal = Signal { element, generals: Vec::new(), attributes: Vec::new(), persistent: false };
        self.ids.signals.insert(item, self.model.signals.alloc(signal));
    }

    pub(super) fn fill_signal(&mut self, item: Item<'a>) {
        let generals = self.generals(item);
        let signal = &mut self.model.signals[self.ids.signals[&item]];
        signal.generals =
            generals.iter().filter_map(|general| self.ids.signals.get(general).copied()).collect();
        self.gap = None;
    }

    /// The block that a classifier is, if any.
    pub(super) fn block_of(&self, classifier: Item<'a>) -> Option<BlockId> {
        self.ids.blocks.get(&classifier).copied().filter(|_| is_block(classifier.kind()))
    }

    pub(super) fn declare_features<'i>(&mut self, owners: impl Iterator<Item = &'i Item<'a>>)
    where
        'a: 'i,
    {
        for &owner in owners {
            for item in self.members(owner, "ownedAttribute", |kind| matches!(kind, "Property" | "Port")) {
                if let Some(feature) = self.declare_feature(owner, item) {
                    self.ids.features.insert(item, feature);
                    self.ids.unfilled_features.push(item);
                    self.attach(owner, feature);
                }
            }
            match (self.gap.take(), self.block_of(owner)) {
                (Some(gap), Some(block)) => self.model.blocks[block].unknown = Some(gap),
                (Some(gap), None) => _ = self.ids.machine_gaps.insert(owner, gap),
                (None, _) => {}
            }
        }
    }

    fn attach(&mut self, owner: Item<'a>, feature: Feature) {
        let Model { blocks, signals, machines, .. } = self.model;
        match (feature, self.ids.blocks.get(&owner)) {
            (_, Some(&block)) => add_feature(&mut blocks[block], feature),
            (Feature::Attribute(attribute), None) => {
                let of_signal = self.ids.signals.get(&owner).map(|&signal| &mut signals[signal].attributes);
                let of_machine =
                    self.ids.machines.get(&owner).map(|&machine| &mut machines[machine].attributes);
                of_signal.or(of_machine).into_iter().for_each(|attributes| attributes.push(attribute));
            }
            _ => {}
        }
    }

    fn declare_feature(&mut self, owner: Item<'a>, item: Item<'a>) -> Option<Feature> {
        let (element, multiplicity, ty) = (self.element(item), multiplicity(item), self.type_of(item));
        let composite = item.text("aggregation") == Some("composite");
        let is_flow = self.stereotypes.has(item, "FlowProperty");
        let holds_parts = owner.kind() != "Signal" && !is_flow;
        let block = match (ty, item.link("type")) {
            _ if kind_of(item) == "Port" && holds_parts => {
                return Some(Feature::Port(self.declare_port(item, ty)));
            }
            (Type::Signal(signal), _) if is_flow => {
                let flow = Flow { element, signal, direction: self.flow_direction(item) };
                let block = self.block_of(owner)?;
                self.model.blocks[block].flows.push(flow);
                return None;
            }
            // It shows a behaviour on a block diagram, and is not run through the property.
            (_, Some(Ok(behavior))) if is_behavior(behavior.kind()) && holds_parts => {
                if composite && behavior.kind() == "StateMachine" && behavior.owner() != Some(owner) {
                    self.leave_gap(item, "a part typed by a state machine");
                }
                return None;
            }
            (Type::Block(block), _) if holds_parts => Some(block),
            (Type::Unspecified, Some(Err(reference))) if composite && holds_parts && self.is_part(item) => {
                self.missing(item, "block", reference);
                None
            }
            _ => return Some(Feature::Attribute(self.declare_attribute(owner, item, ty))),
        };
        self.model.elements[element].kind = if composite { "part" } else { "reference" };
        let part = Part { element, block, composite, multiplicity, redefines: Vec::new() };
        Some(Feature::Part(self.model.parts.alloc(part)))
    }

    /// For a property whose type is not there to tell.
    fn is_part(&self, item: Item<'a>) -> bool {
        self.stereotypes.has(item, "PartProperty") || item.link("association").is_some()
    }

    fn declare_attribute(&mut self, owner: Item<'a>, item: Item<'a>, ty: Type) -> AttributeId {
        let read_only = item.flag("isReadOnly");
        if item.flag("isStatic") && !read_only {
            self.leave_gap(item, "a static property, which all instances share,");
        }
        let flows_in =
            self.stereotypes.has(item, "FlowProperty") && self.flow_direction(item) != Direction::Out;
        if flows_in && owner.children().any(|child| is_behavior(child.kind())) {
            self.leave_gap(item, "a value that flows in from another part");
        }
        let (element, multiplicity) = (self.element(item), multiplicity(item));
        let attribute =
            Attribute { element, ty, multiplicity, default: None, read_only, redefines: Vec::new() };
        self.model.attributes.alloc(attribute)
    }

    fn flow_direction(&self, item: Item<'a>) -> Direction {
        match self.stereotypes.tag_text(item, "direction") {
            Some("in") => Direction::In,
            Some("out") => Direction::Out,
            _ => Direction::InOut,
        }
    }

    fn declare_port(&mut self, item: Item<'a>, ty: Type) -> PortId {
        let element = self.element(item);
        let block = match (ty, item.link("type")) {
            (Type::Block(block), _) => Some(block),
            // An atomic flow port carries the signal that types it.
            (Type::Signal(signal), _) => {
                let own = self.new_element("", "interface", Some(element), item.id());
                let mut interface = empty_block(own, BlockKind::Interface);
                interface.flows.push(Flow { element, signal, direction: self.flow_direction(item) });
                Some(self.model.blocks.alloc(interface))
            }
            (Type::Unspecified, Some(Err(reference))) => {
                self.missing(item, "type", reference);
                None
            }
            _ => None,
        };
        self.model.ports.alloc(Port {
            element,
            block,
            conjugated: item.flag("isConjugated")
                || self.stereotypes.tag_text(item, "isConjugated") == Some("true"),
            is_behavior: item.flag("isBehavior"),
            is_full: self.stereotypes.has(item, "FullPort"),
            multiplicity: multiplicity(item),
            redefines: Vec::new(),
        })
    }

    /// Defaults and redefinitions, which may name any other feature.
    pub(super) fn fill_features(&mut self) {
        for item in std::mem::take(&mut self.ids.unfilled_features) {
            let feature = self.ids.features[&item];
            for redefined in item.list("redefinedProperty").chain(item.list("redefinedPort")) {
                let Model { attributes, parts, ports, .. } = self.model;
                match (feature, self.ids.features.get(&redefined)) {
                    (Feature::Attribute(new), Some(&Feature::Attribute(old))) => {
                        attributes[new].redefines.push(old)
                    }
                    (Feature::Part(new), Some(&Feature::Part(old))) => parts[new].redefines.push(old),
                    (Feature::Port(new), Some(&Feature::Port(old))) => ports[new].redefines.push(old),
                    _ => {}
                }
            }
            let Some(default) = item.get("defaultValue") else { continue };
            match (feature, named(default)) {
                (Feature::Attribute(id), _) => {
                    self.model.attributes[id].default = self.value(default, self.model.attributes[id].ty);
                }
                (Feature::Part(id), Some(instance)) if self.model.parts[id].composite => {
                    self.model.parts[id].block =
                        self.instance_block(item, instance, self.model.parts[id].block);
                }
                _ => {}
            }
        }
    }
}

pub fn add_feature(block: &mut Block, feature: Feature) {
    match feature {
        Feature::Attribute(attribute) => block.attributes.push(attribute),
        Feature::Part(part) => block.parts.push(part),
        Feature::Port(port) => block.ports.push(port),
    }
}
