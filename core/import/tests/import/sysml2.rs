//! Mistakes in SysML v2 text, its limits, and the ways in which it is saved.

use statewalk_import::{Cause, import, is_model};

use crate::{file, refusal};

const LESSON: &str = include_str!("../../../../static/examples/lessons/protocol.sysml");

/// Each mistake as `line:column+length message`.
fn mistakes(text: &str) -> Vec<String> {
    let Cause::Mistakes(found) = refusal("a.sysml", text) else { panic!("not refused for its mistakes") };
    found.iter().map(|(at, why)| format!("{}:{}+{} {why}", at.line, at.column, at.length)).collect()
}

#[test]
fn syntax_errors_are_reported_together() {
    let text = "part def A {
  attribute n : Integer default 0
  exhibit state {
    stat B;
    accept Go if n = 1 then B;
    accept Go if n > 0 && n < 2 then B;
    accept Go do n := 1 then B;
    transition first B accept Go;
  }";
    assert_eq!(
        mistakes(text),
        [
            "1:12+1 this `{` is never closed",
            "2:33+1 a `;` is missing after this",
            "4:5+4 `stat` is not a keyword of SysML v2",
            "5:20+1 values are compared with `==`",
            "6:24+2 SysML v2 writes `and` for `&&`",
            "7:18+1 an assignment is written `assign x := value`",
            "8:33+1 expected `then` and a target, not `;`",
        ]
    );
}

#[test]
fn name_errors_are_reported_together() {
    let text = "item def Start;
part def A {
  attribute level : Intger;
  attribute loop1 = loop1b; attribute loop1b = loop1;
  exhibit state {
    state Idle; state Idle;
    accept Strat if /* 🚀é */ levle > 0 then Idel;
    accept after 2 [m] then level;
  }
  action def Unused { assign leve := 1; }
}";
    assert_eq!(
        mistakes(text),
        [
            "3:21+6 nothing here is called `Intger`; did you mean `Integer`?",
            "4:13+5 the value of `loop1` depends on itself",
            "6:23+4 `Idle` is already declared here",
            "7:12+5 nothing here is called `Strat`; did you mean `Start`?",
            "7:31+5 nothing here is called `levle`; did you mean `level`?",
            "7:46+4 nothing here is called `Idel`; did you mean `Idle`?",
            "8:20+3 `m` is not a unit of time: us, ms, s, min, h or d",
            "8:29+5 `level` is not a state of this machine",
            "10:30+4 nothing here is called `leve`; did you mean `level`?",
        ]
    );
}

#[test]
fn files_refer_to_each_other_in_any_order_and_are_told_by_content() {
    let user = file("user.txt", "package User { import Kinds::*; part def A { part b : B; } }");
    let model = import(vec![user, file("kinds", "// Shared.\npackage Kinds { part def B; }")]).unwrap();
    let used = model.parts.values().next().unwrap().block.unwrap();
    let place = model.place(model.blocks[used].element).unwrap();
    assert_eq!((&*place.file, place.line, place.column, place.length), ("kinds", 2, 26, 1));
    assert!(model.diagnostics.is_empty());
    for other in ["package com.example;\nclass A {}", "A part def is like a block.", "import os\n"] {
        assert!(!is_model(&file("notes.txt", other)), "{other}");
    }
}

#[test]
fn notation_that_is_not_run_is_reported_and_not_refused() {
    let text = "private import ISQ::*;
        alias Force for ISQ::ForceValue;
        #service def Extra { anything at all; }
        connection def Seat { end [1] part : Wheel; end : Wheel[0..1]; }
        attribute def Speed { :>> num : Real; }
        part def Wheel { attribute push : Force[2..*]; width :> length; }
        occurrence def Story { event occurrence a; then event occurrence b; }
        constraint def Small { attribute redefines self; (1..3)->forAll { in n; n < 4 } }
        view def Overview;";
    let model = import(vec![file("a.sysml", text)]).unwrap();
    assert!(model.attributes.values().all(|each| each.ty == statewalk_model::Type::Real));
    let mut lines: Vec<u32> =
        model.diagnostics.iter().map(|each| model.place(each.element).unwrap().line).collect();
    lines.sort();
    assert_eq!(lines, [3, 5, 7, 8, 9]);
}

#[test]
fn encodings_and_line_endings_move_nothing() {
    let places =
        |bytes: Vec<u8>| import(vec![file("a", bytes)]).unwrap().places.values().cloned().collect::<Vec<_>>();
    let starts = |bytes| places(bytes).iter().map(|place| (place.line, place.column)).collect::<Vec<_>>();
    let marked = format!("\u{feff}{LESSON}");
    let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for variant in
        [marked.into(), wide, LESSON.replace('\n', "\r\n").into(), LESSON.replace('\n', "\r").into()]
    {
        assert_eq!(starts(variant), starts(LESSON.into()));
    }
}

#[test]
fn what_is_too_deep_or_grows_without_end_is_refused() {
    let chain = |count: usize, link: fn(usize) -> String| (0..count).rev().map(link).collect::<String>();
    let running = |body: &str| format!("part def P {{ exhibit state {{ entry; then A; state A {body} }} }}");
    let doubling = chain(40, |n| format!("state def S{} {{ state a : S{n}; state b : S{n}; }}", n + 1));
    let calls = chain(40, |n| format!("action def D{} {{ action a : D{n}; action b : D{n}; }}", n + 1));
    let sums = chain(40, |n| format!("attribute v{} = v{n} + v{n};", n + 1));
    for (text, expected) in [
        ("part p {".repeat(5000), "levels deep"),
        (format!("attribute a = {}1;", "(".repeat(5000)), "levels deep"),
        (format!("attribute a = {}true;", "not ".repeat(5000)), "levels deep"),
        (format!("attribute a = 1{};", "+1".repeat(5000)), "operators deep"),
        (chain(500, |n| format!("part def D{} :> D{n};", n + 1)) + "part def D0;", "inherits from more"),
        (chain(500, |n| format!("alias a{} for a{n};", n + 1)) + "part def a0;", "leads through more"),
        (format!("state def S {{ state inner : S; }} {}", running(": S;")), "defined by itself"),
        (format!("state def S0; {doubling} {}", running(": S40;")), "too large"),
        (format!("action def D0; {calls} {}", running("{ entry action : D40; }")), "too large"),
        (format!("attribute v0 = 1; {sums} {}", running("; if v40 > 0 then A;")), "too large"),
    ] {
        let found = mistakes(&text);
        assert!(found.iter().any(|each| each.contains(expected)), "{expected}: {:?}", found[0]);
    }
}

/// The editor hands over the text after every key.
#[test]
fn half_written_text_is_read_or_marked_inside_itself() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/answers/sysml2");
    let mut random = fastrand::Rng::with_seed(4);
    for entry in std::fs::read_dir(folder).unwrap() {
        let text = std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let words: Vec<&str> = text.split_inclusive([' ', ';', '.', '(']).collect();
        for round in 0..400 {
            let (mut edited, at) = (words.clone(), random.usize(1..words.len()));
            match round % 4 {
                0 => edited.truncate(at),
                1 => drop(edited.remove(at)),
                2 => edited.insert(at, words[random.usize(..words.len())]),
                _ => edited[at] = words[random.usize(..words.len())],
            }
            let edited = edited.concat();
            let Err(error) = import(vec![file("a.sysml", edited.as_str())]) else { continue };
            let Cause::Mistakes(found) = error.cause else { panic!("{error}") };
            for (place, why) in found {
                let line = edited.lines().nth(place.line as usize - 1).unwrap();
                assert!(place.length > 0 && place.column as usize <= line.len(), "{why}: {line}");
            }
        }
    }
}
