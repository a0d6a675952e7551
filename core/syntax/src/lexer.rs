//! Text to tokens, the same for scripts, durations and properties.

use std::ops::Range;

use crate::{Parsed, SyntaxError};

#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'a> {
    Word(&'a str),
    /// A string in a script, and a name in a property.
    SingleQuoted(String),
    DoubleQuoted(String),
    Int(i64),
    Real(f64),
    Symbol(&'static str),
    End,
}

#[derive(Debug)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Range<usize>,
    pub starts_line: bool,
}

/// Longest first.
const SYMBOLS: &[&str] = &[
    "===", "!==", "-->", "<->", "==", "!=", "<=", ">=", "&&", "||", "++", "--", "+=", "-=", "*=", "/=", "%=",
    "->", "=>", "<>", "[]", "<<", ">>", "**", "::", "..", "+", "-", "*", "/", "%", "<", ">", "=", "!", "?",
    ":", ";", ",", ".", "(", ")", "{", "}", "[", "]", "&", "|", "^", "~",
];

/// What word processors and papers put in place of a symbol.
const TYPESET: &[(&str, &str)] = &[
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("∧", "&&"),
    ("∨", "||"),
    ("¬", "!"),
    ("→", "->"),
    ("⇒", "->"),
    ("↔", "<->"),
    ("−", "-"),
    ("–", "-"),
    ("×", "*"),
    ("□", "[]"),
    ("◇", "<>"),
    ("◊", "<>"),
];

const LINE_BREAKS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];
const LARGEST_EXACT_INTEGER: i64 = (1 << 53) - 1;

/// The last token is always [`Kind::End`].
pub fn tokenize(text: &str) -> Parsed<Vec<Token<'_>>> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut end = 0;
    loop {
        let start = skip_blanks(text, end)?;
        let rest = &text[start..];
        let starts_line = text[end..start].contains(LINE_BREAKS);
        let Some(first) = rest.chars().next() else {
            tokens.push(Token { kind: Kind::End, span: end..end, starts_line });
            return Ok(tokens);
        };
        let is_unit =
            start == end && matches!(tokens.last(), Some(Token { kind: Kind::Int(_) | Kind::Real(_), .. }));
        let (kind, length) =
            if rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit()) {
                number(rest)
            } else if first.is_alphabetic() || matches!(first, '_' | '$') {
                // A unit stops at a digit, as in `1h30m`.
                let length = prefix(rest, |c| is_word_character(c) && !(is_unit && c.is_ascii_digit()));
                Ok((Kind::Word(&rest[..length]), length))
            } else if matches!(first, '\'' | '‘' | '’' | '"' | '“' | '”') {
                quoted(rest, first)
            } else {
                symbol(rest, first)
            }
            .map_err(|error| {
                SyntaxError::new(start + error.span.start..start + error.span.end, error.message)
            })?;
        end = start + length;
        tokens.push(Token { kind, span: start..end, starts_line });
    }
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

fn prefix(text: &str, accepts: impl Fn(char) -> bool) -> usize {
    text.find(|character| !accepts(character)).unwrap_or(text.len())
}

fn skip_blanks(text: &str, mut at: usize) -> Parsed<usize> {
    loop {
        at += prefix(&text[at..], |c| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{2060}'));
        let rest = &text[at..];
        if rest.starts_with("//") {
            at += prefix(rest, |c| !LINE_BREAKS.contains(&c));
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let unclosed = || SyntaxError::new(at..at + 2, "this comment has no closing `*/`");
            at += comment.find("*/").ok_or_else(unclosed)? + 4;
        } else {
            return Ok(at);
        }
    }
}

fn symbol(text: &str, first: char) -> Parsed<(Kind<'static>, usize)> {
    let mut spellings = SYMBOLS.iter().map(|&symbol| (symbol, symbol)).chain(TYPESET.iter().copied());
    match spellings.find(|(written, _)| text.starts_with(written)) {
        Some((written, symbol)) => Ok((Kind::Symbol(symbol), written.len())),
        None => Err(SyntaxError::new(0..first.len_utf8(), format!("unexpected `{}`", first.escape_debug()))),
    }
}

fn number(text: &str) -> Parsed<(Kind<'static>, usize)> {
    let integer = |digits: Range<usize>, radix| match i64::from_str_radix(&text[digits.clone()], radix) {
        Ok(value) if value <= LARGEST_EXACT_INTEGER => Ok((Kind::Int(value), digits.end)),
        _ => Err(SyntaxError::new(0..digits.end, "this integer is too large to be held exactly")),
    };
    if let [b'0', b'x' | b'X', digit, ..] = text.as_bytes()
        && digit.is_ascii_hexdigit()
    {
        return integer(2..2 + prefix(&text[2..], |c| c.is_ascii_hexdigit()), 16);
    }
    let digits_from = |at: usize| at + prefix(&text[at..], |c| c.is_ascii_digit());
    let whole = digits_from(0);
    let mut end = whole;
    if text[end..].starts_with('.') && !text[end..].starts_with("..") {
        end = digits_from(end + 1);
    }
    match text.as_bytes()[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] => end = digits_from(end + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = digits_from(end + 2),
        _ => {}
    }
    if end == whole {
        if text.starts_with('0') && text[..whole].trim_start_matches('0').len() > 1 {
            return Err(SyntaxError::new(0..end, "JavaScript may read a leading zero as octal: remove it"));
        }
        return integer(0..end, 10);
    }
    match text[..end].parse::<f64>() {
        Ok(value) if value.is_finite() => Ok((Kind::Real(value), end)),
        _ => Err(SyntaxError::new(0..end, "this number is too large")),
    }
}

fn quoted(text: &str, opening: char) -> Parsed<(Kind<'static>, usize)> {
    let (closing, kind): (&[char], fn(String) -> Kind<'static>) = match opening {
        '\'' => (&['\''], Kind::SingleQuoted),
        '"' => (&['"'], Kind::DoubleQuoted),
        '‘' | '’' => (&['’', '\''], Kind::SingleQuoted),
        _ => (&['”', '"'], Kind::DoubleQuoted),
    };
    let mut content = String::new();
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        if closing.contains(&character) {
            return Ok((kind(content), at + character.len_utf8()));
        }
        if LINE_BREAKS.contains(&character) {
            break;
        }
        if character != '\\' {
            content.push(character);
            continue;
        }
        let escaped = unescape(&mut characters.by_ref().map(|(_, character)| character));
        content.push(escaped.ok_or_else(|| SyntaxError::new(at..at + 1, "this `\\` escape cannot be read"))?);
    }
    Err(SyntaxError::new(0..opening.len_utf8(), "this quote is not closed on its line"))
}

fn unescape(after: &mut impl Iterator<Item = char>) -> Option<char> {
    let digits = match after.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        other => return (!other.is_ascii_alphanumeric() && !LINE_BREAKS.contains(&other)).then_some(other),
    };
    char::from_u32((0..digits).try_fold(0, |code, _| Some(code * 16 + after.next()?.to_digit(16)?))?)
}
