//! The tree of part instances under a system.

use std::ops::Index;

use crate::{Arena, BlockId, Idx, Model, PartId};

pub const MAX_INSTANCES: usize = 10_000;
pub const MAX_PART_DEPTH: usize = 64;

pub type InstanceId = Idx<Instance>;

#[derive(Debug)]
pub struct Instance {
    pub parent: Option<InstanceId>,
    /// `None` for the system itself.
    pub part: Option<PartId>,
    /// With its position, as in `wheel[2]`, if the part has several. Empty for the system, and for
    /// a part that only wraps the system.
    pub name: String,
    pub block: Option<BlockId>,
    pub children: Vec<InstanceId>,
}

/// Parents come before their children.
#[derive(Debug)]
pub struct Instances {
    pub root: InstanceId,
    arena: Arena<Instance>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum InstanceError {
    #[error("{0} is made of itself, so the system has no end")]
    ContainsItself(String),
    #[error("the system has more than {MAX_INSTANCES} part instances")]
    TooMany,
    #[error("the system nests parts more than {MAX_PART_DEPTH} deep")]
    TooDeep,
}

impl Instances {
    /// A part has as many instances as its lower bound asks, and at least one, unless it is optional
    /// and would make a block contain itself.
    pub fn new(model: &Model, system: BlockId) -> Result<Instances, InstanceError> {
        let mut arena = Arena::new();
        let instance = Instance {
            parent: None,
            part: None,
            name: String::new(),
            block: Some(system),
            children: Vec::new(),
        };
        let mut tree = Instances { root: arena.alloc(instance), arena };
        tree.populate(model, tree.root)?;
        Ok(tree)
    }

    fn populate(&mut self, model: &Model, owner: InstanceId) -> Result<(), InstanceError> {
        let Some(block) = self[owner].block else { return Ok(()) };
        if self.ancestry(owner).count() > MAX_PART_DEPTH {
            return Err(InstanceError::TooDeep);
        }
        for id in model.parts_of(block) {
            let part = &model.parts[id];
            if !part.composite || part.multiplicity.upper == Some(0) {
                continue;
            }
            if let Some(inner) = part.block
                && self.ancestry(owner).any(|outer| self[outer].block == Some(inner))
            {
                if part.multiplicity.lower == 0 {
                    continue;
                }
                return Err(InstanceError::ContainsItself(model.qualified_name(model.blocks[inner].element)));
            }
            let name = match (model.name(part.element), part.block) {
                ("", Some(inner)) if model.blocks[block].kind != crate::BlockKind::Adapter => {
                    model.name(model.blocks[inner].element)
                }
                (name, _) => name,
            };
            let count = part.multiplicity.lower.max(1);
            for position in 1..=count {
                if self.arena.len() >= MAX_INSTANCES {
                    return Err(InstanceError::TooMany);
                }
                let name = if count == 1 { name.to_owned() } else { format!("{name}[{position}]") };
                let child = Instance {
                    parent: Some(owner),
                    part: Some(id),
                    name,
                    block: part.block,
                    children: Vec::new(),
                };
                let child = self.arena.alloc(child);
                self.arena[owner].children.push(child);
                self.populate(model, child)?;
            }
        }
        Ok(())
    }

    pub fn ids(&self) -> impl Iterator<Item = InstanceId> + '_ {
        self.arena.iter().map(|(id, _)| id)
    }

    /// The instance, then those that hold it.
    pub fn ancestry(&self, instance: InstanceId) -> impl Iterator<Item = InstanceId> + '_ {
        std::iter::successors(Some(instance), |&inner| self[inner].parent)
    }

    /// The names from the system down.
    pub fn path(&self, instance: InstanceId) -> Vec<String> {
        let names = self.ancestry(instance).map(|each| self[each].name.clone());
        let mut path: Vec<String> = names.filter(|name| !name.is_empty()).collect();
        path.reverse();
        path
    }

    /// The instances that a part of `owner` stands for. A reference stands for the system's only
    /// instance of its block, if there is just one.
    pub fn of_part(&self, model: &Model, owner: InstanceId, part: PartId) -> Vec<InstanceId> {
        if model.parts[part].composite {
            let is_part = |each: PartId| each == part || model.part_aliases(each).contains(&part);
            let children = self[owner].children.iter().copied();
            return children.filter(|&child| self[child].part.is_some_and(is_part)).collect();
        }
        let Some(wanted) = model.parts[part].block else { return Vec::new() };
        let conforms =
            |each: &InstanceId| self[*each].block.is_some_and(|block| model.lineage(block).contains(&wanted));
        let candidates: Vec<InstanceId> = self.ids().filter(|&each| each != owner).filter(conforms).collect();
        if candidates.len() == 1 { candidates } else { Vec::new() }
    }
}

impl Index<InstanceId> for Instances {
    type Output = Instance;

    fn index(&self, id: InstanceId) -> &Instance {
        &self.arena[id]
    }
}
