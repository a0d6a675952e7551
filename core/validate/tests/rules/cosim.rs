//! A wrong and a corrected case for each rule on co-simulation. `«wrong¦right»` is as in `cases`.

use std::collections::BTreeSet;

use statewalk_validate::{validate, validate_architecture};

use crate::cases::variant;
use crate::load;

const TANKS: &str = include_str!("../../../../static/examples/water-tanks.xmi");
const END_OF_MODEL: &str = "</uml:Model>";
const END_OF_STEREOTYPES: &str = "</xmi:XMI>";

type Edits = &'static [(&'static str, &'static str)];

/// Edits to the water tanks. `%` keeps the text that was found.
#[rustfmt::skip]
const TANK_CASES: &[(&str, Edits)] = &[
    ("system-count", &[(r#"<INTOCPS:System base_Class="WaterTankSys"/>"#, "«¦%»")]),
    ("system-count", &[
        (END_OF_MODEL, r#"<packagedElement xmi:type="uml:Class" xmi:id="Other" name="Other"/>%"#),
        (END_OF_STEREOTYPES, r#"«<INTOCPS:System base_Class="Other"/>¦»%"#),
    ]),
    ("nested-ecomponent", &[(r#"POComponent base_Class="Tank""#, r#"«EComponent base_Class="Tank"¦%»"#)]),
    ("uncontained-pocomponent", &[(r#"EComponent base_Class="Controller""#, r#"«POComponent base_Class="Controller"¦%»"#)]),
    ("uncontained-pocomponent", &[
        (END_OF_MODEL, r#"<packagedElement xmi:type="uml:Class" xmi:id="Pump" name="Pump"/>%"#),
        (END_OF_STEREOTYPES, r#"<INTOCPS:«PO¦E»Component base_Class="Pump"/>%"#),
    ]),
    ("port-not-of-block", &[(r#"role="dwi" partWithPort="D""#, r#"role="«win¦dwi»" partWithPort="D""#)]),
    ("port-not-of-block", &[(r#"depends="wli""#, r#"depends="«win¦wli»""#)]),
    ("flow-type-mismatch", &[(r#"name="dwi" type="FlowRate""#, r#"name="dwi" type="«Height¦Real»""#)]),
    ("flow-type-mismatch", &[(r#"name="sw" type="FlowRate""#, r#"name="sw" type="«Real¦FlowRate»""#)]),
    ("flow-type-mismatch", &[(r#""sw_win" conveyed="FlowRate""#, r#""sw_win" conveyed="«Height¦FlowRate»""#)]),
    ("flow-type-mismatch", &[
        (r#"name="sw" type="FlowRate""#, r#"name="sw" type="Nat""#),
        (r#""sw_win" conveyed="FlowRate""#, r#""sw_win" conveyed="Integer""#),
        (r#"name="win" type="FlowRate""#, r#"name="win" type="«Real¦Int»""#),
    ]),
    ("multiplicity-not-met", &[(r#"name="tank" type="Tank" aggregation="composite"/>"#,
        r#"name="tank" type="Tank" aggregation="composite"><lowerValue xmi:type="uml:LiteralInteger" value="«2¦1»"/><upperValue xmi:type="uml:LiteralUnlimitedNatural" value="3"/></ownedAttribute>"#)]),
    ("multiplicity-not-met", &[
        (r#"<ownedConnector xmi:id="sw_win">"#, r#"«<ownedAttribute xmi:id="D2" name="D2" type="Drain"/>¦»%"#),
        (END_OF_STEREOTYPES, r#"«<INTOCPS:BlockInstance base_Property="D2"/>¦»%"#),
    ]),
    ("multiplicity-not-met", &[(r#"<ownedAttribute xmi:id="drain" name="drain" type="Drain" aggregation="composite"/>"#, "«¦%»")]),
    ("abstract-instance", &[(r#"name="Drain""#, r#"% isAbstract="«true¦false»""#)]),
    ("part-has-two-owners", &[(r#"name="Controller""#, r#"% «ownedAttribute="T"¦»"#)]),
    ("block-has-two-owners", &[(r#"name="Controller">"#,
        r#"%<ownedAttribute xmi:id="spare" name="spare" type="Source" aggregation="«composite¦none»"/>"#)]),
    ("generalization-cycle", &[
        (r#"name="Drain">"#, r#"%<generalization xmi:id="g" general="Sink"/>"#),
        (END_OF_MODEL, r#"<packagedElement xmi:type="uml:Class" xmi:id="Sink" name="Sink">«<generalization xmi:id="h" general="Drain"/>¦»</packagedElement>%"#),
    ]),
    ("value-type-cycle", &[(r#""Height" super="Real""#, r#""Height" super="«Height¦Real»""#)]),
    ("defined-twice", &[(END_OF_MODEL, r#"<packagedElement xmi:type="uml:DataType" xmi:id="x" name="«Height¦Depth»"/>%"#)]),
    ("unresolved-reference", &[(r#"name="dwi" type="FlowRate""#, r#"name="dwi" type="«gone¦FlowRate»""#)]),
    ("unresolved-reference", &[(r#"depends="wli""#, r#"depends="«level¦wli»""#)]),
    ("connection-direction", &[(r#""dwi" direction="in""#, r#""dwi" direction="«out¦in»""#)]),
    ("connection-direction", &[(r#""wtvi" direction="in""#, r#""wtvi" direction="«out¦in»""#)]),
    ("flows-merge", &[(r#"role="dwi" partWithPort="D""#, r#"«role="win" partWithPort="T"¦%»"#), (r#"depends="win tvi""#, r#"depends="tvi""#)]),
    ("algebraic-loop", &[(END_OF_STEREOTYPES, r#"<INTOCPS:FlowPort base_Port="wl" FlowPort_depends="«win, tvi¦win»"/>%"#)]),
    ("algebraic-loop", &[(END_OF_MODEL, r#"<packagedElement xmi:type="uml:Dependency" xmi:id="d" client="wl" supplier="«tvi¦win»"/>%"#)]),
    ("import-cycle", &[
        (r#"name="WaterTanks">"#, r#"%<packageImport xmi:id="i"><importedPackage href="library.xmi#library"/></packageImport>"#),
        ("<!-- library -->", r#"«<packageImport xmi:id="j"><importedPackage href="tanks.xmi#model"/></packageImport>¦»"#),
    ]),
    ("defined-twice", &[
        (r#"name="WaterTanks">"#, r#"%<packageImport xmi:id="i"><importedPackage href="library.xmi#library"/></packageImport>"#),
        ("<!-- library -->", r#"«<packagedElement xmi:type="uml:DataType" xmi:id="Height" name="Height"/>¦»"#),
    ]),
    ("unresolved-reference", &[
        (r#"name="WaterTanks">"#, r#"%<packageImport xmi:id="i"><importedPackage href="«other.xmi#other¦library.xmi#library»"/></packageImport>"#),
    ]),
];

const LIBRARY: &str = r#"<uml:Package xmlns:uml="http://www.eclipse.org/uml2/3.0.0/UML" xmlns:xmi="x"
    xmi:id="library" name="Library"><!-- library --></uml:Package>"#;

/// Two instances of one FMU. `a.y` feeds `b.u`, in an SSP system and in a multi-model.
const FMU: &str = r#"<fmiModelDescription fmiVersion="3.0" modelName="m">
  <UnitDefinitions>
    <Unit name="m"><BaseUnit m="1"/></Unit> <Unit name="metre"><BaseUnit m="1"/></Unit>
    <Unit name="mm"><BaseUnit m="1" factor="0.001"/></Unit> <Unit name="s"><BaseUnit s="1"/></Unit>
    <Unit name="m/rad"><BaseUnit m="1" rad="-1"/></Unit>
  </UnitDefinitions>
  <TypeDefinitions><Float64Type name="Length" unit="m"/></TypeDefinitions>
  <ModelVariables>
    <Float64 name="u" valueReference="0" causality="input" declaredType="Length"/>
    <Float64 name="y" valueReference="1" causality="output" unit="m"/>
    <Float64 name="k" valueReference="2" causality="parameter"/>
  </ModelVariables>
  <ModelStructure><Output valueReference="1" dependencies="0"/><InitialUnknown valueReference="1" dependencies=""/></ModelStructure>
</fmiModelDescription>"#;
const SSD: &str = r#"<SystemStructureDescription name="S"><System name="S">
  <Elements><Component name="a" source="m.fmu"/><Component name="b" source="m.fmu"/></Elements>
  <Connections><Connection startElement="a" startConnector="y" endElement="b" endConnector="u"/></Connections>
</System></SystemStructureDescription>"#;
const MULTI_MODEL: &str = r#"{"fmus": {"{m}": "m.fmu"}, "connections": {"{m}.a.y": ["{m}.b.u"]}}"#;
const OUTPUT: &str = r#"Float64 name="y""#;
const FEEDBACK: (&str, &str) = (
    "</Connections>",
    r#"<Connection startElement="b" startConnector="y" endElement="a" endConnector="u"/>%"#,
);

#[rustfmt::skip]
const FMI_CASES: &[(&str, &str, Edits)] = &[
    ("fmu-missing", MULTI_MODEL, &[("m.fmu", r"«other.fmu¦C:\\old\\M.fmu»")]),
    ("dependency-on-no-variable", SSD, &[(r#"dependencies="0""#, r#"dependencies="«7¦0 2»""#)]),
    ("unknown-connection-end", SSD, &[(r#"endConnector="u""#, r#"endConnector="«v¦u»""#)]),
    ("unknown-connection-end", SSD, &[(r#"endElement="b""#, r#"endElement="«c¦b»""#)]),
    ("unknown-connection-end", MULTI_MODEL, &[("{m}.b.u", "«{n}¦{m}».b.u")]),
    ("unknown-connection-end", MULTI_MODEL, &[("{m}.b.u", "{m}«¦.b».u")]),
    ("defined-twice", SSD, &[("</Elements>", r#"<Component name="«a¦c»" source="m.fmu"/>%"#)]),
    ("import-cycle", SSD, &[("</Elements>", r#"<Component name="c" source="«system.ssd¦m.fmu»"/>%"#)]),
    ("connection-direction", SSD, &[(r#"endConnector="u""#, r#"endConnector="«y¦u»""#)]),
    ("connection-direction", SSD, &[(r#"startConnector="y""#, r#"startConnector="«u¦y»""#)]),
    ("connection-direction", SSD, &[(r#"endConnector="u""#, r#"endConnector="«k¦u»""#)]),
    ("connection-reversed", MULTI_MODEL, &[(r#""{m}.a.y": ["{m}.b.u"]"#, r#"«"{m}.b.u": ["{m}.a.y"]¦%»"#)]),
    ("several-sources", MULTI_MODEL, &[("]}}", r#"], "{m}.c.y": ["{m}.«b¦a».u"]}}"#)]),
    ("port-types-differ", SSD, &[(OUTPUT, r#"«Boolean¦Real» name="y""#)]),
    ("port-types-incompatible", SSD, &[(OUTPUT, r#"«String¦Float64» name="y""#)]),
    ("port-sizes-differ", SSD, &[(r#"unit="m"/>
    <Float64 name="k""#, r#"unit="m"><Dimension start="«3¦1»"/></Float64><Float64 name="k""#)]),
    ("units-incompatible", SSD, &[(r#""output" unit="m""#, r#""output" unit="«s¦metre»""#)]),
    ("units-incompatible", SSD, &[(r#""output" unit="m""#, r#""output" unit="«mm¦m»" relativeQuantity="true""#)]),
    ("units-converted", SSD, &[(r#"declaredType="Length""#, r#"% unit="«mm¦m»""#)]),
    ("units-not-converted", MULTI_MODEL, &[(r#""Length" unit="m""#, r#""Length" unit="«mm¦m»""#)]),
    ("units-not-converted", SSD, &[
        (r#""Length" unit="m""#, r#""Length" unit="mm""#),
        (r#"endConnector="u"/>"#, r#"endConnector="u" suppressUnitConversion="true">«¦<LinearTransformation factor="1000"/>»</Connection>"#),
    ]),
    ("units-may-differ", SSD, &[(r#""output" unit="m""#, r#""output" unit="«m/rad¦m»""#)]),
    ("units-may-differ", SSD, &[(r#""output" unit="m""#, r#""output" unit="«ft¦m»""#)]),
    ("algebraic-loop", SSD, &[FEEDBACK, (r#"dependencies="0""#, r#"dependencies="«0¦2»""#)]),
    ("possible-algebraic-loop", SSD, &[FEEDBACK, (r#"dependencies="0""#, r#"«¦dependencies=""»"#)]),
];

/// The rules that the wrong files trip, and those that the corrected ones do.
fn tripped(files: [(&str, &str); 2], edits: Edits) -> [BTreeSet<&'static str>; 2] {
    let mut texts = files.map(|file| file.1.to_owned());
    for (found, replacement) in edits {
        let text = texts.iter_mut().find(|text| text.contains(found)).unwrap_or_else(|| panic!("no {found}"));
        *text = text.replacen(found, &replacement.replace('%', found), 1);
    }
    [0, 1].map(|side| {
        let [one, other] = [0, 1].map(|file| variant(&texts[file], side));
        let model = load(&[(files[0].0, &one), (files[1].0, &other)]);
        let mut found = validate(&model, None, false);
        for architecture in &model.architectures {
            let checked = validate_architecture(&model, architecture);
            found.retain(|each| !checked.supersedes(each.rule, &model.elements[each.element].source_id));
            found.extend(checked.diagnostics);
        }
        found.into_iter().map(|diagnostic| diagnostic.rule).collect()
    })
}

pub fn outcomes() -> Vec<(String, [BTreeSet<&'static str>; 2])> {
    let tanks = TANK_CASES
        .iter()
        .map(|&(rule, edits)| (rule, [("tanks.xmi", TANKS), ("library.xmi", LIBRARY)], edits));
    let fmi = FMI_CASES.iter().map(|&(rule, system, edits)| {
        let name = if system == SSD { "system.ssd" } else { "mm.json" };
        (rule, [(name, system), ("m/modelDescription.xml", FMU)], edits)
    });
    tanks.chain(fmi).map(|(rule, files, edits)| (rule.to_owned(), tripped(files, edits))).collect()
}

#[test]
fn each_broken_copy_trips_its_rule_alone_and_each_correction_none() {
    let is_right =
        |(name, [wrong, right]): &(String, [BTreeSet<&str>; 2])| wrong.iter().eq([name]) && right.is_empty();
    let failures: Vec<_> =
        outcomes().into_iter().enumerate().filter(|(_, outcome)| !is_right(outcome)).collect();
    assert!(failures.is_empty(), "{failures:#?}");
}
