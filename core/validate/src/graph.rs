//! Cycles and reachability, without recursion.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_graph::{Edge, EdgeKind, PortGraph};

/// Each largest set of nodes that lie on cycles through one another, in the order first mentioned.
pub fn cycles<T: Copy + Eq + Hash>(edges: impl IntoIterator<Item = (T, T)>) -> Vec<Vec<T>> {
    let (mut nodes, mut numbers) = (Vec::new(), FxHashMap::default());
    let mut number = |node| {
        *numbers.entry(node).or_insert_with(|| {
            nodes.push(node);
            nodes.len() as u32 - 1
        })
    };
    let edge = |(from, to)| Edge { from: number(from), to: number(to), kind: EdgeKind::Declared };
    let edges = edges.into_iter().map(edge).collect();
    let sets = PortGraph { ports: nodes.len(), edges }.cyclic_sets();
    sets.into_iter().map(|set| set.into_iter().map(|number| nodes[number as usize]).collect()).collect()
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
