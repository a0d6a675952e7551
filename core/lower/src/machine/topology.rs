//! Where a chart's vertices lie, and how far its transitions reach.

use statewalk_model::{self as model, TransitionKind, VertexKind, closure};

use super::chart::{Chart, Kind, RegionIx, Transition, TransitionIx, VertexIx};

impl<'m> Chart<'m> {
    pub fn targets(&self, vertex: VertexIx) -> impl Iterator<Item = VertexIx> + '_ {
        self.vertices[vertex].outgoing.iter().filter_map(|&each| self.transitions[each].target)
    }

    /// The innermost state around all that a fork leads to, or that leads to a join.
    pub fn spanned_state(&self, vertex: VertexIx) -> Option<VertexIx> {
        let ends: Vec<VertexIx> = match self.vertices[vertex].kind {
            Kind::Fork => self.targets(vertex).collect(),
            _ => self.vertices[vertex].incoming.iter().map(|&each| self.transitions[each].source).collect(),
        };
        self.ancestry(*ends.first()?)
            .skip(1)
            .find(|&state| ends.iter().all(|&end| self.is_inside(end, state)))
    }

    pub fn is_state(&self, vertex: VertexIx) -> bool {
        matches!(self.vertices[vertex].kind, Kind::State | Kind::Final)
    }

    pub fn state(&self, vertex: VertexIx) -> Option<&'m model::State> {
        match &self.model.vertices[self.vertices[vertex].id].kind {
            VertexKind::State(state) => Some(state),
            _ => None,
        }
    }

    pub fn drawn(&self, transition: TransitionIx) -> &'m model::Transition {
        &self.model.transitions[self.transitions[transition].id]
    }

    pub fn states_in(&self, region: RegionIx) -> impl Iterator<Item = VertexIx> + '_ {
        self.regions[region].vertices.iter().copied().filter(|&each| self.is_state(each))
    }

    pub fn states(&self) -> impl Iterator<Item = VertexIx> + '_ {
        self.vertices.iter().map(|(id, _)| id).filter(|&each| self.is_state(each))
    }

    pub fn regions_of(&self, owner: Option<VertexIx>) -> &[RegionIx] {
        owner.map_or(&self.top, |state| &self.vertices[state].regions)
    }

    /// The most states with no active substate that can be active at once in a state, or in the machine.
    pub fn most_active_leaves(&self, owner: Option<VertexIx>) -> usize {
        let in_region = |&region: &RegionIx| {
            self.states_in(region).map(|state| self.most_active_leaves(Some(state))).max().unwrap_or(0)
        };
        self.regions_of(owner).iter().map(in_region).sum::<usize>().max(1)
    }

    pub fn parent(&self, vertex: VertexIx) -> Option<VertexIx> {
        self.regions[self.vertices[vertex].region].owner
    }

    /// The vertex, then the states around it.
    pub fn ancestry(&self, vertex: VertexIx) -> impl Iterator<Item = VertexIx> + '_ {
        std::iter::successors(Some(vertex), |&inner| self.parent(inner))
    }

    pub fn is_inside(&self, vertex: VertexIx, state: VertexIx) -> bool {
        self.ancestry(vertex).skip(1).any(|outer| outer == state)
    }

    /// The region's own vertex that is, or holds, `vertex`.
    pub fn child_towards(&self, region: RegionIx, vertex: VertexIx) -> Option<VertexIx> {
        self.ancestry(vertex).find(|&each| self.vertices[each].region == region)
    }

    /// The innermost region that holds all the vertices.
    pub fn common_region(&self, vertices: &[VertexIx]) -> Option<RegionIx> {
        let mut around = self.ancestry(*vertices.first()?).map(|each| self.vertices[each].region);
        around.find(|&region| vertices.iter().all(|&each| self.child_towards(region, each).is_some()))
    }

    pub fn is_internal(&self, transition: TransitionIx) -> bool {
        let Transition { source, target, .. } = self.transitions[transition];
        let stays = target.is_none_or(|target| target == source);
        self.is_state(source) && stays && self.drawn(transition).kind == TransitionKind::Internal
    }

    /// The region within which a transition exits and enters. `None` if it has no reading.
    pub fn scope(&self, transition: TransitionIx) -> Option<RegionIx> {
        let Transition { source, target, .. } = self.transitions[transition];
        let target = target?;
        let region_of = |state: VertexIx, inner: VertexIx| {
            self.vertices[state]
                .regions
                .iter()
                .copied()
                .find(|&region| self.child_towards(region, inner).is_some())
        };
        let is_local = self.drawn(transition).kind == TransitionKind::Local;
        let inner = match (self.vertices[source].kind, self.vertices[target].kind) {
            (_, Kind::ExitPoint(state)) => region_of(state, source),
            (_, Kind::Join) => self.spanned_state(target).and_then(|state| region_of(state, source)),
            (Kind::EntryPoint(state), _) => region_of(state, target),
            (Kind::State, _) if is_local => region_of(source, target).or_else(|| region_of(target, source)),
            (_, Kind::Terminate) => Some(self.vertices[source].region),
            _ => None,
        };
        inner.or_else(|| self.common_region(&[source, target]))
    }

    /// Whether every path that begins with this transition leaves `state`.
    pub fn surely_leaves(&self, transition: TransitionIx, state: VertexIx) -> bool {
        let leaves = |each: TransitionIx| {
            !self.is_internal(each)
                && self.scope(each).is_some_and(|scope| self.child_towards(scope, state).is_some())
        };
        let onward = |each: TransitionIx| match self.transitions[each].target {
            Some(target) if !leaves(each) && !self.is_state(target) => self.vertices[target].outgoing.clone(),
            _ => Vec::new(),
        };
        let is_join = |each: TransitionIx| {
            self.transitions[each].target.is_some_and(|target| self.vertices[target].kind == Kind::Join)
        };
        closure(transition, onward)
            .into_iter()
            .all(|each| leaves(each) || (!is_join(each) && !onward(each).is_empty()))
    }

    /// The transitions out of states, or out of nothing, with which a path through this one begins.
    pub fn origins(&self, transition: TransitionIx) -> Vec<TransitionIx> {
        let before = |each: TransitionIx| match self.transitions[each].source {
            source if self.is_state(source) => Vec::new(),
            source => self.vertices[source].incoming.clone(),
        };
        closure(transition, before).into_iter().filter(|&each| before(each).is_empty()).collect()
    }
}
