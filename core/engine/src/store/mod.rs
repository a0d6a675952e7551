//! A set of packed states, numbered in the order in which they came.
//!
//! Whole states are compared, never only hashes. A state of two words costs 16 bytes, and between
//! 4.9 and 9.9 more in the table.

mod rows;
mod table;

use std::collections::TryReserveError;
use std::hint::black_box;

use crate::Ending;
pub use rows::Rows;
use table::Table;

/// How many states have their slots touched together, so that their cache misses overlap.
const GROUP: usize = 256;
/// A WebAssembly memory grows by the store's size over this.
const HEADROOM: u64 = 32;

/// The budget is spent, or the allocator refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemory;

impl From<TryReserveError> for OutOfMemory {
    fn from(_: TryReserveError) -> OutOfMemory {
        OutOfMemory
    }
}

impl From<OutOfMemory> for Ending {
    fn from(_: OutOfMemory) -> Ending {
        Ending::OutOfMemory
    }
}

pub struct Store {
    states: Rows<u64>,
    table: Table,
    /// The size up to which the allocator has been made to take memory.
    prepared: u64,
}

/// Calls a method whose const parameter is the width of a state, or zero for any other width.
macro_rules! with_width {
    ($store:ident.$method:ident($($argument:expr),*)) => {
        match $store.words() {
            1 => $store.$method::<1>($($argument),*),
            2 => $store.$method::<2>($($argument),*),
            3 => $store.$method::<3>($($argument),*),
            4 => $store.$method::<4>($($argument),*),
            _ => $store.$method::<0>($($argument),*),
        }
    };
}

impl Store {
    /// For states of `words` words, at least one.
    pub fn new(words: usize) -> Store {
        Store { states: Rows::new(words), table: Table::default(), prepared: 0 }
    }

    pub fn words(&self) -> usize {
        self.states.width()
    }

    pub fn len(&self) -> u32 {
        self.states.len() as u32
    }

    pub fn is_empty(&self) -> bool {
        self.states.is_empty()
    }

    pub fn bytes(&self) -> u64 {
        self.states.bytes() + 4 * self.table.slots()
    }

    pub fn get(&self, state: u32) -> &[u64] {
        self.states.get(state)
    }

    /// Consecutive states from `first`: up to `most`, and at least one if there is any.
    pub fn run(&self, first: u32, most: usize) -> &[u64] {
        self.states.run(first, most)
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u64]> {
        (0..self.len()).map(|state| self.get(state))
    }

    /// Adds the states, which lie end to end, and tells `each` in order the position of each one in
    /// the batch, its number, and whether it is new. Adds none if the store could outgrow `most_bytes`.
    pub fn insert(
        &mut self,
        batch: &[u64],
        most_bytes: u64,
        mut each: impl FnMut(usize, u32, bool),
    ) -> Result<(), OutOfMemory> {
        self.reserve(batch.len() / self.words(), most_bytes)?;
        for (group, states) in batch.chunks(GROUP * self.words()).enumerate() {
            with_width!(self.insert_group(states, group * GROUP, &mut each));
        }
        Ok(())
    }

    /// Rewrites every state, keeping its number. `rewrite` fills cleared words, and keeps unequal
    /// states unequal. If the allocator refuses, the store is of no further use.
    pub fn repack(
        &mut self,
        words: usize,
        most_bytes: u64,
        rewrite: impl Fn(&[u64], &mut [u64]),
    ) -> Result<(), OutOfMemory> {
        let chunk_in_transit = self.states.bytes().min(Rows::<u64>::new(self.words()).bytes_with(1 << 15));
        if Rows::<u64>::new(words).bytes_with(self.states.len()) + chunk_in_transit + 4 * self.table.slots()
            > most_bytes
        {
            return Err(OutOfMemory);
        }
        self.states.reshape(words, rewrite)?;
        self.index(self.table.slots_for(self.states.len()))
    }

    fn reserve(&mut self, more: usize, most_bytes: u64) -> Result<(), OutOfMemory> {
        let slots = self.table.slots_for(self.states.len() + more);
        let bytes = self.states.bytes_with(more) + 4 * slots;
        if bytes > most_bytes {
            return Err(OutOfMemory);
        }
        if cfg!(target_arch = "wasm32") && bytes > self.prepared {
            // V8 collects garbage whenever a memory grows. Taking a block and giving it back
            // makes it grow once for many chunks.
            self.prepared = (bytes + bytes / HEADROOM).min(most_bytes);
            let block = (self.prepared - self.bytes()).min(1 << 30);
            _ = black_box(&mut Vec::<u8>::new()).try_reserve_exact(block as usize);
        }
        self.states.reserve(more)?;
        if slots > self.table.slots() { self.index(slots) } else { Ok(()) }
    }

    fn index(&mut self, slots: u64) -> Result<(), OutOfMemory> {
        self.table.reset(slots)?;
        let mut first = 0;
        while first < self.len() {
            first = with_width!(self.index_group(first));
        }
        Ok(())
    }

    /// Returns the first state that is still to be indexed.
    #[inline(never)]
    fn index_group<const WORDS: usize>(&mut self, first: u32) -> u32 {
        let words = if WORDS == 0 { self.words() } else { WORDS };
        let mut hashes = [0; GROUP];
        let hashes = self.touch(self.states.run(first, GROUP), words, &mut hashes);
        for (state, &hash) in (first..).zip(hashes) {
            if let Err(free) = self.table.find(hash, |_| false) {
                self.table.set(free, hash, state);
            }
        }
        first + hashes.len() as u32
    }

    #[inline(never)]
    fn insert_group<const WORDS: usize>(
        &mut self,
        states: &[u64],
        offset: usize,
        each: &mut impl FnMut(usize, u32, bool),
    ) {
        let words = if WORDS == 0 { self.words() } else { WORDS };
        let mut hashes = [0; GROUP];
        let hashes = self.touch(states, words, &mut hashes);
        for (position, (state, &hash)) in states.chunks_exact(words).zip(hashes).enumerate() {
            let equal = |known| {
                self.states.get_as(known, words).iter().zip(state).fold(0, |sum, (a, b)| sum | (a ^ b)) == 0
            };
            match self.table.find(hash, equal) {
                Ok(known) => each(offset + position, known, false),
                Err(free) => {
                    let new = self.len();
                    self.table.set(free, hash, new);
                    self.states.push_as(words).copy_from_slice(state);
                    each(offset + position, new, true);
                }
            }
        }
    }

    /// Hashes the states and loads their first slots. WebAssembly has no prefetch, but loads on which
    /// no branch depends run side by side all the same.
    #[inline(always)]
    fn touch<'a>(&self, states: &[u64], words: usize, hashes: &'a mut [u32; GROUP]) -> &'a [u32] {
        let hashes = &mut hashes[..states.len() / words];
        hashes.iter_mut().zip(states.chunks_exact(words)).for_each(|(slot, state)| *slot = hash(state));
        black_box(hashes.iter().fold(0, |sum, hash| sum ^ self.table.get(hash & self.table.mask)));
        hashes
    }
}

/// Multiplications keep 64 bits only, since WebAssembly has no wider product.
#[inline(always)]
fn hash(state: &[u64]) -> u32 {
    let stir = |value: u64| (value ^ (value >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (stir(state.iter().fold(0, |sum, word| stir(sum ^ word))) >> 32) as u32
}
