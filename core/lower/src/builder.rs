//! Writes the transition system, with no knowledge of models.

use petgraph::unionfind::UnionFind;
use statewalk_ir::{
    BinaryOp, Block, ChoiceId, Domain, Expr, Footprint, Footprints, NoteId, Procedure, Stmt, Storage, System,
    Value, Var, VarId,
};

use crate::{Meaning, SourceMap};

#[derive(Default)]
pub struct Builder {
    pub system: System,
    pub map: SourceMap,
    pub footprints: Footprints,
    choices: u32,
}

pub fn set(var: VarId, value: i64) -> Stmt {
    Stmt::Assign(var, Expr::int(value))
}

pub fn is(var: VarId, value: i64) -> Expr {
    Expr::Var(var).equals(value)
}

pub fn less(left: Expr, right: Expr) -> Expr {
    Expr::binary(BinaryOp::Lt, left, right)
}

pub fn positive(number: impl Into<Expr>) -> Expr {
    less(Expr::int(0), number.into())
}

pub fn branch(condition: Expr, then: Block, otherwise: Block) -> Block {
    match condition {
        Expr::Const(Value::Int(0)) => otherwise,
        Expr::Const(_) => then,
        condition => vec![Stmt::If(condition, then, otherwise)],
    }
}

/// The condition must not fault, since it is left out with an empty body.
pub fn when(condition: Expr, then: Block) -> Block {
    if then.is_empty() { then } else { branch(condition, then, Vec::new()) }
}

pub fn switch(on: impl Into<Expr>, cases: impl IntoIterator<Item = (i64, Block)>) -> Block {
    let cases: Vec<(i64, Block)> = cases.into_iter().filter(|(_, body)| !body.is_empty()).collect();
    if cases.is_empty() { Vec::new() } else { vec![Stmt::Switch(on.into(), cases)] }
}

pub fn range(max: usize) -> Domain {
    Domain::Range { min: 0, max: max as i64 }
}

pub fn zero(domain: Domain) -> Value {
    if domain == Domain::Real { Value::Real(0.0) } else { Value::Int(0) }
}

impl Builder {
    pub fn var(&mut self, name: impl Into<String>, domain: Domain, storage: Storage) -> VarId {
        self.system.vars.alloc(Var { name: name.into(), domain, storage, initial: zero(domain) })
    }

    pub fn flag(&mut self, name: impl Into<String>, storage: Storage) -> VarId {
        self.var(name, Domain::BOOLEAN, storage)
    }

    pub fn clear(&self, var: VarId) -> Stmt {
        Stmt::Assign(var, Expr::Const(zero(self.system.vars[var].domain)))
    }

    pub fn meaning(&mut self, meaning: Meaning) -> NoteId {
        self.map.notes.push(meaning);
        NoteId(self.map.notes.len() as u32 - 1)
    }

    pub fn note(&mut self, meaning: Meaning) -> Stmt {
        Stmt::Note(self.meaning(meaning), Vec::new())
    }

    pub fn choice(&mut self) -> ChoiceId {
        self.choices += 1;
        ChoiceId(self.choices - 1)
    }

    pub fn choose(&mut self, mut branches: Vec<(Expr, Block)>) -> Block {
        branches.retain(|(guard, _)| *guard != Expr::FALSE);
        if branches.len() > 1 {
            return vec![Stmt::Choose(self.choice(), branches)];
        }
        branches.pop().map(|(guard, body)| branch(guard, body, Vec::new())).unwrap_or_default()
    }

    /// Code that runs `body` and is small enough to copy.
    pub fn shared(&mut self, name: impl Into<String>, body: Block) -> Block {
        let is_plain =
            |stmt: &Stmt| matches!(stmt, Stmt::Call(_) | Stmt::Note(..) | Stmt::Assign(_, Expr::Const(_)));
        if body.len() <= 3 && body.iter().all(is_plain) {
            return body;
        }
        vec![Stmt::Call(self.system.procedures.alloc(Procedure { name: name.into(), body }))]
    }

    /// Code that is known to commute with all that may run beside it, whatever it touches.
    pub fn commuting(&mut self, name: impl Into<String>, body: Block) -> Block {
        let procedure = self.system.procedures.alloc(Procedure { name: name.into(), body });
        self.footprints.ignore(procedure);
        vec![Stmt::Call(procedure)]
    }

    pub fn footprint(&mut self, block: &[Stmt]) -> Footprint {
        self.footprints.of(&self.system, block)
    }

    /// What the code shares with other code: temporaries are its own business.
    pub fn lasting(&self, mut footprint: Footprint) -> Footprint {
        let lasts = |var: &VarId| self.system.vars[*var].storage != Storage::Temporary;
        footprint.reads.retain(lasts);
        footprint.writes.retain(lasts);
        footprint
    }

    /// Runs each block whose condition holds at the outset: in every order among those that share
    /// something, and in one order otherwise. `race` is noted when the order is a real choice.
    pub fn in_any_order(&mut self, mut blocks: Vec<(Expr, Block)>, race: Option<Meaning>) -> Block {
        blocks.retain(|(_, body)| !body.is_empty());
        if blocks.len() < 2 {
            return blocks.into_iter().flat_map(|(condition, body)| when(condition, body)).collect();
        }
        let footprints: Vec<Footprint> = blocks
            .iter()
            .map(|(_, body)| {
                let footprint = self.footprint(body);
                self.lasting(footprint)
            })
            .collect();
        let mut groups = UnionFind::<usize>::new(blocks.len());
        for (index, footprint) in footprints.iter().enumerate() {
            for (earlier, other) in footprints[..index].iter().enumerate() {
                if footprint.conflicts_with(other) {
                    groups.union(earlier, index);
                }
            }
        }
        let mut members: Vec<Vec<(Expr, Block)>> = vec![Vec::new(); blocks.len()];
        for (group, block) in groups.into_labeling().into_iter().zip(blocks) {
            members[group].push(block);
        }
        let code = members.into_iter().map(|mut group| match group.len() {
            0 | 1 => group.pop().map(|(condition, body)| when(condition, body)).unwrap_or_default(),
            _ => self.in_every_order(group, race.clone()),
        });
        code.flatten().collect()
    }

    fn in_every_order(&mut self, blocks: Vec<(Expr, Block)>, race: Option<Meaning>) -> Block {
        let mut code = Block::new();
        let mut branches = Vec::new();
        for (condition, body) in blocks {
            let waiting = self.flag("waits its turn", Storage::Temporary);
            code.push(Stmt::Assign(waiting, condition));
            branches.push((Expr::Var(waiting), [vec![set(waiting, 0)], body].concat()));
        }
        let waiting: Vec<Expr> = branches.iter().map(|(waiting, _)| waiting.clone()).collect();
        if let Some(race) = race {
            code.extend(when(several(&waiting), vec![self.note(race)]));
        }
        let choice = self.choice();
        self.map.order_choices.push(choice);
        let rounds = branches.len();
        let round = self.shared("one turn", vec![Stmt::Choose(choice, branches)]);
        code.extend(std::iter::repeat_n(round, rounds).flatten());
        code
    }
}

/// Whether two or more of the conditions hold.
pub fn several(conditions: &[Expr]) -> Expr {
    fn count(conditions: &[Expr]) -> Expr {
        match conditions {
            [] => Expr::int(0),
            [only] => only.clone(),
            _ => {
                let (left, right) = conditions.split_at(conditions.len() / 2);
                Expr::binary(BinaryOp::Add, count(left), count(right))
            }
        }
    }
    less(Expr::int(1), count(conditions))
}
