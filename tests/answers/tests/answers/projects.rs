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
