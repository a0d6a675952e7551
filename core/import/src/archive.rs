//! Finds the models in a zip archive: `.mdzip` of both layouts, `.mdkzip`, or a zipped folder.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::cosim::DESCRIPTION;
use crate::format::{self, Format, HEAD_BYTES};
use crate::sheets::MAX_SHEET_BYTES;
use crate::{Cause, MAX_BYTES};

const CAMEO_ENTRIES: [&str; 2] =
    ["com.nomagic.magicdraw.uml_model.model", "com.nomagic.magicdraw.uml_model.shared_model"];
const MODEL_EXTENSIONS: [&str; 10] =
    ["sysml", "mdxml", "xml", "xmi", "uml", "mdkmodel", "json", "ndjson", "gsm", "gpm"];
/// Archives that count inside another, and the co-simulation files beside them.
const NESTED_EXTENSIONS: [&str; 4] = ["fmu", "ssp", "ssd", "graphml"];

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Hands over one model at a time. Cameo's entries take the archive's name, and those of an FMU or an
/// SSP package go under it as under a folder.
pub fn unpack(
    name: &str,
    bytes: &[u8],
    mut each: impl FnMut(&str, Vec<u8>) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let (mut archive, models) = open(bytes)?;
    for (index, entry_name) in models {
        let entry = archive.by_index(index).map_err(damaged)?;
        let size = entry.size();
        if size > MAX_BYTES as u64 {
            return Err(Cause::TooLarge);
        }
        let mut unpacked = Vec::with_capacity(size as usize + 1);
        entry.take(size + 1).read_to_end(&mut unpacked).map_err(damaged)?;
        if unpacked.len() as u64 != size {
            return Err(damaged(format!("{entry_name} does not have its stated size")));
        }
        let is_package = |each: &str| NESTED_EXTENSIONS.contains(&format::extension(each).as_str());
        let is_inner = entry_name == DESCRIPTION || is_package(name) || is_package(&entry_name);
        let entry_name = if is_inner { format!("{name}/{entry_name}") } else { entry_name };
        each(if CAMEO_ENTRIES.contains(&entry_name.as_str()) { name } else { &entry_name }, unpacked)?;
    }
    Ok(())
}

/// Hands over the text of each of Cameo's diagrams in turn. One that is damaged or too large is passed over.
pub fn diagrams(bytes: &[u8], mut each: impl FnMut(&str)) {
    let Ok(mut archive) = ZipArchive::new(Cursor::new(bytes)) else { return };
    let (mut text, mut bytes_read) = (String::new(), 0);
    for index in 0..archive.len() {
        let Ok(entry) = archive.by_index(index) else { continue };
        let is_stream = entry.name().is_ok_and(|name| format::base_name(&name).starts_with("BINARY-"));
        if is_stream && entry.size() <= MAX_SHEET_BYTES && bytes_read < MAX_BYTES {
            let size = entry.size();
            text.clear();
            text.reserve_exact(size as usize);
            bytes_read += size as usize;
            if entry.take(size).read_to_string(&mut text).is_ok() {
                each(&text);
            }
        }
    }
}

pub fn holds_model(name: &str, bytes: &[u8]) -> bool {
    open(bytes).is_ok() || matches!(format::extension(name).as_str(), "mdzip" | "mdkzip" | "fmu" | "ssp")
}

/// The archive, with the index and name of each model in it.
fn open(bytes: &[u8]) -> Result<(Archive<'_>, Vec<(usize, String)>), Cause> {
    statewalk_optional::begin();
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    // Nothing else of an FMU is unpacked.
    if let Some(index) = archive.index_for_name(DESCRIPTION) {
        let is_packed_with_system =
            |entry: &str| matches!(format::extension(entry).as_str(), "ssd" | "json") && !entry.contains('/');
        if !archive.file_names().flatten().any(|entry| is_packed_with_system(&entry)) {
            return Ok((archive, vec![(index, DESCRIPTION.to_owned())]));
        }
    }
    let mut models = Vec::new();
    let mut refusal = Cause::Foreign("a zip archive of other files".to_owned());
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let name = entry.name().map_err(damaged)?.into_owned();
        let is_cameo = CAMEO_ENTRIES.contains(&format::base_name(&name));
        let is_nested = NESTED_EXTENSIONS.contains(&format::extension(&name).as_str());
        if !is_cameo && !is_nested && !MODEL_EXTENSIONS.contains(&format::extension(&name).as_str()) {
            continue;
        }
        let mut head = Vec::new();
        entry.take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(damaged)?;
        match format::detect(&name, &head) {
            Ok(Format::Zip) if !is_nested => {}
            Ok(_) => models.push((index, name)),
            Err(cause) if is_cameo => return Err(cause),
            Err(Cause::Mtip) => refusal = Cause::Mtip,
            Err(_) => {}
        }
    }
    if models.is_empty() { Err(refusal) } else { Ok((archive, models)) }
}

fn damaged(error: impl ToString) -> Cause {
    Cause::Archive(error.to_string())
}
