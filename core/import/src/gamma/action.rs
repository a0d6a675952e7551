//! Actions, as scripts.

use statewalk_model::{Expr, Name, Script};
use statewalk_syntax::{BinaryOp, Stmt, UnaryOp};

use super::expression::{Scope, is_else};
use super::{Reading, part, unsupported};
use crate::record::fold;
use crate::store::Item;

impl<'a> Scope<'a, '_> {
    pub fn actions(&mut self, actions: impl IntoIterator<Item = Item<'a>>) -> Reading<Script> {
        let mut script = Script::new();
        for action in actions {
            script.extend(self.deeper(|scope| scope.action(action))?);
        }
        Ok(script)
    }

    fn action(&mut self, action: Item<'a>) -> Reading<Script> {
        let statement = match action.kind() {
            "EmptyStatement" => return Ok(Script::new()),
            "Block" => return self.actions(action.nested("actions")),
            "IfStatement" => {
                return self.first_match(&action.nested("conditionals").collect::<Vec<_>>(), None);
            }
            "SwitchStatement" => {
                let control = part(action, "controlExpression")?;
                return self.first_match(&action.nested("cases").collect::<Vec<_>>(), Some(control));
            }
            "VariableDeclarationStatement" => self.declare(part(action, "variableDeclaration")?)?,
            "ConstantDeclarationStatement" => self.declare(part(action, "constantDeclaration")?)?,
            "AssignmentStatement" => match self.operand(action, "lhs")? {
                Expr::Name(target @ (Name::Attribute(_) | Name::Local(_))) => {
                    Stmt::Assign(target, self.operand(action, "rhs")?)
                }
                _ => return Err("an assignment's target is not a variable".to_owned()),
            },
            "ChoiceStatement" => self.choice(action)?,
            "RaiseEventAction" => {
                let (port, signal) = self.reader.port_event(action)?;
                let arguments = action.nested("arguments").map(|each| self.expression(each));
                Stmt::Evaluate(Expr::Call(Name::Send { port, signal }, arguments.collect::<Reading<_>>()?))
            }
            "SetTimeoutAction" => self.set_timeout(action)?,
            _ => return unsupported(action),
        };
        Ok(vec![statement])
    }

    fn declare(&mut self, declaration: Item<'a>) -> Reading<Stmt<Name>> {
        let value = self.initial_value(declaration)?;
        let local = self.locals.len() as u32;
        self.locals.insert(declaration, local);
        Ok(Stmt::Declare(Name::Local(local), Some(value)))
    }

    fn set_timeout(&mut self, action: Item<'a>) -> Reading<Stmt<Name>> {
        let timer = self.reader.lookup(action, "timeoutDeclaration", &self.reader.ids.timers)?;
        let time = part(action, "time")?;
        let unit_micros = match time.text("unit").unwrap_or("MILLISECOND") {
            "MILLISECOND" => 1_000,
            "SECOND" => 1_000_000,
            "HOUR" => 3_600_000_000,
            unit => return Err(format!("the time unit {unit} cannot be read")),
        };
        Ok(Stmt::Evaluate(Expr::Call(
            Name::SetTimer { timer, unit_micros },
            vec![self.operand(time, "value")?],
        )))
    }

    fn choice(&mut self, choice: Item<'a>) -> Reading<Stmt<Name>> {
        let mut branches = Vec::new();
        let mut otherwise = None;
        for branch in choice.nested("branches") {
            let guard = part(branch, "guard")?;
            let body = self.actions(branch.child("action"))?;
            if !is_else(guard) {
                branches.push((self.expression(guard)?, body));
            } else if otherwise.replace(body).is_some() {
                return Err("a choice has two `else` branches".to_owned());
            }
        }
        if let Some(body) = otherwise {
            let any = fold(BinaryOp::Or, branches.iter().map(|(guard, _)| guard.clone()).collect());
            branches.push((any.map_or(Expr::Bool(true), |any| Expr::unary(UnaryOp::Not, any)), body));
        }
        Ok(Stmt::Choose(branches))
    }

    /// The branches of an `if`, or with a `control` the cases of a `switch`.
    fn first_match(&mut self, branches: &[Item<'a>], control: Option<Item<'a>>) -> Reading<Script> {
        let Some((&branch, rest)) = branches.split_first() else { return Ok(Script::new()) };
        let mut actions = vec![part(branch, "action")?];
        if control.is_some() {
            if actions[0].kind() == "Block" {
                actions = actions[0].nested("actions").collect();
            }
            if actions.pop_if(|last| last.kind() == "BreakStatement").is_none() && !rest.is_empty() {
                return Err("a switch whose case falls through to the next cannot be read".to_owned());
            }
        }
        let body = self.actions(actions)?;
        let guard = part(branch, "guard")?;
        if is_else(guard) && rest.is_empty() {
            return Ok(body);
        }
        let mut condition = self.expression(guard)?;
        if let Some(control) = control {
            condition = Expr::binary(BinaryOp::Equal, self.expression(control)?, condition);
        }
        Ok(vec![Stmt::If(condition, body, self.deeper(|scope| scope.first_match(rest, control))?)])
    }
}
