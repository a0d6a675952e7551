//! Lengths of time, as modelling tools and their users write them.

use crate::lexer::Kind;
use crate::parser::{Dialect, Parser};
use crate::{Duration, Expr, Parsed, SyntaxError};

/// Reads `10s`, `after (0.5 s)`, `ditSetup s`, `t = 1 minute 31 seconds` or `{value=50, unit=ms}`.
/// Several terms are added up in the last one's unit.
pub fn parse_duration(text: &str) -> Parsed<Duration> {
    let mut parser = Parser::new(text, Dialect::Script)?;
    if parser.starts_operand(1) && !parser.eat_in_any_case("after") {
        parser.eat_in_any_case("at");
    }
    if parser.spelling(0) == "t" && parser.spelling(1) == "=" {
        parser.advance(2);
    }
    let duration = parser.duration()?;
    parser.eat(";");
    parser.finish()?;
    Ok(duration)
}

/// The length of a unit such as `ms` or `Seconds`, in microseconds.
pub fn unit_micros(unit: &str) -> Option<i64> {
    let unit = unit.to_lowercase();
    let singular = unit.strip_suffix('s').filter(|stem| stem.len() > 1 && *stem != "µ" && *stem != "μ");
    Some(match singular.unwrap_or(&unit) {
        "us" | "µs" | "μs" | "usec" | "microsec" | "microsecond" => 1,
        "ms" | "msec" | "milli" | "millisec" | "millisecond" => 1_000,
        "s" | "sec" | "second" => 1_000_000,
        "m" | "min" | "minute" => 60_000_000,
        "h" | "hr" | "hour" => 3_600_000_000,
        "d" | "day" => 86_400_000_000,
        "wk" | "week" => 604_800_000_000,
        _ => return None,
    })
}

impl Parser<'_> {
    /// A duration that runs to the end of the text.
    pub fn duration(&mut self) -> Parsed<Duration> {
        let closing = match self.spelling(0) {
            "{" => "}",
            "(" if self.parentheses_hold_the_rest() => ")",
            _ => return self.terms(),
        };
        self.advance(1);
        self.eat_label("value");
        let mut duration = self.terms()?;
        if duration.unit_micros.is_none() && self.eat(",") {
            self.eat_label("unit");
            duration = self.with_unit(duration.amount)?;
        }
        self.expect(closing)?;
        Ok(duration)
    }

    fn parentheses_hold_the_rest(&self) -> bool {
        let mut open = 0;
        let last = (0..).find(|&ahead| {
            open += i64::from(self.spelling(ahead) == "(") - i64::from(self.spelling(ahead) == ")");
            open == 0 || *self.kind(ahead) == Kind::End
        });
        last.is_some_and(|last| *self.kind(last + 1) == Kind::End || self.spelling(last + 1) == ";")
    }

    fn eat_label(&mut self, label: &str) {
        if self.spelling(0) == label && self.spelling(1) == "=" {
            self.advance(2);
        }
    }

    fn terms(&mut self) -> Parsed<Duration> {
        let mut total = self.term()?;
        while total.unit_micros.is_some()
            && (self.eat("+") || self.eat("and") || matches!(self.kind(0), Kind::Int(_) | Kind::Real(_)))
        {
            let span = self.span();
            let message = "the terms of a duration have to be numbers with units, the largest unit first";
            total = add(&total, &self.term()?).ok_or_else(|| SyntaxError::new(span, message))?;
        }
        Ok(total)
    }

    fn term(&mut self) -> Parsed<Duration> {
        let span = self.span();
        match self.expression()? {
            Expr::Bool(_) | Expr::Text(_) => Err(SyntaxError::new(span, "expected an amount of time")),
            amount if matches!(self.kind(0), Kind::Word(_)) => self.with_unit(amount),
            amount => Ok(Duration { amount, unit_micros: None }),
        }
    }

    fn with_unit(&mut self, amount: Expr) -> Parsed<Duration> {
        let duration = match (self.spelling(0).to_lowercase().trim_end_matches('s'), amount) {
            ("n" | "nsec" | "nanosec" | "nanosecond", amount) => match amount {
                Expr::Int(nanos) if nanos % 1000 == 0 => (Expr::Int(nanos / 1000), 1),
                _ => return Err(self.error("time is kept in whole microseconds")),
            },
            (_, amount) => match unit_micros(self.spelling(0)) {
                Some(unit) => (amount, unit),
                None => return Err(self.expected("a unit of time (us, ms, s, min, h or d)")),
            },
        };
        self.advance(1);
        Ok(Duration { amount: duration.0, unit_micros: Some(duration.1) })
    }
}

fn add(larger: &Duration, smaller: &Duration) -> Option<Duration> {
    let unit = smaller.unit_micros?;
    let Expr::Int(whole @ 0..) = larger.amount else { return None };
    let ratio = Some(larger.unit_micros? / unit).filter(|&ratio| ratio > 1)?;
    let exact = |value: &i64| *value < 1 << 53;
    let carried = whole.checked_mul(ratio).filter(exact)?;
    let amount = match smaller.amount {
        Expr::Int(rest) => Expr::Int(Some(carried + rest).filter(exact)?),
        Expr::Real(rest) => Expr::Real(carried as f64 + rest),
        _ => return None,
    };
    Some(Duration { amount, unit_micros: Some(unit) })
}
