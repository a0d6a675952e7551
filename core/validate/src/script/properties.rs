//! The properties that a model itself states.

use rustc_hash::FxHashMap;
use statewalk_model::*;
use statewalk_syntax::{BinaryOp, Property};

use super::truth::fixed_value;
use crate::check::{Check, quote, repeated};
use crate::machine::ancestry;

impl Check<'_> {
    pub(super) fn properties(&self) {
        let model = self.model;
        let concerns = |each: &&Requirement| {
            self.scope.concerns(model, each.context.map_or(each.element, |block| model.blocks[block].element))
        };
        let requirements = || model.requirements.iter().filter(concerns);
        let named = requirements().filter(|each| !model.name(each.element).is_empty());
        for same in repeated(named, |each| (each.context, model.name(each.element))) {
            let message = format!("{} properties are called {}.", same.len(), self.label(same[0].element));
            self.report("duplicate-property", same[1].element, message);
        }
        for Requirement { element, property: Source { text, parsed }, .. } in requirements() {
            let conditions = match parsed {
                Err(why) => {
                    self.report(
                        "unreadable-property",
                        *element,
                        format!("{} is not checked: {why}.", quote(text)),
                    );
                    continue;
                }
                Ok(Property::LeadsTo { cause, effect, .. }) => vec![cause, effect],
                Ok(Property::Reachable(only) | Property::Never(only) | Property::Always(only)) => vec![only],
                Ok(Property::Earliest(only) | Property::Latest(only) | Property::Ltl(only)) => vec![only],
            };
            for condition in conditions {
                self.expression(*element, text, condition);
                if let Some(value) = fixed_value(condition) {
                    self.report(
                        "trivial-property",
                        *element,
                        format!("A condition in {} is {value} whatever the system does.", quote(text)),
                    );
                } else if let Some(states) = self.exclusive_states(condition) {
                    let [one, other] = states.map(|state| self.label(model.vertices[state].element));
                    self.report(
                        "exclusive-states",
                        *element,
                        format!("{one} and {other} are never active together."),
                    );
                }
            }
        }
    }

    /// Two states of one region of one part that the condition asks for at once.
    fn exclusive_states(&self, condition: &Expr) -> Option<[VertexId; 2]> {
        let mut wanted = FxHashMap::default();
        let mut conjuncts = vec![condition];
        while let Some(conjunct) = conjuncts.pop() {
            let (part, state) = match conjunct {
                Expr::Binary(BinaryOp::And, left, right) => {
                    conjuncts.extend([&**right, &**left]);
                    continue;
                }
                Expr::Name(Name::State(state)) => (&[][..], *state),
                Expr::Name(Name::Within(part, name)) => match **name {
                    Name::State(state) => (&part[..], state),
                    _ => continue,
                },
                _ => continue,
            };
            for vertex in ancestry(self.model, state) {
                let Container::Region(region) = self.model.vertices[vertex].container else { continue };
                let &mut (rival, named) = wanted.entry((part, region)).or_insert((vertex, state));
                if rival != vertex {
                    return Some([named, state]);
                }
            }
        }
        None
    }
}
