//! Behaviours, and the events that they wait for.

use crate::{
    Activity, Direction, Duration, ElementId, Expr, Idx, MachineId, OperationId, PortId, Script, SignalId,
    Source, TimerId, Type,
};

pub type BehaviorId = Idx<Behavior>;

#[derive(Debug)]
pub struct Behavior {
    pub element: ElementId,
    pub parameters: Vec<Parameter>,
    pub body: Body,
}

#[derive(Debug)]
pub enum Body {
    /// Only a name: an activity with no nodes, or an opaque behaviour with no text.
    Empty,
    Script(Source<Script>),
    Activity(Activity),
    Machine(MachineId),
    /// In a missing project, or of a kind that cannot be run. Holds the reason.
    Unknown(String),
}

#[derive(Debug)]
pub struct Parameter {
    pub element: ElementId,
    /// A return parameter is `Out`.
    pub direction: Direction,
    pub ty: Type,
    pub default: Option<Source<Expr>>,
}

#[derive(Debug)]
pub struct Trigger {
    pub element: ElementId,
    pub event: Event,
    /// Empty: through any port, or none.
    pub ports: Vec<PortId>,
}

#[derive(Debug)]
pub enum Event {
    Signal(SignalId),
    Call(OperationId),
    /// Any signal or call that no other trigger of the same state names.
    AnyReceive,
    After(Source<Duration>),
    /// At this time since the system started.
    At(Source<Duration>),
    Change(Source<Expr>),
    /// Gamma: a timer set by a script has run out.
    Timeout(TimerId),
    /// Gamma: every cycle. A trigger that combines events other than by "or" is this, with the
    /// combination in the guard.
    Cycle,
    /// No event, or an event that names no signal or operation. It never fires.
    Unspecified,
    /// An event in a missing project, or of a kind that cannot be read. Holds the reason.
    Unknown(String),
}
