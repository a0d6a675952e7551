//! Which cycles count as endless runs. Each edge leaves some debts unpaid, and a cycle counts if no
//! debt is left unpaid by all of its edges.
//!
//! Time can go on along a cycle exactly if it may pass somewhere on it, and every clock with a deadline
//! is restarted or stopped. This is the criterion of Herbreteau, Srivathsan and Walukiewicz ("Efficient
//! emptiness check for timed Büchi automata"), simpler here because a deadline of zero lasts as long
//! as its clock runs.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_ir::{ClockId, Owner};

use crate::timed::{Discrete, EdgeId, StateId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cycles {
    /// Time goes on, and the automaton accepts.
    Endless,
    /// And each part that can always move without waiting does move.
    Fair,
    /// The parts' own steps, while no time passes.
    ZeroTime,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub edge: EdgeId,
    pub postponed: u64,
}

pub(super) type Graph = DiGraph<StateId, Link>;

#[derive(Clone, Copy, PartialEq)]
enum Debt {
    Eventuality(u32),
    Turn(Owner),
    Delay,
    Restart(ClockId),
}

pub(super) struct Ledger<'a> {
    pub discrete: &'a Discrete,
    pub graph: &'a Graph,
    pub cycles: Cycles,
}

impl Cycles {
    /// A step that waits for a clock and then restarts or stops it cannot be repeated in no time.
    pub(super) fn may_use(self, discrete: &Discrete, edge: EdgeId) -> bool {
        let (effect, Some(target)) = (discrete.effect(edge), discrete.target(edge)) else { return false };
        let keeps =
            |clock| !effect.restarted.contains(&clock) && discrete.timing(target).dimension(clock) > 0;
        self != Cycles::ZeroTime
            || (matches!(effect.owner, Owner::Part(_)) && effect.waits.iter().all(|wait| keeps(wait.clock)))
    }
}

impl Ledger<'_> {
    fn debts(&self, link: EdgeIndex) -> Vec<Debt> {
        if self.cycles == Cycles::ZeroTime {
            return Vec::new();
        }
        let Link { edge, postponed } = self.graph[link];
        let state = self.graph[self.graph.raw_edges()[link.index()].source()];
        let (timing, effect) = (self.discrete.timing(state), self.discrete.effect(edge));
        let mut debts: Vec<Debt> =
            (0..u64::BITS).filter(|bit| postponed >> bit & 1 != 0).map(Debt::Eventuality).collect();
        debts.extend((self.discrete.is_timed() && !timing.may_delay).then_some(Debt::Delay));
        let bounded =
            timing.clocks.iter().filter(|running| running.deadline.is_some()).map(|running| running.clock);
        debts.extend(bounded.filter(|clock| !effect.restarted.contains(clock)).map(Debt::Restart));
        if self.cycles == Cycles::Fair {
            for other in self.discrete.edges(state).map(|edge| self.discrete.effect(edge)) {
                let waits_for_turn = self.discrete.is_owed(other);
                if waits_for_turn && other.owner != effect.owner && !debts.contains(&Debt::Turn(other.owner))
                {
                    debts.push(Debt::Turn(other.owner));
                }
            }
        }
        debts
    }

    fn pay(&self, debts: &mut Vec<Debt>, link: EdgeIndex) {
        let left = self.debts(link);
        debts.retain(|debt| left.contains(debt));
    }

    /// The strongly connected components in which some cycle counts.
    pub fn components(&self) -> Vec<Vec<NodeIndex>> {
        let mut components = kosaraju_scc(self.graph);
        let mut numbers = vec![0; self.graph.node_count()];
        for (number, component) in components.iter().enumerate() {
            component.iter().for_each(|node| numbers[node.index()] = number);
        }
        components.retain(|component| {
            let links = component.iter().flat_map(|node| self.graph.edges(*node));
            let mut inner =
                links.filter(|link| numbers[link.source().index()] == numbers[link.target().index()]);
            let Some(mut debts) = inner.next().map(|link| self.debts(link.id())) else { return false };
            while let (Some(link), false) = (inner.next(), debts.is_empty()) {
                self.pay(&mut debts, link.id());
            }
            debts.is_empty()
        });
        components
    }

    /// A short cycle that counts, from `entry` back to it, within one of [`Ledger::components`].
    pub fn cycle(&self, component: &[NodeIndex], entry: NodeIndex) -> Option<Vec<EdgeId>> {
        let inside: FxHashSet<NodeIndex> = component.iter().copied().collect();
        let end = |links: &[EdgeIndex]| {
            links.last().map_or(entry, |link| self.graph.raw_edges()[link.index()].target())
        };
        let mut links = self.path(&inside, entry, |link| end(&[link]) == entry)?;
        let mut debts = self.debts(links[0]);
        links.iter().for_each(|link| self.pay(&mut debts, *link));
        if !debts.is_empty() {
            // The shortest cycle does not count, so of it only the first link is kept.
            links.truncate(1);
            debts = self.debts(links[0]);
        }
        while !debts.is_empty() {
            let pays = |link| {
                let left = self.debts(link);
                debts.iter().any(|debt| !left.contains(debt))
            };
            for link in self.path(&inside, end(&links), pays)? {
                self.pay(&mut debts, link);
                links.push(link);
            }
        }
        if end(&links) != entry {
            links.extend(self.path(&inside, end(&links), |link| end(&[link]) == entry)?);
        }
        Some(links.into_iter().map(|link| self.graph[link].edge).collect())
    }

    /// The shortest path whose last link is wanted.
    fn path(
        &self,
        inside: &FxHashSet<NodeIndex>,
        from: NodeIndex,
        wanted: impl Fn(EdgeIndex) -> bool,
    ) -> Option<Vec<EdgeIndex>> {
        let mut reached_by = FxHashMap::from_iter([(from, None)]);
        let mut waiting = VecDeque::from([from]);
        while let Some(node) = waiting.pop_front() {
            for link in self.graph.edges(node).filter(|link| inside.contains(&link.target())) {
                if wanted(link.id()) {
                    let back = std::iter::successors(Some(link), |link| reached_by[&link.source()]);
                    let mut path: Vec<EdgeIndex> = back.map(|link| link.id()).collect();
                    path.reverse();
                    return Some(path);
                }
                if let Entry::Vacant(entry) = reached_by.entry(link.target()) {
                    entry.insert(Some(link));
                    waiting.push_back(link.target());
                }
            }
        }
        None
    }
}
