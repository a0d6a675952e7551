//! Value specifications, and the scripts, guards and times written in them.

use statewalk_model::*;
use statewalk_syntax::{self as syntax, SyntaxError};

use super::metaclass::{is_default_name, kind_of};
use super::{Reader, lineage, stereotype::name_of};
use crate::record::{in_words, number, unreadable};
use crate::render;
use crate::store::{Item, Link};

/// Values may refer to each other, so these bound what one can expand to.
const MAX_DEPTH: usize = 32;
const MAX_TEXT_BYTES: usize = 1 << 16;

fn parse<T>(text: &str, read: impl Fn(&str) -> Result<T, SyntaxError>) -> Source<T> {
    Source { text: text.trim().to_owned(), parsed: read(text).map_err(|error| error.message) }
}

pub fn parse_expression(text: &str) -> Source<Expr> {
    parse(text, |text| Ok(syntax::parse_expression(text)?.map_names(&mut Name::Written)))
}

fn parse_duration(text: &str) -> Source<Duration> {
    parse(text, |text| Ok(syntax::parse_duration(text)?.map_names(&mut Name::Written)))
}

/// Of the same body in several languages, the first that can be read, or else the first.
fn best_body<T>(item: Item, read: impl Fn(&str) -> Source<T>) -> Option<Source<T>> {
    item.texts("body")
        .filter(|body| !body.trim().is_empty())
        .map(read)
        .min_by_key(|each| each.parsed.is_err())
}

/// The body of an opaque action or behaviour, whatever its language is said to be.
pub fn script(item: Item) -> Option<Source<Script>> {
    let resolve = |block: syntax::Block| {
        let mut script = Script::with_capacity(block.len());
        script.extend(block.into_iter().map(|each| each.map_names(&mut Name::Written)));
        script
    };
    best_body(item, |text| parse(text, |text| syntax::parse_script(text).map(resolve)))
}

/// The value inside any time expressions and durations. `None` if they are empty.
fn unwrapped(value: Item<'_>) -> Option<Item<'_>> {
    let is_wrapper = |value: &Item| matches!(value.kind(), "TimeExpression" | "Duration");
    std::iter::successors(Some(value), |value| value.get("expr"))
        .take(MAX_DEPTH)
        .find(|value| !is_wrapper(value))
}

/// The value as it would be typed. `None` if nothing was.
pub fn text_of(value: Item) -> Option<String> {
    let mut text = String::new();
    write_value(value, 0, &mut text);
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn write_value(value: Item, depth: usize, out: &mut String) {
    let Some(value) = unwrapped(value) else { return };
    if depth > MAX_DEPTH || out.len() > MAX_TEXT_BYTES {
        return out.push('…');
    }
    let written = value.text("value");
    match value.kind() {
        "LiteralBoolean" => out.push_str(written.unwrap_or("false")),
        "LiteralInteger" | "LiteralReal" | "LiteralUnlimitedNatural" => out.push_str(written.unwrap_or("0")),
        "LiteralString" if depth > 0 => {
            out.push_str(&syntax::Expr::<u8>::Text(written.unwrap_or_default().into()).to_string())
        }
        "LiteralString" => out.push_str(written.unwrap_or_default()),
        "OpaqueExpression" => {
            let body = best_body(value, parse_expression).map(|body| body.text).unwrap_or_default();
            out.push_str(&if depth > 0 { format!("({body})") } else { body });
        }
        "InstanceValue" | "ElementValue" => {
            let name = named(value).map(|link| name_of(value.store, link).to_owned());
            out.extend(name.map(|name| syntax::Path(vec![name]).to_string()));
        }
        "Expression" | "StringExpression" => write_operation(value, depth, out),
        "LiteralNull" => out.push_str("null"),
        kind => out.push_str(&format!("«{}»", in_words(kind))),
    }
}

/// An operator goes between its operands, or before the only one. Any other symbol is a call.
fn write_operation(operation: Item, depth: usize, out: &mut String) {
    let symbol = operation.text("symbol").unwrap_or_default().trim();
    let operands: Vec<_> = operation.list("operand").collect();
    let is_operator =
        matches!(symbol, "and" | "or" | "mod" | "div") || !symbol.starts_with(char::is_alphabetic);
    let is_infix = is_operator && operands.len() > 1;
    let (open, close) = if operands.is_empty() || (is_infix && depth == 0) { ("", "") } else { ("(", ")") };
    out.extend([if is_infix { "" } else { symbol }, open]);
    for (index, &operand) in operands.iter().enumerate() {
        if index > 0 {
            out.extend(if is_infix { [" ", symbol, " "] } else { [",", "", " "] });
        }
        write_value(operand, depth + 1, out);
    }
    out.push_str(close);
}

/// What an instance value or an element value names.
pub fn named(value: Item<'_>) -> Option<Link<'_>> {
    value.link("instance").or_else(|| value.link("element"))
}

pub fn duration(value: Link) -> Option<Source<Duration>> {
    match value {
        Ok(value) => text_of(value).map(|text| parse_duration(&text)),
        Err(_) => Some(unreadable("the time is in a project that was not opened".to_owned())),
    }
}

/// The primitive that a type's name means, in UML, SysML, Java or C.
pub fn primitive(name: &str) -> Option<Type> {
    // The standard libraries' ids end in the name: `SysML_dataType.Real`, `…-Real_PackageableElement`.
    let name = name.trim_end_matches("_PackageableElement");
    let name = if name.contains(['.', '-']) { name.rsplit(['.', '-', '_']).next()? } else { name };
    Some(match name.to_lowercase().trim_end_matches("_t").trim_end_matches(char::is_numeric) {
        "boolean" | "bool" | "eboolean" => Type::Boolean,
        "integer" | "int" | "uint" | "long" | "short" | "byte" | "natural" | "unlimitednatural" | "eint" => {
            Type::Integer
        }
        "real" | "double" | "float" | "number" | "edouble" => Type::Real,
        "string" | "estring" => Type::Text,
        _ => return None,
    })
}

impl<'a> Reader<'a, '_> {
    pub(super) fn type_of(&self, typed: Item<'a>) -> Type {
        let primitive = |link| primitive(name_of(self.store, link));
        let found = match typed.link("type") {
            None => None,
            Some(missing @ Err(_)) => primitive(missing),
            Some(Ok(ty)) => (self.ids.enumerations.get(&ty).map(|&id| Type::Enumeration(id)))
                .or_else(|| self.ids.signals.get(&ty).map(|&id| Type::Signal(id)))
                .or_else(|| self.block_of(ty).map(Type::Block))
                .or_else(|| lineage(ty).into_iter().rev().find_map(primitive)),
        };
        found.unwrap_or(Type::Unspecified)
    }

    /// A value for something of this type. Cameo saves what is typed as a string, whatever the type.
    pub(super) fn value(&self, value: Item<'a>, ty: Type) -> Option<Source<Expr>> {
        let value = unwrapped(value)?;
        if let Some(link) = named(value) {
            let reason = || format!("the value {} cannot be read", name_of(self.store, link));
            let name = link.ok().and_then(|element| self.name_for(element)).ok_or_else(reason);
            return Some(render::source(self.model, name.map(Expr::Name), render::expression));
        }
        let Some(text) = text_of(value) else {
            let empty = Source { text: String::new(), parsed: Ok(Expr::Text(String::new())) };
            return (ty == Type::Text && value.kind() == "LiteralString").then_some(empty);
        };
        let parsed = match (value.kind(), ty) {
            ("LiteralString", Type::Text) => Ok(Expr::Text(text.clone())),
            ("LiteralString", Type::Unspecified) => match parse_expression(&text).parsed {
                Ok(constant) if is_constant(&constant) => Ok(constant),
                _ => Ok(Expr::Text(text.clone())),
            },
            ("LiteralReal", _) => {
                let real = text.parse().ok().filter(|real: &f64| real.is_finite());
                real.map_or_else(|| number(&text), |real| Ok(Expr::Real(real)))
            }
            ("LiteralInteger", _) => number(text.trim_end_matches(".0")),
            (_, Type::Enumeration(id)) => {
                let literals = &self.model.enumerations[id].literals;
                let index = literals.iter().position(|&literal| self.model.name(literal) == text);
                index.map_or_else(
                    || parse_expression(&text).parsed,
                    |index| Ok(Expr::Name(Name::Literal(id, index))),
                )
            }
            _ => parse_expression(&text).parsed,
        };
        // Tools write a real with or without a fraction.
        let text = if let Ok(Expr::Real(real)) = parsed { real.to_string() } else { text };
        Some(Source { text, parsed })
    }

    pub(super) fn condition(&self, value: Item<'a>) -> Option<Source<Expr>> {
        self.value(value, Type::Boolean)
    }

    fn name_for(&self, element: Item<'a>) -> Option<Name> {
        match (self.ids.features.get(&element), self.ids.vertices.get(&element)) {
            (Some(&Feature::Attribute(attribute)), _) => Some(Name::Attribute(attribute)),
            (_, Some(&vertex)) if kind_of(element).ends_with("State") => Some(Name::State(vertex)),
            _ => self.ids.literals.get(&element).cloned(),
        }
    }

    /// From a constraint, or on an activity's edge from a value. One that is only named is prose.
    pub(super) fn guard(&self, guard: Item<'a>) -> Option<Guard> {
        let value = if kind_of(guard) == "Constraint" { guard.get("specification") } else { Some(guard) };
        let condition = value.and_then(|value| self.condition(value)).or_else(|| {
            let named = [value, Some(guard)].into_iter().flatten();
            let name =
                named.filter(|&each| !is_default_name(each)).map(Item::name).find(|name| !name.is_empty())?;
            Some(Source { text: name.to_owned(), parsed: Err("the guard has a name and no body".to_owned()) })
        })?;
        let is_else = condition.text.trim_matches(['[', ']', ' ']).eq_ignore_ascii_case("else");
        Some(if is_else { Guard::Else } else { Guard::Condition(condition) })
    }
}

fn is_constant(value: &Expr) -> bool {
    match value {
        Expr::Unary(_, operand) => is_constant(operand),
        _ => matches!(value, Expr::Bool(_) | Expr::Int(_) | Expr::Real(_)),
    }
}

pub fn multiplicity(item: Item) -> Multiplicity {
    let bound = |feature| item.get(feature).and_then(text_of).map(|text| text.parse::<u32>().ok());
    // `*`, `-1` and a bound that is an expression all leave the count open.
    let lower = bound("lowerValue").map(|lower| lower.unwrap_or(0));
    let upper = bound("upperValue").unwrap_or(Some(lower.unwrap_or(1).max(1)));
    Multiplicity { lower: lower.unwrap_or(1), upper }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_library_names_the_same_primitives() {
        for name in [
            "Real",
            "double",
            "SysML_dataType.Real",
            "_SysML_Libraries_PackageableElement-PrimitiveValueTypes_PackageableElement-Real_PackageableElement",
            "SysML.package_packagedElement_Libraries.package_packagedElement_Real",
        ] {
            assert_eq!(primitive(name), Some(Type::Real), "{name}");
        }
        assert_eq!(primitive("uint16_t"), Some(Type::Integer));
        assert_eq!(primitive("Serial_Number"), None);
    }
}
