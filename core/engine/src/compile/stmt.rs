//! Statements. Each is emitted once, however many paths lead through it.

use statewalk_ir::{Block, Expr, Interval, Stmt, Stop, index};
use wasm_encoder::{BlockType, ValType};

use super::emitter::{Emitter, Label, Local, STATE};
use super::{Helper, MUTED};
use crate::Mark;

/// A switch is a jump table unless that would have more than this many entries for each case.
const SPARSEST_TABLE: u64 = 16;

impl Emitter<'_> {
    pub fn block(&mut self, block: &[Stmt]) {
        for stmt in block {
            self.scope(|this| this.stmt(stmt));
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let unit = self.unit;
        match stmt {
            Stmt::Assign(var, value) => {
                let values = self.value(value).0;
                self.assign(*var, values);
            }
            Stmt::Push(queue, item) => self.push(*queue, item),
            Stmt::Remove(queue, position) => self.remove(*queue, position),
            Stmt::If(condition, then, otherwise) => self.either(condition, then, otherwise),
            Stmt::Switch(subject, cases) => {
                self.value(subject);
                let subject = self.keep(ValType::I64);
                self.switch(subject, cases.iter().map(|(value, body)| (*value, body)).collect());
            }
            Stmt::While { condition, body, limit, exceeded } => {
                self.op().i32_const(0);
                let rounds = self.keep(ValType::I32);
                self.repeat(|this, done| {
                    this.condition(condition);
                    this.op().i32_eqz();
                    this.jump_if(done);
                    this.op().local_get(rounds).i32_const(*limit as i32).i32_eq();
                    this.stop_if(Stop::Unknown(*exceeded));
                    this.increase(rounds, 1);
                    this.block(body);
                });
            }
            Stmt::Choose(_, branches) => self.choose(branches),
            Stmt::Pick { var, min, max, .. } => {
                self.op().i64_const(max - min + 1).call(Helper::Choose as u32).i64_const(*min).i64_add();
                self.assign(*var, Interval::between(*min, *max));
            }
            Stmt::Call(procedure) => {
                self.op().local_get(STATE).call(unit.procedure_function(*procedure));
                self.jump_if(self.stop);
            }
            Stmt::Restart(clock) if unit.frame.clock_words > 0 => {
                self.set_bit(unit.frame.restarted + index(*clock) / 64, index(*clock) % 64);
            }
            Stmt::Note(note, _) if unit.survey.mark_numbers.contains_key(&Mark::Note(*note)) => {
                self.is_wanted(Mark::Note(*note));
                self.when(|this| this.report(Mark::Note(*note)));
            }
            Stmt::Restart(_) | Stmt::Note(..) => {}
            Stmt::Fault(note) => self.stop_with(Stop::Fault(*note)),
            Stmt::Unknown { note, .. } => self.stop_with(Stop::Unknown(*note)),
        }
    }

    pub fn is_wanted(&mut self, mark: Mark) {
        self.load(self.unit.frame.stamps + self.unit.survey.mark_numbers[&mark]);
        self.op().i64_const(MUTED as i64).i64_ne();
    }

    pub fn report(&mut self, mark: Mark) {
        let number = self.unit.survey.mark_numbers[&mark];
        self.op().i32_const(number as i32).call(Helper::Report as u32);
    }

    pub fn stop_if(&mut self, stop: Stop) {
        self.when(|this| this.stop_with(stop));
    }

    fn stop_with(&mut self, stop: Stop) {
        if self.reports_stops {
            self.report(Mark::Stop(stop));
        }
        self.jump(self.stop);
    }

    fn either(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) {
        self.condition(condition);
        self.when(|this| {
            this.block(then);
            if !otherwise.is_empty() {
                this.op().else_();
                this.block(otherwise);
            }
        });
    }

    fn switch(&mut self, subject: Local, mut cases: Vec<(i64, &Block)>) {
        cases.retain(|(_, body)| !body.is_empty());
        cases.sort_by_key(|(value, _)| *value);
        let (Some(&(least, _)), Some(&(most, _))) = (cases.first(), cases.last()) else { return };
        let done = self.begin_block(BlockType::Empty);
        let mut labels: Vec<Label> = cases.iter().map(|_| self.begin_block(BlockType::Empty)).collect();
        labels.reverse();
        if cases.len() > 3 && most.abs_diff(least) < (SPARSEST_TABLE * cases.len() as u64).min(65_000) {
            let otherwise = self.distance(done);
            let mut table = vec![otherwise; (most - least + 1) as usize];
            for ((value, _), label) in cases.iter().zip(labels) {
                table[(value - least) as usize] = self.distance(label);
            }
            self.op().local_get(subject).i64_const(least).i64_sub().local_tee(subject);
            self.op().i64_const(most - least).i64_gt_u().br_if(otherwise);
            self.op().local_get(subject).i32_wrap_i64().br_table(table, otherwise);
        } else {
            for ((value, _), label) in cases.iter().zip(labels) {
                self.op().local_get(subject).i64_const(*value).i64_eq();
                self.jump_if(label);
            }
            self.jump(done);
        }
        for (_, body) in cases {
            self.end();
            self.block(body);
            self.jump(done);
        }
        self.end();
    }

    /// Counts the guards that hold and keeps the first, without a branch. Only when several hold is
    /// the choice vector asked, and the count made again to find a later one.
    fn choose(&mut self, branches: &[(Expr, Block)]) {
        if let [(guard, body)] = branches {
            return self.either(guard, body, &[]);
        }
        let [selected, wanted, count] = [(); 3].map(|()| self.local(ValType::I64));
        let holds = self.local(ValType::I32);
        self.op().i64_const(0).local_set(wanted).i64_const(-1).local_set(selected);
        let again = self.begin_loop();
        self.op().i64_const(0).local_set(count);
        for (position, (guard, _)) in (0..).zip(branches) {
            self.condition(guard);
            self.op().local_set(holds).i64_const(position).local_get(selected);
            self.op().local_get(count).local_get(wanted).i64_eq().local_get(holds).i32_and();
            self.op().select().local_set(selected);
            self.op().local_get(count).local_get(holds).i64_extend_i32_u().i64_add().local_set(count);
        }
        self.op().local_get(count).i64_const(1).i64_gt_u().local_get(wanted).i64_eqz().i32_and();
        self.when(|this| {
            this.op().local_get(count).call(Helper::Choose as u32).local_tee(wanted).i32_wrap_i64();
            this.jump_if(again);
        });
        self.end();
        self.switch(selected, (0..).zip(branches.iter().map(|(_, body)| body)).collect());
    }
}
