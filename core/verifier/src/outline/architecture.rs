//! An architecture as an outline: components as parts, and connections and dependencies as connectors.

use rustc_hash::FxHashSet;
use statewalk_graph::{Analysis, PortGraph, port};
use statewalk_model::architecture::{Architecture, ComponentId, Phase, TerminalId};
use statewalk_model::{ElementId, Model};
use statewalk_report::Outline;
use statewalk_report::outline::{Connector, DEPENDENCY, Element, End, Part, Port};

/// The components, ports and connections of the largest system that has more than its name outlined.
const MOST_OUTLINED: usize = 5000;

fn place(component: ComponentId) -> usize {
    u32::from(component.into_raw()) as usize
}

pub fn of(model: &Model, architecture: &Architecture) -> Outline {
    let Architecture { components, terminals, connections, .. } = architecture;
    // Instances share the ids of what they are instances of, so they are told by their names.
    let element = |element: ElementId, key: String| Element {
        key,
        name: model.label(element),
        kind: model.elements[element].kind.to_owned(),
        id: String::new(),
        qualified_name: model.qualified_name(element),
    };
    let mut outline = Outline { is_architecture: true, ..Outline::default() };
    for (position, component) in components.values().enumerate() {
        let (own, parent) = (element(component.element, format!("c{position}")), component.parent.map(place));
        let path = match parent {
            Some(parent @ 1..) => format!("{}.{}", outline.parts[parent].path, own.name),
            _ => own.name.clone(),
        };
        let id = component.block.map(|block| model.elements[block].source_id.clone()).unwrap_or_default();
        let block =
            (!component.kind.is_empty()).then(|| Element { name: component.kind.clone(), id, ..own.clone() });
        outline.parts.push(Part { element: own, path, block, parent, ..Part::default() });
        if components.len() + terminals.len() + connections.len() > MOST_OUTLINED {
            return outline;
        }
    }
    let mut ends = Vec::new();
    for (position, terminal) in terminals.values().enumerate() {
        let part = place(terminal.component);
        let ports = &mut outline.parts[part].ports;
        ends.push(End { part, port: Some(ports.len()) });
        ports.push(Port { element: element(terminal.element, format!("p{position}")), ..Port::default() });
    }
    let mut join = |owner: ComponentId, element, terminals: [TerminalId; 2]| {
        let ends = terminals.map(|terminal| ends[port(terminal) as usize]);
        outline.parts[place(owner)].connectors.push(Connector { element, ends, is_binding: false });
    };
    for (position, connection) in connections.iter().enumerate() {
        let named =
            Element { kind: "connection".to_owned(), ..element(connection.element, format!("w{position}")) };
        // The edges of a bare graph have no elements of their own.
        let is_own = connection.element != architecture.element;
        let named =
            if is_own { named } else { Element { key: named.key, kind: named.kind, ..Element::default() } };
        join(connection.owner, named, [connection.source, connection.target]);
    }
    for (position, (pair @ [input, output], is_assumed)) in
        shown_dependencies(architecture).into_iter().enumerate()
    {
        let [input_name, output_name] = pair.map(|end| model.label(terminals[end].element));
        let name = format!("of {output_name} on {input_name}{}", if is_assumed { ", assumed" } else { "" });
        let named =
            Element { key: format!("d{position}"), name, kind: DEPENDENCY.to_owned(), ..Element::default() };
        join(terminals[input].component, named, [input, output]);
    }
    outline
}

/// Those on a loop's shortest cycle, and all that are declared for stepping unless they would crowd a diagram.
fn shown_dependencies(architecture: &Architecture) -> Vec<([TerminalId; 2], bool)> {
    let mut on_cycles = FxHashSet::default();
    for &phase in architecture.phases() {
        let Analysis::Loops(loops) = PortGraph::of(architecture, phase).analyse() else { continue };
        for cycle in loops.iter().map(|each| &each.cycle) {
            on_cycles.extend(cycle.iter().zip(cycle.iter().cycle().skip(1)).map(|(&from, &to)| (from, to)));
        }
    }
    let all = || architecture.dependencies.iter();
    let is_usual =
        |each: &statewalk_model::architecture::Dependency| each.phase == Phase::Step && !each.is_assumed;
    let has_room = all().filter(|each| is_usual(each)).count() <= 2 * architecture.terminals.len();
    let mut seen = FxHashSet::default();
    let shown = all().filter(|each| {
        let pair = (port(each.input), port(each.output));
        (has_room && is_usual(each) || on_cycles.contains(&pair)) && seen.insert(pair)
    });
    shown.map(|each| ([each.input, each.output], each.is_assumed)).collect()
}
