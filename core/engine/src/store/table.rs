//! The index of the store: open addressing over 32-bit slots, in segments.
//!
//! A slot holds a state's number plus one in its low bits and more of its hash in the rest, so that
//! most unequal states are told apart without being fetched. The states themselves are elsewhere, so
//! the table grows by clearing and refilling: no old copy stands beside the new one.

use super::OutOfMemory;

const SEGMENT_SLOTS: usize = 1 << 15;
/// Below this size the table grows fourfold, which saves refills and costs little.
const SMALL_SLOTS: u64 = 1 << 20;
const MOST_SLOTS: u64 = 1 << 32;

#[derive(Default)]
pub(super) struct Table {
    segments: Vec<Box<[u32; SEGMENT_SLOTS]>>,
    /// The number of slots less one, which is also the mask of a slot's state number.
    pub mask: u32,
}

impl Table {
    pub fn slots(&self) -> u64 {
        self.segments.len() as u64 * SEGMENT_SLOTS as u64
    }

    /// The size at which so many states fill at most 13/16 of the table.
    pub fn slots_for(&self, states: usize) -> u64 {
        let mut slots = self.slots().max(SEGMENT_SLOTS as u64);
        while states as u64 > slots / 16 * 13 {
            slots *= if slots < SMALL_SLOTS { 4 } else { 2 };
        }
        slots
    }

    /// Leaves the table empty, or unchanged on failure.
    pub fn reset(&mut self, slots: u64) -> Result<(), OutOfMemory> {
        if slots > MOST_SLOTS {
            return Err(OutOfMemory);
        }
        let old = self.segments.len();
        let added = (old..(slots / SEGMENT_SLOTS as u64) as usize).try_for_each(|_| self.add_segment());
        if added.is_err() {
            self.segments.truncate(old);
            return added;
        }
        self.segments[..old].iter_mut().for_each(|segment| segment.fill(0));
        self.mask = (slots - 1) as u32;
        Ok(())
    }

    fn add_segment(&mut self) -> Result<(), OutOfMemory> {
        let mut slots = Vec::new();
        slots.try_reserve_exact(SEGMENT_SLOTS)?;
        slots.resize(SEGMENT_SLOTS, 0);
        self.segments.try_reserve(1)?;
        self.segments.push(slots.into_boxed_slice().try_into().map_err(|_| OutOfMemory)?);
        Ok(())
    }

    #[inline(always)]
    pub fn get(&self, position: u32) -> u32 {
        self.segments[position as usize / SEGMENT_SLOTS][position as usize % SEGMENT_SLOTS]
    }

    /// `hash` gives the slot's tag.
    #[inline(always)]
    pub fn set(&mut self, position: u32, hash: u32, state: u32) {
        let slot = (hash & !self.mask) | (state + 1);
        self.segments[position as usize / SEGMENT_SLOTS][position as usize % SEGMENT_SLOTS] = slot;
    }

    /// The first state with this hash's tag that `is_it` accepts, or else the free position to use.
    #[inline(always)]
    pub fn find(&self, hash: u32, is_it: impl Fn(u32) -> bool) -> Result<u32, u32> {
        let mut position = hash & self.mask;
        loop {
            let slot = self.get(position);
            if slot == 0 {
                return Err(position);
            }
            if slot ^ hash <= self.mask && is_it((slot & self.mask) - 1) {
                return Ok((slot & self.mask) - 1);
            }
            position = position.wrapping_add(1) & self.mask;
        }
    }
}
