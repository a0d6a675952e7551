//! Time events, and the clocks behind them and behind durations.

use statewalk_ir::{Block, Clock, Domain, Expr, Stmt, Storage, VarId, Wait};
use statewalk_model::{ElementId, Event, InstanceId, TimerId, Trigger};

use super::Move;
use super::pool::EventKind;
use crate::builder::{set, when};
use crate::context::Lowering;
use crate::machine::{Runner, TransitionIx};
use crate::script::{Mode, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimerKey {
    /// A transition's trigger, by position.
    Trigger(TransitionIx, usize),
    Declared(TimerId),
}

/// A clock that, once started, may end no earlier than one bound and must by another.
#[derive(Clone)]
pub struct Window {
    pub running: VarId,
    pub wait: Wait,
    pub start: Block,
    pub stop: Block,
}

#[derive(Clone)]
pub struct Timer {
    pub code: i64,
    pub start: Block,
    /// Stops it, or withdraws its event if that is queued.
    pub cancel: Block,
    /// Where a script puts the length before it starts a declared timer.
    length: Option<VarId>,
}

impl<'m> Lowering<'m> {
    /// Bounds that are not constant are read when the clock starts.
    pub fn window(&mut self, name: &str, min: Expr, max: Option<Expr>) -> Window {
        let running = self.out.flag(format!("{name} running"), Storage::State);
        let (mut start, mut stop) = (vec![set(running, 1)], vec![set(running, 0)]);
        let is_exact = max.as_ref() == Some(&min);
        let mut hold = |bound: Expr| {
            if matches!(bound, Expr::Const(_)) {
                return bound;
            }
            let held = self.out.var(format!("{name} bound"), Domain::Integer, Storage::State);
            start.push(Stmt::Assign(held, bound));
            stop.push(set(held, 0));
            Expr::Var(held)
        };
        let at_least = hold(min);
        let deadline = if is_exact { Some(at_least.clone()) } else { max.map(hold) };
        let clock =
            self.out.system.clocks.alloc(Clock { name: name.to_owned(), running: running.into(), deadline });
        start.push(Stmt::Restart(clock));
        Window { running, wait: Wait { clock, at_least }, start, stop }
    }

    fn add_timer(&mut self, part: InstanceId, key: TimerKey, label: String, length: Expr) -> Timer {
        let window = self.window(&format!("{} {label}", self.part_name(part)), length.clone(), Some(length));
        let code = self.event_code(part, EventKind::Timer(key), label.clone());
        let body = [window.stop.clone(), self.enqueue(part, code, &[])].concat();
        self.add_move(Move {
            part,
            name: label,
            guard: window.running.into(),
            wait: Some(window.wait),
            body,
            changes_listeners: false,
        });
        let cancel = [when(!Expr::Var(window.running), self.withdraw(part, code)), window.stop].concat();
        Timer { code, start: window.start, cancel, length: None }
    }

    /// The timer behind a trigger, if it is a time event.
    pub(super) fn trigger_timer(
        &mut self,
        run: Runner<'_, 'm>,
        transition: TransitionIx,
        position: usize,
    ) -> Option<Timer> {
        let trigger: &Trigger = &run.chart.drawn(transition).triggers[position];
        let duration = match &trigger.event {
            Event::After(duration) | Event::At(duration) => duration,
            Event::Timeout(timer) => return Some(self.declared_timer(run.part, *timer)),
            _ => return None,
        };
        let key = TimerKey::Trigger(transition, position);
        if !self.events.timers.contains_key(&(run.part, key)) {
            let (prelude, length) = self.length_of(run.part, run.chart.drawn(transition).element, duration);
            let mut timer = self.add_timer(run.part, key, self.event_label(trigger), length);
            timer.start = [prelude, timer.start].concat();
            self.events.timers.insert((run.part, key), timer);
        }
        Some(self.events.timers[&(run.part, key)].clone())
    }

    /// A duration, after the code that must run before it is read.
    pub fn length_of(
        &mut self,
        part: InstanceId,
        element: ElementId,
        duration: &statewalk_model::Source<statewalk_model::Duration>,
    ) -> (Block, Expr) {
        let mut scope = Scope::new(part, element, Mode::Script);
        match self.duration(&mut scope, duration) {
            Ok(length) => (scope.take_prelude(), length),
            Err(problem) => (self.give_up(&scope, problem, None), Expr::int(0)),
        }
    }

    pub(super) fn declared_timer(&mut self, part: InstanceId, id: TimerId) -> Timer {
        let key = TimerKey::Declared(id);
        if !self.events.timers.contains_key(&(part, key)) {
            let length = self.out.var("timeout", Domain::Integer, Storage::Temporary);
            let timer =
                self.add_timer(part, key, self.model.label(self.model.timers[id].element), length.into());
            self.events.timers.insert((part, key), Timer { length: Some(length), ..timer });
        }
        self.events.timers[&(part, key)].clone()
    }

    pub fn set_timeout(&mut self, part: InstanceId, id: TimerId, length: Expr) -> Block {
        if self.is_lockstep() {
            return self.set_countdown(part, id, length);
        }
        let timer = self.declared_timer(part, id);
        let given = timer.length.map(|var| Stmt::Assign(var, length));
        timer.cancel.into_iter().chain(given).chain(timer.start).collect()
    }

    pub(super) fn start_absolute_timers(&mut self, run: Runner<'_, 'm>) -> Block {
        let mut code = Block::new();
        for (id, _) in run.chart.transitions.iter() {
            for (position, trigger) in run.chart.drawn(id).triggers.iter().enumerate() {
                if matches!(trigger.event, Event::At(_)) {
                    code.extend(
                        self.trigger_timer(run, id, position).into_iter().flat_map(|timer| timer.start),
                    );
                }
            }
        }
        code
    }
}
