//! The timing diagram. Only what is in view is drawn.

use statewalk_report::timing::{Axis, Timing};
use web_sys::Element;
use yew::prelude::*;

use super::controls::{svg, tick};
use super::hooks::{nearest, use_width};
use super::run::TraceProps;

/// The drawing is renewed each time that the view has scrolled this far.
const STRIDE: f32 = 400.0;
/// What a step gets at least, before any zoom.
const STEP_WIDTH: f32 = 3.0;
/// Browsers lay out nothing much wider.
const LONGEST: f32 = 4e6;
const SHORTEST: f32 = 160.0;

#[component]
pub fn Lanes(props: &TraceProps) -> Html {
    let (viewport, sheet) = (use_node_ref(), use_node_ref());
    let (axis, zoom, strides) = (use_state(|| Axis::Steps), use_state(|| 1.0f32), use_state_eq(|| 0));
    let room = Some(use_width(viewport.clone())).filter(|room| room.is_finite()).unwrap_or(SHORTEST);
    let beside = use_memo(props.trace.clone(), |trace| {
        let sample = Timing::new(trace, Axis::Steps, SHORTEST);
        sample.head_width + sample.width - SHORTEST
    });
    let shortest = (room - *beside - 1.0).max(SHORTEST);
    let usual = shortest.max(props.trace.steps.len() as f32 * STEP_WIDTH);
    let length = (usual * *zoom).clamp(shortest, LONGEST);
    let asked = (props.trace.clone(), *axis, length);
    let timing = use_memo(asked.clone(), |(trace, axis, length)| Timing::new(trace, *axis, *length));
    let scrolled = |viewport: &Element| viewport.scroll_left() / STRIDE as i32;

    use_effect_with((asked, props.step), {
        let (viewport, timing, strides) = (viewport.clone(), timing.clone(), strides.clone());
        move |(_, step)| {
            if let (Some(viewport), Some(x)) = (viewport.cast::<Element>(), timing.x_of(*step)) {
                let room = viewport.client_width() as f32 - timing.head_width;
                viewport.set_scroll_left(nearest(viewport.scroll_left(), room, x.start - 40.0, x.end + 40.0));
                strides.set(scrolled(&viewport));
            }
        }
    });

    let left = (*strides - 1) as f32 * STRIDE;
    let body = timing.body(left..left + room + 3.0 * STRIDE, Some(props.step));
    let onscroll = move |event: Event| strides.set(scrolled(&event.target_unchecked_into()));
    let onclick = {
        let (timing, sheet) = (timing.clone(), sheet.clone());
        props.onstep.reform(move |event: MouseEvent| {
            let left = sheet.cast::<Element>().map_or(0.0, |sheet| sheet.get_bounding_client_rect().left());
            timing.step_at((f64::from(event.client_x()) - left) as f32)
        })
    };
    let zoom_by = |label: &'static str, sign: &'static str, factor: f32| {
        let zoom = zoom.setter();
        let onclick = move |_| zoom.set(length * factor / usual);
        html! { <button aria-label={label} title={label} {onclick}>{ sign }</button> }
    };
    let is_time = *axis == Axis::Time;
    html! {
        <>
            <div class="tools">
                { tick("By time", is_time, Callback::from(move |on| axis.set(if on { Axis::Time } else { Axis::Steps }))) }
                { zoom_by("Shorten the axis", "−", 0.5) }
                { zoom_by("Stretch the axis", "+", 2.0) }
            </div>
            <div
                id="timing" class="content" ref={viewport} tabindex="0" role="group" {onscroll} onkeydown={props.onkeydown()}
                aria-label="Timing diagram. The arrow keys, Home and End choose a step."
            >
                <div class="lanes">
                    <div class="names">{ svg("timing", timing.head_width, timing.height, 1.0, &timing.head()) }</div>
                    <div ref={sheet} {onclick}>{ svg("timing", timing.width, timing.height, 1.0, &body) }</div>
                </div>
            </div>
        </>
    }
}
