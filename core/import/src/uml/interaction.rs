//! Sequence diagrams whose state invariants together describe one configuration, wanted or unwanted.

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::*;
use statewalk_syntax::{BinaryOp, Path, Property};

use super::metaclass::kind_of;
use super::value::{named, text_of};
use super::{Reader, owned};
use crate::record::{UNSUPPORTED, fold, in_words};
use crate::render;
use crate::store::Item;

const UNWANTED_WORDS: [&str; 6] =
    ["unwanted", "undesired", "forbidden", "prohibited", "unreachable", "never"];

type StatesByName<'a> = FxHashMap<&'a str, Vec<Item<'a>>>;

impl<'a> Reader<'a, '_> {
    pub(super) fn read_interactions(&mut self, interactions: &[Item<'a>]) {
        let mut states = StatesByName::default();
        for &state in self.ids.vertices.keys().filter(|vertex| vertex.kind().ends_with("State")) {
            states.entry(state.name()).or_default().push(state);
        }
        for &interaction in interactions {
            let mut fragments = Vec::new();
            // A diagram without invariants is none of the verifier's concern.
            self.quiet = true;
            self.collect_fragments(interaction, &mut fragments);
            self.quiet = false;
            let invariants: Vec<_> =
                fragments.iter().copied().filter(|each| each.kind() == "StateInvariant").collect();
            let gap = self.gap.take();
            if invariants.is_empty() {
                continue;
            }
            match check_one_configuration(&fragments, &states) {
                Ok(()) => self.add_requirement(interaction, &invariants, &states, gap),
                Err(reason) => {
                    let message =
                        format!("{reason}, so the diagram is not one configuration and is not checked");
                    self.report("interaction-not-a-property", interaction, message);
                }
            }
        }
    }

    /// In the order of time.
    fn collect_fragments(&mut self, owner: Item<'a>, fragments: &mut Vec<Item<'a>>) {
        let is_read = |kind: &str| {
            kind == "StateInvariant" || kind.ends_with("Fragment") || kind.ends_with("Specification")
        };
        for fragment in self.members(owner, "fragment", is_read) {
            fragments.push(fragment);
            for operand in self.members(fragment, "operand", |kind| kind == "InteractionOperand") {
                self.collect_fragments(operand, fragments);
            }
        }
    }

    fn add_requirement(
        &mut self,
        interaction: Item<'a>,
        invariants: &[Item<'a>],
        states: &StatesByName<'a>,
        gap: Option<String>,
    ) {
        let lifelines: Option<Vec<_>> = invariants.iter().map(|&invariant| lifeline_of(invariant)).collect();
        let placed = lifelines.and_then(|lifelines| self.place_lifelines(interaction, &lifelines));
        let context = placed.as_ref().map(|&(context, _)| context);
        let context = context.or_else(|| interaction.ancestry().find_map(|owner| self.block_of(owner)));
        let unplaced =
            || "each lifeline with an invariant must stand for exactly one part of one block".to_owned();
        let conditions = gap.map_or_else(|| placed.ok_or_else(unplaced), Err).and_then(|(_, chains)| {
            let conditions = invariants.iter().zip(chains).map(|(&invariant, chain)| {
                let within =
                    |name| if chain.is_empty() { name } else { Name::Within(chain.clone(), Box::new(name)) };
                Ok(self.invariant(invariant, states)?.map_names(&mut { within }))
            });
            conditions.collect::<Result<Vec<_>, String>>()
        });
        let says_unwanted = |name: &str| {
            let names = [name.to_lowercase(), in_words(name)];
            names
                .iter()
                .flat_map(|name| name.split(|each: char| !each.is_alphabetic()))
                .any(|word| UNWANTED_WORDS.contains(&word))
        };
        let is_unwanted = invariants.iter().any(|&invariant| around(invariant).any(is_negative))
            || self.stereotypes.names(interaction).chain([interaction.name()]).any(says_unwanted);
        let property = conditions.map(|conditions| {
            let all = fold(BinaryOp::And, conditions).unwrap_or(Expr::Bool(true));
            if is_unwanted { Property::Never(all) } else { Property::Reachable(all) }
        });
        if !owned(interaction, "Message").is_empty() {
            self.report(
                UNSUPPORTED,
                interaction,
                "only the diagram's state invariants are checked, not its messages",
            );
        }
        let (element, property) =
            (self.element(interaction), render::source(self.model, property, render::property));
        self.model.requirements.push(Requirement { element, context, property });
    }

    fn invariant(&self, invariant: Item<'a>, states: &StatesByName<'a>) -> Result<Expr, String> {
        match state_in(invariant, states) {
            Some(Stated::Element(state)) if self.ids.vertices.contains_key(&state) => {
                Ok(Expr::Name(Name::State(self.ids.vertices[&state])))
            }
            Some(Stated::Path(path)) => Ok(Expr::Name(Name::Written(path))),
            _ => {
                let value = invariant.get("invariant").and_then(|constraint| constraint.get("specification"));
                let condition =
                    value.and_then(|value| self.condition(value)).ok_or("a state invariant is empty")?;
                condition
                    .parsed
                    .map_err(|reason| format!("`{}` is no state or condition: {reason}", condition.text))
            }
        }
    }
}

/// How an invariant names a state.
enum Stated<'a> {
    Element(Item<'a>),
    Path(Path),
}

fn state_in<'a>(invariant: Item<'a>, states: &StatesByName<'a>) -> Option<Stated<'a>> {
    let constraint = invariant.get("invariant");
    let value = constraint.and_then(|constraint| constraint.get("specification"));
    let is_state = |each: &Item| each.kind().ends_with("State");
    if let Some(element) = value.and_then(named) {
        return element.ok().filter(is_state).map(Stated::Element);
    }
    let text = value.and_then(text_of);
    if text.is_none()
        && let Some(state) = constraint.and_then(|each| each.list("constrainedElement").find(is_state))
    {
        return Some(Stated::Element(state));
    }
    let text = text.unwrap_or_else(|| invariant.name().to_owned());
    let levels: Vec<_> =
        text.split("::").map(str::trim).filter(|level| !level.is_empty()).map(str::to_owned).collect();
    states.contains_key(levels.last()?.as_str()).then_some(Stated::Path(Path(levels)))
}

fn lifeline_of(fragment: Item<'_>) -> Option<Item<'_>> {
    fragment.get("covered").or_else(|| {
        let interaction = fragment.ancestry().find(|owner| owner.kind() == "Interaction")?;
        let mut lifelines = interaction.children().filter(|&child| kind_of(child) == "Lifeline");
        lifelines.find(|lifeline| lifeline.list("coveredBy").any(|each| each == fragment))
    })
}

/// The combined fragments around a fragment.
fn around(fragment: Item<'_>) -> impl Iterator<Item = Item<'_>> {
    fragment.ancestry().filter(|owner| owner.kind().ends_with("Fragment"))
}

fn is_negative(fragment: Item) -> bool {
    fragment.text("interactionOperator") == Some("neg")
}

fn check_one_configuration<'a>(fragments: &[Item<'a>], states: &StatesByName<'a>) -> Result<(), String> {
    let mut negatives = FxHashSet::default();
    // For each lifeline with an invariant: whether a message has followed, and the state named in each region.
    let mut lifelines: FxHashMap<_, (bool, FxHashMap<Item, Item>)> = FxHashMap::default();
    for &fragment in fragments {
        let Some(lifeline) = lifeline_of(fragment) else { continue };
        match fragment.kind() {
            "StateInvariant" => {}
            "MessageOccurrenceSpecification" => {
                lifelines.entry(lifeline).and_modify(|(has_moved_on, _)| *has_moved_on = true);
                continue;
            }
            _ => continue,
        }
        for combined in around(fragment) {
            match combined.text("interactionOperator").unwrap_or("seq") {
                "neg" if negatives.insert(combined) && negatives.len() > 1 => {
                    return Err("state invariants lie in several neg fragments".to_owned());
                }
                "neg" | "par" | "critical" => {}
                "seq" | "strict" if owned(combined, "InteractionOperand").len() == 1 => {}
                operator => return Err(format!("a state invariant lies in a fragment marked {operator}")),
            }
        }
        let (has_moved_on, active) = lifelines.entry(lifeline).or_default();
        let state = match state_in(fragment, states) {
            Some(Stated::Element(state)) => Some(state),
            Some(Stated::Path(path)) => {
                path.0.last().and_then(|name| own_state(lifeline, &states[name.as_str()]))
            }
            None => None,
        };
        let mut levels =
            state.into_iter().flat_map(Item::ancestry).filter(|level| level.kind().ends_with("State"));
        if *has_moved_on
            || levels.any(|level| {
                level.owner().is_some_and(|region| *active.entry(region).or_insert(level) != level)
            })
        {
            return Err("a lifeline passes through successive states".to_owned());
        }
    }
    Ok(())
}

/// Of the states with one name, the only one, or the only one in the lifeline's block.
fn own_state<'a>(lifeline: Item<'a>, candidates: &[Item<'a>]) -> Option<Item<'a>> {
    if let &[only] = candidates {
        return Some(only);
    }
    let blocks = super::lineage(lifeline.get("represents")?.get("type")?);
    let mut own = candidates.iter().filter(|state| state.ancestry().any(|owner| blocks.contains(&Ok(owner))));
    own.next().copied().filter(|_| own.next().is_none())
}
