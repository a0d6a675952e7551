//! The nodes of an activity, with their pins and durations.

use statewalk_model::*;

use super::behavior::with_article;
use super::metaclass::{is_activity_node, kind_of};
use super::value::{self, text_of};
use super::{Reader, by_id, owned};
use crate::record::UNSUPPORTED;
use crate::store::Item;

const INPUTS: [(&str, PinRole); 6] = [
    ("argument", PinRole::Value),
    ("inputValue", PinRole::Value),
    ("value", PinRole::Value),
    ("object", PinRole::Target),
    ("target", PinRole::Target),
    ("insertAt", PinRole::Other),
];
const OUTPUTS: [(&str, PinRole); 2] = [("result", PinRole::Value), ("outputValue", PinRole::Value)];

impl<'a> Reader<'a, '_> {
    pub(super) fn index_durations(&mut self, constraints: &[Item<'a>]) {
        let in_interaction = |item: Item| item.ancestry().any(|owner| owner.kind() == "Interaction");
        for &constraint in constraints {
            if !matches!(constraint.kind(), "DurationConstraint" | "TimeConstraint")
                || in_interaction(constraint)
            {
                continue;
            }
            let mut subjects: Vec<_> = constraint.list("constrainedElement").collect();
            subjects.dedup();
            match *subjects.as_slice() {
                [] => {}
                [action] if is_activity_node(kind_of(action)) => {
                    self.ids.durations.entry(action).or_default().push(constraint)
                }
                _ => self.report(
                    UNSUPPORTED,
                    constraint,
                    "only a constraint on one action makes time pass; this one is not checked",
                ),
            }
        }
    }

    /// The node, and the items of its input pins and of its output pins.
    pub(super) fn node(&mut self, item: Item<'a>, parameters: &[Item<'a>]) -> (NodeId, [Vec<Item<'a>>; 2]) {
        let element = self.element(item);
        let kind = self.node_kind(item, parameters).unwrap_or_else(NodeKind::Unknown);
        let (input_items, inputs) = self.pins(item, &INPUTS, false);
        let (output_items, outputs) = self.pins(item, &OUTPUTS, true);
        let duration = self.ids.durations.get(&item).map(|constraints| constraints[0]).map(|constraint| {
            let interval = constraint.get("specification");
            let [min, max] = ["min", "max"].map(|bound| match interval? {
                interval if interval.kind().ends_with("Interval") => value::duration(interval.link(bound)?),
                exact => value::duration(Ok(exact)),
            });
            DurationConstraint { element: self.element(constraint), min, max }
        });
        let node = self.model.nodes.alloc(Node { element, kind, inputs, outputs, duration });
        (node, [input_items, output_items])
    }

    fn pins(
        &mut self,
        node: Item<'a>,
        features: &[(&'a str, PinRole)],
        outputs: bool,
    ) -> (Vec<Item<'a>>, Vec<Pin>) {
        let is_wanted =
            |pin: &Item| kind_of(*pin).ends_with("Pin") && (kind_of(*pin) == "OutputPin") == outputs;
        let mut found = Vec::new();
        for &(feature, role) in features {
            found.extend(self.needed(node, feature).into_iter().filter(is_wanted).map(|pin| (pin, role)));
        }
        let listed: rustc_hash::FxHashSet<_> = found.iter().map(|&(pin, _)| pin).collect();
        let others = by_id(node.children().filter(|pin| is_wanted(pin) && !listed.contains(pin)));
        found.extend(others.into_iter().map(|pin| (pin, PinRole::Other)));
        let pins = found.iter().map(|&(pin, role)| {
            let ty = self.type_of(pin);
            let value = pin.get("value").and_then(|value| self.value(value, ty));
            Pin { element: self.element(pin), role, ty, value }
        });
        let pins = pins.collect();
        (found.into_iter().map(|(pin, _)| pin).collect(), pins)
    }

    fn node_kind(&mut self, item: Item<'a>, parameters: &[Item<'a>]) -> Result<NodeKind, String> {
        let kind = kind_of(item);
        if let Some(part) =
            ["ExceptionHandler", "ActionInputPin"].into_iter().find(|part| !owned(item, part).is_empty())
        {
            return Err(self.unsupported(item, &with_article(part)));
        }
        if self.ids.durations.get(&item).is_some_and(|all| all.len() > 1 || all[0].kind() == "TimeConstraint")
        {
            return Err(
                self.unsupported(item, "an action with a time constraint, or with several durations,")
            );
        }
        let synchronous = item.text("isSynchronous") != Some("false");
        Ok(match kind {
            "InitialNode" => NodeKind::Initial,
            "ActivityFinalNode" => NodeKind::ActivityFinal,
            "FlowFinalNode" => NodeKind::FlowFinal,
            "DecisionNode" => NodeKind::Decision {
                input_flow: None,
                input_behavior: self.behavior_in(item, "decisionInput"),
            },
            "MergeNode" | "CentralBufferNode" => NodeKind::Merge,
            "ForkNode" => NodeKind::Fork,
            "JoinNode" => match item.get("joinSpec").and_then(text_of).as_deref() {
                None | Some("and" | "true") => NodeKind::Join,
                Some(_) => return Err(self.unsupported(item, "a join specification")),
            },
            "ActivityParameterNode" => {
                NodeKind::Parameter(parameters.iter().position(|&each| item.get("parameter") == Some(each)))
            }
            "OpaqueAction" => NodeKind::Opaque(value::script(item)),
            "StructuredActivityNode" if item.children().any(|child| kind_of(child).ends_with("Pin")) => {
                return Err(self.unsupported(item, "a structured node with pins"));
            }
            "StructuredActivityNode" => NodeKind::CallBehavior { behavior: None, synchronous },
            "CallBehaviorAction" => {
                NodeKind::CallBehavior { behavior: self.behavior_in(item, "behavior"), synchronous }
            }
            "CallOperationAction" if !synchronous => {
                return Err(self.unsupported(item, "an asynchronous operation call"));
            }
            "CallOperationAction" => NodeKind::CallOperation {
                operation: self.operation_of(item)?,
                port: self.ports(item, "onPort")?.pop(),
            },
            "SendSignalAction" => {
                NodeKind::Send { signal: self.signal_of(item)?, port: self.ports(item, "onPort")?.pop() }
            }
            "AcceptEventAction" => NodeKind::Accept {
                triggers: self.triggers(item, "trigger"),
                unmarshall: item.flag("isUnmarshall"),
            },
            "ValueSpecificationAction" => {
                let ty = item.get("result").map_or(Type::Unspecified, |pin| self.type_of(pin));
                NodeKind::Value(item.get("value").and_then(|value| self.value(value, ty)))
            }
            "ReadSelfAction" => NodeKind::ReadSelf,
            "ReadStructuralFeatureAction" => NodeKind::ReadFeature(self.structural_feature(item)?),
            "AddStructuralFeatureValueAction" => NodeKind::WriteFeature {
                feature: self.structural_feature(item)?,
                replace_all: item.flag("isReplaceAll"),
            },
            _ => return Err(self.unsupported(item, &with_article(kind))),
        })
    }

    fn structural_feature(&mut self, action: Item<'a>) -> Result<Option<Feature>, String> {
        let Some(property) = self.follow(action, "structuralFeature")? else { return Ok(None) };
        match self.ids.features.get(&property) {
            Some(&feature) => Ok(Some(feature)),
            None => {
                Err(self.unsupported(action, "a feature that is no value, part or port of a block or signal"))
            }
        }
    }
}
