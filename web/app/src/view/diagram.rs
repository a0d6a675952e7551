//! The state machines, activities and parts, lit by the chosen step and marked with what was found.

use std::rc::Rc;

use statewalk_drawing::{Placement, View, views};
use statewalk_report::{Highlight, Highlights, Outline, TraceEvent};
use wasm_bindgen::closure::Closure;
use yew::prelude::*;

use super::Link;
use super::controls::{choice, menu, tick};
use crate::app::Message;
use crate::drawing::{Canvas, Drawn};
use crate::lookup;
use crate::session::Session;
use crate::shared::Shared;

const LEGEND: [(Highlight, &str); 6] = [
    (Highlight::Active, "active"),
    (Highlight::Fired, "just fired"),
    (Highlight::Unreachable, "unreachable"),
    (Highlight::Dead, "never fires"),
    (Highlight::Error, "error"),
    (Highlight::Warning, "warning"),
];

pub fn panel(session: &Session, link: &Link) -> Html {
    let Some(outline) = &session.outline else {
        return html! { <p class="placeholder">{ if session.is_busy() { "Drawing." } else { "There is nothing to draw." } }</p> };
    };
    let shown = session.shown.as_ref().and_then(|shown| Some((&shown.trace.as_ref()?.steps, shown.step)));
    let events = shown.map_or(&[][..], |(steps, step)| &steps[step].events);
    let mover = events.iter().rev().find(|event| matches!(event, TraceEvent::Enter { .. })).or(events.last());
    // The innermost state that the step entered, or else what it fired, or else any active state.
    let mut stirred = Vec::new();
    if let Some((steps, step)) = shown {
        let active = steps[step].active.iter().rev();
        let is_new = |key: &&String| step > 0 && !steps[step - 1].active.contains(key);
        let fired = events.iter().filter_map(|event| match event {
            TraceEvent::Transition { key, .. } => Some(key),
            _ => None,
        });
        stirred.extend(active.clone().filter(is_new).chain(fired).cloned());
        if step == 0 || step + 1 == steps.len() {
            stirred.extend(active.cloned());
        }
    }
    html! {
        <Diagram
            outline={outline.clone()} chosen={session.focus.diagram} mover={mover.map(TraceEvent::part)}
            highlights={session.highlights()} {stirred} selected={session.focus.key.clone()}
            is_building={session.builder.is_some()} send={link.callback(std::convert::identity)}
        />
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    outline: Shared<Outline>,
    chosen: Option<View>,
    /// A lifeline.
    mover: Option<usize>,
    highlights: Highlights,
    /// Keys, of which the first that is drawn is brought into view.
    stirred: Vec<String>,
    selected: Option<String>,
    is_building: bool,
    send: Callback<Message>,
}

#[component]
fn Diagram(props: &Props) -> Html {
    let (outline, send) = (&props.outline, &props.send);
    let listed = use_memo(outline.clone(), |outline| views(outline));
    let usual = lookup::machines(outline, props.mover);
    let wanted = match props.chosen {
        Some(view) => vec![view],
        None if usual.is_empty() => listed.iter().take(1).map(|listed| listed.view).collect(),
        None => usual.clone(),
    };
    let (element, canvas) = (use_node_ref(), use_mut_ref(|| None::<Canvas>));
    let drawn = use_state(|| None::<Result<Rc<Drawn>, String>>);
    let placement = use_state_eq(Placement::default);
    let open = send.reform(|view| Message::look(move |session| session.focus.diagram = view));

    // The canvas outlives a rendering, so it finds the present handler here.
    let on_pick = use_mut_ref(Callback::<(String, bool)>::noop);
    let picture = drawn.as_ref().and_then(|drawn| drawn.as_ref().ok()).cloned();
    *on_pick.borrow_mut() = Callback::from({
        let (send, open, picture) = (send.clone(), open.clone(), picture.clone());
        move |(key, is_double): (String, bool)| match picture
            .as_ref()
            .and_then(|picture| picture.opens.get(&key))
        {
            Some(view) if is_double => open.emit(Some(*view)),
            _ if is_double => {}
            _ => send.emit(Message::look(|session| session.pick(key))),
        }
    });
    use_effect_with((), {
        let (element, canvas) = (element.clone(), canvas.clone());
        move |()| {
            let listener = Closure::new(move |key, is_double| {
                let handler = on_pick.borrow().clone();
                handler.emit((key, is_double));
            });
            let made = Canvas::new(&element.cast().expect("it has been rendered"), &listener);
            canvas.replace(Some(made.clone()));
            move || {
                made.close();
                drop(listener);
            }
        }
    });
    let canvas = move || canvas.borrow().clone().expect("the first effect makes it");
    use_effect_with((outline.clone(), wanted, *placement), {
        let (canvas, drawn) = (canvas.clone(), drawn.setter());
        move |asked| {
            let (canvas, (outline, wanted, placement)) = (canvas(), asked.clone());
            yew::platform::spawn_local(async move {
                if let Some(outcome) = canvas.draw(&outline, &wanted, placement).await.transpose() {
                    drawn.set(Some(outcome.map(Rc::new)));
                }
            });
        }
    });
    use_effect_with((props.highlights.clone(), props.selected.clone()), {
        let canvas = canvas.clone();
        move |(highlights, selected)| canvas().highlight(highlights, selected.as_deref())
    });
    use_effect_with(props.stirred.clone(), {
        let canvas = canvas.clone();
        move |keys| canvas().reveal(keys.clone())
    });
    use_effect_with(props.selected.clone(), {
        let canvas = canvas.clone();
        move |key| key.iter().for_each(|key| canvas().reveal(vec![key.clone()]))
    });

    let mut offered: Vec<(Option<View>, &str)> =
        listed.iter().map(|each| (Some(each.view), each.title.as_str())).collect();
    if !usual.is_empty() {
        offered.insert(0, (None, "State machines"));
    }
    if props.chosen.is_some() && offered.iter().all(|(view, _)| *view != props.chosen) {
        offered.push((props.chosen, "Inside a state"));
    }
    let position = offered.iter().position(|(view, _)| *view == props.chosen).unwrap_or(0);
    let targets: Vec<Option<View>> = offered.iter().map(|(view, _)| *view).collect();
    let tool = |label: &'static str, sign: &'static str, act: fn(&Canvas)| {
        let canvas = canvas.clone();
        html! { <button aria-label={label} title={label} onclick={move |_| act(&canvas())}>{ sign }</button> }
    };
    let save = |label: &'static str, as_png: bool| {
        let (canvas, send) = (canvas.clone(), send.clone());
        let onclick = move |_| {
            let (canvas, send) = (canvas(), send.clone());
            yew::platform::spawn_local(async move {
                Message::unless_failed(canvas.save(as_png).await)
                    .into_iter()
                    .for_each(|alert| send.emit(alert));
            });
        };
        html! { <button disabled={picture.is_none()} {onclick}>{ label }</button> }
    };
    let is_saved = *placement == Placement::Saved;
    let place =
        Callback::from(move |on| placement.set(if on { Placement::Saved } else { Placement::Automatic }));
    let has_saved = !is_saved || picture.as_ref().is_some_and(|picture| picture.is_saved);
    html! {
        <>
            <div class="tools">
                { choice("Diagram", offered.iter().map(|(_, title)| *title), position, open.reform(move |at: usize| targets[at])) }
                if has_saved { { tick("As saved", is_saved, place) } }
                { tool("Zoom out", "−", |canvas| canvas.zoom(0.8)) }
                { tool("Zoom in", "+", |canvas| canvas.zoom(1.25)) }
                { tool("Fit the diagram", "Fit", Canvas::fit) }
                { menu("Save", html! { <>{ save("Diagram as SVG", false) }{ save("Diagram as PNG", true) }</> }) }
            </div>
            <div class="content">
                <div
                    id="canvas" ref={element} tabindex="0" role="group"
                    aria-label="Diagram of the model. The arrow keys move it, plus and minus zoom, and 0 fits it. The tree lists its states."
                />
                if drawn.is_none() {
                    <p class="placeholder over">{ "Drawing." }</p>
                } else if let Some(Err(cause)) = &*drawn {
                    <p class="placeholder over" role="alert">{ cause }</p>
                }
                { footer(props, picture.as_deref(), &open) }
            </div>
        </>
    }
}

/// The selected element and what can be done with it, or else what the colours mean.
fn footer(props: &Props, picture: Option<&Drawn>, open: &Callback<Option<View>>) -> Html {
    let swatches = |is_used: &dyn Fn(Highlight) -> bool| {
        let used = LEGEND.iter().filter(|(highlight, _)| is_used(*highlight));
        html! { for (highlight, meaning) in used { <span class={classes!("swatch", highlight.class())}>{ *meaning }</span> } }
    };
    let selected =
        props.selected.as_ref().and_then(|key| props.outline.elements().find(|element| element.key == *key));
    let Some(element) = selected else {
        let is_used = |highlight| props.highlights.0.values().any(|held| held.contains(&highlight));
        return html! { <div class="footer">{ swatches(&is_used) }</div> };
    };
    let path =
        lookup::paths(&props.outline).find(|(other, _)| other.key == element.key).map(|(_, path)| path);
    let inside = picture.and_then(|picture| picture.opens.get(&element.key)).copied();
    let key = element.key.clone();
    let build = props.send.reform(move |_| {
        let key = key.clone();
        Message::look(|session| {
            session.builder.get_or_insert_default();
            session.pick(key);
        })
    });
    html! {
        <div class="footer" id="selection">
            <p title={element.qualified_name.clone()}>{ format!("{} ", element.kind) }<b>{ path.unwrap_or(&element.name) }</b></p>
            { swatches(&|highlight| props.highlights.of(&element.key).contains(&highlight)) }
            if path.is_some() && !props.is_building { <button onclick={build}>{ "Use in a property" }</button> }
            if inside.is_some() { <button onclick={open.reform(move |_| inside)}>{ "Open" }</button> }
            <button
                class="plain remove" aria-label="Clear the selection"
                onclick={props.send.reform(|_| Message::look(|session| session.focus.key = None))}
            >{ "×" }</button>
        </div>
    }
}
