//! State machines.

mod pseudostates;
mod regions;
mod states;
mod transitions;
mod triggers;

use rustc_hash::FxHashSet;
use statewalk_model::*;

use crate::check::Check;
use crate::graph::{Lists, cycles};
use crate::scope::{awaited, states, vertices};

/// One machine, with the transitions at each vertex.
struct Chart<'a> {
    check: &'a Check<'a>,
    model: &'a Model,
    id: MachineId,
    machine: &'a Machine,
    vertices: Vec<VertexId>,
    incoming: Lists<VertexId, &'a Transition>,
    outgoing: Lists<VertexId, &'a Transition>,
    /// Gamma enters a region through its history, and lets the branches of a join have triggers.
    is_gamma: bool,
}

impl Check<'_> {
    pub fn machines(&self) {
        let model = self.model;
        let machines = || self.scope.behaviors.iter().filter_map(|&behavior| machine_of(model, behavior));
        let submachines = |id: MachineId| {
            states(model, &model.machines[id])
                .filter_map(move |(_, state)| Some((id, machine_of(model, state.submachine?)?)))
        };
        let nesting: Vec<(MachineId, MachineId)> = machines().flat_map(submachines).collect();
        let nested: FxHashSet<MachineId> = nesting.iter().map(|pair| pair.1).collect();
        for cycle in cycles(nesting) {
            let members = self.circle(cycle.iter().map(|&each| model.machines[each].element));
            let message = format!("This machine is its own submachine, through {members}.");
            self.report("recursive-submachine", model.machines[cycle[0]].element, message);
        }
        let triggers = self.scope.behaviors.iter().flat_map(|&behavior| awaited(model, behavior));
        let taken = triggers::Taken::new(model, triggers);
        let waits = self.waits();
        for id in machines() {
            let chart = Chart::new(self, id);
            chart.regions(nested.contains(&id));
            chart.transitions();
            chart.pseudostates();
            chart.states(&waits);
            chart.triggers(&taken);
        }
    }
}

fn machine_of(model: &Model, behavior: BehaviorId) -> Option<MachineId> {
    match model.behaviors[behavior].body {
        Body::Machine(machine) => Some(machine),
        _ => None,
    }
}

/// Whether the guard can be false.
fn is_guarded(transition: &Transition) -> bool {
    !matches!(transition.guard, None | Some(Guard::Condition(Source { parsed: Ok(Expr::Bool(true)), .. })))
}

impl<'a> Chart<'a> {
    fn new(check: &'a Check<'a>, id: MachineId) -> Self {
        let (model, machine) = (check.model, &check.model.machines[id]);
        let (mut incoming, mut outgoing) = (Lists::default(), Lists::default());
        for transition in machine.transitions.iter().map(|&each| &model.transitions[each]) {
            transition.source.into_iter().for_each(|source| outgoing.add(source, transition));
            transition.target.into_iter().for_each(|target| incoming.add(target, transition));
        }
        let is_gamma = check
            .context(machine.element)
            .is_some_and(|block| model.blocks[block].kind == BlockKind::Synchronous);
        Chart { check, model, id, machine, vertices: vertices(model, machine), incoming, outgoing, is_gamma }
    }

    fn all_transitions(&self) -> impl Iterator<Item = &'a Transition> + use<'a> {
        let model = self.model;
        self.machine.transitions.iter().map(|&each| &model.transitions[each])
    }

    fn all_states(&self) -> impl Iterator<Item = (VertexId, &'a State)> + '_ {
        self.vertices.iter().filter_map(|&vertex| Some((vertex, self.state(vertex)?)))
    }

    fn kind(&self, vertex: VertexId) -> &'a VertexKind {
        &self.model.vertices[vertex].kind
    }

    fn state(&self, vertex: VertexId) -> Option<&'a State> {
        if let VertexKind::State(state) = self.kind(vertex) { Some(state) } else { None }
    }

    fn element(&self, vertex: VertexId) -> ElementId {
        self.model.vertices[vertex].element
    }

    fn label(&self, vertex: VertexId) -> String {
        self.check.label(self.element(vertex))
    }

    /// Reports "This <kind> <fault>."
    fn at_vertex(&self, rule: &'static str, vertex: VertexId, fault: &str) {
        let element = self.element(vertex);
        self.check.report(rule, element, format!("This {} {fault}.", self.model.elements[element].kind));
    }

    /// Reports "The transition <label> <fault>."
    fn at_transition(&self, rule: &'static str, transition: &Transition, fault: &str) {
        let message = format!("The transition {} {fault}.", self.check.transition_label(transition));
        self.check.report(rule, transition.element, message);
    }

    fn is_in_region(&self, vertex: VertexId, region: RegionId) -> bool {
        regions_around(self.model, vertex).any(|each| each == region)
    }

    fn is_inside(&self, vertex: VertexId, state: VertexId) -> bool {
        regions_around(self.model, vertex).any(|region| self.model.regions[region].state == Some(state))
    }
}

/// The vertex, then the states that hold it or have it on their border.
fn ancestry(model: &Model, vertex: VertexId) -> impl Iterator<Item = VertexId> + '_ {
    std::iter::successors(Some(vertex), |&inner| match model.vertices[inner].container {
        Container::Region(region) => model.regions[region].state,
        Container::State(state) => Some(state),
        Container::Machine(_) => None,
    })
}

/// The regions that hold the vertex, innermost first.
fn regions_around(model: &Model, vertex: VertexId) -> impl Iterator<Item = RegionId> + '_ {
    ancestry(model, vertex).filter_map(|each| match model.vertices[each].container {
        Container::Region(region) => Some(region),
        _ => None,
    })
}

/// Whether two vertices lie in regions that run side by side.
fn are_orthogonal(model: &Model, one: VertexId, other: VertexId) -> bool {
    let [one, other] = [one, other].map(|vertex| regions_around(model, vertex).collect::<Vec<_>>());
    let parted = one.into_iter().rev().zip(other.into_iter().rev()).find(|(left, right)| left != right);
    parted.is_some_and(|(left, right)| model.regions[left].state == model.regions[right].state)
}
