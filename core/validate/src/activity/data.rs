//! Pins, parameters and object flows.

use rustc_hash::FxHashSet;
use statewalk_model::*;

use super::{Graph, is_action};
use crate::check::repeated;

impl Graph<'_> {
    pub(super) fn data(&self) {
        for link in self.links.iter().filter(|link| link.edge.is_object_flow) {
            let is_bare = |end: EdgeEnd| {
                end.pin.is_none()
                    && is_action(&self.model.nodes[end.node])
                    && !matches!(self.kind(end.node), NodeKind::Unknown(_))
            };
            let (given, wanted) = (self.end_type(link.source, false), self.end_type(link.target, true));
            if is_bare(link.source) || is_bare(link.target) {
                self.at_link(
                    "object-flow-without-pin",
                    link,
                    "is an object flow, but meets an action at no pin",
                );
            } else if self.check.clash(given, wanted) {
                let [given, wanted] = [given, wanted].map(|ty| self.check.type_label(ty));
                self.at_link(
                    "object-flow-types-differ",
                    link,
                    &format!("carries {given} where {wanted} is wanted"),
                );
            }
        }
        for (id, node) in self.nodes() {
            if matches!(node.kind, NodeKind::Parameter(_)) {
                self.parameter_node(id);
            } else if !matches!(node.kind, NodeKind::Unknown(_)) {
                self.pins(id, node);
            }
        }
        let drawn: FxHashSet<ElementId> =
            self.nodes().filter_map(|(id, _)| Some(self.parameter(id)?.element)).collect();
        for parameter in
            self.behavior.parameters.iter().filter(|parameter| !drawn.contains(&parameter.element))
        {
            let (element, what) = (parameter.element, "Parameters with no parameter node");
            self.check.fold(
                "parameter-without-node",
                self.behavior.element,
                what,
                element,
                self.check.label(element),
            );
        }
    }

    fn end_type(&self, end: EdgeEnd, is_input: bool) -> Type {
        let node = &self.model.nodes[end.node];
        let pin = end.pin.and_then(|pin| if is_input { &node.inputs } else { &node.outputs }.get(pin));
        pin.map(|pin| pin.ty)
            .or(self.parameter(end.node).map(|parameter| parameter.ty))
            .unwrap_or(Type::Unspecified)
    }

    fn parameter_node(&self, id: NodeId) {
        let (is_fed, feeds) = (!self.incoming.of(id).is_empty(), !self.outgoing.of(id).is_empty());
        match self.parameter(id) {
            None => self.at_node(
                "parameter-node-without-parameter",
                id,
                "stands for no parameter of its activity",
            ),
            Some(Parameter { direction: Direction::In, .. }) if is_fed => {
                self.at_node("parameter-against-direction", id, "stands for an input, but an edge enters it");
            }
            Some(Parameter { direction: Direction::Out, .. }) if feeds => {
                self.at_node(
                    "parameter-against-direction",
                    id,
                    "stands for an output, but an edge leaves it",
                );
            }
            Some(Parameter { direction: Direction::Out, default: None, .. }) if !is_fed => {
                self.fold("output-never-set", "Output parameters that no edge feeds", id);
            }
            Some(_) => {}
        }
    }

    fn pins(&self, id: NodeId, node: &Node) {
        let has_port = matches!(node.kind, NodeKind::Send { port: Some(_), .. });
        let fed: FxHashSet<usize> = self.incoming.of(id).iter().filter_map(|link| link.target.pin).collect();
        for (position, pin) in node.inputs.iter().enumerate() {
            if has_port && pin.role == PinRole::Target {
                self.fold(
                    "send-with-port-and-target",
                    "Sends with both a port and a target pin, where the port wins",
                    id,
                );
            } else if pin.value.is_none() && !fed.contains(&position) {
                let label = format!("{} of {}", self.check.label(pin.element), self.label(id));
                self.check.fold(
                    "pin-fed-by-nothing",
                    self.behavior.element,
                    "Input pins that nothing feeds, which do not block",
                    pin.element,
                    label,
                );
            }
        }
        let from_pins = || self.outgoing.of(id).iter().filter(|link| link.source.pin.is_some());
        if !repeated(from_pins().filter(|link| link.edge.guard.is_none()), |link| link.source.pin).is_empty()
        {
            self.at_node(
                "pin-feeds-several",
                id,
                "has an output pin with several edges, but a value takes only one",
            );
        }
        if matches!(node.kind, NodeKind::Value(_) | NodeKind::ReadSelf | NodeKind::ReadFeature(_))
            && from_pins().next().is_none()
        {
            self.fold("value-unused", "Actions whose only job is a value that goes nowhere", id);
        }
    }
}
