//! The simulator: a run that the user extends a step at a time.

use std::rc::Rc;

use statewalk_ir::{MICROS_PER_SECOND, Owner};
use statewalk_report::{
    Departure, ENVIRONMENT, Semantics, SimulatorCommand, SimulatorOption, SimulatorView, Trace, TraceEvent,
};

use super::follow::{facts, follow};
use super::{Point, Walk};
use crate::{Refusal, trace};

const MOST_OPTIONS: usize = 300;
const MOST_STEPS_AT_ONCE: usize = 10_000;

pub struct Simulator {
    walk: Walk,
    /// `None` until one of several starts is chosen.
    at: Option<Rc<Point>>,
    /// Where the run stood before each command.
    earlier: Vec<Option<Rc<Point>>>,
    departure: Option<Departure>,
}

impl Simulator {
    pub(crate) fn new(walk: Walk, from: Option<&Trace>) -> Result<Simulator, Refusal> {
        let followed = from.map(|saved| follow(&walk, saved)).transpose()?;
        let (at, departure) =
            followed.map_or((None, None), |mut followed| (followed.points.pop(), followed.departure));
        let mut simulator = Simulator { walk, at, earlier: Vec::new(), departure };
        if let (None, [only]) = (&simulator.at, &simulator.next_points()[..]) {
            simulator.at = Some(Rc::clone(only));
        }
        Ok(simulator)
    }

    pub fn obey(&mut self, command: &SimulatorCommand) -> Result<(), Refusal> {
        let before = self.at.clone();
        match *command {
            SimulatorCommand::Take { option } => {
                self.at = Some(
                    self.options()
                        .into_iter()
                        .nth(option)
                        .ok_or_else(|| Refusal::because("that step is not possible now"))?
                        .1,
                );
            }
            SimulatorCommand::Wait { seconds } => {
                self.wait((seconds * MICROS_PER_SECOND as f64).round() as i64)
            }
            SimulatorCommand::Settle => {
                for _ in 0..MOST_STEPS_AT_ONCE {
                    match &self.next_points()[..] {
                        [only] if self.is_busy() => self.at = Some(Rc::clone(only)),
                        _ => break,
                    }
                }
            }
            SimulatorCommand::Rewind { steps } => {
                self.at = before
                    .iter()
                    .flat_map(Point::history)
                    .find(|point| point.steps <= steps && !point.is_after_delay())
                    .cloned();
            }
            SimulatorCommand::Undo => {
                let previous = || before.as_ref().map(|point| Rc::clone(point.before().unwrap_or(point)));
                self.at = self.earlier.pop().unwrap_or_else(previous);
                return Ok(());
            }
            SimulatorCommand::Random { steps, seed } => {
                self.wander(steps.min(MOST_STEPS_AT_ONCE), &mut fastrand::Rng::with_seed(seed))
            }
        }
        if self.at.as_ref().map(Rc::as_ptr) != before.as_ref().map(Rc::as_ptr) {
            self.earlier.push(before);
        }
        Ok(())
    }

    /// Whether the parts have something to do before time can pass.
    fn is_busy(&self) -> bool {
        self.walk.subject.semantics == Semantics::Uml
            && self.at.as_ref().is_some_and(|at| self.walk.longest_delay(at) == Some(0))
    }

    fn wait(&mut self, micros: i64) {
        let Some(at) = &self.at else { return };
        let delay = micros.clamp(0, self.walk.longest_delay(at).unwrap_or(statewalk_ir::MAX_INTEGER));
        self.at = self.walk.after(at, delay).or(self.at.take());
    }

    /// Waiting is as likely as all the steps together, or inputs would keep time from passing.
    fn wander(&mut self, steps: usize, random: &mut fastrand::Rng) {
        for _ in 0..steps {
            let next_event =
                self.at.as_ref().filter(|_| !self.is_busy()).and_then(|at| self.walk.next_event(at));
            let mut points = self.next_points();
            if let Some(delay) = next_event.filter(|_| points.is_empty() || random.bool()) {
                self.wait(delay);
                points = self.next_points();
            }
            let Some(next) = random.choice(points) else { return };
            self.at = Some(next);
        }
    }

    fn next_points(&self) -> Vec<Rc<Point>> {
        match &self.at {
            None => self.walk.starts().take(MOST_OPTIONS + 1).collect(),
            Some(at) => self
                .walk
                .enabled(at)
                .into_iter()
                .flat_map(|step| self.walk.through(at, step))
                .take(MOST_OPTIONS + 1)
                .collect(),
        }
    }

    /// Ways that lead to one state count once, and a label says as much as tells its way from the others.
    fn options(&self) -> Vec<(SimulatorOption, Rc<Point>)> {
        let subject = &self.walk.subject;
        let (system, map) = (&subject.lowered.system, &subject.lowered.map);
        let shown: Vec<_> = map.values.iter().collect();
        let mut options: Vec<(SimulatorOption, Vec<String>, Rc<Point>)> = Vec::new();
        for point in self.next_points() {
            let step =
                trace::step(subject, &shown, point.before().map(|before| &before.step.state), &point.step);
            let facts = facts(&map.lifelines, &step);
            let own = point.step.step.map(|step| &system.steps[step]);
            let action = step.events.iter().find_map(|event| match event {
                TraceEvent::Action { part, name, .. } => {
                    Some(format!("{} runs {name}", map.lifelines[*part]))
                }
                _ => None,
            });
            let has_input = matches!(step.events.first(), Some(TraceEvent::Send { from: ENVIRONMENT, .. }));
            let label = match own {
                None => Some("start".to_owned()),
                Some(_) if subject.semantics == Semantics::Lockstep && !has_input => {
                    Some("a cycle with no input".to_owned())
                }
                Some(own) => {
                    let mut headline = facts
                        .iter()
                        .enumerate()
                        .filter(|(index, fact)| *index == 0 || fact.starts_with('['))
                        .peekable();
                    let has_facts = headline.peek().is_some();
                    has_facts
                        .then(|| headline.map(|(_, fact)| fact.as_str()).collect::<Vec<_>>().join("; "))
                        .or(action)
                        .or(Some(own.name.clone()))
                }
            };
            let part = if let Some(Owner::Part(part)) = own.map(|own| own.owner) {
                part as usize
            } else {
                ENVIRONMENT
            };
            let option = SimulatorOption { label: label.unwrap_or_default(), part };
            if !options.iter().any(|(known, _, other)| {
                *known == option && other.step.state == point.step.state && other.step.stop == point.step.stop
            }) {
                options.push((option, facts, point));
            }
        }
        let labelled = options.iter().map(|(option, facts, point)| {
            let namesakes: Vec<&Vec<String>> =
                options.iter().filter(|(other, ..)| other == option).map(|(_, facts, _)| facts).collect();
            let own = facts.iter().filter(|fact| !namesakes.iter().all(|facts| facts.contains(fact))).take(3);
            let label = [option.label.clone()].into_iter().chain(own.cloned()).collect::<Vec<_>>().join("; ");
            (SimulatorOption { label, part: option.part }, Rc::clone(point))
        });
        labelled.take(MOST_OPTIONS).collect()
    }

    pub fn view(&self) -> SimulatorView {
        let longest_delay = self.at.as_ref().map_or(Some(0), |at| self.walk.longest_delay(at));
        let can_wait = longest_delay != Some(0);
        SimulatorView {
            trace: self.walk.trace(self.at.as_ref()),
            options: self.options().into_iter().map(|(option, _)| option).collect(),
            has_more_options: self.next_points().len() > MOST_OPTIONS,
            can_wait,
            next_event: self
                .at
                .as_ref()
                .filter(|_| can_wait)
                .and_then(|at| self.walk.next_event(at))
                .map(trace::seconds),
            deadline: longest_delay.filter(|_| can_wait).map(trace::seconds),
            departure: self.departure.clone(),
        }
    }
}
