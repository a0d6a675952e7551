//! The inputs that the environment may send.

use statewalk_ir::{Block, Domain, Stmt, Storage};
use statewalk_model::{Direction, Endpoint, InstanceId, PortId};

use crate::context::Lowering;
use crate::messages::{Arrival, Message, Origin};
use crate::values::{Ty, to_real};
use crate::{ENVIRONMENT, InputEntry, LowerError, Reading, rules};

#[derive(Clone, Debug)]
pub struct Input {
    pub message: Message,
    /// The system's port that it comes through, or else the part that it is sent to.
    pub place: String,
    pub receivers: Vec<Endpoint>,
}

impl Lowering<'_> {
    /// Settles the inputs, and with them everything that can arrive at each part.
    pub fn declare_inputs(&mut self) -> Result<(), LowerError> {
        let mut inputs = self.inputs_through_ports();
        // A Gamma component hears from outside only through its ports.
        let root = self.instances[self.instances.root].block;
        if root.is_some_and(|root| Reading::default_for(self.model, root) == Reading::Uml) {
            self.add_unsent_signals(&mut inputs);
            let mut awaited: Vec<String> =
                self.facts.awaited.items.iter().map(|&(_, message, _)| self.message_name(message)).collect();
            awaited.sort();
            awaited.dedup();
            self.out.map.other_signals = awaited;
        }
        if self.is_lockstep() {
            let all = inputs.len();
            inputs.retain(|input| self.makes_a_difference(input));
            self.idle_inputs = all - inputs.len();
        }
        let signals: Vec<String> = inputs.iter().map(|input| self.message_name(input.message)).collect();
        let full_name = |(input, signal): (&Input, &String)| {
            let is_namesake = |(other, name): (&Input, &String)| {
                other.message != input.message && other.place == input.place && name == signal
            };
            match inputs.iter().zip(&signals).any(is_namesake) {
                true => self.model.qualified_name(self.message_element(input.message)),
                false => format!("{}.{signal}", input.place),
            }
        };
        let full_names: Vec<String> = inputs.iter().zip(&signals).map(full_name).collect();
        let names: Vec<&String> = (0..inputs.len())
            .map(|index| match signals.iter().filter(|&other| *other == signals[index]).count() {
                1 => &signals[index],
                _ => &full_names[index],
            })
            .collect();
        let wanted = self.options.inputs.as_ref();
        for (index, input) in inputs.into_iter().enumerate() {
            if wanted
                .is_none_or(|wanted| wanted.contains(&signals[index]) || wanted.contains(&full_names[index]))
            {
                let entry = InputEntry {
                    name: names[index].clone(),
                    signal: signals[index].clone(),
                    notes: Vec::new(),
                };
                self.out.map.inputs.push(entry);
                self.inputs.push(input);
            }
        }
        let map = &mut self.out.map;
        map.other_signals.retain(|name| map.inputs.iter().all(|input| input.signal != *name));
        let from_inputs = (0..self.inputs.len()).flat_map(|index| self.arrivals_of(index));
        for arrival in self.facts.sent.items.iter().cloned().chain(from_inputs).collect::<Vec<_>>() {
            self.actors[arrival.at.instance].arrivals.push(arrival);
        }
        if self.inputs.is_empty() && wanted.is_none() {
            let message = "The environment has no inputs: the system runs on its own.";
            self.diagnose(rules::NO_INPUTS, self.element_of(self.instances.root), message);
        }
        match wanted.into_iter().flatten().find(|name| !signals.contains(name) && !full_names.contains(name))
        {
            Some(stray) => {
                let names: Vec<&str> = names.iter().map(|name| name.as_str()).collect();
                Err(LowerError::BadOption(format!(
                    "{stray} is not an input; the inputs are: {}",
                    names.join(", ")
                )))
            }
            None => Ok(()),
        }
    }

    /// What each port of the system declares as flowing in. A port that declares nothing accepts what
    /// the parts behind it wait for there, or wait for anywhere and get from no part.
    fn inputs_through_ports(&self) -> Vec<Input> {
        let mut inputs = Vec::new();
        for port in self.wiring.ports(self.instances.root) {
            let deliveries =
                self.wiring.arriving_at(&port).deliveries.into_iter().map(|delivery| delivery.to);
            let receivers: Vec<Endpoint> =
                deliveries.filter(|to| self.actors[to.instance].behavior.is_some()).collect();
            let Some((&own, outer)) = port.ports.split_last() else { continue };
            let reversed = outer.iter().filter(|&&each| self.model.ports[each].conjugated).count() % 2 == 1;
            let flows = self.model.flows_of(own);
            let inward =
                flows.iter().filter(|(_, direction)| direction.reversed_if(reversed) != Direction::Out);
            let declared: Vec<Message> = inward.map(|&(signal, _)| Message::Signal(signal)).collect();
            let awaited = self.facts.awaited.items.iter().filter(|&&(part, message, named)| {
                let is_behind =
                    receivers.iter().any(|to| to.instance == part && self.passes(to, named.as_slice()));
                let is_accepted = match flows.is_empty() {
                    true => named.is_some() || !self.is_sent(part, message),
                    false => declared.iter().any(|&general| self.is_a(message, general)),
                };
                is_behind && is_accepted
            });
            let mut messages = declared.clone();
            for &(_, message, _) in awaited {
                if !messages.contains(&message) {
                    messages.push(message);
                }
            }
            let place = self.port_name(&port.ports);
            let input = |message| Input { message, place: place.clone(), receivers: receivers.clone() };
            inputs.extend(messages.into_iter().filter(|_| !receivers.is_empty()).map(input));
        }
        inputs
    }

    /// Adds each signal that triggers something in a part to which nothing sends it, and each that is
    /// asked for and would be no input otherwise.
    fn add_unsent_signals(&self, inputs: &mut Vec<Input>) {
        let through_ports = inputs.len();
        let at_ports: Vec<Message> = inputs.iter().map(|input| input.message).collect();
        let is_at_port = |message| at_ports.contains(&message);
        for &(part, message, port) in &self.facts.awaited.items {
            if port.is_some() && self.holds_one_item_a_port() {
                continue;
            }
            let at = port.and_then(|port| self.wiring.find_port(part, port));
            let at = at.unwrap_or(Endpoint { instance: part, ports: Vec::new() });
            let covers = |(index, input): (usize, &Input)| {
                let reaches = |to: &Endpoint| to.instance == part && (index < through_ports || *to == at);
                self.is_a(input.message, message) && input.receivers.iter().any(reaches)
            };
            let is_asked_for = self
                .options
                .inputs
                .as_ref()
                .is_some_and(|wanted| wanted.contains(&self.message_name(message)));
            let is_input_elsewhere = self
                .facts
                .awaited
                .items
                .iter()
                .any(|&(other, awaited, _)| awaited == message && !self.is_sent(other, message));
            if (!self.is_sent(part, message) || (is_asked_for && !is_input_elsewhere && !is_at_port(message)))
                && !inputs.iter().enumerate().any(covers)
            {
                let place = [self.part_name(part), self.port_name(&at.ports)].join(".");
                inputs.push(Input {
                    message,
                    place: place.trim_end_matches('.').to_owned(),
                    receivers: vec![at],
                });
            }
        }
    }

    fn makes_a_difference(&self, input: &Input) -> bool {
        let is_awaited = |to: &Endpoint| {
            let mut awaited = self.facts.awaited.items.iter();
            self.takes_any_message(to.instance)
                || awaited.any(|&(part, message, port)| {
                    part == to.instance
                        && self.is_a(input.message, message)
                        && self.passes(to, port.as_slice())
                })
        };
        input.receivers.iter().any(is_awaited)
            || self.facts.observed.contains(&self.message_name(input.message))
    }

    fn takes_any_message(&self, part: InstanceId) -> bool {
        self.actors[part].chart.as_ref().is_some_and(|chart| chart.takes_any_message)
    }

    fn is_sent(&self, part: InstanceId, message: Message) -> bool {
        self.facts.sent.items.iter().any(|sent| sent.at.instance == part && self.is_a(sent.message, message))
    }

    fn port_name(&self, ports: &[PortId]) -> String {
        let names: Vec<String> =
            ports.iter().map(|&port| self.model.label(self.model.ports[port].element)).collect();
        names.join(".")
    }

    pub fn arrivals_of(&self, input: usize) -> Vec<Arrival> {
        let Input { message, receivers, .. } = &self.inputs[input];
        receivers
            .iter()
            .map(|at| Arrival { at: at.clone(), message: *message, origin: Origin::Input(input) })
            .collect()
    }

    /// Sends an input, with any arguments.
    pub fn send_input(&mut self, input: usize) -> Block {
        let message = self.inputs[input].message;
        let name = self.message_name(message);
        let cells = self.field_cells(message, Storage::Temporary, &name);
        let mut code = Block::new();
        for (cell, (element, _)) in cells.iter().zip(self.fields(message)) {
            let what = format!("{} of the input {name}", self.model.label(element));
            let key = format!("{name}.{}", self.model.name(element));
            let number = cell.scalar_type().filter(|ty| matches!(ty, Ty::Int | Ty::Real));
            if number.is_some() && !self.out.map.arguments.contains(&key) {
                self.out.map.arguments.push(key.clone());
            }
            code.extend(match self.options.ranges.iter().find(|(known, ..)| *known == key).zip(number) {
                Some((&(_, min, max), ty)) => {
                    let var = self.out.var(
                        key,
                        Domain::Range { min: min.min(0), max: max.max(0) },
                        Storage::Temporary,
                    );
                    let value = if ty == Ty::Real { to_real(var.into()) } else { var.into() };
                    vec![
                        Stmt::Pick { choice: self.out.choice(), var, min, max },
                        Stmt::Assign(cell.vars()[0], value),
                    ]
                }
                None => self.any_value(self.inputs[input].receivers[0].instance, element, cell, &what),
            });
        }
        for arrival in self.arrivals_of(input) {
            let delivery = self.deliver(ENVIRONMENT, &arrival, &cells);
            if let Some(Stmt::Note(note, _)) = delivery.first() {
                self.out.map.inputs[input].notes.push(*note);
            }
            code.extend(delivery);
        }
        code
    }
}
