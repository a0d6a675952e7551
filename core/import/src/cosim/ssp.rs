//! An SSP system structure description: nested systems, their components and their connections.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::architecture::*;
use statewalk_model::{ArenaMap, Model};

use super::assembly::{Assembly, Declared};
use super::builder::{DEFINED_TWICE, UNKNOWN_END, element};
use super::fmu::{Units, is_true, listed, named};
use super::library::Library;
use crate::store::Item;
use crate::{Cause, ImportError};

/// A description that another uses as a component is no system of its own.
pub fn read<'a>(library: &'a Library<'a>, model: &mut Model) -> Result<(), ImportError> {
    let used = |item: Item<'a>| library.structure(item.text("source")?, item.file());
    let items = library.structures.first().into_iter().flat_map(|first| first.store.items());
    let nested: FxHashSet<Item> = items.filter(|item| item.role() == "Component").filter_map(used).collect();
    let (inner, outer): (Vec<Item>, Vec<Item>) =
        library.structures.iter().partition(|each| nested.contains(each));
    let mut units = FxHashMap::default();
    for root in outer.into_iter().chain(inner) {
        if !units.contains_key(&root.document()) {
            read_system(root, library, &mut units, model).map_err(|cause| cause.of(root.file()))?;
        }
    }
    Ok(())
}

fn read_system<'a>(
    root: Item<'a>,
    library: &'a Library<'a>,
    units: &mut FxHashMap<usize, Units<'a>>,
    model: &mut Model,
) -> Result<(), Cause> {
    let system =
        root.child("System").ok_or_else(|| Cause::Unreadable("it describes no System".to_owned()))?;
    let owner = (root.name() != system.name()).then(|| element(model, root.name(), "package", None, ""));
    let element = element(model, system.name(), "system", owner, "");
    let assembly = Assembly::new(model, element, root.file());
    let top = assembly.builder.built.root();
    let mut reader = Reader {
        assembly,
        library,
        units,
        systems: ArenaMap::new(),
        pending: VecDeque::new(),
        dictionaries: FxHashMap::default(),
    };
    reader.enter(top, system);
    while let Some(component) = reader.pending.pop_front() {
        reader.fill(component)?;
    }
    reader.assembly.finish()
}

struct Reader<'a, 'm> {
    assembly: Assembly<'a, 'm>,
    library: &'a Library<'a>,
    /// Of each document that has been entered.
    units: &'m mut FxHashMap<usize, Units<'a>>,
    systems: ArenaMap<ComponentId, Item<'a>>,
    pending: VecDeque<ComponentId>,
    /// All references to a signal dictionary share its entries.
    dictionaries: FxHashMap<&'a str, ComponentId>,
}

/// A system or one of its elements, with its connectors by name.
type Party<'a> = (ComponentId, FxHashMap<&'a str, Item<'a>>);

impl<'a> Reader<'a, '_> {
    fn enter(&mut self, component: ComponentId, system: Item<'a>) {
        let root = system.ancestry().last().unwrap_or(system);
        self.units.entry(root.document()).or_insert_with(|| Units(named(root, "Units")));
        self.systems.insert(component, system);
        self.pending.push_back(component);
    }

    fn fill(&mut self, owner: ComponentId) -> Result<(), Cause> {
        let system = self.systems[owner];
        let at = self.assembly.builder.built.components[owner].element;
        let mut parties = FxHashMap::from_iter([(None, (owner, named(system, "Connectors")))]);
        for item in listed(system, "Elements") {
            if parties.contains_key(&Some(item.name())) {
                let message = format!("Two elements are called {}; only the first is read.", item.name());
                self.assembly.builder.report(DEFINED_TWICE, at, message);
                continue;
            }
            let component = self.component(owner, item)?;
            let holder = self.systems.get(component).copied().unwrap_or(item);
            parties.insert(Some(item.name()), (component, named(holder, "Connectors")));
        }
        for item in listed(system, "Connections") {
            let start = self.end(&parties, item.text("startElement"), item.text("startConnector"))?;
            let end = self.end(&parties, item.text("endElement"), item.text("endConnector"))?;
            let Some((source, target)) = start.zip(end) else { continue };
            let connection = Connection {
                converts_units: !is_true(item.text("suppressUnitConversion")),
                transforms: item.children().any(|child| child.role().ends_with("Transformation")),
                ..Connection::new(at, owner, source, target)
            };
            self.assembly.builder.connect(connection, item.text("id").unwrap_or_default())?;
        }
        Ok(())
    }

    fn component(&mut self, owner: ComponentId, item: Item<'a>) -> Result<ComponentId, Cause> {
        let builder = &mut self.assembly.builder;
        if let Some(name) = item.text("dictionary") {
            if !self.dictionaries.contains_key(name) {
                let component = builder.component(builder.built.root(), name, "signal dictionary", "")?;
                self.dictionaries.insert(name, component);
            }
            return Ok(self.dictionaries[name]);
        }
        let source = item.text("source").unwrap_or_default();
        let referred = self.library.structure(source, item.file()).and_then(|root| root.child("System"));
        let Some(system) = referred.or((item.role() == "System").then_some(item)) else {
            return self.assembly.instance(owner, item.name(), source, self.library.fmu(source, item.file()));
        };
        let component = builder.component(owner, item.name(), "", "")?;
        if builder.built.ancestry(owner).any(|outer| self.systems[outer] == system) {
            let message = format!("{source} is a component of itself.");
            builder.report("import-cycle", builder.built.components[component].element, message);
        } else {
            self.enter(component, system);
        }
        Ok(component)
    }

    /// With no element, the connector is the enclosing system's own.
    fn end(
        &mut self,
        parties: &FxHashMap<Option<&'a str>, Party<'a>>,
        element: Option<&'a str>,
        connector: Option<&'a str>,
    ) -> Result<Option<TerminalId>, Cause> {
        let element = element.map(str::trim).filter(|name| !name.is_empty());
        let name = connector.unwrap_or_default().trim();
        let Some((component, connectors)) = parties.get(&element) else {
            let message = format!(
                "A connection names the element {}, which does not exist.",
                element.unwrap_or_default()
            );
            let builder = &mut self.assembly.builder;
            builder.report(UNKNOWN_END, builder.built.components[parties[&None].0].element, message);
            return Ok(None);
        };
        let declared = connectors.get(name).and_then(|&connector| self.declared(connector));
        self.assembly.port(*component, name, declared)
    }

    fn declared(&mut self, connector: Item<'a>) -> Declared {
        let is_entry = connector.ancestry().any(|owner| owner.text("dictionary").is_some());
        let causality = match connector.text("kind").filter(|_| !is_entry) {
            Some("input") => Causality::Input,
            Some("parameter" | "structuralParameter") => Causality::Parameter,
            Some("output" | "local") => Causality::Output,
            Some("constant" | "calculatedParameter") => Causality::Fixed,
            _ => Causality::Either,
        };
        let is_type =
            |child: &Item| !matches!(child.role(), "ConnectorGeometry" | "Annotations" | "Dimension");
        let typed = connector.children().find(is_type);
        let unit = typed.and_then(|typed| self.units[&connector.document()].unit(typed.text("unit")?, false));
        let ty = typed.map(|typed| self.assembly.builder.primitive(typed.role()));
        Some((causality, Quantity { ty, unit: unit.map(Box::new), size: None }))
    }
}
