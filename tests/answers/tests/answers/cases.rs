//! Runs the files in `cases/`. Each case is `=== title`, a model in the sketch notation, and one or more
//! `--- {request as JSON}` blocks with an expectation a line:
//!
//! ```text
//! holds|violated|unknown PROPERTY [# text in the reason or the trace]
//! check NAME holds|violated|unknown [# text in the result]
//! refused PROPERTY # text in the message
//! rule NAME
//! inputs A, B
//! ```
//!
//! Every property is also checked with digitised clocks, and with reductions off unless it is marked
//! `sliced`, as it must be if the whole model is infinite.

use statewalk_report::{Request, Verdict};
use statewalk_verifier::Project;

use crate::support::{built_in, check, sketch, try_check};

fn verdict(word: &str) -> Verdict {
    serde_json::from_value(word.into()).unwrap_or_else(|_| panic!("{word} is not a verdict"))
}

fn expect(project: &Project, base: &Request, line: &str) -> Result<(), String> {
    let (line, text) = line.split_once(" # ").unwrap_or((line, ""));
    let (word, rest) = line.split_once(' ').unwrap_or((line, ""));
    let asking = |property: &str| Request { properties: vec![property.to_owned()], ..base.clone() };
    let judge = |result: &statewalk_report::CheckResult, wanted: &str| {
        let is_right =
            result.verdict == verdict(wanted) && serde_json::to_string(result).unwrap().contains(text);
        is_right.then_some(()).ok_or(format!(
            "{:?}: {} {:?}",
            result.verdict,
            result.reason,
            result.findings.iter().map(|each| &each.message).collect::<Vec<_>>()
        ))
    };
    match word {
        "check" => {
            let (name, wanted) = rest.split_once(' ').unwrap();
            judge(built_in(&check(project, base), name), wanted)
        }
        "refused" => match try_check(project, &asking(rest)) {
            Err(refusal) if refusal.to_string().contains(text) => Ok(()),
            other => Err(format!("{:?}", other.map(|_| "not refused"))),
        },
        "rule" => {
            let rules: Vec<String> = check(project, &asking("reachable true"))
                .diagnostics
                .into_iter()
                .map(|each| each.rule)
                .collect();
            rules.iter().any(|rule| rule == rest).then_some(()).ok_or(format!("{rules:?}"))
        }
        "inputs" => {
            let mut inputs = check(project, &asking("reachable true")).environment.unwrap().inputs;
            inputs.sort();
            (inputs.join(", ") == rest).then_some(()).ok_or(format!("{inputs:?}"))
        }
        _ => {
            let sliced = rest.strip_prefix("sliced ");
            let plain = asking(sliced.unwrap_or(rest));
            let mut requests = vec![plain.clone(), Request { digitise: true, ..plain.clone() }];
            requests.extend(sliced.is_none().then_some(Request { no_reduce: true, ..plain }));
            requests.iter().try_for_each(|request| {
                let report = try_check(project, request).map_err(|refusal| refusal.to_string())?;
                judge(&report.results[0], word).map_err(|why| {
                    format!("{why} (no_reduce {}, digitise {})", request.no_reduce, request.digitise)
                })
            })
        }
    }
}

fn run(cases: &str) {
    let mut failures = Vec::new();
    for case in cases.split("=== ").skip(1) {
        let (title, rest) = case.split_once('\n').unwrap();
        let mut blocks = rest.split("\n---");
        let project = sketch(blocks.next().unwrap());
        let mut count = 0;
        for block in blocks {
            let (request, lines) = block.split_once('\n').unwrap();
            let request: Request =
                serde_json::from_str(if request.trim().is_empty() { "{}" } else { request }).unwrap();
            let request =
                Request { memory_limit_megabytes: request.memory_limit_megabytes.or(Some(64)), ..request };
            for line in lines.lines().filter(|line| !line.is_empty()) {
                count += 1;
                failures.extend(
                    expect(&project, &request, line)
                        .err()
                        .map(|why| format!("{title}\n    {line}\n    got {why}")),
                );
            }
        }
        assert!(count > 0, "{title} expects nothing");
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

macro_rules! case_files {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run(include_str!(concat!("../../cases/", stringify!($name), ".txt")));
        }
    )*};
}

case_files!(activities, built_in_checks, events, exactness, lockstep, machines, scripts, structure, time);
