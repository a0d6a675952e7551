//! The instances under a system, with their ports and connectors.

use rustc_hash::FxHashMap;
use statewalk_model::ArenaMap;
use statewalk_model::architecture::*;

use super::Declarations;
use super::types::Types;
use crate::Cause;
use crate::cosim::builder::{Builder, element};
use crate::store::Item;
use crate::uml::Reader;
use crate::uml::metaclass::kind_of;

const FOREIGN_PORT: &str = "port-not-of-block";

/// What the blocks under a system say, with every reference resolved.
#[derive(Default)]
struct Plan<'a> {
    ports: FxHashMap<Item<'a>, (Causality, Option<ValueTypeId>)>,
    wires: FxHashMap<DeclarationId, Vec<Wire<'a>>>,
}

struct Wire<'a> {
    connector: Item<'a>,
    /// The parts that each end goes through, and then its port.
    ends: [Vec<Item<'a>>; 2],
    flow: Option<ValueTypeId>,
}

/// A block's features, for finding those that connectors name.
#[derive(Default)]
struct Features<'a> {
    /// Also under the features that they redefine. A part comes with its block.
    all: FxHashMap<(DeclarationId, Item<'a>), (Item<'a>, Option<DeclarationId>)>,
    /// The parts of a block that have a port.
    bearers: FxHashMap<(DeclarationId, Item<'a>), Vec<Item<'a>>>,
}

impl<'a> Reader<'a, '_> {
    pub(super) fn read_instances(
        &mut self,
        declared: &mut Declarations<'a>,
        root: DeclarationId,
    ) -> Result<(), Cause> {
        let mut types = Types::default();
        let plan = self.plan(declared, &mut types, root);
        let item = declared.blocks[&root].item;
        let notation = Notation::IntoSysml { design: self.model.designs.len(), block: self.block_of(item) };
        // The instances are not features of the block, so they go under an element of their own.
        let owner = self.model.elements[declared.design.blocks[root].element].owner;
        let system = element(self.model, item.name(), "system", owner, item.id());
        let mut builder = Builder::new(self.model, system, item.file(), notation);
        builder.built.types = types.arena;
        let blocks = ArenaMap::from_iter([(builder.built.root(), root)]);
        let (children, terminals) = Default::default();
        let mut tree = Tree { builder, declared, plan: &plan, blocks, children, terminals };
        let mut components = vec![tree.builder.built.root()];
        let mut position = 0;
        while let Some(&component) = components.get(position) {
            tree.populate(component, &mut components)?;
            position += 1;
        }
        components.into_iter().try_for_each(|component| tree.connect(component))?;
        tree.builder.finish();
        Ok(())
    }

    fn plan(
        &mut self,
        declared: &mut Declarations<'a>,
        types: &mut Types<'a>,
        root: DeclarationId,
    ) -> Plan<'a> {
        let members = |id: DeclarationId| &declared.design.blocks[id].members;
        let used = statewalk_model::closure(root, |id| members(id).iter().map(|member| member.block));
        let mut features = Features::default();
        for &id in &used {
            let block = &declared.blocks[&id];
            let instances = block.members.iter().zip(members(id)).filter(|(_, member)| member.is_instance);
            let parts = instances.map(|(&part, member)| (part, Some(member.block)));
            for (feature, ty) in parts.chain(block.ports.iter().map(|&port| (port, None))) {
                let redefined =
                    |each: Item<'a>| each.list("redefinedProperty").chain(each.list("redefinedPort"));
                for alias in statewalk_model::closure(feature, redefined) {
                    features.all.insert((id, alias), (feature, ty));
                }
                for &port in ty.iter().flat_map(|ty| &declared.blocks[ty].ports) {
                    features.bearers.entry((id, port)).or_default().push(feature);
                }
            }
        }
        let mut plan = Plan::default();
        for id in used {
            for port in declared.blocks[&id].ports.clone() {
                let ty = port.link("type").and_then(|link| self.value_type(declared, types, port, link));
                plan.ports.insert(port, (self.causality(port), ty));
                let mut inputs = declared.dependencies.remove(&port).unwrap_or_default();
                for input in &mut inputs {
                    match features.all.get(&(id, *input)) {
                        Some(&(own, None)) => *input = own,
                        _ => {
                            let message =
                                format!("It depends on {}, which is no port of its block.", input.name());
                            self.note(declared, FOREIGN_PORT, port, message);
                        }
                    }
                }
                declared.dependencies.insert(port, inputs);
            }
            for connector in declared.blocks[&id].connectors.clone() {
                let ends: Vec<_> =
                    connector.list("end").map(|end| self.end(declared, &features, id, end)).collect();
                let Ok([Some(one), Some(other)]) = <[_; 2]>::try_from(ends) else { continue };
                let link = declared.flows.get(&connector).copied();
                let flow = link.and_then(|link| self.value_type(declared, types, connector, link));
                plan.wires.entry(id).or_default().push(Wire { connector, ends: [one, other], flow });
            }
        }
        plan
    }

    fn causality(&self, port: Item<'a>) -> Causality {
        let written = self.profile_tag(port, ["direction", "FlowPort_direction"]);
        let direction = written.first().map(|&link| crate::uml::stereotype::name_of(self.store, link));
        match (direction.unwrap_or_default().to_lowercase().as_str(), port.flag("isConjugated")) {
            ("in", false) | ("out", true) => Causality::Input,
            ("out", false) | ("in", true) => Causality::Output,
            _ => Causality::Either,
        }
    }

    /// The path of a connector's end, if it leads to a port.
    fn end(
        &mut self,
        declared: &mut Declarations<'a>,
        features: &Features<'a>,
        owner: DeclarationId,
        end: Item<'a>,
    ) -> Option<Vec<Item<'a>>> {
        let connector = end.owner()?;
        let links = self.end_parts(end).into_iter().chain(end.link("role"));
        let written = links.collect::<Result<Vec<_>, _>>();
        let mut path =
            written.map_err(|reference| self.note_unresolved(declared, connector, "end", reference)).ok()?;
        let port = *path.last().filter(|&&last| kind_of(last) == "Port")?;
        // Modelio may leave the part out.
        if path.len() == 1
            && !features.all.contains_key(&(owner, port))
            && let Some(&[only]) = features.bearers.get(&(owner, port)).map(Vec::as_slice)
        {
            path.insert(0, only);
        }
        let mut block = owner;
        for step in &mut path {
            let Some(&(feature, ty)) = features.all.get(&(block, *step)) else {
                // A part whose own type is missing has been reported.
                if step.link("type").is_none_or(|ty| ty.is_ok()) || *step == port {
                    let holder = declared.blocks[&block].item.name();
                    let message =
                        format!("This connector ends at {}, which {holder} does not have.", step.name());
                    self.note(declared, FOREIGN_PORT, connector, message);
                }
                return None;
            };
            (*step, block) = (feature, ty.unwrap_or(block));
        }
        Some(path)
    }
}

struct Tree<'a, 'p> {
    builder: Builder<'p>,
    declared: &'p Declarations<'a>,
    plan: &'p Plan<'a>,
    blocks: ArenaMap<ComponentId, DeclarationId>,
    children: FxHashMap<(ComponentId, Item<'a>), Vec<ComponentId>>,
    terminals: FxHashMap<(ComponentId, Item<'a>), TerminalId>,
}

impl<'a> Tree<'a, '_> {
    fn populate(&mut self, component: ComponentId, found: &mut Vec<ComponentId>) -> Result<(), Cause> {
        let id = self.blocks[component];
        let block = &self.declared.blocks[&id];
        for &port in &block.ports {
            let (causality, ty) = self.plan.ports[&port];
            let element = self.builder.member(component, port.name(), "port", port.id());
            let terminal =
                Terminal { element, component, causality, quantity: Quantity { ty, ..Quantity::default() } };
            self.terminals.insert((component, port), self.builder.terminal(terminal)?);
        }
        for &port in &block.ports {
            let inputs = self.declared.dependencies[&port].iter();
            let inputs: Vec<_> =
                inputs.filter_map(|&each| self.terminals.get(&(component, each)).copied()).collect();
            self.builder.depend(&inputs, self.terminals[&(component, port)], Phase::Step, false)?;
        }
        for (&part, member) in block.members.iter().zip(&self.declared.design.blocks[id].members) {
            // A block that is made of itself has no end, and a rule of its own.
            if self.builder.built.ancestry(component).any(|outer| self.blocks[outer] == member.block) {
                continue;
            }
            let kind = self.declared.blocks[&member.block].item.name();
            let name = if part.name().is_empty() { kind } else { part.name() };
            self.builder.check_room(member.instances() as usize)?;
            for position in 1..=member.instances() {
                let name =
                    if member.instances() == 1 { name.to_owned() } else { format!("{name}[{position}]") };
                let child = self.builder.component(component, &name, kind, part.id())?;
                self.builder.built.components[child].block =
                    Some(self.declared.design.blocks[member.block].element);
                self.blocks.insert(child, member.block);
                self.children.entry((component, part)).or_default().push(child);
                found.push(child);
            }
        }
        Ok(())
    }

    /// Ends with equally many instances are joined one to one, and others each to each.
    fn connect(&mut self, owner: ComponentId) -> Result<(), Cause> {
        for Wire { connector, ends, flow } in self.plan.wires.get(&self.blocks[owner]).into_iter().flatten() {
            let [sources, targets] = [&ends[0], &ends[1]].map(|path| self.reached(owner, path));
            for (position, &source) in sources.iter().enumerate() {
                let partners =
                    if sources.len() == targets.len() { &targets[position..=position] } else { &targets };
                for &target in partners {
                    let plain = Connection::new(self.builder.built.element, owner, source, target);
                    self.builder.connect(Connection { flow: *flow, ..plain }, connector.id())?;
                }
            }
        }
        Ok(())
    }

    fn reached(&self, owner: ComponentId, path: &[Item<'a>]) -> Vec<TerminalId> {
        let Some((&port, parts)) = path.split_last() else { return Vec::new() };
        let inside = |outer: Vec<ComponentId>, &part: &Item<'a>| {
            outer.into_iter().filter_map(|each| self.children.get(&(each, part))).flatten().copied().collect()
        };
        let bearers = parts.iter().fold(vec![owner], inside);
        bearers.into_iter().filter_map(|each| self.terminals.get(&(each, port)).copied()).collect()
    }
}
