//! The functions that work through a batch of states: one for each step and each condition.
//!
//! A step takes the whole batch before the next step begins. It first lists the states that enable
//! it, without a branch, and then runs its body on each, in the very place where the successor stays.

use statewalk_ir::{Expr, Sort, Stmt};
use wasm_encoder::{BlockType, ValType};

use super::emitter::{Emitter, Label, Local, STATE, word};
use super::survey::Summary;
use super::{Helper, Register, initial_bits};
use crate::{Mark, UNDEFINED};

/// Wider states are copied by `memory.copy`, which is a call into the runtime.
const MOST_UNROLLED_WORDS: usize = 24;

impl Emitter<'_> {
    /// Returns 1 if it is suspended, to go on at its next call.
    pub fn body_function(&mut self, number: usize, guard: &Expr, body: &[Stmt]) {
        let (unit, summary) = (self.unit, &self.unit.survey.bodies[number]);
        let [_state, enabled, position, produced, source] = [(); 5].map(|()| self.local(ValType::I32));
        self.list_enabled(guard, enabled);
        for (register, local) in [(Register::Position, position), (Register::Produced, produced)] {
            self.count(register);
            self.op().local_set(local);
        }
        let leave = |this: &mut Self, suspended: bool| {
            this.set_count(Register::Position, position, 0);
            this.set_count(Register::Produced, produced, 0);
            this.op().i32_const(suspended.into()).return_();
        };
        self.repeat(|this, done| {
            this.op().local_get(position).local_get(enabled).i32_ge_u();
            this.jump_if(done);
            this.op().local_get(produced);
            this.count(Register::Room);
            this.op().i32_ge_u();
            this.when(|this| leave(this, true));

            let listed = this.at(unit.frame.enabled);
            this.rows(position, 1);
            this.op().i32_load(listed).local_set(source);
            this.set_origin(number + 1, source);
            this.copy_source(source, produced);
            this.reset(summary);
            this.stoppable(true, |this| {
                this.block(body);
                this.write_details(produced);
                this.increase(produced, 1);
            });
            this.op().local_get(position);
            if summary.chooses {
                this.count(Register::Choices);
                this.begin_if(BlockType::Result(ValType::I32));
                this.op().call(Helper::Backtrack as u32).else_().i32_const(1);
                this.end();
            } else {
                this.op().i32_const(1);
            }
            this.op().i32_add().local_set(position);
        });
        self.op().i32_const(0).local_set(position);
        leave(self, false);
    }

    /// Reports the first inspected state in which the condition holds, and the first before it in
    /// which it has no value.
    pub fn condition_function(&mut self, number: usize, condition: &Expr) {
        let [_state, undefined] = [(); 2].map(|()| self.local(ValType::I32));
        self.is_wanted(Mark::Holds(number));
        self.when(|this| {
            this.for_each_state(this.unit.frame.inspected, Register::Inspected, |this, position, done| {
                let next = this.begin_block(BlockType::Empty);
                this.stoppable(false, |this| {
                    this.condition(condition);
                    this.op().i32_eqz();
                    this.jump_if(next);
                    this.set_origin(1, position);
                    this.report(Mark::Holds(number));
                    this.jump(done);
                });
                this.op().local_get(undefined);
                this.jump_if(next);
                this.op().i32_const(1).local_set(undefined);
                this.set_origin(1, position);
                this.report(Mark::Undefined(number));
                this.end();
            });
        });
        self.op().i32_const(0);
    }

    pub fn probe_batch_function(&mut self) {
        let _state = self.local(ValType::I32);
        self.for_each_state(self.unit.frame.inspected, Register::Inspected, |this, position, _| {
            this.probe_into(this.unit.frame.probed, position, this.unit.watch.probes.len());
        });
        self.op().i32_const(0);
    }

    /// Given the addresses of a state and of a row for its probes.
    pub fn probe_function(&mut self) {
        let row = 1;
        for (column, probe) in (0..).zip(&self.unit.watch.probes) {
            self.op().local_get(row).i64_const(UNDEFINED as i64).i64_store(word(column));
            self.stoppable(false, |this| {
                this.op().local_get(row);
                match this.value(probe).1 {
                    Sort::Int => this.op().i64_store(word(column)),
                    Sort::Real => this.op().f64_const(0.0.into()).f64_add().f64_store(word(column)),
                };
            });
        }
    }

    /// Given the address of a state. Returns 1 if the path stops.
    pub fn procedure_function(&mut self, body: &[Stmt]) {
        self.stoppable(true, |this| {
            this.block(body);
            this.op().i32_const(0).return_();
        });
        self.op().i32_const(1);
    }

    fn for_each_state(&mut self, buffer: usize, count: Register, body: impl FnOnce(&mut Self, Local, Label)) {
        self.count(count);
        let (count, position) = (self.keep(ValType::I32), self.local(ValType::I32));
        self.address(buffer);
        self.op().local_set(STATE).i32_const(0).local_set(position);
        self.repeat(|this, done| {
            this.op().local_get(position).local_get(count).i32_ge_u();
            this.jump_if(done);
            body(this, position, done);
            this.increase(position, 1);
            this.increase(STATE, 8 * this.unit.layout.words() as i32);
        });
    }

    /// As in the interpreter, a guard that faults does not hold.
    fn list_enabled(&mut self, guard: &Expr, enabled: Local) {
        let list = self.at(self.unit.frame.enabled);
        self.for_each_state(self.unit.frame.input, Register::Sources, |this, position, _| {
            this.rows(enabled, 1);
            this.op().local_get(position).i32_store(list);
            this.stoppable(false, |this| {
                this.condition(guard);
                this.op().local_get(enabled).i32_add().local_set(enabled);
            });
        });
    }

    fn set_origin(&mut self, high: usize, position: Local) {
        self.store(Register::Origin as usize, |this| {
            this.op().local_get(position).i64_extend_i32_u().i64_const((high as i64) << 32).i64_or();
        });
    }

    /// Copies the source to the next place in the output, which becomes the state.
    fn copy_source(&mut self, source: Local, produced: Local) {
        let (frame, words) = (self.unit.frame, self.unit.layout.words());
        for (row, buffer, address) in [(produced, frame.output, STATE), (source, frame.input, source)] {
            self.rows(row, words);
            self.address(buffer);
            self.op().i32_add().local_set(address);
        }
        if words > MOST_UNROLLED_WORDS {
            self.op().local_get(STATE).local_get(source).i32_const(8 * words as i32).memory_copy(0, 0);
            return;
        }
        for each in (0..words as u32).map(word) {
            self.op().local_get(STATE).local_get(source).i64_load(each).i64_store(each);
        }
    }

    fn reset(&mut self, summary: &Summary) {
        let unit = self.unit;
        (0..unit.frame.clock_words).for_each(|each| self.store_constant(unit.frame.restarted + each, 0));
        if !summary.resets_directly() {
            self.op().call(Helper::Reset as u32);
            return;
        }
        for var in &summary.exposed {
            let number = unit.survey.temporary_numbers[*var];
            self.store_constant(unit.frame.temporaries + number, initial_bits(unit.system, *var));
        }
    }

    fn write_details(&mut self, produced: Local) {
        let frame = self.unit.frame;
        let clocks = frame.restarted..frame.restarted + frame.clock_words;
        for (column, from) in std::iter::once(Register::Origin as usize).chain(clocks).enumerate() {
            let to = self.at(frame.details + column);
            self.rows(produced, frame.detail_words);
            self.load(from);
            self.op().i64_store(to);
        }
        if !self.unit.watch.probes.is_empty() {
            self.probe_into(frame.details + 1 + frame.clock_words, produced, frame.detail_words);
        }
    }

    fn probe_into(&mut self, buffer: usize, row: Local, row_words: usize) {
        self.op().local_get(STATE);
        self.rows(row, row_words);
        self.address(buffer);
        self.op().i32_add().call(Helper::Probe as u32);
    }
}
