//! Statements. Procedures are written out where they are called, since Promela has none.
//!
//! A path that halts sets `halted` and runs on harmlessly to the end of its step, which then clears
//! the state: a `d_step` can neither block nor be left by a jump.

use statewalk_ir::{Block, Expr, Goal, Interval, Stmt, Storage, Value, VarId};

use super::exclusive::is_deterministic;
use super::expr::literal;
use super::storage::{capacity, whole_type};
use super::{Halt, Writer};
use crate::ExportError;

/// Spin allows some 2,000 statements in a `d_step`, and counts several for each of these.
const MOST_IN_D_STEP: usize = 500;
const MOST_STATEMENTS: usize = 200_000;

pub(super) struct Code {
    pub text: String,
    size: usize,
    /// Whether it may be part of a `d_step`: it is short, and chooses nothing.
    pub plain: bool,
}

impl From<String> for Code {
    fn from(text: String) -> Code {
        Code { text, size: 1, plain: true }
    }
}

pub(super) fn is_plain(codes: &[Code]) -> bool {
    codes.iter().all(|code| code.plain) && codes.iter().map(|code| code.size).sum::<usize>() <= MOST_IN_D_STEP
}

/// The statements in a row. Unless they are all within a `d_step`, each plain run becomes one.
pub(super) fn sequence(codes: &[Code], in_d_step: bool) -> String {
    let texts = |codes: &[Code]| codes.iter().map(|code| code.text.as_str()).collect::<Vec<_>>().join(";\n");
    if in_d_step || codes.is_empty() {
        return if codes.is_empty() { "skip".to_owned() } else { texts(codes) };
    }
    let (mut pieces, mut rest) = (Vec::new(), codes);
    while let Some(first) = rest.first() {
        let run = (1..=rest.len()).take_while(|count| is_plain(&rest[..*count])).count();
        pieces.push(if run == 0 {
            first.text.clone()
        } else {
            format!("d_step {{\n{}\n}}", indent(&texts(&rest[..run])))
        });
        rest = &rest[run.max(1)..];
    }
    pieces.join(";\n")
}

pub(super) fn indent(text: &str) -> String {
    format!("  {}", text.replace('\n', "\n  "))
}

/// An `if` or a `do`. `exclusive` says that no two guards hold together.
fn options(keyword: &str, arms: Vec<(String, Vec<Code>)>, exclusive: bool) -> Code {
    let inner = || arms.iter().flat_map(|(_, body)| body);
    let size = arms.len() + inner().map(|code| code.size).sum::<usize>();
    let plain = exclusive && size <= MOST_IN_D_STEP && inner().all(|code| code.plain);
    let mut text = format!("{keyword}\n");
    for (guard, body) in &arms {
        // Spin refuses a jump straight to the start of a `d_step`, or out of the end of one.
        let body =
            if guard == "else" && keyword == "do" { "break".to_owned() } else { sequence(body, plain) };
        text += &format!(":: {guard} ->\n{}\n", indent(&body));
    }
    Code { text: text + if keyword == "do" { "od;\nskip" } else { "fi" }, size, plain }
}

fn otherwise(body: Vec<Code>) -> (String, Vec<Code>) {
    ("else".to_owned(), body)
}

impl Writer<'_> {
    pub fn block(&mut self, block: &[Stmt]) -> Result<Vec<Code>, ExportError> {
        let mut codes = Vec::new();
        for stmt in block {
            self.statements += 1;
            if self.statements > MOST_STATEMENTS {
                return Err(ExportError(format!(
                    "In Promela the model would have more than {MOST_STATEMENTS} statements."
                )));
            }
            self.stmt(stmt, &mut codes)?;
        }
        Ok(codes)
    }

    fn stmt(&mut self, stmt: &Stmt, out: &mut Vec<Code>) -> Result<(), ExportError> {
        match stmt {
            Stmt::Assign(var, value) => {
                let value = self.checked(value, out)?;
                out.push(format!("{} = {value}", self.name(*var)?).into());
            }
            Stmt::Push(queue, item) => self.push(*queue, item, out)?,
            Stmt::Remove(queue, position) => self.remove(*queue, position, out)?,
            Stmt::If(condition, then, rest) => {
                let arms =
                    vec![(self.checked(condition, out)?, self.block(then)?), otherwise(self.block(rest)?)];
                self.select(arms, true, out);
            }
            Stmt::Switch(subject, cases) => {
                let (subject, mut arms) = (self.checked(subject, out)?, Vec::new());
                for (value, body) in cases {
                    arms.push((format!("{subject} == {}", literal(Value::Int(*value))?), self.block(body)?));
                }
                arms.retain(|(_, body)| !body.is_empty());
                arms.push(otherwise(Vec::new()));
                self.select(arms, true, out);
            }
            Stmt::While { condition, body, limit, .. } => {
                let rounds = self.scratch.take(self.hides, Interval::between(0, i64::from(*limit) + 1));
                out.push(format!("{rounds} = 0").into());
                let holds = self.checked(condition, out)?;
                let mut round =
                    vec![self.halt_if(&format!("{rounds} == {limit}"), Halt::Open("loop_too_long"))];
                round.push(format!("{rounds}++").into());
                round.extend(self.block(body)?);
                self.checked(condition, &mut round)?;
                out.push(options(
                    "do",
                    vec![(format!("!halted && {holds}"), round), otherwise(Vec::new())],
                    true,
                ));
            }
            Stmt::Choose(_, branches) => self.choose(branches, out)?,
            Stmt::Pick { var, min, max, .. } => {
                let (name, min, max) =
                    (self.name(*var)?, literal(Value::Int(*min))?, literal(Value::Int(*max))?);
                let text = format!("{name} = {min};\ndo :: {name} < {max} -> {name}++ :: break od;\nskip");
                out.push(Code { text, size: 4, plain: false });
            }
            Stmt::Call(procedure) => out.extend(self.block(&self.system.procedures[*procedure].body)?),
            Stmt::Restart(_) => {}
            Stmt::Note(note, _) => out.extend(self.assertions(&Goal::Note(*note), "1")),
            Stmt::Fault(_) => out.extend(self.halt(Halt::Fault)),
            Stmt::Unknown { .. } => out.extend(self.halt(Halt::Open("meaning_unknown"))),
        }
        Ok(())
    }

    /// The expression's text, after the checks that it needs.
    pub fn checked(&mut self, expr: &Expr, out: &mut Vec<Code>) -> Result<String, ExportError> {
        let text = self.term(expr)?.text;
        for (check, halt) in std::mem::take(&mut self.checks) {
            out.push(self.halt_if(&check, halt));
        }
        Ok(text)
    }

    /// An assertion that fails where `reached` holds, for each of the goals that equal this one.
    pub fn assertions(&self, goal: &Goal, reached: &str) -> Vec<Code> {
        let numbers = (1..).zip(self.goals).filter(|(_, each)| *each == goal);
        numbers
            .map(|(number, _)| format!("assert(!(WANTED({number}) && !halted && {reached}))").into())
            .collect()
    }

    fn halt_if(&mut self, condition: &str, halt: Halt) -> Code {
        options("if", vec![(condition.to_owned(), self.halt(halt)), otherwise(Vec::new())], true)
    }

    fn halt(&mut self, halt: Halt) -> Vec<Code> {
        self.halts = true;
        let mut body = match halt {
            Halt::Fault => Vec::new(),
            Halt::DivisionByZero => self.assertions(&Goal::ArithmeticFault, "1"),
            Halt::Open(reason) => vec![format!("assert(halted || {reason} == 0)").into()],
        };
        body.push("halted = 1".to_owned().into());
        body
    }

    fn select(&self, arms: Vec<(String, Vec<Code>)>, exclusive: bool, out: &mut Vec<Code>) {
        if arms.iter().any(|(_, body)| !body.is_empty()) {
            out.push(options("if", arms, exclusive));
        }
    }

    fn choose(&mut self, branches: &[(Expr, Block)], out: &mut Vec<Code>) -> Result<(), ExportError> {
        let mut arms = Vec::new();
        for (guard, body) in branches {
            arms.push((self.checked(guard, out)?, self.block(body)?));
        }
        arms.push(otherwise(Vec::new()));
        self.select(arms, is_deterministic(branches), out);
        Ok(())
    }

    fn push(&mut self, queue: VarId, item: &Expr, out: &mut Vec<Code>) -> Result<(), ExportError> {
        let (item, name) = (self.checked(item, out)?, self.name(queue)?);
        let room = match self.system.vars[queue].storage {
            Storage::Queue { limit: limit @ 1.. } => format!("{name}_n < {}", capacity(limit)),
            _ => "0".to_owned(),
        };
        let append = format!("{name}[{name}_n] = {item};\n{name}_n++").into();
        let full = self.halt(Halt::Open("queue_full"));
        out.push(options("if", vec![(room, vec![append]), otherwise(full)], true));
        Ok(())
    }

    fn remove(&mut self, queue: VarId, position: &Expr, out: &mut Vec<Code>) -> Result<(), ExportError> {
        let (position, name) = (self.checked(position, out)?, self.name(queue)?);
        if !self.ranges[queue].written {
            return Ok(());
        }
        let lengths = self.ranges.of_expr(self.system, &Expr::Len(queue));
        let gap = self
            .gaps
            .entry(whole_type(lengths))
            .or_insert_with(|| self.scratch.take(self.hides, lengths))
            .clone();
        let shift = format!("{name}[{gap}] = {name}[{gap} + 1];\n{gap}++").into();
        let body = vec![
            format!("{gap} = {position};\n{name}_n--").into(),
            options("do", vec![(format!("{gap} < {name}_n"), vec![shift]), otherwise(Vec::new())], true),
            format!("{name}[{gap}] = 0").into(),
        ];
        self.select(
            vec![(format!("{position} >= 0 && {position} < {name}_n"), body), otherwise(Vec::new())],
            true,
            out,
        );
        Ok(())
    }
}
