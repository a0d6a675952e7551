//! Which blocks can be checked, and which one the engineer most likely means.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{BlockId, BlockKind, Body, Model};

#[derive(Debug, Default)]
pub struct Systems {
    /// Every block that has a behaviour or holds a part with one, likeliest first.
    pub candidates: Vec<BlockId>,
    pub obvious: Option<BlockId>,
}

impl Model {
    pub fn systems(&self) -> Systems {
        let mut users: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
        for (id, block) in self.blocks.iter() {
            let parts = block.parts.iter().map(|&part| &self.parts[part]).filter(|part| part.composite);
            for used in parts.filter_map(|part| part.block).chain(block.generals.iter().copied()) {
                users.entry(used).or_default().extend((used != id).then_some(id));
            }
        }
        let behaving = self.blocks_using(&users, |_| true);
        let with_machine = self.blocks_using(&users, |body| matches!(body, Body::Machine(_)));

        let rank = |block: BlockId| {
            let kind = &self.blocks[block].kind;
            let is_loose = matches!(kind, BlockKind::LooseMachine | BlockKind::LooseMachines);
            let is_used = users.get(&block).is_some_and(|users| !users.is_empty());
            let is_target = self.targets.contains(&block);
            (!with_machine.contains(&block), !is_target, is_used && !is_target, is_loose)
        };
        let can_run = |id: &BlockId| {
            let block = &self.blocks[*id];
            let is_opaque_gamma = block.unknown.is_some() && block.kind != BlockKind::Block;
            (behaving.contains(id) || is_opaque_gamma)
                && !matches!(block.kind, BlockKind::Interface | BlockKind::Constraint)
        };
        let mut candidates: Vec<BlockId> = self.blocks.iter().map(|(id, _)| id).filter(can_run).collect();
        candidates.sort_by_cached_key(|&block| rank(block));
        let obvious = match candidates[..] {
            [first, second, ..] if rank(first) == rank(second) => None,
            _ => candidates.first().copied(),
        };
        Systems { candidates, obvious }
    }

    /// The blocks with such a behaviour, and all that are made of them or specialise them.
    fn blocks_using(
        &self,
        users: &FxHashMap<BlockId, Vec<BlockId>>,
        wanted: fn(&Body) -> bool,
    ) -> FxHashSet<BlockId> {
        let has_it =
            |id: &BlockId| self.blocks[*id].behavior.is_some_and(|each| wanted(&self.behaviors[each].body));
        let mut pending: Vec<BlockId> = self.blocks.iter().map(|(id, _)| id).filter(has_it).collect();
        let mut found: FxHashSet<BlockId> = pending.iter().copied().collect();
        while let Some(block) = pending.pop() {
            pending.extend(users.get(&block).into_iter().flatten().filter(|&&user| found.insert(user)));
        }
        found
    }
}
