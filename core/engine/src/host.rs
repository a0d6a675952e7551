//! The one thing that a search needs of its surroundings: running WebAssembly made at run time.

/// The module's import of its memory, and its one export, a function without parameters or results.
pub const MEMORY_IMPORT: (&str, &str) = ("env", "memory");
pub const ENTRY_EXPORT: &str = "run";

pub trait Host {
    /// Sets aside `words` zeroed words of a linear memory, and instantiates the module that `emit`
    /// makes for their byte address. The module touches no other memory.
    fn instantiate(&self, words: usize, emit: &dyn Fn(u32) -> Vec<u8>) -> Result<Box<dyn Instance>, String>;
}

pub trait Instance {
    /// The words set aside.
    fn words(&self) -> &[u64];

    fn words_mut(&mut self) -> &mut [u64];

    /// Calls the module's export. A trap is an error.
    fn run(&mut self) -> Result<(), String>;
}
