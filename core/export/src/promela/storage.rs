//! Names and declarations.
//!
//! Steps are atomic, so they share a few scratch variables for their temporaries. Each is zero between
//! steps, and is `hidden` unless a search may have to come back to a choice while it is in use.

use std::collections::BTreeMap;
use std::fmt::Write;

use statewalk_ir::{Interval, Ranges, Storage, System};

use super::expr::literal;
use crate::ExportError;
use crate::names::{LARGEST, state_name};

/// Spin can be given a lower limit for all queues, to shorten its states.
pub(super) fn capacity(limit: u32) -> String {
    format!("CAPACITY_{limit}")
}

/// The smallest type that an array, or a hidden variable, can have.
pub(super) fn whole_type(values: Interval) -> &'static str {
    match (values.min, values.max) {
        (0.0.., ..=255.0) => "byte",
        (-32768.0.., ..=32767.0) => "short",
        _ => "int",
    }
}

fn scalar(name: &str, values: Interval) -> String {
    match (values.min, values.max) {
        (0.0.., ..=1.0) => format!("bit {name}"),
        (0.0.., ..=127.0) => format!("unsigned {name} : {}", (values.max as u32).ilog2() + 1),
        _ => format!("{} {name}", whole_type(values)),
    }
}

/// Also gives the statements that clear the state. A variable that is never written has no place.
pub(super) fn declare_state(system: &System, ranges: &Ranges) -> Result<(String, Vec<String>), ExportError> {
    let (mut limits, mut declarations, mut clear) = (BTreeMap::new(), Vec::new(), Vec::new());
    for (id, var) in system.vars.iter().filter(|(id, _)| ranges[*id].written) {
        let (name, values) =
            (state_name(system, id), ranges[id].values.clamp(Interval::between(-LARGEST, LARGEST)));
        match var.storage {
            Storage::Temporary => {}
            Storage::State => {
                declarations.push(format!("{} = {};\n", scalar(&name, values), literal(var.initial)?));
                clear.push(format!("{name} = 0"));
            }
            Storage::Queue { limit } => {
                limits.insert(limit, capacity(limit));
                declarations
                    .push(format!("{};\n", scalar(&format!("{name}_n"), Interval::between(0, limit.into()))));
                declarations.push(format!("{} {name}[{}];\n", whole_type(values), capacity(limit)));
                clear.push(format!(
                    "do :: {name}_n > 0 -> {name}_n--; {name}[{name}_n] = 0 :: else -> break od; skip"
                ));
            }
        }
    }
    let mut text = String::new();
    for (limit, name) in limits {
        _ = writeln!(text, "#if defined(QUEUE) && QUEUE < {limit}\n#define {name} QUEUE");
        _ = writeln!(text, "#else\n#define {name} {}\n#endif", limit.max(1));
    }
    Ok((text + &declarations.concat(), clear))
}

/// How many scratch variables there are of each kind: whether hidden, and the type.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    declared: BTreeMap<Kind, usize>,
    in_use: BTreeMap<Kind, usize>,
}

impl Scratch {
    /// One that the current step does not use yet.
    pub fn take(&mut self, hidden: bool, values: Interval) -> String {
        let kind = (hidden, whole_type(values));
        let in_use = self.in_use.entry(kind).or_default();
        *in_use += 1;
        let declared = self.declared.entry(kind).or_default();
        *declared = (*declared).max(*in_use);
        scratch_name(kind, *in_use)
    }

    /// Ends the current step, and gives the statements that clear what it used.
    pub fn release(&mut self) -> Vec<String> {
        names(&std::mem::take(&mut self.in_use)).map(|(_, name)| format!("{name} = 0")).collect()
    }

    pub fn declarations(&self) -> String {
        let declare =
            |((hidden, kind), name)| format!("{}{kind} {name};\n", if hidden { "HIDDEN " } else { "" });
        names(&self.declared).map(declare).collect()
    }
}

type Kind = (bool, &'static str);

fn names(counts: &BTreeMap<Kind, usize>) -> impl Iterator<Item = (Kind, String)> {
    counts
        .iter()
        .flat_map(|(&kind, &count)| (1..=count).map(move |number| (kind, scratch_name(kind, number))))
}

fn scratch_name((hidden, kind): Kind, number: usize) -> String {
    format!("{}_{kind}{number}", if hidden { "scratch" } else { "kept" })
}
