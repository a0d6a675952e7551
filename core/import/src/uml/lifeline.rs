//! Which part of which block a lifeline stands for.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;

use super::Reader;
use crate::store::Item;

/// How many parts are looked at for one lifeline. Blocks may contain themselves.
const MAX_PARTS: usize = 10_000;

impl<'a> Reader<'a, '_> {
    /// The first block in which each lifeline is exactly one part, with the chain of parts to each.
    pub(super) fn place_lifelines(
        &self,
        interaction: Item<'a>,
        lifelines: &[Item<'a>],
    ) -> Option<(BlockId, Vec<Vec<PartId>>)> {
        let properties: Vec<_> = lifelines.iter().filter_map(|lifeline| lifeline.get("represents")).collect();
        let around = interaction.ancestry().chain(properties.iter().filter_map(|property| property.owner()));
        let types = properties.iter().filter_map(|property| property.get("type"));
        let blocks = |items: Vec<Item<'a>>| items.into_iter().filter_map(|item| self.block_of(item));
        let mut contexts =
            blocks(around.collect()).chain(self.model.targets.iter().copied()).chain(blocks(types.collect()));
        let mut tried = FxHashSet::default();
        contexts.find_map(|context| {
            let mut chains = FxHashMap::default();
            let mut chain = |&lifeline| {
                chains.entry(lifeline).or_insert_with(|| self.chain_to(context, lifeline)).clone()
            };
            tried
                .insert(context)
                .then(|| Some((context, lifelines.iter().map(&mut chain).collect::<Option<_>>()?)))?
        })
    }

    fn chain_to(&self, context: BlockId, lifeline: Item<'a>) -> Option<Vec<PartId>> {
        let Model { parts, .. } = &*self.model;
        let Some(property) = lifeline.get("represents") else {
            return match lifeline.name() {
                "self" | "this" => Some(Vec::new()),
                name => self.only_chain(context, |part| self.model.name(parts[part].element) == name),
            };
        };
        match self.ids.features.get(&property) {
            Some(&Feature::Part(wanted)) if parts[wanted].composite => {
                self.only_chain(context, |part| self.model.part_aliases(part).contains(&wanted))
            }
            // Dropping a block on the diagram makes a property of the diagram's own.
            _ => match self.block_of(property.get("type")?)? {
                block if block == context => Some(Vec::new()),
                block => self.only_chain(context, |part| parts[part].block == Some(block)),
            },
        }
    }

    /// The chain to a part of the context itself, or else to the only such part further in.
    fn only_chain(&self, context: BlockId, is_wanted: impl Fn(PartId) -> bool) -> Option<Vec<PartId>> {
        const MAX_CHAIN: usize = 32;
        let mut found: Vec<Vec<PartId>> = Vec::new();
        let mut unvisited = VecDeque::from([(context, Vec::new())]);
        for _ in 0..MAX_PARTS {
            let Some((block, chain)) = unvisited.pop_front() else { break };
            for part in
                self.model.parts_of(block).into_iter().filter(|&part| self.model.parts[part].composite)
            {
                let longer = [chain.as_slice(), &[part]].concat();
                match self.model.parts[part].block {
                    _ if is_wanted(part) => found.push(longer),
                    Some(inner) if longer.len() < MAX_CHAIN && unvisited.len() < MAX_PARTS => {
                        unvisited.push_back((inner, longer))
                    }
                    _ => {}
                }
            }
            if found.len() > 1 || (chain.is_empty() && !found.is_empty()) {
                unvisited.clear();
            }
        }
        found.pop().filter(|_| found.is_empty() && unvisited.is_empty())
    }
}
