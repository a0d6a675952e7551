//! Scripts, guards, durations and properties, as far as they can be judged without a running part.

mod branches;
mod conditions;
mod events;
mod properties;
mod statements;
mod truth;

pub use branches::Branching;
pub use statements::{can_change, sleeps, walk};
use statewalk_model::*;

use crate::check::Check;
use crate::scope::states;

impl Check<'_> {
    pub fn scripts(&self) {
        let model = self.model;
        let mut attributes = statements::Attributes::default();
        for behavior in self.scope.behaviors.iter().map(|&id| &model.behaviors[id]) {
            match &behavior.body {
                Body::Script(script) => {
                    let has_result = behavior.parameters.iter().any(|each| each.direction != Direction::In);
                    self.script(behavior.element, script, has_result, &mut attributes);
                }
                Body::Activity(activity) => {
                    for edge in activity.edges.iter().map(|&id| &model.edges[id]) {
                        // After a decision, `true` and `false` are compared with the token.
                        let is_case = matches!(
                            edge.guard,
                            Some(Guard::Condition(Source { parsed: Ok(Expr::Bool(_)), .. }))
                        ) && edge.source.is_some_and(|end| {
                            matches!(model.nodes[end.node].kind, NodeKind::Decision { .. })
                        });
                        self.guard(edge.element, edge.guard.as_ref().filter(|_| !is_case));
                    }
                    for node in activity.nodes.iter().map(|&id| &model.nodes[id]) {
                        if let NodeKind::Opaque(Some(script)) = &node.kind {
                            self.script(node.element, script, !node.outputs.is_empty(), &mut attributes);
                        }
                    }
                }
                Body::Machine(machine) => {
                    let machine = &model.machines[*machine];
                    for transition in machine.transitions.iter().map(|&id| &model.transitions[id]) {
                        self.guard(transition.element, transition.guard.as_ref());
                    }
                    for (vertex, state) in states(model, machine) {
                        state.invariant.iter().for_each(|invariant| {
                            self.condition_source(model.vertices[vertex].element, invariant)
                        });
                    }
                }
                Body::Empty | Body::Unknown(_) => {}
            }
        }
        self.properties();
    }
}

fn number(expression: &Expr) -> Option<f64> {
    match *expression {
        Expr::Int(value) => Some(value as f64),
        Expr::Real(value) => Some(value),
        _ => None,
    }
}

/// Whether both are constants, and not the same one.
pub fn differ(one: &Expr, other: &Expr) -> bool {
    match (one, other) {
        (Expr::Bool(_), Expr::Bool(_)) | (Expr::Name(Name::Literal(..)), Expr::Name(Name::Literal(..))) => {
            one != other
        }
        _ => number(one).zip(number(other)).is_some_and(|(one, other)| one != other),
    }
}

fn holds_any(expression: &Expr, wanted: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    expression.walk(&mut |inner| found |= wanted(inner));
    found
}

/// Whether it names nothing that could change.
fn is_constant(expression: &Expr) -> bool {
    !holds_any(expression, |inner| matches!(inner, Expr::Name(_) | Expr::Call(..)))
}

/// The function's written name without any `ALH.`, or nothing for one that is no text.
pub fn function_name(name: &Name) -> String {
    match name {
        Name::Written(path) => path.0.join(".").trim_start_matches("ALH.").to_owned(),
        _ => String::new(),
    }
}
