//! Where connectors take a signal, and which values they bind.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{AttributeId, ConnectorEnd, Feature, InstanceId, Instances, Model, PortId, closure};

/// How deep ports are looked for inside ports.
const MAX_PORT_DEPTH: usize = 8;
const MAX_NESTED_PORTS: usize = 10_000;

/// A port of an instance, outermost first if nested. With no port, the instance itself.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Endpoint {
    pub instance: InstanceId,
    pub ports: Vec<PortId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Side {
    Inner,
    Outer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Delivery {
    pub to: Endpoint,
    /// The instance whose connector took the signal from one of its parts to another, if any did.
    pub carrier: Option<InstanceId>,
}

#[derive(Clone, Debug, Default)]
pub struct Route {
    pub deliveries: Vec<Delivery>,
    pub leaves_system: bool,
}

#[derive(Debug)]
struct Link {
    to: Endpoint,
    side: Side,
    owner: InstanceId,
}

/// A value of one instance.
pub type BoundValue = (InstanceId, AttributeId);

#[derive(Debug)]
pub struct Wiring<'a> {
    model: &'a Model,
    instances: &'a Instances,
    links: FxHashMap<(Endpoint, Side), Vec<Link>>,
    bindings: FxHashMap<BoundValue, Vec<BoundValue>>,
}

impl<'a> Wiring<'a> {
    pub fn new(model: &'a Model, instances: &'a Instances) -> Self {
        let mut wiring =
            Wiring { model, instances, links: FxHashMap::default(), bindings: FxHashMap::default() };
        for owner in instances.ids() {
            for connector in
                instances[owner].block.map(|block| model.connectors_of(block)).unwrap_or_default()
            {
                let ends = &model.connectors[connector].ends;
                let sources = if model.one_way.contains(&connector) { 1 } else { ends.len() };
                for (position, from) in ends.iter().enumerate().take(sources) {
                    for (_, to) in ends.iter().enumerate().filter(|&(other, _)| other != position) {
                        wiring.connect(owner, from, to);
                    }
                }
            }
        }
        wiring
    }

    /// What a connector of `owner` joins: ends with equally many instances one to one, and others each to each.
    pub fn pairs(
        &self,
        owner: InstanceId,
        from: &ConnectorEnd,
        to: &ConnectorEnd,
    ) -> impl Iterator<Item = (Endpoint, Endpoint)> + use<> {
        let (sources, targets) = (self.endpoints(owner, from), self.endpoints(owner, to));
        let one_to_one = sources.len() == targets.len();
        sources.into_iter().enumerate().flat_map(move |(position, source)| {
            let joined = if one_to_one { &targets[position..=position] } else { &targets[..] };
            joined.iter().map(|target| (source.clone(), target.clone())).collect::<Vec<_>>()
        })
    }

    fn connect(&mut self, owner: InstanceId, from: &ConnectorEnd, to: &ConnectorEnd) {
        let side = |end: &Endpoint| if end.instance == owner { Side::Inner } else { Side::Outer };
        for (source, target) in self.pairs(owner, from, to) {
            match (from.path.last(), to.path.last()) {
                (Some(&Feature::Attribute(left)), Some(&Feature::Attribute(right))) => {
                    if source.ports.is_empty() && target.ports.is_empty() {
                        let bound = (target.instance, self.attribute(target.instance, right));
                        let value = (source.instance, self.attribute(source.instance, left));
                        self.bindings.entry(value).or_default().push(bound);
                    }
                }
                (Some(Feature::Attribute(_)), _) | (_, Some(Feature::Attribute(_))) => {}
                _ => {
                    let link = Link { to: target.clone(), side: side(&target), owner };
                    self.links.entry((source.clone(), side(&source))).or_default().push(link);
                }
            }
        }
    }

    fn endpoints(&self, owner: InstanceId, end: &ConnectorEnd) -> Vec<Endpoint> {
        let mut found = if end.path.is_empty() {
            Vec::new()
        } else {
            vec![Endpoint { instance: owner, ports: Vec::new() }]
        };
        for feature in &end.path {
            match *feature {
                Feature::Part(part) => {
                    let inner = found
                        .iter()
                        .flat_map(|outer| self.instances.of_part(self.model, outer.instance, part));
                    found = inner.map(|instance| Endpoint { instance, ports: Vec::new() }).collect();
                }
                Feature::Port(port) => found.iter_mut().for_each(|endpoint| {
                    let top = endpoint.ports.is_empty();
                    endpoint.ports.push(if top { self.port(endpoint.instance, port) } else { port });
                }),
                Feature::Attribute(_) => {}
            }
        }
        found
    }

    /// The port that stands for `port` in this instance, after redefinition.
    fn port(&self, instance: InstanceId, port: PortId) -> PortId {
        let own = self.instances[instance].block.map(|block| self.model.ports_of(block)).unwrap_or_default();
        own.into_iter().find(|&each| self.model.port_aliases(each).contains(&port)).unwrap_or(port)
    }

    fn attribute(&self, instance: InstanceId, attribute: AttributeId) -> AttributeId {
        let own =
            self.instances[instance].block.map(|block| self.model.attributes_of(block)).unwrap_or_default();
        own.into_iter()
            .find(|&each| self.model.attribute_aliases(each).contains(&attribute))
            .unwrap_or(attribute)
    }

    /// The value, then all that binding connectors make equal to it.
    pub fn bound_with(&self, value: BoundValue) -> Vec<BoundValue> {
        closure(value, |each| self.bindings.get(&each).into_iter().flatten().copied())
    }

    pub fn is_connected(&self, instance: InstanceId) -> bool {
        self.links.keys().any(|(endpoint, _)| endpoint.instance == instance)
    }

    /// Every port of the instance, nested ones after the others.
    pub fn ports(&self, instance: InstanceId) -> Vec<Endpoint> {
        let own = self.instances[instance].block.map(|block| self.model.ports_of(block)).unwrap_or_default();
        let mut found: Vec<Endpoint> =
            own.into_iter().map(|port| Endpoint { instance, ports: vec![port] }).collect();
        let mut position = 0;
        while position < found.len() && found.len() < MAX_NESTED_PORTS {
            let outer = found[position].ports.clone();
            let ty = outer.last().and_then(|&port| self.model.ports[port].block);
            for inner in ty.map(|block| self.model.ports_of(block)).unwrap_or_default() {
                if outer.len() < MAX_PORT_DEPTH && !outer.contains(&inner) {
                    found.push(Endpoint { instance, ports: [outer.as_slice(), &[inner]].concat() });
                }
            }
            position += 1;
        }
        found
    }

    /// The instance's port that is, or redefines, `port`.
    pub fn find_port(&self, instance: InstanceId, port: PortId) -> Option<Endpoint> {
        let is_port = |&last: &PortId| self.model.port_aliases(last).contains(&port);
        self.ports(instance).into_iter().find(|endpoint| endpoint.ports.last().is_some_and(is_port))
    }

    /// Where a signal goes that an instance's own behaviour sends on its port: outwards, or to its
    /// own parts if only they are connected.
    pub fn sent_from(&self, port: &Endpoint) -> Route {
        let outwards = self.links_at(port, Side::Outer).next().is_some();
        let inwards = !outwards && self.links_at(port, Side::Inner).next().is_some();
        let mut route = self.follow(port, if inwards { Side::Inner } else { Side::Outer }, Route::default());
        route.leaves_system |= port.instance == self.instances.root;
        route
    }

    /// Where a signal goes that reaches a port from outside.
    pub fn arriving_at(&self, port: &Endpoint) -> Route {
        let mut route = Route::default();
        if self.ends_here(port, Side::Inner) {
            route.deliveries.push(Delivery { to: port.clone(), carrier: None });
        }
        Route { leaves_system: false, ..self.follow(port, Side::Inner, route) }
    }

    fn follow(&self, start: &Endpoint, leaving_by: Side, mut route: Route) -> Route {
        let mut pending = vec![(start.clone(), leaving_by, None)];
        let mut seen = FxHashSet::from_iter([(start.clone(), leaving_by)]);
        while let Some((from, side, carrier)) = pending.pop() {
            for (link, nested) in self.links_at(&from, side) {
                let to = Endpoint { instance: link.to.instance, ports: [&link.to.ports, nested].concat() };
                let across = side == Side::Outer && link.side == Side::Outer;
                let carrier = carrier.or(across.then_some(link.owner));
                let onward = if link.side == Side::Outer { Side::Inner } else { Side::Outer };
                if to.ports.len() > 2 * MAX_PORT_DEPTH || !seen.insert((to.clone(), onward)) {
                    continue;
                }
                let exits = onward == Side::Outer && to.instance == self.instances.root;
                route.leaves_system |= exits;
                if if exits { self.is_behavior(&to) } else { self.ends_here(&to, onward) } {
                    route.deliveries.push(Delivery { to: to.clone(), carrier });
                }
                if !to.ports.is_empty() {
                    pending.push((to, onward, carrier));
                }
            }
        }
        route
    }

    fn ends_here(&self, port: &Endpoint, onward: Side) -> bool {
        port.ports.is_empty() || self.is_behavior(port) || self.links_at(port, onward).next().is_none()
    }

    fn is_behavior(&self, port: &Endpoint) -> bool {
        port.ports.iter().any(|&each| self.model.ports[each].is_behavior)
    }

    /// A connector on an outer port also joins the ports nested in it, which are given with each link.
    fn links_at<'s>(
        &'s self,
        at: &'s Endpoint,
        side: Side,
    ) -> impl Iterator<Item = (&'s Link, &'s [PortId])> {
        (1..=at.ports.len()).flat_map(move |length| {
            let outer = Endpoint { instance: at.instance, ports: at.ports[..length].to_vec() };
            self.links.get(&(outer, side)).into_iter().flatten().map(move |link| (link, &at.ports[length..]))
        })
    }
}
