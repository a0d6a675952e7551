//! What each question makes of a node of a cover.

use statewalk_ir::Run;

use super::backward::Tracer;
use super::cover::{Cover, NodeId};
use super::dbm::{Dbm, below, least_of_last, most_of_last};
use super::discrete::{Discrete, EdgeId};
use super::monitor::{ALERT, Monitor};
use super::rough::Leads;
use super::schedule::Schedule;
use super::space::{Place, Space, meet_deadlines, meet_waits};
use crate::goals::{Goals, overflowing_condition};
use crate::liveness::{CycleSearch, Cycles, LockSearch};
use crate::{Ending, Mark, Outcome, Witness};

/// How many edges of a run, or states leapt over, cost as much as a node.
const EDGES_PER_WORK: usize = 4;
const LEAPT_PER_WORK: usize = 8;

pub(super) enum Task {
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

pub(super) enum Setback {
    Ended(Ending),
    /// No path is known to what a rough cover reached.
    NoPath,
    /// The search for one took too long.
    GaveUp,
}

impl From<Ending> for Setback {
    fn from(ending: Ending) -> Setback {
        Setback::Ended(ending)
    }
}

pub(super) struct Findings {
    pub outcome: Outcome,
    pub deepest: u32,
    /// The open run came from a rough cover, so a shorter one may exist.
    is_open_rough: bool,
}

impl Findings {
    pub fn new(witnesses: usize) -> Findings {
        let outcome = Outcome { witnesses: vec![None; witnesses], ending: Ending::Unfinished, open: None };
        Findings { outcome, deepest: 0, is_open_rough: false }
    }

    pub fn answer(&mut self, run: Run, is_nearest: bool) -> Ending {
        let hidden = self.is_open_rough
            || self.outcome.open.as_ref().is_some_and(|(_, open)| open.steps() < run.steps());
        self.outcome.witnesses[0] = Some(Witness { run, shortest: is_nearest && !hidden });
        Ending::Answered
    }
}

/// Where the path to a finding comes from.
pub(super) enum Paths<'a> {
    /// The cover is exact, and has it.
    Known,
    /// The cover is rough, and the finding is put aside as a lead.
    Later(&'a mut Leads),
    Traced(&'a mut Tracer),
}

pub(super) struct Visitor<'a> {
    pub space: &'a mut Space,
    pub cover: &'a mut Cover,
    pub paths: Paths<'a>,
    pub task: &'a mut Task,
    pub findings: &'a mut Findings,
    pub work: &'a mut usize,
}

impl Visitor<'_> {
    pub fn visit(&mut self, node: NodeId) -> Result<(), Ending> {
        self.findings.deepest = self.findings.deepest.max(self.cover.depth(node).saturating_sub(1));
        let unless_put_aside =
            |result| if let Err(Setback::Ended(ending)) = result { Err(ending) } else { Ok(()) };
        unless_put_aside(self.examine(node))?;
        if !self.space.monitor.is_finished(self.cover.place(node).watch) {
            let new_edges = self.cover.expand(self.space, node)?;
            *self.work += self.space.discrete.take_work() / LEAPT_PER_WORK;
            new_edges.into_iter().try_for_each(|edge| unless_put_aside(self.take_edge(node, edge)))?;
        }
        Ok(())
    }

    fn is_rough(&self) -> bool {
        !matches!(self.paths, Paths::Known)
    }

    pub fn examine(&mut self, node: NodeId) -> Result<(), Setback> {
        let place = self.cover.place(node);
        if !self.space.discrete.has_letter(place.state) {
            self.schedule(node, None, |_| true)?;
            return Err(overflowing_condition().into());
        }
        let zone = self.space.zones.get(self.cover.zone(node));
        match self.task {
            _ if place.state == Discrete::ORIGIN => {}
            Task::Earliest if place.watch == ALERT => {
                // The leads to the earliest time are weighed together.
                if let Paths::Traced(_) = self.paths {
                    return Err(Setback::NoPath);
                }
                let time = least_of_last(zone);
                let mut schedule = self.schedule(node, None, |_| true)?;
                schedule.at_most(0, schedule.end(), time);
                return Err(self.findings.answer(schedule.run(&mut self.space.discrete)?, false).into());
            }
            Task::Latest(latest) if place.watch == ALERT => {
                let time = most_of_last(zone);
                if latest.is_none_or(|(known, _)| known < time) {
                    *latest = Some((time, node));
                }
            }
            &mut Task::Deadline(within) if place.watch == ALERT && most_of_last(zone) > within => {
                return Err(self.miss_deadline(node, within)?.into());
            }
            Task::Reach(goals) if goals.tests_states => {
                for mark in self.space.discrete.test(place.state)? {
                    self.meet(mark, node, None)?;
                }
            }
            Task::Lock(search) if matches!(self.paths, Paths::Known) => {
                search.examine(self.space, self.cover, node)
            }
            _ => {}
        }
        if self.stays_for_ever(node)? {
            let run = self.run_through(node, None)?;
            return Err(self.findings.answer(Run { loop_start: Some(run.moves.len()), ..run }, false).into());
        }
        Ok(())
    }

    pub fn take_edge(&mut self, node: NodeId, edge: EdgeId) -> Result<(), Setback> {
        match self.space.discrete.effect(edge).mark {
            Some(Mark::Stop(stop)) if stop.is_open() && self.findings.outcome.open.is_none() => {
                self.findings.outcome.open = Some((stop, self.run_through(node, Some(edge))?));
                self.findings.is_open_rough = self.is_rough();
                Ok(())
            }
            mark => mark.map_or(Ok(()), |mark| self.meet(mark, node, Some(edge))),
        }
    }

    fn miss_deadline(&mut self, node: NodeId, within: i64) -> Result<Ending, Setback> {
        let mut schedule =
            self.schedule(node, None, |zone| zone.constrain(0, zone.last_clock(), below(-within)))?;
        let (discrete, mut reactions) = (&self.space.discrete, Vec::new());
        let (mut watch, mut caused) = (0, 0);
        for (now, state) in schedule.edges().iter().filter_map(|edge| discrete.target(*edge)).enumerate() {
            caused = if watch == ALERT { caused } else { now };
            self.space.monitor.react(watch, discrete.letter(state), &mut reactions);
            watch = reactions[0].watch;
        }
        schedule.more_than(caused, schedule.end(), within);
        Ok(self.findings.answer(schedule.run(&mut self.space.discrete)?, !self.is_rough()))
    }

    /// Whether staying at a node is an endless run that the automaton accepts.
    fn stays_for_ever(&mut self, node: NodeId) -> Result<bool, Ending> {
        let (Place { state, watch }, discrete) = (self.cover.place(node), &mut self.space.discrete);
        let Monitor::Automaton(automaton) = &self.space.monitor else { return Ok(false) };
        let may_stay = if discrete.is_timed() {
            discrete.timing(state).may_last_for_ever()
        } else {
            discrete.expand(state)?.is_empty()
        };
        Ok(may_stay && automaton.accepts_endless(watch, discrete.letter(state)))
    }

    fn meet(&mut self, mark: Mark, node: NodeId, edge: Option<EdgeId>) -> Result<(), Setback> {
        let Task::Reach(goals) = self.task else { return Ok(()) };
        let run = goals.wants(mark).then(|| self.run_through(node, edge)).transpose()?;
        self.space.discrete.mute(mark);
        let (Task::Reach(goals), Some(run)) = (&mut *self.task, run) else { return Ok(()) };
        let answered = goals.meet(mark, self.cover.depth(node) + u32::from(edge.is_some()) - 1);
        let ending = goals.answer(&answered, &run, &mut self.findings.outcome);
        if self.is_rough() || self.findings.is_open_rough {
            for goal in answered {
                self.findings.outcome.witnesses[goal].iter_mut().for_each(|witness| witness.shortest = false);
            }
        }
        Ok(ending?)
    }

    fn run_through(&mut self, node: NodeId, edge: Option<EdgeId>) -> Result<Run, Setback> {
        Ok(self.schedule(node, edge, |_| true)?.run(&mut self.space.discrete)?)
    }

    /// For a path to the node, and on through the edge. `narrow` tells a rough cover which values are meant.
    pub fn schedule(
        &mut self,
        node: NodeId,
        edge: Option<EdgeId>,
        narrow: impl Fn(&mut Dbm) -> bool,
    ) -> Result<Schedule, Setback> {
        let mut edges = match &mut self.paths {
            Paths::Known => self.cover.path(node),
            Paths::Later(leads) => {
                leads.insert((self.cover.place_of(node), edge));
                return Err(Setback::NoPath);
            }
            Paths::Traced(tracer) => {
                let discrete = &self.space.discrete;
                let (timing, mut zone) = (
                    discrete.timing(self.cover.state(node)),
                    Dbm::from(self.space.zones.get(self.cover.zone(node))),
                );
                meet_deadlines(&mut zone, timing);
                if !narrow(&mut zone)
                    || edge.is_some_and(|edge| !meet_waits(&mut zone, timing, discrete.effect(edge)))
                {
                    return Err(Setback::NoPath);
                }
                tracer.path_into(self.space, self.cover, node, zone)?
            }
        };
        edges.extend(edge);
        *self.work += edges.len() / EDGES_PER_WORK;
        Ok(Schedule::new(&self.space.discrete, edges))
    }
}
