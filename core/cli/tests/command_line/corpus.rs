//! Real models, when the corpus lies beside the checkout.

use super::*;

fn corpus(folder: &str) -> Option<PathBuf> {
    let path = checkout().join("../shared/corpus").join(folder);
    if !path.exists() {
        // Past the test harness, which would hide it.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            b"skipped: there is no corpus beside the checkout\n",
        )
        .unwrap();
    }
    path.exists().then_some(path)
}

fn own_properties(report: Report) -> Vec<statewalk_report::CheckResult> {
    report.results.into_iter().filter(|result| result.check.is_none()).collect()
}

#[test]
fn the_telescope_has_the_traces_of_the_paper_and_two_dead_states() {
    let Some(tmt) = corpus("gamma/tmt") else { return };
    let files =
        ["check", "TMT.gsm", "TMT1.gpm", "TMT2.gpm", "TMT3.gpm", "TMT4.gpm", "--json", "--time-limit", "20s"];
    let results = own_properties(run(&tmt, &files).report());
    let lengths: Vec<_> = results.iter().map(|result| result.trace.as_ref().unwrap().steps.len()).collect();
    assert_eq!(lengths, [5, 8, 9, 10]);
    let dead =
        ["check", "TMT.gsm", "-p", "never Narrow_Band_Phasing_3", "-p", "never Broad_Band_Phasing_1um_1"];
    run(&tmt, &dead).says("HOLDS: never Narrow_Band_Phasing_3").says("HOLDS: never Broad_Band_Phasing_1um_1");
}

#[test]
fn the_papers_spacecraft_is_faulty_and_its_fix_is_proved() {
    let Some(folder) = corpus("gamma/spacecraft") else { return };
    let property = "never Transmitting && battery < 80 && Receiving && packets >= 20";
    let report = run(&folder, &["check", "Spacecraft.gsm", "-p", property, "--json"]).exits(1).report();
    let trace = report.results[0].trace.as_ref().unwrap();
    assert_eq!(trace.steps.len(), 44);
    assert_eq!(["battery", "packets"].map(|name| last_value(trace, name)), [79, 20].map(TraceValue::Integer));
    run(&folder, &["check", "Spacecraft.gsm", "-p", property]).says("repeated").says("battery = 79");
    run(&folder, &["check", "SpacecraftFixed.gsm", "-p", property]).exits(0);
}

#[test]
fn cameo_files_get_verdicts_and_diagrams() {
    let Some(stars) = corpus("sysml1/stars") else { return };
    let out = TempDir::new().unwrap();
    for (name, signal) in [("Simple", "EV1"), ("Simple_Composite", "Ev1")] {
        let file = stars.join(format!("{name}/{name}.xml"));
        run(&out, &["check", file.to_str().unwrap(), "-p", "reachable S2", "--diagram", "run.svg"]).exits(0);
        let diagram = read(&out, "run.svg");
        assert!(
            diagram.contains(">S2</text>") && diagram.contains(&format!(">{signal}</text>")),
            "{diagram}"
        );
    }
}

#[test]
fn the_cookbooks_battery_runs_low() {
    let Some(cookbook) = corpus("sysml1/cookbook") else { return };
    let file = "SimulatingBehaviorSimpleSC.mdzip";
    let report = run(
        cookbook,
        &[
            "check",
            file,
            "--system",
            "Mission",
            "-p",
            "earliest battery < 40",
            "--json",
            "--time-limit",
            "120s",
        ],
    )
    .report();
    assert_eq!(report.results[0].value, Some(31.0), "{}", report.results[0].reason);
}
