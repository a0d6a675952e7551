//! The properties that a model itself states.

use statewalk_model::*;
use statewalk_syntax::Property;

use super::truth::fixed_value;
use crate::check::{Check, quote, repeated};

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
                }
            }
        }
    }
}
