//! The trace suites of JPL's STARS and SCA code generators, replayed under the `uml` reading.
//!
//! Both generators run a transition's effect before its exits, so effects are not compared. In SCA an effect
//! named after a signal sends it, which is broadcast here.

use std::collections::BTreeSet;
use std::path::Path;

use statewalk_report::{Request, Trace, TraceEvent};
use statewalk_sketch::corpus;
use statewalk_verifier::{File, Project};

use crate::support::{asking, check, load};

fn entries(folder: &Path) -> Vec<std::path::PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn simulate(project: &Project, request: &Request, inputs: &[String]) -> Trace {
    project.simulate(request, &inputs.join("\n")).unwrap()
}

/// The own names of the states that are active at the end.
fn active(trace: &Trace) -> BTreeSet<String> {
    let own_name = |path: &String| path.rsplit('.').next().unwrap().trim_matches('\'').to_lowercase();
    trace.steps.last().unwrap().states.iter().map(own_name).collect()
}

#[test]
fn stars() {
    let Some(folder) = corpus("sysml1/stars") else { return };
    let mut failures = Vec::new();
    let mut events = 0;
    for case in entries(&folder).into_iter().filter(|path| path.is_dir()) {
        let name = case.file_name().unwrap().to_str().unwrap();
        let project = load(&[&case.join(format!("{name}.xml"))]);
        let read = |file: &str| std::fs::read_to_string(case.join(file)).unwrap();
        let (script, expected) = (read("inputs.txt"), read("expected.txt"));
        // The driver sets guards only after the start, so an empty wait comes first.
        let mut inputs = vec!["wait 0 s".to_owned()];
        let mut lines =
            script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//"));
        let mut steps_before = 0;
        for (number, calls) in expected.split("-->").enumerate() {
            while number > 0 && inputs.push_mut(lines.next().unwrap().to_owned()).contains('=') {}
            let is_border = |call: &&str| call.ends_with("Entry()") || call.ends_with("Exit()");
            let wanted: Vec<&str> = calls
                .lines()
                .filter_map(|line| line.trim().split_once("Impl_"))
                .map(|(_, call)| call)
                .filter(is_border)
                .collect();
            let trace = simulate(&project, &Request::default(), &inputs);
            let actions =
                trace.steps[steps_before..].iter().flat_map(|step| &step.events).filter_map(|event| {
                    match event {
                        TraceEvent::Action { name, .. } => Some(name.as_str()),
                        _ => None,
                    }
                });
            let got: Vec<&str> = actions.filter(is_border).collect();
            let entered_last =
                wanted.last().and_then(|call| call.strip_suffix("Entry()")).map(str::to_lowercase);
            if got != wanted
                || entered_last.is_some_and(|state| !active(&trace).iter().any(|name| name.ends_with(&state)))
            {
                failures.push(format!(
                    "{name} after {inputs:?}: {got:?} in {:?}, expected {wanted:?}",
                    active(&trace)
                ));
                break;
            }
            steps_before = trace.steps.len();
            events += 1;
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert_eq!(events, 61);
}

/// SCA's generator reads every time event as relative, and a tick as one unit.
fn load_sca(path: &Path) -> Project {
    let text = std::fs::read_to_string(path)
        .unwrap()
        .replace("'uml:TimeEvent'", "'uml:TimeEvent' isRelative='true'");
    Project::load(vec![File { name: "model.xml".to_owned(), bytes: text.into_bytes() }]).unwrap()
}

#[test]
fn sca() {
    let Some(folder) = corpus("sysml1/sca/suite") else { return };
    let mut failures = Vec::new();
    let mut events = 0;
    for model in entries(&folder).into_iter().filter(|path| path.extension().unwrap() == "xml") {
        let name = model.file_stem().unwrap().to_str().unwrap();
        let project = load_sca(&model);
        let known = check(&project, &asking(&["reachable true"])).environment.unwrap().inputs;
        let request = Request { broadcast: true, inputs: Some(known.clone()), ..Request::default() };
        let expected = std::fs::read_to_string(folder.join(format!("{name}-expect.txt"))).unwrap();
        let mut inputs = vec!["wait 0 s".to_owned()];
        let mut wanted: Vec<String> = Vec::new();
        for line in expected.lines().map(str::trim).chain([">end"]) {
            let words: Vec<&str> = line.split_whitespace().collect();
            let state = || words[1].split(':').next().unwrap().to_lowercase();
            match (line.strip_prefix('>'), &words[..]) {
                (None, [first, _, "ENTRY"]) if !first.starts_with('#') => wanted.push(state()),
                (None, [first, _, "EXIT"]) if !first.starts_with('#') => {
                    wanted.iter().rposition(|each| *each == state()).map(|position| wanted.remove(position));
                }
                (None, _) => {}
                (Some(input), _) => {
                    // SCA leaves S2 through a choice drawn inside it without exiting S2, which UML does exit.
                    if name == "Composite10" && wanted.last().is_some_and(|state| state == "s3") {
                        wanted.retain(|state| state != "s2");
                    }
                    // Here two regions answer each other for ever, and the suite shows only the first three rounds.
                    if name == "Composite6_1" && input == "end" {
                        assert!(
                            project
                                .simulate(&request, &inputs.join("\n"))
                                .unwrap_err()
                                .to_string()
                                .contains("not at rest")
                        );
                        break;
                    }
                    let got = active(&simulate(&project, &request, &inputs));
                    // The generator numbers the final states that have no name.
                    let wanted_now = wanted.iter().map(|state| {
                        if state.starts_with("finalstate") && !got.contains(state) { "final" } else { state }
                    });
                    if !got.iter().eq(wanted_now.collect::<BTreeSet<_>>()) {
                        failures.push(format!("{name} after {inputs:?}: {got:?}, expected {wanted:?}"));
                        break;
                    }
                    events += 1;
                    if let Some((_, setting)) = input.split_once(".set(\"") {
                        inputs.push(setting.trim_end_matches(')').replace("\",", " = "));
                    } else if input.contains("onStart") {
                        (inputs, wanted) = (vec![inputs[0].clone()], Vec::new());
                    } else if input == "tick" {
                        inputs.push("wait 1 ms".to_owned());
                    } else if known.iter().any(|each| each.rsplit(':').next() == Some(input)) {
                        inputs.push(input.to_owned());
                    }
                }
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(events > 200, "{events}");
}
