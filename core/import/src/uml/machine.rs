//! State machines. All vertices are declared first, because transitions and values may name any of them.

use statewalk_model::*;

use super::Reader;
use super::metaclass::{is_vertex, kind_of};
use crate::store::Item;

impl<'a> Reader<'a, '_> {
    pub(super) fn declare_machine(&mut self, item: Item<'a>) {
        let element = self.element(item);
        let machine = self.model.machines.alloc(crate::record::empty_machine(element));
        self.ids.machines.insert(item, machine);
        self.model.machines[machine].regions = self.declare_regions(item, machine, None);
        self.model.machines[machine].points = self.declare_points(item, machine, Container::Machine(machine));
        self.ids.machine_gaps.extend(self.gap.take().map(|gap| (item, gap)));
    }

    fn regions_of(&mut self, owner: Item<'a>) -> Vec<Item<'a>> {
        self.members(owner, "region", |kind| kind == "Region")
    }

    fn declare_regions(
        &mut self,
        owner: Item<'a>,
        machine: MachineId,
        state: Option<VertexId>,
    ) -> Vec<RegionId> {
        let mut regions = Vec::new();
        for item in self.regions_of(owner) {
            self.refuse_redefinition(item, "extendedRegion");
            let element = self.element(item);
            let region = self.model.regions.alloc(Region { element, machine, state, vertices: Vec::new() });
            let members = self.members(item, "subvertex", is_vertex);
            let vertices =
                members.into_iter().map(|each| self.declare_vertex(each, machine, Container::Region(region)));
            self.model.regions[region].vertices = vertices.collect();
            regions.push(region);
        }
        regions
    }

    fn declare_points(&mut self, owner: Item<'a>, machine: MachineId, border: Container) -> Vec<VertexId> {
        let mut points = self.members(owner, "connectionPoint", |kind| kind == "Pseudostate");
        points.extend(self.members(owner, "connection", |kind| kind == "ConnectionPointReference"));
        points.into_iter().map(|point| self.declare_vertex(point, machine, border)).collect()
    }

    fn declare_vertex(&mut self, item: Item<'a>, machine: MachineId, container: Container) -> VertexId {
        let kind = match (kind_of(item), item.text("kind").unwrap_or("initial")) {
            ("State", _) => VertexKind::State(State::default()),
            ("FinalState", _) => VertexKind::Final,
            ("ConnectionPointReference", _) => VertexKind::ConnectionPointReference(Vec::new()),
            (_, "initial") => VertexKind::Initial,
            (_, "choice") => VertexKind::Choice,
            (_, "junction") => VertexKind::Junction,
            (_, "fork") => VertexKind::Fork,
            (_, "join") => VertexKind::Join,
            (_, "shallowHistory") => VertexKind::ShallowHistory,
            (_, "deepHistory") => VertexKind::DeepHistory,
            (_, "entryPoint") => VertexKind::EntryPoint,
            (_, "exitPoint") => VertexKind::ExitPoint,
            (_, "terminate") => VertexKind::Terminate,
            (_, other) => {
                self.leave_gap(item, &format!("a pseudostate of the kind {other}"));
                VertexKind::Terminate
            }
        };
        let element = self.element(item);
        let vertex = self.model.vertices.alloc(Vertex { element, container, kind });
        self.ids.vertices.insert(item, vertex);
        if kind_of(item) == "State" {
            self.refuse_redefinition(item, "redefinedState");
            let regions = self.declare_regions(item, machine, Some(vertex));
            let points = self.declare_points(item, machine, Container::State(vertex));
            self.model.vertices[vertex].kind =
                VertexKind::State(State { regions, points, ..State::default() });
        }
        vertex
    }

    fn refuse_redefinition(&mut self, item: Item<'a>, feature: &'a str) {
        if item.link(feature).or_else(|| item.link("redefinedVertex")).is_some() && self.gap.is_none() {
            self.leave_gap(item, "a machine that redefines part of another");
        }
    }

    pub(super) fn fill_machine(&mut self, item: Item<'a>) -> MachineId {
        let machine = self.ids.machines[&item];
        let mut transitions = Vec::new();
        self.fill_regions(item, &mut transitions);
        self.model.machines[machine].transitions = transitions;
        machine
    }

    fn fill_regions(&mut self, owner: Item<'a>, transitions: &mut Vec<TransitionId>) {
        for region in self.regions_of(owner) {
            for item in self.members(region, "transition", |kind| kind.ends_with("Transition")) {
                transitions.push(self.transition(item));
            }
            let vertices = self.members(region, "subvertex", is_vertex);
            for state in vertices.into_iter().filter(|vertex| vertex.kind() == "State") {
                self.fill_state(state);
                self.fill_regions(state, transitions);
            }
        }
    }

    fn fill_state(&mut self, item: Item<'a>) {
        let [submachine, entry, exit, do_activity] =
            ["submachine", "entry", "exit", "doActivity"].map(|feature| self.behavior_in(item, feature));
        let deferred = self.triggers(item, "deferrableTrigger");
        let invariant = self.needed(item, "stateInvariant").pop();
        let invariant = invariant.and_then(|constraint| self.condition(constraint.get("specification")?));
        if let VertexKind::State(state) = &mut self.model.vertices[self.ids.vertices[&item]].kind {
            let State { regions, points, .. } = std::mem::take(state);
            *state = State { regions, points, submachine, entry, exit, do_activity, deferred, invariant };
        }
        for reference in super::owned(item, "ConnectionPointReference") {
            let points = reference.list("entry").chain(reference.list("exit"));
            let points = points.filter_map(|point| self.ids.vertices.get(&point).copied()).collect();
            self.model.vertices[self.ids.vertices[&reference]].kind =
                VertexKind::ConnectionPointReference(points);
        }
    }

    fn transition(&mut self, item: Item<'a>) -> TransitionId {
        self.refuse_redefinition(item, "redefinedTransition");
        let element = self.element(item);
        let [source, target] =
            ["source", "target"].map(|end| self.ids.vertices.get(&item.get(end)?).copied());
        let kind = match item.text("kind") {
            Some("internal") => TransitionKind::Internal,
            Some("local") => TransitionKind::Local,
            _ => TransitionKind::External,
        };
        let triggers = self.triggers(item, "trigger");
        let guard = self.needed(item, "guard").pop().and_then(|guard| self.guard(guard));
        let effect = self.behavior_in(item, "effect");
        self.model.transitions.alloc(Transition {
            element,
            source,
            target,
            kind,
            triggers,
            guard,
            effect,
            priority: 0,
        })
    }
}
