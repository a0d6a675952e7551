//! Streams MMS element JSON into records: an envelope, a bare array, or an element on each line.
//!
//! Features get the names that XMI gives them, so `sourceId` and `triggerIds` become `source` and `trigger`.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Records, is_ignored};
use crate::{Cause, Position};

pub fn read(text: &str, records: &mut Records) -> Result<(), Cause> {
    let first = records.records.len();
    let mut json = serde_json::Deserializer::from_str(text);
    while json.end().is_err() {
        Value { records, feature: "" }.deserialize(&mut json).map_err(|error| refusal(text, &error))?;
    }
    let has_elements = records.records[first..].iter().any(|record| !records.text(record.id).is_empty());
    if has_elements { Ok(()) } else { Err(Cause::NoElements) }
}

pub fn refusal(text: &str, error: &serde_json::Error) -> Cause {
    let message = error.to_string();
    let detail = message.split(" at line ").next().unwrap_or_default().to_owned();
    if error.is_eof() {
        Cause::Truncated(Position::at(text, text.len()))
    } else if detail == "recursion limit exceeded" {
        Cause::TooDeep { what: "JSON values", limit: 127 }
    } else {
        Cause::Malformed {
            format: "JSON",
            at: Position { line: error.line(), column: error.column() },
            detail,
        }
    }
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// The value of a feature of the open record. The feature is empty in a list of elements.
struct Value<'a> {
    records: &'a mut Records,
    feature: &'a str,
}

impl Value<'_> {
    fn scalar<E>(self, text: &str) -> Result<(), E> {
        match self.feature {
            "id" => self.records.set_id(text),
            "type" => self.records.set_kind(text),
            feature if !text.is_empty() => self.records.add_field(plain_name(feature), text),
            _ => {}
        }
        Ok(())
    }
}

fn plain_name(key: &str) -> &str {
    let key = key.trim_start_matches('_');
    key.strip_suffix("Ids").or_else(|| key.strip_suffix("Id")).unwrap_or(key)
}

fn is_read(key: &str) -> bool {
    let is_addition = key.starts_with('_') && key != "_appliedStereotypeIds";
    !is_addition && !is_ignored(plain_name(key)) && !matches!(key, "packagedElementIds" | "rejected")
}

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a JSON value")
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    /// Most flags are false, which is also what an absent one means.
    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        match value {
            true => self.scalar("true"),
            false if matches!(self.feature, "value" | "isSynchronous") => self.scalar("false"),
            false => Ok(()),
        }
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.scalar(&value.to_string())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.scalar(&value.to_string())
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.scalar(&format!("{value:?}"))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while list.next_element_seed(Value { records: self.records, feature: self.feature })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let Value { records, feature } = self;
        let mut is_open = true;
        records.open(plain_name(feature));
        while let Some(Key(key)) = object.next_key()? {
            if feature.is_empty() && matches!(&*key, "elements" | "contextElements") {
                // The object is an envelope, which does not own what it lists.
                if std::mem::take(&mut is_open) {
                    records.close();
                }
                object.next_value_seed(Value { records, feature: "" })?;
            } else if is_open && is_read(&key) {
                object.next_value_seed(Value { records, feature: &key })?;
            } else {
                object.next_value::<IgnoredAny>()?;
            }
        }
        if is_open {
            records.close();
        }
        Ok(())
    }
}
