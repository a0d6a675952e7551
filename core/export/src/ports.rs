//! A port dependency graph as GraphML, and as the refinement check of Amálio et al.

use quick_xml::escape::escape;
use rustc_hash::FxHashSet;
use statewalk_graph::{EdgeKind, PortGraph};

use crate::names::sanitise;

/// A node's id is its port's name, with a number after it if an earlier port has that name too.
pub fn graphml(system: &str, graph: &PortGraph, names: &[String]) -> String {
    let plain = |name: &str| {
        escape(name.replace(|each: char| each.is_control() || each > '\u{fffd}' && each < '\u{10000}', " "))
            .into_owned()
    };
    let mut text = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key id="kind" for="edge" attr.name="kind" attr.type="string"/>
  <graph id="{}" edgedefault="directed">
"#,
        plain(system)
    );
    let mut taken = FxHashSet::default();
    let mut ids = Vec::new();
    for (port, name) in names.iter().enumerate() {
        let mut id = plain(name);
        while !taken.insert(id.clone()) {
            id += &format!("_{port}");
        }
        text += &format!("    <node id=\"{id}\"/>\n");
        ids.push(id);
    }
    for edge in &graph.edges {
        let kind = match edge.kind {
            EdgeKind::Connection => "connection",
            EdgeKind::Declared => "declared",
            EdgeKind::Assumed => "assumed",
        };
        let (source, target) = (&ids[edge.from as usize], &ids[edge.to as usize]);
        text += &format!(
            "    <edge source=\"{source}\" target=\"{target}\"><data key=\"kind\">{kind}</data></edge>\n"
        );
    }
    text + "  </graph>\n</graphml>\n"
}

/// A channel for each edge and a process for each port. Only a cycle gives a trace that is longer
/// than the number of edges, so the assertion holds exactly if there is no loop.
pub fn cspm(system: &str, graph: &PortGraph, names: &[String]) -> String {
    let words: Vec<String> = names.iter().map(|name| sanitise(name)).collect();
    let process = |port: usize| format!("P{port}_{}", words[port]);
    let mut text = format!("-- The port dependencies of {}.\n\n", sanitise(system));
    let mut channels = Vec::new();
    let mut choices = vec![Vec::new(); graph.ports];
    for (number, edge) in graph.edges.iter().enumerate() {
        let (from, to) = (edge.from as usize, edge.to as usize);
        let channel = format!("e{number}_{}_{}", words[from], words[to]);
        let remark = if edge.kind == EdgeKind::Assumed { " -- assumed" } else { "" };
        text += &format!("channel {channel}{remark}\n");
        choices[from].push(format!("{channel} -> {}", process(to)));
        channels.push(channel);
    }
    text += &format!("\nEdges = {{{}}}\n\n", channels.join(",\n  "));
    let choice = |operands: &[String], operator| {
        if operands.is_empty() { "STOP".to_owned() } else { operands.join(operator) }
    };
    for (port, operands) in choices.iter().enumerate() {
        text += &format!("{} = {}\n", process(port), choice(operands, " [] "));
    }
    let processes: Vec<String> = (0..graph.ports).map(process).collect();
    text + &format!(
        "
Paths = {}

Limited(n) = if n == 0 then STOP else ([] e : Edges @ e -> Limited(n - 1))

assert Limited(card(Edges)) [T= Paths
",
        choice(&processes, " |~|\n  ")
    )
}
