//! What the code generator must know of a system before it emits anything, whatever the layout.

use la_arena::ArenaMap;
use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_ir::{Expr, ProcId, Ranges, Stmt, Stop, Storage, System, VarId};

use crate::{Mark, Watch};

/// A body that needs more temporaries reset than this resets only the groups that were written.
const MOST_DIRECT_RESETS: usize = 16;

pub(crate) struct Survey {
    /// Procedures that nothing calls have none.
    pub procedures: ArenaMap<ProcId, Summary>,
    /// The start, then each step.
    pub bodies: Vec<Summary>,
    pub marks: Vec<Mark>,
    pub mark_numbers: FxHashMap<Mark, usize>,
    /// Every temporary that is written, those whose writes are tracked first.
    pub temporaries: Vec<VarId>,
    pub temporary_numbers: ArenaMap<VarId, usize>,
    pub tracked: usize,
}

#[derive(Default)]
pub(crate) struct Summary {
    /// Temporaries that may be read before they are written.
    pub exposed: FxHashSet<VarId>,
    /// Temporaries that every path writes.
    assigned: FxHashSet<VarId>,
    pub chooses: bool,
}

impl Summary {
    pub fn resets_directly(&self) -> bool {
        self.exposed.len() <= MOST_DIRECT_RESETS
    }
}

impl Survey {
    pub fn new(system: &System, ranges: &Ranges, watch: &Watch) -> Survey {
        let mut survey = Survey {
            procedures: ArenaMap::default(),
            bodies: Vec::new(),
            marks: Vec::new(),
            mark_numbers: FxHashMap::default(),
            temporaries: Vec::new(),
            temporary_numbers: ArenaMap::default(),
            tracked: 0,
        };
        let arithmetic = [Stop::Overflow, Stop::DivisionByZero].map(Mark::Stop);
        let conditions =
            (0..watch.conditions.len()).flat_map(|index| [Mark::Holds(index), Mark::Undefined(index)]);
        let notes = watch.notes.iter().copied().map(Mark::Note);
        arithmetic.into_iter().chain(conditions).chain(notes).for_each(|mark| survey.add(mark));

        let bodies = || std::iter::once(&system.start).chain(system.steps.values().map(|step| &step.body));
        let mut called = FxHashSet::default();
        bodies().for_each(|body| gather_calls(body, &mut called));
        for (id, procedure) in system.procedures.iter().rev() {
            if called.contains(&id) {
                gather_calls(&procedure.body, &mut called);
            }
        }
        for (id, procedure) in system.procedures.iter().filter(|(id, _)| called.contains(id)) {
            let summary = survey.summarise(system, ranges, &procedure.body);
            survey.procedures.insert(id, summary);
        }
        survey.bodies = bodies().map(|body| survey.summarise(system, ranges, body)).collect();

        let indirect = survey.bodies.iter().filter(|body| !body.resets_directly());
        let tracked: FxHashSet<VarId> = indirect.flat_map(|body| body.exposed.iter().copied()).collect();
        let vars = system.vars.iter().map(|(var, _)| var);
        survey.temporaries = vars.filter(|var| is_live_temporary(system, ranges, *var)).collect();
        survey.temporaries.sort_by_key(|var| !tracked.contains(var));
        survey.temporary_numbers = survey.temporaries.iter().copied().zip(0..).collect();
        survey.tracked = tracked.len();
        survey
    }

    /// How many tracked temporaries share one of the 64 bits that say what was written.
    pub fn group_size(&self) -> usize {
        self.tracked.div_ceil(64).max(4)
    }

    fn add(&mut self, mark: Mark) {
        self.mark_numbers.entry(mark).or_insert_with(|| {
            self.marks.push(mark);
            self.marks.len() - 1
        });
    }

    fn summarise(&mut self, system: &System, ranges: &Ranges, body: &[Stmt]) -> Summary {
        let mut walk = Walk { system, ranges, survey: self, summary: Summary::default(), trail: Vec::new() };
        body.iter().for_each(|stmt| walk.stmt(stmt));
        walk.summary
    }
}

fn is_live_temporary(system: &System, ranges: &Ranges, var: VarId) -> bool {
    system.vars[var].storage == Storage::Temporary && ranges[var].written
}

fn gather_calls(block: &[Stmt], called: &mut FxHashSet<ProcId>) {
    for stmt in block {
        if let Stmt::Call(procedure) = stmt {
            called.insert(*procedure);
        }
        stmt.blocks().into_iter().for_each(|inner| gather_calls(inner, called));
    }
}

struct Walk<'a> {
    system: &'a System,
    ranges: &'a Ranges,
    survey: &'a mut Survey,
    summary: Summary,
    /// `summary.assigned` in the order of assignment, so that a branch can be undone.
    trail: Vec<VarId>,
}

impl Walk<'_> {
    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Assign(var, value) => {
                self.read(value);
                self.write(*var);
            }
            Stmt::Pick { var, .. } => {
                self.summary.chooses = true;
                self.write(*var);
            }
            Stmt::Push(queue, value) => {
                self.read(value);
                self.survey.add(Mark::Stop(Stop::QueueFull(*queue)));
            }
            Stmt::If(condition, then, otherwise) => {
                self.read(condition);
                let then: FxHashSet<VarId> = self.branch(then).into_iter().collect();
                let both = self.branch(otherwise).into_iter().filter(|var| then.contains(var));
                return both.for_each(|var| self.write(var));
            }
            Stmt::Remove(_, operand) | Stmt::Switch(operand, _) => self.read(operand),
            Stmt::While { condition, exceeded, .. } => {
                self.read(condition);
                self.survey.add(Mark::Stop(Stop::Unknown(*exceeded)));
            }
            Stmt::Choose(_, branches) => {
                self.summary.chooses |= branches.len() > 1;
                branches.iter().for_each(|(guard, _)| self.read(guard));
            }
            Stmt::Call(procedure) => {
                let callee = &self.survey.procedures[*procedure];
                self.summary.chooses |= callee.chooses;
                self.summary.exposed.extend(callee.exposed.difference(&self.summary.assigned));
                self.trail.extend(callee.assigned.iter().filter(|var| self.summary.assigned.insert(**var)));
            }
            Stmt::Fault(note) => self.survey.add(Mark::Stop(Stop::Fault(*note))),
            Stmt::Unknown { note, .. } => self.survey.add(Mark::Stop(Stop::Unknown(*note))),
            Stmt::Restart(_) | Stmt::Note(..) => {}
        }
        for inner in stmt.blocks() {
            self.branch(inner);
        }
    }

    /// Walks a block that may not run, and returns what it newly assigns if it does.
    fn branch(&mut self, block: &[Stmt]) -> Vec<VarId> {
        let before = self.trail.len();
        block.iter().for_each(|stmt| self.stmt(stmt));
        let mut assigned = self.trail.split_off(before);
        assigned.retain(|var| self.summary.assigned.remove(var));
        assigned
    }

    fn read(&mut self, expr: &Expr) {
        expr.for_each_var(|var| {
            if is_live_temporary(self.system, self.ranges, var) && !self.summary.assigned.contains(&var) {
                self.summary.exposed.insert(var);
            }
        });
    }

    fn write(&mut self, var: VarId) {
        if is_live_temporary(self.system, self.ranges, var) && self.summary.assigned.insert(var) {
            self.trail.push(var);
        }
    }
}
