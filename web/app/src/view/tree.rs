//! The system as a tree of parts, states, values, ports and activities.

use std::collections::BTreeSet;

use statewalk_report::outline::{Element, Machine};
use statewalk_report::{Highlights, Outline};
use yew::prelude::*;

use super::Link;
use super::hooks::scroll_to;
use crate::app::Message;
use crate::session::Session;
use crate::shared::Shared;

/// A tree opens as many levels deep as fit in this many rows.
const ROWS_AT_FIRST: usize = 40;

pub fn panel(session: &Session, link: &Link) -> Html {
    let Some(outline) = &session.outline else { return Html::default() };
    let onpick = link.callback(|key: String| {
        Message::look(|session| {
            session.reveal(key.clone());
            session.pick(key);
        })
    });
    html! {
        <section aria-labelledby="tree-title">
            <h2 id="tree-title">{ "Structure" }</h2>
            <Tree outline={outline.clone()} highlights={session.highlights()} selected={session.focus.key.clone()} {onpick}/>
        </section>
    }
}

/// An owner comes before what it holds.
struct Row {
    key: String,
    name: String,
    kind: &'static str,
    depth: usize,
}

fn rows(outline: &Outline) -> Vec<Row> {
    enum Next<'a> {
        Part(usize),
        State(&'a Machine, usize),
        Leaf(&'a Element, &'static str),
    }
    fn states(machine: &Machine, owner: Option<usize>) -> Vec<Next<'_>> {
        let is_inside = |&position: &usize| {
            let vertex = &machine.vertices[position];
            vertex.path.is_some() && machine.regions[vertex.region].state == owner
        };
        (0..machine.vertices.len()).filter(is_inside).map(|position| Next::State(machine, position)).collect()
    }
    let mut children = vec![Vec::new(); outline.parts.len()];
    for (position, part) in outline.parts.iter().enumerate() {
        part.parent.inspect(|&parent| children[parent].push(position));
    }
    let (mut rows, mut pending) =
        (Vec::new(), Vec::from_iter(outline.parts.first().map(|_| (Next::Part(0), 0))));
    while let Some((next, depth)) = pending.pop() {
        let (element, kind, inside) = match next {
            Next::Part(position) => {
                let part = &outline.parts[position];
                let mut inside =
                    part.machine.as_ref().map(|machine| states(machine, None)).unwrap_or_default();
                inside.extend(part.values.iter().map(|value| Next::Leaf(&value.element, "value")));
                inside.extend(children[position].iter().map(|&child| Next::Part(child)));
                inside.extend(part.ports.iter().map(|port| Next::Leaf(&port.element, "port")));
                let activities =
                    part.activities.iter().map(|&activity| &outline.activities[activity].element);
                inside.extend(
                    activities.filter(|own| !own.name.is_empty()).map(|own| Next::Leaf(own, "activity")),
                );
                (&part.element, "part", inside)
            }
            Next::State(machine, position) => {
                (&machine.vertices[position].element, "state", states(machine, Some(position)))
            }
            Next::Leaf(element, kind) => (element, kind, Vec::new()),
        };
        rows.push(Row { key: element.key.clone(), name: element.label(), kind, depth });
        pending.extend(inside.into_iter().rev().map(|next| (next, depth + 1)));
    }
    rows
}

#[derive(Properties, PartialEq)]
struct Props {
    outline: Shared<Outline>,
    highlights: Highlights,
    selected: Option<String>,
    onpick: Callback<String>,
}

#[component]
fn Tree(props: &Props) -> Html {
    let tree = use_memo(props.outline.clone(), |outline| {
        let rows = rows(outline);
        // A system that only wraps one part opens that too.
        let least = if outline.parts.len() == 2 { 2 } else { 1 };
        let fits = |depth: &usize| rows.iter().filter(|row| row.depth <= *depth).count() <= ROWS_AT_FIRST;
        ((2..=ROWS_AT_FIRST).take_while(fits).last().unwrap_or(least), rows)
    });
    let (open_depth, rows) = (tree.0, &tree.1);
    let (list, toggled, cursor) = (use_node_ref(), use_state(BTreeSet::<String>::new), use_state_eq(|| 0));
    let is_open = |at: usize| {
        let has_children = rows.get(at + 1).is_some_and(|next| next.depth > rows[at].depth);
        has_children.then(|| (rows[at].depth < open_depth) != toggled.contains(&rows[at].key))
    };
    let (mut visible, mut deepest) = (Vec::new(), usize::MAX);
    for (at, row) in rows.iter().enumerate() {
        if row.depth <= deepest {
            deepest = if is_open(at) == Some(false) { row.depth } else { usize::MAX };
            visible.push(at);
        }
    }
    let place = visible.partition_point(|at| *at <= *cursor).saturating_sub(1);
    let current = visible.get(place).copied().unwrap_or(0);
    use_effect_with(current, {
        let list = list.clone();
        move |current| scroll_to(&list, &format!("row-{current}"))
    });
    if rows.is_empty() {
        return Html::default();
    }

    let toggle = {
        let toggled = toggled.clone();
        Callback::from(move |key: String| toggled.set(&*toggled ^ &BTreeSet::from([key])))
    };
    let onkeydown = {
        let (key, open, toggle, onpick, cursor) = (
            rows[current].key.clone(),
            is_open(current),
            toggle.clone(),
            props.onpick.clone(),
            cursor.setter(),
        );
        let owner = (0..current).rfind(|&at| rows[at].depth < rows[current].depth).unwrap_or(0);
        let last = visible[visible.len() - 1];
        let (previous, next) = (visible[place.saturating_sub(1)], *visible.get(place + 1).unwrap_or(&last));
        move |event: KeyboardEvent| {
            match (event.key().as_str(), open) {
                ("ArrowRight", Some(false)) | ("ArrowLeft", Some(true)) => toggle.emit(key.clone()),
                ("ArrowDown", _) | ("ArrowRight", Some(true)) => cursor.set(next),
                ("ArrowUp", _) => cursor.set(previous),
                ("ArrowLeft", _) => cursor.set(owner),
                ("Home", _) => cursor.set(0),
                ("End", _) => cursor.set(last),
                ("Enter" | " ", _) => onpick.emit(key.clone()),
                _ => return,
            }
            event.prevent_default();
        }
    };
    let item = |&at: &usize| {
        let (row, key) = (&rows[at], rows[at].key.clone());
        let highlights: Vec<&str> =
            props.highlights.of(&key).iter().map(|highlight| highlight.class()).collect();
        let onclick = {
            let (cursor, toggle, onpick) = (cursor.setter(), toggle.clone(), props.onpick.clone());
            move |event: MouseEvent| {
                cursor.set(at);
                let is_on_twisty = event.target_unchecked_into::<web_sys::Element>().class_name() == "twisty";
                if is_on_twisty { &toggle } else { &onpick }.emit(key.clone());
            }
        };
        let label = [&[row.name.as_str(), row.kind][..], &highlights].concat().join(", ");
        html! {
            <li
                id={format!("row-{at}")} role="treeitem" aria-level={(row.depth + 1).to_string()} aria-label={label.clone()} title={label}
                aria-expanded={is_open(at).map(|open| open.to_string())}
                aria-selected={(props.selected.as_ref() == Some(&row.key)).to_string()}
                class={classes!(row.kind, highlights, (at == current).then_some("cursor"))} {onclick}
            >
                for _ in 0..row.depth { <span class="indent"/> }
                <span class="twisty"/><span class="icon"/><span class="name">{ &row.name }</span>
            </li>
        }
    };
    html! {
        <ul id="tree" ref={list} role="tree" tabindex="0" aria-labelledby="tree-title" aria-activedescendant={format!("row-{current}")} {onkeydown}>
            { for visible.iter().map(item) }
        </ul>
    }
}
