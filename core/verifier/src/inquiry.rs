//! One question put to an engine: reducing the system for it, raising a bound if that can help, and
//! replaying the evidence on the system as it was lowered.

use std::rc::Rc;

use statewalk_engine::{Budget, Ending, Host, Outcome, Question, Search, Statistics};
use statewalk_ir::{
    Digitised, Move, Observed, Reduced, ReplayError, Replayed, Run, SteppedOver, Stop, Storage, System,
    digitise, reduce, replay,
};
use statewalk_lower::{POOL_LIMIT, SourceMap};
use web_time::Instant;

/// What pools are raised to when a search meets their first limit.
pub const RAISED_POOL_LIMIT: u32 = 64;
/// A search with raised pools may have no end, so it gets this many times the states of the first, and some to spare.
const RAISED_STATES: (u64, u64) = (4, 500_000);
/// The longest stretch of a run that is tried as the loop that fills a pool.
const LONGEST_PUMP: usize = 100;

#[derive(Clone)]
pub struct Settings {
    pub host: Rc<dyn Host>,
    pub budget: Budget,
    pub slice: bool,
    pub digitise: bool,
}

/// A run that the plain interpreter has confirmed.
#[derive(Clone, Debug)]
pub struct Evidence {
    pub run: Run,
    pub steps: Vec<Replayed>,
    pub stepped_over: Rc<SteppedOver>,
    pub shortest: bool,
}

/// A run as the engine gave it. It is replayed only if it is to be shown, since a search may have
/// thousands of goals.
#[derive(Debug)]
pub struct Lead {
    pub run: Run,
    shortest: bool,
    system: Rc<System>,
    stepped_over: Rc<SteppedOver>,
}

impl Lead {
    pub fn confirm(&self) -> Result<Rc<Evidence>, ReplayError> {
        let steps = replay(&self.system, &self.run, &self.stepped_over)?;
        Ok(Rc::new(Evidence {
            run: self.run.clone(),
            steps,
            stepped_over: Rc::clone(&self.stepped_over),
            shortest: self.shortest,
        }))
    }
}

/// Why the lack of a witness proves nothing.
#[derive(Clone, Debug)]
pub enum Doubt {
    /// The run's last step stops where the real system may go on.
    Open(Stop, Rc<Evidence>),
    OutOfMemory(u64),
    OutOfStates,
    OutOfTime,
    Cancelled,
    Failed(String),
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub leads: Vec<Option<Rc<Lead>>>,
    /// The leads confirmed, but for the goals that were only to be counted.
    pub witnesses: Vec<Option<Rc<Evidence>>>,
    pub doubt: Option<Doubt>,
    pub statistics: Statistics,
    pub seconds: f64,
}

pub struct Inquiry {
    original: Rc<System>,
    question: Question,
    settings: Settings,
    /// The goals of which it only matters whether they are met.
    pub counted: Vec<std::ops::Range<usize>>,
    /// What the search so far has taken, without reducing and replaying.
    seconds: f64,
    attempt: Option<Attempt>,
    /// The answer under the first pool limit, while the raised one is searched.
    before_raising: Option<Answer>,
}

struct Attempt {
    search: Box<dyn Search>,
    stepped_over: Rc<SteppedOver>,
    digitised: Option<Digitised>,
}

pub fn observed(question: &Question) -> Observed {
    let mut observed = Observed::default();
    match question {
        Question::Reach(goals) => goals.iter().for_each(|goal| observed.add_goal(goal)),
        Question::Earliest(condition) | Question::Latest(condition) => observed.exprs.push(condition.clone()),
        Question::MissedDeadline { cause, effect, .. } => {
            observed.exprs.extend([cause.clone(), effect.clone()])
        }
        Question::Refute(formula) => observed.add_formula(formula),
        Question::ZeroTimeLoop | Question::TimeLock => {}
    }
    observed
}

impl Inquiry {
    pub fn new(original: Rc<System>, question: Question, settings: Settings) -> Inquiry {
        Inquiry {
            original,
            question,
            settings,
            counted: Vec::new(),
            seconds: 0.0,
            attempt: None,
            before_raising: None,
        }
    }

    pub fn statistics(&self) -> Statistics {
        self.attempt.as_ref().map(|attempt| attempt.search.statistics()).unwrap_or_default()
    }

    /// Works for a few milliseconds.
    pub fn advance(&mut self, map: &SourceMap) -> Option<Answer> {
        let Some(attempt) = &mut self.attempt else {
            return self.begin().err().map(|failure| self.without_witnesses(Doubt::Failed(failure)));
        };
        let started = Instant::now();
        let is_done = attempt.search.advance();
        self.seconds += started.elapsed().as_secs_f64();
        if !is_done {
            return None;
        }
        let ending = attempt.search.outcome();
        let is_exhausted = ending.ending == Ending::Exhausted;
        let answer = match self.confirm(ending, None) {
            Ok(answer) => answer,
            // What the slice left out got in the way, so nothing may be left out.
            Err(_) if self.settings.slice => {
                (self.settings.slice, self.attempt) = (false, None);
                return None;
            }
            Err(error) => return Some(self.failed_replay(error)),
        };
        match (&answer.doubt, self.before_raising.take()) {
            (Some(Doubt::Open(Stop::QueueFull(_), full)), None) if is_exhausted => {
                let raised = Rc::new(with_pool_limit(&self.original, map, RAISED_POOL_LIMIT));
                let answer = match pump(&raised, full) {
                    Some((stop, flood)) => {
                        Answer { doubt: Some(Doubt::Open(stop, Rc::new(flood))), ..answer }
                    }
                    None => answer,
                };
                let budget = &mut self.settings.budget;
                budget.states =
                    budget.states.min(answer.statistics.states * RAISED_STATES.0 + RAISED_STATES.1);
                (self.original, self.attempt, self.before_raising) = (raised, None, Some(answer));
                None
            }
            (_, first) => Some(combine(first, answer)),
        }
    }

    /// What is known so far.
    pub fn abandon(mut self, why: Doubt) -> Answer {
        let answer = match self.attempt.as_ref().map(|attempt| attempt.search.outcome()) {
            Some(outcome) => {
                self.confirm(outcome, Some(why)).unwrap_or_else(|error| self.failed_replay(error))
            }
            None => self.without_witnesses(why),
        };
        combine(self.before_raising.take(), answer)
    }

    fn begin(&mut self) -> Result<(), String> {
        let Reduced { mut system, stepped_over, .. } =
            reduce(&self.original, &observed(&self.question), self.settings.slice);
        let mut digitised = None;
        if self.settings.digitise && !system.clocks.is_empty() && matches!(self.question, Question::Reach(_))
        {
            let ticking = digitised.insert(digitise(&system).map_err(|error| error.to_string())?);
            system = std::mem::take(&mut ticking.system);
        }
        let started = Instant::now();
        let search = statewalk_engine::start(
            Rc::new(system),
            self.question.clone(),
            Rc::clone(&self.settings.host),
            self.settings.budget,
        );
        self.seconds += started.elapsed().as_secs_f64();
        self.attempt = Some(Attempt { search, stepped_over: Rc::new(stepped_over), digitised });
        Ok(())
    }

    fn confirm(&self, outcome: Outcome, interruption: Option<Doubt>) -> Result<Answer, ReplayError> {
        let attempt = self.attempt.as_ref().expect("an outcome comes from an attempt");
        let lead = |run: Run, shortest: bool| {
            Rc::new(Lead {
                run: attempt.digitised.as_ref().map(|digitised| digitised.timed_run(&run)).unwrap_or(run),
                shortest,
                system: Rc::clone(&self.original),
                stepped_over: Rc::clone(&attempt.stepped_over),
            })
        };
        let leads: Vec<Option<Rc<Lead>>> = outcome
            .witnesses
            .into_iter()
            .map(|witness| witness.map(|witness| lead(witness.run, witness.shortest)))
            .collect();
        let mut witnesses = Vec::new();
        for (position, lead) in leads.iter().enumerate() {
            let is_shown = !self.counted.iter().any(|goals| goals.contains(&position));
            let evidence = lead.as_ref().filter(|_| is_shown).map(|lead| lead.confirm()).transpose()?;
            if let Some(evidence) = evidence.as_ref().filter(|evidence| !self.shows(position, evidence)) {
                return Err(ReplayError::Decisions(evidence.run.moves.len()));
            }
            witnesses.push(evidence);
        }
        let open = outcome
            .open
            .map(|(stop, run)| lead(run, false).confirm().map(|evidence| Doubt::Open(stop, evidence)))
            .transpose()?;
        let doubt = match outcome.ending {
            Ending::Failed(reason) => Some(Doubt::Failed(reason)),
            _ if open.is_some() => open,
            Ending::Answered | Ending::Exhausted => None,
            Ending::OutOfMemory => Some(Doubt::OutOfMemory(self.settings.budget.memory_bytes)),
            Ending::OutOfStates => Some(Doubt::OutOfStates),
            Ending::Unfinished => interruption,
        };
        Ok(Answer { leads, witnesses, doubt, statistics: self.statistics(), seconds: self.seconds })
    }

    /// Whether a replayed run really ends where the question asked.
    fn shows(&self, position: usize, evidence: &Evidence) -> bool {
        use statewalk_ir::Goal;
        let last = evidence.steps.last().expect("a run has a start");
        let holds = |condition| {
            last.stop.is_none()
                && statewalk_ir::Interpreter::new(&self.original).holds(&last.state, condition)
        };
        match &self.question {
            Question::Reach(goals) => match &goals[position] {
                Goal::State(condition) => holds(condition),
                Goal::Note(note) => last.notes.iter().any(|(passed, _)| passed == note),
                Goal::ArithmeticFault => matches!(last.stop, Some(Stop::Overflow | Stop::DivisionByZero)),
            },
            Question::Earliest(condition) => holds(condition),
            _ => true,
        }
    }

    fn failed_replay(&self, error: ReplayError) -> Answer {
        self.without_witnesses(Doubt::Failed(format!(
            "a trace failed its replay, which is a bug in Statewalk: {error}"
        )))
    }

    fn without_witnesses(&self, doubt: Doubt) -> Answer {
        let count = if let Question::Reach(goals) = &self.question { goals.len() } else { 1 };
        Answer {
            leads: vec![None; count],
            witnesses: vec![None; count],
            doubt: Some(doubt),
            statistics: self.statistics(),
            seconds: self.seconds,
        }
    }
}

/// If raising the pools' limit settled nothing, that limit is still what stands in the way.
fn combine(first: Option<Answer>, mut raised: Answer) -> Answer {
    let Some(first) = first else { return raised };
    for (witness, earlier) in raised.witnesses.iter_mut().zip(first.witnesses) {
        *witness = witness.take().or(earlier);
    }
    for (lead, earlier) in raised.leads.iter_mut().zip(first.leads) {
        *lead = lead.take().or(earlier);
    }
    if !matches!(raised.doubt, None | Some(Doubt::Open(..) | Doubt::Failed(_))) {
        raised.doubt = first.doubt;
    }
    raised
}

fn with_pool_limit(system: &System, map: &SourceMap, limit: u32) -> System {
    let mut system = system.clone();
    for &queue in map.pools.iter().flat_map(|pool| &pool.queues) {
        system.vars[queue].storage = Storage::Queue { limit };
    }
    system
}

/// Looks for an ending of a run that overfills a pool which, repeated, overfills the raised pool too.
fn pump(raised: &System, full: &Evidence) -> Option<(Stop, Evidence)> {
    let moves = &full.run.moves;
    (1..=moves.len().min(LONGEST_PUMP)).find_map(|length| {
        // The last step was cut short, so its later decisions are missing; the round before has them.
        let (stem, round) =
            (&moves[..moves.len() - 1], moves.get(moves.len().checked_sub(length + 1)?..moves.len() - 1)?);
        let repeated = round.iter().cycle().take(length * 2 * (RAISED_POOL_LIMIT - POOL_LIMIT) as usize);
        let mut run =
            Run { moves: stem.iter().chain(repeated).cloned().collect::<Vec<Move>>(), ..full.run.clone() };
        let Err(ReplayError::Stopped(made, stop @ Stop::QueueFull(_))) =
            replay(raised, &run, &full.stepped_over)
        else {
            return None;
        };
        run.moves.truncate(made);
        let steps = replay(raised, &run, &full.stepped_over).ok()?;
        Some((stop, Evidence { run, steps, stepped_over: Rc::clone(&full.stepped_over), shortest: false }))
    })
}
