//! The same model saved in other ways, and files that are refused.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use statewalk_import::{Cause, Position, import, is_model};

use crate::{SPACECRAFT, block, file, properties, refusal, rules, xmi};

fn dump(bytes: impl Into<Vec<u8>>) -> String {
    format!("{:?}", import(vec![file("model", bytes)]).unwrap())
}

fn archive(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn both_examples_state_the_papers_property() {
    for text in [SPACECRAFT, include_str!("../../../../static/examples/spacecraft-fixed.json")] {
        let model = import(vec![file("spacecraft.json", text)]).unwrap();
        let property = "never spacecraft.Transmitting && spacecraft.battery < 80 && station.Receiving && station.packets >= 20";
        assert_eq!((properties(&model), rules(&model)), (vec![property], vec![]));
        assert_eq!(model.name(model.blocks[model.targets[0]].element), "Mission");
    }
}

#[test]
fn every_envelope_of_json_gives_the_same_model() {
    let envelope: Value = serde_json::from_str(SPACECRAFT).unwrap();
    let elements = envelope["elements"].as_array().unwrap();
    let lines: Vec<_> = elements.iter().rev().map(Value::to_string).collect();
    let forms = [
        json!(elements).to_string().into_bytes(),
        lines.join("\r\n").into_bytes(),
        json!({"commitId": "c", "elements": elements, "contextElements": elements[..9], "rejected": [{"code": 404}]}).to_string().into_bytes(),
        format!("\u{feff}\n{envelope:#}").into_bytes(),
        utf16(SPACECRAFT),
        archive(&[("diagrams/1.svg", "<svg/>"), ("project.mdkmodel", SPACECRAFT)]),
    ];
    for (index, form) in forms.into_iter().enumerate() {
        assert!(dump(form) == dump(SPACECRAFT), "form {index}");
    }
    let pages = elements.chunks(50).map(|page| file("page.json", json!({"elements": page}).to_string()));
    assert!(format!("{:?}", import(pages.collect()).unwrap()) == dump(SPACECRAFT));
}

#[test]
fn every_container_and_encoding_of_xmi_gives_the_same_model() {
    let text = xmi("<packagedElement xmi:type='uml:Class' xmi:id='c' name='Caf\u{e9} &amp; bar'/>", "");
    let latin = text.replace("UTF-8", "ISO-8859-1").chars().map(|each| each as u8).collect::<Vec<_>>();
    let forms = [
        latin,
        utf16(&text.replace("UTF-8", "UTF-16")),
        text.replace('\u{e9}', "&#233;").into_bytes(),
        archive(&[("old/Project.mdxml", &text)]),
        archive(&[("BINARY-1", "?"), ("com.nomagic.magicdraw.uml_model.shared_model", &text)]),
    ];
    assert!(dump(text.as_str()).contains("Caf\u{e9} & bar"));
    forms.into_iter().for_each(|form| assert_eq!(dump(form), dump(text.as_str())));
}

#[test]
fn a_refusal_names_the_cause() {
    assert_eq!(refusal("a.json", " \n"), Cause::Empty);
    assert_eq!(refusal("a.json", "{\"elements\": []}"), Cause::NoElements);
    assert_eq!(
        refusal("a.json", "{\"elements\": [\n{\"id"),
        Cause::Truncated(Position { line: 2, column: 5 })
    );
    assert_eq!(refusal("a.json", b"{\"elements\": [{\"id\": \"\xe9\"}]}"), Cause::Encoding("UTF-8"));
    assert!(matches!(refusal("a.json", "{\"elements\": [{]}"), Cause::Malformed { format: "JSON", .. }));
    assert!(matches!(
        refusal("a.xml", xmi("<a></b>", "")),
        Cause::Malformed { at: Position { line: 3, .. }, .. }
    ));
    assert_eq!(refusal("a.gcd", "package a\ninterface I {}"), Cause::GammaText);
    assert_eq!(refusal("a.zip", archive(&[("a.xml", "<packet><data/></packet>")])), Cause::Mtip);
    assert!(matches!(refusal("a.mdzip", &archive(&[("a.mdxml", SPACECRAFT)])[..99]), Cause::Archive(_)));
    for foreign in [&b"{\"name\": 1}"[..], b"<svg/>", b"notes", b"\x89PNG\0", &archive(&[("a.txt", "a")])] {
        assert!(matches!(refusal("a", foreign), Cause::Foreign(_)));
        assert!(!is_model(&file("a", foreign)));
    }
}

#[test]
fn a_file_cut_anywhere_is_refused_as_truncated() {
    let text = xmi("<!-- a --><x xmi:id='a' name='&lt;'><body>a &amp; b<![CDATA[c]]></body></x>", "");
    for (text, step) in [(text.as_str(), 1), (SPACECRAFT.trim_end(), 97)] {
        for end in (1..text.len()).step_by(step) {
            assert!(matches!(refusal("a", &text[..end]), Cause::Truncated(_)), "{}", &text[..end]);
        }
    }
}

#[test]
fn nesting_is_limited_and_owners_may_not_form_a_cycle() {
    let states = |levels: usize| {
        let open =
            |level| format!("<region xmi:id='r{level}'><subvertex xmi:type='uml:State' xmi:id='s{level}'>");
        let (open, close) =
            ((0..levels).map(open).collect::<String>(), "</subvertex></region>".repeat(levels));
        xmi(
            &format!(
                "<packagedElement xmi:type='uml:StateMachine' xmi:id='m'>{open}{close}</packagedElement>"
            ),
            "",
        )
    };
    assert_eq!(import(vec![file("a", states(64))]).unwrap().vertices.len(), 64);
    assert_eq!(refusal("a", states(65)), Cause::TooDeep { what: "states", limit: 64 });
    assert!(matches!(refusal("a", states(50_000)), Cause::TooDeep { .. }));
    assert!(matches!(refusal("a", format!("{{\"elements\": {}", "[".repeat(50_000))), Cause::TooDeep { .. }));

    let chain = |owner: fn(usize) -> usize| {
        let element = |index: usize| json!({"id": index.to_string(), "type": "Class", "ownerId": owner(index).to_string()});
        json!((0..1000).map(element).collect::<Vec<_>>()).to_string()
    };
    assert!(matches!(refusal("a", chain(|index| index + 1)), Cause::TooDeep { what: "elements", .. }));
    assert!(matches!(refusal("a", chain(|index| index ^ 1)), Cause::CyclicOwners(_)));
}

#[test]
fn a_repeated_id_is_reported() {
    let twice = xmi(
        "<packagedElement xmi:type='uml:Class' xmi:id='c' name='A'/><packagedElement xmi:type='uml:Class' xmi:id='c' name='B'/>",
        "",
    );
    let class = |name| json!({"id": "c", "type": "Class", "ownerId": "p", "name": name});
    for text in [twice, json!([class("A"), class("B")]).to_string()] {
        assert_eq!(rules(&import(vec![file("a", text)]).unwrap()), ["duplicate-id"]);
    }
}

#[test]
fn an_export_that_lacks_an_owned_element_leaves_its_owner_unknown() {
    let without = |id: &str| {
        SPACECRAFT.lines().filter(|line| !line.contains(&format!("{{\"id\": \"{id}\", "))).collect::<String>()
    };
    let model = import(vec![file("a", without("Mission.uplink"))]).unwrap();
    assert!(block(&model, "Mission").unknown.is_some());
    for id in ["gs.main.t2", "gs.main.t2.trigger", "gs.Idle"] {
        let model = import(vec![file("a", without(id))]).unwrap();
        let behavior = &model.behaviors[block(&model, "GroundStation").behavior.unwrap()];
        assert!(matches!(behavior.body, statewalk_model::Body::Unknown(_)), "{id}");
        assert_eq!(rules(&model), ["missing-reference"]);
    }
}

#[test]
fn a_member_of_an_unknown_kind_is_not_dropped_in_silence() {
    let model = import(vec![file("a", SPACECRAFT.replace("\"Transition\"", "\"Hop\""))]).unwrap();
    assert_eq!(rules(&model), ["unsupported-element"; 2]);
    assert_eq!(model.machine_of(model.parts.values().next().unwrap().block.unwrap()), None);
}

#[test]
fn an_integer_may_be_written_with_a_point() {
    let model = import(vec![file("a", SPACECRAFT.replace("\"value\": 25", "\"value\": 25.0"))]).unwrap();
    let data = model.attributes.values().find(|each| model.name(each.element) == "data").unwrap();
    assert_eq!(data.default.as_ref().unwrap().parsed, Ok(statewalk_model::Expr::Int(25)));
}

#[test]
fn rewired_references_never_panic() {
    let mut random = fastrand::Rng::with_seed(7);
    let envelope: Value = serde_json::from_str(SPACECRAFT).unwrap();
    let mut loaded = 0;
    for _ in 0..400 {
        let mut elements = envelope["elements"].as_array().unwrap().clone();
        for _ in 0..12 {
            let other = elements[random.usize(..elements.len())].clone();
            let index = random.usize(..elements.len());
            let (key, value) = random.choice(elements[index].as_object_mut().unwrap().iter_mut()).unwrap();
            *value = other[if key == "type" { "type" } else { "id" }].clone();
        }
        loaded += usize::from(import(vec![file("a", json!(elements).to_string())]).is_ok());
    }
    assert!(loaded > 300, "{loaded}");
}
