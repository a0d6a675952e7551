//! Co-simulation systems: FMU descriptions, SSP, INTO-CPS multi-models and GraphML port graphs.
//!
//! Of an FMU only the description is read. INTO-SysML is UML, and is read in `uml::into`.

mod assembly;
pub mod builder;
mod fmu;
mod graphml;
mod library;
mod multi_model;
mod ssp;

use rustc_hash::FxHashMap;
use statewalk_model::Model;
use statewalk_model::architecture::Notation;

use crate::store::{self, Records, Store};
use crate::{Cause, ImportError};
use assembly::Assembly;
use library::Library;

/// The entry of an FMU's archive that describes it.
pub const DESCRIPTION: &str = "modelDescription.xml";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An FMU's description, or an SSP system's.
    Description,
    MultiModel,
    GraphMl,
}

#[derive(Default)]
pub struct Inputs {
    descriptions: Records,
    multi_models: Vec<(String, multi_model::MultiModel)>,
    graphs: Vec<(String, graphml::Graph)>,
}

impl Inputs {
    pub fn add(&mut self, kind: Kind, name: &str, text: &str) -> Result<(), Cause> {
        match kind {
            Kind::Description => {
                self.descriptions.begin_document(name);
                store::xmi::read(text, &mut self.descriptions, &mut Default::default())?;
            }
            Kind::MultiModel => self.multi_models.push((name.to_owned(), multi_model::parse(text)?)),
            Kind::GraphMl => self.graphs.push((name.to_owned(), graphml::parse(text)?)),
        }
        Ok(())
    }

    pub fn read(mut self, model: &mut Model) -> Result<(), ImportError> {
        let store = Store::new(self.descriptions.finish())?;
        let library = Library::new(&store)?;
        ssp::read(&library, model)?;
        for (file, multi_model) in &self.multi_models {
            multi_model.read(file, &library, model).map_err(|cause| cause.of(file))?;
        }
        if model.architectures.iter().all(|each| each.notation != Notation::Fmi) {
            for fmu in &library.fmus {
                Assembly::alone(fmu, model).map_err(|cause| cause.of(fmu.root.file()))?;
            }
        }
        for (file, graph) in self.graphs {
            graph.read(&file, model).map_err(|cause| cause.of(&file))?;
        }
        tell_namesakes_apart(model);
        Ok(())
    }
}

/// Systems that share a name are put under the names of their files.
fn tell_namesakes_apart(model: &mut Model) {
    let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (position, architecture) in model.architectures.iter().enumerate() {
        by_name.entry(model.qualified_name(architecture.element)).or_default().push(position);
    }
    for position in by_name.into_values().filter(|same| same.len() > 1).flatten() {
        let architecture = &model.architectures[position];
        let (file, outermost) = (architecture.file.clone(), model.ancestry(architecture.element).last());
        if let Some(outermost) = outermost.filter(|&each| model.elements[each].kind != "file") {
            model.elements[outermost].owner = Some(builder::element(model, &file, "file", None, ""));
        }
    }
}
