//! Zones against digitised clocks, on seeded random systems. Every run must replay, and show what it claims.

use std::rc::Rc;

use statewalk_engine::{Ending, Outcome, Question, Search, ZoneSearch};
use statewalk_ir::{
    Expr, Formula, Goal, Interpreter, Move, NoteId, Owner, Replayed, Run, State, SteppedOver, System,
    digitise, replay,
};
use statewalk_random::{Network, random_formula, seeds};

use crate::ltl::{holds_on_lasso, lasso_of};
use crate::ticks::Ticks;
use crate::{AMPLE, ask, host, search};

const UNIT: i64 = 250_000;

/// Checks networks of which the digitised graph is small. The check tells whether it found a witness,
/// and both answers must be common.
fn on_networks(count: u64, check: impl Fn(&mut Network, &Ticks) -> bool) {
    let mut answers = [0; 2];
    for seed in seeds(count) {
        let mut network = Network::new(seed, UNIT);
        let system = network.system.clone();
        if let Some(ticks) = Ticks::new(&system, 3_000) {
            println!("seed {seed}");
            answers[usize::from(check(&mut network, &ticks))] += 1;
        }
    }
    assert!(answers.iter().all(|answer| *answer >= count / 10), "{answers:?}");
}

fn finished(system: &System, question: Question) -> Outcome {
    let (outcome, _) = ask(system, question, AMPLE);
    assert!(matches!(outcome.ending, Ending::Answered | Ending::Exhausted), "{:?}", outcome.ending);
    outcome
}

/// The same question with a rough cover from the start, which small systems would never get.
fn roughly(system: &System, question: Question) -> Outcome {
    let mut search =
        ZoneSearch::new(Rc::new(system.clone()), question, host(), AMPLE).unwrap().rough_after(0);
    while !search.advance() {}
    search.outcome()
}

#[test]
fn rough_covers_change_no_answer() {
    for seed in seeds(50).filter(|seed| seed % 10 > 1) {
        let mut network = Network::new(seed, UNIT);
        let [a, b, c] = [(); 3].map(|()| network.condition());
        let all = Expr::all([a.clone(), b.clone(), c]);
        let goals =
            (0..network.notes).map(NoteId).map(Goal::Note).chain([Goal::State(all.clone())]).collect();
        let formula = random_formula(&mut network.rng, &[a.clone(), b.clone()], 3);
        let deadline = Question::MissedDeadline { cause: a, effect: b, within: 5 * UNIT };
        let system = &network.system;
        for question in [
            Question::Reach(goals),
            Question::Earliest(all),
            deadline,
            Question::Refute(formula),
            Question::ZeroTimeLoop,
            Question::TimeLock,
        ] {
            let (exact, rough) = (finished(system, question.clone()), roughly(system, question.clone()));
            assert_eq!(exact.ending, rough.ending, "seed {seed}: {question:?}");
            assert!(
                exact.ending == Ending::Answered || exact.open.is_some() == rough.open.is_some(),
                "seed {seed}"
            );
            for (exact, rough) in exact.witnesses.iter().zip(&rough.witnesses) {
                assert_eq!(exact.is_some(), rough.is_some(), "seed {seed}: {question:?}");
                let (Some(exact), Some(rough)) = (exact, rough) else { continue };
                replayed(system, &rough.run);
                assert!(!rough.shortest || rough.run.steps() == exact.run.steps(), "seed {seed}");
                assert!(
                    !matches!(question, Question::Earliest(_))
                        || rough.run.duration() == exact.run.duration(),
                    "seed {seed}"
                );
            }
        }
    }
}

pub fn witness(system: &System, question: Question) -> Option<(Run, Vec<Replayed>)> {
    let run = finished(system, question).witnesses.remove(0)?.run;
    let replayed = replayed(system, &run);
    Some((run, replayed))
}

fn replayed(system: &System, run: &Run) -> Vec<Replayed> {
    replay(system, run, &SteppedOver::default()).unwrap_or_else(|error| panic!("{error}: {run:?}"))
}

fn holds(system: &System, state: &State, condition: &Expr) -> bool {
    Interpreter::new(system).holds(state, condition)
}

fn assert_time_goes_on(system: &System, run: &Run) {
    let cycle = &run.moves[run.loop_start.unwrap()..];
    let delays = cycle.iter().any(|each| matches!(each, Move::Delay(1..)));
    assert!(cycle.is_empty() || delays || system.at_rest.is_none(), "{run:?}");
}

#[test]
fn reach_takes_the_fewest_steps() {
    on_networks(150, |network, ticks| {
        let mut goals: Vec<Goal> = (0..network.notes).map(NoteId).map(Goal::Note).collect();
        goals.extend((0..4).map(|_| {
            Goal::State(Expr::all([network.condition(), network.condition(), network.condition()]))
        }));
        goals.push(Goal::ArithmeticFault);
        let system = &network.system;
        let outcome = finished(system, Question::Reach(goals.clone()));
        let digitised = digitise(system).unwrap();
        let by_ticks = search(&digitised.system, &goals, AMPLE).outcome();
        for ((goal, witness), by_ticks) in goals.iter().zip(&outcome.witnesses).zip(&by_ticks.witnesses) {
            assert_eq!(
                witness.as_ref().map(|witness| witness.run.steps() as i64),
                ticks.fewest_steps(goal),
                "{goal:?}"
            );
            assert_eq!(witness.is_some(), by_ticks.is_some(), "{goal:?}");
            let by_ticks = by_ticks.as_ref().map(|witness| digitised.timed_run(&witness.run));
            for run in witness.iter().map(|witness| &witness.run).chain(&by_ticks) {
                let last = replayed(system, run).pop().unwrap();
                match goal {
                    Goal::State(condition) => assert!(holds(system, &last.state, condition)),
                    _ => assert!(last.notes.iter().any(|(note, _)| Goal::Note(*note) == *goal)),
                }
            }
        }
        assert_eq!(
            outcome.open.as_ref().map(|(_, run)| run.steps() as i64),
            ticks.fewest_steps_to_open_stop()
        );
        outcome
            .open
            .inspect(|(stop, run)| assert_eq!(replayed(system, run).pop().unwrap().stop, Some(*stop)))
            .is_some()
    });
}

#[test]
fn earliest_agrees() {
    on_networks(150, |network, ticks| {
        let condition = Expr::all([network.condition(), network.condition()]);
        let found = witness(&network.system, Question::Earliest(condition.clone()));
        assert_eq!(found.as_ref().map(|(run, _)| run.duration()), ticks.earliest(&condition));
        found.is_some_and(|(run, steps)| {
            assert!(holds(&network.system, &steps.last().unwrap().state, &condition));
            run.duration() > 0
        })
    });
}

#[test]
fn latest_agrees() {
    on_networks(200, |network, ticks| {
        let (condition, system) = (Expr::any([network.condition(), network.condition()]), &network.system);
        let found = witness(system, Question::Latest(condition.clone()));
        let eventually =
            Formula::Until(Box::new(Formula::Atom(Expr::TRUE)), Box::new(Formula::Atom(condition.clone())));
        let endless = ticks.refutes(&eventually, false);
        assert_eq!(found.as_ref().is_some_and(|(run, _)| run.loop_start.is_some()), endless);
        let times_true = |steps: &[Replayed]| {
            steps
                .iter()
                .filter(|step| holds(system, &step.state, &condition))
                .map(|step| step.time)
                .collect::<Vec<_>>()
        };
        match found {
            Some((run, steps)) if endless => {
                assert_time_goes_on(system, &run);
                assert_eq!(times_true(&steps), []);
            }
            Some((_, steps)) => assert_eq!(times_true(&steps), [ticks.latest(&condition).unwrap()]),
            None => assert_eq!(ticks.latest(&condition), None),
        }
        endless
    });
}

#[test]
fn missed_deadlines_agree() {
    on_networks(150, |network, ticks| {
        let (cause, effect, within) =
            (network.condition(), network.condition(), network.rng.i64(0..16) * UNIT / 2);
        let system = &network.system;
        let found = witness(
            system,
            Question::MissedDeadline { cause: cause.clone(), effect: effect.clone(), within },
        );
        assert_eq!(found.is_some(), ticks.misses_deadline(&cause, &effect, within));
        found.is_some_and(|(run, steps)| {
            let mut unanswered = steps.iter().rev().take_while(|step| !holds(system, &step.state, &effect));
            assert!(
                unanswered
                    .any(|step| holds(system, &step.state, &cause) && run.duration() - step.time > within)
            );
            true
        })
    });
}

#[test]
fn refutations_agree() {
    on_networks(300, |network, ticks| {
        let atoms = [network.condition(), network.condition()];
        let size = network.rng.u32(1..5);
        let (formula, system) = (random_formula(&mut network.rng, &atoms, size), &network.system);
        let found = witness(system, Question::Refute(formula.clone()));
        assert_eq!(found.is_some(), ticks.refutes(&formula, true), "{formula:?}");
        found.is_some_and(|(run, steps)| {
            assert_time_goes_on(system, &run);
            let (word, loop_start) = lasso_of(&run, &steps);
            assert!(!holds_on_lasso(system, &formula, &word, loop_start)[0], "{formula:?}");
            true
        })
    });
}

#[test]
fn zero_time_loops_agree() {
    on_networks(150, |network, ticks| {
        let found = witness(&network.system, Question::ZeroTimeLoop);
        assert_eq!(found.is_some(), ticks.has_zero_time_loop());
        found.is_some_and(|(run, _)| {
            let is_own = |each: &Move| matches!(each, Move::Step(step, _) if matches!(network.system.steps[*step].owner, Owner::Part(_)));
            let cycle = &run.moves[run.loop_start.unwrap()..];
            assert!(!cycle.is_empty() && cycle.iter().all(is_own), "{run:?}");
            true
        })
    });
}

#[test]
fn time_locks_agree() {
    on_networks(150, |network, ticks| {
        let found = witness(&network.system, Question::TimeLock);
        let fewest = ticks.fewest_steps_to_time_lock();
        assert_eq!(found.is_some(), fewest.is_some());
        assert!(found.as_ref().map(|(run, _)| run.steps() as i64) >= fewest);
        found.is_some_and(|(mut run, _)| {
            run.moves.push(Move::Delay(1));
            assert!(replay(&network.system, &run, &SteppedOver::default()).is_err());
            true
        })
    });
}
