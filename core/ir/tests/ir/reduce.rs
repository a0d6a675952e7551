//! A slice answers as the whole system does, and its runs replay on the whole system.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use statewalk_ir::{
    BinaryOp, ChoiceId, Expr, Goal, Interpreter, Move, NoteId, Observed, Path, Procedure, Reduced, Run,
    State, Stmt, Stop, Storage, System, Value, observe, reduce, replay,
};
use statewalk_random::{Features, Generator, explore, seeds};

use crate::{add_step, declare};

fn meets(
    system: &System,
    goal: &Goal,
    notes: &[(NoteId, Vec<Value>)],
    result: Result<&State, &Stop>,
) -> bool {
    match goal {
        Goal::State(condition) => result.is_ok_and(|state| Interpreter::new(system).holds(state, condition)),
        Goal::Note(wanted) => notes.iter().any(|(note, _)| note == wanted),
        Goal::ArithmeticFault => matches!(result, Err(Stop::Overflow | Stop::DivisionByZero)),
    }
}

fn shortest_run(system: &System, goal: &Goal) -> Option<Run> {
    let interpreter = Interpreter::new(system);
    let first =
        interpreter.start().map(|path| (Run { start: path.decisions.clone(), ..Run::default() }, path));
    let (mut waiting, mut seen) = (first.collect::<VecDeque<(Run, Path)>>(), FxHashSet::default());
    while let Some((run, path)) = waiting.pop_front() {
        if meets(system, goal, &path.notes, path.result.as_ref()) {
            return Some(run);
        }
        let Some(state) = path.result.ok().filter(|state| seen.insert(state.clone())) else { continue };
        for (id, _) in system.steps.iter().filter(|(_, step)| interpreter.holds(&state, &step.guard)) {
            for path in interpreter.step(&state, id) {
                let moves = [&run.moves[..], &[Move::Step(id, path.decisions.clone())]].concat();
                waiting.push_back((Run { moves, ..run.clone() }, path));
            }
        }
    }
    None
}

fn reduced_for(system: &System, goal: &Goal, slice: bool) -> Reduced {
    let mut observed = Observed::default();
    observed.add_goal(goal);
    reduce(system, &observed, slice)
}

#[test]
fn random_slices_keep_each_goals_distance() {
    let (mut smaller, mut replayed) = (0, 0);
    for seed in seeds(700) {
        let mut generator = Generator::new(seed, Features { wide_numbers: seed % 2 == 0, clocks: 0 });
        let goals = generator.goals();
        let system = &generator.system;
        // A slice may go on where a full queue stops the whole system.
        let is_full = |stop: &Stop| matches!(stop, Stop::QueueFull(_));
        let Some(whole) = explore(system, 1_500).filter(|whole| !whole.stops.keys().any(is_full)) else {
            continue;
        };
        for goal in goals.iter().rev().take(7) {
            let reduced = reduced_for(system, goal, true);
            let sliced = explore(&reduced.system, 1_500).unwrap_or_else(|| panic!("seed {seed}"));
            assert_eq!(sliced.stops, whole.stops, "seed {seed}");
            smaller += usize::from(sliced.states.len() < whole.states.len());
            let run = shortest_run(&reduced.system, goal);
            assert_eq!(
                run.as_ref().map(Run::steps),
                shortest_run(system, goal).as_ref().map(Run::steps),
                "seed {seed}"
            );
            if let Some(run) = run {
                let last = replay(system, &run, &reduced.stepped_over).unwrap().pop().unwrap();
                assert!(
                    meets(system, goal, &last.notes, last.stop.as_ref().map_or(Ok(&last.state), Err)),
                    "seed {seed}"
                );
                replayed += 1;
            }
        }
    }
    assert!(smaller > 30 && replayed > 300, "{smaller} {replayed}");
}

#[test]
fn arithmetic_stays_only_if_it_can_really_fault() {
    type Update = fn(Expr, Expr) -> Expr;
    let cases: [(Update, bool); 6] = [
        (|x, _| x.plus(1), false),
        (|x, _| Expr::binary(BinaryOp::Div, x.plus(-1000), Expr::int(2)), false),
        (|x, _| x.plus(1 << 50), true),
        (|x, _| Expr::binary(BinaryOp::Mul, x.plus(1), Expr::int(2)), true),
        (|x, y| Expr::binary(BinaryOp::Add, x.plus(1), y), true),
        (|x, y| Expr::binary(BinaryOp::Rem, y, x), true),
    ];
    for (number, (update, stays)) in cases.into_iter().enumerate() {
        let mut system = System::default();
        let (x, y) = (declare(&mut system, Storage::State), declare(&mut system, Storage::Temporary));
        let body = vec![Stmt::Assign(x, update(x.into(), y.into()))];
        let procedure = system.procedures.alloc(Procedure { name: "update".into(), body });
        add_step(&mut system, Expr::TRUE, vec![Stmt::Assign(y, x.into()), Stmt::Call(procedure)]);
        assert_eq!(
            reduced_for(&system, &Goal::ArithmeticFault, true).key.vars == [x],
            stays,
            "case {number}"
        );
    }
}

#[test]
fn an_unknown_is_stepped_over_only_if_it_cannot_matter() {
    let mut system = System::default();
    let [written, copy, other] = [(); 3].map(|()| declare(&mut system, Storage::State));
    let unknown = Stmt::Unknown { note: NoteId(0), affects: Some(vec![written]) };
    add_step(
        &mut system,
        Expr::TRUE,
        vec![unknown, Stmt::Assign(copy, written.into()), Stmt::Assign(other, Expr::TRUE)],
    );
    for slice in [false, true] {
        assert!(reduced_for(&system, &Goal::State(copy.into()), slice).stepped_over.unknowns.is_empty());
        let goal = Goal::State(other.into());
        let reduced = reduced_for(&system, &goal, slice);
        let steps =
            replay(&system, &shortest_run(&reduced.system, &goal).unwrap(), &reduced.stepped_over).unwrap();
        assert_eq!((steps[1].stop, &steps[1].notes[..]), (None, &[(NoteId(0), Vec::new())][..]));
    }
}

#[test]
fn a_loop_on_a_slice_replays_past_a_lost_queue_and_a_lost_choice() {
    let mut system = System::default();
    let queue = declare(&mut system, Storage::Queue { limit: 1 });
    let branches = [1, 2].map(|item| (Expr::TRUE, vec![Stmt::Push(queue, Expr::int(item))]));
    let step = add_step(&mut system, Expr::TRUE, vec![Stmt::Choose(ChoiceId(0), branches.into())]);
    let run = Run { start: Vec::new(), moves: vec![Move::Step(step, Vec::new()); 3], loop_start: Some(2) };
    let reduced = reduce(&system, &Observed::default(), true);
    assert_eq!(replay(&system, &run, &reduced.stepped_over).unwrap()[3].state.words(queue), [1, 1, 1]);
    assert!(replay(&system, &run, &Default::default()).is_err());
}

#[test]
fn an_observer_is_true_exactly_after_its_note() {
    for seed in seeds(100) {
        let mut generator = Generator::new(seed, Features::default());
        let passed = observe(&mut generator.system, &[NoteId(0), NoteId(2)]);
        let system = &generator.system;
        let interpreter = Interpreter::new(system);
        for state in explore(system, 500).iter().flat_map(|explored| explored.states.keys()) {
            for path in system.steps.iter().flat_map(|(id, _)| interpreter.step(state, id).take(20)) {
                let noted = path.notes.iter().any(|(note, _)| [0, 2].contains(&note.0));
                assert!(
                    path.result.ok().is_none_or(|next| interpreter.holds(&next, &passed.into()) == noted),
                    "seed {seed}"
                );
            }
        }
    }
}
