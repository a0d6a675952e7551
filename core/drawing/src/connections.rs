//! What the connection diagram of an architecture shows: components around their ports, and arrows between ports.

use std::collections::HashMap;

use statewalk_report::Outline;
use statewalk_report::outline::{DEPENDENCY, End};

use crate::figure::{Figure, Graph, Link, LinkKind, Region, Shape};
use crate::{View, parts};

/// With more ports than this, a component that holds others shows only its own, and opens in a diagram of its own.
const MOST_PORTS_NESTED: usize = 60;

pub fn graph(outline: &Outline, whole: usize) -> Graph<'_> {
    let parts = &outline.parts;
    let is_within = |part: usize| {
        std::iter::successors(Some(part), |&inner| parts[inner].parent).any(|each| each == whole)
    };
    let within: Vec<usize> = (whole..parts.len()).filter(|&part| is_within(part)).collect();
    let is_nested = within.iter().map(|&part| parts[part].ports.len()).sum::<usize>() <= MOST_PORTS_NESTED;

    let mut graph = Graph { regions: vec![Region::default()], ..Graph::default() };
    let mut frames: HashMap<usize, usize> = HashMap::new();
    let mut insides = HashMap::new();
    let mut figures = HashMap::new();
    for &part in &within {
        let described = &parts[part];
        let parent = described.parent.filter(|_| part != whole);
        if let Some(closed) = parent.filter(|&parent| parent != whole && !is_nested) {
            frames
                .get(&closed)
                .inspect(|&&frame| graph.figures[frame].opens = Some(View::Parts { part: closed }));
            continue;
        }
        // A region is made for the first thing in it, since an empty one would be drawn as a gap.
        let mut inside = |graph: &mut Graph, owner: usize, frame: usize| {
            *insides.entry(owner).or_insert_with(|| {
                graph.regions.push(Region { owner: Some(frame), element: None });
                graph.regions.len() - 1
            })
        };
        let region = parent.map_or(0, |parent| inside(&mut graph, parent, frames[&parent]));
        let frame = graph.figures.len();
        frames.insert(part, frame);
        graph.figures.push(Figure {
            title: parts::title(described),
            ..Figure::new(&described.element, Shape::Part, region)
        });
        for (position, port) in described.ports.iter().enumerate() {
            let region = inside(&mut graph, part, frame);
            figures.insert(End { part, port: Some(position) }, graph.figures.len());
            graph.figures.push(Figure::new(&port.element, Shape::Object, region));
        }
    }
    for connector in parts.iter().flat_map(|part| &part.connectors) {
        if let [Some(&source), Some(&target)] = connector.ends.map(|end| figures.get(&end)) {
            let kind =
                if connector.element.kind == DEPENDENCY { LinkKind::Dependency } else { LinkKind::Arrow };
            graph.links.push(Link {
                element: &connector.element,
                kind,
                source,
                target,
                label: String::new(),
            });
        }
    }
    graph
}
