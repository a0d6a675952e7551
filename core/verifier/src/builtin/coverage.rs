//! Unreachable states and dead transitions, each folded under its cause.

use rustc_hash::FxHashSet;
use statewalk_ir::{Goal, NoteId};
use statewalk_lower::{Meaning, SourceMap, TransitionEntry};
use statewalk_model::{ElementId, Event, Guard, Model};
use statewalk_report::outline::{state_key, transition_key};
use statewalk_report::{CheckResult, DEAD_TRANSITIONS, Finding, GeneratedTest, UNREACHABLE_STATES};

use super::Title;
use crate::inquiry::{Answer, Lead};
use crate::subject::Subject;
use crate::verdict::{Judge, count};

const STATES: Title = Title(UNREACHABLE_STATES, "Every state is reachable", "Some run enters each state.");
const TRANSITIONS: Title =
    Title(DEAD_TRANSITIONS, "Every transition can fire", "Some run fires each transition.");

fn notes(map: &SourceMap) -> impl Iterator<Item = NoteId> + '_ {
    map.states.iter().map(|state| state.entered).chain(map.transitions.iter().map(|each| each.fired))
}

pub fn goals(subject: &Subject) -> Vec<Goal> {
    notes(&subject.lowered.map).map(Goal::Note).collect()
}

/// Which states and transitions some run covers, or might.
struct Covered {
    states: Vec<bool>,
    transitions: Vec<bool>,
}

struct Analysis<'a> {
    judge: Judge<'a>,
    model: &'a Model,
    map: &'a SourceMap,
    /// All that is not proved out of reach.
    possible: Covered,
}

pub fn conclude(judge: Judge, answer: &Answer) -> Vec<CheckResult> {
    let (model, map) = (&*judge.subject.model, &judge.subject.lowered.map);
    let mut states: Vec<bool> = answer.leads.iter().map(Option::is_some).collect();
    let found = Covered { transitions: states.split_off(map.states.len()), states };
    // Where the search was cut short, what the drawing alone rules out is still proved.
    let possible = match answer.doubt {
        None => Covered { states: found.states.clone(), transitions: found.transitions.clone() },
        Some(_) => {
            let mut drawn = Covered {
                states: vec![false; map.states.len()],
                transitions: vec![false; map.transitions.len()],
            };
            spread(map, &mut drawn, &|transition| !has_no_event(model, transition));
            drawn
        }
    };
    let analysis = Analysis { judge, model, map, possible };
    let mut results = vec![
        judge.summarise(
            STATES,
            analysis.unreachable_states(),
            answer,
            analysis.possible.states == found.states,
        ),
        judge.summarise(
            TRANSITIONS,
            analysis.dead_transitions(),
            answer,
            analysis.possible.transitions == found.transitions,
        ),
    ];
    let ruled_out = |possible: &[bool], key: fn(usize) -> String| {
        (0..possible.len()).filter(|&each| !possible[each]).map(key).collect()
    };
    results[0].keys = ruled_out(&analysis.possible.states, state_key);
    results[1].keys = ruled_out(&analysis.possible.transitions, transition_key);
    results
}

/// Runs that together cover all that the witnesses do. The longest come first, since they cover most.
pub fn tests(subject: &Subject, answer: &Answer) -> Vec<GeneratedTest> {
    let map = &subject.lowered.map;
    let mut runs: Vec<(NoteId, &Lead)> =
        notes(map).zip(&answer.leads).filter_map(|(goal, lead)| Some((goal, lead.as_deref()?))).collect();
    runs.sort_by_key(|(_, lead)| std::cmp::Reverse(lead.run.moves.len()));
    let mut covered = FxHashSet::default();
    let test = |(goal, lead): (NoteId, &Lead)| {
        let evidence = &*(!covered.contains(&goal)).then(|| lead.confirm().ok())??;
        let notes = evidence.steps.iter().flat_map(|step| &step.notes).map(|(note, _)| *note);
        let covers: Vec<String> = notes
            .filter(|&note| covered.insert(note))
            .filter_map(|note| match *map.meaning(note) {
                Meaning::Enter(state) => Some(map.states[state].name.clone()),
                Meaning::Transition(index) => Some(transition_name(map, index)),
                _ => None,
            })
            .collect();
        (!covers.is_empty())
            .then(|| GeneratedTest { covers, trace: crate::trace::of(subject, evidence, Vec::new()) })
    };
    runs.into_iter().filter_map(test).collect()
}

fn transition_name(map: &SourceMap, index: usize) -> String {
    format!("{}: {}", map.lifelines[map.transitions[index].part], map.transitions[index].label)
}

fn has_no_event(model: &Model, entry: &TransitionEntry) -> bool {
    let triggers = &model.transitions[entry.transition].triggers;
    entry.source.is_some()
        && !triggers.is_empty()
        && triggers.iter().all(|trigger| matches!(trigger.event, Event::Unspecified))
}

fn is_source_covered(covered: &Covered, entry: &TransitionEntry) -> bool {
    match entry.source {
        Some(state) => covered.states[state],
        None => {
            let by_default = entry.starts_region && entry.within.is_none_or(|state| covered.states[state]);
            by_default || entry.after.iter().any(|&before| covered.transitions[before])
        }
    }
}

/// Adds all that the drawing leads to, through the transitions that `may_fire`.
fn spread(map: &SourceMap, covered: &mut Covered, may_fire: &dyn Fn(&TransitionEntry) -> bool) {
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (index, state) in map.states.iter().enumerate().filter(|(_, state)| state.starts_region) {
            if state.parent.is_none_or(|parent| covered.states[parent]) {
                has_grown |= !std::mem::replace(&mut covered.states[index], true);
            }
        }
        for (index, entry) in map.transitions.iter().enumerate() {
            if !covered.transitions[index] && is_source_covered(covered, entry) && may_fire(entry) {
                (covered.transitions[index], has_grown) = (true, true);
                std::iter::successors(entry.target, |&state| map.states[state].parent)
                    .for_each(|state| covered.states[state] = true);
            }
        }
    }
}

impl Analysis<'_> {
    /// The dead transitions whose source is reached: where runs stop short.
    fn frontier(&self) -> impl Iterator<Item = (usize, &TransitionEntry)> {
        let is_frontier = |(index, entry): &(usize, &TransitionEntry)| {
            !self.possible.transitions[*index] && is_source_covered(&self.possible, entry)
        };
        self.map.transitions.iter().enumerate().filter(is_frontier)
    }

    fn element(&self, entry: &TransitionEntry) -> ElementId {
        self.model.transitions[entry.transition].element
    }

    fn why_dead(&self, entry: &TransitionEntry) -> &'static str {
        let drawn = &self.model.transitions[entry.transition];
        match (&drawn.guard, entry.source, drawn.triggers.is_empty()) {
            (Some(Guard::Else), ..) => "another guard always holds",
            (Some(_), ..) => "its guard never holds when it could be taken",
            (None, Some(_), true) => "its source never completes, or is always left another way",
            (None, Some(_), false) => {
                "its event never comes while its source is active, or another transition always takes it"
            }
            (None, None, _) => "its region is never entered that way",
        }
    }

    /// For each part, the dead transitions whose triggers name no signal.
    fn eventless(&self) -> Vec<(usize, Vec<usize>)> {
        let of_part = |part: usize| {
            let all = self.map.transitions.iter().enumerate();
            (
                part,
                all.filter(|(_, entry)| entry.part == part && has_no_event(self.model, entry))
                    .map(|(index, _)| index)
                    .collect::<Vec<_>>(),
            )
        };
        (0..self.map.lifelines.len())
            .map(of_part)
            .filter(|(_, transitions)| !transitions.is_empty())
            .collect()
    }

    fn has_other_causes(&self, part: usize) -> bool {
        self.frontier().any(|(_, entry)| entry.part == part && !has_no_event(self.model, entry))
    }

    /// Each cause claims the unreachable states that mending it would lead to.
    fn unreachable_states(&self) -> Vec<Finding> {
        let map = self.map;
        let mut explained =
            Covered { states: self.possible.states.clone(), transitions: self.possible.transitions.clone() };
        let mut claim = |mended: &[usize], entered: Option<usize>| -> Vec<String> {
            let before = Covered { states: explained.states.clone(), transitions: Vec::new() };
            let waiting: Vec<bool> =
                map.transitions.iter().map(|entry| is_source_covered(&explained, entry)).collect();
            entered.into_iter().for_each(|state| explained.states[state] = true);
            let index_of =
                |entry: &TransitionEntry| map.transitions.element_offset(entry).expect("it is one of them");
            spread(map, &mut explained, &|entry| {
                mended.contains(&index_of(entry)) || !waiting[index_of(entry)]
            });
            let claimed = (0..map.states.len())
                .filter(|&state| explained.states[state] && !before.states[state] && Some(state) != entered);
            claimed.map(|state| map.states[state].name.clone()).collect()
        };
        let mut findings = Vec::new();
        for (part, transitions) in self.eventless() {
            let consequences = claim(&transitions, None);
            if !consequences.is_empty() {
                let message = format!(
                    "Triggers that name no signal leave {} of {} unreachable.",
                    count(consequences.len(), "state"),
                    map.lifelines[part]
                );
                findings.push(Finding {
                    consequences,
                    ..self.judge.finding(map.part_elements[part], message, None)
                });
            }
        }
        for (index, entry) in self.frontier() {
            let mut claimed = claim(&[index], None);
            let first = entry.target.filter(|&state| claimed.contains(&map.states[state].name));
            if let Some(state) =
                first.or_else(|| map.states.iter().position(|state| claimed.contains(&state.name)))
            {
                claimed.retain(|name| *name != map.states[state].name);
                let cause = format!("{} never fires, since {}", entry.label, self.why_dead(entry));
                findings.push(self.unreachable(state, &cause, claimed));
            }
        }
        // States that nothing leads to come first, then those that only lead to each other.
        let is_led_to = |state: usize| {
            let leads_there = |entry: &TransitionEntry| {
                entry.target == Some(state) && entry.source != Some(state) && entry.within != Some(state)
            };
            map.transitions.iter().any(leads_there)
        };
        let mut rest: Vec<usize> =
            (0..map.states.len()).filter(|&state| !self.possible.states[state]).collect();
        rest.sort_by_key(|&state| {
            (map.states[state].parent.is_some_and(|parent| !self.possible.states[parent]), is_led_to(state))
        });
        let mut named: Vec<String> =
            findings.iter().flat_map(|finding| finding.consequences.clone()).collect();
        for state in rest {
            let (name, element) =
                (&map.states[state].name, self.model.qualified_name(map.states[state].element));
            let is_headline = findings.iter().any(|finding: &Finding| {
                finding.element == element && finding.message.starts_with(name.as_str())
            });
            if !is_headline && !named.contains(name) {
                let consequences = claim(&[], Some(state));
                named.extend(consequences.iter().cloned());
                let cause = if is_led_to(state) {
                    "only unreachable states lead to it"
                } else {
                    "no transition leads to it"
                };
                findings.push(self.unreachable(state, cause, consequences));
            }
        }
        findings
    }

    fn unreachable(&self, state: usize, cause: &str, consequences: Vec<String>) -> Finding {
        let mut message = format!("{} is unreachable: {cause}.", self.map.states[state].name);
        match &consequences[..] {
            [] => {}
            [only] => message += &format!(" So is {only}, as a result."),
            several => message += &format!(" So are {} more, as a result.", several.len()),
        }
        Finding { consequences, ..self.judge.finding(self.map.states[state].element, message, None) }
    }

    fn dead_transitions(&self) -> Vec<Finding> {
        let map = self.map;
        let label = |index: usize| transition_name(map, index);
        let mut is_reported = self.possible.transitions.clone();
        let mut findings = Vec::new();
        let fold = |part: usize, transitions: Vec<usize>, why: &str| {
            let message = format!(
                "In {}, {} can never fire: {why}.",
                map.lifelines[part],
                count(transitions.len(), "transition")
            );
            Finding {
                consequences: transitions.into_iter().map(label).collect(),
                ..self.judge.finding(map.part_elements[part], message, None)
            }
        };
        let eventless = self.eventless();
        for (part, transitions) in eventless.clone() {
            transitions.iter().for_each(|&index| is_reported[index] = true);
            findings.push(fold(part, transitions, "the trigger names no signal"));
        }
        for (index, entry) in self.frontier() {
            if !std::mem::replace(&mut is_reported[index], true) {
                let message = format!("{} never fires: {}.", label(index), self.why_dead(entry));
                findings.push(self.judge.finding(self.element(entry), message, None));
            }
        }
        for part in 0..map.lifelines.len() {
            let rest: Vec<usize> = (0..map.transitions.len())
                .filter(|&index| !is_reported[index] && map.transitions[index].part == part)
                .collect();
            match eventless
                .iter()
                .position(|(owner, _)| *owner == part)
                .filter(|_| !self.has_other_causes(part))
            {
                _ if rest.is_empty() => {}
                Some(cause) => {
                    findings[cause].message +=
                        &format!(" Nor can {}, whose sources are unreachable.", count(rest.len(), "other"));
                    findings[cause].consequences.extend(rest.into_iter().map(label));
                }
                None => findings.push(fold(part, rest, "the source is unreachable")),
            }
        }
        findings
    }
}
