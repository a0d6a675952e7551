//! Whether the order of concurrent regions changes what a step does.

use std::collections::BTreeMap;

use statewalk_ir::{Interpreter, State};

use crate::inquiry::Evidence;
use crate::subject::Subject;
use crate::trace::value_in;

const MOST_PATHS: usize = 2000;

/// Runs the last step again in every order, and names a result that differs.
pub fn difference(subject: &Subject, evidence: &Evidence) -> Option<String> {
    let (system, map) = (&subject.lowered.system, &subject.lowered.map);
    let interpreter = Interpreter::new(system);
    let paths = match &evidence.steps[..] {
        [.., before, last] => interpreter.step(&before.state, last.step?),
        _ => interpreter.start(),
    };
    // Each order gives a set of results, since other choices may be free too.
    let mut by_order: BTreeMap<Vec<i64>, Vec<State>> = BTreeMap::new();
    let mut paths = paths.following(&[], &evidence.stepped_over);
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
