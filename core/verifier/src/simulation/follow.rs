//! Finds a saved trace in a model again, by what it shows and not by any id, so that it still
//! opens after the model, or Statewalk, has changed.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use statewalk_ir::{BinaryOp, Domain, Expr, Stmt, Storage, Value, Var};
use statewalk_lower::{Meaning, ValueEntry};
use statewalk_report::{
    Departure, ENVIRONMENT, Fate, Semantics, TRACE_VERSION, Trace, TraceEvent, TraceStep, TraceValue,
};

use super::{Point, Walk};
use crate::subject::Subject;
use crate::{Refusal, trace};

/// How many places that look alike are kept at each step, and how many ways through a step are tried.
const MOST_CANDIDATES: usize = 500;
const MOST_PATHS: usize = 20_000;

pub struct Followed {
    /// Where the model is after each saved step that it follows.
    pub points: Vec<Rc<Point>>,
    pub departure: Option<Departure>,
}

/// The numbers that the trace's inputs carry, which the inputs must be able to carry again.
pub fn numbers(saved: &Trace) -> Vec<f64> {
    let mut numbers = Vec::new();
    for event in saved.steps.iter().flat_map(|step| &step.events) {
        if let TraceEvent::Send { from: ENVIRONMENT, arguments, .. } = event {
            numbers.extend(arguments.iter().filter_map(|argument| match *argument {
                TraceValue::Integer(whole) => Some(whole as f64),
                TraceValue::Real(real) => Some(real),
                _ => None,
            }));
        }
    }
    numbers.sort_by(f64::total_cmp);
    numbers.dedup();
    numbers
}

/// What a step shows, as sentences.
pub fn facts(lifelines: &[String], step: &TraceStep) -> Vec<String> {
    let name = |part: &usize| lifelines.get(*part).map_or("?", String::as_str);
    let events = step.events.iter().filter_map(|event| {
        Some(match event {
            TraceEvent::Send { from, to, signal, arguments } => {
                let arguments: Vec<String> = arguments.iter().map(ToString::to_string).collect();
                let arguments =
                    if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) };
                format!("{} sends {signal}{arguments} to {}", name(from), name(to))
            }
            TraceEvent::Receive { part, event, fate } => {
                let verb = match fate {
                    Fate::Taken => "takes",
                    Fate::Deferred => "defers",
                    Fate::Dropped => "drops",
                };
                format!("{} {verb} {event}", name(part))
            }
            TraceEvent::Exit { part, state, .. } => format!("{} leaves {state}", name(part)),
            TraceEvent::Enter { part, state, .. } => format!("{} enters {state}", name(part)),
            TraceEvent::Decision { guard, holds, .. } => format!("[{guard}] is {holds}"),
            TraceEvent::Problem { part, .. } => format!("{} meets a problem", name(part)),
            _ => return None,
        })
    });
    events.chain(step.values.iter().map(|(name, value)| format!("{name} = {value}"))).collect()
}

struct Follower<'a> {
    walk: &'a Walk,
    /// The values that the saved trace shows.
    shown: Vec<&'a ValueEntry>,
}

pub fn follow(walk: &Walk, saved: &Trace) -> Result<Followed, Refusal> {
    if saved.version > TRACE_VERSION {
        return Err(Refusal::because(format!(
            "the trace has version {}, and needs a newer Statewalk",
            saved.version
        )));
    }
    let first = saved.steps.first().ok_or_else(|| Refusal::because("the trace has no steps"))?;
    let shown = walk
        .subject
        .lowered
        .map
        .values
        .iter()
        .filter(|entry| first.values.contains_key(&entry.name))
        .collect();
    let follower = Follower { walk, shown };
    // Each candidate, with its place among the candidates of the step before.
    let mut layers: Vec<Vec<(Rc<Point>, usize)>> = Vec::new();
    let mut departure = None;
    for (position, step) in saved.steps.iter().enumerate() {
        match follower.advance(layers.last().map(Vec::as_slice), step, &facts(&saved.lifelines, step)) {
            Ok(layer) => layers.push(layer),
            Err(reason) => {
                departure = Some(Departure { step: position, reason });
                break;
            }
        }
    }
    let mut chosen = 0;
    let mut points: Vec<Rc<Point>> = layers
        .iter()
        .rev()
        .map(|layer| {
            let (point, origin) = &layer[chosen];
            chosen = *origin;
            Rc::clone(point)
        })
        .collect();
    points.reverse();
    Ok(Followed { points, departure })
}

impl Follower<'_> {
    fn facts_of(&self, point: &Point) -> Vec<String> {
        let subject = &self.walk.subject;
        facts(
            &subject.lowered.map.lifelines,
            &trace::step(subject, &self.shown, point.before().map(|before| &before.step.state), &point.step),
        )
    }

    /// Under `uml` the steps that show nothing may be others than when the trace was saved. A lockstep cycle always counts.
    fn advance(
        &self,
        layer: Option<&[(Rc<Point>, usize)]>,
        saved: &TraceStep,
        wanted: &[String],
    ) -> Result<Vec<(Rc<Point>, usize)>, String> {
        let is_uml = self.walk.subject.semantics == Semantics::Uml;
        let time = (saved.time * statewalk_ir::MICROS_PER_SECOND as f64).round() as i64;
        let mut nearest: Option<Vec<String>> = None;
        let mut matches = |facts: Vec<String>| {
            let agreed =
                |facts: &[String]| facts.iter().zip(wanted).take_while(|(left, right)| left == right).count();
            let is_match = facts == wanted;
            if !facts.is_empty() && nearest.as_ref().is_none_or(|nearest| agreed(&facts) > agreed(nearest)) {
                nearest = Some(facts);
            }
            is_match
        };
        let mut found: Vec<(Rc<Point>, usize)> = Vec::new();
        let mut pending = Vec::new();
        match layer {
            None => found.extend(
                self.walk
                    .starts()
                    .take(MOST_PATHS)
                    .filter(|point| matches(self.facts_of(point)))
                    .map(|point| (point, 0)),
            ),
            Some(layer) => {
                let timed = |point: &Rc<Point>| {
                    if is_uml { self.walk.after(point, time - point.time) } else { Some(Rc::clone(point)) }
                };
                pending.extend(
                    layer.iter().enumerate().filter_map(|(index, (point, _))| Some((timed(point)?, index))),
                );
                if pending.is_empty() {
                    return Err(format!(
                        "The model must move before {} s, when the trace's next step comes.",
                        saved.time
                    ));
                }
            }
        }
        let mut seen = FxHashSet::default();
        let mut position = 0;
        while let Some((point, origin)) =
            pending.get(position).cloned().filter(|_| seen.len() < MOST_CANDIDATES)
        {
            position += 1;
            if !seen.insert((point.step.state.clone(), point.clocks.clone())) {
                continue;
            }
            for next in self
                .walk
                .enabled(&point)
                .into_iter()
                .flat_map(|step| self.walk.through(&point, step).take(MOST_PATHS))
            {
                match self.facts_of(&next) {
                    facts if is_uml && facts.is_empty() => pending.push((next, origin)),
                    facts => found.extend(matches(facts).then_some((next, origin))),
                }
            }
            found.extend((is_uml && wanted.is_empty()).then_some((point, origin)));
        }
        let mut kept = FxHashSet::default();
        found.retain(|(point, _)| {
            kept.len() < MOST_CANDIDATES && kept.insert((point.step.state.clone(), point.clocks.clone()))
        });
        if found.is_empty() { Err(difference(wanted, &nearest.unwrap_or_default())) } else { Ok(found) }
    }
}

fn difference(wanted: &[String], nearest: &[String]) -> String {
    let agreed = wanted.iter().zip(nearest).take_while(|(left, right)| left == right).count();
    match (wanted.get(agreed), nearest.get(agreed)) {
        (Some(wanted), Some(instead)) if agreed > 0 => {
            format!("In the trace {wanted}, but in the model {instead}.")
        }
        (Some(wanted), _) => format!("In the trace {wanted}, which the model does not do there."),
        (None, Some(instead)) => format!("In the model {instead}, which the trace does not show."),
        (None, None) => "The model cannot take this step.".to_owned(),
    }
}

/// The system as one that starts where the trace ends.
pub fn resume(walk: Walk, saved: &Trace) -> Result<Subject, Refusal> {
    let Followed { mut points, departure } = follow(&walk, saved)?;
    if let Some(Departure { step, reason }) = departure {
        return Err(Refusal::because(format!("the model departs from the trace at step {step}. {reason}")));
    }
    let end = points
        .pop()
        .filter(|end| !end.has_stopped())
        .ok_or_else(|| Refusal::because("the trace ends in a problem, so nothing follows it"))?;
    let (prefix, evidence) = (walk.trace(Some(&end)), walk.evidence(Some(&end)));
    let mut subject = Rc::into_inner(walk.subject).expect("the walk was made for this");
    let unknown = trace::unknown_values(&subject.lowered.system, &evidence);
    let system = &mut subject.lowered.system;
    let mut start = Vec::new();
    for (id, var) in system.vars.iter_mut() {
        let value = |&word: &i64| {
            if var.domain == Domain::Real {
                Value::Real(f64::from_bits(word as u64))
            } else {
                Value::Int(word)
            }
        };
        match var.storage {
            Storage::Queue { .. } => start
                .extend(end.step.state.words(id).iter().map(|word| Stmt::Push(id, Expr::Const(value(word))))),
            _ => var.initial = value(&end.step.state.words(id)[0]),
        }
    }
    let mut passed = evidence.steps.iter().flat_map(|step| &step.notes).map(|(note, _)| *note);
    if let Some(note) =
        passed.rfind(|&note| matches!(subject.lowered.map.meaning(note), Meaning::Unknown { .. }))
    {
        start.push(Stmt::Unknown { note, affects: Some(unknown.into_iter().collect()) });
    }
    // A clock starts at zero, so until its next restart its bounds are lowered by what it has run.
    for clock in system.clocks.iter().map(|(id, _)| id).collect::<Vec<_>>() {
        start.push(Stmt::Restart(clock));
        let initial = Value::Int(end.clocks.value(clock));
        if initial == Value::Int(0)
            || !statewalk_ir::Interpreter::new(system).holds(&end.step.state, &system.clocks[clock].running)
        {
            continue;
        }
        let spent = system.vars.alloc(Var {
            name: "spent".to_owned(),
            domain: Domain::Integer,
            storage: Storage::State,
            initial,
        });
        system.rewrite_stmts(|stmt, block| {
            block.extend((stmt == Stmt::Restart(clock)).then_some(Stmt::Assign(spent, Expr::int(0))));
            block.push(stmt);
        });
        let waits = system
            .steps
            .values_mut()
            .filter_map(|step| step.wait.as_mut())
            .filter(|wait| wait.clock == clock);
        for bound in waits.map(|wait| &mut wait.at_least).chain(&mut system.clocks[clock].deadline) {
            let is_over = Expr::binary(BinaryOp::Lt, bound.clone(), spent.into());
            *bound = Expr::conditional(
                is_over,
                Expr::int(0),
                Expr::binary(BinaryOp::Sub, bound.clone(), spent.into()),
            );
        }
    }
    system.start = start;
    subject.prefix = Some(prefix);
    Ok(subject)
}
