//! Reading and writing the user's files. Every error names its path.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use statewalk_report::{Acceptance, AcceptanceFile};
use statewalk_verifier::{File, is_model};
use walkdir::{DirEntry, WalkDir};

use crate::Refused;

/// A file that is named must be a model. Of a folder, the models are taken and hidden entries passed over.
pub fn gather(paths: &[PathBuf]) -> Result<Vec<File>, Refused> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for path in paths {
        let found = if path.is_dir() { models_in(path)? } else { vec![(path.clone(), model_file(path)?)] };
        for (path, file) in found {
            // A pipe has no canonical path.
            if seen.insert(path.canonicalize().unwrap_or(path)) {
                files.push(file);
            }
        }
    }
    Ok(files)
}

/// The folder's own files and subfolders, in order, without hidden ones or `aside`.
pub fn entries(folder: &Path, aside: Option<&Path>) -> Result<Vec<PathBuf>, Refused> {
    let aside = aside.and_then(|aside| aside.canonicalize().ok());
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(cannot("read", folder))? {
        let entry = entry.map_err(cannot("read", folder))?;
        let is_aside = aside.is_some() && entry.path().canonicalize().ok() == aside;
        paths.extend((!is_hidden(&entry.file_name()) && !is_aside).then(|| entry.path()));
    }
    paths.sort();
    if paths.is_empty() { Err(format!("{} holds no model", folder.display()).into()) } else { Ok(paths) }
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

fn models_in(folder: &Path) -> Result<Vec<(PathBuf, File)>, Refused> {
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !is_hidden(entry.file_name());
    let mut models = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let path = entry?.into_path();
        if path.is_file() {
            let file = model_file(&path)?;
            models.extend(is_model(&file).then_some((path, file)));
        }
    }
    if models.is_empty() {
        return Err(format!("{} holds no model", folder.display()).into());
    }
    Ok(models)
}

fn model_file(path: &Path) -> Result<File, Refused> {
    Ok(File { name: path.display().to_string(), bytes: fs::read(path).map_err(cannot("read", path))? })
}

/// `-` is standard input.
pub fn read_text(path: &Path) -> Result<String, Refused> {
    let mut bytes = Vec::new();
    let read = if path == Path::new("-") {
        io::copy(&mut io::stdin(), &mut bytes).map(|_| bytes)
    } else {
        fs::read(path)
    };
    Ok(encoding_rs::UTF_8.decode(&read.map_err(cannot("read", path))?).0.into_owned())
}

pub fn read_properties(path: &Path) -> Result<Vec<String>, Refused> {
    let is_property = |line: &&str| !line.is_empty() && !line.starts_with('#') && !line.starts_with("//");
    let properties: Vec<String> =
        read_text(path)?.lines().map(str::trim).filter(is_property).map(str::to_owned).collect();
    if properties.is_empty() {
        Err(format!("{} holds no property", path.display()).into())
    } else {
        Ok(properties)
    }
}

pub fn read_accepted(path: &Path) -> Result<Vec<Acceptance>, Refused> {
    let file = serde_json::from_str::<AcceptanceFile>(&read_text(path)?).map_err(|error| error.to_string());
    let accepted = file.and_then(AcceptanceFile::into_accepted);
    Ok(accepted.map_err(|cause| format!("{} is not a file of accepted findings: {cause}", path.display()))?)
}

pub fn write(path: &Path, text: &str) -> Result<(), Refused> {
    Ok(fs::write(path, text).map_err(cannot("write", path))?)
}

fn cannot(verb: &str, path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("cannot {verb} {}: {error}", path.display())
}

pub fn read_trace(path: &Path) -> Result<statewalk_report::Trace, Refused> {
    Ok(serde_json::from_str(&read_text(path)?)
        .map_err(|error| format!("{} is not a saved trace: {error}", path.display()))?)
}

pub fn write_tests(folder: &Path, tests: &[statewalk_report::GeneratedTest]) -> Result<(), Refused> {
    std::fs::create_dir_all(folder).map_err(|error| format!("cannot make {}: {error}", folder.display()))?;
    for (number, test) in (1..).zip(tests) {
        let trace = statewalk_report::Trace {
            conclusion: test.covers.iter().map(|each| format!("covers {each}")).collect(),
            ..test.trace.clone()
        };
        write(&folder.join(format!("test-{number:03}.json")), &serde_json::to_string_pretty(&trace)?)?;
    }
    Ok(())
}
