//! Which values change, and which names the files use in which ways.

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::Arena;

use super::Reader;
use super::tree::*;

/// What the files do anywhere, by name. That errs on the safe side, and needs nothing to be resolved.
#[derive(Default)]
pub struct Survey<'a> {
    pub assigned: FxHashSet<&'a str>,
    pub redefined: FxHashSet<&'a str>,
    /// What is given a value.
    pub valued: FxHashSet<&'a str>,
    /// Whether a value changes. `None` while that is being found out.
    changes: FxHashMap<DeclId, Option<bool>>,
    /// The ends of transitions.
    pub ends: FxHashSet<&'a str>,
    /// The first unit other than of time that a value was read in, and whether it can be converted.
    pub unit: Option<(&'a str, bool)>,
}

impl<'a> Survey<'a> {
    pub fn new(decls: &'a Arena<Decl>) -> Self {
        let mut survey = Survey::default();
        let last = |path: &'a Path| path.last().text.as_str();
        for decl in decls.values() {
            survey.redefined.extend(decl.redefines.iter().map(last));
            survey.valued.extend((decl.value.is_some() || decl.referenced.is_some()).then(|| decl.label()));
            match &decl.detail {
                Detail::Assign(target, _) => survey.assigned.extend([last(target)]),
                Detail::Link(link) => survey.assigned.extend(link.ends.iter().map(last)),
                Detail::Transition(transition) => {
                    survey.ends.extend(transition.source.iter().chain([&transition.target]).map(last))
                }
                _ => {}
            }
        }
        survey
    }
}

impl Reader<'_> {
    /// Finds misspelt names in definitions that nothing uses yet, and that are therefore not read.
    pub(super) fn check_unused_names(&mut self) {
        for id in self.ids() {
            let behaves =
                |each| matches!(self.decl(each).kind, Kind::Action | Kind::Calculation | Kind::Constraint);
            if !self.scopes(id).any(behaves)
                || self.scopes(id).any(|each| self.decl(each).kind == Kind::Verification)
            {
                continue;
            }
            let decl = self.decl(id);
            let (mut paths, phrase) = match &decl.detail {
                Detail::Assign(target, value) => (vec![target], Some(value)),
                Detail::Send { payload, via, to } => (via.iter().chain(to).collect(), Some(payload)),
                Detail::If(condition, ..) => (Vec::new(), Some(condition)),
                _ => (Vec::new(), decl.result.as_ref()),
            };
            for phrase in phrase.into_iter().chain(&decl.value) {
                phrase.term.walk(&mut |term| {
                    if let Term::Name(Head::Name(path)) = term {
                        paths.push(path);
                    }
                });
            }
            for path in paths.into_iter().filter(|path| !matches!(&*path.0[0].text, "this" | "self")) {
                // The mistake is recorded.
                let _ = self.resolve(id, &Path(path.0[..1].to_vec()));
            }
        }
    }

    /// An attribute that `=` ties to values that change. It is not stored, but worked out where it is read.
    pub(super) fn is_derived(&mut self, id: DeclId) -> bool {
        let decl = self.decl(id);
        let changes =
            !self.survey.assigned.contains(decl.label()) && self.reads_what_changes(id) && decl.is_bound;
        if changes && self.aliases(id).len() > 1 && self.made.blocks.contains_key(&self.owner(id)) {
            let reason = self.unsupported(id, decl.span, "a redefinition by a formula whose value changes");
            self.spoil(self.owner(id), reason);
        }
        changes
    }

    /// Of an attribute's value, or of the body of a calculation or a constraint.
    fn reads_what_changes(&mut self, id: DeclId) -> bool {
        let is_function = matches!(self.kind(id), Kind::Constraint | Kind::Calculation);
        match self.survey.changes.get(&id) {
            Some(&Some(known)) => return known,
            Some(None) if is_function => return true,
            Some(None) => {
                let decl = self.decl(id);
                self.mistake(decl.span, format!("the value of `{}` depends on itself", decl.label()));
                return false;
            }
            None => self.survey.changes.insert(id, None),
        };
        let holders = if is_function { [self.lineage(id), self.all_members(id)].concat() } else { vec![id] };
        let mut paths = Vec::new();
        for holder in holders {
            let decl = self.decl(holder);
            let phrases = decl.value.iter().map(|value| (self.owner(holder), value));
            for (scope, phrase) in phrases.chain(decl.result.iter().map(|result| (holder, result))) {
                phrase.term.walk(&mut |term| {
                    if let Term::Name(Head::Name(path)) | Term::Call(Head::Name(path), _) = term {
                        paths.push((scope, holder, path));
                    }
                });
            }
        }
        let changes = paths.into_iter().any(|(scope, holder, path)| {
            let (first, last) = (path.0[0].text.as_str(), path.last().text.as_str());
            if matches!(first, "this" | "self" | "isStateActive") || self.survey.assigned.contains(last) {
                return true;
            }
            let head = self.lookup(scope, first, Some(holder));
            let found = head.and_then(|head| {
                path.0[1..].iter().try_fold(head, |outer, word| self.member(outer, &word.text))
            });
            let Some(other) = found else { return head.is_some() };
            let inner = self.copying(path.span(), |this| Ok(this.reads_what_changes(other))).unwrap_or(false);
            inner && (self.decl(other).is_bound || self.decl(other).value.is_none())
        });
        self.survey.changes.insert(id, Some(changes));
        changes
    }
}
