mod corpus;
mod forms;
mod gamma;
mod memory;
mod mms;
mod sequence;
mod sheets;
mod sysml2;
mod uml;

use statewalk_import::{Cause, File, import};
use statewalk_model::*;

const SPACECRAFT: &str = include_str!("../../../../static/examples/spacecraft.json");

fn file(name: &str, bytes: impl Into<Vec<u8>>) -> File {
    File { name: name.to_owned(), bytes: bytes.into() }
}

fn refusal(name: &str, bytes: impl Into<Vec<u8>>) -> Cause {
    let error = import(vec![file(name, bytes)]).expect_err("the file is refused");
    assert!(error.to_string().starts_with(name), "{error}");
    error.cause
}

/// XMI with this in its model, and these stereotype applications after it.
fn xmi(contents: &str, stereotypes: &str) -> String {
    format!(
        "<?xml version='1.0' encoding='UTF-8'?>\n\
         <xmi:XMI xmlns:xmi='http://www.omg.org/spec/XMI/20131001' xmlns:uml='http://www.omg.org/spec/UML/20131001'>\n\
         <uml:Model xmi:id='model' name='Model'>{contents}</uml:Model>{stereotypes}</xmi:XMI>"
    )
}

/// Reads XMI, and checks that the same project as MMS JSON gives the same model.
fn read_uml(contents: &str, stereotypes: &str) -> Model {
    let text = xmi(contents, stereotypes);
    let model = import(vec![file("model.xml", text.as_str())]).unwrap();
    mms::assert_same_as_json(&[text], &model, "the model");
    model
}

fn block<'a>(model: &'a Model, name: &str) -> &'a Block {
    model.blocks.values().find(|block| model.name(block.element) == name).expect(name)
}

fn rules(model: &Model) -> Vec<&str> {
    model.diagnostics.iter().map(|diagnostic| diagnostic.rule).collect()
}

fn properties(model: &Model) -> Vec<&str> {
    model.requirements.iter().map(|requirement| requirement.property.text.as_str()).collect()
}

fn guard_text(guard: &Option<Guard>) -> &str {
    match guard {
        None => "",
        Some(Guard::Else) => "else",
        Some(Guard::Condition(condition)) => &condition.text,
    }
}
