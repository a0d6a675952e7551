//! Choosing among the transitions out of one vertex.

use statewalk_ir::{Block, Expr, Stmt, VarId};
use statewalk_model::Guard;

use super::chart::{Kind, Region};
use super::{MachineVar, Piece, Runner, TransitionIx, VertexIx};
use crate::Meaning;
use crate::builder::{is, positive, set, several, when};
use crate::context::Lowering;
use crate::messages::awaited_message;
use crate::script::{Carried, Mode, Scope, Test};

impl<'m> Lowering<'m> {
    /// Runs `take` for any one enabled transition of the highest priority; `else` comes last.
    /// `taken` is zero at the outset, and `take` must make it something else.
    pub fn select(
        &mut self,
        run: Runner<'_, 'm>,
        transitions: &[TransitionIx],
        taken: VarId,
        triggered: &dyn Fn(&mut Self, TransitionIx) -> Expr,
        take: &dyn Fn(&mut Self, TransitionIx) -> Block,
    ) -> Block {
        let rank = |&each: &TransitionIx| {
            let drawn = run.chart.drawn(each);
            let is_any = drawn
                .triggers
                .iter()
                .any(|trigger| matches!(trigger.event, statewalk_model::Event::AnyReceive));
            (matches!(drawn.guard, Some(Guard::Else)), is_any, std::cmp::Reverse(drawn.priority))
        };
        let mut ranked = transitions.to_vec();
        // The order within a rank matters only to a simulation, which takes the first that is enabled.
        ranked.sort_by_key(|each| (rank(each), run.chart.drawn(*each).guard.is_none()));
        let mut code = Block::new();
        for (position, tier) in ranked.chunk_by(|left, right| rank(left) == rank(right)).enumerate() {
            let mut choice = Block::new();
            let mut branches = Vec::new();
            let mut rivals = Vec::new();
            for &transition in tier {
                let trigger = triggered(self, transition);
                let Test { prelude, holds } = self.enabled(run, transition, trigger.clone());
                // Two guards that the environment decides may always both hold, which says nothing.
                if !self.decides(&prelude) {
                    rivals.push((trigger, holds.clone()));
                }
                choice.extend(prelude);
                if !self.is_lockstep() {
                    choice.extend(when(holds.clone(), self.note_staying(run, transition)));
                }
                branches.push((holds, take(self, transition)));
            }
            choice.extend(self.note_conflict(run, tier[0], rivals));
            choice.extend(self.out.choose(branches));
            code.extend(if position == 0 { choice } else { when(is(taken, 0), choice) });
        }
        code
    }

    /// Records, for each orthogonal state that another transition of the same region leaves, that this one does not.
    fn note_staying(&mut self, run: Runner<'_, 'm>, transition: TransitionIx) -> Block {
        let chart = run.chart;
        let source = chart.transitions[transition].source;
        let around = chart
            .ancestry(source)
            .filter(|_| chart.is_state(source))
            .map(|inner| chart.vertices[inner].region);
        let stays = |&region: &super::RegionIx| {
            let Region { owner, has_way_out, .. } = chart.regions[region];
            has_way_out && owner.is_some_and(|state| !chart.surely_leaves(transition, state))
        };
        around
            .filter(stays)
            .map(|region| set(self.machine_var(run, MachineVar::CouldStay(region)), 1))
            .collect()
    }

    fn note_conflict(&mut self, run: Runner<'_, 'm>, one: TransitionIx, rivals: Vec<(Expr, Expr)>) -> Block {
        let may_coincide = |index: usize| {
            let others = rivals.iter().enumerate().filter(|&(other, _)| other != index);
            others.into_iter().any(|(_, (trigger, _))| !exclusive(trigger, &rivals[index].0))
        };
        let enabled: Vec<Expr> = (0..rivals.len())
            .filter(|&index| may_coincide(index))
            .map(|index| rivals[index].1.clone())
            .collect();
        if enabled.is_empty() {
            return Block::new();
        }
        let vertex = run.chart.vertices[run.chart.transitions[one].source].element;
        when(
            several(&enabled),
            vec![self.out.note(Meaning::Conflict { part: self.lifeline(run.part), vertex })],
        )
    }

    /// Whether the trigger and guard hold, and there is a way through the junctions ahead.
    fn enabled(&mut self, run: Runner<'_, 'm>, id: TransitionIx, trigger: Expr) -> Test {
        let guard = self.cycle.early_guard(run.part, id).unwrap_or_else(|| self.transition_guard(run, id));
        let own = self.test_after(trigger, guard);
        let transition = &run.chart.transitions[id];
        let plans_ahead = matches!(
            run.chart.vertices[transition.source].kind,
            Kind::State | Kind::Junction | Kind::ExitPoint(_)
        );
        let Some(junction) = transition.target.filter(|&target| plans_ahead && self.is_planned(run, target))
        else {
            return own;
        };
        let passes = Test {
            prelude: self.plan(run, junction),
            holds: positive(self.machine_var(run, MachineVar::Way(junction))),
        };
        let onward = self.test_after(own.holds, passes);
        Test { prelude: [own.prelude, onward.prelude].concat(), holds: onward.holds }
    }

    pub fn transition_guard(&mut self, run: Runner<'_, 'm>, id: TransitionIx) -> Test {
        let drawn = run.chart.drawn(id);
        let Some(Guard::Condition(guard)) = &drawn.guard else { return Test::plain(Expr::TRUE) };
        let mut scope = Scope::new(run.part, drawn.element, Mode::Guard);
        scope.carried = self.carried_by(run, &[id]);
        let mut test = self.guard(&mut scope, guard);
        if test.prelude.is_empty() && !test.is_plain() {
            test.prelude.push(self.action_note(&scope, ""));
        }
        test
    }

    /// Whether the guard may hold, in a form that can be read between steps.
    pub fn guard_may_hold(&mut self, run: Runner<'_, 'm>, id: TransitionIx) -> Expr {
        let test = self.transition_guard(run, id);
        let reads_arguments =
            self.carried_by(run, &[id]).is_some_and(|carried| !self.fields(carried.message).is_empty());
        let mut is_lasting = true;
        test.holds.for_each_var(|var| {
            is_lasting &= self.out.system.vars[var].storage != statewalk_ir::Storage::Temporary
        });
        if test.is_plain() && is_lasting && !(reads_arguments && self.is_lockstep()) {
            test.holds
        } else {
            Expr::TRUE
        }
    }

    /// Whether the way on from this pseudostate is settled before the transition into it fires.
    pub(super) fn is_planned(&self, run: Runner<'_, 'm>, vertex: VertexIx) -> bool {
        let vertex = &run.chart.vertices[vertex];
        vertex.kind == Kind::Junction || (matches!(vertex.kind, Kind::ExitPoint(_)) && !vertex.is_cyclic)
    }

    /// Settles the way on from a pseudostate, which is zero if there is none.
    pub(super) fn plan(&mut self, run: Runner<'_, 'm>, vertex: VertexIx) -> Block {
        self.piece(run, Piece::Plan(vertex), |this| {
            let way = this.machine_var(run, MachineVar::Way(vertex));
            let outgoing = &run.chart.vertices[vertex].outgoing;
            let code_of =
                |each| (1..).zip(outgoing).find(|&(_, &other)| other == each).map_or(0, |(code, _)| code);
            let choice =
                this.select(run, outgoing, way, &|_, _| Expr::TRUE, &|_, each| vec![set(way, code_of(each))]);
            [vec![set(way, 0)], choice].concat()
        })
    }

    /// The message that triggers every path through these transitions, if there is just one.
    pub fn carried_by(&self, run: Runner<'_, 'm>, transitions: &[TransitionIx]) -> Option<Carried> {
        let origins: Vec<_> = transitions
            .iter()
            .flat_map(|&each| run.chart.origins(each))
            .map(|each| run.chart.drawn(each))
            .collect();
        let triggers: Vec<_> = origins.iter().flat_map(|origin| &origin.triggers).collect();
        let message = awaited_message(triggers.first()?)?;
        let is_always = origins.iter().all(|origin| !origin.triggers.is_empty())
            && triggers.iter().all(|trigger| awaited_message(trigger) == Some(message));
        let through_any = triggers.iter().any(|trigger| trigger.ports.is_empty());
        let ports =
            triggers.iter().flat_map(|trigger| trigger.ports.clone()).filter(|_| !through_any).collect();
        is_always.then_some(Carried { message, ports })
    }

    /// Whether the code may ask the environment to decide a guard.
    pub fn decides(&self, prelude: &[Stmt]) -> bool {
        let is_decision = |stmt: &Stmt| matches!(stmt, Stmt::Note(note, _) if matches!(self.out.map.meaning(*note), Meaning::Decision { .. }));
        statewalk_ir::any_stmt(&self.out.system, prelude, &is_decision)
    }
}

/// Whether two triggers test one variable for different values.
fn exclusive(left: &Expr, right: &Expr) -> bool {
    use statewalk_ir::BinaryOp::Eq;
    match (left, right) {
        (Expr::Any(options), other) | (other, Expr::Any(options)) => {
            options.iter().all(|option| exclusive(option, other))
        }
        (Expr::Binary(Eq, var, value), Expr::Binary(Eq, other_var, other_value)) => {
            var == other_var && value != other_value
        }
        _ => [left, right].contains(&&Expr::FALSE),
    }
}
