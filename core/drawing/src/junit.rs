//! A report as JUnit XML, which CI servers show. It fails exactly when the command does.

use statewalk_report::diagram::escaped;
use statewalk_report::{CheckResult, Report, Severity, Verdict};

struct Case<'a> {
    name: &'a str,
    group: &'static str,
    seconds: f64,
    /// `failure` or `error`, with its message.
    problem: Option<(&'static str, String)>,
    details: Vec<String>,
}

/// A case for the rules, and one for each result. A violation is a failure, and `unknown` an error.
pub fn junit(report: &Report) -> String {
    let cases: Vec<Case> = std::iter::once(rules(report)).chain(report.results.iter().map(case)).collect();
    let count = |wanted: &str| {
        cases.iter().filter(|case| case.problem.as_ref().is_some_and(|(kind, _)| *kind == wanted)).count()
    };
    let system = escaped(report.system.as_deref().unwrap_or("model"));
    let totals = format!(
        "tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3}\"",
        cases.len(),
        count("failure"),
        count("error"),
        cases.iter().map(|case| case.seconds).sum::<f64>()
    );
    let mut text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n  <testsuite name=\"{system}\" {totals}>\n"
    );
    for Case { name, group, seconds, problem, details } in &cases {
        let details = details.iter().map(|line| escaped(line)).collect::<Vec<_>>().join("\n");
        let content = match problem {
            Some((kind, message)) => format!("<{kind} message=\"{}\">{details}</{kind}>", escaped(message)),
            None => format!("<system-out>{details}</system-out>"),
        };
        text += &format!(
            "    <testcase classname=\"{system}.{group}\" name=\"{}\" time=\"{seconds:.3}\">{content}</testcase>\n",
            escaped(name)
        );
    }
    text + "  </testsuite>\n</testsuites>\n"
}

fn rules(report: &Report) -> Case<'_> {
    let open = || report.diagnostics.iter().filter(|each| each.accepted.is_none());
    let first_error = open().find(|each| each.severity == Severity::Error);
    let details = open()
        .map(|each| format!("{} {} at {}: {}", each.severity.name(), each.rule, each.element, each.message));
    Case {
        name: "No rule reports an error",
        group: "rules",
        seconds: 0.0,
        problem: first_error.map(|error| ("failure", error.message.clone())),
        details: details.collect(),
    }
}

fn case(result: &CheckResult) -> Case<'_> {
    let kind = if result.verdict == Verdict::Unknown {
        Some("error")
    } else {
        result.counts_against_model().then_some("failure")
    };
    let findings = result.findings.iter().map(|finding| finding.message.clone());
    let conclusion =
        result.trace.iter().filter(|_| result.findings.is_empty()).flat_map(|trace| trace.conclusion.clone());
    Case {
        name: &result.name,
        group: if result.check.is_some() { "checks" } else { "properties" },
        seconds: result.seconds,
        problem: kind.map(|kind| (kind, result.reason.clone())),
        details: [result.reason.clone(), result.effort()]
            .into_iter()
            .chain(findings)
            .chain(conclusion)
            .collect(),
    }
}
