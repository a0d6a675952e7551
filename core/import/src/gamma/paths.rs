//! EMF's references by position, such as `File.gsm#/1/@components.0/@regions.2`.

use rustc_hash::FxHashMap;

use super::{Reading, describe};
use crate::format::base_name;
use crate::record::in_words;
use crate::store::{Item, Store};

/// How the reason for a reference that leads nowhere ends.
pub const NOT_FOUND: &str = "is in none of the files";

/// The features that hold one element, whose step in a path has no position.
const SINGLE: [&str; 5] = ["event", "type", "wrappedComponent", "action", "variableDeclaration"];

pub struct Paths<'a> {
    /// Of each document.
    pub roots: Vec<Vec<Item<'a>>>,
    steps: FxHashMap<(Item<'a>, &'a str), Vec<Item<'a>>>,
    /// Of each element, among those in the same feature of its owner.
    positions: Vec<u32>,
    /// The document that stands in for a file that was not given.
    pub substitute: Option<usize>,
}

impl<'a> Paths<'a> {
    pub fn new(store: &'a Store<'a>) -> Self {
        let roots = vec![Vec::new(); store.documents().len()];
        let mut paths = Paths { roots, steps: FxHashMap::default(), positions: Vec::new(), substitute: None };
        for item in store.items() {
            let siblings = match item.owner() {
                Some(owner) => paths.steps.entry((owner, item.role())).or_default(),
                None => &mut paths.roots[item.document()],
            };
            paths.positions.resize(item.index(), 0);
            paths.positions.push(siblings.len() as u32);
            siblings.push(item);
        }
        paths
    }

    pub fn position(&self, item: Item) -> usize {
        self.positions[item.index()] as usize
    }

    pub fn path_of(&self, item: Item) -> String {
        let (role, position) = (item.role(), self.position(item));
        match item.owner() {
            None => format!("/{position}"),
            Some(owner) if SINGLE.contains(&role) => format!("{}/@{role}", self.path_of(owner)),
            Some(owner) => format!("{}/@{role}.{position}", self.path_of(owner)),
        }
    }

    pub fn follow(&self, item: Item<'a>, feature: &'a str) -> Reading<Item<'a>> {
        let absent = || format!("the {} names no {}", describe(item), in_words(feature));
        self.resolve(item, item.text(feature).ok_or_else(absent)?)
    }

    pub fn follow_all(&self, item: Item<'a>, feature: &'a str) -> Vec<Reading<Item<'a>>> {
        let references =
            item.texts(feature).flat_map(|text| text.split(|each| each == ' ' && !text.contains('#')));
        references.map(|reference| self.resolve(item, reference)).collect()
    }

    pub fn resolve(&self, from: Item<'a>, reference: &'a str) -> Reading<Item<'a>> {
        let (address, path) = reference.split_once('#').unwrap_or(("", reference));
        let document = match address {
            "" => Some(from.document()),
            _ => from.store.document_at(address, from.document()).or(self.substitute),
        };
        let Some(document) = document else {
            return Err(format!("an element of {} {NOT_FOUND}", base_name(address)));
        };
        self.walk(document, path).ok_or_else(|| format!("{reference} {NOT_FOUND}"))
    }

    fn walk(&self, document: usize, path: &'a str) -> Option<Item<'a>> {
        let mut steps = path.strip_prefix('/')?.split('/');
        let root = steps.next().filter(|root| !root.is_empty()).map_or(Ok(0), str::parse::<usize>).ok()?;
        steps.try_fold(*self.roots[document].get(root)?, |owner, step| {
            let step = step.strip_prefix('@')?;
            let (feature, position) = step.split_once('.').unwrap_or((step, "0"));
            self.steps.get(&(owner, feature))?.get(position.parse::<usize>().ok()?).copied()
        })
    }
}
