mod reduce;
mod replay;

use statewalk_ir::{Block, Domain, Expr, Owner, Step, StepId, Storage, System, Value, Var, VarId};

fn declare(system: &mut System, storage: Storage) -> VarId {
    system.vars.alloc(Var { name: "x".into(), domain: Domain::Integer, storage, initial: Value::Int(0) })
}

fn add_step(system: &mut System, guard: Expr, body: Block) -> StepId {
    system.steps.alloc(Step { name: "step".into(), owner: Owner::Part(0), guard, wait: None, body })
}
