//! What components need of the elements that they have made.

use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, ResizeObserver};
use yew::prelude::*;

/// Infinite until it has been measured.
#[hook]
pub fn use_width(element: NodeRef) -> f32 {
    let width = use_state_eq(|| f32::INFINITY);
    use_effect_with(element, {
        let width = width.setter();
        move |element| {
            let element: Element = element.cast().expect("it has been rendered");
            let measured = element.clone();
            let measure = Closure::<dyn Fn()>::new(move || {
                // A hidden element has no width to fit.
                if measured.client_width() > 0 {
                    width.set(measured.client_width() as f32);
                }
            });
            let observer =
                ResizeObserver::new(measure.as_ref().unchecked_ref()).expect("it takes any function");
            observer.observe(&element);
            move || {
                observer.disconnect();
                drop(measure);
            }
        }
    });
    *width
}

#[hook]
pub fn use_style(element: NodeRef, property: &'static str, value: String) {
    use_effect_with(value, move |value| {
        element.cast::<HtmlElement>().inspect(|element| drop(element.style().set_property(property, value)));
    });
}

/// The scroll position nearest to `scrolled` that shows all of `start..end`, or else its start.
pub fn nearest(scrolled: i32, room: f32, start: f32, end: f32) -> i32 {
    (scrolled as f32).max(end - room).min(start).round() as i32
}

/// Scrolls a list, which is its items' offset parent, no further than it takes to show the item with this id.
pub fn scroll_to(list: &NodeRef, id: &str) {
    let item = gloo::utils::document().get_element_by_id(id).map(JsCast::unchecked_into::<HtmlElement>);
    if let (Some(list), Some(item)) = (list.cast::<Element>(), item) {
        let (top, height) = (item.offset_top() as f32, item.offset_height() as f32);
        list.set_scroll_top(nearest(list.scroll_top(), list.client_height() as f32, top, top + height));
    }
}
