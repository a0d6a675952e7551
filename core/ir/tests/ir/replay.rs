//! A replay refuses whatever is not a run.

use statewalk_ir::{
    ChoiceId, Clock, Decision, Expr, Move, NoteId, ReplayError, Run, Stmt, Stop, Storage, System, Wait,
    replay,
};

use crate::{add_step, declare};

#[test]
fn each_kind_of_false_run_is_named() {
    // A timer fires between 2 and 5, and picks 0, 1 or 2. One is not at rest, and two is a fault.
    let mut system = System::default();
    let x = declare(&mut system, Storage::State);
    let clock =
        system.clocks.alloc(Clock { name: "t".into(), running: Expr::TRUE, deadline: Some(Expr::int(5)) });
    let choice = ChoiceId(0);
    let fault = Stmt::If(Expr::Var(x).equals(2), vec![Stmt::Fault(NoteId(0))], Vec::new());
    let body = vec![Stmt::Restart(clock), Stmt::Pick { choice, var: x, min: 0, max: 2 }, fault];
    let step = add_step(&mut system, Expr::Var(x).equals(0), body);
    system.steps[step].wait = Some(Wait { clock, at_least: Expr::int(2) });
    system.at_rest = Some(Expr::Var(x).equals(0));

    let fire = |taken| Move::Step(step, vec![Decision { choice, taken }]);
    let wait = Move::Delay;
    let cases = [
        (vec![wait(2), fire(0), wait(5), fire(2)], None, Ok(7)),
        (vec![wait(2), fire(0), wait(2)], Some(1), Ok(2)),
        (vec![wait(1), fire(0)], None, Err(ReplayError::NotEnabled(1))),
        (vec![wait(2), fire(1), fire(0)], None, Err(ReplayError::NotEnabled(2))),
        (vec![wait(3), wait(3)], None, Err(ReplayError::Delay(1))),
        (vec![wait(-1)], None, Err(ReplayError::Delay(0))),
        (vec![wait(2), fire(1), wait(1)], None, Err(ReplayError::Delay(2))),
        (vec![wait(2), fire(3)], None, Err(ReplayError::Decisions(1))),
        (vec![wait(2), fire(2), wait(1)], None, Err(ReplayError::Stopped(2, Stop::Fault(NoteId(0))))),
        (vec![wait(2), fire(1)], Some(0), Err(ReplayError::Loop)),
        (vec![wait(2), fire(0)], Some(1), Err(ReplayError::Loop)),
        (vec![], Some(0), Err(ReplayError::Loop)),
    ];
    for (moves, loop_start, expected) in cases {
        let run = Run { start: Vec::new(), moves, loop_start };
        let last_time = replay(&system, &run, &Default::default()).map(|steps| steps.last().unwrap().time);
        assert_eq!(last_time, expected, "{run:?}");
    }
}
