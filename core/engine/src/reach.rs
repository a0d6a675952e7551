//! Breadth-first search for runs to goals, in a system without clocks.
//!
//! The store is the queue: states are expanded in the order of their numbers, and a batch never spans
//! two levels, so the first run found to anything is a shortest one.

use std::ops::Range;
use std::rc::Rc;

use statewalk_ir::{Goal, State, System};

use crate::goals::Goals;
use crate::retrace::{Arrivals, NO_PARENT, Retracer};
use crate::{
    Budget, Ending, Expansion, Host, Kernel, Mark, OutOfMemory, Outcome, Rows, Search, Statistics, Store,
};

/// A slice's work, roughly in successors of one word.
const SLICE_WORK: usize = 200_000;
/// The work of a call to the kernel that produces nothing, and of a move of a run.
const CALL_WORK: usize = 200;
const MOVE_WORK: usize = 100;

pub struct Reach {
    kernel: Kernel,
    store: Store,
    parents: Rows<u32>,
    arrivals: Arrivals,
    budget: Budget,
    /// The states being expanded, or `None` for the start.
    sources: Option<Range<u32>>,
    /// Where the level of the sources ends, and how many steps lead to their successors.
    level_end: u32,
    depth: u32,
    deepest: u32,
    goals: Goals,
    work: usize,
    outcome: Outcome,
}

impl Reach {
    /// With no goals, it explores every state.
    pub fn new(
        system: Rc<System>,
        goals: &[Goal],
        host: Rc<dyn Host>,
        budget: Budget,
    ) -> Result<Reach, Ending> {
        let witnesses = vec![None; goals.len()];
        let (goals, watch) = Goals::new(goals);
        let mut kernel = Kernel::new(system, watch, host)?;
        kernel.load_start();
        Ok(Reach {
            store: Store::new(kernel.layout().words()),
            kernel,
            parents: Rows::new(1),
            arrivals: Arrivals::default(),
            budget,
            sources: None,
            level_end: 0,
            depth: 0,
            deepest: 0,
            goals,
            work: 0,
            outcome: Outcome { witnesses, ending: Ending::Unfinished, open: None },
        })
    }

    /// The states found so far, nearest first.
    pub fn states(&self) -> impl Iterator<Item = State> {
        self.store.iter().map(|state| self.kernel.layout().unpack(self.kernel.system(), state))
    }

    /// One call of the kernel. Every way to end is an error here.
    fn expand(&mut self) -> Result<(), Ending> {
        let expansion = self.kernel.expand()?;
        if expansion == Expansion::Outgrown {
            let most_bytes = self.store_budget(0);
            self.kernel.widen(&mut self.store, most_bytes)?;
            self.work = SLICE_WORK;
            self.load(self.sources.as_ref().map(|sources| sources.start));
            return Ok(());
        }
        self.work += CALL_WORK + self.kernel.successors().len() + self.kernel.produced();
        let first_source = self.sources.as_ref().map_or(0, |sources| sources.start);
        self.take_reports(first_source)?;
        let mut untested = self.store.len();
        self.store_successors(first_source)?;
        while self.goals.tests_states && untested < self.store.len() {
            let states = self.store.run(untested, self.kernel.batch());
            let count = states.len() / self.store.words();
            self.kernel.test(states)?;
            self.take_reports(untested)?;
            untested += count as u32;
        }
        if u64::from(self.store.len()) > self.budget.states {
            return Err(Ending::OutOfStates);
        }
        if expansion == Expansion::Done { self.next_sources() } else { Ok(()) }
    }

    fn store_successors(&mut self, first_source: u32) -> Result<(), OutOfMemory> {
        let (before, most_bytes) = (self.store.len(), self.store_budget(self.kernel.produced()));
        self.parents.reserve(self.kernel.produced())?;
        let first_source = if self.sources.is_some() { first_source } else { NO_PARENT };
        let (details, parents) = (self.kernel.details(), &mut self.parents);
        self.store.insert(self.kernel.successors(), most_bytes, |successor, _, new| {
            if new {
                parents.push()[0] = first_source + details.origin(successor).source;
            }
        })?;
        if self.store.len() > before {
            self.deepest = self.depth;
        }
        Ok(())
    }

    fn store_budget(&self, more: usize) -> u64 {
        self.budget.memory_bytes.saturating_sub(self.parents.bytes_with(more) + self.kernel.bytes())
    }

    fn next_sources(&mut self) -> Result<(), Ending> {
        let first = self.sources.as_ref().map_or(0, |sources| sources.end);
        if first == self.store.len() {
            return Err(self.goals.exhausted());
        }
        if first == self.level_end {
            self.level_end = self.store.len();
            self.depth += 1;
        }
        let most_bytes = self.store_budget(0);
        self.kernel.tighten(&mut self.store, most_bytes)?;
        self.load(Some(first));
        Ok(())
    }

    fn load(&mut self, first: Option<u32>) {
        let Some(first) = first else { return self.kernel.load_start() };
        let states = self.store.run(first, self.kernel.batch().min((self.level_end - first) as usize));
        let count = states.len() / self.store.words();
        self.kernel.load(states);
        self.sources = Some(first..first + count as u32);
        self.work += count * self.kernel.system().steps.len() / 16;
    }

    /// `first` is the number of the first state that the kernel was given.
    fn take_reports(&mut self, first: u32) -> Result<(), Ending> {
        for index in 0..self.kernel.reports().len() {
            let (mark, origin) = self.kernel.reports()[index];
            let source = first + origin.source;
            self.kernel.mute(mark);
            let goals = self.goals.meet(mark, self.depth);
            let Reach { kernel, store, parents, arrivals, .. } = self;
            let mut retracer = Retracer { kernel, store, parents, arrivals };
            let from = origin.step.map(|step| (source, step));
            let run = match mark {
                Mark::Stop(stop) if stop.is_open() && self.outcome.open.is_none() => {
                    self.outcome.open = Some((stop, retracer.run_through(from, mark)?));
                    continue;
                }
                _ if goals.is_empty() => continue,
                Mark::Holds(_) | Mark::Undefined(_) => retracer.run_to(source)?,
                Mark::Note(_) | Mark::Stop(_) => retracer.run_through(from, mark)?,
            };
            self.work += MOVE_WORK * run.moves.len();
            self.goals.answer(&goals, &run, &mut self.outcome)?;
        }
        Ok(())
    }
}

impl Search for Reach {
    fn advance(&mut self) -> bool {
        self.work = 0;
        while self.outcome.ending == Ending::Unfinished && self.work < SLICE_WORK {
            if let Err(ending) = self.expand() {
                self.outcome.ending = ending;
            }
        }
        self.outcome.ending != Ending::Unfinished
    }

    fn statistics(&self) -> Statistics {
        let memory_bytes = self.store.bytes() + self.parents.bytes() + self.kernel.bytes();
        Statistics { states: self.parents.len() as u64, depth: self.deepest, memory_bytes }
    }

    fn outcome(&self) -> Outcome {
        self.outcome.clone()
    }
}
