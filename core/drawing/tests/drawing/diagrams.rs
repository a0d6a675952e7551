use statewalk_drawing::{Picture, Placement, View, draw, views};
use statewalk_report::outline::{Element, Machine, Part, Region, Symbol, Transition, Vertex, VertexKind};
use statewalk_report::{Highlight, Highlights, Outline, Request};

use crate::{lamp, load};

const TOP: View = View::Machine { part: 0, inside: None };

fn outline_of(machine: Machine) -> Outline {
    Outline { parts: vec![Part { machine: Some(machine), ..Part::default() }], ..Outline::default() }
}

fn random_machine(random: &mut fastrand::Rng, vertices: usize, transitions: usize, nesting: u8) -> Machine {
    let element = |key: String| Element { name: key.clone(), key, ..Element::default() };
    let mut machine = Machine { regions: vec![Region::default()], ..Machine::default() };
    for vertex in 0..vertices {
        let kind = if random.u8(..5) == 0 { VertexKind::Choice } else { VertexKind::State };
        let region = random.usize(..machine.regions.len());
        machine.vertices.push(Vertex {
            element: element(format!("s{vertex}")),
            kind,
            region,
            ..Vertex::default()
        });
        while kind == VertexKind::State && random.u8(..10) < nesting {
            machine.regions.push(Region {
                element: element(format!("r{}", machine.regions.len())),
                state: Some(vertex),
            });
        }
    }
    for transition in 0..transitions {
        let (source, target) = (random.usize(..vertices), Some(random.usize(..vertices)));
        let label = "word ".repeat(random.usize(1..12));
        machine.transitions.push(Transition {
            element: element(format!("t{transition}")),
            source,
            target,
            label,
            ..Transition::default()
        });
    }
    machine
}

/// Every state and label has a box; a state lies within its holders, and touches nothing else but their contents.
fn assert_tidy(machine: &Machine, picture: &Picture, context: &str) {
    let holders = |vertex: usize| {
        std::iter::successors(Some(vertex), |&each| {
            machine.vertices[each].border.or(machine.regions[machine.vertices[each].region].state)
        })
    };
    let place = |vertex: usize| picture.boxes[&machine.vertices[vertex].element.key];
    let labelled = machine.transitions.iter().filter(|each| !each.is_internal && !each.label.is_empty());
    let labels: Vec<_> = labelled.map(|each| picture.boxes[&each.element.key]).collect();
    for a in 0..machine.vertices.len() {
        let area = place(a).width * place(a).height;
        for b in 0..a {
            let expected = if holders(a).any(|each| each == b) { area } else { 0.0 };
            assert!(
                (place(a).overlap(place(b)) - expected).abs() < 1.0 + area / 1e3,
                "{context}: states {a} and {b}"
            );
        }
        let is_simple = !(a + 1..machine.vertices.len()).any(|inner| holders(inner).any(|each| each == a));
        assert!(
            !is_simple || labels.iter().all(|label| label.overlap(place(a)) < 1.0),
            "{context}: a label covers {a}"
        );
    }
    for (position, label) in labels.iter().enumerate() {
        assert!(
            labels[..position].iter().all(|other| other.overlap(*label) < 1.0),
            "{context}: labels overlap"
        );
    }
    assert!(!picture.body.contains("NaN"), "{context}");
}

#[test]
fn random_machines_are_laid_out_tidily_and_always_alike() {
    for seed in 0..200 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (vertices, transitions) = (random.usize(1..16), random.usize(..24));
        let machine = random_machine(random, vertices, transitions, 3);
        let outline = outline_of(machine.clone());
        let picture = draw(&outline, TOP, Placement::Saved).unwrap();
        assert_tidy(&machine, &picture, &format!("seed {seed}"));
        assert!(
            picture == draw(&outline, TOP, Placement::Saved).unwrap(),
            "seed {seed} is laid out in two ways"
        );
    }
}

#[test]
fn a_tangle_and_a_missing_view_are_refused() {
    let outline = outline_of(random_machine(&mut fastrand::Rng::with_seed(1), 300, 3000, 0));
    assert!(draw(&outline, TOP, Placement::Automatic).unwrap_err().contains("too many"));
    assert!(draw(&outline, View::Activity { activity: 0 }, Placement::Saved).is_err());
}

#[test]
fn keys_light_one_part_of_two_alike() {
    let (outline, trace) = lamp();
    let titles: Vec<String> = views(&outline).into_iter().map(|listed| listed.title).collect();
    assert_eq!(titles[..3], ["Parts of Room", "States of lamp", "States of spare"]);
    let step = trace.steps.iter().find(|step| step.states.contains(&"lamp.On".to_owned())).unwrap();
    let highlights = Highlights::default().with_step(step);
    let machines = || outline.parts.iter().flat_map(|part| &part.machine);
    let active = machines()
        .flat_map(|each| &each.vertices)
        .filter(|each| highlights.of(&each.element.key) == [Highlight::Active]);
    assert_eq!(active.filter_map(|each| each.path.as_deref()).collect::<Vec<_>>(), ["lamp.On", "spare.Off"]);
    let fired = machines()
        .flat_map(|each| &each.transitions)
        .filter(|each| highlights.of(&each.element.key) == [Highlight::Fired]);
    assert_eq!(fired.map(|each| each.label.as_str()).collect::<Vec<_>>(), ["Go / count = count + 1"]);
    let svg = |part| {
        draw(&outline, View::Machine { part, inside: None }, Placement::Saved).unwrap().document(&highlights)
    };
    assert_eq!([1, 2].map(|part| svg(part).matches("class=\"fired ").count()), [1, 0]);
}

#[test]
fn real_machines_are_tidy_and_keep_their_saved_positions() {
    let files = [
        ("gamma/tmt/TMT.gsm", false),
        ("sysml1/cookbook/SimulatingBehaviorSimpleSC.mdzip", true),
        ("sysml1/stars/Complex_Composite/Complex_Composite.xml", true),
        ("sysml1/stars/Cameo/Cameo.xml", true),
        ("sysml1/sca/Simple1-old-layout.mdzip", true),
        ("sysml1/papyrus-designer/ComplexSM.uml", false),
        ("sysml1/papyrus-spring/forkjoin-entryexit.uml", false),
    ];
    for (name, is_saved) in files {
        let Some(path) = statewalk_sketch::corpus(name) else { return };
        let outline = load(name, std::fs::read(path).unwrap()).outline(&Request::default()).unwrap();
        for view in views(&outline).into_iter().map(|listed| listed.view) {
            let picture = draw(&outline, view, Placement::Automatic).unwrap();
            if let View::Machine { part, .. } = view {
                assert_tidy(outline.parts[part].machine.as_ref().unwrap(), &picture, name);
                assert_eq!(draw(&outline, view, Placement::Saved).unwrap().is_saved, is_saved, "{name}");
            }
        }
    }
}

#[test]
fn a_saved_loop_leaves_and_meets_its_state() {
    let mut machine = random_machine(&mut fastrand::Rng::with_seed(0), 1, 1, 0);
    (machine.vertices[0].element.id, machine.transitions[0].element.id) = ("state".into(), "loop".into());
    let symbol =
        |id: &str, geometry: [i32; 4]| (id.to_owned(), Symbol { geometry: geometry.into(), label: None });
    let sheet = [symbol("state", [0, 0, 80, 40]), symbol("loop", [20, 40, 20, 40])].into();
    let picture =
        draw(&Outline { sheets: vec![sheet], ..outline_of(machine) }, TOP, Placement::Saved).unwrap();
    assert!(picture.body.contains("M50.0 50.0L50.0 100.0L25.0 100.0L25.0 50.0"), "{}", picture.body);
}
