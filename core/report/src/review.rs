//! Accepted findings, and what a report comes to once they are set aside.

use serde::{Deserialize, Serialize};

use crate::{Acceptance, CheckResult, Finding, Report, Severity, Verdict};

/// The version of the file of accepted findings.
pub const ACCEPTANCE_VERSION: u32 = 1;

/// The JSON file of accepted findings that the page and the command line both take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AcceptanceFile {
    pub version: u32,
    pub accepted: Vec<Acceptance>,
}

impl AcceptanceFile {
    pub fn new(accepted: Vec<Acceptance>) -> Self {
        AcceptanceFile { version: ACCEPTANCE_VERSION, accepted }
    }

    /// The acceptances, or why the file cannot be honoured.
    pub fn into_accepted(self) -> Result<Vec<Acceptance>, String> {
        if self.version != ACCEPTANCE_VERSION {
            return Err(format!("it has version {}, and only {ACCEPTANCE_VERSION} is known", self.version));
        }
        match self.accepted.iter().find(|acceptance| acceptance.reason.trim().is_empty()) {
            Some(bare) => Err(format!("it accepts `{}` at `{}` without a reason", bare.rule, bare.element)),
            None => Ok(self.accepted),
        }
    }
}

impl Finding {
    pub fn counts_against_model(&self) -> bool {
        self.severity != Severity::Note && self.accepted.is_none()
    }
}

impl CheckResult {
    /// Violated, and by more than accepted findings.
    pub fn counts_against_model(&self) -> bool {
        let excused = self.findings.iter().any(|finding| finding.accepted.is_some())
            && !self.findings.iter().any(Finding::counts_against_model);
        self.verdict == Verdict::Violated && !excused
    }
}

impl Report {
    /// The verdict on the whole. An error that a rule reports is a violation, unless it was accepted.
    pub fn verdict(&self) -> Verdict {
        let has_error =
            self.diagnostics.iter().any(|d| d.severity == Severity::Error && d.accepted.is_none());
        if has_error || self.results.iter().any(CheckResult::counts_against_model) {
            Verdict::Violated
        } else if self.results.iter().any(|result| result.verdict == Verdict::Unknown) {
            Verdict::Unknown
        } else {
            Verdict::Holds
        }
    }
}
