//! A machine with its submachines expanded: one tree of regions and vertices.

use la_arena::{Arena, Idx};
use rustc_hash::FxHashMap;
use statewalk_model::{
    AttributeId, Body, Container, ElementId, MachineId, Model, RegionId, Scheduling, TimerId, TransitionId,
    VertexId, VertexKind, closure,
};

use crate::LowerError;

const MAX_VERTICES: usize = 200_000;
const MAX_STATE_DEPTH: usize = 64;
/// A longer chain of pseudostates is followed in a loop, not by nested calls.
const MAX_CHAIN: usize = 32;

pub type RegionIx = Idx<Region>;
pub type VertexIx = Idx<Vertex>;
pub type TransitionIx = Idx<Transition>;

#[derive(Debug)]
pub struct Region {
    pub element: ElementId,
    pub owner: Option<VertexIx>,
    pub vertices: Vec<VertexIx>,
    /// Where default entry leads: a pseudostate, or else the only state that nothing leads to.
    pub start: Option<VertexIx>,
    /// Whether a history needs the state that it was last in.
    pub remembers: bool,
    /// Whether it has siblings, and a transition in it leaves the state around them.
    pub has_way_out: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    State,
    Final,
    /// An initial pseudostate or a choice: its guards are read when it is reached.
    Choice,
    /// Its guards are read before the transition into it fires.
    Junction,
    Fork,
    Join,
    History {
        deep: bool,
    },
    /// On the border of this state.
    EntryPoint(VertexIx),
    ExitPoint(VertexIx),
    Terminate,
}

#[derive(Debug)]
pub struct Vertex {
    pub id: VertexId,
    pub element: ElementId,
    pub kind: Kind,
    /// For a point on a state's border, that state's region.
    pub region: RegionIx,
    /// From 1 among its region's states.
    pub code: i64,
    pub regions: Vec<RegionIx>,
    pub outgoing: Vec<TransitionIx>,
    pub incoming: Vec<TransitionIx>,
    /// Why entering this state has no reading, if so.
    pub unknown: Option<String>,
    /// A pseudostate from which every path stays in its region and ends soon.
    pub is_contained: bool,
    /// A pseudostate from which a path may go on among pseudostates without end, or nearly so.
    pub is_cyclic: bool,
}

#[derive(Debug)]
pub struct Transition {
    pub id: TransitionId,
    pub source: VertexIx,
    pub target: Option<VertexIx>,
}

#[derive(Debug)]
pub struct Chart<'m> {
    pub(super) model: &'m Model,
    pub element: ElementId,
    pub scheduling: Scheduling,
    pub top: Vec<RegionIx>,
    pub regions: Arena<Region>,
    /// A state comes before those inside it.
    pub vertices: Arena<Vertex>,
    pub transitions: Arena<Transition>,
    /// The pseudostates that are not contained.
    pub open: Vec<VertexIx>,
    pub attributes: Vec<AttributeId>,
    pub timers: Vec<TimerId>,
    /// Whether a transition is triggered by any message at all.
    pub takes_any_message: bool,
}

/// The vertices of one use of a machine.
type Copies = FxHashMap<VertexId, VertexIx>;

impl<'m> Chart<'m> {
    pub fn new(model: &'m Model, machine: MachineId) -> Result<Self, LowerError> {
        let mut chart = Chart {
            model,
            element: model.machines[machine].element,
            scheduling: model.machines[machine].scheduling,
            top: Vec::new(),
            regions: Arena::new(),
            vertices: Arena::new(),
            transitions: Arena::new(),
            open: Vec::new(),
            attributes: Vec::new(),
            timers: Vec::new(),
            takes_any_message: false,
        };
        chart.add_machine(machine, None, &mut Vec::new())?;
        chart.settle();
        Ok(chart)
    }

    fn add_machine(
        &mut self,
        id: MachineId,
        owner: Option<VertexIx>,
        using: &mut Vec<MachineId>,
    ) -> Result<Copies, LowerError> {
        let machine = &self.model.machines[id];
        using.push(id);
        let new_attributes: Vec<AttributeId> =
            machine.attributes.iter().copied().filter(|each| !self.attributes.contains(each)).collect();
        self.attributes.extend(new_attributes);
        self.timers.extend(&machine.timers);
        let mut copies = Copies::default();
        for &region in &machine.regions {
            self.add_region(region, owner, &mut copies, using)?;
        }
        for &point in &machine.points {
            self.add_point(point, owner, &mut copies);
        }
        for &id in &machine.transitions {
            let transition = &self.model.transitions[id];
            let Some(&source) = transition.source.and_then(|source| copies.get(&source)) else { continue };
            let target = transition.target.and_then(|target| copies.get(&target)).copied();
            self.takes_any_message |= transition
                .triggers
                .iter()
                .any(|trigger| matches!(trigger.event, statewalk_model::Event::AnyReceive));
            let added = self.transitions.alloc(Transition { id, source, target });
            self.vertices[source].outgoing.push(added);
            target.into_iter().for_each(|target| self.vertices[target].incoming.push(added));
        }
        using.pop();
        Ok(copies)
    }

    /// An empty region is left out, as tools leave them behind.
    fn add_region(
        &mut self,
        id: RegionId,
        owner: Option<VertexIx>,
        copies: &mut Copies,
        using: &mut Vec<MachineId>,
    ) -> Result<(), LowerError> {
        let drawn = &self.model.regions[id];
        if drawn.vertices.is_empty() {
            return Ok(());
        }
        if self.vertices.len() > MAX_VERTICES
            || owner.is_some_and(|owner| self.ancestry(owner).count() >= MAX_STATE_DEPTH)
        {
            let machine = self.model.qualified_name(self.element);
            return Err(LowerError::TooLarge(format!(
                "with its submachines, {machine} has more than {MAX_VERTICES} states or nests them more than {MAX_STATE_DEPTH} deep"
            )));
        }
        let region = self.regions.alloc(Region {
            element: drawn.element,
            owner,
            vertices: Vec::new(),
            start: None,
            remembers: false,
            has_way_out: false,
        });
        owner.map_or(&mut self.top, |owner| &mut self.vertices[owner].regions).push(region);
        let mut states = 0;
        for &id in &drawn.vertices {
            let kind = match self.model.vertices[id].kind {
                VertexKind::State(_) => Kind::State,
                VertexKind::Final => Kind::Final,
                VertexKind::Initial | VertexKind::Choice => Kind::Choice,
                VertexKind::Fork => Kind::Fork,
                VertexKind::Join => Kind::Join,
                VertexKind::ShallowHistory => Kind::History { deep: false },
                VertexKind::DeepHistory => Kind::History { deep: true },
                VertexKind::Terminate => Kind::Terminate,
                _ => Kind::Junction,
            };
            let vertex = self.add_vertex(id, kind, region, copies);
            self.regions[region].vertices.push(vertex);
            if self.is_state(vertex) {
                states += 1;
                self.vertices[vertex].code = states;
                self.add_contents(vertex, copies, using)?;
            }
        }
        Ok(())
    }

    fn add_vertex(&mut self, id: VertexId, kind: Kind, region: RegionIx, copies: &mut Copies) -> VertexIx {
        let (regions, outgoing, incoming) = (Vec::new(), Vec::new(), Vec::new());
        let element = self.model.vertices[id].element;
        let vertex = Vertex {
            id,
            element,
            kind,
            region,
            code: 0,
            regions,
            outgoing,
            incoming,
            unknown: None,
            is_contained: false,
            is_cyclic: false,
        };
        *copies.entry(id).insert_entry(self.vertices.alloc(vertex)).get()
    }

    fn add_contents(
        &mut self,
        vertex: VertexIx,
        copies: &mut Copies,
        using: &mut Vec<MachineId>,
    ) -> Result<(), LowerError> {
        let model = self.model;
        let Some(state) = self.state(vertex) else { return Ok(()) };
        for &region in &state.regions {
            self.add_region(region, Some(vertex), copies, using)?;
        }
        let mut inner = Copies::default();
        match state.submachine.map(|submachine| &model.behaviors[submachine].body) {
            Some(&Body::Machine(machine)) if !using.contains(&machine) => {
                inner = self.add_machine(machine, Some(vertex), using)?
            }
            Some(Body::Machine(_)) => {
                self.vertices[vertex].unknown = Some("its submachine contains itself".to_owned())
            }
            Some(Body::Unknown(reason)) => self.vertices[vertex].unknown = Some(reason.clone()),
            Some(_) => {
                self.vertices[vertex].unknown = Some("its submachine is not a state machine".to_owned())
            }
            None => {}
        }
        for &point in &state.points {
            match &model.vertices[point].kind {
                VertexKind::ConnectionPointReference(targets) => {
                    copies.extend(
                        targets.iter().find_map(|target| inner.get(target)).map(|&target| (point, target)),
                    );
                }
                _ => self.add_point(point, Some(vertex), copies),
            }
        }
        // Some tools let a transition end at a submachine's own point, with no reference between.
        for (id, copy) in inner {
            if matches!(model.vertices[id].container, Container::Machine(_)) {
                copies.entry(id).or_insert(copy);
            }
        }
        Ok(())
    }

    /// Leaving the whole machine by an exit point ends it.
    fn add_point(&mut self, id: VertexId, border: Option<VertexIx>, copies: &mut Copies) {
        let is_entry = matches!(self.model.vertices[id].kind, VertexKind::EntryPoint);
        let kind = match border {
            Some(state) if is_entry => Kind::EntryPoint(state),
            Some(state) => Kind::ExitPoint(state),
            None if is_entry => Kind::Junction,
            None => Kind::Terminate,
        };
        if let Some(region) = border.map(|state| self.vertices[state].region).or(self.top.first().copied()) {
            self.add_vertex(id, kind, region, copies);
        }
    }

    /// Works out what follows from the whole tree.
    fn settle(&mut self) {
        for vertex in self.vertices.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            let Vertex { kind, region, ref outgoing, ref incoming, .. } = self.vertices[vertex];
            match kind {
                Kind::History { deep } => {
                    let inner = |each: RegionIx| {
                        self.regions[each]
                            .vertices
                            .iter()
                            .flat_map(|&state| self.vertices[state].regions.clone())
                            .collect::<Vec<_>>()
                    };
                    let remembering = if deep { closure(region, inner) } else { vec![region] };
                    remembering.into_iter().for_each(|each| self.regions[each].remembers = true);
                }
                Kind::Fork if outgoing.len() < 2 => self.vertices[vertex].kind = Kind::Choice,
                Kind::Join if incoming.len() < 2 => self.vertices[vertex].kind = Kind::Choice,
                // A fork or join belongs beside the state whose regions it spans, wherever it was drawn.
                Kind::Fork | Kind::Join => {
                    if let Some(spanned) = self
                        .spanned_state(vertex)
                        .filter(|&state| kind == Kind::Join || self.is_inside(vertex, state))
                    {
                        self.vertices[vertex].region = self.vertices[spanned].region;
                    }
                }
                _ => {}
            }
        }
        for region in self.regions.iter().map(|(id, _)| id).collect::<Vec<_>>() {
            self.regions[region].start = self.find_start(region);
        }
        for vertex in
            self.vertices.iter().map(|(id, _)| id).filter(|&id| !self.is_state(id)).collect::<Vec<_>>()
        {
            let (contained, is_cyclic) = self.look_ahead(vertex);
            self.vertices[vertex].is_contained = contained && !is_cyclic;
            self.vertices[vertex].is_cyclic = is_cyclic;
            self.open.extend((!self.vertices[vertex].is_contained).then_some(vertex));
            if is_cyclic && self.vertices[vertex].kind == Kind::Junction {
                self.vertices[vertex].kind = Kind::Choice;
            }
        }
        let mut ways_out = Vec::new();
        for (id, transition) in self.transitions.iter().filter(|(_, each)| self.is_state(each.source)) {
            let around = self.ancestry(transition.source).map(|inner| self.vertices[inner].region);
            let leaves =
                |state: VertexIx| self.vertices[state].regions.len() > 1 && self.surely_leaves(id, state);
            ways_out.extend(around.filter(|&region| self.regions[region].owner.is_some_and(leaves)));
        }
        ways_out.into_iter().for_each(|region| self.regions[region].has_way_out = true);
    }

    fn find_start(&self, region: RegionIx) -> Option<VertexIx> {
        let vertices = self.regions[region].vertices.iter().copied();
        let is_history = |&each: &VertexIx| {
            self.scheduling.history_by_default && matches!(self.vertices[each].kind, Kind::History { .. })
        };
        vertices.clone().find(is_history).or_else(|| self.plain_start(region))
    }

    /// Where default entry leads when no history has a say.
    fn plain_start(&self, region: RegionIx) -> Option<VertexIx> {
        self.initials(region).next().or_else(|| {
            let is_from_elsewhere =
                |state: VertexIx, &each: &TransitionIx| self.transitions[each].source != state;
            let is_unentered = |&state: &VertexIx| {
                !self.vertices[state].incoming.iter().any(|each| is_from_elsewhere(state, each))
            };
            let mut unentered = self.states_in(region).filter(is_unentered);
            unentered.next().filter(|_| unentered.next().is_none())
        })
    }

    /// Where a history with no past and no transition of its own leads.
    pub fn fallback(&self, vertex: VertexIx) -> Option<VertexIx> {
        let Vertex { kind, region, outgoing, .. } = &self.vertices[vertex];
        (matches!(kind, Kind::History { .. }) && outgoing.is_empty())
            .then(|| self.plain_start(*region))
            .flatten()
    }

    /// The region's initial pseudostates that lead anywhere; one in a well-formed model.
    pub fn initials(&self, region: RegionIx) -> impl Iterator<Item = VertexIx> + '_ {
        self.regions[region].vertices.iter().copied().filter(|&each| {
            let vertex = &self.vertices[each];
            matches!(self.model.vertices[vertex.id].kind, VertexKind::Initial) && !vertex.outgoing.is_empty()
        })
    }

    /// Whether all paths on from a pseudostate stay in its region, and whether one comes back or is too long.
    fn look_ahead(&self, start: VertexIx) -> (bool, bool) {
        let region = self.vertices[start].region;
        let mut contained =
            !matches!(self.vertices[start].kind, Kind::Terminate | Kind::Join | Kind::ExitPoint(_));
        let mut frontier = vec![start];
        for _ in 0..MAX_CHAIN {
            let mut targets: Vec<VertexIx> =
                frontier.iter().flat_map(|&each| self.targets(each).chain(self.fallback(each))).collect();
            targets.sort();
            targets.dedup();
            contained &= targets.iter().all(|&target| self.child_towards(region, target).is_some());
            frontier = targets.into_iter().filter(|&target| !self.is_state(target)).collect();
            if frontier.is_empty() {
                return (contained, false);
            }
        }
        (contained, true)
    }
}
