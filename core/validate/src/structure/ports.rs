//! Ports, and the signals that behaviours send and take through them.

use statewalk_model::*;

use crate::check::Check;

impl Check<'_> {
    pub(super) fn ports(&self, id: BlockId, block: &Block) {
        let model = self.model;
        let runs = model.behavior_of(id).is_some();
        for port in block.ports.iter().map(|&each| &model.ports[each]) {
            let label = self.label(port.element);
            match port.block {
                None if runs => {
                    let what = "Ports with no known type, whose signals and directions cannot be checked";
                    self.fold("untyped-port", block.element, what, port.element, label.clone());
                }
                Some(ty) if model.blocks[ty].kind == BlockKind::Block && model.behavior_of(ty).is_some() => {
                    let message = format!(
                        "The behaviour of {} does not run in a port.",
                        self.type_label(Type::Block(ty))
                    );
                    self.report("port-type-with-behavior", port.element, message);
                }
                _ => {}
            }
            if port.is_behavior && !runs && block.kind == BlockKind::Block && !block.parts.is_empty() {
                let message = "This port hands signals to its block's behaviour, but the block has none.";
                self.report("behavior-port-without-behavior", port.element, message);
            }
            if runs && port.multiplicity.upper.is_none_or(|upper| upper > 1) {
                self.fold(
                    "port-multiplicity",
                    block.element,
                    "Multiple ports, each checked as one",
                    port.element,
                    label,
                );
            }
        }
    }

    /// The directions in which the port lets the signal pass.
    pub fn directions(&self, flows: &[(SignalId, Direction)], signal: SignalId) -> Vec<Direction> {
        let lineage = self.model.signal_lineage(signal);
        flows.iter().filter(|flow| lineage.contains(&flow.0)).map(|flow| flow.1).collect()
    }

    /// The port's flows, if they are all known and there are any.
    pub fn declared_flows(&self, port: PortId) -> Option<Vec<(SignalId, Direction)>> {
        let lineage = self.model.lineage(self.model.ports[port].block?);
        let is_known = lineage.iter().all(|&each| self.model.blocks[each].is_wholly_known());
        Some(self.model.flows_of(port)).filter(|flows| is_known && !flows.is_empty())
    }

    /// Checks a trigger (`In`) or a send (`Out`) against its port's type.
    pub fn passage(&self, element: ElementId, port: PortId, signal: SignalId, way: Direction) {
        let Some(flows) = self.declared_flows(port) else { return };
        let mut directions = self.directions(&flows, signal);
        if way == Direction::In {
            // A trigger also takes the signals that specialise its own.
            directions.extend(flows.iter().filter(|flow| self.is_kind_of(flow.0, signal)).map(|flow| flow.1));
        }
        let (port_name, signal) = (self.label(self.model.ports[port].element), self.signal_label(signal));
        let is_against = directions.iter().all(|&each| each == way.reversed_if(true));
        let (rule, message) = match (way, directions.is_empty()) {
            _ if !is_against => return,
            (Direction::In, true) => (
                "trigger-not-in-port-type",
                format!("{signal} is awaited on {port_name}, whose type lacks it."),
            ),
            (Direction::In, false) => {
                ("trigger-against-port", format!("{signal} is awaited on {port_name}, where it flows out."))
            }
            (_, true) => {
                ("send-not-in-port-type", format!("{signal} is sent on {port_name}, whose type lacks it."))
            }
            (_, false) => {
                ("send-against-port", format!("{signal} is sent on {port_name}, where it flows in."))
            }
        };
        self.report(rule, element, message);
    }

    pub fn trigger_ports(&self, trigger: &Trigger) {
        for &port in &trigger.ports {
            let element = self.model.ports[port].element;
            let is_nested = self
                .context(element)
                .is_some_and(|owner| self.model.blocks[owner].kind == BlockKind::Interface);
            if !is_nested && self.context(trigger.element).is_some_and(|block| self.lacks(block, element)) {
                let message = format!("{} is a port of another block.", self.model.qualified_name(element));
                self.report("trigger-on-foreign-port", trigger.element, message);
            } else if let (Event::Signal(signal), false) = (&trigger.event, is_nested) {
                self.passage(trigger.element, port, *signal, Direction::In);
            }
        }
    }
}
