//! The elements of all files, whichever way they were written, with owners and ids resolved.
//!
//! A feature may be written as nested elements, as references or as text. [`Item`] hides which.

pub mod json;
mod records;
pub mod xmi;

use std::collections::hash_map::Entry;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::format::base_name;
use crate::{Cause, ImportError, MAX_NESTING};
use records::Record;
pub use records::Records;

pub struct Store<'a> {
    records: &'a Records,
    /// The first element with each id.
    by_id: FxHashMap<&'a str, u32>,
    /// Later documents' elements with such an id: a copy of a project keeps the ids of the original.
    copies: FxHashMap<(u32, &'a str), u32>,
    /// Elements with the id of an earlier one in their document.
    repeats: Vec<u32>,
    owners: Vec<Option<u32>>,
    /// The children of element `i` are `children[child_starts[i]..child_starts[i + 1]]`.
    child_starts: Vec<u32>,
    children: Vec<u32>,
}

impl<'a> Store<'a> {
    pub fn new(records: &'a Records) -> Result<Store<'a>, ImportError> {
        let mut store = Store {
            records,
            by_id: FxHashMap::default(),
            copies: FxHashMap::default(),
            repeats: Vec::new(),
            owners: Vec::new(),
            child_starts: Vec::new(),
            children: Vec::new(),
        };
        store.index_ids();
        store.owners = store.all().map(Item::written_owner).collect();
        store.check_owners()?;
        store.index_children();
        Ok(store)
    }

    fn index_ids(&mut self) {
        let records = &self.records.records;
        self.by_id.reserve(records.len());
        for (index, record) in (0..).zip(records) {
            let id = self.records.text(record.id);
            if id.is_empty() {
                continue;
            }
            match self.by_id.entry(id) {
                Entry::Vacant(slot) => _ = slot.insert(index),
                Entry::Occupied(first) => {
                    if records[*first.get() as usize].document == record.document
                        || *self.copies.entry((record.document, id)).or_insert(index) != index
                    {
                        self.repeats.push(index);
                    }
                }
            }
        }
    }

    fn check_owners(&self) -> Result<(), ImportError> {
        for item in self.all() {
            let Some(far) = item.ancestry().nth(MAX_NESTING) else { continue };
            let cause = match far.ancestry().nth(self.owners.len()) {
                Some(in_cycle) => Cause::CyclicOwners(in_cycle.id().to_owned()),
                None => Cause::TooDeep { what: "elements", limit: MAX_NESTING },
            };
            return Err(cause.of(item.file()));
        }
        Ok(())
    }

    fn index_children(&mut self) {
        let links = || self.items().filter_map(|item| Some((item.owner()?.index as usize, item.index)));
        let mut starts = vec![0; self.owners.len() + 2];
        links().for_each(|(owner, _)| starts[owner + 2] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        let mut children = vec![0; starts[starts.len() - 1] as usize];
        for (owner, child) in links() {
            children[starts[owner + 1] as usize] = child;
            starts[owner + 1] += 1;
        }
        (self.child_starts, self.children) = (starts, children);
    }

    fn item(&self, index: u32) -> Item<'_> {
        Item { store: self, index }
    }

    fn all(&self) -> impl Iterator<Item = Item<'_>> {
        (0..self.records.records.len() as u32).map(|index| self.item(index))
    }

    /// In the order written. A list may give an element twice, and only the first counts.
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        self.all().filter(|item| item.is_nested() || self.repeats.binary_search(&item.index).is_err())
    }

    /// Each element that repeats an id, with the element that references to that id lead to.
    pub fn repeats(&self) -> impl Iterator<Item = (Item<'_>, Item<'_>)> {
        let repeats = self.repeats.iter().map(|&index| self.item(index));
        repeats.filter_map(|repeat| Some((repeat, repeat.resolve(repeat.id())?)))
    }

    /// One more than the highest [`Item::index`].
    pub fn count(&self) -> usize {
        self.owners.len()
    }

    pub fn documents(&self) -> &[String] {
        &self.records.documents
    }

    /// The document that an address names. Among several of that name, the nearest to `from` in folders.
    pub fn document_at(&self, address: &str, from: usize) -> Option<usize> {
        let wanted = base_name(address).replace("%20", " ");
        let documents = self.documents();
        let shared =
            |name: &str| name.bytes().zip(documents[from].bytes()).take_while(|(a, b)| a == b).count();
        (0..documents.len())
            .filter(|&index| base_name(&documents[index]) == wanted)
            .max_by_key(|&index| (index != from, shared(&documents[index])))
    }

    /// The qualified name of what a reference into a missing project means, or else the reference.
    pub fn referent<'s>(&'s self, reference: &'s str) -> &'s str {
        self.records.referents.get(reference).map_or(reference, String::as_str)
    }
}

/// One element of a [`Store`].
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub store: &'a Store<'a>,
    index: u32,
}

/// An element, or the reference to one that is in none of the files.
pub type Link<'a> = Result<Item<'a>, &'a str>;

impl<'a> Item<'a> {
    fn record(self) -> &'a Record {
        &self.store.records.records[self.index as usize]
    }

    /// Its place in the order written.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The metaclass. Empty where the file leaves it to be told from the role.
    pub fn kind(self) -> &'a str {
        self.store.records.symbol(self.record().kind)
    }

    pub fn role(self) -> &'a str {
        self.store.records.symbol(self.record().role)
    }

    pub fn id(self) -> &'a str {
        self.store.records.text(self.record().id)
    }

    pub fn name(self) -> &'a str {
        self.text("name").unwrap_or_default().trim()
    }

    pub fn document(self) -> usize {
        self.record().document as usize
    }

    pub fn file(self) -> &'a str {
        &self.store.documents()[self.document()]
    }

    /// Whether it is written inside its owner.
    pub fn is_nested(self) -> bool {
        self.record().parent.is_some()
    }

    fn written_owner(self) -> Option<u32> {
        self.record().parent.or_else(|| Some(self.resolve(self.text("owner")?)?.index))
    }

    pub fn owner(self) -> Option<Item<'a>> {
        self.store.owners[self.index as usize].map(|owner| self.store.item(owner))
    }

    /// This element, then its owners outwards.
    pub fn ancestry(self) -> impl Iterator<Item = Item<'a>> {
        std::iter::successors(Some(self), |item| item.owner())
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Item<'a>> {
        let Store { child_starts, children, .. } = self.store;
        let index = self.index as usize;
        let range = child_starts[index] as usize..child_starts[index + 1] as usize;
        children[range].iter().map(move |&child| self.store.item(child))
    }

    /// The elements written inside this one as the feature.
    pub fn nested(self, feature: &'a str) -> impl Iterator<Item = Item<'a>> {
        self.children().filter(move |child| child.role() == feature)
    }

    pub fn child(self, feature: &'a str) -> Option<Item<'a>> {
        self.nested(feature).next()
    }

    /// Each feature's name with one value.
    pub fn fields(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let records = self.store.records;
        let range = &self.record().fields;
        let fields = &records.fields[range.start as usize..range.end as usize];
        fields.iter().map(|field| (records.symbol(field.key), records.text(field.value)))
    }

    pub fn texts(self, feature: &'a str) -> impl Iterator<Item = &'a str> {
        self.fields().filter(move |&(key, _)| key == feature).map(|(_, value)| value)
    }

    pub fn text(self, feature: &'a str) -> Option<&'a str> {
        self.texts(feature).next()
    }

    pub fn flag(self, feature: &'a str) -> bool {
        self.text(feature) == Some("true")
    }

    /// The feature's elements, nested or referred to.
    pub fn links(self, feature: &'a str) -> impl Iterator<Item = Link<'a>> {
        let references = self.texts(feature).flat_map(move |written| {
            // An attribute lists ids with spaces between them, but an address or a JSON id may hold one.
            let is_list = written.contains(' ') && !written.contains('#') && self.resolve(written).is_none();
            written.split(move |each| is_list && each == ' ').filter(|reference| !reference.is_empty())
        });
        self.nested(feature).map(Ok).chain(references.map(move |each| self.resolve(each).ok_or(each)))
    }

    pub fn link(self, feature: &'a str) -> Option<Link<'a>> {
        self.links(feature).next()
    }

    /// The feature's elements, without the missing ones.
    pub fn list(self, feature: &'a str) -> impl Iterator<Item = Item<'a>> {
        self.links(feature).flatten()
    }

    pub fn get(self, feature: &'a str) -> Option<Item<'a>> {
        self.link(feature)?.ok()
    }

    /// Follows an id, or `file#id`. Projects are renamed freely, so an id counts in any file.
    pub fn resolve(self, reference: &str) -> Option<Item<'a>> {
        let store = self.store;
        let (address, id) = reference.rsplit_once('#').unwrap_or(("", reference));
        let first = *store.by_id.get(id)?;
        if store.copies.is_empty() {
            return Some(store.item(first));
        }
        let named = if address.is_empty() { None } else { store.document_at(address, self.document()) };
        let document = named.unwrap_or(self.document()) as u32;
        Some(store.item(store.copies.get(&(document, id)).copied().unwrap_or(first)))
    }
}

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for Item<'_> {}

impl Hash for Item<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

/// Features that are long or repeat what others say, and that no reader needs.
fn is_ignored(feature: &str) -> bool {
    matches!(
        feature,
        "documentation" | "visibility" | "incoming" | "outgoing" | "ownedComment" | "ownedDiagram"
    )
}
