//! Architectures for co-simulation, in the report's terms.

use rustc_hash::FxHashSet;
use statewalk_graph::{Analysis, PortGraph, terminal};
use statewalk_model::architecture::{self as model, Architecture, Notation};
use statewalk_model::{Diagnostic, Model};
use statewalk_report::architecture as report;
use statewalk_report::{Report, Request};
use statewalk_validate::{loop_element, validate, validate_architecture};

use crate::{Refusal, diagnostics};

/// The formats for a port dependency graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GraphFormat {
    GraphMl,
    Cspm,
}

pub fn name(model: &Model, architecture: &Architecture) -> String {
    model.qualified_name(architecture.element)
}

/// All of them, or those that the name means: their own, one of its levels, or the end of their file's path.
pub fn named<'a>(model: &'a Model, wanted: Option<&str>) -> Vec<&'a Architecture> {
    let all = || model.architectures.iter();
    let Some(wanted) = wanted.map(str::trim).filter(|wanted| !wanted.is_empty()) else {
        return all().collect();
    };
    let (tail, run, file) = (format!("::{wanted}"), format!("::{wanted}::"), format!("/{wanted}/"));
    let tests: [&dyn Fn(&Architecture) -> bool; 4] = [
        &|each| name(model, each) == wanted,
        &|each| name(model, each).ends_with(&tail),
        &|each| each.notation == Notation::Fmi && format!("::{}", name(model, each)).contains(&run),
        &|each| format!("/{}/", each.file.replace('\\', "/")).contains(&file),
    ];
    let matching = tests.iter().map(|is_match| all().filter(|each| is_match(each)).collect::<Vec<_>>());
    matching.into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

/// The report on one architecture that is asked for by name.
pub fn report(model: &Model, architecture: &Architecture, request: &Request) -> Report {
    let general = match architecture.notation {
        Notation::IntoSysml { block: Some(block), .. } => validate(model, Some(block), request.subset),
        _ => Vec::new(),
    };
    let mut report = Report {
        system: Some(name(model, architecture)),
        diagnostics: diagnostics::describe(model, general, &request.accepted),
        ..Report::default()
    };
    extend(&mut report, model, &[architecture], request);
    report
}

pub fn extend(report: &mut Report, model: &Model, architectures: &[&Architecture], request: &Request) {
    let mut found: Vec<Diagnostic> = Vec::new();
    for &architecture in architectures {
        statewalk_optional::begin();
        let checked = validate_architecture(model, architecture);
        report.diagnostics.retain(|each| !checked.supersedes(&each.rule, &each.element_id));
        found.extend(checked.diagnostics);
        let holders: FxHashSet<_> = architecture.components.values().filter_map(|each| each.parent).collect();
        let mut described = report::Architecture {
            name: name(model, architecture),
            components: architecture.components.len() - holders.len().max(1),
            ports: architecture.terminals.len(),
            connections: architecture.connections.len(),
            orders: Vec::new(),
        };
        for (phase, analysis) in checked.analyses {
            let phase =
                if phase == model::Phase::Step { report::Phase::Step } else { report::Phase::Initialisation };
            match analysis {
                Analysis::Order(ports) => {
                    described.orders.push(report::Order { phase, ports: paths(model, architecture, &ports) });
                }
                Analysis::Loops(loops) => {
                    report.loops.extend(loops.iter().map(|each| describe(model, architecture, phase, each)));
                }
            }
        }
        report.architectures.push(described);
    }
    report.diagnostics.extend(diagnostics::describe(model, found, &request.accepted));
    report.diagnostics.sort_by_key(|diagnostic| diagnostic.severity);
}

fn paths(model: &Model, architecture: &Architecture, ports: &[u32]) -> Vec<String> {
    ports.iter().map(|&port| architecture.path(model, terminal(port))).collect()
}

fn describe(
    model: &Model,
    architecture: &Architecture,
    phase: report::Phase,
    found: &statewalk_graph::Loop,
) -> report::Loop {
    let paths = |ports: &[u32]| paths(model, architecture, ports);
    let path = |port| architecture.path(model, terminal(port));
    report::Loop {
        system: name(model, architecture),
        phase,
        definite: !found.definite_ports.is_empty(),
        ports: paths(&found.ports),
        cycle: paths(&found.cycle),
        definite_ports: paths(&found.definite_ports),
        undeclared: paths(&found.undeclared),
        cycles: found.cycles.listed.iter().map(|cycle| paths(cycle)).collect(),
        cycle_count: found.cycles.count,
        all_counted: found.cycles.is_complete,
        delays: found.delays.iter().map(|edge| [path(edge.from), path(edge.to)]).collect(),
        element: model.qualified_name(loop_element(architecture, found)),
    }
}

pub fn export(
    model: &Model,
    architecture: &Architecture,
    format: GraphFormat,
    phase: model::Phase,
) -> Result<String, Refusal> {
    if !architecture.phases().contains(&phase) {
        return Err(Refusal::because("only a system of FMUs has a separate graph for initialisation"));
    }
    let names: Vec<String> =
        architecture.terminals.iter().map(|(id, _)| architecture.path(model, id)).collect();
    let write =
        if format == GraphFormat::GraphMl { statewalk_export::graphml } else { statewalk_export::cspm };
    Ok(write(&model.label(architecture.element), &PortGraph::of(architecture, phase), &names))
}
