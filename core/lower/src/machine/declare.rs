//! The source map's entries for a part's states and transitions.

use statewalk_ir::Expr;
use statewalk_model::{Guard, InstanceId, Trigger, VertexId, VertexKind};

use super::chart::Kind;
use super::{Runner, TransitionIx, VertexIx};
use crate::context::Lowering;
use crate::directory::{Entry, Named};
use crate::script::{Mode, Scope, excerpt};
use crate::{Meaning, StateEntry, TransitionEntry};

impl<'m> Lowering<'m> {
    pub fn declare_states(&mut self, part: InstanceId) {
        let Some(chart) = self.actors[part].chart.clone() else { return };
        let run = Runner { part, chart: &chart };
        self.actors[part].state_entries = vec![None; chart.vertices.len()];
        for state in chart.states() {
            let index = self.out.map.states.len();
            self.actors[part].state_entries[statewalk_ir::index(state)] = Some(index);
            let entry = StateEntry {
                name: String::new(),
                part: self.lifeline(part),
                element: chart.vertices[state].element,
                parent: chart.parent(state).map(|parent| self.state_entry(part, parent)),
                is_final: chart.vertices[state].kind == Kind::Final,
                starts_region: chart.regions[chart.vertices[state].region].start == Some(state),
                active: self.is_active(run, state),
                entered: self.out.meaning(Meaning::Enter(index)),
                invariant: None,
            };
            self.out.map.states.push(entry);
            self.list_state(run, state, index);
        }
        self.actors[part].first_transition = self.out.map.transitions.len();
        for (id, transition) in chart.transitions.iter() {
            let entry_of = |vertex: VertexIx| match chart.vertices[vertex].kind {
                Kind::EntryPoint(state) => Some(state),
                _ => chart.ancestry(vertex).find(|&each| chart.is_state(each)),
            };
            let is_from_state = chart.is_state(transition.source);
            let before = chart.vertices[transition.source].incoming.iter().filter(|_| !is_from_state);
            let entry = TransitionEntry {
                label: self.transition_label(run, id),
                part: self.lifeline(part),
                transition: transition.id,
                source: is_from_state.then(|| self.state_entry(part, transition.source)),
                after: before.map(|&each| self.transition_entry(part, each)).collect(),
                starts_region: matches!(
                    self.model.vertices[chart.vertices[transition.source].id].kind,
                    VertexKind::Initial | VertexKind::ShallowHistory | VertexKind::DeepHistory
                ),
                within: chart.parent(transition.source).map(|state| self.state_entry(part, state)),
                target: transition.target.and_then(entry_of).map(|state| self.state_entry(part, state)),
                fired: self.out.meaning(Meaning::Transition(self.out.map.transitions.len())),
            };
            self.out.map.transitions.push(entry);
            chart.drawn(id).triggers.iter().for_each(|trigger| self.listen(part, trigger));
        }
    }

    fn list_state(&mut self, run: Runner<'_, 'm>, state: VertexIx, index: usize) {
        let (model, chart) = (self.model, run.chart);
        let mut plain = self.instances.path(run.part);
        let parts = plain.len();
        let mut full =
            [vec![self.part_name(self.instances.root)], plain.clone(), vec![model.label(chart.element)]]
                .concat();
        for level in chart.ancestry(state).collect::<Vec<_>>().into_iter().rev() {
            let vertex = &chart.vertices[level];
            let region = model.name(chart.regions[vertex.region].element);
            full.extend((!region.is_empty()).then(|| region.to_owned()));
            if level == state || !model.name(vertex.element).is_empty() {
                plain.push(self.vertex_label(run, level));
                full.push(self.vertex_label(run, level));
            }
        }
        self.directory.add(Entry { part: run.part, named: Named::State(index), parts, plain, full });
    }

    /// Gives each state its shortest name, and reads its invariant. All names must be declared by now.
    pub fn name_states(&mut self) {
        for entry in self.directory.entries() {
            if let Named::State(index) = entry.named {
                self.out.map.states[index].name = self.directory.name(entry);
            }
        }
        for part in self.active_parts() {
            let Some(chart) = self.actors[part].chart.clone() else { continue };
            for state in chart.states() {
                let Some(invariant) = chart.state(state).and_then(|state| state.invariant.as_ref()) else {
                    continue;
                };
                let mut scope = Scope::new(part, chart.vertices[state].element, Mode::Script);
                let holds =
                    invariant.parsed.clone().and_then(|tree| self.closed_condition(&mut scope, &tree));
                let index = self.state_entry(part, state);
                self.out.map.states[index].invariant = Some((excerpt(&invariant.text), holds));
            }
        }
    }

    pub fn state_entry(&self, part: InstanceId, state: VertexIx) -> usize {
        self.actors[part].state_entries[statewalk_ir::index(state)].expect("every state is declared")
    }

    pub fn transition_entry(&self, part: InstanceId, transition: TransitionIx) -> usize {
        self.actors[part].first_transition + statewalk_ir::index(transition)
    }

    /// Whether any copy of the state is active. `None` if the part has no such state.
    pub fn vertex_active(&self, part: InstanceId, vertex: VertexId) -> Option<Expr> {
        let chart = self.actors[part].chart.as_ref()?;
        let copies = chart.states().filter(|&state| chart.vertices[state].id == vertex);
        let active: Vec<Expr> =
            copies.map(|state| self.out.map.states[self.state_entry(part, state)].active.clone()).collect();
        (!active.is_empty()).then(|| Expr::any(active))
    }

    fn vertex_label(&self, run: Runner<'_, 'm>, vertex: VertexIx) -> String {
        let vertex = &run.chart.vertices[vertex];
        match (self.model.name(vertex.element), &self.model.vertices[vertex.id].kind) {
            ("", VertexKind::Final) => "final".to_owned(),
            _ => self.model.label(vertex.element),
        }
    }

    fn transition_label(&self, run: Runner<'_, 'm>, id: TransitionIx) -> String {
        let (transition, drawn) = (&run.chart.transitions[id], run.chart.drawn(id));
        let mut label = self.vertex_label(run, transition.source);
        if !run.chart.is_internal(id) {
            label += &format!(
                " → {}",
                transition.target.map_or("?".to_owned(), |target| self.vertex_label(run, target))
            );
        }
        let mut events: Vec<String> =
            drawn.triggers.iter().map(|trigger| self.event_label(trigger)).collect();
        events.dedup();
        if !events.is_empty() {
            label += &format!(" on {}", events.join(", "));
        }
        match &drawn.guard {
            Some(Guard::Else) => label + " [else]",
            Some(Guard::Condition(guard)) => format!("{label} [{}]", self.source_text(guard)),
            None => label,
        }
    }

    pub fn source_text(&self, source: &statewalk_model::Source<statewalk_model::Expr>) -> String {
        crate::labels::source(self.model, source)
    }

    pub fn event_label(&self, trigger: &Trigger) -> String {
        crate::labels::event(self.model, trigger)
    }
}
