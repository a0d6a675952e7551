//! The simulator, saved traces, and checks that begin in the middle of a run.

use statewalk_report::{Request, Semantics, SimulatorCommand, Trace, TraceValue, Verdict};
use statewalk_verifier::{Project, Simulator};

use crate::support::{asking, check, sketch};

const OVEN: &str = r#"
    signal Start(power: Integer), Open
    block Oven { attr heat: Integer = 0
      machine { initial -> Idle; state Idle, Done
        state Heating do { action "heat = heat + 10" takes "2 s" to "4 s" }
        Idle -> Heating on Start if "power > 0 && ready()"
        Heating -> Done after "5 s"
        Heating -> Idle on Open do "heat = 0"
    } }"#;

fn heated(project: &Project) -> Trace {
    project.simulate(&Request::default(), "ready = true\nStart(700)\nwait 3 s").unwrap()
}

fn take(simulator: &mut Simulator, label: &str) {
    let options = simulator.view().options;
    let option = options
        .iter()
        .position(|option| option.label.contains(label))
        .unwrap_or_else(|| panic!("{options:?}"));
    simulator.obey(&SimulatorCommand::Take { option }).unwrap();
}

fn states(simulator: &Simulator) -> Vec<String> {
    simulator.view().trace.steps.pop().unwrap().states
}

#[test]
fn a_list_of_inputs_drives_a_run() {
    let project = sketch(OVEN);
    let last = heated(&project).steps.pop().unwrap();
    assert_eq!((last.time, last.states), (3.0, vec!["Heating".to_owned()]));
    let refusal = project.simulate(&Request::default(), "\nStrat").unwrap_err().to_string();
    assert_eq!(refusal, "line 2 of the inputs: Strat is not an input; the inputs are: Start, Open");
}

#[test]
fn the_simulator_steps_waits_and_undoes() {
    let mut simulator = sketch(OVEN).simulator(&Request::default()).unwrap();
    take(&mut simulator, "sends Start(1)");
    take(&mut simulator, "[ready()] is true");
    assert_eq!((simulator.view().next_event, simulator.view().deadline), (Some(2.0), Some(4.0)));
    simulator.obey(&SimulatorCommand::Wait { seconds: 60.0 }).unwrap();
    assert!(!simulator.view().can_wait);
    take(&mut simulator, "heat = 10");
    assert_eq!(simulator.view().trace.steps.pop().unwrap().time, 4.0);
    (0..3).for_each(|_| simulator.obey(&SimulatorCommand::Undo).unwrap());
    assert_eq!((states(&simulator), simulator.view().trace.steps.len()), (vec!["Idle".to_owned()], 2));
    simulator.obey(&SimulatorCommand::Rewind { steps: 1 }).unwrap();
    assert_eq!(simulator.view().trace.steps.len(), 1);
}

#[test]
fn every_random_run_replays_after_a_trip_through_json() {
    let example =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/examples/spacecraft.json");
    let (oven, spacecraft) = (sketch(OVEN), crate::support::load(&[&example]));
    for (project, semantics) in
        [(&oven, Semantics::Uml), (&spacecraft, Semantics::Uml), (&spacecraft, Semantics::Lockstep)]
    {
        for seed in 0..5 {
            let request = Request { semantics: Some(semantics), ..Request::default() };
            let mut simulator = project.simulator(&request).unwrap();
            simulator.obey(&SimulatorCommand::Random { steps: 80, seed }).unwrap();
            let saved: Trace =
                serde_json::from_str(&serde_json::to_string(&simulator.view().trace).unwrap()).unwrap();
            assert!(saved.steps.len() > 1);
            assert_eq!(project.replay(&request, &saved).unwrap().departure, None, "seed {seed}");
        }
    }
}

#[test]
fn a_changed_model_departs_from_a_saved_trace_at_a_named_step() {
    let saved = heated(&sketch(OVEN));
    let position = saved.steps.iter().rposition(|step| step.values.contains_key("heat")).unwrap();
    let departure = |from: &str, to: &str| {
        sketch(&OVEN.replace(from, to)).replay(&Request::default(), &saved).unwrap().departure
    };
    assert_eq!(departure("power > 0", "power > 5"), None);
    assert_eq!(departure("heat + 10", "heat + 20").unwrap().step, position);
    assert!(departure("power > 0", "power > 900").unwrap().reason.contains("In the trace Oven takes Start"));
    assert!(departure("\"5 s\"", "\"1 s\"").unwrap().reason.contains("must move before 2 s"));
}

#[test]
fn a_check_begins_where_a_trace_ends() {
    let project = sketch(OVEN);
    let request = Request {
        from: Some(heated(&project)),
        ..asking(&["reachable heat == 10", "reachable Done && heat == 10", "always heat == 10 || !Heating"])
    };
    let results = check(&project, &request).results;
    assert_eq!(results[0].trace.as_ref().unwrap().steps, request.from.as_ref().unwrap().steps);
    let trace = results[1].trace.as_ref().unwrap();
    assert_eq!(trace.steps.last().unwrap().time, 5.0);
    assert_eq!(project.replay(&Request::default(), trace).unwrap().departure, None);
    assert_eq!(results[2].verdict, Verdict::Violated);
}

#[test]
fn watches_have_a_value_at_each_step() {
    let project = sketch(OVEN);
    let saved = heated(&project);
    let watched = project
        .watch(&Request::default(), &saved, &["heat * 2", "Heating", "hat"].map(str::to_owned))
        .unwrap();
    let ends = |index: usize| {
        [watched[index].values[0].clone(), watched[index].values[saved.steps.len() - 1].clone()]
    };
    assert_eq!(ends(0), [0, 20].map(|value| Some(TraceValue::Integer(value))));
    assert_eq!(ends(1), [false, true].map(|value| Some(TraceValue::Boolean(value))));
    assert!(watched[2].error.as_ref().unwrap().contains("heat"));
}

#[test]
fn generated_tests_say_when_a_limit_cut_them_short() {
    let request =
        Request { generate_tests: true, memory_limit_megabytes: Some(8), ..asking(&["reachable true"]) };
    assert_eq!(check(&sketch(OVEN), &request).tests_doubt, None);

    let endless = include_str!("../../../models/endless.sketch");
    let odd = "state Odd\nCounting -> Odd on A if \"a + b + c == 1001\"\nCounting -> Counting on A";
    let report = check(&sketch(&endless.replace("Counting -> Counting on A", odd)), &request);
    assert!(!report.tests.is_empty() && report.tests_doubt.unwrap().contains("memory limit of 8 MB"));
}

#[test]
fn generated_tests_cover_every_state_and_transition_once() {
    let project = sketch(OVEN);
    let tests = check(&project, &Request { generate_tests: true, ..asking(&["reachable true"]) }).tests;
    assert_eq!(tests.iter().map(|test| test.covers.len()).sum::<usize>(), 3 + 4);
    assert!(
        tests.len() <= 2
            && tests.iter().all(|test| project
                .replay(&Request::default(), &test.trace)
                .unwrap()
                .departure
                .is_none())
    );
}
