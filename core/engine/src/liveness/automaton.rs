//! From linear temporal logic to a Büchi automaton, built letter by letter as the search meets them.
//!
//! A state is the set of formulas that the rest of the word must satisfy. Acceptance is on moves, as in
//! Couvreur's "On-the-fly verification of linear temporal logic": no `until` may be put off for ever.

use rustc_hash::FxHashMap;
use statewalk_ir::{Expr, Formula};

use crate::timed::{FxIndexSet, Reaction};

/// Atoms, and formulas owed to the next letter, are each a set in one word.
const MOST: usize = 64;

/// A formula with negations on atoms only. Operands are indices of earlier terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Term {
    Atom { bit: usize, wanted: bool },
    And(usize, usize),
    Or(usize, usize),
    Next(usize),
    Until(usize, usize),
    Release(usize, usize),
}

/// One way to satisfy a term at a letter, as sets of bits from [`Automaton::owable`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Way {
    owed: u64,
    postponed: u64,
}

#[derive(Default)]
pub(crate) struct Automaton {
    /// Bit i of a letter is the truth of atom i.
    pub atoms: Vec<Expr>,
    terms: FxIndexSet<Term>,
    /// The terms that can be owed to the next letter.
    owable: FxIndexSet<usize>,
    states: FxIndexSet<u64>,
    moves: FxHashMap<(u32, u64), Vec<Reaction>>,
}

impl Automaton {
    /// Accepts, from state 0, exactly the words that violate the formula.
    pub fn refuting(formula: &Formula) -> Result<Automaton, String> {
        let mut automaton = Automaton::default();
        let root = automaton.term(formula, false);
        automaton.owable.insert(root);
        if automaton.atoms.len().max(automaton.owable.len()) > MOST {
            return Err(format!("the formula has more than {MOST} conditions or temporal operators"));
        }
        automaton.states.insert(automaton.bit(root));
        Ok(automaton)
    }

    fn term(&mut self, formula: &Formula, wanted: bool) -> usize {
        let term = match formula {
            Formula::Not(inner) => return self.term(inner, !wanted),
            Formula::Atom(condition) => {
                let bit = self.atoms.iter().position(|atom| atom == condition).unwrap_or_else(|| {
                    self.atoms.push(condition.clone());
                    self.atoms.len() - 1
                });
                Term::Atom { bit, wanted }
            }
            Formula::Next(inner) => Term::Next(self.term(inner, wanted)),
            Formula::And(left, right) | Formula::Or(left, right) | Formula::Until(left, right) => {
                let (left, right) = (self.term(left, wanted), self.term(right, wanted));
                match (formula, wanted) {
                    (Formula::And(..), true) | (Formula::Or(..), false) => Term::And(left, right),
                    (Formula::And(..) | Formula::Or(..), _) => Term::Or(left, right),
                    (_, true) => Term::Until(left, right),
                    (_, false) => Term::Release(left, right),
                }
            }
        };
        let id = self.terms.insert_full(term).0;
        match term {
            Term::Next(inner) => _ = self.owable.insert(inner),
            Term::Until(..) | Term::Release(..) => _ = self.owable.insert(id),
            _ => {}
        }
        id
    }

    fn bit(&self, term: usize) -> u64 {
        self.owable.get_index_of(&term).map_or(0, |bit| 1 << bit)
    }

    fn owed_in(&self, state: u32) -> impl Iterator<Item = usize> {
        let owed = self.states[state as usize];
        self.owable.iter().enumerate().filter(move |(bit, _)| owed >> bit & 1 != 0).map(|(_, term)| *term)
    }

    pub fn read(&mut self, state: u32, letter: u64) -> &[Reaction] {
        if !self.moves.contains_key(&(state, letter)) {
            let ways = self
                .owed_in(state)
                .fold(vec![Way::default()], |ways, term| both(&ways, &self.ways(term, letter)));
            let reaction = |way: Way| Reaction {
                watch: self.states.insert_full(way.owed).0 as u32,
                postponed: way.postponed,
            };
            let reactions = ways.into_iter().map(reaction).collect();
            self.moves.insert((state, letter), reactions);
        }
        &self.moves[&(state, letter)]
    }

    fn ways(&self, term: usize, letter: u64) -> Vec<Way> {
        let ways = |inner| self.ways(inner, letter);
        let again = |postponed| [Way { owed: self.bit(term), postponed }];
        match self.terms[term] {
            Term::Atom { bit, wanted } => {
                Vec::from_iter((wanted == (letter >> bit & 1 != 0)).then(Way::default))
            }
            Term::And(left, right) => both(&ways(left), &ways(right)),
            Term::Or(left, right) => easiest(ways(left).into_iter().chain(ways(right))),
            Term::Next(inner) => vec![Way { owed: self.bit(inner), postponed: 0 }],
            Term::Until(left, right) => {
                easiest(ways(right).into_iter().chain(both(&ways(left), &again(self.bit(term)))))
            }
            Term::Release(left, right) => {
                both(&ways(right), &easiest(ways(left).into_iter().chain(again(0))))
            }
        }
    }

    /// Whether the state accepts one letter repeated for ever.
    pub fn accepts_endless(&self, state: u32, letter: u64) -> bool {
        self.owed_in(state).all(|term| self.holds_on_endless(term, letter))
    }

    fn holds_on_endless(&self, term: usize, letter: u64) -> bool {
        let holds = |inner| self.holds_on_endless(inner, letter);
        match self.terms[term] {
            Term::Atom { bit, wanted } => wanted == (letter >> bit & 1 != 0),
            Term::And(left, right) => holds(left) && holds(right),
            Term::Or(left, right) => holds(left) || holds(right),
            Term::Next(inner) | Term::Until(_, inner) | Term::Release(_, inner) => holds(inner),
        }
    }
}

fn both(left: &[Way], right: &[Way]) -> Vec<Way> {
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
    easiest(pairs.map(|(a, b)| Way { owed: a.owed | b.owed, postponed: a.postponed | b.postponed }))
}

/// Drops each way that owes and postpones all that another does.
fn easiest(ways: impl Iterator<Item = Way>) -> Vec<Way> {
    let is_easier = |a: &Way, b: &Way| a.owed & !b.owed == 0 && a.postponed & !b.postponed == 0;
    let mut kept: Vec<Way> = Vec::new();
    for way in ways {
        if !kept.iter().any(|known| is_easier(known, &way)) {
            kept.retain(|known| !is_easier(&way, known));
            kept.push(way);
        }
    }
    kept
}
