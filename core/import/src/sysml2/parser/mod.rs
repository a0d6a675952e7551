//! Text to declarations. After a mistake the parser goes on at the next member, so that one pass finds them all.

mod behavior;
mod expression;
mod member;

use statewalk_model::Arena;

use super::lexer::{self, Class, Token};
use super::tree::*;
use super::{MAX_MISTAKES, Mistake};

/// Levels of bodies, and of brackets in an expression.
pub const MAX_DEPTH: usize = 64;

/// Words that end a declaration's heading, and so cannot be names unless quoted.
const RESERVED: [&str; 46] = [
    "accept",
    "action",
    "after",
    "and",
    "assign",
    "at",
    "attribute",
    "bind",
    "by",
    "connect",
    "decide",
    "def",
    "default",
    "defined",
    "do",
    "else",
    "entry",
    "exhibit",
    "exit",
    "false",
    "first",
    "fork",
    "from",
    "if",
    "implies",
    "in",
    "item",
    "not",
    "of",
    "or",
    "out",
    "parallel",
    "part",
    "port",
    "redefines",
    "references",
    "send",
    "specializes",
    "state",
    "subsets",
    "then",
    "to",
    "transition",
    "true",
    "via",
    "when",
];

/// The mistake has been recorded.
struct Failed;
type Parsed<T> = Result<T, Failed>;

struct Parser<'p> {
    tokens: Vec<Token<'p>>,
    position: usize,
    depth: usize,
    decls: &'p mut Arena<Decl>,
    mistakes: &'p mut Vec<Mistake>,
}

/// Adds the file's members to `root`.
pub fn parse(file: usize, text: &str, root: DeclId, decls: &mut Arena<Decl>, mistakes: &mut Vec<Mistake>) {
    let mut tokens = Vec::new();
    for token in lexer::tokens(file, text) {
        tokens.push(token);
        if token.class == Class::End {
            break;
        }
    }
    let mut parser = Parser { tokens, position: 0, depth: 0, decls, mistakes };
    parser.members(root);
    while parser.at("}") {
        parser.fail(parser.peek(0).span, "this `}` closes nothing");
        parser.advance();
        parser.members(root);
    }
}

/// Whether the text opens as SysML v2 does, or has a definition further on.
pub fn is_sysml(text: &str) -> bool {
    let tokens: Vec<Token> = lexer::tokens(0, text).take_while(|token| token.class != Class::End).collect();
    let is_name = |token: &Token| matches!(token.class, Class::Word | Class::Quoted);
    let opens = matches!(&tokens[..], [keyword, name, next, ..]
        if is_name(name) && matches!((keyword.text, next.text), ("package" | "part" | "state", "{") | ("part", ":") | ("import", "::")));
    let defines = |words: &[Token]| {
        member::kind_of(words[0].text).is_some()
            && words[1].text == "def"
            && is_name(&words[2])
            && matches!(words[3].text, "{" | ";" | ":>")
    };
    opens || tokens.windows(4).any(defines)
}

impl<'p> Parser<'p> {
    fn peek(&self, ahead: usize) -> Token<'p> {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn previous(&self) -> Span {
        self.tokens[self.position.saturating_sub(1)].span
    }

    fn advance(&mut self) -> Token<'p> {
        let token = self.peek(0);
        self.position += usize::from(token.class != Class::End);
        token
    }

    fn at(&self, text: &str) -> bool {
        self.peek(0).text == text
    }

    fn at_end(&self) -> bool {
        self.peek(0).class == Class::End
    }

    fn eat(&mut self, text: &str) -> bool {
        self.at(text) && self.advance().class != Class::End
    }

    fn fail(&mut self, span: Span, message: impl Into<String>) -> Failed {
        let is_new = self.mistakes.last().is_none_or(|(last, _)| *last != span);
        if is_new && self.mistakes.len() < MAX_MISTAKES {
            self.mistakes.push((span, message.into()));
        }
        Failed
    }

    fn expected(&mut self, what: &str) -> Failed {
        let found = self.peek(0);
        match found.class {
            Class::Symbol if found.text.contains(char::is_control) => {
                self.fail(found.span, "this is a control character")
            }
            Class::Bad(why) => self.fail(found.span, why),
            Class::End => {
                self.fail(self.previous(), format!("the file ends here, where {what} should follow"))
            }
            _ => self.fail(found.span, format!("expected {what}, not `{}`", super::excerpt(found.text))),
        }
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// A `;` that is missing at the end of a line is marked there, and the next line is read as usual.
    fn semicolon(&mut self) -> Parsed<()> {
        let next = self.peek(0);
        if self.eat(";") {
            Ok(())
        } else if next.starts_line && next.class == Class::Word || self.at("}") {
            self.fail(self.previous(), "a `;` is missing after this");
            Ok(())
        } else {
            Err(self.expected("`;`"))
        }
    }

    fn is_name(&self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        token.class == Class::Quoted || token.class == Class::Word && !RESERVED.contains(&token.text)
    }

    fn name(&mut self) -> Parsed<Word> {
        if !self.is_name(0) {
            return Err(self.expected("a name"));
        }
        let Token { class, text, span, .. } = self.advance();
        Ok(Word { text: if class == Class::Quoted { lexer::unquote(text) } else { text.to_owned() }, span })
    }

    fn path(&mut self) -> Parsed<Path> {
        let mut levels = vec![self.name()?];
        while (self.at(".") || self.at("::")) && !matches!(self.peek(1).text, "*" | "**" | "{") {
            self.advance();
            levels.push(self.name()?);
        }
        Ok(Path(levels))
    }

    fn path_after(&mut self, keyword: &str) -> Parsed<Option<Path>> {
        self.eat(keyword).then(|| self.path()).transpose()
    }

    /// The spelling of the token after the path that starts here.
    fn after_path(&self) -> &'p str {
        let mut ahead = 1;
        while matches!(self.peek(ahead).text, "." | "::") {
            ahead += 2;
        }
        self.peek(ahead).text
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_DEPTH {
            let message = format!("this is nested more than {MAX_DEPTH} levels deep, which is the limit");
            return Err(self.fail(self.peek(0).span, message));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads a declaration that `owner` holds, without listing it among the members.
    fn declare(
        &mut self,
        owner: DeclId,
        read: impl FnOnce(&mut Self, DeclId) -> Parsed<()>,
    ) -> Parsed<DeclId> {
        let first = self.peek(0).span;
        let id = self.decls.alloc(Decl { owner: Some(owner), span: first, ..Decl::default() });
        self.nested(|this| read(this, id))?;
        let whole = first.to(self.previous());
        let decl = &mut self.decls[id];
        decl.whole = whole;
        decl.span = decl.known_as().map_or(decl.span, |name| name.span);
        Ok(id)
    }

    fn members(&mut self, owner: DeclId) {
        while !self.at("}") && !self.at_end() {
            if self.eat(";") || self.annotation() {
                continue;
            }
            let start = self.position;
            let read = if self.at_result(owner) {
                self.phrase().and_then(|result| {
                    self.decls[owner].result = Some(result);
                    self.eat(";");
                    if self.at("}") { Ok(()) } else { Err(self.expected("an operator or `}`")) }
                })
            } else {
                self.declare(owner, Self::member).map(|member| self.decls[owner].members.push(member))
            };
            if read.is_err() {
                self.skip_member();
            }
            if self.position == start {
                self.advance();
            }
        }
    }

    /// `;`, or members between braces.
    fn body(&mut self, owner: DeclId) -> Parsed<()> {
        if self.at("{") { self.braces(owner) } else { self.semicolon() }
    }

    fn braces(&mut self, owner: DeclId) -> Parsed<()> {
        let opening = self.peek(0).span;
        self.expect("{")?;
        self.members(owner);
        if self.eat("}") { Ok(()) } else { Err(self.fail(opening, "this `{` is never closed")) }
    }

    /// Passes over the rest of a member, and says whether that ended as one should.
    fn skip_member(&mut self) -> bool {
        let mut open = 0_usize;
        while !self.at_end() && (open > 0 || !self.at("}")) {
            match self.advance().text {
                "{" => open += 1,
                "}" if open > 1 || self.at("then") => open -= 1,
                "}" => return true,
                ";" if open == 0 => return true,
                _ => {}
            }
        }
        false
    }

    /// Passes over documentation and metadata, which say nothing of behaviour.
    fn annotation(&mut self) -> bool {
        let first = self.peek(0);
        match first.text {
            "doc" | "comment" | "locale" if !matches!(self.peek(1).text, ":" | "=" | ";" | ".") => {
                self.advance();
                self.skip_to_comment(first.span);
            }
            "@" | "metadata" => {
                if !self.skip_member() {
                    self.expected("`;`");
                }
            }
            _ => return false,
        }
        true
    }

    fn skip_to_comment(&mut self, keyword: Span) {
        while !self.peek(0).after_comment {
            if self.at_end() || matches!(self.peek(0).text, ";" | "{" | "}") {
                self.fail(keyword, "a comment between `/*` and `*/` has to follow this");
                return;
            }
            self.advance();
        }
    }
}
