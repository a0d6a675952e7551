//! The command `statewalk`.

mod arguments;
mod class;
mod documents;
mod files;
mod text;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::rc::Rc;
use std::time::{Duration, Instant};

use clap::Parser;
use serde::Serialize;
use statewalk::WasmtimeHost;
use statewalk_report::wording::{counted, printable};
use statewalk_report::{Departure, Replay, Report, Request, Verdict};
use statewalk_verifier::{Check, Project};

use arguments::{Arguments, Command, Model};

/// Why the input is refused.
type Refused = Box<dyn std::error::Error>;

const PROGRESS_PERIOD: Duration = Duration::from_millis(250);

fn main() -> ExitCode {
    match run(Arguments::parse().command) {
        Ok(Verdict::Holds) => ExitCode::SUCCESS,
        Ok(Verdict::Violated) => ExitCode::from(1),
        Ok(Verdict::Unknown) => ExitCode::from(3),
        Err(cause) => {
            let lines: Vec<String> = cause.to_string().lines().map(printable).collect();
            remark(&format!("error: {}\n", lines.join("\n")));
            ExitCode::from(2)
        }
    }
}

fn run(command: Command) -> Result<Verdict, Refused> {
    match command {
        Command::Check { model, reading, search, review, json, documents, class } => {
            let (tests, property_file) = (search.tests.clone(), search.property_file.clone());
            let request = search.apply(review.apply(reading.request(&model))?)?;
            if let Some(folder) = &class.each {
                return class.check(folder, property_file.as_deref(), request, json);
            }
            let files = files::gather(&model.files)?;
            let start = documents.start(&files);
            let project = Project::load(files)?;
            let report = finish(project.check(&request, Rc::new(WasmtimeHost::default()))?);
            print(&if json { pretty(&report)? } else { text::report(&report) })?;
            tests.map(|folder| files::write_tests(&folder, &report.tests)).transpose()?;
            documents.write(start, &project, &request, &report)?;
            Ok(report.verdict())
        }
        Command::Validate { model, reading, review, json } => {
            let report = load(&model)?.validate(&review.apply(reading.request(&model))?)?;
            print(&if json { pretty(&report)? } else { text::report(&report) })?;
            Ok(report.verdict())
        }
        Command::Simulate { model, reading, inputs, trace, json, diagram } => {
            let inputs = inputs.as_deref().map(files::read_text).transpose()?.unwrap_or_default();
            let (project, request) = (load(&model)?, reading.request(&model));
            let Replay { trace, departure } = match trace {
                Some(saved) => project.replay(&request, &files::read_trace(&saved)?)?,
                None => Replay { trace: project.simulate(&request, &inputs)?, departure: None },
            };
            print(&if json { pretty(&trace)? } else { text::simulation(&trace) })?;
            diagram.map(|path| documents::write_trace(&path, &trace, &project, &request)).transpose()?;
            let Some(Departure { step, reason }) = departure else { return Ok(Verdict::Holds) };
            remark(&format!("The model departs from the trace at step {step}. {}\n", printable(&reason)));
            Ok(Verdict::Violated)
        }
        Command::Export { model, reading, properties, no_reduce, to } => {
            let request = Request { properties, no_reduce, ..reading.request(&model) };
            print(&load(&model)?.export(&request, to)?)?;
            Ok(Verdict::Holds)
        }
    }
}

fn load(model: &Model) -> Result<Project, Refused> {
    Ok(Project::load(files::gather(&model.files)?)?)
}

/// Shows progress on a terminal, on one line that is cleared afterwards.
fn finish(mut check: Check) -> Report {
    const CLEAR_LINE: &str = "\r\x1b[K";
    let is_watched = io::stderr().is_terminal();
    let mut last_told = Instant::now();
    while !check.advance() {
        if is_watched && last_told.elapsed() > PROGRESS_PERIOD {
            let progress = check.progress();
            let task: String = printable(&progress.task).chars().take(40).collect();
            let states = counted(progress.states, "state");
            remark(&format!("{CLEAR_LINE}{task}: {states}, {} MB", progress.memory_bytes >> 20));
            last_told = Instant::now();
        }
    }
    if is_watched {
        remark(CLEAR_LINE);
    }
    check.report()
}

fn pretty(data: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string_pretty(data)? + "\n")
}

/// A reader that has left, as `head` does, has all that it wanted: the exit status is still the verdict's.
fn print(text: &str) -> Result<(), Refused> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(format!("cannot write the output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// If standard error is closed, there is nowhere left to say so.
fn remark(text: &str) {
    drop(io::stderr().write_all(text.as_bytes()));
}
