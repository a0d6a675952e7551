//! Statements that do nothing, never end, or write what they should not.

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;
use statewalk_syntax::{BinaryOp, Stmt};

use super::holds_any;
use crate::check::{Check, quote};

/// Each block's attributes by name, made when first asked for.
pub type Attributes<'a> = FxHashMap<BlockId, FxHashMap<&'a str, AttributeId>>;

/// Calls `visit` on each statement, with its expressions and those that follow it in its block.
pub fn walk<'a>(
    block: &'a [Stmt<Name>],
    visit: &mut impl FnMut(&'a Stmt<Name>, &[&'a Expr], &'a [Stmt<Name>]),
) {
    for (position, statement) in block.iter().enumerate() {
        let (expressions, inner): (Vec<&Expr>, Vec<&Script>) = match statement {
            Stmt::Declare(_, value) | Stmt::Return(value) => (value.iter().collect(), Vec::new()),
            Stmt::Assign(_, value) | Stmt::Evaluate(value) => (vec![value], Vec::new()),
            Stmt::If(condition, then, otherwise) => (vec![condition], vec![then, otherwise]),
            Stmt::While(condition, body) => (vec![condition], vec![body]),
            Stmt::Choose(branches) => branches.iter().map(|(guard, body)| (guard, body)).unzip(),
        };
        visit(statement, &expressions, &block[position + 1..]);
        inner.into_iter().for_each(|inner| walk(inner, visit));
    }
}

fn levels(name: &Name) -> &[String] {
    if let Name::Written(path) = name { &path.0 } else { &[] }
}

/// Whether running the scripts might change one of the conditions.
pub fn can_change(conditions: &[&Expr], scripts: &[&Script]) -> bool {
    let calls = |expression: &&Expr| holds_any(expression, |inner| matches!(inner, Expr::Call(..)));
    let mut read = FxHashSet::default();
    for condition in conditions {
        condition.walk(&mut |inner| {
            if let Expr::Name(name) = inner {
                read.insert(levels(name).last());
            }
        });
    }
    let changes = |statement: &Stmt<Name>, expressions: &[&Expr]| match statement {
        Stmt::Assign(name, _) | Stmt::Declare(name, _) if read.contains(&levels(name).last()) => true,
        _ => !read.is_empty() && expressions.iter().any(calls),
    };
    conditions.iter().any(calls) || scripts.iter().any(|script| any_statement(script, changes))
}

fn any_statement(script: &Script, wanted: impl Fn(&Stmt<Name>, &[&Expr]) -> bool) -> bool {
    let mut found = false;
    walk(script, &mut |statement, expressions, _| found |= wanted(statement, expressions));
    found
}

fn can_end(condition: &Expr, body: &Script) -> bool {
    *condition == Expr::Bool(false)
        || can_change(&[condition], &[body])
        || any_statement(body, |statement, _| matches!(statement, Stmt::Return(_)))
}

/// Whether the script calls Java's `Thread.sleep` or the like.
pub fn sleeps(script: &Script) -> bool {
    any_statement(
        script,
        |statement, _| matches!(statement, Stmt::Evaluate(Expr::Call(name, _)) if levels(name).last().is_some_and(|last| last == "sleep")),
    )
}

impl<'a> Check<'a> {
    pub(super) fn script(
        &self,
        element: ElementId,
        source: &Source<Script>,
        has_result: bool,
        attributes: &mut Attributes<'a>,
    ) {
        let Source { text, parsed: Ok(script) } = source else { return };
        let model = self.model;
        let by_name = |block| {
            model
                .attributes_of(block)
                .into_iter()
                .map(|id| (model.name(model.attributes[id].element), id))
                .collect()
        };
        let attributes =
            self.context(element).map(|block| &*attributes.entry(block).or_insert_with(|| by_name(block)));
        let attribute = |name: &str| attributes?.get(name).copied();
        let shown = quote(text);
        let report = |rule, fault: &str| self.report(rule, element, format!("{shown} {fault}."));
        if text.contains(" =+ ") || text.contains(" =- ") {
            report(
                "reversed-compound-assignment",
                "has `=+` or `=-`, which assigns a signed value and adds nothing",
            );
        }
        if sleeps(script) {
            report("sleep-in-script", "holds up a simulator, but lets none of the model's time pass");
        }
        let (mut declared, mut locals, mut read) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
        walk(script, &mut |statement, expressions, rest| {
            for expression in expressions {
                self.expression(element, text, expression);
                expression.walk(&mut |inner| {
                    if let Expr::Name(name) | Expr::Call(name, _) = inner {
                        read.extend(levels(name).first());
                    }
                });
            }
            match statement {
                Stmt::Declare(name, _) => {
                    declared.extend(levels(name).first());
                    locals.extend(levels(name).first());
                }
                Stmt::Assign(name, Expr::Name(value)) if name == value => {
                    report("self-assignment", "assigns a value to itself")
                }
                Stmt::Assign(name, _) => {
                    let target = match levels(name) {
                        [own] if !locals.contains(own) => attribute(own),
                        [this, own] if this == "this" || this == "self" => attribute(own),
                        _ => None,
                    };
                    target.into_iter().for_each(|target| self.written(element, target));
                }
                // The last expression of a script may be its result.
                Stmt::Evaluate(_) if has_result && rest.is_empty() => {}
                Stmt::Evaluate(Expr::Binary(op, ..)) if !matches!(op, BinaryOp::And | BinaryOp::Or) => {
                    report("statement-without-effect", "works out a value or a comparison, and drops it");
                }
                Stmt::If(_, then, otherwise) if then.is_empty() && otherwise.is_empty() => {
                    report("empty-if", "has an `if` that governs nothing")
                }
                Stmt::If(condition, ..) if *condition != Expr::Bool(false) => {
                    self.condition(element, text, condition)
                }
                Stmt::While(condition, body) if !can_end(condition, body) => {
                    report("endless-while", "has a loop that changes nothing in its condition")
                }
                Stmt::Return(_) if !rest.is_empty() => {
                    report("code-after-return", "has statements after a `return`")
                }
                _ => {}
            }
        });
        for local in declared {
            if attribute(local).is_some() {
                report(
                    "local-hides-attribute",
                    &format!("declares a local {local}, so the attribute of that name is not changed"),
                );
            } else if !read.contains(local) {
                report("unused-local", &format!("never reads its local {local}"));
            }
        }
    }

    pub fn written(&self, element: ElementId, attribute: AttributeId) {
        let attribute = &self.model.attributes[attribute];
        if attribute.read_only {
            self.report(
                "read-only-written",
                element,
                format!("{} is read-only, but is written here.", self.label(attribute.element)),
            );
        }
    }
}
