//! A system without clocks as Promela, for Spin.
//!
//! One process loops over the steps. Each deterministic step is one `d_step`, a choice at the top of
//! a step gives one for each branch, and any other choice stays a choice within an `atomic`. Spin
//! stores our states, the one before the start, and one more if any path halts.

mod exclusive;
mod expr;
mod stmt;
mod storage;

use rustc_hash::FxHashMap;
use statewalk_ir::{Block, Expr, Goal, Ranges, Stmt, System, VarId};

use crate::ExportError;
use crate::names::sanitise;
use stmt::{Code, indent, is_plain, sequence};
use storage::{Scratch, declare_state};

const PREAMBLE: &str = "\
/* Written by Statewalk. To search it:  spin -a -o2 FILE && cc -O2 -DSAFETY -o pan pan.c && ./pan -m1000000
   An assertion fails on reaching a goal, and where a path is cut short, which it names.
   spin -DGOAL=n     looks for the nth goal only.
   spin -DQUEUE=n    gives no queue more than n places, which shortens the states.
   spin -DHIDDEN=    is needed before cc -DBFS. */

#ifdef GOAL
#define WANTED(n) (GOAL == n)
#else
#define WANTED(n) 1
#endif
#ifndef HIDDEN
#define HIDDEN hidden
#endif
#define ABS(x) ((x) < 0 -> 0 - (x) : (x))

/* Each names a failed assertion. */
mtype = { loop_too_long, meaning_unknown, number_too_large, queue_full };

/* The run has ended, and all else is zero. */
bit halted;
";

/// Why a path has no successor.
#[derive(Clone, Copy)]
enum Halt {
    Fault,
    DivisionByZero,
    /// The real system may go on, so Spin must not report a proof.
    Open(&'static str),
}

struct Writer<'a> {
    system: &'a System,
    goals: &'a [Goal],
    ranges: Ranges,
    scratch: Scratch,
    statements: usize,
    /// Of the current step: whether its scratch variables are hidden, and whether it may halt.
    hides: bool,
    halts: bool,
    temporaries: FxHashMap<VarId, String>,
    /// Gives those temporaries their initial values.
    prologue: Vec<String>,
    /// The scratch variable of each type that closes gaps in queues.
    gaps: FxHashMap<&'static str, String>,
    /// For the expressions of the current statement.
    checks: Vec<(String, Halt)>,
}

/// Reaching a goal fails an assertion. Fractions, and numbers beyond 30 bits, cannot be exported.
pub fn promela(system: &System, goals: &[Goal]) -> Result<String, ExportError> {
    if !system.clocks.is_empty() {
        return Err(ExportError("Promela has no clocks, so time must be counted in ticks first.".into()));
    }
    let ranges = Ranges::of(system);
    let (state, clear) = declare_state(system, &ranges)?;
    let (scratch, temporaries, prologue, gaps, checks) = Default::default();
    let mut writer = Writer {
        system,
        goals,
        ranges,
        scratch,
        statements: 0,
        hides: true,
        halts: false,
        temporaries,
        prologue,
        gaps,
        checks,
    };
    let start = writer.transition(&Expr::TRUE, &system.start)?;
    let mut steps = String::new();
    for step in system.steps.values() {
        for (guard, body) in alternatives(&step.guard, &step.body) {
            steps += &format!("/* {} */\n:: {}\n", sanitise(&step.name), writer.transition(&guard, &body)?);
        }
    }
    // A halted run is cleared in the same move, so that all of them end in one state.
    let clear: Vec<Code> = clear.into_iter().map(Code::from).collect();
    let process = format!("{start};\nend:\ndo\n{steps}:: false\nod");
    let scratch = writer.scratch.declarations();
    Ok(format!(
        "{PREAMBLE}\n{state}{scratch}\ninline clear() {{\n{}\n}}\n\nactive proctype system() {{\n{}\n}}\n",
        indent(&sequence(&clear, true)),
        indent(&process)
    ))
}

/// Splits a step that begins with a free choice, which a `d_step` would not make.
fn alternatives(guard: &Expr, body: &Block) -> Vec<(Expr, Block)> {
    match body.as_slice() {
        [Stmt::Choose(_, branches), rest @ ..]
            if !branches.is_empty() && branches.iter().all(|(guard, _)| *guard == Expr::TRUE) =>
        {
            branches.iter().map(|(_, branch)| (guard.clone(), [branch, rest].concat())).collect()
        }
        _ => vec![(guard.clone(), body.clone())],
    }
}

impl Writer<'_> {
    fn transition(&mut self, guard: &Expr, body: &[Stmt]) -> Result<String, ExportError> {
        let undo = (self.scratch.clone(), self.statements);
        let (mut enabled, mut codes) = self.guarded(guard, body, true)?;
        let plain = is_plain(&codes);
        if !plain {
            (self.scratch, self.statements) = undo;
            (enabled, codes) = self.guarded(guard, body, false)?;
        }
        let keyword = if plain { "d_step" } else { "atomic" };
        Ok(format!("{keyword} {{ {enabled} && !halted ->\n{}\n}}", indent(&sequence(&codes, plain))))
    }

    fn guarded(
        &mut self,
        guard: &Expr,
        body: &[Stmt],
        hides: bool,
    ) -> Result<(String, Vec<Code>), ExportError> {
        (self.hides, self.halts) = (hides, false);
        self.temporaries.clear();
        self.gaps.clear();
        // A guard whose numbers are too large lets the step begin, to halt at once.
        let mut enabled = self.term(guard)?.text;
        let mut codes = Vec::new();
        if !self.checks.is_empty() {
            enabled =
                self.checks.drain(..).fold(enabled, |enabled, (check, _)| format!("({check} || {enabled})"));
            self.checked(guard, &mut codes)?;
        }
        codes.extend(self.block(body)?);
        for (index, goal) in self.goals.iter().enumerate() {
            if let Goal::State(condition) = goal
                && *condition != Expr::FALSE
                && !self.goals[..index].contains(goal)
            {
                let reached = self.checked(condition, &mut codes)?;
                codes.extend(self.assertions(goal, &reached));
            }
        }
        let epilogue = self.halts.then(|| "if :: halted -> clear() :: else fi".to_owned());
        codes.extend(self.scratch.release().into_iter().chain(epilogue).map(Code::from));
        Ok((enabled, self.prologue.drain(..).map(Code::from).chain(codes).collect()))
    }
}
