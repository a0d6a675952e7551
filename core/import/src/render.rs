//! Writes trees that a file stores without text, for people to read.

use statewalk_model::{Expr, Model, Name, PortId, Script, SignalId, Source};
use statewalk_syntax::{Path, Property, Stmt};

pub fn source<T>(model: &Model, parsed: Result<T, String>, write: fn(&Model, &T) -> String) -> Source<T> {
    Source { text: parsed.as_ref().map(|tree| write(model, tree)).unwrap_or_default(), parsed }
}

pub fn property(model: &Model, property: &Property<Name>) -> String {
    property.clone().map_names(&mut |each| name(model, &each)).to_string()
}

pub fn expression(model: &Model, expression: &Expr) -> String {
    expression.clone().map_names(&mut |each| name(model, &each)).to_string()
}

pub fn script(model: &Model, statements: &Script) -> String {
    statements.iter().map(|each| statement(model, each)).collect::<Vec<_>>().join("; ")
}

fn statement(model: &Model, statement: &Stmt<Name>) -> String {
    let write = |value| expression(model, value);
    let guarded = |condition, body| format!("({}) {{ {} }}", write(condition), script(model, body));
    match statement {
        Stmt::Declare(local, None) => format!("var {}", name(model, local)),
        Stmt::Declare(local, Some(value)) => format!("var {} = {}", name(model, local), write(value)),
        Stmt::Assign(target, value) => format!("{} = {}", name(model, target), write(value)),
        Stmt::If(condition, then, otherwise) if otherwise.is_empty() => {
            format!("if {}", guarded(condition, then))
        }
        Stmt::If(condition, then, otherwise) => {
            format!("if {} else {{ {} }}", guarded(condition, then), script(model, otherwise))
        }
        Stmt::While(condition, body) => format!("while {}", guarded(condition, body)),
        Stmt::Choose(branches) => {
            let branches: Vec<_> = branches.iter().map(|(guard, body)| guarded(guard, body)).collect();
            format!("choose {}", branches.join(" or "))
        }
        Stmt::Evaluate(value) => write(value),
        Stmt::Return(value) => format!("return {}", value.as_ref().map(write).unwrap_or_default()),
    }
}

fn name(model: &Model, named: &Name) -> String {
    let path = |levels: &[_]| {
        let names = levels.iter().map(|&level| model.name(level).to_owned());
        Path(names.filter(|level| !level.is_empty()).collect()).to_string()
    };
    let event =
        |port: PortId, signal: SignalId| path(&[model.ports[port].element, model.signals[signal].element]);
    match *named {
        Name::Written(ref written) => written.to_string(),
        Name::Attribute(attribute) => path(&[model.attributes[attribute].element]),
        Name::State(state) => path(&[model.vertices[state].element]),
        Name::Literal(enumeration, index) => path(&[model.enumerations[enumeration].literals[index]]),
        Name::Local(number) => format!("local{number}"),
        Name::Within(ref parts, ref inner) => {
            let prefix = path(&parts.iter().map(|&part| model.parts[part].element).collect::<Vec<_>>());
            if prefix.is_empty() { name(model, inner) } else { format!("{prefix}.{}", name(model, inner)) }
        }
        Name::Argument { port, signal, index } => {
            let attribute = model.signals[signal].attributes[index];
            format!("{}.{}", event(port, signal), path(&[model.attributes[attribute].element]))
        }
        Name::Present { port, signal } => event(port, signal),
        Name::Due(timer) => path(&[model.timers[timer].element]),
        Name::Send { port, signal } => format!("raise {}", event(port, signal)),
        Name::Around(_, ref inner) => name(model, inner),
        Name::SendTo { signal, .. } => format!("send {}", path(&[model.signals[signal].element])),
        Name::SetTimer { timer, .. } => format!("set {}", path(&[model.timers[timer].element])),
    }
}
