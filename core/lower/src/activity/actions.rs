//! The firings of actions.

use statewalk_ir::{Block, Expr, Stmt};
use statewalk_model::{EdgeId, Event, Feature, InstanceId, Node, NodeId, NodeKind, PinRole, Trigger};

use super::frame::{Call, Site};
use super::{Arguments, Firing, results};
use crate::builder::{set, when};
use crate::context::Lowering;
use crate::messages::{Message, awaited_message, direct_route};
use crate::script::{Carried, Mode, Problem, Scope};
use crate::uml::Accept;
use crate::values::{Cell, Value};
use crate::{Fate, Meaning, rules};

impl<'m> Lowering<'m> {
    pub(super) fn action_firings(&mut self, site: &mut Site<'_, 'm>, id: NodeId) -> Vec<Firing> {
        let node = &self.model.nodes[id];
        let (ready, take) = self.gather_inputs(site, id);
        if let NodeKind::Accept { triggers, unmarshall } = &node.kind {
            return self.accept_firings(site, id, (triggers, *unmarshall), ready, take);
        }
        let call = site.nodes.get_mut(&id).and_then(|vars| vars.call.take());
        let vars = &site.nodes[&id];
        let effect = match &call {
            Some(call) => self.begin_call(site, id, call),
            None => [self.perform(site, id), self.put_outputs(site, id)].concat(),
        };
        // An action runs once at a time: further tokens wait.
        let occupied = vars
            .window
            .iter()
            .map(|window| window.running)
            .chain(call.as_ref().and_then(|call| call.waiting));
        let ready = Expr::all([ready].into_iter().chain(occupied.map(|flag| !Expr::Var(flag))));
        let mut firings = match &vars.window {
            None => vec![self.firing(site, id, ready, [take, effect].concat())],
            Some(window) => {
                let begin = self.firing(site, id, ready, [take, window.start.clone()].concat());
                let reads_values =
                    node.inputs.iter().any(|pin| pin.value.is_some()) || window.start.len() > 2;
                let is_guarded =
                    site.shape.incoming(id).iter().any(|&edge| self.model.edges[edge].guard.is_some());
                vec![
                    Firing {
                        is_silent: !reads_values && (!is_guarded || self.follows_decisions(site, id)),
                        ..begin
                    },
                    self.end_of_window(site, id, effect),
                ]
            }
        };
        if let Some(Call { behavior, frame, waiting }) = call {
            firings[0].is_silent &= !frame.has_listeners || vars.window.is_some();
            firings.extend(frame.firings);
            if let Some(waiting) = waiting {
                let scope = self.scope_in(site, node.element, Mode::Script);
                let mut body = vec![set(waiting, 0)];
                body.extend(self.hand_over(
                    &scope,
                    &results(&self.model.behaviors[behavior].parameters, &frame.parameters),
                    &vars.outputs,
                ));
                body.extend(frame.clear);
                body.extend(frame.parameters.iter().flat_map(|cell| self.clear_cell(cell)));
                body.extend(self.put_outputs(site, id));
                body.extend(self.clear_pins(site, id));
                firings.push(self.firing(site, id, Expr::all([waiting.into(), !frame.busy]), body));
            }
        }
        firings
    }

    fn follows_decisions(&self, site: &Site, id: NodeId) -> bool {
        let sources = site.shape.incoming(id).iter().filter_map(|&edge| self.model.edges[edge].source);
        sources
            .into_iter()
            .all(|source| matches!(self.model.nodes[source.node].kind, NodeKind::Decision { .. }))
    }

    fn end_of_window(&mut self, site: &Site, id: NodeId, effect: Block) -> Firing {
        let window = site.nodes[&id].window.as_ref().expect("the action has a duration");
        let body = [window.stop.clone(), effect, self.clear_pins(site, id)].concat();
        Firing {
            wait: Some(window.wait.clone()),
            is_silent: false,
            ..self.firing(site, id, window.running.into(), body)
        }
    }

    /// Only an action with a duration keeps its pins from one step to the next.
    fn clear_pins(&self, site: &Site, id: NodeId) -> Block {
        let vars = &site.nodes[&id];
        let kept = vars.inputs.iter().chain(&vars.outputs).filter(|_| vars.window.is_some());
        kept.flat_map(|cell| self.clear_cell(cell)).collect()
    }

    /// Whether the action has its tokens, and the code that moves them to its pins.
    fn gather_inputs(&mut self, site: &Site, id: NodeId) -> (Expr, Block) {
        let (node, vars) = (&self.model.nodes[id], &site.nodes[&id]);
        let mut ready: Vec<Expr> = vars.pending.iter().map(|&pending| pending.into()).collect();
        let mut take: Block = vars.pending.iter().map(|&pending| set(pending, 0)).collect();
        let mut scope = self.scope_in(site, node.element, Mode::Script);
        for (pin, edges) in self.input_groups(site, id) {
            let offers: Vec<Expr> = edges.iter().map(|&edge| self.offers(site, edge)).collect();
            let mut taking = |edge: EdgeId| {
                let cell = pin.and_then(|pin| vars.inputs.get(pin));
                let store = cell
                    .map(|cell| self.store_or_spoil(&scope, cell, site.value_on(edge)))
                    .unwrap_or_default();
                [store, self.take_token(site, edge)].concat()
            };
            take.extend(match edges[..] {
                [only] => taking(only),
                _ => {
                    let branches =
                        offers.iter().cloned().zip(edges.iter().map(|&edge| taking(edge))).collect();
                    self.out.choose(branches)
                }
            });
            ready.push(Expr::any(offers));
        }
        for (pin, cell) in node.inputs.iter().zip(&vars.inputs) {
            if let Some(value) = &pin.value {
                take.extend(self.assign_source(&mut scope, cell, value));
            }
        }
        (Expr::all(ready), take)
    }

    /// An output pin with several edges gives its token to one of them.
    fn put_outputs(&mut self, site: &Site, id: NodeId) -> Block {
        let pin_of = |edge: EdgeId| self.model.edges[edge].source.and_then(|source| source.pin);
        let mut edges: Vec<(bool, Option<usize>, EdgeId)> =
            site.shape.outgoing(id).iter().map(|&edge| (site.interrupts(edge), pin_of(edge), edge)).collect();
        edges.sort();
        let mut code = Block::new();
        for group in edges.chunk_by(|left, right| left.1.is_some() && left.1 == right.1) {
            let value = group[0]
                .1
                .and_then(|pin| site.nodes[&id].outputs.get(pin))
                .map_or(Ok(Value::Null), Cell::read);
            let ways = group
                .iter()
                .map(|&(.., edge)| (Expr::TRUE, self.put_token(site, edge, value.clone())))
                .collect();
            code.extend(self.out.choose(ways));
        }
        code
    }

    fn arguments(&self, site: &Site, id: NodeId) -> Arguments {
        let pins = self.model.nodes[id].inputs.iter().zip(&site.nodes[&id].inputs);
        pins.filter(|(pin, _)| pin.role == PinRole::Value).map(|(_, cell)| cell.read()).collect()
    }

    /// What the action works on: its own part, unless something feeds its target pin.
    fn subject(&self, site: &Site, id: NodeId) -> Result<Value, Problem> {
        let inputs = &self.model.nodes[id].inputs;
        let is_fed = |position: usize| {
            inputs[position].value.is_some()
                || self.input_groups(site, id).iter().any(|(pin, _)| *pin == Some(position))
        };
        let target =
            inputs.iter().position(|pin| pin.role == PinRole::Target).filter(|&position| is_fed(position));
        target.map_or(Ok(Value::Object(site.part)), |position| site.nodes[&id].inputs[position].read())
    }

    fn target_part(&self, site: &Site, id: NodeId) -> Result<InstanceId, Problem> {
        match self.subject(site, id)? {
            Value::Object(part) => Ok(part),
            _ => Err(Problem::unknowable("it is not known which part an action's target pin holds")),
        }
    }

    fn begin_call(&mut self, site: &Site, id: NodeId, call: &Call) -> Block {
        let node = &self.model.nodes[id];
        let scope = self.scope_in(site, node.element, Mode::Script);
        let mut code = match (self.target_part(site, id), &node.kind) {
            (Err(problem), _) => self.give_up(&scope, problem, None),
            (Ok(part), &NodeKind::CallOperation { operation: Some(operation), .. }) => {
                self.unknown_call_event(&scope, part, operation)
            }
            _ => Block::new(),
        };
        if call.waiting.is_none() {
            let again = self.unknown(
                site.part,
                node.element,
                "an activity is called asynchronously while it still runs",
                None,
            );
            code.extend(when(call.frame.busy.clone(), again));
        }
        code.extend(self.pass_arguments(
            &scope,
            call.behavior,
            &call.frame.parameters,
            self.arguments(site, id),
        ));
        code.extend(call.frame.start.iter().cloned());
        code.extend(call.waiting.map_or_else(|| self.put_outputs(site, id), |waiting| vec![set(waiting, 1)]));
        code
    }

    fn hand_over(&mut self, scope: &Scope, results: &[Cell], outputs: &[Cell]) -> Block {
        results
            .iter()
            .zip(outputs)
            .flat_map(|(result, output)| self.store_or_spoil(scope, output, result.read()))
            .collect()
    }

    /// All that an action does but move tokens.
    fn perform(&mut self, site: &Site, id: NodeId) -> Block {
        let (node, vars) = (&self.model.nodes[id], &site.nodes[&id]);
        let mut scope = self.scope_in(site, node.element, Mode::Script);
        let pins = node.inputs.iter().zip(&vars.inputs).chain(node.outputs.iter().zip(&vars.outputs));
        scope.locals.extend(pins.map(|(pin, cell)| (self.model.name(pin.element).to_owned(), cell.clone())));
        let cleared: Block = vars.outputs.iter().flat_map(|cell| self.clear_cell(cell)).collect();
        let code = self
            .try_to_perform(site, id, node, &mut scope)
            .unwrap_or_else(|problem| self.give_up(&scope, problem, None));
        [cleared, code].concat()
    }

    fn try_to_perform(
        &mut self,
        site: &Site,
        id: NodeId,
        node: &'m Node,
        scope: &mut Scope,
    ) -> Result<Block, Problem> {
        let outputs = &site.nodes[&id].outputs;
        let give = |this: &mut Self, scope: &Scope, value| {
            outputs.first().map(|cell| this.store_or_spoil(scope, cell, value)).unwrap_or_default()
        };
        Ok(match node.kind {
            NodeKind::Opaque(Some(ref script)) => {
                // A script that never names its only output gives it the script's own value.
                let is_named = |pin: &statewalk_model::Pin| {
                    !self.model.name(pin.element).is_empty()
                        && script.text.contains(self.model.name(pin.element))
                };
                scope.result =
                    outputs.first().filter(|_| outputs.len() == 1 && !is_named(&node.outputs[0])).cloned();
                self.named_script(scope, script)
            }
            NodeKind::CallBehavior { behavior: Some(behavior), .. } => {
                let (code, results) = self.call_within_step(
                    site.part,
                    behavior,
                    scope.carried.clone(),
                    self.arguments(site, id),
                );
                [code, self.hand_over(scope, &results, outputs)].concat()
            }
            NodeKind::CallOperation { operation: Some(operation), port } => {
                let route = port.map(|port| self.route_from_port(scope, port)).transpose()?;
                let part = match route.as_ref().map(|route| &route.deliveries[..]) {
                    None => self.target_part(site, id)?,
                    Some([only]) => only.to.instance,
                    Some(_) => {
                        return Err(Problem::unknowable(
                            "an operation is called on a port that does not lead to exactly one part",
                        ));
                    }
                };
                let (code, results) = self.call_operation(scope, part, operation, self.arguments(site, id));
                [code, self.hand_over(scope, &results, outputs)].concat()
            }
            NodeKind::Send { signal: Some(signal), port } => {
                let route = match port {
                    Some(port) => self.route_from_port(scope, port)?,
                    None => direct_route(self.target_part(site, id)?),
                };
                self.send(scope, Message::Signal(signal), self.arguments(site, id), &route)
            }
            NodeKind::Value(Some(ref value)) => {
                outputs.first().map(|cell| self.assign_source(scope, cell, value)).unwrap_or_default()
            }
            NodeKind::Value(None) => Block::new(),
            NodeKind::ReadSelf => give(self, scope, Ok(Value::Object(site.part))),
            NodeKind::ReadFeature(feature) => {
                let value = self.subject(site, id).and_then(|subject| self.read_feature(subject, feature));
                give(self, scope, value)
            }
            NodeKind::WriteFeature { feature, .. } => {
                let part = self.target_part(site, id)?;
                let cell = if let Some(Feature::Attribute(attribute)) = feature {
                    self.attribute(part, attribute)
                } else {
                    None
                };
                let cell = cell.ok_or_else(|| {
                    Problem::unknowable("an action writes something other than a value of its target")
                })?;
                let value = self.arguments(site, id).into_iter().next().unwrap_or(Ok(Value::Null));
                let store = self.store_or_spoil(scope, &cell, value);
                [self.watched(store), give(self, scope, Ok(Value::Object(part)))].concat()
            }
            NodeKind::Unknown(ref reason) => {
                let spoilt: Block = outputs
                    .iter()
                    .flat_map(|cell| self.store_or_spoil(scope, cell, Err(Problem::unknowable(reason))))
                    .collect();
                [self.unknown_behavior(site.part, node.element, reason, false), spoilt].concat()
            }
            _ => self.without_body(scope, outputs),
        })
    }

    fn read_feature(&mut self, subject: Value, feature: Option<Feature>) -> Result<Value, Problem> {
        let missing =
            || Problem::flaw(rules::UNKNOWN_NAME, "an action reads a feature that its object does not have");
        match (subject, feature) {
            (Value::Object(part), Some(Feature::Attribute(attribute))) => {
                self.attribute(part, attribute).ok_or_else(missing)?.read()
            }
            (Value::Object(part), Some(Feature::Part(inner))) => {
                match self.instances.of_part(self.model, part, inner)[..] {
                    [only] => Ok(Value::Object(only)),
                    _ => Err(Problem::unknowable("a part that is read does not have exactly one instance")),
                }
            }
            (Value::Message(message, mut fields), Some(Feature::Attribute(attribute))) => {
                let element = self.model.attributes[attribute].element;
                Ok(fields.swap_remove(
                    self.fields(message)
                        .iter()
                        .position(|&(field, _)| field == element)
                        .ok_or_else(missing)?,
                ))
            }
            _ => Err(Problem::unknowable("an action reads a feature whose value is not followed")),
        }
    }

    fn accept_firings(
        &mut self,
        site: &Site<'_, 'm>,
        id: NodeId,
        (triggers, unmarshall): (&'m [Trigger], bool),
        ready: Expr,
        take: Block,
    ) -> Vec<Firing> {
        let (vars, element) = (&site.nodes[&id], self.model.nodes[id].element);
        let is_listener = site.shape.listeners.contains(&id);
        let unreadable = triggers.iter().find_map(|trigger| match &trigger.event {
            _ if !site.is_lasting() => {
                (!is_listener).then_some("an entry, exit or effect waits for an event, which no step can do")
            }
            _ if site.part != site.graph.owner => Some("an operation of another part waits for an event"),
            Event::At(_) => Some("an action waits for an absolute time"),
            Event::Unknown(reason) => Some(reason.as_str()),
            _ => None,
        });
        let region = site
            .activity
            .interruptible
            .iter()
            .filter(|region| region.nodes.contains(&id))
            .min_by_key(|region| region.nodes.len());
        let waiting = if is_listener {
            region.map_or(site.busy.clone(), |region| site.holds_token(&region.nodes))
        } else {
            ready
        };
        if let Some(reason) = unreadable {
            let unknown = self.unknown(site.part, element, reason, None);
            return vec![self.firing(site, id, waiting, unknown)];
        }
        if !site.is_lasting() {
            return Vec::new();
        }
        let waiting = Expr::all(
            [waiting].into_iter().chain(vars.window.iter().map(|window| !Expr::Var(window.running))),
        );
        let stop_timeouts: Block = vars.timeouts.iter().flat_map(|(_, window)| window.stop.clone()).collect();
        let go_on =
            vars.window.as_ref().map_or_else(|| self.put_outputs(site, id), |window| window.start.clone());
        let mut firings = Vec::new();
        for (position, window) in &vars.timeouts {
            let running = Expr::Var(window.running);
            let arm =
                self.firing(site, id, Expr::all([!running.clone(), waiting.clone()]), window.start.clone());
            let disarm =
                self.firing(site, id, Expr::all([running.clone(), !waiting.clone()]), window.stop.clone());
            firings.extend([arm, disarm].map(|firing| Firing { is_silent: true, ..firing }));
            let event = self.event_label(&triggers[*position]);
            let note: Stmt = self.out.note(Meaning::Receive {
                part: self.lifeline(site.part),
                event,
                signal: None,
                fate: Fate::Taken,
            });
            let body = [vec![note], take.clone(), stop_timeouts.clone(), go_on.clone()].concat();
            firings.push(Firing { wait: Some(window.wait.clone()), ..self.firing(site, id, running, body) });
        }
        for trigger in triggers.iter().filter(|trigger| !matches!(trigger.event, Event::After(_))) {
            self.listen(site.part, trigger);
            let scope = self.scope_in(site, element, Mode::Script);
            let carried = awaited_message(trigger).map(|message| Carried { message, ports: Vec::new() });
            let values = match carried.map(|carried| self.carried_value(site.part, &carried)) {
                Some(Value::Message(_, fields)) if unmarshall => fields,
                whole => whole.into_iter().collect(),
            };
            let results: Block = vars
                .outputs
                .iter()
                .zip(values)
                .flat_map(|(cell, value)| self.store_or_spoil(&scope, cell, Ok(value)))
                .collect();
            let take = [take.clone(), stop_timeouts.clone(), results, go_on.clone()].concat();
            self.events.accepts.push(Accept { part: site.part, trigger, waiting: waiting.clone(), take });
        }
        if vars.window.is_some() {
            let outputs = self.put_outputs(site, id);
            firings.push(self.end_of_window(site, id, outputs));
        }
        firings
    }
}
