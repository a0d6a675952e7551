//! Whether an architecture can be co-simulated: its blocks, its connections and its loops.

mod connections;
mod design;

use rustc_hash::FxHashSet;
use statewalk_graph::{Analysis, Loop, PortGraph, terminal};
use statewalk_model::architecture::{Architecture, Notation, Phase};
use statewalk_model::{Diagnostic, ElementId, Model};

/// How many names a message lists.
const LISTED: usize = 8;

/// What the rules for any UML model say of elements on which those for INTO-SysML say more.
const SUPERSEDED: [&str; 6] = [
    "missing-reference",
    "connector-end-foreign",
    "connector-end-missing",
    "duplicate-classifier",
    "duplicate-id",
    "system-without-behavior",
];

pub struct CheckedArchitecture<'a> {
    pub diagnostics: Vec<Diagnostic>,
    pub analyses: Vec<(Phase, Analysis)>,
    /// The ids in the files of the system, its ports and connectors, and the elements that it has findings at.
    spoken_of: FxHashSet<&'a str>,
}

impl CheckedArchitecture<'_> {
    /// Whether a finding of [`crate::validate`] only repeats one of these, or does not apply.
    pub fn supersedes(&self, rule: &str, element_id: &str) -> bool {
        SUPERSEDED.contains(&rule) && self.spoken_of.contains(element_id)
    }
}

pub fn validate_architecture<'a>(model: &'a Model, architecture: &Architecture) -> CheckedArchitecture<'a> {
    let mut check = Check { model, architecture, found: architecture.diagnostics.clone() };
    if let Notation::IntoSysml { design, .. } = architecture.notation {
        check.design(&model.designs[design]);
    }
    if architecture.notation != Notation::Graph {
        check.connections();
    }
    let analyse = |&phase: &Phase| (phase, PortGraph::of(architecture, phase).analyse());
    let analyses: Vec<_> = architecture.phases().iter().map(analyse).collect();
    check.loops(&analyses);
    let elements = (check.found.iter().map(|each| each.element))
        .chain(architecture.terminals.values().map(|each| each.element))
        .chain(architecture.connections.iter().map(|each| each.element))
        .chain([architecture.element]);
    let ids = elements.map(|each| model.elements[each].source_id.as_str());
    let spoken_of = ids.filter(|id| !id.is_empty()).collect();
    CheckedArchitecture { diagnostics: check.found, analyses, spoken_of }
}

/// Where a loop is reported: at its first port.
pub fn loop_element(architecture: &Architecture, found: &Loop) -> ElementId {
    architecture.terminals[terminal(found.ports[0])].element
}

struct Check<'a> {
    model: &'a Model,
    architecture: &'a Architecture,
    found: Vec<Diagnostic>,
}

/// The first few of the names.
fn list(names: &mut dyn ExactSizeIterator<Item = String>, separator: &str) -> String {
    let more = names.len().saturating_sub(LISTED);
    let text = names.take(LISTED).collect::<Vec<_>>().join(separator);
    if more == 0 { text } else { format!("{text}{separator}{more} more") }
}

impl Check<'_> {
    fn report(&mut self, rule: &'static str, element: ElementId, message: String) {
        self.found.push(Diagnostic { rule, element, message });
    }

    /// A loop that is the same in both phases is one finding.
    fn loops(&mut self, analyses: &[(Phase, Analysis)]) {
        let [stepping, initial] = [0, 1].map(|position| match analyses.get(position) {
            Some((_, Analysis::Loops(loops))) => loops.as_slice(),
            _ => &[],
        });
        let [in_steps, at_first] = [stepping, initial].map(|loops| {
            loops.iter().map(|each| (&each.cycle, &each.ports, &each.undeclared)).collect::<FxHashSet<_>>()
        });
        for found in stepping {
            let is_both = at_first.contains(&(&found.cycle, &found.ports, &found.undeclared));
            let when = if is_both { "during initialisation and while stepping" } else { "while stepping" };
            self.report_loop(found, when, "A co-simulation has to lag a step behind there, or repeat steps.");
        }
        for found in
            initial.iter().filter(|each| !in_steps.contains(&(&each.cycle, &each.ports, &each.undeclared)))
        {
            self.report_loop(
                found,
                "during initialisation",
                "Their initial values have to be found by iteration.",
            );
        }
    }

    fn report_loop(&mut self, found: &Loop, when: &str, consequence: &str) {
        let name = |&port: &u32| self.architecture.path(self.model, terminal(port));
        let cycle =
            format!("{} -> {}", list(&mut found.cycle.iter().map(name), " -> "), name(&found.cycle[0]));
        let delays =
            &mut found.delays.iter().map(|edge| format!("{} -> {}", name(&edge.from), name(&edge.to)));
        let (delays, count) = (list(delays, ", "), found.ports.len());
        let (rule, verb, cause) = if found.definite_ports.is_empty() {
            let outputs = list(&mut found.undeclared.iter().map(name), ", ");
            ("possible-algebraic-loop", "may form", format!("No dependencies are declared for {outputs}."))
        } else {
            ("algebraic-loop", "form", consequence.to_owned())
        };
        let subject =
            if count == 1 { "A port and its own value".to_owned() } else { format!("{count} ports") };
        let message =
            format!("{subject} {verb} a loop {when}: {cycle}. {cause} Delaying {delays} would break it.");
        self.report(rule, loop_element(self.architecture, found), message);
    }
}
