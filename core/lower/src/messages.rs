//! Signals and calls: who sends them, where they arrive, and which triggers they match.

use statewalk_ir::{Block, Expr, Stmt, Storage, VarId};
use statewalk_model::{
    Delivery, Direction, ElementId, Endpoint, Event, InstanceId, OperationId, PortId, Route, SignalId,
    Trigger, Type,
};

use crate::context::Lowering;
use crate::script::{Problem, Scope};
use crate::values::{Cell, Shape, Slot, Value};
use crate::{ENVIRONMENT, Meaning, rules};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Message {
    Signal(SignalId),
    Call(OperationId),
}

/// One way in which a message can reach a part.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arrival {
    pub at: Endpoint,
    pub message: Message,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// By position among the inputs.
    Input(usize),
    /// From a part, and through a connector of this one if it took any from part to part.
    Part(Option<InstanceId>),
}

pub fn direct_route(part: InstanceId) -> Route {
    let to = Endpoint { instance: part, ports: Vec::new() };
    Route { deliveries: vec![Delivery { to, carrier: None }], leaves_system: false }
}

impl<'m> Lowering<'m> {
    pub fn message_element(&self, message: Message) -> ElementId {
        match message {
            Message::Signal(signal) => self.model.signals[signal].element,
            Message::Call(operation) => self.model.operations[operation].element,
        }
    }

    pub fn message_name(&self, message: Message) -> String {
        self.model.label(self.message_element(message))
    }

    /// What a message carries, in the order of its arguments.
    pub fn fields(&self, message: Message) -> Vec<(ElementId, Type)> {
        let model = self.model;
        match message {
            Message::Signal(signal) => {
                let attributes =
                    model.signal_attributes(signal).into_iter().map(|each| &model.attributes[each]);
                attributes.map(|attribute| (attribute.element, attribute.ty)).collect()
            }
            Message::Call(operation) => {
                let inputs = model.operations[operation]
                    .parameters
                    .iter()
                    .filter(|each| each.direction != Direction::Out);
                inputs.map(|parameter| (parameter.element, parameter.ty)).collect()
            }
        }
    }

    pub fn field_cell(&mut self, (element, ty): (ElementId, Type), storage: Storage, owner: &str) -> Cell {
        let name = format!("{owner}.{}", self.model.name(element));
        self.cell(Slot::Feature(element), ty, storage, &name)
    }

    pub fn field_cells(&mut self, message: Message, storage: Storage, owner: &str) -> Vec<Cell> {
        self.fields(message).into_iter().map(|field| self.field_cell(field, storage, owner)).collect()
    }

    /// Whether `message` is `wanted` or a specialisation of it.
    pub fn is_a(&self, message: Message, wanted: Message) -> bool {
        match (message, wanted) {
            _ if message == wanted => true,
            (Message::Signal(signal), Message::Signal(general)) => {
                !self.model.signals[signal].generals.is_empty()
                    && self.model.signal_lineage(signal).contains(&general)
            }
            _ => false,
        }
    }

    /// Whether something that arrives `at` a part comes through one of `ports`, if any are named.
    pub fn passes(&self, at: &Endpoint, ports: &[PortId]) -> bool {
        let is_named =
            |&port: &PortId| self.model.port_aliases(port).iter().any(|alias| ports.contains(alias));
        ports.is_empty() || at.ports.iter().any(is_named)
    }

    pub fn trigger_matches(&self, trigger: &Trigger, arrival: &Arrival) -> bool {
        let is_wanted = match awaited_message(trigger) {
            Some(wanted) if self.holds_one_item_a_port() => arrival.message == wanted,
            Some(wanted) => self.is_a(arrival.message, wanted),
            None => matches!(trigger.event, Event::AnyReceive),
        };
        is_wanted && self.passes(&arrival.at, &trigger.ports)
    }

    /// Records what a trigger waits for, from which the environment's inputs follow.
    pub fn listen(&mut self, part: InstanceId, trigger: &Trigger) {
        if let Some(message) = awaited_message(trigger) {
            if trigger.ports.is_empty() {
                self.facts.awaited.learn((part, message, None));
            }
            trigger.ports.iter().for_each(|&port| self.facts.awaited.learn((part, message, Some(port))));
        }
    }

    pub fn route_from_port(&mut self, scope: &Scope, port: PortId) -> Result<Route, Problem> {
        let name = self.model.label(self.model.ports[port].element);
        let Some(endpoint) = self.wiring.find_port(scope.part, port) else {
            let message = format!("{} has no port {name}", self.part_name(scope.part));
            return Err(Problem::flaw(rules::UNKNOWN_PORT, message));
        };
        let route = self.wiring.sent_from(&endpoint);
        if route.deliveries.is_empty() && !route.leaves_system {
            let message = format!("What {} sends on {name} reaches no part.", self.part_name(scope.part));
            self.diagnose(rules::SIGNAL_GOES_NOWHERE, self.model.ports[port].element, message);
        }
        Ok(route)
    }

    /// Arguments that are left out are zero, and those beyond the message's fields are ignored.
    pub fn send(
        &mut self,
        scope: &Scope,
        message: Message,
        arguments: Vec<Result<Value, Problem>>,
        route: &Route,
    ) -> Block {
        let cells = self.field_cells(message, Storage::Temporary, &self.message_name(message));
        let mut arguments = arguments.into_iter();
        let mut code = Block::new();
        for cell in &cells {
            code.extend(self.store_or_spoil(scope, cell, arguments.next().unwrap_or(Ok(Value::Null))));
        }
        let from = self.lifeline(scope.part);
        for Delivery { to, carrier } in &route.deliveries {
            let arrival = Arrival { at: to.clone(), message, origin: Origin::Part(*carrier) };
            if self.actors[to.instance].behavior.is_some() {
                self.facts.sent.learn(arrival.clone());
            }
            code.extend(self.deliver(from, &arrival, &cells));
        }
        if route.leaves_system || route.deliveries.is_empty() {
            code.push(self.send_note(from, ENVIRONMENT, message, &cells));
        }
        code
    }

    pub fn deliver(&mut self, from: usize, arrival: &Arrival, fields: &[Cell]) -> Block {
        let part = arrival.at.instance;
        let mut code = vec![self.send_note(from, self.lifeline(part), arrival.message, fields)];
        if let Some(index) = self.actors[part].arrivals.iter().position(|known| known == arrival) {
            code.extend(match self.is_lockstep() {
                true => self.raise(part, index, fields),
                false => self.enqueue_message(part, index, fields),
            });
        }
        code
    }

    fn send_note(&mut self, from: usize, to: usize, message: Message, fields: &[Cell]) -> Stmt {
        let scalars = fields.iter().filter_map(|cell| match cell.shape {
            Shape::Scalar(var, ty) => Some((Expr::Var(var), ty.format())),
            _ => None,
        });
        let (values, arguments) = scalars.unzip();
        let signal = self.message_name(message);
        Stmt::Note(self.out.meaning(Meaning::Send { from, to, signal, arguments }), values)
    }

    /// With broadcast on, sends a signal of this name to every part that has a trigger for one.
    pub fn broadcast(&mut self, scope: &Scope, name: &str) -> Option<Block> {
        if !self.options.broadcast {
            return None;
        }
        let name = name.trim().trim_end_matches([';', ')', '(', ' ']);
        let mut receivers: Vec<(InstanceId, Message)> = Vec::new();
        for &(part, message, _) in &self.facts.awaited.items {
            if self.message_name(message) == name && !receivers.contains(&(part, message)) {
                receivers.push((part, message));
            }
        }
        let sends = receivers
            .iter()
            .map(|&(part, message)| self.send(scope, message, Vec::new(), &direct_route(part)));
        let code: Block = sends.flatten().collect();
        (!receivers.is_empty()).then_some(code)
    }

    /// Code that cannot be read: it may write any attribute of its part and send on any port, and,
    /// with `sends_anywhere`, to any part.
    pub fn unknown_behavior(
        &mut self,
        part: InstanceId,
        element: ElementId,
        reason: &str,
        sends_anywhere: bool,
    ) -> Block {
        let inside: Vec<InstanceId> = self
            .instances
            .ids()
            .filter(|&each| self.instances.ancestry(each).any(|outer| outer == part))
            .collect();
        let attributes = inside.iter().flat_map(|&each| &self.actors[each].attributes).map(|(_, cell)| cell);
        let cells: Vec<Cell> =
            attributes.chain(self.actors[part].globals.iter().map(|(_, cell)| cell)).cloned().collect();
        let mut affects: Vec<VarId> = cells.iter().flat_map(Cell::vars).collect();
        let ports = self.wiring.ports(part);
        let receivers = ports.iter().flat_map(|port| self.wiring.sent_from(port).deliveries);
        let mut receivers = receivers.map(|delivery| delivery.to.instance);
        let is_wired = self.instances[part].block.is_none() && self.wiring.is_connected(part);
        if sends_anywhere || is_wired || receivers.any(|each| self.actors[each].behavior.is_some()) {
            return self.unknown(part, element, reason, None);
        }
        for cell in cells {
            if matches!(cell.shape, Shape::Untyped) {
                self.facts.doubtful.learn(cell.slot.clone());
            }
        }
        affects.extend((!ports.is_empty()).then_some(self.unseen_send));
        self.unknown(part, element, reason, Some(affects))
    }
}

pub fn awaited_message(trigger: &Trigger) -> Option<Message> {
    match trigger.event {
        Event::Signal(signal) => Some(Message::Signal(signal)),
        Event::Call(operation) => Some(Message::Call(operation)),
        _ => None,
    }
}
