//! What lies outside the subset of Horváth et al., *Pragmatic Verification and Validation of
//! Industrial Executable SysML Models*. Statewalk checks these constructs; their tools do not.

use statewalk_model::*;
use statewalk_syntax::Stmt;

use crate::check::Check;
use crate::graph::cycles;
use crate::scope::vertices;
use crate::script::{function_name, walk};

impl Check<'_> {
    pub fn subset(&self) {
        let model = self.model;
        let of_blocks =
            self.scope.blocks.iter().map(|&id| (model.blocks[id].element, &model.blocks[id].attributes));
        let of_signals =
            self.scope.signals.iter().map(|&id| (model.signals[id].element, &model.signals[id].attributes));
        for (owner, attributes) in of_blocks.chain(of_signals) {
            for attribute in attributes.iter().map(|&id| &model.attributes[id]) {
                if !matches!(attribute.ty, Type::Boolean | Type::Integer | Type::Enumeration(_)) {
                    let what = "Values that are not Integer, Boolean or enumerated";
                    self.fold("subset-type", owner, what, attribute.element, self.label(attribute.element));
                }
            }
        }
        for behavior in self.scope.behaviors.iter().map(|&id| &model.behaviors[id]) {
            match &behavior.body {
                Body::Machine(machine) => self.machine_subset(&model.machines[*machine]),
                Body::Activity(activity) => self.activity_subset(behavior.element, activity),
                Body::Script(script) => self.script_subset(behavior.element, script),
                Body::Empty | Body::Unknown(_) => {}
            }
        }
    }

    fn machine_subset(&self, machine: &Machine) {
        let model = self.model;
        for vertex in vertices(model, machine).into_iter().map(|id| &model.vertices[id]) {
            let note = |rule, what| {
                self.fold(rule, machine.element, what, vertex.element, self.label(vertex.element))
            };
            match &vertex.kind {
                VertexKind::State(state) => {
                    let features = [
                        (state.do_activity.is_some(), "subset-do-activity", "States with a do-activity"),
                        (!state.deferred.is_empty(), "subset-deferral", "States that defer events"),
                        (state.submachine.is_some(), "subset-submachine", "Submachine states"),
                    ];
                    features
                        .into_iter()
                        .filter(|feature| feature.0)
                        .for_each(|(_, rule, what)| note(rule, what));
                }
                VertexKind::Initial
                | VertexKind::Choice
                | VertexKind::ShallowHistory
                | VertexKind::DeepHistory => {}
                _ => note(
                    "subset-vertex",
                    "Final states, and pseudostates other than initial, choice and history",
                ),
            }
        }
        for transition in machine.transitions.iter().map(|&id| &model.transitions[id]) {
            let note = |rule, what| {
                self.fold(rule, machine.element, what, transition.element, self.transition_label(transition))
            };
            let from_state = transition
                .source
                .is_some_and(|source| matches!(model.vertices[source].kind, VertexKind::State(_)));
            if transition.kind != TransitionKind::External || from_state && transition.triggers.is_empty() {
                note("subset-transition", "Internal, local and completion transitions");
            }
            let is_outside = |each: &Trigger| {
                matches!(each.event, Event::Call(_) | Event::AnyReceive | Event::At(_) | Event::Change(_))
            };
            if transition.triggers.iter().any(is_outside) {
                note("subset-trigger", "Transitions on events other than signals and relative time");
            }
        }
    }

    fn activity_subset(&self, element: ElementId, activity: &Activity) {
        let nodes = || activity.nodes.iter().map(|&id| &self.model.nodes[id]);
        for node in nodes() {
            let note = |rule, what| self.fold(rule, element, what, node.element, self.label(node.element));
            match &node.kind {
                NodeKind::Opaque(Some(script)) => self.script_subset(node.element, script),
                NodeKind::FlowFinal
                | NodeKind::Accept { .. }
                | NodeKind::CallOperation { .. }
                | NodeKind::CallBehavior { behavior: None, .. }
                | NodeKind::ReadSelf
                | NodeKind::Unknown(_) => note("subset-node", "Nodes of a kind outside the subset"),
                _ => {}
            }
            if node.duration.is_some() {
                note("subset-duration", "Actions that take time");
            }
        }
        let count = |wanted: fn(&NodeKind) -> bool| nodes().filter(|node| wanted(&node.kind)).count();
        let ends = activity
            .edges
            .iter()
            .map(|&id| &self.model.edges[id])
            .filter_map(|edge| Some((edge.source?.node, edge.target?.node)));
        let fault = if !cycles(ends).is_empty() {
            "has a loop"
        } else if !activity.interruptible.is_empty() {
            "has an interruptible region"
        } else if count(|kind| matches!(kind, NodeKind::Initial)) != 1
            || count(|kind| matches!(kind, NodeKind::ActivityFinal)) != 1
        {
            "does not have exactly one initial and one final node"
        } else {
            return;
        };
        self.report("subset-activity", element, format!("This activity {fault}."));
    }

    fn script_subset(&self, element: ElementId, script: &Source<Script>) {
        let Ok(script) = &script.parsed else {
            return self.report("subset-script", element, "This script cannot be read.");
        };
        walk(script, &mut |statement, expressions, _| {
            if matches!(statement, Stmt::While(..)) {
                self.report("subset-script", element, "This script has a loop.");
            }
            for expression in expressions {
                expression.walk(&mut |inner| {
                    if let Expr::Call(name, _) = inner
                        && !matches!(&*function_name(name), "" | "sendSignal" | "inState")
                    {
                        self.report(
                            "subset-script",
                            element,
                            format!("This script calls {}().", function_name(name)),
                        );
                    }
                });
            }
        });
    }
}
