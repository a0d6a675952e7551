//! Picks the search that answers a question.

use std::rc::Rc;

use statewalk_ir::System;

use crate::timed::ZoneSearch;
use crate::{Budget, Ending, Host, Outcome, Question, Reach, Search, Statistics};

/// Zones answer all but [`Question::Reach`] without clocks, and no other question takes a digitised system.
/// A search that cannot be made is one that has already ended, with the reason.
pub fn start(system: Rc<System>, question: Question, host: Rc<dyn Host>, budget: Budget) -> Box<dyn Search> {
    let witnesses = if let Question::Reach(goals) = &question { goals.len() } else { 1 };
    choose(system, question, host, budget).unwrap_or_else(|ending| {
        Box::new(Ended(Outcome { witnesses: vec![None; witnesses], ending, open: None }))
    })
}

fn choose(
    system: Rc<System>,
    question: Question,
    host: Rc<dyn Host>,
    budget: Budget,
) -> Result<Box<dyn Search>, Ending> {
    match question {
        Question::Reach(goals) if system.clocks.is_empty() => {
            Ok(Box::new(Reach::new(system, &goals, host, budget)?))
        }
        _ => Ok(Box::new(ZoneSearch::new(system, question, host, budget)?)),
    }
}

struct Ended(Outcome);

impl Search for Ended {
    fn advance(&mut self) -> bool {
        true
    }

    fn statistics(&self) -> Statistics {
        Statistics::default()
    }

    fn outcome(&self) -> Outcome {
        self.0.clone()
    }
}
