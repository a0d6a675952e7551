//! The files that a command writes beside its output.

use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use clap::Args;
use statewalk_drawing::{FileDigest, Format, Placement, Run, View, draw, export, html_report, junit};
use statewalk_report::{Highlights, Report, Request, Trace};
use statewalk_verifier::{File, Project};

use crate::{Refused, files, remark};

#[derive(Args)]
#[command(next_help_heading = "Documents")]
pub struct Documents {
    /// Draw the first counterexample, or else the first trace, as a sequence diagram.
    /// The endings .timing.svg, .puml, .mmd, .csv and .xmi choose other forms
    #[arg(long, value_name = "OUT.svg")]
    diagram: Option<PathBuf>,
    /// Write one page that records the run, for reviews
    #[arg(long, value_name = "OUT.html")]
    report: Option<PathBuf>,
    /// Write the verdicts as JUnit XML, for CI
    #[arg(long, value_name = "OUT.xml")]
    junit: Option<PathBuf>,
}

/// What the report needs to know of a run's beginning.
pub struct Start {
    time: Instant,
    files: Vec<FileDigest>,
}

impl Documents {
    pub fn start(&self, files: &[File]) -> Start {
        let hashed = files.iter().filter(|_| self.report.is_some());
        Start {
            files: hashed.map(|file| FileDigest::of(&file.name, &file.bytes)).collect(),
            time: Instant::now(),
        }
    }

    pub fn write(
        &self,
        start: Start,
        project: &Project,
        request: &Request,
        report: &Report,
    ) -> Result<(), Refused> {
        let seconds = start.time.elapsed().as_secs_f64();
        match (&self.diagram, telling_trace(report)) {
            (Some(path), Some(trace)) => write_trace(path, trace, project, request)?,
            (Some(path), None) if report.results.is_empty() && !report.architectures.is_empty() => {
                let outline = project.outline(request)?;
                let picture = draw(&outline, View::Parts { part: 0 }, Placement::Automatic)?;
                files::write(path, &picture.document(&Highlights::default().with_report(&outline, report)))?;
            }
            (Some(_), None) => remark("note: no result has a trace, so no diagram was written\n"),
            (None, _) => {}
        }
        if let Some(path) = &self.junit {
            files::write(path, &junit(report))?;
        }
        if let Some(path) = &self.report {
            let run = Run {
                files: start.files,
                request: request.clone(),
                report: report.clone(),
                outline: Some(project.outline(request)?),
                seconds: Some(seconds),
                date: Some(humantime::format_rfc3339_seconds(SystemTime::now()).to_string()),
            };
            files::write(path, &html_report(&run))?;
        }
        Ok(())
    }
}

/// In the format that the path's ending names, or else as a sequence diagram.
pub fn write_trace(path: &Path, trace: &Trace, project: &Project, request: &Request) -> Result<(), Refused> {
    let name = path.to_string_lossy().to_lowercase();
    let named = Format::ALL.into_iter().find(|format| name.ends_with(&format!(".{}", format.extension())));
    let outline = (named == Some(Format::Xmi)).then(|| project.outline(request)).transpose()?;
    files::write(path, &export(trace, outline.as_ref(), named.unwrap_or(Format::Svg)))
}

/// The first trace that shows a violation, or else the first of any.
fn telling_trace(report: &Report) -> Option<&Trace> {
    let traces = report.results.iter().flat_map(|result| {
        let findings = result.findings.iter().map(|finding| (finding.counts_against_model(), &finding.trace));
        std::iter::once((result.counts_against_model(), &result.trace)).chain(findings)
    });
    let ranked = traces.filter_map(|(violates, trace)| Some((!violates, trace.as_ref()?)));
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, trace)| trace)
}
