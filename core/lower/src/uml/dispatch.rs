//! One run-to-completion step: take an event, select transitions for it in every region, fire them.

use statewalk_ir::{Block, Expr, Stmt, Storage, VarId};
use statewalk_model::{Event, Guard, InstanceId, Trigger};

use super::Move;
use super::pool::EventKind;
use crate::builder::{branch, is, less, positive, range, set, switch, when};
use crate::context::Lowering;
use crate::machine::{MachineVar, RegionIx, Runner, TransitionIx, VertexIx};
use crate::messages::{Arrival, Origin};
use crate::{Fate, Meaning};

/// What a region does about the event: nothing (zero), one of these, or a transition of its own.
const DEFERS: i64 = 1;
const FIRES_WITHIN: i64 = 2;

fn selection_code(transition: TransitionIx) -> i64 {
    FIRES_WITHIN + 1 + i64::from(u32::from(transition.into_raw()))
}

fn fires(selected: VarId) -> Expr {
    less(Expr::int(DEFERS), selected.into())
}

impl<'m> Lowering<'m> {
    pub(super) fn dispatch(&mut self, part: InstanceId) -> Move {
        let (mut select, mut machine_fires, mut deferred, mut fire) =
            (Block::new(), Expr::FALSE, Expr::FALSE, Block::new());
        let chart = self.actors[part].chart.clone();
        if let Some(chart) = &chart {
            let run = Runner { part, chart };
            select = chart.top.iter().flat_map(|&region| self.select_in(run, region)).collect();
            (machine_fires, deferred) = self.outcome_of(run, None);
            fire = self.fire_within(run, None);
        }
        if !self.defers_anything(part) {
            deferred = Expr::FALSE;
        }
        let (taken, take) = self.offer_to_accepts(part, machine_fires, fire, &mut select);

        let pool = &self.events.pools[part];
        let (queue, completions, current, held) = (pool.queue, pool.completions, pool.current, pool.held);
        let can_complete = pool.kinds.iter().any(|(kind, _)| matches!(kind, EventKind::Completion(_)));
        let completes = if can_complete { positive(Expr::Len(completions)) } else { Expr::FALSE };
        let index = if deferred == Expr::FALSE { Expr::int(0) } else { held.into() };
        let look_at_completion = vec![Stmt::Assign(current, Expr::Item(completions, Box::new(Expr::int(0))))];
        let look = branch(completes.clone(), look_at_completion, self.look_at(part, &index));
        let remove = branch(
            completes.clone(),
            vec![Stmt::Remove(completions, Expr::int(0))],
            self.remove_at(part, &index),
        );

        let recall = if deferred == Expr::FALSE { Block::new() } else { self.recall_deferred(part) };
        let on_taken = [self.receipt(part, Fate::Taken), remove.clone(), take, recall].concat();
        let on_deferred =
            [self.receipt(part, Fate::Deferred), vec![Stmt::Assign(held, Expr::Var(held).plus(1))]].concat();
        let on_dropped = [self.receipt(part, Fate::Dropped), remove].concat();
        let body =
            [look, select, branch(taken, on_taken, branch(deferred, on_deferred, on_dropped))].concat();
        let guard = Expr::any([completes, less(index, Expr::Len(queue))]);
        Move { part, name: "dispatch".to_owned(), guard, wait: None, body, changes_listeners: false }
    }

    /// Lets waiting accept actions compete with the machine. Returns whether anything takes the event, and its code.
    fn offer_to_accepts(
        &mut self,
        part: InstanceId,
        machine_fires: Expr,
        fire: Block,
        select: &mut Block,
    ) -> (Expr, Block) {
        let (own, others) =
            std::mem::take(&mut self.events.accepts).into_iter().partition(|accept| accept.part == part);
        self.events.accepts = others;
        let mut takers = vec![(machine_fires, fire)];
        for super::Accept { trigger, waiting, take, .. } in Vec::into_iter(own) {
            let codes = self.trigger_codes(part, trigger);
            takers.push((Expr::all([self.is_current(part, &codes), waiting.clone()]), take));
            self.events.listeners.push((part, trigger, waiting));
        }
        if takers.len() == 1 {
            return takers.remove(0);
        }
        let taker =
            self.out.var(format!("{} taker", self.part_name(part)), range(takers.len()), Storage::Temporary);
        let offers =
            (1..).zip(&takers).map(|(code, (wants, _))| (wants.clone(), vec![set(taker, code)])).collect();
        select.extend(self.out.choose(offers));
        (positive(taker), switch(taker, (1..).zip(takers.into_iter().map(|(_, take)| take))))
    }

    fn receipt(&mut self, part: InstanceId, fate: Fate) -> Block {
        let (lifeline, current) = (self.lifeline(part), self.events.pools[part].current);
        let kinds = self.events.pools[part].kinds.clone();
        let cases: Vec<(i64, Block)> = (0..)
            .zip(kinds)
            .map(|(code, (kind, event))| {
                let signal = if let EventKind::Message(message, _) = kind {
                    Some(self.message_element(message))
                } else {
                    None
                };
                (code, vec![self.out.note(Meaning::Receive { part: lifeline, event, signal, fate })])
            })
            .collect();
        switch(current, cases)
    }

    fn is_current(&self, part: InstanceId, codes: &[i64]) -> Expr {
        Expr::any(codes.iter().map(|&code| is(self.events.pools[part].current, code)))
    }

    /// The codes of the messages and changes that a trigger waits for.
    fn trigger_codes(&mut self, part: InstanceId, trigger: &'m Trigger) -> Vec<i64> {
        if let Event::Change(condition) = &trigger.event {
            return self.change_code(part, trigger.element, condition).into_iter().collect();
        }
        let matches = |kind: &EventKind| match kind {
            EventKind::Message(message, at) => self.trigger_matches(
                trigger,
                &Arrival { at: at.clone(), message: *message, origin: Origin::Part(None) },
            ),
            _ => false,
        };
        (0..)
            .zip(&self.events.pools[part].kinds)
            .filter(|(_, (kind, _))| matches(kind))
            .map(|(code, _)| code)
            .collect()
    }

    fn transition_codes(&mut self, run: Runner<'_, 'm>, transition: TransitionIx) -> Vec<i64> {
        let (drawn, source) = (run.chart.drawn(transition), run.chart.transitions[transition].source);
        let mut codes = Vec::new();
        if self.fires_on_completion(run, transition) {
            codes.extend(self.completion_code(run, source));
        }
        for (position, trigger) in drawn.triggers.iter().enumerate() {
            codes.extend(self.trigger_timer(run, transition, position).map(|timer| timer.code));
            match (&trigger.event, &drawn.guard) {
                (Event::Cycle, Some(Guard::Condition(guard))) => {
                    codes.extend(self.change_code(run.part, drawn.element, guard))
                }
                (Event::AnyReceive, _) => {
                    let beside = run.chart.vertices[source]
                        .outgoing
                        .iter()
                        .flat_map(|&each| &run.chart.drawn(each).triggers);
                    let named = beside.filter(|other| !matches!(other.event, Event::AnyReceive));
                    let named: Vec<i64> =
                        named.flat_map(|other| self.trigger_codes(run.part, other)).collect();
                    codes.extend(
                        self.trigger_codes(run.part, trigger)
                            .into_iter()
                            .filter(|code| !named.contains(code)),
                    );
                }
                _ => codes.extend(self.trigger_codes(run.part, trigger)),
            }
        }
        codes
    }

    fn deferred_codes(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Vec<i64> {
        let deferred = run.chart.state(state).into_iter().flat_map(|drawn| &drawn.deferred);
        deferred.flat_map(|trigger| self.trigger_codes(run.part, trigger)).collect()
    }

    fn defers_anything(&mut self, part: InstanceId) -> bool {
        let Some(chart) = self.actors[part].chart.clone() else { return false };
        chart.states().any(|state| !self.deferred_codes(Runner { part, chart: &chart }, state).is_empty())
    }

    /// Whether any region of the state, or of the machine, fires; and whether any defers.
    fn outcome_of(&mut self, run: Runner<'_, 'm>, owner: Option<VertexIx>) -> (Expr, Expr) {
        let selected: Vec<VarId> = run
            .chart
            .regions_of(owner)
            .iter()
            .map(|&region| self.machine_var(run, MachineVar::Selected(region)))
            .collect();
        (
            Expr::any(selected.iter().map(|&var| fires(var))),
            Expr::any(selected.iter().map(|&var| is(var, DEFERS))),
        )
    }

    /// Inner states come first, whether they take the event or defer it.
    fn select_in(&mut self, run: Runner<'_, 'm>, region: RegionIx) -> Block {
        let selected = self.machine_var(run, MachineVar::Selected(region));
        let code = self.for_active_state(run, region, |this, state| {
            let vertex = &run.chart.vertices[state];
            let mut code: Block =
                vertex.regions.iter().flat_map(|&inner| this.select_in(run, inner)).collect();
            code.extend(this.settle_conflicts(run, state));
            let triggered = |this: &mut Self, transition| {
                let codes = this.transition_codes(run, transition);
                this.is_current(run.part, &codes)
            };
            let mut own = this.select(run, &vertex.outgoing, selected, &triggered, &|_, each| {
                vec![set(selected, selection_code(each))]
            });
            let deferred = this.deferred_codes(run, state);
            if !deferred.is_empty() {
                own.extend(when(
                    Expr::all([is(selected, 0), this.is_current(run.part, &deferred)]),
                    vec![set(selected, DEFERS)],
                ));
            }
            for &transition in &vertex.outgoing {
                let taken = Expr::all([this.is_active(run, state), this.guard_may_hold(run, transition)]);
                this.events.listeners.extend(
                    run.chart
                        .drawn(transition)
                        .triggers
                        .iter()
                        .map(|trigger| (run.part, trigger, taken.clone())),
                );
            }
            let (inner_fires, inner_defers) = this.outcome_of(run, Some(state));
            let own = branch(inner_defers, vec![set(selected, DEFERS)], own);
            [code, branch(inner_fires, vec![set(selected, FIRES_WITHIN)], own)].concat()
        });
        self.out.shared(format!("{} select", self.part_name(run.part)), code)
    }

    /// A transition that leaves an orthogonal state conflicts with those of its other regions: either
    /// one such fires alone, or all those that stay do.
    fn settle_conflicts(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Block {
        let regions = &run.chart.vertices[state].regions;
        if regions.len() < 2 {
            return Block::new();
        }
        let selected: Vec<VarId> =
            regions.iter().map(|&region| self.machine_var(run, MachineVar::Selected(region))).collect();
        let leaves: Vec<Expr> =
            regions.iter().map(|&region| self.selection_leaves(run, region, state)).collect();
        let mut branches = Vec::new();
        let mut drop_leavers = Block::new();
        for (&own, leaves) in selected.iter().zip(&leaves).filter(|(_, leaves)| **leaves != Expr::FALSE) {
            branches.push((
                leaves.clone(),
                selected.iter().filter(|&&other| other != own).map(|&other| set(other, 0)).collect(),
            ));
            drop_leavers.extend(when(leaves.clone(), vec![set(own, 0)]));
        }
        if branches.is_empty() {
            return Block::new();
        }
        let stays =
            selected.iter().zip(&leaves).map(|(&own, leaves)| Expr::all([fires(own), !leaves.clone()]));
        // A region that could have stayed must not sit out while the others fire.
        let may_sit_out = regions.iter().zip(&leaves).filter(|(_, leaves)| **leaves != Expr::FALSE).map(
            |(&region, leaves)| {
                Expr::any([!leaves.clone(), !Expr::Var(self.machine_var(run, MachineVar::CouldStay(region)))])
            },
        );
        branches.push((Expr::all([Expr::any(stays)].into_iter().chain(may_sit_out)), drop_leavers));
        let firing: Vec<Expr> = selected.iter().map(|&own| fires(own)).collect();
        let conflict = self.out.note(Meaning::Conflict {
            part: self.lifeline(run.part),
            vertex: run.chart.vertices[state].element,
        });
        when(
            Expr::all([crate::builder::several(&firing), Expr::any(leaves)]),
            [vec![conflict], self.out.choose(branches)].concat(),
        )
    }

    fn selection_leaves(&mut self, run: Runner<'_, 'm>, region: RegionIx, state: VertexIx) -> Expr {
        let selected = self.machine_var(run, MachineVar::Selected(region));
        let (mut own, mut within) = (Vec::new(), Vec::new());
        for source in run.chart.states_in(region) {
            let vertex = &run.chart.vertices[source];
            let leaving = vertex.outgoing.iter().filter(|&&each| run.chart.surely_leaves(each, state));
            own.extend(leaving.map(|&each| is(selected, selection_code(each))));
            within.extend(vertex.regions.iter().map(|&inner| self.selection_leaves(run, inner, state)));
        }
        let within = Expr::any(within);
        own.extend((within != Expr::FALSE).then(|| Expr::all([is(selected, FIRES_WITHIN), within])));
        Expr::any(own)
    }

    fn fire_within(&mut self, run: Runner<'_, 'm>, owner: Option<VertexIx>) -> Block {
        let regions = run.chart.regions_of(owner);
        let blocks = regions.iter().map(|&region| {
            let selected = self.machine_var(run, MachineVar::Selected(region));
            let mut cases = vec![(
                FIRES_WITHIN,
                self.for_active_state(run, region, |this, state| this.fire_within(run, Some(state))),
            )];
            for transition in run
                .chart
                .states_in(region)
                .flat_map(|state| run.chart.vertices[state].outgoing.iter().copied())
            {
                cases.push((selection_code(transition), self.fire(run, transition)));
            }
            let code = self.out.shared(format!("{} fire", self.part_name(run.part)), switch(selected, cases));
            (if regions.len() > 1 { fires(selected) } else { Expr::TRUE }, code)
        });
        let blocks = blocks.collect();
        self.across_regions(run, owner, blocks)
    }

    /// Offers the deferred events again, but for the first few that plainly must go on waiting.
    pub(super) fn recall_deferred(&mut self, part: InstanceId) -> Block {
        let Some(chart) = self.actors[part].chart.clone().filter(|_| self.defers_anything(part)) else {
            return Block::new();
        };
        let run = Runner { part, chart: &chart };
        let mut deferring = vec![Vec::new(); self.events.pools[part].kinds.len()];
        for state in chart.states() {
            for code in self.deferred_codes(run, state) {
                deferring[code as usize].push(self.is_active(run, state));
            }
        }
        let mut wanting = vec![Vec::new(); deferring.len()];
        for (_, trigger, taken) in
            self.events.listeners.clone().into_iter().filter(|(owner, ..)| *owner == part)
        {
            self.trigger_codes(part, trigger)
                .into_iter()
                .for_each(|code| wanting[code as usize].push(taken.clone()));
        }
        let pool = &self.events.pools[part];
        let (queue, held) = (pool.queue, pool.held);
        let waits =
            (0..).zip(deferring.into_iter().zip(wanting)).filter(|(_, (deferring, _))| !deferring.is_empty());
        let waits = waits.map(|(code, (deferring, wanting))| {
            Expr::all([
                Expr::Item(queue, Box::new(held.into())).equals(code),
                Expr::any(deferring),
                !Expr::any(wanting),
            ])
        });
        let skipping = Expr::all([less(held.into(), Expr::Len(queue)), Expr::any(waits)]);
        let skip = self.bounded_loop(
            part,
            chart.element,
            skipping,
            vec![Stmt::Assign(held, Expr::Var(held).plus(1))],
        );
        self.out.shared(format!("{} recall", self.part_name(part)), vec![set(held, 0), skip])
    }
}
