//! Finds a real path into a zone of a rough [`Cover`], or shows that the cover holds none.
//!
//! It goes backwards, depth first, with exact zones that are cut down to the hulls. It prefers the
//! way whose values the cover reached nearest to the start, and so is guided nearly all the way.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::cover::{Cover, NodeId};
use super::dbm::{Dbm, is_within};
use super::discrete::{Discrete, EdgeId};
use super::space::{Space, meet_deadlines, meet_waits, sources_of_clocks};
use super::visit::Setback;

/// It gives up after entering this many zones, and as many again as the cover has.
const MOST_TRIES: u32 = 30_000;

struct Way {
    edge: EdgeId,
    /// The hull that the edge leaves, and the values there from which the rest of the path can be taken.
    node: NodeId,
    zone: Dbm,
}

/// Serves as long as the cover does not change.
pub(super) struct Tracer {
    /// By the number of a place: the edges into it, and the places that they leave.
    arrivals: Vec<Vec<(usize, EdgeId)>>,
    tried: FxHashMap<NodeId, Vec<Dbm>>,
    tries_left: u32,
}

impl Tracer {
    pub fn new(space: &mut Space, cover: &Cover) -> Tracer {
        let mut arrivals = vec![Vec::new(); cover.places().len()];
        cover.for_each_link(space, |source, edge, target, _| arrivals[target].push((source, edge)));
        Tracer { arrivals, tried: FxHashMap::default(), tries_left: MOST_TRIES + cover.len() }
    }

    /// The edges of a path that has some of the zone's values at the node, which is a place's last hull.
    pub fn path_into(
        &mut self,
        space: &Space,
        cover: &Cover,
        node: NodeId,
        zone: Dbm,
    ) -> Result<Vec<EdgeId>, Setback> {
        // Each entry has the edge by which it is left, and the ways into it that are still to try.
        let mut stack: Vec<(EdgeId, Vec<Way>)> = Vec::new();
        let mut way = Way { edge: EdgeId::MAX, node, zone };
        while cover.state(way.node) != Discrete::ORIGIN {
            let tried = self.tried.entry(way.node).or_default();
            if !tried.iter().rev().any(|tried| is_within(way.zone.bounds(), tried.bounds())) {
                self.tries_left = self.tries_left.checked_sub(1).ok_or(Setback::GaveUp)?;
                stack.push((
                    way.edge,
                    ways_into(space, cover, &way, &self.arrivals[cover.place_of(way.node)]),
                ));
                tried.retain(|tried| !is_within(tried.bounds(), way.zone.bounds()));
                tried.push(way.zone);
            }
            way = loop {
                match stack.last_mut().ok_or(Setback::NoPath)?.1.pop() {
                    Some(next) => break next,
                    None => _ = stack.pop(),
                }
            };
        }
        // Only after a failure is all that was tried known to lead nowhere.
        self.tried.clear();
        let edges = [way.edge].into_iter().chain(stack.iter().rev().map(|(edge, _)| *edge));
        Ok(edges.take(stack.len()).collect())
    }
}

/// The nearest to the start comes last.
fn ways_into(space: &Space, cover: &Cover, to: &Way, arrivals: &[(usize, EdgeId)]) -> Vec<Way> {
    let place = cover.place(to.node);
    let target = space.discrete.timing(place.state);
    let mut on_entry = to.zone.clone();
    if target.may_delay {
        on_entry.let_time_go_back();
    }
    let (mut ways, mut sources) = (Vec::new(), Vec::new());
    for &(source, edge) in arrivals {
        let (effect, hulls) = (space.discrete.effect(edge), cover.hulls(source));
        let Some(&node) = hulls.last() else { continue };
        let from = cover.place(node);
        let timing = space.discrete.timing(from.state);
        sources_of_clocks(
            timing,
            effect,
            target,
            space.monitor.stopwatch(from.watch, place.watch),
            &mut sources,
        );
        let leading_on = |hull: NodeId| {
            let mut zone = Dbm::from(space.zones.get(cover.zone(hull)));
            meet_deadlines(&mut zone, timing);
            (meet_waits(&mut zone, timing, effect) && zone.constrain_as(&on_entry, &sources)).then_some(zone)
        };
        if let Some(zone) = leading_on(node) {
            let first = hulls[hulls[..hulls.len() - 1].partition_point(|hull| leading_on(*hull).is_none())];
            ways.push((cover.depth(first) + effect.steps, Way { edge, node, zone }));
        }
    }
    ways.sort_by_key(|(steps, _)| Reverse(*steps));
    ways.into_iter().map(|(_, way)| way).collect()
}
