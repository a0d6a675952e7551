mod limits;
mod random;

use std::rc::Rc;

use statewalk::WasmtimeHost;
use statewalk_engine::{Budget, Host, Reach, Search};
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
