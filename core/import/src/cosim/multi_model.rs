//! An INTO-CPS multi-model: FMUs by key, and connections between `{key}.instance.variable`s.

use std::fmt;
use std::marker::PhantomData;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use statewalk_model::Model;
use statewalk_model::architecture::{Causality, Connection, Quantity};

use super::assembly::Assembly;
use super::builder::{UNKNOWN_END, element};
use super::library::{Library, stem};
use crate::Cause;
use crate::format::base_name;

#[derive(Deserialize)]
pub struct MultiModel {
    #[serde(deserialize_with = "entries")]
    fmus: Vec<(String, String)>,
    #[serde(default, deserialize_with = "entries")]
    connections: Vec<(String, Vec<String>)>,
}

/// An object's entries as written. An output that is listed twice keeps the targets of both.
fn entries<'de, D: Deserializer<'de>, V: Deserialize<'de>>(json: D) -> Result<Vec<(String, V)>, D::Error> {
    struct Entries<V>(PhantomData<V>);

    impl<'de, V: Deserialize<'de>> Visitor<'de> for Entries<V> {
        type Value = Vec<(String, V)>;

        fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
            out.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| object.next_entry().transpose()).collect()
        }
    }
    json.deserialize_map(Entries(PhantomData))
}

pub fn parse(text: &str) -> Result<MultiModel, Cause> {
    serde_json::from_str(text).map_err(|error| crate::store::json::refusal(text, &error))
}

/// The key, the key with the instance, and the variable, whose name may hold dots.
fn split(end: &str) -> Option<(&str, &str, &str)> {
    let key = &end[..end.find("}.").map(|brace| brace + 1).or_else(|| end.find('.'))?];
    let dot = key.len() + 1 + end[key.len() + 1..].find('.')?;
    Some((key, &end[..dot], &end[dot + 1..]))
}

impl MultiModel {
    pub fn read<'a>(&'a self, file: &str, library: &'a Library<'a>, model: &mut Model) -> Result<(), Cause> {
        let system = element(model, stem(base_name(file)), "system", None, "");
        let mut assembly = Assembly::new(model, system, file);
        let root = assembly.builder.built.root();
        let paths: FxHashMap<&str, &str> = self.fmus.iter().map(|(key, path)| (&**key, &**path)).collect();
        let mut unconnected = paths.clone();
        let mut instances = FxHashMap::default();
        let mut port = |assembly: &mut Assembly<'a, '_>, end: &'a str, causality| {
            let found = split(end.trim()).and_then(|names| Some((names, *paths.get(names.0)?)));
            let Some(((key, instance, variable), path)) = found else {
                let message = format!("{end} is not {{key}}.instance.variable with a key of \"fmus\".");
                assembly.builder.report(UNKNOWN_END, system, message);
                return Ok(None);
            };
            if !instances.contains_key(instance) {
                unconnected.remove(key);
                instances.insert(instance, assembly.instance(root, instance, path, library.fmu(path, file))?);
            }
            assembly.port(instances[instance], variable, Some((causality, Quantity::default())))
        };
        for (from, all) in self.connections.iter().filter(|(_, all)| !all.is_empty()) {
            let source = port(&mut assembly, from, Causality::Output)?;
            for to in all {
                let target = port(&mut assembly, to, Causality::Input)?;
                let Some((source, target)) = source.zip(target) else { continue };
                let written = Connection::new(system, root, source, target);
                let element = assembly.builder.connect(written, "")?;
                if assembly.builder.built.turned(&written).is_some() {
                    let message = format!("{from} is an input, but is written as the source of {to}.");
                    assembly.builder.report("connection-reversed", element, message);
                }
            }
        }
        for (key, path) in self.fmus.iter().filter(|(key, _)| unconnected.contains_key(key.as_str())) {
            assembly.instance(root, key, path, library.fmu(path, file))?;
        }
        assembly.finish()
    }
}
