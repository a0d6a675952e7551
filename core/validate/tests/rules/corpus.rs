//! Real models: sound ones have no errors, and known faults are found.

use std::path::Path;

use statewalk_import::{File, import, is_model};
use statewalk_model::{Diagnostic, Model};
use statewalk_sketch::corpus;
use statewalk_validate::{Severity, rule, validate};

fn read(path: &Path) -> File {
    File { name: path.display().to_string(), bytes: std::fs::read(path).unwrap() }
}

/// The diagnostics of each model in or below `path`, Gamma's property files aside.
fn diagnostics(path: &Path) -> Vec<(String, Diagnostic)> {
    if path.is_dir() {
        return path.read_dir().unwrap().flat_map(|entry| diagnostics(&entry.unwrap().path())).collect();
    }
    let file = read(path);
    if !is_model(&file) || file.name.ends_with(".gpm") {
        return Vec::new();
    }
    let model: Model = import(vec![file]).unwrap();
    let systems = model.systems().obvious.into_iter().map(Some).chain([None]);
    let mut all: Vec<Diagnostic> = Vec::new();
    for diagnostic in systems.flat_map(|system| validate(&model, system, false)) {
        if !all.contains(&diagnostic) {
            all.push(diagnostic);
        }
    }
    all.into_iter().map(|each| (model.qualified_name(each.element), each)).collect()
}

fn at_least(severity: Severity, path: &Path) -> Vec<(String, Diagnostic)> {
    diagnostics(path).into_iter().filter(|(_, each)| rule(each.rule).unwrap().severity <= severity).collect()
}

#[test]
fn the_examples_have_no_warnings() {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/examples");
    for name in ["spacecraft.json", "spacecraft-fixed.json"] {
        assert_eq!(at_least(Severity::Warning, &examples.join(name)), []);
    }
}

#[test]
fn sound_models_have_no_errors() {
    let sound = [
        "gamma",
        "sysml1/stars",
        "sysml1/sca/suite",
        "sysml1/sca/rover",
        "sysml1/papyrus-designer",
        "sysml1/cookbook/SimulatingBehaviorSimpleSC.mdzip",
        "sysml1/cookbook/SystemStartupAnalysis.mdzip",
    ];
    for path in sound.into_iter().filter_map(corpus) {
        assert_eq!(at_least(Severity::Error, &path), []);
    }
}

#[test]
fn deliberately_ill_formed_machines_trip() {
    let Some(path) = corpus("sysml1/sca/invalid") else { return };
    let found = diagnostics(&path);
    for expected in [
        "empty-machine",
        "empty-region",
        "entry-point-leads-out",
        "initial-with-guard",
        "initial-with-several-transitions",
        "initial-with-trigger",
        "initial-without-transition",
        "machine-never-starts",
        "point-off-border",
        "pseudostate-with-trigger",
        "pseudostate-without-exit",
        "same-trigger-twice",
        "unguarded-branch",
    ] {
        assert!(found.iter().any(|(_, each)| each.rule == expected), "{expected}");
    }
}

#[test]
fn the_library_has_one_headline_for_its_procedure_machine_and_one_for_its_clock() {
    let Some(path) = corpus("sysml1/cookbook/OpenSE-Library.mdzip") else { return };
    let found = diagnostics(&path);
    let at = |rule: &str, place: &str| -> Vec<&str> {
        let matching = found.iter().filter(|(name, each)| each.rule == rule && name.contains(place));
        matching.map(|(_, each)| each.message.as_str()).collect()
    };
    let headlines = at("event-without-signal", "Software_Behavior");
    assert!(matches!(headlines[..], [only] if only.contains("(252)")), "{headlines:?}");
    assert_eq!(at("polling-loop", "STM_Clock").len(), 1);
}

#[test]
fn the_telescopes_orphan_state_is_its_only_warning() {
    let Some(path) = corpus("gamma/tmt/TMT.gsm") else { return };
    let found = at_least(Severity::Warning, &path);
    assert!(matches!(&found[..], [(name, _)] if name.ends_with("Broad_Band_Phasing_1um_1")), "{found:?}");
}
