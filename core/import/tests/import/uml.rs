//! UML's constructs. Each model is read from XMI and from both encodings of MMS JSON.

use statewalk_import::import;
use statewalk_model::*;

use crate::{block, file, guard_text, properties, read_uml, rules, xmi};

fn element(feature: &str, kind: &str, id: &str, attributes: &str, contents: &str) -> String {
    format!("<{feature} xmi:type='uml:{kind}' xmi:id='{id}' name='{id}' {attributes}>{contents}</{feature}>")
}

fn packaged(kind: &str, id: &str, contents: &str) -> String {
    element("packagedElement", kind, id, "", contents)
}

fn property(id: &str, attributes: &str, contents: &str) -> String {
    element("ownedAttribute", "Property", id, attributes, contents)
}

fn value(feature: &str, kind: &str, attributes: &str) -> String {
    let id: String =
        format!("{feature}{kind}{attributes}").chars().filter(|each| each.is_alphanumeric()).collect();
    format!("<{feature} xmi:type='uml:{kind}' xmi:id='{id}' {attributes}/>")
}

fn machine(id: &str, contents: &str) -> String {
    packaged("StateMachine", id, &element("region", "Region", &format!("{id}.region"), "", contents))
}

fn node<'a>(model: &'a Model, name: &str) -> &'a Node {
    model.nodes.values().find(|node| model.name(node.element) == name).expect(name)
}

#[test]
fn defaults_are_read_by_the_type_of_their_property() {
    let library = |name| format!("<type href='SysML.xmi#{name}'/>");
    let string = |text| value("defaultValue", "LiteralString", &format!("value='{text}'"));
    let negative = element(
        "defaultValue",
        "Expression",
        "minus",
        "symbol='-'",
        &value("operand", "LiteralInteger", "value='4'"),
    );
    let attributes = [
        property("a", "type='Percent'", &string("100")),
        property("b", "", &(library("String") + &string("7"))),
        property("c", "", &(library("Boolean") + &value("defaultValue", "LiteralBoolean", ""))),
        property("d", "type='Mode'", &value("defaultValue", "InstanceValue", "instance='Off'")),
        property("e", "", &string("Domestic")),
        property("f", "", &negative),
    ];
    let literals = ["On", "Off"].map(|id| element("ownedLiteral", "EnumerationLiteral", id, "", "")).concat();
    let general = element("generalization", "Generalization", "g", "", "<general href='SysML.xmi#Real'/>");
    let types = packaged("DataType", "Percent", &general) + &packaged("Enumeration", "Mode", &literals);
    let model = read_uml(&(types + &packaged("Class", "Tank", &attributes.concat())), "");
    let mode = model.enumerations.iter().next().unwrap().0;
    let read = model.attributes.values().map(|each| (each.ty, each.default.clone().unwrap().parsed.unwrap()));
    assert_eq!(
        read.collect::<Vec<_>>(),
        [
            (Type::Real, Expr::Int(100)),
            (Type::Text, Expr::Text("7".into())),
            (Type::Boolean, Expr::Bool(false)),
            (Type::Enumeration(mode), Expr::Name(Name::Literal(mode, 1))),
            (Type::Unspecified, Expr::Text("Domestic".into())),
            (
                Type::Unspecified,
                statewalk_syntax::parse_expression("-(4)").unwrap().map_names(&mut Name::Written)
            ),
        ]
    );
}

#[test]
fn ports_carry_flows_and_connectors_reach_nested_parts() {
    let part = |id, ty| property(id, &format!("type='{ty}' aggregation='composite'"), "");
    let ends = element("end", "ConnectorEnd", "e1", "role='inlet' partWithPort='valve'", "")
        + &element("end", "ConnectorEnd", "e2", "role='gone'", "");
    let contents = [
        packaged("Signal", "Open", ""),
        packaged("Interface", "Needs", &element("ownedReception", "Reception", "rec", "signal='Open'", "")),
        element("packagedElement", "Usage", "use", "client='Link' supplier='Needs'", ""),
        packaged("Class", "Link", &property("flow", "type='Open'", "")),
        packaged(
            "Class",
            "Valve",
            &element("ownedAttribute", "Port", "inlet", "type='Link' isConjugated='true'", ""),
        ),
        packaged("Class", "Tank", &part("valve", "Valve")),
        packaged(
            "Class",
            "Plant",
            &(part("tank", "Tank") + &element("ownedConnector", "Connector", "c", "", &ends)),
        ),
    ];
    let stereotypes = "<sysml:FlowProperty base_Property='flow' direction='in'/><sysml:BindingConnector base_Connector='c'/>
        <sysml:NestedConnectorEnd base_ConnectorEnd='e1' propertyPath='tank valve'/><own:Component base_Class='Tank'/>";
    let model = read_uml(&contents.concat(), stereotypes);
    let flows = model.flows_of(block(&model, "Valve").ports[0]);
    assert_eq!(flows.iter().map(|flow| flow.1).collect::<Vec<_>>(), [Direction::Out, Direction::In]);
    let connector = model.connectors.values().next().unwrap();
    let (tank, valve) = (block(&model, "Plant").parts[0], block(&model, "Tank").parts[0]);
    assert!(
        matches!(connector.ends[0].path[..], [Feature::Part(a), Feature::Part(b), Feature::Port(_)] if (a, b) == (tank, valve))
    );
    assert!(connector.is_binding && connector.ends[1].path.is_empty());
    assert_eq!(model.blocks.len(), 5);
}

#[test]
fn an_instance_that_is_simulated_overrides_defaults_at_any_depth() {
    let instance = |id: &str, classifier, feature, held: String| {
        let slot =
            element("slot", "Slot", &format!("{id}.slot"), &format!("definingFeature='{feature}'"), &held);
        element("packagedElement", "InstanceSpecification", id, &format!("classifier='{classifier}'"), &slot)
    };
    let contents = [
        packaged(
            "Class",
            "Tank",
            &property("level", "", &value("defaultValue", "LiteralInteger", "value='1'")),
        ),
        packaged("Class", "Plant", &property("tank", "type='Tank' aggregation='composite'", "")),
        instance("full", "Tank", "level", value("value", "LiteralInteger", "value='9'")),
        instance("trial", "Plant", "tank", value("value", "InstanceValue", "instance='full'")),
        packaged("Class", "Run", ""),
    ];
    let model = read_uml(
        &contents.concat(),
        "<sim:SimulationConfig base_Class='Run' executionTarget='trial' timeUnit='minute'/>",
    );
    let [tank] = model.parts_of(model.targets[0])[..] else { panic!("one part") };
    let [level] = model.attributes_of(model.parts[tank].block.unwrap())[..] else { panic!("one attribute") };
    assert_eq!(model.attributes[level].default.as_ref().unwrap().parsed, Ok(Expr::Int(9)));
    assert_eq!(model.time_unit_micros, Some(60_000_000));
}

#[test]
fn guards_may_be_empty_else_or_prose() {
    let guards = [("unnamed1", " "), ("", "[Else]"), ("", "TRUE"), ("", "GS Found"), ("door closed", "")];
    let transitions = guards.iter().enumerate().map(|(index, (name, body))| {
        format!(
            "<transition xmi:type='uml:Transition' xmi:id='t{index}' guard='g{index}'>
            <ownedRule xmi:type='uml:Constraint' xmi:id='g{index}' name='{name}'>
            <specification xmi:type='uml:OpaqueExpression' xmi:id='s{index}'><body>{body}</body></specification></ownedRule></transition>"
        )
    });
    let model = read_uml(&machine("m", &transitions.collect::<String>()), "");
    let is_prose =
        |guard: &Option<Guard>| matches!(guard, Some(Guard::Condition(Source { parsed: Err(_), .. })));
    let read: Vec<_> =
        model.transitions.values().map(|each| (guard_text(&each.guard), is_prose(&each.guard))).collect();
    assert_eq!(
        read,
        [("", false), ("else", false), ("TRUE", false), ("GS Found", true), ("door closed", true)]
    );
}

#[test]
fn a_submachine_is_found_in_another_file_or_is_unknown() {
    let state = element("subvertex", "State", "s", "", "<submachine href='../other/My%20Sub.uml#sub'/>");
    let main = file("main.uml", xmi(&machine("main", &state), ""));
    let body = |model: &Model| match &model.vertices.values().next().unwrap().kind {
        VertexKind::State(state) => {
            matches!(model.behaviors[state.submachine.unwrap()].body, Body::Machine(_))
        }
        _ => panic!("a state"),
    };
    let alone = import(vec![main.clone()]).unwrap();
    assert_eq!((body(&alone), rules(&alone)), (false, vec!["missing-reference"]));
    let both = import(vec![main, file("My Sub.uml", xmi(&machine("sub", ""), ""))]).unwrap();
    assert_eq!((body(&both), rules(&both), both.blocks.len()), (true, vec![], 1));
}

#[test]
fn only_the_innermost_package_with_the_same_loose_machines_is_a_system() {
    let model = read_uml(&packaged("Package", "Pair", &(machine("a", "") + &machine("b", ""))), "");
    let blocks: Vec<_> =
        model.blocks.values().map(|each| (model.name(each.element), each.kind.clone())).collect();
    assert_eq!(
        blocks,
        [("a", BlockKind::LooseMachine), ("b", BlockKind::LooseMachine), ("Pair", BlockKind::LooseMachines)]
    );
}

#[test]
fn a_blocks_boolean_constraints_are_requirements() {
    let rule = |id: &str, body: &str| {
        let value = element(
            "specification",
            "OpaqueExpression",
            &format!("{id}.value"),
            "",
            &format!("<body>{body}</body>"),
        );
        element("ownedRule", "Constraint", id, "", &value)
    };
    let all = rule("a", "level &lt;= 9") + &rule("b", "total = x + y") + &rule("c", "shall be light");
    let model = read_uml(&packaged("Class", "Tank", &all), "");
    assert_eq!(properties(&model), ["always level <= 9"]);
    assert_eq!(rules(&model), ["parametrics-not-solved", "unsupported-element"]);
}

fn activity(contents: &[String]) -> Model {
    let behavior = element("ownedBehavior", "Activity", "run", "", &contents.concat());
    read_uml(&element("packagedElement", "Class", "Robot", "classifierBehavior='run'", &behavior), "")
}

fn action(id: &str, kind: &str, contents: &str) -> String {
    element("node", kind, id, "", contents)
}

fn edge(source: &str, target: &str, contents: &str) -> String {
    element(
        "edge",
        "ControlFlow",
        &format!("{source}-{target}"),
        &format!("source='{source}' target='{target}'"),
        contents,
    )
}

#[test]
fn an_activity_keeps_durations_regions_and_structured_nodes() {
    let bounds = value("expr", "LiteralString", "value='2 s'");
    let interval = value("specification", "DurationInterval", "min='two' max='two'");
    let model = activity(&[
        action("wait", "CallBehaviorAction", ""),
        action(
            "group",
            "StructuredActivityNode",
            &(action("a", "OpaqueAction", "") + &action("b", "OpaqueAction", "")),
        ),
        edge("wait", "group", &value("guard", "LiteralBoolean", "value='true'")),
        edge("a", "b", ""),
        element(
            "group",
            "InterruptibleActivityRegion",
            "region",
            "node='wait' interruptingEdge='wait-group'",
            "",
        ),
        element("event", "TimeEvent", "holder", "", &element("when", "Duration", "two", "", &bounds)),
        element("ownedRule", "DurationConstraint", "d", "constrainedElement='wait'", &interval),
    ]);
    let sizes = |behavior: Option<BehaviorId>| match &model.behaviors[behavior.unwrap()].body {
        Body::Activity(each) => (
            each.nodes.len(),
            each.edges.len(),
            each.interruptible.iter().flat_map(|region| &region.interrupting).count(),
        ),
        other => panic!("{other:?}"),
    };
    let NodeKind::CallBehavior { behavior: inner, .. } = node(&model, "group").kind else { panic!("a call") };
    assert_eq!([sizes(block(&model, "Robot").behavior), sizes(inner)], [(2, 1, 1), (2, 1, 0)]);
    assert_eq!(node(&model, "wait").duration.as_ref().unwrap().max.as_ref().unwrap().text, "2 s");
    assert!(model.edges.values().all(|edge| edge.guard.is_none()) && rules(&model).is_empty());
}

#[test]
fn what_would_change_an_activitys_meaning_makes_its_node_unknown() {
    let start = action("start", "InitialNode", "");
    let plain = action("x", "OpaqueAction", "<body>n = 1</body>");
    for contents in [
        action("x", "DataStoreNode", ""),
        action("x", "JoinNode", &value("joinSpec", "LiteralString", "value='a or b'")),
        action("x", "OpaqueAction", &element("handler", "ExceptionHandler", "h", "", "")),
        action("x", "StructuredActivityNode", &action("inner", "OpaqueAction", ""))
            + &edge("start", "inner", ""),
        plain.clone() + &edge("start", "x", &value("weight", "LiteralUnlimitedNatural", "value='2'")),
        plain.clone() + &element("group", "ActivityPartition", "lane", "node='x' represents='start'", ""),
    ] {
        let model = activity(&[start.clone(), contents.clone()]);
        assert!(matches!(node(&model, "x").kind, NodeKind::Unknown(_)), "{contents}");
        assert_eq!(rules(&model), ["unsupported-element"]);
    }
    let model = activity(&[plain, property("n", "", "")]);
    assert!(matches!(model.behaviors[block(&model, "Robot").behavior.unwrap()].body, Body::Unknown(_)));
}
