//! Architectures for co-simulation: their files, loops and exports.

mod corpus;
mod files;
mod networkx;

use statewalk_report::{Report, Request, Verdict};
use statewalk_verifier::{File, Project};

const TANKS: &str = include_str!("../../../../../static/examples/water-tanks.xmi");
const LOOPING_TANKS: &str = include_str!("../../../../../static/examples/water-tanks-loop.xmi");

fn file(name: &str, bytes: impl Into<Vec<u8>>) -> File {
    File { name: name.to_owned(), bytes: bytes.into() }
}

fn validate(files: Vec<File>) -> Report {
    Project::load(files).unwrap().validate(&Request::default()).unwrap()
}

fn rules(report: &Report) -> Vec<&str> {
    report.diagnostics.iter().map(|each| each.rule.as_str()).collect()
}

/// Each edge has its source, its target and its kind.
fn graphml(nodes: usize, edges: impl IntoIterator<Item = (usize, usize, &'static str)>) -> String {
    let nodes: String = (0..nodes).map(|node| format!("<node id=\"n{node}\"/>")).collect();
    let edge = |(from, to, kind)| {
        format!("<edge source=\"n{from}\" target=\"n{to}\"><data key=\"k\">{kind}</data></edge>")
    };
    format!(
        r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="k" for="edge" attr.name="kind" attr.type="string"/><graph edgedefault="directed">{nodes}{}</graph></graphml>"#,
        edges.into_iter().map(edge).collect::<String>()
    )
}

#[test]
fn the_water_tanks_have_an_order_and_no_loop() {
    let report = validate(vec![file("tanks.xmi", TANKS)]);
    assert_eq!((rules(&report), report.loops.len()), (vec![], 0));
    let order = &report.architectures[0].orders[0].ports;
    let place = |port: &str| order.iter().position(|each| each == port).unwrap();
    let chain = ["WT.T.wl", "WT.wlo", "C.wli", "C.vo", "WT.wtvi", "WT.T.tvi", "WT.T.wout", "WT.D.dwi"];
    assert!(order.len() == 10 && chain.map(place).is_sorted(), "{order:?}");
    assert_eq!(serde_json::to_value(&report).unwrap()["loops"], serde_json::json!([]));
}

#[test]
fn the_variant_has_one_loop_inside_one_component() {
    let project = Project::load(vec![file("tanks.xmi", LOOPING_TANKS)]).unwrap();
    let report = project.validate(&Request::default()).unwrap();
    let [found] = &report.loops[..] else { panic!("{:?}", report.loops) };
    assert_eq!(found.cycle, ["WT.T.win", "WT.T.wout", "WT.D.dwi", "WT.D.dwo"]);
    assert!(found.definite && found.ports == found.cycle);
    assert_eq!(found.delays, [["WT.D.dwo", "WT.T.win"]]);
    assert_eq!(
        (rules(&report), report.verdict()),
        (vec!["algebraic-loop", "flows-merge"], Verdict::Violated)
    );
    assert_eq!(crate::support::check(&project, &Request::default()), report);
}

#[test]
fn a_system_is_chosen_by_its_name_or_its_file() {
    let project =
        Project::load(vec![file("a/plain.xmi", TANKS), file("a/return.xmi", LOOPING_TANKS)]).unwrap();
    let of = |system: &str| project.validate(&Request { system: Some(system.into()), ..Request::default() });
    assert_eq!(rules(&of("WaterTanks::WaterTankSys").unwrap()), [""; 0]);
    assert_eq!(of("return.xmi").unwrap().loops.len(), 1);
    assert!(of("WaterTankSys").unwrap_err().to_string().contains("WaterTanksWithReturn::WaterTankSys"));
    assert!(of("Pump").unwrap_err().to_string().starts_with("no system is called Pump"));
    let both = project.validate(&Request::default()).unwrap();
    assert_eq!((both.architectures.len(), rules(&both)), (2, vec!["algebraic-loop", "flows-merge"]));
}

#[test]
fn a_check_of_a_machine_also_reports_the_architecture_beside_it() {
    let machine = statewalk_sketch::mms("block Lamp { machine { initial -> Off; state Off } }");
    let project = Project::load(vec![file("lamp.json", machine), file("tanks.xmi", LOOPING_TANKS)]).unwrap();
    let check = |system: Option<&str>| {
        let report = crate::support::check(
            &project,
            &Request { system: system.map(Into::into), ..Request::default() },
        );
        (report.results.is_empty(), report.loops.len())
    };
    assert_eq!([None, Some("Lamp"), Some("WaterTankSys")].map(check), [(false, 1), (false, 0), (true, 1)]);
}

#[test]
fn a_long_ring_needs_no_stack() {
    const PORTS: usize = 50_000;
    let ring = graphml(PORTS, (0..PORTS).map(|port| (port, (port + 1) % PORTS, "connection")));
    let small = std::thread::Builder::new().stack_size(256 << 10);
    let report = small.spawn(|| validate(vec![file("ring.graphml", ring)])).unwrap().join().unwrap();
    let found = &report.loops[0];
    assert_eq!(
        (found.cycle.len(), found.cycle_count, found.all_counted, found.delays.len()),
        (PORTS, 1, true, 1)
    );
}

#[test]
fn exported_graphml_has_the_same_loops() {
    let project = Project::load(vec![file(
        "tanks.xmi",
        LOOPING_TANKS.replace("name=\"D\"", "name=\"&lt;D&amp;&quot;\""),
    )])
    .unwrap();
    let text = project.export(&Request::default(), "graphml".parse().unwrap()).unwrap();
    assert_eq!((text.matches("<node ").count(), text.matches("<edge ").count()), (11, 11));
    let (read, own) = (validate(vec![file("g", text)]), project.validate(&Request::default()).unwrap());
    assert_eq!((&read.loops[0].cycle, &read.loops[0].delays), (&own.loops[0].cycle, &own.loops[0].delays));
    assert_eq!(read.loops[0].cycle[2], "WT.<D&\".dwi");
}

#[test]
fn cspm_has_a_channel_for_each_edge_and_a_process_for_each_port() {
    let graph = graphml(3, [(0, 1, "connection"), (0, 2, "declared"), (1, 0, "assumed")]);
    let project = Project::load(vec![file("small.graphml", graph)]).unwrap();
    let text = project.export(&Request::default(), "cspm".parse().unwrap()).unwrap();
    let expected = "-- The port dependencies of small.
        channel e0_n0_n1 channel e1_n0_n2 channel e2_n1_n0 -- assumed
        Edges = {e0_n0_n1, e1_n0_n2, e2_n1_n0}
        P0_n0 = e0_n0_n1 -> P1_n1 [] e1_n0_n2 -> P2_n2
        P1_n1 = e2_n1_n0 -> P0_n0
        P2_n2 = STOP
        Paths = P0_n0 |~| P1_n1 |~| P2_n2
        Limited(n) = if n == 0 then STOP else ([] e : Edges @ e -> Limited(n - 1))
        assert Limited(card(Edges)) [T= Paths";
    assert!(text.split_whitespace().eq(expected.split_whitespace()), "{text}");
}
