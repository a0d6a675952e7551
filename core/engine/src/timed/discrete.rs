//! The system without its clocks' values: states and edges, kept as the kernel finds them.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use statewalk_ir::{ClockId, Decision, Expr, Interpreter, NoteId, Owner, Path, StepId, System, index};

use super::timing::{Probes, Timing, Wait};
use super::{FxIndexMap, FxIndexSet, table_bytes};
use crate::{Ending, Expansion, Host, Kernel, Mark, Store, Watch};

/// One more than a state's number in the store.
pub(crate) type StateId = u32;
pub(crate) type EdgeId = u32;

/// What an edge does, apart from where it leads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Effect {
    /// `None` for the start.
    pub step: Option<StepId>,
    pub owner: Owner,
    /// Never a wait of zero.
    pub wait: Option<Wait>,
    pub restarted: Vec<ClockId>,
    /// An edge with a mark leads nowhere. It only tells that the step can stop, or pass a note.
    pub mark: Option<Mark>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    effect: u32,
    /// The origin stands for none.
    target: StateId,
}

#[derive(Clone)]
struct Vertex {
    facts: u32,
    edges: Option<Range<EdgeId>>,
}

struct Facts {
    timing: Timing,
    /// `None` if a condition overflows.
    letter: Option<u64>,
}

pub(crate) struct Discrete {
    kernel: Kernel,
    store: Store,
    probes: Probes,
    vertices: Vec<Vertex>,
    edges: Vec<Edge>,
    effects: FxIndexSet<Effect>,
    /// By the probes' values.
    facts: FxIndexMap<Box<[u64]>, Facts>,
    facts_bytes: u64,
    decisions: FxHashMap<EdgeId, Vec<Decision>>,
    most_bytes: u64,
}

impl Discrete {
    /// Stands for the state before the start, and has the paths through the start as its edges.
    pub const ORIGIN: StateId = 0;

    /// `atoms` make up each state's letter, `conditions` are for [`Discrete::test`], and `notes` give marks.
    pub fn new(
        system: Rc<System>,
        atoms: &[Expr],
        conditions: Vec<Expr>,
        notes: Vec<NoteId>,
        host: Rc<dyn Host>,
        most_bytes: u64,
    ) -> Result<Discrete, Ending> {
        let (probes, exprs) = Probes::new(&system, atoms);
        // The origin's facts lie under a row that no state has.
        let origin = (vec![0; exprs.len() + 1].into(), Facts { timing: Timing::default(), letter: Some(0) });
        let kernel = Kernel::new(system, Watch { notes, conditions, probes: exprs, restarts: true }, host)?;
        Ok(Discrete {
            store: Store::new(kernel.layout().words()),
            kernel,
            probes,
            vertices: vec![Vertex { facts: 0, edges: None }],
            edges: Vec::new(),
            effects: FxIndexSet::default(),
            facts: FxIndexMap::from_iter([origin]),
            facts_bytes: 0,
            decisions: FxHashMap::default(),
            most_bytes,
        })
    }

    pub fn bytes(&self) -> u64 {
        let graph =
            table_bytes::<Vertex>(self.vertices.capacity()) + table_bytes::<Edge>(self.edges.capacity());
        let effects = 2 * table_bytes::<Effect>(self.effects.capacity());
        self.kernel.bytes() + self.store.bytes() + graph + effects + self.facts_bytes
    }

    pub fn is_timed(&self) -> bool {
        self.kernel.system().at_rest.is_some()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    fn facts(&self, state: StateId) -> &Facts {
        &self.facts[self.vertices[state as usize].facts as usize]
    }

    pub fn timing(&self, state: StateId) -> &Timing {
        &self.facts(state).timing
    }

    /// Bit i is the truth of atom i.
    pub fn letter(&self, state: StateId) -> u64 {
        self.facts(state).letter.unwrap_or(0)
    }

    pub fn has_letter(&self, state: StateId) -> bool {
        self.facts(state).letter.is_some()
    }

    /// None yet, if the state has not been expanded.
    pub fn edges(&self, state: StateId) -> Range<EdgeId> {
        self.vertices[state as usize].edges.clone().unwrap_or_default()
    }

    pub fn effect(&self, edge: EdgeId) -> &Effect {
        &self.effects[self.edges[edge as usize].effect as usize]
    }

    pub fn target(&self, edge: EdgeId) -> Option<StateId> {
        Some(self.edges[edge as usize].target).filter(|target| *target != Discrete::ORIGIN)
    }

    /// The marks of the conditions that hold, or overflow, in a state. Each is given only once.
    pub fn test(&mut self, state: StateId) -> Result<Vec<Mark>, Ending> {
        self.kernel.test(self.store.get(state - 1))?;
        let marks: Vec<Mark> = self.kernel.reports().iter().map(|(mark, _)| *mark).collect();
        marks.iter().for_each(|mark| self.kernel.mute(*mark));
        Ok(marks)
    }

    pub fn mute(&mut self, mark: Mark) {
        self.kernel.mute(mark);
    }

    pub fn expand(&mut self, state: StateId) -> Result<Range<EdgeId>, Ending> {
        if self.vertices[state as usize].edges.is_none() {
            let mut edges = Vec::new();
            while !self.gather(state, &mut edges)? {
                edges.clear();
                self.kernel.widen(&mut self.store, self.most_bytes)?;
            }
            edges.sort_unstable();
            edges.dedup();
            let first = self.edges.len() as EdgeId;
            self.edges.extend(edges);
            self.vertices[state as usize].edges = Some(first..self.edges.len() as EdgeId);
        }
        Ok(self.edges(state))
    }

    /// Returns false if a value outgrew its field.
    fn gather(&mut self, state: StateId, edges: &mut Vec<Edge>) -> Result<bool, Ending> {
        match state.checked_sub(1) {
            Some(stored) => self.kernel.load(self.store.get(stored)),
            None => self.kernel.load_start(),
        }
        let source_facts = self.vertices[state as usize].facts as usize;
        let mut targets = Vec::new();
        loop {
            let expansion = self.kernel.expand()?;
            if expansion == Expansion::Outgrown {
                return Ok(false);
            }
            targets.clear();
            self.store.insert(self.kernel.successors(), self.most_bytes, |_, stored, new| {
                targets.push((stored + 1, new))
            })?;
            let details = self.kernel.details();
            for (successor, _) in targets.iter().enumerate().filter(|(_, (_, new))| *new) {
                let row = details.probes(successor);
                let facts = self.facts.get_index_of(row).unwrap_or_else(|| {
                    let facts = Facts { timing: self.probes.timing(row), letter: self.probes.letter(row) };
                    self.facts_bytes += (160 + size_of_val(row) + 80 * facts.timing.clocks.len()) as u64;
                    self.facts.insert_full(row.into(), facts).0
                });
                self.vertices.push(Vertex { facts: facts as u32, edges: None });
            }
            let (source_row, _) = self.facts.get_index(source_facts).expect("a vertex's facts are kept");
            let mut add = |step: Option<StepId>, target, restarted, mark| {
                let owner = step.map_or(Owner::Environment, |step| self.kernel.system().steps[step].owner);
                let wait = step.and_then(|step| self.probes.wait(source_row, index(step)));
                let effect = self.effects.insert_full(Effect { step, owner, wait, restarted, mark }).0 as u32;
                edges.push(Edge { effect, target });
            };
            for (successor, (target, _)) in targets.iter().enumerate() {
                add(details.origin(successor).step, *target, details.restarted(successor).collect(), None);
            }
            for (mark, origin) in self.kernel.reports() {
                add(origin.step, Discrete::ORIGIN, Vec::new(), Some(*mark));
            }
            if expansion == Expansion::Done {
                return Ok(true);
            }
        }
    }

    /// Asks the interpreter for a path that does what the edge does.
    pub fn decisions(&mut self, source: StateId, edge: EdgeId) -> Result<Vec<Decision>, Ending> {
        if let Some(known) = self.decisions.get(&edge) {
            return Ok(known.clone());
        }
        let (system, effect) = (&**self.kernel.system(), self.effect(edge));
        let unpack = |state: StateId| self.kernel.layout().unpack(system, self.store.get(state - 1));
        let target = self.target(edge).map(unpack);
        let matches = |path: &Path| match effect.mark {
            Some(mark) => mark.is_met_by(path),
            None => {
                let within =
                    |these: &[ClockId], those: &[ClockId]| these.iter().all(|clock| those.contains(clock));
                path.result.as_ref().ok() == target.as_ref()
                    && within(&path.restarted, &effect.restarted)
                    && within(&effect.restarted, &path.restarted)
            }
        };
        let interpreter = Interpreter::new(system);
        let mut paths =
            effect.step.map_or_else(|| interpreter.start(), |step| interpreter.step(&unpack(source), step));
        let path = paths.find(matches).ok_or_else(crate::retrace::disagreement)?;
        self.decisions.insert(edge, path.decisions.clone());
        Ok(path.decisions)
    }
}
