//! What an activity diagram shows.

use statewalk_report::outline::{Activity, Edge, Node, NodeKind};

use crate::View;
use crate::figure::{Figure, Graph, Link, LinkKind, Region, Shape};

pub fn graph(activity: &Activity) -> Graph<'_> {
    Graph {
        figures: activity.nodes.iter().map(figure).collect(),
        regions: vec![Region::default()],
        links: activity.edges.iter().map(link).collect(),
    }
}

fn figure(node: &Node) -> Figure<'_> {
    let shape = match node.kind {
        NodeKind::Initial => Shape::Initial,
        NodeKind::ActivityFinal => Shape::Final,
        NodeKind::FlowFinal => Shape::CrossedRing,
        NodeKind::Decision => Shape::Diamond,
        NodeKind::Fork => Shape::Bar,
        NodeKind::Parameter => Shape::Object,
        NodeKind::Send => Shape::Send,
        NodeKind::Accept => Shape::Accept,
        NodeKind::Action => Shape::Action,
    };
    let mut figure = Figure::new(&node.element, shape, 0);
    if node.text.is_empty() {
        figure.title = node.element.label();
    } else if figure.title.is_empty() {
        figure.title.clone_from(&node.text);
    } else if figure.title != node.text {
        figure.lines.push((node.text.clone(), None));
    }
    figure.lines.extend(node.duration.iter().map(|duration| (format!("{{{duration}}}"), None)));
    figure.opens = node.activity.map(|activity| View::Activity { activity });
    figure
}

fn link(edge: &Edge) -> Link<'_> {
    let kind = if edge.is_object_flow { LinkKind::ObjectFlow } else { LinkKind::Arrow };
    Link { element: &edge.element, kind, source: edge.source, target: edge.target, label: edge.label.clone() }
}
