//! State machines.

use crate::{AttributeId, BehaviorId, ElementId, Expr, Guard, Idx, Source, Trigger};

pub type MachineId = Idx<Machine>;
pub type RegionId = Idx<Region>;
pub type VertexId = Idx<Vertex>;
pub type TransitionId = Idx<Transition>;
pub type TimerId = Idx<Timer>;

#[derive(Debug)]
pub struct Machine {
    pub element: ElementId,
    pub regions: Vec<RegionId>,
    /// Its entry and exit points.
    pub points: Vec<VertexId>,
    /// Of all its regions at any depth, in the file's order.
    pub transitions: Vec<TransitionId>,
    /// Properties that the machine itself owns. Those of a loose machine are here, not in its block.
    pub attributes: Vec<AttributeId>,
    pub timers: Vec<TimerId>,
    pub scheduling: Scheduling,
}

/// Gamma's settings for the lockstep reading. The default is how a UML machine is read in lockstep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scheduling {
    pub outer_first: bool,
    pub guards_at_start: bool,
    pub regions_in_any_order: bool,
    /// A region that has a history is entered through it by default, under either reading.
    pub history_by_default: bool,
}

#[derive(Debug)]
pub struct Region {
    pub element: ElementId,
    pub machine: MachineId,
    pub state: Option<VertexId>,
    pub vertices: Vec<VertexId>,
}

#[derive(Debug)]
pub struct Vertex {
    pub element: ElementId,
    pub container: Container,
    pub kind: VertexKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Container {
    Region(RegionId),
    /// The border of a state: an entry or exit point, or a connection point reference.
    State(VertexId),
    /// The border of a machine.
    Machine(MachineId),
}

#[derive(Debug)]
pub enum VertexKind {
    State(State),
    Final,
    Initial,
    /// Also Gamma's merge.
    Choice,
    Junction,
    Fork,
    Join,
    ShallowHistory,
    DeepHistory,
    EntryPoint,
    ExitPoint,
    Terminate,
    /// Stands for these entry and exit points of its state's submachine.
    ConnectionPointReference(Vec<VertexId>),
}

#[derive(Debug, Default)]
pub struct State {
    pub regions: Vec<RegionId>,
    /// Entry points, exit points and connection point references.
    pub points: Vec<VertexId>,
    /// Its body is a machine, or unknown.
    pub submachine: Option<BehaviorId>,
    pub entry: Option<BehaviorId>,
    pub exit: Option<BehaviorId>,
    pub do_activity: Option<BehaviorId>,
    pub deferred: Vec<Trigger>,
    pub invariant: Option<Source<Expr>>,
}

#[derive(Debug)]
pub struct Transition {
    pub element: ElementId,
    pub source: Option<VertexId>,
    pub target: Option<VertexId>,
    pub kind: TransitionKind,
    /// Any one of them fires it. None: a completion transition, or one out of a pseudostate.
    pub triggers: Vec<Trigger>,
    pub guard: Option<Guard>,
    pub effect: Option<BehaviorId>,
    /// Among enabled transitions out of one vertex the highest wins. Zero throughout in UML.
    pub priority: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransitionKind {
    External,
    Local,
    Internal,
}

/// A Gamma timeout.
#[derive(Debug)]
pub struct Timer {
    pub element: ElementId,
    /// The state whose entry sets it, if nothing else does. Under `uml`, leaving that state cancels it.
    pub state: Option<VertexId>,
}
