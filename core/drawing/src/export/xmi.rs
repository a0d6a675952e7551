//! A trace as a UML Interaction whose lifelines, messages and state invariants refer to the model's own elements.

use std::collections::HashMap;

use statewalk_report::diagram::escaped;
use statewalk_report::outline::{Element, Vertex};
use statewalk_report::wording::duration;
use statewalk_report::{Outline, Trace, TraceEvent, TraceValue};

pub fn interaction(trace: &Trace, outline: &Outline) -> String {
    let mut writer =
        Writer { trace, outline, signals: HashMap::new(), fragments: String::new(), messages: String::new() };
    for signal in &outline.signals {
        writer.signals.entry(&signal.name).and_modify(|namesake| *namesake = None).or_insert(Some(signal));
    }
    // A filtered trace has fewer lifelines than the outline, so they are matched by name.
    let lifelines: HashMap<&str, usize> =
        trace.lifelines.iter().map(String::as_str).zip(0..).skip(1).collect();
    let mut states: HashMap<&str, (usize, &Vertex)> = HashMap::new();
    let mut properties = vec![None; trace.lifelines.len()];
    for part in outline.parts.iter().filter(|part| part.lifeline.is_some()) {
        let Some(&lifeline) = lifelines.get(part.path.as_str()) else { continue };
        properties[lifeline] = part.parent.map(|_| &part.element);
        let vertices = part.machine.iter().flat_map(|machine| &machine.vertices);
        states.extend(vertices.map(|vertex| (vertex.element.key.as_str(), (lifeline, vertex))));
    }
    let mut before: &[String] = &[];
    for (position, step) in trace.steps.iter().enumerate() {
        for (order, event) in step.events.iter().enumerate() {
            writer.message(&format!("statewalk_m{position}_{order}"), position, event);
        }
        let entered = step.active.iter().filter(|key| !before.contains(key));
        for (order, &(lifeline, state)) in entered.filter_map(|key| states.get(key.as_str())).enumerate() {
            writer.invariant(&format!("statewalk_s{position}_{order}"), lifeline, state);
        }
        before = &step.active;
    }
    writer.document(&properties)
}

struct Writer<'a> {
    trace: &'a Trace,
    outline: &'a Outline,
    /// By name; `None` where several signals share it.
    signals: HashMap<&'a str, Option<&'a Element>>,
    fragments: String,
    messages: String,
}

impl Writer<'_> {
    /// Empty without an element.
    fn reference(&self, feature: &str, metaclass: &str, element: Option<&Element>) -> String {
        let file = self.outline.file.as_deref().unwrap_or_default();
        let file = file.replace('%', "%25").replace(' ', "%20").replace('#', "%23");
        let href = element.map(|element| escaped(&format!("{file}#{}", element.id)));
        href.map(|href| format!("<{feature} xmi:type=\"uml:{metaclass}\" href=\"{href}\"/>"))
            .unwrap_or_default()
    }

    fn message(&mut self, id: &str, step: usize, event: &TraceEvent) {
        let TraceEvent::Send { from, to, signal, arguments } = event else { return };
        for (end, lifeline) in [("send", from), ("receive", to)] {
            self.fragments += &format!(
                "      <fragment xmi:type=\"uml:MessageOccurrenceSpecification\" xmi:id=\"{id}_{end}\" \
                 covered=\"statewalk_l{lifeline}\" message=\"{id}\"/>\n"
            );
        }
        let arguments = arguments.iter().enumerate().map(|(position, value)| {
            let kind = match value {
                TraceValue::Boolean(_) => "Boolean",
                TraceValue::Integer(_) => "Integer",
                TraceValue::Real(_) => "Real",
                TraceValue::Text(_) => "String",
            };
            let value = escaped(&value.to_string());
            format!(
                "<argument xmi:type=\"uml:Literal{kind}\" xmi:id=\"{id}_a{position}\" value=\"{value}\"/>"
            )
        });
        self.messages += &format!(
            "      <message xmi:type=\"uml:Message\" xmi:id=\"{id}\" name=\"{}\" messageSort=\"asynchSignal\" \
             sendEvent=\"{id}_send\" receiveEvent=\"{id}_receive\">{}{}{}</message>\n",
            escaped(signal),
            comment(
                &format!("{id}_note"),
                &format!("step {step}, at {}", duration(self.trace.steps[step].time))
            ),
            arguments.collect::<String>(),
            self.reference("signature", "Signal", self.signals.get(signal.as_str()).copied().flatten()),
        );
    }

    fn invariant(&mut self, id: &str, lifeline: usize, state: &Vertex) {
        self.fragments += &format!(
            "      <fragment xmi:type=\"uml:StateInvariant\" xmi:id=\"{id}\" covered=\"statewalk_l{lifeline}\">\
             <invariant xmi:type=\"uml:Constraint\" xmi:id=\"{id}_rule\">{}\
             <specification xmi:type=\"uml:OpaqueExpression\" xmi:id=\"{id}_text\"><body>{}</body></specification>\
             </invariant></fragment>\n",
            self.reference("constrainedElement", "State", Some(&state.element)),
            escaped(&state.element.label()),
        );
    }

    fn document(&self, properties: &[Option<&Element>]) -> String {
        let trace = self.trace;
        let lifelines = trace.lifelines.iter().zip(properties).enumerate().map(|(position, (name, property))| {
            format!(
                "      <lifeline xmi:type=\"uml:Lifeline\" xmi:id=\"statewalk_l{position}\" name=\"{}\">{}</lifeline>\n",
                escaped(name),
                self.reference("represents", "Property", *property)
            )
        });
        let ending = trace.loop_start.map(|start| match start < trace.steps.len() {
            true => format!("The steps from {start} on repeat for ever."),
            false => "Nothing more ever happens.".to_owned(),
        });
        let remarks = trace.conclusion.iter().chain(&ending).enumerate();
        let remarks = remarks.map(|(position, remark)| {
            format!("      {}\n", comment(&format!("statewalk_c{position}"), remark))
        });
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
             <xmi:XMI xmlns:xmi=\"http://www.omg.org/spec/XMI/20131001\" xmlns:uml=\"http://www.omg.org/spec/UML/20131001\">\n  \
             <uml:Model xmi:type=\"uml:Model\" xmi:id=\"statewalk_model\" name=\"Statewalk\">\n    \
             <packagedElement xmi:type=\"uml:Interaction\" xmi:id=\"statewalk_trace\" name=\"Trace\">\n\
             {}{}{}{}    </packagedElement>\n  </uml:Model>\n</xmi:XMI>\n",
            remarks.collect::<String>(),
            lifelines.collect::<String>(),
            self.fragments,
            self.messages
        )
    }
}

fn comment(id: &str, text: &str) -> String {
    format!(
        "<ownedComment xmi:type=\"uml:Comment\" xmi:id=\"{id}\"><body>{}</body></ownedComment>",
        escaped(text)
    )
}
