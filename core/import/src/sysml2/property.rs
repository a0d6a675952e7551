//! Verification cases, requirements and assertions, as the model's own properties.

use rustc_hash::FxHashSet;
use statewalk_model::{BlockId, Expr, Name, Requirement, Source, closure};
use statewalk_syntax::{BinaryOp, Property, UnaryOp};

use super::chain::Context;
use super::tree::{DeclId, Detail, Head, Kind, Role, Term};
use super::{Read, Reader};
use crate::record::{UNSUPPORTED, fold};

/// A constraint that a case requires, and its reading.
type Claim = (DeclId, Read<Property<Name>>);

impl Reader<'_> {
    pub(super) fn properties(&mut self) {
        let ids = self.ids();
        let used: FxHashSet<DeclId> = ids.iter().flat_map(|&id| self.heritage(id).generals.clone()).collect();
        let mut subjects = Vec::new();
        for id in ids {
            let (decl, owner) = (self.decl(id), self.owner(id));
            let in_part = self.kind(owner) == Kind::Part && self.made.blocks.contains_key(&owner);
            let stands_alone = (in_part || self.in_package(id)) && !used.contains(&id);
            match (decl.kind, decl.role) {
                (Kind::Constraint, Role::Assert) if in_part => {
                    let claim = self.claim(&mut Context::new(owner), id, &[]);
                    self.add_requirements(id, Some(owner), vec![(id, claim)]);
                }
                (Kind::Constraint, Role::Assert) if self.kind(owner) != Kind::State => {
                    self.unsupported(id, decl.span, "an assertion outside a part or a state");
                }
                (Kind::Verification | Kind::Requirement, _) if stands_alone => {
                    let subject = self.case(id, in_part.then_some(owner));
                    subjects.extend(subject.filter(|_| decl.kind == Kind::Verification));
                }
                _ => {}
            }
        }
        self.aim_at(subjects);
    }

    /// The subjects that are not inside another are what is run.
    fn aim_at(&mut self, subjects: Vec<BlockId>) {
        let model = &*self.model;
        let inner = |block: BlockId| {
            let parts = model.blocks[block].parts.iter().filter(|&&part| model.parts[part].composite);
            parts
                .filter_map(|&part| model.parts[part].block)
                .chain(model.blocks[block].generals.iter().copied())
        };
        let below = |block: Option<BlockId>| -> Vec<Option<BlockId>> {
            block
                .map_or(subjects.clone(), |block| vec![block])
                .into_iter()
                .flat_map(inner)
                .map(Some)
                .collect()
        };
        let mut passed: FxHashSet<BlockId> = closure(None, below).into_iter().flatten().collect();
        self.model.targets.extend(subjects.into_iter().filter(|&subject| passed.insert(subject)));
    }

    /// Adds what a case or a requirement requires, and gives the block that it is about.
    fn case(&mut self, id: DeclId, holder: Option<DeclId>) -> Option<BlockId> {
        let decl = self.decl(id);
        let context = self.subject_of(id, holder);
        let mut claims = Vec::new();
        let outcome = self.claims(context.as_ref(), id, Vec::new(), &mut claims);
        claims.extend(outcome.err().map(|reason| (id, Err(reason))));
        if claims.is_empty() && (decl.kind == Kind::Verification || decl.role == Role::Satisfy) {
            let reason = "this requires no constraint with an expression, so nothing is checked";
            self.report(UNSUPPORTED, id, decl.span, reason.to_owned());
        }
        if let Some(&step) = self.steps(id).first() {
            self.unsupported(id, self.decl(step).span, "a test procedure (every run is checked instead)");
        }
        let block = context.map(|context| context.block);
        self.add_requirements(id, block, claims);
        block.and_then(|block| self.block_of(block))
    }

    fn subject_of(&mut self, id: DeclId, holder: Option<DeclId>) -> Option<Context> {
        let mut subjects = self.all_members(id);
        subjects.retain(|&each| self.kind(each) == Kind::Subject);
        let subject = subjects.pop();
        let given = match &self.decl(id).detail {
            Detail::Satisfier(path) => Some(path),
            _ => subject.and_then(|subject| self.decl(subject).value.as_ref()?.path()),
        };
        let Some(given) = given else {
            let types = subject.map(|subject| self.lineage(subject)).unwrap_or_default();
            let typed = types.into_iter().find(|each| self.made.blocks.contains_key(each));
            let holder =
                holder.filter(|&holder| typed.is_none_or(|typed| self.lineage(holder).contains(&typed)));
            return holder.or(typed).map(Context::new);
        };
        let mut chain = self.chain(&Context::new(holder.unwrap_or(id)), self.owner(id), given).ok()?;
        let block =
            holder.or_else(|| chain.first().copied().filter(|first| self.made.blocks.contains_key(first)))?;
        chain.retain(|&link| link != block);
        Some(Context { subject: chain, ..Context::new(block) })
    }

    fn claims(
        &mut self,
        context: Option<&Context>,
        id: DeclId,
        mut assumed: Vec<Read<Expr>>,
        claims: &mut Vec<Claim>,
    ) -> Read<()> {
        self.copying(self.decl(id).span, |this| {
            if let Some(gap) = this.gap(id) {
                return Err(gap);
            }
            if this.decl(id).is_reversed {
                return Err(this.unsupported(id, this.decl(id).span, "`not satisfy`"));
            }
            let members = this.all_members(id);
            let mut inner = context.cloned();
            inner.iter_mut().for_each(|inner| inner.frames.push(id));
            for &member in
                members.iter().filter(|&&each| this.decls[each].role == Role::Assume).collect::<Vec<_>>()
            {
                let is_formal = this.is_formal(member);
                assumed
                    .extend(inner.as_mut().filter(|_| is_formal).map(|inner| this.assertion(inner, member)));
            }
            for member in
                members.into_iter().filter(|&each| !this.decls[each].is_definition).collect::<Vec<_>>()
            {
                let is_requirement =
                    this.lineage(member).into_iter().any(|each| this.decls[each].kind == Kind::Requirement);
                if is_requirement {
                    this.claims(inner.as_ref(), member, assumed.clone(), claims)?;
                } else if this.decl(member).role == Role::Require && this.is_formal(member) {
                    let claim = match &mut inner {
                        Some(inner) => this.claim(inner, member, &assumed),
                        None => Err(this.unsupported(
                            member,
                            this.decl(member).span,
                            "a requirement whose subject is not a part",
                        )),
                    };
                    claims.push((member, claim));
                }
            }
            Ok(())
        })
    }

    /// False for a constraint that is only told in words.
    fn is_formal(&mut self, id: DeclId) -> bool {
        self.gap(id).is_some() || self.lineage(id).into_iter().any(|each| self.decl(each).result.is_some())
    }

    pub(super) fn assertion(&mut self, context: &mut Context, id: DeclId) -> Read<Expr> {
        let condition = self.result(context, id, Vec::new(), self.decl(id).span)?;
        Ok(if self.decl(id).is_reversed { Expr::unary(UnaryOp::Not, condition) } else { condition })
    }

    pub(super) fn constraint_text(&mut self, id: DeclId) -> String {
        let result = self.lineage(id).into_iter().find_map(|each| self.decl(each).result.as_ref());
        let text = result.map(|result| self.text(result.span)).unwrap_or_default();
        if self.decl(id).is_reversed { format!("not ({text})") } else { text }
    }

    /// `eventually` and `mustAlways` are Semantifyr's. A bare condition is an invariant.
    fn claim(&mut self, context: &mut Context, id: DeclId, assumed: &[Read<Expr>]) -> Read<Property<Name>> {
        let result =
            self.lineage(id).into_iter().find_map(|each| Some((each, self.decl(each).result.as_ref()?)));
        let (mut term, mut is_negated) = (result.map(|(_, result)| &result.term), self.decl(id).is_reversed);
        while let Some(Term::Unary(UnaryOp::Not, operand)) = term {
            (term, is_negated) = (Some(&**operand), !is_negated);
        }
        let temporal = match term {
            Some(Term::Call(Head::Name(path), arguments)) if arguments.len() == 1 => {
                match path.last().text.as_str() {
                    "eventually" | "EF" => Some((true, &arguments[0])),
                    "mustAlways" | "AG" => Some((false, &arguments[0])),
                    _ => None,
                }
            }
            _ => None,
        };
        let property = match temporal.zip(result) {
            Some(((is_possibility, operand), (scope, result))) => {
                context.frames.push(id);
                let condition = self.term(context, scope, operand, result.span);
                context.frames.pop();
                match (is_possibility, is_negated) {
                    (true, false) => Property::Reachable(condition?),
                    (true, true) => Property::Never(condition?),
                    (false, false) => Property::Always(condition?),
                    (false, true) => Property::Reachable(Expr::unary(UnaryOp::Not, condition?)),
                }
            }
            None => Property::Always(self.assertion(context, id)?),
        };
        match (fold(BinaryOp::And, assumed.iter().cloned().collect::<Read<_>>()?), property) {
            (None, property) => Ok(property),
            (Some(given), Property::Always(condition)) => {
                Ok(Property::Always(Expr::binary(BinaryOp::Implies, given, condition)))
            }
            (Some(given), Property::Never(condition)) => {
                Ok(Property::Never(Expr::binary(BinaryOp::And, given, condition)))
            }
            _ => Err(self.unsupported(id, self.decl(id).span, "`eventually` under an assumption")),
        }
    }

    /// Several claims of one case are told apart by their constraints' names, or else by numbers.
    fn add_requirements(&mut self, case: DeclId, block: Option<DeclId>, claims: Vec<Claim>) {
        let (decl, context, count) =
            (self.decl(case), block.and_then(|block| self.block_of(block)), claims.len());
        let owner = self.nearest_element(case);
        for (index, (constraint, parsed)) in claims.into_iter().enumerate() {
            let name = match self.decl(constraint).label() {
                _ if count == 1 => decl.label().to_owned(),
                "" => format!("{} ({})", decl.label(), index + 1),
                own => format!("{}.{own}", decl.label()),
            };
            let element = self.add_element(&name, "property", owner, decl.span);
            let text = match &parsed {
                Ok(property) => crate::render::property(self.model, property),
                Err(_) => self.constraint_text(constraint),
            };
            self.model.requirements.push(Requirement { element, context, property: Source { text, parsed } });
        }
    }
}
