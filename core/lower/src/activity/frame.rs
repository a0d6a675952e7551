//! One copy of an activity: the variables of its edges and nodes, and how tokens are put and taken.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use statewalk_ir::{Block, Domain, Expr, Stmt, Storage, VarId};
use statewalk_model::{
    Activity, BehaviorId, Body, EdgeId, Event, Guard, InstanceId, Node, NodeId, NodeKind, PinRole, Type,
};

use super::shape::Shape;
use super::{Firing, Frame, Graph};
use crate::builder::{branch, less, positive, set, switch, when};
use crate::context::Lowering;
use crate::script::{Mode, Problem, Scope, Test};
use crate::uml::Window;
use crate::values::{Cell, Value};

/// How many tokens a control flow may hold, and how many an object flow.
const MOST_TOKENS: i64 = 16;
const MOST_VALUES: usize = 4;

pub struct EdgeVars {
    pub tokens: VarId,
    /// That of the oldest token.
    pub value: Option<Cell>,
    later_values: Vec<Cell>,
}

impl EdgeVars {
    fn values(&self) -> impl Iterator<Item = &Cell> {
        self.value.iter().chain(&self.later_values)
    }
}

#[derive(Default)]
pub struct NodeVars {
    /// It has the token that it starts with.
    pub pending: Option<VarId>,
    pub inputs: Vec<Cell>,
    pub outputs: Vec<Cell>,
    /// The action's duration.
    pub window: Option<Window>,
    /// An accept action's time events, by position among its triggers.
    pub timeouts: Vec<(usize, Window)>,
    pub call: Option<Call>,
    /// Forgets all that the node has under way.
    clear: Block,
    is_under_way: Vec<Expr>,
}

pub struct Call {
    pub behavior: BehaviorId,
    pub frame: Frame,
    /// `None` for an asynchronous call.
    pub waiting: Option<VarId>,
}

/// A frame in the making.
pub struct Site<'g, 'm> {
    pub graph: &'g mut Graph,
    pub part: InstanceId,
    pub activity: &'m Activity,
    pub shape: Rc<Shape>,
    pub place: Vec<(Rc<Shape>, NodeId)>,
    pub edges: FxHashMap<EdgeId, EdgeVars>,
    pub nodes: FxHashMap<NodeId, NodeVars>,
    pub parameters: Vec<Cell>,
    pub named_parameters: Vec<(String, Cell)>,
    pub clear: Block,
    pub busy: Expr,
}

impl Site<'_, '_> {
    pub fn is_lasting(&self) -> bool {
        self.graph.storage == Storage::State
    }

    pub fn has_token(&self, edge: EdgeId) -> Expr {
        positive(self.edges[&edge].tokens)
    }

    pub fn value_on(&self, edge: EdgeId) -> Result<Value, Problem> {
        self.edges[&edge].value.as_ref().map_or(Ok(Value::Null), Cell::read)
    }

    /// Whether a token is on an edge into one of the nodes, or one of them has something under way.
    pub fn holds_token(&self, nodes: &[NodeId]) -> Expr {
        let own = nodes.iter().filter(|node| self.nodes.contains_key(node));
        let on_edges =
            own.clone().flat_map(|&node| self.shape.incoming(node)).map(|&edge| self.has_token(edge));
        Expr::any(on_edges.chain(own.flat_map(|node| self.nodes[node].is_under_way.iter().cloned())))
    }

    pub fn interrupts(&self, edge: EdgeId) -> bool {
        self.activity.interruptible.iter().any(|region| region.interrupting.contains(&edge))
    }
}

impl<'m> Lowering<'m> {
    pub(super) fn frame(
        &mut self,
        graph: &mut Graph,
        part: InstanceId,
        id: BehaviorId,
        place: &[(Rc<Shape>, NodeId)],
    ) -> Frame {
        let behavior = &self.model.behaviors[id];
        let Body::Activity(activity) = &behavior.body else { unreachable!("only activities have frames") };
        self.expanded += activity.nodes.len();
        self.calls.push(id);
        let shape =
            Rc::new(Shape::new(self.model, activity, &behavior.parameters, &|node| self.may_be_silent(node)));
        let parameters = self.parameter_cells(part, &behavior.parameters, graph.storage);
        let names = behavior.parameters.iter().map(|each| self.model.name(each.element).to_owned());
        let mut site = Site {
            named_parameters: names.zip(parameters.clone()).collect(),
            graph,
            part,
            activity,
            shape: Rc::clone(&shape),
            place: place.to_vec(),
            edges: FxHashMap::default(),
            nodes: FxHashMap::default(),
            parameters,
            clear: Block::new(),
            busy: Expr::FALSE,
        };
        for &node in &shape.nodes {
            for &edge in shape.outgoing(node) {
                let vars = self.edge_vars(&site, edge);
                site.edges.insert(edge, vars);
            }
            let vars = self.node_vars(&mut site, node);
            site.nodes.insert(node, vars);
        }
        let mut start: Block = shape
            .starters
            .iter()
            .filter_map(|node| site.nodes[node].pending)
            .map(|pending| set(pending, 1))
            .collect();
        let mut clear = self.clear_nodes(&site, &shape.nodes);
        let mut busy: Vec<Expr> = shape.nodes.iter().map(|&node| self.keeps_busy(&site, node)).collect();
        if shape.starters.is_empty() && !shape.listeners.is_empty() && site.is_lasting() {
            let listening = self.out.flag("listening", Storage::State);
            start.push(set(listening, 1));
            clear.push(set(listening, 0));
            busy.push(listening.into());
        }
        site.clear = self.out.shared(format!("clear {}", self.model.label(behavior.element)), clear);
        site.busy = Expr::any(busy);
        start.insert(
            0,
            self.action_note(
                &Scope::new(part, behavior.element, Mode::Script),
                self.model.name(behavior.element),
            ),
        );

        let calls = site.nodes.values().filter_map(|node| node.call.as_ref());
        let is_straight = !shape.is_parallel
            && !shape.has_loop
            && calls.into_iter().all(|call| call.waiting.is_some() && call.frame.is_straight);
        let firings: Vec<Firing> =
            shape.nodes.iter().flat_map(|&node| self.firings(&mut site, node)).collect();
        self.calls.pop();
        let Site { clear, busy, parameters, .. } = site;
        Frame {
            start,
            clear,
            busy,
            parameters,
            firings,
            is_straight,
            has_listeners: !shape.listeners.is_empty(),
        }
    }

    fn edge_vars(&mut self, site: &Site, id: EdgeId) -> EdgeVars {
        let (edge, storage) = (&self.model.edges[id], site.graph.storage);
        let carries_value = edge.is_object_flow || edge.source.is_some_and(|source| source.pin.is_some());
        // A guard reads the oldest value only.
        let may_queue = site.shape.may_hold_several() && !(carries_value && edge.guard.is_some());
        let domain = if may_queue { Domain::Integer } else { Domain::BOOLEAN };
        let later = if carries_value && may_queue { MOST_VALUES - 1 } else { 0 };
        let target = edge.target.map_or(edge.element, |target| self.model.nodes[target.node].element);
        EdgeVars {
            tokens: self.out.var(format!("tokens at {}", self.model.label(target)), domain, storage),
            later_values: (0..later)
                .map(|_| self.local_cell(site.part, edge.element, Type::Unspecified, storage))
                .collect(),
            value: carries_value
                .then(|| self.local_cell(site.part, edge.element, Type::Unspecified, storage)),
        }
    }

    fn node_vars(&mut self, site: &mut Site<'_, 'm>, id: NodeId) -> NodeVars {
        let node = &self.model.nodes[id];
        let name = format!("{} {}", self.part_name(site.part), self.model.label(node.element));
        let mut vars = NodeVars::default();
        if site.shape.starters.contains(&id) {
            let pending = self.out.flag(format!("{name} pending"), site.graph.storage);
            vars.clear.push(set(pending, 0));
            vars.is_under_way.push(pending.into());
            vars.pending = Some(pending);
        }
        if site.is_lasting() {
            vars.window = node.duration.as_ref().filter(|_| is_action(node)).map(|duration| {
                let [min, max] = [&duration.min, &duration.max]
                    .map(|bound| Some(self.length_of(site.part, duration.element, bound.as_ref()?)));
                self.bounded_window(site.part, duration.element, &name, min, max)
            });
            vars.timeouts = self.timeouts(site, node, &name);
        }
        vars.is_under_way.extend(vars.window.iter().map(|window| window.running.into()));
        vars.clear.extend(
            vars.window
                .iter()
                .chain(vars.timeouts.iter().map(|(_, window)| window))
                .flat_map(|window| window.stop.clone()),
        );

        // A pin's declared type matters only where nothing else says what it holds.
        let storage = if vars.window.is_some() { Storage::State } else { Storage::Temporary };
        let is_open = matches!(
            node.kind,
            NodeKind::Opaque(_) | NodeKind::CallBehavior { .. } | NodeKind::CallOperation { .. }
        );
        vars.inputs = node
            .inputs
            .iter()
            .map(|pin| self.local_cell(site.part, pin.element, Type::Unspecified, storage))
            .collect();
        let outputs =
            node.outputs.iter().map(|pin| (pin.element, if is_open { pin.ty } else { Type::Unspecified }));
        vars.outputs =
            outputs.map(|(element, ty)| self.local_cell(site.part, element, ty, storage)).collect();
        if storage == Storage::State {
            vars.clear.extend(vars.inputs.iter().chain(&vars.outputs).flat_map(|cell| self.clear_cell(cell)));
        }
        self.add_call(site, id, &mut vars, &name);
        vars
    }

    fn timeouts(&mut self, site: &Site, node: &'m Node, name: &str) -> Vec<(usize, Window)> {
        let NodeKind::Accept { triggers, .. } = &node.kind else { return Vec::new() };
        let mut timeouts = Vec::new();
        for (position, trigger) in triggers.iter().enumerate() {
            if let Event::After(duration) = &trigger.event {
                let length = self.length_of(site.part, trigger.element, duration);
                timeouts.push((
                    position,
                    self.bounded_window(site.part, trigger.element, name, Some(length.clone()), Some(length)),
                ));
            }
        }
        timeouts
    }

    fn bounded_window(
        &mut self,
        part: InstanceId,
        element: statewalk_model::ElementId,
        name: &str,
        min: Option<(Block, Expr)>,
        max: Option<(Block, Expr)>,
    ) -> Window {
        let (mut prelude, min) = min.unwrap_or((Block::new(), Expr::int(0)));
        let max = max.map(|(more, max)| {
            prelude.extend(more);
            max
        });
        let is_reversed = match (&min, &max) {
            (
                Expr::Const(statewalk_ir::Value::Int(min)),
                Some(Expr::Const(statewalk_ir::Value::Int(max))),
            ) => Expr::int((max < min).into()),
            (min, Some(max)) if min != max => less(max.clone(), min.clone()),
            _ => Expr::FALSE,
        };
        prelude.extend(when(
            is_reversed,
            self.unknown(part, element, "a duration's minimum is above its maximum", None),
        ));
        let window = self.window(name, min, max);
        Window { start: [prelude, window.start].concat(), ..window }
    }

    fn add_call(&mut self, site: &mut Site<'_, 'm>, id: NodeId, vars: &mut NodeVars, name: &str) {
        let node = &self.model.nodes[id];
        let Some(behavior) =
            self.called_activity(node).filter(|&behavior| self.refuse_call(behavior).is_none())
        else {
            return;
        };
        let target = node
            .inputs
            .iter()
            .position(|pin| pin.role == PinRole::Target)
            .map(|position| &vars.inputs[position]);
        let part = if let Some(Ok(Value::Object(part))) = target.map(Cell::read) { part } else { site.part };
        let place = [&site.place[..], &[(Rc::clone(&site.shape), id)]].concat();
        let mut frame = self.frame(site.graph, part, behavior, &place);
        let clear: Block = frame
            .clear
            .iter()
            .cloned()
            .chain(frame.parameters.iter().flat_map(|cell| self.clear_cell(cell)))
            .collect();
        let mut waiting = None;
        if matches!(node.kind, NodeKind::CallBehavior { synchronous: false, .. }) {
            frame.firings.iter_mut().for_each(|firing| firing.place.clear());
            site.graph.detached.push((clear, frame.busy.clone()));
        } else {
            let flag = *waiting.insert(self.out.flag(format!("{name} waiting"), site.graph.storage));
            vars.clear.extend([vec![set(flag, 0)], clear].concat());
            vars.is_under_way.push(flag.into());
        }
        vars.call = Some(Call { behavior, frame, waiting });
    }

    pub(super) fn called_activity(&self, node: &Node) -> Option<BehaviorId> {
        let behavior = match node.kind {
            NodeKind::CallBehavior { behavior, .. } => behavior,
            NodeKind::CallOperation { operation, port: None } => self.model.operations[operation?].method,
            _ => None,
        };
        behavior.filter(|&behavior| matches!(self.model.behaviors[behavior].body, Body::Activity(_)))
    }

    fn clear_nodes(&self, site: &Site, nodes: &[NodeId]) -> Block {
        let mut code = Block::new();
        for node in nodes.iter().filter(|node| site.nodes.contains_key(node)) {
            code.extend(site.nodes[node].clear.iter().cloned());
            for edge in site.shape.incoming(*node).iter().map(|edge| &site.edges[edge]) {
                code.push(set(edge.tokens, 0));
                code.extend(edge.values().flat_map(|cell| self.clear_cell(cell)));
            }
        }
        code
    }

    /// A value left over on an edge does not keep an activity from ending, but a control token does.
    fn keeps_busy(&self, site: &Site, node: NodeId) -> Expr {
        let (values, controls): (Vec<EdgeId>, Vec<EdgeId>) =
            site.shape.incoming(node).iter().partition(|edge| site.edges[edge].value.is_some());
        let by_values = match self.model.nodes[node].kind {
            _ if values.is_empty() => Expr::FALSE,
            NodeKind::Join => Expr::all(site.shape.incoming(node).iter().map(|&edge| site.has_token(edge))),
            _ if is_action(&self.model.nodes[node]) => {
                let groups = self.input_groups(site, node).into_iter();
                Expr::all(groups.map(|(_, edges)| Expr::any(edges.iter().map(|&edge| site.has_token(edge)))))
            }
            _ => Expr::any(values.iter().map(|&edge| site.has_token(edge))),
        };
        let by_control = controls.iter().map(|&edge| site.has_token(edge));
        Expr::any(site.nodes[&node].is_under_way.iter().cloned().chain(by_control).chain([by_values]))
    }

    /// An action needs a token from each group: every edge into the action itself, and one into each pin.
    pub(super) fn input_groups(&self, site: &Site, node: NodeId) -> Vec<(Option<usize>, Vec<EdgeId>)> {
        let mut groups: Vec<(Option<usize>, Vec<EdgeId>)> = Vec::new();
        for &edge in site.shape.incoming(node) {
            let pin = self.model.edges[edge].target.and_then(|target| target.pin);
            match groups.iter_mut().find(|(known, _)| pin.is_some() && *known == pin) {
                Some((_, edges)) => edges.push(edge),
                None => groups.push((pin, vec![edge])),
            }
        }
        groups
    }

    pub(super) fn scope_in(&self, site: &Site, element: statewalk_model::ElementId, mode: Mode) -> Scope {
        let mut scope = Scope::new(site.part, element, mode);
        scope.locals = site.named_parameters.clone();
        scope.carried = site.graph.carried.clone().filter(|_| site.part == site.graph.owner);
        scope
    }

    /// The guard of an edge that does not leave a decision.
    fn edge_guard(&mut self, site: &Site, id: EdgeId) -> Test {
        let edge = &self.model.edges[id];
        let leaves_decision = edge
            .source
            .is_some_and(|source| matches!(self.model.nodes[source.node].kind, NodeKind::Decision { .. }));
        match &edge.guard {
            Some(Guard::Condition(guard)) if !leaves_decision => {
                self.token_guard(site, id, guard, Some(id).filter(|_| site.edges[&id].value.is_some()), None)
            }
            _ => Test::plain(Expr::TRUE),
        }
    }

    /// Whether the edge has a token that its target may take.
    pub(super) fn offers(&mut self, site: &Site, edge: EdgeId) -> Expr {
        let guard = self.edge_guard(site, edge);
        Expr::all([site.has_token(edge), if guard.is_plain() { guard.holds } else { Expr::TRUE }])
    }

    pub(super) fn take_token(&self, site: &Site, id: EdgeId) -> Block {
        let edge = &site.edges[&id];
        let counts = self.out.system.vars[edge.tokens].domain == Domain::Integer;
        let taken = if counts {
            Stmt::Assign(edge.tokens, Expr::Var(edge.tokens).plus(-1))
        } else {
            set(edge.tokens, 0)
        };
        let moves = edge
            .values()
            .zip(&edge.later_values)
            .flat_map(|(to, from)| to.vars().into_iter().zip(from.vars()));
        let moves = moves.map(|(to, from)| Stmt::Assign(to, from.into()));
        [taken]
            .into_iter()
            .chain(moves)
            .chain(edge.values().last().into_iter().flat_map(|cell| self.clear_cell(cell)))
            .collect()
    }

    /// A guard that needs code to run is read once, here, and a token that fails it is dropped.
    pub(super) fn put_token(&mut self, site: &Site, id: EdgeId, value: Result<Value, Problem>) -> Block {
        let (edge, element) = (&site.edges[&id], self.model.edges[id].element);
        let scope = self.scope_in(site, element, Mode::Script);
        let counts = self.out.system.vars[edge.tokens].domain == Domain::Integer;
        let mut code = Block::new();
        if site.shape.may_hold_several() {
            let most = if edge.value.is_some() { edge.values().count() as i64 } else { MOST_TOKENS };
            let overfull = self.unknown(
                site.part,
                element,
                format!("an edge holds more tokens than its bound of {most}"),
                None,
            );
            code.extend(when(less(Expr::int(most - 1), edge.tokens.into()), overfull));
        }
        let stores = (0..)
            .zip(edge.values())
            .map(|(held, cell)| (held, self.store_or_spoil(&scope, cell, value.clone())));
        let stores: Vec<(i64, Block)> = stores.collect();
        code.extend(if counts {
            switch(edge.tokens, stores)
        } else {
            stores.into_iter().flat_map(|(_, store)| store).collect()
        });
        let interrupted =
            site.activity.interruptible.iter().filter(|region| region.interrupting.contains(&id));
        let mut put: Block = interrupted.flat_map(|region| self.clear_nodes(site, &region.nodes)).collect();
        put.push(if counts {
            Stmt::Assign(edge.tokens, Expr::Var(edge.tokens).plus(1))
        } else {
            set(edge.tokens, 1)
        });
        let guard = self.edge_guard(site, id);
        if guard.is_plain() {
            return [code, put].concat();
        }
        let dropped = edge.value.iter().flat_map(|cell| self.clear_cell(cell)).collect();
        [code, self.afresh(guard.prelude), branch(guard.holds, put, dropped)].concat()
    }
}

pub fn is_action(node: &Node) -> bool {
    use NodeKind::{ActivityFinal, Decision, FlowFinal, Fork, Initial, Join, Merge, Parameter};
    !matches!(
        node.kind,
        Initial | ActivityFinal | FlowFinal | Decision { .. } | Merge | Fork | Join | Parameter(_)
    )
}
