//! What the names in scripts and properties stand for.

use statewalk_ir::Expr;
use statewalk_model::{EnumerationId, InstanceId, Name, Type};
use statewalk_syntax::Path;

use super::{Carried, Mode, Problem, Scope};
use crate::context::Lowering;
use crate::directory::{Entry, Miss, Named};
use crate::messages::Message;
use crate::rules;
use crate::values::{Cell, Shape, Ty, Value};

pub const SIMULATION_TIME: &str = "the simulation's clock is read, and its value is not followed";

pub enum Resolved {
    Cell(Cell),
    Value(Value),
    /// A part with no instance, or several.
    Parts(String),
}

impl Resolved {
    pub fn read(self) -> Result<Value, Problem> {
        match self {
            Resolved::Cell(cell) => cell.read(),
            Resolved::Value(value) => Ok(value),
            Resolved::Parts(name) => {
                Err(Problem::unknowable(format!("{name} does not stand for exactly one part")))
            }
        }
    }
}

/// The key of a name that can be a local variable.
pub fn local_key(name: &Name) -> Option<String> {
    match name {
        Name::Written(Path(levels)) if levels.len() == 1 => Some(levels[0].clone()),
        Name::Local(number) => Some(format!("#{number}")),
        _ => None,
    }
}

fn unknown_name(name: impl std::fmt::Display) -> Problem {
    Problem::flaw(rules::UNKNOWN_NAME, format!("{name} names nothing here"))
}

fn literal(enumeration: EnumerationId, index: usize) -> Resolved {
    Resolved::Value(Value::Scalar(Expr::int(index as i64), Ty::Enum(enumeration)))
}

impl Lowering<'_> {
    pub fn resolve(&mut self, scope: &mut Scope, name: &Name) -> Result<Resolved, Problem> {
        let part = scope.part;
        let truth = |expr| Resolved::Value(Value::boolean(expr));
        match name {
            Name::Written(path) if scope.mode == Mode::Property => self.resolve_in_property(part, path),
            Name::Written(path) => self.resolve_written(scope, path),
            Name::Attribute(attribute) => {
                let label = self.model.label(self.model.attributes[*attribute].element);
                let owner = self.owner_below(scope, |this, each| this.attribute(each, *attribute).is_some());
                owner
                    .and_then(|owner| self.attribute(owner, *attribute))
                    .map(Resolved::Cell)
                    .ok_or(unknown_name(label))
            }
            Name::State(vertex) => {
                let owner = self.owner_below(scope, |this, each| this.vertex_active(each, *vertex).is_some());
                let label = self.model.label(self.model.vertices[*vertex].element);
                let missing = Problem::flaw(
                    rules::UNKNOWN_STATE,
                    format!("{} has no state {label}", self.part_name(part)),
                );
                owner.and_then(|owner| self.vertex_active(owner, *vertex)).map(truth).ok_or(missing)
            }
            Name::Literal(enumeration, index) => Ok(literal(*enumeration, *index)),
            Name::Local(_) => {
                let cell = local_key(name).and_then(|key| scope.local(&key).cloned());
                cell.map(Resolved::Cell).ok_or(unknown_name("a local variable"))
            }
            Name::Within(chain, inner) => {
                for &link in chain {
                    match self.instances.of_part(self.model, scope.part, link)[..] {
                        [only] => scope.part = only,
                        _ => {
                            scope.part = part;
                            let label = self.model.label(self.model.parts[link].element);
                            return Err(Problem::flaw(
                                rules::UNKNOWN_NAME,
                                format!("{label} is not one part of this system"),
                            ));
                        }
                    }
                }
                let resolved = self.resolve(scope, inner);
                scope.part = part;
                resolved
            }
            Name::Around(block, inner) => {
                let is_one = |&each: &InstanceId| {
                    self.instances[each].block.is_some_and(|own| self.model.lineage(own).contains(block))
                };
                scope.part = self.instances.ancestry(part).find(is_one).ok_or_else(|| {
                    let label = self.model.label(self.model.blocks[*block].element);
                    Problem::unknowable(format!(
                        "{label} is not around {} in this system",
                        self.part_name(part)
                    ))
                })?;
                let resolved = self.resolve(scope, inner);
                scope.part = part;
                resolved
            }
            Name::Argument { port, signal, index } => {
                let carried = Carried { message: Message::Signal(*signal), ports: vec![*port] };
                self.argument(part, &carried, *index).map(Resolved::Value)
            }
            Name::Present { port, signal } if self.is_lockstep() => Ok(truth(
                self.is_present(part, &Carried { message: Message::Signal(*signal), ports: vec![*port] }),
            )),
            Name::Due(timer) if self.is_lockstep() => Ok(truth(self.timeout_due(part, *timer))),
            Name::Present { .. } | Name::Due(_) => {
                Err(Problem::unknowable("events are combined in a way that only the lockstep reading knows"))
            }
            Name::Send { .. } | Name::SendTo { .. } | Name::SetTimer { .. } => Err(unknown_name("an action")),
        }
    }

    /// The part itself if it has the thing; in a property, otherwise the only part below it that has.
    fn owner_below(&self, scope: &Scope, has: impl Fn(&Self, InstanceId) -> bool) -> Option<InstanceId> {
        if has(self, scope.part) || scope.mode != Mode::Property {
            return Some(scope.part);
        }
        let mut owners =
            self.instances.ids().filter(|&each| self.is_within(each, scope.part) && has(self, each));
        owners.next().filter(|_| owners.next().is_none())
    }

    pub fn is_within(&self, part: InstanceId, outer: InstanceId) -> bool {
        self.instances.ancestry(part).any(|each| each == outer)
    }

    fn resolve_in_property(&self, context: InstanceId, path: &Path) -> Result<Resolved, Problem> {
        let own =
            self.directory.find(&path.0, &|entry| entry.part == context && context != self.instances.root);
        match own.or_else(|_| self.directory.find(&path.0, &|entry| self.is_within(entry.part, context))) {
            Ok(&Entry { named: Named::State(index), .. }) => {
                Ok(Resolved::Value(Value::boolean(self.out.map.states[index].active.clone())))
            }
            Ok(&Entry { named: Named::Value(index), part, .. }) => {
                Ok(Resolved::Cell(self.actors[part].attributes[index].1.clone()))
            }
            Err(Miss::Ambiguous(why)) => Err(Problem::flaw(rules::AMBIGUOUS_NAME, why)),
            Err(Miss::Unknown(why)) => {
                self.literal_named(path, None).unwrap_or(Err(Problem::flaw(rules::UNKNOWN_NAME, why)))
            }
        }
    }

    fn resolve_written(&mut self, scope: &Scope, path: &Path) -> Result<Resolved, Problem> {
        let first = path.0[0].as_str();
        let head = match scope.local(first) {
            Some(cell) => Some(Resolved::Cell(cell.clone())),
            None => self.resolve_head(scope, first)?,
        };
        let global = self.actors[scope.part].globals.iter().find(|(name, _)| name == first);
        let Some(mut resolved) = head.or(global.map(|(_, cell)| Resolved::Cell(cell.clone()))) else {
            return self.literal_named(path, None).unwrap_or_else(|| match first {
                "simtime" => Err(Problem::unknowable(SIMULATION_TIME)),
                "null" | "undefined" => {
                    Err(Problem::unknowable(format!("{first} is not a value that is followed")))
                }
                _ if path.0 == ["Math", "PI"] => {
                    Ok(Resolved::Value(Value::Scalar(Expr::real(std::f64::consts::PI), Ty::Real)))
                }
                _ => Err(unknown_name(path)),
            });
        };
        for level in &path.0[1..] {
            resolved = self.member_of(resolved, level)?.ok_or_else(|| unknown_name(path))?;
        }
        Ok(resolved)
    }

    fn resolve_head(&mut self, scope: &Scope, name: &str) -> Result<Option<Resolved>, Problem> {
        if matches!(name, "this" | "self" | "$context$" | "_context_") {
            return Ok(Some(Resolved::Value(Value::Object(scope.part))));
        }
        let own = self.member(Value::Object(scope.part), name);
        let Some(carried) = &scope.carried else { return Ok(own) };
        let signal = self.message_name(carried.message);
        let field =
            self.fields(carried.message).iter().position(|&(field, _)| self.model.name(field) == name);
        match (own, field) {
            (Some(_), Some(_)) => {
                let message =
                    format!("{name} could be the part's own (this.{name}) or the signal's ({signal}.{name})");
                Err(Problem::flaw(rules::AMBIGUOUS_NAME, message))
            }
            (None, Some(index)) => Ok(Some(Resolved::Value(self.argument(scope.part, carried, index)?))),
            (None, None) if name == signal || matches!(name, "$signal$" | "signal" | "event") => {
                Ok(Some(Resolved::Value(self.carried_value(scope.part, carried))))
            }
            (own, None) => Ok(own),
        }
    }

    /// A signal's attribute can be assigned if a variable holds the signal.
    pub fn member_of(&self, owner: Resolved, name: &str) -> Result<Option<Resolved>, Problem> {
        match owner {
            Resolved::Cell(Cell { shape: Shape::Message(message, fields), .. }) => {
                let index =
                    self.fields(message).iter().position(|&(field, _)| self.model.name(field) == name);
                Ok(index.map(|index| Resolved::Cell(fields[index].clone())))
            }
            owner => Ok(self.member(owner.read()?, name)),
        }
    }

    fn member(&self, owner: Value, name: &str) -> Option<Resolved> {
        match owner {
            Value::Object(part) => self.attribute_named(part, name).map(Resolved::Cell).or_else(|| {
                let own =
                    self.instances[part].block.map(|block| self.model.parts_of(block)).unwrap_or_default();
                let named =
                    own.into_iter().find(|&each| self.model.name(self.model.parts[each].element) == name);
                let found = named.map(|named| self.instances.of_part(self.model, part, named))?;
                Some(match found[..] {
                    [only] => Resolved::Value(Value::Object(only)),
                    _ => Resolved::Parts(name.to_owned()),
                })
            }),
            Value::Message(message, mut fields) => {
                let index =
                    self.fields(message).iter().position(|&(field, _)| self.model.name(field) == name)?;
                Some(Resolved::Value(fields.swap_remove(index)))
            }
            Value::Scalar(_, Ty::Enum(_)) if name == "name" => Some(Resolved::Value(owner)),
            _ => None,
        }
    }

    /// An enumeration literal, with or without its type. `expected` settles a bare name that several have.
    pub fn literal_named(
        &self,
        path: &Path,
        expected: Option<EnumerationId>,
    ) -> Option<Result<Resolved, Problem>> {
        let model = self.model;
        let (name, outer) = path.0.split_last()?;
        let mut found: Vec<(EnumerationId, usize)> = Vec::new();
        for (id, enumeration) in model.enumerations.iter() {
            if outer.last().is_none_or(|ty| ty == model.name(enumeration.element))
                && expected.is_none_or(|only| only == id)
            {
                found.extend(
                    enumeration
                        .literals
                        .iter()
                        .position(|&each| model.name(each) == name)
                        .map(|index| (id, index)),
                );
            }
        }
        if found.len() > 1 {
            let is_used = |id| {
                self.actors
                    .values()
                    .flat_map(|actor| &actor.attributes)
                    .any(|(each, _)| model.attributes[*each].ty == Type::Enumeration(id))
            };
            let used: Vec<_> = found.iter().copied().filter(|&(id, _)| is_used(id)).collect();
            found = if used.is_empty() { found } else { used };
        }
        match found[..] {
            [] => None,
            [(enumeration, index)] => Some(Ok(literal(enumeration, index))),
            _ => Some(Err(Problem::flaw(
                rules::AMBIGUOUS_NAME,
                format!("{path} is a literal of several enumerations"),
            ))),
        }
    }

    /// One argument of the message being handled.
    pub fn argument(&mut self, part: InstanceId, carried: &Carried, index: usize) -> Result<Value, Problem> {
        let field = *self.fields(carried.message).get(index).ok_or_else(|| unknown_name("an argument"))?;
        match self.is_lockstep() {
            true => self.raised_argument(part, carried, field),
            false => self.dispatched_argument(part, field).read(),
        }
    }

    pub fn carried_value(&mut self, part: InstanceId, carried: &Carried) -> Value {
        let count = self.fields(carried.message).len();
        let fields =
            (0..count).map(|index| self.argument(part, carried, index).unwrap_or(Value::Null)).collect();
        Value::Message(carried.message, fields)
    }
}
