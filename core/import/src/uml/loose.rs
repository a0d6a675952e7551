//! Blocks for state machines that no block runs, and for the packages that hold several of them.

use rustc_hash::FxHashMap;
use statewalk_model::*;

use super::feature::add_feature;
use super::metaclass::is_package;
use super::{Reader, by_id};
use crate::record::empty_block;
use crate::store::Item;

impl<'a> Reader<'a, '_> {
    pub(super) fn add_loose_machines(&mut self, machines: &[Item<'a>]) {
        let mut below: FxHashMap<Item<'a>, Vec<Item<'a>>> = FxHashMap::default();
        for &machine in machines {
            if self.ids.used.contains(&machine) {
                continue;
            }
            // A block's further machines see its attributes. Run together, each would have its own copy.
            let context = machine.owner().and_then(|owner| self.block_of(owner));
            self.add_loose_machine(machine, context);
            if context.is_none_or(|block| self.model.blocks[block].attributes.is_empty()) {
                let packages = machine.ancestry().filter(|owner| is_package(owner.kind()));
                packages.for_each(|package| below.entry(package).or_default().push(machine));
            }
        }
        for package in by_id(below.keys().copied()) {
            let machines = &below[&package];
            let is_same =
                |inner: Item<'a>| below.get(&inner).is_some_and(|theirs| theirs.len() == machines.len());
            if machines.len() > 1
                && !machines[0].ancestry().take_while(|&inner| inner != package).any(is_same)
            {
                self.add_group(package, machines);
            }
        }
    }

    fn add_loose_machine(&mut self, machine: Item<'a>, context: Option<BlockId>) {
        let mut block = empty_block(self.element(machine), BlockKind::LooseMachine);
        block.behavior = Some(self.ids.behaviors[&machine]);
        block.generals.extend(context);
        block.connectors = self.connectors(machine);
        block.unknown = self.gap.take();
        let features = by_id(machine.children()).into_iter().filter_map(|each| self.ids.features.get(&each));
        features
            .filter(|each| !matches!(each, Feature::Attribute(_)))
            .for_each(|&each| add_feature(&mut block, each));
        self.ids.blocks.insert(machine, self.model.blocks.alloc(block));
    }

    fn add_group(&mut self, package: Item<'a>, machines: &[Item<'a>]) {
        let mut group = empty_block(self.element(package), BlockKind::LooseMachines);
        for machine in machines {
            let element = self.new_element(machine.name(), "part", Some(group.element), machine.id());
            let block = Some(self.ids.blocks[machine]);
            let part = Part {
                element,
                block,
                composite: true,
                multiplicity: Multiplicity::ONE,
                redefines: Vec::new(),
            };
            group.parts.push(self.model.parts.alloc(part));
        }
        self.model.blocks.alloc(group);
    }
}
