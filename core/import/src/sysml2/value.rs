//! Expressions and initial values.

use statewalk_model::{Duration, Expr, Name, Source};
use statewalk_syntax::{BinaryOp, MAX_DEPTH, Path as Written};

use super::chain::{Bound, Context};
use super::tree::*;
use super::{Read, Reader, units};

const SECOND: i64 = 1_000_000;

fn depth(value: &Expr) -> usize {
    1 + match value {
        Expr::Unary(_, operand) => depth(operand),
        Expr::Binary(_, left, right) => depth(left).max(depth(right)),
        Expr::Conditional(test, then, otherwise) => depth(test).max(depth(then)).max(depth(otherwise)),
        Expr::Call(_, arguments) => arguments.iter().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

pub fn written(levels: &[&str]) -> Name {
    Name::Written(Written(levels.iter().map(|&level| level.to_owned()).collect()))
}

impl<'a> Reader<'a> {
    pub(super) fn value(&mut self, context: &mut Context, scope: DeclId, phrase: &'a Phrase) -> Read<Expr> {
        self.term(context, scope, &phrase.term, phrase.span)
    }

    pub(super) fn value_source(
        &mut self,
        context: &mut Context,
        scope: DeclId,
        phrase: &'a Phrase,
    ) -> Source<Expr> {
        let value = self.value(context, scope, phrase);
        self.source(phrase.span, value)
    }

    /// A time without a unit is in seconds, as every quantity of time is.
    pub(super) fn duration(
        &mut self,
        context: &mut Context,
        scope: DeclId,
        phrase: &'a Phrase,
    ) -> Source<Duration> {
        let (amount, unit) = match &phrase.term {
            Term::Call(Head::Unit(unit), amount) => {
                let micros = units::micros(&unit.text);
                let complaint = || format!("`{}` is not a unit of time: us, ms, s, min, h or d", unit.text);
                (&amount[0], micros.ok_or_else(|| self.mistake(unit.span, complaint())))
            }
            term => (term, Ok(SECOND)),
        };
        let amount = self.term(context, scope, amount, phrase.span);
        let duration = unit.and_then(|unit| Ok(Duration { amount: amount?, unit_micros: Some(unit) }));
        self.source(phrase.span, duration)
    }

    pub(super) fn initial_value(&mut self, context: &mut Context, id: DeclId) -> Option<Source<Expr>> {
        let decl = self.decl(id);
        if decl.members.iter().any(|&member| self.decl(member).value.is_some()) {
            let reason = self.unsupported(id, decl.span, "a value for part of an attribute");
            return Some(self.source(decl.span, Err(reason)));
        }
        let span = decl.value.as_ref()?.span;
        let value = self.own_value(context, id);
        Some(self.source(span, value))
    }

    pub(super) fn term(
        &mut self,
        context: &mut Context,
        scope: DeclId,
        term: &'a Term,
        span: Span,
    ) -> Read<Expr> {
        self.copying(span, |this| {
            let mut inner = |term: &'a Term| this.term(context, scope, term, span);
            Ok(match term {
                Term::Bool(value) => Expr::Bool(*value),
                Term::Int(value) => Expr::Int(*value),
                Term::Real(value) => Expr::Real(*value),
                Term::Text(text) => Expr::Text(text.clone()),
                Term::Unary(op, operand) => Expr::unary(*op, inner(operand)?),
                // Both sides are read before either fails, so that each mistake is found.
                Term::Binary(op, left, right) => {
                    let (left, right) = (inner(left), inner(right));
                    Expr::binary(*op, left?, right?)
                }
                Term::Conditional(test, then, otherwise) => {
                    let (test, then, otherwise) = (inner(test), inner(then), inner(otherwise));
                    Expr::Conditional(test?.into(), then?.into(), otherwise?.into())
                }
                Term::Name(Head::Name(path)) => this.named_value(context, scope, path)?,
                Term::Call(Head::Name(path), arguments) => this.call(context, scope, path, arguments)?,
                Term::Call(Head::Unit(unit), amount) => {
                    let amount = inner(&amount[0])?;
                    this.quantity(scope, amount, unit)?
                }
                Term::Call(Head::Power(at), operands) => match (inner(&operands[0])?, &operands[1]) {
                    (base, &Term::Int(power @ 1..=16)) => {
                        let multiply = |product, _| {
                            Read::Ok(Expr::binary(BinaryOp::Multiply, product, this.copy(&base, span)?))
                        };
                        (1..power).try_fold(base.clone(), multiply)?
                    }
                    _ => return Err(this.unsupported(scope, *at, "an exponent other than 1 to 16")),
                },
                Term::Name(Head::Unsupported(what, at)) => return Err(this.unsupported(scope, *at, what)),
                Term::Name(_) | Term::Call(..) => {
                    return Err(this.unsupported(scope, span, "this expression"));
                }
            })
        })
    }

    /// Another copy of a value, within the limits on size and depth.
    fn copy(&mut self, value: &Expr, span: Span) -> Read<Expr> {
        value.walk(&mut |_| self.fuel = self.fuel.saturating_sub(1));
        if self.depth + depth(value) > MAX_DEPTH {
            return Err(self
                .mistake(span, format!("this is more than {MAX_DEPTH} operators deep, which is the limit")));
        }
        self.copying(span, |_| Ok(value.clone()))
    }

    fn quantity(&mut self, scope: DeclId, amount: Expr, unit: &'a Word) -> Read<Expr> {
        let ratio = units::ratio(&unit.text);
        if units::micros(&unit.text).is_none() {
            let (first, converts) = *self.survey.unit.get_or_insert((&unit.text, ratio.is_some()));
            if first != unit.text && !(converts && ratio.is_some()) {
                return Err(self.unsupported(
                    scope,
                    unit.span,
                    &format!("`{}` in a model that also uses `{first}`", unit.text),
                ));
            }
        }
        let (multiplier, divisor) = ratio.unwrap_or((1.0, 1.0));
        let scaled = |amount, op, factor| {
            if factor == 1.0 { amount } else { Expr::binary(op, amount, Expr::Real(factor)) }
        };
        Ok(match amount {
            amount if multiplier == divisor => amount,
            Expr::Int(amount) => Expr::Real(amount as f64 * multiplier / divisor),
            Expr::Real(amount) => Expr::Real(amount * multiplier / divisor),
            amount => scaled(scaled(amount, BinaryOp::Multiply, multiplier), BinaryOp::Divide, divisor),
        })
    }

    pub(super) fn named_value(&mut self, context: &mut Context, scope: DeclId, path: &Path) -> Read<Expr> {
        let (chain, span) = (self.chain(context, scope, path)?, path.span());
        for (position, &link) in chain.iter().enumerate() {
            match (context.binding(link), &chain[position + 1..]) {
                (Some(Bound::Value(value)), []) => return self.copy(value, span),
                (Some(Bound::Fields(fields)), &[field]) => {
                    let aliases = self.aliases(field);
                    if let Some((_, value)) = fields.iter().find(|(each, _)| aliases.contains(each)) {
                        return Ok(value.clone());
                    }
                }
                _ => {}
            }
        }
        if let Some(&(enumeration, index)) = chain.last().and_then(|last| self.made.literals.get(last)) {
            return Ok(Expr::Name(Name::Literal(enumeration, index)));
        }
        let located = self.locate(context, &chain)?;
        let &[id] = &located.rest[..] else {
            return Err(self.unsupported(scope, span, &format!("`{}` as a value", self.text(span))));
        };
        let decl = self.decl(id);
        let is_redefined = self.survey.redefined.contains(decl.label());
        let formula =
            self.aliases(id).into_iter().find_map(|each| Some((each, self.decl(each).value.as_ref()?)));
        if let Some(&attribute) = self.made.attributes.get(&id) {
            return Ok(Expr::Name(located.name(Name::Attribute(attribute))));
        }
        let mut inner = if located.is_own() { context.clone() } else { Context::new(located.holder) };
        let is_steady = !self.survey.assigned.contains(decl.label()) || decl.direction.is_some();
        let in_part = self.made.blocks.contains_key(&self.owner(id));
        let value = match formula {
            _ if matches!(self.kind(id), Kind::Constraint | Kind::Calculation) => {
                self.result(&mut inner, id, Vec::new(), span)?
            }
            Some((holder, _)) if is_steady && !(in_part && is_redefined) => {
                self.own_value(&mut inner, holder)?
            }
            _ => return Err(self.unsupported(scope, span, &format!("`{}` as a value", self.text(span)))),
        };
        Ok(value
            .map_names(&mut |name| if matches!(name, Name::Written(_)) { name } else { located.name(name) }))
    }

    /// The value of a constraint or a calculation.
    pub(super) fn result(
        &mut self,
        context: &mut Context,
        id: DeclId,
        bound: Vec<(DeclId, Bound)>,
        span: Span,
    ) -> Read<Expr> {
        let members = self.all_members(id);
        let returned = members.iter().rev().filter(|&&each| self.decl(each).role == Role::Return);
        let returned =
            returned.filter_map(|&each| Some((self.owner(each), self.decl(each).value.as_ref()?))).next();
        let result =
            self.lineage(id).into_iter().find_map(|each| Some((each, self.decl(each).result.as_ref()?)));
        let acts =
            members.iter().any(|&each| matches!(self.decl(each).kind, Kind::Action | Kind::Transition));
        let Some((scope, result)) = result.or(returned).filter(|_| !acts) else {
            return Err(self.unsupported(id, span, "a constraint or calculation that is not one expression"));
        };
        if context.frames.contains(&id) {
            return Err(self.unsupported(id, span, "a calculation that uses itself"));
        }
        let mut inner = context.clone();
        inner.frames.push(id);
        inner.bound.extend(bound);
        self.value(&mut inner, scope, result)
    }

    /// The value for each parameter, from arguments by position or by name.
    pub(super) fn arguments(
        &mut self,
        context: &mut Context,
        scope: DeclId,
        path: &Path,
        parameters: &[DeclId],
        arguments: &'a [Term],
    ) -> Read<Vec<Option<Expr>>> {
        let mut values = vec![None; parameters.len()];
        let callee = &path.last().text;
        for (position, argument) in arguments.iter().enumerate() {
            let (position, value) = match argument {
                Term::Call(Head::Argument(name), value) => {
                    let position = parameters.iter().position(|&each| self.decl(each).label() == name.text);
                    let complaint = || format!("`{callee}` has nothing called `{}`", name.text);
                    (position.ok_or_else(|| self.mistake(name.span, complaint()))?, &value[0])
                }
                value => (position, value),
            };
            if position >= values.len() {
                return Err(self
                    .mistake(path.span(), format!("too many arguments: `{callee}` takes {}", values.len())));
            }
            values[position] = Some(self.term(context, scope, value, path.span())?);
        }
        Ok(values)
    }

    fn call(
        &mut self,
        context: &mut Context,
        scope: DeclId,
        path: &Path,
        arguments: &'a [Term],
    ) -> Read<Expr> {
        let (name, span) = (path.last().text.as_str(), path.span());
        let is_declared = self.lookup(scope, &path.0[0].text, None).is_some();
        let is_standard =
            matches!(name, "sqrt" | "sin" | "cos" | "tan" | "sum" | "size" | "isEmpty" | "notEmpty");
        match (name, arguments) {
            ("isStateActive", [Term::Name(Head::Name(state))]) => {
                return self.is_active(context, scope, state);
            }
            ("isStateActive", _) => {
                return Err(self.mistake(span, "`isStateActive` takes one state".to_owned()));
            }
            ("eventually" | "mustAlways" | "EF" | "AG", _) => {
                return Err(self.unsupported(scope, span, &format!("`{name}` inside another expression")));
            }
            ("abs" | "min" | "max" | "floor" | "round", _) if !is_declared => {
                let values = arguments.iter().map(|argument| self.term(context, scope, argument, span));
                return Ok(Expr::Call(written(&["Math", name]), values.collect::<Read<_>>()?));
            }
            _ if !is_declared && (is_standard || self.may_import(scope, name, true) == Some(true)) => {
                return Err(self.unsupported(scope, span, &format!("the function `{name}`")));
            }
            _ => {}
        }
        let chain = self.chain(context, scope, path)?;
        let callee = match chain[..] {
            [only] if matches!(self.kind(only), Kind::Calculation | Kind::Constraint) => only,
            _ => return Err(self.unsupported(scope, span, &format!("`{name}(…)` as a value"))),
        };
        let mut parameters = self.all_members(callee);
        parameters.retain(|&each| self.decl(each).direction == Some(statewalk_model::Direction::In));
        let values = self.arguments(context, scope, path, &parameters, arguments)?;
        let bound =
            parameters.into_iter().zip(values).filter_map(|(id, value)| Some((id, Bound::Value(value?))));
        self.result(context, callee, bound.collect(), span)
    }
}
