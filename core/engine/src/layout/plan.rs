//! Chooses field widths: what each variable is known to need, plus the slack of the words that takes.
//!
//! The widths are only a guess. Compiled code checks what it stores, and a value that does not fit
//! comes back here as an [`Outgrowth`].

use std::cmp::Reverse;

use la_arena::ArenaMap;
use statewalk_ir::{Domain, Interval, Ranges, Sort, Storage, System, VarId};

use super::{Bits, Code, Layout, Slot};

const GENEROUS_SPARE: u32 = 4;
const MOST_SPARE: u32 = 16;
const MOST_WORDS: usize = 1 << 14;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Outgrowth {
    Length(VarId),
    Value(VarId, f64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    /// Spare bits and places for every field. In a small search, wide states cost less than compiling again.
    Generous,
    /// As few words as will do.
    Tight,
    /// A word of slack, since a large store is slow to rewrite. States that fit 128 bits keep to them.
    Growing,
}

pub(crate) struct Planner {
    needs: ArenaMap<VarId, Need>,
}

#[derive(Clone, Copy)]
struct Need {
    sort: Sort,
    /// What must fit.
    values: Interval,
    /// What may ever have to.
    bounds: Interval,
    /// The length that must fit, and the limit.
    queue: Option<(u32, u32)>,
}

/// The room given to a variable.
#[derive(Clone, Copy, PartialEq)]
struct Shape {
    code: Code,
    capacity: u32,
    length_width: Option<u32>,
}

impl Planner {
    pub fn new(system: &System, ranges: &Ranges) -> Planner {
        let mut needs = ArenaMap::default();
        for (id, var) in system.vars.iter() {
            let range = ranges[id];
            let queue = match var.storage {
                Storage::Temporary => continue,
                Storage::State => None,
                Storage::Queue { limit } => Some(if range.written { (limit.min(1), limit) } else { (0, 0) }),
            };
            let enumerated =
                matches!(var.domain, Domain::Range { min, max } if max.saturating_sub(min) < 256);
            let values = if enumerated { range.values } else { range.typical };
            needs.insert(id, Need { sort: var.domain.sort(), values, bounds: range.values, queue });
        }
        Planner { needs }
    }

    /// Makes room in the next plan for a state that holds no more than this one, for each one given.
    pub fn keep<'a>(&mut self, layout: &Layout, states: impl Iterator<Item = &'a [u64]>) {
        let mut roomy: Vec<_> = (self.needs.values_mut().zip(layout.slots.values()))
            .map(|(need, slot)| (!need.values.contains(need.bounds), need, slot))
            .filter(|(spare_values, need, _)| *spare_values || need.queue.is_some())
            .collect();
        for state in states {
            for (spare_values, need, slot) in &mut roomy {
                if let Some((length, _)) = &mut need.queue {
                    *length = slot.len(state).max(*length);
                }
                if *spare_values {
                    slot.numbers(state).for_each(|number| need.admit(number));
                }
            }
        }
    }

    /// Makes room for what did not fit, and as much again, so that few plans are needed.
    pub fn grow(&mut self, layout: &Layout, outgrowth: Outgrowth) {
        match outgrowth {
            Outgrowth::Length(var) => {
                if let Some((length, limit)) = &mut self.needs[var].queue {
                    let capacity = layout.slots[var].capacity;
                    *length = (capacity + 1).max(capacity / 2 * 3).min(*limit);
                }
                // Where one queue comes to hold two items, the others mostly follow.
                for (length, limit) in self.needs.values_mut().filter_map(|need| need.queue.as_mut()) {
                    *length = (*length).max(2).min(*limit);
                }
            }
            Outgrowth::Value(var, value) => {
                let need = &mut self.needs[var];
                let old = need.values;
                if old.contains(need.bounds) {
                    // The producer broke its word on the range, so any value that fitted may be stored.
                    need.values = old.hull(layout.slots[var].code.values());
                }
                need.admit(value);
                let half = ((need.values.max - need.values.min) / 2.0).floor();
                let ahead = if value > old.max { value + half } else { value - half };
                let room = need.room();
                need.admit(ahead.clamp(room.min, room.max));
            }
        }
    }

    pub fn plan(&self, fit: Fit) -> Result<Layout, String> {
        let needs: Vec<&Need> = self.needs.values().collect();
        let base = if fit == Fit::Generous { GENEROUS_SPARE } else { 0 };
        let mut shapes: Vec<Shape> = needs.iter().map(|need| need.shape(base, base)).collect();
        let words = pack(&shapes).0;
        let words = words + usize::from(fit == Fit::Growing && words != 2);
        if words > MOST_WORDS {
            return Err(format!("one state takes more than {} kB", MOST_WORDS / 128));
        }
        let mut bits: u64 = shapes.iter().map(Shape::bits).sum();
        let mut spares = vec![[base; 2]; needs.len()];
        // Bounds the time spent on slack in systems with very many variables.
        let mut tries = 1_000_000 / (needs.len() * words).max(1);
        for (spare, index, aspect) in wishes(&needs, base) {
            let mut wanted = spares[index];
            wanted[aspect] = spare;
            let (old, new) = (shapes[index], needs[index].shape(wanted[0], wanted[1]));
            let total = bits + new.bits() - old.bits();
            if new == old || total > 64 * words as u64 || tries == 0 {
                continue;
            }
            tries -= 1;
            shapes[index] = new;
            if pack(&shapes).0 <= words {
                (bits, spares[index]) = (total, wanted);
            } else {
                shapes[index] = old;
            }
        }
        let (words, places) = pack(&shapes);
        let mut slots = ArenaMap::default();
        for (((var, need), shape), [length, items]) in self.needs.iter().zip(shapes).zip(places) {
            let (length, first) =
                (shape.length_width.map(|_| length), Bits { width: shape.code.width(), ..items });
            slots.insert(
                var,
                Slot { sort: need.sort, code: shape.code, capacity: shape.capacity, length, first },
            );
        }
        Ok(Layout { words, slots })
    }
}

impl Need {
    fn admit(&mut self, number: f64) {
        let whole = self.sort == Sort::Int || number == number as i64 as f64;
        self.values = self.values.hull(Interval { min: number, max: number, whole });
    }

    /// Where spare values are worth having. Most counters never turn negative.
    fn room(&self) -> Interval {
        let floor = if self.values.min >= 0.0 { 0.0 } else { f64::MIN };
        let bounds = Interval { min: self.bounds.min.max(floor), ..self.bounds };
        bounds.hull(self.values).clamp(Interval::INTEGER)
    }

    fn shape(&self, spare_items: u32, spare_bits: u32) -> Shape {
        let capacity = self.queue.map_or(1, |(length, limit)| length.saturating_add(spare_items).min(limit));
        Shape {
            code: self.code(spare_bits),
            capacity,
            length_width: self.queue.map(|_| width(capacity.into())),
        }
    }

    fn code(&self, spare_bits: u32) -> Code {
        let Some((low, high)) = self.values.integers() else { return Code::Double };
        let room = self.room();
        let (least, most) = (room.min as i64, room.max as i64);
        let width = (width((high - low) as u64) + spare_bits).min(width((most - least) as u64));
        let span = (1i64 << width) - 1;
        let centred = low - (span - (high - low)) / 2;
        Code::Whole { min: centred.min(most - span).max(least), width }
    }
}

impl Shape {
    /// The widths of the length and of the items, each to be placed in one piece.
    fn pieces(&self) -> [u64; 2] {
        let (width, capacity) = (u64::from(self.code.width()), u64::from(self.capacity));
        let items =
            if width * capacity <= 64 { width * capacity } else { 64 * capacity.div_ceil(64 / width) };
        [self.length_width.unwrap_or(0).into(), items]
    }

    fn bits(&self) -> u64 {
        self.pieces().iter().sum()
    }
}

/// Each amount of spare places (aspect 0) or bits (1) for each need that may grow, most deserving first.
/// A queue that has been long is likelier to grow than one that never held two items.
fn wishes(needs: &[&Need], base: u32) -> Vec<(u32, usize, usize)> {
    let mut wishes = Vec::new();
    for index in (0..needs.len()).filter(|index| needs[*index].shape(0, 0) != needs[*index].shape(1, 1)) {
        wishes.extend((base + 1..=MOST_SPARE).flat_map(|spare| [(spare, index, 0), (spare, index, 1)]));
    }
    wishes.sort_by_key(|&(spare, index, aspect)| match needs[index].queue {
        Some((length, _)) if aspect == 0 && length > 1 => spare,
        _ => 4 * spare,
    });
    wishes
}

/// How many bits hold `0..=most`.
fn width(most: u64) -> u32 {
    u64::BITS - most.leading_zeros()
}

/// First fit, widest first. Gives the number of words and the place of each shape's pieces.
fn pack(shapes: &[Shape]) -> (usize, Vec<[Bits; 2]>) {
    let pieces = shapes.iter().flat_map(Shape::pieces).enumerate();
    let mut pieces: Vec<(usize, u64)> = pieces.filter(|(_, width)| *width > 0).collect();
    pieces.sort_by_key(|(_, width)| Reverse(*width));
    let mut places = vec![[Bits::default(); 2]; shapes.len()];
    let mut used: Vec<u64> = Vec::new();
    let (mut word, mut previous) = (0, 0);
    for (piece, width) in pieces {
        // A word that was too full for this width before still is.
        word = if width == previous { word } else { 0 };
        previous = width;
        word += used[word..].iter().take_while(|taken| **taken + width > 64).count();
        if word == used.len() {
            used.resize(word + width.div_ceil(64) as usize - 1, 64);
            used.push(0);
        }
        let last = word + width.div_ceil(64) as usize - 1;
        let taken = width.min(64);
        places[piece / 2][piece % 2] =
            Bits { word: word as u32, shift: used[last] as u32, width: taken as u32 };
        used[last] += taken;
    }
    (used.len().max(1), places)
}
