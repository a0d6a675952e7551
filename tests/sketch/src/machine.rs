//! State machines, and the triggers that accept actions share with them.

use serde_json::{Value, json};

use crate::notation::Statement;
use crate::store::{Id, Kinds, MODEL, Store};

pub const VERTICES: Kinds = &["State", "FinalState", "Pseudostate", "ConnectionPointReference"];
pub const TRIGGERS: &[&str] = &["on", "after", "at", "when", "call", "any"];

const IN_REGION: &[&str] = &[
    "state",
    "final",
    "initial",
    "choice",
    "junction",
    "fork",
    "join",
    "history",
    "deephistory",
    "terminate",
];

impl Store {
    /// Fills a machine, or a state in the region `outer`.
    pub fn machine_body(&mut self, owner: Id, outer: Option<Id>, body: Vec<Statement>) {
        let (mut implicit, mut first_explicit, mut transitions) = (None, None, Vec::new());
        for mut statement in body {
            let label = statement.label();
            if IN_REGION.contains(&statement.word(0)) {
                let region = *implicit.get_or_insert_with(|| self.region(owner, ""));
                self.region_member(owner, region, &label, &mut statement);
            } else if statement.eat("region") {
                let region = self.region(owner, &statement.optional_name().unwrap_or_default());
                first_explicit.get_or_insert(region);
                self.clauses(region, &mut statement, |store, statement| {
                    let Some(body) = statement.body() else { return false };
                    for mut statement in body {
                        store.region_member(owner, region, &statement.label(), &mut statement);
                    }
                    true
                });
            } else if statement.is_arrow() || statement.word(0) == "internal" {
                transitions.push((label, statement));
            } else if !self.point(owner, &mut statement) && !self.member(owner, &label, &mut statement) {
                self.clauses(owner, &mut statement, |store, statement| store.state_clause(owner, statement));
            }
        }
        let mut region = implicit.or(first_explicit).or(outer);
        for (label, mut statement) in transitions {
            let region = *region.get_or_insert_with(|| self.region(owner, ""));
            self.transitions(region, &label, &mut statement);
        }
    }

    fn region(&mut self, owner: Id, name: &str) -> Id {
        let region = self.add_in(owner, "regionIds", "Region", name);
        self.link(region, self.owner_field(owner), owner);
        region
    }

    fn owner_field(&self, owner: Id) -> &'static str {
        if self.is(owner, "State") { "stateId" } else { "stateMachineId" }
    }

    fn region_member(&mut self, owner: Id, region: Id, label: &str, statement: &mut Statement) {
        if statement.is_arrow() || statement.word(0) == "internal" {
            self.transitions(region, label, statement);
        } else if !self.point(owner, statement) {
            let keyword = statement.eat_any(IN_REGION).unwrap_or_else(|| statement.fail("a vertex"));
            if keyword == "initial" && !statement.is_done() && statement.word(0) != "@" {
                statement.fail("`initial -> State` or `name: initial`");
            }
            statement.separated(",", |statement| {
                let name = statement.optional_name().unwrap_or_else(|| label.to_string());
                let vertex = self.vertex(region, keyword, &name);
                self.clauses(vertex, statement, |store, statement| match statement.body() {
                    Some(body) => {
                        store.machine_body(vertex, Some(region), body);
                        true
                    }
                    None => store.state_clause(vertex, statement),
                });
            });
        }
    }

    fn vertex(&mut self, region: Id, keyword: &str, name: &str) -> Id {
        let (metaclass, kind) = match keyword {
            "state" => ("State", None),
            "final" => ("FinalState", None),
            "history" => ("Pseudostate", Some("shallowHistory")),
            "deephistory" => ("Pseudostate", Some("deepHistory")),
            _ => ("Pseudostate", Some(keyword)),
        };
        let vertex = self.add_in(region, "subvertexIds", metaclass, name);
        self.link(vertex, "containerId", region);
        if let Some(kind) = kind {
            self.put(vertex, "kind", kind);
        }
        vertex
    }

    /// False if the statement declares nothing on the border of a state or machine.
    fn point(&mut self, owner: Id, statement: &mut Statement) -> bool {
        let Some(keyword) = statement.eat_any(&["entrypoint", "exitpoint", "pointref"]) else { return false };
        statement.separated(",", |statement| {
            let name = statement.name();
            let point = if keyword == "pointref" {
                let reference = self.add_in(owner, "connectionIds", "ConnectionPointReference", &name);
                if statement.eat("=") {
                    for path in statement.separated(",", Statement::path) {
                        self.refer(reference, "entryIds", path, &["Pseudostate"]);
                    }
                }
                reference
            } else {
                let point = self.add_in(owner, "connectionPointIds", "Pseudostate", &name);
                self.put(point, "kind", keyword.replace("point", "Point"));
                point
            };
            self.link(point, self.owner_field(owner), owner);
            self.clauses(point, statement, |_, _| false);
        });
        true
    }

    fn state_clause(&mut self, state: Id, statement: &mut Statement) -> bool {
        match statement.eat_any(&["entry", "exit", "do", "defer", "invariant", "submachine"]) {
            Some("defer") => self.trigger(state, "deferrableTriggerIds", "on", statement),
            Some("invariant") => drop(self.constraint(state, "stateInvariantId", "", &statement.text())),
            Some("submachine") => self.refer(state, "submachineId", statement.path(), &["StateMachine"]),
            Some(keyword) => {
                let behavior = self.behavior(state, &mut Statement::default(), statement);
                self.put(state, &format!("{}Id", keyword.replace("do", "doActivity")), behavior);
            }
            None => return false,
        }
        true
    }

    fn transitions(&mut self, region: Id, name: &str, statement: &mut Statement) {
        let is_internal = statement.eat("internal");
        let first = self.add_in(region, "transitionIds", "Transition", name);
        let mut ends =
            statement.separated("->", |statement| match statement.eat_any(&["initial", "final"]) {
                Some(keyword) => {
                    let vertex = self.vertex(region, keyword, "");
                    self.id(vertex)
                }
                None => self.named(first, statement.path(), VERTICES),
            });
        if is_internal {
            ends.push(ends[0].clone());
        }
        for (index, pair) in ends.windows(2).enumerate() {
            let transition =
                if index == 0 { first } else { self.add_in(region, "transitionIds", "Transition", "") };
            self.link(transition, "containerId", region);
            self.put(transition, "sourceId", pair[0].clone());
            self.put(transition, "targetId", pair[1].clone());
            self.put(transition, "kind", if is_internal { "internal" } else { "external" });
        }
        self.clauses(first, statement, |store, statement| store.transition_clause(first, statement));
    }

    fn transition_clause(&mut self, transition: Id, statement: &mut Statement) -> bool {
        let own = statement.eat_any(&["if", "else", "do", "local", "internal"]);
        match own.or_else(|| statement.eat_any(TRIGGERS)) {
            Some("if") => drop(self.constraint(transition, "guardId", "", &statement.text())),
            Some("else") => drop(self.constraint(transition, "guardId", "", "else")),
            Some("do") => {
                let effect = self.behavior(transition, &mut Statement::default(), statement);
                self.put(transition, "effectId", effect);
            }
            Some(kind @ ("local" | "internal")) => self.put(transition, "kind", kind),
            Some(keyword) => self.trigger(transition, "triggerIds", keyword, statement),
            None => return false,
        }
        true
    }

    /// Reads what follows one of [`TRIGGERS`].
    pub fn trigger(&mut self, owner: Id, field: &str, keyword: &str, statement: &mut Statement) {
        let triggers = statement.separated(",", |statement| {
            let trigger = self.add_in(owner, field, "Trigger", "");
            let event = self.event(trigger, keyword, statement);
            self.link(trigger, "eventId", event);
            trigger
        });
        if statement.eat("via") {
            for port in statement.separated(",", Statement::path) {
                triggers.iter().for_each(|&trigger| self.refer(trigger, "portIds", port.clone(), &["Port"]));
            }
        }
    }

    fn event(&mut self, trigger: Id, keyword: &str, statement: &mut Statement) -> Id {
        let metaclass = match keyword {
            "on" => "SignalEvent",
            "call" => "CallEvent",
            "when" => "ChangeEvent",
            "any" => "AnyReceiveEvent",
            _ => "TimeEvent",
        };
        let event = self.add(MODEL, metaclass, "");
        let (field, value) = match keyword {
            "on" => ("signalId", self.named(trigger, statement.path(), &["Signal"])),
            "call" => ("operationId", self.named(trigger, statement.path(), &["Operation"])),
            "when" => ("changeExpression", self.expression(event, &statement.text())),
            "any" => return event,
            _ => {
                self.put(event, "isRelative", keyword == "after");
                ("when", self.time(event, "TimeExpression", statement))
            }
        };
        self.put(event, field, value);
        event
    }

    /// A time or a duration, from a number or from text.
    pub fn time(&mut self, owner: Id, metaclass: &str, statement: &mut Statement) -> Value {
        let amount = match statement.optional_text() {
            Some(text) => self.string(owner, &text),
            None => self.value(owner, statement),
        };
        self.inline(owner, metaclass, json!({"expr": amount}))
    }
}
