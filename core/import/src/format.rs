//! Tells a file's format from its first bytes, and turns its bytes into text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::Event;

use crate::cosim::Kind;
use crate::{Cause, Position, sysml2};

/// How much of a file decides its format.
pub const HEAD_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Zip,
    Cosim(Kind),
    Gamma,
    UmlXmi,
    MmsJson,
    SysmlText,
}

/// The name only improves the message for a file that is refused, as half-written SysML text is.
pub fn detect(name: &str, bytes: &[u8]) -> Result<Format, Cause> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Ok(Format::Zip);
    }
    let (whole_head, ..) = decode_as_declared(&bytes[..bytes.len().min(HEAD_BYTES)]);
    let head = whole_head.trim_start();
    let foreign = |what: &str| Err(Cause::Foreign(what.to_owned()));
    match head.chars().next() {
        None => Err(Cause::Empty),
        Some('<') => detect_xml(&whole_head),
        Some('{' | '[') if ["\"elements\"", "\"ownerId\""].iter().any(|key| head.contains(key)) => {
            Ok(Format::MmsJson)
        }
        Some('{')
            if head.contains("\"fmus\"") || head.contains("\"connections\"") && head.contains("\"{") =>
        {
            Ok(Format::Cosim(Kind::MultiModel))
        }
        Some('{' | '[') if bytes.len() < HEAD_BYTES && !head.trim_end().ends_with(['}', ']']) => {
            Err(Cause::Truncated(Position::at(&whole_head, whole_head.len())))
        }
        Some('{' | '[') => foreign("JSON without a list of \"elements\""),
        _ if matches!(extension(name).as_str(), "gcd" | "gpd" | "ggen" | "get") => Err(Cause::GammaText),
        _ if head.starts_with("version https://git-lfs") => foreign("a Git LFS pointer (run `git lfs pull`)"),
        _ if head.starts_with("%PDF") => foreign("a PDF document"),
        _ if !head.contains('\0') && (extension(name) == "sysml" || sysml2::is_sysml(head)) => {
            Ok(Format::SysmlText)
        }
        _ if head.contains(['\0', char::REPLACEMENT_CHARACTER]) => foreign("a binary file"),
        _ => foreign("plain text"),
    }
}

fn detect_xml(head: &str) -> Result<Format, Cause> {
    statewalk_optional::begin();
    let mut reader = Reader::from_str(head);
    let root = loop {
        match reader.read_event() {
            Ok(Event::Start(root) | Event::Empty(root)) => break root,
            Ok(Event::Eof) | Err(_) => return Err(Cause::Truncated(Position::at(head, head.len()))),
            Ok(_) => {}
        }
    };
    let namespaces = root.attributes_raw();
    let is_uml = ["/spec/UML/", "eclipse.org/uml2/"].iter().any(|uri| namespaces.contains(uri));
    match root.local_name().into_inner() {
        "XMI" | "Package" | "PropertyPackage" if namespaces.contains("mit.bme.hu/gamma/") => {
            Ok(Format::Gamma)
        }
        "XMI" | "Model" | "Package" | "Profile" if is_uml => Ok(Format::UmlXmi),
        "fmiModelDescription" | "SystemStructureDescription" => Ok(Format::Cosim(Kind::Description)),
        "graphml" => Ok(Format::Cosim(Kind::GraphMl)),
        "packet" => Err(Cause::Mtip),
        "html" => Err(Cause::Foreign("a web page".to_owned())),
        _ => Err(Cause::Foreign(format!("XML with the root element <{}>", root.name().into_inner()))),
    }
}

pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Cause> {
    match decode_as_declared(bytes) {
        (text, _, false) => Ok(text),
        (_, encoding, true) => Err(Cause::Encoding(encoding.name())),
    }
}

/// JSON declares nothing, so the light worker reads it without the tables of other encodings.
fn decode_as_declared(bytes: &[u8]) -> (Cow<'_, str>, &'static Encoding, bool) {
    if let (Some(b'{' | b'['), Ok(json)) = (bytes.first(), str::from_utf8(bytes)) {
        return (json.into(), UTF_8, false);
    }
    statewalk_optional::begin();
    declared_encoding(bytes).decode(bytes)
}

/// A byte order mark overrides this in [`Encoding::decode`].
fn declared_encoding(bytes: &[u8]) -> &'static Encoding {
    let declared = match Reader::from_reader(&bytes[..bytes.len().min(200)]).read_event() {
        Ok(Event::Decl(declaration)) => {
            declaration.encoding().and_then(|label| Encoding::for_label(label.ok()?.as_bytes()))
        }
        _ => None,
    };
    declared.map_or(UTF_8, Encoding::output_encoding)
}

/// The last part of a path or address.
pub fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// In lower case.
pub fn extension(path: &str) -> String {
    base_name(path).rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default()
}
