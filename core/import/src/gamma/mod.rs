//! Gamma's `.gsm` models and `.gpm` properties, which refer to elements by their position.

mod action;
mod component;
mod expression;
mod paths;
mod property;
mod statechart;

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;

use crate::ImportError;
use crate::record::{self, MISSING, UNSUPPORTED, empty_block, in_words};
use crate::store::{Item, Store};
use paths::Paths;

/// A reading, or why there is none.
type Reading<T> = Result<T, String>;

pub fn read(store: &Store, model: &mut Model) -> Result<(), ImportError> {
    record::check_state_nesting(store.items())?;
    let mut reader =
        Reader { model, paths: Paths::new(store), reported: FxHashSet::default(), ids: Ids::default() };
    let roots = |kind| store.items().filter(move |item| item.owner().is_none() && item.kind() == kind);
    let members = |feature| roots("Package").flat_map(move |package| package.nested(feature));

    members("typeDeclarations").for_each(|declaration| reader.declare_enumeration(declaration));
    members("interfaces").for_each(|interface| reader.declare_interface(interface));
    members("interfaces").for_each(|interface| reader.inherit_interface(interface));
    members("components").for_each(|component| reader.declare_component(component));
    members("components").for_each(|component| reader.add_ports(component));
    members("components").for_each(|component| reader.fill_component(component));
    roots("PropertyPackage").try_for_each(|package| reader.read_properties(package))
}

#[derive(Default)]
struct Ids<'a> {
    elements: FxHashMap<Item<'a>, ElementId>,
    blocks: FxHashMap<Item<'a>, BlockId>,
    enumerations: FxHashMap<Item<'a>, EnumerationId>,
    signals: FxHashMap<Item<'a>, SignalId>,
    ports: FxHashMap<Item<'a>, PortId>,
    parts: FxHashMap<Item<'a>, PartId>,
    attributes: FxHashMap<Item<'a>, AttributeId>,
    vertices: FxHashMap<Item<'a>, VertexId>,
    timers: FxHashMap<Item<'a>, TimerId>,
}

struct Reader<'a, 'm> {
    model: &'m mut Model,
    paths: Paths<'a>,
    /// A missing file is reported once for each component that needs it.
    reported: FxHashSet<(String, Option<ElementId>)>,
    ids: Ids<'a>,
}

impl<'a> Reader<'a, '_> {
    fn element(&mut self, item: Item<'a>, kind: &'static str) -> ElementId {
        let name = if is_tool_id(item.name()) { "" } else { item.name() };
        let element = self.element_named(item, kind, name);
        self.ids.elements.insert(item, element);
        element
    }

    /// A further element at the item's place, which the item's children are not owned by.
    fn element_named(&mut self, item: Item<'a>, kind: &'static str, name: &str) -> ElementId {
        let known = item.ancestry().skip(1).find_map(|owner| self.ids.elements.get(&owner).copied());
        let package = item.ancestry().skip(1).last();
        let owner = known.or_else(|| Some(self.element(package?, "package")));
        let source_id = self.paths.path_of(item);
        self.model.elements.alloc(Element { name: name.to_owned(), kind, owner, source_id })
    }

    /// What a reference leads to, among the things already read.
    fn lookup<T: Copy>(
        &self,
        item: Item<'a>,
        feature: &'a str,
        among: &FxHashMap<Item<'a>, T>,
    ) -> Reading<T> {
        let target = self.paths.follow(item, feature)?;
        among.get(&target).copied().ok_or_else(|| format!("the {} has no reading here", describe(target)))
    }

    /// The member of a package in which the element lies.
    fn component(&self, element: ElementId) -> Option<ElementId> {
        self.model.ancestry(element).take_while(|&level| self.model.elements[level].kind != "package").last()
    }

    /// Reports a reading that failed.
    fn checked<T>(&mut self, element: ElementId, reading: Reading<T>) -> Reading<T> {
        if let Err(reason) = &reading {
            if !reason.ends_with(paths::NOT_FOUND) {
                record::report(self.model, UNSUPPORTED, element, reason);
            } else if self.reported.insert((reason.clone(), self.component(element))) {
                record::report(self.model, MISSING, element, reason);
            }
        }
        reading
    }

    /// Marks the block as not fully known if the reading failed.
    fn require<T>(&mut self, block: BlockId, reading: Reading<T>) -> Option<T> {
        let reason = match reading {
            Ok(value) => return Some(value),
            Err(reason) => reason,
        };
        if self.model.blocks[block].unknown.is_none() {
            self.model.blocks[block].unknown =
                self.checked(self.model.blocks[block].element, Err::<(), _>(reason)).err();
        }
        None
    }

    /// Requires that the item uses none of these features.
    fn forbid(&mut self, block: BlockId, item: Item<'a>, features: &[&'a str]) {
        for &feature in features {
            if item.child(feature).is_some() || item.text(feature).is_some() {
                let reason =
                    format!("the {} has {}, which cannot be read", describe(item), in_words(feature));
                self.require::<()>(block, Err(reason));
            }
        }
    }

    /// Requires that the item's annotations leave its meaning as it is.
    fn check_annotations(&mut self, block: BlockId, item: Item<'a>) {
        const HARMLESS: [&str; 7] =
            ["Wrapper", "Mutant", "Unremovable", "Injected", "Final", "DeclarationReference", "TransitionId"];
        for annotation in item.nested("annotations") {
            if !HARMLESS.iter().any(|harmless| annotation.kind().starts_with(harmless)) {
                self.require::<()>(block, unsupported(annotation));
            }
        }
    }

    fn declare_enumeration(&mut self, declaration: Item<'a>) {
        let is_enumeration = |definition: &Item| definition.kind() == "EnumerationTypeDefinition";
        let Some(definition) = declaration.child("type").filter(is_enumeration) else { return };
        let element = self.element(declaration, "enumeration");
        let literals = definition.nested("literals").map(|each| self.element(each, "literal")).collect();
        let enumeration = self.model.enumerations.alloc(Enumeration { element, literals });
        self.ids.enumerations.insert(definition, enumeration);
    }

    fn type_of(&self, declaration: Item<'a>) -> Reading<Type> {
        const MAX_ALIASES: usize = 32;
        let mut definition = part(declaration, "type")?;
        for _ in 0..MAX_ALIASES {
            match definition.kind() {
                "BooleanTypeDefinition" => return Ok(Type::Boolean),
                "IntegerTypeDefinition" => return Ok(Type::Integer),
                "DecimalTypeDefinition" | "RationalTypeDefinition" => return Ok(Type::Real),
                "TypeReference" => definition = part(self.paths.follow(definition, "reference")?, "type")?,
                _ => break,
            }
        }
        self.ids
            .enumerations
            .get(&definition)
            .map_or_else(|| unsupported(definition), |&id| Ok(Type::Enumeration(id)))
    }

    /// A variable, or an event's parameter. Its default is read later.
    fn declare_attribute(&mut self, block: BlockId, item: Item<'a>, kind: &'static str) -> AttributeId {
        let element = self.element(item, kind);
        self.check_annotations(block, item);
        let ty = self.require(block, self.type_of(item)).unwrap_or(Type::Unspecified);
        let attribute = self.model.attributes.alloc(Attribute {
            element,
            ty,
            multiplicity: Multiplicity::ONE,
            default: None,
            read_only: false,
            redefines: Vec::new(),
        });
        self.ids.attributes.insert(item, attribute);
        attribute
    }

    fn declare_block(&mut self, item: Item<'a>, word: &'static str, kind: BlockKind) -> BlockId {
        let element = self.element(item, word);
        let block = self.model.blocks.alloc(empty_block(element, kind));
        self.ids.blocks.insert(item, block);
        block
    }

    fn declare_interface(&mut self, interface: Item<'a>) {
        let block = self.declare_block(interface, "interface", BlockKind::Interface);
        self.forbid(block, interface, &["invariants"]);
        for declaration in interface.nested("events") {
            let Some(event) = self.require(block, part(declaration, "event")) else { continue };
            let element = self.element(event, "event");
            let parameters = event.nested("parameterDeclarations");
            let attributes =
                parameters.map(|each| self.declare_attribute(block, each, "parameter")).collect();
            let persistent = event.text("persistency") == Some("PERSISTENT");
            let signal =
                self.model.signals.alloc(Signal { element, generals: Vec::new(), attributes, persistent });
            self.ids.signals.insert(event, signal);
            let direction = match declaration.text("direction").unwrap_or("IN") {
                "IN" => Ok(Direction::In),
                "OUT" => Ok(Direction::Out),
                "INOUT" => Ok(Direction::InOut),
                _ => Err(format!("the internal event {} cannot be read", event.name())),
            };
            if let Some(direction) = self.require(block, direction) {
                self.model.blocks[block].flows.push(Flow { element, signal, direction });
            }
        }
    }

    fn inherit_interface(&mut self, interface: Item<'a>) {
        let block = self.ids.blocks[&interface];
        for parent in self.paths.follow_all(interface, "parents") {
            let general = self.require(block, parent).and_then(|parent| self.ids.blocks.get(&parent));
            self.model.blocks[block].generals.extend(general);
        }
    }

    /// The interface of a port, and those that it inherits from.
    fn interfaces(&self, port: PortId) -> Vec<BlockId> {
        self.model.ports[port].block.map(|block| self.model.lineage(block)).unwrap_or_default()
    }

    fn inputs(&self, port: PortId) -> Vec<SignalId> {
        let flows = self.model.flows_of(port).into_iter();
        flows.filter(|&(_, direction)| direction != Direction::Out).map(|(signal, _)| signal).collect()
    }

    /// The `port` and the `event` that the item refers to.
    fn port_event(&self, item: Item<'a>) -> Reading<(PortId, SignalId)> {
        Ok((self.lookup(item, "port", &self.ids.ports)?, self.lookup(item, "event", &self.ids.signals)?))
    }
}

/// A nested element that must be there.
fn part<'a>(item: Item<'a>, feature: &'a str) -> Reading<Item<'a>> {
    item.child(feature).ok_or_else(|| format!("the {} has no {}", describe(item), in_words(feature)))
}

fn unsupported<T>(item: Item) -> Reading<T> {
    Err(format!("Gamma's {} cannot be read", describe(item)))
}

fn describe(item: Item) -> String {
    let kind = if item.kind().is_empty() { item.role().trim_end_matches('s') } else { item.kind() };
    format!("{} {}", in_words(kind), item.name()).trim_end().to_owned()
}

/// An id that EMF or Cameo made up, such as `_TZtT0VnEEey1CcIgUtMNtg` or `_18_0_5_c0402fd_1470_13`.
fn is_tool_id(name: &str) -> bool {
    let Some(id) = name.strip_prefix('_') else { return false };
    let is_emf = id.len() == 22 && id.as_bytes()[8] == b'E' && id.ends_with(['A', 'Q', 'g', 'w']);
    is_emf || (id.len() > 22 && id.starts_with(|first: char| first.is_ascii_digit()))
}
