//! Packages, blocks and their members.

use serde_json::json;

use crate::notation::{Path, Statement};
use crate::store::{Id, Kinds, Store};

pub const FEATURES: Kinds = &["Property", "Port"];

const BLOCK: &str = "_11_5EAPbeta_be00301_1147424179914_458922_958";
const INTERFACE_BLOCK: &str = "_17_0_3_17530432_1320213059640_259248_2362";
const CONSTRAINT_BLOCK: &str = "_11_5EAPbeta_be00301_1147767804973_159489_404";
const VALUE_TYPE: &str = "_11_5EAPbeta_be00301_1147430239267_179145_1189";
const PROXY_PORT: &str = "_17_0_3_17530432_1320213131032_5397_2410";
const FULL_PORT: &str = "_17_0_3_17530432_1320213032822_616987_2338";
const FLOW_PROPERTY: &str = "_11_5EAPbeta_be00301_1147436061009_177713_1911";
const DIRECTION: &str = "_11_0_be00301_1147683111009_567035_99";
const NESTED_CONNECTOR_END: &str = "_11_5EAPbeta_be00301_1147431307463_773225_1455";
const PROPERTY_PATH: &str = "_11_5EAPbeta_be00301_1147431377925_245593_1615";
const BINDING_CONNECTOR: &str = "_15_0_be00301_1204738115945_253883_5044";
const SIMULATION_CONFIG: &str = "_17_0beta_e9b034a_1286943326484_87480_1809";
const EXECUTION_TARGET: &str = "_17_0beta_e9b034a_1286943326500_367346_1860";
const TIME_UNIT: &str = "_17_0_2_4_e9b034a_1375243667590_937487_3242";

const MEMBERS: &[&str] = &[
    "package",
    "signal",
    "enum",
    "valuetype",
    "block",
    "interface",
    "constraintblock",
    "run",
    "attr",
    "part",
    "ref",
    "port",
    "in",
    "out",
    "inout",
    "reception",
    "connect",
    "bind",
    "operation",
    "constraint",
    "machine",
    "activity",
    "script",
    "sequence",
    "element",
];

impl Store {
    pub fn members(&mut self, owner: Id, body: Vec<Statement>) {
        for mut statement in body {
            let label = statement.label();
            if !self.member(owner, &label, &mut statement) || !statement.is_done() {
                statement.fail("a member of a package or block");
            }
        }
    }

    /// False if the statement declares no member.
    pub fn member(&mut self, owner: Id, label: &str, statement: &mut Statement) -> bool {
        let Some(keyword) = statement.eat_any(MEMBERS) else { return false };
        statement.separated(",", |statement| match keyword {
            "attr" | "part" | "ref" | "port" => self.property(owner, keyword, statement),
            "in" | "out" | "inout" | "reception" => self.flow(owner, keyword, statement),
            "connect" | "bind" => self.connector(owner, label, keyword == "bind", statement),
            "machine" | "activity" | "script" => self.named_behavior(owner, keyword, statement),
            "operation" => self.operation(owner, statement),
            "sequence" => self.interaction(owner, statement),
            "run" => self.configuration(owner, statement),
            "constraint" => {
                let name = statement.optional_name().unwrap_or_default();
                let constraint = self.constraint(owner, "ownedRuleIds", &name, &statement.text());
                self.clauses(constraint, statement, |_, _| false);
            }
            _ => self.namespace(owner, keyword, statement),
        });
        true
    }

    fn namespace(&mut self, owner: Id, keyword: &str, statement: &mut Statement) {
        let written = if keyword == "element" { statement.name() } else { String::new() };
        let (metaclass, stereotype) = match keyword {
            "package" => ("Package", None),
            "signal" => ("Signal", None),
            "enum" => ("Enumeration", None),
            "valuetype" => ("DataType", Some(VALUE_TYPE)),
            "block" => ("Class", Some(BLOCK)),
            "interface" => ("Class", Some(INTERFACE_BLOCK)),
            "constraintblock" => ("Class", Some(CONSTRAINT_BLOCK)),
            _ => (written.as_str(), None),
        };
        let element = self.add(owner, metaclass, &statement.optional_name().unwrap_or_default());
        if let Some(stereotype) = stereotype {
            self.put(element, "appliedStereotypeIds", stereotype);
        }
        statement.parenthesised(|statement| match keyword {
            "enum" => drop(self.add_in(element, "ownedLiteralIds", "EnumerationLiteral", &statement.name())),
            _ => self.property(element, "attr", statement),
        });
        self.clauses(element, statement, |store, statement| {
            if !statement.eat("extends") {
                return statement.body().map(|body| store.members(element, body)).is_some();
            }
            for path in statement.separated(",", Statement::path) {
                let generalization = store.add_in(element, "generalizationIds", "Generalization", "");
                let general = store.classifier(element, path);
                store.put(generalization, "generalId", general);
                store.link(generalization, "specificId", element);
            }
            true
        });
    }

    /// Reads a type, a multiplicity or a value, which goes in `value_field`.
    pub fn typing(&mut self, element: Id, value_field: &str, statement: &mut Statement) -> bool {
        match statement.eat_any(&[":", "[", "="]) {
            Some(":") => {
                if statement.eat("~") {
                    self.put(element, "isConjugated", true);
                }
                let classifier = self.classifier(element, statement.path());
                self.put(element, "typeId", classifier);
            }
            Some("[") => self.multiplicity(element, statement),
            Some(_) => {
                let is_string =
                    self.classifier(element, vec!["String".into()]) == *self.get(element, "typeId");
                let value = match is_string.then(|| statement.optional_text()).flatten() {
                    Some(text) => self.string(element, &text),
                    None => self.value(element, statement),
                };
                self.put(element, value_field, value);
            }
            None => return false,
        }
        true
    }

    fn multiplicity(&mut self, element: Id, statement: &mut Statement) {
        let bound = |statement: &mut Statement| match statement.eat("*") {
            true => json!(-1),
            false => statement.literal().unwrap_or_else(|| statement.fail("a bound")),
        };
        let lower = bound(statement);
        let upper = if statement.eat(".") && statement.eat(".") { bound(statement) } else { lower.clone() };
        statement.expect("]");
        let lower = self.inline(
            element,
            "LiteralInteger",
            json!({"value": if lower == -1 { json!(0) } else { lower }}),
        );
        let upper = self.inline(element, "LiteralUnlimitedNatural", json!({"value": upper}));
        self.put(element, "lowerValue", lower);
        self.put(element, "upperValue", upper);
    }

    fn property(&mut self, owner: Id, keyword: &str, statement: &mut Statement) {
        let metaclass = if keyword == "port" { "Port" } else { "Property" };
        let name = statement.optional_name().unwrap_or_default();
        let property = self.add_in(owner, "ownedAttributeIds", metaclass, &name);
        self.put(property, "aggregation", if keyword == "ref" { "none" } else { "composite" });
        let mut stereotype = PROXY_PORT;
        self.clauses(property, statement, |store, statement| {
            match statement.eat_any(&["readonly", "behavior", "full", "redefines"]) {
                Some("readonly") => store.put(property, "isReadOnly", true),
                Some("behavior") => store.put(property, "isBehavior", true),
                Some("full") => stereotype = FULL_PORT,
                Some(_) => store.refer(property, "redefinedPropertyIds", statement.path(), FEATURES),
                None => return store.typing(property, "defaultValue", statement),
            }
            true
        });
        if keyword == "port" {
            self.put(property, "appliedStereotypeIds", stereotype);
        }
    }

    fn flow(&mut self, owner: Id, keyword: &str, statement: &mut Statement) {
        let signal = statement.path();
        let name = signal.last().cloned().unwrap_or_default();
        let direction = match keyword {
            "in" => "_11_0_be00301_1147682907476_320772_1",
            "out" => "_11_0_be00301_1147682911522_704155_3",
            "inout" => "_11_0_be00301_1147682914827_793045_5",
            _ => {
                let reception = self.add_in(owner, "ownedReceptionIds", "Reception", &name);
                self.refer(reception, "signalId", signal, &["Signal"]);
                return self.clauses(reception, statement, |_, _| false);
            }
        };
        let flow = self.add_in(owner, "ownedAttributeIds", "Property", &format!("{keyword}{name}"));
        let classifier = self.classifier(flow, signal);
        self.put(flow, "typeId", classifier);
        self.put(flow, "appliedStereotypeIds", FLOW_PROPERTY);
        let tag = self.tag(flow, "ElementTaggedValue", DIRECTION);
        self.put(tag, "valueIds", direction);
        self.clauses(flow, statement, |_, _| false);
    }

    fn connector(&mut self, owner: Id, name: &str, is_binding: bool, statement: &mut Statement) {
        let connector = self.add_in(owner, "ownedConnectorIds", "Connector", name);
        if is_binding {
            self.put(connector, "appliedStereotypeIds", BINDING_CONNECTOR);
        }
        for path in statement.separated("to", Statement::path) {
            let end = self.add_in(connector, "endIds", "ConnectorEnd", "");
            let prefixes: Vec<Path> = (1..path.len()).map(|length| path[..length].to_vec()).collect();
            self.refer(end, "roleId", path, FEATURES);
            if let Some(part) = prefixes.last().filter(|_| !is_binding) {
                self.refer(end, "partWithPortId", part.clone(), FEATURES);
            }
            if prefixes.len() > usize::from(!is_binding) {
                self.put(end, "appliedStereotypeIds", NESTED_CONNECTOR_END);
                let tag = self.tag(end, "ElementTaggedValue", PROPERTY_PATH);
                prefixes.into_iter().for_each(|prefix| self.refer(tag, "valueIds", prefix, FEATURES));
            }
        }
        self.clauses(connector, statement, |_, _| false);
    }

    /// Reads any parameters, and returns them with their names.
    pub fn parameters(&mut self, owner: Id, statement: &mut Statement) -> Vec<(Id, String)> {
        let mut parameters = Vec::new();
        statement.parenthesised(|statement| {
            let direction = statement.eat_any(&["in", "out", "inout", "return"]).unwrap_or("in");
            let name = statement.optional_name().unwrap_or_default();
            let parameter = self.add_in(owner, "ownedParameterIds", "Parameter", &name);
            self.put(parameter, "direction", direction);
            self.clauses(parameter, statement, |store, statement| {
                store.typing(parameter, "defaultValue", statement)
            });
            parameters.push((parameter, name));
        });
        parameters
    }

    fn operation(&mut self, owner: Id, statement: &mut Statement) {
        let operation = self.add_in(owner, "ownedOperationIds", "Operation", &statement.name());
        let mut signature = statement.clone();
        self.parameters(operation, statement);
        self.clauses(operation, statement, |store, statement| {
            let has_method = statement.eat("do");
            if has_method {
                let method = store.behavior(owner, &mut signature, statement);
                store.put(operation, "methodIds", method);
            }
            has_method
        });
    }

    fn configuration(&mut self, owner: Id, statement: &mut Statement) {
        let configuration = self.add(owner, "Class", "Simulation");
        self.put(configuration, "appliedStereotypeIds", SIMULATION_CONFIG);
        let target = self.tag(configuration, "ElementTaggedValue", EXECUTION_TARGET);
        self.refer(target, "valueIds", statement.path(), &["Class", "StateMachine", "Activity"]);
        if statement.eat("unit") {
            let unit = self.tag(configuration, "StringTaggedValue", TIME_UNIT);
            self.put(unit, "value", json!([{"value": statement.name()}]));
        }
    }
}
