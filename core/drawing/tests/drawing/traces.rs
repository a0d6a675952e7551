use statewalk_drawing::{Format, export};
use statewalk_report::table::Table;
use statewalk_report::timing::{Axis, Timing};
use statewalk_report::{Filter, TraceStep, TraceValue};

use crate::lamp;

#[test]
fn the_table_marks_what_changed() {
    let (_, trace) = lamp();
    let table = Table::new(&trace);
    let names: Vec<&str> = table.columns.iter().map(|column| column.name.as_str()).collect();
    assert_eq!(names, ["lamp", "lamp.count", "spare", "spare.count"]);
    let changes = |column: usize| -> Vec<String> {
        let cells = (0..).map_while(|step| table.row(&trace, step)).map(|row| row.cells[column]);
        cells.filter(|cell| cell.changed).map(|cell| cell.value.unwrap().to_string()).collect()
    };
    assert_eq!([0, 1, 2].map(changes), [vec!["On", "Off", "On"], vec!["1", "2"], vec![]]);
}

#[test]
fn a_filter_holds_in_every_export_and_keeps_the_steps() {
    let (outline, trace) = lamp();
    let filter =
        Filter { hidden_lifelines: ["spare".to_owned()].into(), hidden_signals: ["Lit".to_owned()].into() };
    let filtered = filter.apply(&trace);
    assert_eq!((filtered.steps.len(), Vec::from_iter(filtered.signals())), (trace.steps.len(), vec!["Go"]));
    for format in Format::ALL {
        let has_spare = |trace| export(trace, Some(&outline), format).contains("spare");
        assert!(has_spare(&trace) && !has_spare(&filtered), "{format:?}");
    }
}

#[test]
fn the_interaction_refers_to_the_model() {
    let (outline, trace) = lamp();
    let xmi = export(&trace, Some(&outline), Format::Xmi);
    let on = outline.elements().find(|each| each.name == "On").unwrap();
    for (metaclass, element) in
        [("Property", &outline.parts[1].element), ("Signal", &outline.signals[0]), ("State", on)]
    {
        assert!(
            xmi.contains(&format!("\"uml:{metaclass}\" href=\"lamp.json#{}\"", element.id)),
            "{metaclass}"
        );
    }
}

#[test]
fn a_window_of_a_long_timing_diagram_stays_small() {
    let (_, mut trace) = lamp();
    let step = |at: i32| TraceStep {
        time: f64::from(at) / 4.0,
        states: vec![if at % 2 == 0 { "lamp.On" } else { "lamp.Off" }.to_owned()],
        values: [("lamp.count".to_owned(), TraceValue::Integer((at % 100).into()))].into(),
        ..TraceStep::default()
    };
    trace.steps = (0..10_000).map(step).collect();
    for (axis, length) in [(Axis::Steps, 1000.0), (Axis::Time, 1000.0), (Axis::Steps, 200_000.0)] {
        let timing = Timing::new(&trace, axis, length);
        let x = timing.x_of(7000).unwrap().start;
        assert_eq!(timing.step_at(x), 7000);
        let body = timing.body(x - 500.0..x + 500.0, Some(7000));
        assert!(
            body.len() < 60_000 && body.contains("chosen") && body.contains("stay"),
            "{} bytes",
            body.len()
        );
    }
}
