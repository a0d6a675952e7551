//! The states that each part exhibits, as one state machine.

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;

use super::chain::{Bound, Context};
use super::tree::{DeclId, Detail, Kind, Path, Role};
use super::{Read, Reader};

pub type StateUseId = Idx<StateUse>;

/// One place in a machine where a state's declaration is used.
pub struct StateUse {
    pub decl: DeclId,
    pub parent: Option<StateUseId>,
    pub members: Vec<DeclId>,
    /// By their declarations, and by those that they redefine.
    pub children: FxHashMap<DeclId, StateUseId>,
    pub element: ElementId,
    /// `None` for a state that is only a region, or the machine itself.
    pub vertex: Option<VertexId>,
    /// Where its substates are, unless they are parallel.
    pub region: Option<RegionId>,
}

/// What holds regions.
#[derive(Clone, Copy)]
struct Holder {
    machine: MachineId,
    state: Option<VertexId>,
    element: ElementId,
}

impl Reader<'_> {
    pub(super) fn machines(&mut self) {
        let mut states = self.ids();
        states.retain(|&id| self.kind(id) == Kind::State);
        let used: FxHashSet<DeclId> =
            states.iter().flat_map(|&id| self.heritage(id).generals.clone()).collect();
        let mut built = Vec::new();
        for id in self.ids() {
            let is_loose = self.kind(id) == Kind::State && self.in_package(id) && !used.contains(&id);
            let tops = match is_loose {
                true if self.substates(id).is_empty() => continue,
                true => {
                    self.add_block(id, BlockKind::LooseMachine);
                    vec![id]
                }
                false => self.behaviors_of(id),
            };
            if !tops.is_empty() {
                let first = self.states.len();
                built.push((id, self.add_machine(id, &tops), first..self.states.len()));
            }
        }
        // A guard may ask for the state of any part, so every state is there before any is read.
        for (id, machine, uses) in built {
            let mut context = Context::new(id);
            self.machine_attributes(&mut context, id);
            for index in uses {
                self.fill_state(&mut context, machine, StateUseId::from_raw((index as u32).into()));
            }
            self.model.machines[machine].attributes = context.kept;
        }
    }

    /// The states and performed actions of a part that does not just inherit them as they are.
    fn behaviors_of(&mut self, id: DeclId) -> Vec<DeclId> {
        if self.kind(id) != Kind::Part || !self.made.blocks.contains_key(&id) {
            return Vec::new();
        }
        let mut tops = self.all_members(id);
        tops.retain(|&each| {
            let decl = self.decl(each);
            let runs = match self.kind(each) {
                Kind::State => decl.role == Role::Exhibit || !decl.is_reference,
                _ => decl.role == Role::Perform,
            };
            runs && !decl.is_definition && (!self.all_members(each).is_empty() || self.gap(each).is_some())
        });
        let exhibited: Vec<DeclId> = tops.iter().flat_map(|&each| self.lineage(each).split_off(1)).collect();
        tops.retain(|each| !exhibited.contains(each));
        let is_changed = self.heritage(id).generals.len() > 1
            || self.decl(id).members.iter().any(|&each| {
                tops.contains(&each)
                    || match self.kind(each) {
                        Kind::Part => self.decl(each).value.is_some() || self.decl(each).referenced.is_some(),
                        Kind::Action | Kind::Calculation | Kind::Constraint => self.aliases(each).len() > 1,
                        _ => false,
                    }
            });
        if is_changed { tops } else { Vec::new() }
    }

    fn substates(&mut self, id: DeclId) -> Vec<DeclId> {
        let mut members = self.all_members(id);
        members.retain(|&each| self.kind(each) == Kind::State && !self.decl(each).is_definition);
        members
    }

    fn add_machine(&mut self, id: DeclId, tops: &[DeclId]) -> MachineId {
        let (top, owner) = (self.decl(tops[0]), self.element(id));
        let name = if tops.len() == 1 { top.label() } else { "" };
        let element =
            if tops == [id] { owner } else { self.add_element(name, "state machine", Some(owner), top.span) };
        let machine = self.model.machines.alloc(crate::record::empty_machine(element));
        let behavior = self.model.behaviors.alloc(Behavior {
            element,
            parameters: Vec::new(),
            body: Body::Machine(machine),
        });
        self.model.blocks[self.made.blocks[&id]].behavior = Some(behavior);
        let holder = Holder { machine, state: None, element };
        let uses = match *tops {
            [only] if self.is_plain(only) => {
                let top = self.add_use(only, None, element, None);
                self.add_contents(top, holder).map(|()| vec![top])
            }
            _ => tops.iter().map(|&top| self.add_concurrent(top, None, holder)).collect(),
        };
        self.exhibited.insert(id, uses.unwrap_or_default());
        machine
    }

    /// Whether a state does nothing but hold substates, so that it needs no vertex.
    fn is_plain(&mut self, id: DeclId) -> bool {
        let acts = self.all_members(id).into_iter().any(|each| match self.decl(each).role {
            Role::Entry | Role::Do | Role::Exit => !self.is_marker(each),
            role => role == Role::Assert,
        });
        !acts && self.kind(id) == Kind::State && !self.substates(id).is_empty() && self.gap(id).is_none()
    }

    /// An empty entry action, which only marks where a state starts.
    pub(super) fn is_marker(&self, id: DeclId) -> bool {
        let decl = self.decl(id);
        let is_empty = decl.members.is_empty() && decl.types.is_empty() && decl.referenced.is_none();
        let is_idle = decl.name.is_none() || self.survey.ends.contains(decl.label());
        decl.role == Role::Entry && is_empty && is_idle && matches!(decl.detail, Detail::None)
    }

    fn is_parallel(&mut self, id: DeclId) -> bool {
        self.lineage(id).into_iter().any(|each| self.decl(each).is_parallel)
    }

    fn add_use(
        &mut self,
        decl: DeclId,
        parent: Option<StateUseId>,
        element: ElementId,
        vertex: Option<VertexId>,
    ) -> StateUseId {
        let members = if self.kind(decl) == Kind::State { self.all_members(decl) } else { Vec::new() };
        self.fuel = self.fuel.saturating_sub(members.len());
        let added = self.states.alloc(StateUse {
            decl,
            parent,
            members,
            children: FxHashMap::default(),
            element,
            vertex,
            region: None,
        });
        if let Some(parent) = parent {
            let aliases = self.aliases(decl);
            self.states[parent].children.extend(aliases.into_iter().map(|alias| (alias, added)));
        }
        added
    }

    fn add_region(&mut self, holder: Holder, name: &str, decl: DeclId) -> RegionId {
        let element = self.add_element(name, "region", Some(holder.element), self.decl(decl).span);
        let region = self.model.regions.alloc(Region {
            element,
            machine: holder.machine,
            state: holder.state,
            vertices: Vec::new(),
        });
        match holder.state.map(|state| &mut self.model.vertices[state].kind) {
            Some(VertexKind::State(state)) => state.regions.push(region),
            _ => self.model.machines[holder.machine].regions.push(region),
        }
        region
    }

    pub(super) fn add_vertex(
        &mut self,
        region: RegionId,
        name: &str,
        decl: DeclId,
        kind: VertexKind,
    ) -> VertexId {
        let word = match kind {
            VertexKind::Initial => "initial pseudostate",
            VertexKind::Final => "final state",
            VertexKind::Choice => "choice",
            _ => "state",
        };
        let element =
            self.add_element(name, word, Some(self.model.regions[region].element), self.decl(decl).span);
        let vertex =
            self.model.vertices.alloc(Vertex { element, container: Container::Region(region), kind });
        self.model.regions[region].vertices.push(vertex);
        vertex
    }

    fn add_state(&mut self, decl: DeclId, parent: Option<StateUseId>, region: RegionId) -> Read<StateUseId> {
        self.copying(self.decl(decl).span, |this| {
            let vertex =
                this.add_vertex(region, this.decl(decl).label(), decl, VertexKind::State(State::default()));
            let (element, machine) =
                (this.model.vertices[vertex].element, this.model.regions[region].machine);
            let added = this.add_use(decl, parent, element, Some(vertex));
            this.add_contents(added, Holder { machine, state: Some(vertex), element }).map(|()| added)
        })
    }

    fn add_contents(&mut self, state: StateUseId, holder: Holder) -> Read<()> {
        let decl = self.states[state].decl;
        let substates = self.substates(decl);
        if self.is_parallel(decl) {
            return substates
                .into_iter()
                .try_for_each(|each| self.add_concurrent(each, Some(state), holder).map(drop));
        }
        if !substates.is_empty() {
            let region = self.add_region(holder, "", decl);
            self.fill_region(state, region)?;
        }
        Ok(())
    }

    fn fill_region(&mut self, state: StateUseId, region: RegionId) -> Read<()> {
        self.states[state].region = Some(region);
        let substates = self.substates(self.states[state].decl);
        substates.into_iter().try_for_each(|each| self.add_state(each, Some(state), region).map(drop))
    }

    /// A state that runs beside others is a region, or if it is more than that, the only state of one.
    fn add_concurrent(
        &mut self,
        decl: DeclId,
        parent: Option<StateUseId>,
        holder: Holder,
    ) -> Read<StateUseId> {
        let name = self.decl(decl).label();
        if self.is_plain(decl) && !self.is_parallel(decl) && !self.survey.ends.contains(name) {
            let region = self.add_region(holder, name, decl);
            let added = self.add_use(decl, parent, self.model.regions[region].element, None);
            return self.fill_region(added, region).map(|()| added);
        }
        let region = self.add_region(holder, "", decl);
        let initial = self.add_vertex(region, "", decl, VertexKind::Initial);
        let added = self.add_state(decl, parent, region)?;
        self.add_transition(region, decl, Some(initial), self.states[added].vertex);
        Ok(added)
    }

    /// The attributes of an exhibited state last as long as its part.
    fn machine_attributes(&mut self, context: &mut Context, block: DeclId) {
        for top in self.exhibited[&block].clone() {
            context.frames = vec![block, self.states[top].decl];
            for member in self.states[top].members.clone() {
                let decl = self.decl(member);
                let is_value =
                    matches!(self.kind(member), Kind::Attribute | Kind::Enumeration) && !decl.is_definition;
                let is_parameter =
                    self.aliases(member).into_iter().any(|each| self.decl(each).direction.is_some());
                if !is_value || is_parameter || self.is_derived(member) {
                    continue;
                }
                if context.binding(member).is_some() {
                    let reason = self.unsupported(
                        member,
                        decl.span,
                        "an attribute of a state that one part exhibits twice",
                    );
                    self.spoil(block, reason);
                }
                let element =
                    self.add_element(decl.label(), "attribute", Some(self.states[top].element), decl.span);
                let attribute = self.add_attribute(member, element);
                let valued = self.aliases(member).into_iter().find(|&each| self.decl(each).value.is_some());
                self.model.attributes[attribute].default =
                    self.initial_value(context, valued.unwrap_or(member));
                context.kept.push(attribute);
                context.bound.push((member, Bound::Value(Expr::Name(Name::Attribute(attribute)))));
            }
        }
    }

    pub(super) fn enclosing(&self, state: StateUseId) -> Vec<StateUseId> {
        std::iter::successors(Some(state), |&inner| self.states[inner].parent).collect()
    }

    /// The state that a chain names from within another: a substate of it or of one around it.
    pub(super) fn state_from(&mut self, from: StateUseId, chain: &[DeclId]) -> Option<StateUseId> {
        let (head, rest) = chain.split_first()?;
        let first = self.enclosing(from).into_iter().find_map(|each| {
            let is_itself = self.lineage(self.states[each].decl).contains(head).then_some(each);
            self.states[each].children.get(head).copied().or(is_itself)
        });
        self.substate(first?, rest)
    }

    fn substate(&self, state: StateUseId, chain: &[DeclId]) -> Option<StateUseId> {
        chain.iter().try_fold(state, |outer, link| self.states[outer].children.get(link).copied())
    }

    pub(super) fn is_active(&mut self, context: &Context, scope: DeclId, path: &Path) -> Read<Expr> {
        let chain = self.chain(context, scope, path)?;
        let located = self.locate(context, &chain)?;
        let nearby =
            context.state.filter(|_| located.is_own()).and_then(|from| self.state_from(from, &located.rest));
        let state = nearby.or_else(|| {
            let tops = self.lineage(located.holder).iter().find_map(|each| self.exhibited.get(each))?.clone();
            tops.into_iter().find_map(|top| self.state_from(top, &located.rest))
        });
        let Some(state) = state else {
            let is_state = chain.last().copied().is_some_and(|last| self.kind(last) == Kind::State);
            return Err(match is_state {
                true => self.unsupported(scope, path.span(), "a state that this part does not exhibit"),
                false => self.mistake(path.span(), format!("`{}` is not a state", path.last().text)),
            });
        };
        let vertex = self.enclosing(state).into_iter().find_map(|each| self.states[each].vertex);
        Ok(vertex.map_or(Expr::Bool(true), |vertex| Expr::Name(located.name(Name::State(vertex)))))
    }
}
