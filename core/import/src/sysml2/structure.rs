//! Parts, ports, items, enumerations and attributes.

use rustc_hash::FxHashMap;
use statewalk_model::*;

use super::Reader;
use super::chain::Context;
use super::tree::{Bounds, DeclId, Detail, Kind, Role};
use crate::record::{UNSUPPORTED, empty_block};

/// What the model holds for each declaration.
#[derive(Default)]
pub struct Made {
    elements: FxHashMap<DeclId, ElementId>,
    /// For definitions, and for usages that add something to theirs or stand alone.
    pub blocks: FxHashMap<DeclId, BlockId>,
    pub parts: FxHashMap<DeclId, PartId>,
    pub ports: FxHashMap<DeclId, PortId>,
    pub attributes: FxHashMap<DeclId, AttributeId>,
    pub signals: FxHashMap<DeclId, SignalId>,
    pub literals: FxHashMap<DeclId, (EnumerationId, usize)>,
    enumerations: FxHashMap<DeclId, EnumerationId>,
}

impl Reader<'_> {
    pub(super) fn ids(&self) -> Vec<DeclId> {
        self.decls.iter().filter(|(_, decl)| decl.owner.is_some()).map(|(id, _)| id).collect()
    }

    pub(super) fn in_package(&self, id: DeclId) -> bool {
        self.decl(self.owner(id)).kind == Kind::Package
    }

    pub(super) fn element(&mut self, id: DeclId) -> ElementId {
        if let Some(&known) = self.made.elements.get(&id) {
            return known;
        }
        let decl = self.decl(id);
        let owner =
            decl.owner.filter(|&owner| self.decl(owner).owner.is_some()).map(|owner| self.element(owner));
        let kind = match (self.kind(id), decl.is_definition) {
            (Kind::Package, _) => "package",
            (Kind::Part, true) => "part definition",
            (Kind::Part, false) => "part",
            (Kind::Port, true) => "port definition",
            (Kind::Port, false) => "port",
            (Kind::Item | Kind::Attribute, true) => "item definition",
            (Kind::Item, false) => "item",
            (Kind::Attribute, false) => "attribute",
            (Kind::Enumeration, _) => "enumeration",
            (Kind::State, _) => "state machine",
            (Kind::Connection, _) => "connection",
            (Kind::Verification, _) => "verification case",
            _ => "declaration",
        };
        let element = self.add_element(decl.label(), kind, owner, decl.span);
        self.made.elements.insert(id, element);
        element
    }

    /// The element of the nearest package or part around a declaration.
    pub(super) fn nearest_element(&mut self, id: DeclId) -> Option<ElementId> {
        let holds = |&each: &DeclId| matches!(self.decls[each].kind, Kind::Package | Kind::Part | Kind::Port);
        let holder = self.scopes(id).find(holds).filter(|&holder| self.decls[holder].owner.is_some());
        holder.map(|holder| self.element(holder))
    }

    pub(super) fn structure(&mut self) {
        let ids = self.ids();
        for &id in &ids {
            self.imported(id);
            self.heritage(id);
        }
        ids.iter().for_each(|&id| self.declare_type(id));
        ids.iter().for_each(|&id| self.declare_feature(id));
        ids.iter().for_each(|&id| self.relate(id));
        ids.iter().for_each(|&id| self.connections(id));
    }

    fn declare_type(&mut self, id: DeclId) {
        let decl = self.decl(id);
        match self.kind(id) {
            kind @ (Kind::Part | Kind::Port) => {
                let stands_alone = kind == Kind::Part && self.in_package(id);
                let adds = !decl.members.is_empty() || decl.types.len() + decl.supers.len() > 1;
                let is_bare = self.heritage(id).generals.is_empty();
                if decl.is_definition || stands_alone || adds || is_bare && kind == Kind::Part {
                    let kind = if kind == Kind::Part { BlockKind::Block } else { BlockKind::Interface };
                    self.add_block(id, kind);
                }
            }
            // Literals with values are constants.
            Kind::Enumeration if decl.members.iter().any(|&each| self.decl(each).value.is_some()) => {}
            Kind::Enumeration if decl.is_definition => {
                let element = self.element(id);
                let enumeration =
                    self.model.enumerations.alloc(Enumeration { element, literals: Vec::new() });
                self.made.enumerations.insert(id, enumeration);
                let is_literal =
                    |&&each: &&DeclId| matches!(self.decls[each].kind, Kind::Feature | Kind::Enumeration);
                for literal in decl.members.iter().filter(is_literal).copied().collect::<Vec<_>>() {
                    let written = self.decl(literal);
                    let literal_element =
                        self.add_element(written.label(), "literal", Some(element), written.span);
                    let literals = &mut self.model.enumerations[enumeration].literals;
                    self.made.literals.insert(literal, (enumeration, literals.len()));
                    literals.push(literal_element);
                }
            }
            Kind::Item | Kind::Attribute if decl.is_definition && self.scalar(id).is_none() => {
                let element = self.element(id);
                let signal =
                    Signal { element, generals: Vec::new(), attributes: Vec::new(), persistent: false };
                self.made.signals.insert(id, self.model.signals.alloc(signal));
            }
            _ => {}
        }
    }

    pub(super) fn add_block(&mut self, id: DeclId, kind: BlockKind) {
        let element = self.element(id);
        let block = self.model.blocks.alloc(empty_block(element, kind));
        self.model.sysml2_blocks.insert(block);
        self.made.blocks.insert(id, block);
    }

    fn scalar(&mut self, id: DeclId) -> Option<Type> {
        self.lineage(id).into_iter().find_map(|each| self.heritage(each).scalar)
    }

    pub(super) fn block_of(&mut self, id: DeclId) -> Option<BlockId> {
        self.lineage(id).iter().find_map(|each| self.made.blocks.get(each).copied())
    }

    /// The definition that an item is of.
    pub(super) fn item_definition(&mut self, id: DeclId) -> Option<DeclId> {
        self.lineage(id).into_iter().find(|each| self.made.signals.contains_key(each))
    }

    pub(super) fn type_of(&mut self, id: DeclId) -> Type {
        let enumeration = self.lineage(id).iter().find_map(|each| self.made.enumerations.get(each).copied());
        let signal = self.item_definition(id).map(|definition| Type::Signal(self.made.signals[&definition]));
        enumeration.map(Type::Enumeration).or(self.scalar(id)).or(signal).unwrap_or(Type::Unspecified)
    }

    /// Marks a block of which something is not known, so that nothing is proved of it.
    pub(super) fn spoil(&mut self, id: DeclId, reason: String) {
        if let Some(&block) = self.made.blocks.get(&id) {
            self.model.blocks[block].unknown.get_or_insert(reason);
        }
    }

    fn multiplicity(&mut self, id: DeclId) -> Multiplicity {
        match self.aliases(id).into_iter().find_map(|each| self.decl(each).bounds.as_ref()) {
            Some(Bounds::Literal(multiplicity)) => *multiplicity,
            Some(Bounds::Computed(span)) => {
                let reason = self.unsupported(id, *span, "a multiplicity that is not a plain number");
                self.spoil(self.owner(id), reason);
                Multiplicity::ONE
            }
            None => Multiplicity::ONE,
        }
    }

    /// A part that stands for another, and so holds no instance.
    pub(super) fn is_reference(&mut self, id: DeclId) -> bool {
        self.aliases(id).into_iter().map(|each| self.decl(each)).any(|decl| {
            decl.is_reference || decl.direction.is_some() || decl.value.is_some() || decl.referenced.is_some()
        })
    }

    pub(super) fn add_attribute(&mut self, id: DeclId, element: ElementId) -> AttributeId {
        let (ty, multiplicity, read_only) =
            (self.type_of(id), self.multiplicity(id), self.decl(id).is_constant);
        let attribute =
            Attribute { element, ty, multiplicity, default: None, read_only, redefines: Vec::new() };
        self.model.attributes.alloc(attribute)
    }

    fn declare_feature(&mut self, id: DeclId) {
        let (decl, owner, kind) = (self.decl(id), self.owner(id), self.kind(id));
        if let Kind::Other(keyword) = kind {
            let message = format!("`{keyword}` is not read");
            let reason = self.report(UNSUPPORTED, owner, decl.span, message);
            // The others describe, allocate or analyse a part, and do not change what it does.
            if matches!(keyword, "variant" | "message") && !decl.is_definition {
                self.spoil(owner, reason);
            }
            return;
        }
        if decl.is_variation {
            let reason = self.unsupported(id, decl.span, "a variation");
            self.spoil(id, reason.clone());
            self.spoil(owner, reason);
        }
        let (block, signal) = (self.made.blocks.get(&owner).copied(), self.made.signals.get(&owner).copied());
        if decl.is_definition || block.is_none() && signal.is_none() {
            return;
        }
        let in_port = self.kind(owner) == Kind::Port;
        match (kind, block) {
            (Kind::Part, Some(block)) => {
                let (element, multiplicity) = (self.element(id), self.multiplicity(id));
                let (ty, composite) = (self.block_of(id), !self.is_reference(id));
                let part = self.model.parts.alloc(Part {
                    element,
                    block: ty,
                    composite,
                    multiplicity,
                    redefines: Vec::new(),
                });
                self.model.blocks[block].parts.push(part);
                self.made.parts.insert(id, part);
            }
            (Kind::Port, Some(block)) => {
                let typed = self
                    .aliases(id)
                    .into_iter()
                    .map(|each| self.decl(each))
                    .find(|each| !each.types.is_empty());
                let port = Port {
                    element: self.element(id),
                    block: self.block_of(id),
                    conjugated: typed.is_some_and(|typed| typed.is_reversed),
                    is_behavior: false,
                    is_full: false,
                    multiplicity: self.multiplicity(id),
                    redefines: Vec::new(),
                };
                let port = self.model.ports.alloc(port);
                self.model.blocks[block].ports.push(port);
                self.made.ports.insert(id, port);
            }
            (Kind::Item | Kind::Attribute | Kind::Enumeration, Some(block)) if in_port => {
                match (decl.direction, self.type_of(id)) {
                    (Some(direction), Type::Signal(signal)) => {
                        let element = self.element(id);
                        self.model.blocks[block].flows.push(Flow { element, signal, direction });
                    }
                    _ if self.gap(id).is_some() => {}
                    _ => drop(self.unsupported(
                        id,
                        decl.span,
                        "a value on a port, other than an item that flows,",
                    )),
                }
            }
            (Kind::Item | Kind::Attribute | Kind::Enumeration, _) if !self.is_derived(id) => {
                // An item has each of its attributes once, however often it is redefined.
                if signal.is_some() && !self.heritage(id).redefined.is_empty() {
                    return;
                }
                let element = self.element(id);
                let attribute = self.add_attribute(id, element);
                self.made.attributes.insert(id, attribute);
                block.into_iter().for_each(|block| self.model.blocks[block].attributes.push(attribute));
                signal.into_iter().for_each(|signal| self.model.signals[signal].attributes.push(attribute));
            }
            _ => {}
        }
    }

    /// Fills in what refers to other declarations.
    fn relate(&mut self, id: DeclId) {
        fn among<T: Copy>(made: &FxHashMap<DeclId, T>, ids: &[DeclId]) -> Vec<T> {
            ids.iter().filter_map(|id| made.get(id).copied()).collect()
        }
        let (heritage, decl, owner) = (self.heritage(id), self.decl(id), self.owner(id));
        let is_structure = matches!(decl.kind, Kind::Part | Kind::Port | Kind::State);
        for (path, general) in
            decl.types.iter().zip(&heritage.generals).filter(|_| is_structure && decl.referenced.is_none())
        {
            let found = self.decl(*general);
            let fits = found.kind == decl.kind
                || matches!((decl.kind, found.kind), (Kind::Part, Kind::Item) | (_, Kind::Other(_)));
            if heritage.gap.is_none() && !fits {
                let wanted = format!("{:?}", decl.kind).to_lowercase();
                self.mistake(path.span(), format!("`{}` is not a {wanted} definition", found.label()));
            }
        }
        if let Some(&block) = self.made.blocks.get(&id) {
            let generals = heritage.generals.iter().filter_map(|&general| self.block_of(general)).collect();
            self.model.blocks[block].generals = generals;
            if let Some(gap) =
                heritage.gap.clone().filter(|_| self.model.blocks[block].kind == BlockKind::Block)
            {
                self.spoil(id, gap);
            }
        }
        if let Some(&signal) = self.made.signals.get(&id) {
            self.model.signals[signal].generals = among(&self.made.signals, &heritage.generals);
        }
        if let Some(&part) = self.made.parts.get(&id) {
            self.model.parts[part].redefines = among(&self.made.parts, &heritage.redefined);
        }
        if let Some(&port) = self.made.ports.get(&id) {
            self.model.ports[port].redefines = among(&self.made.ports, &heritage.redefined);
        }
        if let Some(&attribute) = self.made.attributes.get(&id) {
            self.model.attributes[attribute].redefines = among(&self.made.attributes, &heritage.redefined);
            self.model.attributes[attribute].default = self.initial_value(&mut Context::new(owner), id);
        }
        let is_stray = match decl.kind {
            Kind::Transition => !matches!(self.kind(owner), Kind::State | Kind::Action),
            Kind::Action if decl.role == Role::None => {
                !matches!(decl.detail, Detail::None)
                    && decl.name.is_none()
                    && self.made.blocks.contains_key(&owner)
            }
            _ => matches!(decl.role, Role::Entry | Role::Do | Role::Exit) && self.kind(owner) != Kind::State,
        };
        if matches!(decl.detail, Detail::Link(_)) && self.in_package(id) {
            self.unsupported(
                id,
                decl.span,
                "a connection that is not inside a part with the parts that it joins",
            );
        }
        if is_stray {
            let reason = self.unsupported(id, decl.span, "behaviour outside a state or an action");
            self.spoil(owner, reason);
        }
    }
}
