//! Runs compiled step relations in the browser's own WebAssembly engine.
//!
//! A module imports this program's memory, so states pass in and out without being copied.

use js_sys::{Function, Object, Reflect, Uint8Array, WebAssembly};
use statewalk_engine::{ENTRY_EXPORT, Host, Instance, MEMORY_IMPORT};
use wasm_bindgen::{JsCast, JsValue};

#[derive(Default)]
#[non_exhaustive]
pub struct BrowserHost;

struct BrowserInstance {
    /// Never resized: the module has its address.
    words: Vec<u64>,
    entry: Function,
}

impl Host for BrowserHost {
    fn instantiate(&self, count: usize, emit: &dyn Fn(u32) -> Vec<u8>) -> Result<Box<dyn Instance>, String> {
        let mut words = Vec::new();
        words.try_reserve_exact(count).map_err(|error| error.to_string())?;
        words.resize(count, 0);
        let entry = link(&emit(words.as_mut_ptr().expose_provenance() as u32)).map_err(describe)?;
        Ok(Box::new(BrowserInstance { words, entry }))
    }
}

impl Instance for BrowserInstance {
    fn words(&self) -> &[u64] {
        &self.words
    }

    fn words_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    fn run(&mut self) -> Result<(), String> {
        self.entry.call0(&JsValue::UNDEFINED).map(drop).map_err(describe)
    }
}

fn link(wasm: &[u8]) -> Result<Function, JsValue> {
    let (imports, namespace) = (Object::new(), Object::new());
    Reflect::set(&namespace, &MEMORY_IMPORT.1.into(), &wasm_bindgen::memory())?;
    Reflect::set(&imports, &MEMORY_IMPORT.0.into(), &namespace)?;
    let module = WebAssembly::Module::new(&Uint8Array::from(wasm))?;
    let instance = WebAssembly::Instance::new(&module, &imports)?;
    Reflect::get(&instance.exports(), &ENTRY_EXPORT.into())?.dyn_into()
}

fn describe(error: JsValue) -> String {
    error.dyn_ref::<js_sys::Error>().map_or_else(|| format!("{error:?}"), |error| error.message().into())
}
