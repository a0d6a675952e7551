//! Every row of the corpus's `expected.tsv`.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use statewalk_report::Report;
use statewalk_report::architecture::{Loop, Phase};
use statewalk_verifier::File;

use super::{file, validate};

fn read(path: &Path) -> File {
    file(&path.display().to_string(), fs::read(path).unwrap())
}

fn description(folder: &Path) -> File {
    read(&folder.join("modelDescription.xml"))
}

/// The note gives `instance=folder ; source>target`, which is written as an SSP system.
fn wiring(corpus: &Path, note: &str) -> Vec<File> {
    let mut lists = note.split(" ; ").map(str::split_whitespace);
    let (mut files, mut elements, mut connections) = (Vec::new(), String::new(), String::new());
    for (name, folder) in lists.next().unwrap().map(|each| each.split_once('=').unwrap()) {
        files.push(description(&corpus.join(folder)));
        elements += &format!(r#"<Component name="{name}" source="{folder}.fmu"/>"#);
    }
    for connection in lists.next().unwrap() {
        let [a, b, c, d] = connection.split(['.', '>']).collect::<Vec<_>>()[..] else {
            panic!("{connection}")
        };
        connections += &format!(
            r#"<Connection startElement="{a}" startConnector="{b}" endElement="{c}" endConnector="{d}"/>"#
        );
    }
    let system = format!(
        "<SystemStructureDescription><System><Elements>{elements}</Elements><Connections>{connections}</Connections></System></SystemStructureDescription>"
    );
    files.push(file("wiring.ssd", system));
    files
}

/// The report, in the table's columns.
fn row(report: &Report) -> BTreeMap<String, String> {
    let or = |text: String, nothing: &str| if text.is_empty() { nothing.to_owned() } else { text };
    let sizes = |loops: &[&Loop], ports: fn(&Loop) -> usize| {
        let sizes = loops.iter().map(|each| ports(each)).filter(|&size| size > 0);
        or(sizes.map(|size| size.to_string()).collect::<Vec<_>>().join(","), "0")
    };
    let mut row = BTreeMap::new();
    row.insert("instances".into(), report.architectures[0].components.to_string());
    row.insert("connections".into(), report.architectures[0].connections.to_string());
    for (prefix, phase) in [("step", Phase::Step), ("init", Phase::Initialisation)] {
        let loops: Vec<&Loop> = report.loops.iter().filter(|each| each.phase == phase).collect();
        let more = if loops.iter().all(|each| each.all_counted) { "" } else { ">" };
        let mut ports: Vec<&str> = loops.iter().flat_map(|each| &each.ports).map(String::as_str).collect();
        ports.sort_unstable();
        row.insert(format!("{prefix}_sccs"), sizes(&loops, |each| each.ports.len()));
        row.insert(format!("{prefix}_sccs_declared"), sizes(&loops, |each| each.definite_ports.len()));
        row.insert(
            format!("{prefix}_cycles"),
            format!("{more}{}", loops.iter().map(|each| each.cycle_count).sum::<u32>()),
        );
        row.insert(format!("{prefix}_loop_ports"), or(ports.join(" "), "-"));
        assert_eq!(report.architectures[0].orders.iter().any(|order| order.phase == phase), loops.is_empty());
    }
    let findings = report.diagnostics.iter().filter(|each| !each.rule.ends_with("algebraic-loop")).map(
        |each| match each.message.trim_end_matches('.').split(' ').collect::<Vec<_>>()[..] {
            [source, "gives", given, "but", target, "takes", wanted]
                if each.rule.starts_with("port-types") =>
            {
                format!("type: {source}->{target} ({}/{wanted})", given.trim_end_matches(','))
            }
            _ => each.message.clone(),
        },
    );
    row.insert("findings".into(), or(findings.collect::<Vec<_>>().join("; "), "-"));
    row
}

#[test]
fn every_system_has_its_expected_loops_and_findings() {
    let Some(corpus) = statewalk_sketch::corpus("cosim") else { return };
    let table = fs::read_to_string(corpus.join("expected.tsv")).unwrap();
    let columns = table.lines().next().unwrap().split('\t');
    for line in table.lines().skip(1) {
        let mut expected: BTreeMap<String, String> =
            columns.clone().map(Into::into).zip(line.split('\t').map(Into::into)).collect();
        let [case, note] = ["case", "note"].map(|column| expected.remove(column).unwrap());
        let files = if case.starts_with("wiring:") {
            wiring(&corpus, &note)
        } else {
            let system = corpus.join(&case);
            let entries = fs::read_dir(system.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path());
            entries
                .filter(|path| path.is_dir())
                .map(|path| description(&path))
                .chain([read(&system)])
                .collect()
        };
        assert_eq!(row(&validate(files)), expected, "{case}");
    }
}
