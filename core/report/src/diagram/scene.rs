//! Where each lifeline, step and frame of a sequence diagram goes.

use std::ops::Range;

use super::marks::{Form, Label, Mark, marks, text_width};
use crate::synopsis::{Fold, Item, Synopsis};
use crate::wording::duration;
use crate::{Trace, TraceEvent};

pub(super) const WAIT_HEIGHT: f32 = 20.0;
pub(super) const STEP_PADDING: f32 = 6.0;
pub(super) const FRAME_TITLE: f32 = 22.0;
pub(super) const FRAME_INDENT: f32 = 6.0;
pub(super) const SELF_ARROW: f32 = 26.0;
pub(super) const TOTALS_TITLE: f32 = 18.0;
/// Room for frames on either side.
pub(super) const MARGIN: f32 = 26.0;
const SHORTEST_STEP: f32 = 24.0;
const NARROWEST: f32 = 420.0;

/// The layout of a trace. Its methods take the trace that it was made from.
pub struct Scene {
    pub(super) synopsis: Synopsis,
    pub(super) lifelines: Vec<Lifeline>,
    /// From top to bottom, which is also the order of their moments.
    pub(super) rows: Vec<Row>,
    /// Outer ones before those that they hold.
    pub(super) frames: Vec<Frame>,
    pub(super) conclusion: Vec<Label>,
    /// Step numbers and times stand left of this.
    pub(super) gutter: f32,
    /// Where the lifelines end, and the conclusion starts.
    pub(super) foot: f32,
    pub width: f32,
    /// Without the head, which names the lifelines.
    pub height: f32,
    pub head_height: f32,
}

/// A stretch of the diagram's height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    pub top: f32,
    pub bottom: f32,
}

pub(super) struct Lifeline {
    pub x: f32,
    pub name: Label,
}

/// A moment with its wait. In a fold, the moment is that of the first round.
pub(super) struct Row {
    pub moment: usize,
    pub band: Band,
}

pub(super) struct Frame {
    /// Without one, the frame is the endless loop.
    pub fold: Option<Fold>,
    pub is_empty: bool,
    pub depth: usize,
    pub band: Band,
    /// Where the fold's net changes start.
    pub totals_top: f32,
}

/// The round that each fold around the chosen step shows. Other folds show their first.
pub(super) struct Rounds(Vec<(Fold, usize)>);

impl Rounds {
    /// How many moments later than in the first rounds is what is shown in place of `moment`.
    pub fn shift(&self, moment: usize) -> usize {
        let around =
            self.0.iter().filter(|(fold, _)| (fold.first..fold.first + fold.period).contains(&moment));
        around.map(|(fold, round)| fold.period * round).sum()
    }

    /// The same for a whole fold, which only the folds around it move.
    pub fn shift_outside(&self, inner: Fold) -> usize {
        let outer = self.0.iter().filter(|(fold, _)| fold.period >= inner.moments().len());
        Rounds(outer.copied().collect()).shift(inner.first)
    }

    pub fn of(&self, fold: Fold) -> Option<usize> {
        self.0.iter().find(|(chosen, _)| *chosen == fold).map(|(_, round)| *round)
    }
}

impl Scene {
    pub fn new(trace: &Trace, fold_repetition: bool) -> Scene {
        let synopsis = Synopsis::new(trace, fold_repetition);
        let mut layout = Layout::new(trace, &synopsis);
        layout.stack(&synopsis.items, 0);
        let Layout { rows, frames, columns, y, .. } = layout;

        let times =
            synopsis.moments.iter().map(|moment| text_width(&duration(trace.steps[moment.step].time)));
        let gutter = text_width(&trace.steps.len().to_string()) + times.fold(0.0, f32::max) + 26.0;
        let (lifelines, right) = columns.place(&trace.lifelines, gutter + MARGIN);
        let width = (right + MARGIN).max(NARROWEST).ceil();
        let widest = (width - gutter - 40.0).min(640.0);
        let conclusion: Vec<Label> =
            trace.conclusion.iter().map(|line| Label::new(line, widest, 6)).collect();
        let foot = y + 8.0;
        let conclusion_height: f32 = conclusion.iter().map(|label| label.height() + 3.0).sum();
        Scene {
            head_height: lifelines.iter().map(|line| line.name.height()).fold(0.0, f32::max) + 26.0,
            height: foot + if conclusion.is_empty() { 8.0 } else { conclusion_height + 48.0 },
            synopsis,
            lifelines,
            rows,
            frames,
            conclusion,
            gutter,
            foot,
            width,
        }
    }

    /// Where a step is drawn when it is the chosen one. An idle step is drawn as the wait that holds it.
    pub fn band_of(&self, step: usize) -> Option<Band> {
        let position = self.synopsis.moment_of(step);
        let moment = self.synopsis.moments.get(position)?;
        let (_, in_first_rounds) = self.rounds_for(Some(step));
        let band = self.rows[self.rows.partition_point(|row| row.moment < in_first_rounds)].band;
        Some(if moment.step == step { band } else { Band { bottom: band.top + WAIT_HEIGHT, ..band } })
    }

    pub fn x_of(&self, lifeline: usize) -> Option<f32> {
        self.lifelines.get(lifeline).map(|lifeline| lifeline.x)
    }

    /// The step that is drawn at height `y` while `chosen` is the chosen one.
    pub fn step_at(&self, y: f32, chosen: Option<usize>) -> Option<usize> {
        let row =
            self.rows.get(self.rows.partition_point(|row| row.band.bottom <= y)).or(self.rows.last())?;
        Some(self.synopsis.moments[row.moment + self.rounds_for(chosen).0.shift(row.moment)].step)
    }

    pub(super) fn rows_in(&self, window: Band) -> &[Row] {
        let start = self.rows.partition_point(|row| row.band.bottom < window.top);
        let rest = &self.rows[start..];
        &rest[..rest.partition_point(|row| row.band.top <= window.bottom)]
    }

    /// Also the moment of the first rounds that stands for the chosen step.
    pub(super) fn rounds_for(&self, chosen: Option<usize>) -> (Rounds, usize) {
        let Some(step) = chosen else { return (Rounds(Vec::new()), 0) };
        let (mut rounds, mut moment) = (Vec::new(), self.synopsis.moment_of(step));
        for fold in self.frames.iter().filter_map(|frame| frame.fold) {
            if fold.moments().contains(&moment) {
                let round = (moment - fold.first) / fold.period;
                moment -= round * fold.period;
                rounds.push((fold, round));
            }
        }
        (Rounds(rounds), moment)
    }
}

struct Layout<'a> {
    trace: &'a Trace,
    synopsis: &'a Synopsis,
    rows: Vec<Row>,
    frames: Vec<Frame>,
    columns: Columns,
    /// The height of each moment's marks.
    heights: Vec<f32>,
    y: f32,
}

impl<'a> Layout<'a> {
    /// Every round is measured, since any may be shown.
    fn new(trace: &'a Trace, synopsis: &'a Synopsis) -> Self {
        let count = trace.lifelines.len();
        let mut columns = Columns { widths: vec![0.0; count], gaps: vec![0.0; count] };
        let measure = |step: usize| columns.make_room(&trace.steps[step].events, &trace.lifelines);
        let heights = synopsis.moments.iter().map(|moment| moment.step).map(measure).collect();
        Layout { trace, synopsis, rows: Vec::new(), frames: Vec::new(), columns, heights, y: 4.0 }
    }

    fn stack(&mut self, items: &[Item], depth: usize) {
        for item in items {
            match item {
                Item::Moment(moment) => self.row(*moment),
                Item::Repeat(fold, round) => self.frame(Some(*fold), round, depth),
                Item::Forever(round) => self.frame(None, round, depth),
            }
        }
    }

    fn row(&mut self, moment: usize) {
        let wait = if self.synopsis.moments[moment].pause().is_some() { WAIT_HEIGHT } else { 0.0 };
        let top = self.y;
        self.y += wait + (self.heights[moment] + 2.0 * STEP_PADDING - 3.0).max(SHORTEST_STEP);
        self.rows.push(Row { moment, band: Band { top, bottom: self.y } });
    }

    fn frame(&mut self, fold: Option<Fold>, round: &[Item], depth: usize) {
        let (position, top) = (self.frames.len(), self.y + 4.0);
        let band = Band { top, bottom: top };
        self.frames.push(Frame { fold, is_empty: round.is_empty(), depth, band, totals_top: top });
        self.y = top + FRAME_TITLE + 2.0;
        self.stack(round, depth + 1);
        let totals_top = self.y;
        self.y += fold.map_or(0.0, |fold| self.totals(fold.moments())) + 4.0;
        self.frames[position].totals_top = totals_top;
        self.frames[position].band.bottom = self.y;
        self.y += 6.0;
    }

    /// The height of what all rounds together do to the values.
    fn totals(&mut self, moments: Range<usize>) -> f32 {
        let written = self.synopsis.written(self.trace, moments);
        match self.columns.make_room(&written, &self.trace.lifelines) {
            0.0 => 0.0,
            height => height + TOTALS_TITLE,
        }
    }
}

/// The room that each lifeline needs around it, and between it and the next.
struct Columns {
    widths: Vec<f32>,
    gaps: Vec<f32>,
}

impl Columns {
    /// Returns the height of the events' marks.
    fn make_room(&mut self, events: &[TraceEvent], lifelines: &[String]) -> f32 {
        let (marks, height) = marks(events, lifelines);
        for mark @ &Mark { part, form, .. } in &marks {
            let (room, needed) = match form {
                Form::Note(_) => (&mut self.widths[part], mark.width()),
                Form::Arrow { to } if to == part => {
                    (&mut self.widths[part], 2.0 * SELF_ARROW.max(mark.width() / 2.0 + 4.0))
                }
                // The label stands in the gap next to the sender.
                Form::Arrow { to } => (&mut self.gaps[part - usize::from(to < part)], mark.width() + 32.0),
            };
            *room = room.max(needed);
        }
        height
    }

    /// The lifelines, and the right edge of the last.
    fn place(self, names: &[String], left: f32) -> (Vec<Lifeline>, f32) {
        let (mut lifelines, mut edge, mut nearest) = (Vec::new(), left, left);
        for ((name, width), gap) in names.iter().zip(self.widths).zip(self.gaps) {
            let name = Label::new(name, 180.0, 3);
            let half = width.max(head_width(&name)) / 2.0;
            let x = (edge + half).max(nearest).round();
            (edge, nearest) = (x + half + 14.0, x + gap);
            lifelines.push(Lifeline { x, name });
        }
        (lifelines, edge - 14.0)
    }
}

/// Names are bold.
pub(super) fn head_width(name: &Label) -> f32 {
    (name.width * 1.08 + 24.0).max(84.0).round()
}
