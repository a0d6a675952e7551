//! Behaviours, operations, and the events that triggers wait for.

use statewalk_model::*;

use super::metaclass::kind_of;
use super::stereotype::name_of;
use super::{Reader, value};
use crate::record::{in_words, unreadable};
use crate::store::{Item, Link};

impl<'a> Reader<'a, '_> {
    /// The behaviour that `user` names. Its body is read later, so calls may nest to any depth.
    pub(super) fn behavior(&mut self, user: Item<'a>, link: Link<'a>) -> BehaviorId {
        match link {
            Ok(item) => {
                if !user.ancestry().any(|owner| owner == item) {
                    self.ids.used.insert(item);
                }
                self.declare_behavior(item)
            }
            Err(reference) => {
                let body = Body::Unknown(self.missing(user, "behaviour", reference));
                let owner = Some(self.element(user));
                let element = self.new_element(
                    name_of(self.store, link),
                    "behaviour",
                    owner,
                    reference.rsplit('#').next().unwrap_or_default(),
                );
                self.model.behaviors.alloc(Behavior { element, parameters: Vec::new(), body })
            }
        }
    }

    pub(super) fn behavior_in(&mut self, user: Item<'a>, feature: &'a str) -> Option<BehaviorId> {
        user.link(feature).map(|link| self.behavior(user, link))
    }

    fn declare_behavior(&mut self, item: Item<'a>) -> BehaviorId {
        if let Some(&behavior) = self.ids.behaviors.get(&item) {
            return behavior;
        }
        let element = self.element(item);
        let behavior =
            self.model.behaviors.alloc(Behavior { element, parameters: Vec::new(), body: Body::Empty });
        self.ids.behaviors.insert(item, behavior);
        self.ids.unfilled_behaviors.push_back(item);
        behavior
    }

    /// Reads these, those already named, and all that they name in turn.
    pub(super) fn fill_behaviors(&mut self, items: &[Item<'a>]) {
        items.iter().for_each(|&item| _ = self.declare_behavior(item));
        while let Some(item) = self.ids.unfilled_behaviors.pop_front() {
            self.gap = self.ids.machine_gaps.remove(&item);
            let (members, parameters) = self.parameters(item);
            let inherits = self.generals(item).iter().any(|general| general.kind() == item.kind());
            if inherits || item.link("extendedStateMachine").is_some() {
                self.leave_gap(item, "a behaviour that extends another");
            }
            let body = match item.kind() {
                "OpaqueBehavior" | "FunctionBehavior" => {
                    value::script(item).map_or(Body::Empty, Body::Script)
                }
                "Interaction" if !item.children().any(|child| kind_of(child) == "Message") => Body::Empty,
                "Activity" => self.activity(item, &members),
                "StateMachine" if self.ids.machines.contains_key(&item) => {
                    Body::Machine(self.fill_machine(item))
                }
                kind => Body::Unknown(
                    self.unsupported(item, &format!("a behaviour that is {}", with_article(kind))),
                ),
            };
            let behavior = &mut self.model.behaviors[self.ids.behaviors[&item]];
            (behavior.parameters, behavior.body) = (parameters, self.gap.take().map_or(body, Body::Unknown));
        }
    }

    fn parameters(&mut self, owner: Item<'a>) -> (Vec<Item<'a>>, Vec<Parameter>) {
        let members = self.members(owner, "ownedParameter", |kind| kind == "Parameter");
        let mut parameters = Vec::new();
        for &item in &members {
            let direction = match item.text("direction") {
                Some("out" | "return") => Direction::Out,
                Some("inout") => Direction::InOut,
                _ => Direction::In,
            };
            if item.flag("isStream") && owner.link("node").is_some() {
                self.leave_gap(item, "a streaming parameter");
            }
            let ty = self.type_of(item);
            let default = item.get("defaultValue").and_then(|default| self.value(default, ty));
            parameters.push(Parameter { element: self.element(item), direction, ty, default });
        }
        (members, parameters)
    }

    pub(super) fn operation(&mut self, item: Item<'a>) -> OperationId {
        if let Some(&operation) = self.ids.operations.get(&item) {
            return operation;
        }
        let (element, parameters) = (self.element(item), self.parameters(item).1);
        let method = item.link("method").or_else(|| self.ids.methods.get(&item).copied().map(Ok));
        let method = method.map(|link| self.behavior(item, link));
        let operation = self.model.operations.alloc(Operation { element, parameters, method });
        self.ids.operations.insert(item, operation);
        operation
    }

    pub(super) fn triggers(&mut self, owner: Item<'a>, feature: &'a str) -> Vec<Trigger> {
        let items = self.needed(owner, feature);
        let items = if items.is_empty() { super::owned(owner, "Trigger") } else { items };
        let mut triggers = Vec::with_capacity(items.len());
        for item in items {
            let element = self.element(item);
            let reading = self.ports(item, "port").and_then(|ports| Ok((self.event(item)?, ports)));
            let (event, ports) = reading.unwrap_or_else(|reason| (Event::Unknown(reason), Vec::new()));
            triggers.push(Trigger { element, event, ports });
        }
        triggers
    }

    /// What an optional reference leads to, or why that is not known.
    pub(super) fn follow(&mut self, item: Item<'a>, feature: &'a str) -> Result<Option<Item<'a>>, String> {
        item.link(feature).transpose().map_err(|reference| self.missing(item, &in_words(feature), reference))
    }

    pub(super) fn signal_of(&mut self, item: Item<'a>) -> Result<Option<SignalId>, String> {
        Ok(self.follow(item, "signal")?.and_then(|signal| self.ids.signals.get(&signal).copied()))
    }

    pub(super) fn operation_of(&mut self, item: Item<'a>) -> Result<Option<OperationId>, String> {
        let operation = self.follow(item, "operation")?.filter(|&each| kind_of(each) == "Operation");
        Ok(operation.map(|operation| self.operation(operation)))
    }

    /// The ports that a trigger or an action names.
    pub(super) fn ports(&mut self, item: Item<'a>, feature: &'a str) -> Result<Vec<PortId>, String> {
        if !self.stereotypes.tag(item, "onNestedPort").is_empty() {
            return Err(self.unsupported(item, "a path to a nested port"));
        }
        let mut ports = Vec::new();
        for link in item.links(feature) {
            let port = link.map_err(|reference| self.missing(item, "port", reference))?;
            match self.ids.features.get(&port) {
                Some(&Feature::Port(port)) => ports.push(port),
                _ => return Err(self.unsupported(item, "a port that belongs to no block")),
            }
        }
        Ok(ports)
    }

    fn event(&mut self, trigger: Item<'a>) -> Result<Event, String> {
        let Some(event) = self.follow(trigger, "event")? else { return Ok(Event::Unspecified) };
        Ok(match event.kind() {
            "SignalEvent" | "ReceiveSignalEvent" | "SendSignalEvent" => match event.link("signal") {
                Some(Err(reference)) => return Err(self.missing(trigger, "signal", reference)),
                _ => self.signal_of(event)?.map_or(Event::Unspecified, Event::Signal),
            },
            "CallEvent" | "ReceiveOperationEvent" => {
                self.operation_of(event)?.map_or(Event::Unspecified, Event::Call)
            }
            "AnyReceiveEvent" => Event::AnyReceive,
            "TimeEvent" => {
                let time = event.link("when").and_then(value::duration);
                let time = time.unwrap_or_else(|| unreadable("no time is given".to_owned()));
                if event.flag("isRelative") { Event::After(time) } else { Event::At(time) }
            }
            "ChangeEvent" => {
                let condition = event.get("changeExpression").and_then(|each| self.condition(each));
                Event::Change(condition.unwrap_or_else(|| unreadable("no condition is given".to_owned())))
            }
            kind => return Err(self.unsupported(trigger, &with_article(kind))),
        })
    }
}

/// `ExpansionRegion` as "an expansion region".
pub fn with_article(metaclass: &str) -> String {
    let words = if metaclass.is_empty() { "element of no kind".to_owned() } else { in_words(metaclass) };
    format!("{} {words}", if words.starts_with(['a', 'e', 'i', 'o', 'u']) { "an" } else { "a" })
}
