//! Seeded random drawings, most of them ill-formed. Each must get verdicts, and the same ones from
//! every way of searching. `STATEWALK_SEEDS=FROM..TO` runs others.

use fastrand::Rng;
use statewalk_report::{Request, Semantics, Verdict};

use crate::support::{asking, check, seeds, sketch};

const PSEUDOSTATES: &[&str] =
    &["final", "choice", "junction", "fork", "join", "history", "deephistory", "terminate"];
const TRIGGERS: &[&str] =
    &["on A", "on A", "on B", "on B", "", "after \"2 s\"", "after \"3 s\"", "when \"x == 1\"", "any"];
const GUARDS: &[&str] = &["", "", "", "if \"x == 0\"", "if \"x > y\"", "else", "if \"asked()\""];
const SCRIPTS: &[&str] =
    &["\"x = (x + 1) % 3\"", "\"y = x\"", "\"x = 2 - y\"", "\"z = 1 - z\"", "\"y = 2 % x\""];

struct Drawing {
    random: Rng,
    states: Vec<String>,
    vertices: Vec<String>,
}

impl Drawing {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        self.random.choice(options).unwrap()
    }

    fn vertex(&mut self) -> String {
        self.vertices.push(format!("v{}", self.vertices.len()));
        self.vertices.last().unwrap().clone()
    }

    fn behavior(&mut self, keyword: &str, lasts: bool) -> String {
        match self.random.u8(..if lasts { 3 } else { 12 }) {
            0 => format!(" {keyword} {{ {} }}", self.activity(lasts)),
            1 | 2 if !lasts => format!(" {keyword} {}", self.pick(SCRIPTS)),
            3 => format!(" {keyword} {{ send B }}"),
            _ => String::new(),
        }
    }

    fn activity(&mut self, lasts: bool) -> String {
        let count = self.random.usize(2..6);
        let mut text = String::new();
        for node in 0..count {
            text += &match self.random.u8(..10) {
                0 if lasts => format!("n{node}: accept A; "),
                1 if lasts => format!("n{node}: action {} takes \"1 s\" to \"2 s\"; ", self.pick(SCRIPTS)),
                0..5 => format!("n{node}: action {}; ", self.pick(SCRIPTS)),
                _ => format!(
                    "{} n{node}; ",
                    self.pick(&["fork", "join", "merge", "merge", "decision", "final"])
                ),
            };
            text += &if node == 0 {
                "initial -> n0; ".to_owned()
            } else {
                format!("n{} -> n{node}; ", self.random.usize(..node))
            };
        }
        for _ in 0..self.random.usize(..3) {
            text += &format!(
                "n{} -> n{} {}; ",
                self.random.usize(..count),
                self.random.usize(..count),
                self.pick(GUARDS)
            );
        }
        text
    }

    fn region(&mut self, depth: u32) -> String {
        let first = self.vertices.len();
        let mut text = String::new();
        for _ in 0..self.random.usize(1..3) {
            let state = self.vertex();
            self.states.push(state.clone());
            let lasting = if self.random.u8(..3) == 0 { self.behavior("do", true) } else { String::new() };
            text += &format!(
                "state {state}{}{}{lasting}",
                self.behavior("entry", false),
                self.behavior("exit", false)
            );
            text += if self.random.u8(..12) == 0 { " defer B" } else { "" };
            if depth < 2 && self.random.u8(..3) == 0 {
                let regions: String = (0..self.random.usize(1..3))
                    .map(|_| format!("region {{ {} }}\n", self.region(depth + 1)))
                    .collect();
                let point = if self.random.bool() {
                    format!("{} {}", self.pick(&["entrypoint", "exitpoint"]), self.vertex())
                } else {
                    String::new()
                };
                text += &format!(" {{\n{regions}{point} }}");
            }
            text += "\n";
        }
        if self.random.bool() {
            text += &format!("{} {}\n", self.pick(PSEUDOSTATES), self.vertex());
        }
        let start =
            if self.random.u8(..5) == 0 { self.random.usize(first..self.vertices.len()) } else { first };
        text + &format!("initial -> v{start}\n")
    }

    fn model(&mut self) -> String {
        let mut machine = self.region(0);
        for source in self.vertices.clone().into_iter().flat_map(|vertex| [vertex.clone(), vertex]) {
            let trigger = if self.states.contains(&source) { self.pick(TRIGGERS) } else { "" };
            let target = self.random.choice(&self.vertices).unwrap().clone();
            let kind = self.pick(&["", "", "", "local"]);
            let line = format!(
                "{source} -> {target} {trigger} {} {kind}{}\n",
                self.pick(GUARDS),
                self.behavior("do", false)
            );
            machine += if self.random.u8(..4) == 0 { "" } else { &line };
        }
        format!(
            "signal A, B\nblock M {{ attr x: Integer = 0; attr y: Integer = 0; attr z: Integer = 0\nmachine {{\n{machine} }} }}"
        )
    }
}

#[test]
fn every_way_of_searching_gives_the_same_verdicts() {
    let mut decided = 0;
    let seeds = seeds(40);
    for seed in seeds.clone() {
        let mut drawing = Drawing { random: Rng::with_seed(seed), states: Vec::new(), vertices: Vec::new() };
        let model = drawing.model();
        let project = sketch(&model);
        let properties: Vec<String> =
            drawing.states.iter().map(|state| format!("reachable {state} && x == 1")).collect();
        let semantics = if seed % 4 == 0 { Semantics::Lockstep } else { Semantics::Uml };
        let plain = Request {
            semantics: Some(semantics),
            memory_limit_megabytes: Some(4),
            properties,
            ..asking(&[])
        };
        let requests = [
            Request { no_reduce: true, ..plain.clone() },
            Request { digitise: true, ..plain.clone() },
            plain.clone(),
        ];
        let reports = requests.map(|request| check(&project, &request).results);
        let built_in = check(&project, &Request { properties: Vec::new(), ..plain }).results;
        for result in reports.iter().flatten().chain(&built_in) {
            assert!(
                !result.reason.contains("search failed") || result.reason.contains("can go more than"),
                "seed {seed}: {}: {}\n{model}",
                result.name,
                result.reason
            );
        }
        for index in 0..drawing.states.len() {
            let verdicts = reports.each_ref().map(|results| results[index].verdict);
            assert!(
                !(verdicts.contains(&Verdict::Holds) && verdicts.contains(&Verdict::Violated)),
                "seed {seed}: {index} {verdicts:?}\n{model}"
            );
            decided += u64::from(!verdicts.contains(&Verdict::Unknown));
        }
    }
    assert!(decided > seeds.count() as u64, "only {decided} were decided");
}
