//! The descriptions among the files, and which one a system's reference means.
//!
//! Paths in system files are often stale or absolute, so only the file's name has to match.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::DESCRIPTION;
use super::fmu::Fmu;
use crate::ImportError;
use crate::format::extension;
use crate::store::{Item, Store};

#[derive(Default)]
pub struct Library<'a> {
    pub fmus: Vec<Fmu<'a>>,
    /// The root of each SSP system structure description.
    pub structures: Vec<Item<'a>>,
    fmus_by_file: Index,
    /// A description that was taken out of its FMU has lost the file's name, but knows its own.
    fmus_by_identifier: Index,
    structures_by_file: Index,
}

impl<'a> Library<'a> {
    pub fn new(store: &'a Store<'a>) -> Result<Self, ImportError> {
        let mut library = Library::default();
        for root in store.items().filter(|item| !item.is_nested()) {
            let path = levels(root.file());
            if root.role() != "fmiModelDescription" {
                library.structures_by_file.add(path, library.structures.len());
                library.structures.push(root);
                continue;
            }
            let (fmu, position) =
                (Fmu::new(root).map_err(|cause| cause.of(root.file()))?, library.fmus.len());
            if root.file().strip_suffix(DESCRIPTION).is_none_or(|home| !home.ends_with(".fmu/")) {
                for identifier in fmu.identifiers() {
                    library
                        .fmus_by_identifier
                        .add([&path[..], &[identifier.to_lowercase()]].concat(), position);
                }
            }
            library.fmus_by_file.add(path, position);
            library.fmus.push(fmu);
        }
        Ok(library)
    }

    pub fn fmu(&self, reference: &str, from: &str) -> Option<&Fmu<'a>> {
        let found = self.fmus_by_file.find(reference, from);
        Some(&self.fmus[found.or_else(|| self.fmus_by_identifier.find(reference, from))?])
    }

    pub fn structure(&self, reference: &str, from: &str) -> Option<Item<'a>> {
        let is_structure = matches!(extension(address(reference)).as_str(), "ssd" | "ssp");
        Some(self.structures[self.structures_by_file.find(reference, from).filter(|_| is_structure)?])
    }
}

/// Paths by their last level, each with a position.
#[derive(Default)]
struct Index(FxHashMap<String, Vec<(Vec<String>, usize)>>);

impl Index {
    fn add(&mut self, path: Vec<String>, position: usize) {
        self.0.entry(path.last().cloned().unwrap_or_default()).or_default().push((path, position));
    }

    /// Among namesakes, the nearest to the file `from`, and then the likest to the reference.
    fn find(&self, reference: &str, from: &str) -> Option<usize> {
        let (wanted, from) = (levels(address(reference)), levels(from));
        let rank = |path: &[String]| {
            let near = path.iter().zip(&from).take_while(|(one, other)| one == other).count();
            let like = path.iter().rev().zip(wanted.iter().rev()).take_while(|(one, other)| one == other);
            (near, like.count(), Reverse(path.len()))
        };
        self.0.get(wanted.last()?)?.iter().max_by_key(|(path, _)| rank(path)).map(|&(_, position)| position)
    }
}

fn address(reference: &str) -> &str {
    reference.split('#').next().unwrap_or(reference).trim()
}

/// A path's folders and name, in lower case and without extensions. An archive stands for its main entry.
fn levels(path: &str) -> Vec<String> {
    let escaped = percent_encoding::percent_decode_str(path).decode_utf8_lossy().to_lowercase();
    let path = escaped.replace('\\', "/").replace(".ssp/systemstructure.ssd", "");
    let path = path.strip_suffix("/modeldescription.xml").unwrap_or(&path);
    path.split('/').filter(|level| !level.is_empty()).map(|level| stem(level).to_owned()).collect()
}

/// Without an extension that a co-simulation file has. Other dots are part of the name.
pub fn stem(name: &str) -> &str {
    let extensions = [".fmu", ".xml", ".ssd", ".ssp", ".mm.json", ".json", ".graphml"];
    extensions.iter().find_map(|each| name.strip_suffix(each)).unwrap_or(name)
}
