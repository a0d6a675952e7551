//! Elements as they are streamed in: a few numbers each, with their text packed in chunks.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// Text grows by chunks, because growing one buffer would need twice its size at once.
const CHUNK_BYTES: usize = 1 << 20;

/// The name of a metaclass or of a feature.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Symbol(u32);

#[derive(Clone, Copy, Default)]
pub struct Text {
    chunk: u32,
    start: u32,
    len: u32,
}

/// One value of a feature, or one reference, as written.
pub struct Field {
    pub key: Symbol,
    pub value: Text,
}

pub struct Record {
    pub kind: Symbol,
    /// The feature of its parent in which it is written.
    pub role: Symbol,
    pub id: Text,
    /// The record in which it is written. Others may name an owner in the field `owner`.
    pub parent: Option<u32>,
    pub document: u32,
    pub fields: Range<u32>,
}

#[derive(Default)]
pub struct Records {
    pub(super) records: Vec<Record>,
    pub(super) fields: Vec<Field>,
    pub(super) documents: Vec<String>,
    /// The qualified names that Cameo notes beside references into other projects.
    pub(super) referents: FxHashMap<String, String>,
    chunks: Vec<String>,
    symbols: Vec<Box<str>>,
    symbol_ids: FxHashMap<Box<str>, Symbol>,
    /// The open records, each with the place in `pending` at which its fields start.
    open: Vec<(u32, usize)>,
    pending: Vec<Field>,
}

impl Records {
    /// The entries of one archive come under one name, and form one document.
    pub fn begin_document(&mut self, name: &str) {
        if !(self.documents.last().is_some_and(|last| last == name) && name.ends_with("zip")) {
            self.documents.push(name.to_owned());
        }
    }

    /// Gives back the room for further elements.
    pub fn finish(&mut self) -> &Records {
        self.records.shrink_to_fit();
        self.fields.shrink_to_fit();
        self
    }

    pub(super) fn open(&mut self, role: &str) {
        let record = Record {
            kind: self.intern(""),
            role: self.intern(role),
            id: Text::default(),
            parent: self.open.last().map(|&(parent, _)| parent),
            document: self.documents.len() as u32 - 1,
            fields: 0..0,
        };
        self.open.push((self.records.len() as u32, self.pending.len()));
        self.records.push(record);
    }

    pub(super) fn set_kind(&mut self, kind: &str) {
        let kind = self.intern(kind);
        self.update(|record| record.kind = kind);
    }

    pub(super) fn set_id(&mut self, id: &str) {
        let id = self.pack(id);
        self.update(|record| record.id = id);
    }

    pub(super) fn add_field(&mut self, key: &str, value: &str) {
        if !self.open.is_empty() {
            let field = Field { key: self.intern(key), value: self.pack(value) };
            self.pending.push(field);
        }
    }

    pub(super) fn close(&mut self) {
        let Some((index, first_field)) = self.open.pop() else { return };
        let start = self.fields.len() as u32;
        self.fields.extend(self.pending.drain(first_field..));
        self.records[index as usize].fields = start..self.fields.len() as u32;
    }

    /// Closes a record that turned out to be only a value, and makes that a field of its parent.
    pub(super) fn close_as_field(&mut self, value: &str) {
        match self.open.last() {
            Some(&(index, first_field)) if index as usize + 1 == self.records.len() => {
                let key = self.records[index as usize].role;
                self.open.pop();
                self.records.pop();
                self.pending.truncate(first_field);
                let value = self.pack(value);
                self.pending.push(Field { key, value });
            }
            _ => self.close(),
        }
    }

    pub(super) fn text(&self, Text { chunk, start, len }: Text) -> &str {
        self.chunks.get(chunk as usize).map_or("", |chunk| &chunk[start as usize..][..len as usize])
    }

    pub(super) fn symbol(&self, symbol: Symbol) -> &str {
        &self.symbols[symbol.0 as usize]
    }

    fn update(&mut self, change: impl FnOnce(&mut Record)) {
        if let Some(&(index, _)) = self.open.last() {
            change(&mut self.records[index as usize]);
        }
    }

    fn intern(&mut self, name: &str) -> Symbol {
        if let Some(&symbol) = self.symbol_ids.get(name) {
            return symbol;
        }
        let symbol = Symbol(self.symbols.len() as u32);
        self.symbols.push(name.into());
        self.symbol_ids.insert(name.into(), symbol);
        symbol
    }

    fn pack(&mut self, text: &str) -> Text {
        if self.chunks.last().is_none_or(|last| last.capacity() - last.len() < text.len()) {
            self.chunks.push(String::with_capacity(CHUNK_BYTES.max(text.len())));
        }
        let chunk = self.chunks.len() - 1;
        let start = self.chunks[chunk].len();
        self.chunks[chunk].push_str(text);
        Text { chunk: chunk as u32, start: start as u32, len: text.len() as u32 }
    }
}
