//! The forms in which systems and FMUs come.

use std::io::{Cursor, Write};

use serde_json::json;
use statewalk_report::Report;
use statewalk_report::architecture::Phase::{self, Initialisation, Step};
use statewalk_verifier::{File, Project};

use super::{TANKS, file, graphml, rules, validate};

/// One FMU, `m`, whose output `y` is fed back to its input `u`. The connection is written backwards.
const FEEDBACK: &str = r#"<ssd:SystemStructureDescription name="S"><ssd:System name="S">
  <ssd:Elements><ssd:Component name="a" source="resources/my%20m.fmu"><ssd:Connectors>
    <ssd:Connector name="u" kind="input"/><ssd:Connector name="y" kind="output"/>
  </ssd:Connectors></ssd:Component></ssd:Elements>
  <ssd:Connections><ssd:Connection startElement="a" startConnector="u" endElement="a" endConnector="y"/></ssd:Connections>
</ssd:System></ssd:SystemStructureDescription>"#;

/// The variables are `v`, `u` and `y`. In FMI 2 and 3, `u` has the value reference 1 and `v` has 2.
fn fmu(version: u8, output: &str, structure: &str) -> String {
    let variable = |name: &str, reference: u8, causality: &str, more: &str| match version {
        1 => {
            format!(r#"<ScalarVariable name="{name}" causality="{causality}"><Real/>{more}</ScalarVariable>"#)
        }
        2 => format!(
            r#"<ScalarVariable name="{name}" valueReference="{reference}" causality="{causality}" {more}><Real/></ScalarVariable>"#
        ),
        _ => {
            format!(r#"<Float64 name="{name}" valueReference="{reference}" causality="{causality}" {more}/>"#)
        }
    };
    let variables =
        [variable("v", 2, "input", ""), variable("u", 1, "input", ""), variable("y", 0, "output", output)];
    format!(
        r#"<fmiModelDescription fmiVersion="{version}.0" modelName="my m"><ModelVariables>{}</ModelVariables><ModelStructure>{structure}</ModelStructure></fmiModelDescription>"#,
        variables.concat()
    )
}

fn zip(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn loops(report: &Report) -> Vec<(Phase, bool)> {
    report.loops.iter().map(|each| (each.phase, each.definite)).collect()
}

fn refusal(files: Vec<File>) -> String {
    Project::load(files).err().expect("a refusal").to_string()
}

#[test]
fn each_version_of_fmi_lists_dependencies_in_its_own_way() {
    let exact = r#"initial="exact""#;
    let second = |list: &str| format!(r#"<Outputs><Unknown index="3" {list}/></Outputs>"#);
    let third = |list: &str| format!(r#"<Output valueReference="0" {list}/>"#);
    let cases: [(String, &[(Phase, bool)]); 12] = [
        (
            fmu(1, "<DirectDependency><Name>u</Name></DirectDependency>", ""),
            &[(Step, true), (Initialisation, true)],
        ),
        (fmu(1, "<DirectDependency><Name>v</Name></DirectDependency>", ""), &[]),
        (fmu(1, "<DirectDependency/>", ""), &[]),
        (fmu(1, "", ""), &[(Step, false), (Initialisation, false)]),
        (fmu(2, exact, &second(r#"dependencies="2""#)), &[(Step, true)]),
        (fmu(2, exact, &second(r#"dependencies="1""#)), &[]),
        (fmu(2, exact, &second(r#"dependencies="""#)), &[]),
        (fmu(2, exact, &second("")), &[(Step, false)]),
        (fmu(2, "", &second(r#"dependencies="""#)), &[(Initialisation, false)]),
        (fmu(3, exact, &third(r#"dependencies="1""#)), &[(Step, true)]),
        (fmu(3, exact, &third(r#"dependencies="2""#)), &[]),
        (
            fmu(
                3,
                "",
                r#"<Output valueReference="0" dependencies=""/><InitialUnknown valueReference="0" dependencies="2 1"/>"#,
            ),
            &[(Initialisation, true)],
        ),
    ];
    for (description, expected) in cases {
        let report =
            validate(vec![file("s.ssd", FEEDBACK), file("modelDescription.xml", description.as_str())]);
        assert_eq!(
            (loops(&report), report.diagnostics.len()),
            (expected.to_vec(), expected.len().min(1)),
            "{description}"
        );
    }
}

#[test]
fn each_package_uses_its_own_fmus_and_reads_only_their_descriptions() {
    let package = |output: &str| {
        let description = fmu(1, output, "");
        let packed = zip(&[
            ("resources/tanks.xmi", TANKS.as_bytes()),
            ("modelDescription.xml", description.as_bytes()),
        ]);
        zip(&[("SystemStructure.ssd", FEEDBACK.as_bytes()), ("resources/my m.fmu", &packed)])
    };
    let (open, closed) =
        (package("<DirectDependency/>"), package("<DirectDependency><Name>u</Name></DirectDependency>"));
    let zipped = zip(&[("open.ssp", &open), ("closed.ssp", &closed)]);
    for files in [vec![file("open.ssp", open), file("closed.ssp", closed)], vec![file("both.zip", zipped)]] {
        let report = validate(files);
        assert_eq!((report.architectures.len(), rules(&report)), (2, vec!["algebraic-loop"]));
        assert!(
            report.loops[0].system.ends_with("closed.ssp/SystemStructure.ssd::S"),
            "{}",
            report.loops[0].system
        );
    }
}

#[test]
fn a_missing_fmu_is_named_and_the_rest_is_checked() {
    let multi_model =
        r#"{"connections": {"{a.b}.i.out.y": ["{a.b}.i.in.u"]}, "fmus": {"{a.b}": "C:\\x\\my m.fmu"}}"#;
    for (system, output) in [(FEEDBACK, "a.y"), (multi_model, "{a.b}.i.out.y")] {
        let report = validate(vec![file("system", system)]);
        assert_eq!(rules(&report), ["fmu-missing", "possible-algebraic-loop"]);
        assert!(
            report.diagnostics[0].message.starts_with("my m.fmu is not among"),
            "{}",
            report.diagnostics[0].message
        );
        assert_eq!(report.loops[0].undeclared, [output]);
    }
}

#[test]
fn a_multi_model_loses_neither_a_repeated_key_nor_an_unconnected_fmu() {
    let multi_model = r#"{"fmus": {"{m}": "m.fmu", "{view}": "view.fmu"},
        "connections": {"{m}.a.y": ["{m}.a.u"], "{m}.a.y": ["{m}.b.u"]}}"#;
    let report = validate(vec![file("mm.json", multi_model), file("m.xml", fmu(3, "", ""))]);
    assert_eq!(rules(&report), ["fmu-missing", "possible-algebraic-loop"]);
    assert_eq!(report.architectures[0].connections, 2);
}

#[test]
fn a_model_may_be_split_over_files() {
    let (start, end) = (
        TANKS.find("<packagedElement").unwrap(),
        TANKS.find("<packagedElement xmi:type=\"uml:Class").unwrap(),
    );
    let types = format!(
        "{}{}</uml:Model></xmi:XMI>",
        TANKS[..start].replace("\"model\"", "\"types\""),
        &TANKS[start..end]
    );
    let blocks =
        [&TANKS[..start], &TANKS[end..]].concat().replace("type=\"Height", "type=\"types.xmi#Height");
    let report = validate(vec![file("types.xmi", types), file("blocks.xmi", blocks.as_str())]);
    assert_eq!(report, validate(vec![file("tanks.xmi", TANKS)]));
    let alone = validate(vec![file("blocks.xmi", blocks)]);
    assert!(
        !alone.diagnostics.is_empty() && rules(&alone).iter().all(|&rule| rule == "unresolved-reference")
    );
}

#[test]
fn a_type_is_followed_through_a_system_that_another_file_describes() {
    let outer = r#"<SystemStructureDescription><System name="Outer">
      <Elements><Component name="a" source="text.fmu"/><Component name="inner" source="inner.ssd"/></Elements>
      <Connections><Connection startElement="a" startConnector="y" endElement="inner" endConnector="in"/></Connections>
    </System></SystemStructureDescription>"#;
    let inner = r#"<SystemStructureDescription><System name="Inner">
      <Connectors><Connector name="in" kind="input"/></Connectors><Elements><Component name="b" source="real.fmu"/></Elements>
      <Connections><Connection startConnector="in" endElement="b" endConnector="u"/></Connections>
    </System></SystemStructureDescription>"#;
    let real = fmu(3, "", "");
    let text = real.replace("Float64", "String");
    let report = validate(vec![
        file("inner.ssd", inner),
        file("outer.ssd", outer),
        file("real.xml", real),
        file("text.xml", text),
    ]);
    assert_eq!((report.architectures.len(), rules(&report)), (1, vec!["port-types-incompatible"]));
    assert_eq!(report.diagnostics[0].message, "a.y gives String, but inner.b.u takes Float64.");
}

#[test]
fn an_fmu_alone_is_a_system_with_nothing_connected() {
    let report = validate(vec![file("m.fmu", zip(&[("modelDescription.xml", fmu(2, "", "").as_bytes())]))]);
    assert_eq!(report.architectures[0].size(), "1 component, 3 ports, 0 connections");
    assert_eq!(report.architectures[0].orders[0].ports[2], "my m.y");
}

#[test]
fn into_sysml_is_read_from_mms_json() {
    let stereotyped = |id: &str, kind: &str, owner: &str, stereotype: &str| json!({"id": id, "name": id, "type": kind, "ownerId": owner, "appliedStereotypeIds": [format!("_{stereotype}")]});
    let definition = |name: &str| json!({"id": format!("_{name}"), "name": name, "type": "Stereotype", "ownerId": "profile"});
    let tag = |port: &str, name: &str, value: &str| json!({"id": format!("{port}.{name}"), "type": "ElementTaggedValue", "ownerId": port, "tagDefinitionId": format!("_{name}"), "valueIds": [value]});
    let end = |port: &str| json!({"id": format!("end.{port}"), "type": "ConnectorEnd", "ownerId": "c", "roleId": port, "partWithPortId": "g"});
    let mut elements = vec![
        json!({"id": "model", "type": "Model", "name": "M"}),
        json!({"id": "profile", "type": "Profile", "name": "INTOCPS"}),
        stereotyped("S", "Class", "model", "System"),
        stereotyped("Gain", "Class", "model", "EComponent"),
        stereotyped("u", "Port", "Gain", "FlowPort"),
        stereotyped("y", "Port", "Gain", "FlowPort"),
        tag("u", "direction", "_in"),
        tag("y", "direction", "_out"),
        tag("y", "depends", "u"),
        json!({"id": "g", "name": "g", "type": "Property", "ownerId": "S", "typeId": "Gain", "aggregation": "composite"}),
        json!({"id": "c", "type": "Connector", "ownerId": "S", "endIds": ["end.u", "end.y"]}),
        end("u"),
        end("y"),
    ];
    elements
        .extend(["System", "EComponent", "FlowPort", "direction", "depends", "in", "out"].map(definition));
    let report = validate(vec![file("model.json", json!({ "elements": elements }).to_string())]);
    assert_eq!(
        (rules(&report), &report.loops[0].delays),
        (vec!["algebraic-loop"], &vec![["g.y".to_owned(), "g.u".to_owned()]])
    );
}

#[test]
fn a_connector_finds_the_only_part_with_its_port() {
    let bare = TANKS.replace(r#" partWithPort="T""#, "").replace(r#" partWithPort="C""#, "");
    assert_eq!(validate(vec![file("tanks.xmi", bare)]), validate(vec![file("tanks.xmi", TANKS)]));
}

#[test]
fn nodes_go_by_their_labels_if_each_has_its_own() {
    let graph = |second: &str| {
        format!(
            r#"<graphml><key id="d" for="node" attr.name="label"/><graph><edge source="1" target="2"/>
            <node id="2"><data key="d">{second}</data></node><node id="1"><data key="d">a &amp; b</data></node></graph></graphml>"#
        )
    };
    let order =
        |second| validate(vec![file("g", graph(second))]).architectures.remove(0).orders.remove(0).ports;
    assert_eq!([order("c"), order("a &amp; b")], [["a & b", "c"], ["1", "2"]]);
}

#[test]
fn what_cannot_be_checked_is_refused_with_its_cause() {
    let edge = graphml(2, [(0, 1, "connection")]);
    let nested = (0..5).fold(FEEDBACK.as_bytes().to_vec(), |inner, _| zip(&[("inner.ssp", &inner)]));
    let huge = TANKS.replace(
        r#"name="WT" type="WaterTank" aggregation="composite"/>"#,
        r#"name="WT" type="WaterTank"><lowerValue xmi:type="uml:LiteralInteger" value="4000000000"/></ownedAttribute>"#,
    );
    for (bytes, cause) in [
        (edge.replace("\"directed\"", "\"undirected\"").into_bytes(), "undirected edges"),
        (edge.replace("<edge ", "<edge sourceport=\"p\" ").into_bytes(), "two whole nodes"),
        (edge.as_bytes()[..200].to_vec(), "truncated"),
        (fmu(4, "", "").into_bytes(), "fmiVersion is \"4.0\""),
        (br#"{"fmus": {}, "connections": {"a": "b"}}"#.to_vec(), "line 1, column 37"),
        (b"<SystemStructureDescription name='S'/>".to_vec(), "describes no System"),
        (nested, "archives are nested more than 4"),
        (huge.into_bytes(), "more than 4000000 components"),
    ] {
        let said = refusal(vec![file("input", bytes)]);
        assert!(said.contains(cause), "{said}");
    }
}
