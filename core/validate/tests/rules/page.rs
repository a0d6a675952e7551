//! `docs/rules.md` is the catalogue. Run with `UPDATE_DOCS=1` to write it.

use std::collections::BTreeSet;
use std::fmt::Write;

use statewalk_validate::{AREAS, rules};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/rules.md");

fn page() -> Result<String, std::fmt::Error> {
    let mut page = format!(
        "# Validation rules

Statewalk applies these {} rules when it opens a model. Each finding names its rule and its element, and says how to fix it.

    statewalk validate FILE... [--system NAME] [--subset] [--json]

| severity | meaning |
| --- | --- |
| error | The model is ill-formed. `validate` and `check` exit with 1. |
| warning | The model probably does not say what was meant. |
| note | The model leaves something open, and the note says how it is read. |

With a system, the rules see only what it uses: its parts, generals, port types, signals, submachines and called
behaviours. Repeats with one cause are one finding, which counts them and lists the first few.

The `subset-` rules apply only with `--subset`. They list what lies outside the subset of Horváth et al., *Pragmatic
Verification and Validation of Industrial Executable SysML Models*. Statewalk checks those constructs too.

This page is written from `core/validate/src/catalogue` by `UPDATE_DOCS=1 cargo test -p statewalk-validate`.
",
        rules().count()
    );
    for area in AREAS {
        writeln!(
            page,
            "\n## {}\n\n| rule | severity | what it finds | fix |\n| --- | --- | --- | --- |",
            area.title
        )?;
        for rule in area.rules {
            let severity = format!("{:?}", rule.severity).to_lowercase();
            writeln!(page, "| `{}` | {severity} | {} | {} |", rule.name, rule.summary, rule.fix)?;
        }
    }
    Ok(page)
}

#[test]
fn the_page_is_current() {
    let page = page().unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    assert!(std::fs::read_to_string(PAGE).unwrap() == page, "run this test with UPDATE_DOCS=1");
}

#[test]
fn names_are_distinct_and_in_kebab_case() {
    let mut seen = BTreeSet::new();
    for rule in rules() {
        assert!(seen.insert(rule.name), "{} is there twice", rule.name);
        assert!(
            rule.name.split('-').all(|word| !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase()))
        );
    }
}
