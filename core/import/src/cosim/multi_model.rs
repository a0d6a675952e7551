//! An INTO-CPS multi-model: FMUs by key, and connections between `{key}.instance.variable`s.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use statewalk_model::Model;
use statewalk_model::architecture::{Causality, Connection, Quantity};

use super::assembly::Assembly;
use super::builder::{UNKNOWN_END, element};
use super::library::{Library, stem};
use crate::Cause;
use crate::format::base_name;

#[derive(Deserialize)]
pub struct MultiModel {
    fmus: BTreeMap<String, String>,
    #[serde(default)]
    connections: BTreeMap<String, Vec<String>>,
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
        let mut instances = FxHashMap::default();
        let mut port = |assembly: &mut Assembly<'a, '_>, end: &'a str, causality| {
            let found = split(end.trim()).and_then(|names| Some((names, self.fmus.get(names.0)?)));
            let Some(((_, instance, variable), path)) = found else {
                let message = format!("{end} is not {{key}}.instance.variable with a key of \"fmus\".");
                assembly.builder.report(UNKNOWN_END, system, message);
                return Ok(None);
            };
            if !instances.contains_key(instance) {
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
        assembly.finish()
    }
}
