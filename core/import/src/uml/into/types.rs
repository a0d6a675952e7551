//! The types of flow ports and connectors, with their supertypes.

use rustc_hash::FxHashMap;
use statewalk_model::architecture::{ValueType, ValueTypeId};
use statewalk_model::{Arena, Type};

use super::Declarations;
use crate::store::{Item, Link, Store};
use crate::uml::stereotype::name_of;
use crate::uml::{Reader, owned, value};

/// The name that INTO-SysML gives to a primitive type, whichever library it is from.
pub fn primitive<'a>(store: &'a Store<'a>, link: Link<'a>) -> Option<&'static str> {
    let name = name_of(store, link);
    match (name.to_lowercase().as_str(), value::primitive(name)) {
        ("nat" | "natural" | "unlimitednatural", _) => Some("Nat"),
        ("interval", _) => Some("Interval"),
        (_, Some(Type::Boolean)) => Some("Bool"),
        (_, Some(Type::Integer)) => Some("Int"),
        (_, Some(Type::Real)) => Some("Real"),
        (_, Some(Type::Text)) => Some("String"),
        _ => None,
    }
}

#[derive(Default)]
pub struct Types<'a> {
    pub arena: Arena<ValueType>,
    /// A primitive type goes by its name.
    ids: FxHashMap<Link<'a>, ValueTypeId>,
}

impl<'a> Reader<'a, '_> {
    /// The type that `user` refers to, unless it is missing.
    pub(super) fn value_type(
        &mut self,
        declared: &mut Declarations<'a>,
        types: &mut Types<'a>,
        user: Item<'a>,
        link: Link<'a>,
    ) -> Option<ValueTypeId> {
        let mut wanted = None;
        // Each reference, who makes it, and the type that it is a supertype of.
        let mut pending = vec![(link, user, None)];
        while let Some((link, user, subtype)) = pending.pop() {
            let generals = link.map(|item| self.supertypes(item)).unwrap_or_default();
            let key = match (primitive(self.store, link), link) {
                (Some(name), _) if generals.is_empty() => Err(name),
                (_, Err(reference)) => {
                    self.note_unresolved(declared, user, "type", reference);
                    continue;
                }
                _ => link,
            };
            let id = *types.ids.entry(key).or_insert_with(|| {
                let (name, element) =
                    (name_of(self.store, key).to_owned(), key.ok().map(|item| self.element(item)));
                let id = types.arena.alloc(ValueType { name, element, generals: Vec::new() });
                let generals = if key == Err("Nat") { vec![Err("Int")] } else { generals };
                pending.extend(generals.into_iter().map(|general| (general, key.unwrap_or(user), Some(id))));
                id
            });
            match subtype {
                Some(subtype) => types.arena[subtype].generals.push(id),
                None => wanted = Some(id),
            }
        }
        wanted
    }

    fn supertypes(&self, item: Item<'a>) -> Vec<Link<'a>> {
        let mut generals = self.profile_tag(item, ["super", "DType_super"]);
        for general in generals.iter_mut().filter(|general| primitive(self.store, **general).is_none()) {
            // A tag that is text names a type of the same package.
            let name = general.err();
            let sibling = name.and_then(|name| item.owner()?.children().find(|each| each.name() == name));
            *general = sibling.map_or(*general, Ok);
        }
        generals.extend(owned(item, "Generalization").into_iter().filter_map(|each| each.link("general")));
        if generals.is_empty() && self.stereotypes.has(item, "UnitType") {
            generals.push(Err("Real"));
        }
        generals
    }
}
