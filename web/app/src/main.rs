//! The page. It links no engine: checks run in workers, behind `web/api/verifier.js`.

mod app;
mod browser;
mod builder;
mod drawing;
mod lesson;
mod lookup;
mod session;
mod shared;
mod shown;
mod verifier;
mod view;
mod work;

fn main() {
    console_error_panic_hook::set_once();
    verifier::warm_up();
    let root = gloo::utils::document().get_element_by_id("statewalk").expect("index.html has the root");
    root.set_inner_html("");
    yew::Renderer::<app::App>::with_root(root).render();
}
