//! INTO-SysML: the blocks of its architecture diagrams, and the instances of its connection diagrams.

mod files;
mod instances;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::architecture::*;
use statewalk_model::{Diagnostic, closure};

use super::metaclass::kind_of;
use super::value::multiplicity;
use super::{Reader, lineage, owned};
use crate::ImportError;
use crate::store::{Item, Link};

const UNRESOLVED: &str = "unresolved-reference";

/// A design, with the items that it was read from.
#[derive(Default)]
struct Declarations<'a> {
    design: Design,
    ids: FxHashMap<Item<'a>, DeclarationId>,
    blocks: FxHashMap<DeclarationId, Block<'a>>,
    /// Each output's inputs.
    dependencies: FxHashMap<Item<'a>, Vec<Item<'a>>>,
    /// The type that each connector carries.
    flows: FxHashMap<Item<'a>, Link<'a>>,
}

/// With the inherited features, less the redefined ones.
struct Block<'a> {
    item: Item<'a>,
    /// In the order of [`Declaration::members`].
    members: Vec<Item<'a>>,
    ports: Vec<Item<'a>>,
    connectors: Vec<Item<'a>>,
}

impl<'a> Reader<'a, '_> {
    /// Other profiles have a «System» too, so only the stereotypes of components mark a model as INTO-SysML.
    pub(super) fn read_designs(&mut self, classes: &[Item<'a>]) -> Result<(), ImportError> {
        let is_component = |name| matches!(name, "EComponent" | "POComponent" | "Cyber");
        let components: Vec<_> =
            classes.iter().copied().filter(|&each| self.stereotypes.names(each).any(is_component)).collect();
        if components.is_empty() {
            return Ok(());
        }
        statewalk_optional::begin();
        let systems: Vec<_> =
            classes.iter().copied().filter(|&each| self.role(each) == Role::System).collect();
        for documents in files::groups(self.store, &systems, &components) {
            let is_inside = |item: &Item| documents.contains(&item.document());
            let items: Vec<_> = self.store.items().filter(is_inside).collect();
            let mut declared = Declarations::default();
            self.declare_design(&mut declared, classes.iter().copied().filter(is_inside).collect());
            self.read_relations(&mut declared, &items);
            self.read_files(&mut declared, &items);
            for root in roots(&declared.design) {
                let file = declared.blocks[&root].item.file();
                self.read_instances(&mut declared, root).map_err(|cause| cause.of(file))?;
            }
            self.model.designs.push(declared.design);
        }
        Ok(())
    }

    fn role(&self, block: Item<'a>) -> Role {
        let roles =
            [("System", Role::System), ("EComponent", Role::Encapsulating), ("POComponent", Role::PartOf)];
        roles.iter().find(|role| self.stereotypes.has(block, role.0)).map_or(Role::Plain, |role| role.1)
    }

    /// Modelio writes a tag with its stereotype's name in front.
    fn profile_tag(&self, item: Item<'a>, names: [&'a str; 2]) -> Vec<Link<'a>> {
        names.into_iter().flat_map(|name| self.stereotypes.tag(item, name)).collect()
    }

    fn note(&mut self, declared: &mut Declarations, rule: &'static str, item: Item<'a>, message: String) {
        declared.design.diagnostics.push(Diagnostic { rule, element: self.element(item), message });
    }

    fn note_unresolved(&mut self, declared: &mut Declarations, item: Item<'a>, what: &str, reference: &str) {
        let message = format!("Its {what} {} is in none of the files.", self.store.referent(reference));
        self.note(declared, UNRESOLVED, item, message);
    }

    fn declare_design(&mut self, declared: &mut Declarations<'a>, mut blocks: Vec<Item<'a>>) {
        blocks.retain(|&each| {
            self.block_of(each)
                .is_some_and(|id| self.model.blocks[id].kind == statewalk_model::BlockKind::Block)
        });
        for &item in &blocks {
            let declaration = Declaration {
                element: self.element(item),
                role: self.role(item),
                is_abstract: item.flag("isAbstract"),
                generals: Vec::new(),
                members: Vec::new(),
            };
            declared.ids.insert(item, declared.design.blocks.alloc(declaration));
        }
        blocks.into_iter().for_each(|item| self.declare_members(declared, item));
    }

    fn declare_members(&mut self, declared: &mut Declarations<'a>, item: Item<'a>) {
        let id = declared.ids[&item];
        for general in owned(item, "Generalization").into_iter().filter_map(|each| each.link("general")) {
            match general {
                Ok(general) => declared.design.blocks[id].generals.extend(declared.ids.get(&general)),
                Err(reference) => self.note_unresolved(declared, item, "general", reference),
            }
        }
        for feature in item.list("ownedAttribute") {
            if let Some(owner) = feature.owner().filter(|&owner| owner != item) {
                let message = format!("Both {} and {} own it.", owner.name(), item.name());
                self.note(declared, "part-has-two-owners", feature, message);
            }
        }
        let mut features: Vec<_> =
            lineage(item).into_iter().flatten().rev().flat_map(Item::children).collect();
        let redefines = |each: &Item<'a>| each.list("redefinedProperty").chain(each.list("redefinedPort"));
        let redefined: FxHashSet<_> = features.iter().flat_map(redefines).collect();
        features.retain(|each| !redefined.contains(each));
        let of_kind =
            |kind| features.iter().copied().filter(|&each| kind_of(each) == kind).collect::<Vec<_>>();
        let mut block =
            Block { item, members: Vec::new(), ports: of_kind("Port"), connectors: of_kind("Connector") };

        let properties = of_kind("Property");
        let ends = block.connectors.iter().flat_map(|each| each.list("end"));
        let connected: FxHashSet<_> = ends.flat_map(|end| self.end_parts(end)).flatten().collect();
        let lists_instances = properties.iter().any(|&each| self.stereotypes.has(each, "BlockInstance"));
        for property in properties {
            let is_marked = self.stereotypes.has(property, "BlockInstance");
            let is_composite = property.text("aggregation") == Some("composite");
            let has_association = property.link("association").is_some();
            let is_composition = is_composite && (!is_marked || has_association);
            let is_instance =
                is_marked || is_composite && (!lists_instances || connected.contains(&property));
            match property.link("type").filter(|_| is_composition || is_instance) {
                Some(Ok(ty)) if declared.ids.contains_key(&ty) => {
                    let member = Member {
                        element: self.element(property),
                        block: declared.ids[&ty],
                        multiplicity: multiplicity(property),
                        is_composition,
                        is_instance,
                        is_inherited: property.owner() != Some(item),
                    };
                    declared.design.blocks[id].members.push(member);
                    block.members.push(property);
                }
                Some(Err(reference)) if types::primitive(self.store, Err(reference)).is_none() => {
                    self.note_unresolved(declared, property, "type", reference);
                }
                _ => {}
            }
        }
        self.read_dependency_tags(declared, &block.ports);
        declared.blocks.insert(id, block);
    }

    /// The parts that a connector's end goes through, outermost first.
    fn end_parts(&self, end: Item<'a>) -> Vec<Link<'a>> {
        let mut parts = self.stereotypes.tag(end, "propertyPath");
        parts.extend(end.link("partWithPort").filter(|part| !parts.contains(part)));
        parts
    }

    /// The tag refers to ports, or lists their names.
    fn read_dependency_tags(&mut self, declared: &mut Declarations<'a>, ports: &[Item<'a>]) {
        let by_name: FxHashMap<&str, Item> = ports.iter().map(|&port| (port.name(), port)).collect();
        for &port in ports {
            for link in self.profile_tag(port, ["depends", "FlowPort_depends"]) {
                let text = link.err().unwrap_or_default();
                let is_list = !by_name.contains_key(text);
                let names = text.split(|each| is_list && matches!(each, ',' | ';' | ' '));
                let named =
                    names.filter(|name| !name.is_empty()).map(|name| by_name.get(name).copied().ok_or(name));
                for input in link.ok().map(Ok).into_iter().chain(named) {
                    match input {
                        Ok(input) => declared.dependencies.entry(port).or_default().push(input),
                        Err(name) => self.note_unresolved(declared, port, "dependency", name),
                    }
                }
            }
        }
    }

    /// Dependencies between ports, and the item flows that type connectors.
    fn read_relations(&mut self, declared: &mut Declarations<'a>, items: &[Item<'a>]) {
        for &item in items {
            match kind_of(item) {
                "Dependency" | "Usage" => {
                    for output in item.list("client").filter(|&client| kind_of(client) == "Port") {
                        for supplier in item.links("supplier") {
                            match supplier {
                                Ok(input) if kind_of(input) != "Port" => {}
                                Ok(input) => declared.dependencies.entry(output).or_default().push(input),
                                Err(reference) => {
                                    self.note_unresolved(declared, output, "dependency", reference)
                                }
                            }
                        }
                    }
                }
                "InformationFlow" => {
                    let connectors = item.list("realizingConnector");
                    declared.flows.extend(connectors.filter_map(|each| Some((each, item.link("conveyed")?))));
                }
                "Connector" => {
                    let ty = item.link("type").filter(|ty| !ty.is_ok_and(|ty| ty.kind() == "Association"));
                    declared.flows.extend(ty.map(|ty| (item, ty)));
                }
                _ => {}
            }
        }
    }
}

/// The systems. With none, the blocks that hold others and that nothing holds, so that the rest is still checked.
fn roots(design: &Design) -> Vec<DeclarationId> {
    let blocks = || design.blocks.iter();
    let members = blocks().flat_map(|(_, block)| &block.members);
    let held: FxHashSet<_> = members
        .flat_map(|member| closure(member.block, |each| design.blocks[each].generals.clone()))
        .collect();
    let systems: Vec<_> =
        blocks().filter(|(_, block)| block.role == Role::System).map(|(id, _)| id).collect();
    let outermost = blocks().filter(|(id, block)| !held.contains(id) && !block.members.is_empty());
    let choices =
        [systems, outermost.map(|(id, _)| id).collect(), blocks().take(1).map(|(id, _)| id).collect()];
    choices.into_iter().find(|choice| !choice.is_empty()).unwrap_or_default()
}
