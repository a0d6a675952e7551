//! Reads the files that modelling tools save into one [`Model`].
//!
//! `format` tells what a file is. XMI and JSON are streamed into a compact `store`, which a
//! module for each language then reads once.

mod archive;
mod cosim;
mod error;
mod format;
mod gamma;
mod record;
mod render;
mod sheets;
mod store;
mod sysml2;
mod uml;

use statewalk_model::Model;

pub use error::*;
use format::Format;
use store::{Records, Store};

#[derive(Clone, Debug)]
pub struct File {
    /// May include folders. Other files refer to this one by its last part.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Reads files that may refer to each other. Each file's bytes are freed as soon as it is read.
pub fn import(files: Vec<File>) -> Result<Model, ImportError> {
    if files.is_empty() {
        return Err(Cause::NoFiles.of("no files"));
    }
    let mut inputs = Inputs::default();
    for File { name, bytes } in files {
        inputs.add(&name, bytes).map_err(|cause| cause.of(&name))?;
    }
    let mut model = Model::default();
    if inputs.has_other_formats {
        statewalk_optional::begin();
        gamma::read(&Store::new(inputs.gamma.finish())?, &mut model)?;
    }
    uml::read(&Store::new(inputs.uml.finish())?, &mut model)?;
    if inputs.has_other_formats {
        statewalk_optional::begin();
        inputs.sheets.add_to(&mut model);
        sysml2::read(&inputs.texts, &mut model)?;
        inputs.cosim.read(&mut model)?;
    }
    Ok(model)
}

/// Whether the file starts like a model. A damaged model counts, so that importing it says what is wrong.
pub fn is_model(file: &File) -> bool {
    match format::detect(&file.name, &file.bytes) {
        Ok(Format::Zip) => archive::holds_model(&file.name, &file.bytes),
        other => other.is_ok(),
    }
}

#[derive(Default)]
struct Inputs {
    gamma: Records,
    uml: Records,
    texts: Vec<sysml2::Text>,
    sheets: sheets::Sheets,
    cosim: cosim::Inputs,
    bytes_read: usize,
    open_archives: usize,
    /// Besides MMS JSON, which is all that the light worker reads.
    has_other_formats: bool,
}

impl Inputs {
    fn add(&mut self, name: &str, bytes: Vec<u8>) -> Result<(), Cause> {
        let format = format::detect(name, &bytes)?;
        if format != Format::MmsJson {
            statewalk_optional::begin();
            self.has_other_formats = true;
        }
        self.bytes_read += bytes.len();
        if self.bytes_read > MAX_BYTES {
            return Err(Cause::TooLarge);
        }
        if format == Format::Zip {
            if self.open_archives == MAX_ARCHIVE_NESTING {
                return Err(Cause::TooDeep { what: "archives", limit: MAX_ARCHIVE_NESTING });
            }
            self.open_archives += 1;
            archive::diagrams(&bytes, |diagram| self.sheets.read(diagram));
            archive::unpack(name, &bytes, |name, bytes| self.add(name, bytes))?;
            self.open_archives -= 1;
            return Ok(());
        }
        let text = format::decode(&bytes)?;
        if let Format::Cosim(kind) = format {
            return self.cosim.add(kind, name, &text);
        }
        if format == Format::SysmlText {
            self.texts.push(sysml2::Text { name: name.to_owned(), text: text.into_owned() });
            return Ok(());
        }
        let records = if format == Format::Gamma { &mut self.gamma } else { &mut self.uml };
        records.begin_document(name);
        if format == Format::MmsJson {
            store::json::read(&text, records)
        } else {
            store::xmi::read(&text, records, &mut self.sheets)
        }
    }
}
