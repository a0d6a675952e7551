//! Peak memory on a project that is all behaviour, which is the worst case: real ones are mostly diagrams.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::fmt::Write;

use statewalk_import::import;

use crate::{file, mms, xmi};

thread_local! {
    /// Bytes now held by this thread, and the most held so far.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

/// It never grows a block in place, so a move counts both copies.
struct Counting;

fn count(change: isize) {
    let (now, peak) = HELD.get();
    HELD.set((now + change, peak.max(now + change)));
}

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Blocks with a ring of ten states each, and ids as long as Cameo's.
fn project(blocks: usize) -> String {
    let mut text = String::new();
    for block in 0..blocks {
        let id = |what: &str, index: usize| format!("_19_0_2_bec02f9_15675{block:08}_{what}_{index:05}");
        let mut write = |line: String| writeln!(text, "{line}").unwrap();
        write(format!("<packagedElement xmi:type='uml:Signal' xmi:id='{}' name='Go{block}'/>", id("sig", 0)));
        write(format!(
            "<packagedElement xmi:type='uml:SignalEvent' xmi:id='{}' signal='{}'/>",
            id("event", 0),
            id("sig", 0)
        ));
        write(format!(
            "<packagedElement xmi:type='uml:Class' xmi:id='{}' name='Block{block}'>",
            id("block", 0)
        ));
        write(format!("<ownedBehavior xmi:type='uml:StateMachine' xmi:id='{}'>", id("machine", 0)));
        write(format!("<region xmi:type='uml:Region' xmi:id='{}'>", id("region", 0)));
        for index in 0..10 {
            let [state, transition, trigger, effect] =
                ["state", "trans", "trig", "effect"].map(|what| id(what, index));
            let (next, event) = (id("state", (index + 1) % 10), id("event", 0));
            write(format!(
                "<subvertex xmi:type='uml:State' xmi:id='{state}' name='State{index}' visibility='public'/>
                <transition xmi:type='uml:Transition' xmi:id='{transition}' visibility='public' source='{state}' target='{next}'>
                <trigger xmi:type='uml:Trigger' xmi:id='{trigger}' visibility='public' event='{event}'/>
                <effect xmi:type='uml:OpaqueBehavior' xmi:id='{effect}'><body>count = count + 1;</body></effect>
                </transition>"
            ));
        }
        write("</region></ownedBehavior></packagedElement>".to_owned());
    }
    xmi(&text, "")
}

/// The same, with a diagram of each machine that has nothing in it but positions.
fn drawn_project(blocks: usize) -> String {
    let mut diagrams = String::from("<xmi:Extension>");
    for block in 0..blocks {
        diagrams += "<mdOwnedViews>";
        for (index, (class, what)) in
            (0..10).flat_map(|index| [("State", "state"), ("Transition", "trans")].map(|kind| (index, kind)))
        {
            diagrams += &crate::sheets::symbol(
                class,
                &format!("_19_0_2_bec02f9_15675{block:08}_{what}_{index:05}"),
                "10, 20, 90, 40",
                "",
            );
        }
        diagrams += "</mdOwnedViews>";
    }
    project(blocks).replace("</xmi:XMI>", &format!("{diagrams}</xmi:Extension></xmi:XMI>"))
}

#[test]
fn a_project_opens_within_four_times_its_size() {
    let documents = [project(1500)];
    let json =
        serde_json::json!({"elements": mms::elements(&documents, mms::Tags::TaggedValues)}).to_string();
    let drawn = drawn_project(1500);
    for (format, text) in [("XMI", &documents[0]), ("XMI with diagrams", &drawn), ("JSON", &json)] {
        HELD.set((0, 0));
        let model = import(vec![file(format, text.as_str())]).unwrap();
        let ratio = HELD.get().1 as f64 / text.len() as f64;
        eprintln!("{format}: {} MB, peak {ratio:.2} times that", text.len() >> 20);
        assert_eq!(model.transitions.len(), 15_000);
        assert_eq!(model.sheets.iter().flatten().count(), if *text == drawn { 30_000 } else { 0 });
        assert!(ratio <= 4.0, "{format} took {ratio:.2} times its size");
    }
}
