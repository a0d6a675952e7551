//! Loaded files, and the choice of a system in them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_engine::Host;
use statewalk_lower::{Options, Reading, lower};
use statewalk_model::architecture::Architecture;
use statewalk_model::{BlockId, Instances, Model, Systems};
use statewalk_report::{Outline, Overview, Replay, Report, Request, Trace, Watched};

use crate::simulation::{Simulator, Walk, follow, script};
use crate::subject::Subject;
use crate::{Check, ExportFormat, File, Refusal, cosim, diagnostics, export, trace};

const MOST_CANDIDATES_LISTED: usize = 40;

pub struct Project {
    model: Rc<Model>,
    systems: Systems,
    names: FxHashMap<BlockId, String>,
    /// The name of the only file.
    file: Option<String>,
}

impl Project {
    pub fn load(files: Vec<File>) -> Result<Project, Refusal> {
        let only = files.first().filter(|_| files.len() == 1);
        let file = only.and_then(|file| file.name.rsplit(['/', '\\']).next()).map(str::to_owned);
        let model = statewalk_import::import(files)?;
        let systems = model.systems();
        Ok(Project { names: name_systems(&model, &systems.candidates), systems, model: Rc::new(model), file })
    }

    pub fn overview(&self) -> Overview {
        let mut systems: Vec<String> =
            self.systems.candidates.iter().map(|&block| self.name(block)).collect();
        let architectures: Vec<String> =
            self.model.architectures.iter().map(|each| cosim::name(&self.model, each)).collect();
        let only = architectures.first().filter(|_| systems.is_empty() && architectures.len() == 1).cloned();
        systems.extend(
            architectures.iter().filter(|&name| !systems.contains(name)).cloned().collect::<Vec<_>>(),
        );
        Overview {
            systems,
            obvious_system: self.systems.obvious.map(|block| self.name(block)).or(only),
            architectures,
        }
    }

    /// The rules alone: over the named system, or else over all that the files hold.
    pub fn validate(&self, request: &Request) -> Result<Report, Refusal> {
        if request.system.is_some() && self.asks_for_architecture(request) {
            return Ok(cosim::report(&self.model, self.choose_architecture(request)?, request));
        }
        let mut report = self.validate_behavior(request)?;
        cosim::extend(
            &mut report,
            &self.model,
            &cosim::named(&self.model, request.system.as_deref()),
            request,
        );
        Ok(report)
    }

    /// Whether the request can only be about an architecture, in which nothing runs.
    fn asks_for_architecture(&self, request: &Request) -> bool {
        let wanted = request.system.as_deref();
        let is_named =
            || !cosim::named(&self.model, wanted).is_empty() && self.choose_system(wanted).is_err();
        !self.model.architectures.is_empty()
            && (self.systems.candidates.is_empty() || wanted.is_some() && is_named())
    }

    fn choose_architecture(&self, request: &Request) -> Result<&Architecture, Refusal> {
        let wanted = request.system.as_deref();
        let names = |all: &[&Architecture]| all.iter().map(|each| cosim::name(&self.model, each)).collect();
        match (&cosim::named(&self.model, wanted)[..], &cosim::named(&self.model, None)[..]) {
            (&[only], _) => Ok(only),
            (_, []) => Err(Refusal::because(
                "the files hold no architecture for co-simulation, so there is no port graph",
            )),
            ([], all) => {
                Err(choose_among(&format!("no system is called {}", wanted.unwrap_or_default()), names(all)))
            }
            (several, _) => Err(choose_among("the files hold several systems", names(several))),
        }
    }

    fn validate_behavior(&self, request: &Request) -> Result<Report, Refusal> {
        if request.system.is_some() {
            return Ok(self.subject(request, &[])?.report(request));
        }
        let mut found = statewalk_validate::validate(&self.model, None, request.subset);
        let mut covered = FxHashSet::default();
        for &system in &self.systems.candidates {
            let Some(instances) =
                Instances::new(&self.model, system).ok().filter(|_| !covered.contains(&system))
            else {
                continue;
            };
            covered.extend(instances.ids().filter_map(|part| instances[part].block));
            let reading =
                request.semantics.map_or(Reading::default_for(&self.model, system), crate::subject::reading);
            let options = Options { broadcast: request.broadcast, ..Options::new(reading) };
            found.extend(
                lower(&self.model, system, &options, &[]).into_iter().flat_map(|lowered| lowered.diagnostics),
            );
        }
        Ok(Report {
            diagnostics: diagnostics::describe(&self.model, found, &request.accepted),
            ..Report::default()
        })
    }

    pub fn check(&self, request: &Request, host: Rc<dyn Host>) -> Result<Check, Refusal> {
        if request.properties.is_empty() && self.asks_for_architecture(request) {
            return self.validate(request).map(Check::settled);
        }
        let subject = match &request.from {
            Some(saved) => {
                statewalk_optional::begin();
                follow::resume(self.walk(request, Some(saved), Vec::new())?, saved)?
            }
            None => self.subject(request, &[])?,
        };
        let mut search = crate::check::Check::new(subject, request, host);
        cosim::extend(
            &mut search.heading,
            &self.model,
            &cosim::named(&self.model, request.system.as_deref()),
            request,
        );
        Ok(Check::searching(search))
    }

    /// Follows one run. Each line of `inputs` is a signal, `wait 2 s`, or `guard = true`.
    pub fn simulate(&self, request: &Request, inputs: &str) -> Result<Trace, Refusal> {
        let script = script::Script::parse(inputs)?;
        script::run(&Walk::new(self.subject(request, &script.numbers())?), &script)
    }

    /// A run to extend by hand, from the start or from the request's trace.
    pub fn simulator(&self, request: &Request) -> Result<Simulator, Refusal> {
        Simulator::new(self.walk(request, request.from.as_ref(), Vec::new())?, request.from.as_ref())
    }

    /// Finds a saved trace in the model, or the step at which the model departs from it.
    pub fn replay(&self, request: &Request, saved: &Trace) -> Result<Replay, Refusal> {
        let walk = self.walk(request, Some(saved), Vec::new())?;
        let follow::Followed { points, departure } = follow::follow(&walk, saved)?;
        let mut trace = walk.trace(points.last());
        if departure.is_none() && trace.steps.len() == saved.steps.len() {
            (trace.conclusion, trace.loop_start) =
                (saved.conclusion.clone(), saved.loop_start.filter(|&start| start <= saved.steps.len()));
        }
        Ok(Replay { trace, departure })
    }

    /// Each expression's value at each step of the trace.
    pub fn watch(
        &self,
        request: &Request,
        saved: &Trace,
        expressions: &[String],
    ) -> Result<Vec<Watched>, Refusal> {
        let parsed: Vec<_> =
            expressions.iter().map(|text| crate::subject::property_expression(text)).collect();
        let walk = self.walk(
            request,
            Some(saved),
            parsed
                .iter()
                .flatten()
                .map(|tree| tree.clone().map_names(&mut statewalk_model::Name::Written))
                .collect(),
        )?;
        let points = follow::follow(&walk, saved)?.points;
        let unknown = trace::unknown_values(&walk.subject.lowered.system, &walk.evidence(points.last()));
        let mut readings = walk.subject.lowered.watches.iter().cloned();
        let watch = |(text, tree): (&String, Result<_, String>)| {
            let reading = tree.and_then(|_| readings.next().expect("each watch is lowered"));
            let mut values = vec![None; saved.steps.len()];
            if let Ok((expr, format)) = &reading {
                let mut is_known = true;
                expr.for_each_var(|var| is_known &= !unknown.contains(&var));
                for (value, point) in values.iter_mut().zip(&points).filter(|_| is_known) {
                    *value = walk
                        .interpreter()
                        .evaluate(&point.step.state, expr)
                        .ok()
                        .map(|value| trace::show(&walk.subject, value, *format));
                }
            }
            Watched { expression: text.clone(), values, error: reading.err() }
        };
        Ok(expressions.iter().zip(parsed).map(watch).collect())
    }

    fn walk(
        &self,
        request: &Request,
        saved: Option<&Trace>,
        watches: Vec<statewalk_model::Expr>,
    ) -> Result<Walk, Refusal> {
        let (system, samples) =
            (self.choose_system(request.system.as_deref())?, saved.map(follow::numbers).unwrap_or_default());
        Subject::new(Rc::clone(&self.model), system, request, &samples, watches).map(Walk::new)
    }

    /// The chosen system's parts, machines and activities. The request's properties play no role.
    pub fn outline(&self, request: &Request) -> Result<Outline, Refusal> {
        if self.asks_for_architecture(request) {
            statewalk_optional::begin();
            return Ok(crate::outline::architecture::of(&self.model, self.choose_architecture(request)?));
        }
        crate::outline::of(
            &self.subject(&Request { properties: Vec::new(), ..request.clone() }, &[])?,
            self.file.clone(),
        )
    }

    pub fn export(&self, request: &Request, format: ExportFormat) -> Result<String, Refusal> {
        if let ExportFormat::Ports(format, phase) = format {
            return cosim::export(&self.model, self.choose_architecture(request)?, format, phase);
        }
        export::export(&self.subject(request, &[])?, request, format)
    }

    fn subject(&self, request: &Request, samples: &[f64]) -> Result<Subject, Refusal> {
        Subject::new(
            Rc::clone(&self.model),
            self.choose_system(request.system.as_deref())?,
            request,
            samples,
            Vec::new(),
        )
    }

    fn name(&self, block: BlockId) -> String {
        self.names[&block].clone()
    }

    fn choose_system(&self, wanted: Option<&str>) -> Result<BlockId, Refusal> {
        let candidates = &self.systems.candidates;
        if candidates.is_empty() {
            return Err(Refusal::because(
                "the files hold no state machine or activity that a block runs, so there is nothing to check",
            ));
        }
        let Some(wanted) = wanted.map(str::trim).filter(|wanted| !wanted.is_empty()) else {
            return self
                .systems
                .obvious
                .ok_or_else(|| self.ask("the files hold several systems", candidates));
        };
        let wanted = wanted.split("::").map(str::trim).collect::<Vec<_>>().join("::");
        let tail = format!("::{wanted}");
        let names: Vec<String> = candidates.iter().map(|&block| self.name(block)).collect();
        let matching = |is_match: &dyn Fn(BlockId, &str) -> bool| -> Vec<BlockId> {
            candidates
                .iter()
                .zip(&names)
                .filter(|(block, name)| is_match(**block, name))
                .map(|(block, _)| *block)
                .collect()
        };
        // A block is also known by the name of its machine.
        let by_machine = |block, _: &str| {
            let machine = self
                .model
                .machine_of(block)
                .map(|machine| self.model.qualified_name(self.model.machines[machine].element));
            machine.is_some_and(|name| name == wanted || name.ends_with(&tail))
        };
        let found = [
            matching(&|_, name| name == wanted),
            matching(&|_, name| name.ends_with(&tail)),
            matching(&by_machine),
        ];
        match found.iter().find(|found| !found.is_empty()).map(Vec::as_slice) {
            Some(&[only]) => Ok(only),
            Some(several) => Err(self.ask(&format!("several systems are called {wanted}"), several)),
            None => Err(self.ask(&format!("no system is called {wanted}"), candidates)),
        }
    }

    fn ask(&self, problem: &str, candidates: &[BlockId]) -> Refusal {
        choose_among(problem, candidates.iter().map(|&block| self.name(block)).collect())
    }
}

fn choose_among(problem: &str, mut names: Vec<String>) -> Refusal {
    if names.len() > MOST_CANDIDATES_LISTED {
        let more = names.split_off(MOST_CANDIDATES_LISTED).len();
        names.push(format!("and {more} more"));
    }
    Refusal::because(format!("{problem}; choose one of these:\n  {}", names.join("\n  ")))
}

/// Systems that would share a qualified name are told apart by a number.
fn name_systems(model: &Model, candidates: &[BlockId]) -> FxHashMap<BlockId, String> {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let name = |&block: &BlockId| {
        let name = model.qualified_name(model.blocks[block].element);
        let count = *counts.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        (block, if count == 1 { name } else { format!("{name} ({count})") })
    };
    candidates.iter().map(name).collect()
}
