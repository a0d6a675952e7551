//! The ends and the kind of each transition.

use statewalk_model::*;

use super::{Chart, ancestry, are_orthogonal};

impl Chart<'_> {
    pub(super) fn transitions(&self) {
        for transition in self.all_transitions() {
            let (Some(source), Some(target)) = (transition.source, transition.target) else {
                let end = if transition.source.is_none() { "has no source" } else { "has no target" };
                self.at_transition("transition-without-end", transition, end);
                continue;
            };
            if let Some(stray) = [source, target].into_iter().find(|&end| !self.is_own(end)) {
                let fault =
                    format!("touches {}, in another machine", self.model.qualified_name(self.element(stray)));
                self.at_transition("transition-between-machines", transition, &fault);
                continue;
            }
            let is_bar = |vertex| matches!(self.kind(vertex), VertexKind::Fork | VertexKind::Join);
            if are_orthogonal(self.model, source, target) && !is_bar(source) && !is_bar(target) {
                self.at_transition(
                    "transition-between-regions",
                    transition,
                    "joins regions that run side by side",
                );
            }
            self.source(transition, source);
            self.transition_kind(transition, source, target);
        }
    }

    /// A transition may also end at an entry or exit point of a submachine.
    fn is_own(&self, vertex: VertexId) -> bool {
        ancestry(self.model, vertex).last().is_some_and(|top| match self.model.vertices[top].container {
            Container::Region(region) => self.model.regions[region].machine == self.id,
            Container::Machine(_) | Container::State(_) => true,
        })
    }

    fn source(&self, transition: &Transition, source: VertexId) {
        match self.kind(source) {
            VertexKind::Final | VertexKind::Terminate => {
                self.at_transition(
                    "transition-out-of-final",
                    transition,
                    "leaves a vertex that ends its region or machine",
                );
            }
            VertexKind::State(_) | VertexKind::Initial => {}
            _ if transition.triggers.is_empty() || self.is_gamma => {}
            _ => self.at_transition(
                "pseudostate-with-trigger",
                transition,
                "leaves a pseudostate, where nothing can wait for a trigger",
            ),
        }
    }

    fn transition_kind(&self, transition: &Transition, source: VertexId, target: VertexId) {
        let is_nested = || self.is_inside(target, source) || self.is_inside(source, target);
        match transition.kind {
            TransitionKind::Internal if source != target || self.state(source).is_none() => {
                self.at_transition(
                    "internal-changes-state",
                    transition,
                    "is internal, but does not stay in one state",
                );
            }
            TransitionKind::Internal if transition.triggers.is_empty() => {
                self.at_transition(
                    "internal-without-trigger",
                    transition,
                    "is internal and has no trigger, so it fires at most once for each entry",
                );
            }
            TransitionKind::Local if self.state(source).is_some() && source != target && !is_nested() => {
                self.at_transition(
                    "local-leaves-source",
                    transition,
                    "is local, but its target is outside its source",
                );
            }
            _ => {}
        }
    }
}
