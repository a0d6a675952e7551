//! Breadth-first search by the interpreter alone. It ignores clocks.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use statewalk_ir::{Interpreter, NoteId, Path, State, Stop, System};

/// Everything reachable, each with the fewest steps that lead to it or through it.
#[derive(Default)]
pub struct Explored {
    pub states: FxHashMap<State, usize>,
    pub notes: FxHashMap<NoteId, usize>,
    pub stops: FxHashMap<Stop, usize>,
}

/// Gives up, with `None`, after following `most_paths` paths.
pub fn explore(system: &System, most_paths: usize) -> Option<Explored> {
    let interpreter = Interpreter::new(system);
    let (mut explored, mut queue, mut budget) = (Explored::default(), VecDeque::new(), most_paths);
    let mut take = |path: Path, steps: usize, queue: &mut VecDeque<(State, usize)>| {
        budget = budget.checked_sub(1)?;
        path.notes.iter().for_each(|(note, _)| _ = explored.notes.entry(*note).or_insert(steps));
        match path.result {
            Err(stop) => _ = explored.stops.entry(stop).or_insert(steps),
            Ok(state) if explored.states.contains_key(&state) => {}
            Ok(state) => {
                explored.states.insert(state.clone(), steps);
                queue.push_back((state, steps));
            }
        }
        Some(())
    };
    interpreter.start().try_for_each(|path| take(path, 0, &mut queue))?;
    while let Some((state, steps)) = queue.pop_front() {
        for (id, _) in system.steps.iter().filter(|(_, step)| interpreter.holds(&state, &step.guard)) {
            interpreter.step(&state, id).try_for_each(|path| take(path, steps + 1, &mut queue))?;
        }
    }
    Some(explored)
}
