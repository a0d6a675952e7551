//! The `uml` reading: each part takes one event at a time from its pool and runs to completion.

mod changes;
mod dispatch;
mod pool;
mod states;
mod timers;

use la_arena::ArenaMap;
use rustc_hash::FxHashMap;
use statewalk_ir::{Block, Expr, Owner, Step, Stmt, Storage, Wait};
use statewalk_model::{Body, InstanceId, Trigger};

pub use self::timers::Window;
use crate::activity::Running;
use crate::builder::{is, less, positive, range, set, when};
use crate::context::Lowering;
use crate::machine::{Runner, VertexIx};
use crate::script::excerpt;
use crate::{ENVIRONMENT, Meaning};

/// What the reading keeps while a system is lowered.
#[derive(Default)]
pub struct Events<'m> {
    pools: ArenaMap<InstanceId, pool::Pool>,
    watchers: Vec<changes::Watcher>,
    timers: FxHashMap<(InstanceId, timers::TimerKey), timers::Timer>,
    activities: FxHashMap<(InstanceId, VertexIx), Running>,
    /// Accept actions that take events from a pool.
    pub accepts: Vec<Accept<'m>>,
    /// The parts' own moves, which become steps once every trigger is known.
    moves: Vec<Move>,
    /// What the parts wait for, each with when it would be taken.
    listeners: Vec<(InstanceId, &'m Trigger, Expr)>,
}

pub struct Accept<'m> {
    pub part: InstanceId,
    pub trigger: &'m Trigger,
    pub waiting: Expr,
    pub take: Block,
}

pub struct Move {
    pub part: InstanceId,
    pub name: String,
    pub guard: Expr,
    pub wait: Option<Wait>,
    pub body: Block,
    /// Whether it can change which events are deferred.
    pub changes_listeners: bool,
}

impl<'m> Lowering<'m> {
    pub fn run_to_completion(&mut self) {
        let parts = self.active_parts();
        parts.iter().for_each(|&part| self.declare_pool(part));
        let mut start = self.unknown_blocks();
        start.extend(self.declare_watchers());
        let starts: Vec<(Expr, Block)> =
            parts.iter().map(|&part| (Expr::TRUE, self.start_part(part))).collect();
        let starts = self.out.in_any_order(starts, None);
        start.extend(self.watched(starts));
        self.out.system.start.extend(start);

        // Do-activities add accept actions, which dispatching must know of.
        for &part in &parts {
            if let Some(chart) = self.actors[part].chart.clone() {
                chart
                    .states()
                    .for_each(|state| drop(self.do_activity(Runner { part, chart: &chart }, state)));
            }
        }
        let mut recalls = FxHashMap::default();
        for &part in &parts {
            let dispatch = self.dispatch(part);
            self.events.moves.push(dispatch);
            recalls.insert(part, self.recall_deferred(part));
        }
        let mut moves = std::mem::take(&mut self.events.moves);
        for each in &mut moves {
            each.body = self.watched(std::mem::take(&mut each.body));
            each.body.extend(recalls[&each.part].iter().filter(|_| each.changes_listeners).cloned());
        }
        parts.iter().for_each(|&part| self.seal_pool(part));
        self.add_steps(moves);
    }

    pub fn add_move(&mut self, own: Move) {
        self.events.moves.push(own);
    }

    fn start_part(&mut self, part: InstanceId) -> Block {
        let Some(behavior) = self.actors[part].behavior else { return Block::new() };
        let (code, finished) = match (self.actors[part].chart.clone(), &self.model.behaviors[behavior].body) {
            (Some(chart), _) => {
                let run = Runner { part, chart: &chart };
                self.machine_var(run, crate::machine::MachineVar::Terminated);
                (
                    [self.start_absolute_timers(run), self.start_machine(part)].concat(),
                    self.machine_finished(run),
                )
            }
            (None, Body::Unknown(_)) => (Block::new(), Expr::TRUE),
            (None, _) => {
                let doing = self.out.flag(format!("{} doing", self.part_name(part)), Storage::State);
                (self.run_beside(part, behavior, doing, Block::new()).start, !Expr::Var(doing))
            }
        };
        self.out.map.finished.push((self.lifeline(part), finished));
        code
    }

    fn add_steps(&mut self, moves: Vec<Move>) {
        let at_rest =
            Expr::all(moves.iter().filter(|each| each.wait.is_none()).map(|each| !each.guard.clone()));
        let pending = self.options.inputs_pending.max(1);
        let burst =
            (pending > 1).then(|| self.out.var("inputs pending", range(pending as usize), Storage::State));
        let end_burst = burst.map(|burst| when(at_rest.clone(), vec![set(burst, 0)])).unwrap_or_default();
        let end_burst = self.out.shared("end of burst", end_burst);
        for Move { part, name, guard, wait, mut body, .. } in moves {
            body.extend(end_burst.iter().cloned());
            let name = format!("{} {name}", self.part_name(part));
            self.out.system.steps.alloc(Step {
                name,
                owner: Owner::Part(self.lifeline(part) as u32),
                guard,
                wait,
                body,
            });
        }

        let mut inputs: Vec<Block> = (0..self.inputs.len()).map(|input| self.send_input(input)).collect();
        inputs.extend(self.changes_left_to_environment());
        if !inputs.is_empty() {
            let mut body = self.out.choose(inputs.into_iter().map(|input| (Expr::TRUE, input)).collect());
            let mut guard = at_rest.clone();
            if let Some(burst) = burst {
                body.push(Stmt::Assign(burst, Expr::Var(burst).plus(1)));
                let has_room = less(burst.into(), Expr::int(pending.into()));
                guard = Expr::any([Expr::all([is(burst, 0), guard]), Expr::all([positive(burst), has_room])]);
            }
            self.out.system.steps.alloc(Step {
                name: "input".to_owned(),
                owner: Owner::Environment,
                guard,
                wait: None,
                body,
            });
        }
        self.out.map.environment = match pending {
            1 => "One input at a time, whenever the system is at rest, or none for ever.".to_owned(),
            _ => format!(
                "Up to {pending} inputs in a burst that begins when the system is at rest, or none for ever."
            ),
        };

        let timers_idle = self.out.system.clocks.values().map(|clock| !clock.running.clone());
        let is_deaf =
            self.events.listeners.iter().filter(|(part, trigger, _)| self.comes_from_outside(*part, trigger));
        let still = [at_rest.clone()]
            .into_iter()
            .chain(timers_idle)
            .chain(is_deaf.map(|(_, _, taken)| !taken.clone()));
        self.out.map.standstill = Some(Expr::all(still));
        self.out.system.at_rest = Some(at_rest);
    }

    /// Whether the environment can bring about the trigger's event.
    pub fn comes_from_outside(&self, part: InstanceId, trigger: &Trigger) -> bool {
        let from_inputs = self.actors[part]
            .arrivals
            .iter()
            .filter(|each| matches!(each.origin, crate::messages::Origin::Input(_)));
        from_inputs.into_iter().any(|arrival| self.trigger_matches(trigger, arrival))
            || self.is_left_to_environment(part, trigger)
    }

    fn environment_note(&mut self, part: InstanceId, event: &str) -> Stmt {
        self.out.note(Meaning::Send {
            from: ENVIRONMENT,
            to: self.lifeline(part),
            signal: excerpt(event),
            arguments: Vec::new(),
        })
    }
}
