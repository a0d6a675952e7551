//! Which runs count as endless, and how searches with zones meet their limits.

use statewalk_engine::{Budget, Ending, Question};
use statewalk_ir::{
    Block, Clock, Domain, Expr, Formula, Goal, NoteId, Owner, Step, Stmt, System, VarId, Wait, digitise,
};
use statewalk_random::{Network, seeds, small_var};

use crate::zones::witness;
use crate::{AMPLE, ask};

const SECOND: i64 = 1_000_000;

fn eventually(condition: impl Into<Expr>) -> Question {
    Question::Refute(Formula::Until(
        Box::new(Formula::Atom(Expr::TRUE)),
        Box::new(Formula::Atom(condition.into())),
    ))
}

fn add_step(system: &mut System, owner: Owner, guard: Expr, body: Block) {
    system.steps.alloc(Step { name: "step".into(), owner, guard, wait: None, body });
}

/// Fires again and again while it runs.
fn add_timer(system: &mut System, running: Expr, micros: i64, mut body: Block) {
    let clock = Clock { name: "timer".into(), running: running.clone(), deadline: Some(Expr::int(micros)) };
    let clock = system.clocks.alloc(clock);
    body.push(Stmt::Restart(clock));
    let wait = Some(Wait { clock, at_least: Expr::int(micros) });
    system.steps.alloc(Step { name: "fire".into(), owner: Owner::Part(9), guard: running, wait, body });
}

/// A flag that a timer sets after ten seconds.
fn timeout() -> (System, VarId) {
    let mut system = System { at_rest: Some(Expr::TRUE), ..System::default() };
    let done = small_var(&mut system, "done", 1);
    add_timer(&mut system, !Expr::Var(done), 10 * SECOND, vec![Stmt::Assign(done, Expr::TRUE)]);
    (system, done)
}

fn add_counter(system: &mut System) {
    let count = small_var(system, "count", 0);
    system.vars[count].domain = Domain::Integer;
    add_timer(system, Expr::TRUE, SECOND, vec![Stmt::Assign(count, Expr::Var(count).plus(1))]);
}

#[test]
fn a_flood_of_inputs_at_one_instant_refutes_nothing() {
    let (mut system, done) = timeout();
    add_step(&mut system, Owner::Environment, Expr::TRUE, Vec::new());
    add_timer(&mut system, Expr::TRUE, SECOND, Vec::new());
    assert!(witness(&system, eventually(done)).is_none());
    assert!(witness(&system, Question::ZeroTimeLoop).is_none());
    assert_eq!(witness(&system, Question::Latest(done.into())).unwrap().0.duration(), 10 * SECOND);
}

#[test]
fn inputs_that_keep_restarting_a_timer_do_refute() {
    let (mut system, done) = timeout();
    let restart = system.clocks.iter().map(|(clock, _)| Stmt::Restart(clock)).collect();
    add_step(&mut system, Owner::Environment, Expr::TRUE, restart);
    let (run, _) = witness(&system, eventually(done)).unwrap();
    assert!(run.duration() > 0 && run.steps() <= 2, "{run:?}");
}

#[test]
fn parts_get_their_turn_and_the_environment_need_not() {
    for (owner, is_refuted) in [(Owner::Part(1), false), (Owner::Environment, true)] {
        let mut system = System::default();
        let done = small_var(&mut system, "done", 1);
        add_step(&mut system, Owner::Part(0), Expr::TRUE, Vec::new());
        add_step(&mut system, owner, Expr::TRUE, vec![Stmt::Assign(done, Expr::TRUE)]);
        assert_eq!(witness(&system, eventually(done)).is_some(), is_refuted);
    }
}

#[test]
fn a_run_that_ends_in_a_fault_is_neither_endless_nor_a_time_lock() {
    let mut system = System { at_rest: Some(Expr::TRUE), ..System::default() };
    add_timer(&mut system, Expr::TRUE, SECOND, vec![Stmt::Fault(NoteId(0))]);
    assert!(witness(&system, eventually(Expr::FALSE)).is_none());
    assert!(witness(&system, Question::TimeLock).is_none());
}

#[test]
fn a_loop_is_found_in_an_infinite_system() {
    let (mut system, _) = timeout();
    add_counter(&mut system);
    add_step(&mut system, Owner::Part(0), Expr::TRUE, Vec::new());
    assert_eq!(witness(&system, Question::ZeroTimeLoop).unwrap().0.steps(), 1);
}

#[test]
fn budgets_end_every_question_about_an_infinite_system() {
    let (mut system, _) = timeout();
    add_counter(&mut system);
    let never = || Expr::FALSE;
    let deadline = Question::MissedDeadline { cause: never(), effect: never(), within: 0 };
    let reach = Question::Reach(vec![Goal::State(never())]);
    for question in [
        reach,
        Question::Earliest(never()),
        Question::Latest(never()),
        deadline,
        eventually(never()),
        Question::ZeroTimeLoop,
        Question::TimeLock,
    ] {
        let (outcome, _) = ask(&system, question.clone(), Budget { states: 10_000, ..AMPLE });
        assert_eq!(
            (outcome.ending, outcome.witnesses[0].is_some()),
            (Ending::OutOfStates, false),
            "{question:?}"
        );
        let (outcome, statistics) = ask(&system, question.clone(), Budget { memory_bytes: 8 << 20, ..AMPLE });
        assert_eq!(outcome.ending, Ending::OutOfMemory, "{question:?}");
        assert!(
            statistics.memory_bytes <= 8 << 20 && statistics.states > 10_000,
            "{question:?}: {statistics:?}"
        );
    }
}

#[test]
fn a_digitised_system_is_refused_a_timed_question() {
    let (system, done) = timeout();
    let (outcome, _) = ask(&digitise(&system).unwrap().system, eventually(done), AMPLE);
    assert!(matches!(outcome.ending, Ending::Failed(_)));
}

#[test]
fn zones_do_not_depend_on_the_unit_of_time() {
    for seed in seeds(40) {
        let zones = |unit| ask(&Network::new(seed, unit).system, Question::Reach(Vec::new()), AMPLE).1.states;
        assert_eq!(zones(1), zones(1_000_000_000), "seed {seed}");
    }
}
