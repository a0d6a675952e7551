//! Compiled code against the interpreter, on seeded random systems.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use statewalk_engine::{Ending, Expansion, Kernel, Mark, Search, Store, UNDEFINED, Watch};
use statewalk_ir::{
    BinaryOp, Expr, Goal, Interpreter, Interval, Ranges, Sort, SteppedOver, Stop, Storage, Value, replay,
};
use statewalk_random::{Explored, Features, Generator, explore, seeds};

use crate::{AMPLE, host, search};

fn finite_systems(count: u64, clocks: usize) -> impl Iterator<Item = (u64, Generator, Explored)> {
    seeds(count).filter_map(move |seed| {
        let generator = Generator::new(seed, Features { wide_numbers: seed % 3 > 0, clocks });
        let explored = explore(&generator.system, 8_000)?;
        Some((seed, generator, explored))
    })
}

#[test]
fn reaches_the_same_states_goals_and_stops() {
    let (mut states, mut witnesses, mut open) = (0, 0, 0);
    for (seed, mut generator, explored) in finite_systems(600, 0) {
        let mut goals = generator.goals();
        goals.push(Goal::State(Expr::FALSE));
        let system = &generator.system;
        let interpreter = Interpreter::new(system);
        let search = search(system, &goals, AMPLE);
        let outcome = search.outcome();
        assert_eq!(outcome.ending, Ending::Exhausted, "seed {seed}");
        assert_eq!(search.statistics().states, explored.states.len() as u64, "seed {seed}");
        assert!(
            search.states().collect::<FxHashSet<_>>() == explored.states.keys().cloned().collect(),
            "seed {seed}"
        );
        assert_eq!(
            search.statistics().depth as usize,
            *explored.states.values().max().unwrap_or(&0),
            "seed {seed}"
        );

        let first_stop = |wanted: fn(Stop) -> bool| {
            explored.stops.iter().filter(|(stop, _)| wanted(**stop)).map(|(_, steps)| *steps).min()
        };
        let is_arithmetic = |stop| matches!(stop, Stop::Overflow | Stop::DivisionByZero);
        let last = |run| replay(system, run, &SteppedOver::default()).unwrap().pop().unwrap();
        assert_eq!(
            outcome.open.as_ref().map(|(_, run)| run.moves.len()),
            first_stop(Stop::is_open),
            "seed {seed}"
        );
        if let Some((stop, run)) = &outcome.open {
            assert_eq!(last(run).stop, Some(*stop), "seed {seed}");
            open += 1;
        }
        for (goal, witness) in goals.iter().zip(&outcome.witnesses) {
            let nearest = match goal {
                Goal::State(condition) => {
                    let states =
                        explored.states.iter().filter(|(state, _)| interpreter.holds(state, condition));
                    states.map(|(_, steps)| *steps).min()
                }
                Goal::Note(note) => explored.notes.get(note).copied(),
                Goal::ArithmeticFault => first_stop(is_arithmetic),
            };
            assert_eq!(
                witness.as_ref().map(|witness| witness.run.moves.len()),
                nearest,
                "seed {seed}: {goal:?}"
            );
            let Some(witness) = witness else { continue };
            let end = last(&witness.run);
            let met = match goal {
                Goal::State(condition) => end.stop.is_none() && interpreter.holds(&end.state, condition),
                Goal::Note(note) => end.notes.iter().any(|(passed, _)| passed == note),
                Goal::ArithmeticFault => end.stop.is_some_and(is_arithmetic),
            };
            assert!(met, "seed {seed}: {goal:?}");
            assert_eq!(witness.shortest, first_stop(Stop::is_open).is_none_or(|open| nearest <= Some(open)));
            witnesses += 1;
        }
        states += explored.states.len();
    }
    assert!(states > 10_000 && witnesses > 500 && open > 50, "too tame: {states}, {witnesses}, {open}");
}

#[test]
fn ranges_hold_every_reachable_value() {
    for (seed, Generator { system, .. }, explored) in finite_systems(600, 0) {
        let ranges = Ranges::of(&system);
        for (id, var) in system.vars.iter().filter(|(_, var)| var.storage != Storage::Temporary) {
            for word in explored.states.keys().flat_map(|state| state.words(id)) {
                let real = Value::Real(f64::from_bits(*word as u64));
                let value = if var.domain.sort() == Sort::Int { Value::Int(*word) } else { real };
                assert!(
                    ranges[id].values.contains(Interval::point(value)),
                    "seed {seed}: {id:?} = {value:?}"
                );
            }
        }
    }
}

#[test]
fn the_kernel_tells_each_paths_origin_clocks_probes_and_stop() {
    let mut restarts = 0;
    for (seed, mut generator, _) in finite_systems(200, 70) {
        let faulty = Expr::binary(BinaryOp::Div, Expr::int(-6), generator.guard());
        let probes = vec![generator.guard(), faulty];
        let system = Rc::new(generator.system);
        let interpreter = Interpreter::new(&system);
        let watch = Watch { probes: probes.clone(), restarts: true, ..Watch::default() };
        let mut kernel = Kernel::new(system.clone(), watch, host()).unwrap();
        let mut store = Store::new(kernel.layout().words());
        let probed = |state: &_| -> Vec<u64> {
            let bits = |probe| {
                if let Ok(Value::Int(whole)) = interpreter.evaluate(state, probe) {
                    whole as u64
                } else {
                    UNDEFINED
                }
            };
            probes.iter().map(bits).collect()
        };
        let mut source = None;
        while source.is_none_or(|source| source < store.len().min(30)) {
            let paths: Vec<_> = match source {
                None => {
                    kernel.load_start();
                    interpreter.start().map(|path| (None, path)).collect()
                }
                Some(source) => {
                    let state = kernel.layout().unpack(&system, store.get(source));
                    kernel.load(store.get(source));
                    assert_eq!(kernel.probe(store.get(source)).unwrap(), probed(&state), "seed {seed}");
                    let steps =
                        system.steps.iter().filter(|(_, step)| interpreter.holds(&state, &step.guard));
                    steps
                        .flat_map(|(id, _)| interpreter.step(&state, id).map(move |path| (Some(id), path)))
                        .collect()
                }
            };
            let (mut successors, mut stops, mut expansion) =
                (Vec::new(), FxHashSet::default(), Expansion::Suspended);
            while expansion == Expansion::Suspended {
                expansion = kernel.expand().unwrap();
                let details = kernel.details();
                for (index, packed) in kernel.successors().chunks(store.words()).enumerate() {
                    let state = kernel.layout().unpack(&system, packed);
                    assert_eq!(details.probes(index), probed(&state), "seed {seed}");
                    successors.push((
                        details.origin(index).step,
                        state,
                        details.restarted(index).collect::<FxHashSet<_>>(),
                    ));
                }
                stops.extend(kernel.reports().iter().map(|(mark, origin)| (origin.step, *mark)));
                store.insert(kernel.successors(), u64::MAX, |_, _, _| {}).unwrap();
            }
            if expansion == Expansion::Outgrown {
                kernel.widen(&mut store, u64::MAX).unwrap();
                continue;
            }
            let stopped = paths
                .iter()
                .filter_map(|(step, path)| Some((*step, Mark::Stop(*path.result.as_ref().err()?))));
            assert_eq!(stops, stopped.collect(), "seed {seed}");
            let expected = paths.into_iter().filter_map(|(step, path)| {
                Some((step, path.result.ok()?, path.restarted.into_iter().collect()))
            });
            assert_eq!(successors, expected.collect::<Vec<_>>(), "seed {seed}");
            restarts += successors.iter().map(|(_, _, restarted)| restarted.len()).sum::<usize>();
            source = Some(source.map_or(0, |source| source + 1));
        }
    }
    assert!(restarts > 1_000, "too tame: {restarts}");
}
