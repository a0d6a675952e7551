//! Puts an architecture together, within the limits on its size.

use rustc_hash::FxHashMap;
use statewalk_model::architecture::*;
use statewalk_model::{Diagnostic, Element, ElementId, Model};

use crate::{Cause, MAX_DEPENDENCIES, MAX_NESTING, MAX_WIRED_ELEMENTS};

pub const UNKNOWN_END: &str = "unknown-connection-end";
pub const DEFINED_TWICE: &str = "defined-twice";

pub fn element(
    model: &mut Model,
    name: &str,
    kind: &'static str,
    owner: Option<ElementId>,
    id: &str,
) -> ElementId {
    model.elements.alloc(Element { name: name.to_owned(), kind, owner, source_id: id.to_owned() })
}

pub struct Builder<'m> {
    pub model: &'m mut Model,
    pub built: Architecture,
    primitives: FxHashMap<String, ValueTypeId>,
    /// What the architectures before this one have used of each limit.
    earlier: [usize; 2],
}

impl<'m> Builder<'m> {
    pub fn new(model: &'m mut Model, element: ElementId, file: &str, notation: Notation) -> Self {
        let sizes = model.architectures.iter().map(sizes);
        let earlier = sizes.fold([0; 2], |sum, each| [sum[0] + each[0], sum[1] + each[1]]);
        let built = Architecture::new(element, file, notation);
        Builder { model, built, primitives: FxHashMap::default(), earlier }
    }

    pub fn finish(self) {
        self.model.architectures.push(self.built);
    }

    pub fn report(&mut self, rule: &'static str, element: ElementId, message: String) {
        self.built.diagnostics.push(Diagnostic { rule, element, message });
    }

    /// An element of the component.
    pub fn member(&mut self, owner: ComponentId, name: &str, kind: &'static str, id: &str) -> ElementId {
        element(self.model, name, kind, Some(self.built.components[owner].element), id)
    }

    pub fn component(
        &mut self,
        parent: ComponentId,
        name: &str,
        kind: &str,
        id: &str,
    ) -> Result<ComponentId, Cause> {
        self.check_room(0)?;
        if self.built.ancestry(parent).count() > MAX_NESTING {
            return Err(Cause::TooDeep { what: "components", limit: MAX_NESTING });
        }
        let element = self.member(parent, name, "component", id);
        Ok(self.built.components.alloc(Component {
            element,
            parent: Some(parent),
            kind: kind.to_owned(),
            block: None,
        }))
    }

    pub fn terminal(&mut self, terminal: Terminal) -> Result<TerminalId, Cause> {
        self.check_room(0)?;
        Ok(self.built.terminals.alloc(terminal))
    }

    /// Turns the connection to run from its source to its target, and names it after them.
    /// Its `element` is replaced by that name's.
    pub fn connect(&mut self, written: Connection, id: &str) -> Result<ElementId, Cause> {
        self.check_room(0)?;
        let connection = self.built.turned(&written).unwrap_or(written);
        let ends = [connection.source, connection.target].map(|end| self.built.path(self.model, end));
        let element = self.member(self.built.root(), &ends.join(" -> "), "connection", id);
        self.built.connections.push(Connection { element, ..connection });
        Ok(element)
    }

    pub fn depend(
        &mut self,
        inputs: &[TerminalId],
        output: TerminalId,
        phase: Phase,
        is_assumed: bool,
    ) -> Result<(), Cause> {
        let dependencies = inputs.iter().map(|&input| Dependency { input, output, phase, is_assumed });
        self.built.dependencies.extend(dependencies);
        self.check_room(0)
    }

    pub fn primitive(&mut self, name: &str) -> ValueTypeId {
        let types = &mut self.built.types;
        let new = || types.alloc(ValueType { name: name.to_owned(), element: None, generals: Vec::new() });
        *self.primitives.entry(name.to_owned()).or_insert_with(new)
    }

    /// Refuses at once if that many further elements would pass the limit.
    pub fn check_room(&self, further: usize) -> Result<(), Cause> {
        let [elements, dependencies] = sizes(&self.built);
        if further.saturating_add(self.earlier[0] + elements) > MAX_WIRED_ELEMENTS {
            Err(Cause::TooMany { what: "components, ports and connections", limit: MAX_WIRED_ELEMENTS })
        } else if self.earlier[1] + dependencies > MAX_DEPENDENCIES {
            Err(Cause::TooMany { what: "dependencies of outputs on inputs", limit: MAX_DEPENDENCIES })
        } else {
            Ok(())
        }
    }
}

fn sizes(architecture: &Architecture) -> [usize; 2] {
    let Architecture { components, terminals, connections, dependencies, .. } = architecture;
    [components.len() + terminals.len() + connections.len(), dependencies.len()]
}
