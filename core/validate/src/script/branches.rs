//! The guards of branches that compete: out of a choice or a decision, or on one event.

use statewalk_model::*;

use super::truth::{Numbers, Row, table};
use crate::check::{Check, quote, repeated};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branching {
    /// The transition has started, so some branch has to be taken.
    Choice,
    Decision,
    /// A decision whose guards may be values to compare its token with.
    Value,
    /// With no branch to take, the transition is not enabled.
    Junction,
    Event,
    Completion,
}

impl Check<'_> {
    /// `occasion` says when the branches compete, as in "on Start".
    pub fn branches(
        &self,
        element: ElementId,
        occasion: &str,
        guards: &[Option<&Guard>],
        branching: Branching,
    ) {
        let elses = guards.iter().filter(|guard| matches!(guard, Some(Guard::Else))).count();
        let conditions: Vec<&Source<Expr>> = (guards.iter())
            .filter_map(|guard| match guard {
                Some(Guard::Condition(Source { parsed: Ok(Expr::Bool(true)), .. }))
                    if branching != Branching::Value =>
                {
                    None
                }
                Some(Guard::Condition(condition)) => Some(condition),
                _ => None,
            })
            .collect();
        let unguarded = guards.len() - elses - conditions.len();
        let from_state = matches!(branching, Branching::Event | Branching::Completion);
        let (rule, fault) = match (elses, unguarded) {
            (2.., _) => ("several-else", format!("{elses} branches have the guard else")),
            (1, 0) if conditions.is_empty() => {
                ("lone-else", "the guard else has no other branch to be the opposite of".into())
            }
            (1, 1..) => ("else-never-taken", "a branch with no guard leaves nothing for else".into()),
            (_, 1) if !from_state && guards.len() > 1 => (
                "unguarded-branch",
                "a branch has no guard. That is not else: it may be taken when another's guard holds".into(),
            ),
            (_, 1..) if guards.len() > 1 => {
                let rule = match branching {
                    Branching::Event => "same-trigger-twice",
                    Branching::Completion => "several-completion-transitions",
                    _ => "unguarded-branch",
                };
                (
                    rule,
                    format!(
                        "{unguarded} of {} branches can always be taken, so the choice is free",
                        guards.len()
                    ),
                )
            }
            (_, 1..) => return,
            _ => {
                let must_choose = elses == 0 && !conditions.is_empty() && branching != Branching::Event;
                let Some(finding) = coverage(&conditions, branching, must_choose) else { return };
                finding
            }
        };
        let subject =
            if from_state { format!("In {} {occasion}, ", self.label(element)) } else { "Here ".into() };
        self.report(rule, element, format!("{subject}{fault}."));
    }
}

fn coverage(
    conditions: &[&Source<Expr>],
    branching: Branching,
    must_choose: bool,
) -> Option<(&'static str, String)> {
    let overlap = |one: &Source<Expr>, other: &Source<Expr>| {
        Some((
            "overlapping-guards",
            format!("{} and {} can both hold, so the choice is free", quote(&one.text), quote(&other.text)),
        ))
    };
    if let Some(same) =
        repeated(conditions.iter().filter(|each| !each.text.is_empty()), |each| each.text.trim()).first()
    {
        return overlap(same[0], same[1]);
    }
    let trees: Vec<&Expr> = conditions.iter().map(|each| each.parsed.as_ref().ok()).collect::<Option<_>>()?;
    // Lone words are prose, or the values of a token.
    let are_words = trees.iter().all(|tree| !matches!(tree, Expr::Binary(..) | Expr::Unary(..)));
    if are_words && (trees.len() > 1 || branching == Branching::Value) {
        return None;
    }
    let table = table(&trees, Numbers::Whole)?;
    let holding = |row: &Row| (0..trees.len()).filter(|&index| row.holds[index]).collect::<Vec<_>>();
    if let Some(both) = table.rows.iter().map(holding).find(|holding| table.is_exact && holding.len() > 1) {
        return overlap(conditions[both[0]], conditions[both[1]]);
    }
    let gaps: Vec<&Row> = table.rows.iter().filter(|row| must_choose && !row.holds.contains(&true)).collect();
    let listed = conditions.iter().take(4).map(|each| quote(&each.text)).collect::<Vec<_>>().join(", ");
    match branching {
        _ if gaps.is_empty() => None,
        _ if table.is_exact && trees.len() > 1 && gaps.iter().all(|row| row.is_interior) => {
            Some(("guards-leave-gap", format!("a value between the guards {listed} satisfies none")))
        }
        Branching::Completion => Some((
            "completion-may-be-lost",
            format!(
                "{listed} is tested only once; if it fails then, the state is not left when it turns true"
            ),
        )),
        Branching::Junction => None,
        _ => Some(("branches-may-block", format!("there is no else for when none of {listed} holds"))),
    }
}
