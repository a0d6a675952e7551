mod cases;
mod corpus;
mod cosim;
mod page;
mod reports;

use statewalk_import::{File, import};
use statewalk_model::{BlockId, Model};

fn load(files: &[(&str, &str)]) -> Model {
    let file = |&(name, text): &(&str, &str)| File { name: name.into(), bytes: text.into() };
    import(files.iter().map(file).collect()).unwrap()
}

fn sketch(text: &str) -> Model {
    load(&[("model.json", &statewalk_sketch::mms(text))])
}

fn block(model: &Model, name: &str) -> BlockId {
    model.blocks.iter().find(|(_, block)| model.name(block.element) == name).unwrap().0
}
