//! Answers every timed question the slow way: on the digitised system's whole graph, built by the interpreter.

use std::collections::VecDeque;

use indexmap::IndexSet;
use petgraph::algo::{dijkstra, kosaraju_scc};
use petgraph::graph::{DiGraph, EdgeReference, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};
use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_ir::{Expr, Formula, Goal, Interpreter, NoteId, Owner, State, Stop, System, digitise};

struct Label {
    owner: Owner,
    notes: Vec<NoteId>,
    stop: Option<Stop>,
}

/// The paths that stop lead here.
const STOPPED: usize = 0;
/// The one initial state.
const INITIAL: usize = 1;

pub struct Ticks<'a> {
    timed: &'a System,
    system: System,
    tick: i64,
    states: Vec<State>,
    graph: DiGraph<(), Label>,
}

impl<'a> Ticks<'a> {
    /// The system's start must be empty.
    pub fn new(timed: &'a System, most_states: usize) -> Option<Ticks<'a>> {
        let digitised = digitise(timed).unwrap();
        let interpreter = Interpreter::new(&digitised.system);
        let mut states = IndexSet::<State>::from_iter([interpreter.blank()]);
        let mut edges = Vec::new();
        let mut next = 0;
        while let Some(state) = states.get_index(next).cloned() {
            next += 1;
            for (id, step) in
                digitised.system.steps.iter().filter(|(_, step)| interpreter.holds(&state, &step.guard))
            {
                for path in interpreter.step(&state, id) {
                    let notes = path.notes.iter().map(|(note, _)| *note).collect();
                    let label = Label { owner: step.owner, notes, stop: path.result.as_ref().err().copied() };
                    edges.push((
                        next as u32,
                        path.result.map_or(STOPPED, |to| states.insert_full(to).0 + 1) as u32,
                        label,
                    ));
                }
            }
            if timed.clocks.is_empty()
                && timed.at_rest.as_ref().is_some_and(|rest| interpreter.holds(&state, rest))
            {
                edges.push((
                    next as u32,
                    next as u32,
                    Label { owner: Owner::Time, notes: Vec::new(), stop: None },
                ));
            }
            if states.len() > most_states {
                return None;
            }
        }
        let mut graph = DiGraph::new();
        (0..=states.len()).for_each(|_| _ = graph.add_node(()));
        graph.extend_with_edges(edges);
        Some(Ticks {
            timed,
            system: digitised.system,
            tick: digitised.tick,
            states: states.into_iter().collect(),
            graph,
        })
    }

    fn nodes(&self) -> impl Iterator<Item = NodeIndex> {
        self.graph.node_indices().skip(INITIAL)
    }

    fn holds(&self, node: NodeIndex, condition: &Expr) -> bool {
        node.index() != STOPPED
            && Interpreter::new(&self.system).holds(&self.states[node.index() - 1], condition)
    }

    fn distances(&self, counts_ticks: bool) -> FxHashMap<NodeIndex, i64> {
        let cost = |edge: EdgeReference<Label>| i64::from(is_tick(edge) == counts_ticks);
        dijkstra(&self.graph, NodeIndex::new(INITIAL), None, cost).into_iter().collect()
    }

    fn fewest_steps_through(&self, wanted: impl Fn(&Label) -> bool) -> Option<i64> {
        let distances = self.distances(false);
        self.graph
            .edge_references()
            .filter(|edge| wanted(edge.weight()))
            .map(|edge| distances[&edge.source()] + 1)
            .min()
    }

    fn nearest(&self, condition: &Expr, counts_ticks: bool) -> Option<i64> {
        let distances = self.distances(counts_ticks);
        self.nodes().filter(|node| self.holds(*node, condition)).map(|node| distances[&node]).min()
    }

    pub fn fewest_steps(&self, goal: &Goal) -> Option<i64> {
        match goal {
            Goal::State(condition) => self.nearest(condition, false),
            Goal::Note(note) => self.fewest_steps_through(|label| label.notes.contains(note)),
            Goal::ArithmeticFault => self.fewest_steps_through(|label| {
                matches!(label.stop, Some(Stop::Overflow | Stop::DivisionByZero))
            }),
        }
    }

    pub fn fewest_steps_to_open_stop(&self) -> Option<i64> {
        self.fewest_steps_through(|label| label.stop.is_some_and(Stop::is_open))
    }

    pub fn earliest(&self, condition: &Expr) -> Option<i64> {
        self.nearest(condition, true).map(|ticks| ticks * self.tick)
    }

    /// There must be no endless run without the condition.
    pub fn latest(&self, condition: &Expr) -> Option<i64> {
        let mut latest = FxHashMap::from_iter([(NodeIndex::new(INITIAL), 0)]);
        let mut waiting = VecDeque::from([NodeIndex::new(INITIAL)]);
        while let Some(node) = waiting.pop_front() {
            for edge in self.graph.edges(node).filter(|_| !self.holds(node, condition)) {
                let time = latest[&node] + i64::from(is_tick(edge)) * self.tick;
                if latest.get(&edge.target()).is_none_or(|known| *known < time) {
                    latest.insert(edge.target(), time);
                    waiting.push_back(edge.target());
                }
            }
        }
        latest.into_iter().filter(|(node, _)| self.holds(*node, condition)).map(|(_, time)| time).max()
    }

    pub fn misses_deadline(&self, cause: &Expr, effect: &Expr, within: i64) -> bool {
        let mut waiting: Vec<_> =
            self.nodes().filter(|node| self.holds(*node, cause)).map(|node| (node, 0)).collect();
        let mut seen = FxHashSet::default();
        while let Some((node, waited)) = waiting.pop() {
            if waited > within {
                return true;
            }
            if !self.holds(node, effect) && seen.insert((node, waited)) {
                waiting.extend(
                    self.graph
                        .edges(node)
                        .map(|edge| (edge.target(), waited + i64::from(is_tick(edge)) * self.tick)),
                );
            }
        }
        false
    }

    pub fn has_zero_time_loop(&self) -> bool {
        let own = EdgeFiltered::from_fn(&self.graph, |edge| matches!(edge.weight().owner, Owner::Part(_)));
        self.timed.at_rest.is_some() && petgraph::algo::is_cyclic_directed(&own)
    }

    pub fn fewest_steps_to_time_lock(&self) -> Option<i64> {
        self.timed.at_rest.as_ref()?;
        let mut waiting: Vec<NodeIndex> =
            self.graph.edge_references().filter(|edge| is_tick(*edge)).map(|edge| edge.source()).collect();
        waiting.push(NodeIndex::new(STOPPED));
        let mut free = FxHashSet::default();
        while let Some(node) = waiting.pop() {
            if free.insert(node) {
                waiting.extend(self.graph.neighbors_directed(node, petgraph::Incoming));
            }
        }
        let distances = self.distances(false);
        self.nodes().filter(|node| !free.contains(node)).map(|node| distances[&node]).min()
    }

    /// By the tableau of Lichtenstein and Pnueli, which guesses what holds at the next position.
    pub fn refutes(&self, formula: &Formula, fair: bool) -> bool {
        let tableau = Tableau::new(self, formula);
        let guesses = 1usize << tableau.temporal.len();
        let mut seen = IndexSet::<(NodeIndex, usize)>::new();
        let initial = (0..guesses).map(|guess| (NodeIndex::new(INITIAL), guess));
        seen.extend(initial.filter(|at| !tableau.value(formula, *at)));
        let mut product = DiGraph::<(), Owner>::new();
        let mut next = 0;
        while let Some(&(node, guess)) = seen.get_index(next) {
            for edge in self.graph.edges(node).filter(|edge| edge.weight().stop.is_none()) {
                let fits = |to: &(NodeIndex, usize)| {
                    if is_tick(edge) { to.1 == guess } else { tableau.promised(*to) == guess }
                };
                for to in (0..guesses).map(|guess| (edge.target(), guess)).filter(fits) {
                    product.extend_with_edges([(
                        next as u32,
                        seen.insert_full(to).0 as u32,
                        edge.weight().owner,
                    )]);
                }
            }
            let stays = match self.timed.at_rest {
                Some(_) => self.graph.edges(node).any(|edge| is_tick(edge) && edge.target() == node),
                None => self.graph.edges(node).next().is_none(),
            };
            if stays && tableau.promised((node, guess)) == guess && tableau.is_fulfilled(&[(node, guess)]) {
                return true;
            }
            next += 1;
        }
        kosaraju_scc(&product).into_iter().any(|component| {
            let inside: FxHashSet<NodeIndex> = component.iter().copied().collect();
            let edges = component
                .iter()
                .flat_map(|node| product.edges(*node))
                .filter(|edge| inside.contains(&edge.target()));
            let owners: FxHashSet<Owner> = edges.map(|edge| *edge.weight()).collect();
            let members: Vec<_> = component.iter().map(|node| seen[node.index()]).collect();
            let is_starved = |part| {
                !owners.contains(&part) && members.iter().all(|(node, _)| self.can_move_at_once(*node, part))
            };
            owners.iter().any(|owner| *owner != Owner::Time)
                && (self.timed.at_rest.is_none() || owners.contains(&Owner::Time))
                && tableau.is_fulfilled(&members)
                && !(fair && (0..3).map(Owner::Part).any(is_starved))
        })
    }

    fn can_move_at_once(&self, node: NodeIndex, part: Owner) -> bool {
        self.timed
            .steps
            .values()
            .any(|step| step.owner == part && step.wait.is_none() && self.holds(node, &step.guard))
    }
}

fn is_tick(edge: EdgeReference<Label>) -> bool {
    edge.weight().owner == Owner::Time
}

/// Bit i of a guess says that `temporal[i]`, or its operand if it is a `Next`, holds at the next position.
struct Tableau<'a> {
    ticks: &'a Ticks<'a>,
    temporal: Vec<&'a Formula>,
}

impl<'a> Tableau<'a> {
    fn new(ticks: &'a Ticks, formula: &'a Formula) -> Tableau<'a> {
        let (mut temporal, mut waiting) = (Vec::new(), vec![formula]);
        while let Some(formula) = waiting.pop() {
            temporal.extend(matches!(formula, Formula::Next(_) | Formula::Until(..)).then_some(formula));
            match formula {
                Formula::Atom(_) => {}
                Formula::Not(inner) | Formula::Next(inner) => waiting.push(inner),
                Formula::And(a, b) | Formula::Or(a, b) | Formula::Until(a, b) => waiting.extend([&**a, b]),
            }
        }
        Tableau { ticks, temporal }
    }

    fn value(&self, formula: &Formula, at: (NodeIndex, usize)) -> bool {
        let guessed =
            || at.1 >> self.temporal.iter().position(|known| std::ptr::eq(*known, formula)).unwrap() & 1 != 0;
        match formula {
            Formula::Atom(condition) => self.ticks.holds(at.0, condition),
            Formula::Not(inner) => !self.value(inner, at),
            Formula::And(a, b) => self.value(a, at) && self.value(b, at),
            Formula::Or(a, b) => self.value(a, at) || self.value(b, at),
            Formula::Next(_) => guessed(),
            Formula::Until(a, b) => self.value(b, at) || (self.value(a, at) && guessed()),
        }
    }

    /// The guess that must have come before.
    fn promised(&self, at: (NodeIndex, usize)) -> usize {
        self.temporal.iter().rev().fold(0, |guess, formula| {
            guess << 1
                | usize::from(
                    self.value(if let Formula::Next(inner) = formula { inner } else { formula }, at),
                )
        })
    }

    fn is_fulfilled(&self, cycle: &[(NodeIndex, usize)]) -> bool {
        self.temporal.iter().all(|formula| match formula {
            Formula::Until(_, goal) => {
                cycle.iter().any(|at| !self.value(formula, *at) || self.value(goal, *at))
            }
            _ => true,
        })
    }
}
