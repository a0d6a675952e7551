//! Diagnostics in the report's terms.

use rustc_hash::FxHashSet;
use statewalk_model::{self as model, Model};
use statewalk_report::{Acceptance, Diagnostic, Place};

/// Each once, errors first.
pub fn describe(model: &Model, found: Vec<model::Diagnostic>, accepted: &[Acceptance]) -> Vec<Diagnostic> {
    let mut seen = FxHashSet::default();
    let describe = |found: model::Diagnostic| {
        let rule = statewalk_validate::rule(found.rule).expect("every rule is in the catalogue");
        let element = model.qualified_name(found.element);
        Diagnostic {
            rule: found.rule.to_owned(),
            severity: rule.severity,
            message: found.message,
            element_id: model.elements[found.element].source_id.clone(),
            fix: rule.fix.to_owned(),
            accepted: acceptance(accepted, found.rule, &element),
            place: model.place(found.element).map(place),
            element,
        }
    };
    let mut described: Vec<Diagnostic> =
        found.into_iter().filter(|each| seen.insert(each.clone())).map(describe).collect();
    described.sort_by_key(|diagnostic| diagnostic.severity);
    described
}

pub fn place(place: &model::Place) -> Place {
    Place { file: place.file.to_string(), line: place.line, column: place.column, length: place.length }
}

/// The reason for which a finding was accepted. An acceptance may give any tail of the qualified name.
pub fn acceptance(accepted: &[Acceptance], rule: &str, element: &str) -> Option<String> {
    let names_it =
        |tail: &str| element.strip_suffix(tail).is_some_and(|head| head.is_empty() || head.ends_with("::"));
    accepted
        .iter()
        .find(|each| each.rule == rule && names_it(each.element.trim()))
        .map(|each| each.reason.clone())
}
