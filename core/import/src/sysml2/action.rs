//! Actions that run from start to end without waiting, as scripts.

use statewalk_model::*;
use statewalk_syntax::UnaryOp;

use super::chain::{Bound, Context};
use super::tree::{DeclId, Detail, Head, Kind, Path, Phrase, Term};
use super::value::written;
use super::{Read, Reader};

impl<'a> Reader<'a> {
    pub(super) fn behavior(&mut self, context: &mut Context, id: DeclId, owner: ElementId) -> BehaviorId {
        let decl = self.decl(id);
        let element = self.add_element(decl.label(), "action", Some(owner), decl.span);
        let body = match self.is_script(context, id) {
            Ok(true) => match self.script(context, id) {
                Ok(script) if script.is_empty() => Body::Empty,
                script => Body::Script(self.script_source(id, script)),
            },
            Ok(false) => self.activity(context, id, element).map_or_else(Body::Unknown, Body::Activity),
            Err(reason) => Body::Unknown(reason),
        };
        self.model.behaviors.alloc(Behavior { element, parameters: Vec::new(), body })
    }

    pub(super) fn script_source(&self, id: DeclId, script: Read<Script>) -> Source<Script> {
        let mut source = self.source(self.decl(id).whole, script);
        let words = ["entry ", "exit ", "do ", "then "]
            .iter()
            .fold(source.text.as_str(), |text, word| text.strip_prefix(word).unwrap_or(text));
        source.text = words.trim_end_matches(';').to_owned();
        source
    }

    /// The action that runs for this one, which differs if it performs one that the part redefines.
    pub(super) fn performed(&mut self, context: &Context, id: DeclId) -> DeclId {
        let decl = self.decl(id);
        let target = self
            .heritage(id)
            .generals
            .first()
            .copied()
            .filter(|_| decl.referenced.is_some() && decl.members.is_empty());
        target
            .filter(|&target| self.kind(target) == Kind::Action)
            .map_or(id, |target| self.effective(context, target))
    }

    /// The declaration that gives an action its notation, such as `send`.
    pub(super) fn notation(&mut self, id: DeclId) -> Option<DeclId> {
        self.lineage(id).into_iter().find(|&each| !matches!(self.decl(each).detail, Detail::None))
    }

    /// The actions in an action, and the successions between them.
    pub(super) fn steps(&mut self, id: DeclId) -> Vec<DeclId> {
        let mut members = self.all_members(id);
        members.retain(|&each| {
            matches!(self.kind(each), Kind::Action | Kind::Transition) && !self.decl(each).is_definition
        });
        members
    }

    /// The actions, if they run one after another as written: each follows a `then`, or none does.
    pub(super) fn in_a_row(&mut self, id: DeclId) -> Option<Vec<DeclId>> {
        let mut steps = self.steps(id);
        steps.pop_if(|&mut last| match &self.decl(last).detail {
            Detail::Transition(end) => {
                end.source.is_none() && end.guard.is_none() && !end.is_else && end.target.is("done")
            }
            _ => false,
        });
        if steps
            .first()
            .is_some_and(|&first| matches!(&self.decl(first).detail, Detail::First(path) if path.is("start")))
        {
            steps.remove(0);
        }
        let decls = || steps.iter().map(|&each| self.decl(each));
        let is_plain =
            decls().all(|step| step.kind != Kind::Transition && !matches!(step.detail, Detail::Control(_)));
        let is_even = decls().skip(1).all(|step| step.follows) || decls().all(|step| !step.follows);
        (is_plain && is_even).then_some(steps)
    }

    pub(super) fn is_script(&mut self, context: &Context, id: DeclId) -> Read<bool> {
        self.copying(self.decl(id).span, |this| {
            let id = this.performed(context, id);
            let inner = match this.notation(id).map(|each| &this.decl(each).detail) {
                Some(Detail::Accept(_) | Detail::Control(_)) => None,
                Some(Detail::If(_, then, otherwise)) => Some([*then].into_iter().chain(*otherwise).collect()),
                Some(Detail::Loop { body, .. }) => Some(vec![*body]),
                _ => this.in_a_row(id),
            };
            let Some(inner) = inner else { return Ok(false) };
            inner.into_iter().try_fold(true, |all, each| Ok(all && this.is_script(context, each)?))
        })
    }

    pub(super) fn script(&mut self, context: &mut Context, id: DeclId) -> Read<Script> {
        let (frames, bound) = (context.frames.len(), context.bound.len());
        let script = self.copying(self.decl(id).span, |this| {
            let id = this.performed(context, id);
            let start = this.enter_action(context, id, None);
            let rest: Vec<Read<Script>> = match this.notation(id) {
                Some(notation) => vec![this.statement(context, notation)],
                None => this
                    .steps(id)
                    .into_iter()
                    .filter(|&each| this.decls[each].kind != Kind::Transition)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .map(|each| this.script(context, each))
                    .collect(),
            };
            Ok([start].into_iter().chain(rest).collect::<Read<Vec<Script>>>()?.concat())
        });
        context.frames.truncate(frames);
        context.bound.truncate(bound);
        script
    }

    /// Binds an action's parameters and attributes, and gives the statements that set them. With a
    /// `keeper`, they are attributes of the machine, and so outlast a wait.
    pub(super) fn enter_action(
        &mut self,
        context: &mut Context,
        id: DeclId,
        keeper: Option<ElementId>,
    ) -> Read<Script> {
        if let Some(gap) = self.gap(id) {
            return Err(gap);
        }
        let decl = self.decl(id);
        if let Some(path) = decl.referenced.as_ref().filter(|path| path.0.len() > 1) {
            let chain = self.chain(context, self.owner(id), path)?;
            if !self.locate(context, &chain)?.is_own() {
                return Err(self.unsupported(id, path.span(), "performing an action of another part"));
            }
        }
        if self.lineage(id).into_iter().any(|each| self.kind(each) != Kind::Action) {
            return Err(self.unsupported(id, decl.span, "performing something other than an action"));
        }
        if let Some(value) = &decl.value {
            return Err(self.unsupported(id, value.span, "an action's value"));
        }
        context.frames.push(id);
        let mut script = Script::new();
        for member in self.all_members(id) {
            let (written, aliases) = (self.decl(member), self.aliases(member));
            let valued = aliases.iter().copied().find(|&each| self.decl(each).value.is_some());
            let direction = aliases.iter().find_map(|&each| self.decl(each).direction);
            match self.kind(member) {
                _ if written.is_definition => {}
                Kind::Attribute | Kind::Enumeration
                    if direction.is_none_or(|way| way == Direction::In) || valued.is_none() =>
                {
                    if valued.is_none() && direction.is_some_and(|way| way != Direction::Out)
                        || direction.is_none() && self.is_derived(member)
                    {
                        continue;
                    }
                    let value = match valued {
                        Some(valued) => self.own_value(context, valued)?,
                        None => self.zero(member),
                    };
                    let name = self.add_local(context, member, keeper);
                    context.bound.push((member, Bound::Value(Expr::Name(name.clone()))));
                    script.push(if keeper.is_some() {
                        Statement::Assign(name, value)
                    } else {
                        Statement::Declare(name, Some(value))
                    });
                }
                Kind::Attribute | Kind::Enumeration => {
                    return Err(self.unsupported(member, written.span, "a bound output"));
                }
                Kind::Connection | Kind::Other(_) | Kind::State | Kind::Constraint => {
                    return Err(self.unsupported(member, written.span, "this, inside an action,"));
                }
                _ => {}
            }
        }
        Ok(script)
    }

    fn add_local(&mut self, context: &mut Context, id: DeclId, keeper: Option<ElementId>) -> Name {
        let Some(keeper) = keeper else {
            context.locals += 1;
            return Name::Local(context.locals);
        };
        self.keep(context, id, self.decl(id).label(), keeper)
    }

    pub(super) fn keep(&mut self, context: &mut Context, id: DeclId, name: &str, keeper: ElementId) -> Name {
        let element = self.add_element(name, "attribute", Some(keeper), self.decl(id).span);
        let attribute = self.add_attribute(id, element);
        let zero = self.zero(id);
        let text = crate::render::expression(self.model, &zero);
        self.model.attributes[attribute].default = Some(Source { text, parsed: Ok(zero) });
        self.model.attributes[attribute].read_only = false;
        context.kept.push(attribute);
        Name::Attribute(attribute)
    }

    fn zero(&mut self, id: DeclId) -> Expr {
        match self.type_of(id) {
            Type::Boolean => Expr::Bool(false),
            Type::Text => Expr::Text(String::new()),
            Type::Enumeration(enumeration) => Expr::Name(Name::Literal(enumeration, 0)),
            _ => Expr::Int(0),
        }
    }

    fn statement(&mut self, context: &mut Context, id: DeclId) -> Read<Script> {
        let decl = self.decl(id);
        Ok(match &decl.detail {
            Detail::Assign(target, value) => {
                let (place, value) = (self.assigned(context, id, target), self.value(context, id, value));
                vec![Statement::Assign(place?, value?)]
            }
            Detail::Send { payload, via, to } => {
                vec![Statement::Evaluate(self.send(context, id, payload, via.as_ref(), to.as_ref())?)]
            }
            Detail::If(condition, then, otherwise) => {
                let (condition, then) = (self.value(context, id, condition), self.script(context, *then));
                let otherwise = otherwise.map(|otherwise| self.script(context, otherwise)).transpose();
                vec![Statement::If(condition?, then?, otherwise?.unwrap_or_default())]
            }
            Detail::Loop { condition, body, until } => {
                let condition =
                    condition.as_ref().map_or(Ok(Expr::Bool(true)), |each| self.value(context, id, each))?;
                let mut body = self.script(context, *body)?;
                let Some(until) = until else { return Ok(vec![Statement::While(condition, body)]) };
                let goes_on = self.add_local(context, id, None);
                body.push(Statement::Assign(
                    goes_on.clone(),
                    Expr::unary(UnaryOp::Not, self.value(context, id, until)?),
                ));
                let test =
                    Expr::binary(statewalk_syntax::BinaryOp::And, Expr::Name(goes_on.clone()), condition);
                vec![Statement::Declare(goes_on, Some(Expr::Bool(true))), Statement::While(test, body)]
            }
            Detail::Unsupported(what) => return Err(self.unsupported(id, decl.span, what)),
            _ => return Err(self.unsupported(id, decl.span, "this action")),
        })
    }

    fn assigned(&mut self, context: &mut Context, scope: DeclId, target: &Path) -> Read<Name> {
        let chain = self.chain(context, scope, target)?;
        if let Some(Bound::Value(Expr::Name(name))) = chain.last().and_then(|&last| context.binding(last)) {
            return Ok(name.clone());
        }
        let located = self.locate(context, &chain)?;
        match located.rest[..] {
            [only] if self.made.attributes.contains_key(&only) => {
                Ok(located.name(Name::Attribute(self.made.attributes[&only])))
            }
            _ => Err(self.unsupported(
                scope,
                target.span(),
                "an assignment to anything but an attribute of a part, a machine or an action",
            )),
        }
    }

    /// The attributes of an item, in the order of its arguments.
    pub(super) fn fields(&mut self, item: DeclId) -> Vec<DeclId> {
        let lineage =
            self.item_definition(item).map(|definition| self.lineage(definition)).unwrap_or_default();
        let members = lineage.iter().rev().flat_map(|&each| &self.decls[each].members);
        members.copied().filter(|each| self.made.attributes.contains_key(each)).collect()
    }

    pub(super) fn signal_named(&mut self, scope: DeclId, path: &Path) -> Read<DeclId> {
        let complaint =
            || format!("`{}` is not an item definition or an attribute definition", path.last().text);
        if super::names::scalar_type(&path.last().text).is_some()
            && self.lookup(scope, &path.0[0].text, None).is_none()
        {
            return Err(self.unsupported(
                scope,
                path.span(),
                "a plain value as a message (wrap it in an `item def`)",
            ));
        }
        let named = self.resolve(scope, path)?.pop().unwrap_or(scope);
        match self.item_definition(named) {
            Some(definition) => Ok(definition),
            None if matches!(self.kind(named), Kind::Port | Kind::State | Kind::Package) => {
                Err(self.mistake(path.span(), complaint()))
            }
            None => Err(self.unsupported(scope, path.span(), "a message that is not of an item definition")),
        }
    }

    pub(super) fn own_port(&mut self, context: &Context, scope: DeclId, path: &Path) -> Read<PortId> {
        let chain = self.chain(context, scope, path)?;
        let located = self.locate(context, &chain)?;
        match located.rest[..] {
            [only] if located.is_own() && self.made.ports.contains_key(&only) => Ok(self.made.ports[&only]),
            _ => Err(self.unsupported(scope, path.span(), "`via` anything but one of the part's own ports")),
        }
    }

    fn send(
        &mut self,
        context: &mut Context,
        id: DeclId,
        payload: &'a Phrase,
        via: Option<&Path>,
        to: Option<&Path>,
    ) -> Read<Expr> {
        let message = self.message(context, id, payload);
        let port = via.map(|via| self.own_port(context, id, via)).transpose();
        let ((signal, arguments), port) = (message?, port?);
        let name = match (port, to) {
            (Some(port), None) => Name::Send { port, signal },
            (None, Some(to)) => {
                let chain = self.chain(context, id, to)?;
                let located = self.locate(context, &chain)?;
                let port = located.rest.first().and_then(|port| self.made.ports.get(port)).copied();
                match (port, located.rest.len()) {
                    (Some(port), 1) if located.is_own() => Name::Send { port, signal },
                    (Some(_), 1) | (_, 0) => {
                        Name::SendTo { part: located.name(written(&["this"])).into(), port, signal }
                    }
                    _ => {
                        return Err(self.unsupported(
                            id,
                            to.span(),
                            "a receiver that is neither a part nor a port",
                        ));
                    }
                }
            }
            _ => {
                return Err(self.unsupported(
                    id,
                    self.decl(id).span,
                    "a send without exactly one of `via` and `to`",
                ));
            }
        };
        Ok(Expr::Call(name, arguments))
    }

    fn message(
        &mut self,
        context: &mut Context,
        id: DeclId,
        payload: &'a Phrase,
    ) -> Read<(SignalId, Vec<Expr>)> {
        let (path, arguments) = match &payload.term {
            Term::Call(Head::Name(path), arguments) => (path, &arguments[..]),
            Term::Name(Head::Name(path)) => (path, &[][..]),
            _ => {
                return Err(self.unsupported(
                    id,
                    payload.span,
                    "a plain value as a message (wrap it in an `item def`)",
                ));
            }
        };
        let definition = self.signal_named(id, path)?;
        let (signal, fields) = (self.made.signals[&definition], self.fields(definition));
        let named = self.resolve(id, path)?.pop().unwrap_or(id);
        if named != definition {
            let has_kinds = self.model.signals.values().any(|each| each.generals.contains(&signal));
            return match context.binding(named) {
                Some(Bound::Fields(values)) if !has_kinds => {
                    Ok((signal, values.iter().map(|(_, value)| value.clone()).collect()))
                }
                _ if fields.is_empty() && !has_kinds => Ok((signal, Vec::new())),
                _ => Err(self.unsupported(
                    id,
                    payload.span,
                    "sending on an item that is stored, or whose kind varies,",
                )),
            };
        }
        let given = self.arguments(context, id, path, &fields, arguments)?;
        let mut values = Vec::new();
        for (field, given) in fields.into_iter().zip(given) {
            let nearest = self.member(definition, self.decl(field).label()).unwrap_or(field);
            let valued = self.aliases(nearest).into_iter().find(|&each| self.decl(each).value.is_some());
            values.push(match (given, valued) {
                (Some(given), _) => given,
                (None, Some(valued)) if self.is_literal(valued) => self.own_value(context, valued)?,
                (None, Some(_)) => {
                    return Err(self.unsupported(
                        id,
                        payload.span,
                        "leaving out an argument whose default is computed",
                    ));
                }
                (None, None) => self.zero(field),
            });
        }
        Ok((signal, values))
    }

    /// Whether a value reads no other attribute of its item.
    fn is_literal(&mut self, id: DeclId) -> bool {
        let mut heads = Vec::new();
        self.decl(id).value.iter().for_each(|value| {
            value.term.walk(&mut |term| {
                if let Term::Name(Head::Name(path)) = term {
                    heads.push(&path.0[0].text);
                }
            });
        });
        heads.into_iter().all(|head| self.member(self.owner(id), head).is_none())
    }

    /// The value that a declaration gives itself. In `in x = x`, the second is the one outside.
    pub(super) fn own_value(&mut self, context: &mut Context, id: DeclId) -> Read<Expr> {
        let (decl, owner) = (self.decl(id), self.owner(id));
        let Some(value) = &decl.value else { return Ok(self.zero(id)) };
        let is_namesake = value.path().is_some_and(|path| path.is(decl.label()));
        self.value(context, if is_namesake { self.owner(owner) } else { owner }, value)
    }
}
