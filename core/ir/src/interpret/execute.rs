//! Runs a body along each of its paths in turn.

use rustc_hash::FxHashMap;

use super::{Cell, Interpreter, Path, State, SteppedOver, word};
use crate::{ChoiceId, ClockId, Decision, NoteId, Stmt, Stop, Storage, Value, VarId};

/// The paths through a body, first branches and lowest values first. Each is run from the beginning.
#[derive(Clone, Debug)]
pub struct Paths<'a> {
    interpreter: Interpreter<'a>,
    from: State,
    body: &'a [Stmt],
    /// For each free choice on the next path, which of its options to take. `None` after the last path.
    plan: Option<Vec<u64>>,
    /// Choices that are not free, with what they take each time that they are met.
    given: FxHashMap<ChoiceId, Vec<i64>>,
    stepped_over: Option<&'a SteppedOver>,
}

impl<'a> Paths<'a> {
    pub(super) fn new(interpreter: Interpreter<'a>, from: State, body: &'a [Stmt]) -> Self {
        Paths {
            interpreter,
            from,
            body,
            plan: Some(Vec::new()),
            given: FxHashMap::default(),
            stepped_over: None,
        }
    }

    /// Takes these decisions wherever they are possible, so check [`Path::decisions`] against them.
    pub fn following(mut self, decisions: &[Decision], stepped_over: &'a SteppedOver) -> Self {
        for decision in decisions {
            self.given.entry(decision.choice).or_default().push(decision.taken);
        }
        self.stepped_over = Some(stepped_over);
        self
    }
}

impl Iterator for Paths<'_> {
    type Item = Path;

    fn next(&mut self) -> Option<Path> {
        let plan = self.plan.take()?;
        let mut walk = Walk {
            paths: self,
            plan: &plan,
            state: self.from.clone(),
            free: Vec::new(),
            times_met: FxHashMap::default(),
            decisions: Vec::new(),
            notes: Vec::new(),
            restarted: Vec::new(),
        };
        let ended = walk.block(self.body);
        let Walk { mut state, free, decisions, notes, restarted, .. } = walk;
        for (id, var) in self.interpreter.system.vars.iter() {
            if var.storage == Storage::Temporary {
                *state.cell_mut(id) = Cell::Scalar(word(var.initial));
            }
        }
        self.plan = free.iter().rposition(|(taken, count)| taken + 1 < *count).map(|last| {
            let mut plan: Vec<u64> = free[..=last].iter().map(|(taken, _)| *taken).collect();
            plan[last] += 1;
            plan
        });
        Some(Path { decisions, notes, restarted, result: ended.map(|()| state) })
    }
}

struct Walk<'a> {
    paths: &'a Paths<'a>,
    plan: &'a [u64],
    state: State,
    /// The option taken at each free choice so far, and how many there were.
    free: Vec<(u64, u64)>,
    times_met: FxHashMap<ChoiceId, usize>,
    decisions: Vec<Decision>,
    notes: Vec<(NoteId, Vec<Value>)>,
    restarted: Vec<ClockId>,
}

impl Walk<'_> {
    fn block(&mut self, block: &[Stmt]) -> Result<(), Stop> {
        block.iter().try_for_each(|stmt| self.statement(stmt))
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<(), Stop> {
        let interpreter = self.paths.interpreter;
        match stmt {
            Stmt::Assign(var, value) => {
                *self.state.cell_mut(*var) = Cell::Scalar(word(interpreter.evaluate(&self.state, value)?));
            }
            Stmt::Push(queue, value) => self.push(*queue, interpreter.evaluate(&self.state, value)?)?,
            Stmt::Remove(queue, index) => {
                let index = usize::try_from(interpreter.whole(&self.state, index)?).unwrap_or(usize::MAX);
                if let Cell::Queue(items) = self.state.cell_mut(*queue)
                    && index < items.len()
                {
                    items.remove(index);
                }
            }
            Stmt::If(condition, then, otherwise) => {
                self.block(if interpreter.test(&self.state, condition)? { then } else { otherwise })?;
            }
            Stmt::Switch(subject, cases) => {
                let subject = interpreter.whole(&self.state, subject)?;
                if let Some((_, body)) = cases.iter().find(|(value, _)| *value == subject) {
                    self.block(body)?;
                }
            }
            Stmt::While { condition, body, limit, exceeded } => {
                let mut rounds = 0;
                while interpreter.test(&self.state, condition)? {
                    if rounds == *limit {
                        return Err(Stop::Unknown(*exceeded));
                    }
                    rounds += 1;
                    self.block(body)?;
                }
            }
            Stmt::Choose(choice, branches) => {
                let mut open = Vec::new();
                for (index, (guard, _)) in branches.iter().enumerate() {
                    if interpreter.test(&self.state, guard)? {
                        open.push(index as i64);
                    }
                }
                if !open.is_empty() {
                    let possible = |taken| open.contains(&taken);
                    let taken = self.decide(*choice, open.len() as u64, |nth| open[nth as usize], possible);
                    self.block(&branches[taken as usize].1)?;
                }
            }
            Stmt::Pick { choice, var, min, max } => {
                let possible = |taken| (*min..=*max).contains(&taken);
                let taken = self.decide(*choice, max.abs_diff(*min) + 1, |nth| min + nth as i64, possible);
                *self.state.cell_mut(*var) = Cell::Scalar(taken);
            }
            Stmt::Call(procedure) => self.block(&interpreter.system.procedures[*procedure].body)?,
            Stmt::Restart(clock) => self.restarted.push(*clock),
            Stmt::Note(note, values) => {
                let value = |expr| interpreter.evaluate(&self.state, expr).unwrap_or(Value::Int(0));
                self.notes.push((*note, values.iter().map(value).collect()));
            }
            Stmt::Fault(note) => return Err(Stop::Fault(*note)),
            Stmt::Unknown { note, .. } => {
                if !self.paths.stepped_over.is_some_and(|over| over.unknowns.contains(note)) {
                    return Err(Stop::Unknown(*note));
                }
                self.notes.push((*note, Vec::new()));
            }
        }
        Ok(())
    }

    fn push(&mut self, queue: VarId, value: Value) -> Result<(), Stop> {
        let storage = self.paths.interpreter.system.vars[queue].storage;
        if let (Cell::Queue(items), Storage::Queue { limit }) = (self.state.cell_mut(queue), storage) {
            let unlimited = self.paths.stepped_over.is_some_and(|over| over.vars.contains(&queue));
            if items.len() >= limit as usize && !unlimited {
                return Err(Stop::QueueFull(queue));
            }
            items.push(word(value));
        }
        Ok(())
    }

    fn decide(
        &mut self,
        choice: ChoiceId,
        count: u64,
        option: impl Fn(u64) -> i64,
        possible: impl Fn(i64) -> bool,
    ) -> i64 {
        let given = self.paths.given.get(&choice).and_then(|given| {
            let times_met = self.times_met.entry(choice).or_default();
            *times_met += 1;
            given.get(*times_met - 1).copied().filter(|taken| possible(*taken))
        });
        let taken = given.unwrap_or_else(|| {
            let nth = self.plan.get(self.free.len()).copied().unwrap_or(0);
            self.free.push((nth, count));
            option(nth)
        });
        self.decisions.push(Decision { choice, taken });
        taken
    }
}
