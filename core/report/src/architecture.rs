//! What is said of systems that are put together for co-simulation. Ports go by their dotted paths.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::wording::counted;
use crate::{Diagnostic, Outline};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Step,
    Initialisation,
}

/// A largest set of ports that all need one another at the same instant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Loop {
    pub system: String,
    pub phase: Phase,
    /// It has a cycle of connections and declared dependencies alone.
    pub definite: bool,
    pub ports: Vec<String>,
    /// A shortest cycle, which in a definite loop assumes nothing. The last port leads back to the first.
    pub cycle: Vec<String>,
    /// The ports on the cycles that assume nothing.
    pub definite_ports: Vec<String>,
    /// The outputs that do not say what they depend on, and are taken to depend on every input.
    pub undeclared: Vec<String>,
    /// The first few elementary cycles.
    pub cycles: Vec<Vec<String>>,
    pub cycle_count: u32,
    /// False if counting stopped early.
    pub all_counted: bool,
    /// Connections, as source and target, that leave no cycle if all are delayed.
    pub delays: Vec<[String; 2]>,
    /// The `element` of its diagnostic.
    pub element: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Architecture {
    pub name: String,
    /// Those that hold no others.
    pub components: usize,
    pub ports: usize,
    pub connections: usize,
    /// One for each phase that has no loop.
    pub orders: Vec<Order>,
}

/// Every port, each after all that it needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Order {
    pub phase: Phase,
    pub ports: Vec<String>,
}

impl Phase {
    pub fn during(self) -> &'static str {
        match self {
            Phase::Step => "while stepping",
            Phase::Initialisation => "during initialisation",
        }
    }
}

impl Loop {
    pub fn title(&self) -> String {
        let certainty = if self.definite { "Definite" } else { "Possible" };
        format!("{certainty} loop of {} {}", counted(self.ports.len() as u64, "port"), self.phase.during())
    }

    pub fn is_reported_by(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.element == self.element && diagnostic.rule.ends_with("algebraic-loop")
    }

    /// The keys of its ports in its system's outline, and of the connectors between them.
    pub fn keys<'a>(&self, outline: &'a Outline) -> Vec<&'a str> {
        let paths: HashSet<&String> = self.ports.iter().collect();
        let (ends, mut keys): (HashSet<_>, Vec<_>) = (outline.ports())
            .filter(|(.., path)| paths.contains(path))
            .map(|(end, element, _)| (end, element.key.as_str()))
            .unzip();
        let connectors = outline.parts.iter().flat_map(|part| &part.connectors);
        let between = connectors.filter(|each| each.ends.iter().all(|end| ends.contains(end)));
        keys.extend(between.map(|each| each.element.key.as_str()));
        keys
    }

    pub fn cycles_counted(&self) -> String {
        let count = counted(self.cycle_count.into(), "elementary cycle");
        if self.all_counted { count } else { format!("at least {count}") }
    }
}

impl Architecture {
    pub fn size(&self) -> String {
        let counts = [(self.components, "component"), (self.ports, "port"), (self.connections, "connection")];
        let known = counts.into_iter().filter(|&(count, noun)| count > 0 || noun != "component");
        known.map(|(count, noun)| counted(count as u64, noun)).collect::<Vec<_>>().join(", ")
    }
}
