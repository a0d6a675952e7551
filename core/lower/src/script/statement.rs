//! Statements, and whole scripts.

use statewalk_ir::{Block, Expr, Stmt, Storage};
use statewalk_model::{self as model, Name, Script, Source, Type};
use statewalk_syntax::Stmt as Tree;

use super::names::{Resolved, local_key};
use super::{Problem, Scope, excerpt};
use crate::builder::{branch, set, when};
use crate::context::Lowering;
use crate::values::{Cell, Slot, Value};
use crate::{Meaning, rules};

/// How often a loop in a script or an activity may go round within one step.
const LOOP_LIMIT: u32 = 10_000;
/// Where the environment decides a guard in the loop, each number of rounds is a path of its own.
const DECIDED_LOOP_LIMIT: u32 = 200;

impl Lowering<'_> {
    pub fn script(&mut self, scope: &mut Scope, script: &Source<Script>) -> Block {
        if let Some(sends) = self.broadcast(scope, &script.text) {
            return sends;
        }
        match &script.parsed {
            Ok(statements) => {
                let body = self.statements(scope, statements, true);
                scope.returned.take().map(|returned| set(returned, 0)).into_iter().chain(body).collect()
            }
            Err(why) => self.unreadable(scope, Problem::unreadable(&script.text, why), &script.text),
        }
    }

    /// Code that could do whatever its part can, and give its outputs any value.
    pub fn unreadable(&mut self, scope: &Scope, problem: Problem, text: &str) -> Block {
        self.report(scope, &problem);
        let sends = text.is_empty() || text.to_lowercase().contains("send");
        let mut code = self.unknown_behavior(scope.part, scope.element, &problem.message, sends);
        for cell in scope.locals.iter().map(|(_, cell)| cell).chain(&scope.result) {
            code.extend(self.store_or_spoil(scope, cell, Err(Problem::unknowable(&problem.message))));
        }
        code
    }

    /// `is_last` says that nothing in the script follows these statements.
    fn statements(&mut self, scope: &mut Scope, statements: &[model::Statement], is_last: bool) -> Block {
        let mut code = Block::new();
        for (index, statement) in statements.iter().enumerate() {
            let has_returned = scope.returned;
            let lowered = self.statement(scope, statement, is_last && index + 1 == statements.len());
            code.extend(when(has_returned.map_or(Expr::TRUE, |returned| !Expr::Var(returned)), lowered));
        }
        code
    }

    fn statement(&mut self, scope: &mut Scope, statement: &model::Statement, is_last: bool) -> Block {
        match statement {
            Tree::Declare(name, value) => {
                let cell = self.declare(scope, name);
                match value {
                    Some(value) => self.assign(scope, &cell, value),
                    None => self.clear_cell(&cell),
                }
            }
            Tree::Assign(name, value) => self.assign_to_name(scope, name, value),
            Tree::If(test, then, otherwise) => {
                let test = self.condition(scope, test);
                let prelude = scope.take_prelude();
                let (then, otherwise) =
                    (self.statements(scope, then, is_last), self.statements(scope, otherwise, is_last));
                let code = match test {
                    Ok(test) => branch(test, then, otherwise),
                    Err(problem) => self.either(scope, problem, &[then, otherwise].concat()),
                };
                [prelude, code].concat()
            }
            Tree::While(test, body) => self.repeat(scope, test, body),
            Tree::Choose(branches) => {
                let guards: Result<Vec<Expr>, Problem> =
                    branches.iter().map(|(guard, _)| self.condition(scope, guard)).collect();
                let prelude = scope.take_prelude();
                let bodies: Vec<Block> =
                    branches.iter().map(|(_, body)| self.statements(scope, body, is_last)).collect();
                let code = match guards {
                    Ok(guards) => self.choose_among(guards, bodies),
                    Err(problem) => self.either(scope, problem, &bodies.concat()),
                };
                [prelude, code].concat()
            }
            Tree::Evaluate(value) => match (value, scope.result.clone()) {
                (statewalk_syntax::Expr::Call(name, arguments), result)
                    if result.is_none() || !is_last || self.is_action(name) =>
                {
                    self.call_statement(scope, name, arguments)
                }
                (statewalk_syntax::Expr::Name(_), _)
                    if let Some(sends) = self.broadcast(scope, &self.show(value)) =>
                {
                    sends
                }
                // As in JavaScript, a script's value is that of its last expression.
                (_, Some(result)) if is_last => self.assign(scope, &result, value),
                _ => match self.value(scope, value) {
                    Ok(_) => scope.take_prelude(),
                    Err(problem) => self.unreadable(scope, problem, &self.show(value)),
                },
            },
            Tree::Return(value) => {
                let mut code = match (value, scope.result.clone()) {
                    (Some(value), Some(result)) => self.assign(scope, &result, value),
                    _ => Block::new(),
                };
                if !is_last {
                    code.push(set(
                        *scope.returned.get_or_insert_with(|| self.out.flag("returned", Storage::Temporary)),
                        1,
                    ));
                }
                code
            }
        }
    }

    /// A guard beside its own negation is an `if`.
    fn choose_among(&mut self, guards: Vec<Expr>, mut bodies: Vec<Block>) -> Block {
        if let [first, second] = &guards[..]
            && !first.clone() == *second
        {
            let otherwise = bodies.remove(1);
            return branch(first.clone(), bodies.remove(0), otherwise);
        }
        self.out.choose(guards.into_iter().zip(bodies).collect())
    }

    fn repeat(&mut self, scope: &mut Scope, test: &model::Expr, body: &[model::Statement]) -> Block {
        let test = self.condition(scope, test);
        let prelude = scope.take_prelude();
        let body = [self.statements(scope, body, false), prelude.clone()].concat();
        let code = match test {
            Ok(test) => {
                let condition =
                    Expr::all(scope.returned.map(|returned| !Expr::Var(returned)).into_iter().chain([test]));
                vec![self.bounded_loop(scope.part, scope.element, condition, body)]
            }
            Err(problem) => self.either(scope, problem, &body),
        };
        [prelude, code].concat()
    }

    pub fn bounded_loop(
        &mut self,
        part: model::InstanceId,
        element: model::ElementId,
        condition: Expr,
        body: Block,
    ) -> Stmt {
        let limit = if self.decides(&body) { DECIDED_LOOP_LIMIT } else { LOOP_LIMIT };
        let reason = format!("a loop still runs after {limit} rounds in one step");
        let exceeded = self.out.meaning(Meaning::Unknown { part: self.lifeline(part), element, reason });
        Stmt::While { condition, body, limit, exceeded }
    }

    /// Code of which it is not known whether it runs.
    fn either(&mut self, scope: &Scope, problem: Problem, code: &[Stmt]) -> Block {
        let mut writes: Vec<_> =
            self.out.footprint(code).writes.into_iter().chain([self.unseen_send]).collect();
        writes.sort();
        let may_stop = statewalk_ir::any_stmt(&self.out.system, code, &|stmt| {
            matches!(stmt, Stmt::Unknown { affects: None, .. } | Stmt::Fault(_))
        });
        self.give_up(scope, problem, (!may_stop).then_some(writes))
    }

    fn declare(&mut self, scope: &mut Scope, name: &Name) -> Cell {
        let key = local_key(name).unwrap_or_default();
        scope.local(&key).cloned().unwrap_or_else(|| {
            let slot = Slot::Local(scope.part, scope.element, key.clone());
            let cell = self.cell(slot, Type::Unspecified, Storage::Temporary, &key);
            scope.locals.push((key, cell.clone()));
            cell
        })
    }

    fn assign_to_name(&mut self, scope: &mut Scope, name: &Name, value: &model::Expr) -> Block {
        let shown = self.show(&statewalk_syntax::Expr::Name(name.clone()));
        let mut reads_itself = false;
        value.walk(&mut |part| {
            reads_itself |= matches!(part, statewalk_syntax::Expr::Name(read) if read == name)
        });
        match self.resolve(scope, name) {
            Ok(Resolved::Cell(cell)) => {
                if self.actors[scope.part].globals.iter().any(|(_, global)| global.slot == cell.slot) {
                    let message = format!(
                        "Scripts assign {shown}, which is no attribute, pin or parameter; it is kept as a hidden value of this part."
                    );
                    self.diagnose(rules::UNDECLARED_VARIABLE, self.element_of(scope.part), message);
                }
                self.assign(scope, &cell, value)
            }
            Err(Problem { rule: Some(rules::UNKNOWN_NAME), .. })
                if local_key(name).is_some() && !reads_itself =>
            {
                self.facts.globals.learn((scope.part, local_key(name).unwrap_or_default()));
                self.facts.has_new_types = true;
                Block::new()
            }
            Ok(_) => self.unreadable(
                scope,
                Problem::flaw(rules::TYPE_MISMATCH, format!("{shown} cannot be assigned")),
                &shown,
            ),
            Err(problem) => self.unreadable(scope, problem, &shown),
        }
    }

    pub fn assign(&mut self, scope: &mut Scope, cell: &Cell, value: &model::Expr) -> Block {
        match self.value_as(scope, value, cell.scalar_type()) {
            // A function that is not known may do more than give a value.
            Err(problem @ Problem { rule: Some(rules::UNKNOWN_FUNCTION), .. }) => {
                let spoilt = self.store_or_spoil(scope, cell, Err(problem.clone()));
                [self.unreadable(scope, problem, &self.show(value)), spoilt].concat()
            }
            value => [scope.take_prelude(), self.store_or_spoil(scope, cell, value)].concat(),
        }
    }

    /// Assigns a value specification, which changes nothing else even if it cannot be read.
    pub fn assign_source(&mut self, scope: &mut Scope, cell: &Cell, source: &Source<model::Expr>) -> Block {
        let value = self.specified_value(scope, source, cell.scalar_type());
        [scope.take_prelude(), self.store_or_spoil(scope, cell, value)].concat()
    }

    pub fn specified_value(
        &mut self,
        scope: &mut Scope,
        source: &Source<model::Expr>,
        expected: Option<crate::values::Ty>,
    ) -> Result<Value, Problem> {
        let tree = source.parsed.as_ref().map_err(|why| Problem::unreadable(&source.text, why))?;
        self.value_as(scope, tree, expected)
    }

    /// Marks where a behaviour or an action begins. Only one with a name shows in traces.
    pub fn action_note(&mut self, scope: &Scope, name: &str) -> Stmt {
        self.out.note(Meaning::Action {
            part: self.lifeline(scope.part),
            element: scope.element,
            name: excerpt(name),
        })
    }
}
