//! Rewrites states from one layout into another in which their values fit.

use std::collections::BTreeMap;

use super::{Layout, Slot};

pub(crate) struct Repacker {
    /// Bits that keep their meaning, as a mask for each way in which they move.
    moves: Vec<(Move, u64)>,
    recoded: Vec<(Slot, Slot)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Move {
    from: u32,
    to: u32,
    rotation: u32,
}

impl Repacker {
    pub fn new(from: &Layout, to: &Layout) -> Repacker {
        let (mut moves, mut recoded) = (Vec::new(), Vec::new());
        for (old, new) in from.slots.values().zip(to.slots.values()) {
            moves.extend(old.length.zip(new.length));
            match old.items().zip(new.items()) {
                Some(items) if old.code == new.code => moves.push(items),
                _ => recoded.push((*old, *new)),
            }
        }
        let mut masks = BTreeMap::new();
        for (old, new) in moves.into_iter().filter(|(old, _)| old.width > 0) {
            let way = Move { from: old.word, to: new.word, rotation: (64 + new.shift - old.shift) % 64 };
            *masks.entry(way).or_default() |= old.mask() << old.shift;
        }
        Repacker { moves: masks.into_iter().collect(), recoded }
    }

    /// `to` must be clear.
    pub fn apply(&self, from: &[u64], to: &mut [u64]) {
        for (way, mask) in &self.moves {
            to[way.to as usize] |= (from[way.from as usize] & mask).rotate_left(way.rotation);
        }
        for (old, new) in &self.recoded {
            for (index, number) in (0..).zip(old.numbers(from)) {
                new.item(index).fill(to, new.code.encode(number));
            }
        }
    }
}
