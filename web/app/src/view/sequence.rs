//! The sequence diagram. Only what is in view is drawn.

use statewalk_report::Trace;
use statewalk_report::diagram::{Band, Scene};
use web_sys::Element;
use yew::prelude::*;

use super::controls::{svg, tick};
use super::hooks::{nearest, use_width};
use super::run::TraceProps;

/// The drawing is renewed each time that the view has scrolled this far, and reaches twice as far beyond it.
const STRIDE: f32 = 400.0;
/// A wide diagram shrinks to fit, but no further than stays readable.
const SMALLEST_SCALE: f32 = 0.8;

#[component]
pub fn Sequence(props: &TraceProps) -> Html {
    let (trace, step) = (props.trace.clone(), props.step);
    let folded = use_state(|| true);
    let scene = use_memo((props.trace.clone(), *folded), |(trace, folded)| Scene::new(trace, *folded));
    let (viewport, sheet) = (use_node_ref(), use_node_ref());
    let strides = use_state_eq(|| 0);
    let room = use_width(viewport.clone());
    let scale = ((room - 2.0) / scene.width).clamp(SMALLEST_SCALE, 1.0);

    use_effect_with((props.trace.clone(), step, *folded, scale), {
        let (viewport, scene, strides) = (viewport.clone(), scene.clone(), strides.clone());
        move |(trace, step, _, scale)| {
            if let Some(viewport) = viewport.cast::<Element>() {
                reveal(&viewport, &scene, trace, *step, *scale);
                strides.set(strides_scrolled(&viewport));
            }
        }
    });

    let top = (*strides - 2) as f32 * STRIDE;
    let tallest_view = gloo::utils::document_element().client_height() as f32;
    let window = Band { top: top / scale, bottom: (top + tallest_view + 5.0 * STRIDE) / scale };
    let onscroll = move |event: Event| strides.set(strides_scrolled(&event.target_unchecked_into()));
    let onclick = {
        let (scene, sheet, onstep) = (scene.clone(), sheet.clone(), props.onstep.clone());
        move |event: MouseEvent| {
            let top = sheet.cast::<Element>().map_or(0.0, |sheet| sheet.get_bounding_client_rect().top());
            let y = (f64::from(event.client_y()) - top) as f32 / scale;
            scene.step_at(y, Some(step)).into_iter().for_each(|step| onstep.emit(step));
        }
    };
    let is_folded = *folded;
    html! {
        <>
            <div class="tools">{ tick("Fold", is_folded, Callback::from(move |on| folded.set(on))) }</div>
            <div
                id="diagram" class="content" ref={viewport} tabindex="0" role="group" {onscroll} onkeydown={props.onkeydown()}
                aria-label="Sequence diagram. The arrow keys, Home and End choose a step."
            >
                <div class="lifelines">{ svg("sequence", scene.width, scene.head_height, scale, &scene.head()) }</div>
                <div class="sheet" ref={sheet} {onclick}>
                    { svg("sequence", scene.width, scene.height, scale, &scene.body(&trace, window, Some(step))) }
                </div>
            </div>
        </>
    }
}

fn strides_scrolled(viewport: &Element) -> i32 {
    viewport.scroll_top() / STRIDE as i32
}

/// Scrolls no further than it takes to show the step, and with the last step the conclusion.
fn reveal(viewport: &Element, scene: &Scene, trace: &Trace, step: usize, scale: f32) {
    let Some(band) = scene.band_of(step) else { return };
    let nearest =
        |scrolled: i32, room: f32, start: f32, end: f32| nearest(scrolled, room, start * scale, end * scale);
    let bottom = if step + 1 == trace.steps.len() { scene.height } else { band.bottom + 24.0 };
    let room = viewport.client_height() as f32 - scene.head_height * scale;
    viewport.set_scroll_top(nearest(viewport.scroll_top(), room, band.top - 32.0, bottom));
    if let Some(x) = trace.steps[step].events.first().and_then(|event| scene.x_of(event.part())) {
        viewport.set_scroll_left(nearest(
            viewport.scroll_left(),
            viewport.client_width() as f32,
            x - 260.0,
            x + 140.0,
        ));
    }
}
