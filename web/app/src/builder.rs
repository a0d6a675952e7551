//! A property that is built by choosing states and values.

use statewalk_report::Outline;
use statewalk_report::outline::ValueType;

use crate::lookup;

/// The keyword of each form of property, and how it is offered.
pub const FORMS: [(&str, &str); 4] = [
    ("never", "It never happens that"),
    ("reachable", "It can happen that"),
    ("always", "It is always true that"),
    (LEADS_TO, "One thing leads to another"),
];
pub const LEADS_TO: &str = "leads to";

/// Tests, with `$` for the path, and how each is offered.
type Tests = &'static [(&'static str, &'static str)];
const OF_STATES: Tests = &[("$", "is active"), ("!$", "is not active"), ("entered($)", "is entered")];
const OF_BOOLEANS: Tests = &[("$", "is true"), ("!$", "is false")];
const OF_NUMBERS: Tests = &[
    ("$ ==", "is"),
    ("$ !=", "is not"),
    ("$ <", "is below"),
    ("$ <=", "is at most"),
    ("$ >", "is above"),
    ("$ >=", "is at least"),
];

#[derive(Default)]
pub struct Builder {
    /// Among the forms.
    pub form: usize,
    pub conditions: Vec<Condition>,
    /// One condition is enough.
    pub is_any: bool,
    /// For `leads to`: a duration, or empty.
    pub within: String,
}

pub struct Condition {
    pub path: String,
    /// `None` for a state.
    pub ty: Option<ValueType>,
    /// Among its tests.
    pub test: usize,
    pub value: String,
    /// It stands after `leads to`.
    pub is_outcome: bool,
}

impl Builder {
    /// Adds a condition on the element, if it is a state or a value. `now` gives what a value is now.
    pub fn add(&mut self, outline: &Outline, key: &str, now: &dyn Fn(&str) -> Option<String>) {
        let Some((_, path)) = lookup::paths(outline).find(|(element, _)| element.key == key) else { return };
        let ty = lookup::values(outline).find(|value| value.element.key == key).map(|value| value.ty.clone());
        if ty.is_none() && self.conditions.last().is_some_and(|last| last.path == *path) {
            return;
        }
        let value = now(path).unwrap_or_else(|| match &ty {
            Some(ValueType::Enumeration { literals, .. }) => literals.first().cloned().unwrap_or_default(),
            Some(ValueType::Text) => String::new(),
            _ => "0".to_owned(),
        });
        let is_outcome = !self.conditions.is_empty();
        self.conditions.push(Condition { path: path.clone(), ty, test: 0, value, is_outcome });
    }

    pub fn is_leads_to(&self) -> bool {
        FORMS[self.form].0 == LEADS_TO
    }

    /// `None` while a side has no condition.
    pub fn property(&self) -> Option<String> {
        let side = |wanted: &dyn Fn(&Condition) -> bool| {
            let texts: Vec<String> =
                self.conditions.iter().filter(|c| wanted(c)).map(Condition::text).collect();
            (!texts.is_empty()).then(|| texts.join(if self.is_any { " || " } else { " && " }))
        };
        if !self.is_leads_to() {
            return Some(format!("{} {}", FORMS[self.form].0, side(&|_| true)?));
        }
        let within = if self.within.is_empty() { String::new() } else { format!(" within {}", self.within) };
        Some(format!("{} {LEADS_TO} {}{within}", side(&|c| !c.is_outcome)?, side(&|c| c.is_outcome)?))
    }
}

impl Condition {
    pub fn tests(&self) -> Tests {
        match self.ty {
            None => OF_STATES,
            Some(ValueType::Boolean) => OF_BOOLEANS,
            Some(ValueType::Integer | ValueType::Real) => OF_NUMBERS,
            Some(ValueType::Text | ValueType::Enumeration { .. }) => &OF_NUMBERS[..2],
        }
    }

    fn text(&self) -> String {
        let test = self.tests()[self.test].0.replace('$', &self.path);
        match self.ty {
            None | Some(ValueType::Boolean) => test,
            Some(ValueType::Integer | ValueType::Real) => format!("{test} {}", self.value),
            // A literal in quotes cannot be taken for a state of the same name.
            Some(ValueType::Text | ValueType::Enumeration { .. }) => {
                format!("{test} \"{}\"", self.value.replace('\\', "\\\\").replace('"', "\\\""))
            }
        }
    }
}
