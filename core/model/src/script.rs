//! Scripts, guards and values as the model holds them.

use statewalk_syntax as syntax;

use crate::{AttributeId, BlockId, EnumerationId, PartId, PortId, SignalId, TimerId, VertexId};

pub type Expr = syntax::Expr<Name>;
pub type Statement = syntax::Stmt<Name>;
pub type Script = syntax::Block<Name>;
pub type Duration = syntax::Duration<Name>;

/// Text that the engineer wrote, and its reading.
#[derive(Clone, Debug)]
pub struct Source<T> {
    /// As written; for a format that stores trees, a rendering or empty.
    pub text: String,
    /// The tree, or why the text cannot be read.
    pub parsed: Result<T, String>,
}

/// Written names are resolved for each part that runs the script. Files that refer to elements by
/// id use the other variants.
#[derive(Clone, Debug, PartialEq)]
pub enum Name {
    Written(syntax::Path),
    Attribute(AttributeId),
    /// True while the state is active.
    State(VertexId),
    Literal(EnumerationId, usize),
    /// A script's local variable, by a number unique in that script.
    Local(u32),
    /// A name inside the part that this chain leads to.
    Within(Vec<PartId>, Box<Name>),
    /// A name in the nearest part of this block around the one that runs the script.
    Around(BlockId, Box<Name>),
    /// An attribute of the signal being handled, by position.
    Argument {
        port: PortId,
        signal: SignalId,
        index: usize,
    },
    /// True in a lockstep cycle in which the signal is on the port.
    Present {
        port: PortId,
        signal: SignalId,
    },
    /// True in a lockstep cycle in which the timer has run out.
    Due(TimerId),
    /// Called with the signal's arguments.
    Send {
        port: PortId,
        signal: SignalId,
    },
    /// Likewise, but the signal goes straight to the part that the name stands for, or to its port.
    SendTo {
        part: Box<Name>,
        port: Option<PortId>,
        signal: SignalId,
    },
    /// Called with one argument: how many of this unit the timer runs for.
    SetTimer {
        timer: TimerId,
        unit_micros: i64,
    },
}

/// A guard of a transition or an edge. An absent or empty one is `None` where it is held.
#[derive(Clone, Debug)]
pub enum Guard {
    Else,
    /// Prose is a condition that did not parse.
    Condition(Source<Expr>),
}
