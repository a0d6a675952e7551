//! Seeded random graphs, judged by networkx. `make test` installs it.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::{file, graphml, validate};

const GRAPHS: usize = 300;

fn python() -> PathBuf {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let shared = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    variable("STATEWALK_CACHE").unwrap_or_else(|| shared.unwrap().join("statewalk")).join("python/bin/python")
}

/// Sparse and dense, with self-loops and parallel edges. Every fourth has no cycle.
fn random_graph(seed: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let nodes = random.usize(1..=if seed.is_multiple_of(3) { 9 } else { 40 });
    let most_edges = if nodes < 10 { nodes * nodes } else { nodes * 2 };
    let edges = (0..random.usize(..=most_edges)).map(|_| {
        let kind = random.choice(["connection", "connection", "declared", "assumed"]).unwrap();
        (random.usize(..nodes), random.usize(..nodes), kind)
    });
    let rank = |node: usize| node * 7 % 41;
    graphml(nodes, edges.filter(|&(from, to, _)| !seed.is_multiple_of(4) || rank(from) < rank(to)))
}

#[test]
fn random_graphs_agree_with_networkx() {
    let complete = graphml(8, (0..64).map(|pair| (pair / 8, pair % 8, "connection")));
    let (mut cases, mut kinds) = (String::new(), std::collections::BTreeSet::new());
    for graph in (1..GRAPHS).map(random_graph).chain([complete]) {
        let report = validate(vec![file("random.graphml", graph.as_str())]);
        kinds.insert(report.loops.first().map(|each| (each.definite, each.all_counted)));
        cases += &format!("{}\n", serde_json::json!({ "graphml": graph, "report": report }));
    }
    assert_eq!(
        kinds.len(),
        4,
        "there are no loops, possible ones, definite ones, and too many cycles to count"
    );

    let mut judge = Command::new(python())
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/../peers/loops.py"), "judge"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("`make setup-tests` installs Python's packages");
    let mut input = judge.stdin.take().unwrap();
    std::thread::spawn(move || input.write_all(cases.as_bytes()));
    let said = String::from_utf8(judge.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(said.trim(), format!("judged {GRAPHS}"));
}
