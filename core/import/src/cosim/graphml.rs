//! A port dependency graph in GraphML. It is streamed, since such graphs run to many ports.

use std::borrow::Cow;

use quick_xml::XmlVersion;
use quick_xml::errors::Error;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::architecture::*;
use statewalk_model::{Element, Model};

use super::builder::{Builder, DEFINED_TWICE, UNKNOWN_END, element};
use super::library::stem;
use crate::format::base_name;
use crate::store::xmi;
use crate::{Cause, MAX_WIRED_ELEMENTS};

#[derive(Default)]
pub struct Graph {
    /// Nodes are numbered as they are first mentioned.
    numbers: FxHashMap<String, u32>,
    /// How often each is declared.
    declarations: Vec<u32>,
    labels: Vec<(u32, String)>,
    edges: Vec<Edge>,
}

struct Edge {
    ends: [u32; 2],
    /// For an edge inside a component, whether it is assumed.
    dependency: Option<bool>,
}

/// What the text of an element says.
#[derive(Clone, Copy)]
enum Datum {
    Label,
    Kind,
}

#[derive(Default)]
struct Parser {
    graph: Graph,
    keys: FxHashMap<String, Datum>,
    /// Whether the edges of each open graph are directed, unless they say otherwise.
    directed: Vec<bool>,
    node: u32,
    datum: Option<Datum>,
    content: String,
    objection: Option<&'static str>,
}

pub fn parse(text: &str) -> Result<Graph, Cause> {
    let mut parser = Parser::default();
    xmi::events(text, &mut Default::default(), &mut |event| parser.take(event))?;
    match parser.objection {
        Some(objection) => Err(Cause::Unreadable(format!(
            "it has {objection}; a port graph has a node for each port and a directed edge for each dependency"
        ))),
        None => Ok(parser.graph),
    }
}

/// The values of these attributes.
fn values<'t, const N: usize>(
    tag: &'t BytesStart,
    keys: [&str; N],
) -> Result<[Option<Cow<'t, str>>; N], Error> {
    let mut values = [const { None }; N];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        if let Some(position) = keys.iter().position(|&key| key == attribute.key.into_inner()) {
            values[position] = Some(attribute.normalized_value(XmlVersion::Implicit1_0)?);
        }
    }
    Ok(values)
}

impl Parser {
    fn take(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Start(tag) => self.start(&tag)?,
            Event::End(tag) => {
                let content = self.content.trim();
                match (self.datum.take(), self.graph.edges.last_mut()) {
                    (Some(Datum::Label), _) if !content.is_empty() => {
                        self.graph.labels.push((self.node, content.to_owned()));
                    }
                    (Some(Datum::Kind), Some(edge)) if matches!(content, "declared" | "assumed") => {
                        edge.dependency = Some(content == "assumed");
                    }
                    (None, _) if tag.name().into_inner().ends_with("graph") => _ = self.directed.pop(),
                    _ => {}
                }
                self.content.clear();
            }
            text if self.datum.is_some() => xmi::push_text(&mut self.content, &text)?,
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tag: &BytesStart) -> Result<(), Error> {
        match tag.local_name().into_inner() {
            "node" => match values(tag, ["id"])? {
                [Some(id)] => {
                    self.node = self.graph.number(&id);
                    self.graph.declarations[self.node as usize] += 1;
                }
                [None] => self.objection = Some("a node with no id"),
            },
            "edge" => match values(tag, ["source", "target", "directed", "sourceport", "targetport"])? {
                [Some(source), Some(target), directed, None, None] => {
                    let is_directed = directed.map(|flag| super::fmu::is_true(Some(&flag)));
                    if is_directed.or(self.directed.last().copied()) == Some(false) {
                        self.objection = Some("undirected edges");
                    }
                    let ends = [source, target].map(|id| self.graph.number(&id));
                    self.graph.edges.push(Edge { ends, dependency: None });
                }
                _ => self.objection = Some("an edge that does not join two whole nodes"),
            },
            "data" => {
                self.datum = values(tag, ["key"])?[0].as_deref().and_then(|key| self.keys.get(key).copied())
            }
            // As yEd writes a label.
            "NodeLabel" => self.datum = Some(Datum::Label),
            "key" => {
                let [id, domain, name] =
                    values(tag, ["id", "for", "attr.name"])?.map(Option::unwrap_or_default);
                match (&*domain, name.to_lowercase().as_str()) {
                    ("node", "label" | "name" | "vertex label") => self.keys.insert(id.into(), Datum::Label),
                    ("edge", "kind") => self.keys.insert(id.into(), Datum::Kind),
                    _ => None,
                };
            }
            "graph" => self.directed.push(values(tag, ["edgedefault"])?[0].as_deref() != Some("undirected")),
            "hyperedge" => self.objection = Some("hyperedges"),
            _ => {}
        }
        Ok(())
    }
}

impl Graph {
    fn number(&mut self, id: &str) -> u32 {
        if let Some(&known) = self.numbers.get(id) {
            return known;
        }
        let number = self.declarations.len() as u32;
        self.declarations.push(0);
        self.numbers.insert(id.to_owned(), number);
        number
    }

    /// Ports go by their labels if each has its own, and else by their ids.
    pub fn read(self, file: &str, model: &mut Model) -> Result<(), Cause> {
        let count = self.declarations.len();
        if count + self.edges.len() > MAX_WIRED_ELEMENTS {
            return Err(Cause::TooMany { what: "nodes and edges", limit: MAX_WIRED_ELEMENTS });
        }
        let mut names = vec![String::new(); count];
        self.numbers.into_iter().for_each(|(id, number)| names[number as usize] = id);
        let distinct: FxHashSet<&str> = self.labels.iter().map(|label| label.1.as_str()).collect();
        let is_each_once =
            self.labels.len() == count && self.labels.windows(2).all(|two| two[0].0 != two[1].0);
        if is_each_once && distinct.len() == count {
            self.labels.into_iter().for_each(|(number, label)| names[number as usize] = label);
        }

        let system = element(model, stem(base_name(file)), "system", None, "");
        let mut builder = Builder::new(model, system, file, Notation::Graph);
        let component = builder.built.root();
        for (name, declarations) in names.into_iter().zip(self.declarations) {
            let finding = match declarations {
                0 => Some((UNKNOWN_END, format!("An edge ends at {name}, which is not declared as a node."))),
                1 => None,
                _ => Some((DEFINED_TWICE, format!("{declarations} nodes have the id {name}."))),
            };
            let port = Element { name, kind: "port", owner: Some(system), source_id: String::new() };
            let element = builder.model.elements.alloc(port);
            finding.into_iter().for_each(|(rule, message)| builder.report(rule, element, message));
            let (causality, quantity) = (Causality::Either, Quantity::default());
            builder.terminal(Terminal { element, component, causality, quantity })?;
        }
        for Edge { ends, dependency } in self.edges {
            let [source, target] = ends.map(|number| TerminalId::from_raw(number.into()));
            match dependency {
                Some(is_assumed) => builder.depend(&[source], target, Phase::Step, is_assumed)?,
                None => builder.built.connections.push(Connection::new(system, component, source, target)),
            }
        }
        builder.finish();
        Ok(())
    }
}
