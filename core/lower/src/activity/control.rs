//! The firings of control nodes.

use std::rc::Rc;

use statewalk_ir::{BinaryOp, Block, Expr};
use statewalk_model::{self as model, BehaviorId, Body, EdgeId, Guard, NodeId, NodeKind, Source};
use statewalk_syntax::Expr as Tree;

use super::Firing;
use super::frame::{Site, is_action};
use crate::builder::{branch, set};
use crate::context::Lowering;
use crate::script::{Mode, Problem, Test};
use crate::values::{Cell, Ty, Value};

impl<'m> Lowering<'m> {
    pub(super) fn firings(&mut self, site: &mut Site<'_, 'm>, id: NodeId) -> Vec<Firing> {
        let node = &self.model.nodes[id];
        if is_action(node) {
            return self.action_firings(site, id);
        }
        let shape = Rc::clone(&site.shape);
        let incoming = shape.incoming(id);
        let parameter = if let NodeKind::Parameter(Some(position)) = node.kind {
            site.parameters.get(position).cloned()
        } else {
            None
        };
        if let Some(pending) = site.nodes[&id].pending {
            let value = parameter.as_ref().map_or(Ok(Value::Null), Cell::read);
            let body = [vec![set(pending, 0)], self.put_tokens(site, id, value)].concat();
            return vec![self.firing(site, id, pending.into(), body)];
        }
        // Values are passed on before they are cleared from the edge that they came by.
        match node.kind {
            NodeKind::Decision { input_flow, input_behavior } => {
                let input_flow = input_flow.filter(|flow| incoming.contains(flow) && incoming.len() > 1);
                let ways_in = incoming.iter().filter(|&&edge| Some(edge) != input_flow);
                ways_in.map(|&edge| self.decide(site, id, edge, input_flow, input_behavior)).collect()
            }
            NodeKind::Fork | NodeKind::Join if !incoming.is_empty() => {
                let enabled =
                    Expr::all(incoming.iter().map(|&edge| self.offers(site, edge)).collect::<Vec<_>>());
                let valued = incoming.iter().filter(|edge| site.edges[edge].value.is_some());
                let value = match valued.collect::<Vec<_>>()[..] {
                    [] => Ok(Value::Null),
                    [&only] => site.value_on(only),
                    _ => Err(Problem::unknowable("a join passes on several values")),
                };
                let body = self.pass_on(site, id, incoming, value);
                vec![self.firing(site, id, enabled, body)]
            }
            _ => incoming
                .iter()
                .map(|&edge| {
                    let body = match (&node.kind, &parameter) {
                        (NodeKind::ActivityFinal, _) => site.clear.clone(),
                        (_, Some(cell)) => {
                            let scope = self.scope_in(site, node.element, Mode::Script);
                            [
                                self.store_or_spoil(&scope, cell, site.value_on(edge)),
                                self.take_token(site, edge),
                            ]
                            .concat()
                        }
                        _ => self.pass_on(site, id, &[edge], site.value_on(edge)),
                    };
                    let enabled = self.offers(site, edge);
                    self.firing(site, id, enabled, body)
                })
                .collect(),
        }
    }

    fn pass_on(
        &mut self,
        site: &Site,
        node: NodeId,
        taken: &[EdgeId],
        value: Result<Value, Problem>,
    ) -> Block {
        let (mut code, value) = self.keep(site, node, value);
        code.extend(taken.iter().flat_map(|&edge| self.take_token(site, edge)));
        [code, self.put_tokens(site, node, value)].concat()
    }

    /// Copies a value, so that it outlives the token that brought it.
    fn keep(
        &mut self,
        site: &Site,
        node: NodeId,
        value: Result<Value, Problem>,
    ) -> (Block, Result<Value, Problem>) {
        if matches!(value, Ok(Value::Null)) {
            return (Block::new(), value);
        }
        let scope = self.scope_in(site, self.model.nodes[node].element, Mode::Script);
        let cell = self.local_cell(
            site.part,
            scope.element,
            model::Type::Unspecified,
            statewalk_ir::Storage::Temporary,
        );
        (self.store_or_spoil(&scope, &cell, value), cell.read())
    }

    /// An interrupting edge comes last, so that it also removes what the node has just put.
    fn put_tokens(&mut self, site: &Site, node: NodeId, value: Result<Value, Problem>) -> Block {
        let mut edges = site.shape.outgoing(node).to_vec();
        edges.sort_by_key(|&edge| site.interrupts(edge));
        edges.into_iter().flat_map(|edge| self.put_token(site, edge, value.clone())).collect()
    }

    pub(super) fn firing(&self, site: &Site, id: NodeId, enabled: Expr, body: Block) -> Firing {
        let (model, node) = (self.model, &self.model.nodes[id]);
        let ends_others = matches!(node.kind, NodeKind::ActivityFinal)
            && site.shape.nodes.iter().any(|&other| site.shape.are_concurrent(id, other));
        let interrupts = ends_others || site.shape.outgoing(id).iter().any(|&edge| site.interrupts(edge));
        let targets = site.shape.outgoing(id).iter().filter_map(|&edge| Some(model.edges[edge].target?.node));
        // When an accept action begins to wait, or a region to hold a token, decides which events it takes.
        let starts_waiting =
            targets.clone().any(|target| matches!(model.nodes[target].kind, NodeKind::Accept { .. }));
        let regions = &site.activity.interruptible;
        let crosses_border = targets.clone().any(|target| {
            regions.iter().any(|region| region.nodes.contains(&id) != region.nodes.contains(&target))
        });
        let is_guarded = site.shape.incoming(id).iter().any(|&edge| {
            let source = model.edges[edge].source.map(|source| &model.nodes[source.node].kind);
            model.edges[edge].guard.is_some() && !matches!(source, Some(NodeKind::Decision { .. }))
        });
        let is_noticed = interrupts
            || starts_waiting
            || crosses_border
            || is_guarded
            || site.shape.idle_loop_merges.contains(&id);
        Firing {
            name: model.label(node.element),
            enabled,
            wait: None,
            body,
            is_silent: self.may_be_silent(id) && !is_noticed,
            interrupts,
            place: [&site.place[..], &[(Rc::clone(&site.shape), id)]].concat(),
        }
    }

    /// Whether the node touches nothing but tokens, and takes no time.
    pub(super) fn may_be_silent(&self, id: NodeId) -> bool {
        let node = &self.model.nodes[id];
        let only_moves_tokens = match node.kind {
            NodeKind::Decision { .. } => false,
            NodeKind::ReadSelf => true,
            NodeKind::Opaque(None) | NodeKind::CallBehavior { behavior: None, .. } => !self.options.broadcast,
            NodeKind::CallBehavior { behavior: Some(behavior), .. } => {
                match self.model.behaviors[behavior].body {
                    Body::Empty => !self.options.broadcast,
                    ref body => matches!(body, Body::Activity(_)),
                }
            }
            _ => !is_action(node),
        };
        only_moves_tokens && node.duration.is_none() && node.inputs.iter().all(|pin| pin.value.is_none())
    }

    /// A token that no guard lets through waits, if the guards can be read between steps, and is dropped if not.
    fn decide(
        &mut self,
        site: &Site,
        id: NodeId,
        way_in: EdgeId,
        input_flow: Option<EdgeId>,
        behavior: Option<BehaviorId>,
    ) -> Firing {
        let taken: Vec<EdgeId> = [way_in].into_iter().chain(input_flow).collect();
        let subject = Some(input_flow.unwrap_or(way_in)).filter(|edge| site.edges[edge].value.is_some());
        let (mut prelude, mut computed) = (Block::new(), None);
        if let Some(behavior) = behavior {
            let arguments = taken
                .iter()
                .filter(|edge| site.edges[edge].value.is_some())
                .map(|&edge| site.value_on(edge))
                .collect();
            let (code, mut results) = self.call_within_step(site.part, behavior, None, arguments);
            (prelude, computed) = (code, Some(results.pop().map_or(Ok(Value::Null), |cell| cell.read())));
        }
        let outgoing = site.shape.outgoing(id);
        let mut are_plain = prelude.is_empty();
        let mut guards: Vec<Option<Expr>> = Vec::new();
        for &edge in outgoing {
            guards.push(match &self.model.edges[edge].guard {
                None => Some(Expr::TRUE),
                Some(Guard::Else) => None,
                Some(Guard::Condition(guard)) => {
                    let test = self.token_guard(site, edge, guard, subject, computed.clone());
                    are_plain &= test.is_plain();
                    prelude.extend(test.prelude);
                    Some(test.holds)
                }
            });
        }
        let some_holds = Expr::any(guards.iter().flatten().cloned());
        let has_else = guards.iter().any(Option::is_none);
        let (keep, value) = self.keep(site, id, site.value_on(way_in));
        let take: Block = taken.iter().flat_map(|&edge| self.take_token(site, edge)).collect();
        let mut ways = |is_else: bool| {
            let matching = outgoing.iter().zip(&guards).filter(|(_, guard)| guard.is_none() == is_else);
            let way = |(&edge, guard): (&EdgeId, &Option<Expr>)| {
                (
                    guard.clone().unwrap_or(Expr::TRUE),
                    [take.clone(), self.put_token(site, edge, value.clone())].concat(),
                )
            };
            let branches = matching.map(way).collect();
            self.out.choose(branches)
        };
        let (chosen, otherwise) = (ways(false), if has_else { ways(true) } else { take.clone() });
        let body = [self.afresh(prelude), keep, branch(some_holds.clone(), chosen, otherwise)].concat();
        let mut enabled: Vec<Expr> = taken.iter().map(|&edge| self.offers(site, edge)).collect();
        enabled.extend((are_plain && !has_else).then_some(some_holds));
        self.firing(site, id, Expr::all(enabled), body)
    }

    /// A guard that is a constant is compared with the token's value, which any other may read by its pin's name.
    pub(super) fn token_guard(
        &mut self,
        site: &Site,
        edge: EdgeId,
        guard: &Source<model::Expr>,
        subject: Option<EdgeId>,
        computed: Option<Result<Value, Problem>>,
    ) -> Test {
        let model = self.model;
        let mut scope = self.scope_in(site, model.edges[edge].element, Mode::Guard);
        if let Some((source, cell)) =
            subject.and_then(|subject| model.edges[subject].source.zip(site.edges[&subject].value.clone()))
        {
            let pin = source.pin.and_then(|pin| model.nodes[source.node].outputs.get(pin));
            scope.locals.extend(pin.map(|pin| (model.name(pin.element).to_owned(), cell)));
        }
        let token = computed
            .or(subject.map(|subject| site.value_on(subject)))
            .filter(|token| !matches!(token, Ok(Value::Null)));
        let Ok(tree) = &guard.parsed else { return self.guard(&mut scope, guard) };
        let expected = token.as_ref().and_then(|token| token.as_ref().ok()?.ty());
        let constant = self
            .value_as(&mut scope, tree, expected)
            .ok()
            .filter(|value| matches!(value, Value::Scalar(Expr::Const(_), _)));
        scope.prelude.clear();
        match (constant, token) {
            (Some(constant), Some(token))
                if constant.ty() != Some(Ty::Bool) || expected.is_none_or(Ty::is_number) =>
            {
                match token.and_then(|token| self.compare(BinaryOp::Eq, token, constant)) {
                    Ok(equal) => Test::plain(equal.truth()),
                    Err(problem) => Test { prelude: self.give_up(&scope, problem, None), holds: Expr::TRUE },
                }
            }
            // `true` beside `false`, with no value to compare them with, is a question that the model leaves open.
            (_, None) if matches!(tree, Tree::Bool(_)) && self.asks_yes_or_no(site, edge) => {
                let question =
                    model.edges[edge].source.map(|source| model.label(model.nodes[source.node].element));
                let yes = self.decision(&mut scope, question.unwrap_or_default());
                Test {
                    prelude: scope.take_prelude(),
                    holds: if *tree == Tree::Bool(true) { yes } else { !yes },
                }
            }
            _ => self.guard(&mut scope, guard),
        }
    }

    fn asks_yes_or_no(&self, site: &Site, edge: EdgeId) -> bool {
        let siblings =
            self.model.edges[edge].source.map_or(&[][..], |source| site.shape.outgoing(source.node));
        [true, false].into_iter().all(|answer| {
            siblings.iter().any(|&each| matches!(&self.model.edges[each].guard, Some(Guard::Condition(guard)) if guard.parsed == Ok(Tree::Bool(answer))))
        })
    }
}
