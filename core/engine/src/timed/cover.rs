//! Covers all that can be reached with zones, dropping each zone that lies within another at its place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dbm::{Bound, Dbm, Limits, is_within, least_of_last};
use super::discrete::{EdgeId, StateId};
use super::monitor::Monitor;
use super::space::{Abstraction, Place, Space, Successors, ZoneId};
use super::{FxIndexMap, table_bytes};
use crate::Ending;

pub(crate) type NodeId = u32;

/// The node before the start.
const ROOT: NodeId = 0;

#[derive(Clone, Copy)]
struct Node {
    place: u32,
    zone: ZoneId,
    parent: NodeId,
    edge: EdgeId,
    depth: u32,
    /// A larger zone at this place came later.
    covered: bool,
    /// The larger zone is as good a beginning for traces, so this one needs no successors.
    dropped: bool,
    first_at_place: bool,
}

pub(crate) struct Cover {
    abstraction: Abstraction,
    /// The largest zones at each place.
    places: FxIndexMap<Place, Vec<(ZoneId, NodeId)>>,
    nodes: Vec<Node>,
    /// By least time if the earliest is wanted, and then by depth.
    waiting: BinaryHeap<Reverse<(i64, u32, NodeId)>>,
    /// Only in a rough cover, by place.
    hulls: Option<Vec<Vec<NodeId>>>,
    taken: Vec<bool>,
    successors: Successors,
}

impl Cover {
    pub fn new(space: &mut Space, abstraction: Abstraction) -> Cover {
        let mut cover = Cover {
            abstraction,
            places: FxIndexMap::default(),
            nodes: Vec::new(),
            waiting: BinaryHeap::new(),
            hulls: None,
            taken: Vec::new(),
            successors: Successors::default(),
        };
        let (place, zone) = space.origin();
        let zone = space.zones.get(zone).to_vec();
        cover.insert(space, place, &zone, ROOT, 0);
        cover
    }

    /// A hull loses whatever any of its zones has forgotten, so these forget as little as they can.
    pub fn rough(space: &mut Space) -> Cover {
        Cover { hulls: Some(Vec::new()), ..Cover::new(space, Abstraction::Maximal) }
    }

    /// The nodes that a rough cover has expanded at a numbered place. Each holds those before it.
    pub fn hulls(&self, place: usize) -> &[NodeId] {
        self.hulls.as_ref().and_then(|hulls| hulls.get(place)).map_or(&[], Vec::as_slice)
    }

    pub fn hull(&self, place: usize) -> NodeId {
        *self.hulls(place).last().expect("the place has been expanded")
    }

    /// When the earliest time is wanted: every run up to this time has been followed.
    pub fn horizon(&self) -> i64 {
        self.waiting.peek().map_or(Limits::ALL, |Reverse((time, ..))| time - 1)
    }

    /// The number of a node's place.
    pub fn place_of(&self, node: NodeId) -> usize {
        self.nodes[node as usize].place as usize
    }

    /// How many zones were ever kept.
    pub fn len(&self) -> u32 {
        self.nodes.len() as u32 - 1
    }

    pub fn bytes(&self) -> u64 {
        let places = table_bytes::<(Place, Vec<u64>, [u64; 2])>(self.places.capacity());
        let lists = table_bytes::<[u64; 6]>(self.places.len()) + table_bytes::<u64>(self.nodes.len());
        let waiting = table_bytes::<[u64; 2]>(self.waiting.capacity());
        places
            + lists * (1 + u64::from(self.hulls.is_some()))
            + waiting
            + table_bytes::<Node>(self.nodes.capacity())
            + self.taken.capacity() as u64
    }

    pub fn places(&self) -> impl ExactSizeIterator<Item = Place> {
        self.places.keys().copied()
    }

    pub fn place_number(&self, place: Place) -> Option<usize> {
        self.places.get_index_of(&place)
    }

    pub fn place(&self, node: NodeId) -> Place {
        *self.places.get_index(self.nodes[node as usize].place as usize).expect("a node's place is kept").0
    }

    pub fn state(&self, node: NodeId) -> StateId {
        self.place(node).state
    }

    pub fn zone(&self, node: NodeId) -> ZoneId {
        self.nodes[node as usize].zone
    }

    /// The number of steps on the path to a node, counting the start.
    pub fn depth(&self, node: NodeId) -> u32 {
        self.nodes[node as usize].depth
    }

    /// Nodes that together hold everything reached, with the first at each place for its short trace.
    pub fn representatives(&self) -> impl Iterator<Item = NodeId> {
        (0..).zip(&self.nodes).filter(|(_, node)| node.first_at_place || !node.covered).map(|(id, _)| id)
    }

    /// Gives each edge that was taken, between the numbers of two places, and what it postpones.
    pub fn for_each_link(&self, space: &mut Space, mut visit: impl FnMut(usize, EdgeId, usize, u64)) {
        let (discrete, mut reactions) = (&space.discrete, Vec::new());
        for (source, place) in self.places().enumerate() {
            for edge in
                discrete.edges(place.state).filter(|edge| self.taken.get(*edge as usize) == Some(&true))
            {
                let Some(state) = discrete.target(edge) else { continue };
                space.monitor.react(place.watch, discrete.letter(state), &mut reactions);
                for reaction in &reactions {
                    if let Some(target) = self.place_number(Place { state, watch: reaction.watch }) {
                        visit(source, edge, target, reaction.postponed);
                    }
                }
            }
        }
    }

    /// The node, then those before it, back to an initial one.
    fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| Some(self.nodes[*node as usize].parent))
            .take_while(|node| *node != ROOT)
    }

    /// The edges that lead to a node, beginning with the start's.
    pub fn path(&self, node: NodeId) -> Vec<EdgeId> {
        let mut edges: Vec<EdgeId> =
            self.ancestors(node).map(|node| self.nodes[node as usize].edge).collect();
        edges.reverse();
        edges
    }

    pub fn pop(&mut self, space: &mut Space) -> Option<NodeId> {
        let mut waiting = std::iter::from_fn(|| self.waiting.pop()).map(|Reverse((_, _, node))| node);
        let node = waiting.find(|node| !self.nodes[*node as usize].dropped)?;
        self.grow_to_hull(space, node);
        Some(node)
    }

    /// In a rough cover, a node takes in all at its place, but for what comes later if the earliest time is wanted.
    fn grow_to_hull(&mut self, space: &mut Space, id: NodeId) {
        let Some(hulls) = &mut self.hulls else { return };
        hulls.resize(self.places.len(), Vec::new());
        let node = self.nodes[id as usize];
        let (earlier, largest) = (&mut hulls[node.place as usize], &mut self.places[node.place as usize]);
        let distance = |node: &Node| match space.monitor {
            Monitor::Earliest => least_of_last(space.zones.get(node.zone)),
            _ => 0,
        };
        let others = largest.iter().map(|(_, other)| &self.nodes[*other as usize]);
        let others = others.filter(|other| distance(other) <= distance(&node));
        let mut hull = Dbm::from(space.zones.get(node.zone));
        for other in others.chain(earlier.last().map(|last| &self.nodes[*last as usize])) {
            hull.absorb(space.zones.get(other.zone));
        }
        largest.retain(|(zone, other)| {
            let is_absorbed = is_within(space.zones.get(*zone), hull.bounds());
            self.nodes[*other as usize].dropped |= is_absorbed;
            !is_absorbed
        });
        let zone = space.zones.intern(hull.bounds());
        self.nodes[id as usize].zone = zone;
        largest.push((zone, id));
        earlier.push(id);
    }

    /// Gives the edges that were never taken before.
    pub fn expand(&mut self, space: &mut Space, node: NodeId) -> Result<Vec<EdgeId>, Ending> {
        let mut successors = std::mem::take(&mut self.successors);
        space.successors(self.place(node), self.zone(node), self.abstraction, &mut successors)?;
        self.taken.resize(space.discrete.edge_count(), false);
        let is_new = |edge: &&EdgeId| !std::mem::replace(&mut self.taken[**edge as usize], true);
        let new_edges = successors.enabled.iter().filter(is_new).copied().collect();
        for arrival in &successors.arrivals {
            self.insert(space, arrival.place, successors.zone(arrival), node, arrival.edge);
        }
        self.successors = successors;
        Ok(new_edges)
    }

    fn insert(&mut self, space: &mut Space, place: Place, zone: &[Bound], parent: NodeId, edge: EdgeId) {
        let entry = self.places.entry(place);
        let place = entry.index() as u32;
        let largest = entry.or_default();
        let depth = self
            .nodes
            .get(parent as usize)
            .map_or(0, |parent| parent.depth + space.discrete.effect(edge).steps);
        let depth_matters = self.hulls.is_none()
            && !matches!(space.monitor, Monitor::Earliest | Monitor::Latest | Monitor::Automaton(_));
        let is_as_near = |node: NodeId| !depth_matters || self.nodes[node as usize].depth <= depth;
        if largest
            .iter()
            .rev()
            .any(|(known, node)| is_within(zone, space.zones.get(*known)) && is_as_near(*node))
        {
            return;
        }
        let first_at_place = largest.is_empty();
        largest.retain(|(known, node)| {
            let covered = is_within(space.zones.get(*known), zone);
            if covered {
                let node = &mut self.nodes[*node as usize];
                (node.covered, node.dropped) = (true, !depth_matters || node.depth >= depth);
            }
            !covered
        });
        let id = self.nodes.len() as NodeId;
        let time = if let Monitor::Earliest = space.monitor { least_of_last(zone) } else { 0 };
        self.waiting.push(Reverse((time, depth, id)));
        let zone = space.zones.intern(zone);
        largest.push((zone, id));
        self.nodes.push(Node {
            place,
            zone,
            parent,
            edge,
            depth,
            covered: false,
            dropped: false,

            first_at_place,
        });
    }
}
