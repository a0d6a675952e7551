//! Sequence diagrams as properties.

use statewalk_model::Model;

use crate::{properties, read_uml, rules};

/// A rig that holds a pump, and a diagram with one lifeline, which represents this property.
fn diagram(name: &str, represents: &str, fragments: &str) -> Model {
    let state = |id, name| format!("<subvertex xmi:type='uml:State' xmi:id='{id}' name='{name}'/>");
    let (idle, running, hot) =
        (state("idle", "Not Running"), state("running", "Running"), state("hot", "Hot"));
    read_uml(&format!(
        "<packagedElement xmi:type='uml:Class' xmi:id='Pump' name='Pump'>
          <ownedBehavior xmi:type='uml:StateMachine' xmi:id='m'>
            <region xmi:type='uml:Region' xmi:id='r1'>{idle}{running}</region>
            <region xmi:type='uml:Region' xmi:id='r2'>{hot}</region>
          </ownedBehavior>
        </packagedElement>
        <packagedElement xmi:type='uml:Class' xmi:id='Rig' name='Rig'>
          <ownedAttribute xmi:type='uml:Property' xmi:id='pump' name='pump' type='Pump' aggregation='composite'/>
          <ownedBehavior xmi:type='uml:Interaction' xmi:id='i' name='{name}'>
            <ownedAttribute xmi:type='uml:Property' xmi:id='dropped' type='Pump'/>
            <lifeline xmi:type='uml:Lifeline' xmi:id='l' represents='{represents}'/>{fragments}
          </ownedBehavior>
        </packagedElement>"
    ), "")
}

fn invariant(text: &str) -> String {
    let id = text.replace(|each: char| !each.is_alphanumeric(), "");
    format!(
        "<fragment xmi:type='uml:StateInvariant' xmi:id='f{id}' covered='l'><invariant xmi:type='uml:Constraint' xmi:id='c{id}'>
        <specification xmi:type='uml:OpaqueExpression' xmi:id='s{id}'><body>{text}</body></specification></invariant></fragment>"
    )
}

fn combined(operator: &str, fragments: &str) -> String {
    format!(
        "<fragment xmi:type='uml:CombinedFragment' xmi:id='cf' interactionOperator='{operator}'>
        <operand xmi:type='uml:InteractionOperand' xmi:id='o'>{fragments}</operand></fragment>"
    )
}

#[test]
fn invariants_are_one_configuration_of_their_lifelines_parts() {
    let fragments = ["Not Running", "Hot", "level > 3"].map(invariant).concat();
    for represents in ["pump", "dropped"] {
        let model = diagram("Goal", represents, &fragments);
        assert_eq!(properties(&model), ["reachable pump.'Not Running' && pump.Hot && pump.level > 3"]);
    }
    assert!(diagram("Goal", "nothing", &fragments).requirements[0].property.parsed.is_err());
}

#[test]
fn a_neg_fragment_or_the_name_marks_it_unwanted() {
    let hot = invariant("Hot");
    for (name, fragments) in [("Goal", &combined("neg", &hot)), ("UnwantedHeat", &hot), ("NEVER hot", &hot)] {
        assert_eq!(properties(&diagram(name, "pump", fragments)), ["never pump.Hot"]);
    }
}

#[test]
fn a_sequence_or_an_alternative_is_no_property() {
    let message = "<fragment xmi:type='uml:MessageOccurrenceSpecification' xmi:id='message' covered='l'/>";
    for fragments in [
        invariant("Not Running") + &invariant("Running"),
        invariant("level == 1") + message + &invariant("level == 2"),
        combined("alt", &invariant("Hot")),
    ] {
        let model = diagram("Recording", "pump", &fragments);
        assert_eq!((properties(&model), rules(&model)), (vec![], vec!["interaction-not-a-property"]));
    }
}
