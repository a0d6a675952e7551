//! Walks over every statement of a system, for passes that read or replace them.

use crate::{Block, Expr, Stmt, System};

impl System {
    /// Procedures in order, then the start, then the steps.
    pub fn bodies(&self) -> impl Iterator<Item = &Block> {
        let procedures = self.procedures.values().map(|procedure| &procedure.body);
        procedures.chain([&self.start]).chain(self.steps.values().map(|step| &step.body))
    }

    pub fn bodies_mut(&mut self) -> impl Iterator<Item = &mut Block> {
        let procedures = self.procedures.values_mut().map(|procedure| &mut procedure.body);
        procedures.chain([&mut self.start]).chain(self.steps.values_mut().map(|step| &mut step.body))
    }

    pub fn for_each_stmt<'a>(&'a self, mut visit: impl FnMut(&'a Stmt)) {
        self.bodies().for_each(|body| walk_block(body, &mut visit));
    }

    /// Replaces each statement, inner ones first, by what `replace` pushes for it.
    pub fn rewrite_stmts(&mut self, mut replace: impl FnMut(Stmt, &mut Block)) {
        self.bodies_mut().for_each(|body| rewrite_block(body, &mut replace));
    }

    /// The expressions outside bodies: guards, waits, clocks and rest.
    pub fn conditions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let steps = self
            .steps
            .values_mut()
            .flat_map(|step| [Some(&mut step.guard), step.wait.as_mut().map(|wait| &mut wait.at_least)]);
        let clocks =
            self.clocks.values_mut().flat_map(|clock| [Some(&mut clock.running), clock.deadline.as_mut()]);
        steps.chain(clocks).chain([self.at_rest.as_mut()]).flatten()
    }
}

impl Stmt {
    /// The expressions that this statement itself evaluates. A note's values influence nothing, and
    /// are left out.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Stmt::Assign(_, expr) | Stmt::Push(_, expr) | Stmt::Remove(_, expr) => vec![expr],
            Stmt::If(expr, ..) | Stmt::Switch(expr, _) | Stmt::While { condition: expr, .. } => vec![expr],
            Stmt::Choose(_, branches) => branches.iter().map(|(guard, _)| guard).collect(),
            _ => Vec::new(),
        }
    }
}

/// Visits each statement before those inside it. Calls are not followed.
pub fn walk_block<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks().into_iter().for_each(|inner| walk_block(inner, visit));
    }
}

fn rewrite_block(block: &mut Block, replace: &mut impl FnMut(Stmt, &mut Block)) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().into_iter().for_each(|inner| rewrite_block(inner, replace));
        replace(stmt, block);
    }
}
