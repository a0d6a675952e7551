//! Where each variable lies in a bit-packed state.
//!
//! Equal states have equal words: unused bits, and the places beyond a queue's length, are zero.

mod plan;
mod repack;

use la_arena::ArenaMap;
use statewalk_ir::{Interpreter, Interval, MAX_INTEGER, Sort, State, Storage, System, Value, VarId};

pub(crate) use plan::{Fit, Outgrowth, Planner};
pub(crate) use repack::Repacker;

#[derive(Clone, Debug)]
pub struct Layout {
    words: usize,
    /// Temporaries have none.
    slots: ArenaMap<VarId, Slot>,
}

/// A variable's place. One that is not a queue is laid out as a queue that always holds one item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Slot {
    pub sort: Sort,
    pub code: Code,
    pub capacity: u32,
    pub length: Option<Bits>,
    /// The first item. Items that do not all fit in one word have whole words to themselves.
    pub first: Bits,
}

/// How a value is written as bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Code {
    /// A whole number, as its distance from `min`.
    Whole {
        min: i64,
        width: u32,
    },
    Double,
}

/// A run of bits within one word.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bits {
    pub word: u32,
    pub shift: u32,
    pub width: u32,
}

impl Bits {
    pub fn mask(self) -> u64 {
        u64::MAX.checked_shr(64 - self.width).unwrap_or(0)
    }

    pub fn read(self, state: &[u64]) -> u64 {
        (state[self.word as usize] >> self.shift) & self.mask()
    }

    /// The bits must be clear.
    pub fn fill(self, state: &mut [u64], raw: u64) {
        state[self.word as usize] |= raw << self.shift;
    }
}

impl Code {
    pub fn width(self) -> u32 {
        match self {
            Code::Whole { width, .. } => width,
            Code::Double => 64,
        }
    }

    /// The values that fit.
    pub fn values(self) -> Interval {
        match self {
            Code::Whole { min, width } => Interval::between(min, (min + ((1 << width) - 1)).min(MAX_INTEGER)),
            Code::Double => Interval::REAL,
        }
    }

    pub fn decode(self, raw: u64) -> f64 {
        match self {
            Code::Whole { min, .. } => (min + raw as i64) as f64,
            Code::Double => f64::from_bits(raw),
        }
    }

    /// The value must fit.
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Code::Whole { min, .. } => (value as i64 - min) as u64,
            Code::Double => (value + 0.0).to_bits(),
        }
    }
}

impl Slot {
    pub fn items_per_word(&self) -> u32 {
        64u32.checked_div(self.first.width).unwrap_or(u32::MAX)
    }

    /// All the items as one run of bits, if they share a word.
    pub fn items(&self) -> Option<Bits> {
        (self.capacity <= self.items_per_word())
            .then(|| Bits { width: self.first.width * self.capacity, ..self.first })
    }

    pub fn item(&self, index: u32) -> Bits {
        let per_word = self.items_per_word();
        let shift = self.first.shift + index % per_word * self.first.width;
        Bits { word: self.first.word + index / per_word, shift, ..self.first }
    }

    pub fn len(&self, state: &[u64]) -> u32 {
        self.length.map_or(1, |length| length.read(state) as u32)
    }

    pub fn numbers(&self, state: &[u64]) -> impl Iterator<Item = f64> {
        (0..self.len(state)).map(move |index| self.code.decode(self.item(index).read(state)))
    }
}

impl Layout {
    /// The size of a state: at least one.
    pub fn words(&self) -> usize {
        self.words
    }

    /// The state as the interpreter has it.
    pub fn unpack(&self, system: &System, packed: &[u64]) -> State {
        let mut state = Interpreter::new(system).blank();
        for (var, slot) in self.slots.iter() {
            let value =
                |number| if slot.sort == Sort::Int { Value::Int(number as i64) } else { Value::Real(number) };
            state.assign(var, slot.numbers(packed).map(value));
        }
        state
    }

    pub(crate) fn slot(&self, var: VarId) -> Option<&Slot> {
        self.slots.get(var)
    }

    /// The state from which the system's start runs.
    pub(crate) fn blank(&self, system: &System) -> Vec<u64> {
        let mut state = vec![0; self.words];
        for (var, slot) in self.slots.iter().filter(|(var, _)| system.vars[*var].storage == Storage::State) {
            slot.first.fill(&mut state, slot.code.encode(Interval::point(system.vars[var].initial).min));
        }
        state
    }
}
