//! Zones as difference bound matrices (Bengtsson and Yi, "Timed automata: semantics, algorithms and tools").
//!
//! Index 0 is a clock that is always zero. Entry (i, j) bounds clock i minus clock j. Every matrix
//! here is canonical, so that each entry is the tightest bound, and not empty.

/// `<= c` is `2c + 1` and `< c` is `2c`, so that a smaller number is a tighter bound.
pub(crate) type Bound = i64;

pub(crate) const UNBOUNDED: Bound = i64::MAX;
const ZERO: Bound = at_most(0);

pub(crate) const fn at_most(value: i64) -> Bound {
    2 * value + 1
}

pub(crate) const fn below(value: i64) -> Bound {
    2 * value
}

fn sum(a: Bound, b: Bound) -> Bound {
    if a == UNBOUNDED || b == UNBOUNDED { UNBOUNDED } else { a + b - ((a | b) & 1) }
}

/// The largest constants that a clock is compared with, from below and from above.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub lower: i64,
    pub upper: i64,
}

impl Limits {
    /// The clock is never compared from that side.
    pub const NONE: i64 = -1;
    /// Every value matters from that side.
    pub const ALL: i64 = 1 << 60;
}

/// Whether the first zone lies within the second. Both are over the same clocks.
pub(crate) fn is_within(inner: &[Bound], outer: &[Bound]) -> bool {
    inner.iter().zip(outer).all(|(inner, outer)| inner <= outer)
}

/// The greatest lower bound of the last clock.
pub(crate) fn least_of_last(zone: &[Bound]) -> i64 {
    -(zone[zone.len().isqrt() - 1] >> 1)
}

/// The least upper bound of the last clock, which is huge if there is none.
pub(crate) fn most_of_last(zone: &[Bound]) -> i64 {
    zone[zone.len() - zone.len().isqrt()] >> 1
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Dbm {
    size: usize,
    bounds: Vec<Bound>,
}

impl From<&[Bound]> for Dbm {
    fn from(zone: &[Bound]) -> Dbm {
        Dbm { size: zone.len().isqrt(), bounds: zone.to_vec() }
    }
}

impl Dbm {
    pub fn zero(clocks: usize) -> Dbm {
        Dbm { size: clocks + 1, bounds: vec![ZERO; (clocks + 1).pow(2)] }
    }

    pub fn bounds(&self) -> &[Bound] {
        &self.bounds
    }

    pub fn load(&mut self, zone: &[Bound]) {
        self.size = zone.len().isqrt();
        self.bounds.clear();
        self.bounds.extend_from_slice(zone);
    }

    /// Becomes a zone whose clock i has the value of clock `sources[i]` in `from`. Taking it from
    /// clock 0 restarts it.
    pub fn select(&mut self, from: &Dbm, sources: &[usize]) {
        self.size = sources.len();
        self.bounds.clear();
        for &row in sources {
            self.bounds.extend(sources.iter().map(|&column| from.at(row, column)));
        }
    }

    fn at(&self, i: usize, j: usize) -> Bound {
        self.bounds[i * self.size + j]
    }

    /// Bounds clock i minus clock j. Returns false, and changes nothing, if that leaves no values.
    pub fn constrain(&mut self, i: usize, j: usize, bound: Bound) -> bool {
        if sum(bound, self.at(j, i)) < ZERO {
            return false;
        }
        if bound < self.at(i, j) {
            for row in 0..self.size {
                self.tighten(row, sum(self.at(row, i), bound), j);
            }
        }
        true
    }

    /// Keeps the values that [`Dbm::select`] would take into the other zone. Returns false if there are none.
    pub fn constrain_as(&mut self, other: &Dbm, sources: &[usize]) -> bool {
        let mut pairs = (0..other.size).flat_map(|i| (0..other.size).map(move |j| (i, j)));
        pairs.all(|(i, j)| self.constrain(sources[i], sources[j], other.at(i, j)))
    }

    /// Grows to the smallest zone that also holds the other.
    pub fn absorb(&mut self, other: &[Bound]) {
        self.bounds.iter_mut().zip(other).for_each(|(own, other)| *own = *other.max(own));
    }

    pub fn last_clock(&self) -> usize {
        self.size - 1
    }

    pub fn let_time_go_back(&mut self) {
        for j in 1..self.size {
            self.bounds[j] = (1..self.size).map(|i| self.at(i, j)).fold(ZERO, Bound::min);
        }
    }

    /// Tightens a row by the paths that reach `via` at this cost.
    fn tighten(&mut self, row: usize, cost: Bound, via: usize) {
        if cost != UNBOUNDED {
            for column in 0..self.size {
                let through = sum(cost, self.at(via, column));
                let known = &mut self.bounds[row * self.size + column];
                *known = through.min(*known);
            }
        }
    }

    pub fn let_time_pass(&mut self) {
        self.bounds.iter_mut().step_by(self.size).skip(1).for_each(|bound| *bound = UNBOUNDED);
    }

    /// Forgets what no comparison can tell: Extra+LU of Behrmann, Bouyer, Larsen and Pelánek, "Lower
    /// and upper bounds in zone-based abstractions of timed automata". Clock i has `limits[i - 1]`.
    pub fn extrapolate(&mut self, limits: &[Limits]) {
        let mut changed = false;
        // The first row is read throughout, so it is widened last.
        for i in (0..self.size).rev() {
            let lower = if i == 0 { Limits::ALL } else { limits[i - 1].lower };
            let beyond_lower = self.at(0, i) < at_most(-lower);
            for j in (0..self.size).filter(|j| *j != i) {
                let bound = self.at(i, j);
                let beyond_upper = j > 0 && self.at(0, j) < at_most(-limits[j - 1].upper);
                let widened = if i == 0 && beyond_upper {
                    below(-limits[j - 1].upper).min(ZERO)
                } else if beyond_lower || beyond_upper || bound > at_most(lower) {
                    UNBOUNDED
                } else {
                    bound
                };
                changed |= widened != bound;
                self.bounds[i * self.size + j] = widened;
            }
        }
        if changed {
            for via in 0..self.size {
                (0..self.size).for_each(|row| self.tighten(row, self.at(row, via), via));
            }
        }
    }
}
