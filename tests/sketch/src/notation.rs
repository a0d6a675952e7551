//! Text to statements, and the cursor that reads one.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::str::Chars;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A keyword, a symbol, a number or a plain name.
    Word(String),
    QuotedName(String),
    Text(String),
    Body(Vec<Statement>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statement {
    tokens: VecDeque<Token>,
    line: String,
}

/// The levels of a dotted name. Empty for `none`.
pub type Path = Vec<String>;

pub fn statements(text: &str) -> Vec<Statement> {
    let mut reader = Reader { characters: text.chars().peekable(), lines: text.lines().collect(), line: 0 };
    reader.body(None)
}

struct Reader<'a> {
    characters: Peekable<Chars<'a>>,
    lines: Vec<&'a str>,
    line: usize,
}

impl Reader<'_> {
    fn place(&self) -> String {
        format!("line {}, `{}`", self.line + 1, self.lines.get(self.line).unwrap_or(&"").trim())
    }

    fn body(&mut self, closing: Option<char>) -> Vec<Statement> {
        let (mut body, mut tokens, mut line) = (Vec::new(), VecDeque::new(), String::new());
        loop {
            if tokens.is_empty() {
                line = self.place();
            }
            match self.characters.next() {
                end @ (None | Some('}' | ';' | '\n')) => {
                    if !tokens.is_empty() {
                        body.push(Statement { tokens: std::mem::take(&mut tokens), line: line.clone() });
                    }
                    if end == closing {
                        return body;
                    }
                    assert!(matches!(end, Some(';' | '\n')), "sketch {line}: the braces do not match");
                    self.line += usize::from(end == Some('\n'));
                }
                Some('/') if self.characters.peek() == Some(&'/') => {
                    while self.characters.next_if(|&next| next != '\n').is_some() {}
                }
                Some('{') => tokens.push_back(Token::Body(self.body(Some('}')))),
                Some('"') => tokens.push_back(Token::Text(self.quoted('"'))),
                Some('\'') => tokens.push_back(Token::QuotedName(self.quoted('\''))),
                Some(blank) if blank.is_whitespace() => {}
                Some(first) => tokens.push_back(Token::Word(self.word(first))),
            }
        }
    }

    fn quoted(&mut self, quote: char) -> String {
        let mut content = String::new();
        loop {
            match self.characters.next() {
                None => panic!("sketch {}: a quote is not closed", self.place()),
                Some('\\') if self.characters.next_if_eq(&quote).is_some() => content.push(quote),
                Some(character) if character == quote => break,
                Some(character) => content.push(character),
            }
        }
        self.line += content.matches('\n').count();
        content
    }

    fn word(&mut self, first: char) -> String {
        let is_letter = |character: char| character.is_alphanumeric() || character == '_';
        let mut word = String::from(first);
        loop {
            let mut ahead = self.characters.clone();
            let goes_on = match (ahead.next(), ahead.next()) {
                (Some('>'), _) => word == "-" || word == "=",
                (Some('.'), Some(digit)) => word.parse::<i64>().is_ok() && digit.is_ascii_digit(),
                (Some(next), _) if first == '-' => next.is_ascii_digit() && word != "->",
                (Some(next), _) => is_letter(first) && is_letter(next),
                (None, _) => false,
            };
            if !goes_on {
                return word;
            }
            word.extend(self.characters.next());
        }
    }
}

impl Statement {
    pub fn fail(&self, wanted: &str) -> ! {
        panic!("sketch {}: expected {wanted}, found {:?}", self.line, self.tokens.front())
    }

    pub fn is_done(&self) -> bool {
        self.tokens.is_empty()
    }

    /// The word so far ahead; empty for any other token.
    pub fn word(&self, ahead: usize) -> &str {
        match self.tokens.get(ahead) {
            Some(Token::Word(word)) => word,
            _ => "",
        }
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.eat_any(&[word]).is_some()
    }

    pub fn eat_any<'a>(&mut self, words: &[&'a str]) -> Option<&'a str> {
        let found = words.iter().find(|&&word| word == self.word(0))?;
        self.tokens.pop_front();
        Some(found)
    }

    pub fn expect(&mut self, word: &str) {
        if !self.eat(word) {
            self.fail(word);
        }
    }

    fn take<T>(&mut self, pick: impl FnOnce(&mut Token) -> Option<T>) -> Option<T> {
        let picked = pick(self.tokens.front_mut()?)?;
        self.tokens.pop_front();
        Some(picked)
    }

    pub fn optional_name(&mut self) -> Option<String> {
        self.take(|token| match token {
            Token::Word(name) if name.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                Some(name.clone())
            }
            Token::QuotedName(name) => Some(name.clone()),
            _ => None,
        })
    }

    pub fn name(&mut self) -> String {
        self.optional_name().unwrap_or_else(|| self.fail("a name"))
    }

    /// The `name:` in front of a statement, or nothing.
    pub fn label(&mut self) -> String {
        if self.word(1) != ":" {
            return String::new();
        }
        let name = self.name();
        self.expect(":");
        name
    }

    pub fn path(&mut self) -> Path {
        if self.eat("none") { Path::new() } else { self.separated(".", Statement::name) }
    }

    pub fn separated<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = vec![item(self)];
        while self.eat(separator) {
            items.push(item(self));
        }
        items
    }

    /// The items of a list in parentheses, if one comes next.
    pub fn parenthesised(&mut self, item: impl FnMut(&mut Self)) {
        if self.eat("(") && !self.eat(")") {
            self.separated(",", item);
            self.expect(")");
        }
    }

    pub fn optional_text(&mut self) -> Option<String> {
        self.take(|token| if let Token::Text(text) = token { Some(std::mem::take(text)) } else { None })
    }

    pub fn text(&mut self) -> String {
        self.optional_text().unwrap_or_else(|| self.fail("text in double quotes"))
    }

    pub fn body(&mut self) -> Option<Vec<Statement>> {
        self.take(|token| if let Token::Body(body) = token { Some(std::mem::take(body)) } else { None })
    }

    /// A number or a Boolean.
    pub fn literal(&mut self) -> Option<serde_json::Value> {
        self.take(|token| if let Token::Word(word) = token { word.parse().ok() } else { None })
    }

    pub fn is_arrow(&self) -> bool {
        (0..self.tokens.len()).any(|ahead| matches!(self.word(ahead), "->" | "=>"))
    }
}
