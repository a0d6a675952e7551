//! A part's machine. It is expanded as lowering expands it, so states and transitions come in the source map's order.

use statewalk_ir::index;
use statewalk_lower::{Chart, ChartVertexKind, labels};
use statewalk_model::{self as model, MachineId};
use statewalk_report::outline::{Machine, Region, Transition, Vertex, VertexKind, state_key, transition_key};

use super::{Outliner, words};
use crate::Refusal;

impl Outliner<'_> {
    pub(super) fn machine(&mut self, id: MachineId) -> Result<Machine, Refusal> {
        let model = self.model;
        let chart = Chart::new(model, id).map_err(Refusal::because)?;
        let mut machine = Machine { element: self.element(chart.element), ..Machine::default() };
        for region in chart.regions.values() {
            machine
                .regions
                .push(Region { element: self.element(region.element), state: region.owner.map(index) });
        }
        for (position, vertex) in chart.vertices.iter() {
            let mut described = Vertex {
                kind: kind(&model.vertices[vertex.id].kind),
                region: index(vertex.region),
                ..chart.state(position).map(|state| self.state(state)).unwrap_or_default()
            };
            if let ChartVertexKind::EntryPoint(state) | ChartVertexKind::ExitPoint(state) = vertex.kind {
                described.border = Some(index(state));
            }
            if chart.is_state(position) {
                described.element = self.keyed(vertex.element, state_key(self.states));
                described.path = Some(self.map.states[self.states].name.clone());
                self.states += 1;
            } else {
                described.element = self.element(vertex.element);
            }
            machine.vertices.push(described);
        }
        for (position, transition) in chart.transitions.iter() {
            let drawn = chart.drawn(position);
            let effect = self.behavior(drawn.effect);
            let action = effect.as_ref().map(|effect| format!("/ {}", effect.text)).unwrap_or_default();
            machine.transitions.push(Transition {
                element: self.keyed(drawn.element, transition_key(self.transitions)),
                source: index(transition.source),
                target: transition.target.map(index),
                is_internal: chart.is_internal(position),
                label: words(&[
                    &self.events(&drawn.triggers).join(", "),
                    &self.guard(drawn.guard.as_ref()),
                    &action,
                ]),
                effect,
            });
            self.transitions += 1;
        }
        Ok(machine)
    }

    fn state(&mut self, state: &model::State) -> Vertex {
        let model = self.model;
        Vertex {
            submachine: state.submachine.map(|behavior| model.label(model.behaviors[behavior].element)),
            entry: self.behavior(state.entry),
            do_activity: self.behavior(state.do_activity),
            exit: self.behavior(state.exit),
            deferred: self.events(&state.deferred),
            invariant: state.invariant.as_ref().map(|invariant| labels::source(model, invariant)),
            ..Vertex::default()
        }
    }
}

fn kind(kind: &model::VertexKind) -> VertexKind {
    match kind {
        model::VertexKind::State(_) => VertexKind::State,
        model::VertexKind::Final => VertexKind::Final,
        model::VertexKind::Initial => VertexKind::Initial,
        model::VertexKind::Choice => VertexKind::Choice,
        model::VertexKind::Junction | model::VertexKind::ConnectionPointReference(_) => VertexKind::Junction,
        model::VertexKind::Fork => VertexKind::Fork,
        model::VertexKind::Join => VertexKind::Join,
        model::VertexKind::ShallowHistory => VertexKind::ShallowHistory,
        model::VertexKind::DeepHistory => VertexKind::DeepHistory,
        model::VertexKind::EntryPoint => VertexKind::EntryPoint,
        model::VertexKind::ExitPoint => VertexKind::ExitPoint,
        model::VertexKind::Terminate => VertexKind::Terminate,
    }
}
