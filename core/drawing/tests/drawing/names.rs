//! Names that look like markup or formulas stay text everywhere.

use quick_xml::events::Event;
use statewalk_drawing::{FileDigest, Format, Placement, Run, draw, export, html_report, junit, views};
use statewalk_report::{Highlights, Outline, Report, Trace};

use crate::lamp;

const NAME: &str = "=cmd()<script>\"'\n@enduml\n]]>;%%{&#x **b**";

/// The lamp, with the name in place of those of its parts, states, signals and values.
fn run() -> (Outline, Trace, Report) {
    let (outline, trace) = lamp();
    let mut trace = serde_json::to_value(trace).unwrap();
    trace["conclusion"] = serde_json::json!(["Lit"]);
    let report = serde_json::json!({
        "system": "Lit",
        "environment": {"description": "Lit", "inputs": ["Lit"], "decisions": ["Lit"]},
        "diagnostics": [{"rule": "Lit", "severity": "error", "message": "Lit", "element": "Lit", "elementId": "Lit", "fix": "Lit"}],
        "results": [{
            "name": "Lit", "verdict": "violated", "reason": "Lit", "semantics": "uml", "engine": "Lit", "states": 1, "memoryBytes": 1, "seconds": 0.0,
            "findings": [{"severity": "error", "message": "Lit", "element": "Lit", "consequences": ["Lit"], "accepted": "Lit", "trace": trace}],
        }],
    });
    let name = serde_json::to_string(NAME).unwrap();
    let mut all = serde_json::to_string(&(outline, trace, report)).unwrap();
    for word in ["lamp", "Lit", "Go", "Off", "count", "Room"] {
        all = all.replace(word, &format!("{}{}", &name[1..name.len() - 1], word.len()));
    }
    serde_json::from_str(&all).unwrap()
}

#[track_caller]
fn assert_inert_markup(text: &str) {
    assert!(text.contains("&lt;script&gt;") && !text.contains("<script") && !text.contains("]]>"));
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        match reader.read_event().unwrap() {
            Event::Eof => return,
            Event::Start(tag) | Event::Empty(tag) => {
                assert!(tag.attributes().all(|attribute| attribute.is_ok()))
            }
            _ => {}
        }
    }
}

#[test]
fn in_diagrams() {
    let (outline, trace, _) = run();
    for listed in views(&outline) {
        assert_inert_markup(
            &draw(&outline, listed.view, Placement::Saved).unwrap().document(&Highlights::default()),
        );
    }
    for format in [Format::Svg, Format::TimingSvg, Format::Xmi] {
        assert_inert_markup(&export(&trace, Some(&outline), format));
    }
}

#[test]
fn in_reports() {
    let (outline, _, report) = run();
    assert_inert_markup(&junit(&report));
    let mut run = Run {
        files: vec![FileDigest::of(NAME, b"abc")],
        report,
        outline: Some(outline),
        date: Some(NAME.into()),
        ..Run::default()
    };
    run.request.set.push(NAME.into());
    let html = html_report(&run);
    assert_inert_markup(&html[html.find("<body>").unwrap()..html.find("</html>").unwrap()]);
    assert!(!html.contains("<script") && !html.contains("src=") && !html.contains("url("));
    assert!(html.contains("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"));
}

#[test]
fn in_plant_uml_and_mermaid() {
    let (_, trace, _) = run();
    let (plant_uml, mermaid) =
        (export(&trace, None, Format::PlantUml), export(&trace, None, Format::Mermaid));
    assert!(plant_uml.contains("<U+003C>script") && mermaid.contains("#60;script#62;"));
    assert_eq!(
        (plant_uml.matches("@enduml").count(), plant_uml.matches('"').count()),
        (1, 2 * trace.lifelines.len())
    );
    for text in [plant_uml, mermaid] {
        assert!(
            ["<script", "]]", "**", "%", "&", "\n="].iter().all(|markup| !text.contains(markup)),
            "{text}"
        );
    }
}

#[test]
fn in_csv() {
    let (_, trace, _) = run();
    let text = export(&trace, None, Format::Csv);
    let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    let rows: Vec<csv::StringRecord> = reader.records().map(Result::unwrap).collect();
    assert_eq!(rows.len(), trace.steps.len() + 1);
    assert!(
        rows[0][3].starts_with("'=cmd()<script>\"'")
            && rows.iter().flatten().all(|cell| !cell.starts_with('='))
    );
}
