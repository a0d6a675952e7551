use std::path::Path;
use std::rc::Rc;

use statewalk::WasmtimeHost;
use statewalk_report::{CheckResult, Report, Request};
use statewalk_verifier::{File, Project, Refusal};

pub fn sketch(text: &str) -> Project {
    let file = File { name: "model.json".to_owned(), bytes: statewalk_sketch::mms(text).into_bytes() };
    Project::load(vec![file]).unwrap()
}

pub fn load(paths: &[&Path]) -> Project {
    let read = |path: &&Path| File {
        name: path.file_name().unwrap().to_string_lossy().into(),
        bytes: std::fs::read(path).unwrap(),
    };
    Project::load(paths.iter().map(read).collect()).unwrap()
}

pub fn try_check(project: &Project, request: &Request) -> Result<Report, Refusal> {
    let mut check = project.check(request, Rc::new(WasmtimeHost::default()))?;
    while !check.advance() {}
    Ok(check.report())
}

pub fn check(project: &Project, request: &Request) -> Report {
    try_check(project, request).unwrap()
}

pub fn asking(properties: &[&str]) -> Request {
    Request {
        properties: properties.iter().map(|&property| property.to_owned()).collect(),
        ..Request::default()
    }
}

pub fn built_in<'a>(report: &'a Report, check: &str) -> &'a CheckResult {
    report
        .results
        .iter()
        .find(|result| result.check.as_deref() == Some(check))
        .unwrap_or_else(|| panic!("no {check}"))
}

/// The first `count` seeds, or those of `STATEWALK_SEEDS=FROM..TO`.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("STATEWALK_SEEDS") else { return 0..count };
    let (from, to) = range.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}
