//! What blocks and signals inherit.

use std::hash::Hash;

use rustc_hash::FxHashSet;

use crate::{
    AttributeId, BehaviorId, BlockId, Body, ConnectorId, Direction, MachineId, Model, OperationId, PartId,
    PortId, SignalId,
};

/// `start`, then all that `next` leads to, nearest first and each once, so cycles do no harm.
pub fn closure<T: Copy + Eq + Hash, I: IntoIterator<Item = T>>(start: T, next: impl Fn(T) -> I) -> Vec<T> {
    let mut found = vec![start];
    let mut seen = FxHashSet::from_iter([start]);
    let mut position = 0;
    while let Some(&current) = found.get(position) {
        found.extend(next(current).into_iter().filter(|&each| seen.insert(each)));
        position += 1;
    }
    found
}

impl Model {
    /// The block, then its generals from the nearest outwards.
    pub fn lineage(&self, block: BlockId) -> Vec<BlockId> {
        closure(block, |each| self.blocks[each].generals.iter().copied())
    }

    /// The signal, then its generals from the nearest outwards.
    pub fn signal_lineage(&self, signal: SignalId) -> Vec<SignalId> {
        closure(signal, |each| self.signals[each].generals.iter().copied())
    }

    /// Inherited attributes come first, as arguments do.
    pub fn signal_attributes(&self, signal: SignalId) -> Vec<AttributeId> {
        let lineage = self.signal_lineage(signal);
        lineage.iter().rev().flat_map(|&each| self.signals[each].attributes.iter().copied()).collect()
    }

    /// The block's own behaviour, or else the nearest inherited one.
    pub fn behavior_of(&self, block: BlockId) -> Option<BehaviorId> {
        self.lineage(block).into_iter().find_map(|each| self.blocks[each].behavior)
    }

    pub fn machine_of(&self, block: BlockId) -> Option<MachineId> {
        match self.behaviors[self.behavior_of(block)?].body {
            Body::Machine(machine) => Some(machine),
            _ => None,
        }
    }

    /// Own and inherited attributes, without those that are redefined.
    pub fn attributes_of(&self, block: BlockId) -> Vec<AttributeId> {
        self.features(block, |each| &self.blocks[each].attributes, |each| self.attribute_aliases(each))
    }

    /// Own and inherited parts, without those that are redefined.
    pub fn parts_of(&self, block: BlockId) -> Vec<PartId> {
        self.features(block, |each| &self.blocks[each].parts, |each| self.part_aliases(each))
    }

    /// Own and inherited ports, without those that are redefined.
    pub fn ports_of(&self, block: BlockId) -> Vec<PortId> {
        self.features(block, |each| &self.blocks[each].ports, |each| self.port_aliases(each))
    }

    pub fn connectors_of(&self, block: BlockId) -> Vec<ConnectorId> {
        self.features(block, |each| &self.blocks[each].connectors, |each| vec![each])
    }

    pub fn operations_of(&self, block: BlockId) -> Vec<OperationId> {
        self.features(block, |each| &self.blocks[each].operations, |each| vec![each])
    }

    /// The attribute, then all that it redefines.
    pub fn attribute_aliases(&self, attribute: AttributeId) -> Vec<AttributeId> {
        closure(attribute, |each| self.attributes[each].redefines.iter().copied())
    }

    /// The part, then all that it redefines.
    pub fn part_aliases(&self, part: PartId) -> Vec<PartId> {
        closure(part, |each| self.parts[each].redefines.iter().copied())
    }

    /// The port, then all that it redefines.
    pub fn port_aliases(&self, port: PortId) -> Vec<PortId> {
        closure(port, |each| self.ports[each].redefines.iter().copied())
    }

    /// The signals that the port's type declares, with their direction as the port's owner sees it.
    pub fn flows_of(&self, port: PortId) -> Vec<(SignalId, Direction)> {
        let port = &self.ports[port];
        let lineage = port.block.map(|block| self.lineage(block)).unwrap_or_default();
        let flows = lineage.iter().flat_map(|&each| &self.blocks[each].flows);
        flows.map(|flow| (flow.signal, flow.direction.reversed_if(port.conjugated))).collect()
    }

    fn features<'a, T: Copy + Eq + Hash + 'a>(
        &self,
        block: BlockId,
        own: impl Fn(BlockId) -> &'a Vec<T>,
        aliases: impl Fn(T) -> Vec<T>,
    ) -> Vec<T> {
        let all: Vec<T> = self.lineage(block).into_iter().rev().flat_map(own).copied().collect();
        let redefined: FxHashSet<T> =
            all.iter().flat_map(|&each| aliases(each).into_iter().skip(1)).collect();
        all.into_iter().filter(|each| !redefined.contains(each)).collect()
    }
}

impl Direction {
    pub fn reversed_if(self, conjugated: bool) -> Direction {
        match self {
            Direction::In if conjugated => Direction::Out,
            Direction::Out if conjugated => Direction::In,
            other => other,
        }
    }
}
