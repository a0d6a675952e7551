//! The text as it was written. Every member of a body is a [`Decl`], whatever it declares.

use statewalk_model::{Direction, Idx, Multiplicity};

pub type DeclId = Idx<Decl>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.start), ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

/// Levels joined by `::` or `.`. Never empty.
#[derive(Clone, Debug)]
pub struct Path(pub Vec<Word>);

impl Path {
    pub fn last(&self) -> &Word {
        &self.0[self.0.len() - 1]
    }

    pub fn span(&self) -> Span {
        self.0[0].span.to(self.last().span)
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(&self.0[..], [only] if only.text == name)
    }
}

/// What stands where an expression has a name or a function.
#[derive(Clone, Debug)]
pub enum Head {
    Name(Path),
    /// Called with the amount.
    Unit(Word),
    /// A named argument, called with its value.
    Argument(Word),
    /// Called with the base and the exponent.
    Power(Span),
    Unsupported(&'static str, Span),
}

pub type Term = statewalk_syntax::Expr<Head>;

#[derive(Clone, Debug)]
pub struct Phrase {
    pub term: Term,
    pub span: Span,
}

impl Phrase {
    pub fn path(&self) -> Option<&Path> {
        match &self.term {
            Term::Name(Head::Name(path)) => Some(path),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Package,
    Part,
    Port,
    Item,
    Attribute,
    Enumeration,
    State,
    Action,
    Calculation,
    Constraint,
    /// Also an objective.
    Requirement,
    Verification,
    Subject,
    Connection,
    Transition,
    /// An import or an alias.
    Import,
    /// A usage without a keyword.
    #[default]
    Feature,
    /// A kind that is not read, by its keyword.
    Other(&'static str),
}

/// The keyword that says what the owner does with a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    None,
    Entry,
    Do,
    Exit,
    Perform,
    Exhibit,
    Assert,
    Assume,
    Require,
    Verify,
    Satisfy,
    Return,
    End,
}

#[derive(Debug, Default)]
pub struct Decl {
    pub owner: Option<DeclId>,
    /// Its name, or else its first words.
    pub span: Span,
    pub whole: Span,
    pub kind: Kind,
    pub role: Role,
    pub is_definition: bool,
    pub name: Option<Word>,
    pub short_name: Option<Word>,
    pub direction: Option<Direction>,
    pub is_reference: bool,
    pub is_variation: bool,
    pub is_constant: bool,
    pub is_parallel: bool,
    /// `~` on a port's type, or `not` on an assertion.
    pub is_reversed: bool,
    /// Written after `then`.
    pub follows: bool,
    pub types: Vec<Path>,
    /// What it specialises or subsets.
    pub supers: Vec<Path>,
    /// What it performs, exhibits, requires or stands for.
    pub referenced: Option<Path>,
    pub redefines: Vec<Path>,
    pub bounds: Option<Bounds>,
    pub value: Option<Phrase>,
    /// The value follows a bare `=`, so it holds for ever and not only at first.
    pub is_bound: bool,
    pub members: Vec<DeclId>,
    /// The expression that ends the body of a constraint or a calculation.
    pub result: Option<Phrase>,
    pub detail: Detail,
}

#[derive(Debug)]
pub enum Bounds {
    Literal(Multiplicity),
    Computed(Span),
}

impl Decl {
    /// A member without a name goes by that of what it redefines or exhibits.
    pub fn known_as(&self) -> Option<&Word> {
        let exhibited = self.referenced.as_ref().filter(|_| self.role == Role::Exhibit);
        let borrowed = exhibited.or(self.redefines.first()).map(Path::last);
        self.name.as_ref().or(self.short_name.as_ref()).or(borrowed)
    }

    pub fn label(&self) -> &str {
        self.known_as().or(self.referenced.as_ref().map(Path::last)).map_or("", |word| &word.text)
    }

    pub fn is_usage_of(&self, kind: Kind) -> bool {
        self.kind == kind && !self.is_definition
    }
}

#[derive(Debug, Default)]
pub enum Detail {
    #[default]
    None,
    Import(Path, Reach),
    Alias(Path),
    Link(Link),
    Transition(Box<Transition>),
    /// `first a;`, which names the source of the `then` after it.
    First(Path),
    Send {
        payload: Phrase,
        via: Option<Path>,
        to: Option<Path>,
    },
    Assign(Path, Phrase),
    Accept(Accept),
    If(Phrase, DeclId, Option<DeclId>),
    Loop {
        condition: Option<Phrase>,
        body: DeclId,
        until: Option<Phrase>,
    },
    Control(Control),
    /// What follows `by`.
    Satisfier(Path),
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    One,
    Members,
    Descendants,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Decide,
    Merge,
    Fork,
    Join,
}

#[derive(Debug)]
pub struct Link {
    pub form: LinkForm,
    pub ends: Vec<Path>,
    /// What follows `of`.
    pub item: Option<Path>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkForm {
    Connect,
    Bind,
    Flow,
}

/// Also a succession of actions.
#[derive(Debug)]
pub struct Transition {
    /// `None` is the member before it.
    pub source: Option<Path>,
    pub accept: Option<Accept>,
    pub guard: Option<Phrase>,
    pub is_else: bool,
    pub effect: Option<DeclId>,
    pub target: Path,
}

#[derive(Debug)]
pub enum Accept {
    Item { payload: Option<DeclId>, ty: Path, via: Option<Path> },
    After(Phrase),
    At(Phrase),
    When(Phrase),
}
