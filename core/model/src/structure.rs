//! Blocks, their features, and the wiring between them.

use crate::{BehaviorId, ElementId, Expr, Idx, Parameter, Source};

pub type BlockId = Idx<Block>;
pub type AttributeId = Idx<Attribute>;
pub type PartId = Idx<Part>;
pub type PortId = Idx<Port>;
pub type ConnectorId = Idx<Connector>;
pub type SignalId = Idx<Signal>;
pub type OperationId = Idx<Operation>;
pub type EnumerationId = Idx<Enumeration>;

/// Features are the block's own, without the inherited ones.
#[derive(Debug)]
pub struct Block {
    pub element: ElementId,
    pub kind: BlockKind,
    /// May form a cycle in an ill-formed model.
    pub generals: Vec<BlockId>,
    pub attributes: Vec<AttributeId>,
    pub parts: Vec<PartId>,
    pub ports: Vec<PortId>,
    pub connectors: Vec<ConnectorId>,
    pub operations: Vec<OperationId>,
    /// Signals that pass a port of this type: flow properties and receptions (which flow in), and
    /// the events of a Gamma interface as its provider sees them.
    pub flows: Vec<Flow>,
    /// The classifier behaviour, or else the only state machine that the block owns.
    pub behavior: Option<BehaviorId>,
    /// Which general is in a missing project, if any. A block with no behaviour may inherit one from it.
    pub missing_general: Option<String>,
    /// Why the block has no reading, if so. Nothing is proved of a system that holds such a block.
    pub unknown: Option<String>,
}

impl Block {
    pub fn is_wholly_known(&self) -> bool {
        self.missing_general.is_none() && self.unknown.is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BlockKind {
    /// A block or a plain class.
    Block,
    /// An interface block or an interface.
    Interface,
    /// A constraint block, which is never solved.
    Constraint,
    /// Stands for a state machine that is no block's behaviour and no state's submachine. It shares
    /// the machine's element.
    LooseMachine,
    /// Stands for a package with several loose machines in or below it, each of which is a part.
    LooseMachines,
    /// A Gamma statechart, or a synchronous composite: a channel takes one cycle.
    Synchronous,
    /// A Gamma cascade: parts run in this order, and a later one gets an event in the same cycle.
    Cascade(Vec<PartId>),
    /// A Gamma adapter with one queue, which runs its only part once for each input. It has a copy
    /// of each of that part's ports that the queue listens to, delegated by a connector.
    Adapter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

#[derive(Debug)]
pub struct Flow {
    pub element: ElementId,
    pub signal: SignalId,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Boolean,
    Integer,
    Real,
    Text,
    Enumeration(EnumerationId),
    Signal(SignalId),
    Block(BlockId),
    /// None given, or one from a missing project: the values stored in it decide.
    Unspecified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Multiplicity {
    pub lower: u32,
    /// `None` is `*`.
    pub upper: Option<u32>,
}

impl Multiplicity {
    pub const ONE: Multiplicity = Multiplicity { lower: 1, upper: Some(1) };
}

/// A value property of a block, or an attribute of a signal.
#[derive(Debug)]
pub struct Attribute {
    pub element: ElementId,
    pub ty: Type,
    pub multiplicity: Multiplicity,
    /// A string default of an attribute that is not text, such as `"100"`, is read as an expression.
    pub default: Option<Source<Expr>>,
    pub read_only: bool,
    pub redefines: Vec<AttributeId>,
}

/// A property typed by a block.
#[derive(Debug)]
pub struct Part {
    pub element: ElementId,
    /// `None` for a part whose block is in a missing project.
    pub block: Option<BlockId>,
    /// False for a reference, which holds no instance of its own.
    pub composite: bool,
    pub multiplicity: Multiplicity,
    pub redefines: Vec<PartId>,
}

#[derive(Debug)]
pub struct Port {
    pub element: ElementId,
    /// Its type, whose own ports are this port's nested ports.
    pub block: Option<BlockId>,
    /// Reverses the type's flows. A required port in Gamma.
    pub conjugated: bool,
    pub is_behavior: bool,
    pub is_full: bool,
    pub multiplicity: Multiplicity,
    pub redefines: Vec<PortId>,
}

#[derive(Debug)]
pub struct Connector {
    pub element: ElementId,
    /// Two in a well-formed model.
    pub ends: Vec<ConnectorEnd>,
    pub is_binding: bool,
}

#[derive(Debug)]
pub struct ConnectorEnd {
    /// From the block that owns the connector to the role, which is last. Empty if any link is missing.
    pub path: Vec<Feature>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Feature {
    Part(PartId),
    Port(PortId),
    Attribute(AttributeId),
}

#[derive(Debug)]
pub struct Signal {
    pub element: ElementId,
    /// May form a cycle in an ill-formed model.
    pub generals: Vec<SignalId>,
    /// Its own, without the inherited ones.
    pub attributes: Vec<AttributeId>,
    /// Gamma: the arguments keep their values after the cycle in which the signal arrived.
    pub persistent: bool,
}

#[derive(Debug)]
pub struct Operation {
    pub element: ElementId,
    pub parameters: Vec<Parameter>,
    pub method: Option<BehaviorId>,
}

#[derive(Debug)]
pub struct Enumeration {
    pub element: ElementId,
    pub literals: Vec<ElementId>,
}
