//! Blocks, signals and enumerations.

mod connectors;
mod features;
mod ports;
mod system;

use statewalk_model::*;

use crate::check::{Check, is_loose, repeated};
use crate::graph::cycles;

impl Check<'_> {
    pub fn structure(&self) {
        self.block_cycles();
        self.classifier_names();
        self.signals_and_enumerations();
        for &id in &self.scope.blocks {
            let block = &self.model.blocks[id];
            if block.kind == BlockKind::LooseMachine {
                self.loose_machine(block);
            }
            // Parametrics are not solved, so their values and bindings mean nothing here.
            if is_loose(block) || block.kind == BlockKind::Constraint {
                continue;
            }
            self.block_behavior(id, block);
            self.features(id, block);
            self.operations(block);
            self.ports(id, block);
            self.connectors(id, block);
        }
    }

    /// The names of a cycle's first members.
    pub fn circle(&self, elements: impl IntoIterator<Item = ElementId>) -> String {
        elements.into_iter().take(8).map(|each| self.label(each)).collect::<Vec<_>>().join(", ")
    }

    fn block_cycles(&self) {
        let model = self.model;
        let report = |rule, fault: &str, next: &dyn Fn(BlockId) -> Vec<BlockId>| {
            let edges =
                self.scope.blocks.iter().flat_map(|&from| next(from).into_iter().map(move |to| (from, to)));
            for cycle in cycles(edges) {
                let members = self.circle(cycle.iter().map(|&each| model.blocks[each].element));
                self.report(rule, model.blocks[cycle[0]].element, format!("{fault}, through {members}."));
            }
        };
        report("generalization-cycle", "This block specialises itself", &|id| {
            model.blocks[id].generals.clone()
        });
        report("composition-cycle", "This block is made of itself", &|id| {
            let parts = model.parts_of(id).into_iter().map(|part| &model.parts[part]);
            parts
                .filter(|part| part.composite && part.multiplicity.lower > 0)
                .filter_map(|part| part.block)
                .collect()
        });
        report("port-nests-itself", "This port type has a port of its own type", &|id| {
            model.blocks[id].ports.iter().filter_map(|&port| model.ports[port].block).collect()
        });
    }

    fn classifier_names(&self) {
        let model = self.model;
        let blocks = self.scope.blocks.iter().map(|&id| &model.blocks[id]).filter(|block| !is_loose(block));
        let signals = self.scope.signals.iter().map(|&id| model.signals[id].element);
        let (unnamed, named): (Vec<_>, Vec<_>) =
            blocks.map(|block| block.element).chain(signals).partition(|&each| model.name(each).is_empty());
        for element in unnamed {
            let Element { owner, kind, .. } = model.elements[element];
            self.fold(
                "unnamed-classifier",
                owner.unwrap_or(element),
                "Blocks and signals with no name",
                element,
                kind.into(),
            );
        }
        for same in
            repeated(named, |&each| (model.elements[each].owner, model.elements[each].kind, model.name(each)))
        {
            let message =
                format!("{} elements of this kind and owner are called {}.", same.len(), self.label(same[1]));
            self.report("duplicate-classifier", same[1], message);
        }
    }

    fn signals_and_enumerations(&self) {
        let model = self.model;
        let generals = |&id: &SignalId| model.signals[id].generals.iter().map(move |&general| (id, general));
        for cycle in cycles(self.scope.signals.iter().flat_map(generals)) {
            let members = self.circle(cycle.iter().map(|&each| model.signals[each].element));
            let message = format!("This signal specialises itself, through {members}.");
            self.report("signal-generalization-cycle", model.signals[cycle[0]].element, message);
        }
        for &id in &self.scope.signals {
            let attributes = model.signal_attributes(id).into_iter().map(|each| &model.attributes[each]);
            let elements = attributes.filter(|each| each.redefines.is_empty()).map(|each| each.element);
            self.distinct("duplicate-signal-attribute", "attributes of this signal", elements);
            model.signals[id].attributes.iter().for_each(|&each| self.value_type(&model.attributes[each]));
        }
        for &id in &self.scope.enumerations {
            self.distinct("duplicate-literal", "literals", model.enumerations[id].literals.iter().copied());
        }
    }

    fn loose_machine(&self, machine: &Block) {
        if let Some(owner) = self.context(machine.element) {
            let owner = self.label(self.model.blocks[owner].element);
            let message =
                format!("{owner} owns this machine, but it is neither its behaviour nor a submachine.");
            self.report("machine-never-runs", machine.element, message);
        }
    }

    fn block_behavior(&self, id: BlockId, block: &Block) {
        let model = self.model;
        let mut inherited: Vec<BehaviorId> = block
            .generals
            .iter()
            .filter(|&&each| each != id)
            .filter_map(|&each| model.behavior_of(each))
            .collect();
        inherited.retain(|&each| Some(each) != block.behavior);
        let name = |behavior: BehaviorId| model.qualified_name(model.behaviors[behavior].element);
        match (block.behavior, inherited.first()) {
            (Some(_), _) if block.kind == BlockKind::Interface => {
                self.report(
                    "interface-with-behavior",
                    block.element,
                    "The behaviour of an interface never runs.",
                );
            }
            // In SysML v2 a part's own machine holds the states that it inherits.
            (Some(_), _) if model.sysml2_blocks.contains(&id) => {}
            (Some(_), Some(&general)) => {
                let message =
                    format!("This block's own behaviour runs instead of {}, not beside it.", name(general));
                self.report("behavior-replaces-inherited", block.element, message);
            }
            (None, Some(&first)) => {
                if let Some(&other) = inherited.iter().find(|&&each| each != first) {
                    let message =
                        format!("This block inherits {} and {}; only one runs.", name(first), name(other));
                    self.report("several-inherited-behaviors", block.element, message);
                }
            }
            (_, None) => {}
        }
    }

    fn operations(&self, block: &Block) {
        let operations = || block.operations.iter().map(|&id| &self.model.operations[id]);
        self.distinct("duplicate-operation", "operations", operations().map(|each| each.element));
        for operation in operations() {
            self.distinct(
                "duplicate-parameter",
                "parameters",
                operation.parameters.iter().map(|each| each.element),
            );
            let Some(method) = operation.method.map(|id| &self.model.behaviors[id]) else { continue };
            let (declared, taken) = (&operation.parameters, &method.parameters);
            let differ = |(one, other): (&Parameter, &Parameter)| {
                one.direction != other.direction || self.clash(one.ty, other.ty)
            };
            // A method with no parameters of its own may use the operation's.
            if !taken.is_empty() && (declared.len() != taken.len() || declared.iter().zip(taken).any(differ))
            {
                let message = format!(
                    "The parameters of the method {} are not this operation's.",
                    self.label(method.element)
                );
                self.report("method-parameters-differ", operation.element, message);
            }
        }
    }
}
