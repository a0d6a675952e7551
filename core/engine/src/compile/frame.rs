//! The words that the kernel and its compiled code share. Every position here counts words.

use statewalk_ir::System;

use super::Survey;
use crate::Watch;

/// The words at the front of the frame.
#[derive(Clone, Copy)]
pub(crate) enum Register {
    /// The table entries to call, from `Next` up to `End`. One that suspends stays `Next`.
    Next,
    End,
    /// How many states are in the input, and in the buffer for tests and probes.
    Sources,
    Inspected,
    /// How many of the states that enable the current step it has finished.
    Position,
    Produced,
    /// No path begins once `Produced` has reached this. Cleared to suspend for any other reason.
    Room,
    /// The body's number plus one in the high half, and the source's position in the low half. It
    /// rises throughout a batch.
    Origin,
    Reports,
    /// How many choices the path has met, and how many the choice vector holds.
    Depth,
    Choices,
    /// How many paths the current source has taken through the current body.
    Paths,
    /// A bit for each group of tracked temporaries that has been written.
    Written,
    Trouble,
    TroubleVar,
    TroubleValue,
}

const REGISTERS: usize = Register::TroubleValue as usize + 1;

/// What `Register::Trouble` holds, if not zero. A queue's length is outgrown by the value NaN.
pub(crate) const OUTGROWN: u64 = 1;
pub(crate) const TOO_MANY_PATHS: u64 = 2;

pub(crate) const MOST_PATHS: u64 = 1 << 20;
pub(crate) const MOST_CHOICES: usize = 1 << 12;
/// With this many reports waiting, the code suspends after its path.
pub(crate) const MOST_REPORTS: usize = 256;
/// The stamp of a mark that is not to be reported. Otherwise it is the origin last reported.
pub(crate) const MUTED: u64 = u64::MAX;

/// The buffers are sized to stay in the nearest caches.
const OUTPUT_WORDS: usize = 4096;

pub(crate) struct Frame {
    pub most_sources: usize,
    pub most_produced: usize,
    pub clock_words: usize,
    /// A successor's details: its origin, its restarted clocks, its probes.
    pub detail_words: usize,

    pub restarted: usize,
    pub temporaries: usize,
    /// The initial values of the tracked temporaries.
    pub initials: usize,
    pub stamps: usize,
    /// The positions of the sources that enable the current step.
    pub enabled: usize,
    pub input: usize,
    pub output: usize,
    pub details: usize,
    pub inspected: usize,
    pub probed: usize,
    /// Pairs of origin and mark.
    pub reports: usize,
    /// Pairs of the option taken and the number of options.
    pub choices: usize,
    pub words: usize,
}

impl Frame {
    pub fn new(system: &System, watch: &Watch, survey: &Survey, state_words: usize) -> Frame {
        let most_produced = (OUTPUT_WORDS / state_words).clamp(64, 2048);
        let most_sources = most_produced / 4;
        let clock_words = if watch.restarts { system.clocks.len().div_ceil(64) } else { 0 };
        let detail_words = 1 + clock_words + watch.probes.len();
        let mut words = REGISTERS;
        let mut take = |more: usize| {
            words += more;
            words - more
        };
        Frame {
            most_sources,
            most_produced,
            clock_words,
            detail_words,
            restarted: take(clock_words),
            // The last group is copied whole.
            temporaries: take(survey.temporaries.len() + survey.group_size()),
            initials: take(survey.tracked + survey.group_size()),
            stamps: take(survey.marks.len()),
            enabled: take(most_sources),
            input: take(most_sources * state_words),
            output: take(most_produced * state_words),
            details: take(most_produced * detail_words),
            inspected: take(most_sources * state_words),
            probed: take(most_sources * watch.probes.len()),
            reports: take(2 * (MOST_REPORTS + survey.marks.len())),
            choices: take(2 * MOST_CHOICES),
            words: take(0),
        }
    }
}
