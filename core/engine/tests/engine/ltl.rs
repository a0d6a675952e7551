//! The translation of formulas, against their direct evaluation on words that end in a loop.

use fastrand::Rng;
use statewalk_engine::Question;
use statewalk_ir::{Expr, Formula, Interpreter, Move, Owner, Replayed, Run, State, Step, Stmt, System};
use statewalk_random::{random_formula, seeds, small_var};

use crate::zones::witness;

/// An endless run's states, and the position that follows the last.
pub fn lasso_of(run: &Run, steps: &[Replayed]) -> (Vec<State>, usize) {
    let stem =
        run.moves[..run.loop_start.unwrap()].iter().filter(|each| matches!(each, Move::Step(..))).count();
    (steps.iter().map(|step| step.state.clone()).collect(), (stem + 1).min(steps.len() - 1))
}

/// The formula's truth at each position.
pub fn holds_on_lasso(system: &System, formula: &Formula, word: &[State], loop_start: usize) -> Vec<bool> {
    let of = |inner| holds_on_lasso(system, inner, word, loop_start);
    let after = |position: usize| if position + 1 == word.len() { loop_start } else { position + 1 };
    match formula {
        Formula::Atom(atom) => word.iter().map(|state| Interpreter::new(system).holds(state, atom)).collect(),
        Formula::Not(inner) => of(inner).into_iter().map(|truth| !truth).collect(),
        Formula::And(a, b) => of(a).into_iter().zip(of(b)).map(|(a, b)| a && b).collect(),
        Formula::Or(a, b) => of(a).into_iter().zip(of(b)).map(|(a, b)| a || b).collect(),
        Formula::Next(inner) => {
            let inner = of(inner);
            (0..word.len()).map(|position| inner[after(position)]).collect()
        }
        Formula::Until(a, b) => {
            let (a, b) = (of(a), of(b));
            let onwards =
                |from| std::iter::successors(Some(from), |position| Some(after(*position))).take(word.len());
            (0..word.len())
                .map(|from| onwards(from).find(|at| b[*at] || !a[*at]).is_some_and(|at| b[at]))
                .collect()
        }
    }
}

#[test]
fn refutes_exactly_the_formulas_that_a_word_violates() {
    let mut refuted = 0;
    for seed in seeds(500) {
        let mut rng = Rng::with_seed(seed);
        let length = rng.i64(1..8);
        let loop_start = rng.i64(0..length);
        let mut system = System::default();
        let position = small_var(&mut system, "position", length - 1);
        let is_last = Expr::Var(position).equals(length - 1);
        // A word whose last letter repeats may also be a system that gets stuck.
        let guard = if loop_start == length - 1 && rng.bool() { !is_last.clone() } else { Expr::TRUE };
        let body = vec![Stmt::Assign(
            position,
            Expr::conditional(is_last, Expr::int(loop_start), Expr::Var(position).plus(1)),
        )];
        let step =
            system.steps.alloc(Step { name: "next".into(), owner: Owner::Part(0), guard, wait: None, body });
        let mut atom =
            || Expr::any((0..length).filter(|_| rng.bool()).map(|at| Expr::Var(position).equals(at)));
        let atoms = [atom(), atom(), atom()];
        let size = rng.u32(1..14);
        let formula = random_formula(&mut rng, &atoms, size);

        let interpreter = Interpreter::new(&system);
        let word = std::iter::successors(Some(interpreter.blank()), |state| {
            interpreter.step(state, step).next()?.result.ok()
        });
        let holds = holds_on_lasso(
            &system,
            &formula,
            &word.take(length as usize).collect::<Vec<_>>(),
            loop_start as usize,
        )[0];
        assert_eq!(witness(&system, Question::Refute(formula)).is_none(), holds, "seed {seed}");
        refuted += u32::from(!holds);
    }
    assert!(refuted > 100);
}
