//! The evaluation models of Horváth et al., as Gamma's files and as our own example.

use std::collections::BTreeMap;
use std::path::Path;

use statewalk_report::{CheckResult, Request, Semantics, Trace, TraceValue, Verdict};
use statewalk_sketch::corpus;

use crate::support::{asking, built_in, check, load};

fn final_value(trace: &Trace, name: &str) -> TraceValue {
    trace.steps.iter().rev().find_map(|step| step.values.get(name)).unwrap().clone()
}

fn assert_row(result: &CheckResult, expected: &str) {
    let number_after = |words: &str| {
        expected.split_once(words).map(|(_, rest)| rest.split(' ').next().unwrap().parse::<usize>().unwrap())
    };
    let verdict = if expected == "unreachable" { Verdict::Violated } else { Verdict::Holds };
    assert_eq!(result.verdict, verdict, "{}: {}", result.name, result.reason);
    if let Some(cycles) = number_after("shortest trace ") {
        let trace = result.trace.as_ref().unwrap();
        assert_eq!((trace.steps.len(), trace.shortest), (cycles + 1, true), "{}", result.name);
    }
    if let Some(cycles) = number_after("within ") {
        assert!(result.trace.as_ref().unwrap().steps.len() <= cycles + 1);
    }
    if let Ok(states) = expected.parse::<u64>() {
        assert_eq!(result.states, states);
    }
    if expected.contains("ends with battery 79, packets 20") {
        let trace = result.trace.as_ref().unwrap();
        assert_eq!(
            ["spacecraft.battery", "station.packets"].map(|name| final_value(trace, name)),
            [79, 20].map(TraceValue::Integer)
        );
    }
}

#[test]
fn every_expected_row_of_the_gamma_corpus() {
    let Some(folder) = corpus("gamma") else { return };
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let mut typed: BTreeMap<&str, Vec<(&str, &str)>> = BTreeMap::new();
    for row in table.lines().skip(1) {
        let [file, property, expected, _] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let model = folder.join(file);
        if let Some((stated, _)) = property.split_once(": ") {
            assert_row(
                &check(&load(&[&model, &folder.join(stated)]), &Request::default()).results[0],
                expected,
            );
        } else if property.starts_with("number of reachable states") {
            assert_row(
                &check(&load(&[&model]), &Request { no_reduce: true, ..asking(&["always true"]) }).results[0],
                expected,
            );
        } else {
            typed.entry(file).or_default().push((property, expected));
        }
    }
    for (file, rows) in typed {
        let (properties, expected): (Vec<&str>, Vec<&str>) = rows.into_iter().unzip();
        let results = check(&load(&[&folder.join(file)]), &asking(&properties)).results;
        assert_eq!(results.len(), expected.len());
        results.iter().zip(expected).for_each(|(result, expected)| assert_row(result, expected));
    }
}

#[test]
fn the_telescope_has_two_dead_states_and_two_dead_transitions() {
    let Some(model) = corpus("gamma/tmt/TMT.gsm") else { return };
    let report = check(&load(&[&model]), &Request::default());
    let states = built_in(&report, "unreachable-states");
    let [finding] = &states.findings[..] else { panic!("{:?}", states.findings) };
    assert!(finding.element.ends_with("::Broad_Band_Phasing_1um_1"));
    assert!(matches!(&finding.consequences[..], [only] if only.ends_with("Narrow_Band_Phasing_3")));
    assert_eq!(states.states, 13_873);
    assert_eq!(
        built_in(&report, "dead-transitions")
            .findings
            .iter()
            .map(|each| each.consequences.len())
            .collect::<Vec<_>>(),
        [2]
    );
}

#[test]
fn a_bare_statechart_gets_any_set_of_inputs() {
    let Some(model) = corpus("gamma/tmt/TMTComponent.gsm") else { return };
    let results =
        check(&load(&[&model]), &asking(&["reachable Prepare", "reachable Narrow_Band_Phasing_3"])).results;
    assert_eq!([results[0].verdict, results[1].verdict], [Verdict::Holds, Verdict::Violated]);
}

#[test]
fn our_spacecraft_is_faulty_until_fixed_under_both_readings() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/examples");
    for semantics in [Semantics::Uml, Semantics::Lockstep] {
        let request = Request { semantics: Some(semantics), ..Request::default() };
        let faulty = check(&load(&[&examples.join("spacecraft.json")]), &request).results.remove(0);
        assert_eq!((faulty.verdict, faulty.semantics), (Verdict::Violated, semantics));
        let trace = faulty.trace.unwrap();
        assert!(trace.shortest);
        assert_eq!(final_value(&trace, "spacecraft.battery"), TraceValue::Integer(79));
        assert!(semantics == Semantics::Uml || trace.steps.len() == 44);
        let fixed = check(&load(&[&examples.join("spacecraft-fixed.json")]), &request).results.remove(0);
        assert_eq!(fixed.verdict, Verdict::Holds, "{}", fixed.reason);
    }
}

#[test]
fn our_spacecraft_starts_transmitting_only_on_start() {
    let model = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/examples/spacecraft.json");
    let request = asking(&[
        "always entered(spacecraft.Transmitting) -> received(spacecraft.Start)",
        "reachable entered(spacecraft.Transmitting)",
    ]);
    assert!(check(&load(&[&model]), &request).results.iter().all(|result| result.verdict == Verdict::Holds));
}
