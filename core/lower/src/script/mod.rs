//! Scripts and guards: JavaScript, and Gamma's actions.

mod calls;
mod expression;
mod guard;
mod names;
mod statement;

pub use guard::{Decisions, Test};
use statewalk_ir::{Block, VarId};
use statewalk_model::{ElementId, InstanceId, PortId};

use crate::context::Lowering;
use crate::messages::Message;
use crate::rules;
use crate::values::Cell;

/// Some operators copy their operands, so nesting them must not be allowed to double the code for ever.
const MAX_EXPRESSION_SIZE: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Script,
    /// What cannot be resolved is left to the environment.
    Guard,
    /// Names are paths through the whole part, and nothing may fault or need a prelude.
    Property,
}

/// The message whose arrival runs a script, and the ports that it may have come through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Carried {
    pub message: Message,
    pub ports: Vec<PortId>,
}

pub struct Scope {
    pub part: InstanceId,
    /// Where problems are reported.
    pub element: ElementId,
    pub mode: Mode,
    pub locals: Vec<(String, Cell)>,
    pub carried: Option<Carried>,
    /// Code that must run before the expressions lowered since it was last taken.
    pub prelude: Block,
    /// Where `return` puts its value.
    pub result: Option<Cell>,
    /// Set by a `return` that is not the script's last statement.
    returned: Option<VarId>,
}

impl Scope {
    pub fn new(part: InstanceId, element: ElementId, mode: Mode) -> Scope {
        let (locals, prelude) = (Vec::new(), Block::new());
        Scope { part, element, mode, locals, carried: None, prelude, result: None, returned: None }
    }

    pub fn take_prelude(&mut self) -> Block {
        std::mem::take(&mut self.prelude)
    }

    fn local(&self, name: &str) -> Option<&Cell> {
        self.locals.iter().rev().find(|(local, _)| local == name).map(|(_, cell)| cell)
    }
}

/// Why something has no reading.
#[derive(Clone, Debug)]
pub struct Problem {
    /// `None` where the model is not at fault.
    pub rule: Option<&'static str>,
    pub message: String,
}

impl Problem {
    pub fn flaw(rule: &'static str, message: impl Into<String>) -> Problem {
        Problem { rule: Some(rule), message: message.into() }
    }

    pub fn unknowable(message: impl Into<String>) -> Problem {
        Problem { rule: None, message: message.into() }
    }

    pub fn unreadable(text: &str, why: &str) -> Problem {
        if text.is_empty() {
            return Problem::flaw(rules::UNREADABLE_SCRIPT, format!("this cannot be read: {why}"));
        }
        Problem::flaw(rules::UNREADABLE_SCRIPT, format!("\"{}\" cannot be read: {why}", excerpt(text)))
    }
}

/// The start of a text, on one line.
pub fn excerpt(text: &str) -> String {
    const LENGTH: usize = 60;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= LENGTH { line } else { line.chars().take(LENGTH).chain(['…']).collect() }
}

impl Lowering<'_> {
    pub fn report(&mut self, scope: &Scope, problem: &Problem) {
        if let Some(rule) = problem.rule {
            self.diagnose(rule, scope.element, format!("{}.", problem.message.trim_end_matches('.')));
        }
    }

    /// Reports the problem, and leaves unknown what the code could have written.
    pub fn give_up(&mut self, scope: &Scope, problem: Problem, affects: Option<Vec<VarId>>) -> Block {
        self.report(scope, &problem);
        self.unknown(scope.part, scope.element, problem.message, affects)
    }
}
