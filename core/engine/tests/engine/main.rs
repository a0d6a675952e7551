mod endless;
mod limits;
mod ltl;
mod random;
mod ticks;
mod zones;

use std::rc::Rc;

use statewalk::WasmtimeHost;
use statewalk_engine::{Budget, Host, Outcome, Question, Reach, Search, Statistics, start};
use statewalk_ir::{Goal, System};

const AMPLE: Budget = Budget { memory_bytes: 1 << 30, states: 1 << 30 };

fn host() -> Rc<dyn Host> {
    Rc::new(WasmtimeHost::new())
}

fn search(system: &System, goals: &[Goal], budget: Budget) -> Reach {
    let mut search = Reach::new(Rc::new(system.clone()), goals, host(), budget).unwrap();
    while !search.advance() {}
    search
}

fn ask(system: &System, question: Question, budget: Budget) -> (Outcome, Statistics) {
    let mut search = start(Rc::new(system.clone()), question, host(), budget);
    while !search.advance() {}
    (search.outcome(), search.statistics())
}
