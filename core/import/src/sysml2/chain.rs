//! Where a dotted name leads from the part that runs a behaviour.

use statewalk_model::{AttributeId, BlockId, Expr, Name, PartId};

use super::machine::StateUseId;
use super::tree::{DeclId, Kind, Path};
use super::{Read, Reader};

/// Where a definition is being used.
#[derive(Clone)]
pub struct Context {
    /// The part whose behaviour or property it is.
    pub block: DeclId,
    /// The usages around it, outermost first. Their members redefine those of their definitions.
    pub frames: Vec<DeclId>,
    /// Parameters, local attributes and payloads.
    pub bound: Vec<(DeclId, Bound)>,
    pub state: Option<StateUseId>,
    /// What a requirement's subject stands for.
    pub subject: Vec<DeclId>,
    /// Attributes made for the machine, to hold what must outlast a step.
    pub kept: Vec<AttributeId>,
    pub locals: u32,
}

#[derive(Clone)]
pub enum Bound {
    Value(Expr),
    /// The attributes of an item.
    Fields(Vec<(DeclId, Expr)>),
}

impl Context {
    pub fn new(block: DeclId) -> Context {
        Context {
            block,
            frames: vec![block],
            bound: Vec::new(),
            state: None,
            subject: Vec::new(),
            kept: Vec::new(),
            locals: 0,
        }
    }

    pub fn binding(&self, id: DeclId) -> Option<&Bound> {
        self.bound.iter().rev().find(|(bound, _)| *bound == id).map(|(_, bound)| bound)
    }
}

/// A part, as seen from the one that runs the behaviour, and the rest of a chain inside it.
pub struct Located {
    around: Option<BlockId>,
    parts: Vec<PartId>,
    pub holder: DeclId,
    pub rest: Vec<DeclId>,
}

impl Located {
    pub fn is_own(&self) -> bool {
        self.around.is_none() && self.parts.is_empty()
    }

    pub fn name(&self, inner: Name) -> Name {
        let within =
            if self.parts.is_empty() { inner } else { Name::Within(self.parts.clone(), inner.into()) };
        match self.around {
            Some(block) => Name::Around(block, within.into()),
            None => within,
        }
    }
}

impl Reader<'_> {
    /// The member that stands for this one where its definition is used.
    pub(super) fn effective(&mut self, context: &Context, id: DeclId) -> DeclId {
        let owner = self.owner(id);
        let frame = context.frames.iter().rev().find(|&&frame| self.lineage(frame).contains(&owner));
        let Some(&frame) = frame.filter(|&&frame| frame != owner) else { return id };
        let found = self.decl(id).known_as().and_then(|name| self.member(frame, &name.text));
        found.filter(|&found| self.aliases(found).contains(&id)).unwrap_or(id)
    }

    /// What each level of a path names, once references and subjects are replaced by what they stand
    /// for. Packages and definitions are left out, so an empty chain is the part itself.
    pub(super) fn chain(&mut self, context: &Context, scope: DeclId, path: &Path) -> Read<Vec<DeclId>> {
        let first = &path.0[0].text;
        let is_self = matches!(first.as_str(), "this" | "self") && self.lookup(scope, first, None).is_none();
        let mut chain = match is_self {
            true => vec![context.block],
            false => self.resolve(scope, &Path(path.0[..1].to_vec()))?,
        };
        let head = self.effective(context, chain[0]);
        let (decl, kind) = (self.decl(head), self.kind(head));
        let stands_in = matches!(kind, Kind::Part | Kind::Port | Kind::Subject)
            || decl.kind == Kind::Feature && path.0.len() > 1;
        let target = decl.value.as_ref().and_then(|value| value.path()).or(decl.referenced.as_ref());
        match target.filter(|_| stands_in && context.binding(head).is_none()) {
            Some(target) => {
                // In `in x = x`, the second is the one outside.
                let mut outer = self.owner(head);
                if target.0[0].text == decl.label() {
                    outer = self.owner(outer);
                }
                chain = self.copying(path.span(), |this| this.chain(context, outer, target))?;
            }
            None if kind == Kind::Subject => {
                let given = context.subject.last().copied().unwrap_or(context.block);
                let wanted = self.lineage(head).into_iter().find(|&each| self.decls[each].is_definition);
                if wanted.is_some_and(|wanted| !self.lineage(given).contains(&wanted)) {
                    return Err(self.unsupported(
                        head,
                        decl.span,
                        "a subject that is bound to no part of its type",
                    ));
                }
                chain.clone_from(&context.subject);
            }
            None => chain[0] = head,
        }
        if chain.is_empty() {
            chain.push(context.block);
        }
        let mut chain = self.descend(scope, chain, &path.0[1..])?;
        let is_qualifier = |&each: &DeclId| {
            each == context.block || self.decls[each].is_definition || self.decls[each].kind == Kind::Package
        };
        let qualifiers = chain.iter().take_while(|each| is_qualifier(each)).count();
        let names_a_type = qualifiers == chain.len() && chain[qualifiers - 1] != context.block;
        chain.drain(..qualifiers - usize::from(names_a_type));
        Ok(chain)
    }

    /// Follows a chain through parts.
    pub(super) fn locate(&mut self, context: &Context, chain: &[DeclId]) -> Read<Located> {
        let mut located =
            Located { around: None, parts: Vec::new(), holder: context.block, rest: Vec::new() };
        let mut rest = chain;
        if let Some(&head) = chain.first() {
            let stands_alone = self.in_package(head) && self.kind(head) == Kind::Part;
            let anchor = if stands_alone { head } else { self.owner(head) };
            rest = &chain[usize::from(stands_alone)..];
            if !self.lineage(context.block).contains(&anchor) && self.kind(anchor) == Kind::Part {
                (located.around, located.holder) = (self.block_of(anchor), anchor);
            }
        }
        while let Some(&head) = rest.first().filter(|&&head| self.kind(head) == Kind::Part) {
            match self.made.parts.get(&head).filter(|&&part| self.model.parts[part].composite) {
                Some(&part) => located.parts.push(part),
                None => {
                    let decl = self.decl(head);
                    let reason = format!("nothing says which part `{}` stands for", decl.label());
                    // A usage of this definition may yet say it, and then has a machine of its own.
                    return Err(match self.survey.valued.contains(decl.label()) {
                        true => reason,
                        false => self.report(crate::record::UNSUPPORTED, self.owner(head), decl.span, reason),
                    });
                }
            }
            (located.holder, rest) = (head, &rest[1..]);
        }
        located.rest = rest.to_vec();
        Ok(located)
    }
}
