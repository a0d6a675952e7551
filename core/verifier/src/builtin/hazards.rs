//! The built-in checks that look for something bad, and show the run to it.

use std::collections::BTreeMap;
use std::rc::Rc;

use statewalk_ir::{Expr, Goal, Interpreter, NoteId, Stop};
use statewalk_lower::{Fate, Meaning};
use statewalk_model::ElementId;
use statewalk_report::{CheckResult, Finding, Semantics, Verdict};

use super::{Title, note, order};
use crate::inquiry::{Answer, Doubt, Evidence, Lead, RAISED_POOL_LIMIT};
use crate::subject::Subject;
use crate::trace;
use crate::verdict::{Judge, queue_limit};

const MOST_NAMED: usize = 8;

const DEADLOCK: Title = Title("deadlock", "No deadlock", "Something can always happen next.");
const CONFLICTS: Title = Title(
    "conflicting-transitions",
    "No transitions conflict",
    "No event leaves a choice between transitions.",
);
const REGION_ORDER: Title = Title(
    "region-order",
    "No result depends on the order of regions",
    "Regions and branches that run together give one result in every order.",
);
const NO_WAY_OUT: Title =
    Title("no-way-out", "Every choice has a way out", "A guard holds whenever a choice is reached.");
const DROPPED: Title = Title(
    "dropped-signals",
    "No signal is always dropped",
    "Each signal that reaches a part is taken in some run.",
);
const POOLS: Title =
    Title("pool-growth", "No event pool keeps growing", "Every pool stays within its bound.");
const INVARIANTS: Title =
    Title("state-invariants", "State invariants hold", "Each invariant holds while its state is active.");
const ARITHMETIC: Title = Title("arithmetic", "No arithmetic errors", "No run overflows or divides by zero.");
const TIME_LOCK: Title =
    Title("time-lock", "Time can always advance", "From every state, some run lets time pass.");
const ZERO_TIME_LOOP: Title =
    Title("zero-time-loop", "No loop runs without time passing", "The parts always come to rest.");

fn last(evidence: &Evidence) -> &statewalk_ir::Replayed {
    evidence.steps.last().expect("a run has a start")
}

/// Whether what the model's text rules out is ruled out, even where the search was cut short.
fn is_all_known(answer: &Answer) -> bool {
    !matches!(answer.doubt, Some(Doubt::Open(Stop::Unknown(_), _)))
}

pub fn deadlock_goals(subject: &Subject) -> Vec<Goal> {
    let map = &subject.lowered.map;
    let all_finished = Expr::all(map.finished.iter().map(|(_, finished)| finished.clone()));
    let standstill = map.standstill.clone().unwrap_or(Expr::FALSE);
    [!all_finished.clone(), all_finished]
        .map(|which| Goal::State(Expr::all([which, standstill.clone()])))
        .into()
}

pub fn deadlock(judge: Judge, answer: &Answer) -> Vec<CheckResult> {
    let (system, map) = (&judge.subject.lowered.system, &judge.subject.lowered.map);
    let mut findings = Vec::new();
    if let Some(evidence) = &answer.witnesses[0] {
        let holds = |condition| Interpreter::new(system).holds(&last(evidence).state, condition);
        let stuck: Vec<usize> =
            map.finished.iter().filter(|(_, finished)| !holds(finished)).map(|(part, _)| *part).collect();
        let active: Vec<usize> = (0..map.states.len())
            .filter(|&state| stuck.contains(&map.states[state].part) && holds(&map.states[state].active))
            .collect();
        let innermost = active
            .iter()
            .filter(|&&state| active.iter().all(|&other| map.states[other].parent != Some(state)));
        let states: Vec<_> = innermost.map(|&state| &map.states[state]).collect();
        let mut names: Vec<&str> = states.iter().map(|state| state.name.as_str()).collect();
        if names.is_empty() {
            names = stuck.iter().map(|&part| map.lifelines[part].as_str()).collect();
        }
        let more = format!("{} more", names.len().saturating_sub(MOST_NAMED));
        if names.len() > MOST_NAMED {
            names.splice(MOST_NAMED.., [more.as_str()]);
        }
        let element = states.first().map_or(map.part_elements[0], |state| state.element);
        findings.push(judge.finding(
            element,
            format!("Nothing can ever happen again in {}.", names.join(", ")),
            Some(evidence),
        ));
    }
    let at_end = "The system can come to its end, with every part final.";
    findings.extend(
        answer.witnesses[1]
            .iter()
            .map(|evidence| note(judge.finding(map.part_elements[0], at_end.to_owned(), Some(evidence)))),
    );
    vec![judge.summarise(DEADLOCK, findings, answer, answer.witnesses[0].is_some())]
}

fn notes_of(subject: &Subject, wanted: fn(&Meaning) -> bool) -> impl Iterator<Item = (NoteId, &Meaning)> {
    subject.lowered.map.meanings().filter(move |(_, meaning)| wanted(meaning))
}

/// The notes that some run passes, each with that run. Copies of one note count once.
fn passed<'a>(
    subject: &'a Subject,
    wanted: fn(&Meaning) -> bool,
    answer: &'a Answer,
) -> Vec<(&'a Meaning, &'a Rc<Evidence>)> {
    let mut found: Vec<(&Meaning, &Rc<Evidence>)> = Vec::new();
    for ((_, meaning), witness) in notes_of(subject, wanted).zip(&answer.witnesses) {
        found.extend(
            witness
                .as_ref()
                .filter(|_| found.iter().all(|(known, _)| *known != meaning))
                .map(|evidence| (meaning, evidence)),
        );
    }
    found
}

fn is_of_selection(meaning: &Meaning) -> bool {
    matches!(meaning, Meaning::Conflict { .. } | Meaning::Race { .. } | Meaning::NoWayOut { .. })
}

pub fn selection_goals(subject: &Subject) -> Vec<Goal> {
    notes_of(subject, is_of_selection).map(|(note, _)| Goal::Note(note)).collect()
}

pub fn selection(judge: Judge, answer: &Answer) -> Vec<CheckResult> {
    let subject = judge.subject;
    let place = |part: usize, element| {
        format!("{} of {}", subject.model.label(element), subject.lowered.map.lifelines[part])
    };
    let (mut conflicts, mut races, mut dead_ends) = (Vec::new(), Vec::new(), Vec::new());
    let race = |part, element, difference: &str, evidence: &Rc<Evidence>| {
        let message = format!(
            "The order in which the regions or branches of {} run decides {difference}.",
            place(part, element)
        );
        judge.finding(element, message, Some(evidence))
    };
    let mut unsettled_race = None;
    for (meaning, evidence) in passed(subject, is_of_selection, answer) {
        match *meaning {
            Meaning::Conflict { part, vertex } => {
                let message = format!(
                    "Several transitions out of {} are enabled at once, and any may fire.",
                    place(part, vertex)
                );
                conflicts.push(judge.finding(vertex, message, Some(evidence)));
            }
            Meaning::NoWayOut { part, vertex } => {
                dead_ends.push(judge.finding(
                    vertex,
                    format!("No guard out of {} holds.", place(part, vertex)),
                    Some(evidence),
                ));
            }
            Meaning::Race { part, element } => {
                match order::difference(subject, &evidence.steps, &evidence.stepped_over) {
                    Some(difference) => races.push(race(part, element, &difference, evidence)),
                    None => unsettled_race = Some(place(part, element)),
                }
            }
            _ => {}
        }
    }
    if unsettled_race.is_some() && races.is_empty() {
        match order::survey(subject) {
            order::Survey::Differs { part, element, difference, evidence } => {
                races.push(race(part, element, &difference, &Rc::new(evidence)))
            }
            order::Survey::Agrees => unsettled_race = None,
            order::Survey::Incomplete => {}
        }
    }
    let has_none = |wanted| is_all_known(answer) && notes_of(subject, wanted).next().is_none();
    let mut region_order = judge.summarise(
        REGION_ORDER,
        races,
        answer,
        has_none(|meaning| matches!(meaning, Meaning::Race { .. })),
    );
    if let Some(place) = unsettled_race.filter(|_| region_order.verdict == Verdict::Holds) {
        region_order.verdict = Verdict::Unknown;
        region_order.reason = format!(
            "The regions or branches of {place} share something. Every order gave one result where they were compared, \
             but not every run was. Every other verdict covers every order."
        );
    }
    vec![
        judge.summarise(
            CONFLICTS,
            conflicts,
            answer,
            has_none(|meaning| matches!(meaning, Meaning::Conflict { .. })),
        ),
        region_order,
        judge.summarise(
            NO_WAY_OUT,
            dead_ends,
            answer,
            has_none(|meaning| matches!(meaning, Meaning::NoWayOut { .. })),
        ),
    ]
}

fn is_receipt(meaning: &Meaning) -> bool {
    matches!(meaning, Meaning::Receive { signal: Some(_), fate: Fate::Taken | Fate::Dropped, .. })
}

/// The last goal is never met, so that the search goes on for as long as a pool could grow.
pub fn signal_goals(subject: &Subject) -> Vec<Goal> {
    notes_of(subject, is_receipt)
        .map(|(note, _)| Goal::Note(note))
        .chain([Goal::State(Expr::FALSE)])
        .collect()
}

pub fn signals(judge: Judge, answer: &Answer) -> Vec<CheckResult> {
    let map = &judge.subject.lowered.map;
    // For each part and signal: whether some run takes it, and a run that drops it.
    let mut fates: BTreeMap<(usize, ElementId), (bool, Option<&Lead>)> = BTreeMap::new();
    for ((_, meaning), lead) in notes_of(judge.subject, is_receipt).zip(&answer.leads) {
        if let Meaning::Receive { part, signal: Some(signal), fate, .. } = *meaning {
            let (is_taken, dropping) = fates.entry((part, signal)).or_default();
            *is_taken |= fate == Fate::Taken && lead.is_some();
            *dropping = dropping.or(lead.as_deref().filter(|_| fate == Fate::Dropped));
        }
    }
    fates.retain(|_, (is_taken, _)| !*is_taken);
    let all_are_taken = fates.is_empty();
    let finding = |((part, signal), (_, dropping)): ((usize, ElementId), (bool, Option<&Lead>))| {
        let message = format!(
            "{} reaches {}, which always drops it.",
            judge.subject.model.label(signal),
            map.lifelines[part]
        );
        Some(note(judge.finding(signal, message, dropping?.confirm().ok().as_ref())))
    };
    let dropped = fates.into_iter().filter(|_| answer.doubt.is_none()).filter_map(finding).collect();
    let mut results = vec![judge.summarise(DROPPED, dropped, answer, all_are_taken)];
    if judge.subject.semantics == Semantics::Uml {
        results.push(pools(judge, answer));
    }
    results
}

fn pools(judge: Judge, answer: &Answer) -> CheckResult {
    let map = &judge.subject.lowered.map;
    let mut findings = Vec::new();
    if let Some(Doubt::Open(stop @ Stop::QueueFull(queue), evidence)) = &answer.doubt
        && queue_limit(*stop, last(evidence)) == RAISED_POOL_LIMIT as usize
    {
        let part = map.pools.iter().find(|pool| pool.queues.contains(queue)).map_or(0, |pool| pool.part);
        let message = format!(
            "The event pool of {} passes {RAISED_POOL_LIMIT} events and is still growing.",
            map.lifelines[part]
        );
        findings.push(judge.finding(map.part_elements[part], message, Some(evidence)));
    }
    let is_complete = !findings.is_empty();
    judge.summarise(POOLS, findings, answer, is_complete)
}

pub fn invariant_goals(subject: &Subject) -> Vec<Goal> {
    let stated = subject
        .lowered
        .map
        .states
        .iter()
        .filter_map(|state| Some((state, state.invariant.as_ref()?.1.clone().ok()?)));
    stated.map(|(state, holds)| Goal::State(Expr::all([state.active.clone(), !holds]))).collect()
}

pub fn invariants(judge: Judge, answer: &Answer) -> Vec<CheckResult> {
    let stated: Vec<_> = judge
        .subject
        .lowered
        .map
        .states
        .iter()
        .filter_map(|state| Some((state, state.invariant.as_ref()?)))
        .collect();
    let readable =
        stated.iter().filter_map(|(state, (text, holds))| Some((state, text, holds.as_ref().ok()?)));
    let broken = readable.zip(&answer.witnesses).filter_map(|((state, text, holds), witness)| {
        let standing = trace::standing(judge.subject, text, holds, &last(witness.as_ref()?).state);
        Some(judge.finding(
            state.element,
            format!("In {}, the invariant {standing}.", state.name),
            witness.as_ref(),
        ))
    });
    let mut result =
        judge.summarise(INVARIANTS, broken.collect(), answer, answer.witnesses.iter().all(Option::is_some));
    let unreadable = stated.iter().find_map(|(state, (_, holds))| Some((state, holds.as_ref().err()?)));
    if let Some((state, why)) = unreadable.filter(|_| result.verdict == Verdict::Holds) {
        (result.verdict, result.reason) =
            (Verdict::Unknown, format!("The invariant of {} cannot be checked: {why}.", state.name));
    }
    if stated.is_empty() { Vec::new() } else { vec![result] }
}

pub fn arithmetic(judge: Judge, answer: &Answer) -> Vec<CheckResult> {
    let finding = answer.witnesses[0].as_ref().and_then(|evidence| {
        let step = last(evidence);
        let message =
            format!("A run ends because {}.", trace::describe_stop(judge.subject, step.stop?, step));
        Some(judge.finding(trace::last_place(judge.subject, step).1, message, Some(evidence)))
    });
    let cannot_fault = is_all_known(answer) && !judge.subject.lowered.map.has_arithmetic;
    vec![judge.summarise(ARITHMETIC, finding.into_iter().collect(), answer, cannot_fault)]
}

pub fn time_lock(judge: Judge, answer: &Answer) -> Vec<CheckResult> {
    let finding = answer.witnesses[0].as_ref().map(|evidence| {
        let (part, element) = trace::last_place(judge.subject, last(evidence));
        let message = format!(
            "After this step of {}, time can never advance again.",
            judge.subject.lowered.map.lifelines[part]
        );
        judge.finding(element, message, Some(evidence))
    });
    vec![judge.summarise(TIME_LOCK, finding.into_iter().collect(), answer, answer.witnesses[0].is_some())]
}

pub fn zero_time_loop(judge: Judge, answer: &Answer) -> Vec<CheckResult> {
    let finding = answer.witnesses[0].as_ref().map(|evidence| {
        let message = format!("No time passes in {}, which can repeat for ever.", judge.name_loop(evidence));
        Finding {
            severity: statewalk_report::Severity::Warning,
            ..judge.finding(trace::last_place(judge.subject, last(evidence)).1, message, Some(evidence))
        }
    });
    vec![judge.summarise(
        ZERO_TIME_LOOP,
        finding.into_iter().collect(),
        answer,
        answer.witnesses[0].is_some(),
    )]
}
