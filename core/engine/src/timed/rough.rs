//! A search with one zone at each place: the hull of all that arrive there.
//!
//! Windows that drift against a long timer can leave thousands of exact zones at one place. What a hull
//! misses cannot be reached. What it reaches is only a lead, which an exact search backwards then turns
//! into a run, or dismisses.

use super::backward::Tracer;
use super::cover::Cover;
use super::dbm::{at_most, least_of_last};
use super::discrete::EdgeId;
use super::space::Space;
use super::visit::{Findings, Paths, Setback, Task, Visitor};
use super::{FxIndexSet, table_bytes};
use crate::Ending;
use crate::liveness::{CycleSearch, LockSearch};

/// The number of a place at which something may be found, or an edge from it.
pub(super) type Leads = FxIndexSet<(usize, Option<EdgeId>)>;

pub(super) struct Rough {
    pub cover: Cover,
    leads: Leads,
    locks: LockSearch,
    /// Leads are followed whenever the cover has grown by a quarter, and at its end.
    next_trace: u32,
}

impl Rough {
    pub fn new(space: &mut Space) -> Rough {
        Rough {
            cover: Cover::rough(space),
            leads: Leads::default(),
            locks: LockSearch::default(),
            next_trace: 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.cover.bytes() + self.locks.bytes() + table_bytes::<[u64; 4]>(self.leads.capacity())
    }

    /// Expands one node. Returns false if it has ended without settling the question.
    pub fn work(
        &mut self,
        space: &mut Space,
        task: &mut Task,
        findings: &mut Findings,
        work: &mut usize,
    ) -> Result<bool, Ending> {
        if !self.locks.is_idle() {
            // A time lock is left for the exact search to confirm.
            return Ok(!self.locks.work(&mut space.discrete)?);
        }
        let next = self.cover.pop(space);
        if let Some(node) = next {
            if let Task::Lock(_) = task {
                self.locks.examine(space, &self.cover, node);
            }
            Visitor {
                space,
                cover: &mut self.cover,
                paths: Paths::Later(&mut self.leads),
                task,
                findings,
                work,
            }
            .visit(node)?;
        }
        let mut is_settled = true;
        if !self.leads.is_empty() && (next.is_none() || self.cover.len() >= self.next_trace) {
            self.next_trace = self.cover.len() + self.cover.len() / 4;
            *work += self.cover.len() as usize;
            let mut tracer = Tracer::new(space, &self.cover);
            let mut visitor = Visitor {
                space,
                cover: &mut self.cover,
                paths: Paths::Traced(&mut tracer),
                task,
                findings,
                work,
            };
            match follow(&mut visitor, &mut self.leads) {
                Ok(()) => {}
                Err(Setback::Ended(ending)) => return Err(ending),
                Err(Setback::NoPath | Setback::GaveUp) => is_settled = false,
            }
        }
        match task {
            _ if next.is_some() || !is_settled => Ok(next.is_some()),
            Task::Reach(goals) => Err(goals.exhausted()),
            Task::Cycles { cycles, .. } if !CycleSearch::new(space, &self.cover, *cycles).is_hopeless() => {
                Ok(false)
            }
            _ => Err(Ending::Exhausted),
        }
    }
}

/// A lead to which no path is found stays, since the cover may yet grow to hold one.
fn follow(visitor: &mut Visitor, leads: &mut Leads) -> Result<(), Setback> {
    let mut failed = Leads::default();
    for &(place, edge) in &*leads {
        let node = visitor.cover.hull(place);
        let followed = match edge {
            Some(edge) => visitor.take_edge(node, edge),
            None => visitor.examine(node),
        };
        match followed {
            Ok(()) => {}
            Err(Setback::NoPath) => _ = failed.insert((place, edge)),
            Err(other) => return Err(other),
        }
    }
    *leads = failed;
    if let Task::Earliest = visitor.task { earliest(visitor, leads) } else { Ok(()) }
}

/// Every run up to the cover's horizon lies within it, so the earliest run there is the earliest of all.
fn earliest(visitor: &mut Visitor, leads: &Leads) -> Result<(), Setback> {
    let goals: Vec<_> = leads
        .iter()
        .filter(|(_, edge)| edge.is_none())
        .map(|(place, _)| visitor.cover.hull(*place))
        .collect();
    let least =
        goals.iter().map(|node| least_of_last(visitor.space.zones.get(visitor.cover.zone(*node)))).min();
    let horizon = visitor.cover.horizon();
    let grain = visitor.space.discrete.grain();
    let (mut best, mut ruled_out) = (None, -1);
    // The hulls' own bound is often met, and is the cheapest to try.
    for mut limit in least.filter(|least| *least < horizon).into_iter().chain([horizon]) {
        for &node in &goals {
            while limit > ruled_out {
                let schedule = match visitor
                    .schedule(node, None, |zone| zone.constrain(zone.last_clock(), 0, at_most(limit)))
                {
                    Err(Setback::NoPath) => break,
                    other => other?,
                };
                limit = schedule.least_duration()? - grain;
                best = Some(schedule);
            }
        }
        if let Some(best) = &best {
            return Err(visitor.findings.answer(best.run(&mut visitor.space.discrete)?, false).into());
        }
        ruled_out = limit;
    }
    Ok(())
}
