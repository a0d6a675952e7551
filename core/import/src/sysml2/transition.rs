//! What a state holds besides its substates: transitions, triggers, actions and invariants.

use statewalk_model::*;
use statewalk_syntax::BinaryOp;

use super::chain::{Bound, Context};
use super::machine::StateUseId;
use super::tree::{self, Accept, DeclId, Detail, Kind, Path, Role};
use super::{Read, Reader, value};
use crate::record::fold;

/// What a transition without a source of its own leaves.
#[derive(Clone, Copy)]
enum Origin {
    Start,
    State(StateUseId),
}

/// What cannot be read is not prose, which the environment would decide.
fn event<T>(source: Source<T>, kind: fn(Source<T>) -> Event) -> Event {
    match source.parsed {
        Ok(_) => kind(source),
        Err(reason) => Event::Unknown(reason),
    }
}

impl<'a> Reader<'a> {
    pub(super) fn fill_state(&mut self, context: &mut Context, machine: MachineId, state: StateUseId) {
        context.state = Some(state);
        context.frames.truncate(1);
        context.frames.extend(self.enclosing(state).into_iter().rev().map(|each| self.states[each].decl));
        let (decl, element) = (self.states[state].decl, self.states[state].element);
        let mut drawn = State::default();
        if self.kind(decl) != Kind::State {
            drawn.do_activity = Some(self.behavior(context, decl, element));
        } else if let Some(gap) = self.gap(decl) {
            self.spoil(context.block, gap);
        }
        let (mut previous, mut invariants) = (None, Vec::new());
        for member in self.states[state].members.clone() {
            let written = self.decl(member);
            let mut outcome = Ok(());
            match (&written.detail, written.role) {
                (Detail::Transition(transition), _) => {
                    outcome = self.transition(context, member, transition, previous)
                }
                (Detail::First(path), _) => previous = self.origin(context, member, path).ok(),
                (_, Role::Entry) if self.is_marker(member) => previous = Some(Origin::Start),
                (_, role @ (Role::Entry | Role::Do | Role::Exit)) => {
                    let slot = match role {
                        Role::Entry => &mut drawn.entry,
                        Role::Do => &mut drawn.do_activity,
                        _ => &mut drawn.exit,
                    };
                    let is_second = slot.replace(self.behavior(context, member, element)).is_some();
                    let rivals = self.decl(self.owner(member)).members.iter();
                    if is_second
                        && rivals
                            .take_while(|&&each| each != member)
                            .any(|&each| self.decl(each).role == role)
                    {
                        let message = "a state has only one action of this kind; join them in `action { … }`";
                        self.mistake(written.span, message.to_owned());
                    }
                    previous = if role == Role::Entry { Some(Origin::Start) } else { previous };
                }
                (_, Role::Assert) => {
                    invariants.push((self.assertion(context, member), self.constraint_text(member)))
                }
                (_, Role::Perform)
                | (Detail::Link(_) | Detail::Send { .. } | Detail::Assign(..) | Detail::If(..), _) => {
                    outcome = Err(self.unsupported(
                        member,
                        written.span,
                        "this, in a state but outside `entry`, `do` and `exit`,",
                    ));
                }
                _ => {
                    let Some(&child) = self.states[state].children.get(&member) else { continue };
                    if let Some(from) = previous.filter(|_| written.follows) {
                        let target = self.states[child].vertex;
                        outcome = self.connect(state, member, from, target).map(drop);
                    }
                    previous = Some(Origin::State(child));
                }
            }
            if let Err(reason) = outcome {
                self.spoil(context.block, reason);
            }
        }
        if !invariants.is_empty() {
            let (conditions, texts): (Vec<Read<Expr>>, Vec<String>) = invariants.into_iter().unzip();
            let conditions: Read<Vec<Expr>> = conditions.into_iter().collect();
            let parsed = conditions.map(|all| fold(BinaryOp::And, all).unwrap_or(Expr::Bool(true)));
            drawn.invariant = Some(Source { text: texts.join(" and "), parsed });
        }
        if let Some(VertexKind::State(own)) =
            self.states[state].vertex.map(|vertex| &mut self.model.vertices[vertex].kind)
        {
            *own = State { regions: std::mem::take(&mut own.regions), ..drawn };
        }
        self.branch_at_start(machine, state);
    }

    pub(super) fn add_transition(
        &mut self,
        region: RegionId,
        decl: DeclId,
        source: Option<VertexId>,
        target: Option<VertexId>,
    ) -> TransitionId {
        let (written, Region { element: owner, machine, .. }) =
            (self.decl(decl), &self.model.regions[region]);
        let (name, machine) = (if written.kind == Kind::Transition { written.label() } else { "" }, *machine);
        let element = self.add_element(name, "transition", Some(*owner), written.span);
        let (kind, triggers) = (TransitionKind::External, Vec::new());
        let transition =
            Transition { element, source, target, kind, triggers, guard: None, effect: None, priority: 0 };
        let transition = self.model.transitions.alloc(transition);
        self.model.machines[machine].transitions.push(transition);
        transition
    }

    /// A region's initial pseudostate or final state, made when it is first needed.
    fn terminal(&mut self, region: RegionId, decl: DeclId, kind: VertexKind) -> VertexId {
        let is_it = |&each: &VertexId| {
            std::mem::discriminant(&self.model.vertices[each].kind) == std::mem::discriminant(&kind)
        };
        let known = self.model.regions[region].vertices.iter().copied().rfind(is_it);
        let name = if matches!(kind, VertexKind::Final) { "done" } else { "" };
        known.unwrap_or_else(|| self.add_vertex(region, name, decl, kind))
    }

    /// Guarded starts, and several starts, go through a choice.
    fn branch_at_start(&mut self, machine: MachineId, state: StateUseId) {
        let (Some(region), decl) = (self.states[state].region, self.states[state].decl) else { return };
        let is_initial = |&each: &VertexId| matches!(self.model.vertices[each].kind, VertexKind::Initial);
        let Some(initial) = self.model.regions[region].vertices.iter().copied().find(is_initial) else {
            return;
        };
        let recent =
            self.model.machines[machine].transitions.iter().rev().take(self.states[state].members.len());
        let starts: Vec<TransitionId> =
            recent.copied().filter(|&each| self.model.transitions[each].source == Some(initial)).collect();
        if starts.len() > 1 || starts.iter().any(|&each| self.model.transitions[each].guard.is_some()) {
            let choice = self.add_vertex(region, "", decl, VertexKind::Choice);
            starts.into_iter().for_each(|each| self.model.transitions[each].source = Some(choice));
            self.add_transition(region, decl, Some(initial), Some(choice));
        }
    }

    fn is_builtin(&mut self, scope: DeclId, path: &Path, name: &str) -> bool {
        path.is(name) && self.lookup(scope, name, None).is_none_or(|found| self.kind(found) != Kind::State)
    }

    fn origin(&mut self, context: &Context, id: DeclId, path: &Path) -> Read<Origin> {
        let scope = self.owner(id);
        let named = self.lookup(scope, &path.0[0].text, None).filter(|_| path.0.len() == 1);
        if self.is_builtin(scope, path, "start")
            || named.is_some_and(|named| self.decl(named).role == Role::Entry)
        {
            return Ok(Origin::Start);
        }
        self.state_named(context, scope, path).map(Origin::State)
    }

    fn state_named(&mut self, context: &Context, scope: DeclId, path: &Path) -> Read<StateUseId> {
        let chain = self.resolve(scope, path)?;
        let found = context.state.and_then(|from| self.state_from(from, &chain));
        let complaint = || format!("`{}` is not a state of this machine", path.last().text);
        found
            .filter(|&found| self.states[found].vertex.is_some())
            .ok_or_else(|| self.mistake(path.span(), complaint()))
    }

    /// A `target` of `None` is `done`.
    fn connect(
        &mut self,
        state: StateUseId,
        id: DeclId,
        from: Origin,
        target: Option<VertexId>,
    ) -> Read<TransitionId> {
        let (own, span) = (self.states[state].region, self.decl(id).span);
        let source = match from {
            Origin::State(source) => self.states[source].vertex,
            Origin::Start => own.map(|region| self.terminal(region, id, VertexKind::Initial)),
        };
        let Some((source, Container::Region(around))) =
            source.map(|source| (source, self.model.vertices[source].container))
        else {
            return Err(self.unsupported(id, span, "a transition with no substate to start from or in"));
        };
        let region = own.unwrap_or(around);
        let target = target.unwrap_or_else(|| self.terminal(region, id, VertexKind::Final));
        Ok(self.add_transition(region, id, Some(source), Some(target)))
    }

    fn transition(
        &mut self,
        context: &mut Context,
        id: DeclId,
        written: &'a tree::Transition,
        previous: Option<Origin>,
    ) -> Read<()> {
        let (scope, span) = (self.owner(id), self.decl(id).span);
        let Some(state) = context.state else { return Ok(()) };
        let complaint =
            "this transition has no source: write it after the state that it leaves, or add `first`";
        let from = match &written.source {
            Some(source) => self.origin(context, id, source),
            None => previous.ok_or_else(|| self.mistake(span, complaint.to_owned())),
        };
        let target = match self.is_builtin(scope, &written.target, "done") {
            true => Ok(None),
            false => {
                self.state_named(context, scope, &written.target).map(|target| self.states[target].vertex)
            }
        };
        let made = from.and_then(|from| self.connect(state, id, from, target?));
        let element =
            made.as_ref().map_or(self.states[state].element, |&made| self.model.transitions[made].element);
        let outer = context.bound.len();
        let trigger = written.accept.as_ref().map(|accept| self.trigger(context, id, accept, element));
        if let Some(Accept::Item { payload: Some(payload), .. }) = written.accept {
            let fields = self.fields(payload);
            let argument =
                |field: DeclId| (field, Expr::Name(value::written(&["$signal$", self.decls[field].label()])));
            context.bound.push((payload, Bound::Fields(fields.into_iter().map(argument).collect())));
        }
        let guard =
            written.guard.as_ref().map(|guard| Guard::Condition(self.value_source(context, id, guard)));
        let effect = written.effect.map(|effect| self.behavior(context, effect, element));
        context.bound.truncate(outer);
        let made = &mut self.model.transitions[made?];
        made.triggers.extend(trigger);
        (made.guard, made.effect) = (guard.or(written.is_else.then_some(Guard::Else)), effect);
        Ok(())
    }

    pub(super) fn trigger(
        &mut self,
        context: &mut Context,
        id: DeclId,
        accept: &'a Accept,
        owner: ElementId,
    ) -> Trigger {
        let (scope, mut ports) = (self.owner(id), Vec::new());
        let (event, span) = match accept {
            Accept::After(time) => (event(self.duration(context, scope, time), Event::After), time.span),
            Accept::At(time) => (event(self.duration(context, scope, time), Event::At), time.span),
            Accept::When(test) => (event(self.value_source(context, scope, test), Event::Change), test.span),
            Accept::Item { ty, via, .. } => {
                let signal = self.signal_named(scope, ty).map(|definition| self.made.signals[&definition]);
                let port = via.as_ref().map(|via| self.own_port(context, scope, via)).transpose();
                ports.extend(port.iter().flatten());
                ports.iter().for_each(|&port: &PortId| self.model.ports[port].is_behavior = true);
                (port.and(signal).map_or_else(Event::Unknown, Event::Signal), ty.span())
            }
        };
        Trigger { element: self.add_element("", "trigger", Some(owner), span), event, ports }
    }
}
