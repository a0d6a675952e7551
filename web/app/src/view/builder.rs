//! A property without syntax: a form, and the states and values that were clicked.

use statewalk_report::outline::ValueType;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Link;
use super::controls::choice;
use crate::app::Message;
use crate::builder::{Builder, Condition, FORMS};

fn setter<T: 'static>(link: &Link, write: impl Fn(&mut Builder, T) + Copy + 'static) -> Callback<T> {
    link.callback(move |value| {
        Message::look(move |session| session.builder.as_mut().map_or((), |builder| write(builder, value)))
    })
}

fn typed(event: InputEvent) -> String {
    event.target_unchecked_into::<HtmlInputElement>().value()
}

pub fn panel(builder: &Builder, link: &Link) -> Html {
    let property = builder.property();
    let close = || Message::look(|session| session.builder = None);
    // The session is asked, since its last change may not have been rendered yet.
    let check = link.batch_callback({
        let link = link.clone();
        move |_| {
            let text =
                link.get_component().and_then(|app| app.session.as_ref()?.builder.as_ref()?.property());
            text.into_iter().flat_map(|text| [Message::Check(text), close()]).collect::<Vec<_>>()
        }
    });
    let join = setter(link, |builder, position: usize| builder.is_any = position == 1);
    let within = setter(link, |builder, text| builder.within = text);
    html! {
        <div id="builder" role="group" aria-label="Property builder">
            { choice("Kind of property", FORMS.iter().map(|(_, offer)| *offer), builder.form, setter(link, |builder, form| builder.form = form)) }
            <ul>{ for builder.conditions.iter().enumerate().map(|(position, own)| condition(builder, position, own, link)) }</ul>
            if builder.conditions.len() > 1 + usize::from(builder.is_leads_to()) {
                { choice("Conditions needed", ["all at once", "any of them"].into_iter(), builder.is_any.into(), join) }
            }
            if builder.is_leads_to() {
                <input type="text" aria-label="Within" placeholder="within, such as 2 s" value={builder.within.clone()} oninput={within.reform(typed)}/>
            }
            <p class="quiet">{ "Click states and values in the diagram, the tree or the step's panel to add them." }</p>
            if let Some(text) = &property { <code>{ text }</code> }
            <div class="buttons">
                <button disabled={property.is_none()} onclick={check}>{ "Check this" }</button>
                <button onclick={link.callback(move |_| close())}>{ "Cancel" }</button>
            </div>
        </div>
    }
}

fn condition(builder: &Builder, position: usize, condition: &Condition, link: &Link) -> Html {
    let path = &condition.path;
    let side = setter(link, move |builder, side: usize| builder.conditions[position].is_outcome = side == 1);
    let test = setter(link, move |builder, test| builder.conditions[position].test = test);
    let set_value = setter(link, move |builder, value| builder.conditions[position].value = value);
    let remove = setter(link, move |builder, _| drop(builder.conditions.remove(position)));
    let label = format!("Value of {path}");
    let value = match &condition.ty {
        None | Some(ValueType::Boolean) => Html::default(),
        Some(ValueType::Enumeration { literals, .. }) => {
            let (own, chosen) =
                (literals.clone(), literals.iter().position(|literal| *literal == condition.value));
            choice(
                &label,
                literals.iter().map(String::as_str),
                chosen.unwrap_or(0),
                set_value.reform(move |at: usize| own[at].clone()),
            )
        }
        Some(_) => {
            html! { <input type="text" aria-label={label} value={condition.value.clone()} oninput={set_value.reform(typed)}/> }
        }
    };
    html! {
        <li>
            <div class="title-row">
                <code>{ path }</code>
                <button class="plain remove" aria-label={format!("Remove {path}")} onclick={remove}>{ "×" }</button>
            </div>
            <div class="buttons">
                if builder.is_leads_to() {
                    { choice(&format!("Side of {path}"), ["whenever it", "then it"].into_iter(), condition.is_outcome.into(), side) }
                }
                { choice(&format!("Test of {path}"), condition.tests().iter().map(|(_, offer)| *offer), condition.test, test) }
                { value }
            </div>
        </li>
    }
}
