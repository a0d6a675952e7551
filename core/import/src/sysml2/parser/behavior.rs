//! Transitions, successions and the actions that have a notation of their own.

use super::{Parsed, Parser};
use crate::sysml2::lexer::Class;
use crate::sysml2::tree::*;

impl Parser<'_> {
    /// Reads the member if it is one of these, and says whether it was.
    pub(super) fn behavior_member(&mut self, id: DeclId) -> Parsed<bool> {
        let in_state = self.decls[id].owner.is_some_and(|owner| self.decls[owner].kind == Kind::State);
        match self.peek(0).text {
            "transition" | "succession" => {
                self.advance();
                if self.after_path() == "first" && self.is_name(0) || self.peek(1).text == ":" || self.at(":")
                {
                    self.heading(id)?;
                }
                let source = (self.eat("first") || self.is_name(0)).then(|| self.path()).transpose()?;
                self.transition(id, source)?;
            }
            "first" => {
                self.advance();
                let source = self.path()?;
                if self.eat(";") {
                    (self.decls[id].kind, self.decls[id].detail) = (Kind::Transition, Detail::First(source));
                } else {
                    self.transition(id, Some(source))?;
                }
            }
            "then" if self.declaration_follows() => {
                self.advance();
                self.decls[id].follows = true;
                self.decls[id].span = self.peek(0).span;
                self.nested(|this| this.member(id))?;
            }
            "then" | "else" => self.transition(id, None)?,
            "accept" if in_state => self.transition(id, None)?,
            "if" if in_state || self.is_guarded_succession() => self.transition(id, None)?,
            word @ ("entry" | "do" | "exit") => {
                self.advance();
                self.decls[id].role = match word {
                    "entry" => Role::Entry,
                    "do" => Role::Do,
                    _ => Role::Exit,
                };
                self.performed(id)?;
                self.end_of_action(id)?;
            }
            _ if self.control_node(id)? => self.body(id)?,
            _ if self.action_detail(id)? => self.end_of_action(id)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// After `then`: a new member, rather than the name of one.
    fn declaration_follows(&self) -> bool {
        let is_keyword = matches!(
            self.peek(1).text,
            "merge" | "join" | "loop" | "while" | "for" | "perform" | "terminate" | "private"
        );
        let is_other = super::member::is_unread(self.peek(1).text) && self.peek(2).class == Class::Word;
        is_keyword || is_other || !self.is_name(1) && self.peek(1).class == Class::Word
    }

    fn is_guarded_succession(&self) -> bool {
        let ends = |text: &&str| matches!(*text, "then" | "{" | "}" | ";" | "");
        (1..).map(|ahead| self.peek(ahead).text).find(ends) == Some("then")
    }

    fn transition(&mut self, id: DeclId, source: Option<Path>) -> Parsed<()> {
        self.decls[id].kind = Kind::Transition;
        let accept = self.eat("accept").then(|| self.accept(id)).transpose()?;
        let guard = self.eat("if").then(|| self.phrase()).transpose()?;
        let effect = self.eat("do").then(|| {
            self.declare(id, |this, effect| {
                this.performed(effect)?;
                if this.at("{") { this.braces(effect) } else { Ok(()) }
            })
        });
        let effect = effect.transpose()?;
        if effect.is_some() && self.peek(1).text == "then" {
            self.eat(";");
        }
        let is_else = self.eat("else");
        if !self.eat("then") && !is_else {
            return Err(self.expected("`then` and a target"));
        }
        let target = self.path()?;
        self.decls[id].span = self.decls[id].span.to(self.previous());
        self.decls[id].detail =
            Detail::Transition(Box::new(Transition { source, accept, guard, is_else, effect, target }));
        self.body(id)
    }

    fn accept(&mut self, owner: DeclId) -> Parsed<Accept> {
        // The name of a time or change event is of no use, since it carries nothing.
        if self.is_name(0) && matches!(self.peek(1).text, "after" | "at" | "when") {
            self.advance();
        }
        let timed: Option<fn(Phrase) -> Accept> = match self.peek(0).text {
            "after" => Some(Accept::After),
            "at" => Some(Accept::At),
            "when" => Some(Accept::When),
            _ => None,
        };
        if let Some(event) = timed {
            self.advance();
            return self.phrase().map(event);
        }
        let name = (self.peek(1).text == ":").then(|| self.name()).transpose()?;
        self.eat(":");
        let ty = self.path()?;
        let payload = name.map(|name| {
            let (span, types) = (name.span, vec![ty.clone()]);
            let payload = Decl {
                owner: Some(owner),
                kind: Kind::Item,
                name: Some(name),
                span,
                types,
                ..Decl::default()
            };
            self.decls.alloc(payload)
        });
        Ok(Accept::Item { payload, ty, via: self.path_after("via")? })
    }

    /// The action after `entry`, `do` or `exit`, without its body.
    fn performed(&mut self, id: DeclId) -> Parsed<()> {
        self.decls[id].kind = Kind::Action;
        if self.eat("action") {
            self.heading(id)?;
        }
        if !self.action_detail(id)? && self.decls[id].name.is_none() && self.is_name(0) {
            if matches!(self.after_path(), ":=" | "=") {
                return Err(self.fail(self.peek(0).span, "an assignment is written `assign x := value`"));
            }
            self.decls[id].referenced = Some(self.path()?);
            self.specialisations(id)?;
        }
        Ok(())
    }

    pub(super) fn end_of_action(&mut self, id: DeclId) -> Parsed<()> {
        match &self.decls[id].detail {
            Detail::If(..) | Detail::Loop { until: None, .. } | Detail::Unsupported("a `for` loop") => Ok(()),
            _ => self.body(id),
        }
    }

    fn control_node(&mut self, id: DeclId) -> Parsed<bool> {
        let control = match self.peek(0).text {
            "decide" => Control::Decide,
            "merge" => Control::Merge,
            "fork" => Control::Fork,
            "join" => Control::Join,
            _ => return Ok(false),
        };
        self.advance();
        (self.decls[id].kind, self.decls[id].detail) = (Kind::Action, Detail::Control(control));
        self.heading(id).map(|()| true)
    }

    /// Reads a send, an assignment, an accept, a branch or a loop if one starts here.
    pub(super) fn action_detail(&mut self, id: DeclId) -> Parsed<bool> {
        let keyword = self.peek(0).text;
        if !matches!(keyword, "send" | "assign" | "accept" | "if" | "while" | "loop" | "for" | "terminate") {
            return Ok(false);
        }
        self.advance();
        self.decls[id].kind = Kind::Action;
        self.decls[id].detail = match keyword {
            "send" => Detail::Send {
                payload: self.phrase()?,
                via: self.path_after("via")?,
                to: self.path_after("to")?,
            },
            "assign" => {
                let target = self.path()?;
                self.expect(":=")?;
                Detail::Assign(target, self.phrase()?)
            }
            "accept" => Detail::Accept(self.accept(id)?),
            "if" => {
                let (condition, then) = (self.phrase()?, self.branch(id)?);
                Detail::If(condition, then, self.eat("else").then(|| self.branch(id)).transpose()?)
            }
            "while" | "loop" => {
                let condition = (keyword == "while").then(|| self.phrase()).transpose()?;
                let body = self.branch(id)?;
                Detail::Loop { condition, body, until: self.eat("until").then(|| self.phrase()).transpose()? }
            }
            "for" => {
                self.skip_member();
                Detail::Unsupported("a `for` loop")
            }
            _ => {
                self.is_name(0).then(|| self.path()).transpose()?;
                Detail::Unsupported("`terminate`")
            }
        };
        if matches!(keyword, "send" | "assign" | "accept") {
            self.decls[id].span = self.decls[id].span.to(self.previous());
        }
        Ok(true)
    }

    fn branch(&mut self, owner: DeclId) -> Parsed<DeclId> {
        self.declare(owner, |this, id| {
            this.decls[id].kind = Kind::Action;
            if this.at("if") {
                return this.action_detail(id).map(drop);
            }
            if this.eat("action") {
                this.heading(id)?;
            }
            this.braces(id)
        })
    }
}
