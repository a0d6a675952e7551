//! Guards, durations, and the decisions that the environment makes for guards in prose.

use rustc_hash::FxHashMap;
use statewalk_ir::{self as ir, BinaryOp, Block, Expr, Stmt, Storage, UnaryOp, VarId};
use statewalk_model::{self as model, InstanceId, Source};

use super::{Mode, Problem, Scope, excerpt};
use crate::builder::{is, less, range, set, when};
use crate::context::Lowering;
use crate::values::{Ty, Value};
use crate::{Meaning, rules};

const UNDECIDED: i64 = 0;
const HOLDS: i64 = 1;
const FAILS: i64 = 2;
const MICROS_PER_MILLISECOND: i64 = 1000;

/// A guard is decided once for each selection, so `[ok()]` and `[!ok()]` side by side agree.
#[derive(Default)]
pub struct Decisions {
    pub texts: Vec<String>,
    made: FxHashMap<(InstanceId, String), (VarId, Block)>,
}

/// A condition, and the code that must run before it is read.
#[derive(Clone, Debug)]
pub struct Test {
    pub prelude: Block,
    pub holds: Expr,
}

impl Test {
    pub fn plain(holds: Expr) -> Test {
        Test { prelude: Block::new(), holds }
    }

    /// Whether it can be read where no code can run and nothing may fault.
    pub fn is_plain(&self) -> bool {
        let mut divides = false;
        self.holds.walk(&mut |expr| {
            if let Expr::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) = expr {
                divides |=
                    !matches!(**divisor, Expr::Const(_)) || [Expr::int(0), Expr::real(0.0)].contains(divisor);
            }
        });
        self.prelude.is_empty() && !divides
    }
}

impl Lowering<'_> {
    pub fn guard(&mut self, scope: &mut Scope, guard: &Source<model::Expr>) -> Test {
        let holds = match &guard.parsed {
            Ok(tree) => self.condition(scope, tree),
            // Gamma stores trees, so what could not be read there is no prose.
            Err(why) if guard.text.is_empty() => Err(Problem::unknowable(why)),
            Err(_) => Ok(self.decision(scope, excerpt(&guard.text))),
        };
        let holds = holds.unwrap_or_else(|problem| {
            let unknown = self.give_up(scope, problem, None);
            scope.prelude.extend(unknown);
            Expr::TRUE
        });
        Test { prelude: scope.take_prelude(), holds }
    }

    /// In a guard, a condition on what the model does not define is the environment's to decide.
    pub(super) fn leave_to_environment(
        &mut self,
        scope: &mut Scope,
        tree: &model::Expr,
        problem: Problem,
    ) -> Result<Expr, Problem> {
        if scope.mode != Mode::Guard
            || !matches!(problem.rule, Some(rules::UNKNOWN_NAME | rules::UNKNOWN_FUNCTION))
        {
            return Err(problem);
        }
        // A lone word or call is prose. Inside a comparison, an unknown name is more likely a slip.
        if matches!(tree, statewalk_syntax::Expr::Binary(..)) {
            self.report(scope, &problem);
        }
        Ok(self.decision(scope, self.show(tree)))
    }

    pub fn decision(&mut self, scope: &mut Scope, text: String) -> Expr {
        let message = format!("The environment decides [{text}] each time.");
        self.diagnose(rules::ENVIRONMENT_DECIDES_GUARD, scope.element, message);
        let key = (scope.part, text.clone());
        if !self.decisions.made.contains_key(&key) {
            let made = self.out.var(format!("[{text}]"), range(FAILS as usize), Storage::Temporary);
            let part = self.lifeline(scope.part);
            let branches = [(true, HOLDS), (false, FAILS)].map(|(holds, code)| {
                (
                    Expr::TRUE,
                    vec![
                        set(made, code),
                        self.out.note(Meaning::Decision { part, guard: text.clone(), holds }),
                    ],
                )
            });
            let decide = when(is(made, UNDECIDED), self.out.choose(branches.into()));
            let decide = self.out.shared(format!("decide [{text}]"), decide);
            self.decisions.made.insert(key.clone(), (made, decide));
            if !self.decisions.texts.contains(&text) {
                self.decisions.texts.push(text);
            }
        }
        let (made, decide) = &self.decisions.made[&key];
        scope.prelude.extend(decide.iter().cloned());
        is(*made, HOLDS)
    }

    /// The code, with the environment deciding its guards anew.
    pub fn afresh(&mut self, code: Block) -> Block {
        if self.decisions.made.is_empty() {
            return code;
        }
        let writes = self.out.footprint(&code).writes;
        let mut made: Vec<VarId> =
            self.decisions.made.values().map(|(var, _)| *var).filter(|var| writes.contains(var)).collect();
        made.sort();
        made.into_iter().map(|var| set(var, UNDECIDED)).chain(code).collect()
    }

    /// A test that is made only if `first` holds, and holds only then.
    pub fn test_after(&mut self, first: Expr, test: Test) -> Test {
        if test.prelude.is_empty() {
            return Test::plain(Expr::all([first, test.holds]));
        }
        let result = self.out.flag("enabled", Storage::Temporary);
        let body = [test.prelude, vec![Stmt::Assign(result, test.holds)]].concat();
        Test { prelude: [vec![set(result, 0)], when(first, body)].concat(), holds: result.into() }
    }

    /// A duration in microseconds.
    pub fn duration(
        &mut self,
        scope: &mut Scope,
        duration: &Source<model::Duration>,
    ) -> Result<Expr, Problem> {
        let unreadable = |why: &str| {
            let message = format!("the duration \"{}\" cannot be read: {why}", excerpt(&duration.text));
            Problem::flaw(rules::UNREADABLE_DURATION, message)
        };
        let parsed = duration.parsed.as_ref().map_err(|why| unreadable(why))?;
        let unit = parsed.unit_micros.or(self.model.time_unit_micros).unwrap_or(MICROS_PER_MILLISECOND);
        let amount = self.value(scope, &parsed.amount);
        amount
            .and_then(|amount| self.microseconds(amount, unit))
            .map_err(|problem| unreadable(&problem.message))
    }

    pub fn microseconds(&mut self, amount: Value, unit: i64) -> Result<Expr, Problem> {
        let (amount, scale, ty) = self.numbers(amount, Value::Scalar(Expr::int(unit), Ty::Int))?;
        self.learn_granule(unit);
        let constant = match amount {
            Expr::Const(ir::Value::Int(amount)) => Some(amount as f64),
            Expr::Const(ir::Value::Real(amount)) => Some(amount),
            _ => None,
        };
        if let Some(amount) = constant {
            let micros = (amount * unit as f64).round();
            if !(0.0..=ir::MAX_INTEGER as f64).contains(&micros) || (micros == 0.0 && amount != 0.0) {
                return Err(Problem::unknowable("it is not between a microsecond and 285 years"));
            }
            self.learn_granule(micros as i64);
            return Ok(Expr::int(micros as i64));
        }
        self.out.map.has_arithmetic = true;
        let mut micros = Expr::binary(BinaryOp::Mul, amount, scale);
        if ty == Ty::Real {
            micros = Expr::unary(UnaryOp::Floor, Expr::binary(BinaryOp::Add, micros, Expr::real(0.5)));
        }
        Ok(Expr::conditional(less(micros.clone(), Expr::int(0)), Expr::int(0), micros))
    }

    fn learn_granule(&mut self, micros: i64) {
        let (mut larger, mut smaller) = (micros, self.facts.granule);
        while smaller != 0 {
            (larger, smaller) = (smaller, larger % smaller);
        }
        self.facts.news |= larger != self.facts.granule;
        self.facts.granule = larger;
    }
}
