//! The cone of influence: a graph of what needs what, walked once from everything that must stay.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Observed;
use super::magnitude::Magnitudes;
use crate::{Block, ChoiceId, Expr, NoteId, ProcId, Stmt, System, VarId};

pub(super) struct Cone {
    pub vars: FxHashSet<VarId>,
    pub unknowns_outside: FxHashSet<NoteId>,
}

/// Copies of a choice, or of an unknown, stay or go together, since a replay cannot tell them apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Root,
    Var(VarId),
    /// Numbered in the order of [`System::for_each_stmt`].
    Stmt(u32),
    Procedure(ProcId),
    Choice(ChoiceId),
    Unknown(NoteId),
}

/// Removes every statement outside the cone.
pub(super) fn cut(system: &mut System, keep: &Observed) -> Cone {
    let mut graph = Graph::default();
    system.conditions_mut().for_each(|condition| graph.reads(Node::Root, condition));
    keep.exprs.iter().for_each(|expr| graph.reads(Node::Root, expr));
    let magnitudes = Magnitudes::of(system, keep.arithmetic);
    let owners =
        system.procedures.iter().map(|(id, _)| Node::Procedure(id)).chain(std::iter::repeat(Node::Root));
    for (body, owner) in system.bodies().zip(owners) {
        graph.add_block(body, owner, keep, &magnitudes);
    }

    let needed = graph.needed();
    let mut unknowns_outside = FxHashSet::default();
    system.for_each_stmt(|stmt| match stmt {
        Stmt::Unknown { note, .. } if !needed.contains(&Node::Unknown(*note)) => {
            _ = unknowns_outside.insert(*note)
        }
        _ => {}
    });
    let mut numbered = 0;
    system.bodies_mut().for_each(|body| prune(body, &needed, &mut numbered));
    let vars = system.vars.iter().map(|(var, _)| var).filter(|var| needed.contains(&Node::Var(*var)));
    Cone { vars: vars.collect(), unknowns_outside }
}

fn prune(block: &mut Block, needed: &FxHashSet<Node>, numbered: &mut u32) {
    block.retain_mut(|stmt| {
        let stays = needed.contains(&Node::Stmt(*numbered));
        *numbered += 1;
        stmt.blocks_mut().into_iter().for_each(|inner| prune(inner, needed, numbered));
        if let Stmt::Switch(_, cases) = stmt {
            cases.retain(|(_, body)| !body.is_empty());
        }
        stays
    });
}

#[derive(Default)]
struct Graph {
    needs: FxHashMap<Node, Vec<Node>>,
    numbered: u32,
}

impl Graph {
    fn need(&mut self, from: Node, to: Node) {
        self.needs.entry(from).or_default().push(to);
    }

    fn tie(&mut self, one: Node, other: Node) {
        self.need(one, other);
        self.need(other, one);
    }

    fn reads(&mut self, reader: Node, expr: &Expr) {
        expr.for_each_var(|var| self.need(reader, Node::Var(var)));
    }

    fn add_block(&mut self, block: &[Stmt], parent: Node, keep: &Observed, magnitudes: &Magnitudes) {
        for stmt in block {
            let node = Node::Stmt(self.numbered);
            self.numbered += 1;
            self.need(node, parent);
            for operand in stmt.operands() {
                self.reads(node, operand);
                if magnitudes.may_fault(operand) {
                    self.need(Node::Root, node);
                }
            }
            match stmt {
                Stmt::Assign(var, _) => self.need(Node::Var(*var), node),
                Stmt::Push(queue, _) | Stmt::Remove(queue, _) => self.tie(Node::Var(*queue), node),
                Stmt::Pick { choice, var, .. } => {
                    self.need(Node::Var(*var), node);
                    self.tie(Node::Choice(*choice), node);
                }
                Stmt::Choose(choice, _) => self.tie(Node::Choice(*choice), node),
                Stmt::Call(procedure) => self.need(Node::Procedure(*procedure), node),
                Stmt::Unknown { note, affects } => {
                    self.tie(Node::Unknown(*note), node);
                    match affects {
                        Some(vars) => vars.iter().for_each(|var| self.need(Node::Var(*var), node)),
                        None => self.need(Node::Root, node),
                    }
                }
                Stmt::Note(note, _) if keep.notes.contains(note) => self.need(Node::Root, node),
                // A loop stays because it might never end.
                Stmt::While { .. } | Stmt::Restart(_) | Stmt::Fault(_) => self.need(Node::Root, node),
                Stmt::If(..) | Stmt::Switch(..) | Stmt::Note(..) => {}
            }
            stmt.blocks().into_iter().for_each(|inner| self.add_block(inner, node, keep, magnitudes));
        }
    }

    fn needed(&self) -> FxHashSet<Node> {
        let mut needed = FxHashSet::from_iter([Node::Root]);
        let mut pending = vec![Node::Root];
        while let Some(node) = pending.pop() {
            pending.extend(self.needs.get(&node).into_iter().flatten().filter(|next| needed.insert(**next)));
        }
        needed
    }
}
