//! Behaviours, and the nodes and edges of activities.

use serde_json::{Value, json};

use crate::machine::TRIGGERS;
use crate::notation::Statement;
use crate::store::{Id, Kinds, Store};
use crate::structure::FEATURES;

const BEHAVIORS: Kinds = &["Activity", "OpaqueBehavior", "StateMachine", "Interaction"];
const EDGE_ENDS: Kinds = &["Node", "Action", "Pin"];
const PROBABILITY: &str = "_11_5EAPbeta_be00301_1147791539091_825444_1027";
const PROBABILITY_TAG: &str = "_11_5EAPbeta_be00301_1147791574762_794088_1173";

const NODES: &[(&str, &str)] = &[
    ("initial", "InitialNode"),
    ("final", "ActivityFinalNode"),
    ("flowfinal", "FlowFinalNode"),
    ("decision", "DecisionNode"),
    ("merge", "MergeNode"),
    ("fork", "ForkNode"),
    ("join", "JoinNode"),
    ("buffer", "CentralBufferNode"),
    ("structured", "StructuredActivityNode"),
    ("action", "OpaqueAction"),
    ("call", "CallBehaviorAction"),
    ("invoke", "CallOperationAction"),
    ("send", "SendSignalAction"),
    ("accept", "AcceptEventAction"),
    ("value", "ValueSpecificationAction"),
    ("self", "ReadSelfAction"),
    ("read", "ReadStructuralFeatureAction"),
    ("write", "AddStructuralFeatureValueAction"),
];

impl Store {
    /// Reads a `machine`, an `activity` or a `script`.
    pub fn named_behavior(&mut self, owner: Id, keyword: &str, statement: &mut Statement) {
        let metaclass = match keyword {
            "machine" => "StateMachine",
            "activity" => "Activity",
            _ => "OpaqueBehavior",
        };
        let name = statement.optional_name().or_else(|| self.get(owner, "name").as_str().map(String::from));
        let behavior = self.add_behavior(owner, metaclass, &name.unwrap_or_default(), statement);
        let mut is_main = keyword == "machine"
            && self.is(owner, "Class")
            && self.get(owner, "classifierBehaviorId").is_null();
        self.clauses(behavior, statement, |store, statement| {
            if let Some(mark) = statement.eat_any(&["main", "spare"]) {
                is_main = mark == "main";
                return true;
            }
            match keyword {
                "machine" => statement.body().map(|body| store.machine_body(behavior, None, body)),
                "activity" => statement.body().map(|body| store.activity_body(behavior, body)),
                _ => statement.optional_text().map(|text| store.script(behavior, &text)),
            }
            .is_some()
        });
        if is_main {
            self.link(owner, "classifierBehaviorId", behavior);
        }
    }

    fn add_behavior(&mut self, owner: Id, metaclass: &str, name: &str, signature: &mut Statement) -> Id {
        let behavior = self.add(owner, metaclass, name);
        for (parameter, name) in self.parameters(behavior, signature) {
            if metaclass == "Activity" {
                let node = self.add_in(behavior, "nodeIds", "ActivityParameterNode", &name);
                self.link(node, "parameterId", parameter);
                self.put(node, "typeId", self.get(parameter, "typeId").clone());
            }
        }
        behavior
    }

    /// The id of the behaviour that comes next. One written in place has the parameters of `signature`.
    pub fn behavior(&mut self, owner: Id, signature: &mut Statement, statement: &mut Statement) -> Value {
        if let Some(text) = statement.optional_text() {
            let script = self.add_behavior(owner, "OpaqueBehavior", "", signature);
            self.script(script, &text);
            self.id(script)
        } else if let Some(body) = statement.body() {
            let activity = self.add_behavior(owner, "Activity", "", signature);
            self.activity_body(activity, body);
            self.id(activity)
        } else {
            self.named(owner, statement.path(), BEHAVIORS)
        }
    }

    fn script(&mut self, element: Id, text: &str) {
        self.put(element, "body", json!([text]));
        self.put(element, "language", json!(["JavaScript"]));
    }

    fn activity_body(&mut self, activity: Id, body: Vec<Statement>) {
        let is_line = !body.iter().any(Statement::is_arrow);
        let mut nodes = Vec::new();
        for mut statement in body {
            let label = statement.label();
            if statement.is_arrow() {
                self.edges(activity, &label, &mut statement);
            } else if statement.eat("interruptible") {
                let region =
                    self.add_in(activity, "groupIds", "InterruptibleActivityRegion", &statement.name());
                statement.parenthesised(|statement| self.refer(region, "nodeIds", statement.path(), &[]));
            } else if statement.word(0) == "element" || !self.member(activity, &label, &mut statement) {
                nodes.extend(self.nodes(activity, &label, &mut statement));
            }
            if !statement.is_done() {
                statement.fail("the end of the statement");
            }
        }
        if is_line && !nodes.is_empty() {
            nodes.insert(0, self.add_in(activity, "nodeIds", "InitialNode", ""));
            nodes.push(self.add_in(activity, "nodeIds", "ActivityFinalNode", ""));
            for pair in nodes.windows(2) {
                let edge = self.add_in(activity, "edgeIds", "ControlFlow", "");
                self.link(edge, "sourceId", pair[0]);
                self.link(edge, "targetId", pair[1]);
            }
        }
    }

    fn nodes(&mut self, activity: Id, label: &str, statement: &mut Statement) -> Vec<Id> {
        let (keyword, metaclass) = match NODES.iter().find(|(keyword, _)| statement.eat(keyword)) {
            Some(&(keyword, metaclass)) => (keyword, metaclass.to_string()),
            None if statement.eat("element") => ("element", statement.name()),
            None => statement.fail("a node or an edge"),
        };
        let takes_name = label.is_empty() && (keyword == "element" || metaclass.ends_with("Node"));
        statement.separated(",", |statement| {
            let name = takes_name.then(|| statement.optional_name()).flatten();
            let node = self.add_in(activity, "nodeIds", &metaclass, name.as_deref().unwrap_or(label));
            self.subject(node, keyword, statement);
            self.clauses(node, statement, |store, statement| {
                store.node_clause(activity, node, keyword, statement)
            });
            node
        })
    }

    /// Reads what an action works on, and adds the pins that it always has.
    fn subject(&mut self, node: Id, keyword: &str, statement: &mut Statement) {
        match keyword {
            "action" => self.script(node, &statement.optional_text().unwrap_or_default()),
            "call" => self.refer(node, "behaviorId", statement.path(), BEHAVIORS),
            "invoke" => self.refer(node, "operationId", statement.path(), &["Operation"]),
            "send" => self.refer(node, "signalId", statement.path(), &["Signal"]),
            "read" | "write" => self.refer(node, "structuralFeatureId", statement.path(), FEATURES),
            "accept" if !TRIGGERS.contains(&statement.word(0)) && !statement.is_done() => {
                self.trigger(node, "triggerIds", "on", statement);
            }
            "value" => {
                let value = self.value(node, statement);
                self.put(node, "value", value);
            }
            _ => {}
        }
        match keyword {
            "value" | "read" | "self" => drop(self.add_in(node, "resultId", "OutputPin", "result")),
            "call" | "invoke" => self.put(node, "isSynchronous", true),
            "write" => self.put(node, "isReplaceAll", true),
            _ => {}
        }
        if keyword == "write" {
            self.add_in(node, "valueId", "InputPin", "value");
        }
    }

    fn node_clause(&mut self, activity: Id, node: Id, keyword: &str, statement: &mut Statement) -> bool {
        if statement.word(0) == "(" {
            statement.parenthesised(|statement| self.pin(node, keyword, statement));
            return true;
        }
        let own = statement.eat_any(&["via", "async", "unmarshall", "append", "input", "using", "takes"]);
        match own.or_else(|| statement.eat_any(TRIGGERS)) {
            Some("via") => self.refer(node, "onPortId", statement.path(), &["Port"]),
            Some("async") => self.put(node, "isSynchronous", false),
            Some("unmarshall") => self.put(node, "isUnmarshall", true),
            Some("append") => self.put(node, "isReplaceAll", false),
            Some("input") => self.refer(node, "decisionInputFlowId", statement.path(), &[]),
            Some("using") => self.refer(node, "decisionInputId", statement.path(), BEHAVIORS),
            Some("takes") => self.duration(activity, node, statement),
            Some(trigger) => self.trigger(node, "triggerIds", trigger, statement),
            None => return statement.body().map(|body| self.activity_body(node, body)).is_some(),
        }
        true
    }

    fn pin(&mut self, node: Id, keyword: &str, statement: &mut Statement) {
        let (field, metaclass) = match (statement.eat_any(&["in", "out", "target"]), keyword) {
            (Some("target"), "read" | "write") => ("objectId", "InputPin"),
            (Some("target"), _) => ("targetId", "InputPin"),
            (Some("out"), "action") => ("outputValueIds", "OutputPin"),
            (Some("out"), _) => ("resultIds", "OutputPin"),
            (_, "action") => ("inputValueIds", "InputPin"),
            _ => ("argumentIds", "InputPin"),
        };
        let value = self.unnamed_value(node, statement);
        let pin = self.add_in(node, field, metaclass, &statement.optional_name().unwrap_or_default());
        if let Some(value) = value {
            self.put(pin, "value", value);
        }
        self.clauses(pin, statement, |store, statement| store.typing(pin, "value", statement));
        if !self.get(pin, "value").is_null() {
            self.put(pin, "type", "ValuePin");
        }
    }

    fn duration(&mut self, activity: Id, node: Id, statement: &mut Statement) {
        let constraint = self.add(activity, "DurationConstraint", "");
        self.link(constraint, "constrainedElementIds", node);
        let min = self.time(constraint, "Duration", statement);
        let max =
            if statement.eat("to") { self.time(constraint, "Duration", statement) } else { min.clone() };
        let interval = self.inline(constraint, "DurationInterval", json!({"min": min, "max": max}));
        self.put(constraint, "specification", interval);
    }

    fn edges(&mut self, activity: Id, name: &str, statement: &mut Statement) {
        let end = |store: &mut Self, statement: &mut Statement| match NODES[..3]
            .iter()
            .find(|(keyword, _)| statement.eat(keyword))
        {
            Some((_, metaclass)) => {
                let node = store.add_in(activity, "nodeIds", metaclass, "");
                store.id(node)
            }
            None => store.named(activity, statement.path(), EDGE_ENDS),
        };
        let (mut source, mut first) = (end(self, statement), None);
        while let Some(arrow) = statement.eat_any(&["->", "=>"]) {
            let metaclass = if arrow == "->" { "ControlFlow" } else { "ObjectFlow" };
            let edge = self.add_in(activity, "edgeIds", metaclass, if first.is_none() { name } else { "" });
            let target = end(self, statement);
            self.put(edge, "sourceId", std::mem::replace(&mut source, target.clone()));
            self.put(edge, "targetId", target);
            first.get_or_insert(edge);
        }
        let first = first.unwrap_or_else(|| statement.fail("an arrow"));
        self.clauses(first, statement, |store, statement| store.edge_clause(first, statement));
    }

    fn edge_clause(&mut self, edge: Id, statement: &mut Statement) -> bool {
        match statement.eat_any(&["if", "else", "interrupts", "probability"]) {
            Some("interrupts") => {
                self.refer(edge, "interruptsId", statement.path(), &["InterruptibleActivityRegion"])
            }
            Some("probability") => {
                self.put(edge, "appliedStereotypeIds", PROBABILITY);
                let tag = self.tag(edge, "StringTaggedValue", PROBABILITY_TAG);
                let value = statement.literal().map_or_else(|| statement.text(), |number| number.to_string());
                self.put(tag, "value", json!([{"value": value}]));
            }
            Some(keyword) => {
                let guard =
                    if keyword == "if" { self.value(edge, statement) } else { self.expression(edge, "else") };
                self.put(edge, "guard", guard);
            }
            None => return false,
        }
        true
    }
}
