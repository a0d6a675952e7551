//! One pass of lowering: its inputs, the parts that it declares, and what it learns for the next pass.

use std::hash::Hash;
use std::rc::Rc;

use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_ir::{Block, Domain, NoteId, Stmt, Storage, VarId};
use statewalk_model::{
    self as model, AttributeId, BehaviorId, Diagnostic, ElementId, InstanceId, Instances, Model, PortId,
    Source, Wiring,
};
use statewalk_syntax::Path;

use crate::builder::Builder;
use crate::directory::Directory;
use crate::environment::Input;
use crate::lockstep::Cycle;
use crate::machine::{Chart, MachineVar, Piece};
use crate::messages::{Arrival, Message};
use crate::script::Decisions;
use crate::uml::Events;
use crate::values::{Cell, Slot, Ty};
use crate::{LowerError, Lowered, Meaning, Options, Reading};

/// What the layout of a pass depends on, but only lowering the behaviours reveals.
#[derive(Default)]
pub struct Facts<'m> {
    pub types: FxHashMap<Slot, Ty>,
    /// Cells that may be given an unknown value. One that gets no other type is an integer.
    pub doubtful: Known<Slot>,
    /// Names that a part's scripts assign without declaring them.
    pub globals: Known<(InstanceId, String)>,
    /// What parts send to each other.
    pub sent: Known<Arrival>,
    /// The messages that each part has a trigger for, with the port that the trigger names.
    pub awaited: Known<(InstanceId, Message, Option<PortId>)>,
    /// The messages that a part's scripts read whatever its state, in lockstep.
    pub read_anywhere: Known<(InstanceId, Message)>,
    /// The change conditions that each part has a trigger for, with the trigger's element.
    pub changes: Vec<(InstanceId, ElementId, &'m Source<model::Expr>)>,
    /// The numbers that the model compares with, as bits, for sampling inputs.
    pub constants: Known<u64>,
    /// Divides every duration, in microseconds. Zero until one is met.
    pub granule: i64,
    /// The signals of which a property asks whether they are sent or received.
    pub observed: Known<String>,
    pub has_new_types: bool,
    pub news: bool,
}

impl Facts<'_> {
    /// Whether anything was learnt since the last call.
    pub fn take_news(&mut self) -> bool {
        // Where a send goes, and what cannot be stored, can depend on types, so what was learnt before they settled is void.
        if std::mem::take(&mut self.has_new_types) {
            (self.sent, self.doubtful) = Default::default();
            self.news = true;
        }
        let news = [
            &mut self.news,
            &mut self.sent.news,
            &mut self.awaited.news,
            &mut self.constants.news,
            &mut self.doubtful.news,
            &mut self.globals.news,
            &mut self.observed.news,
            &mut self.read_anywhere.news,
        ];
        news.map(std::mem::take).contains(&true)
    }
}

/// A set in order of discovery.
pub struct Known<T> {
    pub items: Vec<T>,
    seen: FxHashSet<T>,
    news: bool,
}

impl<T> Default for Known<T> {
    fn default() -> Self {
        Known { items: Vec::new(), seen: FxHashSet::default(), news: false }
    }
}

impl<T: Clone + Eq + Hash> Known<T> {
    pub fn contains(&self, item: &T) -> bool {
        self.seen.contains(item)
    }

    pub fn learn(&mut self, item: T) {
        if self.seen.insert(item.clone()) {
            self.items.push(item);
            self.news = true;
        }
    }
}

/// A part instance, as this pass lays it out.
#[derive(Default)]
pub struct Actor<'m> {
    pub lifeline: usize,
    pub behavior: Option<BehaviorId>,
    pub chart: Option<Rc<Chart<'m>>>,
    pub attributes: Vec<(AttributeId, Cell)>,
    /// As in JavaScript, a name that is assigned but never declared lasts from script to script.
    pub globals: Vec<(String, Cell)>,
    /// All that can reach it, from other parts and from the environment.
    pub arrivals: Vec<Arrival>,
    /// Where its chart's transitions begin in the source map.
    pub first_transition: usize,
    /// The source map's entry for each vertex that is a state.
    pub state_entries: Vec<Option<usize>>,
}

pub struct Lowering<'m> {
    pub model: &'m Model,
    pub instances: &'m Instances,
    pub wiring: &'m Wiring<'m>,
    pub options: &'m Options,
    pub facts: Facts<'m>,
    pub out: Builder,
    pub actors: ArenaMap<InstanceId, Actor<'m>>,
    pub directory: Directory,
    pub inputs: Vec<Input>,
    /// How many lockstep inputs were left out because they do what no input does.
    pub idle_inputs: usize,
    pub machine_vars: FxHashMap<(InstanceId, MachineVar), VarId>,
    pub pieces: FxHashMap<(InstanceId, Piece), Block>,
    pub decisions: Decisions,
    pub events: Events<'m>,
    pub cycle: Cycle,
    /// The behaviours being lowered, to catch recursion.
    pub calls: Vec<BehaviorId>,
    /// How many activity nodes and calls have been expanded, to catch a call tree that explodes.
    pub expanded: usize,
    /// Never set, but counted as written by whatever may send unseen, so that `sent` depends on that.
    pub unseen_send: VarId,
    /// For each set of notes that a property asks about, whether the last step passed one.
    pub observers: FxHashMap<Vec<NoteId>, VarId>,
    diagnostics: Known<Diagnostic>,
}

impl<'m> Lowering<'m> {
    pub fn new(
        model: &'m Model,
        instances: &'m Instances,
        wiring: &'m Wiring<'m>,
        options: &'m Options,
        facts: Facts<'m>,
    ) -> Self {
        let mut out = Builder::default();
        let unseen_send = out.var("unseen send", Domain::BOOLEAN, Storage::State);
        Lowering {
            model,
            instances,
            wiring,
            options,
            facts,
            out,
            actors: ArenaMap::default(),
            directory: Directory::default(),
            inputs: Vec::new(),
            idle_inputs: 0,
            machine_vars: FxHashMap::default(),
            pieces: FxHashMap::default(),
            decisions: Decisions::default(),
            events: Events::default(),
            cycle: Cycle::default(),
            calls: Vec::new(),
            expanded: 0,
            unseen_send,
            observers: FxHashMap::default(),
            diagnostics: Known::default(),
        }
    }

    pub fn is_lockstep(&self) -> bool {
        self.options.reading == Reading::Lockstep
    }

    /// Gives each part its lifeline, its states and its values.
    pub fn declare_parts(&mut self) -> Result<(), LowerError> {
        let (model, instances) = (self.model, self.instances);
        self.out.map.lifelines.push("environment".to_owned());
        self.out.map.part_elements.push(self.element_of(instances.root));
        let mut charts = FxHashMap::default();
        for part in instances.ids() {
            let block = instances[part].block;
            let mut actor =
                Actor { behavior: block.and_then(|block| model.behavior_of(block)), ..Actor::default() };
            if let Some(machine) = block.and_then(|block| model.machine_of(block)) {
                if let std::collections::hash_map::Entry::Vacant(entry) = charts.entry(machine) {
                    entry.insert(Rc::new(Chart::new(model, machine)?));
                }
                actor.chart = Some(Rc::clone(&charts[&machine]));
            }
            let has_values = block.is_some_and(|block| !model.attributes_of(block).is_empty());
            if actor.behavior.is_some() || has_values {
                actor.lifeline = self.out.map.lifelines.len();
                self.out.map.lifelines.push(self.part_name(part));
                self.out.map.part_elements.push(self.element_of(part));
                self.out.map.part_instances.push(part);
            }
            self.actors.insert(part, actor);
            self.declare_states(part);
        }
        self.declare_values()?;
        self.name_states();
        Ok(())
    }

    /// The part's dotted path; for the system, its name.
    pub fn part_name(&self, part: InstanceId) -> String {
        let path = self.instances.path(part);
        match (path.is_empty(), self.instances[part].block) {
            (true, Some(block)) => self.model.label(self.model.blocks[block].element),
            _ => path.join("."),
        }
    }

    /// The dotted path of something that the part owns.
    pub fn path_in(&self, part: InstanceId, name: &str) -> Path {
        let mut path = self.instances.path(part);
        path.push(name.to_owned());
        Path(path)
    }

    pub fn element_of(&self, part: InstanceId) -> ElementId {
        let instance = &self.instances[part];
        let of_block = || self.model.blocks[instance.block.expect("the system has a block")].element;
        instance.part.map_or_else(of_block, |own| self.model.parts[own].element)
    }

    pub fn lifeline(&self, part: InstanceId) -> usize {
        self.actors[part].lifeline
    }

    /// The parts that have a behaviour.
    pub fn active_parts(&self) -> Vec<InstanceId> {
        self.instances.ids().filter(|&part| self.actors[part].behavior.is_some()).collect()
    }

    pub fn diagnose(&mut self, rule: &'static str, element: ElementId, message: impl Into<String>) {
        self.diagnostics.learn(Diagnostic { rule, element, message: message.into() });
    }

    /// Code whose effect is not known, and that may write `affects`, or anything.
    pub fn unknown(
        &mut self,
        part: InstanceId,
        element: ElementId,
        reason: impl Into<String>,
        affects: Option<Vec<VarId>>,
    ) -> Block {
        let note =
            self.out.meaning(Meaning::Unknown { part: self.lifeline(part), element, reason: reason.into() });
        vec![Stmt::Unknown { note, affects }]
    }

    /// What blocks that are not wholly known may do, from the start.
    pub fn unknown_blocks(&mut self) -> Block {
        let model = self.model;
        let mut code = Block::new();
        for part in self.instances.ids() {
            let lineage = self.instances[part].block.map(|block| model.lineage(block)).unwrap_or_default();
            let blocks = lineage.into_iter().map(|block| &model.blocks[block]);
            for block in blocks.clone() {
                if let Some(reason) = &block.unknown {
                    code.extend(self.unknown(part, block.element, reason, None));
                }
            }
            let inherited = blocks.into_iter().find_map(|block| block.missing_general.clone());
            let is_opaque = match self.actors[part].behavior.map(|behavior| &model.behaviors[behavior].body) {
                Some(model::Body::Unknown(reason)) => Some(reason.clone()),
                Some(_) => None,
                None if self.instances[part].block.is_none() => {
                    Some("its block is in a missing project".to_owned())
                }
                None => inherited,
            };
            if let Some(reason) = is_opaque {
                code.extend(self.unknown_behavior(part, self.element_of(part), &reason, false));
            }
        }
        code
    }

    pub fn finish(mut self) -> Lowered {
        let (properties, watches) = (Vec::new(), Vec::new());
        self.out.map.decisions = self.decisions.texts;
        self.out.map.observers = self.observers.into_values().collect();
        self.out.map.observers.sort();
        Lowered {
            system: self.out.system,
            map: self.out.map,
            properties,
            watches,
            diagnostics: self.diagnostics.items,
        }
    }
}
