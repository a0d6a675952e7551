//! A transition system in the languages of other tools.

mod names;
mod ports;
mod promela;
mod uppaal;

pub use ports::{cspm, graphml};
pub use promela::promela;
pub use uppaal::uppaal;

/// The target cannot say what the system does. Holds the reason, as a sentence.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ExportError(pub String);
