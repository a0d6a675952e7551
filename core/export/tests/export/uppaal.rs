//! UPPAAL cannot be installed from a registry. Its declarations are nearly C, so each export is read
//! back, compiled with a small search in whole units of time, and compared with the interpreter.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use quick_xml::Reader;
use quick_xml::events::Event;
use statewalk_export::uppaal;
use statewalk_ir::{Clock, Expr, Goal, Interpreter, NoteId, Stop, System, digitise};
use statewalk_random::{Features, Generator, Network, explore, seeds};

/// Clocks saturate above every bound of a [`Network`]. A location is 0 for `Idle`, and 1 for `Start`.
const SEARCH: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char *states; static int size, count, slots[1 << 21];
static void copy(char *at, int load) {
  for (int i = 0; fields[i].size; at += fields[i++].size)
    memcpy(load ? fields[i].at : at, load ? at : fields[i].at, fields[i].size);
}
void load(int state) { copy(states + (size_t)state * size, 1); }
void arrive(int target) {
  location = target;
  if (!in_range()) { puts("out of range"); exit(1); }
  if (target == 0 && !invariant()) return;
  char *new = states + (size_t)count * size;
  unsigned hash = 0;
  copy(new, 0);
  for (int i = 0; i < size; i++) hash = hash * 1000003 + new[i];
  for (hash = hash * 2654435761u >> 11; slots[hash]; hash = (hash + 1) % (1 << 21))
    if (!memcmp(new, states + (size_t)(slots[hash] - 1) * size, size)) return;
  if ((slots[hash] = ++count) == 1 << 20) { puts("too many states"); exit(1); }
}
int main(void) {
  for (int i = 0; fields[i].size; i++) size += fields[i].size;
  states = malloc((size_t)size << 20);
  arrive(1);
  for (int state = 0; state < count; state++) {
    load(state);
    ask();
    if (location == 0) { tick(); arrive(0); }
    move(state);
  }
  puts(answers);
}
"#;

/// Each element without children, as its name or kind, and its text or the location that it refers to.
fn leaves(xml: &str) -> Vec<(String, String)> {
    let (mut reader, mut leaves) = (Reader::from_str(xml), Vec::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        let element = match reader.read_event().unwrap() {
            Event::Start(element) => element,
            Event::Eof => return leaves,
            _ => continue,
        };
        let attribute = |key| element.try_get_attribute(key).unwrap().map(|found| found.value.to_string());
        let name = element.name().as_ref().to_string();
        if !["nta", "template", "location", "transition", "queries", "query"].contains(&name.as_str()) {
            let text = reader.read_text(element.name()).unwrap();
            let text = quick_xml::escape::unescape(text.as_ref()).unwrap().into_owned();
            leaves.push((
                attribute("kind").unwrap_or(name),
                attribute("ref").map_or(text, |id| id[2..].to_owned()),
            ));
        }
    }
}

/// Splits `int[min,max] rest`.
fn ranged(text: &str) -> Option<(&str, &str, &str)> {
    let (range, rest) = text.strip_prefix("int[")?.split_once(']')?;
    range.split_once(',').map(|(min, max)| (min, max, rest))
}

fn declarations_in_c(declarations: &str) -> String {
    let [mut c, mut fields, mut ticks, mut ranges] = [const { String::new() }; 4];
    for line in declarations.lines().chain(["whole location;"]) {
        let (range, clock) = (ranged(line), line.strip_prefix("clock "));
        let Some(variable) = range
            .map(|range| range.2)
            .or(clock)
            .or(line.strip_prefix("whole ").filter(|_| !line.contains('{')))
        else {
            c += if line.starts_with("typedef") { "typedef int whole;" } else { line };
            c += "\n";
            continue;
        };
        let name = variable.trim().split([' ', '[', ';']).next().unwrap();
        _ = writeln!(c, "int {variable}");
        _ = write!(fields, "{{&{name}, sizeof {name}}}, ");
        if clock.is_some() {
            _ = write!(ticks, "{name} += {name} < 6; ");
        }
        if let Some((min, max, _)) = range {
            _ = writeln!(
                ranges,
                "for (int *p = (int *)&{name}; p < (int *)(&{name} + 1); p++) if (*p < {min} || *p > {max}) return 0;"
            );
        }
    }
    format!(
        "{c}struct {{ void *at; int size; }} fields[] = {{{fields}{{0, 0}}}};\nvoid tick(void) {{ {ticks}}}\nint in_range(void) {{ {ranges}return 1; }}\n"
    )
}

fn in_c(xml: &str) -> String {
    let leaves = leaves(xml);
    let texts = |leaves: &'_ [(String, String)], kind: &str| -> Vec<String> {
        leaves.iter().filter(|(name, _)| name == kind).map(|(_, text)| text.clone()).collect()
    };
    let mut c = declarations_in_c(&texts(&leaves, "declaration")[0]);
    _ = writeln!(c, "int invariant(void) {{ return {}; }}", texts(&leaves, "invariant")[0]);
    let queries = texts(&leaves, "formula");
    _ = writeln!(c, "char answers[] = \"{}\";\nvoid ask(void) {{", "0".repeat(queries.len()));
    for (number, query) in queries.iter().enumerate() {
        let (quantifier, condition) = query.split_at(3);
        let (sign, condition) =
            (if quantifier == "A[]" { "!" } else { "" }, condition.replace("Model.Idle", "location == 0"));
        _ = writeln!(c, "if ({sign}({condition})) answers[{number}] = '1';");
    }
    c += "}\nvoid load(int), arrive(int);\nvoid move(int state) {\nload(state); int source = location;\n";
    for edge in leaves.chunk_by(|_, next| next.0 != "source").skip(1) {
        let part = |kind, otherwise: &str| texts(edge, kind).pop().unwrap_or(otherwise.to_owned());
        let select = part("select", "picked : int[0,0]");
        let (min, max, _) = ranged(select.strip_prefix("picked : ").unwrap()).unwrap();
        let [source, target, guard, update] =
            ["source", "target", "guard", "assignment"].map(|kind| part(kind, "1"));
        _ = writeln!(c, "if (source == {source}) for (int picked = {min}; picked <= {max}; picked++)");
        _ = writeln!(c, "  if (load(state), {guard}) {{ {update}; arrive({target}); }}");
    }
    c + "}\n" + SEARCH
}

/// Whether each goal is reached, and then whether a path is cut short.
fn search(name: &str, xml: &str) -> Vec<bool> {
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("uppaal-{name}"));
    let source = program.with_extension("c");
    std::fs::write(program.with_extension("xml"), xml).unwrap();
    std::fs::write(&source, in_c(xml)).unwrap();
    assert!(Command::new("cc").arg("-w").arg(&source).arg("-o").arg(&program).status().unwrap().success());
    let output = Command::new(&program).output().unwrap();
    assert!(output.status.success(), "{}: {}", source.display(), String::from_utf8_lossy(&output.stdout));
    output.stdout.trim_ascii().iter().map(|answer| *answer == b'1').collect()
}

/// Returns false if the system is too large or cannot be exported.
fn agrees(name: &str, system: &System, goals: &[Goal]) -> bool {
    let untimed = digitise(system).unwrap().system;
    let (Some(explored), Ok(xml)) = (explore(&untimed, 10_000), uppaal(system, goals)) else { return false };
    let reached = goals.iter().map(|goal| match goal {
        Goal::State(condition) => {
            explored.states.keys().any(|state| Interpreter::new(&untimed).holds(state, condition))
        }
        Goal::Note(note) => explored.notes.contains_key(note),
        Goal::ArithmeticFault => explored.stops.contains_key(&Stop::DivisionByZero),
    });
    let expected: Vec<bool> = reached.chain([explored.stops.keys().any(|stop| stop.is_open())]).collect();
    assert_eq!(search(name, &xml), expected, "{name}");
    true
}

#[test]
fn timed_networks_reach_the_same_goals() {
    let compared = seeds(30).filter(|seed| {
        let mut network = Network::new(*seed, 500_000);
        let mut goals: Vec<Goal> = (0..network.notes).map(NoteId).map(Goal::Note).collect();
        goals.extend((0..20).map(|_| Goal::State(Expr::all([(); 3].map(|()| network.condition())))));
        agrees(&format!("timed-{seed}"), &network.system, &goals)
    });
    assert!(compared.count() >= 20);
}

#[test]
fn every_kind_of_statement_reaches_the_same_goals() {
    let compared = seeds(60).filter(|seed| {
        let mut generator = Generator::new(*seed, Features::default());
        let goals = generator.goals();
        agrees(&format!("plain-{seed}"), &generator.system, &goals)
    });
    assert!(compared.count() >= 30);
}

#[test]
fn refuses_a_bound_that_is_too_many_units() {
    let mut system = System { at_rest: Some(Expr::TRUE), ..System::default() };
    for micros in [1, 1 << 30] {
        system.clocks.alloc(Clock {
            name: "t".into(),
            running: Expr::TRUE,
            deadline: Some(Expr::int(micros)),
        });
    }
    assert!(uppaal(&system, &[]).unwrap_err().0.contains("whole numbers up to"));
}
