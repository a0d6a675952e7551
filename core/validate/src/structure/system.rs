//! What shows only once the parts of a system are put together.

use rustc_hash::FxHashSet;
use statewalk_model::*;

use crate::check::{Check, groups};
use crate::scope::awaited;

impl Check<'_> {
    pub fn system(&self, system: BlockId) {
        let model = self.model;
        let element = model.blocks[system].element;
        // Whoever builds the instance tree for a check says why it cannot be built.
        let Ok(instances) = Instances::new(model, system) else { return };
        let runs = |instance: InstanceId| {
            instances[instance].block.is_some_and(|block| model.behavior_of(block).is_some())
        };
        if !instances.ids().any(runs) {
            return self.report(
                "system-without-behavior",
                element,
                "Neither this block nor any of its parts has a behaviour.",
            );
        }
        self.lookalike_signals();

        let wiring = Wiring::new(model, &instances);
        let mut fed = FxHashSet::default();
        for instance in instances.ids() {
            for port in wiring.ports(instance) {
                let from_outside = (instance == instances.root).then(|| wiring.arriving_at(&port));
                let routes = from_outside.into_iter().chain([wiring.sent_from(&port)]);
                fed.extend(routes.flat_map(|route| route.deliveries).map(|delivery| delivery.to));
            }
        }
        let triggers = self.scope.behaviors.iter().flat_map(|&behavior| awaited(model, behavior));
        let listened: FxHashSet<PortId> =
            triggers.flat_map(|trigger| trigger.ports.iter().copied()).collect();
        for instance in instances.ids() {
            let Some(block) = instances[instance].block else { continue };
            for port in model.ports_of(block) {
                let is_fed = fed.contains(&Endpoint { instance, ports: vec![port] });
                let takes = model.flows_of(port).iter().any(|flow| flow.1 != Direction::Out);
                let at = model.ports[port].element;
                let label = [instances.path(instance), vec![self.label(at)]].concat().join(".");
                if is_fed && takes && !runs(instance) && !instances[instance].children.is_empty() {
                    self.fold(
                        "port-not-delegated",
                        element,
                        "Ports whose signals reach no part and no behaviour",
                        at,
                        label,
                    );
                } else if !is_fed && listened.contains(&port) && runs(instance) && instance != instances.root
                {
                    self.fold(
                        "awaited-port-unconnected",
                        element,
                        "Ports that triggers wait on, but no connector feeds",
                        at,
                        label,
                    );
                }
            }
        }
        for same in groups(instances.ids(), |&instance| instances[instance].block) {
            self.references(&instances, same[0]);
        }
    }

    fn references(&self, instances: &Instances, owner: InstanceId) {
        let model = self.model;
        let connectors = instances[owner].block.map(|block| model.connectors_of(block)).unwrap_or_default();
        let ends = connectors.iter().flat_map(|&connector| &model.connectors[connector].ends);
        for same in groups(ends.filter_map(|end| end.path.first().copied()), |&first| first) {
            if let Feature::Part(id) = same[0]
                && let Part { composite: false, block: Some(block), element, .. } = model.parts[id]
                && model.behavior_of(block).is_some()
                && instances.of_part(model, owner, id).is_empty()
            {
                let block = self.type_label(Type::Block(block));
                let message = format!(
                    "The system has no single {block}, so the connectors at this reference carry nothing."
                );
                self.report("reference-without-instance", element, message);
            }
        }
    }

    /// Two signals of one name look the same on every diagram, but one does not trigger the other.
    fn lookalike_signals(&self) {
        let elements = self.scope.signals.iter().map(|&signal| self.model.signals[signal].element);
        let owner = |element: ElementId| self.model.elements[element].owner;
        // Gamma scopes an event by its interface, and names it with its port.
        for same in self.namesakes(elements.filter(|&signal| self.context(signal).is_none())) {
            if let Some(&other) = same.iter().find(|&&each| owner(each) != owner(same[0])) {
                let message = format!(
                    "The system also uses {}, a different signal.",
                    self.model.qualified_name(same[0])
                );
                self.report("lookalike-signals", other, message);
            }
        }
    }
}
