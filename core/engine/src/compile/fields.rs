//! Reads and writes variables and queues where they lie in the packed state.

use statewalk_ir::{Expr, Interval, Sort, Stop, Storage, Value, VarId, index};
use wasm_encoder::{BlockType, ValType};

use super::emitter::{Emitter, Local, STATE, word};
use super::expr::value_type;
use super::{Helper, Register};
use crate::layout::{Bits, Code, Slot};

/// Bits of the state. If `moved`, these locals replace the state's address and the shift.
#[derive(Clone, Copy)]
struct Place {
    bits: Bits,
    moved: Option<(Local, Local)>,
}

impl From<Bits> for Place {
    fn from(bits: Bits) -> Place {
        Place { bits, moved: None }
    }
}

impl Emitter<'_> {
    pub fn variable(&mut self, var: VarId) -> Interval {
        let declared = &self.unit.system.vars[var];
        if let Some(slot) = self.unit.layout.slot(var) {
            return self.decoded(slot, slot.first.into());
        }
        let Some(number) = self.unit.survey.temporary_numbers.get(var) else {
            return self.value(&Expr::Const(declared.initial)).0;
        };
        self.load(self.unit.frame.temporaries + number);
        if declared.domain.sort() == Sort::Int {
            return Interval::INTEGER;
        }
        self.op().f64_reinterpret_i64();
        Interval::REAL
    }

    /// Stores the value on the stack, which lies within `values`.
    pub fn assign(&mut self, var: VarId, values: Interval) {
        let unit = self.unit;
        if let Some(slot) = unit.layout.slot(var) {
            let raw = self.encoded(var, slot, values);
            return self.write(slot.first.into(), |this| _ = this.op().local_get(raw));
        }
        if unit.system.vars[var].domain.sort() == Sort::Real {
            self.op().i64_reinterpret_f64();
        }
        let (value, number) = (self.keep(ValType::I64), unit.survey.temporary_numbers[var]);
        self.store(unit.frame.temporaries + number, |this| _ = this.op().local_get(value));
        if number < unit.survey.tracked {
            self.set_bit(Register::Written as usize, number / unit.survey.group_size());
        }
    }

    pub fn set_bit(&mut self, word: usize, bit: usize) {
        self.store(word, |this| {
            this.load(word);
            this.op().i64_const(1 << bit).i64_or();
        });
    }

    pub fn length(&mut self, queue: VarId) -> Interval {
        let (slot, length) = self.queue(queue);
        self.read(length.into());
        Interval::between(0, slot.capacity.into())
    }

    pub fn item(&mut self, queue: VarId, position: &Expr) -> Interval {
        let (slot, _) = self.queue(queue);
        let fixed = fixed_position(position, &slot);
        if let (Some(fixed), Code::Whole { min: 0, .. } | Code::Double) = (fixed, slot.code) {
            // Beyond the length the bits are clear, which reads as zero.
            return self.decoded(&slot, slot.item(fixed).into());
        }
        let position = self.position_within(queue, position);
        self.begin_if(BlockType::Result(value_type(slot.sort)));
        let place = fixed.map_or_else(|| self.locate(&slot, position), |fixed| slot.item(fixed).into());
        let values = self.decoded(&slot, place);
        self.op().else_();
        self.value(&if slot.sort == Sort::Int { Expr::int(0) } else { Expr::real(0.0) });
        self.end();
        values.hull(Interval::between(0, 0))
    }

    pub fn push(&mut self, queue: VarId, item: &Expr) {
        let (slot, length) = self.queue(queue);
        let values = self.value(item).0;
        let value = self.keep(value_type(slot.sort));
        self.read(length.into());
        let end = self.keep(ValType::I64);
        self.op().local_get(end).i64_const(slot.capacity.into()).i64_ge_u();
        if self.unit.system.vars[queue].storage == (Storage::Queue { limit: slot.capacity }) {
            self.stop_if(Stop::QueueFull(queue));
        } else {
            self.outgrow_if(queue, |this| _ = this.op().f64_const(f64::NAN.into()));
        }
        self.op().local_get(value);
        let raw = self.encoded(queue, &slot, values);
        let place = self.locate(&slot, end);
        self.add(place, |this| _ = this.op().local_get(raw));
        self.add(length.into(), |this| _ = this.op().i64_const(1));
    }

    pub fn remove(&mut self, queue: VarId, position: &Expr) {
        let (slot, length) = self.queue(queue);
        let oldest = fixed_position(position, &slot) == Some(0);
        let position = self.position_within(queue, position);
        self.when(|this| {
            this.add(length.into(), |this| _ = this.op().i64_const(-1));
            match slot.items().filter(|_| oldest && slot.first.width < 64) {
                Some(items) => this.write(items.into(), |this| {
                    this.read(items.into());
                    this.op().i64_const(slot.first.width.into()).i64_shr_u();
                }),
                None => this.close_gap(&slot, length, position),
            }
        });
    }

    /// Moves each later item down by one. The length is already the new one.
    fn close_gap(&mut self, slot: &Slot, length: Bits, position: Local) {
        self.repeat(|this, done| {
            this.op().local_get(position);
            this.read(length.into());
            this.op().i64_ge_u();
            this.jump_if(done);
            let gap = this.locate(slot, position);
            this.op().local_get(position).i64_const(1).i64_add().local_set(position);
            let next = this.locate(slot, position);
            this.write(gap, |this| this.read(next));
        });
        let last = self.locate(slot, position);
        self.write(last, |this| _ = this.op().i64_const(0));
    }

    fn queue(&self, queue: VarId) -> (Slot, Bits) {
        let slot = self.unit.layout.slot(queue).and_then(|slot| Some((*slot, slot.length?)));
        slot.expect("only queues are used as queues")
    }

    /// Pushes whether the queue has an item at the position, and returns a local that holds it.
    fn position_within(&mut self, queue: VarId, position: &Expr) -> Local {
        self.value(position);
        let position = self.keep(ValType::I64);
        self.op().local_get(position);
        self.length(queue);
        self.op().i64_lt_u();
        position
    }

    fn locate(&mut self, slot: &Slot, position: Local) -> Place {
        let mut address = STATE;
        self.op().local_get(position);
        if slot.items().is_none() {
            let per_word = i64::from(slot.items_per_word());
            self.op().i64_const(per_word).i64_div_u().i32_wrap_i64().i32_const(8).i32_mul();
            self.op().local_get(STATE).i32_add();
            address = self.keep(ValType::I32);
            self.op().local_get(position).i64_const(per_word).i64_rem_u();
        }
        self.op().i64_const(slot.first.width.into()).i64_mul().i64_const(slot.first.shift.into()).i64_add();
        Place { bits: slot.first, moved: Some((address, self.keep(ValType::I64))) }
    }

    fn decoded(&mut self, slot: &Slot, place: Place) -> Interval {
        self.read(place);
        match slot.code {
            Code::Double => _ = self.op().f64_reinterpret_i64(),
            Code::Whole { min, .. } => {
                if min != 0 {
                    self.op().i64_const(min).i64_add();
                }
                if slot.sort == Sort::Real {
                    self.op().f64_convert_i64_s();
                }
            }
        }
        slot.code.values()
    }

    /// Turns the value on the stack into the slot's bits, and stops if it does not fit.
    fn encoded(&mut self, var: VarId, slot: &Slot, values: Interval) -> Local {
        let Code::Whole { min, .. } = slot.code else {
            // Adding zero turns negative zero into zero.
            self.op().f64_const(0.0.into()).f64_add().i64_reinterpret_f64();
            return self.keep(ValType::I64);
        };
        let (value, real) = (self.keep(value_type(slot.sort)), slot.sort == Sort::Real);
        self.op().local_get(value);
        if real {
            self.op().i64_trunc_sat_f64_s();
        }
        self.op().i64_const(min).i64_sub();
        let raw = self.keep(ValType::I64);
        if !slot.code.values().contains(values) {
            self.op().local_get(raw).i64_const(slot.code.values().max as i64 - min).i64_gt_u();
            if real && !values.whole {
                self.op().local_get(value).local_get(value).f64_trunc().f64_ne().i32_or();
            }
            self.outgrow_if(var, |this| {
                this.op().local_get(value);
                if !real {
                    this.op().f64_convert_i64_s();
                }
            });
        }
        raw
    }

    fn outgrow_if(&mut self, var: VarId, value: impl FnOnce(&mut Self)) {
        self.when(|this| {
            this.op().i64_const(index(var) as i64);
            value(this);
            this.op().call(Helper::Outgrow as u32);
            this.jump(this.stop);
        });
    }

    fn read(&mut self, place: Place) {
        if place.bits.width == 0 {
            self.op().i64_const(0);
            return;
        }
        self.op().local_get(place.address()).i64_load(word(place.bits.word));
        self.shift(place);
        self.op().i64_shr_u().i64_const(place.bits.mask() as i64).i64_and();
    }

    fn write(&mut self, place: Place, raw: impl FnOnce(&mut Self)) {
        self.update(place, raw, |this| {
            this.op().i64_const(place.bits.mask() as i64);
            this.shift(place);
            this.op().i64_shl().i64_const(-1).i64_xor().i64_and();
        });
    }

    /// The sum must fit.
    fn add(&mut self, place: Place, amount: impl FnOnce(&mut Self)) {
        self.update(place, amount, |_| {});
    }

    fn update(&mut self, place: Place, amount: impl FnOnce(&mut Self), prepare: impl FnOnce(&mut Self)) {
        if place.bits.width > 0 {
            self.op().local_get(place.address()).local_get(place.address()).i64_load(word(place.bits.word));
            prepare(self);
            amount(self);
            self.shift(place);
            self.op().i64_shl().i64_add().i64_store(word(place.bits.word));
        }
    }

    fn shift(&mut self, place: Place) {
        match place.moved {
            Some((_, shift)) => self.op().local_get(shift),
            None => self.op().i64_const(place.bits.shift.into()),
        };
    }
}

impl Place {
    fn address(self) -> Local {
        self.moved.map_or(STATE, |(address, _)| address)
    }
}

/// A constant position for which the slot has room.
fn fixed_position(position: &Expr, slot: &Slot) -> Option<u32> {
    let Expr::Const(Value::Int(position)) = position else { return None };
    u32::try_from(*position).ok().filter(|position| *position < slot.capacity)
}
