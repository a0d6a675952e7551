//! A model in several files: which belong together, what they import, and what they define twice.

use rustc_hash::{FxHashMap, FxHashSet};
use statewalk_model::closure;

use super::Declarations;
use crate::cosim::builder::DEFINED_TWICE;
use crate::store::{Item, Store};
use crate::uml::Reader;
use crate::uml::metaclass::{is_block, is_package, kind_of};

type Documents = FxHashSet<usize>;

const IMPORTED: [&str; 2] = ["importedPackage", "importedElement"];

/// The documents of each model. Systems in files that do not lead to one another are separate models.
/// A file of components, or one that uses a model's files, goes with every model if no system leads to it.
pub fn groups(store: &Store, systems: &[Item], components: &[Item]) -> Vec<Documents> {
    let count = store.documents().len();
    let mut uses = vec![Documents::default(); count];
    for item in store.items().take_while(|_| count > 1) {
        for feature in IMPORTED.into_iter().chain(["type", "general", "role"]) {
            uses[item.document()].extend(item.list(feature).map(Item::document));
        }
        // MMS may spread one package over several files.
        item.owner().map(|owner| uses[owner.document()].insert(item.document()));
    }
    let reach = |document| Documents::from_iter(closure(document, |each: usize| uses[each].iter().copied()));
    let [with_system, with_component] =
        [systems, components].map(|items| items.iter().map(|each| each.document()).collect::<Documents>());
    let mut groups: Vec<Documents> = Vec::new();
    for home in (0..count).filter(|each| with_system.contains(each)) {
        if !groups.iter().any(|group| group.contains(&home)) {
            let reached = reach(home);
            groups.retain(|group| !group.is_subset(&reached));
            groups.push(reached);
        }
    }
    let claimed: Documents = groups.iter().flatten().copied().collect();
    let is_loose = |document: &usize| {
        !claimed.contains(document)
            && (with_component.contains(document) || !uses[*document].is_disjoint(&claimed))
    };
    let loose: Documents = (0..count).filter(is_loose).flat_map(reach).collect();
    groups.resize(groups.len().max(1), Documents::default());
    groups.iter_mut().for_each(|group| group.extend(&loose));
    groups
}

impl<'a> Reader<'a, '_> {
    pub(super) fn read_files(&mut self, declared: &mut Declarations<'a>, items: &[Item<'a>]) {
        let mut by_id = FxHashMap::default();
        let mut by_name = FxHashMap::default();
        let mut twice = FxHashSet::default();
        for &item in items {
            for link in IMPORTED.into_iter().flat_map(|feature| item.links(feature)) {
                self.read_import(declared, item, link);
            }
            let kind = kind_of(item);
            let is_definition =
                is_block(kind) || matches!(kind, "DataType" | "PrimitiveType" | "Enumeration");
            if !is_definition
                || item.name().is_empty()
                || item.ancestry().any(|each| each.kind() == "Profile")
            {
                continue;
            }
            let element = self.element(item);
            let namesake = *by_name.entry(self.model.qualified_name(element)).or_insert(item);
            let first = if item.id().is_empty() { item } else { *by_id.entry(item.id()).or_insert(item) };
            // Files that number their ids from one share ids by chance.
            let first = if first != item && first.name() == item.name() { first } else { namesake };
            if first != item && twice.insert(first) {
                let [one, other] = [first, item].map(|each| crate::format::base_name(each.file()));
                let place = if one == other { one.to_owned() } else { format!("{one} and {other}") };
                self.note(
                    declared,
                    DEFINED_TWICE,
                    item,
                    format!("{} is defined twice, in {place}.", item.name()),
                );
            }
        }
    }

    /// Between files, it is the files' outermost packages that import.
    fn read_import(
        &mut self,
        declared: &mut Declarations<'a>,
        import: Item<'a>,
        link: crate::store::Link<'a>,
    ) {
        let Some(importer) = import.owner() else { return };
        match link {
            Ok(imported) => {
                let is_across = imported.document() != importer.document();
                let ends = [importer, imported].map(|end| {
                    let mut packages = end.ancestry().filter(|each| is_package(each.kind()));
                    let own = packages.next().unwrap_or(end);
                    let outer = packages.filter(|each| is_across && each.document() == end.document()).last();
                    self.element(outer.unwrap_or(own))
                });
                declared.design.imports.extend((ends[0] != ends[1]).then_some((ends[0], ends[1])));
            }
            // A tool's own libraries are never among the files.
            Err(reference) if reference.contains("://") || reference.contains("UML_Standard_Profile") => {}
            Err(reference) => self.note_unresolved(declared, importer, "import", reference),
        }
    }
}
