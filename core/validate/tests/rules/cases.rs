//! Each line of `cases/*.txt` is `rule setting: sketch`, and goes on in indented lines. Where the sketch
//! has `«wrong¦right»`, the first model trips the rule, and the second trips neither it nor any error.

use std::collections::BTreeSet;

use statewalk_lower::{Options, Reading, lower};
use statewalk_model::Model;
use statewalk_validate::{Severity, rule, rules, validate};

use crate::{block, load, sketch};

const FILES: [&str; 4] = [
    include_str!("cases/structure.txt"),
    include_str!("cases/machines.txt"),
    include_str!("cases/activities.txt"),
    include_str!("cases/scripts.txt"),
];

/// Each setting's name, the setting that it is placed in, and its text, with `%` for what it holds.
/// The system is always the block `S`.
const SETTINGS: &[(&str, &str, &str)] = &[
    ("model", "", "signal Go, Stop, Data(n: Integer); interface I { in Go; out Stop }; %"),
    ("block", "model", "block S { attr x: Integer = 0, y: Integer = 0, flag: Boolean = false; port p: I; % }"),
    ("running", "block", "machine { initial -> A; state A }; %"),
    ("machine", "block", "machine { % }"),
    ("chart", "chart-block", "%"),
    ("chart-block", "machine", "initial -> A; state A, B; A -> B on Go; B -> A on Stop; %"),
    ("nested", "chart", "A -> C on Stop; state C { initial -> D; state D, E; D -> E on Go; % }"),
    ("choice", "chart", "choice c; A -> c on Data; %"),
    ("guard", "chart", "A -> B on Data if \"%\""),
    ("script", "chart", "A -> B on Data do \"%\""),
    (
        "parallel",
        "chart",
        "state C { region { initial -> L; state L, L2; L -> L2 on Go }; region { initial -> R; state R } }; %",
    ),
    ("activity", "block", "activity Main main { % }"),
    ("decision", "activity", "decision d; a: action \"x++\"; b: action \"y++\"; initial -> d; %"),
    ("forked", "activity", "fork f; a: action \"x++\"; b: action \"y++\"; initial -> f -> a; f -> b; %"),
    (
        "wired-model",
        "model",
        "block Sender { port p: ~I; machine { initial -> A; state A entry { send Go via p } } }
         block Receiver { attr x: Integer = 0; port p: I; machine { initial -> A; state A; A -> A on Go via p } }; %",
    ),
    ("wired", "wired-model", "block S { part s: Sender; part r: Receiver; % }"),
];

fn place(setting: &str, text: &str) -> String {
    match SETTINGS.iter().find(|known| known.0 == setting) {
        Some((_, outer, around)) => place(outer, &around.replace('%', text)),
        None if setting.is_empty() => text.to_owned(),
        None => panic!("there is no setting {setting}"),
    }
}

pub fn variant(text: &str, side: usize) -> String {
    let pieces = text.split(['«', '»']).enumerate();
    pieces
        .map(|(index, piece)| if index % 2 == 0 { piece } else { piece.split('¦').nth(side).unwrap() })
        .collect()
}

/// The rules that importing, validating and lowering trip.
fn tripped(model: &Model) -> BTreeSet<&'static str> {
    let system = block(model, "S");
    let mut all = [validate(model, None, true), validate(model, Some(system), true)].concat();
    for reading in [Reading::Uml, Reading::Lockstep] {
        all.extend(
            lower(model, system, &Options::new(reading), &[]).into_iter().flat_map(|each| each.diagnostics),
        );
    }
    all.into_iter().map(|diagnostic| diagnostic.rule).collect()
}

fn gamma(file: &str) -> Model {
    let system = r#"<statechart:Package xmlns:statechart="http://www.mit.bme.hu/gamma/statechart/Model/Interface"
        xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" name="p">
      <components xsi:type="statechart:SynchronousCompositeComponent" name="S"/>
    </statechart:Package>"#;
    let properties = format!(
        r#"<property:PropertyPackage xmlns:property="http://www.mit.bme.hu/gamma/Property">
          <component href="{file}#//@components.0"/>
          <formulas/>
        </property:PropertyPackage>"#
    );
    load(&[("S.gsm", system), ("S.gpm", &properties)])
}

/// Each case's rule, and the rules that its wrong and its right model trip.
fn outcomes() -> Vec<(String, [BTreeSet<&'static str>; 2])> {
    let text = FILES.concat().replace("\n    ", "; ");
    let sketched = text.lines().filter(|line| !line.is_empty()).map(|line| {
        let (head, body) = line.split_once(": ").unwrap();
        let (name, setting) = head.split_once(' ').unwrap();
        (name.to_owned(), [0, 1].map(|side| tripped(&sketch(&place(setting, &variant(body, side))))))
    });
    let mismatch = ["Other.gsm", "S.gsm"].map(|file| tripped(&gamma(file)));
    sketched
        .chain([("property-file-mismatch".to_owned(), mismatch)])
        .chain(crate::cosim::outcomes())
        .collect()
}

#[test]
fn every_rule_trips_on_its_mistake_and_not_on_the_correction() {
    let outcomes = outcomes();
    let mut failures = Vec::new();
    for (name, [wrong, right]) in &outcomes {
        let severity =
            |name: &str| rule(name).unwrap_or_else(|| panic!("{name} is not in the catalogue")).severity;
        wrong.iter().for_each(|name| _ = severity(name));
        if !wrong.contains(name.as_str()) {
            failures.push(format!("{name}: the wrong model trips only {wrong:?}"));
        }
        if let Some(stray) = right.iter().find(|&each| each == name || severity(each) == Severity::Error) {
            failures.push(format!("{name}: the right model trips {stray}"));
        }
    }
    let untested = rules().filter(|rule| outcomes.iter().all(|(name, _)| name != rule.name));
    failures.extend(untested.map(|rule| format!("{}: there is no case", rule.name)));
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
