//! A machine's pass: at most one transition in each region.

use statewalk_ir::{Block, Expr, Stmt, Storage};
use statewalk_model::{Body, Event, Trigger};

use super::countdown::Key;
use crate::builder::{branch, is, set, when};
use crate::context::Lowering;
use crate::machine::{MachineVar, RegionIx, Runner, TransitionIx, VertexIx};
use crate::messages::Arrival;
use crate::rules;
use crate::script::{Mode, Scope};

impl<'m> Lowering<'m> {
    pub(super) fn pass(&mut self, run: Runner<'_, 'm>) -> Block {
        let mut code = Block::new();
        for state in run.chart.states() {
            for &transition in &run.chart.vertices[state].outgoing {
                let possible = self.may_fire(run, state, transition);
                self.cycle.may_fire.push(possible);
                if run.chart.scheduling.guards_at_start && run.chart.drawn(transition).guard.is_some() {
                    code.extend(self.read_guard_early(run, state, transition));
                }
            }
        }
        code.extend(self.pass_regions(run, None));
        self.afresh(code)
    }

    fn read_guard_early(&mut self, run: Runner<'_, 'm>, state: VertexIx, transition: TransitionIx) -> Block {
        let (is_active, guard) = (self.is_active(run, state), self.transition_guard(run, transition));
        let test = self.test_after(is_active, guard);
        let held = self.out.flag("guard at start", Storage::Temporary);
        self.cycle.early_guards.insert((run.part, transition), held);
        [test.prelude, vec![Stmt::Assign(held, test.holds)]].concat()
    }

    /// A region does not run once the state around it has been left.
    fn pass_regions(&mut self, run: Runner<'_, 'm>, owner: Option<VertexIx>) -> Block {
        let regions = run.chart.regions_of(owner);
        let left =
            owner.filter(|_| regions.len() > 1).map(|state| self.machine_var(run, MachineVar::Left(state)));
        let mut resets: Block = left.map(|left| set(left, 0)).into_iter().collect();
        let mut blocks = Vec::new();
        for &region in regions {
            resets.push(set(self.machine_var(run, MachineVar::Fired(region)), 0));
            let code = self.pass_region(run, region);
            blocks.push((Expr::TRUE, when(left.map_or(Expr::TRUE, |left| !Expr::Var(left)), code)));
        }
        [resets, self.across_regions(run, owner, blocks)].concat()
    }

    fn pass_region(&mut self, run: Runner<'_, 'm>, region: RegionIx) -> Block {
        let fired = self.machine_var(run, MachineVar::Fired(region));
        let code = self.for_active_state(run, region, |this, state| {
            let vertex = &run.chart.vertices[state];
            let take =
                |this: &mut Self, transition| [vec![set(fired, 1)], this.fire(run, transition)].concat();
            let own = this.select(
                run,
                &vertex.outgoing,
                fired,
                &|this, transition| this.is_triggered(run, transition),
                &take,
            );
            let own = this.out.shared(format!("{} leave", this.model.label(vertex.element)), own);
            if vertex.regions.is_empty() {
                return own;
            }
            let inner = this.pass_regions(run, Some(state));
            let inner_fired: Vec<Expr> = vertex
                .regions
                .iter()
                .map(|&each| this.machine_var(run, MachineVar::Fired(each)).into())
                .collect();
            match run.chart.scheduling.outer_first || this.options.outer_first {
                true => [own, when(is(fired, 0), inner)].concat(),
                false => [inner, branch(Expr::any(inner_fired), vec![set(fired, 1)], own)].concat(),
            }
        });
        self.out.shared(format!("{} region", self.part_name(run.part)), code)
    }

    /// A transition with no trigger is polled, as a change event is.
    fn is_triggered(&mut self, run: Runner<'_, 'm>, transition: TransitionIx) -> Expr {
        let triggers = &run.chart.drawn(transition).triggers;
        let each = triggers.iter().enumerate().map(|(position, trigger)| {
            let polled = self.polled(run, transition, position, trigger);
            polled.unwrap_or_else(|| {
                self.present_if(run.part, |arrival| self.trigger_matches(trigger, arrival))
            })
        });
        if triggers.is_empty() { Expr::TRUE } else { Expr::any(each.collect::<Vec<_>>()) }
    }

    /// `None` for a trigger that waits for a message.
    fn polled(
        &mut self,
        run: Runner<'_, 'm>,
        transition: TransitionIx,
        position: usize,
        trigger: &Trigger,
    ) -> Option<Expr> {
        Some(match &trigger.event {
            Event::Signal(_) | Event::Call(_) | Event::AnyReceive => return None,
            Event::Cycle => Expr::TRUE,
            Event::Timeout(timer) => self.timeout_due(run.part, *timer),
            Event::After(_) => is(self.countdown(run.part, Key::Trigger(transition, position)), 0),
            Event::Change(_) => self.polled_change(run, trigger).unwrap_or(Expr::FALSE),
            Event::At(_) | Event::Unspecified | Event::Unknown(_) => Expr::FALSE,
        })
    }

    fn polled_change(&mut self, run: Runner<'_, 'm>, trigger: &Trigger) -> Result<Expr, String> {
        let Event::Change(condition) = &trigger.event else { return Ok(Expr::FALSE) };
        let mut scope = Scope::new(run.part, trigger.element, Mode::Script);
        self.closed_condition(&mut scope, condition.parsed.as_ref()?)
    }

    fn may_fire(&mut self, run: Runner<'_, 'm>, state: VertexIx, transition: TransitionIx) -> Expr {
        let triggers = &run.chart.drawn(transition).triggers;
        let mut ways: Vec<Expr> = triggers.is_empty().then_some(Expr::TRUE).into_iter().collect();
        for (position, trigger) in triggers.iter().enumerate() {
            let from_outside = Expr::int(self.comes_from_outside(run.part, trigger).into());
            ways.push(self.polled(run, transition, position, trigger).unwrap_or(from_outside));
        }
        Expr::all([self.is_active(run, state), Expr::any(ways), self.guard_may_hold(run, transition)])
    }

    /// Whether the arrival could make any difference to its receiver's next pass.
    pub(super) fn listens_for(&mut self, arrival: &Arrival) -> Expr {
        let part = arrival.at.instance;
        let Some(chart) = self.actors[part].chart.clone() else { return Expr::FALSE };
        if self
            .facts
            .read_anywhere
            .items
            .iter()
            .any(|&(reader, message)| reader == part && self.is_a(arrival.message, message))
        {
            return Expr::TRUE;
        }
        let waits = |&state: &VertexIx| {
            let mut triggers =
                chart.vertices[state].outgoing.iter().flat_map(|&each| &chart.drawn(each).triggers);
            triggers.any(|trigger| self.trigger_matches(trigger, arrival))
        };
        let listening: Vec<VertexIx> = chart.states().filter(waits).collect();
        Expr::any(
            listening
                .into_iter()
                .map(|state| self.is_active(Runner { part, chart: &chart }, state))
                .collect::<Vec<_>>(),
        )
    }

    /// Follows the state's entry behaviour.
    pub fn start_state_in_lockstep(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Block {
        let mut code = self.unknown_events(run, state);
        for &transition in &run.chart.vertices[state].outgoing {
            for (position, trigger) in run.chart.drawn(transition).triggers.iter().enumerate() {
                match &trigger.event {
                    Event::After(duration) => {
                        let (prelude, length) = self.length_of(run.part, trigger.element, duration);
                        code.extend(prelude);
                        code.push(self.start_countdown(run.part, Key::Trigger(transition, position), length));
                    }
                    Event::At(_) => code.extend(self.outside_lockstep(
                        run.part,
                        trigger.element,
                        "an absolute time event",
                    )),
                    _ => code.extend(
                        self.polled_change(run, trigger)
                            .err()
                            .map(|why| self.unknown(run.part, trigger.element, why, None))
                            .unwrap_or_default(),
                    ),
                }
            }
        }
        let Some(drawn) = run.chart.state(state) else { return code };
        if !drawn.deferred.is_empty() {
            let message =
                "The lockstep reading defers nothing: an event that this state does not take is lost.";
            self.diagnose(rules::NOT_IN_LOCKSTEP, run.chart.vertices[state].element, message);
        }
        if let Some(behavior) = drawn.do_activity {
            code.extend(match self.model.behaviors[behavior].body {
                Body::Empty => self.run_behavior(run.part, Some(behavior), None),
                _ => self.outside_lockstep(run.part, self.model.behaviors[behavior].element, "a do-activity"),
            });
        }
        code
    }

    /// An `after` is read only while its state is active, so forgetting it merges equal states.
    pub fn stop_state_in_lockstep(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Block {
        let mut code = Block::new();
        for &transition in &run.chart.vertices[state].outgoing {
            for (position, trigger) in run.chart.drawn(transition).triggers.iter().enumerate() {
                if matches!(trigger.event, Event::After(_)) {
                    code.push(set(self.countdown(run.part, Key::Trigger(transition, position)), 0));
                }
            }
        }
        code
    }
}
