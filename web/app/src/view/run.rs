//! The lower pane: the shown run in one of its views, with its filter, its exports and the stepper.

use std::collections::BTreeSet;

use statewalk_drawing::Format;
use statewalk_report::{Filter, Outline, Trace};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Link;
use super::controls::{menu, tabs, tick};
use super::sequence::Sequence;
use super::table::Steps;
use super::timing::Lanes;
use crate::app::Message;
use crate::session::{Change, Session};
use crate::shared::Shared;
use crate::{browser, drawing};

/// What each view of a run is given.
#[derive(Clone, Properties, PartialEq)]
pub struct TraceProps {
    pub trace: Shared<Trace>,
    pub step: usize,
    pub onstep: Callback<usize>,
}

type TraceView = (&'static str, fn(TraceProps) -> Html);

pub const SEQUENCE: &str = "Sequence";

const VIEWS: [TraceView; 3] = [
    (SEQUENCE, |props| html! { <Sequence ..props/> }),
    ("Timing", |props| html! { <Lanes ..props/> }),
    ("Table", |props| html! { <Steps ..props/> }),
];

/// With whether the SVG is turned into a PNG.
const EXPORTS: [(&str, Format, bool); 8] = [
    ("Sequence as SVG", Format::Svg, false),
    ("Sequence as PNG", Format::Svg, true),
    ("Timing as SVG", Format::TimingSvg, false),
    ("Timing as PNG", Format::TimingSvg, true),
    ("Table as CSV", Format::Csv, false),
    ("PlantUML", Format::PlantUml, false),
    ("Mermaid", Format::Mermaid, false),
    ("UML Interaction as XMI", Format::Xmi, false),
];

impl TraceProps {
    /// The arrow keys, Home and End choose a step.
    pub fn onkeydown(&self) -> Callback<KeyboardEvent> {
        let (step, last, onstep) = (self.step, self.trace.steps.len().saturating_sub(1), self.onstep.clone());
        Callback::from(move |event: KeyboardEvent| {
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
        })
    }
}

pub fn pane(session: &Session, link: &Link) -> Option<Html> {
    let shown = session.shown.as_ref()?;
    let (whole, trace) = (shown.trace.clone()?, shown.viewed.clone()?);
    let props = TraceProps { trace: trace.clone(), step: shown.step, onstep: link.callback(Change::Step) };
    let (name, view) =
        VIEWS.iter().find(|(name, _)| Some(*name) == session.focus.run_view).unwrap_or(&VIEWS[0]);
    let onchoose = link.callback(|name| Message::look(move |session| session.focus.run_view = Some(name)));
    Some(html! {
        <>
            { tabs("Views of the run", VIEWS.iter().map(|(name, _)| *name), name, &onchoose) }
            { view(props.clone()) }
            <div class="tools shared">
                <Filters trace={whole.clone()} filter={session.filter.clone()} onfilter={link.callback(set_filter)}/>
                { exports(whole, &trace, &session.outline, link) }
            </div>
            <div class="stepper">
                { stepper(&props) }
                <button onclick={link.callback(|_| Message::Simulate { from_here: true })}>{ "Simulate from here" }</button>
            </div>
        </>
    })
}

pub fn stepper(props: &TraceProps) -> Html {
    let (step, last) = (props.step, props.trace.steps.len().saturating_sub(1));
    let go = |label: &'static str, sign: &'static str, target: usize| {
        let onclick = props.onstep.reform(move |_| target);
        let is_here = (target == step).to_string();
        html! { <button aria-label={label} title={label} aria-disabled={is_here} {onclick}>{ sign }</button> }
    };
    let slide =
        |event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize;
    html! {
        <>
            { go("First step", "⇤", 0) }
            { go("Previous step", "←", step.saturating_sub(1)) }
            { go("Next step", "→", last.min(step + 1)) }
            { go("Last step", "⇥", last) }
            <input
                type="range" aria-label="Step" min="0" max={last.to_string()} ~value={step.to_string()}
                oninput={props.onstep.reform(slide)}
            />
            <output id="position">{ format!("step {step} of {last}") }</output>
        </>
    }
}

/// A trace to load again is saved whole; the others are as filtered.
fn exports(
    whole: Shared<Trace>,
    viewed: &Shared<Trace>,
    outline: &Option<Shared<Outline>>,
    link: &Link,
) -> Html {
    let export = |&(label, format, as_png): &(&'static str, Format, bool)| {
        let (trace, outline, link) = (viewed.clone(), outline.clone(), link.clone());
        let onclick = move |_| {
            let (trace, outline) = (trace.clone(), outline.clone());
            link.send_future_batch(async move {
                Message::unless_failed(drawing::save_trace(&trace, outline.as_deref(), format, as_png).await)
            });
        };
        html! { <button {onclick}>{ label }</button> }
    };
    let save = move |_| browser::save_json("trace.json", &*whole);
    menu(
        "Export",
        html! { <><button onclick={save}>{ "Trace, to load again" }</button>{ for EXPORTS.iter().map(export) }</> },
    )
}

fn set_filter(filter: Filter) -> Message {
    Message::edit(|session| {
        session.shown.iter_mut().for_each(|shown| shown.view_through(&filter));
        session.filter = filter;
    })
}

#[derive(Properties, PartialEq)]
struct FiltersProps {
    trace: Shared<Trace>,
    filter: Filter,
    onfilter: Callback<Filter>,
}

#[component]
fn Filters(props: &FiltersProps) -> Html {
    let signals = use_memo(props.trace.clone(), |trace| {
        trace.signals().into_iter().map(str::to_owned).collect::<Vec<_>>()
    });
    let (filter, lifelines) = (&props.filter, &props.trace.lifelines);
    let group = |title: &'static str, names: &[String], hidden: fn(&mut Filter) -> &mut BTreeSet<String>| {
        let entry = |name: &String| {
            let (mut toggled, own) = (filter.clone(), name.clone());
            let is_shown = !hidden(&mut toggled).remove(&own);
            hidden(&mut toggled).extend(is_shown.then_some(own));
            tick(name, is_shown, props.onfilter.reform(move |_| toggled.clone()))
        };
        html! { if !names.is_empty() { <fieldset><legend>{ title }</legend>{ for names.iter().map(entry) }</fieldset> } }
    };
    let hidden = lifelines.iter().filter(|name| filter.hidden_lifelines.contains(*name)).count()
        + signals.iter().filter(|name| filter.hidden_signals.contains(*name)).count();
    let content = html! {
        <>
            { group("Lifelines", lifelines, |filter| &mut filter.hidden_lifelines) }
            { group("Signals", &signals, |filter| &mut filter.hidden_signals) }
        </>
    };
    menu(&if hidden == 0 { "Filter".to_owned() } else { format!("Filter: {hidden} hidden") }, content)
}
