//! Behaviours. Every activity becomes one token graph, which runs either within a step or beside its machine.

mod actions;
mod control;
mod frame;
mod schedule;
mod shape;

use std::rc::Rc;

use statewalk_ir::{Block, Expr, Storage, VarId, Wait};
use statewalk_model::{BehaviorId, Body, Direction, InstanceId, NodeId, OperationId, Parameter, Type};

use self::shape::Shape;
use crate::context::Lowering;
use crate::messages::Message;
use crate::script::{Carried, Mode, Problem, Scope};
use crate::values::{Cell, Value};

const MAX_CALL_DEPTH: usize = 48;
/// Each call site has its own copy of what it calls, and this bounds the copies' nodes.
const MAX_EXPANDED: usize = 500_000;

/// A behaviour that runs beside its part's machine.
#[derive(Clone)]
pub struct Running {
    pub start: Block,
    pub stop: Block,
}

/// One way in which a node can fire.
struct Firing {
    name: String,
    enabled: Expr,
    wait: Option<Wait>,
    body: Block,
    /// Nothing can tell when it happens, so it need not be a step of its own.
    is_silent: bool,
    /// It removes other branches' tokens.
    interrupts: bool,
    /// The calls that lead to it, then its own node. Empty under an asynchronous call.
    place: Vec<(Rc<Shape>, NodeId)>,
}

/// One copy of an activity.
struct Frame {
    /// Follows the storing of its arguments.
    start: Block,
    /// Removes every token, and leaves the results.
    clear: Block,
    busy: Expr,
    parameters: Vec<Cell>,
    firings: Vec<Firing>,
    /// It and all that it calls hold one token at a time and never loop.
    is_straight: bool,
    has_listeners: bool,
}

/// What all the frames of one running behaviour share.
struct Graph {
    /// The part whose steps move it.
    owner: InstanceId,
    /// `State` beside a machine, and `Temporary` within a step.
    storage: Storage,
    carried: Option<Carried>,
    /// What is cleared, and whether it is busy, of each asynchronous callee. These outlive their callers.
    detached: Vec<(Block, Expr)>,
    /// How many accept actions other behaviours had when this one began to be lowered.
    earlier_accepts: usize,
}

type Arguments = Vec<Result<Value, Problem>>;

impl<'m> Lowering<'m> {
    /// Runs an entry behaviour, exit behaviour or effect within the step.
    pub fn run_behavior(
        &mut self,
        part: InstanceId,
        behavior: Option<BehaviorId>,
        carried: Option<Carried>,
    ) -> Block {
        let Some(behavior) = behavior else { return Block::new() };
        let arguments = self.event_arguments(part, behavior, carried.as_ref());
        let code = self.call_within_step(part, behavior, carried, arguments).0;
        self.out.shared(self.model.label(self.model.behaviors[behavior].element), code)
    }

    /// A behaviour's parameters take the triggering message, or else its arguments by name or position.
    fn event_arguments(
        &mut self,
        part: InstanceId,
        behavior: BehaviorId,
        carried: Option<&Carried>,
    ) -> Arguments {
        let model = self.model;
        let inputs =
            model.behaviors[behavior].parameters.iter().filter(|each| each.direction != Direction::Out);
        let fields = carried.map(|carried| self.fields(carried.message)).unwrap_or_default();
        let argument = |(position, parameter): (usize, &Parameter)| {
            let name = model.name(parameter.element);
            let by_name = fields.iter().position(|&(field, _)| model.name(field) == name);
            match (carried, by_name.or((position < fields.len()).then_some(position))) {
                (Some(carried), _) if matches!(parameter.ty, Type::Signal(_)) => {
                    Ok(self.carried_value(part, carried))
                }
                (Some(carried), Some(index)) => self.argument(part, carried, index),
                _ => self
                    .default_argument(part, parameter)
                    .unwrap_or(Err(Problem::unknowable(format!("nothing gives {name} a value")))),
            }
        };
        inputs.enumerate().map(argument).collect()
    }

    fn default_argument(
        &mut self,
        part: InstanceId,
        parameter: &Parameter,
    ) -> Option<Result<Value, Problem>> {
        let default = parameter.default.as_ref()?;
        let mut scope = Scope::new(part, parameter.element, Mode::Script);
        let value = self.specified_value(&mut scope, default, None);
        Some(if scope.prelude.is_empty() {
            value
        } else {
            Err(Problem::unknowable("a default value needs a behaviour to run"))
        })
    }

    /// Returns the code, and the cells that then hold the results.
    pub fn call_operation(
        &mut self,
        scope: &Scope,
        part: InstanceId,
        id: OperationId,
        arguments: Arguments,
    ) -> (Block, Vec<Cell>) {
        let operation = &self.model.operations[id];
        let mut code = self.unknown_call_event(scope, part, id);
        let (call, results) = match operation.method {
            Some(method) => self.call_within_step(part, method, None, arguments),
            None => {
                let scope = Scope::new(part, operation.element, Mode::Script);
                let cells = self.parameter_cells(part, &operation.parameters, Storage::Temporary);
                let results = results(&operation.parameters, &cells);
                (self.without_body(&scope, &results), results)
            }
        };
        code.extend(call);
        (code, results)
    }

    /// A caller would have to wait for the machine that it calls, which no step can do.
    fn unknown_call_event(&mut self, scope: &Scope, part: InstanceId, operation: OperationId) -> Block {
        let is_awaited = self
            .facts
            .awaited
            .items
            .iter()
            .any(|&(owner, message, _)| (owner, message) == (part, Message::Call(operation)));
        let reason = "a part calls an operation that triggers a state machine";
        if is_awaited { self.unknown(scope.part, scope.element, reason, None) } else { Block::new() }
    }

    fn call_within_step(
        &mut self,
        part: InstanceId,
        id: BehaviorId,
        carried: Option<Carried>,
        arguments: Arguments,
    ) -> (Block, Vec<Cell>) {
        let behavior = &self.model.behaviors[id];
        let mut scope = Scope::new(part, behavior.element, Mode::Script);
        if let Some(reason) = self.refuse_call(id) {
            return (self.unknown(part, behavior.element, reason, None), Vec::new());
        }
        if let Body::Activity(_) = &behavior.body {
            let mut graph = self.graph(part, Storage::Temporary, carried);
            let frame = self.frame(&mut graph, part, id, &[]);
            let code = self.pass_arguments(&scope, id, &frame.parameters, arguments);
            let results = results(&behavior.parameters, &frame.parameters);
            return ([code, self.schedule_within_step(graph, frame, behavior.element)].concat(), results);
        }
        let cells = self.parameter_cells(part, &behavior.parameters, Storage::Temporary);
        let results = results(&behavior.parameters, &cells);
        let mut code = self.pass_arguments(&scope, id, &cells, arguments);
        scope.carried = carried;
        scope.result = results.last().cloned();
        scope.locals = behavior
            .parameters
            .iter()
            .map(|each| self.model.name(each.element).to_owned())
            .zip(cells)
            .collect();
        self.calls.push(id);
        code.extend(match &behavior.body {
            Body::Script(script) => self.named_script(&mut scope, script),
            Body::Unknown(reason) => {
                let spoilt: Block = results
                    .iter()
                    .flat_map(|cell| self.store_or_spoil(&scope, cell, Err(Problem::unknowable(reason))))
                    .collect();
                [self.unknown_behavior(part, behavior.element, reason, false), spoilt].concat()
            }
            Body::Machine(_) => {
                self.unknown(part, behavior.element, "a state machine is called as an action", None)
            }
            _ => self.without_body(&scope, &results),
        });
        self.calls.pop();
        (code, results)
    }

    fn graph(&self, owner: InstanceId, storage: Storage, carried: Option<Carried>) -> Graph {
        Graph { owner, storage, carried, detached: Vec::new(), earlier_accepts: self.events.accepts.len() }
    }

    fn refuse_call(&mut self, behavior: BehaviorId) -> Option<String> {
        self.expanded += 1;
        if self.calls.contains(&behavior) {
            Some("the behaviour calls itself".to_owned())
        } else if self.calls.len() >= MAX_CALL_DEPTH || self.expanded > MAX_EXPANDED {
            Some(format!(
                "calls nest more than {MAX_CALL_DEPTH} deep, or come to more than {MAX_EXPANDED} nodes"
            ))
        } else {
            None
        }
    }

    fn named_script(
        &mut self,
        scope: &mut Scope,
        script: &statewalk_model::Source<statewalk_model::Script>,
    ) -> Block {
        let note = self.action_note(scope, self.model.name(scope.element));
        let code = [vec![note], self.script(scope, script)].concat();
        self.watched(code)
    }

    /// It does nothing but show in the trace, and its results may be anything.
    fn without_body(&mut self, scope: &Scope, results: &[Cell]) -> Block {
        let name = self.model.name(scope.element);
        // A name may list several actions, some of which are signals.
        let sends: Block =
            name.split([';', ',', '\n']).filter_map(|each| self.broadcast(scope, each)).flatten().collect();
        let what = format!("the result of {}, which has no body,", self.model.label(scope.element));
        let mut code = [vec![self.action_note(scope, name)], sends].concat();
        code.extend(
            results
                .iter()
                .flat_map(|cell| self.any_value(scope.part, scope.element, cell, &what))
                .collect::<Block>(),
        );
        code
    }

    fn parameter_cells(&mut self, part: InstanceId, parameters: &[Parameter], storage: Storage) -> Vec<Cell> {
        parameters
            .iter()
            .map(|parameter| self.local_cell(part, parameter.element, parameter.ty, storage))
            .collect()
    }

    fn pass_arguments(
        &mut self,
        scope: &Scope,
        behavior: BehaviorId,
        cells: &[Cell],
        arguments: Arguments,
    ) -> Block {
        let mut arguments = arguments.into_iter();
        let mut code = Block::new();
        for (parameter, cell) in self.model.behaviors[behavior].parameters.iter().zip(cells) {
            let given = if parameter.direction == Direction::Out { None } else { arguments.next() };
            let value = given
                .filter(|given| !matches!(given, Ok(Value::Null)))
                .or_else(|| self.default_argument(scope.part, parameter));
            code.extend(match value {
                Some(value) => self.store_or_spoil(scope, cell, value),
                None => self.clear_cell(cell),
            });
        }
        code
    }

    /// Runs a behaviour in steps of its own. `doing` holds until it ends, and `at_end` runs then.
    pub fn run_beside(&mut self, part: InstanceId, id: BehaviorId, doing: VarId, at_end: Block) -> Running {
        let behavior = &self.model.behaviors[id];
        let mut graph = self.graph(part, Storage::State, None);
        let frame = match behavior.body {
            Body::Activity(_) => {
                let mut frame = self.frame(&mut graph, part, id, &[]);
                let scope = Scope::new(part, behavior.element, Mode::Script);
                let arguments = self.event_arguments(part, id, None);
                frame.start =
                    [self.pass_arguments(&scope, id, &frame.parameters, arguments), frame.start].concat();
                frame
            }
            _ => self.single_action(part, id),
        };
        self.schedule_beside(graph, frame, behavior.element, doing, at_end)
    }

    fn single_action(&mut self, part: InstanceId, behavior: BehaviorId) -> Frame {
        let name = self.model.label(self.model.behaviors[behavior].element);
        let pending = self.out.flag(format!("{name} pending"), Storage::State);
        let clear = vec![crate::builder::set(pending, 0)];
        let body = [clear.clone(), self.run_behavior(part, Some(behavior), None)].concat();
        let firing = Firing {
            name,
            enabled: pending.into(),
            wait: None,
            body,
            is_silent: false,
            interrupts: false,
            place: Vec::new(),
        };
        let start = vec![crate::builder::set(pending, 1)];
        Frame {
            start,
            clear,
            busy: pending.into(),
            parameters: Vec::new(),
            firings: vec![firing],
            is_straight: true,
            has_listeners: false,
        }
    }
}

fn results(parameters: &[Parameter], cells: &[Cell]) -> Vec<Cell> {
    let outputs = parameters.iter().zip(cells).filter(|(parameter, _)| parameter.direction != Direction::In);
    outputs.map(|(_, cell)| cell.clone()).collect()
}
