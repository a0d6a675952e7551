use quick_xml::events::Event;
use statewalk_report::diagram::{self, Band, Scene};
use statewalk_report::synopsis::{Fold, Item, Synopsis};
use statewalk_report::*;

fn trace(lifelines: usize, steps: Vec<(f64, Vec<TraceEvent>)>) -> Trace {
    Trace {
        owners: Default::default(),
        version: TRACE_VERSION,
        shortest: true,
        lifelines: (0..lifelines).map(|part| format!("part{part}")).collect(),
        steps: steps
            .into_iter()
            .map(|(time, events)| TraceStep { time, events, ..Default::default() })
            .collect(),
        loop_start: None,
        conclusion: vec!["battery is 79".into()],
    }
}

fn send(from: usize, to: usize, signal: &str, argument: i64) -> TraceEvent {
    TraceEvent::Send { from, to, signal: signal.into(), arguments: vec![TraceValue::Integer(argument)] }
}

fn enter(part: usize, state: &str) -> TraceEvent {
    TraceEvent::Enter { part, state: state.into() }
}

fn drain(to: i64) -> TraceEvent {
    let (from, to) = (Some(TraceValue::Integer(to + 1)), TraceValue::Integer(to));
    TraceEvent::Change { part: 1, name: "battery".into(), from, to }
}

/// Twenty packets, one in every second cycle.
fn transmission() -> Trace {
    let mut steps = vec![(0.0, vec![enter(1, "Idle")])];
    for packet in 1..=20 {
        steps.push(((2 * packet - 1) as f64 / 1e3, vec![]));
        steps.push(((2 * packet) as f64 / 1e3, vec![send(1, 2, "Data", packet), drain(100 - packet)]));
    }
    trace(3, steps)
}

fn random(seed: u64, lifelines: usize, length: usize) -> Trace {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut steps: Vec<(f64, Vec<TraceEvent>)> = Vec::new();
    while steps.len() < length {
        if !steps.is_empty() && rng.u8(..4) == 0 {
            let round = steps[steps.len() - rng.usize(1..=steps.len().min(12))..].to_vec();
            (0..rng.usize(1..4)).for_each(|_| steps.extend(round.clone()));
        }
        let event = |rng: &mut fastrand::Rng| match rng.u8(..3) {
            0 => send(rng.usize(..lifelines), rng.usize(..lifelines), &"Go".repeat(rng.usize(1..20)), 1),
            1 => enter(rng.usize(..lifelines), &"Wide W".repeat(rng.usize(1..12))),
            _ => drain(rng.i64(..) / 2),
        };
        steps.push((0.0, (0..rng.usize(..5)).map(|_| event(&mut rng)).collect()));
    }
    let mut trace = trace(lifelines, steps);
    trace.loop_start = rng.bool().then(|| rng.usize(0..=trace.steps.len()));
    trace
}

/// The document's text, which a strict reader must accept.
fn text_of(svg: &str) -> String {
    let (mut reader, mut text) = (quick_xml::Reader::from_str(svg), String::new());
    loop {
        match reader.read_event().expect("well-formed") {
            Event::Eof => return text,
            Event::Start(element) if element.name().as_ref() == "text" => {
                let raw = reader.read_text(element.name()).unwrap();
                text += &quick_xml::escape::unescape(&raw).expect("known entities");
                text.push('\n');
            }
            _ => {}
        }
    }
}

#[test]
fn idle_cycles_merge_and_rounds_fold_although_their_values_differ() {
    let trace = transmission();
    let fold = Fold { first: 1, period: 1, rounds: 19 };
    let expected = [Item::Moment(0), Item::Repeat(fold, vec![Item::Moment(1)]), Item::Moment(20)];
    assert_eq!(Synopsis::new(&trace, true).items, expected);
    let text = text_of(&diagram::svg(&trace));
    for line in ["repeated 19 times", "wait 2 ms", "Data(1)", "battery 100 → 81", "Data(20)", "battery is 79"]
    {
        assert!(text.lines().any(|drawn| drawn == line), "{line} is missing from\n{text}");
    }
    assert!(!text.contains("Data(2)"));
}

#[test]
fn rounds_with_different_waits_are_not_folded() {
    let steps = (0..9).map(|step| (f64::from(step * step), vec![enter(1, "On")])).collect();
    assert_eq!(Synopsis::new(&trace(2, steps), true).items, (0..9).map(Item::Moment).collect::<Vec<_>>());
}

#[test]
fn a_fold_shows_the_round_of_the_chosen_step() {
    let trace = transmission();
    let scene = Scene::new(&trace, true);
    let text = text_of(&scene.body(&trace, Band { top: 0.0, bottom: scene.height }, Some(14)));
    assert!(text.contains("repeated 19 times: round 7") && text.contains("Data(7)"), "{text}");
    assert!(text.contains("battery 100 → 81"), "{text}");
}

#[test]
fn a_loop_and_a_final_silence_are_framed() {
    let mut trace = transmission();
    trace.loop_start = Some(37);
    assert!(text_of(&diagram::svg(&trace)).contains("loop: repeats for ever"));
    trace.loop_start = Some(trace.steps.len());
    assert!(text_of(&diagram::svg(&trace)).contains("nothing more ever happens"));
}

#[test]
fn names_stay_text() {
    let name = "<script>&amp; \"x\"]]>";
    let mut trace =
        trace(2, vec![(0.0, vec![enter(1, name), send(0, 1, "bell\u{7}", 1), enter(9, "Stray")])]);
    trace.lifelines[1] = name.into();
    let svg = diagram::svg(&trace);
    assert_eq!(text_of(&svg).lines().filter(|line| *line == name).count(), 2);
    assert!(!svg.contains("<script") && !svg.contains('\u{7}'));
}

#[test]
fn every_step_of_a_random_trace_is_drawn_where_the_scene_says() {
    for seed in 0..60 {
        let trace = random(seed, 4, 80);
        let scene = Scene::new(&trace, true);
        for step in (0..trace.steps.len()).filter(|&step| !trace.steps[step].events.is_empty()) {
            let band = scene.band_of(step).unwrap();
            assert_eq!(scene.step_at((band.top + band.bottom) / 2.0, Some(step)), Some(step), "seed {seed}");
            let lit = format!("class=\"step lit\" data-step=\"{step}\"");
            assert!(scene.body(&trace, band, Some(step)).contains(&lit), "seed {seed}, step {step}");
        }
    }
}

#[test]
fn boxes_never_overlap() {
    for seed in 0..20 {
        let svg = diagram::svg(&random(seed, 5, 40));
        let body = &svg[svg.find("translate").unwrap()..];
        let number = |tag: &str, name: &str| -> f32 {
            tag.split(&format!(" {name}=\"")).nth(1).unwrap().split('"').next().unwrap().parse().unwrap()
        };
        let tags = body.split("<rect").skip(1).filter(|tag| !tag.starts_with(" class=\"outline"));
        let boxes: Vec<[f32; 4]> =
            tags.map(|tag| ["x", "y", "width", "height"].map(|name| number(tag, name))).collect();
        assert!(boxes.len() > 10);
        for (position, a) in boxes.iter().enumerate() {
            for b in &boxes[..position] {
                let apart =
                    |axis: usize| a[axis] + a[axis + 2] <= b[axis] || b[axis] + b[axis + 2] <= a[axis];
                assert!(apart(0) || apart(1), "seed {seed}: {a:?} and {b:?}");
            }
        }
    }
}

#[test]
fn a_window_of_a_huge_trace_is_small() {
    let trace = random(1, 50, 10_000);
    let scene = Scene::new(&trace, false);
    let top = scene.band_of(9_000).unwrap().top;
    let window = scene.body(&trace, Band { top, bottom: top + 1_000.0 }, Some(9_000));
    assert!(window.contains("class=\"chosen\"") && window.len() < 40_000, "{} bytes", window.len());
}

#[test]
fn accepted_findings_do_not_count() {
    let report = |accepted: &str| -> Report {
        let finding = format!(r#"{{"severity":"warning","message":"m","element":"e"{accepted}}}"#);
        let text = format!(
            r#"{{"diagnostics":[],"results":[{{"name":"n","verdict":"violated","reason":"","semantics":"uml",
            "engine":"explicit","states":1,"memoryBytes":0,"seconds":0,"findings":[{finding}]}}]}}"#
        );
        serde_json::from_str(&text).unwrap()
    };
    assert_eq!(report("").verdict(), Verdict::Violated);
    assert_eq!(report(r#","accepted":"reviewed""#).verdict(), Verdict::Holds);
}
