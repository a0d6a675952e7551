//! Definitions and usages: their keywords, their headings, imports and connections.

use statewalk_model::{Direction, Multiplicity};

use super::{Parsed, Parser};
use crate::sysml2::lexer::Class;
use crate::sysml2::tree::*;

const UNREAD: [&str; 24] = [
    "allocate",
    "allocation",
    "analysis",
    "case",
    "concern",
    "dependency",
    "event",
    "expose",
    "filter",
    "frame",
    "include",
    "message",
    "occurrence",
    "render",
    "rendering",
    "snapshot",
    "timeslice",
    "use",
    "variant",
    "view",
    "viewpoint",
    "actor",
    "stakeholder",
    "individual",
];

pub fn is_unread(keyword: &str) -> bool {
    UNREAD.contains(&keyword)
}

pub fn kind_of(keyword: &str) -> Option<Kind> {
    Some(match keyword {
        "package" => Kind::Package,
        "part" => Kind::Part,
        "port" => Kind::Port,
        "item" => Kind::Item,
        "attribute" => Kind::Attribute,
        "enum" => Kind::Enumeration,
        "state" => Kind::State,
        "action" => Kind::Action,
        "calc" => Kind::Calculation,
        "constraint" => Kind::Constraint,
        "requirement" | "objective" => Kind::Requirement,
        "verification" => Kind::Verification,
        "subject" => Kind::Subject,
        "connection" | "interface" | "flow" | "binding" => Kind::Connection,
        _ => return None,
    })
}

/// The role that a keyword gives, and the kind that it implies.
fn role_of(keyword: &str) -> Option<(Role, Kind)> {
    Some(match keyword {
        "exhibit" => (Role::Exhibit, Kind::State),
        "perform" => (Role::Perform, Kind::Action),
        "assert" => (Role::Assert, Kind::Constraint),
        "assume" => (Role::Assume, Kind::Constraint),
        "require" => (Role::Require, Kind::Constraint),
        "verify" => (Role::Verify, Kind::Requirement),
        "satisfy" => (Role::Satisfy, Kind::Requirement),
        _ => return None,
    })
}

impl Parser<'_> {
    /// Whether the expression that ends a constraint or a calculation starts here.
    pub(super) fn at_result(&self, owner: DeclId) -> bool {
        let (first, second) = (self.peek(0).text, self.peek(1).text);
        match self.decls[owner].kind {
            Kind::Verification => self.is_name(0) && self.after_path() == "(",
            Kind::Constraint | Kind::Calculation => {
                let is_keyword = kind_of(first).is_some() || role_of(first).is_some() || is_unread(first);
                let heads = self.is_name(1)
                    || matches!(second, "def" | ":>>" | ":>" | "redefines" | "{" | "part" | "attribute");
                let opens = matches!(
                    first,
                    "in" | "out" | "inout" | "return" | "ref" | "private" | "public" | "import" | "#"
                );
                let acts = matches!(
                    first,
                    ":>>" | "redefines" | "rep" | "language" | "assign" | "while" | "first" | "then" | "bind"
                );
                !(is_keyword && heads || opens || acts || second == ":")
            }
            _ => false,
        }
    }

    pub(super) fn member(&mut self, id: DeclId) -> Parsed<()> {
        self.prefixes(id)?;
        if self.behavior_member(id)? {
            return Ok(());
        }
        let first = self.peek(0);
        let is_keyword = !matches!(self.peek(1).text, ":" | "=" | ";")
            || kind_of(first.text).is_some()
            || first.text == "message" && !self.in_definition_of_data(id);
        match first.text {
            "import" => return self.import(id),
            "def" => return self.unread(id, "def"),
            "metadata" => return self.unread(id, "metadata"),
            "not" if self.peek(1).text == "satisfy" => {
                self.usage_in_role(id, Role::Satisfy, Kind::Requirement)?;
                self.decls[id].is_reversed = true;
                return Ok(());
            }
            "alias" if is_keyword => return self.alias(id),
            "connect" | "bind" => {
                self.decls[id].kind = Kind::Connection;
                return self.connection(id, false);
            }
            "rep" | "language" if is_keyword => {
                self.decls[id].kind = Kind::Other("text in another language");
                self.skip_to_comment_after(first.span);
                return Ok(());
            }
            _ => {}
        }
        if let Some(keyword) = UNREAD.into_iter().find(|&keyword| keyword == first.text && is_keyword) {
            return self.unread(id, keyword);
        }
        if let Some((role, kind)) = role_of(first.text).filter(|_| is_keyword) {
            return self.usage_in_role(id, role, kind);
        }
        if let Some(kind) = kind_of(first.text) {
            self.advance();
            self.decls[id].kind = kind;
            self.decls[id].is_definition = self.eat("def");
            if kind == Kind::Connection && !self.decls[id].is_definition {
                return self.connection(id, first.text == "flow");
            }
        } else if self.is_name(0) && self.is_name(1) && !self.peek(1).starts_line
            || self.peek(1).text == "def"
        {
            return Err(self.fail(first.span, format!("`{}` is not a keyword of SysML v2", first.text)));
        } else if !self.is_name(0)
            && !matches!(
                first.text,
                ":>>" | "redefines" | ":" | ":>" | "<" | "::>" | "references" | "=" | ";" | "{"
            )
        {
            return Err(self.expected("a declaration, such as `part`, `state` or `transition`"));
        }
        self.heading(id)?;
        if self.decls[id].is_usage_of(Kind::Action) && self.action_detail(id)? {
            return self.end_of_action(id);
        }
        self.body(id)
    }

    fn in_definition_of_data(&self, id: DeclId) -> bool {
        let decl = &self.decls[id];
        let holds_data =
            |owner: DeclId| matches!(self.decls[owner].kind, Kind::Item | Kind::Attribute | Kind::Port);
        decl.direction.is_some() || decl.owner.is_some_and(holds_data)
    }

    /// Passes over `#keyword`, which only tags a declaration.
    fn tags(&mut self) -> Parsed<()> {
        while self.eat("#") {
            self.path()?;
        }
        Ok(())
    }

    fn skip_to_comment_after(&mut self, keyword: Span) {
        self.advance();
        self.skip_to_comment(keyword);
    }

    fn prefixes(&mut self, id: DeclId) -> Parsed<()> {
        loop {
            self.tags()?;
            let (word, next) = (self.peek(0).text, self.peek(1).text);
            let decl = &mut self.decls[id];
            match word {
                "in" => decl.direction = Some(Direction::In),
                "out" => decl.direction = Some(Direction::Out),
                "inout" => decl.direction = Some(Direction::InOut),
                "ref" => decl.is_reference = true,
                "return" => decl.role = Role::Return,
                "end" if next != "=" => decl.role = Role::End,
                "[" if decl.role == Role::End => {
                    self.bounds()?;
                    continue;
                }
                "ordered" | "nonunique" if decl.role == Role::End => {}
                _ if matches!(next, ":" | "=" | ";") => return Ok(()),
                "constant" | "readonly" => decl.is_constant = true,
                "variation" => decl.is_variation = true,
                "succession" if next == "flow" => {}
                "individual" if kind_of(next).is_some() => {}
                "public" | "private" | "protected" | "abstract" | "derived" | "standard" | "library" => {}
                _ => return Ok(()),
            }
            self.advance();
        }
    }

    fn unread(&mut self, id: DeclId, keyword: &'static str) -> Parsed<()> {
        if !self.at("def") {
            self.advance();
        }
        let _ = self.eat("case") || self.eat("occurrence");
        self.decls[id].kind = Kind::Other(keyword);
        self.decls[id].is_definition = self.eat("def");
        if self.is_name(0) && matches!(self.peek(1).text, ":" | ":>" | "{" | ";") {
            self.decls[id].name = Some(self.name()?);
        }
        if self.skip_member() { Ok(()) } else { Err(self.expected("`;`")) }
    }

    /// `exhibit state s`, or without the kind a reference, as in `exhibit s`.
    fn usage_in_role(&mut self, id: DeclId, mut role: Role, mut kind: Kind) -> Parsed<()> {
        self.advance();
        self.decls[id].is_reversed = self.eat("not");
        self.tags()?;
        if self.eat("satisfy") {
            (role, kind) = (Role::Satisfy, Kind::Requirement);
        }
        (self.decls[id].role, self.decls[id].kind) = (role, kind);
        if kind_of(self.peek(0).text) == Some(kind) {
            self.advance();
            self.heading(id)?;
        } else {
            self.decls[id].referenced = (!self.at("{")).then(|| self.path()).transpose()?;
            self.specialisations(id)?;
        }
        if let Some(satisfier) = self.path_after("by")? {
            self.decls[id].detail = Detail::Satisfier(satisfier);
        }
        self.body(id)
    }

    /// The names, and all that may follow them before the body.
    pub(super) fn heading(&mut self, id: DeclId) -> Parsed<()> {
        if self.eat("<") {
            self.decls[id].short_name = Some(self.name()?);
            self.expect(">")?;
        }
        let is_loop = matches!(self.peek(0).text, "while" | "loop" | "for" | "terminate");
        if self.is_name(0) && !(is_loop && self.decls[id].is_usage_of(Kind::Action)) {
            self.decls[id].name = Some(self.name()?);
        }
        self.specialisations(id)
    }

    pub(super) fn specialisations(&mut self, id: DeclId) -> Parsed<()> {
        loop {
            let word = self.peek(0).text;
            match word {
                ":" | "defined" => {
                    self.advance();
                    self.eat("by");
                    self.decls[id].is_reversed |= self.eat("~");
                    let types = self.paths()?;
                    self.decls[id].types.extend(types);
                }
                ":>" | "specializes" | "subsets" | ":>>" | "redefines" => {
                    self.advance();
                    let paths = self.paths()?;
                    let decl = &mut self.decls[id];
                    let redefines = matches!(word, ":>>" | "redefines");
                    if redefines { &mut decl.redefines } else { &mut decl.supers }.extend(paths);
                }
                "::>" | "references" => self.decls[id].referenced = self.path_after(word)?,
                "crosses" => drop(self.path_after(word)?),
                "[" => self.decls[id].bounds = Some(self.bounds()?),
                "ordered" | "nonunique" | "parallel" => {
                    self.decls[id].is_parallel |= self.advance().text == "parallel";
                }
                "=" | ":=" | "default" => {
                    self.advance();
                    let _ = word == "default" && (self.eat("=") || self.eat(":="));
                    self.decls[id].value = Some(self.phrase()?);
                    self.decls[id].is_bound = word == "=";
                }
                _ => return Ok(()),
            }
        }
    }

    fn paths(&mut self) -> Parsed<Vec<Path>> {
        let mut paths = vec![self.path()?];
        while self.eat(",") {
            paths.push(self.path()?);
        }
        Ok(paths)
    }

    fn bounds(&mut self) -> Parsed<Bounds> {
        let opening = self.advance().span;
        // The outer `None` is a bound that is no plain number.
        let bound = |this: &mut Self| match this.eat("*") {
            true => Ok(Some(None)),
            false => this.bound().map(|bound| match bound {
                Term::Int(count) => u32::try_from(count).ok().map(Some),
                _ => None,
            }),
        };
        let lower = bound(self)?;
        let upper = if self.eat("..") { bound(self)? } else { lower };
        self.expect("]")?;
        Ok(match lower.zip(upper) {
            Some((lower, upper)) => Bounds::Literal(Multiplicity { lower: lower.unwrap_or(0), upper }),
            None => Bounds::Computed(opening.to(self.previous())),
        })
    }

    fn import(&mut self, id: DeclId) -> Parsed<()> {
        self.advance();
        self.eat("all");
        let path = self.path()?;
        let mut reach = Reach::One;
        while self.eat("::") {
            reach = if self.advance().text == "**" { Reach::Descendants } else { Reach::Members };
        }
        self.decls[id].kind = Kind::Import;
        self.decls[id].span = path.span();
        self.decls[id].detail = Detail::Import(path, reach);
        // A filter only narrows what is imported.
        if self.at("[") && self.skip_member() { Ok(()) } else { self.body(id) }
    }

    fn alias(&mut self, id: DeclId) -> Parsed<()> {
        self.advance();
        self.decls[id].kind = Kind::Import;
        self.decls[id].name = Some(self.name()?);
        self.expect("for")?;
        self.decls[id].detail = Detail::Alias(self.path()?);
        self.body(id)
    }

    /// What follows `flow`, `connection`, `interface` or `binding`, or starts with `connect` or `bind`.
    fn connection(&mut self, id: DeclId, is_flow: bool) -> Parsed<()> {
        if self.after_path() != "to" && !self.at("(") {
            self.heading(id)?;
        }
        let mut item = None;
        if self.eat("of") {
            if self.peek(1).text == ":" {
                self.position += 2;
            }
            item = Some(self.path()?);
            self.at("[").then(|| self.bounds()).transpose()?;
        }
        let form = match self.eat("bind") {
            true => LinkForm::Bind,
            false if is_flow => LinkForm::Flow,
            false => LinkForm::Connect,
        };
        let _ = self.eat("from") || self.eat("connect");
        let mut ends = Vec::new();
        if self.eat("(") {
            while ends.is_empty() || self.eat(",") {
                ends.push(self.end()?);
            }
            self.expect(")")?;
        } else if self.peek(0).class != Class::Symbol || self.at("[") {
            ends.push(self.end()?);
            self.expect(if form == LinkForm::Bind { "=" } else { "to" })?;
            ends.push(self.end()?);
        }
        self.decls[id].span = self.decls[id].span.to(self.previous());
        self.decls[id].detail = Detail::Link(Link { form, ends, item });
        self.body(id)
    }

    fn end(&mut self) -> Parsed<Path> {
        self.at("[").then(|| self.bounds()).transpose()?;
        if matches!(self.peek(1).text, "::>" | "references") {
            self.position += 2;
        }
        self.path()
    }
}
