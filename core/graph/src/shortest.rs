//! A shortest cycle: a breadth-first search from each node, which is then taken out of the graph.
//!
//! What is left with no way in or no way out goes with it, so a long ring needs only one search.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::NodeIndex;

use crate::Graph;

/// Empty if the graph has no cycle.
pub fn cycle(graph: &Graph) -> Vec<u32> {
    let degrees = |node| [Outgoing, Incoming].map(|side| graph.neighbors_directed(node, side).count());
    let mut search = Search {
        graph,
        degrees: graph.node_indices().map(degrees).collect(),
        is_removed: vec![false; graph.node_count()],
        reached_from: vec![NodeIndex::end(); graph.node_count()],
    };
    let mut best = Vec::new();
    for start in graph.node_indices() {
        if !search.is_removed[start.index()] {
            let bound = if best.is_empty() { usize::MAX } else { best.len() };
            best = search.through(start, bound).unwrap_or(best);
            search.remove(start);
        }
    }
    best
}

struct Search<'a> {
    graph: &'a Graph,
    /// The edges that are left, out of each node and into it.
    degrees: Vec<[usize; 2]>,
    is_removed: Vec<bool>,
    /// The start of the last search that came to each node.
    reached_from: Vec<NodeIndex>,
}

impl Search<'_> {
    /// The shortest cycle through `start`, if it has fewer than `bound` ports.
    fn through(&mut self, start: NodeIndex, bound: usize) -> Option<Vec<u32>> {
        // Each node, the place in this queue of the one before it, and the length of its path.
        let mut queue = vec![(start, 0, 1)];
        let mut position = 0;
        while let Some(&(node, _, length)) = queue.get(position).filter(|entry| entry.2 < bound) {
            for next in self.graph.neighbors(node) {
                if next == start {
                    let back = std::iter::successors(Some(position), |&at| (at > 0).then(|| queue[at].1));
                    let mut cycle: Vec<u32> = back.map(|at| self.graph[queue[at].0]).collect();
                    cycle.reverse();
                    return Some(cycle);
                }
                if !self.is_removed[next.index()] && self.reached_from[next.index()] != start {
                    self.reached_from[next.index()] = start;
                    queue.push((next, position, length + 1));
                }
            }
            position += 1;
        }
        None
    }

    fn remove(&mut self, first: NodeIndex) {
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut self.is_removed[node.index()], true) {
                continue;
            }
            for (side, lost) in [(Incoming, 0), (Outgoing, 1)] {
                for neighbour in self.graph.neighbors_directed(node, side) {
                    let degree = &mut self.degrees[neighbour.index()][lost];
                    *degree -= 1;
                    pending.extend((*degree == 0).then_some(neighbour));
                }
            }
        }
    }
}
