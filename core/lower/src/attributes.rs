//! The parts' attributes and their initial values.

use rustc_hash::FxHashMap;
use statewalk_ir::{Expr, Stmt, Storage};
use statewalk_model::{self as model, AttributeId, BoundValue, InstanceId, Source, Type};

use crate::context::Lowering;
use crate::directory::{Entry, Miss, Named};
use crate::script::{Mode, Scope};
use crate::values::{Cell, Shape, Slot, Ty};
use crate::{LowerError, ValueEntry, rules};

impl<'m> Lowering<'m> {
    pub fn declare_values(&mut self) -> Result<(), LowerError> {
        let mut bound: FxHashMap<BoundValue, Cell> = FxHashMap::default();
        let mut defaults = Vec::new();
        for part in self.instances.ids() {
            let of_block = self.instances[part].block.map(|block| self.model.attributes_of(block));
            let of_machines = self.actors[part].chart.iter().flat_map(|chart| chart.attributes.clone());
            let attributes: Vec<AttributeId> = of_block.into_iter().flatten().chain(of_machines).collect();
            for attribute in attributes {
                let cell = bound.get(&(part, attribute)).cloned().unwrap_or_else(|| {
                    let cell = self.attribute_cell(part, attribute);
                    let equals = self.wiring.bound_with((part, attribute));
                    let default =
                        equals.iter().find_map(|&(owner, each)| Some((owner, each, self.default_of(each)?)));
                    defaults.extend(default.map(|default| (cell.clone(), default)));
                    bound.extend(equals.into_iter().map(|value| (value, cell.clone())));
                    cell
                });
                self.list_attribute(part, attribute, cell);
            }
        }
        for (part, name) in self.facts.globals.items.clone() {
            let slot = Slot::Local(part, self.element_of(part), name.clone());
            let cell =
                self.cell(slot, Type::Unspecified, Storage::State, &self.path_in(part, &name).to_string());
            self.actors[part].globals.push((name, cell));
        }
        let mut overrides = Vec::new();
        for (path, value) in &self.options.set {
            let is_value = |entry: &Entry| matches!(entry.named, Named::Value(_));
            match self.directory.find(&path.0, &is_value) {
                Ok(&Entry { part, named: Named::Value(index), .. }) => {
                    overrides.push((path, part, self.actors[part].attributes[index].1.clone(), value));
                }
                Ok(_) => {}
                Err(Miss::Unknown(why) | Miss::Ambiguous(why)) => return Err(LowerError::BadOption(why)),
            }
        }
        for (path, part, cell, value) in &overrides {
            let mut scope = Scope::new(*part, self.element_of(*part), Mode::Property);
            let code = self
                .value_as(&mut scope, value, cell.scalar_type())
                .and_then(|value| self.store(cell, value));
            let code = code.map_err(|problem| {
                LowerError::BadOption(format!("{path} cannot be set: {}", problem.message))
            })?;
            self.initialise(code);
        }
        let mut initialisers = Vec::new();
        for (cell, (part, attribute, default)) in defaults {
            if overrides.iter().any(|(_, _, set, _)| !set.vars().is_empty() && set.vars() == cell.vars()) {
                continue;
            }
            let mut scope = Scope::new(part, self.model.attributes[attribute].element, Mode::Script);
            initialisers.push(self.assign_source(&mut scope, &cell, default));
        }
        if self.is_sysml2() {
            initialisers = self.writers_first(initialisers);
        }
        initialisers.into_iter().for_each(|code| self.initialise(code));
        Ok(())
    }

    /// In SysML v2 an initial value may use one that is declared after it.
    fn writers_first(&mut self, mut blocks: Vec<Vec<Stmt>>) -> Vec<Vec<Stmt>> {
        let footprints: Vec<_> = blocks.iter().map(|code| self.out.footprint(code)).collect();
        let writes = footprints
            .iter()
            .enumerate()
            .flat_map(|(index, each)| each.writes.iter().map(move |&var| (var, index)));
        let writer: FxHashMap<_, usize> = writes.collect();
        let mut pending: Vec<(usize, bool)> = (0..blocks.len()).rev().map(|index| (index, false)).collect();
        let (mut seen, mut ordered) = (vec![false; blocks.len()], Vec::new());
        while let Some((index, is_ready)) = pending.pop() {
            if is_ready {
                ordered.push(std::mem::take(&mut blocks[index]));
            } else if !std::mem::replace(&mut seen[index], true) {
                pending.push((index, true));
                pending.extend(
                    footprints[index].reads.iter().filter_map(|var| Some((*writer.get(var)?, false))),
                );
            }
        }
        ordered
    }

    /// Constants become initial values, and so are there for the defaults that are computed.
    fn initialise(&mut self, code: Vec<Stmt>) {
        match code[..] {
            [Stmt::Assign(var, Expr::Const(value))] => self.out.system.vars[var].initial = value,
            _ => self.out.system.start.extend(code),
        }
    }

    fn default_of(&self, attribute: AttributeId) -> Option<&'m Source<model::Expr>> {
        let model = self.model;
        model
            .attribute_aliases(attribute)
            .into_iter()
            .find_map(|each| model.attributes[each].default.as_ref())
    }

    fn attribute_cell(&mut self, part: InstanceId, id: AttributeId) -> Cell {
        let model = self.model;
        let attribute = &model.attributes[id];
        let name = self.path_in(part, model.name(attribute.element)).to_string();
        let slot = Slot::Feature(attribute.element);
        if attribute.multiplicity.upper.is_none_or(|upper| upper > 1) {
            return Cell::opaque(
                attribute.element,
                format!("{name} is a list, whose items are not followed"),
            );
        }
        let mut types = model.attribute_aliases(id).into_iter().map(|each| model.attributes[each].ty);
        let declared = types.find(|&ty| ty != Type::Unspecified).unwrap_or(Type::Unspecified);
        let cell = self.cell(slot, declared, Storage::State, &name);
        if declared == Type::Integer && matches!(cell.shape, Shape::Scalar(_, Ty::Real)) {
            let message = "This Integer is given the result of a division or a Real, and keeps its fraction.";
            self.diagnose(rules::FRACTION_IN_INTEGER, attribute.element, message);
        }
        cell
    }

    fn list_attribute(&mut self, part: InstanceId, attribute: AttributeId, cell: Cell) {
        let element = self.model.attributes[attribute].element;
        let path = self.path_in(part, self.model.name(element));
        if let Shape::Scalar(var, ty) = cell.shape {
            let entry = ValueEntry {
                name: path.to_string(),
                part: self.lifeline(part),
                element,
                var,
                format: ty.format(),
            };
            self.out.map.values.push(entry);
        }
        let full = [vec![self.part_name(self.instances.root)], path.0.clone()].concat();
        let named = Named::Value(self.actors[part].attributes.len());
        self.directory.add(Entry { part, named, parts: path.0.len() - 1, plain: path.0, full });
        self.actors[part].attributes.push((attribute, cell));
    }

    /// The part's cell for an attribute, or for the one that redefines it.
    pub fn attribute(&self, part: InstanceId, attribute: AttributeId) -> Option<Cell> {
        let own = &self.actors[part].attributes;
        let redefined =
            || own.iter().find(|(each, _)| self.model.attribute_aliases(*each).contains(&attribute));
        own.iter().find(|(each, _)| *each == attribute).or_else(redefined).map(|(_, cell)| cell.clone())
    }

    /// The nearest declaration hides inherited ones of the same name.
    pub fn attribute_named(&self, part: InstanceId, name: &str) -> Option<Cell> {
        let model = self.model;
        let is_named = |id: AttributeId| {
            model
                .attribute_aliases(id)
                .into_iter()
                .any(|each| model.name(model.attributes[each].element) == name)
        };
        self.actors[part].attributes.iter().rev().find(|(id, _)| is_named(*id)).map(|(_, cell)| cell.clone())
    }
}
