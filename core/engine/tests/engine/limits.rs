//! Widths, budgets and buffers at their edges, on systems whose answers can be counted.

use statewalk_engine::{Budget, Ending, Search};
use statewalk_ir::{
    BinaryOp, ChoiceId, Domain, Expr, Goal, MAX_INTEGER, NoteId, Owner, Step, Stmt, Stop, Storage, System,
    Value, Var, VarId,
};

use crate::{AMPLE, search};

fn declare(system: &mut System, domain: Domain, storage: Storage, initial: Value) -> VarId {
    system.vars.alloc(Var { name: "v".into(), domain, storage, initial })
}

fn integer(system: &mut System, initial: i64) -> VarId {
    declare(system, Domain::Integer, Storage::State, Value::Int(initial))
}

fn step(system: &mut System, guard: Expr, body: Vec<Stmt>) {
    system.steps.alloc(Step { name: "s".into(), owner: Owner::Part(0), guard, wait: None, body });
}

/// A counter that the range analysis cannot bound.
fn count(system: &mut System, from: i64, to: i64, stride: i64) -> VarId {
    let var = integer(system, from);
    step(system, !Expr::from(var).equals(to), vec![Stmt::Assign(var, Expr::from(var).plus(stride))]);
    var
}

fn pick(var: VarId, max: i64) -> Stmt {
    Stmt::Pick { choice: ChoiceId(0), var, min: 0, max }
}

fn exhaustive_count(system: &System) -> u64 {
    let search = search(system, &[], AMPLE);
    assert_eq!(search.outcome().ending, Ending::Exhausted);
    search.statistics().states
}

#[test]
fn counters_widen_in_both_directions_and_never_wrap() {
    let mut system = System::default();
    let up = count(&mut system, 0, 9 << 48, 1 << 48);
    let down = count(&mut system, 100, -4_899_900, -100_000);
    count(&mut system, -3, 297, 1);
    assert_eq!(exhaustive_count(&system), 10 * 50 * 301);
    let goal = Goal::State(Expr::all([Expr::from(up).equals(9 << 48), Expr::from(down).equals(-299_900)]));
    let outcome = search(&system, &[goal], AMPLE).outcome();
    assert_eq!(
        (outcome.ending, outcome.witnesses[0].as_ref().unwrap().run.moves.len()),
        (Ending::Answered, 12)
    );
}

#[test]
fn a_real_is_a_small_integer_until_it_has_a_fraction() {
    let mut system = System::default();
    let real = declare(&mut system, Domain::Real, Storage::State, Value::Real(64.0));
    let halved = Expr::binary(BinaryOp::Div, real.into(), Expr::real(2.0));
    step(
        &mut system,
        Expr::binary(BinaryOp::Lt, Expr::real(0.2), real.into()),
        vec![Stmt::Assign(real, halved)],
    );
    count(&mut system, 0, 9, 1);
    assert_eq!(exhaustive_count(&system), 10 * 10);
}

#[test]
fn a_queue_grows_over_many_words_up_to_its_limit() {
    let mut system = System::default();
    let queue = declare(&mut system, Domain::Integer, Storage::Queue { limit: 64 }, Value::Int(0));
    let item = Expr::binary(BinaryOp::Mul, Expr::Len(queue), Expr::int(-1_000_003));
    step(&mut system, Expr::TRUE, vec![Stmt::Push(queue, item)]);
    let full = Expr::Len(queue).equals(64);
    let last = Expr::Item(queue, Expr::int(63).into()).equals(-63_000_189);
    let outcome = search(&system, &[Goal::State(Expr::all([full, !last]))], AMPLE).outcome();
    assert!(outcome.witnesses[0].is_none());
    assert_eq!(outcome.open.map(|(stop, run)| (stop, run.moves.len())), Some((Stop::QueueFull(queue), 65)));
}

#[test]
fn a_state_of_many_words_works() {
    let mut system = System::default();
    let vars: Vec<VarId> = (0..80).map(|_| integer(&mut system, 0)).collect();
    for pair in vars.windows(2) {
        step(&mut system, !Expr::from(pair[0]).equals(0), vec![Stmt::Assign(pair[1], pair[0].into())]);
    }
    step(&mut system, Expr::TRUE, vec![Stmt::Assign(vars[0], Expr::int(MAX_INTEGER))]);
    assert_eq!(exhaustive_count(&system), 81);
}

#[test]
fn a_step_with_more_paths_than_the_buffers_hold_is_resumed() {
    let mut system = System::default();
    let (wide, narrow) = (integer(&mut system, 0), integer(&mut system, 0));
    step(&mut system, Expr::from(wide).equals(0), vec![pick(wide, 9_999), pick(narrow, 2)]);
    assert_eq!(exhaustive_count(&system), 30_000);
}

#[test]
fn thousands_of_notes_are_all_found() {
    let mut system = System::default();
    let var = integer(&mut system, 0);
    let notes = |case: u32| (0..300).map(|note| Stmt::Note(NoteId(300 * case + note), Vec::new())).collect();
    let cases = (0..7).map(|case| (case.into(), notes(case))).collect();
    step(&mut system, Expr::TRUE, vec![pick(var, 5), Stmt::Switch(var.into(), cases)]);
    let goals: Vec<Goal> = (0..2_100).map(NoteId).map(Goal::Note).collect();
    let found: Vec<bool> =
        search(&system, &goals, AMPLE).outcome().witnesses.iter().map(Option::is_some).collect();
    assert_eq!(found, (0..2_100).map(|note| note < 1_800).collect::<Vec<_>>());
}

#[test]
fn too_many_paths_fail_with_a_reason() {
    for tail in [Stmt::Note(NoteId(0), Vec::new()), Stmt::Fault(NoteId(0))] {
        let mut system = System::default();
        let temporary = declare(&mut system, Domain::Integer, Storage::Temporary, Value::Int(0));
        step(&mut system, Expr::TRUE, vec![pick(temporary, MAX_INTEGER), tail]);
        let ending = search(&system, &[], AMPLE).outcome().ending;
        assert!(matches!(&ending, Ending::Failed(reason) if reason.contains("ways")), "{ending:?}");
    }
}

#[test]
fn a_goal_that_overflows_is_neither_met_nor_refuted() {
    let mut system = System::default();
    let var = count(&mut system, 0, 5, 1);
    let product = Expr::binary(BinaryOp::Mul, var.into(), Expr::int(MAX_INTEGER));
    let negative = Expr::binary(BinaryOp::Lt, product, Expr::int(0));
    let goals = [negative.clone(), Expr::any([Expr::from(var).equals(4), negative])].map(Goal::State);
    let outcome = search(&system, &goals, AMPLE).outcome();
    assert!(matches!(outcome.ending, Ending::Failed(_)) && outcome.witnesses[0].is_none());
    assert_eq!(
        outcome.witnesses[1].as_ref().map(|witness| (witness.run.moves.len(), witness.shortest)),
        Some((4, false))
    );
}

#[test]
fn budgets_end_an_infinite_search() {
    let mut system = System::default();
    (0..3).for_each(|_| _ = count(&mut system, 0, -1, 1));
    assert_eq!(search(&system, &[], Budget { states: 5_000, ..AMPLE }).outcome().ending, Ending::OutOfStates);
    for memory_bytes in [0, 3 << 20] {
        let search = search(&system, &[], Budget { memory_bytes, ..AMPLE });
        assert_eq!(search.outcome().ending, Ending::OutOfMemory);
        assert!(search.statistics().states == 0 || search.statistics().memory_bytes <= memory_bytes);
    }
}

#[test]
fn a_state_of_two_words_costs_at_most_32_bytes_just_after_the_table_has_grown() {
    let mut system = System::default();
    let vars = [(); 3].map(|()| declare(&mut system, Domain::Integer, Storage::State, Value::Int(0)));
    for var in vars {
        let below = Expr::binary(BinaryOp::Lt, var.into(), Expr::int(119 << 24));
        step(&mut system, below, vec![Stmt::Assign(var, Expr::from(var).plus(1 << 24))]);
    }
    let statistics = search(&system, &[], AMPLE).statistics();
    assert_eq!(statistics.states, 120 * 120 * 120);
    assert!(
        (29 * statistics.states..=32 * statistics.states).contains(&statistics.memory_bytes),
        "{statistics:?}"
    );
}

#[test]
fn a_large_store_keeps_its_states_when_it_is_tightened_and_widened_again() {
    let mut system = System::default();
    for items in [[-1, 0, 1], [5, 6, 900_000]] {
        let queue = declare(&mut system, Domain::Integer, Storage::Queue { limit: 64 }, Value::Int(0));
        let short = Expr::binary(BinaryOp::Lt, Expr::Len(queue), Expr::int(3));
        items
            .into_iter()
            .for_each(|item| step(&mut system, short.clone(), vec![Stmt::Push(queue, Expr::int(item))]));
        step(&mut system, Expr::TRUE, vec![Stmt::Remove(queue, Expr::int(1))]);
    }
    (0..12).for_each(|_| _ = count(&mut system, 7, 7, 1));
    // Its last value, a fraction, comes when nearly all states are stored.
    let real = declare(&mut system, Domain::Real, Storage::State, Value::Real(50.0));
    let last = Expr::binary(BinaryOp::Eq, real.into(), Expr::real(-8.0));
    let next = Expr::binary(BinaryOp::Sub, real.into(), Expr::real(1.0));
    let next = Expr::conditional(last, Expr::binary(BinaryOp::Div, next.clone(), Expr::real(1.09)), next);
    step(
        &mut system,
        Expr::binary(BinaryOp::Le, Expr::real(-8.0), real.into()),
        vec![Stmt::Assign(real, next)],
    );
    let search = search(&system, &[], AMPLE);
    assert_eq!(search.statistics().states, 40 * 40 * 60);
    assert_eq!(search.states().collect::<rustc_hash::FxHashSet<_>>().len(), 40 * 40 * 60);
}
