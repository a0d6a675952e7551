//! Leaving states, from the inside out.

use statewalk_ir::{Block, Expr};

use super::chart::Kind;
use super::{MachineVar, Piece, RegionIx, Runner, VertexIx};
use crate::Meaning;
use crate::builder::{positive, set};
use crate::context::Lowering;

impl<'m> Lowering<'m> {
    pub(super) fn exit_region(&mut self, run: Runner<'_, 'm>, region: RegionIx) -> Block {
        self.piece(run, Piece::ExitRegion(region), |this| {
            this.for_active_state(run, region, |this, state| this.exit(run, state))
        })
    }

    /// Leaves an active state.
    pub(super) fn exit(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Block {
        self.piece(run, Piece::Exit(state), |this| {
            let vertex = &run.chart.vertices[state];
            let inner = vertex.regions.iter().map(|&region| {
                let is_active = positive(this.machine_var(run, MachineVar::Active(region)));
                (if vertex.regions.len() > 1 { is_active } else { Expr::TRUE }, this.exit_region(run, region))
            });
            let inner = inner.collect();
            let mut code = this.across_regions(run, Some(state), inner);
            code.extend(this.abandon(run, state));
            code.extend(this.run_behavior(
                run.part,
                run.chart.state(state).and_then(|drawn| drawn.exit),
                None,
            ));
            code.push(set(this.machine_var(run, MachineVar::Active(vertex.region)), 0));
            if run.chart.regions[vertex.region].remembers && vertex.kind != Kind::Final {
                code.push(set(this.machine_var(run, MachineVar::History(vertex.region)), vertex.code));
            }
            code.push(this.out.note(Meaning::Exit(this.state_entry(run.part, state))));
            code
        })
    }

    /// Cancels all that the state and its own regions had under way, and runs no behaviour.
    fn abandon(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Block {
        let chart = run.chart;
        let mut code = match self.is_lockstep() {
            true => self.stop_state_in_lockstep(run, state),
            false => self.stop_state(run, state),
        };
        if chart.vertices[state].regions.is_empty() {
            return code;
        }
        let mut stale = Vec::new();
        for &region in &chart.vertices[state].regions {
            stale.push(MachineVar::Selected(region));
            let inner = chart.regions[region].vertices.iter().copied();
            stale.extend(
                inner
                    .filter(|&each| !chart.is_state(each) && !chart.vertices[each].is_contained)
                    .map(MachineVar::Pending),
            );
        }
        for (join, vertex) in chart.vertices.iter().filter(|(_, vertex)| vertex.kind == Kind::Join) {
            if chart.spanned_state(join) == Some(state) {
                stale.extend(vertex.incoming.iter().copied().map(MachineVar::Arrived));
            }
        }
        code.extend(stale.into_iter().map(|var| set(self.machine_var(run, var), 0)));
        code.push(set(self.machine_var(run, MachineVar::Left(state)), 1));
        code
    }

    /// Ends the machine where it stands.
    pub(super) fn terminate(&mut self, run: Runner<'_, 'm>) -> Block {
        let mut code = Block::new();
        for state in run.chart.states() {
            let is_active = self.is_active(run, state);
            code.extend(crate::builder::when(is_active, self.abandon(run, state)));
        }
        for (region, _) in run.chart.regions.iter() {
            let vars = [MachineVar::Active(region), MachineVar::Selected(region)];
            code.extend(vars.map(|var| set(self.machine_var(run, var), 0)));
        }
        code.push(set(self.machine_var(run, MachineVar::Terminated), 1));
        code
    }

    /// Whether the machine has ended as it was meant to.
    pub fn machine_finished(&mut self, run: Runner<'_, 'm>) -> Expr {
        let all_final: Vec<Expr> = run.chart.top.iter().map(|&region| self.is_final(run, region)).collect();
        let terminated =
            self.machine_vars.get(&(run.part, MachineVar::Terminated)).map(|&var| Expr::Var(var));
        Expr::any(terminated.into_iter().chain([Expr::all(all_final)]))
    }

    /// A region that default entry leaves inactive has nothing to finish.
    pub fn is_final(&mut self, run: Runner<'_, 'm>, region: RegionIx) -> Expr {
        let chart = run.chart;
        let finals = chart.states_in(region).filter(|&state| chart.vertices[state].kind == Kind::Final);
        let mut ways: Vec<Expr> = finals.map(|state| self.is_active(run, state)).collect();
        let waits_at_join = chart
            .states_in(region)
            .flat_map(|state| chart.targets(state))
            .any(|target| chart.vertices[target].kind == Kind::Join);
        if chart.regions[region].start.is_none() && !waits_at_join {
            ways.push(!positive(self.machine_var(run, MachineVar::Active(region))));
        }
        Expr::any(ways)
    }
}
