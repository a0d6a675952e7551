//! The command line, and the request that it makes.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{ArgGroup, Args, Parser, Subcommand, ValueEnum};
use statewalk_report::{Engine, Request, Semantics};
use statewalk_verifier::ExportFormat;

use crate::class::Class;
use crate::documents::Documents;
use crate::{Refused, files};

/// Finds what can go wrong in a systems engineer's model, or proves that it cannot.
#[derive(Parser)]
#[command(
    name = "statewalk",
    version,
    after_help = "Exit status: 0 all hold, 1 something is violated or a rule reports an error, \
                  2 input refused, 3 something is unknown and nothing violated."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check properties. Without -p, the model's own and the built-in checks
    #[command(group = ArgGroup::new("models").required(true), mut_arg("files", |files| files.required(false).group("models")))]
    Check {
        #[command(flatten)]
        model: Model,
        #[command(flatten)]
        search: Search,
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        review: Review,
        #[command(flatten)]
        documents: Documents,
        #[command(flatten)]
        class: Class,
        #[command(flatten)]
        reading: Reading,
    },
    /// Apply the validation rules only
    Validate {
        #[command(flatten)]
        model: Model,
        /// Print the report as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        review: Review,
        #[command(flatten)]
        reading: Reading,
    },
    /// Run the model on a list of inputs
    Simulate {
        #[command(flatten)]
        model: Model,
        /// One on each line: a signal, `wait 2 s` or `guard = true`. `-` is standard input
        #[arg(long, value_name = "FILE")]
        inputs: Option<PathBuf>,
        /// Replay a saved trace instead, and say at which step the model departs from it
        #[arg(long, value_name = "TRACE.json", conflicts_with = "inputs")]
        trace: Option<PathBuf>,
        /// Print the trace as JSON
        #[arg(long)]
        json: bool,
        /// Draw the run as a sequence diagram. The endings .timing.svg, .puml, .mmd, .csv and .xmi choose other forms
        #[arg(long, value_name = "OUT.svg")]
        diagram: Option<PathBuf>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Print the model in another verifier's language
    Export {
        #[command(flatten)]
        model: Model,
        /// promela or uppaal; for an architecture graphml or cspm, with -initialisation for that phase
        #[arg(long, value_name = "FORMAT")]
        to: ExportFormat,
        /// A property to export with the model. May be repeated
        #[arg(short = 'p', long = "property", value_name = "PROPERTY")]
        properties: Vec<String>,
        /// Turn off slicing and every reduction
        #[arg(long)]
        no_reduce: bool,
        #[command(flatten)]
        reading: Reading,
    },
}

#[derive(Args)]
pub struct Model {
    /// Model files, or folders that hold them. Formats are told by content
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Any unambiguous tail of the system's qualified name [default: the obvious one]
    #[arg(long, value_name = "NAME")]
    system: Option<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Reading and environment")]
pub struct Reading {
    /// What the model means [default: lockstep for Gamma files, else uml]
    #[arg(long, value_parser = PossibleValuesParser::new(["uml", "lockstep"]).try_map(|name| Semantics::named(&name)))]
    semantics: Option<Semantics>,
    /// Override an initial value. May be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// The order in which orthogonal regions run
    #[arg(long, value_enum, default_value = "every-order")]
    regions: Regions,
    /// Under lockstep, a state's transitions beat those inside it
    #[arg(long)]
    outer_first: bool,
    /// How many inputs may come before the system is at rest again [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    inputs_pending: Option<u32>,
    /// Let the environment send this signal, and only those so named. May be repeated
    #[arg(long, value_name = "NAME")]
    input: Vec<String>,
    /// The whole numbers that an input's argument may be, such as Set.level=0..10. May be repeated
    #[arg(long, value_name = "SIGNAL.ARGUMENT=MIN..MAX")]
    range: Vec<String>,
    /// The environment sends nothing
    #[arg(long, conflicts_with = "input")]
    no_inputs: bool,
    /// An effect named after a signal sends it to every part that waits for it
    #[arg(long)]
    broadcast: bool,
    /// The length of a lockstep cycle, such as 1ms
    #[arg(long, value_name = "TIME")]
    cycle: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Regions {
    EveryOrder,
    InOrder,
}

#[derive(Args)]
pub struct Search {
    /// A property, such as 'never a.Open && b.Open'. May be repeated
    #[arg(short = 'p', long = "property", value_name = "PROPERTY")]
    properties: Vec<String>,
    /// A file of properties, one on each line. Lines that start with # or // are comments
    #[arg(long = "properties", value_name = "FILE")]
    pub property_file: Option<PathBuf>,
    /// How to search
    #[arg(long, value_enum, default_value = "auto")]
    engine: EngineName,
    /// Turn off slicing and every reduction
    #[arg(long)]
    no_reduce: bool,
    /// Count time in ticks, not in zones. The verdicts are the same
    #[arg(long)]
    digitise: bool,
    /// For the whole check, such as 60s or 5min. What is undecided by then is unknown
    #[arg(long, value_name = "TIME", value_parser = seconds)]
    time_limit: Option<f64>,
    /// For the stored states, such as 500MB or 16GB [default: three quarters of the free memory]
    #[arg(long, value_name = "SIZE", value_parser = megabytes)]
    memory_limit: Option<u32>,
    /// Begin where this saved trace ends
    #[arg(long, value_name = "TRACE.json")]
    from: Option<PathBuf>,
    /// Write traces that cover every state and transition into this folder
    #[arg(long, value_name = "FOLDER")]
    pub tests: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum EngineName {
    Auto,
    Explicit,
}

#[derive(Args)]
pub struct Review {
    /// Also list what lies outside the subset of Horváth et al.
    #[arg(long)]
    subset: bool,
    /// A JSON file of reviewed findings, which then do not count against the model
    #[arg(long, value_name = "FILE")]
    accept: Option<PathBuf>,
}

impl Reading {
    pub fn request(self, model: &Model) -> Request {
        Request {
            system: model.system.clone(),
            semantics: self.semantics,
            set: self.set,
            regions_in_order: self.regions == Regions::InOrder,
            outer_first: self.outer_first,
            inputs_pending: self.inputs_pending,
            inputs: (self.no_inputs || !self.input.is_empty()).then_some(self.input),
            ranges: self.range,
            broadcast: self.broadcast,
            cycle: self.cycle,
            ..Request::default()
        }
    }
}

impl Search {
    pub fn apply(self, request: Request) -> Result<Request, Refused> {
        Ok(Request {
            from: self.from.as_deref().map(files::read_trace).transpose()?,
            generate_tests: self.tests.is_some(),
            properties: [
                self.properties,
                self.property_file.as_deref().map(files::read_properties).transpose()?.unwrap_or_default(),
            ]
            .concat(),
            engine: match self.engine {
                EngineName::Auto => Engine::Auto,
                EngineName::Explicit => Engine::Explicit,
            },
            no_reduce: self.no_reduce,
            digitise: self.digitise,
            time_limit_seconds: self.time_limit,
            memory_limit_megabytes: Some(self.memory_limit.unwrap_or_else(default_megabytes)),
            ..request
        })
    }
}

impl Review {
    pub fn apply(self, request: Request) -> Result<Request, Refused> {
        let accepted = self.accept.as_deref().map(files::read_accepted).transpose()?.unwrap_or_default();
        Ok(Request { subset: self.subset, accepted, ..request })
    }
}

/// Within a container's limit, if there is one. A system that does not tell is taken to have 4 GB free.
fn default_megabytes() -> u32 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let container =
        system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss));
    let free = Some(system.available_memory().min(container) >> 20).filter(|free| *free > 0).unwrap_or(4096);
    u32::try_from(free * 3 / 4).unwrap_or(u32::MAX).max(64)
}

fn seconds(text: &str) -> Result<f64, String> {
    let units = [("", 1.0), ("s", 1.0), ("ms", 1e-3), ("m", 60.0), ("min", 60.0), ("h", 3600.0)];
    quantity(text, &units).ok_or_else(|| "expected a time above zero, such as 60s, 5min or 2h".to_owned())
}

fn megabytes(text: &str) -> Result<u32, String> {
    let units =
        [("", 1.0), ("m", 1.0), ("mb", 1.0), ("mib", 1.0), ("g", 1024.0), ("gb", 1024.0), ("gib", 1024.0)];
    let size = quantity(text, &units).filter(|size| *size >= 1.0).map(|size| size as u32);
    size.ok_or_else(|| "expected a size of at least 1MB, such as 500MB or 16GB".to_owned())
}

/// A positive number and one of the units, each given with its factor.
fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let (_, factor) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit.trim()))?;
    Some(number.trim().parse::<f64>().ok()? * factor)
        .filter(|amount| *amount > 0.0 && *amount <= f64::from(u32::MAX))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(flags: &str) -> Request {
        let words = ["statewalk", "check", "model.xml"].into_iter().chain(flags.split(' '));
        let Command::Check { model, search, review, reading, .. } = Arguments::parse_from(words).command
        else {
            unreachable!()
        };
        search.apply(review.apply(reading.request(&model)).unwrap()).unwrap()
    }

    #[test]
    fn every_field_of_a_request_has_a_flag() {
        let flags = "--system A::B -p one -p two --semantics lockstep --engine explicit --set x=1 --no-reduce \
                     --regions in-order --outer-first --inputs-pending 2 --input Go --broadcast --cycle 2ms --digitise \
                     --time-limit 2min --memory-limit 1.5GB --subset --range Go.n=0..3 --tests out";
        let expected = Request {
            system: Some("A::B".into()),
            properties: vec!["one".into(), "two".into()],
            semantics: Some(Semantics::Lockstep),
            engine: Engine::Explicit,
            set: vec!["x=1".into()],
            no_reduce: true,
            regions_in_order: true,
            outer_first: true,
            inputs_pending: Some(2),
            inputs: Some(vec!["Go".into()]),
            broadcast: true,
            cycle: Some("2ms".into()),
            digitise: true,
            time_limit_seconds: Some(120.0),
            memory_limit_megabytes: Some(1536),
            subset: true,
            accepted: Vec::new(),
            ranges: vec!["Go.n=0..3".into()],
            from: None,
            generate_tests: true,
        };
        assert_eq!(request(flags), expected);
    }

    #[test]
    fn no_inputs_differs_from_all_inputs() {
        assert_eq!(request("--no-inputs").inputs, Some(Vec::new()));
        assert_eq!(request("--json").inputs, None);
    }

    #[test]
    fn limits_must_be_positive_and_in_known_units() {
        assert_eq!(["60", "1.5 s", "250ms", "1h"].map(seconds), [60.0, 1.5, 0.25, 3600.0].map(Ok));
        assert!(["0", "-1s", "NaN", "inf", "5 days", ""].into_iter().all(|text| seconds(text).is_err()));
        assert!(["0.5", "4kB", "99999999999GB"].into_iter().all(|text| megabytes(text).is_err()));
    }
}
