//! Words, numbers and symbols. What is none of them becomes a token that says what is wrong.

use super::tree::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Word,
    /// A name between single quotes.
    Quoted,
    Number,
    Text,
    Symbol,
    Bad(&'static str),
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub class: Class,
    pub text: &'t str,
    pub span: Span,
    /// A `/* */` comment comes before it. That is what ends a `doc`.
    pub after_comment: bool,
    pub starts_line: bool,
}

/// Longer ones first.
const SYMBOLS: [&str; 21] = [
    ":>>", "::>", "===", "!==", "::", ":>", ":=", "==", "!=", "<=", ">=", "->", "=>", "..", "**", "??", "&&",
    "||", "@@", ".?", "+=",
];

pub fn tokens(file: usize, text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut position = 0;
    std::iter::repeat_with(move || {
        let (mut after_comment, mut starts_line) = (false, position == 0);
        loop {
            let rest = text[position..].trim_start_matches(is_blank);
            let start = text.len() - rest.len();
            starts_line |= text[position..start].contains(['\n', '\r']);
            let (class, length) = match comment_length(rest) {
                Some(Some(length)) => {
                    after_comment |= rest.starts_with("/*");
                    position = start + length;
                    continue;
                }
                Some(None) => {
                    position = text.len();
                    let (class, span) =
                        (Class::Bad("this comment has no `*/`"), Span { file, start, end: start + 2 });
                    return Token { class, text: &rest[..2], span, after_comment, starts_line };
                }
                None => classify(rest),
            };
            position = start + length;
            let span = Span { file, start, end: position };
            return Token { class, text: &rest[..length], span, after_comment, starts_line };
        }
    })
}

/// Pasted text brings marks of no width with it, and old editors end a file with Ctrl-Z.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// The inner `None` is a comment that never ends.
fn comment_length(rest: &str) -> Option<Option<usize>> {
    let block = |opening: usize| rest[opening..].find("*/").map(|end| opening + end + 2);
    let line = || rest.find(['\n', '\r']).unwrap_or(rest.len());
    match rest.as_bytes() {
        // A row of stars is a ruler, and opens nothing.
        [b'/', b'/', b'*', b'*', ..] => Some(Some(line())),
        [b'/', b'/', b'*', ..] => Some(block(3)),
        [b'/', b'/', ..] => Some(Some(line())),
        [b'/', b'*', ..] => Some(block(2)),
        _ => None,
    }
}

fn classify(rest: &str) -> (Class, usize) {
    let Some(first) = rest.chars().next() else { return (Class::End, 0) };
    match first {
        '0'..='9' => (Class::Number, number_length(rest.as_bytes())),
        '\'' => quoted(rest, b'\'', Class::Quoted),
        '"' => quoted(rest, b'"', Class::Text),
        '‘' | '’' | '“' | '”' => {
            (Class::Bad("this quote is curly; type a straight one"), first.len_utf8())
        }
        _ if first.is_alphabetic() || first == '_' => {
            let is_accent = |letter| ('\u{300}'..'\u{370}').contains(&letter);
            let ends = |letter: char| !letter.is_alphanumeric() && letter != '_' && !is_accent(letter);
            (Class::Word, rest.find(ends).unwrap_or(rest.len()))
        }
        _ => {
            let symbol = SYMBOLS.iter().find(|&symbol| rest.starts_with(symbol));
            (Class::Symbol, symbol.map_or(first.len_utf8(), |symbol| symbol.len()))
        }
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let digits = |from: usize| from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits(0);
    if let [b'.', b'0'..=b'9', ..] = bytes[end..] {
        end = digits(end + 1);
    }
    match bytes[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(end + 2),
        _ => end,
    }
}

/// A string may run over lines, and a name may not.
fn quoted(rest: &str, quote: u8, class: Class) -> (Class, usize) {
    let mut is_escaped = false;
    for (index, byte) in rest.bytes().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' if class == Class::Quoted => {
                return (Class::Bad("this quote is never closed"), index);
            }
            _ if byte == quote && !is_escaped => return (class, index + 1),
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    (Class::Bad("this quote is never closed"), rest.find(['\n', '\r']).unwrap_or(rest.len()))
}

/// The contents of a quoted name or a string.
pub fn unquote(text: &str) -> String {
    let mut letters = text[1..text.len() - 1].chars();
    let next = || match letters.next()? {
        '\\' => letters.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}
