//! The body of one function as it is being written: its locals, labels and memory accesses.

use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, MemArgTarget, ValType};

use super::{Register, Unit};

pub(super) type Local = u32;

/// Every function that runs model code has the byte address of its state in its first local.
pub(super) const STATE: Local = 0;

#[derive(Clone, Copy)]
pub(super) struct Label(u32);

pub(super) struct Emitter<'a> {
    pub unit: &'a Unit<'a>,
    /// Where a path that stops goes.
    pub stop: Label,
    /// Whether it says why. Conditions and probes do not.
    pub reports_stops: bool,
    code: Vec<u8>,
    parameters: u32,
    locals: Vec<ValType>,
    /// Locals in the order in which they were taken, and those that may be taken again.
    taken: Vec<Local>,
    free: Vec<Local>,
    depth: u32,
}

impl<'a> Emitter<'a> {
    pub fn new(unit: &'a Unit<'a>, parameters: u32) -> Emitter<'a> {
        let (code, locals, taken, free) = Default::default();
        Emitter {
            unit,
            stop: Label(0),
            reports_stops: false,
            code,
            parameters,
            locals,
            taken,
            free,
            depth: 0,
        }
    }

    pub fn finish(mut self) -> Function {
        self.op().end();
        let mut function = Function::new_with_locals_types(self.locals);
        function.raw(self.code);
        function
    }

    pub fn op(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.code)
    }

    /// A local of unknown value, until the enclosing [`Emitter::scope`] ends.
    pub fn local(&mut self, kind: ValType) -> Local {
        let free =
            self.free.iter().rposition(|local| self.locals[(local - self.parameters) as usize] == kind);
        let local = free.map(|position| self.free.remove(position)).unwrap_or_else(|| {
            self.locals.push(kind);
            self.parameters + self.locals.len() as u32 - 1
        });
        self.taken.push(local);
        local
    }

    /// Moves the top of the stack to a new local.
    pub fn keep(&mut self, kind: ValType) -> Local {
        let local = self.local(kind);
        self.op().local_set(local);
        local
    }

    pub fn scope<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.taken.len();
        let result = emit(self);
        self.free.extend(self.taken.drain(before..));
        result
    }

    pub fn begin_block(&mut self, kind: BlockType) -> Label {
        self.op().block(kind);
        self.deeper()
    }

    pub fn begin_loop(&mut self) -> Label {
        self.op().loop_(BlockType::Empty);
        self.deeper()
    }

    pub fn begin_if(&mut self, kind: BlockType) {
        self.op().if_(kind);
        self.deeper();
    }

    pub fn end(&mut self) {
        self.op().end();
        self.depth -= 1;
    }

    fn deeper(&mut self) -> Label {
        self.depth += 1;
        Label(self.depth)
    }

    /// Runs `then` if the top of the stack is not zero.
    pub fn when(&mut self, then: impl FnOnce(&mut Self)) {
        self.begin_if(BlockType::Empty);
        then(self);
        self.end();
    }

    /// Runs `body` again and again, until it jumps to the label that it is given.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self, Label)) {
        let done = self.begin_block(BlockType::Empty);
        let again = self.begin_loop();
        body(self, done);
        self.jump(again);
        self.end();
        self.end();
    }

    /// Emits code whose stops come to its end.
    pub fn stoppable(&mut self, reports_stops: bool, body: impl FnOnce(&mut Self)) {
        (self.stop, self.reports_stops) = (self.begin_block(BlockType::Empty), reports_stops);
        body(self);
        self.end();
    }

    pub fn distance(&self, label: Label) -> u32 {
        self.depth - label.0
    }

    pub fn jump(&mut self, label: Label) {
        let distance = self.distance(label);
        self.op().br(distance);
    }

    pub fn jump_if(&mut self, label: Label) {
        let distance = self.distance(label);
        self.op().br_if(distance);
    }

    /// For an access to a word of the frame, plus the byte offset on the stack.
    pub fn at(&self, word: usize) -> MemArg {
        access(u64::from(self.unit.base) + 8 * word as u64)
    }

    /// Pushes the byte address of a word of the frame.
    pub fn address(&mut self, word: usize) {
        let address = self.at(word).offset as i32;
        self.op().i32_const(address);
    }

    /// Pushes the size in bytes of so many rows.
    pub fn rows(&mut self, count: Local, row_words: usize) {
        self.op().local_get(count).i32_const(8 * row_words as i32).i32_mul();
    }

    pub fn load(&mut self, word: usize) {
        let at = self.at(word);
        self.op().i32_const(0).i64_load(at);
    }

    pub fn store(&mut self, word: usize, value: impl FnOnce(&mut Self)) {
        let at = self.at(word);
        self.op().i32_const(0);
        value(self);
        self.op().i64_store(at);
    }

    pub fn store_constant(&mut self, word: usize, value: u64) {
        self.store(word, |this| _ = this.op().i64_const(value as i64));
    }

    /// Pushes a register that holds a 32-bit count.
    pub fn count(&mut self, register: Register) {
        let at = self.at(register as usize);
        self.op().i32_const(0).i32_load(at);
    }

    /// Sets a register to a 32-bit local plus a constant.
    pub fn set_count(&mut self, register: Register, local: Local, plus: i32) {
        let at = self.at(register as usize);
        self.op().i32_const(0).local_get(local).i32_const(plus).i32_add().i32_store(at);
    }

    pub fn increase(&mut self, local: Local, by: i32) {
        self.op().local_get(local).i32_const(by).i32_add().local_set(local);
    }
}

/// For an access to a word of a state, whose address is on the stack.
pub(super) fn word(word: u32) -> MemArg {
    access(8 * u64::from(word))
}

/// The alignment is a hint, and this one suits accesses of 32 bits as well as of 64.
fn access(offset: u64) -> MemArg {
    MemArg { offset, align: 2, target: MemArgTarget::Memory(0), ordering: None }
}
