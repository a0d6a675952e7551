//! A scene as SVG. Colours and fonts are in `style.css`, which a page links and a file embeds.

use super::canvas::{Canvas, document};
use super::marks::{Form, LINE_HEIGHT, Mark, Note, marks, text_width};
use super::scene::{
    Band, FRAME_INDENT, FRAME_TITLE, Frame, Rounds, Row, SELF_ARROW, STEP_PADDING, Scene, TOTALS_TITLE,
    WAIT_HEIGHT, head_width,
};
use crate::wording::duration;
use crate::{ENVIRONMENT, Trace, TraceEvent};

pub const STYLE: &str = include_str!("style.css");

impl Scene {
    /// The names of the lifelines, `head_height` high, as the content of an `svg` of class `sequence`.
    pub fn head(&self) -> String {
        let mut canvas = Canvas::default();
        for (position, lifeline) in self.lifelines.iter().enumerate() {
            let class = if position == ENVIRONMENT { "head outside" } else { "head" };
            let (width, height) = (head_width(&lifeline.name), self.head_height - 12.0);
            canvas.line("lifeline", (lifeline.x, 8.0 + height), (lifeline.x, self.head_height));
            canvas.open(class);
            canvas.rectangle("", lifeline.x - width / 2.0, 8.0, width, height, 5.0);
            canvas.label("", lifeline.x, 8.0 + (height - lifeline.name.height()) / 2.0, &lifeline.name);
            canvas.close();
        }
        canvas.0
    }

    /// What shows in the window, as the content of an `svg` of class `sequence`. The chosen step is
    /// lit, and the folds around it show its round.
    pub fn body(&self, trace: &Trace, window: Band, chosen: Option<usize>) -> String {
        let mut painter =
            Painter { scene: self, trace, rounds: self.rounds_for(chosen).0, canvas: Canvas::default() };
        if let Some(band) = chosen.and_then(|step| self.band_of(step)) {
            painter.canvas.rectangle("chosen", 2.0, band.top, self.width - 4.0, band.bottom - band.top, 4.0);
        }
        let (top, bottom) = (window.top.max(0.0), window.bottom.min(self.foot));
        for lifeline in self.lifelines.iter().filter(|_| top < bottom) {
            painter.canvas.line("lifeline", (lifeline.x, top), (lifeline.x, bottom));
        }
        let shows = |frame: &&Frame| frame.band.top <= window.bottom && frame.band.bottom >= window.top;
        self.frames.iter().filter(shows).for_each(|frame| painter.frame(frame));
        self.rows_in(window).iter().for_each(|row| painter.row(row, chosen));
        if window.bottom >= self.foot {
            painter.conclusion();
        }
        painter.canvas.0
    }

    /// The whole diagram as a file of its own.
    pub fn document(&self, trace: &Trace) -> String {
        let (width, height, head_height) = (self.width, self.head_height + self.height, self.head_height);
        let body = self.body(trace, Band { top: 0.0, bottom: self.height }, None);
        let content = format!(
            "{}<g transform=\"translate(0 {head_height})\">
{body}</g>
",
            self.head()
        );
        document("sequence", "Sequence diagram", STYLE, (width, height), &content)
    }
}

struct Painter<'a> {
    scene: &'a Scene,
    trace: &'a Trace,
    rounds: Rounds,
    canvas: Canvas,
}

impl Painter<'_> {
    fn row(&mut self, row: &Row, chosen: Option<usize>) {
        let scene = self.scene;
        let moment = &scene.synopsis.moments[row.moment + self.rounds.shift(row.moment)];
        let step = &self.trace.steps[moment.step];
        let class = if chosen == Some(moment.step) { "step lit" } else { "step" };
        self.canvas.put(format_args!("<g class=\"{class}\" data-step=\"{}\">", moment.step));
        let mut top = row.band.top;
        if let Some(pause) = moment.pause() {
            let (left, y) = (scene.gutter + 26.0, top + WAIT_HEIGHT / 2.0);
            self.canvas.line("pause", (left, y), (scene.width - 26.0, y));
            let width = text_width(&pause) + 4.0;
            let x = scene.x_of(ENVIRONMENT).unwrap_or(left).max(left + width / 2.0);
            self.canvas.rectangle("backing", x - width / 2.0, y - 8.0, width, 16.0, 0.0);
            self.canvas.text("wait", x, y + 4.0, &pause);
            top += WAIT_HEIGHT;
        }
        top += STEP_PADDING;
        let number_end = 8.0 + text_width(&self.trace.steps.len().to_string());
        self.canvas.text("number", number_end, top + 12.0, &moment.step.to_string());
        if self.trace.steps.last().is_some_and(|last| last.time > 0.0) {
            self.canvas.text("time", scene.gutter - 6.0, top + 12.0, &duration(step.time));
        }
        self.events(&step.events, top);
        self.canvas.close();
    }

    fn events(&mut self, events: &[TraceEvent], top: f32) {
        for mark in marks(events, &self.trace.lifelines).0 {
            match mark.form {
                Form::Note(note) => self.note(&mark, note, top + mark.top),
                Form::Arrow { to } => self.arrow(&mark, to, top + mark.top),
            }
        }
    }

    fn note(&mut self, mark: &Mark, note: Note, top: f32) {
        let (class, shape, radius) = match note {
            Note::State => ("state", "", 9.0),
            Note::Decision => ("decision", "", 2.0),
            Note::Problem => ("problem", "", 2.0),
            Note::Event => ("event", "backing", 0.0),
            Note::Lost => ("lost", "backing", 0.0),
            Note::Action => ("action", "backing", 0.0),
            Note::Value => ("value", "backing", 0.0),
        };
        let x = self.scene.lifelines[mark.part].x;
        self.canvas.open(class);
        self.canvas.rectangle(shape, x - mark.width() / 2.0, top, mark.width(), mark.height(), radius);
        self.canvas.label("", x, top + note.padding().1, &mark.label);
        self.canvas.close();
    }

    fn arrow(&mut self, mark: &Mark, to: usize, top: f32) {
        let x = |part: usize| self.scene.lifelines[part].x;
        let (start, end, mut y) = (x(mark.part), x(to), top + mark.label.height() + 3.0);
        self.canvas.open(if mark.part == ENVIRONMENT { "signal input" } else { "signal" });
        let (label_x, back) = if to == mark.part {
            self.canvas.rectangle("backing", start - mark.width() / 2.0, top, mark.width(), LINE_HEIGHT, 0.0);
            self.canvas.put(format_args!("<path d=\"M{start} {}h{SELF_ARROW}v9H{start}\"/>", y));
            y += 9.0;
            (start, 7.0)
        } else {
            self.canvas.line("", (start, y), (end, y));
            let (next, back) = if to > mark.part { (mark.part + 1, -8.0) } else { (mark.part - 1, 8.0) };
            ((start + x(next)) / 2.0, back)
        };
        self.canvas.put(format_args!("<path class=\"tip\" d=\"M{end} {y}l{back} -3.5v7z\"/>"));
        self.canvas.label("", label_x, top, &mark.label);
        self.canvas.close();
    }

    fn frame(&mut self, frame: &Frame) {
        let indent = FRAME_INDENT * frame.depth as f32;
        let (left, right) = (self.scene.gutter + indent, self.scene.width - 6.0 - indent);
        let Band { top, bottom } = frame.band;
        let title = match frame.fold {
            Some(fold) => match self.rounds.of(fold) {
                Some(round) => format!("repeated {} times: round {}", fold.rounds, round + 1),
                None => format!("repeated {} times", fold.rounds),
            },
            None if frame.is_empty => "nothing more ever happens".to_owned(),
            None => "loop: repeats for ever".to_owned(),
        };
        self.canvas.open(if frame.fold.is_some() { "frame" } else { "frame forever" });
        self.canvas.rectangle("outline", left, top, right - left, bottom - top, 0.0);
        let tab = (text_width(&title) * 1.08 + 20.0).round();
        self.canvas.put(format_args!("<path class=\"tab\" d=\"M{left} {top}h{tab}v14l-7 7H{left}z\"/>"));
        self.canvas.text("title", left + 8.0, top + FRAME_TITLE - 7.0, &title);
        if frame.fold.is_none() && !frame.is_empty {
            let (x, low, high) = (right - 12.0, bottom - 8.0, top + 12.0);
            self.canvas.put(format_args!("<path class=\"again\" d=\"M{x} {low}h7V{high}h-14\"/>"));
            self.canvas.put(format_args!("<path class=\"tip\" d=\"M{} {high}l8 -3.5v7z\"/>", x - 14.0));
        }
        self.canvas.close();
        self.totals(frame, left, right);
    }

    fn totals(&mut self, frame: &Frame, left: f32, right: f32) {
        let Some(fold) = frame.fold else { return };
        let start = fold.first + self.rounds.shift_outside(fold);
        let written = self.scene.synopsis.written(self.trace, start..start + fold.moments().len());
        if !written.is_empty() {
            let title = format!("over all {} rounds", fold.rounds);
            self.canvas.line("divider", (left, frame.totals_top), (right, frame.totals_top));
            self.canvas.rectangle(
                "backing",
                left + 4.0,
                frame.totals_top + 2.0,
                text_width(&title) + 6.0,
                15.0,
                0.0,
            );
            self.canvas.text("wait left", left + 8.0, frame.totals_top + 14.0, &title);
            self.events(&written, frame.totals_top + TOTALS_TITLE);
        }
    }

    fn conclusion(&mut self) {
        let scene = self.scene;
        if scene.conclusion.is_empty() {
            return;
        }
        let (left, mut y) = (scene.gutter, scene.foot + 27.0);
        self.canvas.open("conclusion");
        self.canvas.rectangle(
            "",
            left,
            scene.foot,
            scene.width - 6.0 - left,
            scene.height - scene.foot - 12.0,
            5.0,
        );
        self.canvas.text("title", left + 12.0, y - 8.0, "At the last step");
        for label in &scene.conclusion {
            self.canvas.label("left", left + 12.0, y, label);
            y += label.height() + 3.0;
        }
        self.canvas.close();
    }
}
