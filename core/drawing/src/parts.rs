//! What a diagram of a part's own parts shows.

use std::collections::{HashMap, HashSet};

use statewalk_report::Outline;
use statewalk_report::outline::{End, Part, Port};

use crate::View;
use crate::figure::{Figure, Graph, Link, LinkKind, Region, Shape};

/// A longer list of ports is cut.
const MOST_PORTS_LISTED: usize = 12;

/// The whole is a frame. Its own ports stand inside it, and a connector to a part deeper down ends at the part that holds it.
pub fn graph(outline: &Outline, whole: usize) -> Graph<'_> {
    let parts = &outline.parts;
    let frame = Figure { title: title(&parts[whole]), ..Figure::new(&parts[whole].element, Shape::Part, 0) };
    let regions = vec![Region::default(), Region { owner: Some(0), element: None }];
    let mut graph = Graph { figures: vec![frame], regions, links: Vec::new() };
    let wholes: HashSet<usize> = parts.iter().filter_map(|part| part.parent).collect();
    let mut figures = HashMap::from([(End { part: whole, port: None }, 0)]);
    for (position, port) in parts[whole].ports.iter().enumerate() {
        figures.insert(End { part: whole, port: Some(position) }, graph.figures.len());
        graph.figures.push(Figure { title: port_text(port), ..Figure::new(&port.element, Shape::Object, 1) });
    }
    for (part, described) in parts.iter().enumerate().filter(|(_, part)| part.parent == Some(whole)) {
        let listed = described.ports.iter().take(MOST_PORTS_LISTED);
        let mut lines: Vec<_> = listed.map(|port| (port_text(port), Some(&port.element))).collect();
        if described.ports.len() > lines.len() {
            lines.push((format!("and {} more ports", described.ports.len() - lines.len()), None));
        }
        let machine = described.machine.as_ref().map(|_| View::Machine { part, inside: None });
        let opens = wholes.contains(&part).then_some(View::Parts { part }).or(machine);
        figures.insert(End { part, port: None }, graph.figures.len());
        graph.figures.push(Figure {
            title: title(described),
            lines,
            opens,
            ..Figure::new(&described.element, Shape::Part, 1)
        });
    }
    for connector in &parts[whole].connectors {
        // Each end's figure, and its name if the figure is not the end itself.
        let ends = connector.ends.map(|end| {
            if let Some(&figure) = figures.get(&end) {
                return Some((figure, None));
            }
            let mut holders = std::iter::successors(Some(end.part), |&part| parts[part].parent);
            let figure = holders.find_map(|part| figures.get(&End { part, port: None }))?;
            let part = &parts[end.part];
            let port =
                end.port.map(|port| format!(".{}", part.ports[port].element.label())).unwrap_or_default();
            Some((*figure, Some(format!("{}{port}", part.element.name))))
        });
        let [Some((source, from)), Some((target, to))] = ends else { continue };
        let kind = if connector.is_binding {
            LinkKind::Binding
        } else {
            LinkKind::Connector([from.is_some(), to.is_some()])
        };
        let names: Vec<String> = from.into_iter().chain(to).collect();
        let label = if connector.is_binding { "=".to_owned() } else { names.join(" – ") };
        graph.links.push(Link { element: &connector.element, kind, source, target, label });
    }
    graph
}

pub fn title(part: &Part) -> String {
    match &part.block {
        Some(block) if part.element.name.is_empty() || part.element.name == block.name => block.label(),
        Some(block) => format!("{} : {}", part.element.name, block.label()),
        None => part.element.label(),
    }
}

fn port_text(port: &Port) -> String {
    let direction = match (port.inputs.is_empty(), port.outputs.is_empty()) {
        (false, true) => "in",
        (true, false) => "out",
        (false, false) => "inout",
        (true, true) => "port",
    };
    format!("{direction} {}", port.element.label())
}
