//! A check as hosts drive it: a search under way, or a report that needed none.

use statewalk_report::{Progress, Report};

use crate::check;

pub struct Check {
    search: Option<check::Check>,
    settled: Report,
}

impl Check {
    pub(crate) fn searching(search: check::Check) -> Check {
        Check { search: Some(search), settled: Report::default() }
    }

    pub(crate) fn settled(report: Report) -> Check {
        Check { search: None, settled: report }
    }

    /// Works for a few milliseconds. Returns true once every result is in.
    pub fn advance(&mut self) -> bool {
        self.search.as_mut().is_none_or(check::Check::advance)
    }

    /// What is still undecided becomes unknown.
    pub fn cancel(&mut self) {
        self.search.iter_mut().for_each(check::Check::cancel);
    }

    pub fn progress(&self) -> Progress {
        self.search.as_ref().map(check::Check::progress).unwrap_or_default()
    }

    /// Holds the results that are decided so far.
    pub fn report(&self) -> Report {
        self.search.as_ref().map_or_else(|| self.settled.clone(), check::Check::report)
    }
}
