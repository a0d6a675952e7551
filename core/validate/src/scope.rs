//! What a system uses: through parts, generals, types, submachines and calls.

use rustc_hash::FxHashMap;
use statewalk_model::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Unit {
    Block(BlockId),
    Behavior(BehaviorId),
    Signal(SignalId),
    Enumeration(EnumerationId),
}

#[derive(Default)]
pub struct Scope {
    pub blocks: Vec<BlockId>,
    pub behaviors: Vec<BehaviorId>,
    pub signals: Vec<SignalId>,
    pub enumerations: Vec<EnumerationId>,
    /// For the element of each block, behaviour, signal and enumeration, whether it is used.
    used: FxHashMap<ElementId, bool>,
}

impl Scope {
    pub fn new(model: &Model, system: Option<BlockId>) -> Scope {
        let everything: Vec<Unit> = (model.blocks.iter().map(|(id, _)| Unit::Block(id)))
            .chain(model.behaviors.iter().map(|(id, _)| Unit::Behavior(id)))
            .chain(model.signals.iter().map(|(id, _)| Unit::Signal(id)))
            .chain(model.enumerations.iter().map(|(id, _)| Unit::Enumeration(id)))
            .collect();
        let element = |unit| match unit {
            // Its element is a package, which holds much else.
            Unit::Block(id) if model.blocks[id].kind == BlockKind::LooseMachines => None,
            Unit::Block(id) => Some(model.blocks[id].element),
            Unit::Behavior(id) => Some(model.behaviors[id].element),
            Unit::Signal(id) => Some(model.signals[id].element),
            Unit::Enumeration(id) => Some(model.enumerations[id].element),
        };
        let used = everything.iter().filter_map(|&unit| Some((element(unit)?, false))).collect();
        let mut scope = Scope { used, ..Scope::default() };
        for unit in system.map_or(everything, |system| closure(Unit::Block(system), |unit| uses(model, unit)))
        {
            scope.used.extend(element(unit).map(|element| (element, true)));
            match unit {
                Unit::Block(id) => scope.blocks.push(id),
                Unit::Behavior(id) => scope.behaviors.push(id),
                Unit::Signal(id) => scope.signals.push(id),
                Unit::Enumeration(id) => scope.enumerations.push(id),
            }
        }
        scope
    }

    /// False inside a block, behaviour, signal or enumeration that is not used.
    pub fn concerns(&self, model: &Model, element: ElementId) -> bool {
        model.ancestry(element).find_map(|owner| self.used.get(&owner).copied()).unwrap_or(true)
    }
}

/// The machine's vertices at any depth, each before those inside it.
pub fn vertices(model: &Model, machine: &Machine) -> Vec<VertexId> {
    let in_regions = |regions: &[RegionId]| -> Vec<VertexId> {
        regions.iter().flat_map(|&region| &model.regions[region].vertices).copied().collect()
    };
    let mut found = [machine.points.clone(), in_regions(&machine.regions)].concat();
    let mut position = 0;
    while let Some(&vertex) = found.get(position) {
        if let VertexKind::State(state) = &model.vertices[vertex].kind {
            found.extend(state.points.iter().copied().chain(in_regions(&state.regions)));
        }
        position += 1;
    }
    found
}

pub fn states<'a>(
    model: &'a Model,
    machine: &Machine,
) -> impl Iterator<Item = (VertexId, &'a State)> + use<'a> {
    vertices(model, machine).into_iter().filter_map(|vertex| match &model.vertices[vertex].kind {
        VertexKind::State(state) => Some((vertex, state)),
        _ => None,
    })
}

/// The triggers of a machine's transitions or an activity's accept actions.
pub fn awaited(model: &Model, behavior: BehaviorId) -> Vec<&Trigger> {
    match &model.behaviors[behavior].body {
        Body::Machine(machine) => model.machines[*machine]
            .transitions
            .iter()
            .flat_map(|&id| &model.transitions[id].triggers)
            .collect(),
        Body::Activity(activity) => (activity.nodes.iter())
            .flat_map(|&node| match &model.nodes[node].kind {
                NodeKind::Accept { triggers, .. } => triggers.as_slice(),
                _ => &[],
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The behaviour that a node runs.
pub fn callee(model: &Model, node: &Node) -> Option<BehaviorId> {
    match node.kind {
        NodeKind::CallBehavior { behavior, .. } | NodeKind::Decision { input_behavior: behavior, .. } => {
            behavior
        }
        NodeKind::CallOperation { operation, .. } => model.operations[operation?].method,
        _ => None,
    }
}

fn uses(model: &Model, unit: Unit) -> Vec<Unit> {
    let types = |attributes: &[AttributeId]| -> Vec<Unit> {
        let unit = |&attribute: &AttributeId| match model.attributes[attribute].ty {
            Type::Enumeration(id) => Some(Unit::Enumeration(id)),
            Type::Signal(id) => Some(Unit::Signal(id)),
            _ => None,
        };
        attributes.iter().filter_map(unit).collect()
    };
    match unit {
        Unit::Block(id) => {
            let block = &model.blocks[id];
            // A reference holds no instance, so its block may be no part of the system.
            let parts = block.parts.iter().map(|&part| &model.parts[part]).filter(|part| part.composite);
            let ports = block.ports.iter().filter_map(|&port| model.ports[port].block);
            let blocks =
                parts.filter_map(|part| part.block).chain(ports).chain(block.generals.iter().copied());
            let methods = block.operations.iter().filter_map(|&operation| model.operations[operation].method);
            (blocks.map(Unit::Block))
                .chain(block.behavior.into_iter().chain(methods).map(Unit::Behavior))
                .chain(block.flows.iter().map(|flow| Unit::Signal(flow.signal)))
                .chain(types(&block.attributes))
                .collect()
        }
        Unit::Behavior(id) => {
            let signal = |trigger: &Trigger| match trigger.event {
                Event::Signal(signal) => Some(Unit::Signal(signal)),
                _ => None,
            };
            let mut used: Vec<Unit> = awaited(model, id).into_iter().filter_map(signal).collect();
            match &model.behaviors[id].body {
                Body::Machine(machine) => {
                    let machine = &model.machines[*machine];
                    let of_states = states(model, machine).flat_map(|(_, state)| {
                        [state.entry, state.exit, state.do_activity, state.submachine]
                    });
                    let effects = machine.transitions.iter().map(|&each| model.transitions[each].effect);
                    used.extend(of_states.chain(effects).flatten().map(Unit::Behavior));
                    used.extend(types(&machine.attributes));
                }
                Body::Activity(activity) => {
                    used.extend(activity.nodes.iter().filter_map(|&node| match &model.nodes[node] {
                        Node { kind: NodeKind::Send { signal, .. }, .. } => signal.map(Unit::Signal),
                        node => callee(model, node).map(Unit::Behavior),
                    }))
                }
                _ => {}
            }
            used
        }
        Unit::Signal(id) => {
            let signal = &model.signals[id];
            signal.generals.iter().copied().map(Unit::Signal).chain(types(&signal.attributes)).collect()
        }
        Unit::Enumeration(_) => Vec::new(),
    }
}
