//! The positions that Cameo saves.

use std::io::{Cursor, Write};

use statewalk_import::{File, import};

use crate::xmi;

const MACHINE: &str = "<packagedElement xmi:type='uml:StateMachine' xmi:id='m'><region xmi:type='uml:Region' xmi:id='r'>
    <subvertex xmi:type='uml:State' xmi:id='a' name='A'/><transition xmi:type='uml:Transition' xmi:id='t' name='T' source='a' target='a'/>
    </region></packagedElement>";

pub fn symbol(class: &str, id: &str, geometry: &str, inside: &str) -> String {
    format!(
        "<mdElement elementClass='{class}'><elementID xmi:idref='{id}'/><geometry>{geometry}</geometry>{inside}</mdElement>"
    )
}

fn diagram(geometry: &str) -> String {
    let label = format!("<mdOwnedViews>{}</mdOwnedViews>", symbol("TextBox", "", "1, 2, 3, 4", ""));
    let inside = symbol("TransitionToSelf", "t", "5, 6; 7, 8; ", &label)
        + &symbol("State", "missing", "1, 1, 1, 1", "");
    format!("<mdOwnedViews>{}</mdOwnedViews>", symbol("State", "a", geometry, &inside))
}

fn positions(name: &str, bytes: Vec<u8>) -> Vec<String> {
    let model = import(vec![File { name: name.to_owned(), bytes }]).unwrap();
    let symbols = model.sheets.iter().flatten();
    symbols.map(|each| format!("{} {:?} {:?}", model.name(each.element), each.geometry, each.label)).collect()
}

fn archive(diagram: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("BINARY-1", diagram), ("com.nomagic.magicdraw.uml_model.model", &xmi(MACHINE, ""))]
    {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn xml_and_archives_give_the_same_positions() {
    let expected = ["T [5, 6, 7, 8] Some([1, 2, 3, 4])", "A [10, 20, 90, 40] None"];
    let diagram = diagram("10, 20, 90, 40");
    let xml = xmi(MACHINE, &format!("<xmi:Extension><filePart>{diagram}</filePart></xmi:Extension>"));
    assert_eq!(positions("m.xml", xml.into_bytes()), expected);
    assert_eq!(positions("m.mdzip", archive(&diagram)), expected);
}

#[test]
fn a_damaged_diagram_costs_only_its_positions() {
    assert_eq!(positions("m.mdzip", archive(&diagram("1, 2, 3, 99999999999"))).len(), 1);
    assert!(positions("m.mdzip", archive(&diagram("</broken>"))).is_empty());
}
