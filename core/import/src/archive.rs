//! Finds the models in a zip archive: `.mdzip` of both layouts, `.mdkzip`, or a zipped folder.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::format::{self, Format, HEAD_BYTES};
use crate::{Cause, MAX_BYTES};

const CAMEO_ENTRIES: [&str; 2] =
    ["com.nomagic.magicdraw.uml_model.model", "com.nomagic.magicdraw.uml_model.shared_model"];
const MODEL_EXTENSIONS: [&str; 10] =
    ["sysml", "mdxml", "xml", "xmi", "uml", "mdkmodel", "json", "ndjson", "gsm", "gpm"];

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Hands over one model at a time, none of them an archive. Cameo's entries take the archive's name.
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
        each(if CAMEO_ENTRIES.contains(&entry_name.as_str()) { name } else { &entry_name }, unpacked)?;
    }
    Ok(())
}

pub fn holds_model(name: &str, bytes: &[u8]) -> bool {
    open(bytes).is_ok() || matches!(format::extension(name).as_str(), "mdzip" | "mdkzip")
}

/// The archive, with the index and name of each model in it.
fn open(bytes: &[u8]) -> Result<(Archive<'_>, Vec<(usize, String)>), Cause> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut models = Vec::new();
    let mut refusal = Cause::Foreign("a zip archive of other files".to_owned());
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(damaged)?;
        let name = entry.name().map_err(damaged)?.into_owned();
        let is_cameo = CAMEO_ENTRIES.contains(&format::base_name(&name));
        if !is_cameo && !MODEL_EXTENSIONS.contains(&format::extension(&name).as_str()) {
            continue;
        }
        let mut head = Vec::new();
        entry.take(HEAD_BYTES as u64).read_to_end(&mut head).map_err(damaged)?;
        match format::detect(&name, &head) {
            Ok(Format::Zip) => {}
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
