//! Emits the step relation of a system, for one layout, as a WebAssembly module.
//!
//! The module's table holds what the kernel can ask for: the start, each step, each condition, and
//! the probes. Its one export calls a range of them.

mod batches;
mod emitter;
mod expr;
mod fields;
mod frame;
mod helpers;
mod stmt;
mod survey;

use statewalk_ir::{Expr, ProcId, System, Value, VarId, index};
use wasm_encoder::ValType::{F64, I32, I64};
use wasm_encoder::{
    CodeSection, ConstExpr, ElementSection, Elements, ExportKind, ExportSection, FunctionSection,
    ImportSection, MemoryType, Module, RefType, TableSection, TableType, TypeSection, ValType,
};

use crate::{ENTRY_EXPORT, Layout, MEMORY_IMPORT, Watch};
use emitter::Emitter;
pub(crate) use frame::*;
pub(crate) use survey::Survey;

/// All that a module is made from.
pub(crate) struct Unit<'a> {
    pub system: &'a System,
    pub watch: &'a Watch,
    pub survey: &'a Survey,
    pub layout: &'a Layout,
    pub frame: &'a Frame,
    /// The byte address of the frame.
    pub base: u32,
}

/// The module's first functions. The procedures follow, and then the table's entries.
#[derive(Clone, Copy)]
enum Helper {
    Run,
    Report,
    Outgrow,
    Choose,
    Backtrack,
    Reset,
    Probe,
}

#[derive(Clone, Copy)]
enum Signature {
    Plain,
    Entry,
    Report,
    Outgrow,
    Choose,
    Probe,
    Procedure,
}

/// The parameters and results of each [`Signature`].
const SIGNATURES: [(&[ValType], &[ValType]); 7] = [
    (&[], &[]),
    (&[], &[I32]),
    (&[I32], &[]),
    (&[I64, F64], &[]),
    (&[I64], &[I64]),
    (&[I32, I32], &[]),
    (&[I32], &[I32]),
];

impl Unit<'_> {
    pub fn emit(&self) -> Vec<u8> {
        let (mut functions, mut code) = (FunctionSection::new(), CodeSection::new());
        let mut define = |signature: Signature, write: &dyn Fn(&mut Emitter)| {
            let mut emitter = Emitter::new(self, SIGNATURES[signature as usize].0.len() as u32);
            write(&mut emitter);
            functions.function(signature as u32);
            code.function(&emitter.finish());
        };
        define(Signature::Plain, &|emitter| emitter.run_function());
        define(Signature::Report, &|emitter| emitter.report_function());
        define(Signature::Outgrow, &|emitter| emitter.outgrow_function());
        define(Signature::Choose, &|emitter| emitter.choose_function());
        define(Signature::Entry, &|emitter| emitter.backtrack_function());
        define(Signature::Plain, &|emitter| emitter.reset_function());
        define(Signature::Probe, &|emitter| emitter.probe_function());
        for (id, procedure) in self.system.procedures.iter() {
            let body = if self.survey.procedures.contains_idx(id) { &procedure.body[..] } else { &[] };
            define(Signature::Procedure, &|emitter| emitter.procedure_function(body));
        }
        define(Signature::Entry, &|emitter| emitter.body_function(0, &Expr::TRUE, &self.system.start));
        for (id, step) in self.system.steps.iter() {
            define(Signature::Entry, &|emitter| {
                emitter.body_function(1 + index(id), &step.guard, &step.body)
            });
        }
        for (number, condition) in self.watch.conditions.iter().enumerate() {
            define(Signature::Entry, &|emitter| emitter.condition_function(number, condition));
        }
        define(Signature::Entry, &|emitter| emitter.probe_batch_function());
        let first_entry = Helper::Probe as u32 + 1 + self.system.procedures.len() as u32;
        assemble(&functions, &code, (first_entry..functions.len()).collect())
    }

    fn procedure_function(&self, procedure: ProcId) -> u32 {
        Helper::Probe as u32 + 1 + index(procedure) as u32
    }
}

fn assemble(functions: &FunctionSection, code: &CodeSection, entries: Vec<u32>) -> Vec<u8> {
    let mut types = TypeSection::new();
    for (parameters, results) in SIGNATURES {
        types.ty().function(parameters.iter().copied(), results.iter().copied());
    }
    let memory =
        MemoryType { minimum: 0, maximum: None, memory64: false, shared: false, page_size_log2: None };
    let size = entries.len() as u64;
    let table = TableType {
        element_type: RefType::FUNCREF,
        table64: false,
        minimum: size,
        maximum: Some(size),
        shared: false,
    };
    let mut module = Module::new();
    module
        .section(&types)
        .section(ImportSection::new().import(MEMORY_IMPORT.0, MEMORY_IMPORT.1, memory))
        .section(functions)
        .section(TableSection::new().table(table))
        .section(ExportSection::new().export(ENTRY_EXPORT, ExportKind::Func, Helper::Run as u32))
        .section(ElementSection::new().active(
            None,
            &ConstExpr::i32_const(0),
            Elements::Functions(entries.into()),
        ))
        .section(code);
    module.finish()
}

/// A temporary's initial value as it is kept in the frame.
pub(crate) fn initial_bits(system: &System, var: VarId) -> u64 {
    match system.vars[var].initial {
        Value::Int(whole) => whole as u64,
        Value::Real(real) => real.to_bits(),
    }
}
