//! The system in another verifier's language.

use std::str::FromStr;

use statewalk_ir::{Goal, Observed, digitise, reduce};
use statewalk_lower::Claim;
use statewalk_model::architecture::Phase;
use statewalk_report::Request;

use crate::Refusal;
use crate::cosim::GraphFormat;
use crate::subject::Subject;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExportFormat {
    Promela,
    Uppaal,
    /// An architecture's port dependency graph.
    Ports(GraphFormat, Phase),
}

impl FromStr for ExportFormat {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        match name.to_lowercase().as_str() {
            "promela" => Ok(ExportFormat::Promela),
            "uppaal" => Ok(ExportFormat::Uppaal),
            "graphml" => Ok(ExportFormat::Ports(GraphFormat::GraphMl, Phase::Step)),
            "cspm" => Ok(ExportFormat::Ports(GraphFormat::Cspm, Phase::Step)),
            "graphml-initialisation" => Ok(ExportFormat::Ports(GraphFormat::GraphMl, Phase::Initialisation)),
            "cspm-initialisation" => Ok(ExportFormat::Ports(GraphFormat::Cspm, Phase::Initialisation)),
            _ => Err(Refusal::because(format!(
                "{name} is not a format that can be exported; there are graphml, cspm, promela and uppaal"
            ))),
        }
    }
}

/// With properties the system is sliced for them; without, every value is kept.
pub fn export(subject: &Subject, request: &Request, format: ExportFormat) -> Result<String, Refusal> {
    let mut goals = Vec::new();
    for (name, property) in &subject.properties {
        match property.as_ref().map(|property| &property.claim) {
            Ok(Claim::Reachable(condition) | Claim::Never(condition)) => {
                goals.push(Goal::State(condition.clone()))
            }
            _ if request.properties.is_empty() => {}
            _ => {
                return Err(Refusal::because(format!(
                    "\"{name}\" cannot be exported: only reachable, never and always can"
                )));
            }
        }
    }
    let mut observed = Observed::default();
    goals.iter().for_each(|goal| observed.add_goal(goal));
    let system = reduce(&subject.lowered.system, &observed, !request.no_reduce && !goals.is_empty()).system;
    let text = match format {
        ExportFormat::Ports(..) => return Err(Refusal::because("only an architecture has a port graph")),
        ExportFormat::Promela if system.clocks.is_empty() => statewalk_export::promela(&system, &goals),
        ExportFormat::Promela => {
            statewalk_export::promela(&digitise(&system).map_err(Refusal::because)?.system, &goals)
        }
        ExportFormat::Uppaal => statewalk_export::uppaal(&system, &goals),
    };
    text.map_err(Refusal::because)
}
