//! Makes a system cheaper to compile and to run, and leaves its states and choices as they are.

use rustc_hash::FxHashSet;

use super::fold::computes;
use crate::{Block, NoteId, Stmt, System, index, walk_block};

/// A procedure is copied to each of its calls up to the first size, and moved to its only call up to
/// the second. Larger functions take compilers longer than their calls take to run.
const COPIED_SIZE: usize = 6;
const MOVED_SIZE: usize = 150;
/// Nothing more is moved into a body that has grown by this much.
const MOST_GROWTH: usize = 600;

/// Drops the notes that nothing looks at and the tests that this leaves idle, and inlines small procedures.
pub(super) fn streamline(system: &mut System, notes: &FxHashSet<NoteId>) {
    let mut calls = vec![0_usize; system.procedures.len()];
    system.for_each_stmt(|stmt| {
        if let Stmt::Call(procedure) = stmt {
            calls[index(*procedure)] += 1;
        }
    });
    // Procedures come first, and each after those that it calls.
    let mut inlined: Vec<Option<(Block, usize)>> = Vec::new();
    for body in system.bodies_mut() {
        rewrite(body, notes, &inlined, &mut 0);
        if let Some(&calls) = calls.get(inlined.len()) {
            let mut size = 0;
            walk_block(body, &mut |_| size += 1);
            let is_inlined = size <= if calls == 1 { MOVED_SIZE } else { COPIED_SIZE };
            inlined.push(is_inlined.then(|| (body.clone(), size)));
        }
    }
    super::fold::clear_uncalled_procedures(system);
}

fn rewrite(
    block: &mut Block,
    notes: &FxHashSet<NoteId>,
    inlined: &[Option<(Block, usize)>],
    growth: &mut usize,
) {
    for mut stmt in std::mem::take(block) {
        stmt.blocks_mut().into_iter().for_each(|inner| rewrite(inner, notes, inlined, growth));
        match &stmt {
            Stmt::Note(note, _) if !notes.contains(note) => {}
            Stmt::If(test, ..) | Stmt::Switch(test, _)
                if stmt.blocks().iter().all(|inner| inner.is_empty()) && !computes(test) => {}
            Stmt::Call(procedure) => match &inlined[index(*procedure)] {
                Some((body, size)) if *size <= 1 || *growth < MOST_GROWTH => {
                    *growth += size;
                    block.extend(body.iter().cloned());
                }
                _ => block.push(stmt),
            },
            _ => block.push(stmt),
        }
    }
}
