//! Reports and traces as text for a terminal.

mod architecture;

use statewalk_report::synopsis::{Item, Synopsis};
use statewalk_report::wording::{counted, diagnostic_counts, duration, lifeline, printable};
use statewalk_report::{CheckResult, Diagnostic, Finding, Report, Severity, Trace, TraceEvent, Verdict};

/// Of one finding's consequences. `--json` has them all.
const MOST_LISTED: usize = 8;
/// Lists wrap here.
const WIDTH: usize = 110;

pub fn report(report: &Report) -> String {
    let mut out = Lines::default();
    if let Some(system) = &report.system {
        out.line(&format!("System: {system}"));
    }
    if let Some(environment) = &report.environment {
        out.line(&format!("Environment: {}", environment.description));
        out.indented(|out| {
            if environment.inputs.is_empty() {
                out.line("inputs: none, so nothing from outside ever reaches the system");
            }
            out.list("inputs", &environment.inputs);
            out.list("guards that it decides", &environment.decisions);
        });
    }
    report.diagnostics.iter().for_each(|diagnostic| out.diagnostic(diagnostic));
    out.architectures(report);
    report.results.iter().for_each(|result| out.result(result));
    out.gap();
    report.tests_doubt.iter().for_each(|doubt| out.line(doubt));
    out.line(&summary(report));
    out.text
}

/// Nothing is cut or folded, and each step has its active states.
pub fn simulation(trace: &Trace) -> String {
    let mut out = Lines { is_complete: true, ..Lines::default() };
    out.trace(trace);
    out.text
}

fn cut(items: &[String]) -> Vec<String> {
    cut_at(MOST_LISTED, items)
}

fn cut_at(most: usize, items: &[String]) -> Vec<String> {
    if items.len() <= most + 1 {
        return items.to_vec();
    }
    [&items[..most], &[format!("and {} more", items.len() - most)]].concat()
}

fn summary(report: &Report) -> String {
    let mut parts = Vec::new();
    for verdict in [Verdict::Violated, Verdict::Unknown, Verdict::Holds] {
        let count = report.results.iter().filter(|result| result.verdict == verdict).count();
        let word = if verdict == Verdict::Holds && count > 1 { "hold" } else { verdict.name() };
        parts.extend((count > 0).then(|| format!("{count} {word}")));
    }
    parts.extend(diagnostic_counts(&report.diagnostics));
    if parts.is_empty() { "No problems.".to_owned() } else { parts.join(", ") + "." }
}

#[derive(Default)]
struct Lines {
    text: String,
    indent: usize,
    is_complete: bool,
}

impl Lines {
    /// All text goes through here, so no name can reach the terminal as a control character.
    fn line(&mut self, text: &str) {
        self.text += &format!("{:indent$}{}\n", "", printable(text).trim_end(), indent = self.indent);
    }

    fn gap(&mut self) {
        if !self.text.is_empty() {
            self.text.push('\n');
        }
    }

    fn indented(&mut self, write: impl FnOnce(&mut Lines)) {
        self.indent += 2;
        write(self);
        self.indent -= 2;
    }

    fn list(&mut self, title: &str, items: &[String]) {
        self.wrap(title, 2, items);
    }

    /// Lines after the first are indented by `hang` more.
    fn wrap(&mut self, title: &str, hang: usize, items: &[String]) {
        let mut line = format!("{title}:");
        for (position, item) in items.iter().enumerate() {
            if position > 0 && self.indent + line.chars().count() + item.chars().count() + 2 > WIDTH {
                self.line(&line);
                line = " ".repeat(hang - 1);
            }
            line += &format!(" {item}{}", if position + 1 < items.len() { "," } else { "" });
        }
        if !items.is_empty() {
            self.line(&line);
        }
    }

    fn field(&mut self, title: &str, text: &str) {
        if !text.is_empty() {
            self.line(&format!("{title}: {text}"));
        }
    }

    fn headline(&mut self, severity: Severity, rule: &str, message: &str, accepted: Option<&str>) {
        let kind = if accepted.is_some() { "accepted" } else { severity.name() };
        self.line(&format!("{kind}[{rule}]: {message}"));
        self.indented(|out| out.field("because", accepted.unwrap_or_default()));
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        self.gap();
        self.headline(
            diagnostic.severity,
            &diagnostic.rule,
            &diagnostic.message,
            diagnostic.accepted.as_deref(),
        );
        self.indented(|out| {
            out.field("at", &diagnostic.element);
            if let Some(place) = &diagnostic.place {
                out.field("in", &format!("{}:{}:{}", place.file, place.line, place.column));
            }
            out.field("fix", if diagnostic.accepted.is_some() { "" } else { &diagnostic.fix });
        });
    }

    fn result(&mut self, result: &CheckResult) {
        self.gap();
        self.line(&format!("{}: {}", result.verdict.name().to_uppercase(), result.name));
        self.indented(|out| {
            if !result.reason_repeats_finding() {
                result.reason.lines().for_each(|line| out.line(line));
            }
            out.field("value", &result.value.map(duration).unwrap_or_default());
            out.line(&format!("({})", result.effort()));
            if result.findings.iter().all(|finding| finding.trace != result.trace) {
                result.trace.iter().for_each(|trace| out.trace(trace));
            }
            result.findings.iter().for_each(|finding| out.finding(finding, result));
        });
    }

    /// A run is shown only for what counts, so that notes do not bury it.
    fn finding(&mut self, finding: &Finding, result: &CheckResult) {
        let check = result.check.as_deref().unwrap_or(&result.name);
        self.headline(finding.severity, check, &finding.message, finding.accepted.as_deref());
        self.indented(|out| {
            out.field("at", &finding.element);
            out.list(&counted(finding.consequences.len() as u64, "consequence"), &cut(&finding.consequences));
            let trace = finding.trace.as_ref().filter(|_| finding.counts_against_model());
            trace.into_iter().for_each(|trace| out.trace(trace));
        });
    }

    fn trace(&mut self, trace: &Trace) {
        let Some(last) = trace.steps.len().checked_sub(1) else { return };
        let which = if trace.shortest && !self.is_complete { "A shortest run" } else { "A run" };
        self.line(&format!("{which}, of {}:", counted(last as u64, "step")));
        let synopsis = Synopsis::new(trace, !self.is_complete);
        self.indented(|out| out.items(trace, &synopsis, &synopsis.items));
        self.line("At the last step:");
        self.indented(|out| {
            trace.conclusion.iter().for_each(|line| out.line(line));
            out.list("states", &trace.steps[last].states);
            let values = trace.values_at(last).into_iter().map(|(name, value)| format!("{name} = {value}"));
            out.list("values", &values.collect::<Vec<_>>());
        });
    }

    fn items(&mut self, trace: &Trace, synopsis: &Synopsis, items: &[Item]) {
        for item in items {
            match item {
                Item::Moment(position) => self.moment(trace, synopsis, *position),
                Item::Repeat(fold, round) => {
                    self.line(&format!("repeated {} times:", fold.rounds));
                    self.indented(|out| {
                        out.items(trace, synopsis, round);
                        let written = synopsis.written(trace, fold.moments());
                        let named = |change: &TraceEvent| {
                            format!("{}.{}", lifeline(&trace.lifelines, change.part()), change.phrase(&[]))
                        };
                        out.list("over all rounds", &written.iter().map(named).collect::<Vec<_>>());
                    });
                }
                Item::Forever(round) if round.is_empty() => self.line("nothing more ever happens"),
                Item::Forever(round) => {
                    self.line("for ever:");
                    self.indented(|out| out.items(trace, synopsis, round));
                }
            }
        }
    }

    /// A line for each part that acts, the first with the step's number.
    fn moment(&mut self, trace: &Trace, synopsis: &Synopsis, position: usize) {
        let moment = &synopsis.moments[position];
        let step = &trace.steps[moment.step];
        let digits = trace.steps.len().ilog10() as usize + 1;
        let blank = " ".repeat(digits + 2);
        moment.pause().into_iter().for_each(|pause| self.line(&format!("{blank}{pause}")));

        // What is entered says enough about the way there.
        let enters = step.events.iter().any(|event| matches!(event, TraceEvent::Enter { .. }));
        let is_implied =
            |event: &TraceEvent| matches!(event, TraceEvent::Exit { .. } | TraceEvent::Transition { .. });
        let told: Vec<_> =
            step.events.iter().filter(|event| self.is_complete || !enters || !is_implied(event)).collect();
        let mut margin = format!("{:digits$}  ", moment.step);
        if told.is_empty() {
            self.line(&format!("{margin}nothing happens"));
        }
        for events in told.chunk_by(|one, other| one.part() == other.part()) {
            let phrases: Vec<String> = events.iter().map(|event| event.phrase(&trace.lifelines)).collect();
            let title = format!("{margin}{}", lifeline(&trace.lifelines, events[0].part()));
            self.wrap(&title, digits + 4, &phrases);
            margin.clone_from(&blank);
        }
        if self.is_complete {
            self.wrap(&format!("{blank}active"), digits + 4, &step.states);
        }
    }
}
