//! The `lockstep` reading: in each cycle the inputs are chosen, time advances, and every part makes one pass.

mod countdown;
mod inbox;
mod pass;

use rustc_hash::FxHashMap;
use statewalk_ir::{Block, Expr, Owner, Step, Stmt, Storage, VarId};
use statewalk_model::{BlockKind, InstanceId};

use crate::builder::{positive, set, when};
use crate::context::Lowering;
use crate::machine::{Runner, TransitionIx};
use crate::messages::Origin;
use crate::rules;
use crate::script::Test;

/// What the reading keeps while a system is lowered.
#[derive(Default)]
pub struct Cycle {
    /// By part and position among its arrivals.
    inboxes: FxHashMap<(InstanceId, usize), inbox::Inbox>,
    countdowns: Vec<(InstanceId, countdown::Key, VarId)>,
    /// Guards that were read at the start of the part's pass.
    early_guards: FxHashMap<(InstanceId, TransitionIx), VarId>,
    /// For each input, code that settles whether it is present, if that is left until a part asks.
    polls: Vec<Block>,
    /// Each part's pass, made once however often it is scheduled.
    passes: FxHashMap<InstanceId, Block>,
    /// When each transition could fire with nothing but an input or the passing of cycles.
    may_fire: Vec<Expr>,
}

impl Cycle {
    pub fn early_guard(&self, part: InstanceId, transition: TransitionIx) -> Option<Test> {
        self.early_guards.get(&(part, transition)).map(|&var| Test::plain(var.into()))
    }
}

impl<'m> Lowering<'m> {
    pub fn run_in_lockstep(&mut self) {
        self.declare_inboxes();
        let mut start = self.unknown_blocks();
        for part in self.active_parts() {
            start.extend(self.start_in_lockstep(part));
        }
        if self.holds_one_item_a_port() {
            start.extend(self.lose_undelivered());
        }
        self.out.system.start.extend(start);

        let inputs = self.choose_inputs();
        let passes = self.run_part(self.instances.root);
        let body = match self.holds_one_item_a_port() {
            true => [inputs, passes, self.count_down()].concat(),
            false => [inputs, self.count_down(), passes].concat(),
        };
        self.out.system.steps.alloc(Step {
            name: "cycle".to_owned(),
            owner: Owner::Part(0),
            guard: Expr::TRUE,
            wait: None,
            body,
        });

        if self.idle_inputs > 0 {
            self.out.map.environment +=
                &format!(" Inputs that nothing ever waits for ({}) are left out.", self.idle_inputs);
        }
        if !self.cycle.countdowns.is_empty() || self.options.cycle_micros.is_some() {
            let period = self.period();
            self.out.map.cycle_micros = Some(period);
            self.out.map.environment += &format!(" A cycle takes {} ms.", period as f64 / 1000.0);
        }
        let counting = self.cycle.countdowns.iter().map(|&(.., left)| positive(left));
        let busy: Vec<Expr> =
            counting.chain(self.undelivered()).chain(self.cycle.may_fire.iter().cloned()).collect();
        self.out.map.standstill = Some(!Expr::any(busy));
    }

    /// Whether this is Semantifyr's variant of the reading, which SysML v2 systems follow. A port holds
    /// one item, a trigger takes only its exact type, and timers count down after the passes.
    pub fn holds_one_item_a_port(&self) -> bool {
        self.is_lockstep() && self.is_sysml2()
    }

    pub fn is_sysml2(&self) -> bool {
        self.instances[self.instances.root].block.is_some_and(|root| self.model.sysml2_blocks.contains(&root))
    }

    fn start_in_lockstep(&mut self, part: InstanceId) -> Block {
        let Some(chart) = self.actors[part].chart.clone() else {
            let behavior = self.actors[part].behavior.map(|behavior| &self.model.behaviors[behavior]);
            let lasting =
                behavior.filter(|behavior| !matches!(behavior.body, statewalk_model::Body::Unknown(_)));
            return lasting
                .map(|behavior| {
                    self.outside_lockstep(part, behavior.element, "an activity as a part's behaviour")
                })
                .unwrap_or_default();
        };
        let run = Runner { part, chart: &chart };
        self.machine_var(run, crate::machine::MachineVar::Terminated);
        let finished = self.machine_finished(run);
        self.out.map.finished.push((self.lifeline(part), finished));
        self.start_machine(part)
    }

    fn outside_lockstep(
        &mut self,
        part: InstanceId,
        element: statewalk_model::ElementId,
        what: &str,
    ) -> Block {
        let reason = format!("the lockstep reading has no meaning for {what}");
        self.diagnose(
            rules::NOT_IN_LOCKSTEP,
            element,
            format!("The lockstep reading has no meaning for {what}."),
        );
        self.unknown(part, element, reason, None)
    }

    fn kind_of(&self, part: InstanceId) -> &'m BlockKind {
        self.instances[part].block.map_or(&BlockKind::Block, |block| &self.model.blocks[block].kind)
    }

    fn choose_inputs(&mut self) -> Block {
        let sends: Vec<Block> = (0..self.inputs.len()).map(|input| self.send_input(input)).collect();
        let (description, silence) = match self.kind_of(self.instances.root) {
            _ if self.holds_one_item_a_port() => return self.one_on_each_port(sends),
            BlockKind::Synchronous | BlockKind::Cascade(_) => return self.any_set_of(sends),
            // An input that nothing listens to does what none would, and makes a worse trace.
            BlockKind::Adapter if self.options.inputs.is_none() && self.idle_inputs == 0 => {
                let unheard: Vec<Expr> = (0..sends.len()).map(|input| self.is_unheard(input)).collect();
                (
                    "Exactly one input in each cycle; one that nothing listens to is shown as none.",
                    Expr::any(unheard),
                )
            }
            _ => ("At most one input in each cycle.", Expr::TRUE),
        };
        self.out.map.environment = description.to_owned();
        let sends = sends.into_iter().map(|send| (Expr::TRUE, send));
        self.out.choose([(silence, Block::new())].into_iter().chain(sends).collect())
    }

    fn one_on_each_port(&mut self, sends: Vec<Block>) -> Block {
        self.out.map.environment = "One input or none on each port in each cycle.".to_owned();
        let mut ports: Vec<(&str, Vec<(Expr, Block)>)> = Vec::new();
        for (input, send) in self.inputs.iter().zip(sends) {
            match ports.iter_mut().find(|(place, _)| *place == input.place) {
                Some((_, ways)) => ways.push((Expr::TRUE, send)),
                None => ports.push((&input.place, vec![(Expr::TRUE, Block::new()), (Expr::TRUE, send)])),
            }
        }
        ports.into_iter().flat_map(|(_, ways)| self.out.choose(ways)).collect()
    }

    /// Choosing each input only when a part asks for it spares the sets that no part could tell apart.
    fn any_set_of(&mut self, sends: Vec<Block>) -> Block {
        self.out.map.environment = "Any set of inputs in each cycle.".to_owned();
        let mut code = Block::new();
        for (input, send) in sends.into_iter().enumerate() {
            let settled = self.out.flag("input settled", Storage::Temporary);
            let choice = self.out.choose(vec![(Expr::TRUE, Block::new()), (Expr::TRUE, send)]);
            let poll =
                self.out.shared("input", when(!Expr::Var(settled), [vec![set(settled, 1)], choice].concat()));
            if self.matters_unasked(input) {
                code.extend(poll.iter().cloned());
            }
            self.cycle.polls.push(poll);
        }
        code
    }

    fn matters_unasked(&self, input: usize) -> bool {
        let message = self.inputs[input].message;
        self.facts.observed.contains(&self.message_name(message)) || self.is_persistent(message)
    }

    fn is_unheard(&mut self, input: usize) -> Expr {
        if self.is_persistent(self.inputs[input].message) {
            return Expr::FALSE;
        }
        let heard: Vec<Expr> =
            self.arrivals_of(input).iter().map(|arrival| self.listens_for(arrival)).collect();
        !Expr::any(heard)
    }

    /// The part's own parts, then its machine.
    fn run_part(&mut self, part: InstanceId) -> Block {
        if let Some(code) = self.cycle.passes.get(&part) {
            return code.clone();
        }
        let children = match self.kind_of(part) {
            BlockKind::Cascade(order) => {
                order.iter().flat_map(|&each| self.instances.of_part(self.model, part, each)).collect()
            }
            _ => self.instances[part].children.clone(),
        };
        let mut code = self.latch(part);
        code.extend(children.into_iter().flat_map(|child| self.run_part(child)).collect::<Vec<Stmt>>());
        if let Some(chart) = self.actors[part].chart.clone() {
            for arrival in self.actors[part].arrivals.clone() {
                if let Origin::Input(input) = arrival.origin
                    && let Some(poll) = self.cycle.polls.get(input).cloned()
                {
                    code.extend(when(self.listens_for(&arrival), poll));
                }
            }
            code.extend(self.open_inboxes(part));
            code.extend(self.pass(Runner { part, chart: &chart }));
        }
        let code = self.out.shared(format!("{} pass", self.part_name(part)), code);
        self.cycle.passes.insert(part, code.clone());
        code
    }
}
