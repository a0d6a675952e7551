//! What is reported for which system, and how repeats are folded.

use statewalk_model::Model;
use statewalk_validate::validate;

use crate::{block, sketch};

fn found(model: &Model, system: Option<&str>) -> Vec<String> {
    let diagnostics = validate(model, system.map(|name| block(model, name)), false);
    diagnostics
        .iter()
        .map(|each| format!("{} at {}", each.rule, model.qualified_name(each.element)))
        .collect()
}

#[test]
fn a_system_is_judged_by_what_it_uses() {
    let model = sketch(
        r#"
        block Base { machine Modes { initial -> A; state A submachine Inner } ; machine Inner { initial -> B; state B do Work } }
        activity Work { call Step }
        activity Step { a: action "1 + 1" }
        activity Unused { s: send none }
        block Unit extends Base
        block System { part unit: Unit; ref other: Other }
        block Other extends Absent { machine { initial -> C; state C; t: C -> C on none } }
        "#,
    );
    assert_eq!(found(&model, Some("System")), ["statement-without-effect at Model::Step::a"]);
    let rules = |system| {
        found(&model, system)
            .iter()
            .map(|each| each.split(' ').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(rules(Some("Other")), ["event-without-signal", "missing-reference"]);
    assert_eq!(
        rules(None),
        ["event-without-signal", "send-without-signal", "missing-reference", "statement-without-effect"]
    );
}

#[test]
fn repeats_are_counted_at_their_machine() {
    let transitions: String = (1..=7).map(|number| format!("t{number}: A -> A on none\n")).collect();
    let model = sketch(&format!("machine M {{ initial -> A; state A; {transitions} }}"));
    assert_eq!(found(&model, None), ["event-without-signal at Model::M"]);
    assert_eq!(
        validate(&model, None, false)[0].message,
        "Triggers that name no signal, and so never fire (7): t1, t2, t3, t4, t5 and others."
    );
}

#[test]
fn a_fault_hides_its_consequences() {
    let model = sketch("signal Go; machine M { i: initial; state A, B; A -> B on Go; B -> B on Go }");
    assert_eq!(found(&model, None), ["initial-without-transition at Model::M::i"]);
}

#[test]
fn long_chains_need_no_deep_stack() {
    const LENGTH: usize = 5000;
    let each = |line: &dyn Fn(usize, usize) -> String| {
        (0..LENGTH).map(|n| line(n, (n + 1) % LENGTH)).collect::<String>()
    };
    let model = sketch(&format!(
        "machine M {{ initial -> S0; {} }}; activity A {{ merge m; initial -> m -> a0; {} }}",
        each(&|n, next| format!("state S{n}; S{n} -> S{next}\n")),
        each(&|n, next| format!(
            "a{n}: action \"x++\"; a{n} -> {}\n",
            if next == 0 { "m".into() } else { format!("a{next}") }
        )),
    ));
    let check = move || found(&model, None);
    let found = std::thread::Builder::new().stack_size(256 << 10).spawn(check).unwrap().join().unwrap();
    assert_eq!(found, ["completion-cycle at Model::M::S0", "endless-loop at Model::A"]);
}
