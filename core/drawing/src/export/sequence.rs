//! A sequence diagram as PlantUML or Mermaid text, with repetition folded.

use statewalk_report::synopsis::{Item, Synopsis};
use statewalk_report::wording::{call, printable};
use statewalk_report::{Trace, TraceEvent};

enum Line {
    Arrow(usize, usize, String),
    State(usize, String),
    Note(usize, String),
    Wait(String),
    /// Across all lifelines.
    Remark(String),
    Loop(String),
    End,
}

pub fn plant_uml(trace: &Trace) -> String {
    let plain = |text: &str| {
        encoded(text, "_-/=[]().,:;+?'>", |character| format!("<U+{:04X}>", u32::from(character)))
    };
    let across = across(trace, ", ");
    let mut text = String::from("@startuml\nhide footbox\n");
    text.extend(
        trace
            .lifelines
            .iter()
            .enumerate()
            .map(|(part, name)| format!("participant \"{}\" as p{part}\n", plain(name))),
    );
    text.extend(lines(trace).into_iter().map(|line| match line {
        Line::Arrow(from, to, label) => format!("p{from} ->> p{to} : {}\n", plain(&label)),
        Line::State(part, name) => format!("hnote over p{part} : {}\n", plain(&name)),
        Line::Note(part, note) => format!("rnote over p{part} : {}\n", plain(&note)),
        Line::Wait(wait) => format!("... {} ...\n", plain(&wait)),
        Line::Remark(remark) => format!("note over {across} : {}\n", plain(&remark)),
        Line::Loop(title) => format!("loop {title}\n"),
        Line::End => "end\n".to_owned(),
    }));
    text + "@enduml\n"
}

pub fn mermaid(trace: &Trace) -> String {
    let plain =
        |text: &str| encoded(text, "_-/=[]().,+?'", |character| format!("#{};", u32::from(character)));
    let across = across(trace, ",");
    let mut text = String::from("sequenceDiagram\n");
    text.extend(
        trace
            .lifelines
            .iter()
            .enumerate()
            .map(|(part, name)| format!("participant p{part} as {}\n", plain(name))),
    );
    text.extend(lines(trace).into_iter().map(|line| match line {
        Line::Arrow(from, to, label) => format!("p{from}-)p{to}: {}\n", plain(&label)),
        Line::State(part, name) => format!("Note over p{part}: enters {}\n", plain(&name)),
        Line::Note(part, note) => format!("Note over p{part}: {}\n", plain(&note)),
        Line::Wait(remark) | Line::Remark(remark) => format!("Note over {across}: {}\n", plain(&remark)),
        Line::Loop(title) => format!("loop {title}\n"),
        Line::End => "end\n".to_owned(),
    }));
    text
}

fn across(trace: &Trace, comma: &str) -> String {
    if trace.lifelines.len() > 1 {
        format!("p0{comma}p{}", trace.lifelines.len() - 1)
    } else {
        "p0".to_owned()
    }
}

/// Both languages have markup that starts a text or doubles a sign, so even harmless signs are encoded there.
fn encoded(text: &str, harmless: &str, encode: fn(char) -> String) -> String {
    let text = printable(text);
    let mut before = None;
    let plain = |character: char| {
        let is_alone = before.replace(character).is_some_and(|before| before != character);
        let stays = character.is_ascii_alphanumeric()
            || character == ' '
            || (is_alone && harmless.contains(character));
        if stays { character.to_string() } else { encode(character) }
    };
    let text: String = text.trim().chars().map(plain).collect();
    if text.is_empty() { encode('\u{a0}') } else { text }
}

fn lines(trace: &Trace) -> Vec<Line> {
    let synopsis = Synopsis::new(trace, true);
    let mut lines = Vec::new();
    tell(trace, &synopsis, &synopsis.items, &mut lines);
    lines.extend(trace.conclusion.iter().cloned().map(Line::Remark));
    lines
}

fn tell(trace: &Trace, synopsis: &Synopsis, items: &[Item], lines: &mut Vec<Line>) {
    for item in items {
        match item {
            Item::Moment(moment) => {
                let moment = &synopsis.moments[*moment];
                lines.extend(moment.pause().map(Line::Wait));
                lines.extend(events(trace, &trace.steps[moment.step].events));
            }
            Item::Repeat(fold, items) => {
                lines.push(Line::Loop(format!("{} times, the first shown", fold.rounds)));
                tell(trace, synopsis, items, lines);
                lines.push(Line::End);
                for change in synopsis.written(trace, fold.moments()) {
                    lines.push(Line::Note(
                        change.part(),
                        format!("over all rounds {}", change.phrase(&trace.lifelines)),
                    ));
                }
            }
            Item::Forever(items) if items.is_empty() => {
                lines.push(Line::Remark("nothing more ever happens".to_owned()))
            }
            Item::Forever(items) => {
                lines.push(Line::Loop("for ever".to_owned()));
                tell(trace, synopsis, items, lines);
                lines.push(Line::End);
            }
        }
    }
}

/// A state that is entered says enough about the transition and the states left.
fn events<'a>(trace: &'a Trace, events: &'a [TraceEvent]) -> impl Iterator<Item = Line> + 'a {
    let entering: Vec<usize> = events
        .iter()
        .filter(|event| matches!(event, TraceEvent::Enter { .. }))
        .map(TraceEvent::part)
        .collect();
    events.iter().filter_map(move |event| match event {
        TraceEvent::Send { from, to, signal, arguments } => {
            Some(Line::Arrow(*from, *to, call(signal, arguments)))
        }
        TraceEvent::Enter { part, state } => Some(Line::State(*part, state.clone())),
        TraceEvent::Transition { part, .. } | TraceEvent::Exit { part, .. } if entering.contains(part) => {
            None
        }
        _ => Some(Line::Note(event.part(), event.phrase(&trace.lifelines))),
    })
}
