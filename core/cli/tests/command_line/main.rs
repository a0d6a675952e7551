//! The command, run as its users run it.

mod corpus;
mod documents;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use statewalk_report::{Report, Trace, TraceValue, Verdict};
use tempfile::TempDir;

const DOOR: &str = include_str!("../../../../tests/models/door.sketch");
const ENDLESS: &str = include_str!("../../../../tests/models/endless.sketch");

struct Ran {
    status: i32,
    out: String,
    error: String,
}

impl Ran {
    #[track_caller]
    fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, status, "{}{}", self.out, self.error);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Ran {
        let said = if self.status == 2 { &self.error } else { &self.out };
        assert!(said.contains(text), "`{text}` is missing from\n{said}");
        self
    }

    #[track_caller]
    fn report(self) -> Report {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {}", self.error))
    }
}

fn command(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_statewalk"));
    command.current_dir(folder).args(arguments);
    command
}

fn run(folder: impl AsRef<Path>, arguments: &[&str]) -> Ran {
    let output = command(folder.as_ref(), arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().expect("no signal"),
        out: text(output.stdout),
        error: text(output.stderr),
    }
}

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A folder that holds the sketch as `model.json`.
fn folder_with(sketch: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    write(&folder, "model.json", statewalk_sketch::mms(sketch));
    folder
}

fn write(folder: &TempDir, name: &str, content: impl AsRef<[u8]>) {
    std::fs::write(folder.path().join(name), content).unwrap();
}

fn read(folder: &TempDir, name: &str) -> String {
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

fn last_value(trace: &Trace, name: &str) -> TraceValue {
    let values = trace.values_at(trace.steps.len() - 1);
    let found = values.iter().find(|(path, _)| path.rsplit('.').next() == Some(name));
    TraceValue::clone(found.unwrap_or_else(|| panic!("no {name} in {values:?}")).1)
}

#[test]
fn the_exit_status_is_the_verdict() {
    let door = folder_with(DOOR);
    run(&door, &["check", "model.json", "-p", "always openings <= 3"])
        .exits(0)
        .says("HOLDS: always openings <= 3");
    run(&door, &["check", "model.json", "-p", "always openings <= 3", "-p", "never openings == 2"])
        .exits(1)
        .says("VIOLATED: never openings == 2")
        .says("uml reading")
        .says("inputs: ")
        .says("environment: sends Open to door")
        .says("door.openings = 2")
        .says("1 violated, 1 holds");
    run(&door, &["check", "model.json", "-p", "never door.Ajr"]).exits(2).says("Ajar");
}

#[test]
fn a_spent_budget_gives_unknown() {
    let endless = folder_with(ENDLESS);
    for (flag, limit, named) in [("--memory-limit", "8MB", "memory"), ("--time-limit", "200ms", "time")] {
        let arguments = ["check", "model.json", "-p", "never a + b + c == 1001", flag, limit];
        run(&endless, &arguments).exits(3).says("UNKNOWN").says(named);
    }
}

#[test]
fn flags_change_the_model_and_its_environment() {
    let door = folder_with(DOOR);
    let check =
        |flags: &[&str]| run(&door, &[&["check", "model.json", "-p", "never door.Jammed"], flags].concat());
    check(&[]).exits(0);
    check(&["--set", "openings=4"]).exits(1);
    check(&["--set", "openings=4", "--input", "Close"]).exits(0);
    check(&["--set", "openings=4", "--no-inputs"]).exits(0).says("inputs: none");
    check(&["--system", "Nowhere"]).exits(2).says("House");
}

#[test]
fn accepted_findings_do_not_count() {
    let door = folder_with(DOOR);
    let report = run(&door, &["check", "model.json", "--json"]).exits(1).report();
    let mut accepted = Vec::new();
    for result in &report.results {
        for finding in result.findings.iter().filter(|finding| finding.counts_against_model()) {
            accepted.push(
                serde_json::json!({"rule": result.check, "element": finding.element, "reason": "a spare"}),
            );
        }
    }
    let file = |version: u32| serde_json::json!({"version": version, "accepted": accepted}).to_string();
    write(&door, "accepted.json", format!("\u{feff}{}", file(1)));
    run(&door, &["check", "model.json", "--accept", "accepted.json"]).exits(0).says("because: a spare");
    write(&door, "accepted.json", file(2));
    run(&door, &["check", "model.json", "--accept", "accepted.json"]).exits(2).says("version 2");
}

#[test]
fn an_error_of_a_rule_fails_validation_until_it_is_accepted() {
    run(folder_with(DOOR), &["validate", "model.json"]).exits(0);
    let broken = folder_with(&DOOR.replace("Jammed -> Shut on Close", "Jammed -> Shut on none"));
    let report = run(&broken, &["validate", "model.json", "--json"]).exits(1).report();
    assert!(report.results.is_empty());
    let accept = |d: &statewalk_report::Diagnostic| serde_json::json!({"rule": d.rule, "element": d.element, "reason": "later"});
    let accepted: Vec<_> = report.diagnostics.iter().map(accept).collect();
    write(&broken, "accepted.json", serde_json::json!({"version": 1, "accepted": accepted}).to_string());
    run(&broken, &["validate", "model.json", "--accept", "accepted.json"]).exits(0);
}

#[test]
fn a_folder_gives_its_models_once_each() {
    let door = folder_with(DOOR);
    write(&door, "notes.txt", "not a model");
    write(&door, ".model.json", "{\"elements\": [");
    run(&door, &["check", ".", "model.json", "-p", "reachable door.Ajar"]).exits(0);
    run(TempDir::new().unwrap(), &["check", "."]).exits(2).says("holds no model");
}

#[test]
fn bad_files_are_refused_by_name() {
    let folder = folder_with(DOOR);
    write(&folder, "cut.json", &read(&folder, "model.json")[..700]);
    write(&folder, "empty.xml", "");
    write(&folder, "picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    for name in ["cut.json", "empty.xml", "picture.png", "missing.xml"] {
        assert_eq!(run(&folder, &["check", name]).exits(2).says(name).out, "");
    }
}

#[test]
fn simulate_follows_its_inputs() {
    let door = folder_with(DOOR);
    write(&door, "inputs.txt", "\u{feff}Open\r\nwait 6 s\r\nOpen\r\n");
    let simulate = ["simulate", "model.json", "--inputs", "inputs.txt"];
    run(&door, &[&simulate[..], &["--diagram", "run.svg"]].concat())
        .exits(0)
        .says("wait 5 s")
        .says("active: Ajar");
    assert!(read(&door, "run.svg").contains(">Ajar</text>"));
    let trace = serde_json::from_str(&run(&door, &[&simulate[..], &["--json"]].concat()).out).unwrap();
    assert_eq!(last_value(&trace, "openings"), TraceValue::Integer(2));
    write(&door, "inputs.txt", "Knock\n");
    run(&door, &simulate).exits(2).says("Knock");
}

#[test]
fn export_writes_the_format_asked_for() {
    let door = folder_with(DOOR);
    run(&door, &["export", "model.json", "--to", "promela"]).exits(0).says("proctype");
    run(&door, &["export", "model.json", "--to", "uppaal"]).exits(0).says("<nta>");
    run(&door, &["export", "model.json", "--to", "cobol"]).exits(2).says("promela");
}

#[test]
fn names_cannot_steer_the_terminal() {
    let door = folder_with(DOOR);
    write(&door, "model.json", read(&door, "model.json").replace("\"Ajar\"", r#""A\u001b[2Jar""#));
    let ran = run(&door, &["check", "model.json", "-p", "never openings == 1"]).says("A\u{fffd}[2Jar");
    assert!(!ran.out.contains('\u{1b}'));
    assert!(!run(&door, &["check", "no\u{1b}[2Jfile"]).exits(2).error.contains('\u{1b}'));
}

#[test]
fn a_closed_pipe_leaves_the_verdict() {
    let door = folder_with(DOOR);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut check = command(door.path(), &["check", "model.json", "-p", "never door.Ajar"]);
    let output = check.stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[test]
fn our_spacecraft_is_faulty_and_its_fix_is_proved_under_both_readings() {
    let examples = checkout().join("static/examples");
    let property = "never station.Receiving && station.packets >= 20 && spacecraft.Transmitting && spacecraft.battery < 80";
    for reading in ["uml", "lockstep"] {
        let check = |file| {
            run(&examples, &["check", file, "--semantics", reading, "-p", property, "--json"]).report()
        };
        let faulty = check("spacecraft.json").results.remove(0);
        assert_eq!((faulty.verdict, faulty.semantics.name()), (Verdict::Violated, reading));
        assert_eq!(last_value(&faulty.trace.unwrap(), "battery"), TraceValue::Integer(79));
        assert_eq!(check("spacecraft-fixed.json").results[0].verdict, Verdict::Holds);
    }
}

#[test]
fn an_architecture_has_the_same_answer_from_check_and_validate() {
    let folder = TempDir::new().unwrap();
    let [plain, looping] =
        ["water-tanks.xmi", "water-tanks-loop.xmi"].map(|name| format!("static/examples/{name}"));
    for command in ["validate", "check"] {
        run(checkout(), &[command, &plain]).exits(0).says("order of evaluation: ");
        run(checkout(), &[command, &looping]).exits(1).says("delay: WT.D.dwo -> WT.T.win");
        run(checkout(), &[command, &plain, &looping, "--system", "water-tanks.xmi"]).exits(0);
    }
    let diagram = folder.path().join("tanks.svg");
    run(checkout(), &["check", &looping, "--diagram", diagram.to_str().unwrap()]).exits(1);
    assert!(std::fs::read_to_string(diagram).unwrap().contains("class=\"error object\""));
    run(checkout(), &["export", &plain, &looping, "--to", "cspm"]).exits(2).says("several systems");
}
