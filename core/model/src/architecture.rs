//! Components that exchange values at each instant, as they are put together for a co-simulation.

use crate::{Arena, BlockId, Diagnostic, ElementId, Idx, Multiplicity};

pub type ComponentId = Idx<Component>;
pub type TerminalId = Idx<Terminal>;
pub type ValueTypeId = Idx<ValueType>;
pub type DeclarationId = Idx<Declaration>;

/// One system, with every instance spelt out.
#[derive(Debug)]
pub struct Architecture {
    pub element: ElementId,
    pub file: String,
    pub notation: Notation,
    /// The system itself comes first, and parents come before their children.
    pub components: Arena<Component>,
    pub terminals: Arena<Terminal>,
    pub connections: Vec<Connection>,
    pub dependencies: Vec<Dependency>,
    pub types: Arena<ValueType>,
    /// What reading this system had to say.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `design` is its place in [`crate::Model::designs`].
    IntoSysml { design: usize, block: Option<BlockId> },
    /// FMUs, alone or in an SSP system or a multi-model.
    Fmi,
    /// Ports and edges, with no types or directions.
    Graph,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Step,
    Initialisation,
}

#[derive(Debug)]
pub struct Component {
    pub element: ElementId,
    pub parent: Option<ComponentId>,
    /// The name of its block or FMU.
    pub kind: String,
    pub block: Option<ElementId>,
}

/// A port of one component.
#[derive(Debug)]
pub struct Terminal {
    pub element: ElementId,
    pub component: ComponentId,
    pub causality: Causality,
    pub quantity: Quantity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Causality {
    Input,
    Parameter,
    Output,
    /// A constant or a calculated parameter: a source that does not change from step to step.
    Fixed,
    /// Whichever a connection needs.
    Either,
}

/// What a port carries, as far as it is known.
#[derive(Clone, Debug, Default)]
pub struct Quantity {
    pub ty: Option<ValueTypeId>,
    pub unit: Option<Box<Unit>>,
    /// How many values: one, unless it is an array.
    pub size: Option<u64>,
}

#[derive(Debug)]
pub struct ValueType {
    pub name: String,
    /// `None` for a primitive type.
    pub element: Option<ElementId>,
    /// May form a cycle in an ill-formed model.
    pub generals: Vec<ValueTypeId>,
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub name: String,
    pub base: Option<BaseUnit>,
    /// The value is a difference, to which no offset applies.
    pub is_relative: bool,
}

/// The value in SI units is `factor` × value + `offset`.
#[derive(Clone, Copy, Debug)]
pub struct BaseUnit {
    /// Of each of [`BaseUnit::NAMES`].
    pub exponents: [i32; 8],
    pub factor: f64,
    pub offset: f64,
}

impl BaseUnit {
    pub const NAMES: [&str; 8] = ["kg", "m", "s", "A", "K", "mol", "cd", "rad"];
}

#[derive(Clone, Copy, Debug)]
pub struct Connection {
    pub element: ElementId,
    /// The component inside which it is drawn.
    pub owner: ComponentId,
    pub source: TerminalId,
    pub target: TerminalId,
    /// The type that the connector itself says it carries.
    pub flow: Option<ValueTypeId>,
    /// The tool that runs the system converts between units.
    pub converts_units: bool,
    /// It scales or maps the value in a way of its own.
    pub transforms: bool,
}

impl Connection {
    pub fn new(element: ElementId, owner: ComponentId, source: TerminalId, target: TerminalId) -> Connection {
        Connection { element, owner, source, target, flow: None, converts_units: false, transforms: false }
    }
}

/// The output's value at an instant needs the input's at that same instant.
#[derive(Clone, Copy, Debug)]
pub struct Dependency {
    pub input: TerminalId,
    pub output: TerminalId,
    pub phase: Phase,
    /// The files do not say what the output depends on.
    pub is_assumed: bool,
}

impl Architecture {
    pub fn new(element: ElementId, file: &str, notation: Notation) -> Architecture {
        Architecture {
            element,
            file: file.to_owned(),
            notation,
            components: Arena::from_iter([Component {
                element,
                parent: None,
                kind: String::new(),
                block: None,
            }]),
            terminals: Arena::new(),
            connections: Vec::new(),
            dependencies: Vec::new(),
            types: Arena::new(),
            diagnostics: Vec::new(),
        }
    }

    pub fn root(&self) -> ComponentId {
        Idx::from_raw(0.into())
    }

    /// Only FMUs tell initialisation from stepping.
    pub fn phases(&self) -> &'static [Phase] {
        if self.notation == Notation::Fmi { &[Phase::Step, Phase::Initialisation] } else { &[Phase::Step] }
    }

    /// The component, then those that hold it.
    pub fn ancestry(&self, component: ComponentId) -> impl Iterator<Item = ComponentId> + '_ {
        std::iter::successors(Some(component), |&inner| self.components[inner].parent)
    }

    /// `component.part.port`, from below the system.
    pub fn path(&self, model: &crate::Model, terminal: TerminalId) -> String {
        let Terminal { element, component, .. } = self.terminals[terminal];
        let mut path = model.label(element);
        for holder in self.ancestry(component).take_while(|&each| each != self.root()) {
            path = [&model.label(self.components[holder].element), ".", &path].concat();
        }
        path
    }

    /// Whether the source can give a value, and whether the target can take one. Seen from inside its
    /// component an input gives and an output takes.
    pub fn fit(&self, connection: &Connection) -> [bool; 2] {
        let [source, target] = [connection.source, connection.target].map(|end| &self.terminals[end]);
        let gives = |end: &Terminal, other: &Terminal| {
            let is_inside = end.component == connection.owner
                || self.ancestry(other.component).skip(1).any(|outer| outer == end.component);
            let is_output = matches!(end.causality, Causality::Output | Causality::Fixed);
            (end.causality != Causality::Either).then_some(is_output != is_inside)
        };
        [gives(source, target) != Some(false), gives(target, source) != Some(true)]
    }

    /// The connection with its ends exchanged, if it only fits that way round.
    pub fn turned(&self, connection: &Connection) -> Option<Connection> {
        let turned = Connection { source: connection.target, target: connection.source, ..*connection };
        (self.fit(connection) != [true; 2] && self.fit(&turned) == [true; 2]).then_some(turned)
    }
}

/// The architecture diagrams of one INTO-SysML model: its blocks, whether or not they have instances.
#[derive(Debug, Default)]
pub struct Design {
    pub blocks: Arena<Declaration>,
    /// Each package that imports, with the package that it imports from.
    pub imports: Vec<(ElementId, ElementId)>,
    /// What reading the declarations had to say.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug)]
pub struct Declaration {
    pub element: ElementId,
    pub role: Role,
    pub is_abstract: bool,
    /// May form a cycle in an ill-formed model.
    pub generals: Vec<DeclarationId>,
    /// Its own and the inherited ones.
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    System,
    /// An `EComponent`: it wraps one model, and becomes one FMU.
    Encapsulating,
    /// A `POComponent`: a part of such a model.
    PartOf,
    Plain,
}

/// A property that is typed by a block. A plain SysML part is both a composition and its instances.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub element: ElementId,
    pub block: DeclarationId,
    pub multiplicity: Multiplicity,
    pub is_composition: bool,
    pub is_instance: bool,
    pub is_inherited: bool,
}

impl Member {
    /// As many as the lower bound asks, and at least one if there may be any.
    pub fn instances(&self) -> u32 {
        if self.is_instance && self.multiplicity.upper != Some(0) {
            self.multiplicity.lower.max(1)
        } else {
            0
        }
    }
}
