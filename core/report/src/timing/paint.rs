//! A timing diagram as SVG. Changes that fall within a pixel are merged, so a window costs its width, not its steps.

use std::ops::Range;

use super::{AXIS_HEIGHT, Axis, Content, Lane, MARGIN, Timing, number};
use crate::TraceValue;
use crate::diagram::{Canvas, Label, document, text_width};
use crate::wording::duration;

pub const STYLE: &str = include_str!("style.css");

const TICK_GAP: f64 = 70.0;

impl Timing {
    /// The names of the lanes, `head_width` wide, as the content of an `svg` of class `timing`.
    pub fn head(&self) -> String {
        let mut canvas = Canvas::default();
        canvas.text("tick", 8.0, 16.0, if self.axis == Axis::Time { "time" } else { "step" });
        for Lane { name, top, content } in &self.lanes {
            let (class, x) =
                if matches!(content, Content::Heading) { ("heading", 8.0) } else { ("name", 20.0) };
            canvas.open(class);
            if matches!(content, Content::Heading) {
                canvas.rectangle("", 0.0, top + 3.0, self.head_width, 18.0, 0.0);
            }
            canvas.label("", x, top + (content.height() - name.height()) / 2.0, name);
            canvas.close();
        }
        canvas.0
    }

    /// What shows between two values of x, as the content of an `svg` of class `timing`.
    pub fn body(&self, window: Range<f32>, chosen: Option<usize>) -> String {
        let window = window.start.max(0.0)..window.end.min(self.width);
        let mut painter = Painter { timing: self, window, canvas: Canvas::default() };
        if let Some(span) = chosen.and_then(|step| self.x_of(step)) {
            painter.canvas.rectangle(
                "chosen",
                span.start,
                0.0,
                (span.end - span.start).max(2.0),
                self.height,
                0.0,
            );
        }
        painter.axis();
        self.lanes.iter().for_each(|lane| painter.lane(lane));
        if let Some(x) = self.loop_start.map(|start| self.xs[start]) {
            painter.canvas.line("loop", (x, AXIS_HEIGHT), (x, self.height));
            let note = "repeats for ever from here";
            painter.canvas.text(
                "loop",
                (x + 4.0).min(self.width - text_width(note)),
                AXIS_HEIGHT + 16.0,
                note,
            );
        }
        painter.canvas.0
    }

    /// The whole diagram as a file of its own.
    pub fn document(&self) -> String {
        let body = self.body(0.0..self.width, None);
        let content =
            format!("{}<g transform=\"translate({} 0)\">\n{body}</g>\n", self.head(), self.head_width);
        document("timing", "Timing diagram", STYLE, (self.head_width + self.width, self.height), &content)
    }
}

struct Painter<'a> {
    timing: &'a Timing,
    window: Range<f32>,
    canvas: Canvas,
}

/// Changes that start within a pixel of each other, and how far the last of them lasts.
struct Stretch<'a> {
    changes: &'a [(usize, TraceValue)],
    span: Range<f32>,
}

impl Painter<'_> {
    fn axis(&mut self) {
        let Timing { per_pixel, axis, height, .. } = *self.timing;
        let least = (per_pixel * TICK_GAP).max(if axis == Axis::Time { 1e-6 } else { 1.0 });
        let power = 10_f64.powf(least.log10().floor());
        let gap = [1.0, 2.0, 5.0]
            .map(|factor| factor * power)
            .into_iter()
            .find(|gap| *gap >= least)
            .unwrap_or(10.0 * power);
        let tick_at = |x: f32| (f64::from(x - MARGIN) * per_pixel / gap).max(0.0) as u64;
        for tick in tick_at(self.window.start)..=tick_at(self.window.end) {
            let at = tick as f64 * gap;
            let (x, text) = (
                MARGIN + (at / per_pixel) as f32,
                if axis == Axis::Time { duration(at) } else { at.to_string() },
            );
            if x + text_width(&text) + MARGIN < self.timing.width {
                self.canvas.line("grid", (x, 6.0), (x, height));
                self.canvas.text("tick", x + 3.0, 16.0, &text);
            }
        }
    }

    fn lane(&mut self, lane: &Lane) {
        let (left, width) = (self.window.start, (self.window.end - self.window.start).max(0.0));
        match &lane.content {
            Content::Heading => self.canvas.rectangle("heading", left, lane.top + 3.0, width, 18.0, 0.0),
            Content::State(stays) => self.stays(stays, lane.top),
            Content::Number(changes, range) => self.numbers(changes, *range, lane.top),
            Content::Words(changes) => self.words(changes, lane.top),
        }
    }

    fn stays(&mut self, stays: &[Range<usize>], top: f32) {
        let xs = &self.timing.xs;
        let first = stays.partition_point(|stay| xs[stay.end] < self.window.start);
        let mut bars: Vec<Range<f32>> = Vec::new();
        for stay in stays[first..].iter().take_while(|stay| xs[stay.start] <= self.window.end) {
            let (left, right) = (xs[stay.start], xs[stay.end].max(xs[stay.start] + 1.5));
            match bars.last_mut() {
                Some(bar) if left - bar.end < 1.0 => bar.end = right,
                _ => bars.push(left..right),
            }
        }
        self.canvas.line("grid", (self.window.start, top + 9.0), (self.window.end, top + 9.0));
        bars.iter().for_each(|bar| {
            self.canvas.rectangle("stay", bar.start, top + 3.0, bar.end - bar.start, 12.0, 2.0)
        });
    }

    fn stretches<'c>(&self, changes: &'c [(usize, TraceValue)]) -> Vec<Stretch<'c>> {
        let xs = &self.timing.xs;
        let first = changes.partition_point(|(step, _)| xs[*step] <= self.window.start).saturating_sub(1);
        let (mut stretches, mut rest) = (Vec::new(), &changes[first..]);
        while let Some(left) = rest.first().map(|(step, _)| xs[*step]).filter(|left| *left <= self.window.end)
        {
            let (changes, later) =
                rest.split_at(rest.partition_point(|(step, _)| xs[*step] < left + 1.0).max(1));
            let right = xs[later.first().map_or(xs.len() - 1, |(step, _)| *step)];
            stretches.push(Stretch { changes, span: left..right });
            rest = later;
        }
        stretches
    }

    fn numbers(&mut self, changes: &[(usize, TraceValue)], (least, most): (f64, f64), top: f32) {
        let y = |(_, value): &(usize, TraceValue)| {
            let share = (number(value).unwrap_or(least) - least) / (most - least).max(f64::MIN_POSITIVE);
            top + 44.0 - 28.0 * share as f32
        };
        let stretches = self.stretches(changes);
        let mut path = String::new();
        for Stretch { changes, span } in &stretches {
            let (high, low) =
                changes.iter().map(y).fold((f32::MAX, f32::MIN), |(high, low), y| (high.min(y), low.max(y)));
            let last = y(&changes[changes.len() - 1]);
            if path.is_empty() {
                path = format!("M{:.1} {last:.1}", span.start);
            }
            if low > high {
                path += &format!("V{high:.1}V{low:.1}");
            }
            path += &format!("V{last:.1}H{:.1}", span.end);
        }
        self.canvas.put(format_args!("<path class=\"curve\" d=\"{path}\"/>"));
        // Where values crowd, one in so many is written.
        let mut free = f32::MIN;
        for Stretch { changes, span } in &stretches {
            let (last, x) = (&changes[changes.len() - 1], span.start.max(self.window.start) + 2.0);
            let text = last.1.to_string();
            let end = x + text_width(&text);
            if x >= free && end <= self.timing.width {
                self.canvas.text("value", x, y(last) - 4.0, &text);
                free = if end <= span.end { end } else { end + 40.0 };
            }
        }
    }

    fn words(&mut self, changes: &[(usize, TraceValue)], top: f32) {
        for Stretch { changes, span } in self.stretches(changes) {
            let value = &changes[changes.len() - 1].1;
            self.canvas.open(if *value == TraceValue::Boolean(true) { "word true" } else { "word" });
            self.canvas.rectangle("", span.start, top + 3.0, (span.end - span.start).max(1.0), 18.0, 3.0);
            let x = span.start.max(self.window.start) + 4.0;
            if span.end - x > 20.0 {
                let label = Label::new(&value.to_string(), span.end - x - 12.0, 1);
                self.canvas.label("", x, top + 4.5, &label);
            }
            self.canvas.close();
        }
    }
}
