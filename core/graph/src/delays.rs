//! A small set of connections that breaks every cycle. The smallest is NP-hard to find.
//!
//! A depth-first walk cuts each cycle that it closes at the busiest connection. Then each cut that
//! later ones made needless is taken back.

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::{EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;

use crate::{Edge, EdgeKind, Graph};

/// How far back along a cycle a cut is looked for. What lies after the cut is walked again.
const WINDOW: usize = 64;

pub fn choose(graph: &Graph, spare_steps: &mut u64) -> Vec<Edge> {
    let mut is_cut = cut_cycles(graph);
    let mut reached_for = vec![EdgeIndex::end(); graph.node_count()];
    let mut delays = Vec::new();
    for edge in graph.edge_references() {
        if !is_cut[edge.id().index()] {
            continue;
        }
        let mut pending = vec![edge.target()];
        let is_needed = loop {
            let Some(node) = pending.pop() else { break false };
            if node == edge.source() || *spare_steps == 0 {
                break true;
            }
            if std::mem::replace(&mut reached_for[node.index()], edge.id()) != edge.id() {
                for next in graph.edges(node) {
                    *spare_steps = spare_steps.saturating_sub(1);
                    pending.extend((!is_cut[next.id().index()]).then(|| next.target()));
                }
            }
        };
        is_cut[edge.id().index()] = is_needed;
        if is_needed {
            delays.push(Edge { from: graph[edge.source()], to: graph[edge.target()], kind: *edge.weight() });
        }
    }
    delays
}

#[derive(Clone, Copy)]
enum Mark {
    Fresh,
    /// The path leaves the node by its edge at this place.
    OnPath(usize),
    /// It leads to no cycle.
    Done,
}

fn cut_cycles(graph: &Graph) -> Vec<bool> {
    let degrees = |side| -> Vec<usize> {
        graph.node_indices().map(|node| graph.neighbors_directed(node, side).count()).collect()
    };
    let (ways_in, ways_out) = (degrees(Incoming), degrees(Outgoing));
    let edges = graph.raw_edges();
    let merit = |edge: EdgeIndex| {
        let edge = &edges[edge.index()];
        let traffic = ways_in[edge.source().index()].saturating_mul(ways_out[edge.target().index()]);
        (edge.weight == EdgeKind::Connection, traffic)
    };
    let mut is_cut = vec![false; edges.len()];
    let mut marks = vec![Mark::Fresh; graph.node_count()];
    // Each node's first edge that may still lead to a cycle.
    let mut cursors: Vec<_> = graph.node_indices().map(|node| graph.first_edge(node, Outgoing)).collect();
    let mut path: Vec<EdgeIndex> = Vec::new();
    for root in graph.node_indices() {
        loop {
            let node: NodeIndex = path.last().map_or(root, |edge| edges[edge.index()].target());
            let Some(edge) = cursors[node.index()] else {
                marks[node.index()] = Mark::Done;
                if path.pop().is_none() {
                    break;
                }
                continue;
            };
            marks[node.index()] = Mark::OnPath(path.len());
            match marks[edges[edge.index()].target().index()] {
                Mark::Fresh if !is_cut[edge.index()] => path.push(edge),
                Mark::OnPath(first) if !is_cut[edge.index()] => {
                    path.push(edge);
                    let recent = first.max(path.len().saturating_sub(WINDOW))..path.len();
                    let cut = recent.max_by_key(|&place| merit(path[place])).unwrap_or(first);
                    is_cut[path[cut].index()] = true;
                    for left in path.drain(cut..).skip(1) {
                        marks[edges[left.index()].source().index()] = Mark::Fresh;
                    }
                }
                _ => cursors[node.index()] = graph.next_edge(edge, Outgoing),
            }
        }
    }
    is_cut
}
