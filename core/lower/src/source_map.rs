//! What the transition system's notes and variables mean in the model's terms.
//! A `part` is a position among the lifelines, where 0 is the environment.

use statewalk_ir::{ChoiceId, Expr, NoteId, VarId};
use statewalk_model::{ElementId, EnumerationId, InstanceId, TransitionId};

pub const ENVIRONMENT: usize = 0;

#[derive(Debug, Default)]
pub struct SourceMap {
    pub lifelines: Vec<String>,
    /// By [`NoteId`].
    pub notes: Vec<Meaning>,
    /// A state comes before those inside it.
    pub states: Vec<StateEntry>,
    pub transitions: Vec<TransitionEntry>,
    pub values: Vec<ValueEntry>,
    /// The strings that text values stand for.
    pub texts: Vec<String>,
    pub inputs: Vec<InputEntry>,
    /// Signals that a part waits for and that are not inputs, but could be made so.
    pub other_signals: Vec<String>,
    /// The inputs' numeric arguments, as `Signal.argument`.
    pub arguments: Vec<String>,
    /// When inputs may come, in a sentence.
    pub environment: String,
    /// The guards that the environment decides.
    pub decisions: Vec<String>,
    /// The choices that only put concurrent regions or branches in order.
    pub order_choices: Vec<ChoiceId>,
    /// Each part's pool, with the queues that hold its events' arguments.
    pub pools: Vec<PoolEntry>,
    /// The model time that a lockstep cycle takes, if anything is timed.
    pub cycle_micros: Option<i64>,
    /// Whether any script or duration computes a number.
    pub has_arithmetic: bool,
    /// The variables behind `sent`, `received` and `entered`.
    pub observers: Vec<VarId>,
    /// Holds where nothing can ever happen again.
    pub standstill: Option<Expr>,
    /// For each part with a behaviour, whether that has ended as it was meant to.
    pub finished: Vec<(usize, Expr)>,
    /// Parts' elements by lifeline; the environment has the system's.
    pub part_elements: Vec<ElementId>,
    /// The instances that have a lifeline, in its order.
    pub part_instances: Vec<InstanceId>,
}

impl SourceMap {
    pub fn meaning(&self, note: NoteId) -> &Meaning {
        &self.notes[note.0 as usize]
    }

    pub fn meanings(&self) -> impl Iterator<Item = (NoteId, &Meaning)> {
        (0..).map(NoteId).zip(&self.notes)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// The note's values are the arguments.
    Send {
        from: usize,
        to: usize,
        signal: String,
        arguments: Vec<Format>,
    },
    /// `signal` is the element of a signal or operation, and `None` for other events.
    Receive {
        part: usize,
        event: String,
        signal: Option<ElementId>,
        fate: Fate,
    },
    /// By position in [`SourceMap::transitions`].
    Transition(usize),
    /// By position in [`SourceMap::states`].
    Enter(usize),
    Exit(usize),
    /// A behaviour, action or guard begins. Only one with a name is worth showing.
    Action {
        part: usize,
        element: ElementId,
        name: String,
    },
    Decision {
        part: usize,
        guard: String,
        holds: bool,
    },
    /// Several transitions out of this vertex are enabled at once.
    Conflict {
        part: usize,
        vertex: ElementId,
    },
    /// Regions or branches that share something are about to run, in every order.
    Race {
        part: usize,
        element: ElementId,
    },
    /// No transition out of this pseudostate is enabled.
    NoWayOut {
        part: usize,
        vertex: ElementId,
    },
    Unknown {
        part: usize,
        element: ElementId,
        reason: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Taken,
    Deferred,
    Dropped,
}

/// How to show a number that stands for a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Boolean,
    Number,
    Text,
    Enumeration(EnumerationId),
}

#[derive(Debug)]
pub struct StateEntry {
    /// As a property would name it.
    pub name: String,
    pub part: usize,
    pub element: ElementId,
    pub parent: Option<usize>,
    pub is_final: bool,
    /// Its region has no initial pseudostate, and starts in it.
    pub starts_region: bool,
    pub active: Expr,
    pub entered: NoteId,
    /// The state's invariant as written, and its reading or the reason why it has none.
    pub invariant: Option<(String, Result<Expr, String>)>,
}

#[derive(Debug)]
pub struct TransitionEntry {
    pub label: String,
    pub part: usize,
    pub transition: TransitionId,
    /// The state that it leaves, if its source is one.
    pub source: Option<usize>,
    /// The transitions that lead to its source, if that is a pseudostate.
    pub after: Vec<usize>,
    /// Its source is an initial pseudostate or a history, which entering a state may lead to.
    pub starts_region: bool,
    /// The innermost state around its source.
    pub within: Option<usize>,
    /// Its target, or the innermost state that a pseudostate lies in or on.
    pub target: Option<usize>,
    pub fired: NoteId,
}

#[derive(Debug)]
pub struct ValueEntry {
    /// The dotted path.
    pub name: String,
    pub part: usize,
    pub element: ElementId,
    pub var: VarId,
    pub format: Format,
}

#[derive(Debug)]
pub struct InputEntry {
    /// The signal alone where that is unambiguous, and otherwise after its port or part.
    pub name: String,
    /// The signal alone.
    pub signal: String,
    /// The sends by which it shows in a step.
    pub notes: Vec<NoteId>,
}

#[derive(Debug)]
pub struct PoolEntry {
    pub part: usize,
    pub queues: Vec<VarId>,
}
