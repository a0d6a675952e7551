//! Marks the code that the page's light worker leaves out, so that a first verdict needs a small download.
//!
//! The light worker and the whole one are the same program, except that only the whole one calls
//! [`link_all`]. Without that call the linker sees that [`begin`] never returns, and drops all that
//! follows it. A light worker that comes to a mark stops, and the page gives the job to a whole one.
//! So a mark can never change an answer. Natively it does nothing.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_WHOLE: AtomicBool = AtomicBool::new(cfg!(not(target_arch = "wasm32")));

pub fn link_all() {
    IS_WHOLE.store(true, Ordering::Relaxed);
}

/// What follows this call is only in the whole worker.
#[inline(always)]
pub fn begin() {
    // web/api/verifier.js looks for these words.
    assert!(IS_WHOLE.load(Ordering::Relaxed), "this needs the whole worker");
}
