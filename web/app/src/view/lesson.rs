//! The open lesson: its task, hints and solution, and whether its goal has been reached.

use statewalk_report::Verdict;
use yew::prelude::*;

use super::Link;
use crate::app::Message;
use crate::lesson::{self, Lesson};
use crate::session::Session;

#[hook]
pub fn use_lessons() -> Vec<Lesson> {
    let lessons = use_state(Vec::new);
    use_effect_with((), {
        let lessons = lessons.setter();
        |()| yew::platform::spawn_local(async move { lessons.set(lesson::all().await.unwrap_or_default()) })
    });
    (*lessons).clone()
}

pub fn panel(session: &Session, link: &Link) -> Html {
    let Some(id) = session.lesson.clone() else { return Html::default() };
    let holding = session.results().filter(|result| result.verdict == Verdict::Holds);
    let holding: Vec<String> =
        holding.map(|result| result.check.as_ref().unwrap_or(&result.name).clone()).collect();
    let onedit = link.callback(|_| Message::look(|session| session.focus.view = Some(super::TEXT)));
    html! { <Course {id} {holding} {onedit}/> }
}

#[derive(Properties, PartialEq)]
struct Props {
    id: String,
    /// The names of the properties and built-in checks that hold.
    holding: Vec<String>,
    onedit: Callback<MouseEvent>,
}

#[component]
fn Course(props: &Props) -> Html {
    let lessons = use_lessons();
    let Some(position) = lessons.iter().position(|lesson| lesson.id == props.id) else {
        return Html::default();
    };
    let lesson = &lessons[position];
    html! {
        <section id="lesson" aria-labelledby="lesson-title">
            <h2 id="lesson-title">{ format!("Lesson {} of {}", position + 1, lessons.len()) }</h2>
            <h3>{ &lesson.title }</h3>
            <p>{ &lesson.story }</p>
            <p><b>{ &lesson.task }</b></p>
            <button onclick={&props.onedit}>{ "Edit the text" }</button>
            for (number, hint) in (1..).zip(&lesson.hints) {
                <details><summary>{ format!("Hint {number}") }</summary><p>{ hint }</p></details>
            }
            <details><summary>{ "Solution" }</summary><p>{ &lesson.solution }</p></details>
            <div role="status">
                if props.holding.contains(&lesson.goal) {
                    <p class="solved">
                        { "Solved: the goal now holds on every run. " }
                        if let Some(next) = lessons.get(position + 1) {
                            <a href={format!("?lesson={}", next.id)}>{ format!("Next: {}", next.title) }</a>
                        }
                    </p>
                }
            </div>
        </section>
    }
}
