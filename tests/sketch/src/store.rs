//! The flat list of elements, and the references between them, which are resolved last.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::notation::{Path, Statement};

pub type Id = usize;
/// How the metaclass of what a name stands for may end. Empty: in any way.
pub type Kinds = &'static [&'static str];

pub const MODEL: Id = 0;
const PROJECT: &str = "PROJECT-sketch";
/// Starts a string that stands for a reference, by its number.
const PENDING: char = '\0';

struct Element {
    fields: Value,
    owner: Option<Id>,
    /// Its generals and its type: where else a name is looked for.
    heritage: Vec<Id>,
}

enum Reference {
    Element(Id),
    Named { from: Id, path: Path, kinds: Kinds, is_heritage: bool },
}

#[derive(Default)]
pub struct Store {
    elements: Vec<Element>,
    references: Vec<Reference>,
    by_name: HashMap<String, Vec<Id>>,
    values: usize,
}

impl Store {
    pub fn new() -> Self {
        let fields =
            json!({"id": format!("{PROJECT}_pm"), "type": "Model", "name": "Model", "ownerId": PROJECT});
        Store { elements: vec![Element { fields, owner: None, heritage: Vec::new() }], ..Store::default() }
    }

    pub fn add(&mut self, owner: Id, metaclass: &str, name: &str) -> Id {
        let id = self.elements.len();
        let fields = json!({
            "id": format!("_19_0_sketch_{id}"), "type": metaclass, "name": name, "ownerId": self.id(owner),
            "documentation": "", "appliedStereotypeIds": [],
        });
        self.elements.push(Element { fields, owner: Some(owner), heritage: Vec::new() });
        self.by_name.entry(name.to_string()).or_default().push(id);
        id
    }

    /// Adds an element, and names it in its owner's field. A field that ends in `Ids` is a list.
    pub fn add_in(&mut self, owner: Id, field: &str, metaclass: &str, name: &str) -> Id {
        let element = self.add(owner, metaclass, name);
        self.link(owner, field, element);
        element
    }

    pub fn link(&mut self, from: Id, field: &str, to: Id) {
        let id = self.id(to);
        self.put(from, field, id);
    }

    /// Sets a field, or adds to it if it ends in `Ids`.
    pub fn put(&mut self, element: Id, field: &str, value: impl Into<Value>) {
        match (&mut self.elements[element].fields[field], value.into()) {
            (Value::Array(list), value) if field.ends_with("Ids") => list.push(value),
            (slot, value) if field.ends_with("Ids") => *slot = json!([value]),
            (slot, value) => *slot = value,
        }
    }

    pub fn get(&self, element: Id, field: &str) -> &Value {
        &self.elements[element].fields[field]
    }

    pub fn is(&self, element: Id, metaclass: &str) -> bool {
        self.get(element, "type") == metaclass
    }

    fn pending(&mut self, reference: Reference) -> Value {
        self.references.push(reference);
        format!("{PENDING}{}", self.references.len() - 1).into()
    }

    pub fn id(&mut self, element: Id) -> Value {
        self.pending(Reference::Element(element))
    }

    /// The id of what `path` names, seen from `from`.
    pub fn named(&mut self, from: Id, path: Path, kinds: Kinds) -> Value {
        self.pending(Reference::Named { from, path, kinds, is_heritage: false })
    }

    pub fn refer(&mut self, from: Id, field: &str, path: Path, kinds: Kinds) {
        let id = self.named(from, path, kinds);
        self.put(from, field, id);
    }

    /// The id of a type or a general of `from`.
    pub fn classifier(&mut self, from: Id, path: Path) -> Value {
        let kinds = &["Class", "Signal", "Enumeration", "DataType", "Interface", "Actor"];
        match path.join(".").as_str() {
            "Boolean" => "_16_5_1_12c903cb_1245415335546_39033_4086".into(),
            "Integer" => "_16_5_1_12c903cb_1245415335546_8641_4088".into(),
            "Real" => "_11_5EAPbeta_be00301_1147431819399_50461_1671".into(),
            "String" => "_16_5_1_12c903cb_1245415335546_479030_4092".into(),
            _ => self.pending(Reference::Named { from, path, kinds, is_heritage: true }),
        }
    }

    /// A value specification, which is inlined in its owner.
    pub fn inline(&mut self, owner: Id, metaclass: &str, mut fields: Value) -> Value {
        self.values += 1;
        fields["id"] = format!("_19_0_sketch_value_{}", self.values).into();
        fields["type"] = metaclass.into();
        fields["ownerId"] = self.id(owner);
        fields
    }

    pub fn expression(&mut self, owner: Id, text: &str) -> Value {
        self.inline(owner, "OpaqueExpression", json!({"body": [text], "language": ["JavaScript"]}))
    }

    /// A number, a Boolean or an expression, if one comes next.
    pub fn unnamed_value(&mut self, owner: Id, statement: &mut Statement) -> Option<Value> {
        if let Some(text) = statement.optional_text() {
            return Some(self.expression(owner, &text));
        }
        let value = statement.literal()?;
        let metaclass = match value {
            Value::Bool(_) => "LiteralBoolean",
            _ if value.is_f64() => "LiteralReal",
            _ => "LiteralInteger",
        };
        Some(self.inline(owner, metaclass, json!({"value": value})))
    }

    pub fn value(&mut self, owner: Id, statement: &mut Statement) -> Value {
        if statement.eat("text") {
            return self.string(owner, &statement.text());
        }
        self.unnamed_value(owner, statement).unwrap_or_else(|| {
            let literal = self.named(owner, statement.path(), &["EnumerationLiteral"]);
            self.inline(owner, "InstanceValue", json!({"instanceId": literal}))
        })
    }

    pub fn string(&mut self, owner: Id, text: &str) -> Value {
        self.inline(owner, "LiteralString", json!({"value": text}))
    }

    pub fn constraint(&mut self, owner: Id, field: &str, name: &str, text: &str) -> Id {
        let constraint = self.add_in(owner, field, "Constraint", name);
        let specification = self.expression(constraint, text);
        self.put(constraint, "specification", specification);
        self.link(constraint, "constrainedElementIds", owner);
        constraint
    }

    /// Adds the record of a stereotype's tag. The caller fills in its values.
    pub fn tag(&mut self, element: Id, metaclass: &str, definition: &str) -> Id {
        let tag = self.add_in(element, "taggedValueIds", metaclass, "");
        self.put(tag, "tagDefinitionId", definition);
        tag
    }

    /// Reads the rest of a statement with `clause`, which says whether it read anything.
    pub fn clauses(
        &mut self,
        element: Id,
        statement: &mut Statement,
        mut clause: impl FnMut(&mut Self, &mut Statement) -> bool,
    ) {
        let mut overrides = Vec::new();
        while !statement.is_done() && !matches!(statement.word(0), "," | ")") {
            if statement.eat("@") {
                let field = statement.name();
                statement.expect("=");
                overrides.push((field, self.raw(element, statement)));
            } else if !clause(self, statement) {
                statement.fail("a clause of this statement");
            }
        }
        for (field, value) in overrides {
            self.elements[element].fields[field] = value;
        }
    }

    fn raw(&mut self, element: Id, statement: &mut Statement) -> Value {
        if statement.eat("[") {
            if statement.eat("]") {
                return json!([]);
            }
            let items = statement.separated(",", |statement| self.raw(element, statement));
            statement.expect("]");
            return items.into();
        }
        let literal = statement.literal().or_else(|| statement.optional_text().map(Value::from));
        literal.unwrap_or_else(|| self.named(element, statement.path(), &[]))
    }

    fn ancestry(&self, element: Id) -> impl Iterator<Item = Id> + '_ {
        std::iter::successors(Some(element), |&inner| self.elements[inner].owner)
    }

    /// The elements called `name` in `scope` or its heritage, nearest first.
    fn within(&self, scope: Id, name: &str) -> Vec<Id> {
        let mut scopes = vec![scope];
        let mut found = Vec::new();
        for index in 0.. {
            let Some(&scope) = scopes.get(index) else { break };
            for &candidate in self.by_name.get(name).into_iter().flatten() {
                let depth = self.ancestry(candidate).skip(1).position(|owner| owner == scope);
                found.extend(depth.map(|depth| (depth, index, candidate)));
            }
            for general in &self.elements[scope].heritage {
                if !scopes.contains(general) {
                    scopes.push(*general);
                }
            }
        }
        found.sort_unstable();
        found.into_iter().map(|(_, _, candidate)| candidate).collect()
    }

    fn descend(&self, scope: Id, path: &[String], accepts: &impl Fn(Id) -> bool) -> Option<Id> {
        let Some((first, rest)) = path.split_first() else { return accepts(scope).then_some(scope) };
        self.within(scope, first).into_iter().find_map(|inner| self.descend(inner, rest, accepts))
    }

    fn resolve(&self, reference: &Reference) -> Option<Id> {
        match *reference {
            Reference::Element(element) => Some(element),
            Reference::Named { ref path, .. } if path.is_empty() => None,
            Reference::Named { from, ref path, kinds, is_heritage } => {
                let metaclass = |found| self.get(found, "type").as_str().unwrap_or_default();
                // `redefines x` does not mean the `x` that says so, but a block may extend itself.
                let accepts = |found| {
                    (found != from || is_heritage)
                        && (kinds.is_empty() || kinds.iter().any(|kind| metaclass(found).ends_with(kind)))
                };
                let inside = self.is(from, "Activity") || self.is(from, "StructuredActivityNode");
                let owns = inside || self.is(from, "Class") && !is_heritage;
                self.ancestry(from)
                    .skip(usize::from(!owns))
                    .find_map(|scope| self.descend(scope, path, &accepts))
            }
        }
    }

    pub fn finish(mut self) -> String {
        for reference in &self.references {
            if let Reference::Named { from, is_heritage: true, .. } = *reference {
                let classifier = self.resolve(reference);
                self.elements[from].heritage.extend(classifier);
            }
        }
        let id = |reference| match (self.resolve(reference), reference) {
            (Some(element), _) => self.get(element, "id").clone(),
            (None, Reference::Named { path, .. }) if !path.is_empty() => {
                format!("_missing_{}", path.join("_")).into()
            }
            (None, _) => Value::Null,
        };
        let ids: Vec<Value> = self.references.iter().map(id).collect();
        let mut elements: Vec<Value> = self.elements.into_iter().map(|element| element.fields).collect();
        elements.iter_mut().for_each(|element| fill_in(element, &ids));
        correct_by_target(&mut elements);
        let lines: Vec<String> = elements.iter().map(Value::to_string).collect();
        format!("{{\"elements\":[\n{}\n]}}", lines.join(",\n"))
    }
}

fn fill_in(value: &mut Value, ids: &[Value]) {
    match value {
        Value::String(text) => {
            if let Some(number) = text.strip_prefix(PENDING).and_then(|number| number.parse::<usize>().ok()) {
                *value = ids[number].clone();
            }
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| fill_in(item, ids));
            items.retain(|item| !item.is_null());
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| fill_in(field, ids)),
        _ => {}
    }
}

/// Mends what depends on the kind of element that a name turned out to mean.
fn correct_by_target(elements: &mut [Value]) {
    let ids = |keep: fn(&&Value) -> bool| -> HashSet<Value> {
        elements.iter().filter(keep).map(|element| element["id"].clone()).collect()
    };
    let exits = ids(|element| element["kind"] == "exitPoint");
    let object_nodes = ids(|element| {
        element["type"].as_str().is_some_and(|kind| kind.ends_with("Pin") || kind == "ActivityParameterNode")
    });
    for element in elements {
        if let Some(points) = element["entryIds"].as_array().cloned() {
            let (exit, entry): (Vec<_>, Vec<_>) = points.into_iter().partition(|point| exits.contains(point));
            (element["entryIds"], element["exitIds"]) = (entry.into(), exit.into());
        }
        let at_object = ["sourceId", "targetId"].iter().any(|end| object_nodes.contains(&element[end]));
        if element["type"] == "ControlFlow" && at_object {
            element["type"] = "ObjectFlow".into();
        }
    }
}
