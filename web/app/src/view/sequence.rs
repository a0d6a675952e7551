//! The sequence diagram and the controls that step through it. Only what is in view is drawn.

use std::rc::Rc;

use gloo::events::EventListener;
use statewalk_report::Trace;
use statewalk_report::diagram::{Band, Scene};
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use crate::browser;

/// The drawing is renewed each time that the view has scrolled this far, and reaches twice as far beyond it.
const STRIDE: f32 = 400.0;
/// A wide diagram shrinks to fit, but no further than stays readable.
const SMALLEST_SCALE: f32 = 0.8;

/// Compared by identity: a trace can be huge, and never changes.
#[derive(Clone)]
pub struct SharedTrace(pub Rc<Trace>);

impl PartialEq for SharedTrace {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub trace: SharedTrace,
    pub step: usize,
    pub onstep: Callback<usize>,
}

#[component]
pub fn Sequence(props: &Props) -> Html {
    let (trace, step) = (props.trace.0.clone(), props.step);
    let last = trace.steps.len().saturating_sub(1);
    let folded = use_state(|| true);
    let scene = use_memo((props.trace.clone(), *folded), |(trace, folded)| Scene::new(&trace.0, *folded));
    let (viewport, sheet) = (use_node_ref(), use_node_ref());
    let strides = use_state_eq(|| 0);
    let room = use_width(viewport.clone());
    let scale = ((room - 2.0) / scene.width).clamp(SMALLEST_SCALE, 1.0);

    use_effect_with((props.trace.clone(), step, *folded, scale), {
        let (viewport, scene, strides) = (viewport.clone(), scene.clone(), strides.clone());
        move |(trace, step, _, scale)| {
            if let Some(viewport) = viewport.cast::<Element>() {
                reveal(&viewport, &scene, &trace.0, *step, *scale);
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
    let onkeydown = {
        let onstep = props.onstep.clone();
        move |event: KeyboardEvent| {
            let target = match event.key().as_str() {
                _ if event.alt_key() || event.ctrl_key() || event.meta_key() => return,
                "ArrowUp" | "ArrowLeft" => step.saturating_sub(1),
                "ArrowDown" | "ArrowRight" => last.min(step + 1),
                "Home" => 0,
                "End" => last,
                _ => return,
            };
            event.prevent_default();
            onstep.emit(target);
        }
    };
    let go = |label: &'static str, sign: &'static str, target: usize| {
        let onclick = props.onstep.reform(move |_| target);
        let is_here = (target == step).to_string();
        html! { <button aria-label={label} title={label} aria-disabled={is_here} {onclick}>{ sign }</button> }
    };
    let slide =
        |event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize;
    let toggle = {
        let folded = folded.clone();
        move |_| folded.set(!*folded)
    };
    let save = {
        let (scene, trace) = (scene.clone(), trace.clone());
        move |_| browser::save("sequence.svg", &scene.document(&trace))
    };
    html! {
        <>
            <div
                id="diagram" ref={viewport} tabindex="0" role="group"
                aria-label="Sequence diagram. The arrow keys, Home and End choose a step." {onscroll} {onkeydown}
            >
                <div class="lifelines">{ svg(scene.width, scene.head_height, scale, &scene.head()) }</div>
                <div class="sheet" ref={sheet} {onclick}>
                    { svg(scene.width, scene.height, scale, &scene.body(&trace, window, Some(step))) }
                </div>
            </div>
            <div class="stepper">
                { go("First step", "⇤", 0) }
                { go("Previous step", "←", step.saturating_sub(1)) }
                { go("Next step", "→", last.min(step + 1)) }
                { go("Last step", "⇥", last) }
                <input
                    type="range" aria-label="Step" min="0" max={last.to_string()} value={step.to_string()}
                    oninput={props.onstep.reform(slide)}
                />
                <output id="position">{ format!("step {step} of {last}") }</output>
                <label class="tick">
                    <input type="checkbox" checked={*folded} onchange={toggle}/>{ "Fold" }
                </label>
                <button onclick={save}>{ "Save SVG" }</button>
            </div>
        </>
    }
}

/// The scene has escaped every name in `content`.
fn svg(width: f32, height: f32, scale: f32, content: &str) -> Html {
    let size =
        format!("width=\"{}\" height=\"{}\" viewBox=\"0 0 {width} {height}\"", width * scale, height * scale);
    Html::from_html_unchecked(
        format!("<svg class=\"sequence\" aria-hidden=\"true\" {size}>{content}</svg>").into(),
    )
}

fn strides_scrolled(viewport: &Element) -> i32 {
    viewport.scroll_top() / STRIDE as i32
}

/// Scrolls no further than it takes to show the step, and with the last step the conclusion.
fn reveal(viewport: &Element, scene: &Scene, trace: &Trace, step: usize, scale: f32) {
    let Some(band) = scene.band_of(step) else { return };
    let nearest = |scrolled: i32, room: f32, start: f32, end: f32| {
        (scrolled as f32).max(end * scale - room).min(start * scale).round() as i32
    };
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

#[hook]
fn use_width(element: NodeRef) -> f32 {
    let width = use_state_eq(|| f32::INFINITY);
    use_effect_with(element, {
        let width = width.setter();
        move |element| {
            let element = element.clone();
            let measure = move || {
                element.cast::<Element>().into_iter().for_each(|e| width.set(e.client_width() as f32))
            };
            measure();
            let listener = EventListener::new(&gloo::utils::window(), "resize", move |_| measure());
            || drop(listener)
        }
    });
    *width
}
