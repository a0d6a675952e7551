//! Finds a real path to a node of a rough [`Cover`], whose own links may lead through values that no run has.
//!
//! It goes backwards with exact zones, and steps only to nodes that were expanded earlier and still hold
//! some of those values. So it is guided nearly all the way, and it ends.

use rustc_hash::FxHashMap;

use super::cover::{Cover, NodeId};
use super::dbm::{Dbm, is_within};
use super::discrete::{Discrete, EdgeId};
use super::space::{Space, meet_deadlines, meet_waits, sources_of_clocks};

/// It gives up after entering this many nodes, and as many again as the cover has.
const MOST_TRIES: u32 = 10_000;

struct Way {
    edge: EdgeId,
    node: NodeId,
    /// The values at the node from which the rest of the path can be taken.
    zone: Dbm,
}

/// The edges of a path that has some of the zone's values at the node.
pub(super) fn path_into(space: &mut Space, cover: &Cover, node: NodeId, zone: Dbm) -> Option<Vec<EdgeId>> {
    let mut arrivals = vec![Vec::new(); cover.places().len()];
    cover.for_each_link(space, |source, edge, target, _| arrivals[target].push((source, edge)));
    let mut tried: FxHashMap<NodeId, Vec<Dbm>> = FxHashMap::default();
    let mut stack: Vec<(EdgeId, Vec<Way>)> = Vec::new();
    let mut way = Way { edge: 0, node, zone };
    for _ in 0..MOST_TRIES + cover.len() {
        if cover.place(way.node).state == Discrete::ORIGIN {
            if stack.is_empty() {
                return Some(Vec::new());
            }
            // The first entry of the stack is for the node itself, and has no edge.
            let edges = stack.iter().skip(1).rev().map(|(edge, _)| *edge);
            return Some([way.edge].into_iter().chain(edges).collect());
        }
        let known = tried.entry(way.node).or_default();
        if !known.iter().any(|known| is_within(way.zone.bounds(), known.bounds())) {
            let arrivals = &arrivals[cover.place_number(cover.place(way.node))?];
            stack.push((way.edge, ways_into(space, cover, &way, arrivals)));
            known.push(way.zone);
        }
        way = loop {
            match stack.last_mut()?.1.pop() {
                Some(next) => break next,
                None => _ = stack.pop(),
            }
        };
    }
    None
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
        let effect = space.discrete.effect(edge);
        ways.extend(cover.expanded_before(source, to.node).find_map(|node| {
            let from = cover.place(node);
            let timing = space.discrete.timing(from.state);
            sources_of_clocks(
                timing,
                effect,
                target,
                space.monitor.stopwatch(from.watch, place.watch),
                &mut sources,
            );
            let mut zone = Dbm::from(space.zones.get(cover.zone(node)));
            meet_deadlines(&mut zone, timing);
            (meet_waits(&mut zone, timing, effect) && zone.constrain_as(&on_entry, &sources)).then_some(Way {
                edge,
                node,
                zone,
            })
        }));
    }
    ways.sort_by_key(|way| std::cmp::Reverse(cover.depth(way.node) + space.discrete.effect(way.edge).steps));
    ways
}
