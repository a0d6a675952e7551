//! Runs compiled step relations with wasmtime.

use statewalk_engine::{ENTRY_EXPORT, Host, Instance};
use wasmtime::{Engine, Memory, MemoryType, Module, Store, TypedFunc};

const PAGE_WORDS: usize = 8192;

/// Each instance has a linear memory of its own.
#[derive(Clone, Default)]
pub struct WasmtimeHost {
    engine: Engine,
}

struct WasmtimeInstance {
    store: Store<()>,
    memory: Memory,
    entry: TypedFunc<(), ()>,
}

impl WasmtimeHost {
    pub fn new() -> WasmtimeHost {
        WasmtimeHost::default()
    }

    fn link(&self, words: usize, wasm: &[u8]) -> wasmtime::Result<WasmtimeInstance> {
        let module = Module::new(&self.engine, wasm)?;
        let mut store = Store::new(&self.engine, ());
        let memory = Memory::new(&mut store, MemoryType::new(words.div_ceil(PAGE_WORDS).try_into()?, None))?;
        let instance = wasmtime::Instance::new(&mut store, &module, &[memory.into()])?;
        let entry = instance.get_typed_func(&mut store, ENTRY_EXPORT)?;
        Ok(WasmtimeInstance { store, memory, entry })
    }
}

impl Host for WasmtimeHost {
    fn instantiate(&self, words: usize, emit: &dyn Fn(u32) -> Vec<u8>) -> Result<Box<dyn Instance>, String> {
        Ok(Box::new(self.link(words, &emit(0)).map_err(|error| format!("{error:#}"))?))
    }
}

impl Instance for WasmtimeInstance {
    fn words(&self) -> &[u64] {
        bytemuck::cast_slice(self.memory.data(&self.store))
    }

    fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(self.memory.data_mut(&mut self.store))
    }

    fn run(&mut self) -> Result<(), String> {
        self.entry.call(&mut self.store, ()).map_err(|error| format!("{error:#}"))
    }
}
