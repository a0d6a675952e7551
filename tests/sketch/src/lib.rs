//! A compact notation for the models of tests, written out as the JSON that Cameo's MDK and MMS 4 export.
//!
//! ```
//! let json = statewalk_sketch::mms(r#"
//!     signal Go(n: Integer), Done
//!     interface Command { in Go; out Done }
//!     block Worker {
//!         attr x: Integer = 0
//!         port p: Command
//!         machine {
//!             initial -> Idle
//!             state Idle
//!             state Busy entry "x++" exit { send Done via p }
//!             Idle -> Busy on Go via p if "x < 3"
//!             Busy -> Idle after "10 s" do "x = x - 1"
//!         }
//!     }
//!     block System { port p: Command; part w: Worker; connect p to w.p }
//!     run System
//! "#);
//! assert!(json.contains(r#""type":"StateMachine""#));
//! ```
//!
//! A statement ends at a line break or `;`, and `//` starts a comment. Scripts go in `"…"`, with `'`
//! or `\"` inside; a name with spaces goes in `'…'`. Below, `[…]` is optional and `…` repeats. Clauses
//! come in any order.
//!
//! **Names** may be used before they are declared. The nearest element of a fitting kind is meant,
//! and `A.B` looks inside `A`, its type and its generals. A name that resolves to nothing becomes a
//! dangling id, and `none` an empty reference. A transition, connector, node or edge is named by a
//! label in front: `t1: A -> B`.
//!
//! # Structure
//!
//! ```text
//! package P { … }
//! signal Go[(n: Integer = 1, …)] [extends Base, …], Stop, …
//! enum Mode(off, on)
//! valuetype Volt [extends Real]
//! block B [extends A, …] { … }               also `interface` and `constraintblock`
//! run B [unit second]                        a simulation configuration
//!
//! attr x[: Integer] [[0..*]] [= VALUE] [readonly] [redefines x]     in a block or a machine
//! part p: B [[2]] [redefines p]              `ref` for a reference
//! port p[: [~]I] [[2]] [behavior] [full] [redefines p]
//! in Go, …                                   flow properties; also `out`, `inout` and `reception`
//! connect a.p to b.c.q                       `bind` for a binding connector; any number of ends
//! operation op[(PARAMETER, …)] [do BEHAVIOR]
//! constraint [Name] "x >= 0"
//! machine [Name] { … }                       a block's first is its behaviour, unless marked `spare`
//! activity Name[(PARAMETER, …)] [main] [{ … }]          `main` makes it the block's behaviour
//! script Name[(PARAMETER, …)] [main] ["x++"]
//! sequence Name { a in State; a.b holds "x < 80"; a -> b on Go; fragment neg { … } }
//! ```
//!
//! - A type is `Boolean`, `Integer`, `Real`, `String` or a name.
//! - A VALUE is `5`, `0.5`, `true`, an enumeration literal, `"an expression"` or `text "a string literal"`.
//!   The default of a `String` needs no `text`.
//! - A PARAMETER is `[in|out|inout|return] name[: Type] [= VALUE]`.
//! - A BEHAVIOR is `"a script"`, the name of an activity or script, or `{ an activity's body }`.
//!
//! # Machines
//!
//! ```text
//! state A, B, …
//! state S [entry BEHAVIOR] [exit BEHAVIOR] [do BEHAVIOR] [defer Go, …] [invariant "…"] [submachine M] [{ … }]
//! region [Name] { … }                        a body's only region need not be written
//! final F                                    also choice, junction, fork, join, history, deephistory,
//!                                            terminate, entrypoint and exitpoint; `i: initial`
//! pointref r = M.point, …                    in a submachine state: a connection point reference
//! A -> B [TRIGGER…] [if "guard" | else] [do BEHAVIOR] [local | internal]
//! internal A [TRIGGER…] …                    short for `A -> A … internal`
//! ```
//!
//! - A state's clauses may also be statements of its body.
//! - `initial -> A` and `A -> final` make a new, unnamed vertex, and `A -> B -> C` two transitions.
//! - A TRIGGER is `on Go, … [via p, …]`, `after "10 s"`, `at "10 s"`, `when "x > 1"`, `call op` or `any`.
//!
//! # Activities
//!
//! ```text
//! a: action ["x++"]                          every action takes [(PIN, …)] [takes "1 s" [to "2 s"]]
//! c: call Behavior [async]                   `call none` is a placeholder
//! o: invoke op [via p]
//! s: send Go [via p]
//! w: accept TRIGGER… [unmarshall]            `accept Go` is short for `accept on Go`
//! v: value VALUE                             has the pin `result`, as do `read x` and `self`
//! u: write x [append]                        has the pin `value`
//! n: structured { … }
//! decision d [input edge] [using Behavior]   also merge, fork, join, buffer, initial, final, flowfinal
//! interruptible R(a, w, …)
//! a -> b [if "guard" | else] [interrupts R] [probability 0.3]
//! ```
//!
//! - A body with no edges runs its nodes in a line, from an initial node to a final one.
//! - `initial`, `final` and `flowfinal` at the end of an edge make a new node. In `a -> b -> c` the
//!   clauses belong to the first edge.
//! - `=>` is an object flow, as is any edge at a pin: `v.result -> u.value`.
//! - A PIN is `[out|target] name[: Type] [= VALUE]`, or a bare number, Boolean or `"expression"` for a
//!   value pin: `send Go("x + 1")`. Each parameter has a node of its name.
//!
//! # Anything else
//!
//! `element Metaclass [Name] [{ … }]` makes any element, in a package, block or activity. The clause
//! `@field=…` on a statement overrides a field of its element with a string, number, Boolean, `none`,
//! name or `[list, …]`: `A -> B @kind="local" @targetId=none`.

mod activity;
mod machine;
mod notation;
mod sequence;
mod store;
mod structure;

use std::path::{Path, PathBuf};

/// The model that `text` describes, as MMS JSON.
///
/// # Panics
/// If `text` breaks the notation; the message quotes the line.
pub fn mms(text: &str) -> String {
    let mut store = store::Store::new();
    store.members(store::MODEL, notation::statements(text));
    store.finish()
}

/// A file or folder of the corpus beside the checkout. Says that the test is skipped if there is no corpus.
pub fn corpus(relative: &str) -> Option<PathBuf> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus");
    if !corpus.is_dir() {
        // Written past the test harness, which hides what a passing test prints.
        let notice = format!("skipped: {relative} needs ../shared/corpus\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).expect("standard error is open");
        return None;
    }
    Some(corpus.join(relative))
}
