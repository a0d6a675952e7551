//! Reports, exports, and the table for a class.

use statewalk_drawing::FileDigest;
use statewalk_sketch::mms;

use crate::{folder_with, run, write};

const LAMP: &str = "signal Go\nblock Lamp { machine { initial -> Off; state Off, On, Lost; Off -> On on Go; Lost -> Off } }\nrun Lamp";

#[test]
fn a_check_writes_its_documents() {
    let folder = folder_with(LAMP);
    let read = |name: &str| std::fs::read_to_string(folder.path().join(name)).unwrap();
    run(&folder, &["check", "model.json", "--report", "r.html", "--junit", "j.xml"]).exits(1);
    let report = read("r.html");
    assert!(report.contains(&FileDigest::of("", read("model.json").as_bytes()).sha256));
    assert_eq!(report.matches("class=\"unreachable ").count(), 1);
    assert_eq!(report.matches("class=\"dead ").count(), 1);
    assert!(read("j.xml").contains("<failure message=\"Lost is unreachable"));
    for (name, start) in
        [("t.puml", "@startuml"), ("t.timing.svg", "class=\"timing\""), ("t.xmi", "model.json#")]
    {
        run(&folder, &["check", "model.json", "-p", "never On", "--diagram", name]).exits(1);
        assert!(read(name).contains(start), "{name}");
    }
}

#[test]
fn a_broken_model_is_a_row_of_the_class_table() {
    let folder = folder_with(LAMP);
    write(&folder, "=broken.json", "{\"elements\": [");
    write(&folder, "renamed.json", mms(&LAMP.replace("Lost", "Gone")));
    write(&folder, "properties.txt", "\u{feff}# Week 1\r\nreachable On\r\n\r\nreachable Lost\r\n");
    let each = |more: &[&str]| {
        run(&folder, &[&["check", "--each", ".", "--properties", "properties.txt"], more].concat()).exits(1)
    };
    each(&[])
        .says("2: reachable Lost")
        .says("model.json    holds    violated")
        .says("renamed.json: in the property");
    each(&["--csv"])
        .says("\"'=broken.json\",\"refused\",\"refused\",0,")
        .says("\"renamed.json\",\"holds\",\"refused\",1,");
    let table: serde_json::Value = serde_json::from_str(&each(&["--json"]).out).unwrap();
    assert_eq!(table["models"].as_array().unwrap().len(), 3);
    assert_eq!(table["models"][1]["results"][1]["verdict"], "violated");
    run(&folder, &["check", "model.json", "--each", "."]).exits(2);
    run(&folder, &["check"]).exits(2);
}
