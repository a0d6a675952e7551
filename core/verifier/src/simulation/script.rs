//! One run, driven by a list of inputs. Where the model leaves a choice, the first way is taken.

use std::rc::Rc;

use statewalk_ir::{NoteId, Owner};
use statewalk_lower::{ENVIRONMENT, Meaning};
use statewalk_report::{Semantics, Trace, TraceEvent};

use super::{Point, Walk};
use crate::subject::micros;
use crate::{Refusal, trace};

const MOST_STEPS: usize = 100_000;
/// The parts must come to rest within this many steps of an input or a timer.
const MOST_STEPS_AT_ONCE: usize = 10_000;
const MOST_PATHS: usize = 100_000;

enum Command {
    Send {
        signal: String,
        arguments: Option<Vec<String>>,
    },
    Wait(i64),
    /// Lockstep cycles with no input.
    Idle(usize),
    Decide {
        guard: String,
        holds: bool,
    },
}

/// Each command with its line number.
pub struct Script(Vec<(usize, Command)>);

impl Script {
    pub fn parse(text: &str) -> Result<Script, Refusal> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let commands = lines
            .filter(|(_, line)| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//"))
            .map(|(number, line)| {
                command(line)
                    .map(|command| (number, command))
                    .map_err(|why| Refusal::because(format!("line {number} of the inputs: {why}")))
            });
        commands.collect::<Result<_, _>>().map(Script)
    }

    /// The numbers given as arguments, which the inputs must be able to carry.
    pub fn numbers(&self) -> Vec<f64> {
        let arguments = self.0.iter().filter_map(|(_, command)| {
            if let Command::Send { arguments, .. } = command { arguments.as_ref() } else { None }
        });
        let mut numbers: Vec<f64> = arguments
            .flatten()
            .filter_map(|argument| argument.parse().ok())
            .filter(|number: &f64| number.is_finite())
            .collect();
        numbers.sort_by(f64::total_cmp);
        numbers.dedup();
        numbers
    }
}

fn command(line: &str) -> Result<Command, String> {
    if let Some((_, length)) = line.split_once(char::is_whitespace).filter(|(word, rest)| {
        word.eq_ignore_ascii_case("wait") && rest.trim().starts_with(|first: char| first.is_ascii_digit())
    }) {
        let cycles = length
            .trim()
            .trim_end_matches("cycles")
            .trim_end_matches("cycle")
            .trim()
            .parse()
            .ok()
            .map(Command::Idle);
        return cycles
            .or(micros(length).map(Command::Wait))
            .ok_or(format!("\"{length}\" is not a length of time such as 2 s"));
    }
    if let Some((guard, holds)) = line
        .rsplit_once('=')
        .and_then(|(guard, value)| Some((guard, value.trim().to_lowercase().parse().ok()?)))
    {
        return Ok(Command::Decide { guard: guard_key(guard), holds });
    }
    Ok(match line.strip_suffix(')').and_then(|call| call.split_once('(')) {
        Some((signal, list)) => {
            let arguments = list
                .split(',')
                .map(|each| each.trim().trim_matches(['"', '\'']).to_owned())
                .filter(|each| !each.is_empty());
            Command::Send {
                signal: signal.trim().to_owned(),
                arguments: Some(arguments.collect()).filter(|all: &Vec<String>| !all.is_empty()),
            }
        }
        None => Command::Send { signal: line.to_owned(), arguments: None },
    })
}

/// `Ready`, `ready()` and `ready(e)` are one guard.
fn guard_key(guard: &str) -> String {
    let guard = guard.trim();
    let called = guard
        .split_once('(')
        .filter(|(name, _)| guard.ends_with(')') && !name.is_empty() && !name.contains(' '));
    called.map_or(guard, |(name, _)| name).to_lowercase()
}

struct Driver<'a> {
    walk: &'a Walk,
    /// The guards that hold. All others do not.
    holding: Vec<String>,
    at: Rc<Point>,
}

pub fn run(walk: &Walk, script: &Script) -> Result<Trace, Refusal> {
    let obey = |driver: &mut Driver, commands: &[(usize, Command)]| {
        commands.iter().try_for_each(|(line, command)| {
            driver.obey(command).map_err(|why| Refusal::because(format!("line {line} of the inputs: {why}")))
        })
    };
    // Guards that are set first are set for the start as well.
    let early = script.0.iter().take_while(|(_, command)| matches!(command, Command::Decide { .. })).count();
    let mut driver =
        Driver { walk, holding: Vec::new(), at: walk.starts().next().expect("a start has a path") };
    obey(&mut driver, &script.0[..early])?;
    driver
        .go(driver.first(walk.starts(), &|_| true))
        .and_then(|()| driver.settle())
        .map_err(Refusal::because)?;
    obey(&mut driver, &script.0[early..])?;
    Ok(walk.trace(Some(&driver.at)))
}

impl Driver<'_> {
    fn obey(&mut self, command: &Command) -> Result<(), String> {
        let (semantics, map) = (self.walk.subject.semantics, &self.walk.subject.lowered.map);
        match command {
            Command::Decide { guard, holds } => {
                if !map.decisions.iter().any(|known| guard_key(known) == *guard) {
                    return Err(format!(
                        "{guard} is not a guard that the environment decides; those are: {}",
                        map.decisions.join(", ")
                    ));
                }
                self.holding.retain(|other| other != guard);
                self.holding.extend(holds.then(|| guard.clone()));
                Ok(())
            }
            _ if self.at.has_stopped() => Ok(()),
            Command::Send { signal, arguments } => self.send(signal, arguments.as_deref()),
            Command::Idle(_) if semantics == Semantics::Uml => {
                Err("the time to wait needs a unit, as in 2 s".to_owned())
            }
            Command::Idle(cycles) => (0..*cycles.min(&MOST_STEPS)).try_for_each(|_| self.input(&[], None)),
            Command::Wait(micros) => match (semantics, map.cycle_micros) {
                (Semantics::Uml, _) => self.wait(*micros),
                (Semantics::Lockstep, Some(period)) => {
                    self.obey(&Command::Idle(usize::try_from(micros / period).unwrap_or(usize::MAX)))
                }
                (Semantics::Lockstep, None) => {
                    Err("cycles take no time in this model: wait a number of cycles".to_owned())
                }
            },
        }
    }

    /// A signal that several parts wait for is sent to each in turn.
    fn send(&mut self, signal: &str, arguments: Option<&[String]>) -> Result<(), String> {
        let inputs = &self.walk.subject.lowered.map.inputs;
        let named = |is_same: fn(&str, &str) -> bool| {
            inputs
                .iter()
                .filter(|input| is_same(&input.name, signal) || is_same(&input.signal, signal))
                .collect::<Vec<_>>()
        };
        let found = [named(|left, right| left == right), named(str::eq_ignore_ascii_case)]
            .into_iter()
            .find(|found| !found.is_empty());
        let names = || inputs.iter().map(|input| input.name.as_str()).collect::<Vec<_>>().join(", ");
        let found = found.ok_or_else(|| format!("{signal} is not an input; the inputs are: {}", names()))?;
        found.into_iter().try_for_each(|input| self.input(&input.notes, arguments))
    }

    /// Takes the step that sends exactly this input, or with no notes the cycle that sends none.
    fn input(&mut self, notes: &[NoteId], arguments: Option<&[String]>) -> Result<(), String> {
        let subject = &self.walk.subject;
        let sends_it = |point: &Point| {
            let is_input = |(note, _): &&(_, _)| {
                matches!(subject.lowered.map.meaning(*note), Meaning::Send { from: ENVIRONMENT, .. })
            };
            let sent: Vec<_> = point.step.notes.iter().filter(is_input).collect();
            let has_arguments = |(note, values): &&(_, Vec<_>)| match (
                trace::event(subject, subject.lowered.map.meaning(*note), values),
                arguments,
            ) {
                (Some(TraceEvent::Send { arguments: actual, .. }), Some(wanted)) => {
                    let is_same = |(actual, wanted): (String, &String)| {
                        actual == *wanted
                            || wanted.parse::<f64>().is_ok_and(|number| actual.parse() == Ok(number))
                    };
                    actual.len() == wanted.len()
                        && actual.iter().map(ToString::to_string).zip(wanted).all(is_same)
                }
                _ => true,
            };
            sent.len() == notes.len()
                && sent.iter().all(|sent| notes.contains(&sent.0) && has_arguments(sent))
        };
        let Some(step) = self.walk.enabled(&self.at).into_iter().find(|&step| !self.is_own(step)) else {
            return Ok(());
        };
        let next = self.first(self.walk.through(&self.at, step), &sends_it);
        self.go(Some(next.ok_or("the environment cannot send that here, or not with those arguments")?))?;
        self.settle()
    }

    fn wait(&mut self, mut micros: i64) -> Result<(), String> {
        while micros > 0 && !self.at.has_stopped() {
            let delay = self.walk.next_event(&self.at).map_or(micros, |next| next.min(micros));
            self.go(self.walk.after(&self.at, delay))?;
            micros -= delay;
            self.settle()?;
        }
        Ok(())
    }

    /// Whether the parts take the step without being told.
    fn is_own(&self, step: statewalk_ir::StepId) -> bool {
        let subject = &self.walk.subject;
        subject.semantics == Semantics::Uml && subject.lowered.system.steps[step].owner != Owner::Environment
    }

    /// Lets the parts run until they are at rest. An action takes its shortest time.
    fn settle(&mut self) -> Result<(), String> {
        for _ in 0..MOST_STEPS_AT_ONCE {
            let Some(step) = self.walk.enabled(&self.at).into_iter().find(|&step| self.is_own(step)) else {
                return Ok(());
            };
            self.go(self.first(self.walk.through(&self.at, step), &|_| true))?;
        }
        Err(format!("the system is not at rest after {MOST_STEPS_AT_ONCE} steps, in which no time passed"))
    }

    fn first(
        &self,
        ways: impl Iterator<Item = Rc<Point>>,
        is_wanted: &dyn Fn(&Point) -> bool,
    ) -> Option<Rc<Point>> {
        let obeys_guards = |point: &Point| {
            point.step.notes.iter().all(|(note, _)| match self.walk.subject.lowered.map.meaning(*note) {
                Meaning::Decision { guard, holds, .. } => self.holding.contains(&guard_key(guard)) == *holds,
                _ => true,
            })
        };
        ways.take(MOST_PATHS).find(|point| obeys_guards(point) && is_wanted(point))
    }

    fn go(&mut self, next: Option<Rc<Point>>) -> Result<(), String> {
        self.at = next.ok_or("the run cannot go on with these guards")?;
        (self.at.steps < MOST_STEPS)
            .then_some(())
            .ok_or(format!("a simulation may take at most {MOST_STEPS} steps"))
    }
}
