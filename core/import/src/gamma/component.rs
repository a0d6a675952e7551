//! Components: their ports, and the parts and wiring of composites and adapters.

use statewalk_model::*;

use super::{Reader, Reading, part, unsupported};
use crate::store::Item;

impl<'a> Reader<'a, '_> {
    pub(super) fn declare_component(&mut self, component: Item<'a>) {
        let (word, kind) = match component.kind() {
            "AsynchronousAdapter" => ("adapter", BlockKind::Adapter),
            kind if kind.ends_with("StatechartDefinition") => ("statechart", BlockKind::Synchronous),
            _ => ("composite", BlockKind::Synchronous),
        };
        let block = self.declare_block(component, word, kind);
        self.check_annotations(block, component);
        self.forbid(block, component, &["parameterDeclarations", "invariants", "initialExecutionList"]);
    }

    pub(super) fn add_ports(&mut self, component: Item<'a>) {
        let block = self.ids.blocks[&component];
        for item in component.nested("ports") {
            self.forbid(block, item, &["invariants"]);
            let element = self.element(item, "port");
            let realization = part(item, "interfaceRealization");
            let mode = realization.as_ref().ok().and_then(|each| each.text("realizationMode"));
            let interface = realization.and_then(|each| self.lookup(each, "interface", &self.ids.blocks));
            let interface = self.require(block, interface);
            let port = self.add_port(block, element, interface, mode == Some("REQUIRED"));
            self.ids.ports.insert(item, port);
            let unknown =
                self.interfaces(port).iter().find_map(|&each| self.model.blocks[each].unknown.clone());
            self.require(block, unknown.map_or(Ok(()), Err));
        }
    }

    fn add_port(
        &mut self,
        owner: BlockId,
        element: ElementId,
        block: Option<BlockId>,
        conjugated: bool,
    ) -> PortId {
        let port = self.model.ports.alloc(Port {
            element,
            block,
            conjugated,
            is_behavior: self.model.elements[self.model.blocks[owner].element].kind == "statechart",
            is_full: false,
            multiplicity: Multiplicity::ONE,
            redefines: Vec::new(),
        });
        self.model.blocks[owner].ports.push(port);
        port
    }

    pub(super) fn fill_component(&mut self, component: Item<'a>) {
        let block = self.ids.blocks[&component];
        let filled = match component.kind() {
            "SynchronousStatechartDefinition" | "StatechartDefinition" => {
                self.fill_statechart(block, component)
            }
            "AsynchronousStatechartDefinition" => {
                self.fill_statechart(block, component).and(unsupported(component))
            }
            "SynchronousCompositeComponent" => self.fill_composite(block, component),
            "CascadeCompositeComponent" => {
                self.fill_composite(block, component).and_then(|()| self.order_cascade(block, component))
            }
            "AsynchronousAdapter" => self.fill_adapter(block, component),
            _ => unsupported::<()>(component).and(self.fill_composite(block, component)),
        };
        self.require(block, filled);
    }

    fn add_part(&mut self, owner: BlockId, instance: Item<'a>, name: &str) -> PartId {
        let element = self.element_named(instance, "part", name);
        let block = self.require(owner, self.lookup(instance, "type", &self.ids.blocks));
        let part =
            Part { element, block, composite: true, multiplicity: Multiplicity::ONE, redefines: Vec::new() };
        let part = self.model.parts.alloc(part);
        self.ids.parts.insert(instance, part);
        self.model.blocks[owner].parts.push(part);
        part
    }

    fn connect(&mut self, block: BlockId, item: Item<'a>, word: &'static str, paths: [Vec<Feature>; 2]) {
        let element = self.element_named(item, word, "");
        let ends = paths.into_iter().map(|path| ConnectorEnd { path }).collect();
        let connector = self.model.connectors.alloc(Connector { element, ends, is_binding: false });
        self.model.blocks[block].connectors.push(connector);
    }

    fn instance_port(&self, end: Item<'a>) -> Reading<Vec<Feature>> {
        let part = self.lookup(end, "instance", &self.ids.parts)?;
        Ok(vec![Feature::Part(part), Feature::Port(self.lookup(end, "port", &self.ids.ports)?)])
    }

    fn fill_composite(&mut self, block: BlockId, composite: Item<'a>) -> Reading<()> {
        for instance in composite.nested("components") {
            self.add_part(block, instance, instance.name());
        }
        for binding in composite.nested("portBindings") {
            let outer = self.lookup(binding, "compositeSystemPort", &self.ids.ports)?;
            let inner = self.instance_port(part(binding, "instancePortReference")?)?;
            self.connect(block, binding, "port binding", [vec![Feature::Port(outer)], inner]);
        }
        for channel in composite.nested("channels") {
            let provided = self.instance_port(part(channel, "providedPort")?)?;
            for required in channel.nested("requiredPort").chain(channel.nested("requiredPorts")) {
                self.connect(block, required, "channel", [provided.clone(), self.instance_port(required)?]);
            }
        }
        Ok(())
    }

    fn order_cascade(&mut self, block: BlockId, cascade: Item<'a>) -> Reading<()> {
        // Older files list the instances themselves.
        let mut listed = self.paths.follow_all(cascade, "executionList");
        listed
            .extend(cascade.nested("executionList").map(|each| self.paths.follow(each, "componentInstance")));
        let mut order = Vec::new();
        for instance in listed {
            let part = instance.map(|instance| {
                self.ids.parts.get(&instance).filter(|_| instance.owner() == Some(cascade))
            })?;
            order.push(*part.ok_or("the execution list names something that is not a part of the cascade")?);
        }
        let block = &mut self.model.blocks[block];
        block.kind = BlockKind::Cascade(if order.is_empty() { block.parts.clone() } else { order });
        Ok(())
    }

    fn fill_adapter(&mut self, block: BlockId, adapter: Item<'a>) -> Reading<()> {
        let wrapped = self.add_part(block, part(adapter, "wrappedComponent")?, "");
        self.forbid(block, adapter, &["clocks", "ports"]);
        let controls: Vec<_> = adapter.nested("controlSpecifications").collect();
        let runs_once_on_any = |control: &Item| {
            control.text("controlFunction").is_none_or(|function| function == "RUN_ONCE")
                && control.child("trigger").is_some_and(|trigger| trigger.kind() == "AnyTrigger")
        };
        if controls.len() != 1 || !controls.iter().all(runs_once_on_any) {
            return Err("an adapter is read only with the one control `when any / run`".to_owned());
        }
        let &[queue] = adapter.nested("messageQueues").collect::<Vec<_>>().as_slice() else {
            return Err("an adapter is read only with exactly one message queue".to_owned());
        };
        for (source, inner) in self.queued_ports(block, queue)? {
            let Port { element, block: interface, conjugated, .. } = self.model.ports[inner];
            let element = self.element_named(source, "port", &self.model.label(element));
            let outer = self.add_port(block, element, interface, conjugated);
            let paths = [vec![Feature::Port(outer)], vec![Feature::Part(wrapped), Feature::Port(inner)]];
            self.connect(block, source, "port binding", paths);
        }
        Ok(())
    }

    /// Each port that the queue listens to, with the first reference to it.
    fn queued_ports(&mut self, block: BlockId, queue: Item<'a>) -> Reading<Vec<(Item<'a>, PortId)>> {
        let mut sources: Vec<_> = queue.nested("eventReferences").collect();
        for passing in queue.nested("eventPassings") {
            self.forbid(block, passing, &["target"]);
            sources.push(part(passing, "source")?);
        }
        let mut ports = Vec::new();
        let mut events = rustc_hash::FxHashSet::default();
        let mut seen = rustc_hash::FxHashSet::default();
        for source in sources {
            events.extend(self.port_events(source)?);
            let port = self.lookup(source, "port", &self.ids.ports)?;
            if seen.insert(port) {
                ports.push((source, port));
            }
        }
        let is_whole = |port| self.inputs(port).into_iter().all(|signal| events.contains(&(port, signal)));
        if seen.into_iter().all(is_whole) {
            Ok(ports)
        } else {
            Err("a message queue that takes only some of a port's events cannot be read".to_owned())
        }
    }

    /// The events that a reference to one event, or to any event of a port, stands for.
    pub(super) fn port_events(&self, reference: Item<'a>) -> Reading<Vec<(PortId, SignalId)>> {
        match reference.kind() {
            "PortEventReference" => Ok(vec![self.port_event(reference)?]),
            "AnyPortEventReference" => {
                let port = self.lookup(reference, "port", &self.ids.ports)?;
                Ok(self.inputs(port).into_iter().map(|signal| (port, signal)).collect())
            }
            _ => unsupported(reference),
        }
    }
}
