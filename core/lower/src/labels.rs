//! Expressions and events in the words of traces and diagrams.

use statewalk_model::{Event, Expr, Model, Name, Source, Trigger};

pub use crate::script::excerpt;

pub fn expression(model: &Model, tree: &Expr) -> String {
    tree.clone().map_names(&mut |each| name(model, &each)).to_string()
}

fn name(model: &Model, named: &Name) -> String {
    let label = |element| statewalk_syntax::Path(vec![model.label(element)]).to_string();
    match named {
        Name::Written(path) => path.to_string(),
        Name::Attribute(attribute) => label(model.attributes[*attribute].element),
        Name::State(vertex) => label(model.vertices[*vertex].element),
        Name::Literal(enumeration, index) => label(model.enumerations[*enumeration].literals[*index]),
        Name::Local(number) => format!("local{number}"),
        Name::Within(chain, inner) => {
            let named = chain
                .iter()
                .map(|&part| model.parts[part].element)
                .filter(|&part| !model.name(part).is_empty());
            named.map(label).chain([name(model, inner)]).collect::<Vec<_>>().join(".")
        }
        Name::Around(_, inner) => name(model, inner),
        Name::SendTo { signal, .. }
        | Name::Argument { signal, .. }
        | Name::Present { signal, .. }
        | Name::Send { signal, .. } => label(model.signals[*signal].element),
        Name::Due(timer) | Name::SetTimer { timer, .. } => label(model.timers[*timer].element),
    }
}

pub fn source(model: &Model, source: &Source<Expr>) -> String {
    match &source.parsed {
        Ok(tree) if source.text.is_empty() => excerpt(&expression(model, tree)),
        _ => excerpt(&source.text),
    }
}

pub fn event(model: &Model, trigger: &Trigger) -> String {
    match &trigger.event {
        Event::Signal(signal) => model.label(model.signals[*signal].element),
        Event::Call(operation) => model.label(model.operations[*operation].element),
        Event::After(duration) => {
            format!("after {}", excerpt(&duration.text).trim_start_matches("after").trim())
        }
        Event::At(time) => format!("at {}", excerpt(&time.text)),
        Event::Change(condition) => format!("when {}", source(model, condition)),
        Event::Timeout(timer) => model.label(model.timers[*timer].element),
        Event::Cycle => "every cycle".to_owned(),
        Event::AnyReceive => "all".to_owned(),
        Event::Unspecified | Event::Unknown(_) => "no event".to_owned(),
    }
}
