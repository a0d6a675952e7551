//! SysML v2 text.
//!
//! The `parser` gives declarations, and `names` says what each name in them stands for. A mistake in
//! either refuses the files. What is well written but has no reading is reported, and held as unknown.

mod action;
mod activity;
mod chain;
mod connection;
mod lexer;
mod machine;
mod names;
mod parser;
mod property;
mod structure;
mod survey;
mod transition;
mod tree;
mod units;
mod value;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;

use crate::record::{self, UNSUPPORTED};
use crate::{Cause, ImportError};
use names::Names;
pub use parser::is_sysml;
use tree::{Decl, DeclId, Kind, Span};

const MAX_MISTAKES: usize = 100;
/// Definitions are copied where they are used. This is how many states, actions and terms that may
/// make, beyond one for each byte of text.
const MAX_COPIES: usize = 200_000;

type Mistake = (Span, String);
/// The error says why something has no reading. It has been reported.
type Read<T> = Result<T, String>;

pub struct Text {
    pub name: String,
    pub text: String,
}

struct Reader<'a> {
    texts: &'a [Text],
    locators: &'a [Locator],
    decls: &'a Arena<Decl>,
    names: Names<'a>,
    model: &'a mut Model,
    mistakes: Vec<Mistake>,
    reported: FxHashSet<(usize, usize)>,
    made: structure::Made,
    survey: survey::Survey<'a>,
    states: Arena<machine::StateUse>,
    /// The states that each block exhibits, if it has a machine of its own.
    exhibited: FxHashMap<DeclId, Vec<machine::StateUseId>>,
    fuel: usize,
    depth: usize,
}

pub fn read(texts: &[Text], model: &mut Model) -> Result<(), ImportError> {
    let mut decls = Arena::new();
    let root = decls.alloc(Decl { kind: Kind::Package, ..Decl::default() });
    let mut mistakes = Vec::new();
    for (file, Text { text, .. }) in texts.iter().enumerate() {
        parser::parse(file, text, root, &mut decls, &mut mistakes);
    }
    let locators: Vec<Locator> = texts.iter().map(|each| Locator::new(&each.name, &each.text)).collect();
    // Names are not looked up in a text with holes, where most complaints would be false.
    if mistakes.is_empty() {
        let mut reader = Reader {
            texts,
            locators: &locators,
            decls: &decls,
            names: Names::new(&decls, &mut mistakes),
            model,
            mistakes,
            reported: FxHashSet::default(),
            made: structure::Made::default(),
            survey: survey::Survey::new(&decls),
            states: Arena::new(),
            exhibited: FxHashMap::default(),
            fuel: MAX_COPIES + texts.iter().map(|each| each.text.len()).sum::<usize>(),
            depth: 0,
        };
        reader.structure();
        reader.machines();
        reader.properties();
        reader.check_unused_names();
        mistakes = reader.mistakes;
    }
    mistakes.sort();
    let Some((first, _)) = mistakes.first() else { return Ok(()) };
    let file = &texts[first.file].name;
    let placed =
        mistakes.into_iter().map(|(span, why)| (locators[span.file].place(span.start..span.end), why));
    Err(Cause::Mistakes(placed.take(MAX_MISTAKES).collect()).of(file))
}

fn excerpt(text: &str) -> String {
    const LENGTH: usize = 60;
    let cut = text.char_indices().nth(LENGTH).map(|(end, _)| format!("{}…", &text[..end]));
    cut.unwrap_or_else(|| text.to_owned())
}

impl<'a> Reader<'a> {
    fn decl(&self, id: DeclId) -> &'a Decl {
        &self.decls[id]
    }

    fn owner(&self, id: DeclId) -> DeclId {
        self.decls[id].owner.unwrap_or(id)
    }

    /// The text on one line, without its comments.
    fn text(&self, span: Span) -> String {
        let written = &self.texts[span.file].text[span.start..span.end];
        let (mut line, mut end) = (String::new(), 0);
        for token in lexer::tokens(0, written).take_while(|token| token.class != lexer::Class::End) {
            line.extend((token.span.start > end && end > 0).then_some(' '));
            line += token.text;
            end = token.span.end;
        }
        line
    }

    /// What cannot be read keeps no text, or it would be taken for prose.
    fn source<T>(&self, span: Span, parsed: Read<T>) -> Source<T> {
        Source { text: if parsed.is_ok() { self.text(span) } else { String::new() }, parsed }
    }

    fn add_element(
        &mut self,
        name: &str,
        kind: &'static str,
        owner: Option<ElementId>,
        span: Span,
    ) -> ElementId {
        let source_id = format!("sysml-{}", self.model.elements.len());
        let element =
            self.model.elements.alloc(Element { name: name.trim().to_owned(), kind, owner, source_id });
        self.model.places.insert(element, self.locators[span.file].place(span.start..span.end));
        element
    }

    fn is_news(&mut self, span: Span) -> bool {
        self.reported.insert((span.file, span.start))
    }

    fn mistake(&mut self, span: Span, message: String) -> String {
        if self.mistakes.len() < MAX_MISTAKES && self.mistakes.iter().all(|(known, _)| *known != span) {
            self.mistakes.push((span, message.clone()));
        }
        message
    }

    /// A diagnostic at some words within a declaration.
    fn report(&mut self, rule: &'static str, within: DeclId, span: Span, reason: String) -> String {
        if self.is_news(span) {
            let owner = self.nearest_element(within);
            let element = self.add_element(&excerpt(&self.text(span)), "text", owner, span);
            let mut letters = reason.chars();
            let first = letters.next().map(|first| first.to_ascii_uppercase());
            record::report(
                self.model,
                rule,
                element,
                first.into_iter().chain(letters).chain(['.']).collect::<String>(),
            );
        }
        reason
    }

    fn unsupported(&mut self, within: DeclId, span: Span, what: &str) -> String {
        self.report(UNSUPPORTED, within, span, format!("{what} has no reading"))
    }

    /// Reads something that may be a copy of a definition, within the limits on copying.
    fn copying<T>(&mut self, span: Span, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        if self.fuel == 0 || self.depth >= 2 * parser::MAX_DEPTH {
            let message = match self.fuel {
                0 => "with each definition copied where it is used, the model is too large",
                _ => "this is defined by itself, or through too many other definitions",
            };
            // Every branch of a recursion would run into the limit again.
            let is_first = std::mem::take(&mut self.fuel) > 0 || self.mistakes.is_empty();
            return Err(if is_first { self.mistake(span, message.to_owned()) } else { message.to_owned() });
        }
        self.fuel -= 1;
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }
}
