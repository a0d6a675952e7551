//! Entering states: by default, on the way to a target, and through history.

use statewalk_ir::{Block, Expr, Stmt};
use statewalk_model::InstanceId;

use super::chart::Kind;
use super::{MachineVar, Piece, RegionIx, Runner, VertexIx};
use crate::builder::{branch, is, set};
use crate::context::Lowering;
use crate::script::Carried;

impl<'m> Lowering<'m> {
    pub fn start_machine(&mut self, part: InstanceId) -> Block {
        let Some(chart) = self.actors[part].chart.clone() else { return Block::new() };
        let run = Runner { part, chart: &chart };
        if !chart.top.is_empty() && chart.top.iter().all(|&region| chart.regions[region].start.is_none()) {
            return self.unknown(part, chart.element, "the machine has no initial state", None);
        }
        let entering = self.enter_regions(run, None, Self::enter_region);
        self.finish_path(run, entering)
    }

    /// Enters each region of a state, or of the machine.
    pub(super) fn enter_regions(
        &mut self,
        run: Runner<'_, 'm>,
        owner: Option<VertexIx>,
        enter: impl Fn(&mut Self, Runner<'_, 'm>, RegionIx) -> Block,
    ) -> Block {
        let blocks = run
            .chart
            .regions_of(owner)
            .iter()
            .map(|&region| (Expr::TRUE, enter(self, run, region)))
            .collect();
        self.across_regions(run, owner, blocks)
    }

    pub(super) fn enter_region(&mut self, run: Runner<'_, 'm>, region: RegionIx) -> Block {
        let mut initials: Vec<VertexIx> = run.chart.initials(region).collect();
        if initials.len() < 2 {
            initials = run.chart.regions[region].start.into_iter().collect();
        }
        let ways = initials.into_iter().map(|start| (Expr::TRUE, self.arrive(run, start))).collect();
        self.out.choose(ways)
    }

    /// Enters whatever lies between an inactive region and the targets in it.
    pub(super) fn enter_towards(
        &mut self,
        run: Runner<'_, 'm>,
        region: RegionIx,
        targets: &[VertexIx],
    ) -> Block {
        let chart = run.chart;
        let Some((first, child)) =
            targets.iter().find_map(|&each| Some((each, chart.child_towards(region, each)?)))
        else {
            return self.enter_region(run, region);
        };
        if child == first {
            return self.arrive(run, first);
        }
        let inner =
            self.enter_regions(run, Some(child), |this, run, inner| this.enter_towards(run, inner, targets));
        [self.enter_alone(run, child), inner].concat()
    }

    pub(super) fn arrive(&mut self, run: Runner<'_, 'm>, vertex: VertexIx) -> Block {
        if !run.chart.is_state(vertex) {
            return match run.chart.vertices[vertex].is_contained {
                true => self.go_on(run, vertex),
                false => vec![set(self.machine_var(run, MachineVar::Pending(vertex)), 1)],
            };
        }
        self.piece(run, Piece::EnterByDefault(vertex), |this| {
            let mut code =
                [this.enter_alone(run, vertex), this.enter_regions(run, Some(vertex), Self::enter_region)]
                    .concat();
            let regions = &run.chart.vertices[vertex].regions;
            let completed = match run.chart.vertices[vertex].kind {
                Kind::Final => run.chart.parent(vertex),
                _ => {
                    regions.iter().all(|&region| run.chart.regions[region].start.is_none()).then_some(vertex)
                }
            };
            code.extend(completed.map(|state| this.complete_if_done(run, state)).unwrap_or_default());
            code
        })
    }

    /// Makes the state active and runs its behaviours, leaving its regions inactive.
    pub(super) fn enter_alone(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Block {
        self.piece(run, Piece::EnterAlone(state), |this| {
            let vertex = &run.chart.vertices[state];
            let mut code = vec![set(this.machine_var(run, MachineVar::Active(vertex.region)), vertex.code)];
            if run.chart.regions[vertex.region].remembers {
                code.push(set(this.machine_var(run, MachineVar::History(vertex.region)), 0));
            }
            code.push(Stmt::Note(this.out.map.states[this.state_entry(run.part, state)].entered, Vec::new()));
            if let Some(reason) = &vertex.unknown {
                code.extend(this.unknown(run.part, vertex.element, reason, None));
            }
            let entry = run.chart.state(state).and_then(|drawn| drawn.entry);
            code.extend(this.run_behavior(run.part, entry, this.carried_into(run, state)));
            code.extend(match this.is_lockstep() {
                true => this.start_state_in_lockstep(run, state),
                false => this.start_state(run, state),
            });
            code
        })
    }

    /// The message with which a state is always entered, if there is one.
    fn carried_into(&self, run: Runner<'_, 'm>, state: VertexIx) -> Option<Carried> {
        let vertex = &run.chart.vertices[state];
        let region = &run.chart.regions[vertex.region];
        let is_entered_otherwise =
            !vertex.regions.is_empty() || region.remembers || region.start == Some(state);
        let incoming = vertex.incoming.iter().copied().filter(|&each| !run.chart.is_internal(each));
        self.carried_by(run, &incoming.collect::<Vec<_>>()).filter(|_| !is_entered_otherwise)
    }

    /// Returns a region to where it was, or runs `otherwise` if it has no past.
    pub(super) fn restore(
        &mut self,
        run: Runner<'_, 'm>,
        region: RegionIx,
        deep: bool,
        otherwise: Block,
    ) -> Block {
        let last = self.machine_var(run, MachineVar::History(region));
        let resume = self.for_state_in(last, run, region, |this, state| {
            if !deep || run.chart.vertices[state].regions.is_empty() {
                return this.arrive(run, state);
            }
            let inner = this.enter_regions(run, Some(state), |this, run, inner| {
                this.piece(run, Piece::RestoreDeeply(inner), |this| {
                    let by_default = this.enter_region(run, inner);
                    this.restore(run, inner, true, by_default)
                })
            });
            [this.enter_alone(run, state), inner].concat()
        });
        branch(is(last, 0), otherwise, resume)
    }
}
