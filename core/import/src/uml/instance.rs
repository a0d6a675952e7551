//! Simulation configurations, and the instances that they and parts start from.
//!
//! An instance with slots is read as a block that specialises its classifier and redefines those features.

use statewalk_model::*;

use super::feature::add_feature;
use super::stereotype::name_of;
use super::value::named;
use super::{Reader, owned};
use crate::record::{UNSUPPORTED, empty_block};
use crate::store::{Item, Link};

impl<'a> Reader<'a, '_> {
    pub(super) fn read_configurations(&mut self, classes: &[Item<'a>]) {
        for &item in classes {
            if !self.stereotypes.has(item, "SimulationConfig") {
                continue;
            }
            for target in self.stereotypes.tag(item, "executionTarget") {
                let block = match target {
                    Ok(target) if target.kind() != "InstanceSpecification" => {
                        target.ancestry().find_map(|each| self.ids.blocks.get(&each).copied())
                    }
                    instance => self.instance_block(item, instance, None),
                };
                self.model.targets.extend(block.filter(|block| !self.model.targets.contains(block)));
            }
            let Some(&unit) = self.stereotypes.tag(item, "timeUnit").first() else { continue };
            let unit = name_of(self.store, unit);
            match (statewalk_syntax::unit_micros(unit), self.model.time_unit_micros) {
                (Some(micros), None) => self.model.time_unit_micros = Some(micros),
                (Some(micros), Some(earlier)) if micros == earlier => {}
                _ => {
                    let message = format!("the time unit {unit} is not applied; write a unit with each time");
                    self.report(UNSUPPORTED, item, message);
                }
            }
        }
    }

    /// The block to run for an instance that `user` names. `declared` serves if it has no classifier.
    pub(super) fn instance_block(
        &mut self,
        user: Item<'a>,
        instance: Link<'a>,
        declared: Option<BlockId>,
    ) -> Option<BlockId> {
        let instance = instance.map_err(|reference| self.missing(user, "instance", reference)).ok()?;
        if let Some(&block) = self.ids.blocks.get(&instance) {
            return Some(block);
        }
        let classifiers = self.needed(instance, "classifier");
        let mut generals: Vec<_> = classifiers.into_iter().filter_map(|each| self.block_of(each)).collect();
        if generals.is_empty() {
            generals.extend(declared);
        }
        let unknown = self.gap.take();
        if generals.is_empty() || (generals.len() == 1 && unknown.is_none() && slots(instance).is_empty()) {
            return generals.pop();
        }
        let element = self.element(instance);
        let block =
            self.model.blocks.alloc(Block { generals, unknown, ..empty_block(element, BlockKind::Block) });
        self.ids.blocks.insert(instance, block);
        self.ids.unfilled_instances.push_back(instance);
        Some(block)
    }

    pub(super) fn fill_instances(&mut self) {
        while let Some(instance) = self.ids.unfilled_instances.pop_front() {
            let block = self.ids.blocks[&instance];
            for slot in slots(instance) {
                if let Some(feature) = self.redefinition(block, slot) {
                    add_feature(&mut self.model.blocks[block], feature);
                }
            }
            let block = &mut self.model.blocks[block];
            block.unknown = block.unknown.take().or(self.gap.take());
        }
    }

    fn redefinition(&mut self, block: BlockId, slot: Item<'a>) -> Option<Feature> {
        let defining = self.needed(slot, "definingFeature").pop()?;
        let values: Vec<_> = slot.list("value").collect();
        let owner = Some(self.model.blocks[block].element);
        match (*self.ids.features.get(&defining)?, values.as_slice()) {
            (Feature::Attribute(old), &[value]) => {
                let Attribute { ty, multiplicity, read_only, .. } = self.model.attributes[old];
                let default = Some(self.value(value, ty)?);
                let element = self.new_element(defining.name(), "slot", owner, slot.id());
                let new = Attribute { element, ty, multiplicity, default, read_only, redefines: vec![old] };
                Some(Feature::Attribute(self.model.attributes.alloc(new)))
            }
            (Feature::Part(old), &[value]) if self.model.parts[old].composite => {
                let earlier_gap = self.gap.take();
                let block =
                    named(value).map(|each| self.instance_block(slot, each, self.model.parts[old].block));
                self.gap = earlier_gap;
                let (block, element) = (block?, self.new_element(defining.name(), "part", owner, slot.id()));
                let new = Part {
                    element,
                    block,
                    composite: true,
                    multiplicity: Multiplicity::ONE,
                    redefines: vec![old],
                };
                Some(Feature::Part(self.model.parts.alloc(new)))
            }
            // A port holds no state of its own.
            (Feature::Port(_), _) => None,
            _ => {
                self.leave_gap(slot, "a slot with several values, or one that sets a reference,");
                None
            }
        }
    }
}

/// Those that hold a value.
fn slots(instance: Item<'_>) -> Vec<Item<'_>> {
    let mut slots = owned(instance, "Slot");
    slots.retain(|slot| slot.link("value").is_some());
    slots
}
