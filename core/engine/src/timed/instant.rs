//! All that can happen within one instant, from one kept state to the next ones.
//!
//! Most states of a real model lie between two rests, hundreds for each rest, and a zone would only pass
//! through them. So they are searched once, without zones, and forgotten. What remains is a leap: its
//! end, what it waited for, and which clocks it left running.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxBuildHasher;
use statewalk_ir::{ClockId, Owner, StepId, index};

use super::timing::{Probes, Timing, Wait};
use crate::{Ending, Expansion, Kernel};

/// An instant with more states, which may be endless, is not leapt over.
const MOST_NODES: usize = 1 << 14;

/// The source's clocks and their waits are each a set in half a word.
const MOST_BITS: usize = 31;
/// Counts as a wait, because a leap without an input is as good as one with.
const HAS_INPUT: u32 = 1 << MOST_BITS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Searched {
    Whole,
    /// It is too large, or leaps would hide what is looked for.
    Unfit,
    /// A value outgrew its field.
    Outgrown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Trail {
    /// Bits for the source's waits, clock by clock.
    waited: u32,
    /// Bits for the source's clocks that have run all along.
    kept: u32,
}

impl Trail {
    pub fn has_input(self) -> bool {
        self.waited & HAS_INPUT != 0
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub trail: Trail,
    pub parent: usize,
    /// `None` at the source.
    pub step: Option<StepId>,
    /// Of the source's clocks, by this step.
    pub restarted: u32,
    pub steps: u32,
}

/// The state that an instant begins with.
pub(super) struct Source<'a> {
    pub state: &'a [u64],
    pub row: &'a [u64],
    pub timing: &'a Timing,
    pub probes: &'a Probes,
}

impl Source<'_> {
    pub fn fits(&self) -> bool {
        self.timing.clocks.len().max(self.waits().count()) <= MOST_BITS
    }

    fn waits(&self) -> impl Iterator<Item = Wait> {
        self.timing.clocks.iter().flat_map(|running| {
            running.waits.iter().map(|micros| Wait { clock: running.clock, micros: *micros })
        })
    }

    pub fn waits_of(&self, trail: Trail) -> Vec<Wait> {
        self.waits()
            .enumerate()
            .filter(|(bit, _)| trail.waited >> bit & 1 != 0)
            .map(|(_, wait)| wait)
            .collect()
    }

    pub fn keeps(&self, trail: Trail, clock: ClockId) -> bool {
        trail.kept & self.bits([clock]) != 0
    }

    pub fn bits(&self, clocks: impl IntoIterator<Item = ClockId>) -> u32 {
        clocks.into_iter().fold(0, |bits, clock| bits | (1u64 << self.timing.dimension(clock) >> 1) as u32)
    }
}

type NodeTest<'a> = dyn Fn(&Instant, usize) -> bool + 'a;

#[derive(Default)]
pub(super) struct Instant {
    /// Whether an instant is unfit if a run can stay in it, by a loop or by getting stuck.
    must_end: bool,
    /// Kept only then: the two nodes of each step, and whether it waits.
    links: Vec<(u32, u32, bool)>,
    pub nodes: Vec<Node>,
    /// The nodes whose states must be kept, nearest first.
    pub ends: Vec<usize>,
    /// For each node, its state and then its probes.
    rows: Vec<u64>,
    state_words: usize,
    row_words: usize,
    table: HashTable<u32>,
    waiting: Vec<usize>,
    batch: Vec<u64>,
}

impl Instant {
    pub fn new(must_end: bool) -> Instant {
        Instant { must_end, ..Instant::default() }
    }

    pub fn state(&self, node: usize) -> &[u64] {
        &self.rows[node * self.row_words..][..self.state_words]
    }

    pub fn probes(&self, node: usize) -> &[u64] {
        &self.rows[node * self.row_words..][self.state_words..self.row_words]
    }

    /// Searches breadth first. A leap ends at rest, where the letter changes, and where the kernel has
    /// something to report. Given a `wanted` end, it passes all reports and stops there.
    pub fn search(
        &mut self,
        kernel: &mut Kernel,
        source: &Source,
        wanted: Option<&NodeTest<'_>>,
        source_reports: &mut impl FnMut(&Kernel),
    ) -> Result<Searched, Ending> {
        (self.state_words, self.row_words) = (source.state.len(), source.state.len() + source.row.len());
        self.rows.clear();
        self.rows.extend(source.state.iter().chain(source.row));
        let trail =
            Trail { waited: 0, kept: source.bits(source.timing.clocks.iter().map(|running| running.clock)) };
        self.nodes.clear();
        self.nodes.push(Node { trail, parent: 0, step: None, restarted: 0, steps: 0 });
        self.ends.clear();
        self.table.clear();
        self.links.clear();
        self.waiting.clear();
        self.waiting.push(0);
        let mut done = 0;
        while done < self.waiting.len() {
            if wanted.is_none() && self.nodes.len() > MOST_NODES {
                return Ok(Searched::Unfit);
            }
            let steps = self.nodes[self.waiting[done]].steps;
            let level = self.waiting[done..]
                .iter()
                .take(kernel.batch())
                .take_while(|node| self.nodes[**node].steps == steps);
            let (batch, known) = (done..done + level.count(), self.nodes.len());
            done = batch.end;
            self.batch.clear();
            for &node in &self.waiting[batch.clone()] {
                self.batch.extend_from_slice(&self.rows[node * self.row_words..][..self.state_words]);
            }
            let heeds_reports = wanted.is_none() && steps > 0;
            if heeds_reports {
                self.end_where_conditions_hold(kernel, batch.clone())?;
            }
            kernel.load(&self.batch);
            loop {
                let expansion = kernel.expand()?;
                if expansion == Expansion::Outgrown {
                    return Ok(Searched::Outgrown);
                }
                if steps == 0 {
                    source_reports(kernel);
                } else if heeds_reports {
                    self.ends.extend(
                        kernel
                            .reports()
                            .iter()
                            .map(|(_, origin)| self.waiting[batch.start + origin.source as usize]),
                    );
                }
                self.add_successors(kernel, source, batch.start);
                if expansion == Expansion::Done {
                    break;
                }
            }
            if let Some(found) =
                wanted.and_then(|wanted| (known..self.nodes.len()).find(|node| wanted(self, *node)))
            {
                self.ends = vec![found];
                return Ok(Searched::Whole);
            }
        }
        if wanted.is_some() {
            self.ends.clear();
        }
        self.ends.sort_unstable();
        self.ends.dedup();
        Ok(if self.must_end && wanted.is_none() && !self.always_ends() {
            Searched::Unfit
        } else {
            Searched::Whole
        })
    }

    /// Whether there is no loop, and every node but the source is kept or can go on without waiting.
    fn always_ends(&mut self) -> bool {
        let (mut goes_on, mut entries) = (vec![false; self.nodes.len()], vec![0u32; self.nodes.len()]);
        self.ends.iter().chain([&0]).for_each(|node| goes_on[*node] = true);
        for &(from, to, waits) in &self.links {
            goes_on[from as usize] |= !waits;
            entries[to as usize] += 1;
        }
        self.links.sort_unstable_by_key(|(from, ..)| *from);
        let (mut ready, mut sorted) = (vec![0], 0);
        while let Some(node) = ready.pop() {
            sorted += 1;
            let later = &self.links[self.links.partition_point(|(from, ..)| *from < node)..];
            for &(_, to, _) in later.iter().take_while(|(from, ..)| *from == node) {
                entries[to as usize] -= 1;
                ready.extend((entries[to as usize] == 0).then_some(to));
            }
        }
        sorted == self.nodes.len() && !goes_on.contains(&false)
    }

    /// A test names only the first state in which a condition holds, so then each is tested alone.
    fn end_where_conditions_hold(
        &mut self,
        kernel: &mut Kernel,
        batch: std::ops::Range<usize>,
    ) -> Result<(), Ending> {
        kernel.test(&self.batch)?;
        if !kernel.reports().is_empty() {
            for (state, node) in self.batch.chunks_exact(self.state_words).zip(&self.waiting[batch]) {
                kernel.test(state)?;
                self.ends.extend((!kernel.reports().is_empty()).then_some(*node));
            }
        }
        Ok(())
    }

    fn add_successors(&mut self, kernel: &Kernel, source: &Source, first_source: usize) {
        let (details, probes, letter) = (kernel.details(), source.probes, source.probes.letter(source.row));
        for (successor, state) in kernel.successors().chunks_exact(self.state_words).enumerate() {
            let origin = details.origin(successor);
            let parent = self.waiting[first_source + origin.source as usize];
            let Node { mut trail, steps, .. } = self.nodes[parent];
            let wait = origin.step.and_then(|step| probes.wait(self.probes(parent), index(step)));
            if origin.step.is_some_and(|step| kernel.system().steps[step].owner == Owner::Environment)
                && self.must_end
            {
                trail.waited |= HAS_INPUT;
            }
            if let Some(wait) = wait {
                // A clock that was restarted in this instant is still at zero.
                let bit = source
                    .waits()
                    .position(|known| known == wait)
                    .filter(|_| source.keeps(trail, wait.clock));
                let Some(bit) = bit else { continue };
                trail.waited |= 1 << bit;
            }
            let (row, restarted) = (details.probes(successor), source.bits(details.restarted(successor)));
            for (bit, running) in source.timing.clocks.iter().enumerate() {
                trail.kept &= !(u32::from(!probes.is_running(row, running.clock)) << bit);
            }
            trail.kept &= !restarted;

            let Instant { nodes, rows, table, state_words, row_words, .. } = self;
            let state_of = |node: u32| &rows[node as usize * *row_words..][..*state_words];
            let hash = |state: &[u64]| FxBuildHasher.hash_one(state);
            // An earlier node that waited for no more makes this one needless.
            let is_as_good = |node: &u32| {
                let known = nodes[*node as usize].trail;
                known.kept == trail.kept
                    && known.waited & !trail.waited == 0
                    && state_of(*node).iter().zip(state).all(|(a, b)| a == b)
            };
            let entry = table.entry(hash(state), is_as_good, |node| hash(state_of(*node)));
            if self.must_end {
                let node =
                    if let Entry::Occupied(known) = &entry { *known.get() } else { nodes.len() as u32 };
                self.links.push((parent as u32, node, wait.is_some()));
            }
            let Entry::Vacant(entry) = entry else { continue };
            entry.insert(nodes.len() as u32);
            let is_end = probes.is_at_rest(row) || probes.letter(row) != letter;
            if is_end { &mut self.ends } else { &mut self.waiting }.push(nodes.len());
            nodes.push(Node { trail, parent, step: origin.step, restarted, steps: steps + 1 });
            rows.extend_from_slice(state);
            rows.extend_from_slice(row);
        }
    }
}
