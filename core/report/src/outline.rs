//! A system as the engineer drew it: what a page lists, and what diagrams are made from.
//!
//! Lists are flat, and an owner comes before what it holds. A `usize` is a position in the list that its
//! comment names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The kind of a connector that leads from a component's input to an output that depends on it.
pub const DEPENDENCY: &str = "dependency";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    /// The system itself, then its parts at any depth.
    pub parts: Vec<Part>,
    /// Those that any part uses, each once.
    pub activities: Vec<Activity>,
    /// The diagrams saved in the files that show any of the system's states.
    pub sheets: Vec<Sheet>,
    /// By id: what has no key itself, such as a trigger or a pin, and the id of its nearest owner that has one.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub within: BTreeMap<String, String>,
    /// The signals that can be sent.
    pub signals: Vec<Element>,
    /// The name of the model's file, without folders, if there is just one.
    pub file: Option<String>,
    /// The parts are components for co-simulation, and each connector runs from its first end to its second.
    #[serde(default)]
    pub is_architecture: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Element {
    /// Letters and digits, unique in the outline: each part, and each use of a submachine, has its own.
    /// The same files and system always give the same keys. Traces, results and diagrams use them.
    pub key: String,
    /// May be empty.
    pub name: String,
    /// "state", "send signal action".
    pub kind: String,
    /// The id in the file, as in [`Diagnostic::element_id`](crate::Diagnostic::element_id).
    pub id: String,
    /// As in [`Finding::element`](crate::Finding::element).
    pub qualified_name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Part {
    pub element: Element,
    /// The dotted path; for the system, its name.
    pub path: String,
    /// Its type, which shares its key. `None` if that is in a missing project.
    pub block: Option<Element>,
    /// Among the parts.
    pub parent: Option<usize>,
    /// Among a trace's lifelines.
    pub lifeline: Option<usize>,
    pub ports: Vec<Port>,
    /// Those that its block owns.
    pub connectors: Vec<Connector>,
    pub values: Vec<Value>,
    pub machine: Option<Machine>,
    /// Among the outline's activities: its own behaviour, its machine's, its methods, and all that they call.
    pub activities: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Port {
    pub element: Element,
    /// The signals that its type lets in and out.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Connector {
    pub element: Element,
    pub ends: [End; 2],
    pub is_binding: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct End {
    /// Among the parts.
    pub part: usize,
    /// Among that part's ports. For a nested port, the outermost one.
    pub port: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Value {
    pub element: Element,
    /// As properties and [`TraceStep::values`](crate::TraceStep::values) name it.
    pub path: String,
    #[serde(rename = "type")]
    pub ty: ValueType,
    /// As written.
    pub default: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ValueType {
    Boolean,
    Integer,
    Real,
    Text,
    Enumeration { name: String, literals: Vec<String> },
}

/// With its submachines expanded, as it is checked. Empty regions are left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Machine {
    pub element: Element,
    pub regions: Vec<Region>,
    pub vertices: Vec<Vertex>,
    pub transitions: Vec<Transition>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Region {
    pub element: Element,
    /// Among the vertices. `None` at the top of the machine.
    pub state: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Vertex {
    pub element: Element,
    pub kind: VertexKind,
    /// Among the regions. For a point on a state's border, that state's region.
    pub region: usize,
    /// Among the vertices: the state on whose border an entry or exit point lies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub border: Option<usize>,
    /// Of a state or final state: as properties and [`TraceStep::states`](crate::TraceStep::states) name it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The name of the machine that a submachine state stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submachine: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<Behavior>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub do_activity: Option<Behavior>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit: Option<Behavior>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deferred: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invariant: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum VertexKind {
    #[default]
    State,
    Final,
    Initial,
    Choice,
    Junction,
    Fork,
    Join,
    ShallowHistory,
    DeepHistory,
    EntryPoint,
    ExitPoint,
    Terminate,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Transition {
    pub element: Element,
    /// Among the vertices.
    pub source: usize,
    /// `None` if the file names none.
    pub target: Option<usize>,
    /// It neither leaves nor enters its state.
    pub is_internal: bool,
    /// `Start, Stop [battery > 80] / send`, or empty.
    pub label: String,
    pub effect: Option<Behavior>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Behavior {
    /// The start of its script, or else its name.
    pub text: String,
    /// Among the outline's activities.
    pub activity: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    pub element: Element,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Node {
    pub element: Element,
    pub kind: NodeKind,
    /// What it does, where its name may not say: a script, a signal, a value.
    pub text: String,
    /// `2 s..5 s`.
    pub duration: Option<String>,
    /// Among the outline's activities: the one that it calls.
    pub activity: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum NodeKind {
    Initial,
    ActivityFinal,
    FlowFinal,
    /// Also a merge.
    Decision,
    /// Also a join.
    Fork,
    Parameter,
    Send,
    Accept,
    Action,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edge {
    pub element: Element,
    /// Among the nodes.
    pub source: usize,
    pub target: usize,
    pub is_object_flow: bool,
    /// `[guard]`, then the names of its pins.
    pub label: String,
}

/// A saved diagram: its symbols, by the id of the element that each shows.
pub type Sheet = BTreeMap<String, Symbol>;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Symbol {
    /// A shape's or a loop's left, top, width and height; or a path's x and y in turn, in either direction.
    pub geometry: Vec<i32>,
    /// The left, top, width and height of a path's label.
    pub label: Option<[i32; 4]>,
}

/// The key of the state at this position among all of the system's states.
pub fn state_key(position: usize) -> String {
    format!("s{position}")
}

/// The key of the transition at this position among all of the system's transitions.
pub fn transition_key(position: usize) -> String {
    format!("t{position}")
}

impl Outline {
    /// Each port, with the path by which a [`Loop`](crate::architecture::Loop) names it.
    pub fn ports(&self) -> impl Iterator<Item = (End, &Element, String)> {
        self.parts.iter().enumerate().flat_map(|(part, own)| {
            own.ports.iter().enumerate().map(move |(port, Port { element, .. })| {
                let path =
                    if part == 0 { element.name.clone() } else { format!("{}.{}", own.path, element.name) };
                (End { part, port: Some(port) }, element, path)
            })
        })
    }

    /// Owners come before what they hold. A part's block follows the part, with the same key.
    pub fn elements(&self) -> impl Iterator<Item = &Element> {
        let of_parts = self.parts.iter().flat_map(|part| {
            let in_machine = part.machine.iter().flat_map(|machine| {
                std::iter::once(&machine.element)
                    .chain(machine.regions.iter().map(|each| &each.element))
                    .chain(machine.vertices.iter().map(|each| &each.element))
                    .chain(machine.transitions.iter().map(|each| &each.element))
            });
            std::iter::once(&part.element)
                .chain(&part.block)
                .chain(part.ports.iter().map(|each| &each.element))
                .chain(part.connectors.iter().map(|each| &each.element))
                .chain(part.values.iter().map(|each| &each.element))
                .chain(in_machine)
        });
        of_parts.chain(self.activities.iter().flat_map(|activity| {
            std::iter::once(&activity.element)
                .chain(activity.nodes.iter().map(|each| &each.element))
                .chain(activity.edges.iter().map(|each| &each.element))
        }))
    }
}

impl Element {
    /// The name, or for an element without one its kind in parentheses.
    pub fn label(&self) -> String {
        if self.name.is_empty() { format!("({})", self.kind) } else { self.name.clone() }
    }
}
