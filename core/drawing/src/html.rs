//! One HTML file that records a run. It has no script, and refers to nothing outside itself.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use statewalk_report::diagram::{self, Band, Scene, escaped};
use statewalk_report::wording::{counted, diagnostic_counts};
use statewalk_report::{
    CheckResult, Highlights, Outline, Report, Request, Trace, UNREACHABLE_STATES, Verdict,
};

use crate::{Placement, STYLE, View, draw, views};

const PAGE_STYLE: &str = include_str!("report.css");
/// Of a taller sequence diagram, the end is shown.
const TALLEST_SEQUENCE: f32 = 30_000.0;
const MOST_SEQUENCES: usize = 100;
const MOST_DIAGRAMS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    pub files: Vec<FileDigest>,
    pub request: Request,
    pub report: Report,
    /// Without it the report has no state diagrams.
    pub outline: Option<Outline>,
    /// From loading the files to the last verdict.
    pub seconds: Option<f64>,
    /// When the run ended, as it is to be shown.
    pub date: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileDigest {
    /// Without folders.
    pub name: String,
    /// In lower-case hexadecimal.
    pub sha256: String,
}

impl FileDigest {
    pub fn of(name: &str, bytes: &[u8]) -> FileDigest {
        let name = name.rsplit(['/', '\\']).next().unwrap_or(name).to_owned();
        FileDigest { name, sha256: format!("{:x}", Sha256::digest(bytes)) }
    }
}

impl Run {
    /// One file's own hash; of several, the hash of their sorted hashes, one on each line.
    pub fn model_hash(&self) -> String {
        let mut lines: Vec<String> = self.files.iter().map(|file| format!("{}\n", file.sha256)).collect();
        lines.sort();
        match &self.files[..] {
            [only] => only.sha256.clone(),
            _ => FileDigest::of("", lines.concat().as_bytes()).sha256,
        }
    }
}

pub fn html_report(run: &Run) -> String {
    let report = &run.report;
    let system = escaped(report.system.as_deref().unwrap_or("Model"));
    let mut page = Page { sequences: 0, html: String::new() };
    page.html += &format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{system}: Statewalk report</title>\n\
         <style>\n{PAGE_STYLE}{}{STYLE}</style>\n</head>\n<body>\n<main>\n<h1>{system}</h1>\n<p>{} {}</p>\n",
        diagram::STYLE,
        badge(report.verdict()),
        summary(report)
    );
    page.facts(run);
    page.verdicts(report);
    page.diagnostics(report);
    for (position, result) in report.results.iter().enumerate().filter(|(_, result)| has_details(result)) {
        page.details(position, result);
    }
    run.outline.iter().for_each(|outline| page.diagrams(outline, report));
    page.html + "</main>\n</body>\n</html>\n"
}

fn badge(verdict: Verdict) -> String {
    format!("<strong class=\"badge {0}\">{0}</strong>", verdict.name())
}

fn summary(report: &Report) -> String {
    let tally = |verdict: Verdict| {
        let count = report.results.iter().filter(|result| result.verdict == verdict).count();
        (count > 0).then(|| {
            format!(
                "{count} {}",
                if verdict == Verdict::Holds && count > 1 { "hold" } else { verdict.name() }
            )
        })
    };
    let verdicts = [Verdict::Violated, Verdict::Unknown, Verdict::Holds].into_iter().filter_map(tally);
    verdicts.chain(diagnostic_counts(&report.diagnostics)).collect::<Vec<_>>().join(", ")
}

fn has_details(result: &CheckResult) -> bool {
    result.trace.is_some() || !result.findings.is_empty()
}

/// What was asked for that changes the meaning of a verdict, or how it was reached.
fn settings(request: &Request) -> Vec<String> {
    let switches = [
        (request.regions_in_order, "regions run in declaration order"),
        (request.broadcast, "effects named after a signal broadcast it"),
        (request.inputs.is_some(), "only the listed inputs are sent"),
        (request.no_reduce, "no reductions"),
        (request.digitise, "time is counted in ticks"),
    ];
    (request.set.iter().map(|setting| format!("starts with {setting}")))
        .chain(switches.into_iter().filter(|(is_on, _)| *is_on).map(|(_, text)| text.to_owned()))
        .chain(request.cycle.iter().map(|cycle| format!("a cycle takes {cycle}")))
        .chain(request.time_limit_seconds.map(|seconds| format!("time limit {seconds} s")))
        .chain(request.memory_limit_megabytes.map(|megabytes| format!("memory limit {megabytes} MB")))
        .collect()
}

fn accepted(reason: Option<&String>) -> String {
    reason.map(|reason| format!(" <em>Accepted: {}</em>", escaped(reason))).unwrap_or_default()
}

struct Page {
    html: String,
    sequences: usize,
}

impl Page {
    fn facts(&mut self, run: &Run) {
        let environment = run.report.environment.clone().unwrap_or_default();
        let reading = run.report.results.first().map(|result| result.semantics).or(run.request.semantics);
        let inputs =
            if environment.inputs.is_empty() { "none".to_owned() } else { environment.inputs.join(", ") };
        let facts: [(&str, Vec<String>); 10] = [
            ("Model hash (SHA-256)", Vec::from_iter((!run.files.is_empty()).then(|| run.model_hash()))),
            ("Files", run.files.iter().map(|file| format!("{}  {}", file.sha256, file.name)).collect()),
            ("Checked by", vec![format!("Statewalk {}", env!("CARGO_PKG_VERSION"))]),
            ("Date", Vec::from_iter(run.date.clone())),
            ("Time taken", Vec::from_iter(run.seconds.map(|seconds| format!("{seconds:.2} s")))),
            ("Reading", Vec::from_iter(reading.map(|reading| reading.name().to_owned()))),
            (
                "Environment",
                Vec::from_iter((!environment.description.is_empty()).then_some(environment.description)),
            ),
            ("Inputs", Vec::from_iter(run.report.environment.is_some().then_some(inputs))),
            ("Guards that the environment decides", environment.decisions),
            ("Settings", settings(&run.request)),
        ];
        self.html += "<dl>\n";
        for (name, values) in facts.iter().filter(|(_, values)| !values.is_empty()) {
            self.html += &format!("<dt>{name}</dt>");
            self.html.extend(values.iter().map(|value| format!("<dd>{}</dd>\n", escaped(value))));
        }
        self.html += "</dl>\n";
    }

    /// Cells are markup.
    fn table(&mut self, heading: &str, columns: [&str; 4], rows: impl ExactSizeIterator<Item = [String; 4]>) {
        if rows.len() > 0 {
            self.html +=
                &format!("<h2>{heading}</h2>\n<table>\n<tr><th>{}</th></tr>\n", columns.join("</th><th>"));
            self.html.extend(rows.map(|cells| format!("<tr><td>{}</td></tr>\n", cells.join("</td><td>"))));
            self.html += "</table>\n";
        }
    }

    fn verdicts(&mut self, report: &Report) {
        let rows = report.results.iter().enumerate().map(|(position, result)| {
            let name = escaped(&result.name);
            let name =
                if has_details(result) { format!("<a href=\"#result-{position}\">{name}</a>") } else { name };
            let effort =
                format!("{} in {:.2} s, {}", counted(result.states, "state"), result.seconds, result.engine);
            [badge(result.verdict), name, escaped(&result.reason), escaped(&effort)]
        });
        self.table("Verdicts", ["Verdict", "Check", "Reason", "Search"], rows);
    }

    fn diagnostics(&mut self, report: &Report) {
        let rows = report.diagnostics.iter().map(|found| {
            [
                format!("<strong class=\"badge {0}\">{0}</strong>", found.severity.name()),
                escaped(&found.element),
                format!(
                    "{} <small>{}</small>{}",
                    escaped(&found.message),
                    escaped(&found.rule),
                    accepted(found.accepted.as_ref())
                ),
                escaped(&found.fix),
            ]
        });
        self.table("What the rules report", ["Severity", "Element", "Problem", "Fix"], rows);
    }

    fn details(&mut self, position: usize, result: &CheckResult) {
        self.html += &format!(
            "<h2 id=\"result-{position}\">{} {}</h2>\n",
            badge(result.verdict),
            escaped(&result.name)
        );
        if result.findings.is_empty() {
            self.html += &format!("<p>{}</p>\n", escaped(&result.reason));
            result.trace.iter().for_each(|trace| self.sequence(trace, true));
        }
        for finding in &result.findings {
            let (message, element) = (escaped(&finding.message), escaped(&finding.element));
            self.html += &format!(
                "<p>{message} <small>{element}</small>{}</p>\n",
                accepted(finding.accepted.as_ref())
            );
            if !finding.consequences.is_empty() {
                self.html += &format!(
                    "<p><small>As a result: {}</small></p>\n",
                    escaped(&finding.consequences.join("; "))
                );
            }
            finding.trace.iter().for_each(|trace| self.sequence(trace, finding.counts_against_model()));
        }
    }

    fn sequence(&mut self, trace: &Trace, is_open: bool) {
        self.sequences += 1;
        if self.sequences > MOST_SEQUENCES {
            self.html +=
                &format!("<p><small>Its run is left out: a report draws {MOST_SEQUENCES}.</small></p>\n");
            return;
        }
        let scene = Scene::new(trace, true);
        let top = (scene.height - TALLEST_SEQUENCE).max(0.0);
        let (width, height) = (scene.width, scene.height - top);
        let content = format!(
            "{}<svg y=\"{}\" width=\"{width}\" height=\"{height}\" viewBox=\"0 {top} {width} {height}\">{}</svg>\n",
            scene.head(),
            scene.head_height,
            scene.body(trace, Band { top, bottom: scene.height }, None)
        );
        let last_states =
            trace.steps.last().map(|last| last.states.join(", ")).filter(|states| !states.is_empty());
        self.html += &format!(
            "<details{}><summary>{} of {}{}</summary>\n<figure>{}</figure>\n{}</details>\n",
            if is_open { " open=\"\"" } else { "" },
            if trace.shortest { "A shortest run" } else { "A run" },
            counted(trace.steps.len().saturating_sub(1) as u64, "step"),
            if top > 0.0 { ", of which only the end is drawn" } else { "" },
            diagram::document(
                "sequence",
                "Sequence diagram",
                "",
                (width, scene.head_height + height),
                &content
            ),
            last_states
                .map(|states| format!("<p>Active at the end: {}</p>\n", escaped(&states)))
                .unwrap_or_default(),
        );
    }

    fn diagrams(&mut self, outline: &Outline, report: &Report) {
        let highlights = Highlights::default().with_report(outline, report);
        let mut waiting: VecDeque<_> = views(outline).into_iter().map(|listed| listed.view).collect();
        let coverage =
            match report.results.iter().any(|result| result.check.as_deref() == Some(UNREACHABLE_STATES)) {
                true => "Dashed red: a state that is unreachable, or a transition that never fires.",
                false => "This run did not look for unreachable states or dead transitions.",
            };
        self.html += &format!(
            "<h2>The model</h2>\n<p>Solid red or orange: a rule reports an error or a warning. {coverage}</p>\n"
        );
        for _ in 0..MOST_DIAGRAMS {
            let Some(view) = waiting.pop_front() else { return };
            let picture = match draw(outline, view, Placement::Saved) {
                Ok(picture) => picture,
                Err(why) => {
                    self.html += &format!("<p>A diagram is left out: {}.</p>\n", escaped(&why));
                    continue;
                }
            };
            let closed = picture
                .opens
                .values()
                .rev()
                .filter(|view| matches!(view, View::Machine { inside: Some(_), .. }));
            closed.for_each(|&view| waiting.push_front(view));
            self.html += &format!(
                "<details{}><summary>{}</summary>\n<figure>{}</figure></details>\n",
                if matches!(view, View::Activity { .. }) { "" } else { " open=\"\"" },
                escaped(&picture.title),
                picture.styled(&highlights, "")
            );
        }
        if !waiting.is_empty() {
            self.html += &format!("<p>Further diagrams are left out: a report draws {MOST_DIAGRAMS}.</p>\n");
        }
    }
}
