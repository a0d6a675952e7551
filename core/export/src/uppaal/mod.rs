//! A system as one timed automaton, in UPPAAL's XML.
//!
//! Between steps it is at `Idle`. Code without choices becomes functions, and each choice becomes
//! edges between committed locations, where no time passes.

mod automaton;
mod code;

use quick_xml::escape::partial_escape;
use statewalk_ir::{BinaryOp, Expr, Goal, System, Value, time_unit};

use crate::ExportError;
use crate::names::sanitise;
use automaton::{Automaton, Edge, NAMED_LOCATIONS, Named};
use code::{Code, clock_name};

const DOCTYPE: &str = "<?xml version=\"1.0\" encoding=\"utf-8\"?>
<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' 'http://www.it.uu.se/research/group/darts/uppaal/flat-1_2.dtd'>
";

/// Locations are drawn on a grid.
const COLUMNS: usize = 12;
const SPACING: usize = 170;

/// Each goal becomes a query, and a last one asks whether any path was cut short. Fractions, and
/// numbers beyond 30 bits, cannot be exported.
pub fn uppaal(system: &System, goals: &[Goal]) -> Result<String, ExportError> {
    let unit = time_unit(system);
    let mut code = Code::new(system, goals);
    let mut conditions: Vec<Expr> = system.at_rest.iter().cloned().collect();

    // Every step restarts `instant`, so bounding it by zero stops time.
    let mut invariant =
        vec![format!("({} || instant <= 0)", code.pure(system.at_rest.as_ref().unwrap_or(&Expr::FALSE))?)];
    for (id, clock) in system.clocks.iter() {
        conditions.push(clock.running.clone());
        if let Some(deadline) = clock.deadline.as_ref().map(|deadline| in_units(deadline, unit)) {
            invariant.push(format!(
                "(!{} || {} <= {})",
                code.pure(&clock.running)?,
                clock_name(system, id),
                code.pure(&deadline)?
            ));
            conditions.push(Expr::conditional(clock.running.clone(), deadline, Expr::FALSE));
        }
    }

    let mut automaton = Automaton::default();
    automaton.body(&mut code, Edge::leaving(Named::Start as usize), &system.start)?;
    for step in system.steps.values().filter(|step| step.guard != Expr::FALSE) {
        let mut guard = code.pure(&step.guard)?;
        conditions.push(step.guard.clone());
        if let Some(wait) = &step.wait {
            let bound = in_units(&wait.at_least, unit);
            guard = format!("{guard} && {} >= {}", clock_name(system, wait.clock), code.pure(&bound)?);
            conditions.push(Expr::conditional(step.guard.clone(), bound, Expr::FALSE));
        }
        automaton.body(
            &mut code,
            Edge { guard, comment: sanitise(&step.name), ..Edge::leaving(Named::Idle as usize) },
            &step.body,
        )?;
    }

    let mut queries = Vec::new();
    for (number, goal) in goals.iter().enumerate() {
        let reached = match goal {
            Goal::State(condition) => {
                conditions.push(condition.clone());
                format!("Model.Idle && {}", code.pure(condition)?)
            }
            Goal::Note(note) => format!("passed{}", note.0),
            Goal::ArithmeticFault => "stopped == DIVISION_BY_ZERO".to_owned(),
        };
        queries.push((format!("E<> {reached}"), format!("Goal {}.", number + 1)));
    }
    queries.push((
        "A[] stopped < MEANING_UNKNOWN".into(),
        "Unless this holds, some path was cut short, and no goal is proved unreachable.".into(),
    ));

    automaton.close(&mut code, &conditions)?;
    let declarations = format!(
        "// Written by Statewalk. One unit of time is {unit} microseconds.\n{}",
        code.declarations()?
    );
    Ok(document(&declarations, &invariant.join(" && "), &automaton, &queries))
}

/// A product is divided in its constant, so that it stays small.
fn in_units(micros: &Expr, unit: i64) -> Expr {
    let divides = |factor: &Expr| matches!(factor, Expr::Const(Value::Int(value)) if value % unit == 0);
    match micros {
        Expr::Const(Value::Int(value)) => Expr::int(value / unit),
        Expr::Binary(BinaryOp::Mul, left, right) if divides(left) || divides(right) => {
            let (constant, other) = if divides(left) { (left, right) } else { (right, left) };
            Expr::binary(BinaryOp::Mul, (**other).clone(), in_units(constant, unit))
        }
        _ => Expr::binary(BinaryOp::Div, micros.clone(), Expr::int(unit)),
    }
}

fn document(
    declarations: &str,
    invariant: &str,
    automaton: &Automaton,
    queries: &[(String, String)],
) -> String {
    let mut template = leaf("name", "Model");
    for location in 0..automaton.locations {
        let name = leaf("name", NAMED_LOCATIONS.get(location).unwrap_or(&""));
        let kind = match location {
            _ if location == Named::Idle as usize => label("invariant", invariant),
            _ if location == Named::Stopped as usize => String::new(),
            _ => "<committed/>".to_owned(),
        };
        let (x, y) = (location % COLUMNS * SPACING, location / COLUMNS * SPACING);
        template += &format!("\n<location id=\"id{location}\" x=\"{x}\" y=\"{y}\">{name}{kind}</location>");
    }
    template += &format!("\n<init ref=\"id{}\"/>", Named::Start as usize);
    for (Edge { source, select, guard, update, comment }, target) in &automaton.edges {
        let labels = [
            label("select", select),
            label("guard", guard),
            label("assignment", update),
            label("comments", comment),
        ]
        .concat();
        template += &format!(
            "\n<transition><source ref=\"id{source}\"/><target ref=\"id{target}\"/>{labels}</transition>"
        );
    }
    let query = |(formula, comment): &(String, String)| {
        format!("<query>{}{}</query>\n", leaf("formula", formula), leaf("comment", comment))
    };
    let (declaration, queries) =
        (leaf("declaration", declarations), queries.iter().map(query).collect::<String>());
    format!(
        "{DOCTYPE}<nta>\n{declaration}\n<template>{template}\n</template>\n<system>system Model;</system>\n<queries>\n{queries}</queries>\n</nta>\n"
    )
}

fn leaf(name: &str, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("<{name}>{}</{name}>", partial_escape(text)) }
}

fn label(kind: &str, text: &str) -> String {
    if text.is_empty() {
        String::new()
    } else {
        format!("<label kind=\"{kind}\">{}</label>", partial_escape(text))
    }
}
