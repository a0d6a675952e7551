//! Activities: nodes, their pins, and the edges between them.

use crate::{
    BehaviorId, Duration, ElementId, Expr, Feature, Guard, Idx, OperationId, PortId, Script, SignalId,
    Source, Trigger, Type,
};

pub type NodeId = Idx<Node>;
pub type EdgeId = Idx<Edge>;

#[derive(Debug, Default)]
pub struct Activity {
    pub nodes: Vec<NodeId>,
    pub edges: Vec<EdgeId>,
    pub interruptible: Vec<InterruptibleRegion>,
}

#[derive(Debug)]
pub struct InterruptibleRegion {
    pub element: ElementId,
    /// Those of nested regions too.
    pub nodes: Vec<NodeId>,
    pub interrupting: Vec<EdgeId>,
}

#[derive(Debug)]
pub struct Node {
    pub element: ElementId,
    pub kind: NodeKind,
    /// Arguments in order, then any object, target or position pin.
    pub inputs: Vec<Pin>,
    pub outputs: Vec<Pin>,
    pub duration: Option<DurationConstraint>,
}

#[derive(Debug)]
pub struct DurationConstraint {
    pub element: ElementId,
    /// `None` where the bound is left empty.
    pub min: Option<Source<Duration>>,
    pub max: Option<Source<Duration>>,
}

#[derive(Debug)]
pub struct Pin {
    pub element: ElementId,
    pub role: PinRole,
    pub ty: Type,
    /// The value of a value pin.
    pub value: Option<Source<Expr>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PinRole {
    /// An argument, a value to write, or a result.
    Value,
    /// The `target` or `object` that the action works on.
    Target,
    /// `insertAt` and the like.
    Other,
}

#[derive(Debug)]
pub enum NodeKind {
    Initial,
    ActivityFinal,
    FlowFinal,
    Decision {
        input_flow: Option<EdgeId>,
        input_behavior: Option<BehaviorId>,
    },
    /// Also a central buffer.
    Merge,
    Fork,
    Join,
    /// By position among the behaviour's parameters.
    Parameter(Option<usize>),
    /// `None` has no body.
    Opaque(Option<Source<Script>>),
    /// `None` names no behaviour. A plain structured node is a call of an activity made of its contents.
    CallBehavior {
        behavior: Option<BehaviorId>,
        synchronous: bool,
    },
    CallOperation {
        operation: Option<OperationId>,
        port: Option<PortId>,
    },
    Send {
        signal: Option<SignalId>,
        port: Option<PortId>,
    },
    Accept {
        triggers: Vec<Trigger>,
        unmarshall: bool,
    },
    Value(Option<Source<Expr>>),
    ReadSelf,
    ReadFeature(Option<Feature>),
    WriteFeature {
        feature: Option<Feature>,
        replace_all: bool,
    },
    /// A kind of node with no reading, or one that refers into a missing project. Holds the reason.
    Unknown(String),
}

#[derive(Debug)]
pub struct Edge {
    pub element: ElementId,
    pub is_object_flow: bool,
    pub source: Option<EdgeEnd>,
    pub target: Option<EdgeEnd>,
    /// A literal `true`, which tools write by default, is `None` unless the edge leaves a decision.
    pub guard: Option<Guard>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeEnd {
    pub node: NodeId,
    /// By position among the node's outputs at a source, and among its inputs at a target.
    pub pin: Option<usize>,
}
