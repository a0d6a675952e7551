//! Sequence diagrams.

use std::collections::HashMap;

use serde_json::json;

use crate::machine::VERTICES;
use crate::notation::{Path, Statement};
use crate::store::{Id, Store};
use crate::structure::FEATURES;

struct Diagram {
    interaction: Id,
    lifelines: HashMap<Path, Id>,
}

impl Store {
    pub fn interaction(&mut self, owner: Id, statement: &mut Statement) {
        let interaction = self.add(owner, "Interaction", &statement.name());
        let mut diagram = Diagram { interaction, lifelines: HashMap::new() };
        self.clauses(interaction, statement, |store, statement| {
            statement.body().map(|body| store.fragments(&mut diagram, interaction, body)).is_some()
        });
    }

    fn lifeline(&mut self, diagram: &mut Diagram, path: &Path) -> Id {
        *diagram.lifelines.entry(path.clone()).or_insert_with(|| {
            let lifeline = self.add_in(diagram.interaction, "lifelineIds", "Lifeline", "");
            self.refer(lifeline, "representsId", path.clone(), FEATURES);
            lifeline
        })
    }

    fn covering(&mut self, diagram: &mut Diagram, owner: Id, metaclass: &str, path: &Path) -> Id {
        let lifeline = self.lifeline(diagram, path);
        let fragment = self.add_in(owner, "fragmentIds", metaclass, "");
        self.link(fragment, "coveredIds", lifeline);
        self.link(lifeline, "coveredByIds", fragment);
        fragment
    }

    fn fragments(&mut self, diagram: &mut Diagram, owner: Id, body: Vec<Statement>) {
        for mut statement in body {
            let element = if statement.eat("fragment") {
                let fragment = self.add_in(owner, "fragmentIds", "CombinedFragment", "");
                self.put(fragment, "interactionOperator", statement.name());
                while let Some(body) = statement.body() {
                    let operand = self.add_in(fragment, "operandIds", "InteractionOperand", "");
                    self.fragments(diagram, operand, body);
                }
                fragment
            } else if statement.is_arrow() {
                self.message(diagram, owner, &mut statement)
            } else {
                self.state_invariant(diagram, owner, &mut statement)
            };
            self.clauses(element, &mut statement, |_, _| false);
        }
    }

    fn state_invariant(&mut self, diagram: &mut Diagram, owner: Id, statement: &mut Statement) -> Id {
        let part = statement.path();
        let invariant = self.covering(diagram, owner, "StateInvariant", &part);
        if statement.eat("holds") {
            self.constraint(invariant, "invariantId", "", &statement.text());
        } else {
            statement.expect("in");
            let constraint = self.add_in(invariant, "invariantId", "Constraint", "");
            let state = self.named(constraint, [part, statement.path()].concat(), VERTICES);
            let specification = self.inline(constraint, "ElementValue", json!({"elementId": state}));
            self.put(constraint, "specification", specification);
        }
        invariant
    }

    fn message(&mut self, diagram: &mut Diagram, owner: Id, statement: &mut Statement) -> Id {
        let message = self.add_in(diagram.interaction, "messageIds", "Message", "");
        for (field, then) in [("sendEventId", "->"), ("receiveEventId", "on")] {
            let occurrence =
                self.covering(diagram, owner, "MessageOccurrenceSpecification", &statement.path());
            self.link(occurrence, "messageId", message);
            self.link(message, field, occurrence);
            statement.expect(then);
        }
        self.put(message, "messageSort", "asynchSignal");
        self.refer(message, "signatureId", statement.path(), &["Signal", "Operation"]);
        message
    }
}
