//! Elementary cycles, after Johnson, *Finding All the Elementary Circuits of a Directed Graph* (1975).

use petgraph::graph::NodeIndex;
use rustc_hash::FxHashSet;

use crate::{Graph, cyclic_parts};

pub const MOST_CYCLES_COUNTED: u32 = 10_000;
pub const MOST_CYCLES_LISTED: usize = 100;
/// No further cycle is listed once the list holds this many ports.
const MOST_PORTS_LISTED: usize = 10_000;
/// Every loop may follow each of its edges this often, whatever the loops before it have spent.
const OWN_STEPS_PER_EDGE: u64 = 16;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Cycles {
    /// The first few, each from its lowest port.
    pub listed: Vec<Vec<u32>>,
    pub count: u32,
    /// False if counting stopped early, and there may be more.
    pub is_complete: bool,
}

pub fn enumerate(graph: &Graph, spare_steps: &mut u64) -> Cycles {
    let steps = *spare_steps + OWN_STEPS_PER_EDGE * graph.edge_count() as u64;
    let mut counter = Counter { cycles: Cycles::default(), ports_listed: 0, steps };
    counter.cycles.is_complete = counter.all(graph).is_some();
    *spare_steps = counter.steps.min(*spare_steps);
    counter.cycles
}

/// Its methods give `None` when counting has to stop.
struct Counter {
    cycles: Cycles,
    ports_listed: usize,
    steps: u64,
}

impl Counter {
    fn all(&mut self, graph: &Graph) -> Option<()> {
        // Two connections between the same ports make one cycle.
        let mut seen = FxHashSet::default();
        let mut parts = cyclic_parts(graph, &mut |from, to, _| seen.insert((from, to)));
        let start = NodeIndex::new(0);
        while let Some(part) = parts.pop() {
            self.through(&part, start)?;
            self.spend(part.edge_count())?;
            parts.extend(cyclic_parts(&part, &mut |from, _, _| from != start));
        }
        Some(())
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps = self.steps.checked_sub(steps as u64)?;
        Some(())
    }

    /// A node stays blocked for as long as every way from it to `start` crosses the path.
    fn through(&mut self, graph: &Graph, start: NodeIndex) -> Option<()> {
        let mut is_blocked = vec![false; graph.node_count()];
        let mut waiting: Vec<Vec<NodeIndex>> = vec![Vec::new(); graph.node_count()];
        // Each node, its untried successors, and the count at which it was entered.
        let mut path = vec![(start, graph.neighbors(start), self.cycles.count)];
        while let Some((node, successors, count_before)) = path.last_mut() {
            self.spend(1)?;
            match successors.next() {
                Some(next) if next == start => self.note(path.iter().map(|entry| graph[entry.0]))?,
                Some(next) if is_blocked[next.index()] => {}
                Some(next) => {
                    is_blocked[next.index()] = true;
                    path.push((next, graph.neighbors(next), self.cycles.count));
                }
                None if *count_before == self.cycles.count => {
                    graph.neighbors(*node).for_each(|next| waiting[next.index()].push(*node));
                    path.pop();
                }
                None => {
                    let mut freed = vec![*node];
                    while let Some(each) = freed.pop() {
                        is_blocked[each.index()] = false;
                        freed.append(&mut waiting[each.index()]);
                    }
                    path.pop();
                }
            }
        }
        Some(())
    }

    fn note(&mut self, cycle: impl ExactSizeIterator<Item = u32>) -> Option<()> {
        if self.cycles.count == MOST_CYCLES_COUNTED {
            return None;
        }
        self.cycles.count += 1;
        if self.cycles.listed.len() < MOST_CYCLES_LISTED && self.ports_listed < MOST_PORTS_LISTED {
            self.ports_listed += cycle.len();
            self.cycles.listed.push(cycle.collect());
        }
        Some(())
    }
}
