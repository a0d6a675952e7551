//! Constant folding: variables that never change, and the branches, steps and procedures that this kills.

use la_arena::ArenaMap;

use crate::{
    Block, Expr, Stmt, Storage, System, UnaryOp, Value, VarId, apply_binary, apply_unary, index, walk_block,
};

/// Each round can uncover more constants. Real models settle in two or three, and stopping early is safe.
const ROUNDS: usize = 8;

/// For a queue, the value is that of an item out of range.
pub(super) type Constants = ArenaMap<VarId, Value>;

pub(super) fn fold(system: &mut System) -> Constants {
    let mut constants = Constants::default();
    for round in 0..ROUNDS {
        let found = find_constants(system);
        if round > 0 && found.iter().count() == constants.iter().count() {
            break;
        }
        constants = found;
        system.conditions_mut().for_each(|condition| fold_expr(condition, &constants));
        for step in system.steps.values_mut().filter(|step| step.guard == Expr::FALSE) {
            (step.body, step.wait) = (Vec::new(), None);
        }
        for clock in system.clocks.values_mut().filter(|clock| clock.running == Expr::FALSE) {
            clock.deadline = None;
        }
        system.rewrite_stmts(|stmt, block| fold_stmt(stmt, &constants, block));
        clear_uncalled_procedures(system);
    }
    constants
}

fn find_constants(system: &System) -> Constants {
    let mut changes = vec![false; system.vars.len()];
    system.for_each_stmt(|stmt| match stmt {
        Stmt::Assign(var, Expr::Const(value)) if *value == system.vars[*var].initial => {}
        Stmt::Assign(var, _) | Stmt::Push(var, _) | Stmt::Pick { var, .. } => changes[index(*var)] = true,
        // An unknown that may write anything is never stepped over, so nothing after it is explored.
        Stmt::Unknown { affects, .. } => affects.iter().flatten().for_each(|var| changes[index(*var)] = true),
        _ => {}
    });
    let unchanged = system.vars.iter().filter(|(id, _)| !changes[index(*id)]);
    let values = unchanged.map(|(id, var)| match var.storage {
        Storage::Queue { .. } => (id, super::zero(var.domain.sort())),
        _ => (id, var.initial),
    });
    values.collect()
}

pub(super) fn clear_uncalled_procedures(system: &mut System) {
    fn mark(body: &Block, called: &mut [bool]) {
        walk_block(body, &mut |stmt| {
            if let Stmt::Call(procedure) = stmt {
                called[index(*procedure)] = true;
            }
        });
    }
    let mut called = vec![false; system.procedures.len()];
    system.bodies().skip(called.len()).for_each(|body| mark(body, &mut called));
    for (id, procedure) in system.procedures.iter_mut().rev() {
        if called[index(id)] { mark(&procedure.body, &mut called) } else { procedure.body.clear() }
    }
}

/// A `Choose` keeps its branches in place, because decisions name them by index.
fn fold_stmt(mut stmt: Stmt, constants: &Constants, block: &mut Block) {
    match &mut stmt {
        Stmt::Assign(_, expr) | Stmt::Push(_, expr) | Stmt::Remove(_, expr) => fold_expr(expr, constants),
        Stmt::If(expr, ..) | Stmt::Switch(expr, _) | Stmt::While { condition: expr, .. } => {
            fold_expr(expr, constants)
        }
        Stmt::Choose(_, branches) => {
            for (guard, body) in branches {
                fold_expr(guard, constants);
                if *guard == Expr::FALSE {
                    body.clear();
                }
            }
        }
        Stmt::Note(_, values) => values.clear(),
        _ => {}
    }
    match stmt {
        Stmt::If(Expr::Const(Value::Int(truth)), then, otherwise) => {
            block.extend(if truth != 0 { then } else { otherwise })
        }
        Stmt::Switch(Expr::Const(Value::Int(subject)), cases) => {
            block.extend(cases.into_iter().filter(|(value, _)| *value == subject).flat_map(|(_, body)| body));
        }
        Stmt::While { condition: Expr::Const(Value::Int(0)), .. } => {}
        other => block.push(other),
    }
}

fn fold_expr(expr: &mut Expr, constants: &Constants) {
    *expr = folded(std::mem::replace(expr, Expr::FALSE), constants);
}

/// Whatever would fault is left as it is.
fn folded(expr: Expr, constants: &Constants) -> Expr {
    let fold = |inner: Expr| folded(inner, constants);
    match expr {
        Expr::Var(var) if constants.contains_idx(var) => Expr::Const(constants[var]),
        Expr::Len(queue) if constants.contains_idx(queue) => Expr::int(0),
        Expr::Item(queue, at) if constants.contains_idx(queue) && !computes(&at) => {
            Expr::Const(constants[queue])
        }
        Expr::Item(queue, at) => Expr::Item(queue, Box::new(fold(*at))),
        Expr::Const(_) | Expr::Var(_) | Expr::Len(_) => expr,
        Expr::Unary(op, operand) => match fold(*operand) {
            Expr::Const(value) if let Ok(result) = apply_unary(op, value) => Expr::Const(result),
            operand => Expr::unary(op, operand),
        },
        Expr::Binary(op, left, right) => match (fold(*left), fold(*right)) {
            (Expr::Const(left), Expr::Const(right)) if let Ok(result) = apply_binary(op, left, right) => {
                Expr::Const(result)
            }
            (left, right) => Expr::binary(op, left, right),
        },
        Expr::All(operands) => decided(Expr::all(operands.into_iter().map(fold))),
        Expr::Any(operands) => decided(Expr::any(operands.into_iter().map(fold))),
        Expr::If(condition, then, otherwise) => match fold(*condition) {
            Expr::Const(Value::Int(truth)) => fold(if truth != 0 { *then } else { *otherwise }),
            condition => Expr::conditional(condition, fold(*then), fold(*otherwise)),
        },
    }
}

/// A connective that ends in its deciding constant is that constant, unless an operand may fault first.
fn decided(connective: Expr) -> Expr {
    match &connective {
        Expr::All(operands) if operands.last() == Some(&Expr::FALSE) && !computes(&connective) => Expr::FALSE,
        Expr::Any(operands) if operands.last() == Some(&Expr::TRUE) && !computes(&connective) => Expr::TRUE,
        _ => connective,
    }
}

pub(super) fn computes(expr: &Expr) -> bool {
    let mut found = false;
    expr.walk(&mut |inner| match inner {
        Expr::Binary(op, ..) => found |= !op.is_comparison(),
        Expr::Unary(UnaryOp::Floor, _) => found = true,
        _ => {}
    });
    found
}
