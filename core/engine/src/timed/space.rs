//! The zone graph: discrete states, paired with a monitor's watch and a zone of clock values.

use std::ops::Range;

use super::dbm::{Bound, Dbm, Limits, at_most};
use super::discrete::{Discrete, EdgeId, Effect, StateId};
use super::monitor::{Monitor, Reaction, Stopwatch};
use super::timing::Timing;
use super::{FxIndexSet, table_bytes};
use crate::Ending;

pub(crate) type ZoneId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub state: StateId,
    pub watch: u32,
}

/// How time passes after a step, and what is then forgotten.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Abstraction {
    /// By lower and upper bounds, which keeps only what can be reached.
    LowerUpper,
    /// By each clock's largest constant, which also keeps what cannot be done.
    Maximal,
    /// No time passes, and nothing is forgotten.
    Frozen,
}

#[derive(Default)]
pub(crate) struct Successors {
    /// The edges that can be taken, those that stop included.
    pub enabled: Vec<EdgeId>,
    pub arrivals: Vec<Arrival>,
    bounds: Vec<Bound>,
}

pub(crate) struct Arrival {
    pub edge: EdgeId,
    pub place: Place,
    pub postponed: u64,
    zone: Range<usize>,
}

impl Successors {
    pub fn zone(&self, arrival: &Arrival) -> &[Bound] {
        &self.bounds[arrival.zone.clone()]
    }
}

/// Many places share a zone, so each is stored once.
#[derive(Default)]
pub(crate) struct Zones {
    set: FxIndexSet<Box<[Bound]>>,
    bounds: usize,
}

impl Zones {
    pub fn get(&self, zone: ZoneId) -> &[Bound] {
        &self.set[zone as usize]
    }

    pub fn intern(&mut self, zone: &[Bound]) -> ZoneId {
        let index = self.set.get_index_of(zone).unwrap_or_else(|| {
            self.bounds += zone.len() + 2;
            self.set.insert_full(zone.into()).0
        });
        index as ZoneId
    }
}

pub(crate) struct Space {
    pub discrete: Discrete,
    pub monitor: Monitor,
    pub zones: Zones,
    scratch: Scratch,
}

#[derive(Default)]
struct Scratch {
    before: Dbm,
    waited: Dbm,
    after: Dbm,
    reactions: Vec<Reaction>,
    sources: Vec<usize>,
    limits: Vec<Limits>,
}

impl Space {
    pub fn new(discrete: Discrete, monitor: Monitor) -> Space {
        Space { discrete, monitor, zones: Zones::default(), scratch: Scratch::default() }
    }

    pub fn bytes(&self) -> u64 {
        let zones = table_bytes::<(Box<[Bound]>, u64, u64)>(self.zones.set.capacity());
        self.discrete.bytes() + zones + (self.zones.bounds * size_of::<Bound>()) as u64
    }

    /// Where the system is before its start has run.
    pub fn origin(&mut self) -> (Place, ZoneId) {
        let zone = Dbm::zero(self.monitor.stopwatch(0, 0).iter().count());
        (Place { state: Discrete::ORIGIN, watch: 0 }, self.zones.intern(zone.bounds()))
    }

    pub fn successors(
        &mut self,
        from: Place,
        zone: ZoneId,
        abstraction: Abstraction,
        into: &mut Successors,
    ) -> Result<(), Ending> {
        into.enabled.clear();
        into.arrivals.clear();
        into.bounds.clear();
        let edges = self.discrete.expand(from.state)?;
        let Scratch { before, waited, after, reactions, sources, limits } = &mut self.scratch;
        let source = self.discrete.timing(from.state);
        before.load(self.zones.get(zone));
        // Extrapolation may have let the zone past its deadlines.
        meet_deadlines(before, source);
        for edge in edges {
            let effect = self.discrete.effect(edge);
            let mut guarded = &*before;
            if !effect.waits.is_empty() {
                waited.load(before.bounds());
                if !meet_waits(waited, source, effect) {
                    continue;
                }
                guarded = waited;
            }
            into.enabled.push(edge);
            let Some(state) = self.discrete.target(edge) else { continue };
            let target = self.discrete.timing(state);
            self.monitor.react(from.watch, self.discrete.letter(state), reactions);
            for &Reaction { watch, postponed } in reactions.iter() {
                let stopwatch = self.monitor.stopwatch(from.watch, watch);
                sources_of_clocks(source, effect, target, stopwatch, sources);
                after.select(guarded, sources);
                if abstraction != Abstraction::Frozen {
                    if target.may_delay && !self.monitor.is_finished(watch) {
                        after.let_time_pass();
                        meet_deadlines(after, target);
                    }
                    limits.clear();
                    limits.extend(target.clocks.iter().map(|running| {
                        let lower = running.waits.last().copied().unwrap_or(Limits::NONE);
                        let upper = running.deadline.unwrap_or(Limits::NONE);
                        let most = lower.max(upper);
                        if abstraction == Abstraction::Maximal {
                            Limits { lower: most, upper: most }
                        } else {
                            Limits { lower, upper }
                        }
                    }));
                    limits.extend(stopwatch.map(|stopwatch| stopwatch.limits));
                    after.extrapolate(limits);
                }
                let first = into.bounds.len();
                into.bounds.extend_from_slice(after.bounds());
                let zone = first..into.bounds.len();
                into.arrivals.push(Arrival { edge, place: Place { state, watch }, postponed, zone });
            }
        }
        Ok(())
    }
}

/// This never empties a zone, since a deadline keeps its value while its clock runs.
pub(crate) fn meet_deadlines(zone: &mut Dbm, timing: &Timing) {
    for (position, running) in timing.clocks.iter().enumerate() {
        if let Some(deadline) = running.deadline {
            zone.constrain(position + 1, 0, at_most(deadline));
        }
    }
}

/// Returns false if the edge cannot be taken from the zone.
pub(super) fn meet_waits(zone: &mut Dbm, timing: &Timing, effect: &Effect) -> bool {
    effect.waits.iter().all(|wait| zone.constrain(0, timing.dimension(wait.clock), at_most(-wait.micros)))
}

/// For each clock of a zone after an edge, the clock before it whose value it takes.
pub(super) fn sources_of_clocks(
    source: &Timing,
    effect: &Effect,
    target: &Timing,
    stopwatch: Option<Stopwatch>,
    sources: &mut Vec<usize>,
) {
    sources.clear();
    sources.push(0);
    sources.extend(target.clocks.iter().map(|running| {
        if effect.restarted.contains(&running.clock) { 0 } else { source.dimension(running.clock) }
    }));
    sources.extend(stopwatch.map(|watch| if watch.restart { 0 } else { source.clocks.len() + 1 }));
}
