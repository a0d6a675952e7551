//! The functions that every module has, whatever its system.

use wasm_encoder::ValType;

use super::emitter::Emitter;
use super::{MOST_CHOICES, MOST_PATHS, MOST_REPORTS, OUTGROWN, Register, Signature, TOO_MANY_PATHS};

/// Paths that stop fill no buffer, so the code also suspends after this many from one source.
const PATHS_PER_CALL: i32 = 1 << 12;

impl Emitter<'_> {
    /// Calls the table's entries in turn, until one suspends.
    pub fn run_function(&mut self) {
        let next = self.local(ValType::I32);
        self.repeat(|this, done| {
            this.count(Register::Next);
            this.op().local_tee(next);
            this.count(Register::End);
            this.op().i32_ge_u();
            this.jump_if(done);
            this.op().local_get(next).call_indirect(0, Signature::Entry as u32);
            this.jump_if(done);
            this.set_count(Register::Next, next, 1);
        });
    }

    /// Given a mark's number, records it once for each origin.
    pub fn report_function(&mut self) {
        let (mark, frame) = (0, self.unit.frame);
        let (stamp, origin_at, mark_at) =
            (self.at(frame.stamps), self.at(frame.reports), self.at(frame.reports + 1));
        self.load(Register::Origin as usize);
        let origin = self.keep(ValType::I64);
        self.rows(mark, 1);
        self.op().i64_load(stamp).local_get(origin).i64_lt_u();
        self.when(|this| {
            this.rows(mark, 1);
            this.op().local_get(origin).i64_store(stamp);
            this.count(Register::Reports);
            let reports = this.keep(ValType::I32);
            this.rows(reports, 2);
            this.op().local_get(origin).i64_store(origin_at);
            this.rows(reports, 2);
            this.op().local_get(mark).i64_extend_i32_u().i64_store(mark_at);
            this.set_count(Register::Reports, reports, 1);
            this.op().local_get(reports).i32_const(MOST_REPORTS as i32 - 1).i32_ge_u();
            this.when(Self::suspend);
        });
    }

    /// Given a variable's number and the value that does not fit.
    pub fn outgrow_function(&mut self) {
        self.store(Register::TroubleVar as usize, |this| _ = this.op().local_get(0));
        self.store(Register::TroubleValue as usize, |this| _ = this.op().local_get(1).i64_reinterpret_f64());
        self.trouble(OUTGROWN);
    }

    /// Given a number of options, returns the one that this path takes: the first, unless an earlier
    /// path came this way.
    pub fn choose_function(&mut self) {
        let (taken, options) = (self.at(self.unit.frame.choices), self.at(self.unit.frame.choices + 1));
        self.count(Register::Depth);
        let depth = self.keep(ValType::I32);
        self.op().local_get(depth).i32_const(MOST_CHOICES as i32).i32_ge_u();
        self.when(|this| {
            this.trouble(TOO_MANY_PATHS);
            this.op().i64_const(0).return_();
        });
        self.set_count(Register::Depth, depth, 1);
        self.op().local_get(depth);
        self.count(Register::Choices);
        self.op().i32_ge_u();
        self.when(|this| {
            this.set_count(Register::Choices, depth, 1);
            this.rows(depth, 2);
            this.op().i64_const(0).i64_store(taken);
            this.rows(depth, 2);
            this.op().local_get(0).i64_store(options);
        });
        self.rows(depth, 2);
        self.op().i64_load(taken);
    }

    /// Moves the choice vector on to the next path. Returns 1 if there is none.
    pub fn backtrack_function(&mut self) {
        let (taken, options) = (self.at(self.unit.frame.choices), self.at(self.unit.frame.choices + 1));
        let (count, next) = (self.local(ValType::I32), self.local(ValType::I64));
        self.count(Register::Paths);
        self.op().i32_const(1).i32_add().local_set(count);
        self.set_count(Register::Paths, count, 0);
        self.op().local_get(count).i32_const(PATHS_PER_CALL - 1).i32_and().i32_eqz();
        self.when(|this| {
            this.suspend();
            this.op().local_get(count).i32_const(MOST_PATHS as i32).i32_gt_u();
            this.when(|this| this.trouble(TOO_MANY_PATHS));
        });
        self.store_constant(Register::Depth as usize, 0);
        self.repeat(|this, done| {
            this.count(Register::Choices);
            this.op().local_tee(count).i32_eqz();
            this.jump_if(done);
            this.increase(count, -1);
            this.rows(count, 2);
            this.op().i64_load(taken).i64_const(1).i64_add().local_tee(next);
            this.rows(count, 2);
            this.op().i64_load(options).i64_lt_u();
            this.when(|this| {
                this.rows(count, 2);
                this.op().local_get(next).i64_store(taken).i32_const(0).return_();
            });
            this.set_count(Register::Choices, count, 0);
        });
        self.store_constant(Register::Paths as usize, 0);
        self.op().i32_const(1);
    }

    /// Gives each written group of tracked temporaries its initial values again.
    pub fn reset_function(&mut self) {
        let (frame, survey) = (self.unit.frame, self.unit.survey);
        self.load(Register::Written as usize);
        let (written, group) = (self.keep(ValType::I64), self.local(ValType::I32));
        self.repeat(|this, done| {
            this.op().local_get(written).i64_eqz();
            this.jump_if(done);
            this.op().local_get(written).i64_ctz().i32_wrap_i64().local_set(group);
            this.rows(group, survey.group_size());
            this.op().local_set(group);
            for member in 0..survey.group_size() {
                let (from, to) = (this.at(frame.initials + member), this.at(frame.temporaries + member));
                this.op().local_get(group).local_get(group).i64_load(from).i64_store(to);
            }
            this.op()
                .local_get(written)
                .local_get(written)
                .i64_const(1)
                .i64_sub()
                .i64_and()
                .local_set(written);
        });
        self.store_constant(Register::Written as usize, 0);
    }

    fn suspend(&mut self) {
        self.store_constant(Register::Room as usize, 0);
    }

    fn trouble(&mut self, kind: u64) {
        self.store_constant(Register::Trouble as usize, kind);
        self.suspend();
    }
}
