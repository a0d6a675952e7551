//! Timers as the number of cycles left. One is due at zero, as it is before it is first set.

use statewalk_ir::{BinaryOp, Block, Domain, Expr, Stmt, Storage, Value, VarId};
use statewalk_model::{InstanceId, TimerId};

use crate::builder::{is, positive, when};
use crate::context::Lowering;
use crate::machine::TransitionIx;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// A transition's trigger, by position.
    Trigger(TransitionIx, usize),
    Declared(TimerId),
}

impl Lowering<'_> {
    /// Microseconds: as set, or else the longest time that divides every duration and its unit.
    pub(super) fn period(&self) -> i64 {
        self.options.cycle_micros.unwrap_or(self.facts.granule).max(1)
    }

    pub(super) fn countdown(&mut self, part: InstanceId, key: Key) -> VarId {
        let known = self.cycle.countdowns.iter().find(|&&(owner, known, _)| (owner, known) == (part, key));
        known.map(|&(.., left)| left).unwrap_or_else(|| {
            let left = self.out.var(
                format!("{} cycles left", self.part_name(part)),
                Domain::Integer,
                Storage::State,
            );
            self.cycle.countdowns.push((part, key, left));
            left
        })
    }

    pub(super) fn start_countdown(&mut self, part: InstanceId, key: Key, micros: Expr) -> Stmt {
        let period = self.period();
        let cycles = match micros {
            Expr::Const(Value::Int(micros)) => Expr::int((micros + period - 1) / period),
            micros => Expr::binary(BinaryOp::Div, micros.plus(period - 1), Expr::int(period)),
        };
        Stmt::Assign(self.countdown(part, key), cycles)
    }

    pub fn set_countdown(&mut self, part: InstanceId, timer: TimerId, micros: Expr) -> Block {
        vec![self.start_countdown(part, Key::Declared(timer), micros)]
    }

    pub fn timeout_due(&mut self, part: InstanceId, timer: TimerId) -> Expr {
        is(self.countdown(part, Key::Declared(timer)), 0)
    }

    pub(super) fn count_down(&self) -> Block {
        let lower = |&(.., left): &(InstanceId, Key, VarId)| {
            when(positive(left), vec![Stmt::Assign(left, Expr::Var(left).plus(-1))])
        };
        self.cycle.countdowns.iter().flat_map(lower).collect()
    }
}
