//! Rewrites states from one layout into another in which their values fit.

use super::{Bits, Layout, Slot};

pub(crate) struct Repacker {
    /// Bits that keep their meaning, and only move.
    moves: Vec<(Bits, Bits)>,
    recoded: Vec<(Slot, Slot)>,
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
        moves.retain(|(old, _)| old.width > 0);
        Repacker { moves, recoded }
    }

    /// `to` must be clear.
    pub fn apply(&self, from: &[u64], to: &mut [u64]) {
        for (old, new) in &self.moves {
            new.fill(to, old.read(from));
        }
        for (old, new) in &self.recoded {
            for (index, number) in (0..).zip(old.numbers(from)) {
                new.item(index).fill(to, new.code.encode(number));
            }
        }
    }
}
