//! Statecharts: regions, states, transitions and their triggers.

use rustc_hash::FxHashMap;
use statewalk_model::*;
use statewalk_syntax::{BinaryOp, UnaryOp};

use super::expression::{Scope, is_else};
use super::{Reader, Reading, part, unsupported};
use crate::record::fold;
use crate::render;
use crate::store::Item;

/// Below any priority that a file gives.
const LAST: i64 = i32::MIN as i64;

impl<'a> Reader<'a, '_> {
    pub(super) fn fill_statechart(&mut self, block: BlockId, chart: Item<'a>) -> Reading<()> {
        for variable in chart.nested("variableDeclarations") {
            let attribute = self.declare_attribute(block, variable, "variable");
            self.model.blocks[block].attributes.push(attribute);
            let value = Scope::new(self).initial_value(variable);
            let value = self.checked(self.model.attributes[attribute].element, value);
            self.model.attributes[attribute].default =
                Some(render::source(self.model, value, render::expression));
        }

        // The machine owns what follows. It has no name, as it is one thing with its block in Gamma.
        let element = self.element_named(chart, "state machine", "");
        self.model.elements[element].owner = self.ids.elements.insert(chart, element);
        let region_order = chart.text("orthogonalRegionSchedulingOrder").unwrap_or("SEQUENTIAL");
        let machine = self.model.machines.alloc(Machine {
            scheduling: Scheduling {
                outer_first: chart.text("schedulingOrder") != Some("BOTTOM_UP"),
                guards_at_start: chart.text("guardEvaluation") == Some("BEGINNING_OF_STEP"),
                regions_in_any_order: region_order != "SEQUENTIAL",
                history_by_default: true,
            },
            ..crate::record::empty_machine(element)
        });
        let behavior = Behavior { element, parameters: Vec::new(), body: Body::Machine(machine) };
        self.model.blocks[block].behavior = Some(self.model.behaviors.alloc(behavior));

        let mut states = Vec::new();
        self.model.machines[machine].regions = self.regions(block, chart, machine, None, &mut states);
        self.declare_timers(chart, machine);
        for state in states {
            self.fill_state(state);
        }
        let by_order = chart.text("transitionPriority") == Some("ORDER_BASED");
        for (position, item) in (0..).zip(chart.nested("transitions")) {
            self.check_annotations(block, item);
            let written = item.text("priority").and_then(|priority| priority.parse().ok()).unwrap_or(0);
            let transition = self.transition(block, item, if by_order { -position } else { written });
            self.model.machines[machine].transitions.push(transition);
        }
        match region_order {
            "PARALLEL" => Err("regions scheduled in parallel cannot be read".to_owned()),
            _ => Ok(()),
        }
    }

    fn regions(
        &mut self,
        block: BlockId,
        owner: Item<'a>,
        machine: MachineId,
        state: Option<VertexId>,
        states: &mut Vec<Item<'a>>,
    ) -> Vec<RegionId> {
        let mut regions = Vec::new();
        for item in owner.nested("regions") {
            let element = self.element(item, "region");
            let region = self.model.regions.alloc(Region { element, machine, state, vertices: Vec::new() });
            for node in item.nested("stateNodes") {
                let Some((word, kind)) = self.require(block, vertex_kind(node)) else { continue };
                let element = self.element(node, word);
                let vertex =
                    self.model.vertices.alloc(Vertex { element, container: Container::Region(region), kind });
                self.ids.vertices.insert(node, vertex);
                self.model.regions[region].vertices.push(vertex);
                if node.kind() == "State" {
                    // Gamma assumes a state's invariants, where the model's are checked.
                    self.forbid(block, node, &["invariants"]);
                    self.check_annotations(block, node);
                    let regions = self.regions(block, node, machine, Some(vertex), states);
                    self.model.vertices[vertex].kind =
                        VertexKind::State(State { regions, ..State::default() });
                    states.push(node);
                }
            }
            regions.push(region);
        }
        regions
    }

    fn declare_timers(&mut self, chart: Item<'a>, machine: MachineId) {
        let mut setters: FxHashMap<Item<'a>, Vec<Item<'a>>> = FxHashMap::default();
        let mut unvisited = vec![chart];
        while let Some(item) = unvisited.pop() {
            unvisited.extend(item.children());
            if item.kind() == "SetTimeoutAction"
                && let Ok(timeout) = self.paths.follow(item, "timeoutDeclaration")
            {
                setters.entry(timeout).or_default().push(item);
            }
        }
        for timeout in chart.nested("timeoutDeclarations") {
            let state = match setters.get(&timeout).map(Vec::as_slice) {
                Some([only]) => only.ancestry().find(|action| action.role() == "entryActions"),
                _ => None,
            };
            let state = state.and_then(|entry| self.ids.vertices.get(&entry.owner()?).copied());
            let element = self.element(timeout, "timeout");
            let timer = self.model.timers.alloc(Timer { element, state });
            self.ids.timers.insert(timeout, timer);
            self.model.machines[machine].timers.push(timer);
        }
    }

    fn fill_state(&mut self, item: Item<'a>) {
        let entry = self.behavior(item, "entryActions", "entry action");
        let exit = self.behavior(item, "exitActions", "exit action");
        if let VertexKind::State(state) = &mut self.model.vertices[self.ids.vertices[&item]].kind {
            (state.entry, state.exit) = (entry, exit);
        }
    }

    fn behavior(&mut self, owner: Item<'a>, feature: &'a str, word: &'static str) -> Option<BehaviorId> {
        let element = self.element_named(owner.child(feature)?, word, "");
        let script = Scope::new(self).actions(owner.nested(feature));
        let script = self.checked(element, script);
        let body = Body::Script(render::source(self.model, script, render::script));
        Some(self.model.behaviors.alloc(Behavior { element, parameters: Vec::new(), body }))
    }

    fn transition(&mut self, block: BlockId, item: Item<'a>, mut priority: i64) -> TransitionId {
        let element = self.element(item, "transition");
        let [source, target] = ["sourceState", "targetState"]
            .map(|end| self.require(block, self.lookup(item, end, &self.ids.vertices)));
        let mut conditions = Vec::new();
        let triggers = item.child("trigger").map(|trigger| self.triggers(block, trigger, &mut conditions));
        let otherwise = item.child("guard").is_some_and(is_else);
        if otherwise && !conditions.is_empty() {
            // The guard's place is taken, and `else` means the same as coming last.
            priority = LAST;
        }
        conditions.extend(
            item.child("guard").filter(|_| !otherwise).map(|guard| Scope::new(self).expression(guard)),
        );
        let condition = conditions.into_iter().collect::<Reading<_>>().map(|all| fold(BinaryOp::And, all));
        let guard = match self.checked(element, condition).transpose() {
            Some(condition) => {
                Some(Guard::Condition(render::source(self.model, condition, render::expression)))
            }
            None => otherwise.then_some(Guard::Else),
        };
        if let Some(Guard::Condition(Source { parsed: Err(reason), .. })) = &guard {
            // Left alone, it would pass for prose that the environment decides.
            self.model.blocks[block].unknown.get_or_insert_with(|| reason.clone());
        }
        let effect = self.behavior(item, "effects", "effect");
        let (kind, triggers) = (TransitionKind::External, triggers.unwrap_or_default());
        self.model.transitions.alloc(Transition {
            element,
            source,
            target,
            kind,
            triggers,
            guard,
            effect,
            priority,
        })
    }

    /// A combination other than "or" is added to the guard's `conditions`.
    fn triggers(
        &mut self,
        block: BlockId,
        item: Item<'a>,
        conditions: &mut Vec<Reading<Expr>>,
    ) -> Vec<Trigger> {
        let element = self.element(item, "trigger");
        let anywhere = |event| Trigger { element, event, ports: Vec::new() };
        let condition = match self.trigger_condition(block, item) {
            Ok(condition) => condition,
            Err(reason) => {
                return Vec::from_iter(
                    self.checked::<()>(element, Err(reason)).err().map(Event::Unknown).map(anywhere),
                );
            }
        };
        let mut triggers = Vec::new();
        let mut is_choice = true;
        condition.walk(&mut |each| match *each {
            Expr::Binary(BinaryOp::Or, ..) => {}
            Expr::Bool(true) => triggers.push(anywhere(Event::Cycle)),
            Expr::Name(Name::Due(timer)) => triggers.push(anywhere(Event::Timeout(timer))),
            Expr::Name(Name::Present { port, signal }) => {
                triggers.push(Trigger { element, event: Event::Signal(signal), ports: vec![port] });
            }
            _ => is_choice = false,
        });
        if is_choice {
            return triggers;
        }
        conditions.push(Ok(condition));
        vec![anywhere(Event::Cycle)]
    }

    /// True in the cycles in which the trigger fires.
    fn trigger_condition(&self, block: BlockId, trigger: Item<'a>) -> Reading<Expr> {
        let operand = |feature| self.trigger_condition(block, part(trigger, feature)?);
        match trigger.kind() {
            "OnCycleTrigger" => Ok(Expr::Bool(true)),
            "EventTrigger" => self.event_condition(part(trigger, "eventReference")?),
            "AnyTrigger" => {
                let inputs = |&port| self.inputs(port).into_iter().map(move |signal| (port, signal));
                Ok(any_present(self.model.blocks[block].ports.iter().flat_map(inputs).collect()))
            }
            "UnaryTrigger" => Ok(Expr::unary(UnaryOp::Not, operand("operand")?)),
            "BinaryTrigger" => {
                let op = match trigger.text("type").unwrap_or("AND") {
                    "AND" => BinaryOp::And,
                    "OR" => BinaryOp::Or,
                    "XOR" => BinaryOp::NotEqual,
                    "EQUAL" => BinaryOp::Equal,
                    "IMPLY" => BinaryOp::Implies,
                    _ => return unsupported(trigger),
                };
                Ok(Expr::binary(op, operand("leftOperand")?, operand("rightOperand")?))
            }
            _ => unsupported(trigger),
        }
    }

    pub(super) fn event_condition(&self, reference: Item<'a>) -> Reading<Expr> {
        match reference.kind() {
            "TimeoutEventReference" => {
                Ok(Expr::Name(Name::Due(self.lookup(reference, "timeout", &self.ids.timers)?)))
            }
            _ => self.port_events(reference).map(any_present),
        }
    }
}

fn any_present(events: Vec<(PortId, SignalId)>) -> Expr {
    let present = events.into_iter().map(|(port, signal)| Expr::Name(Name::Present { port, signal }));
    fold(BinaryOp::Or, present.collect()).unwrap_or(Expr::Bool(false))
}

fn vertex_kind(node: Item) -> Reading<(&'static str, VertexKind)> {
    Ok(match node.kind() {
        "State" => ("state", VertexKind::State(State::default())),
        "InitialState" => ("initial pseudostate", VertexKind::Initial),
        "ChoiceState" => ("choice", VertexKind::Choice),
        "MergeState" => ("merge", VertexKind::Choice),
        "ForkState" => ("fork", VertexKind::Fork),
        "JoinState" => ("join", VertexKind::Join),
        "ShallowHistoryState" => ("shallow history", VertexKind::ShallowHistory),
        "DeepHistoryState" => ("deep history", VertexKind::DeepHistory),
        _ => return unsupported(node),
    })
}
