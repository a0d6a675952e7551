//! `check --each`: the same checks on every model in a folder, as one table.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use clap::Args;
use serde::Serialize;
use statewalk::WasmtimeHost;
use statewalk_drawing::spreadsheet;
use statewalk_report::wording::printable;
use statewalk_report::{Report, Request, Severity, Verdict};
use statewalk_verifier::Project;

use crate::{Refused, files, finish, pretty, print};

/// So that one endless model does not hold up the rest.
const DEFAULT_SECONDS: f64 = 60.0;
const REFUSED: &str = "refused";

#[derive(Args)]
#[command(next_help_heading = "Many models")]
pub struct Class {
    /// Check each file and each subfolder of FOLDER as a model of its own, and print one table.
    /// The time limit is then for each property of each model [default: 60s]
    #[arg(long, value_name = "FOLDER", group = "models", conflicts_with_all = ["diagram", "report", "junit", "tests"])]
    pub each: Option<PathBuf>,
    /// Print the table of --each as CSV
    #[arg(long, conflicts_with_all = ["json", "files"])]
    csv: bool,
}

#[derive(Serialize)]
struct Table {
    /// The properties, or else every check that any model has.
    checks: Vec<String>,
    models: Vec<Row>,
}

#[derive(Default, Serialize)]
struct Row {
    name: String,
    /// Why nothing could be checked.
    #[serde(skip_serializing_if = "Option::is_none")]
    refused: Option<String>,
    /// The errors that rules report.
    errors: Vec<String>,
    results: Vec<Cell>,
}

#[derive(Serialize)]
struct Cell {
    name: String,
    /// A verdict, or `refused` for a property that does not fit the model.
    verdict: &'static str,
    reason: String,
}

impl Class {
    /// `aside` is a file that may lie in the folder, and is no model.
    pub fn check(
        &self,
        folder: &Path,
        aside: Option<&Path>,
        request: Request,
        json: bool,
    ) -> Result<Verdict, Refused> {
        let request =
            Request { time_limit_seconds: request.time_limit_seconds.or(Some(DEFAULT_SECONDS)), ..request };
        let models: Vec<Row> =
            files::entries(folder, aside)?.iter().map(|path| row(path, &request)).collect();
        let checked = models.iter().flat_map(|row| &row.results).map(|cell| cell.name.as_str());
        let mut seen = HashSet::new();
        let checks = request
            .properties
            .iter()
            .map(|property| property.trim())
            .chain(checked)
            .filter(|name| seen.insert(*name));
        let table = Table { checks: checks.map(str::to_owned).collect(), models };
        print(&match (json, self.csv) {
            (true, _) => pretty(&table)?,
            (_, true) => table.csv(),
            _ => table.text(),
        })?;
        Ok(table.verdict())
    }
}

fn row(path: &Path, request: &Request) -> Row {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let checked = catch_unwind(AssertUnwindSafe(|| check(path, request)));
    match checked
        .unwrap_or_else(|_| Err("Statewalk failed on this model, which is a bug in Statewalk".into()))
    {
        Ok(row) => Row { name, ..row },
        Err(cause) => Row { name, refused: Some(cause.to_string()), ..Row::default() },
    }
}

/// Properties are checked one by one, so that one that names a missing state spoils only its own cell.
fn check(path: &Path, request: &Request) -> Result<Row, Refused> {
    let project = Project::load(files::gather(&[path.to_owned()])?)?;
    let run = |properties: Vec<String>| -> Result<Report, Refused> {
        Ok(finish(
            project.check(&Request { properties, ..request.clone() }, Rc::new(WasmtimeHost::default()))?,
        ))
    };
    let mut row = Row::default();
    if request.properties.is_empty() {
        row.add(run(Vec::new())?);
        return Ok(row);
    }
    // What stands in the way of every property is said once.
    project.outline(request)?;
    for property in &request.properties {
        match run(vec![property.clone()]) {
            Ok(report) => row.add(report),
            Err(cause) => row.results.push(Cell {
                name: property.trim().to_owned(),
                verdict: REFUSED,
                reason: cause.to_string(),
            }),
        }
    }
    Ok(row)
}

impl Row {
    fn add(&mut self, report: Report) {
        let errors = report
            .diagnostics
            .into_iter()
            .filter(|each| each.severity == Severity::Error && each.accepted.is_none());
        self.errors = errors.map(|error| format!("{}: {}", error.element, error.message)).collect();
        let cells = report.results.into_iter().map(|result| Cell {
            name: result.name,
            verdict: result.verdict.name(),
            reason: result.reason,
        });
        self.results.extend(cells);
    }

    /// The name, a cell for each check, how many hold, and the count of errors.
    fn cells(&self, checks: &[String]) -> Vec<String> {
        let absent = if self.refused.is_some() { REFUSED } else { "" };
        let verdict = |check: &String| {
            self.results.iter().find(|cell| cell.name == *check).map_or(absent, |cell| cell.verdict)
        };
        let holding = checks.iter().filter(|check| verdict(check) == Verdict::Holds.name()).count();
        let verdicts = checks.iter().map(|check| verdict(check).to_owned());
        [self.name.clone()]
            .into_iter()
            .chain(verdicts)
            .chain([holding, self.errors.len()].map(|count| count.to_string()))
            .collect()
    }

    /// Why something has no verdict, and the first error.
    fn remarks(&self) -> Vec<String> {
        let undecided =
            self.results.iter().filter(|cell| [REFUSED, Verdict::Unknown.name()].contains(&cell.verdict));
        let remarks =
            self.refused.iter().chain(undecided.map(|cell| &cell.reason)).chain(self.errors.first());
        let mut remarks: Vec<String> =
            remarks.map(|remark| remark.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        remarks.dedup();
        remarks
    }
}

impl Table {
    fn verdict(&self) -> Verdict {
        let cells = || self.models.iter().flat_map(|row| &row.results).map(|cell| cell.verdict);
        if cells().any(|verdict| verdict == Verdict::Violated.name())
            || self.models.iter().any(|row| !row.errors.is_empty())
        {
            Verdict::Violated
        } else if cells().all(|verdict| verdict == Verdict::Holds.name())
            && self.models.iter().all(|row| row.refused.is_none())
        {
            Verdict::Holds
        } else {
            Verdict::Unknown
        }
    }

    fn heading(checks: impl Iterator<Item = String>) -> Vec<String> {
        ["model".to_owned()].into_iter().chain(checks).chain(["hold", "errors"].map(str::to_owned)).collect()
    }

    fn csv(&self) -> String {
        let heading = [Table::heading(self.checks.iter().cloned()), vec!["remarks".to_owned()]].concat();
        let rows =
            self.models.iter().map(|row| [row.cells(&self.checks), vec![row.remarks().join(" | ")]].concat());
        spreadsheet(std::iter::once(heading).chain(rows))
    }

    /// Checks are numbered, since their names would make the table too wide.
    fn text(&self) -> String {
        let heading = Table::heading((1..=self.checks.len()).map(|number| number.to_string()));
        let rows: Vec<Vec<String>> =
            std::iter::once(heading).chain(self.models.iter().map(|row| row.cells(&self.checks))).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
        let padded = |row: &Vec<String>| {
            row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect()
        };
        let legend = self.checks.iter().zip(1..).map(|(check, number)| format!("{number}: {check}"));
        let remarks = self
            .models
            .iter()
            .flat_map(|row| row.remarks().into_iter().map(|remark| format!("{}: {remark}", row.name)));
        let paragraphs: [Vec<String>; 3] =
            [legend.collect(), rows.iter().map(padded).collect(), remarks.collect()];
        let paragraph = |lines: &Vec<String>| {
            lines.iter().map(|line| printable(line.trim_end()) + "\n").collect::<String>()
        };
        paragraphs.iter().filter(|lines| !lines.is_empty()).map(paragraph).collect::<Vec<_>>().join("\n")
    }
}
