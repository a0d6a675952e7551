//! What names stand for: through owners, inheritance, imports and aliases.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::{Arena, Type, closure};

use super::tree::*;
use super::{Mistake, Read, Reader, excerpt};
use crate::record::MISSING;

/// How many definitions one may inherit from, and how many lookups may wait for each other.
const MAX_LINEAGE: usize = 256;
const MAX_PENDING: usize = 64;

/// Packages of the standard library and of Semantifyr, which need not be among the files.
const LIBRARY: [&str; 22] = [
    "ScalarValues",
    "SI",
    "SIPrefixes",
    "Time",
    "Quantities",
    "MeasurementReferences",
    "USCustomaryUnits",
    "SysML",
    "KerML",
    "Base",
    "Parts",
    "Ports",
    "Items",
    "Actions",
    "States",
    "Occurrences",
    "Requirements",
    "VerificationCases",
    "Verification",
    "Collections",
    "Metaobjects",
    "Views",
];

/// What everything inherits from the standard library, as far as models refer to it.
const IMPLICIT: [&str; 11] = [
    "self",
    "start",
    "done",
    "num",
    "mRef",
    "localClock",
    "receiver",
    "payload",
    "sentMessage",
    "acceptedMessage",
    "effect",
];

fn is_library(package: &str) -> bool {
    LIBRARY.contains(&package) || package.starts_with("ISQ") || package.ends_with("Functions")
}

pub fn scalar_type(name: &str) -> Option<Type> {
    Some(match name {
        "Boolean" => Type::Boolean,
        "Integer" | "Natural" | "Positive" => Type::Integer,
        "String" => Type::Text,
        "Real" | "Rational" | "Number" => Type::Real,
        _ => return None,
    })
}

/// What a declaration is typed by, specialises, stands for and redefines.
#[derive(Default)]
pub struct Heritage {
    pub generals: Vec<DeclId>,
    pub redefined: Vec<DeclId>,
    /// A type of the standard library.
    pub scalar: Option<Type>,
    /// Why a general is not known.
    pub gap: Option<String>,
}

pub struct Names<'a> {
    members: FxHashMap<(DeclId, &'a str), DeclId>,
    imports: FxHashMap<DeclId, Vec<DeclId>>,
    /// `None` while it is being looked up, and for what is in none of the files.
    imported: FxHashMap<DeclId, Option<DeclId>>,
    heritage: FxHashMap<DeclId, Rc<Heritage>>,
    pending: usize,
}

impl<'a> Names<'a> {
    pub fn new(decls: &'a Arena<Decl>, mistakes: &mut Vec<Mistake>) -> Self {
        let (mut members, mut imports) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (id, decl, owner) in decls.iter().filter_map(|(id, decl)| Some((id, decl, decl.owner?))) {
            for name in decl.name.iter().chain(&decl.short_name) {
                let first = *members.entry((owner, name.text.as_str())).or_insert(id);
                if first != id {
                    mistakes.push((name.span, format!("`{}` is already declared here", excerpt(&name.text))));
                }
            }
            if matches!(decl.detail, Detail::Import(..)) {
                imports.entry(owner).or_default().push(id);
            }
        }
        for (id, decl) in decls.iter() {
            // The payload of an accept action is also known to the actions after it.
            let is_payload = decl.owner.is_some_and(|owner| matches!(decls[owner].detail, Detail::Accept(_)));
            let scope =
                decl.owner.and_then(|owner| if is_payload { decls[owner].owner } else { Some(owner) });
            if let Some((scope, name)) = scope.zip(decl.known_as()) {
                members.entry((scope, name.text.as_str())).or_insert(id);
            }
        }
        Names { members, imports, imported: FxHashMap::default(), heritage: FxHashMap::default(), pending: 0 }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn scopes(&self, scope: DeclId) -> impl Iterator<Item = DeclId> + use<'a> {
        let decls = self.decls;
        std::iter::successors(Some(scope), move |&inner| decls[inner].owner)
    }

    pub(super) fn heritage(&mut self, id: DeclId) -> Rc<Heritage> {
        if let Some(known) = self.names.heritage.get(&id) {
            return Rc::clone(known);
        }
        self.names.heritage.insert(id, Rc::default());
        let heritage = Rc::new(self.waiting(id, |this| this.find_heritage(id)));
        self.names.heritage.insert(id, Rc::clone(&heritage));
        heritage
    }

    fn waiting<T: Default>(&mut self, id: DeclId, look: impl FnOnce(&mut Self) -> T) -> T {
        if self.names.pending >= MAX_PENDING {
            let message =
                format!("this name leads through more than {MAX_PENDING} others, which is the limit");
            self.mistake(self.decl(id).span, message);
            return T::default();
        }
        self.names.pending += 1;
        let found = look(self);
        self.names.pending -= 1;
        found
    }

    fn find_heritage(&mut self, id: DeclId) -> Heritage {
        let (decl, owner) = (self.decl(id), self.owner(id));
        let mut heritage = Heritage::default();
        if let Detail::Alias(path) = &decl.detail {
            let name = &path.last().text;
            heritage.scalar = scalar_type(name)
                .or((is_library(&path.0[0].text) && name.ends_with("Value")).then_some(Type::Real));
            heritage.gap = heritage.scalar.is_none().then(|| format!("`{name}` is in none of the files"));
        }
        for path in decl.referenced.iter().chain(&decl.types).chain(&decl.supers) {
            let first = &path.0[0].text;
            let is_type = decl.types.iter().any(|ty| std::ptr::eq(ty, path)) || decl.is_definition;
            // `exhibit s :>> s` puts the `s` from outside in the place of the inherited one.
            let is_redefined = decl.redefines.iter().any(|other| other.last().text == *first);
            let outside = is_redefined.then(|| self.lookup(self.owner(owner), first, Some(id))).flatten();
            let found = outside.or_else(|| self.lookup(owner, first, Some(id)));
            if found.is_none() && decl.referenced.as_ref().is_none_or(|other| !std::ptr::eq(other, path)) {
                let name = path.last().text.as_str();
                let in_library = is_library(first) || self.may_import(owner, first, true) == Some(true);
                let is_quantity = in_library
                    && (name.ends_with("Value")
                        || !is_type && matches!(decl.kind, Kind::Attribute | Kind::Feature));
                heritage.scalar = scalar_type(name).or(is_quantity.then_some(Type::Real));
                if heritage.scalar.is_some() || is_library(first) && path.0.len() > 1 {
                    continue;
                }
            }
            match self.resolve_from(owner, path, found, is_type || decl.referenced.is_none()) {
                Ok(chain) => heritage.generals.extend(chain.last()),
                Err(why) => heritage.gap = Some(why),
            }
        }
        for path in &decl.redefines {
            let first = &path.0[0].text;
            let inherited = self.inherited(owner, first);
            let found = inherited.or_else(|| self.lookup(owner, first, Some(id)));
            // An objective redefines that of its case's definition without naming it.
            if found.is_none() && decl.role == Role::Verify {
                continue;
            }
            match self.resolve_from(owner, path, found, !decl.types.is_empty()) {
                Ok(chain) => heritage.redefined.extend(chain.last().filter(|&&other| other != id)),
                Err(why) => heritage.gap = Some(why),
            }
        }
        if let Some(name) = decl.name.as_ref().filter(|_| decl.redefines.is_empty() && !decl.is_definition) {
            heritage.redefined.extend(self.inherited(owner, &name.text));
        }
        heritage.generals.extend(&heritage.redefined);
        heritage
    }

    /// The declaration, then all that it inherits from, nearest first.
    pub(super) fn lineage(&mut self, id: DeclId) -> Vec<DeclId> {
        let (mut found, mut position) = (vec![id], 0);
        while let Some(&each) = found.get(position) {
            for &general in &self.heritage(each).generals {
                if !found.contains(&general) {
                    found.push(general);
                }
            }
            if found.len() > MAX_LINEAGE {
                let message =
                    format!("this inherits from more than {MAX_LINEAGE} definitions, which is the limit");
                self.mistake(self.decl(id).span, message);
                break;
            }
            position += 1;
        }
        found
    }

    pub(super) fn gap(&mut self, id: DeclId) -> Option<String> {
        self.lineage(id).into_iter().find_map(|each| match self.decl(each).kind {
            Kind::Other(keyword) => Some(format!("`{keyword}` has no reading")),
            _ => self.heritage(each).gap.clone(),
        })
    }

    /// The declaration, then all that it redefines.
    pub(super) fn aliases(&mut self, id: DeclId) -> Vec<DeclId> {
        self.lineage(id);
        closure(id, |each| {
            self.names.heritage.get(&each).map(|known| known.redefined.clone()).unwrap_or_default()
        })
    }

    /// Inherited members and then its own, without those that are redefined.
    pub(super) fn all_members(&mut self, id: DeclId) -> Vec<DeclId> {
        let lineage = self.lineage(id);
        let mut all: Vec<DeclId> =
            lineage.iter().rev().flat_map(|&each| &self.decls[each].members).copied().collect();
        if lineage.len() > 1 {
            let redefined: FxHashSet<DeclId> =
                all.iter().flat_map(|&each| self.heritage(each).redefined.clone()).collect();
            all.retain(|each| !redefined.contains(each));
        }
        all
    }

    /// A usage without a keyword is of the kind of what it is typed by or redefines.
    pub(super) fn kind(&mut self, id: DeclId) -> Kind {
        if self.decl(id).kind != Kind::Feature {
            return self.decl(id).kind;
        }
        let kinds = self.lineage(id).into_iter().map(|each| self.decls[each].kind);
        match kinds.into_iter().find(|&kind| kind != Kind::Feature) {
            None | Some(Kind::Enumeration) => Kind::Attribute,
            Some(kind) => kind,
        }
    }

    fn inherited(&mut self, scope: DeclId, name: &str) -> Option<DeclId> {
        let lineage = self.lineage(scope);
        lineage[1..].iter().find_map(|&each| self.names.members.get(&(each, name)).copied())
    }

    pub(super) fn member(&mut self, scope: DeclId, name: &str) -> Option<DeclId> {
        self.member_but(scope, name, None)
    }

    fn member_but(&mut self, scope: DeclId, name: &str, skipped: Option<DeclId>) -> Option<DeclId> {
        let (mut pending, mut seen) = (vec![scope], FxHashSet::from_iter([scope]));
        while let Some(scope) = pending.pop() {
            let own = self.names.members.get(&(scope, name)).copied().filter(|&found| Some(found) != skipped);
            if let Some(found) = own.or_else(|| self.inherited(scope, name)) {
                return match self.decl(found).kind {
                    // An alias of what is in none of the files stands for itself.
                    Kind::Import => self.imported(found).or(Some(found)),
                    _ => Some(found),
                };
            }
            for import in self.names.imports.get(&scope).cloned().unwrap_or_default().into_iter().rev() {
                let Detail::Import(path, reach) = &self.decl(import).detail else { continue };
                if *reach == Reach::One && path.last().text != name {
                    continue;
                }
                let Some(target) = self.imported(import) else { continue };
                let inner = |each: DeclId| self.decls[each].members.iter().copied();
                match reach {
                    Reach::One => return Some(target),
                    Reach::Members => pending.extend(seen.insert(target).then_some(target)),
                    Reach::Descendants => {
                        pending.extend(closure(target, inner).into_iter().filter(|&each| seen.insert(each)))
                    }
                }
            }
        }
        None
    }

    /// What an import or an alias names.
    pub(super) fn imported(&mut self, import: DeclId) -> Option<DeclId> {
        if let Some(&known) = self.names.imported.get(&import) {
            return known;
        }
        let (Detail::Import(path, _) | Detail::Alias(path)) = &self.decl(import).detail else { return None };
        self.names.imported.insert(import, None);
        let (owner, first) = (self.owner(import), &path.0[0].text);
        let target = self.waiting(import, |this| {
            // Most imports name a package of an enclosing scope, which needs no other import to be found.
            let mut scopes = this.scopes(owner);
            let declared = scopes.find_map(|scope| this.names.members.get(&(scope, first.as_str())).copied());
            let declared = declared.filter(|&found| this.decls[found].kind != Kind::Import);
            let found =
                declared.or_else(|| (!is_library(first)).then(|| this.lookup(owner, first, Some(import)))?);
            if found.is_none() && !is_library(first) {
                this.report(
                    MISSING,
                    owner,
                    path.span(),
                    format!("`{}` is in none of the files", excerpt(first)),
                );
            }
            this.resolve_from(owner, path, Some(found?), false).ok()?.pop()
        });
        self.names.imported.insert(import, target);
        target
    }

    pub(super) fn lookup(&mut self, scope: DeclId, name: &str, skipped: Option<DeclId>) -> Option<DeclId> {
        self.scopes(scope).find_map(|scope| self.member_but(scope, name, skipped))
    }

    /// Whether something outside the files may bring this name in, and if so whether it is the standard library.
    pub(super) fn may_import(&mut self, scope: DeclId, name: &str, is_type: bool) -> Option<bool> {
        let mut source = None;
        for scope in self.scopes(scope) {
            for import in self.names.imports.get(&scope).cloned().unwrap_or_default() {
                let Detail::Import(path, reach) = &self.decl(import).detail else { continue };
                let package = path.0[0].text.as_str();
                let may_hold = match reach {
                    Reach::One => path.last().text == name,
                    _ => !is_library(package) || is_type && package != "ScalarValues",
                };
                if may_hold && self.imported(import).is_none() {
                    source = source.max(Some(is_library(package)));
                }
            }
            if self.gap(scope).is_some() {
                source = source.max(Some(false));
            }
        }
        source
    }

    /// What each level of the path names.
    pub(super) fn resolve(&mut self, scope: DeclId, path: &Path) -> Read<Vec<DeclId>> {
        let first = self.lookup(scope, &path.0[0].text, None);
        self.resolve_from(scope, path, first, false)
    }

    fn resolve_from(
        &mut self,
        scope: DeclId,
        path: &Path,
        first: Option<DeclId>,
        is_type: bool,
    ) -> Read<Vec<DeclId>> {
        let word = &path.0[0];
        let Some(first) = first else {
            if is_library(&word.text)
                || IMPLICIT.contains(&&*word.text)
                || self
                    .may_import(scope, &word.text, is_type || super::units::ratio(&word.text).is_some())
                    .is_some()
            {
                return Err(self.missing(scope, path.span()));
            }
            let scopes = self.scopes(scope).collect();
            return Err(self.misspelt(word, "nothing here is called".to_owned(), scopes));
        };
        self.descend(scope, vec![first], &path.0[1..])
    }

    /// Extends a chain by the members that these words name.
    pub(super) fn descend(
        &mut self,
        scope: DeclId,
        mut chain: Vec<DeclId>,
        words: &[Word],
    ) -> Read<Vec<DeclId>> {
        for word in words {
            let outer = chain[chain.len() - 1];
            let found = self.member(outer, &word.text);
            let is_open = found.is_none()
                && (IMPLICIT.contains(&&*word.text)
                    || matches!(self.decl(outer).kind, Kind::Action | Kind::Transition)
                    || self.lineage(outer).iter().any(|&each| self.decls[each].is_variation));
            let is_untyped = !self.decl(outer).is_definition
                && matches!(self.decl(outer).kind, Kind::Feature | Kind::Subject)
                && self.lineage(outer).len() == 1;
            match found {
                Some(found) => chain.push(found),
                None if is_untyped || is_open || self.gap(outer).is_some() => {
                    return Err(self.missing(scope, word.span));
                }
                None => {
                    let complaint = format!("`{}` has nothing called", excerpt(self.decl(outer).label()));
                    return Err(self.misspelt(word, complaint, vec![outer]));
                }
            }
        }
        Ok(chain)
    }

    fn missing(&mut self, scope: DeclId, span: Span) -> String {
        self.report(MISSING, scope, span, format!("`{}` is in none of the files", excerpt(&self.text(span))))
    }

    fn misspelt(&mut self, word: &Word, complaint: String, scopes: Vec<DeclId>) -> String {
        let mut message = format!("{complaint} `{}`", excerpt(&word.text));
        if self.mistakes.len() < super::MAX_MISTAKES {
            let wanted = excerpt(&word.text).to_lowercase();
            let members: Vec<DeclId> = scopes.into_iter().flat_map(|scope| self.lineage(scope)).collect();
            let members = members.iter().flat_map(|&scope| &self.decls[scope].members);
            let names =
                members.map(|&each| self.decls[each].label()).chain(["Boolean", "Integer", "Real", "String"]);
            let scored = names
                .filter(|&name| name != word.text)
                .map(|name| (strsim::osa_distance(&wanted, &excerpt(name).to_lowercase()), name));
            if let Some((_, near)) = scored.filter(|(distance, _)| distance * 3 <= wanted.len()).min() {
                message += &format!("; did you mean `{}`?", excerpt(near));
            }
        }
        self.mistake(word.span, message)
    }
}
