//! The checks that need no property.

pub mod coverage;
mod hazards;
mod order;

use std::rc::Rc;

use statewalk_engine::Question;
use statewalk_ir::Goal;
use statewalk_model::ElementId;
use statewalk_report::{CheckResult, Finding, Semantics, Severity, Verdict};

use crate::diagnostics::acceptance;
use crate::inquiry::{Answer, Evidence};
use crate::subject::Subject;
use crate::verdict::{Judge, count};

/// The checks that rest on one question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Coverage,
    Deadlock,
    Selection,
    Signals,
    Invariants,
    Arithmetic,
    TimeLock,
    ZeroTimeLoop,
}

/// A check's stable name, its title, and what it says when it finds nothing.
#[derive(Clone, Copy)]
struct Title(&'static str, &'static str, &'static str);

#[derive(Default)]
pub struct BuiltIn {
    results: Vec<(Part, CheckResult)>,
}

impl BuiltIn {
    pub fn questions(&self, subject: &Subject) -> Vec<(Part, Question)> {
        let mut questions = vec![
            (Part::Coverage, Question::Reach(coverage::goals(subject))),
            (Part::Deadlock, Question::Reach(hazards::deadlock_goals(subject))),
            (Part::Selection, Question::Reach(hazards::selection_goals(subject))),
            (Part::Signals, Question::Reach(hazards::signal_goals(subject))),
            (Part::Invariants, Question::Reach(hazards::invariant_goals(subject))),
            (Part::Arithmetic, Question::Reach(vec![Goal::ArithmeticFault])),
        ];
        if subject.semantics == Semantics::Uml {
            questions
                .extend([(Part::TimeLock, Question::TimeLock), (Part::ZeroTimeLoop, Question::ZeroTimeLoop)]);
        }
        questions
    }

    pub fn conclude(&mut self, judge: Judge, part: Part, answer: &Answer) {
        let results = match part {
            Part::Coverage => coverage::conclude(judge, answer),
            Part::Deadlock => hazards::deadlock(judge, answer),
            Part::Selection => hazards::selection(judge, answer),
            Part::Signals => hazards::signals(judge, answer),
            Part::Invariants => hazards::invariants(judge, answer),
            Part::Arithmetic => hazards::arithmetic(judge, answer),
            Part::TimeLock => hazards::time_lock(judge, answer),
            Part::ZeroTimeLoop => hazards::zero_time_loop(judge, answer),
        };
        self.results.extend(results.into_iter().map(|result| (part, result)));
        self.results.sort_by_key(|(part, _)| *part);
    }

    pub fn results(&self) -> impl Iterator<Item = CheckResult> + '_ {
        self.results.iter().map(|(_, result)| result.clone())
    }
}

impl Judge<'_> {
    fn finding(&self, element: ElementId, message: String, evidence: Option<&Rc<Evidence>>) -> Finding {
        Finding {
            severity: Severity::Error,
            trace: evidence.map(|evidence| crate::trace::of(self.subject, evidence, vec![message.clone()])),
            message,
            element: self.subject.model.qualified_name(element),
            consequences: Vec::new(),
            accepted: None,
        }
    }

    /// `is_complete` says that no finding can have been missed, even if the search was cut short.
    fn summarise(
        &self,
        Title(check, name, all_well): Title,
        mut findings: Vec<Finding>,
        answer: &Answer,
        is_complete: bool,
    ) -> CheckResult {
        findings.iter_mut().for_each(|finding| {
            finding.accepted = acceptance(&self.request.accepted, check, &finding.element)
        });
        let standing: Vec<&Finding> = findings
            .iter()
            .filter(|finding| finding.severity != Severity::Note && finding.accepted.is_none())
            .collect();
        let doubt = answer.doubt.as_ref().filter(|_| !is_complete);
        let result = match (standing.first(), doubt) {
            (Some(first), _) => {
                let mut reason = first.message.clone();
                if standing.len() > 1 {
                    reason = format!("{}. The first: {reason}", count(standing.len(), "finding"));
                }
                if let Some(doubt) = doubt {
                    reason += &format!(" There may be more. {}", self.unknown(name, doubt, answer).reason);
                }
                CheckResult {
                    trace: first.trace.clone(),
                    ..self.result(name, Verdict::Violated, reason, answer)
                }
            }
            (None, Some(doubt)) => self.unknown(name, doubt, answer),
            (None, None) if findings.is_empty() => {
                self.result(name, Verdict::Holds, all_well.to_owned(), answer)
            }
            (None, None) => {
                let reason =
                    format!("Nothing but {} accepted or worth a note.", count(findings.len(), "finding"));
                self.result(name, Verdict::Holds, reason, answer)
            }
        };
        CheckResult { check: Some(check.to_owned()), findings, ..result }
    }
}

fn note(finding: Finding) -> Finding {
    Finding { severity: Severity::Note, ..finding }
}
