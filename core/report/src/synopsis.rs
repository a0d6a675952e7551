//! A trace made short enough to read: idle steps merge into waits, and repetition is folded.

use std::collections::{BTreeMap, HashMap};
use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use crate::wording::{counted, duration};
use crate::{Trace, TraceEvent, TraceValue};

/// The most items in a round. Inner folds count as one each.
const LONGEST_ROUND: usize = 256;
const DEEPEST_NESTING: usize = 3;

/// A step in which something happens, with the idle steps before it.
#[derive(Clone, Debug, PartialEq)]
pub struct Moment {
    pub step: usize,
    pub idle_steps: usize,
    /// Seconds since the moment before.
    pub wait: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// A position among the synopsis's moments.
    Moment(usize),
    /// The items of the first round.
    Repeat(Fold, Vec<Item>),
    /// The loop that ends a counterexample. Without items, nothing more ever happens.
    Forever(Vec<Item>),
}

/// Rounds of `period` moments that differ in their values at most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fold {
    pub first: usize,
    pub period: usize,
    pub rounds: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Synopsis {
    pub moments: Vec<Moment>,
    pub items: Vec<Item>,
}

impl Moment {
    /// The wait before the step, if there is one.
    pub fn pause(&self) -> Option<String> {
        if self.wait >= 0.5e-6 {
            Some(format!("wait {}", duration(self.wait)))
        } else {
            (self.idle_steps > 0).then(|| counted(self.idle_steps as u64, "idle step"))
        }
    }
}

impl Fold {
    pub fn moments(self) -> Range<usize> {
        self.first..self.first + self.period * self.rounds
    }
}

impl Synopsis {
    /// The first and the last step are never folded, and no fold crosses the start of a loop.
    pub fn new(trace: &Trace, fold_repetition: bool) -> Synopsis {
        let moments = moments(trace);
        let mut shapes = Shapes::default();
        let mut synopsis = |range: Range<usize>| -> Vec<Item> {
            let mut pieces: Vec<Piece> =
                range.map(|position| shapes.piece(trace, &moments, position)).collect();
            if fold_repetition {
                pieces = shapes.fold(pieces);
            }
            pieces.into_iter().map(|piece| piece.item).collect()
        };
        let loop_start = trace.loop_start.map(|start| moments.partition_point(|moment| moment.step < start));
        let mut items = synopsis(0..loop_start.unwrap_or(moments.len()));
        items.extend(loop_start.map(|start| Item::Forever(synopsis(start..moments.len()))));
        Synopsis { moments, items }
    }

    /// The moment that holds the step, or whose wait does.
    pub fn moment_of(&self, step: usize) -> usize {
        self.moments.partition_point(|moment| moment.step < step)
    }

    /// One `Change` for each value that a run of moments writes, from its first value to its last.
    pub fn written(&self, trace: &Trace, moments: Range<usize>) -> Vec<TraceEvent> {
        let mut changes = BTreeMap::new();
        for event in self.moments[moments].iter().flat_map(|moment| &trace.steps[moment.step].events) {
            if let TraceEvent::Change { part, name, from, to } = event {
                changes.entry((*part, name)).or_insert((from, to)).1 = to;
            }
        }
        let mut written = Vec::new();
        for ((part, name), (from, to)) in changes {
            written.push(TraceEvent::Change { part, name: name.clone(), from: from.clone(), to: to.clone() });
        }
        written
    }
}

impl Trace {
    /// Every value as it stands after the step.
    pub fn values_at(&self, step: usize) -> BTreeMap<&str, &TraceValue> {
        let mut values = BTreeMap::new();
        for (name, value) in self.steps.iter().take(step + 1).flat_map(|step| &step.values) {
            values.insert(name.as_str(), value);
        }
        values
    }
}

fn moments(trace: &Trace) -> Vec<Moment> {
    let mut moments: Vec<Moment> = Vec::new();
    for (position, step) in trace.steps.iter().enumerate() {
        let ends_stretch = position + 1 == trace.steps.len() || Some(position + 1) == trace.loop_start;
        if position == 0 || ends_stretch || !step.events.is_empty() {
            let before = moments.last().map_or(0, |moment| moment.step);
            moments.push(Moment {
                step: position,
                idle_steps: (position - before).saturating_sub(1),
                wait: step.time - trace.steps[before].time,
            });
        }
    }
    moments
}

/// An item with a number that it shares with exactly those items that look the same but for values.
struct Piece {
    item: Item,
    shape: usize,
    moments: Range<usize>,
    depth: usize,
}

/// An event without its values.
#[derive(PartialEq, Eq, Hash)]
struct EventShape<'a>(Discriminant<TraceEvent>, usize, &'a str, usize);

#[derive(PartialEq, Eq, Hash)]
enum Shape<'a> {
    /// The first or the last moment, which is like no other.
    End(usize),
    Moment {
        wait_micros: i64,
        idle_steps: usize,
        events: Vec<EventShape<'a>>,
    },
    Repeat {
        rounds: usize,
        body: Vec<usize>,
    },
}

#[derive(Default)]
struct Shapes<'a>(HashMap<Shape<'a>, usize>);

impl<'a> Shapes<'a> {
    fn number(&mut self, shape: Shape<'a>) -> usize {
        let next = self.0.len();
        *self.0.entry(shape).or_insert(next)
    }

    fn piece(&mut self, trace: &'a Trace, moments: &[Moment], position: usize) -> Piece {
        let moment = &moments[position];
        let shape = if position == 0 || position + 1 == moments.len() {
            Shape::End(position)
        } else {
            Shape::Moment {
                wait_micros: (moment.wait * 1e6).round() as i64,
                idle_steps: moment.idle_steps,
                events: trace.steps[moment.step].events.iter().map(event_shape).collect(),
            }
        };
        Piece {
            item: Item::Moment(position),
            shape: self.number(shape),
            moments: position..position + 1,
            depth: 0,
        }
    }

    /// Short rounds first, and again while that helps, since a fold shortens the rounds around it.
    fn fold(&mut self, mut pieces: Vec<Piece>) -> Vec<Piece> {
        for _ in 0..DEEPEST_NESTING {
            let before = pieces.len();
            for period in 1..=LONGEST_ROUND.min(before / 2) {
                let repeats = repeats(&pieces, period);
                if !repeats.is_empty() {
                    pieces = self.replace(pieces, period, &repeats);
                }
            }
            if pieces.len() == before {
                break;
            }
        }
        pieces
    }

    fn replace(&mut self, pieces: Vec<Piece>, period: usize, repeats: &[(usize, usize)]) -> Vec<Piece> {
        let (mut rest, mut taken, mut folded) = (pieces.into_iter(), 0, Vec::new());
        for &(start, rounds) in repeats {
            folded.extend(rest.by_ref().take(start - taken));
            let round: Vec<Piece> = rest.by_ref().take(period).collect();
            rest.by_ref().take(period * (rounds - 1)).for_each(drop);
            taken = start + period * rounds;
            let first = round[0].moments.start;
            let fold = Fold { first, period: round[period - 1].moments.end - first, rounds };
            folded.push(Piece {
                shape: self.number(Shape::Repeat { rounds, body: round.iter().map(|p| p.shape).collect() }),
                moments: fold.moments(),
                depth: 1 + round.iter().map(|piece| piece.depth).max().unwrap_or(0),
                item: Item::Repeat(fold, round.into_iter().map(|piece| piece.item).collect()),
            });
        }
        folded.extend(rest);
        folded
    }
}

/// Where rounds of `period` pieces follow one another often enough to fold: the start, and how many.
fn repeats(pieces: &[Piece], period: usize) -> Vec<(usize, usize)> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start + 2 * period <= pieces.len() {
        let alike = |(one, other): &(&Piece, &Piece)| one.shape == other.shape && one.depth < DEEPEST_NESTING;
        let matching = pieces[start..].iter().zip(&pieces[start + period..]).take_while(alike).count();
        let rounds = 1 + matching / period;
        // Two short rounds are easier to read than a frame.
        if rounds >= 3
            || (rounds == 2 && pieces[start + period].moments.start - pieces[start].moments.start > 6)
        {
            found.push((start, rounds));
            start += period * rounds;
        } else {
            start += matching + 1;
        }
    }
    found
}

fn event_shape(event: &TraceEvent) -> EventShape<'_> {
    let (name, detail) = match event {
        TraceEvent::Send { to, signal, .. } => (signal, *to),
        TraceEvent::Receive { event, fate, .. } => (event, *fate as usize),
        TraceEvent::Decision { guard, holds, .. } => (guard, usize::from(*holds)),
        TraceEvent::Transition { label: name, .. }
        | TraceEvent::Exit { state: name, .. }
        | TraceEvent::Enter { state: name, .. }
        | TraceEvent::Action { name, .. }
        | TraceEvent::Change { name, .. }
        | TraceEvent::Problem { message: name, .. } => (name, 0),
    };
    EventShape(discriminant(event), event.part(), name, detail)
}
