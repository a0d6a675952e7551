//! What the engineer drew, in arenas with typed ids, whatever tool saved it.
//!
//! A model may be ill-formed. What a file leaves out or cannot resolve is `None` or has a variant
//! of its own, so that validation can point at it and lowering can answer `unknown`.

mod activity;
pub mod architecture;
mod behavior;
mod element;
mod inheritance;
mod instances;
mod machine;
mod place;
mod script;
mod sheet;
mod structure;
mod systems;
mod wiring;

pub use activity::*;
pub use behavior::*;
pub use element::*;
pub use inheritance::closure;
pub use instances::*;
pub use la_arena::{Arena, ArenaMap, Idx};
pub use machine::*;
pub use place::*;
pub use script::*;
pub use sheet::*;
pub use structure::*;
pub use systems::*;
pub use wiring::*;

#[derive(Debug, Default)]
pub struct Model {
    pub elements: Arena<Element>,
    /// Of the elements that were read from text.
    pub places: ArenaMap<ElementId, Place>,
    pub blocks: Arena<Block>,
    pub attributes: Arena<Attribute>,
    pub parts: Arena<Part>,
    pub ports: Arena<Port>,
    pub connectors: Arena<Connector>,
    pub signals: Arena<Signal>,
    pub operations: Arena<Operation>,
    pub enumerations: Arena<Enumeration>,
    pub behaviors: Arena<Behavior>,
    pub machines: Arena<Machine>,
    pub regions: Arena<Region>,
    pub vertices: Arena<Vertex>,
    pub transitions: Arena<Transition>,
    pub timers: Arena<Timer>,
    pub nodes: Arena<Node>,
    pub edges: Arena<Edge>,
    pub requirements: Vec<Requirement>,
    /// The blocks that the files name as what is run: a simulation configuration's target, or the
    /// component of a Gamma property file.
    pub targets: Vec<BlockId>,
    /// The unit of a duration written without one, in microseconds, if a simulation configuration sets it.
    pub time_unit_micros: Option<i64>,
    /// The state machine diagrams that the files hold.
    pub sheets: Vec<Sheet>,
    /// The connectors that carry signals only from their first end to their second.
    pub one_way: rustc_hash::FxHashSet<ConnectorId>,
    /// The blocks written in SysML v2, whose lockstep reading is Semantifyr's and not Gamma's.
    pub sysml2_blocks: rustc_hash::FxHashSet<BlockId>,
    /// The systems that are put together for co-simulation.
    pub architectures: Vec<architecture::Architecture>,
    pub designs: Vec<architecture::Design>,
    /// What reading the files had to say.
    pub diagnostics: Vec<Diagnostic>,
    /// Made when first needed, which must be after the last element is added.
    stand_in_names: std::cell::OnceCell<rustc_hash::FxHashMap<ElementId, String>>,
}

/// A property that the files themselves state: a Gamma formula, a sequence diagram with state
/// invariants, or a block's constraint.
#[derive(Debug)]
pub struct Requirement {
    pub element: ElementId,
    /// The block from which its names and [`Name::Within`] paths start.
    pub context: Option<BlockId>,
    pub property: Source<statewalk_syntax::Property<Name>>,
}
