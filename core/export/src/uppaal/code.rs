//! Variables, expressions, and functions for code without choices.

use std::collections::BTreeSet;
use std::fmt::Write;

use statewalk_ir::{
    BinaryOp, ClockId, Expr, Goal, Interval, NoteId, Ranges, Sort, Stmt, Storage, System, UnaryOp, Value,
    VarId, index, walk_block,
};

use crate::ExportError;
use crate::names::{LARGEST, NARROW, narrow_literal, operator, sanitise, state_name};

/// A helper that stops the run returns zero, and its caller tests `stopped` before using the result.
const HELPERS: &str = "
// Why the run has ended. From MEANING_UNKNOWN on, the real system may go on.
const int FAULT = 1, DIVISION_BY_ZERO = 2, MEANING_UNKNOWN = 3, LOOP_TOO_LONG = 4, QUEUE_FULL = 5, NUMBER_TOO_LARGE = 6;
int[0,6] stopped;
clock instant;

whole halt(int reason) { if (stopped == 0) stopped = reason; return 0; }
whole magnitude(whole a) { return a < 0 ? -a : a; }
whole added(whole a, whole b) { return a + b > LARGEST || a + b < -LARGEST ? halt(NUMBER_TOO_LARGE) : a + b; }
whole multiplied(whole a, whole b) { return a != 0 && magnitude(b) > LARGEST / magnitude(a) ? halt(NUMBER_TOO_LARGE) : a * b; }
whole divided(whole a, whole b) { return b == 0 ? halt(DIVISION_BY_ZERO) : a / b; }
whole left_over(whole a, whole b) { return b == 0 ? halt(DIVISION_BY_ZERO) : a % b; }
";

const RETURN_IF_STOPPED: &str = "if (stopped != 0) return;";

pub(super) fn literal(value: Value) -> Result<String, ExportError> {
    narrow_literal(value, "UPPAAL")
}

pub(super) fn clock_name(system: &System, clock: ClockId) -> String {
    format!("c{}_{}", index(clock), sanitise(&system.clocks[clock].name))
}

pub(super) struct Code<'a> {
    pub system: &'a System,
    ranges: Ranges,
    notes: BTreeSet<NoteId>,
    used: BTreeSet<VarId>,
    /// By procedure: whether it has a choice, and once it is written the call and whether that may stop.
    chooses: Vec<bool>,
    calls: Vec<Option<Option<(String, bool)>>>,
    functions: Vec<String>,
    counters: usize,
    /// How many places that may stop have been written.
    stops: usize,
}

impl<'a> Code<'a> {
    pub fn new(system: &'a System, goals: &[Goal]) -> Code<'a> {
        let mut code = Code {
            system,
            ranges: Ranges::of(system),
            notes: goals
                .iter()
                .filter_map(|goal| if let Goal::Note(note) = goal { Some(*note) } else { None })
                .collect(),
            used: BTreeSet::new(),
            chooses: Vec::new(),
            calls: vec![None; system.procedures.len()],
            functions: Vec::new(),
            counters: 0,
            stops: 0,
        };
        for procedure in system.procedures.values() {
            code.chooses.push(procedure.body.iter().any(|stmt| code.chooses(stmt)));
        }
        code
    }

    pub fn chooses(&self, stmt: &Stmt) -> bool {
        let mut found = false;
        walk_block(std::slice::from_ref(stmt), &mut |inner| match inner {
            Stmt::Choose(..) | Stmt::Pick { .. } => found = true,
            Stmt::Call(procedure) => found |= self.chooses[index(*procedure)],
            _ => {}
        });
        found
    }

    pub fn name(&mut self, var: VarId) -> String {
        self.used.insert(var);
        state_name(self.system, var)
    }

    /// A new variable that counts a loop's rounds, and is zero outside it.
    pub fn counter(&mut self) -> String {
        self.counters += 1;
        format!("rounds{}", self.counters)
    }

    /// An expression without side effects, for guards.
    pub fn pure(&mut self, expr: &Expr) -> Result<String, ExportError> {
        self.expr(expr, false)
    }

    fn expr(&mut self, expr: &Expr, checked: bool) -> Result<String, ExportError> {
        Ok(match expr {
            Expr::Const(value) => literal(*value)?,
            Expr::Var(var) => self.name(*var),
            Expr::Len(queue) => self.name(*queue) + "_n",
            Expr::Item(queue, at) => format!("{}_at({})", self.name(*queue), self.expr(at, checked)?),
            Expr::Unary(UnaryOp::Not, operand) => format!("(!{})", self.expr(operand, checked)?),
            // No value that is exported has a fraction.
            Expr::Unary(UnaryOp::ToReal | UnaryOp::Floor, operand) => self.expr(operand, checked)?,
            Expr::Binary(BinaryOp::Div, left, _) if left.sort(self.system) == Sort::Real => {
                return Err(ExportError(
                    "UPPAAL verifies only whole numbers, and a division in the model may leave a fraction."
                        .into(),
                ));
            }
            Expr::Binary(op, left, right) => {
                let (a, b) = (self.expr(left, checked)?, self.expr(right, checked)?);
                let values = |expr| self.ranges.of_expr(self.system, expr);
                let helper = match op {
                    _ if !checked || op.is_comparison() => None,
                    BinaryOp::Div => values(right).has_zero().then(|| format!("divided({a}, {b})")),
                    BinaryOp::Rem => values(right).has_zero().then(|| format!("left_over({a}, {b})")),
                    _ if NARROW.contains(values(expr)) => None,
                    BinaryOp::Add => Some(format!("added({a}, {b})")),
                    BinaryOp::Sub => Some(format!("added({a}, -{b})")),
                    _ => Some(format!("multiplied({a}, {b})")),
                };
                self.stops += usize::from(helper.is_some());
                helper.unwrap_or_else(|| format!("({a} {} {b})", operator(*op)))
            }
            Expr::All(operands) | Expr::Any(operands) => {
                let (neutral, between) = if let Expr::All(_) = expr { ("1", " && ") } else { ("0", " || ") };
                let texts: Vec<String> =
                    operands.iter().map(|operand| self.expr(operand, checked)).collect::<Result<_, _>>()?;
                if texts.is_empty() { neutral.to_owned() } else { format!("({})", texts.join(between)) }
            }
            Expr::If(condition, then, otherwise) => {
                format!(
                    "({} ? {} : {})",
                    self.expr(condition, checked)?,
                    self.expr(then, checked)?,
                    self.expr(otherwise, checked)?
                )
            }
        })
    }

    /// What may stop is evaluated by a line of its own, into `value`.
    fn value(&mut self, expr: &Expr, lines: &mut Vec<String>) -> Result<String, ExportError> {
        let before = self.stops;
        let text = self.expr(expr, true)?;
        if self.stops == before {
            return Ok(text);
        }
        lines.push(format!("value = {text}; {RETURN_IF_STOPPED}"));
        Ok("value".to_owned())
    }

    /// Writes a function that runs the block. Gives its call, if it does anything, and whether it may stop.
    pub fn function(&mut self, block: &[Stmt]) -> Result<Option<(String, bool)>, ExportError> {
        let (before, mut lines) = (self.stops, Vec::new());
        block.iter().try_for_each(|stmt| self.stmt(stmt, &mut lines))?;
        Ok(self.define(&lines).map(|call| (call, self.stops > before)))
    }

    /// Like [`Code::function`], for one that only evaluates.
    pub fn checks(&mut self, exprs: &[&Expr]) -> Result<Option<(String, bool)>, ExportError> {
        let mut lines = Vec::new();
        exprs.iter().try_for_each(|expr| self.value(expr, &mut lines).map(drop))?;
        Ok(self.define(&lines).map(|call| (call, true)))
    }

    fn define(&mut self, lines: &[String]) -> Option<String> {
        let call = format!("f{}()", self.functions.len());
        (!lines.is_empty()).then(|| {
            self.functions.push(format!("void {call} {{\n  whole value;\n  {}\n}}\n", lines.join("\n  ")));
            call
        })
    }

    fn nested(&mut self, head: String, block: &[Stmt], lines: &mut Vec<String>) -> Result<(), ExportError> {
        let mut inner = Vec::new();
        block.iter().try_for_each(|stmt| self.stmt(stmt, &mut inner))?;
        lines.push(head + " {");
        lines.extend(inner.into_iter().map(|line| format!("  {line}")));
        lines.push("}".into());
        Ok(())
    }

    fn stop(&mut self, reason: &str) -> String {
        self.stops += 1;
        format!("{{ stopped = {reason}; return; }}")
    }

    fn stmt(&mut self, stmt: &Stmt, lines: &mut Vec<String>) -> Result<(), ExportError> {
        let line = match stmt {
            Stmt::Assign(var, value) => format!("{} = {};", self.name(*var), self.value(value, lines)?),
            Stmt::Push(queue, value) => {
                let (name, value, full) =
                    (self.name(*queue), self.value(value, lines)?, self.stop("QUEUE_FULL"));
                format!("if ({name}_n == {name}_limit) {full} {name}[{name}_n] = {value}; {name}_n++;")
            }
            Stmt::Remove(queue, at) => format!("{}_remove({});", self.name(*queue), self.value(at, lines)?),
            Stmt::If(condition, then, otherwise) => {
                let condition = self.value(condition, lines)?;
                self.nested(format!("if ({condition})"), then, lines)?;
                return if otherwise.is_empty() {
                    Ok(())
                } else {
                    self.nested("else".into(), otherwise, lines)
                };
            }
            Stmt::Switch(subject, cases) => {
                let subject = self.value(subject, lines)?;
                for (number, (value, body)) in cases.iter().enumerate() {
                    let keyword = if number == 0 { "if" } else { "else if" };
                    self.nested(
                        format!("{keyword} ({subject} == {})", literal(Value::Int(*value))?),
                        body,
                        lines,
                    )?;
                }
                return Ok(());
            }
            Stmt::While { condition, body, limit, .. } => {
                let (rounds, mut check) = (self.counter(), Vec::new());
                let holds = self.value(condition, &mut check)?;
                lines.extend(check.clone());
                lines.push(format!("while ({holds}) {{"));
                self.nested(format!("if ({rounds}++ < {limit})"), body, lines)?;
                lines.push(format!("else {}", self.stop("LOOP_TOO_LONG")));
                lines.extend(check);
                format!("}} {rounds} = 0;")
            }
            Stmt::Call(procedure) => {
                if self.calls[index(*procedure)].is_none() {
                    self.calls[index(*procedure)] =
                        Some(self.function(&self.system.procedures[*procedure].body)?);
                }
                let Some((call, stops)) = self.calls[index(*procedure)].clone().flatten() else {
                    return Ok(());
                };
                self.stops += usize::from(stops);
                if stops { format!("{call}; {RETURN_IF_STOPPED}") } else { format!("{call};") }
            }
            Stmt::Restart(clock) => format!("{} = 0;", clock_name(self.system, *clock)),
            Stmt::Note(note, _) if self.notes.contains(note) => format!("passed{} = 1;", note.0),
            Stmt::Note(..) => return Ok(()),
            Stmt::Fault(_) => format!("if (1) {}", self.stop("FAULT")),
            Stmt::Unknown { .. } => format!("if (1) {}", self.stop("MEANING_UNKNOWN")),
            Stmt::Choose(..) | Stmt::Pick { .. } => unreachable!("choices are edges"),
        };
        lines.push(line);
        Ok(())
    }

    pub fn declarations(mut self) -> Result<String, ExportError> {
        let system = self.system;
        let mut text = format!(
            "typedef int[-{LARGEST},{LARGEST}] whole;\nconst whole LARGEST = {LARGEST};\n{HELPERS}\n"
        );
        let mut finish = vec!["instant = 0;".to_owned()];
        for (id, clock) in system.clocks.iter() {
            _ = writeln!(text, "clock {};", clock_name(system, id));
            finish.push(format!("if (!{}) {} = 0;", self.pure(&clock.running)?, clock_name(system, id)));
        }
        for note in &self.notes {
            _ = writeln!(text, "int[0,1] passed{};", note.0);
            finish.push(format!("passed{} = 0;", note.0));
        }
        (1..=self.counters).for_each(|counter| _ = writeln!(text, "whole rounds{counter};"));
        for &id in &self.used {
            let (var, name) = (&system.vars[id], state_name(system, id));
            let values = self.ranges[id].values.hull(Interval::between(0, 1)).clamp(NARROW);
            let kind = format!("int[{},{}]", values.min.floor(), values.max.ceil());
            if let Storage::Queue { limit } = var.storage {
                text += &queue(&name, &kind, limit);
                continue;
            }
            let initial = literal(var.initial)?;
            _ = writeln!(text, "{kind} {name} = {initial};");
            finish.extend((var.storage == Storage::Temporary).then(|| format!("{name} = {initial};")));
        }
        Ok(format!("{text}\n{}void finish() {{\n  {}\n}}\n", self.functions.concat(), finish.join("\n  ")))
    }
}

/// Places beyond the length hold zero, so that equal queues are equal states.
fn queue(name: &str, kind: &str, limit: u32) -> String {
    let places = limit.max(1);
    format!(
        "const whole {name}_limit = {limit};
int[0,{places}] {name}_n;
{kind} {name}[{places}];
whole {name}_at(whole at) {{ return at >= 0 && at < {name}_n ? {name}[at] : 0; }}
void {name}_remove(whole at) {{
  if (at < 0 || at >= {name}_n) return;
  while (at + 1 < {name}_n) {{ {name}[at] = {name}[at + 1]; at++; }}
  {name}[at] = 0;
  {name}_n--;
}}
"
    )
}
