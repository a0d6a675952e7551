//! Every rule's name, severity, summary and fix. `docs/rules.md` is written from these tables.

mod activities;
mod cosim;
mod files;
mod machines;
mod scripts;
mod structure;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use statewalk_report::Severity;

#[derive(Debug)]
pub struct Rule {
    /// Stable: reports and lists of accepted findings refer to it.
    pub name: &'static str,
    pub severity: Severity,
    pub summary: &'static str,
    pub fix: &'static str,
}

#[derive(Debug)]
pub struct Area {
    pub title: &'static str,
    pub rules: &'static [Rule],
}

pub const AREAS: &[Area] = &[
    Area { title: "Files", rules: files::FILES },
    Area { title: "Structure", rules: structure::STRUCTURE },
    Area { title: "Ports and connectors", rules: structure::PORTS },
    Area { title: "Systems", rules: structure::SYSTEMS },
    Area { title: "Regions and states", rules: machines::STATES },
    Area { title: "Transitions and pseudostates", rules: machines::TRANSITIONS },
    Area { title: "Events and time", rules: machines::EVENTS },
    Area { title: "Guards", rules: scripts::GUARDS },
    Area { title: "Control flow in activities", rules: activities::CONTROL },
    Area { title: "Actions and their data", rules: activities::ACTIONS },
    Area { title: "Scripts", rules: scripts::SCRIPTS },
    Area { title: "Properties", rules: scripts::PROPERTIES },
    Area { title: "Architectures for co-simulation", rules: cosim::DESIGNS },
    Area { title: "Connections and algebraic loops", rules: cosim::CONNECTIONS },
    Area { title: "The subset of Horváth et al.", rules: files::SUBSET },
];

pub fn rules() -> impl Iterator<Item = &'static Rule> {
    AREAS.iter().flat_map(|area| area.rules)
}

pub fn rule(name: &str) -> Option<&'static Rule> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Rule>> =
        LazyLock::new(|| rules().map(|rule| (rule.name, rule)).collect());
    BY_NAME.get(name).copied()
}

/// Rows of a severity, a name, a summary and a fix.
macro_rules! table {
    ($($severity:ident $name:literal $summary:literal $fix:literal)*) => {
        &[$(Rule { name: $name, severity: statewalk_report::Severity::$severity, summary: $summary, fix: $fix }),*]
    };
}
use table;
