//! Real files, where a copy of them lies beside the checkout.

use std::io::Read;
use std::path::{Path, PathBuf};

use statewalk_import::{Cause, File, import, is_model};
use statewalk_model::*;

use crate::{block, mms, properties, rules};

fn corpus(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus").join(folder);
    if !path.exists() {
        eprintln!("skipped: there is no corpus at {}", path.display());
    }
    path.exists().then_some(path)
}

fn files_in(path: &Path) -> Vec<File> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_in(&entry.unwrap().path())).collect(),
        Err(_) => vec![crate::file(path.to_str().unwrap(), std::fs::read(path).unwrap())],
    }
}

fn load(folder: &Path, paths: &[&str]) -> Model {
    import(paths.iter().flat_map(|path| files_in(&folder.join(path))).collect()).unwrap()
}

fn states(model: &Model) -> usize {
    model.vertices.values().filter(|vertex| matches!(vertex.kind, VertexKind::State(_))).count()
}

#[test]
fn the_gamma_models_have_the_papers_sizes_and_properties() {
    let Some(folder) = corpus("gamma") else { return };
    let goal = "reachable spacecraft.Transmitting && spacecraft.battery < 80 && station.Receiving && station.packets >= 20";
    for stem in ["spacecraft/Spacecraft", "spacecraft/SpacecraftFixed", "spacecraft/2021/Spacecraft"] {
        let model = load(&folder, &[&format!("{stem}.gpm"), &format!("{stem}.gsm")]);
        assert_eq!((states(&model), model.transitions.len()), (11, 23));
        assert_eq!((properties(&model), rules(&model)), (vec![goal], vec![]));
        assert!(model.timers.values().all(|timer| timer.state.is_some()));
    }
    let model = load(&folder, &["tmt/TMT.gsm", "tmt/TMT2.gpm"]);
    assert_eq!((states(&model), model.transitions.len(), model.regions.len()), (61, 91, 16));
    assert!(properties(&model)[0].ends_with(".M3_Alignment_3") && rules(&model).is_empty());

    // Two folders hold a Spacecraft.gsm, and each property file finds its own.
    assert_eq!(load(&folder, &["spacecraft"]).targets.len(), 3);
}

#[test]
fn every_sysml_model_loads_with_the_counts_of_its_notes() {
    let Some(folder) = corpus("sysml1") else { return };
    let notes = std::fs::read_to_string(folder.join("SOURCES.md")).unwrap();
    let mut checked = 0;
    for row in notes.lines() {
        let (Some(path), Some((_, counts))) = (row.split('`').nth(1), row.split_once("Machines ")) else {
            continue;
        };
        let mut numbers = counts.split(|each: char| !each.is_numeric()).filter_map(|each| each.parse().ok());
        let model = load(&folder, &[path]);
        assert_eq!(
            [Some(model.machines.len()), Some(states(&model))],
            [numbers.next(), numbers.next()],
            "{path}"
        );
        checked += 1;
    }
    assert_eq!(checked, files_in(&folder).into_iter().filter(is_model).count());
    assert_eq!(import(files_in(&folder.join("tmt/TMT_mtip.zip"))).unwrap_err().cause, Cause::Mtip);
}

#[test]
fn xmi_and_mms_json_give_the_same_model() {
    let Some(folder) = corpus("sysml1") else { return };
    for file in files_in(&folder).into_iter().filter(is_model) {
        let mut documents = Vec::new();
        match zip::ZipArchive::new(std::io::Cursor::new(&file.bytes)) {
            Ok(mut archive) => (0..archive.len()).for_each(|index| {
                let mut entry = archive.by_index(index).unwrap();
                if ["uml_model.model", "uml_model.shared_model", ".mdxml"]
                    .iter()
                    .any(|end| entry.name().unwrap().ends_with(end))
                {
                    documents.push(String::new());
                    entry.read_to_string(documents.last_mut().unwrap()).unwrap();
                }
            }),
            Err(_) => documents.push(String::from_utf8(file.bytes.clone()).unwrap()),
        }
        mms::assert_same_as_json(&documents, &import(vec![file.clone()]).unwrap(), &file.name);
    }
}

#[test]
fn the_cookbook_keeps_its_timing_deferral_and_target() {
    let Some(folder) = corpus("sysml1/cookbook") else { return };
    let model = load(&folder, &["SimulatingBehaviorSimpleSC.mdzip"]);
    assert_eq!(model.name(model.blocks[model.targets[0]].element), "Mission");
    assert_eq!((model.time_unit_micros, rules(&model)), (Some(1_000_000), vec![]));
    let bounds = model
        .nodes
        .values()
        .filter_map(|node| node.duration.as_ref())
        .flat_map(|each| [&each.min, &each.max]);
    assert_eq!(bounds.flatten().filter(|bound| bound.parsed.is_ok()).count(), 6);

    let all = load(
        &folder,
        &["SimulatingBehaviorSimpleSC.mdzip", "SystemStartupAnalysis.mdzip", "OpenSE-Library.mdzip"],
    );
    let (mut deferred, mut activities) = (0, 0);
    for vertex in all.vertices.values() {
        if let VertexKind::State(state) = &vertex.kind {
            deferred += state.deferred.len();
            activities += usize::from(state.do_activity.is_some());
        }
    }
    assert_eq!((all.transitions.len(), deferred, activities), (97, 215, 37));
}

#[test]
fn the_rovers_machines_form_one_system() {
    let Some(folder) = corpus("sysml1/sca/rover") else { return };
    for name in ["Rover.xml", "Rover-fixed.xml"] {
        let model = load(&folder, &[name]);
        let parts = block(&model, "Data").parts.iter().map(|&part| model.name(model.parts[part].element));
        assert_eq!(parts.collect::<Vec<_>>(), ["Rover", "Arm"]);
    }
    // One is a copy of the other, with the same ids.
    let both = load(&folder, &[""]);
    assert_eq!((states(&both), rules(&both)), (16, vec![]));
}
