//! Which ports need which others at the same instant: algebraic loops, or else an order of evaluation.
//!
//! Nothing here recurses, so a chain may be as long as memory allows.

mod cycles;
mod delays;
mod shortest;

use petgraph::graph::{DiGraph, NodeIndex};
use statewalk_model::architecture::{Architecture, Phase, TerminalId};

pub use cycles::{Cycles, MOST_CYCLES_COUNTED, MOST_CYCLES_LISTED};

/// The edges that one analysis may follow beyond linear time: to count cycles, and again to drop needless delays.
const SPARE_STEPS: u64 = 20_000_000;

/// Ports are numbered from zero.
#[derive(Clone, Debug, Default)]
pub struct PortGraph {
    pub ports: usize,
    pub edges: Vec<Edge>,
}

/// `to` needs the value of `from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    pub kind: EdgeKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeKind {
    /// The only kind that can be delayed.
    Connection,
    /// An output says that it depends on an input.
    Declared,
    /// An output does not say what it depends on.
    Assumed,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Analysis {
    /// Every port, each after all that it needs.
    Order(Vec<u32>),
    /// Never empty. In the order of their first ports.
    Loops(Vec<Loop>),
}

/// A largest set of ports that all need one another.
#[derive(Debug, PartialEq, Eq)]
pub struct Loop {
    pub ports: Vec<u32>,
    /// Those that are on a cycle with no assumed edge. With none, the loop is only possible.
    pub definite_ports: Vec<u32>,
    /// The outputs at which its assumed edges end.
    pub undeclared: Vec<u32>,
    /// A shortest cycle, from its lowest port. That of a definite loop is the shortest with no assumed edge.
    pub cycle: Vec<u32>,
    pub cycles: Cycles,
    /// Connections that leave no cycle if all are delayed. A cycle with no connection gives another edge.
    pub delays: Vec<Edge>,
}

/// Each node holds its port's number, and those ascend.
type Graph = DiGraph<u32, EdgeKind>;

/// The number of a terminal's port in a [`PortGraph`].
pub fn port(terminal: TerminalId) -> u32 {
    terminal.into_raw().into()
}

pub fn terminal(port: u32) -> TerminalId {
    TerminalId::from_raw(port.into())
}

impl PortGraph {
    /// A connection between two sources or two targets carries nothing, and gives no edge.
    pub fn of(architecture: &Architecture, phase: Phase) -> PortGraph {
        let edge = |from, to, kind| Edge { from: port(from), to: port(to), kind };
        let connections = (architecture.connections.iter())
            .filter(|each| architecture.fit(each) == [true; 2])
            .map(|each| edge(each.source, each.target, EdgeKind::Connection));
        let dependencies = architecture.dependencies.iter().filter(|each| each.phase == phase).map(|each| {
            edge(
                each.input,
                each.output,
                if each.is_assumed { EdgeKind::Assumed } else { EdgeKind::Declared },
            )
        });
        PortGraph { ports: architecture.terminals.len(), edges: connections.chain(dependencies).collect() }
    }

    fn graph(&self) -> Graph {
        let mut graph = Graph::with_capacity(self.ports, self.edges.len());
        (0..self.ports as u32).for_each(|port| _ = graph.add_node(port));
        for edge in &self.edges {
            graph.add_edge(edge.from.into(), edge.to.into(), edge.kind);
        }
        graph
    }

    /// Only the ports of each loop.
    pub fn cyclic_sets(&self) -> Vec<Vec<u32>> {
        let parts = cyclic_parts(&self.graph(), &mut |_, _, _| true);
        parts.iter().map(|part| part.node_weights().copied().collect()).collect()
    }

    pub fn analyse(&self) -> Analysis {
        let graph = self.graph();
        // Each component comes before those that lead to it.
        let components = petgraph::algo::kosaraju_scc(&graph);
        let parts = extract_cyclic(&graph, &components);
        if parts.is_empty() {
            return Analysis::Order(components.iter().rev().map(|nodes| graph[nodes[0]]).collect());
        }
        let mut spare = [SPARE_STEPS; 2];
        Analysis::Loops(parts.iter().map(|part| describe(part, &mut spare)).collect())
    }
}

fn describe(part: &Graph, [counting, pruning]: &mut [u64; 2]) -> Loop {
    let assumed = part.raw_edges().iter().filter(|edge| edge.weight == EdgeKind::Assumed);
    let undeclared = ascending(assumed.map(|edge| part[edge.target()]));
    let definite = cyclic_parts(part, &mut |_, _, kind| kind != EdgeKind::Assumed);
    let shortest = definite.iter().map(shortest::cycle).min_by_key(Vec::len);
    Loop {
        ports: part.node_weights().copied().collect(),
        definite_ports: ascending(definite.iter().flat_map(Graph::node_weights).copied()),
        undeclared,
        cycle: shortest.unwrap_or_else(|| shortest::cycle(part)),
        cycles: cycles::enumerate(part, counting),
        delays: delays::choose(part, pruning),
    }
}

fn ascending(ports: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut ports: Vec<u32> = ports.collect();
    ports.sort_unstable();
    ports.dedup();
    ports
}

/// The strongly connected components that still hold a cycle when only some edges are kept.
fn cyclic_parts(graph: &Graph, keep: &mut dyn FnMut(NodeIndex, NodeIndex, EdgeKind) -> bool) -> Vec<Graph> {
    let kept = graph.filter_map(
        |_, &port| Some(port),
        |edge, &kind| graph.edge_endpoints(edge).filter(|&(from, to)| keep(from, to, kind)).map(|_| kind),
    );
    extract_cyclic(&kept, &petgraph::algo::kosaraju_scc(&kept))
}

fn extract_cyclic(graph: &Graph, components: &[Vec<NodeIndex>]) -> Vec<Graph> {
    let mut component_of = vec![None; graph.node_count()];
    for (position, nodes) in components.iter().enumerate() {
        if nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]) {
            nodes.iter().for_each(|node| component_of[node.index()] = Some(position));
        }
    }
    let mut parts: Vec<Graph> = Vec::new();
    let mut part_of = vec![None; components.len()];
    let mut place = |node: NodeIndex| {
        let part = *part_of[component_of[node.index()]?].get_or_insert(parts.len());
        parts.resize_with(parts.len().max(part + 1), Graph::default);
        Some((part, parts[part].add_node(graph[node])))
    };
    let places: Vec<_> = graph.node_indices().map(&mut place).collect();
    for edge in graph.raw_edges() {
        if let (Some((part, from)), Some((other, to))) =
            (places[edge.source().index()], places[edge.target().index()])
            && part == other
        {
            parts[part].add_edge(from, to, edge.weight);
        }
    }
    parts
}
