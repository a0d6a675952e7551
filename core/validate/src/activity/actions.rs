//! What each action names, and whether its pins suit that.

use statewalk_model::*;

use super::Graph;
use crate::check::quote;

fn values(pins: &[Pin]) -> usize {
    pins.iter().filter(|pin| pin.role == PinRole::Value).count()
}

impl Graph<'_> {
    pub(super) fn actions(&self) {
        for (id, node) in self.nodes() {
            match &node.kind {
                NodeKind::Opaque(None) | NodeKind::CallBehavior { behavior: None, .. } => {
                    self.fold_missing("action-without-body", "Actions with no body, which do nothing", id);
                }
                NodeKind::CallBehavior { behavior: Some(callee), .. } => {
                    let callee = &self.model.behaviors[*callee];
                    // The contents of a structured node are a behaviour that shares its element.
                    if !matches!(callee.body, Body::Unknown(_)) && callee.element != node.element {
                        self.call(id, node, &callee.parameters);
                    }
                }
                NodeKind::CallOperation { operation: Some(operation), .. } => {
                    self.call(id, node, &self.model.operations[*operation].parameters);
                }
                NodeKind::CallOperation { operation: None, .. } => {
                    self.at_node("call-without-operation", id, "names no operation")
                }
                NodeKind::Send { signal: None, .. } => {
                    self.fold_missing("send-without-signal", "Send actions that name no signal", id)
                }
                NodeKind::Send { signal: Some(signal), port } => self.send(id, node, *signal, *port),
                NodeKind::Accept { triggers, unmarshall } => self.accept(id, node, triggers, *unmarshall),
                NodeKind::Value(None) => {
                    self.fold_missing("value-action-without-value", "Value actions with no value", id)
                }
                NodeKind::ReadFeature(None) | NodeKind::WriteFeature { feature: None, .. } => {
                    self.fold_missing(
                        "action-without-feature",
                        "Read and write actions that name no feature",
                        id,
                    );
                }
                NodeKind::ReadFeature(Some(feature)) => self.access(id, node, *feature),
                NodeKind::WriteFeature { feature: Some(feature), .. } => {
                    self.access(id, node, *feature);
                    self.write(id, node, *feature);
                }
                _ => {}
            }
            node.duration.iter().for_each(|constraint| self.duration(id, constraint));
        }
    }

    fn call(&self, id: NodeId, node: &Node, parameters: &[Parameter]) {
        let all_but = |direction| parameters.iter().filter(move |parameter| parameter.direction != direction);
        let (inputs, outputs) = (all_but(Direction::Out).count(), all_but(Direction::In).count());
        let required = all_but(Direction::Out).filter(|parameter| parameter.default.is_none()).count();
        if !(required..=inputs).contains(&values(&node.inputs)) || values(&node.outputs) > outputs {
            let (given, taken) = (values(&node.inputs), values(&node.outputs));
            let fault = format!(
                "has {given} input and {taken} output pins, for {inputs} input and {outputs} output parameters"
            );
            self.at_node("call-pins-differ", id, &fault);
        }
    }

    fn send(&self, id: NodeId, node: &Node, signal: SignalId, port: Option<PortId>) {
        let attributes: Vec<&Attribute> = self
            .model
            .signal_attributes(signal)
            .into_iter()
            .map(|each| &self.model.attributes[each])
            .collect();
        let given = values(&node.inputs);
        if attributes.get(given..).is_none_or(|rest| rest.iter().any(|attribute| attribute.default.is_none()))
        {
            let fault = format!(
                "has {given} argument pins, but {} has {} attributes",
                self.check.signal_label(signal),
                attributes.len()
            );
            self.at_node("send-pins-differ", id, &fault);
        }
        let is_own = |port: &PortId| {
            let owner = self.check.context(self.model.ports[*port].element);
            owner.is_some_and(|owner| self.model.blocks[owner].kind != BlockKind::Interface)
        };
        // A nested port's direction depends on the port that holds it.
        if let Some(port) = port.filter(is_own) {
            self.check.passage(node.element, port, signal, Direction::Out);
        }
    }

    fn accept(&self, id: NodeId, node: &Node, triggers: &[Trigger], unmarshall: bool) {
        if triggers.is_empty() {
            self.fold_missing(
                "accept-without-trigger",
                "Accept actions with no trigger, which wait for ever",
                id,
            );
        }
        for trigger in triggers {
            self.check.trigger(self.outermost(), trigger, || self.place(id));
            if let Event::Signal(signal) = trigger.event {
                let carried = if unmarshall { self.model.signal_attributes(signal).len() } else { 1 };
                if values(&node.outputs) > carried {
                    let fault =
                        format!("has {} result pins, but gives {carried} values", values(&node.outputs));
                    self.at_node("accept-pins-differ", id, &fault);
                }
            }
        }
    }

    fn access(&self, id: NodeId, node: &Node, feature: Feature) {
        let element = self.check.feature_element(feature);
        let has_object = node.inputs.iter().any(|pin| pin.role == PinRole::Target);
        if !has_object
            && self.check.context(node.element).is_some_and(|block| self.check.lacks(block, element))
        {
            let fault = format!(
                "has no object pin, and {} belongs to another block",
                self.model.qualified_name(element)
            );
            self.at_node("foreign-feature", id, &fault);
        }
    }

    fn write(&self, id: NodeId, node: &Node, feature: Feature) {
        if values(&node.inputs) == 0 {
            self.at_node("write-without-value", id, "has no value pin");
        }
        if let Feature::Attribute(attribute) = feature {
            self.check.written(node.element, attribute);
        }
    }

    fn duration(&self, id: NodeId, constraint: &DurationConstraint) {
        let DurationConstraint { element, min, max } = constraint;
        [min, max]
            .into_iter()
            .flatten()
            .for_each(|bound| self.check.duration(self.behavior.element, *element, bound));
        let (Some(min), Some(max)) = (min, max) else {
            return self.fold(
                "duration-bound-missing",
                "Actions whose duration constraint lacks a bound",
                id,
            );
        };
        if self.check.micros(min).zip(self.check.micros(max)).is_some_and(|(min, max)| min > max) {
            let message = format!(
                "{} takes at least {} but at most {}.",
                self.label(id),
                quote(&min.text),
                quote(&max.text)
            );
            self.check.report("duration-bounds-inverted", *element, message);
        }
    }
}
