//! A check under way: which questions are asked, in which order, and the results so far.

use std::collections::VecDeque;
use std::rc::Rc;

use statewalk_engine::{Budget, Host, Question};
use statewalk_ir::{Goal, SliceKey, System, reduce};
use statewalk_report::{CheckResult, Progress, Report, Request, Semantics};
use web_time::Instant;

use crate::inquiry::{Answer, Doubt, Inquiry, Settings, observed};
use crate::subject::Subject;
use crate::verdict::Judge;
use crate::{builtin, verdict};

const DEFAULT_MEMORY_MEGABYTES: u32 = 1024;
/// A search that has grown past this waits until those behind it have had their turn.
const STATES_OF_FIRST_TURN: u64 = 200_000;
/// Nobody asked for the built-in checks, so they stop here unless the request sets a limit of its own.
const STATES_OF_BUILT_IN_CHECKS: u64 = 20_000_000;
/// A verdict names a zero-time loop that a search of this size finds.
const STATES_OF_LOOP_SEARCH: u64 = 100_000;

/// What is done with an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Property(usize),
    BuiltIn(builtin::Part),
    Tests,
    /// Only to qualify other verdicts.
    StarvingLoop,
}

struct Job {
    inquiry: Inquiry,
    /// Each with how many of the witnesses are its own.
    purposes: Vec<(Purpose, usize)>,
    has_had_turn: bool,
}

pub struct Check {
    subject: Rc<Subject>,
    request: Request,
    pub(crate) heading: Report,
    started: Instant,
    jobs: VecDeque<Job>,
    /// By property.
    results: Vec<Option<CheckResult>>,
    built_in: builtin::BuiltIn,
    starving_loop: Option<String>,
}

impl Check {
    pub(crate) fn new(subject: Subject, request: &Request, host: Rc<dyn Host>) -> Check {
        let megabytes = request.memory_limit_megabytes.unwrap_or(DEFAULT_MEMORY_MEGABYTES);
        let budget = Budget { memory_bytes: u64::from(megabytes) << 20, states: u64::MAX };
        let settings = Settings { host, budget, slice: !request.no_reduce, digitise: request.digitise };
        let mut check = Check {
            heading: subject.report(request),
            request: request.clone(),
            started: Instant::now(),
            jobs: VecDeque::new(),
            results: vec![None; subject.properties.len()],
            built_in: builtin::BuiltIn::default(),
            starving_loop: None,
            subject: Rc::new(subject),
        };
        check.plan(&settings);
        check
    }

    fn plan(&mut self, settings: &Settings) {
        let system = Rc::new(self.subject.lowered.system.clone());
        let mut reaching = Vec::new();
        let mut others = Vec::new();
        for (index, (name, property)) in self.subject.properties.iter().enumerate() {
            let asked = property
                .as_ref()
                .map_err(String::clone)
                .and_then(|property| verdict::question(&self.subject, &property.claim, &system));
            match asked {
                Ok((_, Question::Reach(goals))) => reaching.push((Purpose::Property(index), goals)),
                Ok((system, question)) => others.push(Job::single(
                    Inquiry::new(system, question, settings.clone()),
                    Purpose::Property(index),
                )),
                Err(why) => self.results[index] = Some(verdict::unreadable(&self.subject, name, &why)),
            }
        }
        if self.request.generate_tests {
            statewalk_optional::begin();
            reaching.push((Purpose::Tests, builtin::coverage::goals(&self.subject)));
        }
        self.add_reaching(&system, reaching, settings);
        self.jobs.extend(others);

        let limited = |states| Settings { budget: Budget { states, ..settings.budget }, ..settings.clone() };
        if self.request.properties.is_empty() {
            let has_limit = self.request.time_limit_seconds.is_some();
            let settings = limited(if has_limit { u64::MAX } else { STATES_OF_BUILT_IN_CHECKS });
            let mut reaching = Vec::new();
            for (part, question) in self.built_in.questions(&self.subject) {
                match question {
                    Question::Reach(goals) => reaching.push((Purpose::BuiltIn(part), goals)),
                    other => self.jobs.push_back(Job::single(
                        Inquiry::new(Rc::clone(&system), other, settings.clone()),
                        Purpose::BuiltIn(part),
                    )),
                }
            }
            let later = self
                .jobs
                .iter()
                .position(|job| matches!(job.purposes[0].0, Purpose::BuiltIn(_)))
                .unwrap_or(self.jobs.len());
            let later = self.jobs.split_off(later);
            self.add_reaching(&system, reaching, &settings);
            self.jobs.extend(later);
        } else if self.subject.semantics == Semantics::Uml && !self.request.no_reduce {
            let inquiry = Inquiry::new(system, Question::ZeroTimeLoop, limited(STATES_OF_LOOP_SEARCH));
            self.jobs.push_back(Job::single(inquiry, Purpose::StarvingLoop));
        }
    }

    /// Goals that need the same slice share a search.
    fn add_reaching(&mut self, system: &Rc<System>, wanted: Vec<(Purpose, Vec<Goal>)>, settings: &Settings) {
        type Group = (Option<SliceKey>, Vec<Goal>, Vec<(Purpose, usize)>);
        let mut groups: Vec<Group> = Vec::new();
        let are_several = wanted.len() > 1;
        for (purpose, goals) in wanted {
            let key = are_several
                .then(|| reduce(system, &observed(&Question::Reach(goals.clone())), settings.slice).key);
            let position = groups.iter().position(|group| group.0 == key).unwrap_or_else(|| {
                groups.push((key, Vec::new(), Vec::new()));
                groups.len() - 1
            });
            groups[position].2.push((purpose, goals.len()));
            groups[position].1.extend(goals);
        }
        for (_, goals, purposes) in groups {
            let mut inquiry = Inquiry::new(Rc::clone(system), Question::Reach(goals), settings.clone());
            let mut first = 0;
            for &(purpose, count) in &purposes {
                let is_counted = matches!(
                    purpose,
                    Purpose::Tests | Purpose::BuiltIn(builtin::Part::Coverage | builtin::Part::Signals)
                );
                inquiry.counted.extend(is_counted.then_some(first..first + count));
                first += count;
            }
            self.jobs.push_back(Job { inquiry, purposes, has_had_turn: false });
        }
    }

    /// Works for a few milliseconds. Returns true once every result is in.
    pub fn advance(&mut self) -> bool {
        if self.request.time_limit_seconds.is_some_and(|limit| self.started.elapsed().as_secs_f64() >= limit)
        {
            self.abandon(Doubt::OutOfTime);
        }
        let Some(mut job) = self.jobs.pop_front() else { return true };
        if job.purposes[0].0 == Purpose::StarvingLoop && !self.may_be_starved() {
            return self.jobs.is_empty();
        }
        match job.inquiry.advance(&self.subject.lowered.map) {
            Some(answer) => self.conclude(&job.purposes, answer),
            None if !job.has_had_turn && job.inquiry.statistics().states > STATES_OF_FIRST_TURN => {
                self.jobs.push_back(Job { has_had_turn: true, ..job });
            }
            None => self.jobs.push_front(job),
        }
        self.jobs.is_empty()
    }

    /// A verdict that has a trace does not depend on what else could have run.
    fn may_be_starved(&self) -> bool {
        self.results.iter().any(|result| {
            result.as_ref().is_none_or(|result| result.trace.is_none() || result.value.is_some())
        })
    }

    /// What is still undecided becomes unknown.
    pub fn cancel(&mut self) {
        self.abandon(Doubt::Cancelled);
    }

    fn abandon(&mut self, why: Doubt) {
        for Job { inquiry, purposes, .. } in std::mem::take(&mut self.jobs) {
            self.conclude(&purposes, inquiry.abandon(why.clone()));
        }
    }

    fn conclude(&mut self, purposes: &[(Purpose, usize)], mut whole: Answer) {
        let judge = Judge { subject: &self.subject, request: &self.request };
        let mut witnesses = std::mem::take(&mut whole.witnesses).into_iter();
        let mut leads = std::mem::take(&mut whole.leads).into_iter();
        for &(purpose, count) in purposes {
            let answer = Answer {
                leads: leads.by_ref().take(count).collect(),
                witnesses: witnesses.by_ref().take(count).collect(),
                ..whole.clone()
            };
            if matches!(purpose, Purpose::StarvingLoop | Purpose::BuiltIn(builtin::Part::ZeroTimeLoop)) {
                self.starving_loop = answer.witnesses[0].as_ref().map(|evidence| judge.name_loop(evidence));
            }
            match purpose {
                Purpose::Property(index) => self.results[index] = Some(judge.property(index, &answer)),
                Purpose::BuiltIn(part) => self.built_in.conclude(judge, part, &answer),
                Purpose::Tests => {
                    statewalk_optional::begin();
                    self.heading.tests = builtin::coverage::tests(&self.subject, &answer);
                    let doubt = answer.doubt.as_ref().filter(|_| answer.leads.iter().any(Option::is_none));
                    self.heading.tests_doubt = doubt.map(|doubt| {
                        format!(
                            "The tests may not cover everything. {}",
                            judge.unknown("", doubt, &answer).reason
                        )
                    });
                }
                Purpose::StarvingLoop => {}
            }
        }
    }

    pub fn progress(&self) -> Progress {
        let Some(job) = self.jobs.front() else { return Progress::default() };
        let task = match job.purposes[..] {
            [(Purpose::Property(index), _)] => self.subject.properties[index].0.clone(),
            [(Purpose::Property(_), _), ..] => format!("{} properties", job.purposes.len()),
            _ => "built-in checks".to_owned(),
        };
        let statistics = job.inquiry.statistics();
        Progress {
            task,
            states: statistics.states,
            depth: statistics.depth,
            memory_bytes: statistics.memory_bytes,
        }
    }

    /// Holds the results that are decided so far.
    pub fn report(&self) -> Report {
        let mut results: Vec<CheckResult> = self.results.iter().flatten().cloned().collect();
        if let Some(name) = &self.starving_loop {
            let qualified =
                results.iter_mut().filter(|result| result.trace.is_none() || result.value.is_some());
            qualified.for_each(|result| {
                result.reason += &format!(
                    " Beware: {name} can repeat for ever without time passing, and starve everything else."
                )
            });
        }
        results.extend(self.built_in.results());
        Report { results, ..self.heading.clone() }
    }
}

impl Job {
    fn single(inquiry: Inquiry, purpose: Purpose) -> Job {
        Job { inquiry, purposes: vec![(purpose, 1)], has_had_turn: false }
    }
}
