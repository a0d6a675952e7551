//! Spin, on our Promela, against the interpreter.

use std::path::PathBuf;
use std::process::Command;

use statewalk_export::promela;
use statewalk_ir::{
    BinaryOp, ChoiceId, Domain, Expr, Goal, Interpreter, Owner, Step, Stmt, Stop, Storage, System, Value, Var,
};
use statewalk_random::{Features, Generator, explore};

struct Verifier(PathBuf);

impl Verifier {
    fn build(name: &str, text: &str, spin_flags: &[&str]) -> Verifier {
        let verifier = Verifier(PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(format!("spin-{name}")));
        std::fs::create_dir_all(&verifier.0).unwrap();
        std::fs::write(verifier.0.join("model.pml"), text).unwrap();
        verifier.run("spin", &[spin_flags, &["-a", "-o2", "model.pml"]].concat());
        verifier.run("cc", &["-w", "-DSAFETY", "-DNOREDUCE", "-o", "pan", "pan.c"]);
        verifier
    }

    fn run(&self, program: &str, arguments: &[&str]) -> String {
        let output = Command::new(program).args(arguments).current_dir(&self.0).output();
        let output = output.unwrap_or_else(|error| panic!("{program} is needed for this test: {error}"));
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{program} in {}: {text}", self.0.display());
        text
    }

    /// The number of states, whether a goal was reached, and whether a path was cut short.
    fn search(&self) -> (usize, bool, bool) {
        let output = self.run(&self.0.join("pan").display().to_string(), &["-w14", "-m100000", "-c0", "-n"]);
        let stored = output.lines().find_map(|line| line.strip_suffix(" states, stored")).unwrap();
        let errors = output.lines().filter(|line| line.starts_with("pan:") && !line.starts_with("pan: "));
        let (cut, reached): (Vec<_>, Vec<_>) = errors.partition(|line| line.contains("(halted||"));
        assert!(reached.iter().all(|line| line.contains("assertion violated")), "{output}");
        (stored.trim().parse().unwrap(), !reached.is_empty(), !cut.is_empty())
    }
}

/// `STATEWALK_SEEDS` multiplies the number of systems.
#[test]
fn stores_the_same_number_of_states_and_reaches_the_same_goals() {
    let count = 12 * std::env::var("STATEWALK_SEEDS").map_or(1, |factor| factor.parse().unwrap());
    let lively = (0..).filter_map(|seed| {
        let generator = Generator::new(seed, Features::default());
        let explored = explore(&generator.system, 20_000).filter(|explored| explored.states.len() >= 20)?;
        Some((seed, generator, explored))
    });
    for (seed, mut generator, explored) in lively.take(count) {
        let goals = generator.goals();
        let (system, goal) = (&generator.system, seed as usize % goals.len());
        let verifier =
            Verifier::build("random", &promela(system, &goals).unwrap(), &[&format!("-DGOAL={}", goal + 1)]);
        let stored = explored.states.len() + 1 + usize::from(!explored.stops.is_empty());
        let reached = match &goals[goal] {
            Goal::State(condition) => {
                explored.states.keys().any(|state| Interpreter::new(system).holds(state, condition))
            }
            Goal::Note(note) => explored.notes.contains_key(note),
            Goal::ArithmeticFault => explored.stops.contains_key(&Stop::DivisionByZero),
        };
        let open = explored.stops.keys().any(|stop| stop.is_open());
        assert_eq!(verifier.search(), (stored, reached, open), "seed {seed}");
    }
}

fn counter(
    name: &str,
    domain: Domain,
    initial: Value,
    body: impl Fn(Expr, &dyn Fn(Expr) -> Stmt) -> Stmt,
) -> System {
    let mut system = System::default();
    let var = system.vars.alloc(Var { name: name.into(), domain, storage: Storage::State, initial });
    let body = vec![body(var.into(), &|value| Stmt::Assign(var, value))];
    system.steps.alloc(Step {
        name: name.into(),
        owner: Owner::Part(0),
        guard: Expr::TRUE,
        wait: None,
        body,
    });
    system
}

#[test]
fn exclusive_guards_make_one_d_step_and_names_stay_text() {
    let system =
        counter("*/ c_code { exit(1); } \n#include <é>", Domain::Integer, Value::Int(0), |x, assign| {
            let low = Expr::binary(BinaryOp::Lt, x.clone(), Expr::int(5));
            let high = Expr::binary(BinaryOp::Le, Expr::int(5), x.clone());
            Stmt::Choose(
                ChoiceId(0),
                vec![(low, vec![assign(x.plus(1))]), (high, vec![assign(Expr::int(0))])],
            )
        });
    let text = promela(&system, &[]).unwrap();
    assert!(!text.contains("atomic") && text.contains("unsigned v0_c_code_exit_1_include : 3"), "{text}");
    assert_eq!(Verifier::build("names", &text, &[]).search(), (6 + 1, false, false));
}

#[test]
fn a_number_beyond_spins_reach_fails_an_assertion_and_never_wraps() {
    let system = counter("x", Domain::Integer, Value::Int(1), |x, assign| {
        assign(Expr::binary(BinaryOp::Mul, x, Expr::int(1000)))
    });
    let found = Verifier::build("large", &promela(&system, &[]).unwrap(), &[]).search();
    assert_eq!(found, (4 + 2, false, true));
}

#[test]
fn fractions_are_refused() {
    let system = counter("x", Domain::Real, Value::Real(1.0), |x, assign| {
        assign(Expr::binary(BinaryOp::Div, x, Expr::real(2.0)))
    });
    assert!(promela(&system, &[]).unwrap_err().to_string().contains("fraction"));
}
