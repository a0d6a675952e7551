//! What is drawn for the events of a step, and how the marks stack without touching.

use crate::wording::{call, printable};
use crate::{Fate, TraceEvent};

pub const LINE_HEIGHT: f32 = 15.0;
const WIDEST_LABEL: f32 = 250.0;
/// A part's longer lists of values or actions are cut; the trace itself has them all.
const LONGEST_LIST: usize = 6;

/// Text that fits its place.
pub struct Label {
    pub lines: Vec<String>,
    pub width: f32,
    /// The whole text, if the lines had to leave some out.
    pub whole: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Note {
    State,
    Event,
    Lost,
    Action,
    Value,
    Decision,
    Problem,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Note(Note),
    Arrow { to: usize },
}

pub struct Mark {
    pub part: usize,
    pub form: Form,
    pub label: Label,
    /// From the top of the step.
    pub top: f32,
}

/// An upper estimate for Helvetica and its look-alikes at 12 px: the core cannot ask a font.
pub fn text_width(text: &str) -> f32 {
    let width = |character| match character {
        ' ' | '.' | ',' | ':' | ';' | '\'' | '!' | '|' | 'i' | 'j' | 'l' | 'f' | 't' | 'I' | '[' | ']' => 3.6,
        '(' | ')' | 'r' | '-' => 4.3,
        'm' | 'w' | 'M' | 'W' | '%' | '@' => 11.0,
        'A'..='Z' | '&' => 8.8,
        '\0'..='\u{17f}' => 7.0,
        '\u{180}'..='\u{1fff}' => 9.0,
        _ => 13.0,
    };
    text.chars().map(width).sum()
}

impl Label {
    /// Breaks the text between words, or inside one that is too long, into at most `most_lines`.
    pub fn new(text: &str, widest: f32, most_lines: usize) -> Label {
        let text = printable(text);
        let (mut lines, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() && lines.len() < most_lines {
            let mut width = 0.0;
            let overflows = |&(at, character): &(usize, char)| {
                width += text_width(character.encode_utf8(&mut [0; 4]));
                at > 0 && width > widest
            };
            let fits = rest.char_indices().find(overflows).map_or(rest.len(), |(at, _)| at);
            let is_last = fits == rest.len() || lines.len() + 1 == most_lines;
            let after_gap = rest[..fits].rfind([' ', '_', '.']).map(|gap| gap + 1);
            let end = if is_last { fits } else { after_gap.unwrap_or(fits) };
            lines.push(rest[..end].trim_end().to_owned());
            rest = rest[end..].trim_start();
        }
        let whole = (!rest.is_empty()).then(|| text.clone());
        if let Some(last) = lines.last_mut().filter(|_| whole.is_some()) {
            last.push('…');
        }
        Label { width: lines.iter().map(|line| text_width(line)).fold(0.0, f32::max), lines, whole }
    }

    pub fn height(&self) -> f32 {
        self.lines.len().max(1) as f32 * LINE_HEIGHT
    }
}

impl Note {
    /// Between the text and the edge of its box: sideways, and above and below.
    pub fn padding(self) -> (f32, f32) {
        match self {
            Note::State => (10.0, 3.0),
            Note::Decision | Note::Problem => (8.0, 3.0),
            Note::Event | Note::Lost | Note::Action | Note::Value => (4.0, 0.0),
        }
    }
}

impl Mark {
    pub fn width(&self) -> f32 {
        match self.form {
            Form::Note(note) => self.label.width + 2.0 * note.padding().0,
            Form::Arrow { .. } => self.label.width,
        }
    }

    pub fn height(&self) -> f32 {
        match self.form {
            Form::Note(note) => self.label.height() + 2.0 * note.padding().1,
            Form::Arrow { to } if to == self.part => self.label.height() + 17.0,
            Form::Arrow { .. } => self.label.height() + 9.0,
        }
    }
}

/// The marks of one step, and their height. A mark goes below all earlier ones on the lifelines that
/// it touches, so parts that act independently are drawn side by side.
///
/// Values never change the height, so that every round of a fold fits the same place.
pub fn marks(events: &[TraceEvent], lifelines: &[String]) -> (Vec<Mark>, f32) {
    let known = |event: &&TraceEvent| {
        let to = if let TraceEvent::Send { to, .. } = event { *to } else { 0 };
        event.part().max(to) < lifelines.len()
    };
    let mut tallies = vec![Tally::default(); lifelines.len()];
    events.iter().filter(known).for_each(|event| tallies[event.part()].count(event));

    let (mut marks, mut free) = (Vec::new(), vec![0.0_f32; lifelines.len()]);
    let Some(mut previous) = events.first() else { return (marks, 0.0) };
    for event in events.iter().filter(known) {
        let part = event.part();
        if let (
            TraceEvent::Send { to, signal, .. },
            TraceEvent::Receive { event: taken, fate: Fate::Taken, .. },
        ) = (std::mem::replace(&mut previous, event), event)
            && (*to, signal) == (part, taken)
        {
            // The arrow has just said so.
            continue;
        }
        let Some((form, text, most_lines)) = describe(event, lifelines, &mut tallies[part]) else { continue };
        let other = if let Form::Arrow { to } = form { to } else { part };
        let touched = &mut free[part.min(other)..=part.max(other)];
        let top = touched.iter().copied().fold(0.0, f32::max);
        let mark = Mark { part, form, label: Label::new(&text, WIDEST_LABEL, most_lines), top };
        touched.fill(top + mark.height() + 3.0);
        marks.push(mark);
    }
    (marks, free.into_iter().fold(0.0, f32::max))
}

/// What one part does in a step.
#[derive(Clone, Default)]
struct Tally {
    enters: bool,
    values: List,
    actions: List,
}

#[derive(Clone, Default)]
struct List {
    length: usize,
    seen: usize,
}

impl Tally {
    fn count(&mut self, event: &TraceEvent) {
        match event {
            TraceEvent::Enter { .. } => self.enters = true,
            TraceEvent::Change { .. } => self.values.length += 1,
            TraceEvent::Action { .. } => self.actions.length += 1,
            _ => {}
        }
    }
}

impl List {
    /// The text of the next entry, a count in place of the rest, or nothing.
    fn next(&mut self, text: String, plural: &str) -> Option<String> {
        self.seen += 1;
        if self.length <= LONGEST_LIST || self.seen < LONGEST_LIST {
            return Some(text);
        }
        (self.seen == LONGEST_LIST).then(|| format!("and {} more {plural}", self.length + 1 - LONGEST_LIST))
    }
}

/// A state that is entered says enough about the transition and the states left, so they are not drawn.
fn describe(event: &TraceEvent, lifelines: &[String], tally: &mut Tally) -> Option<(Form, String, usize)> {
    let phrase = || event.phrase(lifelines);
    let (note, text, most_lines) = match event {
        TraceEvent::Send { to, signal, arguments, .. } => {
            return Some((Form::Arrow { to: *to }, call(signal, arguments), 1));
        }
        TraceEvent::Transition { .. } | TraceEvent::Exit { .. } if tally.enters => return None,
        TraceEvent::Transition { .. } | TraceEvent::Exit { .. } => (Note::Event, phrase(), 2),
        TraceEvent::Receive { event, fate: Fate::Taken, .. } => (Note::Event, event.clone(), 2),
        TraceEvent::Receive { .. } => (Note::Lost, phrase(), 2),
        TraceEvent::Enter { state, .. } => (Note::State, state.clone(), 2),
        TraceEvent::Action { name, .. } => {
            (Note::Action, tally.actions.next(format!("/ {name}"), "actions")?, 1)
        }
        TraceEvent::Change { .. } => (Note::Value, tally.values.next(phrase(), "values")?, 1),
        TraceEvent::Decision { .. } => (Note::Decision, phrase(), 4),
        TraceEvent::Problem { .. } => (Note::Problem, phrase(), 8),
    };
    Some((Form::Note(note), text, most_lines))
}
