//! Diagrams, views of traces and documents, made from real outlines and traces.

mod connections;
mod diagrams;
mod names;
mod traces;

use statewalk_report::{Outline, Request, Trace};
use statewalk_verifier::{File, Project};

const LAMP: &str = r#"
    signal Go, Lit
    interface Command { in Go; out Lit }
    block Lamp {
        attr count: Integer = 0
        port p: Command
        machine {
            initial -> Off
            state Off
            state On entry { send Lit via p }
            Off -> On on Go do "count = count + 1"
            On -> Off after "2 s"
        }
    }
    block Room { port p: Command; part lamp: Lamp; part spare: Lamp; connect p to lamp.p }
    run Room"#;

fn load(name: &str, bytes: impl Into<Vec<u8>>) -> Project {
    Project::load(vec![File { name: name.to_owned(), bytes: bytes.into() }]).unwrap()
}

fn lamp() -> (Outline, Trace) {
    let (project, request) = (load("lamp.json", statewalk_sketch::mms(LAMP)), Request::default());
    let input = project
        .validate(&Request { system: Some("Room".into()), ..request.clone() })
        .unwrap()
        .environment
        .unwrap()
        .inputs;
    let input = input.iter().find(|name| !name.contains("spare")).unwrap();
    (
        project.outline(&request).unwrap(),
        project.simulate(&request, &format!("{input}\nwait 3 s\n{input}")).unwrap(),
    )
}
