//! Instances of FMUs and the ports that are connected, whichever file describes the system.

use percent_encoding::percent_decode_str;
use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::architecture::*;
use statewalk_model::{ArenaMap, ElementId, Model};

use super::builder::{Builder, UNKNOWN_END, element};
use super::fmu::{Fmu, Needs};
use super::library::stem;
use crate::Cause;
use crate::format::base_name;

/// Looking for a likely name reads all of an FMU's variables, so it is done for the first findings only.
const MOST_SUGGESTIONS: usize = 20;

pub struct Assembly<'a, 'm> {
    pub builder: Builder<'m>,
    /// The components that compute, each with its FMU unless that is missing.
    leaves: ArenaMap<ComponentId, Option<&'a Fmu<'a>>>,
    ports: FxHashMap<(ComponentId, &'a str), TerminalId>,
    variables: ArenaMap<TerminalId, usize>,
}

/// What the system's own file says of a port.
pub type Declared = Option<(Causality, Quantity)>;

impl<'a, 'm> Assembly<'a, 'm> {
    pub fn new(model: &'m mut Model, element: ElementId, file: &str) -> Self {
        Assembly {
            builder: Builder::new(model, element, file, Notation::Fmi),
            leaves: ArenaMap::new(),
            ports: FxHashMap::default(),
            variables: ArenaMap::new(),
        }
    }

    /// An FMU with no system around it: all its inputs and outputs, and nothing connected.
    pub fn alone(fmu: &'a Fmu<'a>, model: &'m mut Model) -> Result<(), Cause> {
        let name = fmu.root.text("modelName").unwrap_or("FMU");
        let system = element(model, name, "system", None, "");
        let mut assembly = Assembly::new(model, system, fmu.root.file());
        let component = assembly.instance(assembly.builder.built.root(), name, name, Some(fmu))?;
        for variable in &fmu.variables {
            if matches!(variable.text("causality"), Some("input" | "output")) {
                assembly.port(component, variable.name(), None)?;
            }
        }
        assembly.finish()
    }

    pub fn instance(
        &mut self,
        parent: ComponentId,
        name: &str,
        reference: &str,
        fmu: Option<&'a Fmu<'a>>,
    ) -> Result<ComponentId, Cause> {
        let file = percent_decode_str(base_name(reference.trim_end_matches(['/', '\\']))).decode_utf8_lossy();
        let component = self.builder.component(parent, name, stem(&file), "")?;
        self.leaves.insert(component, fmu);
        if fmu.is_none() {
            let cause = match &*file {
                "" => format!("{name} names no FMU"),
                _ => format!("{file} is not among the files"),
            };
            let message = format!("{cause}, so each output of {name} is taken to depend on all its inputs.");
            self.builder.report("fmu-missing", self.builder.built.components[component].element, message);
        }
        Ok(component)
    }

    /// An FMU knows its own variables best. A port that does not exist is reported.
    pub fn port(
        &mut self,
        component: ComponentId,
        written: &'a str,
        declared: Declared,
    ) -> Result<Option<TerminalId>, Cause> {
        let fmu = self.leaves.get(component).copied().flatten();
        let variable = fmu.and_then(|fmu| fmu.variable(written));
        // An alias is the same port.
        let name = fmu.zip(variable).map_or(written, |(fmu, variable)| fmu.variables[variable].name());
        if let Some(&known) = self.ports.get(&(component, name)) {
            return Ok(Some(known));
        }
        let (causality, quantity) = match (fmu, variable, declared) {
            (Some(fmu), Some(variable), declared) => {
                let ty = fmu.type_name(variable).map(|name| self.builder.primitive(name));
                let unit = fmu.unit(variable).map(Box::new).or_else(|| declared?.1.unit);
                (fmu.causality(variable), Quantity { ty, unit, size: fmu.size(variable) })
            }
            (None, _, Some(declared)) => declared,
            _ => {
                self.report_unknown(component, name, fmu);
                return Ok(None);
            }
        };
        let element = self.builder.member(component, name, "port", "");
        let terminal = self.builder.terminal(Terminal { element, component, causality, quantity })?;
        self.ports.insert((component, name), terminal);
        variable.map(|variable| self.variables.insert(terminal, variable));
        Ok(Some(terminal))
    }

    fn report_unknown(&mut self, component: ComponentId, name: &str, fmu: Option<&Fmu>) {
        let variables = fmu.filter(|_| self.builder.built.diagnostics.len() < MOST_SUGGESTIONS);
        let likeness = |other: &str| strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase());
        let scored = variables.into_iter().flat_map(|fmu| &fmu.variables).map(|each| each.name());
        let best = scored.map(|each| (likeness(each), each)).max_by(|one, other| one.0.total_cmp(&other.0));
        let hint = best.filter(|best| best.0 > 0.8).map(|best| format!(" Did you mean {}?", best.1));
        let element = self.builder.built.components[component].element;
        let holder = self.builder.model.label(element);
        let message = format!("A connection names {name}, which {holder} does not have.");
        self.builder.report(UNKNOWN_END, element, message + &hint.unwrap_or_default());
    }

    /// Adds the dependencies inside each FMU.
    pub fn finish(mut self) -> Result<(), Cause> {
        let built = &self.builder.built;
        let targets: FxHashSet<TerminalId> = built.connections.iter().map(|each| each.target).collect();
        let mut sides: ArenaMap<ComponentId, [Vec<TerminalId>; 2]> = ArenaMap::new();
        for (id, terminal) in built.terminals.iter() {
            let is_output = match terminal.causality {
                Causality::Input | Causality::Parameter => false,
                Causality::Output | Causality::Fixed => true,
                Causality::Either => !targets.contains(&id),
            };
            sides.entry(terminal.component).or_default()[usize::from(is_output)].push(id);
        }
        for (component, [inputs, outputs]) in sides.iter() {
            if let Some(&fmu) = self.leaves.get(component) {
                self.depend(fmu, inputs, outputs, Phase::Step)?;
                self.depend(fmu, inputs, outputs, Phase::Initialisation)?;
            }
        }
        self.builder.finish();
        Ok(())
    }

    fn depend(
        &mut self,
        fmu: Option<&Fmu>,
        inputs: &[TerminalId],
        outputs: &[TerminalId],
        phase: Phase,
    ) -> Result<(), Cause> {
        // Parameters are set, and calculated, before the first step.
        let takes_part = |each: &TerminalId| {
            let causality = self.builder.built.terminals[*each].causality;
            phase == Phase::Initialisation || !matches!(causality, Causality::Parameter | Causality::Fixed)
        };
        let [inputs, outputs] =
            [inputs, outputs].map(|side| side.iter().copied().filter(takes_part).collect::<Vec<_>>());
        let by_variable: FxHashMap<usize, TerminalId> =
            inputs.iter().filter_map(|&input| Some((*self.variables.get(input)?, input))).collect();
        for output in outputs {
            match fmu.map_or(Needs::Undeclared, |fmu| fmu.needs(self.variables[output], phase)) {
                Needs::Declared(variables) => {
                    let needed: Vec<_> =
                        variables.iter().filter_map(|each| by_variable.get(each).copied()).collect();
                    self.builder.depend(&needed, output, phase, false)?;
                    continue;
                }
                Needs::Damaged(entry) => {
                    let message = format!(
                        "Its dependencies list {entry}, which is no variable, so it is taken to depend on every input."
                    );
                    let element = self.builder.built.terminals[output].element;
                    self.builder.report("dependency-on-no-variable", element, message);
                }
                Needs::Undeclared => {}
            }
            self.builder.depend(&inputs, output, phase, true)?;
        }
        Ok(())
    }
}
