//! The well-formedness of an INTO-SysML model, after Amálio et al., *Checking SysML Models for Co-Simulation*.

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::architecture::*;
use statewalk_model::{ElementId, closure};

use super::{Check, list};
use crate::graph::{cycles, reached};

impl Check<'_> {
    pub(super) fn design(&mut self, design: &Design) {
        self.found.extend(design.diagnostics.iter().cloned());
        self.systems(design);
        self.containment(design);
        for (_, block) in design.blocks.iter() {
            self.instances(design, block);
        }
        self.circles("import-cycle", "These packages import one another", design.imports.clone());
        let types = &self.architecture.types;
        let derivations = types
            .values()
            .flat_map(|ty| ty.generals.iter().filter_map(|&general| ty.element.zip(types[general].element)));
        self.circles("value-type-cycle", "These types are derived from one another", derivations.collect());
    }

    fn names(&self, elements: &[ElementId]) -> String {
        list(&mut elements.iter().map(|&each| self.model.label(each)), ", ")
    }

    fn circles(&mut self, rule: &'static str, fault: &str, edges: Vec<(ElementId, ElementId)>) {
        for members in cycles(edges) {
            self.report(rule, members[0], format!("{fault}: {}.", self.names(&members)));
        }
    }

    fn systems(&mut self, design: &Design) {
        let systems = || design.blocks.values().filter(|block| block.role == Role::System);
        let elements: Vec<ElementId> = systems().map(|block| block.element).collect();
        match elements[..] {
            [] => {
                self.report("system-count", self.architecture.element, "No block is the System.".to_owned())
            }
            [_] => {}
            [_, second, ..] => {
                let message = format!("{} blocks are a System: {}.", elements.len(), self.names(&elements));
                self.report("system-count", second, message);
            }
        }
        for system in systems().filter(|block| block.is_abstract) {
            self.report("abstract-instance", system.element, "The System block is abstract.".to_owned());
        }
    }

    /// An owner may be indirect.
    fn containment(&mut self, design: &Design) {
        let element = |id: DeclarationId| design.blocks[id].element;
        let members =
            || design.blocks.values().flat_map(|owner| owner.members.iter().map(move |each| (owner, each)));
        let below = |role: Role, is_passable: &dyn Fn(&Declaration) -> bool| {
            let edges = members().filter(|(owner, _)| is_passable(owner));
            let starts = design.blocks.values().filter(|block| block.role == role).map(|block| block.element);
            reached(starts, edges.map(|(owner, member)| (owner.element, element(member.block))))
        };
        let encapsulated = below(Role::Encapsulating, &|_| true);
        let exposed = below(Role::System, &|owner| owner.role != Role::Encapsulating);
        let mut owners: FxHashMap<DeclarationId, ElementId> = FxHashMap::default();
        for (owner, member) in members() {
            let block = &design.blocks[member.block];
            let (outer, inner) = (self.model.label(owner.element), self.model.label(block.element));
            if block.role == Role::Encapsulating && encapsulated.contains(&owner.element) {
                let message =
                    format!("The EComponent {inner} is in {outer}, and so inside another EComponent.");
                self.report("nested-ecomponent", block.element, message);
            }
            if member.is_instance && block.is_abstract {
                self.report("abstract-instance", member.element, format!("Its block {inner} is abstract."));
            }
            if member.is_composition && !member.is_inherited && block.role != Role::Plain {
                let first = *owners.entry(member.block).or_insert(owner.element);
                if first != owner.element {
                    let message =
                        format!("{inner} is a part of both {} and {outer}.", self.model.label(first));
                    self.report("block-has-two-owners", block.element, message);
                }
            }
        }
        // A general block is contained through those that specialise it.
        let generals: FxHashSet<DeclarationId> =
            design.blocks.values().flat_map(|each| each.generals.clone()).collect();
        for (id, block) in design.blocks.iter().filter(|(_, block)| block.role == Role::PartOf) {
            if exposed.contains(&block.element)
                || !encapsulated.contains(&block.element) && !generals.contains(&id)
            {
                let message = format!(
                    "The POComponent {} is outside every EComponent.",
                    self.model.label(block.element)
                );
                self.report("uncontained-pocomponent", block.element, message);
            }
        }
    }

    /// An instance counts towards the compositions of the nearest block in its lineage that has any.
    fn instances(&mut self, design: &Design, owner: &Declaration) {
        struct Tally {
            first: ElementId,
            lower: u64,
            upper: Option<u64>,
            count: u64,
        }
        let mut tallies = FxHashMap::<DeclarationId, Tally>::default();
        for member in owner.members.iter().filter(|member| member.is_composition) {
            let empty = Tally { first: member.element, lower: 0, upper: Some(0), count: 0 };
            let tally = tallies.entry(member.block).or_insert(empty);
            tally.lower += u64::from(member.multiplicity.lower);
            tally.upper =
                tally.upper.zip(member.multiplicity.upper).map(|(sum, upper)| sum + u64::from(upper));
        }
        // A block that draws only instances states no multiplicities.
        let has_compositions = owner.members.iter().any(|member| member.is_composition);
        let (model, holder) = (self.model, self.model.label(owner.element));
        let name = |id: DeclarationId| model.label(design.blocks[id].element);
        for member in owner.members.iter().filter(|member| member.is_instance && has_compositions) {
            let lineage = closure(member.block, |each| design.blocks[each].generals.iter().copied());
            match lineage
                .iter()
                .find(|each| tallies.contains_key(each))
                .and_then(|each| tallies.get_mut(each))
            {
                Some(tally) => tally.count += u64::from(member.instances()),
                None => {
                    let message =
                        format!("{holder} has no composition that allows a {}.", name(member.block));
                    self.report("multiplicity-not-met", member.element, message);
                }
            }
        }
        for &Member { block, .. } in &owner.members {
            let Some(Tally { first, lower, upper, count }) = tallies.remove(&block) else { continue };
            if count < lower || upper.is_some_and(|upper| count > upper) {
                let bound = upper
                    .filter(|_| count >= lower)
                    .map_or(format!("at least {lower}"), |upper| format!("at most {upper}"));
                let message = format!("{holder} must have {bound} of {}, and has {count}.", name(block));
                self.report("multiplicity-not-met", first, message);
            }
        }
    }
}
