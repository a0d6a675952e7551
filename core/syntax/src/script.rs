//! Statements: the part of JavaScript that models use.

use std::collections::HashMap;
use std::ops::Range;

use crate::lexer::Kind;
use crate::parser::{Dialect, Parser};
use crate::{BinaryOp, Block, Expr, Parsed, Path, Stmt, SyntaxError};

/// Reads the body of an action or a behaviour. One that holds only comments is empty.
pub fn parse_script(text: &str) -> Parsed<Block> {
    let mut parser = Parser::new(text, Dialect::Script)?;
    let tokens = || (0..).take_while(|&ahead| *parser.kind(ahead) != Kind::End);
    if tokens()
        .any(|ahead| parser.declares(ahead, INTEGER_TYPES) || STREAMS.contains(&parser.spelling(ahead)))
        && let Some(division) = tokens().find(|&ahead| matches!(parser.spelling(ahead), "/" | "/="))
    {
        let message = "this looks like C++ or Java, where `/` may drop the fraction: write it as JavaScript";
        return Err(SyntaxError::new(parser.token(division).span.clone(), message));
    }
    let mut block = Block::new();
    while !parser.at_end() {
        parser.statement(&mut block)?;
    }
    Ok(block)
}

/// Papyrus models trace with C++'s `cout << …`, which is read as `print(…)`.
const STREAMS: &[&str] = &["cout", "cerr"];
const INTEGER_TYPES: &[&str] = &["int", "long", "short", "Integer"];
const OTHER_DECLARERS: &[&str] =
    &["var", "let", "const", "def", "double", "float", "Real", "bool", "boolean", "Boolean", "String"];

/// In the tree a local lives from its declaration to the end of the script. This refuses the scripts
/// in which hoisting or block scope would make a name mean something else.
#[derive(Default)]
pub struct Locals {
    names: HashMap<String, Standing>,
    /// The block-scoped locals now in scope, innermost last.
    scoped: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    NotLocal,
    InScope,
    OutOfScope,
}

impl Locals {
    pub fn mention(&mut self, name: &str, span: Range<usize>) -> Parsed<()> {
        match self.names.entry(name.to_string()).or_insert(Standing::NotLocal) {
            Standing::OutOfScope => {
                Err(SyntaxError::new(span, format!("`{name}` is used outside the block that declares it")))
            }
            _ => Ok(()),
        }
    }

    /// False if this only repeats an earlier `var`.
    fn declare(&mut self, name: &str, block_scoped: bool, span: Range<usize>) -> Parsed<bool> {
        let fault = match self.names.insert(name.to_string(), Standing::InScope) {
            Some(Standing::NotLocal) => "is used before it is declared",
            Some(Standing::InScope) if block_scoped => "is declared twice",
            Some(Standing::InScope) => return Ok(false),
            Some(Standing::OutOfScope) | None => {
                self.scoped.extend(block_scoped.then(|| name.to_string()));
                return Ok(true);
            }
        };
        Err(SyntaxError::new(span, format!("`{name}` {fault}: give the variable another name")))
    }
}

impl Parser<'_> {
    fn scope<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let outer = self.locals.scoped.len();
        let parsed = self.nested(parse);
        let Locals { names, scoped } = &mut self.locals;
        names.extend(scoped.drain(outer..).map(|name| (name, Standing::OutOfScope)));
        parsed
    }

    /// What an `if`, an `else` or a loop governs.
    fn body(&mut self) -> Parsed<Block> {
        let mut block = Block::new();
        self.scope(|parser| parser.statement(&mut block))?;
        Ok(block)
    }

    fn condition(&mut self) -> Parsed<Expr> {
        self.expect("(")?;
        let condition = self.expression()?;
        self.expect(")")?;
        Ok(condition)
    }

    fn statement(&mut self, block: &mut Block) -> Parsed<()> {
        if self.eat("{") {
            return self.scope(|parser| {
                while !parser.at_end() && parser.spelling(0) != "}" {
                    parser.statement(block)?;
                }
                parser.expect("}")
            });
        }
        if self.eat("if") {
            let (condition, then) = (self.condition()?, self.body()?);
            let otherwise = if self.eat("else") { self.body()? } else { Block::new() };
            block.push(Stmt::If(condition, then, otherwise));
        } else if self.eat("while") {
            block.push(Stmt::While(self.condition()?, self.body()?));
        } else if self.eat("for") {
            self.scope(|parser| parser.for_loop(block))?;
        } else if !self.eat(";") {
            if self.eat("return") {
                block.push(Stmt::Return(if self.statement_ends() { None } else { Some(self.expression()?) }));
            } else {
                self.simple_statements(block)?;
            }
            if !self.statement_ends() {
                return Err(self.expected("`;` or an operator"));
            }
            self.eat(";");
        }
        Ok(())
    }

    fn statement_ends(&self) -> bool {
        self.at_end() || self.token(0).starts_line || matches!(self.spelling(0), ";" | "}" | "else")
    }

    fn for_loop(&mut self, block: &mut Block) -> Parsed<()> {
        self.expect("(")?;
        if self.spelling(0) != ";" {
            self.simple_statements(block)?;
        }
        if matches!(self.spelling(0), "in" | "of" | ":") {
            return Err(self.error("a loop over a collection is not supported"));
        }
        self.expect(";")?;
        let condition = if self.spelling(0) == ";" { Expr::Bool(true) } else { self.expression()? };
        self.expect(";")?;
        let mut step = Block::new();
        if self.spelling(0) != ")" {
            self.simple_statements(&mut step)?;
        }
        self.expect(")")?;
        let mut body = self.body()?;
        body.append(&mut step);
        block.push(Stmt::While(condition, body));
        Ok(())
    }

    fn declares(&self, ahead: usize, declarers: &[&str]) -> bool {
        let name = self.token(ahead + 1);
        declarers.contains(&self.spelling(ahead)) && matches!(name.kind, Kind::Word(_)) && !name.starts_line
    }

    /// Declarations, or assignments and calls, between commas.
    fn simple_statements(&mut self, block: &mut Block) -> Parsed<()> {
        let declares = self.declares(0, INTEGER_TYPES) || self.declares(0, OTHER_DECLARERS);
        let block_scoped = self.spelling(0) != "var";
        self.advance(usize::from(declares));
        loop {
            block.extend(if declares { self.declaration(block_scoped)? } else { Some(self.assignment()?) });
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    fn declaration(&mut self, block_scoped: bool) -> Parsed<Option<Stmt>> {
        let (&Kind::Word(name), span) = (self.kind(0), self.span()) else {
            return Err(self.expected("a name"));
        };
        self.advance(1);
        let value = if self.eat("=") { Some(self.expression()?) } else { None };
        let path = Path(vec![name.to_string()]);
        Ok(match self.locals.declare(name, block_scoped, span)? {
            true => Some(Stmt::Declare(path, value)),
            false => value.map(|value| Stmt::Assign(path, value)),
        })
    }

    fn printing(&mut self) -> Parsed<Stmt> {
        let mut printed = Vec::new();
        while self.eat("<<") {
            printed.push(match self.expression()? {
                Expr::Name(Path(levels)) if levels.last().is_some_and(|last| last == "endl") => {
                    Expr::Text("\n".into())
                }
                value => value,
            });
        }
        Ok(Stmt::Evaluate(Expr::Call(Path(vec!["print".into()]), printed)))
    }

    /// An assignment in any of its forms, or an expression on its own.
    fn assignment(&mut self) -> Parsed<Stmt> {
        let update = |target: Path, symbol: &str, operand| {
            let op = match &symbol[..1] {
                "+" => BinaryOp::Add,
                "-" => BinaryOp::Subtract,
                "*" => BinaryOp::Multiply,
                "/" => BinaryOp::Divide,
                _ => BinaryOp::Remainder,
            };
            Stmt::Assign(target.clone(), Expr::binary(op, Expr::Name(target), operand))
        };
        if let symbol @ ("++" | "--") = self.spelling(0) {
            self.advance(1);
            return Ok(update(self.path()?, symbol, Expr::Int(1)));
        }
        let left = self.expression()?;
        let symbol = self.spelling(0);
        if let (Expr::Name(Path(levels)), "<<") = (&left, symbol)
            && levels.last().is_some_and(|last| STREAMS.contains(&last.as_str()))
        {
            return self.printing();
        }
        let is_postfix = matches!(symbol, "++" | "--") && !self.token(0).starts_line;
        if !is_postfix && !matches!(symbol, "=" | "+=" | "-=" | "*=" | "/=" | "%=") {
            return Ok(Stmt::Evaluate(left));
        }
        let Expr::Name(target) = left else {
            return Err(self.error(format!("`{symbol}` needs a name on its left")));
        };
        self.advance(1);
        Ok(match symbol {
            "=" => Stmt::Assign(target, self.expression()?),
            _ if is_postfix => update(target, symbol, Expr::Int(1)),
            _ => update(target, symbol, self.expression()?),
        })
    }
}
