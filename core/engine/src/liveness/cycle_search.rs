//! Looks for a cycle that counts among what a [`Cover`] has reached.
//!
//! Subsumption invents cycles, so these must close on equal zones, of which there are far more. They
//! are built only inside the components of places that would hold such a cycle if clocks hindered nothing.

use petgraph::graph::NodeIndex;
use rustc_hash::FxHashMap;

use super::debts::{Cycles, Graph, Ledger, Link};
use crate::Ending;
use crate::timed::{
    Abstraction, Cover, EdgeId, FxIndexMap, Lasso, NodeId, Place, Space, Successors, ZoneId, table_bytes,
};

#[derive(Clone, Copy)]
enum Origin {
    Seed(NodeId),
    Step(u32, EdgeId),
}

pub(crate) enum Progress {
    Working,
    Found(Lasso),
    NoCycle,
}

pub(crate) struct CycleSearch {
    cycles: Cycles,
    /// The component of each place that has a promising one.
    components: FxHashMap<Place, u32>,
    /// The last is the next.
    seeds: Vec<NodeId>,
    nodes: FxIndexMap<(Place, ZoneId), Origin>,
    graph: Graph,
    expanded: usize,
    next_look: usize,
    successors: Successors,
}

impl CycleSearch {
    pub fn new(space: &mut Space, cover: &Cover, cycles: Cycles) -> CycleSearch {
        let graph = graph_of_places(space, cover, cycles);
        let places: Vec<Place> = cover.places().collect();
        let mut components = FxHashMap::default();
        for (number, component) in
            (0..).zip(Ledger { discrete: &space.discrete, graph: &graph, cycles }.components())
        {
            components.extend(component.iter().map(|node| (places[node.index()], number)));
        }
        let mut seeds: Vec<NodeId> =
            cover.representatives().filter(|node| components.contains_key(&cover.place(*node))).collect();
        seeds.reverse();
        CycleSearch {
            cycles,
            components,
            seeds,
            nodes: FxIndexMap::default(),
            graph: Graph::default(),
            expanded: 0,
            next_look: 64,
            successors: Successors::default(),
        }
    }

    /// Whether no place at all can lie on a cycle that counts.
    pub fn is_hopeless(&self) -> bool {
        self.components.is_empty()
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn bytes(&self) -> u64 {
        let (nodes, links) = self.graph.capacity();
        table_bytes::<[u64; 6]>(self.nodes.capacity() + nodes)
            + table_bytes::<[u64; 4]>(links + self.components.capacity())
    }

    /// Expands one node. All that follows from one seed comes before the next seed, so that cycles close soon.
    pub fn work(&mut self, space: &mut Space, cover: &Cover) -> Result<Progress, Ending> {
        let Some((&(place, zone), _)) = self.nodes.get_index(self.expanded) else {
            let Some(seed) = self.seeds.pop() else {
                return Ok(self.look(space, cover).map_or(Progress::NoCycle, Progress::Found));
            };
            self.add(cover.place(seed), cover.zone(seed), Origin::Seed(seed));
            return Ok(Progress::Working);
        };
        let abstraction =
            if self.cycles == Cycles::ZeroTime { Abstraction::Frozen } else { Abstraction::Maximal };
        let mut successors = std::mem::take(&mut self.successors);
        space.successors(place, zone, abstraction, &mut successors)?;
        for arrival in &successors.arrivals {
            if self.components.get(&arrival.place) == self.components.get(&place)
                && self.cycles.may_use(&space.discrete, arrival.edge)
            {
                let zone = space.zones.intern(successors.zone(arrival));
                let target = self.add(arrival.place, zone, Origin::Step(self.expanded as u32, arrival.edge));
                let link = Link { edge: arrival.edge, postponed: arrival.postponed };
                self.graph.add_edge(NodeIndex::new(self.expanded), target, link);
            }
        }
        self.successors = successors;
        self.expanded += 1;
        if self.expanded < self.next_look {
            return Ok(Progress::Working);
        }
        self.next_look *= 2;
        Ok(self.look(space, cover).map_or(Progress::Working, Progress::Found))
    }

    fn add(&mut self, place: Place, zone: ZoneId, origin: Origin) -> NodeIndex {
        let entry = self.nodes.entry((place, zone));
        let node = NodeIndex::new(entry.index());
        entry.or_insert_with(|| {
            self.graph.add_node(place.state);
            origin
        });
        node
    }

    fn look(&self, space: &Space, cover: &Cover) -> Option<Lasso> {
        let ledger = Ledger { discrete: &space.discrete, graph: &self.graph, cycles: self.cycles };
        let component =
            ledger.components().into_iter().min_by_key(|component| component.iter().min().copied())?;
        let entry = *component.iter().min()?;
        let cycle = ledger.cycle(&component, entry).expect("a component that counts has a cycle that does");
        let (mut node, mut after_seed) = (entry.index(), Vec::new());
        loop {
            match self.nodes[node] {
                Origin::Step(parent, edge) => {
                    after_seed.push(edge);
                    node = parent as usize;
                }
                Origin::Seed(seed) => {
                    let stem = cover.path(seed).into_iter().chain(after_seed.into_iter().rev()).collect();
                    return Some(Lasso { stem, cycle });
                }
            }
        }
    }
}

fn graph_of_places(space: &mut Space, cover: &Cover, cycles: Cycles) -> Graph {
    let mut graph = Graph::default();
    cover.places().for_each(|place| _ = graph.add_node(place.state));
    cover.for_each_link(space, |source, edge, target, postponed| {
        graph.add_edge(NodeIndex::new(source), NodeIndex::new(target), Link { edge, postponed });
    });
    graph.retain_edges(|graph, link| cycles.may_use(&space.discrete, graph[link].edge));
    graph
}
