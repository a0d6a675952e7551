//! A trace as a timing diagram: a lane for each state that is ever active, and for each value.

mod paint;

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::diagram::Label;
use crate::filter::Owners;
use crate::table::{Table, within};
use crate::wording::lifeline;
use crate::{Trace, TraceValue};

pub use paint::STYLE;

const AXIS_HEIGHT: f32 = 26.0;
const MARGIN: f32 = 10.0;
/// On the time axis, the room in which the last step shows.
const TAIL: f32 = 30.0;
const WIDEST_NAME: f32 = 260.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    Steps,
    /// A trace in which no time passes is drawn by steps.
    Time,
}

/// The layout of a trace, which draws any window of it on demand.
pub struct Timing {
    lanes: Vec<Lane>,
    /// Where each step starts, then where the last one ends.
    xs: Vec<f32>,
    /// The steps, or on the time axis the seconds, that one pixel stands for.
    per_pixel: f64,
    loop_start: Option<usize>,
    pub axis: Axis,
    /// Without the head, which names the lanes.
    pub width: f32,
    pub height: f32,
    pub head_width: f32,
}

struct Lane {
    name: Label,
    top: f32,
    content: Content,
}

enum Content {
    /// The name of the part whose lanes follow.
    Heading,
    /// The steps after which it is active.
    State(Vec<Range<usize>>),
    /// Its changes, and its least and greatest value.
    Number(Vec<(usize, TraceValue)>, (f64, f64)),
    Words(Vec<(usize, TraceValue)>),
}

impl Content {
    fn height(&self) -> f32 {
        match self {
            Content::Heading | Content::Words(_) => 24.0,
            Content::State(_) => 18.0,
            Content::Number(..) => 48.0,
        }
    }

    fn of_values(changes: Vec<(usize, TraceValue)>) -> Content {
        let widen = |(least, most): (f64, f64), (_, value): &(usize, TraceValue)| {
            number(value).map(|value| (least.min(value), most.max(value)))
        };
        match changes.iter().try_fold((f64::INFINITY, f64::NEG_INFINITY), widen) {
            Some(range) if changes.len() > 1 => Content::Number(changes, range),
            _ => Content::Words(changes),
        }
    }
}

fn number(value: &TraceValue) -> Option<f64> {
    match *value {
        TraceValue::Integer(whole) => Some(whole as f64),
        TraceValue::Real(real) => Some(real).filter(|real| real.is_finite()),
        TraceValue::Boolean(_) | TraceValue::Text(_) => None,
    }
}

impl Timing {
    /// The whole trace takes `length` pixels; a page zooms by asking for more.
    pub fn new(trace: &Trace, axis: Axis, length: f32) -> Timing {
        let (steps, length) = (trace.steps.len(), length.clamp(4.0 * TAIL, 4e6));
        let duration = trace.steps.last().map_or(0.0, |last| last.time);
        let axis = if duration > 0.0 && duration.is_finite() { axis } else { Axis::Steps };
        let per_pixel = match axis {
            Axis::Steps => steps.max(1) as f64 / f64::from(length),
            Axis::Time => duration / f64::from(length - TAIL),
        };
        let along = |step: usize| if axis == Axis::Time { trace.steps[step].time } else { step as f64 };
        let mut xs: Vec<f32> = (0..steps).map(|step| MARGIN + (along(step) / per_pixel) as f32).collect();
        xs.push(MARGIN + length);

        let (mut lanes, mut top) = (Vec::new(), AXIS_HEIGHT);
        for (name, content) in contents(trace) {
            let height = content.height();
            lanes.push(Lane { name: Label::new(&name, WIDEST_NAME, 1), top, content });
            top += height;
        }
        Timing {
            head_width: (lanes.iter().map(|lane| lane.name.width * 1.08).fold(40.0, f32::max) + 32.0).ceil(),
            lanes,
            xs,
            per_pixel,
            loop_start: trace.loop_start.filter(|&start| start < steps),
            axis,
            width: (length + 2.0 * MARGIN).ceil(),
            height: top + 8.0,
        }
    }

    /// From the step to the next. On the time axis it may be empty.
    pub fn x_of(&self, step: usize) -> Option<Range<f32>> {
        Some(*self.xs.get(step)?..*self.xs.get(step + 1)?)
    }

    /// The last step that starts at or before `x`.
    pub fn step_at(&self, x: f32) -> usize {
        self.xs[..self.xs.len() - 1].partition_point(|&start| start <= x).saturating_sub(1)
    }
}

/// By part: its heading, its states in the order in which they are first entered, then its values.
fn contents(trace: &Trace) -> Vec<(String, Content)> {
    let mut states: Vec<(&str, Vec<Range<usize>>)> = Vec::new();
    let mut positions = HashMap::new();
    for (step, path) in
        trace.steps.iter().enumerate().flat_map(|(at, step)| step.states.iter().map(move |path| (at, path)))
    {
        let position = *positions.entry(path).or_insert_with(|| {
            states.push((path, Vec::new()));
            states.len() - 1
        });
        match states[position].1.last_mut() {
            Some(stay) if stay.end >= step => stay.end = step + 1,
            _ => states[position].1.push(step..step + 1),
        }
    }
    let values = Table::new(trace).columns.into_iter().filter(|column| !column.is_states);
    let mut lanes: Vec<(String, Content)> =
        states.into_iter().map(|(path, stays)| (path.to_owned(), Content::State(stays))).collect();
    lanes.extend(values.map(|column| (column.name, Content::of_values(column.changes))));
    let owners = Owners::new(trace);
    lanes.sort_by_key(|(path, _)| owners.of(path));

    let (mut contents, mut last_part) = (Vec::new(), None);
    for (path, content) in lanes {
        let part = owners.of(&path);
        let name = part.map_or("", |part| lifeline(&trace.lifelines, part));
        if std::mem::replace(&mut last_part, part) != part {
            contents.push((name.to_owned(), Content::Heading));
        }
        contents.push((within(&path, name).to_owned(), content));
    }
    contents
}
