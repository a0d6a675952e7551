//! Following single runs with the plain interpreter.

pub mod follow;
mod interactive;
pub mod script;

use std::rc::Rc;

pub use interactive::Simulator;
use statewalk_ir::{
    Clocks, Decision, Interpreter, Move, Observed, Path, Paths, Replayed, Run, StepId, SteppedOver, reduce,
};

use crate::inquiry::Evidence;
use crate::subject::Subject;

/// A place in a run, with the way there. Runs that begin alike share their points.
pub struct Point {
    before: Option<Rc<Point>>,
    made: Made,
    /// The last step, whose state this is.
    pub step: Rc<Replayed>,
    pub clocks: Clocks,
    /// Microseconds.
    pub time: i64,
    /// How many steps lead here, the start included.
    pub steps: usize,
}

enum Made {
    Start(Vec<Decision>),
    Move(Move),
}

impl Point {
    pub fn has_stopped(&self) -> bool {
        self.step.stop.is_some()
    }

    /// This point, then those before it.
    pub fn history(self: &Rc<Point>) -> impl Iterator<Item = &Rc<Point>> {
        std::iter::successors(Some(self), |point| point.before.as_ref())
    }

    pub fn is_after_delay(&self) -> bool {
        matches!(self.made, Made::Move(Move::Delay(_)))
    }

    pub fn before(&self) -> Option<&Rc<Point>> {
        self.before.as_ref()
    }
}

/// Unlinks one point at a time, since a long run would overflow the stack.
impl Drop for Point {
    fn drop(&mut self) {
        let mut before = self.before.take();
        while let Some(mut point) = before.and_then(Rc::into_inner) {
            before = point.before.take();
        }
    }
}

/// A system to walk through. Code with an unknown effect is passed if no step depends on it.
pub struct Walk {
    pub subject: Rc<Subject>,
    stepped_over: Rc<SteppedOver>,
}

impl Walk {
    pub fn new(subject: impl Into<Rc<Subject>>) -> Walk {
        let subject = subject.into();
        let stepped_over = Rc::new(reduce(&subject.lowered.system, &Observed::default(), false).stepped_over);
        Walk { subject, stepped_over }
    }

    pub fn stepped_over(&self) -> &SteppedOver {
        &self.stepped_over
    }

    pub fn interpreter(&self) -> Interpreter<'_> {
        Interpreter::new(&self.subject.lowered.system)
    }

    pub fn starts(&self) -> impl Iterator<Item = Rc<Point>> + '_ {
        self.passing(self.interpreter().start()).map(|path| self.point(None, None, path))
    }

    /// Every way through a step that is enabled at the point.
    pub fn through<'a>(&'a self, point: &'a Rc<Point>, step: StepId) -> impl Iterator<Item = Rc<Point>> + 'a {
        self.passing(self.interpreter().step(&point.step.state, step))
            .map(move |path| self.point(Some(point), Some(step), path))
    }

    fn passing<'a>(&'a self, paths: Paths<'a>) -> Paths<'a> {
        paths.following(&[], &self.stepped_over)
    }

    fn point(&self, before: Option<&Rc<Point>>, step: Option<StepId>, path: Path) -> Rc<Point> {
        let mut clocks =
            before.map_or_else(|| Clocks::zero(&self.subject.lowered.system), |before| before.clocks.clone());
        clocks.restart(&path.restarted);
        let (time, steps) = before.map_or((0, 1), |before| (before.time, before.steps + 1));
        let stop = path.result.as_ref().err().copied();
        let state = path.result.unwrap_or_else(|_| {
            before.map_or_else(|| self.interpreter().blank(), |before| before.step.state.clone())
        });
        let made = match step {
            Some(step) => Made::Move(Move::Step(step, path.decisions)),
            None => Made::Start(path.decisions),
        };
        Rc::new(Point {
            before: before.cloned(),
            made,
            step: Rc::new(Replayed { time, step, notes: path.notes, state, stop }),
            clocks,
            time,
            steps,
        })
    }

    pub fn enabled(&self, point: &Point) -> Vec<StepId> {
        if point.has_stopped() {
            Vec::new()
        } else {
            self.interpreter().enabled(&point.step.state, &point.clocks)
        }
    }

    /// How long time may pass; `None` is for ever.
    pub fn longest_delay(&self, point: &Point) -> Option<i64> {
        if point.has_stopped() {
            Some(0)
        } else {
            self.interpreter().longest_delay(&point.step.state, &point.clocks)
        }
    }

    /// How long until a step that waits for time may be taken.
    pub fn next_event(&self, point: &Point) -> Option<i64> {
        let steps = self.subject.lowered.system.steps.iter();
        let waits = steps
            .filter_map(|(step, _)| self.interpreter().enabled_after(&point.step.state, &point.clocks, step));
        waits.filter(|&wait| wait > 0).min()
    }

    /// `None` if time cannot pass that long.
    pub fn after(&self, point: &Rc<Point>, micros: i64) -> Option<Rc<Point>> {
        if micros == 0 {
            return Some(Rc::clone(point));
        }
        let time = point
            .time
            .checked_add(micros)
            .filter(|_| (1..=self.longest_delay(point).unwrap_or(i64::MAX)).contains(&micros))?;
        let mut clocks = point.clocks.clone();
        clocks.advance(micros);
        let (before, step) = (Some(Rc::clone(point)), Rc::clone(&point.step));
        Some(Rc::new(Point {
            before,
            made: Made::Move(Move::Delay(micros)),
            step,
            clocks,
            time,
            steps: point.steps,
        }))
    }

    pub fn evidence(&self, end: Option<&Rc<Point>>) -> Evidence {
        let (mut run, mut steps) = (Run::default(), Vec::new());
        for point in end.into_iter().flat_map(Point::history).collect::<Vec<_>>().into_iter().rev() {
            match &point.made {
                Made::Start(decisions) => run.start = decisions.clone(),
                Made::Move(made) => run.moves.push(made.clone()),
            }
            steps.extend((!point.is_after_delay()).then(|| Replayed::clone(&point.step)));
        }
        Evidence { run, steps, stepped_over: Rc::clone(&self.stepped_over), shortest: false }
    }

    /// With no end, it has no steps.
    pub fn trace(&self, end: Option<&Rc<Point>>) -> statewalk_report::Trace {
        crate::trace::of(&self.subject, &self.evidence(end), Vec::new())
    }
}
