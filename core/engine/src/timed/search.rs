//! Answers each question by covering the reachable zones, and looking at them in that question's way.

use std::rc::Rc;

use statewalk_ir::{Expr, Formula, Owner, Run, Step, System};

use super::cover::{Cover, NodeId};
use super::dbm::{least_of_last, most_of_last};
use super::discrete::{Discrete, EdgeId};
use super::monitor::{ALERT, Monitor};
use super::schedule::Schedule;
use super::space::{Abstraction, Space};
use crate::goals::{Goals, overflowing_condition};
use crate::liveness::{Automaton, CycleSearch, Cycles, LockSearch, Progress};
use crate::{Budget, Ending, Host, Mark, Outcome, Question, Search, Statistics, Witness};

/// The nodes of one slice, and how many moves of a run, or states leapt over, cost as much as a node.
const SLICE_WORK: usize = 2_000;
const MOVES_PER_WORK: usize = 4;
const LEAPT_PER_WORK: usize = 8;

/// Cycles are looked for when the cover has this many zones, and whenever it has grown fourfold, so that
/// they are also found in a system too large to cover.
const FIRST_LOOK: u32 = 1 << 12;

enum Task {
    Reach(Goals),
    Earliest,
    Deadline(i64),
    Cycles {
        cycles: Cycles,
        next_look: u32,
        search: Option<Box<CycleSearch>>,
    },
    /// Follows a search for endless runs that found none, so time is bounded. Holds the latest so far.
    Latest(Option<(i64, NodeId)>),
    Lock(LockSearch),
}

pub(crate) struct ZoneSearch {
    space: Space,
    cover: Cover,
    is_covered: bool,
    new_edges: Vec<EdgeId>,
    task: Task,
    budget: Budget,
    deepest: u32,
    work: usize,
    outcome: Outcome,
}

impl ZoneSearch {
    pub fn new(
        system: Rc<System>,
        question: Question,
        host: Rc<dyn Host>,
        budget: Budget,
    ) -> Result<ZoneSearch, Ending> {
        if system.steps.values().any(|step| step.owner == Owner::Time) {
            return Err(Ending::Failed(
                "this question needs the system's clocks, not counters of ticks".into(),
            ));
        }
        if system.at_rest.is_none() && matches!(question, Question::ZeroTimeLoop | Question::TimeLock) {
            // In an untimed system every step counts as time going on.
            return Err(Ending::Exhausted);
        }
        let may_leap = may_leap(&system, &question);
        let look_for = |cycles| Task::Cycles { cycles, next_look: FIRST_LOOK, search: None };
        let refuting = |formula: &Formula, cycles| {
            let automaton = Automaton::refuting(formula).map_err(Ending::Failed)?;
            Ok::<_, Ending>((
                automaton.atoms.clone(),
                Monitor::Automaton(Box::new(automaton)),
                look_for(cycles),
            ))
        };
        let (mut conditions, mut notes, mut witnesses) = (Vec::new(), Vec::new(), 1);
        let (atoms, monitor, task): (Vec<Expr>, _, _) = match question {
            Question::Reach(goals) => {
                let (wanted, watch) = Goals::new(&goals);
                (conditions, notes, witnesses) = (watch.conditions, watch.notes, goals.len());
                (Vec::new(), Monitor::Plain, Task::Reach(wanted))
            }
            Question::Earliest(condition) => (vec![condition], Monitor::Earliest, Task::Earliest),
            Question::Latest(condition) => {
                let atom = Box::new(Formula::Atom(condition));
                refuting(&Formula::Until(Box::new(Formula::Not(atom.clone())), atom), Cycles::Endless)?
            }
            Question::MissedDeadline { cause, effect, within } => {
                (vec![cause, effect], Monitor::Deadline { within }, Task::Deadline(within))
            }
            Question::Refute(formula) => refuting(&formula, Cycles::Fair)?,
            Question::ZeroTimeLoop => (Vec::new(), Monitor::Plain, look_for(Cycles::ZeroTime)),
            Question::TimeLock => (Vec::new(), Monitor::Plain, Task::Lock(LockSearch::default())),
        };
        let abstraction =
            if let Task::Lock(_) = task { Abstraction::Maximal } else { Abstraction::LowerUpper };
        let mut space =
            Space::new(Discrete::new(system, &atoms, conditions, notes, host, budget.memory_bytes)?, monitor);
        if may_leap {
            space.discrete.leap();
        }
        Ok(ZoneSearch {
            cover: Cover::new(&mut space, abstraction),
            space,
            is_covered: false,
            new_edges: Vec::new(),
            task,
            budget,
            deepest: 0,
            work: 0,
            outcome: Outcome { witnesses: vec![None; witnesses], ending: Ending::Unfinished, open: None },
        })
    }

    /// One small piece of work. Every way to end is an error here.
    fn work(&mut self) -> Result<(), Ending> {
        self.work += 1;
        let Statistics { states, memory_bytes, .. } = self.statistics();
        if states > self.budget.states {
            return Err(Ending::OutOfStates);
        }
        // A table that doubles needs room beside its old self.
        if memory_bytes + memory_bytes / 2 > self.budget.memory_bytes {
            return Err(Ending::OutOfMemory);
        }
        match &mut self.task {
            Task::Lock(search) if !search.is_idle() => {
                let run = search.work(&mut self.space.discrete, &self.cover)?;
                run.map_or(Ok(()), |run| self.answer(run, true))
            }
            Task::Cycles { search: Some(_), .. } => self.look_for_cycle(),
            Task::Cycles { cycles, next_look, search }
                if self.is_covered || self.cover.len() >= *next_look =>
            {
                *next_look = next_look.saturating_mul(4);
                *search = Some(Box::new(CycleSearch::new(&mut self.space, &self.cover, *cycles)));
                self.work += self.cover.len() as usize;
                Ok(())
            }
            Task::Latest(Some((time, node))) if self.is_covered => {
                let mut schedule = Schedule::new(&self.space.discrete, self.cover.path(*node));
                schedule.at_least(0, schedule.end() - 1, *time);
                let run = schedule.run(&mut self.space.discrete)?;
                self.outcome.witnesses[0] = Some(Witness { run, shortest: false });
                Err(Ending::Exhausted)
            }
            Task::Reach(goals) if self.is_covered => Err(goals.exhausted()),
            _ if self.is_covered => Err(Ending::Exhausted),
            _ => {
                let next = self.cover.pop();
                self.is_covered = next.is_none();
                next.map_or(Ok(()), |node| self.visit(node))
            }
        }
    }

    fn look_for_cycle(&mut self) -> Result<(), Ending> {
        let Task::Cycles { cycles, search: slot, .. } = &mut self.task else { return Ok(()) };
        let Some(search) = slot else { return Ok(()) };
        match search.work(&mut self.space, &self.cover)? {
            Progress::Found(lasso) => {
                let run = lasso.run(&mut self.space.discrete, *cycles == Cycles::ZeroTime)?;
                return self.answer(run, false);
            }
            Progress::NoCycle if self.is_covered && *cycles == Cycles::Endless => {
                self.space.monitor = Monitor::Latest;
                self.cover = Cover::new(&mut self.space, Abstraction::LowerUpper);
                (self.task, self.is_covered) = (Task::Latest(None), false);
            }
            Progress::NoCycle if self.is_covered => return Err(Ending::Exhausted),
            // An early look may cost as much as the cover has so far.
            Progress::Working if self.is_covered || search.len() <= self.cover.len() as usize => {}
            Progress::Working | Progress::NoCycle => *slot = None,
        }
        Ok(())
    }

    fn visit(&mut self, node: NodeId) -> Result<(), Ending> {
        let place = self.cover.place(node);
        self.deepest = self.deepest.max(self.cover.depth(node).saturating_sub(1));
        if !self.space.discrete.has_letter(place.state) {
            return Err(overflowing_condition());
        }
        let zone = self.space.zones.get(self.cover.zone(node));
        match &mut self.task {
            _ if place.state == Discrete::ORIGIN => {}
            Task::Earliest if self.space.discrete.letter(place.state) != 0 => {
                let time = least_of_last(zone);
                let mut schedule = Schedule::new(&self.space.discrete, self.cover.path(node));
                schedule.at_most(0, schedule.end(), time);
                let run = schedule.run(&mut self.space.discrete)?;
                return self.answer(run, false);
            }
            Task::Latest(latest) if place.watch == ALERT => {
                let time = most_of_last(zone);
                if latest.is_none_or(|(known, _)| known < time) {
                    *latest = Some((time, node));
                }
                return Ok(());
            }
            Task::Deadline(within) if place.watch == ALERT && most_of_last(zone) > *within => {
                let waiting =
                    self.cover.ancestors(node).take_while(|node| self.cover.place(*node).watch == ALERT);
                let mut schedule = Schedule::new(&self.space.discrete, self.cover.path(node));
                schedule.more_than(schedule.end() - waiting.count(), schedule.end(), *within);
                let run = schedule.run(&mut self.space.discrete)?;
                return self.answer(run, true);
            }
            Task::Reach(goals) if goals.tests_states => {
                for mark in self.space.discrete.test(place.state)? {
                    self.meet(mark, node, None)?;
                }
            }
            Task::Lock(search) => search.examine(&self.space, &self.cover, node),
            _ => {}
        }
        self.cover.expand(&mut self.space, node, &mut self.new_edges)?;
        self.work += self.space.discrete.take_work() / LEAPT_PER_WORK;
        self.take_marks(node)?;
        if self.stays_for_ever(node) {
            let run = self.run_through(node, None)?;
            return self.answer(Run { loop_start: Some(run.moves.len()), ..run }, false);
        }
        Ok(())
    }

    /// Whether staying at an expanded node is an endless run that the automaton accepts.
    fn stays_for_ever(&self, node: NodeId) -> bool {
        let (place, discrete) = (self.cover.place(node), &self.space.discrete);
        let Monitor::Automaton(automaton) = &self.space.monitor else { return false };
        let is_stuck = !discrete.is_timed() && discrete.edges(place.state).is_empty();
        (is_stuck || discrete.timing(place.state).may_last_for_ever())
            && automaton.accepts_endless(place.watch, discrete.letter(place.state))
    }

    fn take_marks(&mut self, parent: NodeId) -> Result<(), Ending> {
        for index in 0..self.new_edges.len() {
            let edge = self.new_edges[index];
            match self.space.discrete.effect(edge).mark {
                Some(Mark::Stop(stop)) if stop.is_open() && self.outcome.open.is_none() => {
                    self.outcome.open = Some((stop, self.run_through(parent, Some(edge))?));
                }
                Some(mark) => self.meet(mark, parent, Some(edge))?,
                None => {}
            }
        }
        Ok(())
    }

    fn meet(&mut self, mark: Mark, node: NodeId, edge: Option<EdgeId>) -> Result<(), Ending> {
        let Task::Reach(goals) = &mut self.task else { return Ok(()) };
        self.space.discrete.mute(mark);
        let steps = self.cover.depth(node) + u32::from(edge.is_some()) - 1;
        let answered = goals.meet(mark, steps);
        if answered.is_empty() {
            return Ok(());
        }
        let run = self.run_through(node, edge)?;
        let Task::Reach(goals) = &mut self.task else { return Ok(()) };
        goals.answer(&answered, &run, &mut self.outcome)
    }

    fn run_through(&mut self, node: NodeId, edge: Option<EdgeId>) -> Result<Run, Ending> {
        let mut edges = self.cover.path(node);
        edges.extend(edge);
        self.work += edges.len() / MOVES_PER_WORK;
        Schedule::new(&self.space.discrete, edges).run(&mut self.space.discrete)
    }

    fn answer(&mut self, run: Run, is_first_in_breadth: bool) -> Result<(), Ending> {
        let hidden = self.outcome.open.as_ref().is_some_and(|(_, open)| open.steps() < run.steps());
        self.outcome.witnesses[0] = Some(Witness { run, shortest: is_first_in_breadth && !hidden });
        Err(Ending::Answered)
    }
}

/// Whether the question is blind to the steps between rests that change no condition.
fn may_leap(system: &System, question: &Question) -> bool {
    fn counts_steps(formula: &Formula) -> bool {
        match formula {
            Formula::Atom(_) => false,
            Formula::Next(_) => true,
            Formula::Not(inner) => counts_steps(inner),
            Formula::And(a, b) | Formula::Or(a, b) | Formula::Until(a, b) => {
                counts_steps(a) || counts_steps(b)
            }
        }
    }
    let Some(at_rest) = &system.at_rest else { return false };
    match question {
        Question::ZeroTimeLoop | Question::TimeLock => false,
        // If no part can move at rest without waiting, every run in which time goes on is fair.
        Question::Refute(formula) => {
            let at_rest =
                if let Expr::All(operands) = at_rest { operands } else { std::slice::from_ref(at_rest) };
            let is_never_owed = |step: &Step| {
                step.wait.is_some() || step.guard == Expr::FALSE || at_rest.contains(&!step.guard.clone())
            };
            !counts_steps(formula)
                && system.steps.values().all(|step| step.owner == Owner::Environment || is_never_owed(step))
        }
        _ => true,
    }
}

impl Search for ZoneSearch {
    fn advance(&mut self) -> bool {
        self.work = 0;
        while self.outcome.ending == Ending::Unfinished && self.work < SLICE_WORK {
            if let Err(ending) = self.work() {
                self.outcome.ending = ending;
            }
        }
        self.outcome.ending != Ending::Unfinished
    }

    /// Counts zones as states.
    fn statistics(&self) -> Statistics {
        let (nodes, bytes) = match &self.task {
            Task::Cycles { search: Some(search), .. } => (search.len(), search.bytes()),
            Task::Lock(search) => (search.len(), search.bytes()),
            _ => (0, 0),
        };
        Statistics {
            states: u64::from(self.cover.len()) + nodes as u64,
            depth: self.deepest,
            memory_bytes: self.space.bytes() + self.cover.bytes() + bytes,
        }
    }

    fn outcome(&self) -> Outcome {
        self.outcome.clone()
    }
}
