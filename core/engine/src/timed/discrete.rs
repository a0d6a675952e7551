//! The system without its clocks' values: states and edges, kept as the kernel finds them.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use statewalk_ir::{ClockId, Expr, Interpreter, NoteId, Owner, Path, StepId, System, gcd, index};

use super::instant::{Instant, Node, Searched, Source};
use super::timing::{Probes, Timing, Wait};
use super::{FxIndexMap, FxIndexSet, table_bytes};
use crate::retrace::{Taken, disagreement};
use crate::{Ending, Expansion, Host, Kernel, Mark, Store, Watch};

/// Searching an unfit instant is wasted, so only this many are, and one more for so many kept states.
const UNFIT_ALLOWANCE: usize = 16;
const STATES_PER_UNFIT: usize = 2_000;

/// One more than a state's number in the store.
pub(crate) type StateId = u32;
pub(crate) type EdgeId = u32;

/// What an edge does, apart from where it leads. An edge is one step, or a leap over several.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Effect {
    /// `None` for the start, and for a leap.
    pub step: Option<StepId>,
    /// That of a leap tells only whether it has an input, and only where loops in no time are looked for.
    pub owner: Owner,
    pub steps: u32,
    /// None of zero.
    pub waits: Vec<Wait>,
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
    /// It lies within an instant that could not be leapt over.
    is_stepped: bool,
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
    /// `Some` if edges may be leaps.
    instant: Option<Instant>,
    unfit: usize,
    retraced: FxHashMap<EdgeId, Vec<Taken>>,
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
            vertices: vec![Vertex { facts: 0, is_stepped: false, edges: None }],
            edges: Vec::new(),
            effects: FxIndexSet::default(),
            facts: FxIndexMap::from_iter([origin]),
            facts_bytes: 0,
            instant: None,
            unfit: 0,
            retraced: FxHashMap::default(),
            most_bytes,
        })
    }

    /// From now on, edges leap over the states that are not at rest, unless the letter changes there or
    /// the kernel reports something. Unless instants `must_end`, runs that stay within one are then lost.
    pub fn leap(&mut self, must_end: bool) {
        self.instant = Some(Instant::new(must_end));
    }

    /// How many states the last search of an instant met.
    pub fn take_work(&mut self) -> usize {
        self.instant.as_mut().map_or(0, |instant| instant.nodes.drain(..).len())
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

    /// Whether fairness bears on it. Only a deadline makes a step with a wait happen, even with a wait of zero.
    pub fn is_owed(&self, effect: &Effect) -> bool {
        let step = effect.step.map(|step| &self.kernel.system().steps[step]);
        step.is_some_and(|step| step.wait.is_none() && matches!(step.owner, Owner::Part(_)))
    }

    /// Divides every bound met so far, and so the least duration of every path.
    pub fn grain(&self) -> i64 {
        let clocks = self.facts.values().flat_map(|facts| &facts.timing.clocks);
        clocks
            .flat_map(|running| running.waits.iter().chain(&running.deadline))
            .fold(0, |grain, bound| gcd(grain, *bound))
            .max(1)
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

    /// The marks of the conditions that hold, or overflow, in a state.
    pub fn test(&mut self, state: StateId) -> Result<Vec<Mark>, Ending> {
        self.kernel.test(self.store.get(state - 1))?;
        Ok(self.kernel.reports().iter().map(|(mark, _)| *mark).collect())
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
        let (row, facts) =
            self.facts.get_index(self.vertices[state as usize].facts as usize).expect("facts are kept");
        let (row, mut found, mut states, mut rows) = (&**row, Vec::new(), Vec::new(), Vec::new());
        let system = Rc::clone(self.kernel.system());
        let single = |step: Option<StepId>, restarted, mark| Effect {
            step,
            owner: step.map_or(Owner::Environment, |step| system.steps[step].owner),
            steps: 1,
            waits: Vec::from_iter(step.and_then(|step| self.probes.wait(row, index(step)))),
            restarted,
            mark,
        };
        let mut marked = Vec::new();
        let mut take_reports = |kernel: &Kernel| {
            marked.extend(
                kernel.reports().iter().map(|(mark, origin)| single(origin.step, Vec::new(), Some(*mark))),
            );
        };
        let source = state.checked_sub(1).map(|stored| Source {
            state: self.store.get(stored),
            row,
            timing: &facts.timing,
            probes: &self.probes,
        });
        let may_try = !self.vertices[state as usize].is_stepped
            && self.unfit <= UNFIT_ALLOWANCE + self.vertices.len() / STATES_PER_UNFIT;
        let searched = match (&source, &mut self.instant) {
            (Some(source), Some(instant)) if may_try && source.fits() => {
                let searched = instant.search(&mut self.kernel, source, None, &mut take_reports)?;
                self.unfit += usize::from(searched == Searched::Unfit);
                searched
            }
            _ => Searched::Unfit,
        };
        match (searched, &source, &self.instant) {
            (Searched::Outgrown, ..) => return Ok(false),
            (Searched::Whole, Some(source), Some(instant)) => {
                for &end in &instant.ends {
                    found.push(leap_to(instant, end, source));
                    states.extend_from_slice(instant.state(end));
                    rows.extend_from_slice(instant.probes(end));
                }
            }
            _ => {
                match source {
                    Some(source) => self.kernel.load(source.state),
                    None => self.kernel.load_start(),
                }
                let mut expansion = Expansion::Suspended;
                while expansion == Expansion::Suspended {
                    expansion = self.kernel.expand()?;
                    take_reports(&self.kernel);
                    states.extend_from_slice(self.kernel.successors());
                    let details = self.kernel.details();
                    for successor in 0..self.kernel.produced() {
                        found.push(single(
                            details.origin(successor).step,
                            details.restarted(successor).collect(),
                            None,
                        ));
                        rows.extend_from_slice(details.probes(successor));
                    }
                }
                if expansion == Expansion::Outgrown {
                    return Ok(false);
                }
            }
        }
        let targets = self
            .keep(&states, &rows, searched == Searched::Unfit && state != Discrete::ORIGIN)?
            .into_iter()
            .chain(std::iter::repeat(Discrete::ORIGIN));
        let effects = found.into_iter().chain(marked).map(|effect| self.effects.insert_full(effect).0 as u32);
        edges.extend(effects.zip(targets).map(|(effect, target)| Edge { effect, target }));
        Ok(true)
    }

    /// Numbers states, given end to end with their probes.
    fn keep(&mut self, states: &[u64], rows: &[u64], is_stepped: bool) -> Result<Vec<StateId>, Ending> {
        let (mut ids, row_words) =
            (Vec::new(), rows.len().checked_div(states.len() / self.store.words()).unwrap_or(0));
        self.store.insert(states, self.most_bytes, |position, stored, is_new| {
            ids.push(stored + 1);
            if is_new {
                let row = &rows[position * row_words..][..row_words];
                let facts = self.facts.get_index_of(row).unwrap_or_else(|| {
                    let facts = Facts { timing: self.probes.timing(row), letter: self.probes.letter(row) };
                    self.facts_bytes += (160 + size_of_val(row) + 80 * facts.timing.clocks.len()) as u64;
                    self.facts.insert_full(row.into(), facts).0
                });
                let is_stepped = is_stepped && !self.probes.is_at_rest(row);
                self.vertices.push(Vertex { facts: facts as u32, is_stepped, edges: None });
            }
        })?;
        Ok(ids)
    }

    /// Asks the interpreter for the steps and decisions that do what the edge does.
    pub fn retrace(&mut self, source: StateId, edge: EdgeId) -> Result<&[Taken], Ending> {
        while !self.retraced.contains_key(&edge) {
            let is_leap = source != Discrete::ORIGIN && self.effect(edge).step.is_none();
            match if is_leap {
                self.retrace_leap(source, edge)?
            } else {
                Some(vec![self.retrace_step(source, edge)?])
            } {
                Some(taken) => _ = self.retraced.insert(edge, taken),
                None => self.kernel.widen(&mut self.store, self.most_bytes)?,
            }
        }
        Ok(&self.retraced[&edge])
    }

    fn retrace_step(&self, source: StateId, edge: EdgeId) -> Result<Taken, Ending> {
        let effect = self.effect(edge);
        let state = |state: StateId| self.store.get(state - 1);
        let from = effect.step.map(|step| (state(source), step));
        let within = |these: &[ClockId], those: &[ClockId]| these.iter().all(|clock| those.contains(clock));
        find_path(&self.kernel, from, self.target(edge).map(state), |path| match effect.mark {
            Some(mark) => mark.is_met_by(path),
            None => within(&path.restarted, &effect.restarted) && within(&effect.restarted, &path.restarted),
        })
    }

    /// Gives `None` if a value outgrew its field.
    fn retrace_leap(&mut self, source: StateId, edge: EdgeId) -> Result<Option<Vec<Taken>>, Ending> {
        let (row, facts) =
            self.facts.get_index(self.vertices[source as usize].facts as usize).expect("facts are kept");
        let source =
            Source { state: self.store.get(source - 1), row, timing: &facts.timing, probes: &self.probes };
        let Edge { effect, target } = self.edges[edge as usize];
        let (effect, target) = (&self.effects[effect as usize], self.store.get(target - 1));
        let is_wanted = |instant: &Instant, node| {
            instant.state(node) == target && leap_to(instant, node, &source) == *effect
        };
        let instant = self.instant.get_or_insert_default();
        if instant.search(&mut self.kernel, &source, Some(&is_wanted), &mut |_| {})? == Searched::Outgrown {
            return Ok(None);
        }
        let (mut node, mut taken) = (*instant.ends.first().ok_or_else(disagreement)?, Vec::new());
        while let Node { step: Some(step), parent, restarted, .. } = instant.nodes[node] {
            let restarts_match = |path: &Path| source.bits(path.restarted.iter().copied()) == restarted;
            taken.push(find_path(
                &self.kernel,
                Some((instant.state(parent), step)),
                Some(instant.state(node)),
                restarts_match,
            )?);
            node = parent;
        }
        taken.reverse();
        Ok(Some(taken))
    }
}

/// A clock that is stopped on the way counts as restarted, as does one that begins to run.
fn leap_to(instant: &Instant, end: usize, source: &Source) -> Effect {
    let Node { trail, steps, .. } = instant.nodes[end];
    let runs = |clock: &ClockId| {
        [source.row, instant.probes(end)].iter().any(|row| source.probes.is_running(row, *clock))
    };
    let restarted =
        source.probes.clocks().filter(runs).filter(|clock| !source.keeps(trail, *clock)).collect();
    let owner = if trail.has_input() { Owner::Environment } else { Owner::Part(0) };
    Effect { step: None, owner, steps, waits: source.waits_of(trail), restarted, mark: None }
}

/// The first wanted path through a step, or else the start, that leads to the target if one is given.
fn find_path(
    kernel: &Kernel,
    from: Option<(&[u64], StepId)>,
    target: Option<&[u64]>,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Taken, Ending> {
    let unpack = |state| kernel.layout().unpack(kernel.system(), state);
    let (interpreter, target) = (Interpreter::new(kernel.system()), target.map(unpack));
    let mut paths =
        from.map_or_else(|| interpreter.start(), |(state, step)| interpreter.step(&unpack(state), step));
    let path = paths
        .find(|path| (target.is_none() || path.result.as_ref().ok() == target.as_ref()) && is_wanted(path));
    Ok((from.map(|(_, step)| step), path.ok_or_else(disagreement)?.decisions))
}
