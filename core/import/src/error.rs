//! Why files are refused, and the limits that they must keep.

use std::fmt;

use statewalk_model::Place;

/// Levels of XML elements, and of owners in any format.
pub const MAX_NESTING: usize = 256;
/// Levels of states within states.
pub const MAX_STATE_NESTING: usize = 64;
/// Bytes of text in one import, after unpacking.
pub const MAX_BYTES: usize = 1 << 30;
/// Levels of archives within archives, as an FMU is within an SSP package.
pub const MAX_ARCHIVE_NESTING: usize = 4;
/// Components, ports and connections of the architectures in one import.
pub const MAX_WIRED_ELEMENTS: usize = 4_000_000;
/// Pairs of an output and an input that it depends on, over both phases.
pub const MAX_DEPENDENCIES: usize = 10_000_000;

#[derive(Debug, thiserror::Error)]
#[error("{file}: {cause}")]
pub struct ImportError {
    pub file: String,
    pub cause: Cause,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    #[error("there is nothing to read")]
    NoFiles,
    #[error("the file is empty")]
    Empty,
    #[error("the file is truncated: it ends at {0}, in the middle of the model")]
    Truncated(Position),
    #[error("the {format} is malformed at {at}: {detail}")]
    Malformed { format: &'static str, at: Position, detail: String },
    #[error("the file is not valid {0} text; save it as UTF-8")]
    Encoding(&'static str),
    #[error("the archive is truncated or damaged: {0}")]
    Archive(String),
    #[error(
        "this is {0}, not a model that Statewalk reads (SysML v2 text, MMS JSON, Cameo .mdzip or XMI, Papyrus .uml, Gamma .gsm, SSP, FMU, INTO-CPS multi-model, GraphML)"
    )]
    Foreign(String),
    #[error("this is MTIP exchange XML, which leaves out scripts and times; open the .mdzip project instead")]
    Mtip,
    #[error("this is a Gamma text file; open the .gsm and .gpm files that Gamma generates from it instead")]
    GammaText,
    #[error("these properties are about {0}; open that model with them")]
    MissingModel(String),
    /// Never empty.
    #[error("{}", list(.0))]
    Mistakes(Vec<(Place, String)>),
    #[error("the file holds no model elements")]
    NoElements,
    #[error("element {0} is among its own owners")]
    CyclicOwners(String),
    #[error("{what} are nested more than {limit} levels deep, which is the limit")]
    TooDeep { what: &'static str, limit: usize },
    #[error("the files hold more than {} MB once unpacked, which is the limit", MAX_BYTES >> 20)]
    TooLarge,
    #[error("there are more than {limit} {what}, which is the limit")]
    TooMany { what: &'static str, limit: usize },
    #[error("the file cannot be checked: {0}")]
    Unreadable(String),
}

/// A line each. The first one's file is named by the [`ImportError`].
fn list(mistakes: &[(Place, String)]) -> String {
    let lines = mistakes.iter().enumerate().map(|(index, (Place { file, line, column, .. }, message))| {
        let file = if index == 0 { String::new() } else { format!("\n{file}: ") };
        format!("{file}line {line}, column {column}: {message}")
    });
    lines.collect()
}

impl Cause {
    pub(crate) fn of(self, file: &str) -> ImportError {
        ImportError { file: file.to_owned(), cause: self }
    }
}

/// Counted from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    pub(crate) fn at(text: &str, offset: usize) -> Position {
        let before = &text[..text.floor_char_boundary(offset)];
        let last_line = before.rsplit('\n').next().unwrap_or_default();
        Position { line: before.matches('\n').count() + 1, column: last_line.chars().count() + 1 }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "line {}, column {}", self.line, self.column)
    }
}
