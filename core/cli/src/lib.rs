//! What Statewalk needs of a native machine.

mod host;

pub use host::WasmtimeHost;
