//! The public API: load files, then validate, check, simulate or export a system in them.
//!
//! Hosts pass bytes and [`statewalk_report`]'s plain data, and drive a [`Check`] one slice at a time.

mod builtin;
mod check;
mod diagnostics;
mod export;
mod inquiry;
mod project;
mod simulation;
mod subject;
mod trace;
mod verdict;

pub use check::Check;
pub use export::ExportFormat;
pub use project::Project;
pub use statewalk_import::{File, is_model};

/// Why the files or the request cannot be worked on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl Refusal {
    fn because(cause: impl ToString) -> Refusal {
        Refusal(cause.to_string())
    }
}
