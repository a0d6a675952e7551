//! A confirmed run in the model's own terms.

use rustc_hash::FxHashSet;
use statewalk_ir::{self as ir, Expr, Interpreter, Move, Replayed, State, Stmt, Stop, System, VarId};
use statewalk_lower::{Claim, Fate, Format, LoweredProperty, Meaning, ValueEntry};
use statewalk_report::outline::{state_key, transition_key};
use statewalk_report::{self as report, TRACE_VERSION, Trace, TraceEvent, TraceStep, TraceValue};

use crate::inquiry::Evidence;
use crate::subject::Subject;
use crate::verdict::queue_limit;

pub fn seconds(micros: i64) -> f64 {
    micros as f64 / ir::MICROS_PER_SECOND as f64
}

/// The position among the steps at which an endless run's loop begins.
pub fn loop_start(evidence: &Evidence) -> Option<usize> {
    let before = &evidence.run.moves[..evidence.run.loop_start?];
    Some(1 + before.iter().filter(|made| matches!(made, Move::Step(..))).count())
}

pub fn of(subject: &Subject, evidence: &Evidence, conclusion: Vec<String>) -> Trace {
    let map = &subject.lowered.map;
    let unknown = unknown_values(&subject.lowered.system, evidence);
    let shown: Vec<&ValueEntry> = map.values.iter().filter(|entry| !unknown.contains(&entry.var)).collect();
    let befores = [None].into_iter().chain(evidence.steps.iter().map(|before| Some(&before.state)));
    let mut steps: Vec<TraceStep> =
        befores.zip(&evidence.steps).map(|(before, own)| step(subject, &shown, before, own)).collect();
    for (cycles, (shown, own)) in (0..).zip(steps.iter_mut().zip(&evidence.steps)) {
        shown.time =
            elapsed(subject, map.cycle_micros.map_or(own.time, |period| period.saturating_mul(cycles)));
    }
    let end = elapsed(subject, evidence.run.duration());
    if let Some(last) = steps.last().filter(|last| end > last.time) {
        steps.push(TraceStep {
            time: end,
            states: last.states.clone(),
            active: last.active.clone(),
            ..TraceStep::default()
        });
    }
    let rests = evidence.run.loop_start == Some(evidence.run.moves.len());
    let mut loop_start = if rests { Some(steps.len()) } else { loop_start(evidence) };
    if let Some(prefix) = &subject.prefix {
        steps.splice(..1, prefix.steps.iter().cloned());
        loop_start = loop_start.map(|position| position + prefix.steps.len() - 1);
    }
    let visited: FxHashSet<&String> = steps.iter().flat_map(|step| &step.states).collect();
    let states = map
        .states
        .iter()
        .filter(|state| visited.contains(&state.name))
        .map(|state| (state.name.clone(), state.part));
    let owners = states.chain(shown.iter().map(|entry| (entry.name.clone(), entry.part))).collect();
    Trace {
        owners,
        version: TRACE_VERSION,
        shortest: evidence.shortest,
        lifelines: map.lifelines.clone(),
        steps,
        loop_start,
        conclusion,
    }
}

/// Seconds since the very start, for a time since the system's own.
pub fn elapsed(subject: &Subject, micros: i64) -> f64 {
    let earlier =
        subject.prefix.as_ref().and_then(|prefix| prefix.steps.last()).map_or(0.0, |last| last.time);
    seconds(micros.saturating_add((earlier * ir::MICROS_PER_SECOND as f64).round() as i64))
}

/// All but its time. `before` is `None` at the start.
pub fn step(subject: &Subject, shown: &[&ValueEntry], before: Option<&State>, step: &Replayed) -> TraceStep {
    let (interpreter, map) = (Interpreter::new(&subject.lowered.system), &subject.lowered.map);
    let mut events: Vec<TraceEvent> =
        step.notes.iter().filter_map(|(note, values)| event(subject, map.meaning(*note), values)).collect();
    // Guards are decided before it is known what becomes of an event, but are read after it.
    let decisions = events.iter().take_while(|event| matches!(event, TraceEvent::Decision { .. })).count();
    if matches!(events.get(decisions), Some(TraceEvent::Receive { .. })) {
        events[..=decisions].rotate_right(1);
    }
    let mut values = std::collections::BTreeMap::new();
    let has_changed = |entry: &&&ValueEntry| {
        before.map_or(step.stop.is_none(), |before| before.words(entry.var) != step.state.words(entry.var))
    };
    for entry in shown.iter().filter(has_changed) {
        let (from, to) =
            (before.map(|before| value_in(subject, entry, before)), value_in(subject, entry, &step.state));
        events.push(TraceEvent::Change {
            part: entry.part,
            name: subject.model.label(entry.element),
            from,
            to: to.clone(),
        });
        values.insert(entry.name.clone(), to);
    }
    if let Some(stop) = step.stop {
        events.push(TraceEvent::Problem {
            part: last_place(subject, step).0,
            message: describe_stop(subject, stop, step),
        });
    }
    let active: Vec<usize> = (0..map.states.len())
        .filter(|&state| interpreter.holds(&step.state, &map.states[state].active))
        .collect();
    let states = active.iter().map(|&state| map.states[state].name.clone()).collect();
    TraceStep { time: 0.0, events, states, active: active.into_iter().map(state_key).collect(), values }
}

/// The trace ends by saying how each of the property's conditions stands.
pub fn of_property(subject: &Subject, evidence: &Evidence, property: &LoweredProperty) -> Trace {
    let last = &evidence.steps.last().expect("a run has a start").state;
    let mut conclusion: Vec<String> =
        property.atoms.iter().map(|(text, condition)| standing(subject, text, condition, last)).collect();
    if let Claim::LeadsTo { within: Some(within), .. } = property.claim {
        conclusion.insert(0, format!("more than {} s have passed", seconds(within)));
    }
    of(subject, evidence, conclusion)
}

/// `battery < 80 is true, with battery = 79`.
pub fn standing(subject: &Subject, text: &str, condition: &Expr, state: &State) -> String {
    let holds = Interpreter::new(&subject.lowered.system).holds(state, condition);
    let mut read = FxHashSet::default();
    condition.for_each_var(|var| read.extend([var]));
    let entries = subject
        .lowered
        .map
        .values
        .iter()
        .filter(|entry| read.remove(&entry.var) && *condition != Expr::Var(entry.var));
    let values: Vec<String> = entries
        .map(|entry| format!("{} = {}", subject.model.label(entry.element), value_in(subject, entry, state)))
        .collect();
    let with = if values.is_empty() { String::new() } else { format!(", with {}", values.join(", ")) };
    format!("{text} is {holds}{with}")
}

pub fn value_in(subject: &Subject, entry: &ValueEntry, state: &State) -> TraceValue {
    let value = Interpreter::new(&subject.lowered.system).evaluate(state, &Expr::Var(entry.var));
    show(subject, value.expect("reading a variable never faults"), entry.format)
}

pub fn show(subject: &Subject, value: ir::Value, format: Format) -> TraceValue {
    match (value, format) {
        (ir::Value::Real(real), _) => TraceValue::Real(real),
        (ir::Value::Int(whole), Format::Boolean) => TraceValue::Boolean(whole != 0),
        (ir::Value::Int(whole), Format::Number) => TraceValue::Integer(whole),
        (ir::Value::Int(index), Format::Text) => {
            TraceValue::Text(subject.lowered.map.texts.get(index as usize).cloned().unwrap_or_default())
        }
        (ir::Value::Int(index), Format::Enumeration(enumeration)) => {
            let literal = subject.model.enumerations[enumeration].literals.get(index as usize);
            TraceValue::Text(literal.map(|&literal| subject.model.label(literal)).unwrap_or_default())
        }
    }
}

pub fn event(subject: &Subject, meaning: &Meaning, values: &[ir::Value]) -> Option<TraceEvent> {
    let map = &subject.lowered.map;
    let own_name = |state: usize| subject.model.label(map.states[state].element);
    Some(match meaning.clone() {
        Meaning::Send { from, to, signal, arguments } => {
            let arguments =
                values.iter().zip(arguments).map(|(&value, format)| show(subject, value, format)).collect();
            TraceEvent::Send { from, to, signal, arguments }
        }
        Meaning::Receive { part, event, fate, .. } => {
            let fate = match fate {
                Fate::Taken => report::Fate::Taken,
                Fate::Deferred => report::Fate::Deferred,
                Fate::Dropped => report::Fate::Dropped,
            };
            TraceEvent::Receive { part, event, fate }
        }
        Meaning::Transition(index) => TraceEvent::Transition {
            part: map.transitions[index].part,
            label: map.transitions[index].label.clone(),
            key: transition_key(index),
        },
        Meaning::Enter(state) => TraceEvent::Enter { part: map.states[state].part, state: own_name(state) },
        Meaning::Exit(state) => TraceEvent::Exit { part: map.states[state].part, state: own_name(state) },
        Meaning::Action { part, name, .. } if !name.is_empty() => TraceEvent::Action { part, name },
        Meaning::Decision { part, guard, holds } => TraceEvent::Decision { part, guard, holds },
        _ => return None,
    })
}

/// The part and the element that were last at work in a step.
pub fn last_place(subject: &Subject, step: &Replayed) -> (usize, statewalk_model::ElementId) {
    let map = &subject.lowered.map;
    let noted = step.notes.iter().rev().map(|(note, _)| *note);
    let stopped =
        if let Some(Stop::Unknown(note) | Stop::Fault(note)) = step.stop { Some(note) } else { None };
    let place = stopped.into_iter().chain(noted).find_map(|note| match *map.meaning(note) {
        Meaning::Action { part, element, .. } | Meaning::NoWayOut { part, vertex: element } => {
            Some((part, element))
        }
        Meaning::Unknown { part, element, .. } if stopped == Some(note) => Some((part, element)),
        Meaning::Transition(index) => Some((
            map.transitions[index].part,
            subject.model.transitions[map.transitions[index].transition].element,
        )),
        Meaning::Enter(state) => Some((map.states[state].part, map.states[state].element)),
        Meaning::Receive { part, .. } => Some((part, map.part_elements[part])),
        _ => None,
    });
    place.unwrap_or((report::ENVIRONMENT, map.part_elements[report::ENVIRONMENT]))
}

pub fn describe_stop(subject: &Subject, stop: Stop, step: &Replayed) -> String {
    let map = &subject.lowered.map;
    let place = subject.model.qualified_name(last_place(subject, step).1);
    match stop {
        Stop::Overflow => format!("a number overflows in {place}"),
        Stop::DivisionByZero => format!("a number is divided by zero in {place}"),
        Stop::Fault(note) | Stop::Unknown(note) => match map.meaning(note) {
            Meaning::Unknown { reason, element, .. } => {
                format!("at {}, {}", subject.model.qualified_name(*element), reason.trim_end_matches('.'))
            }
            _ => format!("no transition out of {place} is enabled"),
        },
        Stop::QueueFull(queue) => {
            let part = map.pools.iter().find(|pool| pool.queues.contains(&queue)).map_or(0, |pool| pool.part);
            format!(
                "the event pool of {} outgrows its bound of {} events",
                map.lifelines[part],
                queue_limit(stop, step)
            )
        }
    }
}

/// The variables that code with an unknown effect may have reached along the run. Nothing that was
/// checked depends on them, and the trace leaves them out.
pub fn unknown_values(system: &System, evidence: &Evidence) -> FxHashSet<VarId> {
    let passed = evidence.steps.iter().flat_map(|step| &step.notes).map(|(note, _)| *note);
    let passed: FxHashSet<_> = passed.filter(|note| evidence.stepped_over.unknowns.contains(note)).collect();
    let mut unknown = FxHashSet::default();
    if passed.is_empty() {
        return unknown;
    }
    let mut footprints = ir::Footprints::default();
    loop {
        let known_before = unknown.len();
        system.for_each_stmt(|stmt| {
            let mut is_tainted = matches!(stmt, Stmt::Unknown { note, .. } if passed.contains(note));
            stmt.operands()
                .into_iter()
                .for_each(|operand| operand.for_each_var(|var| is_tainted |= unknown.contains(&var)));
            if is_tainted {
                unknown.extend(footprints.of(system, std::slice::from_ref(stmt)).writes);
            }
        });
        if unknown.len() == known_before {
            return unknown;
        }
    }
}
