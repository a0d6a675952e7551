//! Looks in a zone for clock values from which time can never advance again.
//!
//! While no time passes, a clock matters only by which of its bounds it has reached. So a zone is split
//! into readings, each clock rounded down to a bound, and each reading needs a way out in zero time:
//! to a delay, or to a stop, which is a finding of its own.

use rustc_hash::FxHashSet;
use statewalk_ir::Run;

use crate::Ending;
use crate::timed::{
    Cover, Dbm, Discrete, EdgeId, NodeId, Running, Schedule, Space, StateId, at_most, below, meet_deadlines,
    table_bytes,
};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Reading {
    state: StateId,
    values: Box<[i64]>,
}

#[derive(Default)]
pub(crate) struct LockSearch {
    node: NodeId,
    /// The node's readings that are still in doubt. The last is being searched from.
    doubtful: Vec<Reading>,
    /// Depth first, with the edges that are left to try.
    stack: Vec<(Reading, std::ops::Range<EdgeId>)>,
    visited: FxHashSet<Reading>,
    free: FxHashSet<Reading>,
}

impl LockSearch {
    pub fn is_idle(&self) -> bool {
        self.doubtful.is_empty()
    }

    /// The readings that the search in hand has met.
    pub fn len(&self) -> usize {
        self.visited.len()
    }

    pub fn bytes(&self) -> u64 {
        table_bytes::<[u64; 9]>(self.free.capacity() + self.visited.capacity() + self.stack.capacity())
    }

    pub fn examine(&mut self, space: &Space, cover: &Cover, node: NodeId) {
        let state = cover.state(node);
        let timing = space.discrete.timing(state);
        let mut zone = Dbm::from(space.zones.get(cover.zone(node)));
        meet_deadlines(&mut zone, timing);
        let mut pieces = vec![(zone, Vec::new())];
        while let Some((zone, values)) = pieces.pop() {
            let Some(running) = timing.clocks.get(values.len()) else {
                let reading = Reading { state, values: values.into() };
                if !self.is_free(&space.discrete, &reading) {
                    self.doubtful.push(reading);
                }
                continue;
            };
            let dimension = values.len() + 1;
            for value in bounds(running) {
                let mut piece = zone.clone();
                if piece.constrain(0, dimension, at_most(-value))
                    && next_bound(running, value)
                        .is_none_or(|next| piece.constrain(dimension, 0, below(next)))
                {
                    pieces.push((piece, [&values[..], &[value]].concat()));
                }
            }
        }
        self.node = node;
    }

    fn is_free(&self, discrete: &Discrete, reading: &Reading) -> bool {
        let timing = discrete.timing(reading.state);
        let mut clocks = timing.clocks.iter().zip(&reading.values);
        (timing.may_delay && clocks.all(|(running, value)| running.deadline != Some(*value)))
            || self.free.contains(reading)
    }

    /// Tries one edge. Returns true once a reading is known to have no way out.
    pub fn work(&mut self, discrete: &mut Discrete) -> Result<bool, Ending> {
        let Some((reading, edges)) = self.stack.last_mut() else {
            let is_locked = !self.visited.is_empty();
            if let Some(root) = self.doubtful.last().filter(|_| !is_locked) {
                self.enter(discrete, root.clone())?;
            }
            return Ok(is_locked);
        };
        let Some(edge) = edges.next() else {
            self.stack.pop();
            return Ok(false);
        };
        let (source, effect) = (discrete.timing(reading.state), discrete.effect(edge));
        let value =
            |clock| source.dimension(clock).checked_sub(1).map_or(0, |position| reading.values[position]);
        if effect.waits.iter().any(|wait| value(wait.clock) < wait.micros) {
            return Ok(false);
        }
        let next = discrete.target(edge).map(|state| {
            let clocks = discrete.timing(state).clocks.iter().map(|running| running.clock);
            Reading {
                state,
                values: clocks
                    .map(|clock| if effect.restarted.contains(&clock) { 0 } else { value(clock) })
                    .collect(),
            }
        });
        match next.filter(|next| !self.is_free(discrete, next)) {
            Some(next) => self.enter(discrete, next)?,
            None => {
                self.free.extend(self.stack.drain(..).map(|(reading, _)| reading));
                self.visited = FxHashSet::default();
                self.doubtful.pop();
            }
        }
        Ok(false)
    }

    fn enter(&mut self, discrete: &mut Discrete, reading: Reading) -> Result<(), Ending> {
        if self.visited.insert(reading.clone()) {
            let edges = discrete.expand(reading.state)?;
            self.stack.push((reading, edges));
        }
        Ok(())
    }

    pub fn run_to_lock(&self, discrete: &mut Discrete, cover: &Cover) -> Result<Run, Ending> {
        let reading = self.doubtful.last().expect("a lock was found");
        let mut schedule = Schedule::new(discrete, cover.path(self.node));
        let clocks = discrete.timing(reading.state).clocks.iter().zip(&reading.values);
        let mut limits = Vec::new();
        for ((running, value), restart) in clocks.zip(schedule.last_restarts()) {
            schedule.at_least(restart, schedule.end(), *value);
            limits.extend(next_bound(running, *value).map(|next| (restart, next)));
        }
        schedule.ends_less_than(&limits);
        schedule.run(discrete)
    }
}

/// The values at which something changes for a clock, rising.
fn bounds(running: &Running) -> impl Iterator<Item = i64> {
    let before_deadline = std::iter::once(0).chain(running.waits.iter().copied());
    before_deadline
        .filter(|bound| running.deadline.is_none_or(|deadline| *bound < deadline))
        .chain(running.deadline)
}

fn next_bound(running: &Running, value: i64) -> Option<i64> {
    bounds(running).find(|bound| *bound > value)
}
