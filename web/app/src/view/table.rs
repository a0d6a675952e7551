//! The run as a table, a row for each step. Only the rows in view are made.

use statewalk_report::table::{Column, Table};
use statewalk_report::wording::duration;
use web_sys::Element;
use yew::prelude::*;

use super::controls::tick;
use super::hooks::{nearest, use_style};
use super::run::TraceProps;

/// As in the style sheet.
const ROW_HEIGHT: usize = 26;
/// The rows are renewed each time that the view has scrolled by this many.
const STRIDE: usize = 8;

#[component]
pub fn Steps(props: &TraceProps) -> Html {
    let table = use_memo(props.trace.clone(), |trace| Table::new(trace));
    let (viewport, strides, with_constants) = (use_node_ref(), use_state_eq(|| 0usize), use_state(|| false));
    let scrolled = |viewport: &Element| viewport.scroll_top().max(0) as usize / ROW_HEIGHT / STRIDE;
    let count = props.trace.steps.len();
    let in_view = gloo::utils::document_element().client_height() as usize / ROW_HEIGHT;
    let first = (strides.saturating_sub(1) * STRIDE).min(count);
    let end = (first + in_view + 2 * STRIDE).min(count);
    use_style(viewport.clone(), "--above", format!("{}px", first * ROW_HEIGHT));
    use_style(viewport.clone(), "--whole", format!("{}px", (count + 1) * ROW_HEIGHT));
    use_effect_with((props.trace.clone(), props.step), {
        let (viewport, strides) = (viewport.clone(), strides.clone());
        move |(_, step)| {
            if let Some(viewport) = viewport.cast::<Element>() {
                let (top, room) =
                    ((step * ROW_HEIGHT) as f32, (viewport.client_height() - ROW_HEIGHT as i32) as f32);
                viewport.set_scroll_top(nearest(viewport.scroll_top(), room, top, top + ROW_HEIGHT as f32));
                strides.set(scrolled(&viewport));
            }
        }
    });

    let is_shown = |column: &&Column| {
        *with_constants || column.is_states || column.changes.len() > 1 || column.name.starts_with('(')
    };
    let columns: Vec<&Column> = table.columns.iter().filter(is_shown).collect();
    let row = |step: usize| {
        let row = table.row(&props.trace, step)?;
        let cell = |column: &&Column| {
            let cell = column.at(step);
            let text = cell.value.map(ToString::to_string).unwrap_or_default();
            html! { <td class={classes!(cell.changed.then_some("changed"))} title={text.clone()}><bdi>{ text }</bdi></td> }
        };
        let events = row.events.join("; ");
        Some(html! {
            <tr
                key={step} aria-rowindex={(step + 2).to_string()} aria-current={(step == props.step).to_string()}
                onclick={props.onstep.reform(move |_| step)}
            >
                <th scope="row">{ step }</th>
                <td>{ duration(row.time) }</td>
                { for columns.iter().map(cell) }
                <td class="events" title={events.clone()}>{ events }</td>
            </tr>
        })
    };
    let show_constants = {
        let with_constants = with_constants.setter();
        Callback::from(move |on| with_constants.set(on))
    };
    let onscroll = move |event: Event| strides.set(scrolled(&event.target_unchecked_into()));
    html! {
        <>
            <div class="tools">{ tick("Constants", *with_constants, show_constants) }</div>
            <div
                id="table" class="content" ref={viewport} tabindex="0" role="group" {onscroll} onkeydown={props.onkeydown()}
                aria-label="Table of steps. The arrow keys, Home and End choose a step."
            >
                <div>
                    <table aria-rowcount={(count + 1).to_string()}>
                        <thead>
                            <tr aria-rowindex="1">
                                <th scope="col">{ "step" }</th>
                                <th scope="col">{ "time" }</th>
                                for column in &columns { <th scope="col" title={column.name.clone()}><bdi>{ &column.name }</bdi></th> }
                                <th scope="col">{ "what happens" }</th>
                            </tr>
                        </thead>
                        <tbody>{ for (first..end).filter_map(row) }</tbody>
                    </table>
                </div>
            </div>
        </>
    }
}
