//! Whether the two ends of each connection agree in direction, type, size and unit.

use statewalk_model::architecture::*;
use statewalk_model::{ArenaMap, closure};

use super::{Check, list};

/// How many ports that say nothing of their value are looked through, on the way back to one that does.
const MOST_SILENT_PORTS: usize = 512;

type Sources = ArenaMap<TerminalId, Vec<TerminalId>>;

impl<'a> Check<'a> {
    pub(super) fn connections(&mut self) {
        let architecture = self.architecture;
        let mut sources = Sources::new();
        let mut sound = Vec::new();
        for connection in &architecture.connections {
            if self.direction(connection) {
                sources.entry(connection.target).or_default().push(connection.source);
                sound.push(connection);
            }
        }
        for connection in sound {
            self.values(connection, &sources);
        }
        for (target, all) in sources.iter() {
            if all.iter().any(|&source| source != all[0]) {
                let rule =
                    if architecture.notation == Notation::Fmi { "several-sources" } else { "flows-merge" };
                let names = list(&mut all.iter().map(|&source| self.path(source)), ", ");
                let message = format!("{} is fed by {names}.", self.path(target));
                self.report(rule, architecture.terminals[target].element, message);
            }
        }
    }

    fn path(&self, terminal: TerminalId) -> String {
        self.architecture.path(self.model, terminal)
    }

    /// Whether a value can pass.
    fn direction(&mut self, connection: &Connection) -> bool {
        let ends = [connection.source, connection.target];
        let causalities = ends.map(|end| self.architecture.terminals[end].causality);
        let fit = self.architecture.fit(connection);
        let fault = match fit {
            [true, true] if causalities != [Causality::Output, Causality::Parameter] => return true,
            [true, true] => "are an output and a parameter, which cannot change from step to step",
            [true, false] => "both give a value, and neither takes one",
            [false, _] => "both take a value, and neither gives one",
        };
        let [source, target] = ends.map(|end| self.path(end));
        self.report("connection-direction", connection.element, format!("{source} and {target} {fault}."));
        fit == [true; 2]
    }

    fn values(&mut self, connection: &Connection, sources: &Sources) {
        let terminals = &self.architecture.terminals;
        // A system's own connector often says less than the variable behind it.
        let origin = |says: &dyn Fn(&Quantity) -> bool| {
            let feeder = |&end: &TerminalId| sources.get(end).filter(|all| all.len() == 1).map(|all| all[0]);
            let upstream = std::iter::successors(Some(connection.source), feeder).take(MOST_SILENT_PORTS);
            upstream.into_iter().find(|&end| says(&terminals[end].quantity)).unwrap_or(connection.source)
        };
        let quantities = |source: TerminalId| [source, connection.target].map(|end| &terminals[end].quantity);
        let report = |check: &mut Self, source, finding: Option<Finding>| {
            let Some((rule, [given, wanted], remark)) = finding else { return };
            let (source, target) = (check.path(source), check.path(connection.target));
            let message = format!("{source} gives {given}, but {target} takes {wanted}.{remark}");
            check.report(rule, connection.element, message);
        };

        let source = origin(&|quantity| quantity.ty.is_some());
        let types = quantities(source).map(|quantity| quantity.ty);
        if self.architecture.notation != Notation::Fmi {
            return self.flow_types(connection, source, types);
        }
        if let [Some(given), Some(wanted)] = types {
            report(
                self,
                source,
                fmi_types([given, wanted].map(|ty| self.architecture.types[ty].name.as_str())),
            );
        }
        let source = origin(&|quantity| quantity.size.is_some());
        if let [Some(given), Some(wanted)] = quantities(source).map(|quantity| quantity.size)
            && given != wanted
        {
            let sizes = [given, wanted].map(|size| statewalk_report::wording::counted(size, "value"));
            report(self, source, Some(("port-sizes-differ", sizes, String::new())));
        }
        let source = origin(&|quantity| quantity.unit.is_some());
        if let [Some(given), Some(wanted)] = quantities(source).map(|quantity| quantity.unit.as_deref()) {
            report(self, source, units(given, wanted, connection));
        }
    }

    /// A subtype may stand for its supertype, from the source through the connector to the target.
    fn flow_types(
        &mut self,
        connection: &Connection,
        source: TerminalId,
        [given, wanted]: [Option<ValueTypeId>; 2],
    ) {
        let types = &self.architecture.types;
        let stages = [(given, Some(source)), (connection.flow, None), (wanted, Some(connection.target))];
        let known: Vec<_> = stages.into_iter().filter_map(|(ty, port)| Some((ty?, port))).collect();
        let conforms = |ty: ValueTypeId, general| {
            ty == general || closure(ty, |each| types[each].generals.clone()).contains(&general)
        };
        if let Some(&[from, to]) = known.windows(2).find(|two| !conforms(two[0].0, two[1].0)) {
            let [giver, taker] =
                [from.1, to.1].map(|port| port.map_or("the connector".into(), |port| self.path(port)));
            let [given, wanted] = [from.0, to.0].map(|ty| &types[ty].name);
            let message =
                format!("The type {given} of {giver} cannot stand for the type {wanted} of {taker}.");
            self.report("flow-type-mismatch", connection.element, message);
        }
    }
}

/// A rule, what each end has, and a further sentence.
type Finding = (&'static str, [String; 2], String);

fn fmi_types(names: [&str; 2]) -> Option<Finding> {
    let [given, wanted] = names.map(|name| match name {
        "Real" => "Float64",
        "Integer" => "Int32",
        other => other,
    });
    let is_opaque = names.iter().any(|name| matches!(*name, "String" | "Binary" | "Clock"));
    let rule = if is_opaque { "port-types-incompatible" } else { "port-types-differ" };
    (given != wanted).then(|| (rule, names.map(str::to_owned), String::new()))
}

fn units(given: &Unit, wanted: &Unit, connection: &Connection) -> Option<Finding> {
    let finding =
        |rule, remark: &str| Some((rule, [given.name.clone(), wanted.name.clone()], remark.to_owned()));
    if connection.transforms && !connection.converts_units {
        return None;
    }
    let (Some(from), Some(to)) = (given.base, wanted.base) else {
        // `N.m`, `N*m` and `Nm` are one name.
        let [one, other] = [given, wanted].map(|unit| unit.name.replace(['.', '*', '·', '^', ' '], ""));
        return finding("units-may-differ", "").filter(|_| one != other);
    };
    // Exporters round factors such as π / 180.
    let agree = |one: f64, other: f64| (one - other).abs() <= 1e-6 * one.abs().max(other.abs());
    let offsets =
        [(given, from), (wanted, to)].map(|(unit, base)| if unit.is_relative { 0.0 } else { base.offset });
    if from.exponents[..7] != to.exponents[..7] {
        finding("units-incompatible", " They measure different quantities.")
    } else if from.exponents != to.exponents {
        finding("units-may-differ", " They differ in rad.")
    } else if agree(from.factor, to.factor) && agree(from.offset, to.offset) {
        None
    } else if given.is_relative != wanted.is_relative {
        finding("units-incompatible", " Only one of them is a relative quantity.")
    } else {
        let (factor, offset) = (from.factor / to.factor, (offsets[0] - offsets[1]) / to.factor);
        // Seven digits hide the noise of the division.
        let [factor, offset] = [factor, offset].map(|value| format!("{value:.6e}").parse().unwrap_or(value));
        let shift = if offset == 0.0 { String::new() } else { format!(" and add {offset}") };
        let rule = if connection.converts_units { "units-converted" } else { "units-not-converted" };
        finding(rule, &format!(" To convert, multiply by {factor}{shift}."))
            .filter(|_| (factor, offset) != (1.0, 0.0))
    }
}
