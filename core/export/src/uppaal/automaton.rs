//! The locations and edges that spell out a body's choices.

use statewalk_ir::{Expr, Stmt, Value};

use super::code::{Code, literal};
use crate::ExportError;

/// Procedures with choices are copied to each call, which could multiply without end.
const MOST_LOCATIONS: usize = 200_000;

pub(super) enum Named {
    Idle,
    Start,
    Stopped,
    /// Where every body ends.
    Done,
}

pub(super) const NAMED_LOCATIONS: [&str; 4] = ["Idle", "Start", "Stopped", "Done"];

/// An edge that has no target yet. It selects, then tests, then updates.
#[derive(Clone, Default)]
pub(super) struct Edge {
    pub source: usize,
    pub select: String,
    pub guard: String,
    pub update: String,
    pub comment: String,
}

impl Edge {
    pub fn leaving(source: usize) -> Edge {
        Edge { source, ..Edge::default() }
    }

    fn guarded(source: usize, guard: impl Into<String>) -> Edge {
        Edge { guard: guard.into(), ..Edge::leaving(source) }
    }

    fn then(mut self, update: &str) -> Edge {
        self.update =
            if self.update.is_empty() { update.to_owned() } else { format!("{}, {update}", self.update) };
        self
    }
}

pub(super) struct Automaton {
    pub locations: usize,
    pub edges: Vec<(Edge, usize)>,
}

impl Default for Automaton {
    fn default() -> Automaton {
        Automaton { locations: NAMED_LOCATIONS.len(), edges: Vec::new() }
    }
}

impl Automaton {
    pub fn body(&mut self, code: &mut Code, entry: Edge, body: &[Stmt]) -> Result<(), ExportError> {
        let exit = self.block(code, entry, body)?;
        self.edges.push((exit, Named::Done as usize));
        Ok(())
    }

    /// Leads from `Done` to `Idle`, once it is clear that the conditions read there are not too large.
    pub fn close(&mut self, code: &mut Code, conditions: &[Expr]) -> Result<(), ExportError> {
        let checked = self.check(code, Edge::leaving(Named::Done as usize), conditions.iter().collect())?;
        self.edges.push((checked.then("finish()"), Named::Idle as usize));
        Ok(())
    }

    /// Ends the edges at a new location.
    fn join(&mut self, edges: impl IntoIterator<Item = Edge>) -> Result<usize, ExportError> {
        if self.locations == MOST_LOCATIONS {
            return Err(ExportError(format!(
                "The model's choices need more than {MOST_LOCATIONS} locations."
            )));
        }
        self.edges.extend(edges.into_iter().map(|edge| (edge, self.locations)));
        self.locations += 1;
        Ok(self.locations - 1)
    }

    fn block(&mut self, code: &mut Code, mut edge: Edge, mut block: &[Stmt]) -> Result<Edge, ExportError> {
        while let [first, rest @ ..] = block {
            let plain = block.iter().take_while(|stmt| !code.chooses(stmt)).count();
            if plain == 0 {
                (edge, block) = (self.choosing(code, edge, first)?, rest);
            } else {
                let call = code.function(&block[..plain])?;
                (edge, block) = (self.call(edge, call)?, &block[plain..]);
            }
        }
        Ok(edge)
    }

    fn call(&mut self, edge: Edge, call: Option<(String, bool)>) -> Result<Edge, ExportError> {
        match call {
            None => Ok(edge),
            Some((call, false)) => Ok(edge.then(&call)),
            Some((call, true)) => {
                let called = self.join([edge.then(&call)])?;
                self.edges.push((Edge::guarded(called, "stopped != 0"), Named::Stopped as usize));
                Ok(Edge::guarded(called, "stopped == 0"))
            }
        }
    }

    /// A guard cannot stop the run, so whatever might is tried first.
    fn check(&mut self, code: &mut Code, edge: Edge, exprs: Vec<&Expr>) -> Result<Edge, ExportError> {
        let call = code.checks(&exprs)?;
        self.call(edge, call)
    }

    fn choosing(&mut self, code: &mut Code, edge: Edge, stmt: &Stmt) -> Result<Edge, ExportError> {
        let arms: Vec<(Expr, &[Stmt])> = match stmt {
            Stmt::Call(procedure) => return self.block(code, edge, &code.system.procedures[*procedure].body),
            Stmt::Pick { var, min, max, .. } => {
                let select =
                    format!("picked : int[{},{}]", literal(Value::Int(*min))?, literal(Value::Int(*max))?);
                let update = format!("{} = picked", code.name(*var));
                return Ok(Edge { select, update, ..Edge::leaving(self.join([edge])?) });
            }
            Stmt::While { condition, body, limit, .. } => {
                return self.repeat(code, edge, condition, body, *limit);
            }
            Stmt::If(condition, then, otherwise) => {
                vec![(condition.clone(), then), (!condition.clone(), otherwise)]
            }
            Stmt::Switch(subject, cases) => {
                cases.iter().map(|(value, body)| (subject.clone().equals(*value), &body[..])).collect()
            }
            Stmt::Choose(_, branches) => {
                branches.iter().map(|(guard, body)| (guard.clone(), &body[..])).collect()
            }
            _ => Vec::new(),
        };
        let checked = self.check(code, edge, stmt.operands())?;
        let fork = self.join([checked])?;
        let is_total = matches!(stmt, Stmt::If(..)) || arms.iter().any(|(guard, _)| *guard == Expr::TRUE);
        let none = (!is_total).then(|| (!Expr::any(arms.iter().map(|(guard, _)| guard.clone())), &[][..]));
        let mut exits = Vec::new();
        for (guard, body) in arms.into_iter().chain(none) {
            let entry = Edge::guarded(fork, code.pure(&guard)?);
            exits.push(self.block(code, entry, body)?);
        }
        self.join(exits).map(Edge::leaving)
    }

    fn repeat(
        &mut self,
        code: &mut Code,
        edge: Edge,
        condition: &Expr,
        body: &[Stmt],
        limit: u32,
    ) -> Result<Edge, ExportError> {
        let (rounds, holds) = (code.counter(), code.pure(condition)?);
        let top = self.join([edge])?;
        let checked = self.check(code, Edge::leaving(top), vec![condition])?;
        let fork = self.join([checked])?;
        let exceeded =
            Edge::guarded(fork, format!("{holds} && {rounds} == {limit}")).then("stopped = LOOP_TOO_LONG");
        self.edges.push((exceeded, Named::Stopped as usize));
        let round =
            Edge::guarded(fork, format!("{holds} && {rounds} < {limit}")).then(&format!("{rounds}++"));
        let round = self.block(code, round, body)?;
        self.edges.push((round, top));
        Ok(Edge::guarded(fork, format!("!{holds}")).then(&format!("{rounds} = 0")))
    }
}
