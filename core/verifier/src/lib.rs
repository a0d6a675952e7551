//! The public API: load files, then validate, check, simulate or export a system in them.
//!
//! Hosts pass bytes and [`statewalk_report`]'s plain data, and drive a [`Check`] one slice at a time.

mod builtin;
mod check;
mod cosim;
mod diagnostics;
mod export;
mod handle;
mod inquiry;
mod outline;
mod project;
mod simulation;
mod subject;
mod trace;
mod verdict;

use statewalk_import::{Cause, ImportError};
use statewalk_report::Place;

pub use export::ExportFormat;
pub use handle::Check;
pub use project::Project;
pub use simulation::Simulator;
pub use statewalk_import::{File, is_model};

/// Why the files or the request cannot be worked on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    message: String,
    places: Vec<(Place, String)>,
}

impl Refusal {
    pub fn because(cause: impl ToString) -> Refusal {
        Refusal { message: cause.to_string(), places: Vec::new() }
    }

    /// Each mistake in a text file or a typed property, for an editor to mark. Empty for other causes.
    pub fn places(&self) -> &[(Place, String)] {
        &self.places
    }

    fn at(mut self, place: &statewalk_model::Place, message: &str) -> Refusal {
        self.places.push((diagnostics::place(place), message.to_owned()));
        self
    }
}

impl From<ImportError> for Refusal {
    fn from(error: ImportError) -> Refusal {
        let refusal = Refusal::because(&error);
        let Cause::Mistakes(mistakes) = &error.cause else { return refusal };
        mistakes.iter().fold(refusal, |refusal, (place, message)| refusal.at(place, message))
    }
}
