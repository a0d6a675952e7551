//! The connection diagram of an architecture.

use statewalk_drawing::{Placement, draw, views};
use statewalk_report::{Acceptance, Highlight, Highlights, Request};

use crate::load;

const TANKS: &str = include_str!("../../../../static/examples/water-tanks-loop.xmi");

/// The names of what is drawn as an error.
fn marked(text: &str, request: &Request) -> Vec<String> {
    let project = load("tanks.xmi", text);
    let (outline, report) = (project.outline(request).unwrap(), project.validate(request).unwrap());
    let picture = draw(&outline, views(&outline)[0].view, Placement::Automatic).unwrap();
    assert!(outline.elements().all(|element| picture.boxes.contains_key(&element.key)));
    let highlights = Highlights::default().with_report(&outline, &report);
    let errors = outline.elements().filter(|element| highlights.of(&element.key) == [Highlight::Error]);
    let mut names: Vec<String> = errors.map(|element| element.name.clone()).collect();
    names.sort();
    names
}

#[test]
fn a_loop_is_marked_all_the_way_round() {
    let expected = [
        "WT.D.dwo -> WT.T.win",
        "WT.T.wout -> WT.D.dwi",
        "dwi",
        "dwo",
        "of dwo on dwi",
        "of wout on win",
        "win",
        "wout",
    ];
    assert_eq!(marked(TANKS, &Request::default()), expected);
}

#[test]
fn a_bad_connector_is_marked_and_an_accepted_loop_is_not() {
    let accepted = Acceptance {
        rule: "algebraic-loop".into(),
        element: "T::win".into(),
        reason: "It is solved.".into(),
    };
    let mistyped = TANKS.replace(r#"name="wli" type="Height""#, r#"name="wli" type="FlowRate""#);
    assert_eq!(
        marked(&mistyped, &Request { accepted: vec![accepted], ..Request::default() }),
        ["WT.wlo -> C.wli"]
    );
}
