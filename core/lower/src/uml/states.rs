//! What runs while a state is active: its timers, its do-activity, and its completion.

use statewalk_ir::{Block, Expr, Stmt};
use statewalk_model::{Body, Event};

use super::pool::EventKind;
use super::timers::Timer;
use crate::activity::Running;
use crate::builder::when;
use crate::context::Lowering;
use crate::machine::{MachineVar, Runner, TransitionIx, VertexIx};

impl<'m> Lowering<'m> {
    /// Follows the state's entry behaviour.
    pub fn start_state(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Block {
        let mut code: Block =
            self.relative_timers(run, state).into_iter().flat_map(|timer| timer.start).collect();
        code.extend(self.unknown_events(run, state));
        code.extend(self.do_activity(run, state).into_iter().flat_map(|activity| activity.start));
        code
    }

    /// Comes before the state's exit behaviour.
    pub fn stop_state(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Block {
        let mut timers = self.relative_timers(run, state);
        let own = run
            .chart
            .timers
            .iter()
            .filter(|&&timer| self.model.timers[timer].state == Some(run.chart.vertices[state].id));
        for timer in own.copied().collect::<Vec<_>>() {
            timers.push(self.declared_timer(run.part, timer));
        }
        let mut code: Block = timers.into_iter().flat_map(|timer| timer.cancel).collect();
        code.extend(self.do_activity(run, state).into_iter().flat_map(|activity| activity.stop));
        // Only another region's transition can leave a state whose completion event is still queued.
        let has_rivals =
            run.chart.ancestry(state).any(|each| run.chart.regions_of(run.chart.parent(each)).len() > 1);
        if let Some(completion) = self.completion_code(run, state).filter(|_| has_rivals) {
            code.extend(self.withdraw(run.part, completion));
        }
        code
    }

    /// A state that waits for an event with no reading could be left at any time.
    pub fn unknown_events(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Block {
        let triggers =
            run.chart.vertices[state].outgoing.iter().flat_map(|&each| &run.chart.drawn(each).triggers);
        let unknown = triggers.filter_map(|trigger| {
            if let Event::Unknown(reason) = &trigger.event { Some((trigger.element, reason)) } else { None }
        });
        unknown
            .into_iter()
            .flat_map(|(element, reason)| self.unknown(run.part, element, reason, None))
            .collect()
    }

    fn relative_timers(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Vec<Timer> {
        let mut timers = Vec::new();
        for &transition in &run.chart.vertices[state].outgoing {
            for (position, trigger) in run.chart.drawn(transition).triggers.iter().enumerate() {
                if matches!(trigger.event, Event::After(_)) {
                    timers.extend(self.trigger_timer(run, transition, position));
                }
            }
        }
        timers
    }

    pub(super) fn do_activity(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Option<Running> {
        let behavior = run.chart.state(state)?.do_activity?;
        if !self.events.activities.contains_key(&(run.part, state)) {
            let running =
                if matches!(self.model.behaviors[behavior].body, Body::Empty) && !self.options.broadcast {
                    Running { start: self.run_behavior(run.part, Some(behavior), None), stop: Block::new() }
                } else {
                    let doing = self.machine_var(run, MachineVar::Doing(state));
                    let at_end = self.complete_if_done(run, state);
                    self.run_beside(run.part, behavior, doing, at_end)
                };
            self.events.activities.insert((run.part, state), running);
        }
        Some(self.events.activities[&(run.part, state)].clone())
    }

    /// Gamma's polled transition is taken on completion, and when its guard turns true.
    pub(super) fn fires_on_completion(&self, run: Runner<'_, 'm>, transition: TransitionIx) -> bool {
        let triggers = &run.chart.drawn(transition).triggers;
        triggers.is_empty() || triggers.iter().any(|trigger| matches!(trigger.event, Event::Cycle))
    }

    /// `None` if no transition waits for the state to complete.
    pub(super) fn completion_code(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Option<i64> {
        run.chart.vertices[state].outgoing.iter().find(|&&each| self.fires_on_completion(run, each))?;
        let label = format!("completion of {}", self.model.label(run.chart.vertices[state].element));
        Some(self.event_code(run.part, EventKind::Completion(state), label))
    }

    /// Queues the state's completion event if its do-activity has ended and its regions are final.
    pub fn complete_if_done(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Block {
        if self.is_lockstep() {
            return Block::new();
        }
        let Some(code) = self.completion_code(run, state) else { return Block::new() };
        let mut done: Vec<Expr> =
            run.chart.vertices[state].regions.iter().map(|&region| self.is_final(run, region)).collect();
        if run.chart.state(state).is_some_and(|drawn| drawn.do_activity.is_some()) {
            done.push(!Expr::Var(self.machine_var(run, MachineVar::Doing(state))));
        }
        when(Expr::all(done), vec![Stmt::Push(self.events.pools[run.part].completions, Expr::int(code))])
    }
}
