//! From a property to a question, and from the answer to a verdict.

use std::rc::Rc;

use statewalk_engine::Question;
use statewalk_ir::{self as ir, Clock, Expr, Formula, Goal, Stmt, Stop, System, Wait};
use statewalk_lower::{Claim, Meaning};
use statewalk_report::{CheckResult, Request, Semantics, Trace, Verdict};

use crate::inquiry::{Answer, Doubt, Evidence};
use crate::subject::Subject;
use crate::trace;

/// The question whose witness decides the claim, and the system to ask it of.
pub fn question(
    subject: &Subject,
    claim: &Claim,
    system: &Rc<System>,
) -> Result<(Rc<System>, Question), String> {
    let atom = |condition: &Expr| Box::new(Formula::Atom(condition.clone()));
    let eventually = |inner| Formula::Until(atom(&Expr::TRUE), inner);
    let question = match claim.clone() {
        Claim::Reachable(condition) | Claim::Never(condition) => {
            Question::Reach(vec![Goal::State(condition)])
        }
        Claim::Ltl(formula) => Question::Refute(formula),
        Claim::LeadsTo { cause, effect, within: None } => {
            let in_vain =
                Formula::And(atom(&cause), Box::new(Formula::Not(Box::new(eventually(atom(&effect))))));
            Question::Refute(Formula::Not(Box::new(eventually(Box::new(in_vain)))))
        }
        Claim::LeadsTo { cause, effect, within: Some(within) } => {
            Question::MissedDeadline { cause, effect, within }
        }
        Claim::Earliest(condition) => Question::Earliest(condition),
        Claim::Latest(condition) => Question::Latest(condition),
    };
    let observers = &subject.lowered.map.observers;
    if matches!(claim, Claim::Ltl(_)) && system.at_rest.is_some() && !observers.is_empty() {
        return Ok((Rc::new(falling_quiet(system, observers)), question));
    }
    if subject.semantics == Semantics::Uml || matches!(question, Question::Reach(_) | Question::Refute(_)) {
        return Ok((Rc::clone(system), question));
    }
    let period = subject
        .lowered
        .map
        .cycle_micros
        .ok_or("nothing in the model says how long a cycle takes: set the cycle")?;
    Ok((Rc::new(paced(system, period)), question))
}

/// The system with a last, empty step before it stays as it is for ever, so that what has just
/// happened does not go on happening.
fn falling_quiet(system: &System, observers: &[ir::VarId]) -> System {
    let mut system = system.clone();
    let no_deadline =
        system.clocks.values().filter(|clock| clock.deadline.is_some()).map(|clock| !clock.running.clone());
    let has_happened = Expr::any(observers.iter().map(|&observer| observer.into()));
    let guard = Expr::all(system.at_rest.clone().into_iter().chain(no_deadline).chain([has_happened]));
    system.at_rest = system.at_rest.take().map(|at_rest| Expr::all([at_rest, !guard.clone()]));
    let body = observers.iter().map(|&observer| Stmt::Assign(observer, Expr::FALSE)).collect();
    system.steps.alloc(ir::Step {
        name: "quiet".to_owned(),
        owner: ir::Owner::Part(0),
        guard,
        wait: None,
        body,
    });
    system
}

/// The lockstep system with a clock that lets each cycle take its time.
fn paced(system: &System, period: i64) -> System {
    let mut system = System { at_rest: Some(Expr::TRUE), ..system.clone() };
    let clock = system.clocks.alloc(Clock {
        name: "cycle".to_owned(),
        running: Expr::TRUE,
        deadline: Some(Expr::int(period)),
    });
    system.start.push(Stmt::Restart(clock));
    for (_, step) in system.steps.iter_mut() {
        step.wait = Some(Wait { clock, at_least: Expr::int(period) });
        step.body.push(Stmt::Restart(clock));
    }
    system
}

pub fn unreadable(subject: &Subject, name: &str, why: &str) -> CheckResult {
    CheckResult {
        name: name.to_owned(),
        check: None,
        verdict: Verdict::Unknown,
        reason: format!("The property cannot be checked: {}.", why.trim_end_matches('.')),
        semantics: subject.semantics,
        engine: "explicit".to_owned(),
        states: 0,
        memory_bytes: 0,
        seconds: 0.0,
        value: None,
        trace: None,
        findings: Vec::new(),
        keys: Vec::new(),
    }
}

/// `1 state`, `2 states`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub subject: &'a Rc<Subject>,
    pub request: &'a Request,
}

impl Judge<'_> {
    pub fn result(&self, name: &str, verdict: Verdict, reason: String, answer: &Answer) -> CheckResult {
        let (states, memory_bytes) = (answer.statistics.states, answer.statistics.memory_bytes);
        CheckResult {
            verdict,
            reason,
            states,
            memory_bytes,
            seconds: answer.seconds,
            ..unreadable(self.subject, name, "")
        }
    }

    pub fn property(&self, index: usize, answer: &Answer) -> CheckResult {
        let (name, property) = &self.subject.properties[index];
        let property = property.as_ref().expect("only a readable property is searched");
        let witness = answer.witnesses[0].as_deref();
        let is_endless = witness.is_some_and(|evidence| evidence.run.loop_start.is_some());
        // An extreme is one only if no run was left unexplored.
        let needs_all_runs = witness.is_none()
            || (matches!(property.claim, Claim::Earliest(_) | Claim::Latest(_)) && !is_endless);
        if let Some(doubt) = answer.doubt.as_ref().filter(|_| needs_all_runs) {
            return self.unknown(name, doubt, answer);
        }
        let trace = witness.map(|evidence| trace::of_property(self.subject, evidence, property));
        let length = trace.as_ref().map(|trace| self.length(trace)).unwrap_or_default();
        let value = witness
            .filter(|_| needs_all_runs)
            .map(|evidence| trace::elapsed(self.subject, evidence.run.duration()));
        let explored = format!("all {} were explored", count(answer.statistics.states, "state"));
        let (holds, reason) = match (&property.claim, witness.is_some()) {
            (Claim::Reachable(_), true) => (true, format!("It is reached {length}.")),
            (Claim::Reachable(_) | Claim::Earliest(_) | Claim::Latest(_), false) => {
                (false, format!("No run reaches it: {explored}."))
            }
            (Claim::Never(_), true) => (false, format!("A run breaks it {length}.")),
            (Claim::Earliest(_), true) => {
                (true, format!("At the earliest after {} s.", value.unwrap_or_default()))
            }
            (Claim::Latest(_), true) if is_endless => {
                (false, "There is no latest time: a run can put it off for ever.".to_owned())
            }
            (Claim::Latest(_), true) => {
                (true, format!("At the latest after {} s.", value.unwrap_or_default()))
            }
            (Claim::LeadsTo { within: Some(_), .. }, true) => {
                (false, "A run misses the deadline.".to_owned())
            }
            (Claim::LeadsTo { .. } | Claim::Ltl(_), true) => {
                (false, "A run that goes on for ever breaks it.".to_owned())
            }
            (_, false) => (true, format!("No run breaks it: {explored}.")),
        };
        let verdict = if holds { Verdict::Holds } else { Verdict::Violated };
        CheckResult { value, trace, ..self.result(name, verdict, reason, answer) }
    }

    fn length(&self, trace: &Trace) -> String {
        match (trace.steps.len() - 1, self.subject.semantics) {
            (0, _) => "in the initial state".to_owned(),
            (cycles, Semantics::Lockstep) => format!("in {}", count(cycles, "cycle")),
            (steps, Semantics::Uml) => format!("in {}", count(steps, "step")),
        }
    }

    pub fn unknown(&self, name: &str, doubt: &Doubt, answer: &Answer) -> CheckResult {
        let states = count(answer.statistics.states, "state");
        let (reason, trace) = match doubt {
            Doubt::Open(stop, evidence) => {
                let cause = trace::describe_stop(
                    self.subject,
                    *stop,
                    evidence.steps.last().expect("a run has a start"),
                );
                (
                    format!("Not every run could be followed: {cause}."),
                    Some(trace::of(self.subject, evidence, Vec::new())),
                )
            }
            Doubt::OutOfMemory(bytes) => {
                (format!("The memory limit of {} MB was reached after {states}.", bytes >> 20), None)
            }
            Doubt::OutOfStates => {
                (format!("The built-in checks stop at {states}; set a time limit to let them go on."), None)
            }
            Doubt::OutOfTime => {
                let limit = self.request.time_limit_seconds.unwrap_or_default();
                (format!("The time limit of {limit} s was reached after {states}."), None)
            }
            Doubt::Cancelled => (format!("Cancelled after {states}."), None),
            Doubt::Failed(reason) => (format!("The search failed: {}.", reason.trim_end_matches('.')), None),
        };
        CheckResult { trace, ..self.result(name, Verdict::Unknown, reason, answer) }
    }

    /// What goes round in an endless run's loop.
    pub fn name_loop(&self, evidence: &Evidence) -> String {
        let map = &self.subject.lowered.map;
        let looping = &evidence.steps[trace::loop_start(evidence).unwrap_or(0)..];
        let notes = looping.iter().flat_map(|step| &step.notes).map(|(note, _)| map.meaning(*note));
        let transition = notes.into_iter().find_map(|meaning| match meaning {
            Meaning::Transition(index) => Some(format!(
                "{} in {}",
                map.transitions[*index].label, map.lifelines[map.transitions[*index].part]
            )),
            _ => None,
        });
        let step = looping
            .iter()
            .find_map(|step| step.step)
            .map(|step| self.subject.lowered.system.steps[step].name.clone());
        format!("the loop through {}", transition.or(step).unwrap_or_default())
    }
}

/// The limit that a full queue had.
pub fn queue_limit(stop: Stop, last: &ir::Replayed) -> usize {
    match stop {
        Stop::QueueFull(queue) if last.state.words(queue).len() > statewalk_lower::POOL_LIMIT as usize => {
            crate::inquiry::RAISED_POOL_LIMIT as usize
        }
        _ => statewalk_lower::POOL_LIMIT as usize,
    }
}
