//! Behaviours in a few words, and the activities among them in full.

use rustc_hash::FxHashMap;
use statewalk_lower::labels::{self, excerpt};
use statewalk_model::{self as model, BehaviorId, Body, Feature, NodeKind as Drawn};
use statewalk_report::outline::{Activity, Behavior, Edge, Node, NodeKind};

use super::{Outliner, words};

impl Outliner<'_> {
    /// An activity gets its place in the outline here, and is described later.
    pub(super) fn behavior(&mut self, id: Option<BehaviorId>) -> Option<Behavior> {
        let id = id?;
        let behavior = &self.model.behaviors[id];
        let name = self.model.label(behavior.element);
        Some(match &behavior.body {
            Body::Script(script) if !script.text.trim().is_empty() => {
                Behavior { text: excerpt(&script.text), activity: None }
            }
            Body::Activity(_) => {
                let position = *self.positions.entry(id).or_insert_with(|| {
                    self.activities.push(id);
                    self.activities.len() - 1
                });
                self.used.push(position);
                Behavior { text: name, activity: Some(position) }
            }
            _ => Behavior { text: name, activity: None },
        })
    }

    pub(super) fn activity(&mut self, id: BehaviorId) -> Activity {
        let model = self.model;
        let mut activity =
            Activity { element: self.element(model.behaviors[id].element), ..Activity::default() };
        let Body::Activity(drawn) = &model.behaviors[id].body else { return activity };
        activity.nodes = drawn.nodes.iter().map(|&node| self.node(&model.nodes[node])).collect();
        let positions: FxHashMap<_, usize> = drawn.nodes.iter().copied().zip(0..).collect();
        for edge in drawn.edges.iter().map(|&edge| &model.edges[edge]) {
            let position = |end: Option<model::EdgeEnd>| positions.get(&end?.node).copied();
            let (Some(source), Some(target)) = (position(edge.source), position(edge.target)) else {
                continue;
            };
            let pin = edge.target.and_then(|end| model.nodes[end.node].inputs.get(end.pin?));
            activity.edges.push(Edge {
                element: self.element(edge.element),
                source,
                target,
                is_object_flow: edge.is_object_flow,
                label: words(&[
                    &self.guard(edge.guard.as_ref()),
                    pin.map_or("", |pin| model.name(pin.element)),
                ]),
            });
        }
        activity
    }

    fn node(&mut self, node: &model::Node) -> Node {
        let model = self.model;
        let called = match node.kind {
            Drawn::CallBehavior { behavior, .. } | Drawn::Decision { input_behavior: behavior, .. } => {
                behavior
            }
            Drawn::CallOperation { operation, .. } => {
                operation.and_then(|each| model.operations[each].method)
            }
            _ => None,
        };
        let called = self.behavior(called).unwrap_or_default();
        let feature = |verb: &str, feature: Feature| {
            let element = match feature {
                Feature::Part(part) => model.parts[part].element,
                Feature::Port(port) => model.ports[port].element,
                Feature::Attribute(attribute) => model.attributes[attribute].element,
            };
            format!("{verb} {}", model.label(element))
        };
        let text = match &node.kind {
            Drawn::Opaque(Some(script)) => excerpt(&script.text),
            Drawn::CallOperation { operation: Some(operation), .. } => {
                format!("{}()", model.label(model.operations[*operation].element))
            }
            Drawn::Send { signal: Some(signal), port } => {
                let via = port.map(|port| feature("via", Feature::Port(port))).unwrap_or_default();
                words(&[&model.label(model.signals[*signal].element), &via])
            }
            Drawn::Accept { triggers, .. } => self.events(triggers).join(", "),
            Drawn::Value(Some(value)) => labels::source(model, value),
            Drawn::ReadSelf => "self".to_owned(),
            Drawn::ReadFeature(Some(read)) => feature("read", *read),
            Drawn::WriteFeature { feature: Some(written), .. } => feature("write", *written),
            _ => called.text,
        };
        let bound = |bound: &Option<model::Source<_>>| {
            bound.as_ref().map(|each| excerpt(&each.text)).unwrap_or_default()
        };
        let duration = node.duration.as_ref().map(|limits| match (bound(&limits.min), bound(&limits.max)) {
            (min, max) if min == max => min,
            (min, max) => format!("{min}..{max}"),
        });
        Node {
            element: self.element(node.element),
            kind: kind(&node.kind),
            text,
            duration,
            activity: called.activity,
        }
    }
}

fn kind(kind: &Drawn) -> NodeKind {
    match kind {
        Drawn::Initial => NodeKind::Initial,
        Drawn::ActivityFinal => NodeKind::ActivityFinal,
        Drawn::FlowFinal => NodeKind::FlowFinal,
        Drawn::Decision { .. } | Drawn::Merge => NodeKind::Decision,
        Drawn::Fork | Drawn::Join => NodeKind::Fork,
        Drawn::Parameter(_) => NodeKind::Parameter,
        Drawn::Send { .. } => NodeKind::Send,
        Drawn::Accept { .. } => NodeKind::Accept,
        _ => NodeKind::Action,
    }
}
