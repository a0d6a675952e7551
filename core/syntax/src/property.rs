//! Properties, in Statewalk's words or with the prefixes of CTL and UPPAAL.

use crate::parser::{Dialect, Parser};
use crate::{Expr, Parsed, Property, SyntaxError, UnaryOp};

/// Reads a property such as `never battery < 40` or `handle.Down leads to gear.Locked within 15 s`.
pub fn parse_property(text: &str) -> Parsed<Property> {
    let mut parser = Parser::new(text, Dialect::Property)?;
    let property = parser.property()?;
    parser.eat(";");
    parser.finish()?;
    Ok(property)
}

const FORMS: &str = "a property starts with `reachable`, `never`, `always`, `earliest`, `latest` or `ltl`, \
                     or has the form `a leads to b`";

impl Parser<'_> {
    fn property(&mut self) -> Parsed<Property> {
        let first = if self.path_goes_on(1) { "" } else { self.spelling(0) };
        let (tokens, form): (usize, fn(Expr) -> Property) = match (first, self.spelling(1)) {
            ("E", "<>" | "F") => (2, Property::Reachable),
            ("A", "[]" | "G") => (2, Property::Always),
            ("A", "<>" | "F") => (2, eventually),
            ("EF", _) => (1, Property::Reachable),
            ("AG", _) => (1, Property::Always),
            ("AF", _) => (1, eventually),
            ("E", "[]" | "G") | ("EG", _) => {
                return Err(
                    self.error("\"some run keeps p true\" is not supported: `ltl F !p` is its opposite")
                );
            }
            _ => match first.to_ascii_lowercase().as_str() {
                "reachable" => (1, Property::Reachable),
                "never" => (1, Property::Never),
                "always" => (1, Property::Always),
                "earliest" => (1, Property::Earliest),
                "latest" => (1, Property::Latest),
                "eventually" => (1, eventually),
                "ltl" => return self.ltl(1),
                _ if self.temporal_prefix().is_some() => return self.ltl(0),
                _ => return self.leads_to(),
            },
        };
        self.advance(tokens);
        self.eat(":");
        Ok(form(self.expression()?))
    }

    fn ltl(&mut self, keywords: usize) -> Parsed<Property> {
        self.advance(keywords);
        self.eat(":");
        self.dialect = Dialect::Ltl;
        Ok(Property::Ltl(self.expression()?))
    }

    fn leads_to(&mut self) -> Parsed<Property> {
        let start = self.span();
        let has_arrow = (0..)
            .take_while(|&ahead| *self.kind(ahead) != crate::lexer::Kind::End)
            .any(|ahead| self.spelling(ahead) == "-->" || self.spelling(ahead).eq_ignore_ascii_case("leads"));
        if !has_arrow {
            return Err(SyntaxError::new(start, FORMS));
        }
        let cause = self.expression()?;
        if !(self.eat("-->") || self.eat_in_any_case("leads") && self.eat_in_any_case("to")) {
            return Err(self.expected("`leads to`"));
        }
        let effect = self.expression()?;
        let within = if self.eat_in_any_case("within") { Some(self.duration()?) } else { None };
        Ok(Property::LeadsTo { cause, effect, within })
    }
}

fn eventually(condition: Expr) -> Property {
    Property::Ltl(Expr::unary(UnaryOp::Finally, condition))
}
