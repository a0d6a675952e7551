//! From a model to its transition system and a source map. The only place that knows what a diagram means.
//!
//! Names and types in scripts are resolved here, because they depend on the part that runs the
//! script. The rules that this trips are listed in [`rules`].

mod activity;
mod attributes;
mod builder;
mod context;
mod directory;
mod environment;
pub mod labels;
mod lockstep;
mod machine;
mod messages;
mod property;
pub mod rules;
mod script;
mod source_map;
mod uml;
mod values;

use statewalk_ir::System;
use statewalk_model::{BlockId, BlockKind, Diagnostic, Expr, InstanceError, Instances, Model, Name, Wiring};
use statewalk_syntax::{Path, Property};

use context::{Facts, Lowering};
pub use machine::{Chart, Kind as ChartVertexKind};
pub use property::{Claim, LoweredProperty};
pub use source_map::*;

/// How many events a pool may hold before the run is left unexplored. A caller may raise the
/// limits of [`SourceMap::pools`].
pub const POOL_LIMIT: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Uml,
    Lockstep,
}

impl Reading {
    /// The reading that the system's tool gives it.
    pub fn default_for(model: &Model, system: BlockId) -> Reading {
        match model.blocks[system].kind {
            BlockKind::Synchronous | BlockKind::Cascade(_) | BlockKind::Adapter => Reading::Lockstep,
            _ => Reading::Uml,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Options {
    pub reading: Reading,
    pub regions_in_order: bool,
    /// In lockstep, a state's transitions beat those inside it.
    pub outer_first: bool,
    pub inputs_pending: u32,
    /// The inputs by name, which may include signals that parts send too.
    pub inputs: Option<Vec<String>>,
    /// The whole numbers that an input's argument may be, by `Signal.argument`.
    pub ranges: Vec<(String, i64, i64)>,
    pub broadcast: bool,
    pub cycle_micros: Option<i64>,
    /// Initial values to override.
    pub set: Vec<(Path, Expr)>,
    /// Values to try first for an input that has too many to enumerate.
    pub samples: Vec<f64>,
    /// Expressions whose values are to be shown along a run.
    pub watches: Vec<Expr>,
}

impl Options {
    pub fn new(reading: Reading) -> Options {
        Options {
            reading,
            regions_in_order: false,
            outer_first: false,
            inputs_pending: 1,
            inputs: None,
            ranges: Vec::new(),
            broadcast: false,
            cycle_micros: None,
            set: Vec::new(),
            samples: Vec::new(),
            watches: Vec::new(),
        }
    }
}

/// A property, and the block from which its names start. `None` is the system.
pub type PropertyIn = (Property<Name>, Option<BlockId>);

#[derive(Debug)]
pub struct Lowered {
    pub system: System,
    pub map: SourceMap,
    /// In the order given; for one that cannot be read, the reason.
    pub properties: Vec<Result<LoweredProperty, String>>,
    /// Likewise.
    pub watches: Vec<Result<(statewalk_ir::Expr, Format), String>>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, thiserror::Error)]
pub enum LowerError {
    #[error(transparent)]
    Instances(#[from] InstanceError),
    #[error("{0}")]
    TooLarge(String),
    #[error("{0}")]
    BadOption(String),
}

pub fn lower(
    model: &Model,
    system: BlockId,
    options: &Options,
    properties: &[PropertyIn],
) -> Result<Lowered, LowerError> {
    let instances = Instances::new(model, system)?;
    let wiring = Wiring::new(model, &instances);
    let mut facts = Facts::default();
    // A pass learns who sends what and which types values take; the next one is laid out for them.
    // Facts only grow, and are finitely many, so this ends.
    loop {
        let mut pass = Lowering::new(model, &instances, &wiring, options, facts);
        pass.declare_parts()?;
        let input_error = pass.declare_inputs().err();
        match options.reading {
            Reading::Uml => pass.run_to_completion(),
            Reading::Lockstep => pass.run_in_lockstep(),
        }
        let properties = properties.iter().map(|property| pass.property(property)).collect();
        let watches = options.watches.iter().map(|watch| pass.watch(watch)).collect();
        if !pass.facts.take_news() {
            return input_error.map_or_else(|| Ok(Lowered { properties, watches, ..pass.finish() }), Err);
        }
        facts = pass.facts;
    }
}
