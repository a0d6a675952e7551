//! The lessons of `static/examples/lessons`.

use serde::Deserialize;
use web_sys::File;

use crate::work::{Question, Work};
use crate::{browser, verifier};

const FOLDER: &str = "examples/lessons";

#[derive(Clone, PartialEq, Deserialize)]
pub struct Lesson {
    pub id: String,
    pub title: String,
    pub story: String,
    pub task: String,
    pub hints: Vec<String>,
    pub solution: String,
    model: String,
    properties: Vec<String>,
    /// The property or the built-in check that must come to hold.
    pub goal: String,
}

pub async fn all() -> Result<Vec<Lesson>, String> {
    browser::read_json(&browser::asset(&format!("{FOLDER}/lessons.json")).await?).await
}

pub async fn open(id: &str) -> Result<(Vec<File>, Work), String> {
    let lesson = all().await?.into_iter().find(|lesson| lesson.id == id);
    let lesson = lesson.ok_or_else(|| format!("there is no lesson called {id}"))?;
    let typed = lesson.properties.into_iter().map(Question::property);
    let questions = typed.chain([Question::Own]).collect();
    let files = verifier::fetch(&[format!("{FOLDER}/{}", lesson.model)]).await?;
    Ok((files, Work { questions, lesson: Some(lesson.id), ..Work::default() }))
}
