//! Answers each question by covering the reachable zones, and looking at them in that question's way.

use std::rc::Rc;

use statewalk_ir::{Expr, Formula, Owner, Step, System};

use super::cover::Cover;
use super::discrete::Discrete;
use super::monitor::Monitor;
use super::rough::Rough;
use super::schedule::Schedule;
use super::space::{Abstraction, Space};
use super::visit::{Findings, Paths, Task, Visitor};
use crate::goals::Goals;
use crate::liveness::{Automaton, CycleSearch, Cycles, LockSearch, Progress};
use crate::{Budget, Ending, Host, Outcome, Question, Search, Statistics, Witness};

/// The nodes of one slice.
const SLICE_WORK: usize = 2_000;

/// Cycles are looked for when the cover has this many zones, and whenever it has grown fourfold, so that
/// they are also found in a system too large to cover.
const FIRST_LOOK: u32 = 1 << 12;

/// A rough cover is begun once the exact one has this many zones, and more than [`CROWD`] at each place.
const ROUGH_AFTER: u32 = 20_000;
const CROWD: usize = 8;
/// It then expands this many nodes for each piece of exact work.
const ROUGH_TURNS: usize = 16;

pub struct ZoneSearch {
    space: Space,
    cover: Cover,
    is_covered: bool,
    rough: Option<Rough>,
    /// `None` once it has been begun, or if it cannot help.
    rough_after: Option<u32>,
    rough_zones: u32,
    task: Task,
    budget: Budget,
    work: usize,
    findings: Findings,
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
        let is_about_instants = matches!(question, Question::ZeroTimeLoop | Question::TimeLock);
        if system.at_rest.is_none() && is_about_instants {
            // In an untimed system every step counts as time going on.
            return Err(Ending::Exhausted);
        }
        let may_be_rough = !matches!(question, Question::Latest(_));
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
            space.discrete.leap(is_about_instants);
        }
        Ok(ZoneSearch {
            cover: Cover::new(&mut space, abstraction),
            space,
            is_covered: false,
            rough: None,
            rough_after: may_be_rough.then_some(ROUGH_AFTER),
            rough_zones: 0,
            task,
            budget,
            work: 0,
            findings: Findings::new(witnesses),
        })
    }

    /// Changes when the rough cover is begun. With zero it is begun at once, however few the zones.
    pub fn rough_after(self, zones: u32) -> ZoneSearch {
        ZoneSearch { rough_after: self.rough_after.and(Some(zones)), ..self }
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
        self.work_roughly()?;
        match &mut self.task {
            Task::Lock(search) if !search.is_idle() => {
                if search.work(&mut self.space.discrete)? {
                    return Err(self
                        .findings
                        .answer(search.run_to_lock(&mut self.space.discrete, &self.cover)?, false));
                }
                Ok(())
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
                self.findings.outcome.witnesses[0] = Some(Witness { run, shortest: false });
                Err(Ending::Exhausted)
            }
            Task::Reach(goals) if self.is_covered => Err(goals.exhausted()),
            _ if self.is_covered => Err(Ending::Exhausted),
            _ => {
                let next = self.cover.pop(&mut self.space);
                self.is_covered = next.is_none();
                let ZoneSearch { space, cover, task, findings, work, .. } = self;
                next.map_or(Ok(()), |node| {
                    Visitor { space, cover, paths: Paths::Known, task, findings, work }.visit(node)
                })
            }
        }
    }

    fn look_for_cycle(&mut self) -> Result<(), Ending> {
        let Task::Cycles { cycles, search: slot, .. } = &mut self.task else { return Ok(()) };
        let Some(search) = slot else { return Ok(()) };
        match search.work(&mut self.space, &self.cover)? {
            Progress::Found(lasso) => {
                let run = lasso.run(&mut self.space.discrete, *cycles == Cycles::ZeroTime)?;
                return Err(self.findings.answer(run, false));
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

    /// Tries a rough cover beside the exact one, once that has many zones at each place.
    fn work_roughly(&mut self) -> Result<(), Ending> {
        let is_crowded = |least| {
            self.cover.len() >= least
                && (least == 0 || self.cover.len() as usize > CROWD * self.cover.places().len())
        };
        if self.rough_after.take_if(|least| is_crowded(*least)).is_some() {
            self.rough = Some(Rough::new(&mut self.space));
        }
        for _ in 0..ROUGH_TURNS {
            let Some(rough) = &mut self.rough else { break };
            self.work += 1;
            let goes_on = rough.work(&mut self.space, &mut self.task, &mut self.findings, &mut self.work);
            self.rough_zones = rough.cover.len();
            if !goes_on? {
                self.rough = None;
            }
        }
        Ok(())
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
        while self.findings.outcome.ending == Ending::Unfinished && self.work < SLICE_WORK {
            if let Err(ending) = self.work() {
                self.findings.outcome.ending = ending;
            }
        }
        self.findings.outcome.ending != Ending::Unfinished
    }

    /// Counts zones as states.
    fn statistics(&self) -> Statistics {
        let (nodes, bytes) = match &self.task {
            Task::Cycles { search: Some(search), .. } => (search.len(), search.bytes()),
            Task::Lock(search) => (search.len(), search.bytes()),
            _ => (0, 0),
        };
        Statistics {
            states: u64::from(self.cover.len()) + u64::from(self.rough_zones) + nodes as u64,
            depth: self.findings.deepest,
            memory_bytes: self.space.bytes()
                + self.cover.bytes()
                + self.rough.as_ref().map_or(0, Rough::bytes)
                + bytes,
        }
    }

    fn outcome(&self) -> Outcome {
        self.findings.outcome.clone()
    }
}
