//! Actions that wait, branch by successions or run side by side, as activities.

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;

use super::chain::{Bound, Context};
use super::tree::{Accept, Control, DeclId, Detail, Path, Phrase};
use super::value::written;
use super::{Read, Reader};

/// Where control enters an action, and where it leaves.
type Ends = (NodeId, NodeId);

struct Graph {
    element: ElementId,
    activity: Activity,
}

impl<'a> Reader<'a> {
    pub(super) fn activity(
        &mut self,
        context: &mut Context,
        id: DeclId,
        element: ElementId,
    ) -> Read<Activity> {
        let (frames, bound) = (context.frames.len(), context.bound.len());
        let mut graph = Graph { element, activity: Activity::default() };
        let filled = self.copying(self.decl(id).span, |this| this.fill_activity(context, &mut graph, id));
        context.frames.truncate(frames);
        context.bound.truncate(bound);
        filled.map(|()| graph.activity)
    }

    fn add_node(&mut self, graph: &mut Graph, id: DeclId, kind: NodeKind) -> NodeId {
        let (name, word) = match kind {
            NodeKind::Initial | NodeKind::FlowFinal | NodeKind::ActivityFinal => ("", "control node"),
            NodeKind::Decision { .. } | NodeKind::Merge | NodeKind::Fork | NodeKind::Join => {
                ("", "control node")
            }
            _ => (self.decl(id).label(), "action"),
        };
        let element = self.add_element(name, word, Some(graph.element), self.decl(id).span);
        let node = self.model.nodes.alloc(Node {
            element,
            kind,
            inputs: Vec::new(),
            outputs: Vec::new(),
            duration: None,
        });
        graph.activity.nodes.push(node);
        node
    }

    fn add_edge(
        &mut self,
        graph: &mut Graph,
        id: DeclId,
        (from, to): Ends,
        guard: Option<Guard>,
        pin: Option<usize>,
    ) {
        let element = self.add_element("", "succession", Some(graph.element), self.decl(id).span);
        let [source, target] = [from, to].map(|node| Some(EdgeEnd { node, pin }));
        graph.activity.edges.push(self.model.edges.alloc(Edge {
            element,
            is_object_flow: pin.is_some(),
            source,
            target,
            guard,
        }));
    }

    fn fill_activity(&mut self, context: &mut Context, graph: &mut Graph, id: DeclId) -> Read<()> {
        let id = self.performed(context, id);
        let mut last = self.add_node(graph, id, NodeKind::Initial);
        let setup = self.enter_action(context, id, Some(graph.element))?;
        if !setup.is_empty() {
            let text = crate::render::script(self.model, &setup);
            let node = self.add_node(graph, id, NodeKind::Opaque(Some(Source { text, parsed: Ok(setup) })));
            self.add_edge(graph, id, (last, node), None, None);
            last = node;
        }
        let row = if self.notation(id).is_some() { Some(vec![id]) } else { self.in_a_row(id) };
        let Some(row) = row else { return self.successions(context, graph, id, last) };
        for step in row {
            let (entry, exit) = self.step(context, graph, step)?;
            self.add_edge(graph, step, (last, entry), None, None);
            last = exit;
        }
        let end = self.add_node(graph, id, NodeKind::ActivityFinal);
        self.add_edge(graph, id, (last, end), None, None);
        Ok(())
    }

    /// An action that nothing leads to starts at once, and the whole ends when all of them have.
    fn successions(
        &mut self,
        context: &mut Context,
        graph: &mut Graph,
        id: DeclId,
        start: NodeId,
    ) -> Read<()> {
        let steps = self.steps(id);
        let mut ends: FxHashMap<DeclId, Ends> = FxHashMap::default();
        let mut actions = Vec::new();
        for &step in &steps {
            if !matches!(self.decl(step).detail, Detail::Transition(_) | Detail::First(_)) {
                let made = self.step(context, graph, step)?;
                ends.extend(self.aliases(step).into_iter().map(|alias| (alias, made)));
                actions.push((step, made));
            }
        }
        let (mut previous, mut links) = (start, Vec::new());
        for step in steps {
            let scope = self.owner(step);
            let mut named = |this: &mut Self, path: &Path| match this.lookup(scope, &path.0[0].text, None) {
                found if path.is("start") && found.is_none_or(|found| !ends.contains_key(&found)) => {
                    Ok((start, start))
                }
                found if path.is("done") && found.is_none_or(|found| !ends.contains_key(&found)) => {
                    let end = this.add_node(graph, step, NodeKind::FlowFinal);
                    Ok((end, end))
                }
                _ => {
                    let found = this.resolve(scope, path)?.pop().and_then(|found| ends.get(&found).copied());
                    found.ok_or_else(|| {
                        this.unsupported(step, path.span(), "a succession with an end outside its action")
                    })
                }
            };
            match &self.decl(step).detail {
                Detail::First(path) => previous = named(self, path)?.1,
                Detail::Transition(link) if link.accept.is_some() || link.effect.is_some() => {
                    return Err(self.unsupported(
                        step,
                        self.decl(step).span,
                        "a transition inside an action",
                    ));
                }
                Detail::Transition(link) => {
                    let from = link
                        .source
                        .as_ref()
                        .map_or(Ok(previous), |source| named(self, source).map(|ends| ends.1))?;
                    let to = named(self, &link.target)?.0;
                    let guard = link
                        .guard
                        .as_ref()
                        .map(|guard| Guard::Condition(self.value_source(context, scope, guard)));
                    links.push((step, (from, to), guard.or(link.is_else.then_some(Guard::Else))));
                }
                _ => {
                    links.extend(self.decl(step).follows.then_some((step, (previous, ends[&step].0), None)));
                    previous = ends[&step].1;
                }
            }
        }
        let entered: FxHashSet<NodeId> = links.iter().map(|(_, (_, to), _)| *to).collect();
        let unentered = actions.into_iter().filter(|(_, (entry, _))| !entered.contains(entry));
        links.extend(unentered.map(|(step, (entry, _))| (step, (start, entry), None)));
        let mut origin = start;
        if links.iter().filter(|(_, (from, _), _)| *from == start).count() > 1 {
            origin = self.add_node(graph, id, NodeKind::Fork);
            self.add_edge(graph, id, (start, origin), None, None);
        }
        for (step, (from, to), guard) in links {
            self.add_edge(graph, step, (if from == start { origin } else { from }, to), guard, None);
        }
        Ok(())
    }

    fn step(&mut self, context: &mut Context, graph: &mut Graph, id: DeclId) -> Read<Ends> {
        let notation = self.notation(id).unwrap_or(id);
        let kind = match &self.decl(notation).detail {
            Detail::Control(Control::Decide) => NodeKind::Decision { input_flow: None, input_behavior: None },
            Detail::Control(Control::Merge) => NodeKind::Merge,
            Detail::Control(Control::Fork) => NodeKind::Fork,
            Detail::Control(Control::Join) => NodeKind::Join,
            _ if self.is_script(context, id)? => {
                let script = self.script(context, id);
                let is_empty = script.as_ref().is_ok_and(Vec::is_empty);
                NodeKind::Opaque((!is_empty).then(|| self.script_source(id, script)))
            }
            Detail::Accept(accept) => return Ok(self.accept_step(context, graph, notation, accept)),
            Detail::If(condition, then, otherwise) => {
                let merge = self.add_node(graph, id, NodeKind::Merge);
                let mut branch = |this: &mut Self, branch: Option<DeclId>| {
                    let Some(branch) = branch else { return Ok(merge) };
                    let (entry, exit) =
                        this.copying(condition.span, |this| this.step(context, graph, branch))?;
                    this.add_edge(graph, id, (exit, merge), None, None);
                    Read::Ok(entry)
                };
                let ways = (branch(self, Some(*then))?, branch(self, *otherwise)?);
                return Ok((self.decision(context, graph, notation, condition, ways), merge));
            }
            Detail::Loop { condition, body, until } => {
                let [top, end] = [(); 2].map(|()| self.add_node(graph, id, NodeKind::Merge));
                let (entry, exit) =
                    self.copying(self.decl(id).span, |this| this.step(context, graph, *body))?;
                let first = condition
                    .as_ref()
                    .map_or(entry, |test| self.decision(context, graph, notation, test, (entry, end)));
                let again = until
                    .as_ref()
                    .map_or(top, |test| self.decision(context, graph, notation, test, (end, top)));
                self.add_edge(graph, id, (top, first), None, None);
                self.add_edge(graph, id, (exit, again), None, None);
                return Ok((top, end));
            }
            _ => NodeKind::CallBehavior {
                behavior: Some(self.behavior(context, id, graph.element)),
                synchronous: true,
            },
        };
        let node = self.add_node(graph, id, kind);
        Ok((node, node))
    }

    fn decision(
        &mut self,
        context: &mut Context,
        graph: &mut Graph,
        id: DeclId,
        test: &'a Phrase,
        (yes, no): Ends,
    ) -> NodeId {
        let node = self.add_node(graph, id, NodeKind::Decision { input_flow: None, input_behavior: None });
        let guard = Guard::Condition(self.value_source(context, id, test));
        self.add_edge(graph, id, (node, yes), Some(guard), None);
        self.add_edge(graph, id, (node, no), Some(Guard::Else), None);
        node
    }

    /// The attributes of a named payload are kept for the actions that follow.
    fn accept_step(
        &mut self,
        context: &mut Context,
        graph: &mut Graph,
        id: DeclId,
        accept: &'a Accept,
    ) -> Ends {
        let triggers = vec![self.trigger(context, id, accept, graph.element)];
        let payload = if let Accept::Item { payload, .. } = accept { *payload } else { None };
        let fields = payload.map(|payload| self.fields(payload)).unwrap_or_default();
        let waiting = self.add_node(graph, id, NodeKind::Accept { triggers, unmarshall: !fields.is_empty() });
        let Some(payload) = payload.filter(|_| !fields.is_empty()) else { return (waiting, waiting) };
        let keeping = self.add_node(graph, payload, NodeKind::Opaque(None));
        let (mut script, mut kept) = (Script::new(), Vec::new());
        for (position, field) in fields.into_iter().enumerate() {
            let (name, ty) = (self.decl(field).label(), self.type_of(field));
            let [output, input] = [waiting, keeping].map(|node| {
                let element = self.add_element(
                    name,
                    "pin",
                    Some(self.model.nodes[node].element),
                    self.decl(payload).span,
                );
                Pin { element, role: PinRole::Value, ty, value: None }
            });
            self.model.nodes[waiting].outputs.push(output);
            self.model.nodes[keeping].inputs.push(input);
            self.add_edge(graph, id, (waiting, keeping), None, Some(position));
            let place =
                self.keep(context, field, &format!("{}.{name}", self.decl(payload).label()), graph.element);
            script.push(Statement::Assign(place.clone(), Expr::Name(written(&[name]))));
            kept.push((field, Expr::Name(place)));
        }
        let text = crate::render::script(self.model, &script);
        self.model.nodes[keeping].kind = NodeKind::Opaque(Some(Source { text, parsed: Ok(script) }));
        context.bound.push((payload, Bound::Fields(kept)));
        (waiting, keeping)
    }
}
