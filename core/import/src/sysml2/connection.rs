//! Flows, bindings, connections and interfaces.

use rustc_hash::FxHashMap;
use statewalk_model::*;

use super::tree::{DeclId, Detail, Kind, Link, LinkForm, Path, Role};
use super::{Read, Reader};

/// A connector's end, and the item of its port that the text goes on to name.
type End = (Vec<Feature>, Option<DeclId>);

/// The first link between two ports, and the items that their flows name. `None` is every item.
type Carried = (DeclId, Option<Vec<SignalId>>);

impl<'a> Reader<'a> {
    /// The connectors of a block.
    pub(super) fn connections(&mut self, owner: DeclId) {
        let Some(&block) = self.made.blocks.get(&owner) else { return };
        let mut carried: FxHashMap<Vec<Vec<Feature>>, Carried> = FxHashMap::default();
        for &id in &self.decl(owner).members {
            let read = match (&self.decl(id).detail, &self.decl(id).value) {
                (Detail::Link(link), _) => self.link(id, link).map(|ends| (link.form, ends)),
                (_, Some(value)) if self.made.ports.contains_key(&id) => {
                    Err(self.unsupported(id, value.span, "a port's value (write it as `bind`)"))
                }
                _ => continue,
            };
            let (form, ends) = match read {
                Ok(read) => read,
                Err(reason) => {
                    self.spoil(owner, reason);
                    continue;
                }
            };
            let item =
                ends[0].1.and_then(|item| self.item_definition(item)).map(|item| self.made.signals[&item]);
            let paths: Vec<Vec<Feature>> = ends.into_iter().map(|(path, _)| path).collect();
            let is_new = !carried.contains_key(&paths);
            let (_, items) = carried.entry(paths.clone()).or_insert((id, Some(Vec::new())));
            *items = items.take().zip(item).map(|(items, item)| [items, vec![item]].concat());
            if is_new || item.is_none() {
                let is_binding = matches!(paths[0].last(), Some(Feature::Attribute(_)));
                let ends = paths.into_iter().map(|path| ConnectorEnd { path }).collect();
                let element = self.element(id);
                let connector = self.model.connectors.alloc(Connector { element, ends, is_binding });
                self.model.blocks[block].connectors.push(connector);
                self.model.one_way.extend((form == LinkForm::Flow).then_some(connector));
            }
        }
        for (paths, (id, items)) in carried {
            let (Some(items), Some(&Feature::Port(port))) = (items, paths[0].last()) else { continue };
            let against = if paths[0].len() == 1 { Direction::Out } else { Direction::In };
            let is_covered =
                |signal| self.model.signal_lineage(signal).iter().any(|each| items.contains(each));
            if self
                .model
                .flows_of(port)
                .into_iter()
                .any(|(signal, way)| way != against && !is_covered(signal))
            {
                let reason =
                    self.unsupported(id, self.decl(id).span, "a flow of only some of a port's items");
                self.spoil(owner, reason);
            }
        }
    }

    fn link(&mut self, id: DeclId, link: &'a Link) -> Read<Vec<End>> {
        let decl = self.decl(id);
        let declared = decl.members.iter().map(|&each| self.decl(each)).filter(|each| each.role == Role::End);
        let declared = declared.filter_map(|end| end.referenced.as_ref().or(end.value.as_ref()?.path()));
        let paths: Vec<&Path> = link.ends.iter().chain(declared).collect();
        let ends: Vec<Read<End>> = paths.into_iter().map(|path| self.end(id, path)).collect();
        let mut ends: Vec<End> = ends.into_iter().collect::<Read<_>>()?;
        let is_value = |(path, _): &End| matches!(path.last(), Some(Feature::Attribute(_)));
        let values = ends.iter().filter(|end| is_value(end)).count();
        let problem = match link.form {
            _ if ends.len() < 2 => "a connection without two ends",
            _ if !decl.redefines.is_empty() || !self.heritage(id).redefined.is_empty() => {
                "a redefined connection"
            }
            LinkForm::Bind if values == ends.len() => "",
            _ if values > 0 => "a flow of a plain value (write it as `bind`)",
            LinkForm::Connect | LinkForm::Bind if ends.iter().any(|(_, item)| item.is_some()) => {
                "a connection of one item (write it as `flow`)"
            }
            _ => "",
        };
        if !problem.is_empty() {
            return Err(self.unsupported(id, decl.span, problem));
        }
        if let Some(item) = &link.item {
            ends[0].1 = ends[0].1.or(self.resolve(self.owner(id), item)?.pop());
        }
        Ok(ends)
    }

    fn end(&mut self, id: DeclId, path: &Path) -> Read<End> {
        let owner = self.owner(id);
        let chain = self.resolve(owner, path)?;
        let is_own = self.lineage(owner).contains(&self.owner(chain[0]));
        let mut end: End = (Vec::new(), None);
        for link in chain {
            let made = &self.made;
            let part = made.parts.get(&link).filter(|&&part| self.model.parts[part].composite);
            let feature = (part.map(|&part| Feature::Part(part)))
                .or(made.ports.get(&link).map(|&port| Feature::Port(port)))
                .or(made.attributes.get(&link).map(|&attribute| Feature::Attribute(attribute)));
            let on_port = matches!(end.0.last(), Some(Feature::Port(_))) && end.1.is_none();
            match feature {
                Some(feature) if is_own && end.1.is_none() => end.0.push(feature),
                None if on_port && self.kind(link) != Kind::Port && self.item_definition(link).is_some() => {
                    end.1 = Some(link)
                }
                _ => {
                    return Err(self.unsupported(
                        id,
                        path.span(),
                        "an end that is not a port, part or attribute inside this part",
                    ));
                }
            }
        }
        Ok(end)
    }
}
