//! SysML v2 text: Semantifyr's suite, the official examples, and our lessons.

use std::collections::BTreeMap;
use std::path::Path;

use statewalk_report::{CheckResult, Place, Request, Semantics, Severity, Verdict};
use statewalk_sketch::corpus;
use statewalk_verifier::{File, Project};

use crate::support::{asking, check, load, try_check};

fn project(text: &str) -> Project {
    let file = File { name: "model.sysml".to_owned(), bytes: text.into() };
    Project::load(vec![file]).unwrap_or_else(|refusal| panic!("{refusal}"))
}

/// The text with a negated twin of each verification case, whose name starts with `Not`.
fn with_negations(text: &str) -> String {
    let live: String = text.lines().map(|line| line.split("//").next().unwrap().to_owned() + "\n").collect();
    let twins = live.split("verification def ").skip(1).map(|case| {
        let (heading, rest) = case.split_once("require constraint {").unwrap();
        let condition = rest.split('}').next().unwrap();
        let is_temporal = condition.contains("eventually") || condition.contains("mustAlways");
        let claim = if is_temporal { condition.to_owned() } else { format!("mustAlways({condition})") };
        format!("\nverification def Not{heading} require constraint {{ not ({claim}) }} }} }} }}")
    });
    twins.fold(text.to_owned(), |all, twin| all + &twin)
}

#[test]
fn every_expected_row_and_its_negation() {
    let Some(folder) = corpus("sysml2") else { return };
    let table = std::fs::read_to_string(folder.join("expected.tsv")).unwrap();
    let mut rows: BTreeMap<&str, Vec<(&str, &str, &str)>> = BTreeMap::new();
    for row in table.lines().skip(1) {
        let [file, case, expected, basis] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        rows.entry(file).or_default().push((case, expected, basis));
    }
    for (file, rows) in rows {
        if rows[0].1 == "parses" {
            let project = load(&[&folder.join(file)]);
            assert!(!project.overview().systems.is_empty(), "{file}");
            for system in project.overview().systems {
                assert!(
                    !check(&project, &Request { system: Some(system), ..Request::default() })
                        .results
                        .is_empty()
                );
            }
            continue;
        }
        let project = project(&with_negations(&std::fs::read_to_string(folder.join(file)).unwrap()));
        let outer_first = rows[0].2.contains("outer-first");
        let results = project.overview().systems.into_iter().flat_map(|system| {
            let semantics = Some(Semantics::Lockstep);
            check(&project, &Request { system: Some(system), semantics, outer_first, ..Request::default() })
                .results
        });
        let results: Vec<CheckResult> = results.filter(|result| result.check.is_none()).collect();
        assert_eq!(results.len(), 2 * rows.len(), "{file}");
        for (case, expected, _) in rows {
            assert!(expected.starts_with("holds"));
            let named = |name: &str| results.iter().find(|result| result.name == name).expect(name);
            let (own, negated) = (named(case), named(&format!("Not{case}")));
            assert_eq!(
                (own.verdict, negated.verdict),
                (Verdict::Holds, Verdict::Violated),
                "{file} {case}: {}",
                own.reason
            );
            if let Some((_, length)) = expected.split_once("shortest trace ") {
                let cycles: usize = length.split(' ').next().unwrap().parse().unwrap();
                for trace in [own, negated].map(|result| result.trace.as_ref().unwrap()) {
                    assert_eq!((trace.steps.len(), trace.shortest), (cycles + 1, true), "{file} {case}");
                }
            }
        }
    }
}

#[test]
fn each_lesson_is_violated_until_fixed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/examples/lessons");
    let lessons: Vec<serde_json::Value> =
        serde_json::from_slice(&std::fs::read(folder.join("lessons.json")).unwrap()).unwrap();
    assert_eq!(lessons.len(), 6);
    for lesson in lessons {
        let request: Request = serde_json::from_value(lesson.clone()).unwrap();
        for (key, verdict) in [("model", Verdict::Violated), ("fixed", Verdict::Holds)] {
            let (file, goal) = (lesson[key].as_str().unwrap(), lesson["goal"].as_str().unwrap());
            let report = check(&load(&[&folder.join(file)]), &request);
            let is_goal =
                |result: &&CheckResult| result.name == goal || result.check.as_deref() == Some(goal);
            assert_eq!(report.results.iter().find(is_goal).expect(goal).verdict, verdict, "{file}");
            assert!(
                report.diagnostics.iter().all(|each| each.severity != Severity::Error),
                "{file}: {:?}",
                report.diagnostics
            );
            // A student who has fixed the bug sees nothing else fail.
            for result in report.results.iter().filter(|_| key == "fixed") {
                assert_eq!(result.verdict, Verdict::Holds, "{file}: {}", result.name);
            }
        }
    }
}

/// Each file's opening comments give its properties, its cases and its diagnostics.
#[test]
fn our_models_have_the_answers_that_they_state() {
    let mut failures = Vec::new();
    for entry in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("sysml2")).unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let stated: Vec<(&str, &str)> =
            text.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(": ")).collect();
        assert!(stated.len() > 1, "{path:?}");
        let semantics = stated.contains(&("semantics", "lockstep")).then_some(Semantics::Lockstep);
        let is_typed = |key: &str| matches!(key, "holds" | "violated" | "unknown");
        let properties =
            stated.iter().filter(|(key, _)| is_typed(key)).map(|&(_, text)| text.to_owned()).collect();
        let project = project(&text);
        let mut report = check(&project, &Request { semantics, properties, ..Request::default() });
        if stated.iter().any(|(key, _)| key.starts_with("case")) {
            report.results.extend(check(&project, &Request { semantics, ..Request::default() }).results);
        }
        for &(key, name) in stated.iter().filter(|(key, _)| *key != "semantics") {
            let result = report.results.iter().find(|result| result.name == name);
            let is_met = match key {
                "diagnostic" => {
                    report.diagnostics.iter().any(|each| each.rule == name && each.place.is_some())
                }
                _ => result
                    .is_some_and(|result| key.ends_with(&format!("{:?}", result.verdict).to_lowercase())),
            };
            failures.extend(
                (!is_met)
                    .then(|| format!("{path:?}: {key}: {name}: {:?}", result.map(|result| &result.reason))),
            );
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn refusals_say_where_to_mark() {
    let file = File { name: "a.sysml".to_owned(), bytes: "part def A {\n  part b : Bee;\n}".into() };
    let refusal = Project::load(vec![file]).err().unwrap();
    assert_eq!(refusal.places()[0].0, Place { file: "a.sysml".to_owned(), line: 2, column: 12, length: 3 });

    let project = project("part def A { exhibit state { entry; then On; state On; } }");
    for (property, column, length) in [("never On && && On", 13, 2), ("never On && Onn", 13, 3)] {
        let refusal = try_check(&project, &asking(&[property])).err().unwrap();
        assert_eq!(refusal.places()[0].0, Place { file: property.to_owned(), line: 1, column, length });
    }
}
