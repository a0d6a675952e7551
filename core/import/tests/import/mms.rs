//! Writes XMI as MDK would export it. It shares no code with the importer.

use std::collections::HashMap;

use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};
use serde_json::{Map, Value, json};
use statewalk_import::import;
use statewalk_model::Model;

const IDS: [(&str, &str); 22] = [
    ("Block", "_11_5EAPbeta_be00301_1147424179914_458922_958"),
    ("InterfaceBlock", "_17_0_3_17530432_1320213059640_259248_2362"),
    ("ConstraintBlock", "_11_5EAPbeta_be00301_1147767804973_159489_404"),
    ("Viewpoint", "_11_5EAPbeta_be00301_1147420812402_281263_364"),
    ("ValueType", "_11_5EAPbeta_be00301_1147430239267_179145_1189"),
    ("PartProperty", "_15_0_be00301_1199377756297_348405_2678"),
    ("FullPort", "_17_0_3_17530432_1320213032822_616987_2338"),
    ("FlowProperty", "_11_5EAPbeta_be00301_1147436061009_177713_1911"),
    ("direction", "_11_0_be00301_1147683111009_567035_99"),
    ("in", "_11_0_be00301_1147682907476_320772_1"),
    ("out", "_11_0_be00301_1147682911522_704155_3"),
    ("inout", "_11_0_be00301_1147682914827_793045_5"),
    ("propertyPath", "_11_5EAPbeta_be00301_1147431377925_245593_1615"),
    ("BindingConnector", "_15_0_be00301_1204738115945_253883_5044"),
    ("SimulationConfig", "_17_0beta_e9b034a_1286943326484_87480_1809"),
    ("executionTarget", "_17_0beta_e9b034a_1286943326500_367346_1860"),
    ("timeUnit", "_17_0_2_4_e9b034a_1375243667590_937487_3242"),
    ("second", "_17_0_2_4_e9b034a_1375243594167_747502_3190"),
    ("Boolean", "_16_5_1_12c903cb_1245415335546_39033_4086"),
    ("Integer", "_16_5_1_12c903cb_1245415335546_8641_4088"),
    ("Real", "_11_5EAPbeta_be00301_1147431819399_50461_1671"),
    ("String", "_16_5_1_12c903cb_1245415335546_479030_4092"),
];
/// Attributes that hold text and not references.
const PLAIN: &str = "name kind aggregation direction visibility symbol interactionOperator messageSort value";
/// Many-valued features, whose key ends in `Ids`.
const MANY: &str = "region subvertex transition trigger deferrableTrigger port node edge group argument inputValue \
    outputValue ownedAttribute ownedParameter ownedLiteral ownedOperation generalization end fragment lifeline message \
    covered coveredBy constrainedElement redefinedProperty classifier connection connectionPoint method operand \
    interruptingEdge inInterruptibleRegion inPartition client supplier";
/// The lists that MDK 4 leaves out.
const UNORDERED: &str = "packagedElement nestedClassifier ownedBehavior ownedConnector ownedRule slot event";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tags {
    /// Cameo 19 and earlier.
    Slots,
    TaggedValues,
}

#[derive(Default)]
struct Xml {
    tag: String,
    attributes: Vec<(String, String)>,
    children: Vec<Xml>,
    text: String,
}

impl Xml {
    fn parse(text: &str) -> Xml {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        let mut open = vec![Xml::default()];
        loop {
            let event = reader.read_event().unwrap();
            let top = open.last_mut().unwrap();
            match event {
                Event::Start(tag) => {
                    let attributes = tag.attributes().map(Result::unwrap).map(|each| {
                        (
                            each.key.0.to_owned(),
                            each.normalized_value(XmlVersion::Implicit1_0).unwrap().into_owned(),
                        )
                    });
                    open.push(Xml {
                        tag: tag.name().0.to_owned(),
                        attributes: attributes.collect(),
                        ..Xml::default()
                    });
                }
                Event::End(_) => {
                    let done = open.pop().unwrap();
                    open.last_mut().unwrap().children.push(done);
                }
                Event::Text(text) => top.text += &text.xml10_content(),
                Event::GeneralRef(name) => {
                    top.text += &quick_xml::escape::unescape(&format!("&{};", &*name)).unwrap()
                }
                Event::Eof => return top.children.remove(0),
                _ => {}
            }
        }
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.attributes.iter().find(|(each, _)| each == key).map(|(_, value)| value.as_str())
    }

    fn kind(&self) -> &str {
        self.get("xmi:type").unwrap_or(&self.tag).rsplit(':').next().unwrap()
    }

    fn is_value(&self) -> bool {
        let kind = self.kind();
        kind.starts_with("Literal")
            || kind == "Duration"
            || ["Expression", "Value", "Interval"].iter().any(|end| kind.ends_with(end))
    }

    /// The children, with those that Cameo keeps in an extension.
    fn members(&self) -> Vec<&Xml> {
        let mut members = Vec::new();
        for child in &self.children {
            let extensions = child.children.iter().filter(|each| each.tag == "modelExtension");
            members
                .extend(extensions.flat_map(|each| &each.children).filter(|each| each.tag != "ownedDiagram"));
            members.extend((child.tag != "xmi:Extension" && child.tag != "eAnnotations").then_some(child));
        }
        members
    }

    /// The id that this element refers to, if it is a reference.
    fn reference(&self) -> Option<&str> {
        let id = self.get("xmi:idref").or(self.get("href"))?.rsplit('#').next()?;
        let path =
            self.children.iter().flat_map(|each| &each.children).find_map(|each| each.get("referentPath"));
        let primitive = match path.unwrap_or(id).rsplit("::").next()? {
            "int" => "Integer",
            "boolean" => "Boolean",
            other => other,
        };
        built_in(primitive).filter(|_| self.tag == "type" || self.tag == "general").or(Some(id))
    }

    fn index<'a>(&'a self, by_id: &mut HashMap<&'a str, &'a Xml>) {
        by_id.extend(self.get("xmi:id").map(|id| (id, self)));
        self.members().into_iter().for_each(|child| child.index(by_id));
    }
}

fn built_in(name: &str) -> Option<&'static str> {
    IDS.iter().find(|(each, _)| *each == name).map(|&(_, id)| id)
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|each| each == word)
}

fn push(object: &mut Map<String, Value>, key: &str, value: Value) {
    object.entry(key).or_insert(json!([])).as_array_mut().unwrap().push(value);
}

struct Writer<'a> {
    by_id: HashMap<&'a str, &'a Xml>,
    elements: Vec<Value>,
}

impl Writer<'_> {
    fn element(&mut self, xml: &Xml, owner: &str) -> Value {
        let id = xml.get("xmi:id").unwrap_or_default();
        let Value::Object(mut object) = json!({"id": id, "type": xml.kind(), "ownerId": owner, "name": ""})
        else {
            unreachable!()
        };
        for (key, text) in xml.attributes.iter().filter(|(key, _)| !key.contains(':')) {
            let is_typed = key.starts_with("is") || (key == "value" && xml.kind() != "LiteralString");
            match key.as_str() {
                "body" | "language" => push(&mut object, key, json!(text)),
                _ if is_typed => _ = object.insert(key.clone(), text.parse().unwrap_or(json!(text))),
                _ if is_in(PLAIN, key) => _ = object.insert(key.clone(), json!(text)),
                _ => text.split(' ').for_each(|target| self.refer(&mut object, key, target)),
            }
        }
        for child in xml.members() {
            match (child.reference(), child.get("xmi:id")) {
                (Some(target), _) => self.refer(&mut object, &child.tag, target),
                (None, None) => push(&mut object, &child.tag, json!(child.text)),
                (None, Some(child_id)) => {
                    let written = self.element(child, id);
                    if !child.is_value() {
                        self.elements.push(written);
                        if !is_in(UNORDERED, &child.tag) {
                            self.refer(&mut object, &child.tag, child_id);
                        }
                    } else if xml.kind() == "Slot" || child.tag == "operand" {
                        push(&mut object, &child.tag, written);
                    } else {
                        object.insert(child.tag.clone(), written);
                    }
                }
            }
        }
        Value::Object(object)
    }

    fn refer(&mut self, object: &mut Map<String, Value>, feature: &str, target: &str) {
        let single = format!("{feature}Id");
        match self.by_id.get(target).copied() {
            Some(value) if value.is_value() => {
                _ = object.insert(feature.to_owned(), self.element(value, "elsewhere"))
            }
            _ if is_in(MANY, feature) || object.contains_key(&single) => {
                push(object, &format!("{single}s"), json!(target))
            }
            _ => _ = object.insert(single, json!(target)),
        }
    }

    /// Writes the application's tags, and returns its element and its stereotype.
    fn stereotype<'x>(&mut self, application: &'x Xml, tags: Tags) -> Option<(&'x str, &'static str)> {
        let (_, base) = application.attributes.iter().find(|(key, _)| key.starts_with("base_"))?;
        for tag in ["direction", "propertyPath", "executionTarget", "timeUnit"] {
            let nested =
                application.children.iter().filter(|child| child.tag == tag).filter_map(Xml::reference);
            let values: Vec<_> =
                application.get(tag).into_iter().flat_map(|text| text.split(' ')).chain(nested).collect();
            let values: Vec<_> = values.into_iter().map(|value| built_in(value).unwrap_or(value)).collect();
            let (Some(first), Some(definition)) = (values.first(), built_in(tag)) else { continue };
            let (holder, id) = (format!("{base}_asi"), format!("{base}_asi-slot-{definition}"));
            self.elements.push(match (tags, tag) {
                (Tags::TaggedValues, "timeUnit") if !first.starts_with('_') => {
                    json!({"id": id, "type": "StringTaggedValue", "ownerId": base,
                    "tagDefinitionId": definition, "value": [{"value": first}]})
                }
                (Tags::TaggedValues, _) => json!({"id": id, "type": "ElementTaggedValue", "ownerId": base,
                    "tagDefinitionId": definition, "valueIds": values}),
                (Tags::Slots, _) => {
                    let values = values.iter().map(|value| match tag {
                        "timeUnit" if !value.starts_with('_') => {
                            json!({"type": "LiteralString", "value": value})
                        }
                        "direction" | "timeUnit" => json!({"type": "InstanceValue", "instanceId": value}),
                        _ => json!({"type": "ElementValue", "elementId": value}),
                    });
                    json!({"id": id, "type": "Slot", "ownerId": holder, "definingFeatureId": definition,
                        "value": values.collect::<Vec<_>>()})
                }
            });
        }
        Some((base, built_in(application.kind()).unwrap_or("another stereotype")))
    }
}

/// The elements of one project, shuffled as MMS lists them.
pub fn elements(documents: &[String], tags: Tags) -> Vec<Value> {
    let documents: Vec<_> = documents.iter().map(|text| Xml::parse(text)).collect();
    let roots =
        documents.iter().flat_map(|root| if root.tag == "xmi:XMI" { root.members() } else { vec![root] });
    let roots: Vec<_> = roots.collect();
    let mut writer =
        Writer { by_id: HashMap::new(), elements: vec![json!({"id": "project", "type": "Project"})] };
    roots.iter().for_each(|root| root.index(&mut writer.by_id));
    let mut applied: HashMap<&str, Vec<&str>> = HashMap::new();
    for root in roots {
        if root.tag.starts_with("uml:") {
            let written = writer.element(root, "project");
            writer.elements.push(written);
        } else if let Some((base, stereotype)) = writer.stereotype(root, tags) {
            applied.entry(base).or_default().push(stereotype);
        }
    }
    let mut elements = writer.elements;
    for index in 0..elements.len() {
        let id = elements[index]["id"].as_str().unwrap().to_owned();
        let Some(stereotypes) = applied.get(id.as_str()) else { continue };
        if tags == Tags::Slots {
            elements[index]["_appliedStereotypeIds"] = json!(stereotypes);
            elements.push(json!({"id": format!("{id}_asi"), "type": "InstanceSpecification", "ownerId": id,
                "classifierIds": stereotypes, "stereotypedElementId": id}));
        } else {
            elements[index]["appliedStereotypeIds"] = json!(stereotypes);
        }
    }
    fastrand::Rng::with_seed(1).shuffle(&mut elements);
    elements
}

pub fn assert_same_as_json(documents: &[String], from_xmi: &Model, what: &str) {
    // Only XMI names the project and the element that a missing reference means.
    let lines = |model: &Model| {
        // Nor does JSON hold diagrams.
        let sheets = format!("sheets: {:#?}", model.sheets).replace('\n', "\n    ");
        let text = format!("{model:#?}").replace(&sheets, "sheets: []");
        text.lines().filter(|line| !line.contains("was not opened")).map(str::to_owned).collect::<Vec<_>>()
    };
    let expected = lines(from_xmi);
    for tags in [Tags::Slots, Tags::TaggedValues] {
        let text = json!({"elements": elements(documents, tags)}).to_string();
        let actual = lines(&import(vec![crate::file("export.json", text)]).unwrap());
        if let Some(line) = (0..expected.len()).find(|&line| actual.get(line) != expected.get(line)) {
            let near = |lines: &[String]| lines[line.saturating_sub(8)..lines.len().min(line + 4)].join("\n");
            panic!("{what} differs with {tags:?}.\nXMI:\n{}\nJSON:\n{}", near(&expected), near(&actual));
        }
    }
}
