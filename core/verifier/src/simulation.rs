//! One run, driven by a list of inputs. Where the model leaves a choice, the first way is taken.

use std::rc::Rc;

use statewalk_ir::{
    Clocks, Interpreter, Move, Observed, Owner, Path, Paths, Run, State, StepId, SteppedOver, reduce, replay,
};
use statewalk_lower::{ENVIRONMENT, Meaning};
use statewalk_report::{Semantics, Trace, TraceEvent};

use crate::inquiry::Evidence;
use crate::subject::{Subject, micros};
use crate::{Refusal, trace};

const MOST_STEPS: usize = 200_000;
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
        let commands =
            lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).map(|(number, line)| {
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

struct Simulation<'a> {
    subject: &'a Subject,
    interpreter: Interpreter<'a>,
    stepped_over: &'a SteppedOver,
    /// The guards that hold. All others do not.
    holding: Vec<String>,
    state: State,
    clocks: Clocks,
    run: Run,
    has_stopped: bool,
}

pub fn run(subject: &Subject, script: &Script) -> Result<Trace, Refusal> {
    let system = &subject.lowered.system;
    let stepped_over = Rc::new(reduce(system, &Observed::default(), false).stepped_over);
    let interpreter = Interpreter::new(system);
    let (state, clocks) = (interpreter.blank(), Clocks::zero(system));
    let mut simulation = Simulation {
        subject,
        interpreter,
        stepped_over: &stepped_over,
        holding: Vec::new(),
        state,
        clocks,
        run: Run::default(),
        has_stopped: false,
    };
    // Guards that are set first are set for the start as well.
    let early = script.0.iter().take_while(|(_, command)| matches!(command, Command::Decide { .. })).count();
    let obey = |simulation: &mut Simulation, commands: &[(usize, Command)]| {
        commands.iter().try_for_each(|(line, command)| {
            simulation
                .obey(command)
                .map_err(|why| Refusal::because(format!("line {line} of the inputs: {why}")))
        })
    };
    obey(&mut simulation, &script.0[..early])?;
    simulation.start().map_err(Refusal::because)?;
    obey(&mut simulation, &script.0[early..])?;
    let run = simulation.run;
    let steps = replay(system, &run, &stepped_over).map_err(Refusal::because)?;
    Ok(trace::of(
        subject,
        &Evidence { run, steps, stepped_over: Rc::clone(&stepped_over), shortest: false },
        Vec::new(),
    ))
}

impl<'a> Simulation<'a> {
    fn start(&mut self) -> Result<(), String> {
        let path = self
            .first_path(self.interpreter.start(), &|_| true)
            .ok_or("the system has no start with these guards")?;
        self.run.start = self.follow(path);
        self.settle()
    }

    fn obey(&mut self, command: &Command) -> Result<(), String> {
        let map = &self.subject.lowered.map;
        match command {
            _ if self.has_stopped => Ok(()),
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
            Command::Send { signal, arguments } => self.send(signal, arguments.as_deref()),
            Command::Idle(_) if self.subject.semantics == Semantics::Uml => {
                Err("the time to wait needs a unit, as in 2 s".to_owned())
            }
            Command::Idle(cycles) => (0..*cycles).try_for_each(|_| self.input(&[], None)),
            Command::Wait(micros) => match (self.subject.semantics, map.cycle_micros) {
                (Semantics::Uml, _) => self.wait(*micros),
                (Semantics::Lockstep, Some(period)) => self.obey(&Command::Idle((micros / period) as usize)),
                (Semantics::Lockstep, None) => {
                    Err("cycles take no time in this model: wait a number of cycles".to_owned())
                }
            },
        }
    }

    /// A signal that several parts wait for is sent to each in turn.
    fn send(&mut self, signal: &str, arguments: Option<&[String]>) -> Result<(), String> {
        let inputs = &self.subject.lowered.map.inputs;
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
    fn input(&mut self, notes: &[statewalk_ir::NoteId], arguments: Option<&[String]>) -> Result<(), String> {
        if self.has_stopped {
            return Ok(());
        }
        let (subject, system) = (self.subject, &self.subject.lowered.system);
        let sends_it = |path: &Path| {
            let is_input = |(note, _): &&(_, _)| {
                matches!(subject.lowered.map.meaning(*note), Meaning::Send { from: ENVIRONMENT, .. })
            };
            let sent: Vec<_> = path.notes.iter().filter(is_input).collect();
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
        let step = system
            .steps
            .iter()
            .find(|(_, step)| step.owner == Owner::Environment || subject.semantics == Semantics::Lockstep);
        let step = step.map(|(step, _)| step).ok_or("the system takes no inputs")?;
        let path = self.first_path(self.interpreter.step(&self.state, step), &sends_it);
        self.take(step, path.ok_or("the environment cannot send that here, or not with those arguments")?)?;
        self.settle()
    }

    fn wait(&mut self, mut micros: i64) -> Result<(), String> {
        while micros > 0 && !self.has_stopped {
            let timed = self
                .own_steps()
                .filter_map(|step| self.interpreter.enabled_after(&self.state, &self.clocks, step));
            let delay = timed.fold(micros, i64::min);
            self.clocks.advance(delay);
            self.run.moves.push(Move::Delay(delay));
            micros -= delay;
            self.settle()?;
        }
        Ok(())
    }

    fn own_steps(&self) -> impl Iterator<Item = StepId> + 'a {
        let is_uml = self.subject.semantics == Semantics::Uml;
        let steps = self.subject.lowered.system.steps.iter();
        steps.filter(move |(_, step)| is_uml && step.owner != Owner::Environment).map(|(step, _)| step)
    }

    /// Lets the parts run until they are at rest. An action takes its shortest time.
    fn settle(&mut self) -> Result<(), String> {
        for _ in 0..MOST_STEPS_AT_ONCE {
            let enabled = self
                .own_steps()
                .find(|&step| self.interpreter.enabled_after(&self.state, &self.clocks, step) == Some(0));
            let Some(step) = enabled.filter(|_| !self.has_stopped) else { return Ok(()) };
            let path = self.first_path(self.interpreter.step(&self.state, step), &|_| true);
            self.take(step, path.ok_or("a step has too many ways to try")?)?;
        }
        Err(format!("the system is not at rest after {MOST_STEPS_AT_ONCE} steps, in which no time passed"))
    }

    fn first_path(&self, paths: Paths<'a>, is_wanted: &dyn Fn(&Path) -> bool) -> Option<Path> {
        let obeys_guards = |path: &Path| {
            path.notes.iter().all(|(note, _)| match self.subject.lowered.map.meaning(*note) {
                Meaning::Decision { guard, holds, .. } => self.holding.contains(&guard_key(guard)) == *holds,
                _ => true,
            })
        };
        paths
            .following(&[], self.stepped_over)
            .take(MOST_PATHS)
            .find(|path| obeys_guards(path) && is_wanted(path))
    }

    fn take(&mut self, step: StepId, path: Path) -> Result<(), String> {
        if self.run.moves.len() >= MOST_STEPS {
            return Err(format!("a simulation may take at most {MOST_STEPS} steps"));
        }
        let decisions = self.follow(path);
        self.run.moves.push(Move::Step(step, decisions));
        Ok(())
    }

    fn follow(&mut self, path: Path) -> Vec<statewalk_ir::Decision> {
        self.clocks.restart(&path.restarted);
        match path.result {
            Ok(state) => self.state = state,
            Err(_) => self.has_stopped = true,
        }
        path.decisions
    }
}
