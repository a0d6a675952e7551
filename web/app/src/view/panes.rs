//! The model above the run, with a divider that can be moved.

use web_sys::Element;
use yew::prelude::*;

/// Of the room, in percent.
const USUAL_SHARE: f64 = 50.0;
const KEY_STEP: f64 = 10.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub upper: Option<Html>,
    pub lower: Option<Html>,
}

#[component]
pub fn Panes(props: &Props) -> Html {
    let (frame, chosen) = (use_node_ref(), use_state_eq(|| USUAL_SHARE));
    let share = *chosen;
    let set = Callback::from(move |share: f64| chosen.set(share.clamp(0.0, 100.0).round()));
    let grab = |event: PointerEvent| {
        event.prevent_default();
        drop(event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id()));
    };
    let drag = {
        let (frame, set) = (frame.clone(), set.clone());
        move |event: PointerEvent| {
            let is_held = event.target_unchecked_into::<Element>().has_pointer_capture(event.pointer_id());
            if let Some(frame) = frame.cast::<Element>().filter(|_| is_held) {
                let frame = frame.get_bounding_client_rect();
                // On a wide screen the panes stand side by side.
                let divider: Element = event.target_unchecked_into();
                set.emit(
                    100.0
                        * match divider.client_height() > divider.client_width() {
                            true => (f64::from(event.client_x()) - frame.left()) / frame.width(),
                            false => (f64::from(event.client_y()) - frame.top()) / frame.height(),
                        },
                );
            }
        }
    };
    let onkeydown = {
        let set = set.clone();
        move |event: KeyboardEvent| match event.key().as_str() {
            "ArrowUp" | "ArrowLeft" => set.emit(share - KEY_STEP),
            "ArrowDown" | "ArrowRight" => set.emit(share + KEY_STEP),
            "Home" => set.emit(0.0),
            "End" => set.emit(100.0),
            _ => {}
        }
    };
    let is_split = props.upper.is_some() && props.lower.is_some();
    // Through the object model, which a Content-Security-Policy allows where it forbids the attribute.
    super::hooks::use_style(frame.clone(), "--share", if is_split { share } else { 50.0 }.to_string());
    let pane = |class: &'static str, content: &Option<Html>, label: &'static str, whole: f64| {
        let Some(content) = content else { return Html::default() };
        let is_whole = share == whole;
        let onclick = set.reform(move |_| if is_whole { USUAL_SHARE } else { whole });
        html! {
            <div class={classes!("pane", class)} hidden={is_split && share == 100.0 - whole}>
                { content.clone() }
                if is_split {
                    <button class="enlarge" aria-label={label} title={label} aria-pressed={is_whole.to_string()} {onclick}>
                        { "⤢" }
                    </button>
                }
            </div>
        }
    };
    html! {
        <div class="panes" ref={frame}>
            { pane("upper", &props.upper, "Enlarge the model", 100.0) }
            if is_split {
                <div
                    class="divide" role="separator" tabindex="0" aria-label="Size of the model's pane"
                    aria-valuenow={share.to_string()} onpointerdown={grab} onpointermove={drag} {onkeydown}
                />
            }
            { pane("lower", &props.lower, "Enlarge the run", 0.0) }
        </div>
    }
}
