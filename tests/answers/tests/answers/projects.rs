//! Cameo and Papyrus projects as their authors saved them.

use statewalk_report::{Request, Verdict};
use statewalk_sketch::corpus;

use crate::support::{asking, built_in, check, load};

#[test]
fn the_rover_drives_with_its_arm_deployed_until_fixed() {
    let Some(folder) = corpus("sysml1/sca/rover") else { return };
    let request = Request { broadcast: true, ..asking(&["never Rover.Driving && Arm.Deployed"]) };
    let verdicts = ["Rover.xml", "Rover-fixed.xml"]
        .map(|file| check(&load(&[&folder.join(file)]), &request).results.remove(0));
    assert_eq!(
        [verdicts[0].verdict, verdicts[1].verdict],
        [Verdict::Violated, Verdict::Holds],
        "{:#?}",
        verdicts[1]
    );
}

#[test]
fn a_machine_may_be_split_over_two_files() {
    let Some(folder) = corpus("sysml1/papyrus-spring") else { return };
    let (main, sub) = (folder.join("import-main/import-main.uml"), folder.join("import-sub/import-sub.uml"));
    let whole = check(&load(&[&main, &sub]), &asking(&["reachable MAIN2.CHILD2"]));
    assert_eq!(whole.results[0].verdict, Verdict::Holds);
    let alone = check(&load(&[&main]), &Request::default());
    assert!(built_in(&alone, "deadlock").reason.contains("import-sub.uml"));
}

#[test]
fn an_unnamed_choice_and_a_pseudostate_in_a_submachine_are_passed() {
    let Some(folder) = corpus("sysml1/papyrus-spring") else { return };
    for file in ["missingname-choice.uml", "pseudostate-in-submachineref.uml"] {
        let report = check(&load(&[&folder.join(file)]), &Request::default());
        assert_eq!(
            ["unreachable-states", "dead-transitions"].map(|name| built_in(&report, name).verdict),
            [Verdict::Holds; 2],
            "{file}"
        );
    }
}

#[test]
fn the_librarys_triggers_without_a_signal_are_one_finding() {
    let Some(library) = corpus("sysml1/cookbook/OpenSE-Library.mdzip") else { return };
    let project = load(&[&library]);
    let report =
        check(&project, &Request { system: Some("Procedure and Analysis".into()), ..Request::default() });
    let [states] = &built_in(&report, "unreachable-states").findings[..] else { panic!("{report:#?}") };
    // The 44 named states, and the machine's final state.
    assert_eq!(states.consequences.iter().filter(|state| *state != "final").count(), 44);
    assert!(states.message.starts_with("Triggers that name no signal"));
    assert_eq!(built_in(&report, "dead-transitions").findings.len(), 1);

    let clock =
        Request { system: Some("MBClockSTM".into()), time_limit_seconds: Some(1.0), ..Request::default() };
    let report = check(&project, &clock);
    assert!(report.diagnostics.iter().any(|diagnostic| diagnostic.rule == "polling-loop"));
    assert_eq!(built_in(&report, "time-lock").verdict, Verdict::Unknown);
}

fn models_under(folder: &std::path::Path, found: &mut Vec<std::path::PathBuf>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            models_under(&path, found);
        } else if path
            .extension()
            .is_some_and(|extension| ["xml", "uml", "mdzip"].iter().any(|known| extension == *known))
        {
            found.push(path);
        }
    }
}

/// Each block with a machine is checked on its own, and a submachine where it is used. docs/formats.md has these counts.
#[test]
fn every_state_machine_is_checked_or_says_why_not() {
    let Some(folder) = corpus("sysml1") else { return };
    let mut files = Vec::new();
    models_under(&folder, &mut files);
    let (mut decided, mut explained) = (0, Vec::new());
    for file in &files {
        let project = load(&[file]);
        for system in project.overview().systems {
            let request = Request {
                system: Some(system.clone()),
                memory_limit_megabytes: Some(16),
                ..Request::default()
            };
            let outline = project.outline(&request).unwrap();
            if outline.parts[0].machine.is_none() {
                continue;
            }
            let report = check(&project, &request);
            assert!(
                report.results.iter().all(|result| !result.reason.contains("search failed")),
                "{system}: {report:#?}"
            );
            match report.results.iter().find(|result| result.verdict == Verdict::Unknown) {
                Some(result) => explained.push(format!("{system}: {}: {}", result.name, result.reason)),
                None => decided += 1,
            }
        }
    }
    assert_eq!((files.len(), decided + explained.len()), (62, 96));
    explained.retain(|reason| !reason.contains("The memory limit"));
    let causes = [
        "calls an operation",
        "no initial state",
        "import-sub.uml",
        "outgrows its bound",
        "sleep() has no body",
    ];
    assert_eq!(explained.len(), causes.len(), "{explained:#?}");
    assert!(
        causes.iter().all(|cause| explained.iter().any(|reason| reason.contains(cause))),
        "{explained:#?}"
    );
}

/// The browser tests have the mission's other answers.
#[test]
fn the_cookbooks_spacecraft_never_reaches_its_final_state() {
    let Some(file) = corpus("sysml1/cookbook/SimulatingBehaviorSimpleSC.mdzip") else { return };
    let report = check(&load(&[&file]), &asking(&["never final"]));
    assert_eq!(report.environment.unwrap().inputs, ["Shut Down", "Start"]);
    assert_eq!(report.results[0].verdict, Verdict::Holds);
}
