//! What an activity's drawing alone says about how tokens move in it.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::{Activity, Direction, EdgeId, Model, NodeId, NodeKind, Parameter, closure};

/// Beyond this many nodes, branches are not analysed and any two nodes count as concurrent.
const MOST_ANALYSED: usize = 1000;

#[derive(Default)]
pub struct Shape {
    /// Each before those that it leads to, loops aside.
    pub nodes: Vec<NodeId>,
    incoming: FxHashMap<NodeId, Vec<EdgeId>>,
    outgoing: FxHashMap<NodeId, Vec<EdgeId>>,
    /// The nodes that have a token when the activity starts.
    pub starters: Vec<NodeId>,
    /// Accept actions with no edge in.
    pub listeners: Vec<NodeId>,
    /// Whether it can hold several tokens at once.
    pub is_parallel: bool,
    pub has_loop: bool,
    /// Merges on a loop in which nothing waits, decides or acts.
    pub idle_loop_merges: FxHashSet<NodeId>,
    /// What each node leads to, if each node fires at most once, so that this puts nodes in order.
    later: Option<FxHashMap<NodeId, FxHashSet<NodeId>>>,
}

impl Shape {
    pub fn new(
        model: &Model,
        activity: &Activity,
        parameters: &[Parameter],
        may_be_silent: &dyn Fn(NodeId) -> bool,
    ) -> Shape {
        let mut shape = Shape::default();
        let own: FxHashSet<NodeId> = activity.nodes.iter().copied().collect();
        let mut successors: FxHashMap<NodeId, Vec<NodeId>> =
            own.iter().map(|&node| (node, Vec::new())).collect();
        for &id in &activity.edges {
            let [source, target] = [model.edges[id].source, model.edges[id].target]
                .map(|end| end.map(|end| end.node).filter(|node| own.contains(node)));
            if let (Some(source), Some(target)) = (source, target) {
                shape.outgoing.entry(source).or_default().push(id);
                shape.incoming.entry(target).or_default().push(id);
                successors.entry(source).or_default().push(target);
            }
        }
        for &node in activity.nodes.iter().filter(|node| !shape.incoming.contains_key(node)) {
            match model.nodes[node].kind {
                NodeKind::Accept { .. } => shape.listeners.push(node),
                NodeKind::Parameter(position) => {
                    let is_input = position
                        .and_then(|position| parameters.get(position))
                        .is_some_and(|each| each.direction != Direction::Out);
                    shape.starters.extend(is_input.then_some(node));
                }
                NodeKind::ActivityFinal
                | NodeKind::FlowFinal
                | NodeKind::Decision { .. }
                | NodeKind::Merge
                | NodeKind::Fork
                | NodeKind::Join => {}
                _ => shape.starters.push(node),
            }
        }
        let loops = components(&activity.nodes, &successors);
        let is_loop =
            |component: &[NodeId]| component.len() > 1 || successors[&component[0]].contains(&component[0]);
        shape.has_loop = loops.iter().any(|component| is_loop(component));
        shape.nodes = loops.into_iter().rev().flatten().collect();
        let silent: Vec<NodeId> =
            activity.nodes.iter().copied().filter(|&node| may_be_silent(node)).collect();
        let idle =
            components(&silent, &successors).into_iter().filter(|component| is_loop(component)).flatten();
        shape.idle_loop_merges =
            idle.filter(|&node| matches!(model.nodes[node].kind, NodeKind::Merge)).collect();

        let splits =
            shape.nodes.iter().filter(|&&node| !matches!(model.nodes[node].kind, NodeKind::Decision { .. }));
        let mut forks: Vec<Vec<NodeId>> = splits.map(|node| successors[node].clone()).collect();
        forks.push([&shape.starters[..], &shape.listeners].concat());
        forks.retain(|branches| branches.len() > 1);
        shape.is_parallel = !forks.is_empty() || !shape.listeners.is_empty();
        if shape.is_parallel && !shape.has_loop && own.len() <= MOST_ANALYSED {
            let reach = |&node: &NodeId| {
                (node, closure(node, |each| successors[&each].iter().copied()).into_iter().collect())
            };
            let later: FxHashMap<NodeId, FxHashSet<NodeId>> = shape.nodes.iter().map(reach).collect();
            let may_fire_twice = |node: &NodeId| {
                let pins: Vec<_> =
                    shape.incoming(*node).iter().filter_map(|&edge| model.edges[edge].target?.pin).collect();
                let merges = (matches!(model.nodes[*node].kind, NodeKind::Merge | NodeKind::Decision { .. })
                    && shape.incoming(*node).len() > 1)
                    || (1..pins.len()).any(|index| pins[..index].contains(&pins[index]));
                merges
                    && forks.iter().any(|branches| {
                        branches.iter().filter(|branch| later[branch].contains(node)).count() > 1
                    })
            };
            shape.later = (!shape.nodes.iter().any(may_fire_twice)).then_some(later);
        }
        shape
    }

    pub fn incoming(&self, node: NodeId) -> &[EdgeId] {
        self.incoming.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn outgoing(&self, node: NodeId) -> &[EdgeId] {
        self.outgoing.get(&node).map_or(&[], Vec::as_slice)
    }

    /// Whether a token may be put on an edge that already has one.
    pub fn may_hold_several(&self) -> bool {
        self.is_parallel && (self.later.is_none() || !self.listeners.is_empty())
    }

    /// Whether the two may fire in either order.
    pub fn are_concurrent(&self, left: NodeId, right: NodeId) -> bool {
        let are_ordered = |later: &FxHashMap<NodeId, FxHashSet<NodeId>>| {
            later[&left].contains(&right) || later[&right].contains(&left)
        };
        self.is_parallel && !self.later.as_ref().is_some_and(are_ordered)
    }
}

/// The strongly connected components among these nodes, each after those that it leads to.
fn components(nodes: &[NodeId], successors: &FxHashMap<NodeId, Vec<NodeId>>) -> Vec<Vec<NodeId>> {
    let mut graph = DiGraph::<NodeId, ()>::new();
    let indices: FxHashMap<NodeId, _> = nodes.iter().map(|&node| (node, graph.add_node(node))).collect();
    for node in nodes {
        for next in successors[node].iter().filter_map(|next| indices.get(next)) {
            graph.add_edge(indices[node], *next, ());
        }
    }
    kosaraju_scc(&graph)
        .into_iter()
        .map(|component| component.into_iter().map(|index| graph[index]).collect())
        .collect()
}
