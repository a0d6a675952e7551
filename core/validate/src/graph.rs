//! Cycles and reachability, without recursion.

use std::hash::Hash;

use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

/// Each largest set of nodes that lie on cycles through one another, in the order first mentioned.
pub fn cycles<T: Copy + Eq + Hash>(edges: impl IntoIterator<Item = (T, T)>) -> Vec<Vec<T>> {
    let mut graph = DiGraph::<T, ()>::new();
    let mut indices = FxHashMap::default();
    for (from, to) in edges {
        let [from, to] = [from, to].map(|node| *indices.entry(node).or_insert_with(|| graph.add_node(node)));
        graph.add_edge(from, to, ());
    }
    let mut components = petgraph::algo::kosaraju_scc(&graph);
    components.retain(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
    components.iter_mut().for_each(|nodes| nodes.sort());
    components.sort();
    components.into_iter().map(|nodes| nodes.into_iter().map(|node| graph[node]).collect()).collect()
}

/// The starts, and all that the edges lead to from them.
pub fn reached<T: Copy + Eq + Hash>(
    starts: impl IntoIterator<Item = T>,
    edges: impl IntoIterator<Item = (T, T)>,
) -> FxHashSet<T> {
    let mut next = Lists::default();
    edges.into_iter().for_each(|(from, to)| next.add(Some(from), Some(to)));
    starts.into_iter().for_each(|start| next.add(None, Some(start)));
    statewalk_model::closure(None, |node| next.of(node).iter().copied()).into_iter().flatten().collect()
}

/// A list for each key, empty until added to.
pub struct Lists<K, V>(FxHashMap<K, Vec<V>>);

impl<K, V> Default for Lists<K, V> {
    fn default() -> Self {
        Lists(FxHashMap::default())
    }
}

impl<K: Eq + Hash, V> Lists<K, V> {
    pub fn add(&mut self, key: K, value: V) {
        self.0.entry(key).or_default().push(value);
    }

    pub fn of(&self, key: K) -> &[V] {
        self.0.get(&key).map_or(&[], Vec::as_slice)
    }
}
