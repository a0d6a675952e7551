//! The compiled step relation of a system, on which every explicit search runs.
//!
//! Give it sources with [`Kernel::load_start`] or [`Kernel::load`], then call [`Kernel::expand`] until
//! it is done, and read the successors and reports after each call. It knows nothing of time: a step
//! is taken whenever its guard holds, whatever its wait.

use std::ops::Range;
use std::rc::Rc;

use la_arena::{Idx, RawIdx};
use statewalk_ir::{ClockId, Expr, NoteId, Ranges, StepId, Stop, System};

use crate::compile::{Frame, MOST_PATHS, MUTED, OUTGROWN, Register, Survey, Unit, initial_bits};
use crate::layout::{Fit, Outgrowth, Planner, Repacker};
use crate::{Ending, Host, Instance, Layout, Store};

/// From this size on, the width of its states matters to a search.
const MANY_STATES: u32 = 1 << 15;

/// What a probe gives if it faults. No whole number has these bits, and negative zero is given as zero.
pub const UNDEFINED: u64 = 1 << 63;

/// What the kernel reports beyond successors and stops. What is left out costs nothing.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    pub notes: Vec<NoteId>,
    /// For [`Kernel::test`].
    pub conditions: Vec<Expr>,
    /// Evaluated in every successor, and by [`Kernel::probe`]. Each gives the bits of an `i64` or an
    /// `f64`, as its sort is.
    pub probes: Vec<Expr>,
    /// Whether each successor tells which clocks its path restarted.
    pub restarts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// A path passed this watched note.
    Note(NoteId),
    /// A path stopped, and has no successor.
    Stop(Stop),
    /// The watched condition with this index holds.
    Holds(usize),
    /// It faults.
    Undefined(usize),
}

/// Where a successor or a mark came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    /// A position among the states that were loaded or tested.
    pub source: u32,
    /// `None` for the start, and in tests.
    pub step: Option<StepId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expansion {
    /// The sources have more paths.
    Suspended,
    Done,
    /// A value does not fit its field. Nothing was produced: call [`Kernel::widen`], and load the
    /// same sources again. What earlier calls gave for them then comes again.
    Outgrown,
}

pub struct Kernel {
    system: Rc<System>,
    watch: Watch,
    host: Rc<dyn Host>,
    survey: Survey,
    planner: Planner,
    layout: Layout,
    is_tight: bool,
    frame: Frame,
    instance: Box<dyn Instance>,
    /// The bodies that the loaded sources have still to take: the start is 0, and the steps follow.
    pending: Range<usize>,
    reports: Vec<(Mark, Origin)>,
}

impl Kernel {
    pub fn new(system: Rc<System>, watch: Watch, host: Rc<dyn Host>) -> Result<Kernel, Ending> {
        let ranges = Ranges::of(&system);
        let (survey, planner) = (Survey::new(&system, &ranges, &watch), Planner::new(&system, &ranges));
        let layout = planner.plan(Fit::Generous).map_err(Ending::Failed)?;
        let (frame, instance) = build(&system, &watch, &survey, &layout, &*host)?;
        Ok(Kernel {
            system,
            watch,
            host,
            survey,
            planner,
            layout,
            is_tight: false,
            frame,
            instance,
            pending: 0..0,
            reports: Vec::new(),
        })
    }

    pub fn system(&self) -> &Rc<System> {
        &self.system
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// How many states may be loaded, tested or probed at once.
    pub fn batch(&self) -> usize {
        self.frame.most_sources
    }

    pub fn bytes(&self) -> u64 {
        8 * self.frame.words as u64
    }

    /// The successors will be the initial states.
    pub fn load_start(&mut self) {
        self.load(&self.layout.blank(&self.system));
        self.pending = 0..1;
    }

    /// The states lie end to end. What was left of earlier sources is dropped.
    pub fn load(&mut self, states: &[u64]) {
        self.fill(self.frame.input, Register::Sources, states);
        for register in [Register::Position, Register::Depth, Register::Choices, Register::Paths] {
            self.set(register, 0);
        }
        self.pending = 1..self.survey.bodies.len();
    }

    /// Follows paths from the loaded sources, step by step and within a step source by source, until
    /// a buffer is full.
    pub fn expand(&mut self) -> Result<Expansion, Ending> {
        self.set(Register::Produced, 0);
        self.set(Register::Room, self.frame.most_produced as u64);
        self.set(Register::Trouble, 0);
        self.run(self.pending.clone())?;
        self.pending.start = self.get(Register::Next) as usize;
        match self.get(Register::Trouble) {
            0 => Ok(if self.pending.is_empty() { Expansion::Done } else { Expansion::Suspended }),
            OUTGROWN => {
                self.set(Register::Produced, 0);
                self.reports.clear();
                Ok(Expansion::Outgrown)
            }
            _ => {
                let step = origin(self.get(Register::Origin)).step;
                let name = step.map_or("the start", |step| &self.system.steps[step].name);
                Err(Ending::Failed(format!(
                    "one step ({name}) can go more than {MOST_PATHS} ways, or makes too many choices"
                )))
            }
        }
    }

    /// The successors of the last expansion, end to end. A state may come more than once.
    pub fn successors(&self) -> &[u64] {
        &self.instance.words()[self.frame.output..][..self.produced() * self.layout.words()]
    }

    pub fn produced(&self) -> usize {
        self.get(Register::Produced) as usize
    }

    /// What is known of each of those successors.
    pub fn details(&self) -> Details<'_> {
        let rows = &self.instance.words()[self.frame.details..][..self.produced() * self.frame.detail_words];
        Details { rows, row_words: self.frame.detail_words, clock_words: self.frame.clock_words }
    }

    /// The marks met by the last expansion or test. An expansion gives each that is not muted at
    /// least once for every source and step that meets it.
    pub fn reports(&self) -> &[(Mark, Origin)] {
        &self.reports
    }

    /// Stops reports of the mark, and for a condition that holds also its evaluation.
    pub fn mute(&mut self, mark: Mark) {
        if let Some(number) = self.survey.mark_numbers.get(&mark) {
            self.instance.words_mut()[self.frame.stamps + number] = MUTED;
        }
    }

    /// Reports for each watched condition the first of these states in which it holds, and the first
    /// before that in which it faults. A suspended expansion is not disturbed.
    pub fn test(&mut self, states: &[u64]) -> Result<(), Ending> {
        self.fill(self.frame.inspected, Register::Inspected, states);
        let first = self.survey.bodies.len();
        self.run(first..first + self.watch.conditions.len())
    }

    /// A row of probes for each of these states. A suspended expansion is not disturbed.
    pub fn probe(&mut self, states: &[u64]) -> Result<&[u64], Ending> {
        self.fill(self.frame.inspected, Register::Inspected, states);
        let entry = self.survey.bodies.len() + self.watch.conditions.len();
        self.run(entry..entry + 1)?;
        let words = states.len() / self.layout.words() * self.watch.probes.len();
        Ok(&self.instance.words()[self.frame.probed..][..words])
    }

    /// After [`Expansion::Outgrown`]: compiles for a layout with more room, and rewrites the store,
    /// whose states keep their numbers. Packed states kept anywhere else are void.
    pub fn widen(&mut self, store: &mut Store, most_bytes: u64) -> Result<(), Ending> {
        let var = id(self.get(Register::TroubleVar) as u32);
        let value = f64::from_bits(self.get(Register::TroubleValue));
        self.planner.keep(&self.layout, store.iter());
        self.planner.grow(
            &self.layout,
            if value.is_nan() { Outgrowth::Length(var) } else { Outgrowth::Value(var, value) },
        );
        let fit = if store.len() < MANY_STATES { Fit::Generous } else { Fit::Growing };
        let layout = self.planner.plan(fit).map_err(Ending::Failed)?;
        self.adopt(layout, store, most_bytes)
    }

    /// Like [`Kernel::widen`], but to take back spare room once the store has grown large. It does
    /// nothing unless that saves a word. Call it only when no sources are loaded.
    pub fn tighten(&mut self, store: &mut Store, most_bytes: u64) -> Result<(), Ending> {
        if store.len() < MANY_STATES || std::mem::replace(&mut self.is_tight, true) {
            return Ok(());
        }
        self.planner.keep(&self.layout, store.iter());
        let layout = self.planner.plan(Fit::Tight).map_err(Ending::Failed)?;
        if layout.words() < self.layout.words() { self.adopt(layout, store, most_bytes) } else { Ok(()) }
    }

    fn adopt(&mut self, layout: Layout, store: &mut Store, most_bytes: u64) -> Result<(), Ending> {
        let (frame, mut instance) = build(&self.system, &self.watch, &self.survey, &layout, &*self.host)?;
        let stamps = &self.instance.words()[self.frame.stamps..][..self.survey.marks.len()];
        instance.words_mut()[frame.stamps..][..stamps.len()].copy_from_slice(stamps);
        let repacker = Repacker::new(&self.layout, &layout);
        store.repack(layout.words(), most_bytes, |from, to| repacker.apply(from, to))?;
        (self.layout, self.frame, self.instance, self.pending) = (layout, frame, instance, 0..0);
        Ok(())
    }

    fn run(&mut self, entries: Range<usize>) -> Result<(), Ending> {
        self.set(Register::Next, entries.start as u64);
        self.set(Register::End, entries.end as u64);
        self.set(Register::Reports, 0);
        self.instance
            .run()
            .map_err(|reason| Ending::Failed(format!("the compiled model failed: {reason}")))?;
        self.reports.clear();
        let words = self.instance.words_mut();
        for report in 0..words[Register::Reports as usize] as usize {
            let at = self.frame.reports + 2 * report;
            let mark = words[at + 1] as usize;
            self.reports.push((self.survey.marks[mark], origin(words[at])));
            words[self.frame.stamps + mark] = 0;
        }
        Ok(())
    }

    fn fill(&mut self, buffer: usize, count: Register, states: &[u64]) {
        let room = self.frame.most_sources * self.layout.words();
        self.instance.words_mut()[buffer..][..room][..states.len()].copy_from_slice(states);
        self.set(count, (states.len() / self.layout.words()) as u64);
    }

    fn get(&self, register: Register) -> u64 {
        self.instance.words()[register as usize]
    }

    fn set(&mut self, register: Register, value: u64) {
        self.instance.words_mut()[register as usize] = value;
    }
}

/// Each method takes a successor's position.
#[derive(Clone, Copy)]
pub struct Details<'a> {
    rows: &'a [u64],
    row_words: usize,
    clock_words: usize,
}

impl<'a> Details<'a> {
    #[inline]
    pub fn origin(self, successor: usize) -> Origin {
        origin(self.rows[successor * self.row_words])
    }

    pub fn restarted(self, successor: usize) -> impl Iterator<Item = ClockId> + 'a {
        let words = &self.rows[successor * self.row_words + 1..][..self.clock_words];
        (0..).zip(words).flat_map(|(index, word)| {
            let remaining = std::iter::successors(Some(*word), |bits| Some(bits & bits.wrapping_sub(1)));
            remaining.take_while(|bits| *bits != 0).map(move |bits| id(64 * index + bits.trailing_zeros()))
        })
    }

    pub fn probes(self, successor: usize) -> &'a [u64] {
        &self.rows[successor * self.row_words..][1 + self.clock_words..self.row_words]
    }
}

fn build(
    system: &System,
    watch: &Watch,
    survey: &Survey,
    layout: &Layout,
    host: &dyn Host,
) -> Result<(Frame, Box<dyn Instance>), Ending> {
    let frame = Frame::new(system, watch, survey, layout.words());
    let emit = |base| Unit { system, watch, survey, layout, frame: &frame, base }.emit();
    let failed = |reason| Ending::Failed(format!("the model could not be compiled: {reason}"));
    let mut instance = host.instantiate(frame.words, &emit).map_err(failed)?;
    let words = instance.words_mut();
    for (number, var) in survey.temporaries[..survey.tracked].iter().enumerate() {
        words[frame.initials + number] = initial_bits(system, *var);
        words[frame.temporaries + number] = initial_bits(system, *var);
    }
    Ok((frame, instance))
}

#[inline]
fn origin(word: u64) -> Origin {
    Origin { source: word as u32, step: ((word >> 32) as u32).checked_sub(2).map(id) }
}

fn id<T>(index: u32) -> Idx<T> {
    Idx::from_raw(RawIdx::from_u32(index))
}
