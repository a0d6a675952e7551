//! Connectors: their ends, and whether what flows at one end suits the other.

use statewalk_model::*;

use crate::check::{Check, quote, repeated};

impl Check<'_> {
    pub(super) fn connectors(&self, id: BlockId, block: &Block) {
        let mut sound = Vec::new();
        for connector in block.connectors.iter().map(|&each| &self.model.connectors[each]) {
            if let Some(ends) = self.sound_ends(id, block, connector) {
                self.connection(connector, ends);
                sound.push((connector.element, ends));
            }
        }
        let key = |end: &[Feature]| end.iter().map(|&each| self.feature_element(each)).collect::<Vec<_>>();
        for same in repeated(sound, |(_, [one, other])| (key(one).min(key(other)), key(one).max(key(other))))
        {
            let [one, other] = same[0].1.map(|end| self.end_label(end));
            self.report(
                "duplicate-connector",
                same[1].0,
                format!("{} connectors join {one} and {other}.", same.len()),
            );
        }
    }

    fn end_label(&self, path: &[Feature]) -> String {
        path.iter().map(|&each| self.label(self.feature_element(each))).collect::<Vec<_>>().join(".")
    }

    /// The connector's two ends, or `None` if something is wrong with them.
    fn sound_ends<'c>(
        &self,
        id: BlockId,
        block: &Block,
        connector: &'c Connector,
    ) -> Option<[&'c [Feature]; 2]> {
        let element = connector.element;
        let [one, other] = &connector.ends[..] else {
            self.report(
                "connector-end-count",
                element,
                format!("This connector has {} ends, not two.", connector.ends.len()),
            );
            return None;
        };
        let ends = [&one.path[..], &other.path[..]];
        if ends.iter().any(|end| end.is_empty()) {
            let known = ends
                .iter()
                .find(|end| !end.is_empty())
                .map_or("neither end".into(), |end| self.end_label(end));
            self.fold(
                "connector-end-missing",
                block.element,
                "Connectors with an end that is not known, by their other end",
                element,
                known,
            );
            return None;
        }
        for end in ends {
            if let Some((holder, stray)) = self.stray_link(id, end) {
                let (holder, stray) =
                    (self.type_label(Type::Block(holder)), self.model.qualified_name(stray));
                let message = format!(
                    "The end {} leads through {stray}, which {holder} does not have.",
                    self.end_label(end)
                );
                self.report("connector-end-foreign", element, message);
                return None;
            }
        }
        Some(ends)
    }

    /// The first feature of a path that the block before it lacks.
    fn stray_link(&self, mut holder: BlockId, path: &[Feature]) -> Option<(BlockId, ElementId)> {
        for &feature in path {
            if self.lacks(holder, self.feature_element(feature)) {
                return Some((holder, self.feature_element(feature)));
            }
            holder = match feature {
                Feature::Part(part) => self.model.parts[part].block?,
                Feature::Port(port) => self.model.ports[port].block?,
                Feature::Attribute(_) => return None,
            };
        }
        None
    }

    fn connection(&self, connector: &Connector, ends: [&[Feature]; 2]) {
        let element = connector.element;
        let [one, other] = ends.map(|end| self.end_label(end));
        let counts = ends.map(|end| self.instance_count(end));
        if ends[0] == ends[1] && counts[0] == 1 {
            return self.report(
                "connector-to-itself",
                element,
                format!("Both ends of this connector are {one}."),
            );
        }
        if counts[0] != counts[1] && counts.iter().all(|&count| count > 1) {
            let message =
                format!("{} of {one} meet {} of {other}, so each is joined to each.", counts[0], counts[1]);
            self.report("connector-counts-differ", element, message);
        }
        match ends.map(|end| end[end.len() - 1]) {
            [Feature::Attribute(left), Feature::Attribute(right)] => {
                self.binding(connector, [left, right], [one, other])
            }
            [Feature::Port(left), Feature::Port(right)] => self.port_connection(element, ends, [left, right]),
            // A constraint's parameters are ports in Cameo.
            _ if connector.is_binding => {}
            [Feature::Attribute(_), _] | [_, Feature::Attribute(_)] => {
                let message =
                    format!("Only one of {one} and {other} is a value, so this connector carries nothing.");
                self.report("connector-joins-value", element, message);
            }
            _ => {}
        }
    }

    fn instance_count(&self, path: &[Feature]) -> u32 {
        let count = |feature: &Feature| match *feature {
            Feature::Part(part) => self.model.parts[part].multiplicity.lower.max(1),
            _ => 1,
        };
        path.iter().map(count).fold(1, u32::saturating_mul)
    }

    fn binding(&self, connector: &Connector, values: [AttributeId; 2], [one, other]: [String; 2]) {
        let [left, right] = values.map(|each| &self.model.attributes[each]);
        if self.clash(left.ty, right.ty) {
            let [left, right] = [left.ty, right.ty].map(|ty| self.type_label(ty));
            let message = format!("{one} ({left}) and {other} ({right}) cannot be equal.");
            return self.report("binding-types-differ", connector.element, message);
        }
        if !connector.is_binding {
            let message = format!("{one} and {other} are values, so this connector is read as a binding.");
            self.report("connector-read-as-binding", connector.element, message);
        }
        if let (Some(left), Some(right)) = (&left.default, &right.default)
            && let (Ok(first), Ok(second)) = (&left.parsed, &right.parsed)
            && crate::script::differ(first, second)
        {
            let message =
                format!("{one} starts at {} and {other} at {}.", quote(&left.text), quote(&right.text));
            self.report("binding-defaults-differ", connector.element, message);
        }
    }

    fn port_connection(&self, element: ElementId, ends: [&[Feature]; 2], ports: [PortId; 2]) {
        let is_border = ends.map(|end| matches!(end[0], Feature::Port(_)));
        let is_delegation = is_border[0] != is_border[1];
        let [one, other] = ends.map(|end| self.end_label(end));
        if is_delegation && self.model.ports[ports[usize::from(is_border[1])]].is_behavior {
            let message = format!(
                "What comes in by {one} and {other} goes both to the block's behaviour and to its part."
            );
            self.report("behavior-port-delegated", element, message);
        }
        // Each end's flows as the connector sees them: `Out` puts a signal on it.
        let flows = |side: usize| {
            let outer = &ends[side][..ends[side].len() - 1];
            let conjugates = |feature: &&Feature| matches!(feature, Feature::Port(port) if self.model.ports[*port].conjugated);
            let reversed = (outer.iter().filter(conjugates).count() % 2 == 1) != is_border[side];
            let flows = self.declared_flows(ports[side])?;
            Some(
                flows
                    .into_iter()
                    .map(|(signal, way)| (signal, way.reversed_if(reversed)))
                    .collect::<Vec<_>>(),
            )
        };
        let (Some(left), Some(right)) = (flows(0), flows(1)) else { return };
        let (mut passes, mut opposed, mut refused) = (false, None, None);
        for (from, to, to_is_border) in [(&left, &right, is_border[1]), (&right, &left, is_border[0])] {
            for &(signal, way) in from {
                let met = self.directions(to, signal);
                if met.is_empty() {
                    // A border port may share out its inputs among several parts.
                    refused = refused
                        .or((way != Direction::In && (to_is_border || !is_delegation)).then_some(signal));
                } else if way != Direction::InOut && met.iter().all(|&each| each == way) {
                    opposed.get_or_insert(signal);
                } else {
                    passes = true;
                }
            }
        }
        let (rule, message) = match (opposed.map(|each| self.signal_label(each)), refused) {
            (Some(signal), _) if is_delegation => (
                "delegation-reverses-flow",
                format!("{signal} flows in at one of {one} and {other}, and out at the other."),
            ),
            (Some(signal), _) => {
                ("port-directions-clash", format!("{signal} flows the same way at {one} and at {other}."))
            }
            (None, _) if !passes => {
                ("ports-share-no-signal", format!("No signal can pass between {one} and {other}."))
            }
            (None, Some(signal)) => (
                "signal-not-accepted",
                format!("Only one of {one} and {other} has {}.", self.signal_label(signal)),
            ),
            (None, None) => return,
        };
        self.report(rule, element, message);
    }
}
