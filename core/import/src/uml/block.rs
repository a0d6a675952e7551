//! Blocks: their generals, behaviour, connectors, receptions and constraints.

use rustc_hash::FxHashSet;
use statewalk_model::*;
use statewalk_syntax::{BinaryOp, Property, UnaryOp};

use super::metaclass::kind_of;
use super::{Reader, lineage, owned};
use crate::record::{UNSUPPORTED, empty_block};
use crate::store::Item;

const PARAMETRICS: &str = "parametrics-not-solved";

impl<'a> Reader<'a, '_> {
    pub(super) fn declare_block(&mut self, item: Item<'a>) {
        let has = |stereotype| self.stereotypes.has(item, stereotype);
        let (kind, word) = match item.kind() {
            // A viewpoint's behaviour generates a document.
            _ if has("ValueType") || has("SimulationConfig") || has("Viewpoint") => return,
            _ if has("ConstraintBlock") => (BlockKind::Constraint, Some("constraint block")),
            _ if has("InterfaceBlock") => (BlockKind::Interface, Some("interface block")),
            "Interface" => (BlockKind::Interface, None),
            _ => (BlockKind::Block, None),
        };
        let element = self.element(item);
        if let Some(word) = word {
            self.model.elements[element].kind = word;
        }
        self.ids.blocks.insert(item, self.model.blocks.alloc(empty_block(element, kind)));
    }

    pub(super) fn fill_blocks(&mut self, items: &[Item<'a>], usages: &[Item<'a>]) {
        let submachines: FxHashSet<_> =
            self.ids.vertices.keys().filter_map(|state| state.get("submachine")).collect();
        for &item in items {
            let Some(id) = self.block_of(item) else { continue };
            let generals =
                self.generals(item).into_iter().filter_map(|general| self.block_of(general)).collect();
            let missing_general = self.gap.take();
            let operations = self.members(item, "ownedOperation", |kind| kind == "Operation");
            let operations = operations.into_iter().map(|operation| self.operation(operation)).collect();
            let connectors = self.connectors(item);
            let behavior = item.link("classifierBehavior").or_else(|| {
                let mut machines = owned(item, "StateMachine");
                machines.retain(|machine| !submachines.contains(machine));
                machines.pop().filter(|_| machines.is_empty()).map(Ok)
            });
            let behavior = behavior.map(|link| self.behavior(item, link));
            self.add_receptions(id, item, Direction::In);
            for realization in owned(item, "InterfaceRealization") {
                self.add_interfaces(id, realization.list("contract"), Direction::In);
            }
            let block = &mut self.model.blocks[id];
            (block.generals, block.operations, block.connectors) = (generals, operations, connectors);
            (block.behavior, block.missing_general) = (behavior, missing_general);
            block.unknown = block.unknown.take().or(self.gap.take());
            self.report_parametrics(item, id);
        }
        for usage in usages {
            if let Some(client) = usage.get("client").and_then(|client| self.block_of(client)) {
                self.add_interfaces(client, usage.list("supplier"), Direction::Out);
            }
        }
    }

    fn add_interfaces(
        &mut self,
        block: BlockId,
        interfaces: impl Iterator<Item = Item<'a>>,
        direction: Direction,
    ) {
        for interface in interfaces.filter(|each| each.kind() == "Interface").flat_map(lineage).flatten() {
            self.add_receptions(block, interface, direction);
        }
    }

    fn add_receptions(&mut self, block: BlockId, owner: Item<'a>, direction: Direction) {
        for reception in owned(owner, "Reception") {
            if let Some(&signal) = reception.get("signal").and_then(|signal| self.ids.signals.get(&signal)) {
                let element = self.element(reception);
                self.model.blocks[block].flows.push(Flow { element, signal, direction });
            }
        }
    }

    pub(super) fn connectors(&mut self, owner: Item<'a>) -> Vec<ConnectorId> {
        self.needed(owner, "ownedConnector");
        let mut connectors = Vec::new();
        for item in owned(owner, "Connector") {
            let ends = self.members(item, "end", |kind| kind == "ConnectorEnd");
            let ends =
                ends.into_iter().map(|end| ConnectorEnd { path: self.end_path(end).unwrap_or_default() });
            let (ends, is_binding) = (ends.collect(), self.stereotypes.has(item, "BindingConnector"));
            let element = self.element(item);
            connectors.push(self.model.connectors.alloc(Connector { element, ends, is_binding }));
        }
        connectors
    }

    fn end_path(&self, end: Item<'a>) -> Option<Vec<Feature>> {
        let mut links = self.stereotypes.tag(end, "propertyPath");
        links.extend(end.link("partWithPort").filter(|part| !links.contains(part)));
        links.push(end.link("role")?);
        links.into_iter().map(|link| self.ids.features.get(&link.ok()?).copied()).collect()
    }

    fn report_parametrics(&mut self, item: Item<'a>, block: BlockId) {
        let Model { blocks, parts, .. } = &*self.model;
        let is_constraint = |block: BlockId| blocks[block].kind == BlockKind::Constraint;
        if !is_constraint(block)
            && blocks[block].parts.iter().any(|&part| parts[part].block.is_some_and(is_constraint))
        {
            self.report(
                PARAMETRICS,
                item,
                "constraint properties are not solved: bound values keep their defaults",
            );
        }
    }

    /// A block's constraint that is a condition must always hold.
    pub(super) fn read_constraints(&mut self, constraints: &[Item<'a>]) {
        for &item in constraints.iter().filter(|&&item| kind_of(item) == "Constraint") {
            let mut subjects = item.owner().into_iter().chain(item.list("constrainedElement"));
            let Some(block) = subjects.find_map(|subject| self.block_of(subject)) else { continue };
            let Some(condition) = item.get("specification").and_then(|value| self.condition(value)) else {
                continue;
            };
            if self.model.blocks[block].kind == BlockKind::Constraint {
                continue;
            }
            match condition.parsed {
                Ok(tree) if self.is_condition(block, &tree) => {
                    let property = Source {
                        text: format!("always {}", condition.text),
                        parsed: Ok(Property::Always(tree)),
                    };
                    let element = self.element(item);
                    self.model.requirements.push(Requirement { element, context: Some(block), property });
                }
                _ if condition.text.contains('=') && !condition.text.contains(['<', '>']) => {
                    self.report(
                        PARAMETRICS,
                        item,
                        "the equation is not solved; write `==` to have it checked",
                    );
                }
                _ => self.report(
                    UNSUPPORTED,
                    item,
                    "the constraint is not a Boolean expression, so it is not checked",
                ),
            }
        }
    }

    fn is_condition(&self, block: BlockId, value: &Expr) -> bool {
        use BinaryOp::*;
        match value {
            Expr::Binary(op, ..) => {
                matches!(
                    op,
                    Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | And | Or | Implies
                )
            }
            Expr::Unary(op, _) => *op == UnaryOp::Not,
            Expr::Conditional(_, then, _) => self.is_condition(block, then),
            Expr::Call(Name::Written(callee), _) => callee.0.last().is_some_and(|name| name == "inState"),
            Expr::Name(Name::Written(path)) => self.model.blocks[block].attributes.iter().any(|&id| {
                let attribute = &self.model.attributes[id];
                attribute.ty == Type::Boolean && path.0 == [self.model.name(attribute.element)]
            }),
            _ => matches!(value, Expr::Bool(_)),
        }
    }
}
