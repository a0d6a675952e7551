//! The rule catalogue, and the checks that need only the model. Importing and lowering trip the
//! catalogue's other rules.

mod activity;
mod catalogue;
mod check;
mod cosim;
mod graph;
mod machine;
mod scope;
mod script;
mod structure;
mod subset;

pub use catalogue::{AREAS, Area, Rule, rule, rules};
pub use cosim::{CheckedArchitecture, loop_element, validate_architecture};
use statewalk_model::{BlockId, Diagnostic, Model};
pub use statewalk_report::Severity;

/// What the rules and the importer say of `system` and all that it uses, or of the whole model.
/// Errors come first. `subset` adds notes on what lies outside the subset of Horváth et al.
pub fn validate(model: &Model, system: Option<BlockId>, subset: bool) -> Vec<Diagnostic> {
    let check = check::Check::new(model, system);
    check.structure();
    check.machines();
    check.activities();
    check.scripts();
    if let Some(system) = system {
        check.system(system);
    }
    if subset {
        check.subset();
    }
    check.finish()
}
