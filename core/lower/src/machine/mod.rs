//! State machines: entering and leaving states, and the paths of transitions. Both readings share these.

mod chart;
mod declare;
mod enter;
mod exit;
mod path;
mod selection;
mod topology;

pub use chart::{Chart, Kind, RegionIx, TransitionIx, VertexIx};
use statewalk_ir::{Block, Domain, Expr, Storage, VarId};
use statewalk_model::InstanceId;

use crate::builder::{is, range};
use crate::context::Lowering;

/// One part running its machine.
#[derive(Clone, Copy)]
pub struct Runner<'c, 'm> {
    pub part: InstanceId,
    pub chart: &'c Chart<'m>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MachineVar {
    /// The code of the region's active state, or zero.
    Active(RegionIx),
    /// The state that an inactive region was last in, or zero.
    History(RegionIx),
    /// A transition into a join has been taken.
    Arrived(TransitionIx),
    /// The state's do-activity has not ended.
    Doing(VertexIx),
    Terminated,
    /// Within a step: what the region does about the event.
    Selected(RegionIx),
    /// Within a step: one more than the position of the transition to take out of a pseudostate.
    Way(VertexIx),
    /// Within a step: a path has reached this pseudostate, and goes on when entering is over.
    Pending(VertexIx),
    /// Within a step: an enabled transition in the region does not leave the state around it.
    CouldStay(RegionIx),
    /// Within a lockstep cycle: the region has had its transition.
    Fired(RegionIx),
    /// Within a step: the state has been left.
    Left(VertexIx),
}

/// Code that is generated once for each part and then called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    EnterAlone(VertexIx),
    EnterByDefault(VertexIx),
    RestoreDeeply(RegionIx),
    Exit(VertexIx),
    ExitRegion(RegionIx),
    Plan(VertexIx),
    GoOn(VertexIx),
    GoOnFromPending,
}

impl<'m> Lowering<'m> {
    pub fn machine_var(&mut self, run: Runner<'_, 'm>, which: MachineVar) -> VarId {
        if let Some(&var) = self.machine_vars.get(&(run.part, which)) {
            return var;
        }
        let chart = run.chart;
        let states = |region| range(chart.states_in(region).count());
        let of_region = |region: RegionIx| self.model.name(chart.regions[region].element);
        let of_vertex = |vertex: VertexIx| self.model.name(chart.vertices[vertex].element);
        let (role, name, domain, storage) = match which {
            MachineVar::Active(region) => ("state", of_region(region), states(region), Storage::State),
            MachineVar::History(region) => ("history", of_region(region), states(region), Storage::State),
            MachineVar::Arrived(_) => ("arrived", "", Domain::BOOLEAN, Storage::State),
            MachineVar::Doing(state) => ("doing", of_vertex(state), Domain::BOOLEAN, Storage::State),
            MachineVar::Terminated => ("terminated", "", Domain::BOOLEAN, Storage::State),
            MachineVar::Selected(region) => {
                ("selected", of_region(region), range(chart.transitions.len() + 3), Storage::Temporary)
            }
            MachineVar::Way(vertex) => {
                ("way", of_vertex(vertex), range(chart.vertices[vertex].outgoing.len()), Storage::Temporary)
            }
            MachineVar::Pending(vertex) => {
                ("pending", of_vertex(vertex), Domain::BOOLEAN, Storage::Temporary)
            }
            MachineVar::CouldStay(region) => {
                ("could stay", of_region(region), Domain::BOOLEAN, Storage::Temporary)
            }
            MachineVar::Fired(region) => ("fired", of_region(region), Domain::BOOLEAN, Storage::Temporary),
            MachineVar::Left(state) => ("left", of_vertex(state), Domain::BOOLEAN, Storage::Temporary),
        };
        let var =
            self.out.var(format!("{} {role} {name}", self.part_name(run.part)).trim_end(), domain, storage);
        self.machine_vars.insert((run.part, which), var);
        var
    }

    pub fn is_active(&mut self, run: Runner<'_, 'm>, state: VertexIx) -> Expr {
        let vertex = &run.chart.vertices[state];
        is(self.machine_var(run, MachineVar::Active(vertex.region)), vertex.code)
    }

    /// Runs the code made for whichever of the region's states is active.
    pub fn for_active_state(
        &mut self,
        run: Runner<'_, 'm>,
        region: RegionIx,
        code: impl Fn(&mut Self, VertexIx) -> Block,
    ) -> Block {
        let active = self.machine_var(run, MachineVar::Active(region));
        self.for_state_in(active, run, region, code)
    }

    fn for_state_in(
        &mut self,
        var: VarId,
        run: Runner<'_, 'm>,
        region: RegionIx,
        code: impl Fn(&mut Self, VertexIx) -> Block,
    ) -> Block {
        let cases: Vec<(i64, Block)> = run
            .chart
            .states_in(region)
            .map(|state| (run.chart.vertices[state].code, code(self, state)))
            .collect();
        crate::builder::switch(var, cases)
    }

    fn piece(&mut self, run: Runner<'_, 'm>, piece: Piece, build: impl FnOnce(&mut Self) -> Block) -> Block {
        if let Some(code) = self.pieces.get(&(run.part, piece)) {
            return code.clone();
        }
        let body = build(self);
        let code = self.out.shared(format!("{} {piece:?}", self.part_name(run.part)), body);
        self.pieces.insert((run.part, piece), code.clone());
        code
    }

    /// Runs code for orthogonal regions of `owner`, or of the machine: in every order that matters,
    /// unless the reading fixes one.
    pub fn across_regions(
        &mut self,
        run: Runner<'_, 'm>,
        owner: Option<VertexIx>,
        blocks: Vec<(Expr, Block)>,
    ) -> Block {
        let in_order = self.options.regions_in_order
            || (self.is_lockstep() && !run.chart.scheduling.regions_in_any_order);
        if in_order {
            return blocks
                .into_iter()
                .flat_map(|(condition, body)| crate::builder::when(condition, body))
                .collect();
        }
        let element = owner.map_or(run.chart.element, |state| run.chart.vertices[state].element);
        self.out.in_any_order(blocks, Some(crate::Meaning::Race { part: self.lifeline(run.part), element }))
    }
}
