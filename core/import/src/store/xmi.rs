//! Streams XMI into records. Names are matched without their prefix, which differs between tools.

use quick_xml::errors::{Error, IllFormedError, SyntaxError};
use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Records, is_ignored};
use crate::sheets::{SYMBOLS, Sheets};
use crate::{Cause, MAX_NESTING, Position};

pub fn read(text: &str, records: &mut Records, sheets: &mut Sheets) -> Result<(), Cause> {
    let mut stream = Stream { records, open: Vec::new(), content: String::new() };
    events(text, sheets, &mut |event| stream.take(event))
}

/// Hands over the events of any XML text, but for diagrams. An empty element has a start and an end.
pub fn events(
    text: &str,
    sheets: &mut Sheets,
    take: &mut dyn FnMut(Event) -> Result<(), Error>,
) -> Result<(), Cause> {
    let mut reader = Reader::from_str(text);
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0;
    let truncated = || Cause::Truncated(Position::at(text, text.len()));
    loop {
        let start = reader.buffer_position() as usize;
        let step = match reader.read_event() {
            Ok(Event::Eof) if depth == 0 => return Ok(()),
            Ok(Event::Eof) => return Err(truncated()),
            Ok(Event::Start(_)) if depth == MAX_NESTING => {
                return Err(Cause::TooDeep { what: "XML elements", limit: MAX_NESTING });
            }
            Ok(Event::Start(tag)) if tag.name().into_inner() == SYMBOLS => {
                match reader.read_to_end(tag.name()) {
                    Err(Error::IllFormed(IllFormedError::MissingEndTag(_))) => return Err(truncated()),
                    read => read.map(|inside| sheets.read(&text[inside.start as usize..inside.end as usize])),
                }
            }
            Ok(event) => {
                depth = depth + usize::from(matches!(event, Event::Start(_)))
                    - usize::from(matches!(event, Event::End(_)));
                take(event)
            }
            Err(error) => Err(error),
        };
        match step {
            Ok(()) => {}
            Err(Error::Syntax(error))
                if error != SyntaxError::InvalidBangMarkup || !text[start..].contains('>') =>
            {
                return Err(truncated());
            }
            Err(Error::IllFormed(IllFormedError::UnclosedReference)) if !text[start..].contains('<') => {
                return Err(truncated());
            }
            Err(error) => {
                let at = Position::at(text, start);
                return Err(Cause::Malformed { format: "XML", at, detail: error.to_string() });
            }
        }
    }
}

/// Adds what the event says, if it is character data.
pub fn push_text(content: &mut String, event: &Event) -> Result<(), Error> {
    match event {
        Event::Text(text) => content.push_str(&text.xml10_content()),
        Event::CData(text) => content.push_str(&text.xml10_content()),
        Event::GeneralRef(entity) => match (entity.resolve_char_ref()?, resolve_xml_entity(entity)) {
            (Some(character), _) => content.push(character),
            (None, Some(text)) => content.push_str(text),
            (None, None) => content.extend(["&", entity, ";"]),
        },
        _ => {}
    }
    Ok(())
}

/// What an open XML element is.
enum Open {
    /// `xmi:XMI`, or Cameo's `modelExtension`: its children belong to the record around it.
    Wrapper,
    /// A tool's own data, in which only a `modelExtension` counts.
    Extension,
    Record,
    /// A record without attributes, which is a value if it holds text.
    Plain,
    /// Holds the address.
    Reference(String),
    Ignored,
}

struct Stream<'a> {
    records: &'a mut Records,
    open: Vec<Open>,
    content: String,
}

impl Stream<'_> {
    fn take(&mut self, event: Event) -> Result<(), Error> {
        let is_value = matches!(self.open.last(), Some(Open::Plain));
        match event {
            Event::Start(tag) => {
                self.content.clear();
                let open = self.start(&tag)?;
                self.open.push(open);
            }
            Event::End(_) => {
                match self.open.pop() {
                    Some(Open::Plain) if !self.content.trim().is_empty() => {
                        self.records.close_as_field(&self.content);
                    }
                    Some(Open::Plain | Open::Record) => self.records.close(),
                    _ => {}
                }
                self.content.clear();
            }
            text if is_value => push_text(&mut self.content, &text)?,
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart) -> Result<Open, Error> {
        let (name, prefix) = tag.name().decompose();
        let name = name.into_inner();
        if name == "referenceExtension" {
            self.note_referent(tag)?;
        }
        let is_xmi = prefix.is_some_and(|prefix| prefix.into_inner() == "xmi");
        Ok(match self.open.last() {
            None if name == "XMI" => Open::Wrapper,
            Some(Open::Extension) if name == "modelExtension" => Open::Wrapper,
            Some(Open::Extension | Open::Reference(_) | Open::Ignored) => Open::Ignored,
            _ if is_xmi && name == "Extension" => Open::Extension,
            _ if is_xmi || is_ignored(name) || name == "eAnnotations" => Open::Ignored,
            _ => self.start_element(tag, name, prefix.is_some())?,
        })
    }

    fn start_element(&mut self, tag: &BytesStart, name: &str, name_is_kind: bool) -> Result<Open, Error> {
        let mut open = Open::Plain;
        let mut address = None;
        self.records.open(name);
        if name_is_kind {
            self.records.set_kind(name);
        }
        for attribute in tag.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            let (key, prefix) = attribute.key.decompose();
            open = Open::Record;
            match (prefix.map(|prefix| prefix.into_inner()), key.into_inner()) {
                (Some("xmlns"), _) => {}
                (Some(_), "type") => self.records.set_kind(value.rsplit(':').next().unwrap_or_default()),
                (Some(_), "id") => self.records.set_id(&value),
                (Some(_), "idref") | (None, "href") => address = Some(value.into_owned()),
                (None, key) if !is_ignored(key) => self.records.add_field(key, &value),
                _ => {}
            }
        }
        let Some(address) = address else { return Ok(open) };
        self.records.close_as_field(&address);
        Ok(Open::Reference(address))
    }

    fn note_referent(&mut self, tag: &BytesStart) -> Result<(), Error> {
        if let [.., Open::Reference(address), _] = self.open.as_slice()
            && !self.records.referents.contains_key(address)
            && let Some(path) = tag.try_get_attribute("referentPath")?
        {
            let path = path.normalized_value(XmlVersion::Implicit1_0)?;
            self.records.referents.insert(address.clone(), path.into_owned());
        }
        Ok(())
    }
}
