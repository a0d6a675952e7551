//! Gamma's constructs beyond those of the paper's models.

use statewalk_import::{Cause, File, import};
use statewalk_model::*;

use crate::{block, file, guard_text, properties, refusal, rules};

const NAMESPACE: &str = "xmlns:g='http://www.mit.bme.hu/gamma/statechart/Model'";
const CHART: &str = "//@components.0";
const EVENT: &str = "port='//@components.0/@ports.0' event='//@interfaces.0/@events.0/@event'";

fn typed(feature: &str, kind: &str, attributes: &str, contents: &str) -> String {
    format!("<{feature} xsi:type='g:{kind}' {attributes}>{contents}</{feature}>")
}

fn int(feature: &str, value: i64) -> String {
    typed(feature, "IntegerLiteralExpression", &format!("value='{value}'"), "")
}

fn count(feature: &str) -> String {
    typed(feature, "DirectReferenceExpression", &format!("declaration='{CHART}/@variableDeclarations.0'"), "")
}

/// A statechart with a variable, a port and one state, which has these transitions to itself.
fn package(transitions: &[String], components: &str) -> File {
    let integer = typed("type", "IntegerTypeDefinition", "", "");
    let state = format!("{CHART}/@regions.0/@stateNodes.0");
    let transitions = transitions
        .iter()
        .map(|each| format!("<transitions sourceState='{state}' targetState='{state}'>{each}</transitions>"));
    file("Lamp.gsm", format!(
        "<g:Package {NAMESPACE} name='lamps'>
        <constantDeclarations name='LIMIT'>{integer}{}</constantDeclarations>
        <interfaces name='Basic'><events><event name='press'><parameterDeclarations name='force'>{integer}</parameterDeclarations></event></events></interfaces>
        <interfaces name='Switch' parents='//@interfaces.0'/>
        <components xsi:type='g:SynchronousStatechartDefinition' name='Lamp' transitionPriority='ORDER_BASED'>
          <ports name='button'><interfaceRealization interface='//@interfaces.1'/></ports>
          <regions name='_TZtT0VnEEey1CcIgUtMNtg'><stateNodes xsi:type='g:State' name='On'/></regions>
          <variableDeclarations name='count'>{integer}</variableDeclarations>{}
        </components>{components}</g:Package>",
        int("expression", 7),
        transitions.collect::<String>(),
    ))
}

fn effect(action: String) -> Source<Script> {
    let model = import(vec![package(&[action], "")]).unwrap();
    match &model.behaviors[model.transitions.values().next().unwrap().effect.unwrap()].body {
        Body::Script(script) => script.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn triggers_that_are_not_alternatives_move_into_the_guard() {
    let press = |feature| {
        typed(feature, "EventTrigger", "", &typed("eventReference", "PortEventReference", EVENT, ""))
    };
    let model = import(vec![package(
        &[
            typed("trigger", "AnyTrigger", "", "") + &typed("guard", "ElseExpression", "", ""),
            typed("trigger", "UnaryTrigger", "", &press("operand")),
            typed("trigger", "BinaryTrigger", "type='OR'", &(press("leftOperand") + &press("rightOperand"))),
        ],
        "",
    )])
    .unwrap();
    let read = model.transitions.values().map(|each| {
        let signals = each.triggers.iter().filter(|trigger| matches!(trigger.event, Event::Signal(_)));
        (signals.count(), guard_text(&each.guard), each.priority)
    });
    assert_eq!(read.collect::<Vec<_>>(), [(1, "else", 0), (0, "!button.press", -1), (2, "", -2)]);
    assert_eq!(model.name(model.regions.values().next().unwrap().element), "");
}

#[test]
fn actions_become_scripts() {
    let assign = |feature, value: String| typed(feature, "AssignmentStatement", "", &(count("lhs") + &value));
    let limit =
        typed("leftOperand", "DirectReferenceExpression", "declaration='//@constantDeclarations.0'", "");
    let parameter = format!("{EVENT} parameter='//@interfaces.0/@events.0/@event/@parameterDeclarations.0'");
    let force = typed("rightOperand", "EventParameterReferenceExpression", &parameter, "");
    let quotient = assign("effects", typed("rhs", "DivideExpression", "", &(limit + &force)));
    assert_eq!(effect(quotient).text, "count = 7 div button.press.force");

    let untyped = format!("<lhs declaration='{CHART}/@variableDeclarations.0'/>") + &int("rhs", 1);
    assert_eq!(effect(typed("effects", "AssignmentStatement", "", &untyped)).text, "count = 1");

    let switch = |ending: &str| {
        let first = typed("action", "Block", "", &(assign("actions", int("rhs", 2)) + ending));
        let last = typed("guard", "DefaultExpression", "", "") + &assign("action", int("rhs", 0));
        let cases = format!("<cases>{}{first}</cases><cases>{last}</cases>", int("guard", 1));
        effect(typed("effects", "SwitchStatement", "", &(count("controlExpression") + &cases)))
    };
    assert_eq!(
        switch(&typed("actions", "BreakStatement", "", "")).text,
        "if (count == 1) { count = 2 } else { count = 0 }"
    );
    assert!(switch("").parsed.unwrap_err().contains("falls through"));
    assert!(effect(typed("effects", "ForStatement", "", "")).parsed.unwrap_err().contains("for statement"));
}

#[test]
fn composites_are_wired_and_asynchronous_ones_are_unknown() {
    let composite = |kind, rest: &str| {
        let end = |feature, index| {
            format!("<{feature} instance='//@components.1/@components.{index}' port='{CHART}/@ports.0'/>")
        };
        let ends = end("providedPort", 0) + &end("requiredPorts", 1) + &end("requiredPorts", 2);
        let parts =
            ["a", "b", "c"].map(|name| format!("<components name='{name}' type='{CHART}'/>")).concat();
        let contents = parts + &typed("channels", "BroadcastChannel", "", &ends) + rest;
        import(vec![package(&[], &typed("components", kind, "name='Room'", &contents))]).unwrap()
    };
    let order = [2, 0, 2]
        .map(|index| format!("<executionList componentInstance='//@components.1/@components.{index}'/>"));
    let model = composite("CascadeCompositeComponent", &order.concat());
    let Block { kind, parts, connectors, unknown, .. } = block(&model, "Room");
    assert_eq!(
        (kind, connectors.len(), unknown),
        (&BlockKind::Cascade(vec![parts[2], parts[0], parts[2]]), 2, &None)
    );

    let model = composite("AsynchronousCompositeComponent", "");
    assert!(block(&model, "Room").unknown.is_some() && rules(&model) == ["unsupported-element"]);
}

/// Formulas over the atom `On`, as quantifiers and operators from the outside in.
fn formulas(about: &str, prefixes: &[&[&str]]) -> File {
    let formula = |prefix: &[&str]| {
        let state = format!("<instance/><state href='{about}#{CHART}/@regions.0/@stateNodes.0'/>");
        let atom = typed("expression", "ComponentInstanceStateReferenceExpression", "", &state);
        let inner = prefix[1..].iter().rev().fold(
            ("AtomicFormula", String::new(), atom),
            |(kind, attributes, contents), operator| {
                (
                    "UnaryOperandPathFormula",
                    format!("operator='{operator}'"),
                    typed("operand", kind, &attributes, &contents),
                )
            },
        );
        let path = typed("formula", inner.0, &inner.1, &inner.2);
        format!(
            "<formulas>{}</formulas>",
            typed("formula", "QuantifiedFormula", &format!("quantifier='{}'", prefix[0]), &path)
        )
    };
    let formulas: String = prefixes.iter().map(|prefix| formula(prefix)).collect();
    file(
        "checks/Goals.gpm",
        format!(
            "<g:PropertyPackage {NAMESPACE}><component href='{about}#{CHART}'/>{formulas}</g:PropertyPackage>"
        ),
    )
}

#[test]
fn formulas_become_properties_where_there_is_one() {
    let prefixes: [&[&str]; 4] = [
        &["EXISTS", "FUTURE"],
        &["FORALL", "GLOBAL"],
        &["FORALL", "GLOBAL", "FUTURE"],
        &["EXISTS", "GLOBAL"],
    ];
    let model = import(vec![formulas("../Lamp.gsm", &prefixes), package(&[], "")]).unwrap();
    assert_eq!(properties(&model), ["reachable On", "always On", "ltl G F On", ""]);
    assert_eq!(
        (model.name(model.requirements[3].element), rules(&model)),
        ("Goals 4", vec!["unsupported-element"])
    );
}

#[test]
fn a_property_file_needs_its_model_or_one_that_fits() {
    let goals = formulas("Old.gsm", &[&["EXISTS", "FUTURE"]]);
    assert_eq!(refusal(&goals.name, goals.bytes.clone()), Cause::MissingModel("Old.gsm".into()));
    let renamed = import(vec![goals.clone(), package(&[], "")]).unwrap();
    assert_eq!(
        (properties(&renamed), rules(&renamed)),
        (vec!["reachable On"], vec!["property-file-mismatch"])
    );
    let other = String::from_utf8(package(&[], "").bytes).unwrap().replace("g:State'", "g:ChoiceState'");
    assert!(matches!(
        import(vec![goals, file("Other.gsm", other)]).unwrap_err().cause,
        Cause::MissingModel(_)
    ));
}
