//! The functions that scripts may call: Cameo's action language helper, `Math`, and the block's operations.

use statewalk_ir::{BinaryOp, Block, Expr, UnaryOp};
use statewalk_model::{self as model, InstanceId, Name, OperationId, PortId, Route, SignalId};
use statewalk_syntax::{Expr as Tree, Path};

use super::names::{Resolved, SIMULATION_TIME};
use super::{MAX_EXPRESSION_SIZE, Mode, Problem, Scope};
use crate::builder::less;
use crate::context::Lowering;
use crate::directory::{Entry, Miss, Named};
use crate::messages::{Message, direct_route};
use crate::rules;
use crate::values::{Cell, Shape, Ty, Value};

/// A function's dotted name, without the `ALH.` that Cameo lets one leave out.
fn function(name: &Name) -> String {
    match name {
        Name::Written(Path(levels)) => levels.join(".").trim_start_matches("ALH.").to_owned(),
        _ => String::new(),
    }
}

fn only_prints(function: &str) -> bool {
    matches!(function, "print" | "println" | "printf" | "alert" | "log")
        || ["console.", "System.out.", "java.lang.System.out."]
            .iter()
            .any(|prefix| function.starts_with(prefix))
}

fn wrong_count(function: &str, expected: &str) -> Problem {
    Problem::flaw(rules::WRONG_ARGUMENT_COUNT, format!("{function} takes {expected}"))
}

fn unknown_function(function: &str) -> Problem {
    Problem::flaw(rules::UNKNOWN_FUNCTION, format!("{function}() has no body in the model"))
}

impl Lowering<'_> {
    /// Whether a call is made for its effect alone.
    pub(super) fn is_action(&self, name: &Name) -> bool {
        let function = function(name);
        !matches!(name, Name::Written(_))
            || only_prints(&function)
            || matches!(&*function, "sendSignal" | "setValue")
    }

    pub(super) fn call_value(
        &mut self,
        scope: &mut Scope,
        name: &Name,
        arguments: &[model::Expr],
    ) -> Result<Value, Problem> {
        let function = function(name);
        match (function.as_str(), arguments) {
            ("sent" | "received" | "entered", [subject]) if scope.mode == Mode::Property => {
                self.just_happened(scope, &function, subject).map(Value::boolean)
            }
            ("inState", [state]) => self.in_state(scope, scope.part, state),
            ("inState", [object, state]) => {
                let part = self.object(scope, object)?;
                self.in_state(scope, part, state)
            }
            ("inState", _) => Err(wrong_count("inState", "a state, or a part and a state")),
            ("getValue", _) => self.feature(scope, arguments, "getValue")?.read(),
            ("createSignal", [signal]) => {
                let name = self.word(signal).ok_or_else(|| wrong_count("createSignal", "a signal's name"))?;
                let message = Message::Signal(self.signal_named(&name, None)?);
                Ok(Value::Message(message, vec![Value::Null; self.fields(message).len()]))
            }
            ("getContext", []) => Ok(Value::Object(scope.part)),
            ("getCurrentTime", _) => Err(Problem::unknowable(SIMULATION_TIME)),
            ("createList" | "Math.random", _) => {
                Err(Problem::unknowable(format!("the value of {function}() is not followed")))
            }
            _ if function.starts_with("Math.") => self.math(scope, &function, arguments),
            _ => match self.operation_named(scope, name) {
                Some((part, operation))
                    if self.model.operations[operation].method.is_some() && scope.mode != Mode::Property =>
                {
                    let arguments = arguments.iter().map(|argument| self.value(scope, argument)).collect();
                    let (code, mut results) = self.call_operation(scope, part, operation, arguments);
                    // The code would run even where JavaScript skips the call, so it must change nothing.
                    let footprint = self.out.footprint(&code);
                    if !self.out.lasting(footprint).writes.is_empty() {
                        let message =
                            format!("{function}() changes something, and is called inside an expression");
                        return Err(Problem::flaw(rules::UNKNOWN_FUNCTION, message));
                    }
                    scope.prelude.extend(code);
                    results.pop().map_or(Ok(Value::Null), |result| result.read())
                }
                _ => Err(self.opaque_receiver(scope, name).unwrap_or_else(|| unknown_function(&function))),
            },
        }
    }

    pub(super) fn call_statement(
        &mut self,
        scope: &mut Scope,
        name: &Name,
        arguments: &[model::Expr],
    ) -> Block {
        let function = function(name);
        if let Some(sends) = self.broadcast(scope, &function) {
            return sends;
        }
        let code = match name {
            Name::Send { port, signal } => {
                let route = self.route_from_port(scope, *port);
                let arguments = arguments.iter().map(|argument| self.value(scope, argument)).collect();
                route.map(|route| self.send(scope, Message::Signal(*signal), arguments, &route))
            }
            Name::SendTo { part, port, signal } => {
                let route = self.object(scope, &Tree::Name((**part).clone())).map(|part| {
                    let port = port.and_then(|port| self.wiring.find_port(part, port));
                    port.map_or(direct_route(part), |port| self.wiring.arriving_at(&port))
                });
                let arguments = arguments.iter().map(|argument| self.value(scope, argument)).collect();
                route.map(|route| self.send(scope, Message::Signal(*signal), arguments, &route))
            }
            Name::SetTimer { timer, unit_micros } => {
                let amount = arguments.first().map_or(Ok(Value::Null), |amount| self.value(scope, amount));
                let length = amount.and_then(|amount| self.microseconds(amount, *unit_micros));
                length.map(|length| self.set_timeout(scope.part, *timer, length))
            }
            _ if only_prints(&function) => Ok(Block::new()),
            _ if function == "sendSignal" => self.send_signal(scope, arguments),
            _ if function == "setValue" => match arguments.split_last() {
                Some((value, place)) => {
                    self.feature(scope, place, "setValue").and_then(|place| match place {
                        Resolved::Cell(cell) => Ok(self.assign(scope, &cell, value)),
                        _ => Err(Problem::flaw(
                            rules::TYPE_MISMATCH,
                            "setValue is given something that cannot be assigned",
                        )),
                    })
                }
                None => Err(wrong_count("setValue", "a part, a name and a value")),
            },
            _ => match self.operation_named(scope, name) {
                Some((part, operation)) => {
                    let arguments = arguments.iter().map(|argument| self.value(scope, argument)).collect();
                    Ok(self.call_operation(scope, part, operation, arguments).0)
                }
                None if self.opaque_receiver(scope, name).is_some() => Ok(Block::new()),
                None => self.call_value(scope, name, arguments).map(|_| Block::new()),
            },
        };
        let code = code.unwrap_or_else(|problem| self.unreadable(scope, problem, &function));
        [scope.take_prelude(), code].concat()
    }

    /// For a method of something whose value is not followed, such as `list.add`, why it is not.
    fn opaque_receiver(&mut self, scope: &mut Scope, name: &Name) -> Option<Problem> {
        let Name::Written(Path(levels)) = name else { return None };
        let receiver = levels.split_last().filter(|(_, receiver)| !receiver.is_empty())?.1;
        match self.resolve(scope, &Name::Written(Path(receiver.to_vec()))).ok()? {
            Resolved::Cell(Cell { shape: Shape::Opaque(why), .. }) => Some(Problem::unknowable(why)),
            Resolved::Cell(cell) if cell.is_provisional || matches!(cell.shape, Shape::Untyped) => {
                Some(Problem::unknowable(format!("the value of {} is not followed", Path(receiver.to_vec()))))
            }
            _ => None,
        }
    }

    fn operation_named(&mut self, scope: &mut Scope, name: &Name) -> Option<(InstanceId, OperationId)> {
        let Name::Written(Path(levels)) = name else { return None };
        let (own, receiver) = levels.split_last()?;
        let part = match receiver {
            [] => scope.part,
            _ => self.object(scope, &Tree::Name(Name::Written(Path(receiver.to_vec())))).ok()?,
        };
        let operations = self.model.operations_of(self.instances[part].block?);
        let is_named = |&each: &OperationId| self.model.name(self.model.operations[each].element) == own;
        operations.into_iter().rev().find(is_named).map(|operation| (part, operation))
    }

    fn object(&mut self, scope: &mut Scope, tree: &model::Expr) -> Result<InstanceId, Problem> {
        let value = self.value(scope, tree)?;
        let named = self.constant_text(&value).and_then(|name| self.part_called(scope.part, name));
        match value {
            Value::Object(part) => Ok(part),
            _ => named.ok_or_else(|| {
                Problem::flaw(rules::TYPE_MISMATCH, format!("{} is not a part", self.show(tree)))
            }),
        }
    }

    /// The sender's own part of that name, or the system's only part or instance of a block of that name.
    fn part_called(&self, sender: InstanceId, name: &str) -> Option<InstanceId> {
        let is_named = |&part: &InstanceId| {
            let instance = &self.instances[part];
            instance.name == name
                || instance
                    .block
                    .is_some_and(|block| self.model.name(self.model.blocks[block].element) == name)
        };
        let all: Vec<InstanceId> = self.instances.ids().filter(is_named).collect();
        let own: Vec<InstanceId> =
            all.iter().copied().filter(|&part| self.instances[part].parent == Some(sender)).collect();
        [own, all].into_iter().find(|found| found.len() == 1).map(|found| found[0])
    }

    /// A name given as a string, or written bare.
    fn word(&self, tree: &model::Expr) -> Option<String> {
        match tree {
            Tree::Text(text) => Some(text.trim().to_owned()),
            Tree::Name(Name::Written(Path(levels))) => Some(levels.join("::")),
            _ => None,
        }
    }

    /// The attribute that `(name)` or `(part, name)` stands for.
    fn feature(
        &mut self,
        scope: &mut Scope,
        place: &[model::Expr],
        function: &str,
    ) -> Result<Resolved, Problem> {
        let (owner, name) = match place {
            [Tree::Text(name)] => (Resolved::Value(Value::Object(scope.part)), name),
            [Tree::Name(owner), Tree::Text(name)] => (self.resolve(scope, owner)?, name),
            [owner, Tree::Text(name)] => (Resolved::Value(self.value(scope, owner)?), name),
            _ => return Err(wrong_count(function, "a part and the name of one of its values")),
        };
        self.member_of(owner, name)?
            .ok_or_else(|| Problem::flaw(rules::UNKNOWN_NAME, format!("{function} finds no value {name}")))
    }

    fn in_state(
        &mut self,
        scope: &mut Scope,
        part: InstanceId,
        state: &model::Expr,
    ) -> Result<Value, Problem> {
        let Some(written) = self.word(state) else { return self.value(scope, state) };
        let path: Vec<String> =
            written.split("::").map(str::trim).filter(|level| !level.is_empty()).map(str::to_owned).collect();
        let is_own_state = |entry: &Entry| entry.part == part && matches!(entry.named, Named::State(_));
        match self.directory.find(&path, &is_own_state) {
            Ok(&Entry { named: Named::State(index), .. }) => {
                Ok(Value::boolean(self.out.map.states[index].active.clone()))
            }
            Err(Miss::Ambiguous(why)) => Err(Problem::flaw(rules::AMBIGUOUS_NAME, why)),
            _ => Err(Problem::flaw(
                rules::UNKNOWN_STATE,
                format!("{} has no state \"{written}\"", self.part_name(part)),
            )),
        }
    }

    /// `sendSignal(signal)`, `(signal, port)`, `(signal, part)` or `(signal, part, port)`.
    fn send_signal(&mut self, scope: &mut Scope, arguments: &[model::Expr]) -> Result<Block, Problem> {
        let usage = || wrong_count("sendSignal", "a signal's name, then a part, a port or both");
        let name = arguments
            .first()
            .map(|signal| self.word(signal).unwrap_or_else(|| self.show(signal)))
            .ok_or_else(usage)?;
        let own_port = arguments.get(1).and_then(|port| self.port_named(scope.part, &self.word(port)?));
        let route = match (&arguments[1..], own_port) {
            ([], _) => direct_route(scope.part),
            ([_], Some(port)) => self.route_from_port(scope, port)?,
            ([target], None) => direct_route(self.object(scope, target).map_err(|_| {
                Problem::flaw(
                    rules::UNKNOWN_PORT,
                    format!("{} is neither a port nor a part", self.show(target)),
                )
            })?),
            ([target, port], _) => {
                let (target, port) = (self.object(scope, target)?, self.word(port).ok_or_else(usage)?);
                self.route_through(scope, target, &port)?
            }
            _ => return Err(usage()),
        };
        let (message, fields) = match self.value(scope, &arguments[0]) {
            Ok(Value::Message(message, fields)) => (message, fields),
            Ok(Value::Null) => {
                return Err(Problem::unknowable(format!("it is not known which signal {name} holds")));
            }
            _ => (Message::Signal(self.signal_named(&name, Some(&route))?), Vec::new()),
        };
        Ok(self.send(scope, message, fields.into_iter().map(Ok).collect(), &route))
    }

    /// The port is the target's, and the signal goes out on it; failing that, it is the sender's.
    fn route_through(&mut self, scope: &Scope, target: InstanceId, port: &str) -> Result<Route, Problem> {
        let of_target = self.port_named(target, port).filter(|_| target != scope.part);
        match (of_target, self.port_named(scope.part, port)) {
            (Some(port), _) => self.route_from_port(&Scope::new(target, scope.element, scope.mode), port),
            (None, Some(port)) => self.route_from_port(scope, port),
            (None, None) => Err(Problem::flaw(
                rules::UNKNOWN_PORT,
                format!("{} has no port {port}", self.part_name(target)),
            )),
        }
    }

    fn port_named(&self, part: InstanceId, name: &str) -> Option<PortId> {
        let ports = self.wiring.ports(part).into_iter().filter_map(|endpoint| endpoint.ports.last().copied());
        ports.into_iter().find(|&port| self.model.name(self.model.ports[port].element) == name)
    }

    /// Among several signals of one name, the one that a receiver waits for.
    fn signal_named(&self, name: &str, route: Option<&Route>) -> Result<SignalId, Problem> {
        let model = self.model;
        let suffix = format!("::{name}");
        let is_named = |element| {
            model.name(element) == name
                || (name.contains("::") && format!("::{}", model.qualified_name(element)).ends_with(&suffix))
        };
        let named: Vec<SignalId> =
            model.signals.iter().filter(|(_, signal)| is_named(signal.element)).map(|(id, _)| id).collect();
        let is_awaited = |&signal: &SignalId| {
            self.facts.awaited.items.iter().any(|&(part, message, _)| {
                message == Message::Signal(signal)
                    && route.is_none_or(|route| route.deliveries.iter().any(|each| each.to.instance == part))
            })
        };
        let awaited: Vec<SignalId> = named.iter().copied().filter(is_awaited).collect();
        match (&named[..], &awaited[..]) {
            ([], _) => Err(Problem::flaw(rules::UNKNOWN_SIGNAL, format!("there is no signal \"{name}\""))),
            ([only], _) | (_, [only]) => Ok(*only),
            _ => Err(Problem::flaw(rules::AMBIGUOUS_NAME, format!("several signals are named \"{name}\""))),
        }
    }

    fn math(
        &mut self,
        scope: &mut Scope,
        function: &str,
        arguments: &[model::Expr],
    ) -> Result<Value, Problem> {
        let values: Vec<Value> =
            arguments.iter().map(|argument| self.value(scope, argument)).collect::<Result<_, _>>()?;
        self.out.map.has_arithmetic = true;
        let mut values = values.into_iter();
        let first = values.next().ok_or_else(|| wrong_count(function, "a number"))?;
        let (number, zero, ty) = self.numbers(first, Value::Null)?;
        let negated = |expr| Expr::binary(BinaryOp::Sub, zero.clone(), expr);
        let floor = |expr| Expr::unary(UnaryOp::Floor, expr);
        let ceiling = |expr| Expr::binary(BinaryOp::Sub, Expr::int(0), floor(negated(expr)));
        let is_negative = less(number.clone(), zero.clone());
        let result = match function {
            "Math.min" | "Math.max" => values.try_fold(Value::Scalar(number, ty), |best, next| {
                let (best, next, ty) = self.numbers(best, next)?;
                let is_less = less(next.clone(), best.clone());
                let keeps_next = if function == "Math.min" { is_less } else { !is_less };
                bounded(Value::Scalar(Expr::conditional(keeps_next, next, best), ty))
            })?,
            "Math.abs" => Value::Scalar(Expr::conditional(is_negative, negated(number.clone()), number), ty),
            "Math.floor" | "Math.ceil" | "Math.round" | "Math.trunc" if ty == Ty::Int => {
                Value::Scalar(number, ty)
            }
            "Math.floor" => Value::Scalar(floor(number), Ty::Int),
            "Math.ceil" => Value::Scalar(ceiling(number), Ty::Int),
            "Math.round" => {
                Value::Scalar(floor(Expr::binary(BinaryOp::Add, number, Expr::real(0.5))), Ty::Int)
            }
            "Math.trunc" => {
                Value::Scalar(Expr::conditional(is_negative, ceiling(number.clone()), floor(number)), Ty::Int)
            }
            _ => return Err(Problem::unknowable(format!("the value of {function}() is not followed"))),
        };
        bounded(result)
    }
}

pub(super) fn bounded(value: Value) -> Result<Value, Problem> {
    let mut size = 0;
    if let Value::Scalar(expr, _) = &value {
        expr.walk(&mut |_| size += 1);
    }
    if size > MAX_EXPRESSION_SIZE {
        Err(Problem::unknowable("an expression is nested too deeply"))
    } else {
        Ok(value)
    }
}
