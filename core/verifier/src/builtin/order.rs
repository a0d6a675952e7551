//! Whether the order of concurrent regions changes what a step does.

use std::collections::BTreeMap;

use std::rc::Rc;

use rustc_hash::FxHashSet;
use statewalk_ir::{Interpreter, Replayed, State, SteppedOver, Stop};
use statewalk_lower::Meaning;
use statewalk_model::ElementId;

use crate::inquiry::Evidence;
use crate::simulation::{Point, Walk};
use crate::subject::Subject;
use crate::trace::value_in;

const MOST_PATHS: usize = 2000;
/// The interpreter is slow, so a survey takes only this many paths in all.
const MOST_SURVEYED: usize = 10_000;

pub enum Survey {
    Differs { part: usize, element: ElementId, difference: String, evidence: Evidence },
    Agrees,
    Incomplete,
}

/// Compares the orders in every step of a small system. Time passes only up to the next event, so
/// the survey of a timed one is never complete.
pub fn survey(subject: &Rc<Subject>) -> Survey {
    let walk = Walk::new(Rc::clone(subject));
    let mut points: Vec<Rc<Point>> = walk.starts().take(MOST_SURVEYED).collect();
    let mut seen = FxHashSet::default();
    let mut is_complete = subject.lowered.system.clocks.is_empty() && points.len() < MOST_PATHS;
    let mut position = 0;
    while let Some(point) = points.get(position).cloned() {
        position += 1;
        is_complete &= !point.step.stop.is_some_and(Stop::is_open);
        if !seen.insert((point.step.state.clone(), point.clocks.clone())) || point.has_stopped() {
            continue;
        }
        points.extend(walk.next_event(&point).and_then(|delay| walk.after(&point, delay)));
        for step in walk.enabled(&point) {
            let before = points.len();
            points.extend(walk.through(&point, step).take(MOST_PATHS));
            if points.len() >= MOST_SURVEYED || points.len() - before == MOST_PATHS {
                return Survey::Incomplete;
            }
            let Some((next, (part, element))) =
                points[before..].iter().find_map(|next| Some((next, race_in(subject, next)?)))
            else {
                continue;
            };
            if let Some(difference) = difference(
                subject,
                &[Replayed::clone(&point.step), Replayed::clone(&next.step)],
                walk.stepped_over(),
            ) {
                return Survey::Differs { part, element, difference, evidence: walk.evidence(Some(next)) };
            }
        }
    }
    if is_complete { Survey::Agrees } else { Survey::Incomplete }
}

fn race_in(subject: &Subject, point: &Point) -> Option<(usize, ElementId)> {
    point.step.notes.iter().find_map(|(note, _)| match *subject.lowered.map.meaning(*note) {
        Meaning::Race { part, element } => Some((part, element)),
        _ => None,
    })
}

/// Runs the last step again in every order, and names a result that differs.
pub fn difference(subject: &Subject, steps: &[Replayed], stepped_over: &SteppedOver) -> Option<String> {
    let (system, map) = (&subject.lowered.system, &subject.lowered.map);
    let interpreter = Interpreter::new(system);
    let paths = match steps {
        [.., before, last] => interpreter.step(&before.state, last.step?),
        _ => interpreter.start(),
    };
    // Each order gives a set of results, since other choices may be free too.
    let mut by_order: BTreeMap<Vec<i64>, Vec<State>> = BTreeMap::new();
    let mut paths = paths.following(&[], stepped_over);
    for path in paths.by_ref().take(MOST_PATHS) {
        let order = path.decisions.iter().filter(|decision| map.order_choices.contains(&decision.choice));
        let order: Vec<i64> =
            order.flat_map(|decision| [i64::from(decision.choice.0), decision.taken]).collect();
        by_order.entry(order).or_default().extend(path.result);
    }
    let turns = |order: &[i64]| {
        let mut turns: Vec<&[i64]> = order.chunks(2).collect();
        turns.sort();
        turns.concat()
    };
    let is_complete = paths.next().is_none();
    by_order.iter().filter(|_| is_complete).find_map(|(order, results)| {
        // Only orders of the same turns are alternatives to each other.
        let (_, first) = by_order.iter().find(|(other, _)| turns(other) == turns(order))?;
        if results.is_empty() != first.is_empty() {
            return Some("whether the run ends in an error".to_owned());
        }
        let unmatched = |own: &[State], others: &[State]| {
            own.iter().find_map(|state| {
                others.iter().map(|other| differ(subject, other, state)).collect::<Option<Vec<_>>>()?.pop()
            })
        };
        unmatched(results, first).or_else(|| unmatched(first, results))
    })
}

fn differ(subject: &Subject, left: &State, right: &State) -> Option<String> {
    let (interpreter, map) = (Interpreter::new(&subject.lowered.system), &subject.lowered.map);
    let value =
        map.values.iter().find(|entry| left.words(entry.var) != right.words(entry.var)).map(|entry| {
            format!(
                "whether {} becomes {} or {}",
                entry.name,
                value_in(subject, entry, left),
                value_in(subject, entry, right)
            )
        });
    let state = || {
        let state = map
            .states
            .iter()
            .find(|state| interpreter.holds(left, &state.active) != interpreter.holds(right, &state.active));
        state.map(|state| format!("whether {} is entered", state.name))
    };
    let pool = || {
        let pool = map
            .pools
            .iter()
            .find(|pool| pool.queues.iter().any(|&queue| left.words(queue) != right.words(queue)));
        pool.map(|pool| format!("which events {} gets, or in which order", map.lifelines[pool.part]))
    };
    value.or_else(state).or_else(pool)
}
