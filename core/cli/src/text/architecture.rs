//! Each architecture's loops, or else its order of evaluation.

use statewalk_report::Report;
use statewalk_report::architecture::Loop;

use super::{Lines, cut_at};

/// `--json` has them all.
fn first(ports: &[String]) -> Vec<String> {
    cut_at(100, ports)
}

impl Lines {
    pub(super) fn architectures(&mut self, report: &Report) {
        for architecture in &report.architectures {
            self.gap();
            self.line(&format!("Architecture {}: {}", architecture.name, architecture.size()));
            self.indented(|out| {
                report
                    .loops
                    .iter()
                    .filter(|each| each.system == architecture.name)
                    .for_each(|each| out.cycles(each));
                for order in &architecture.orders {
                    out.line(&format!("No loop {}.", order.phase.during()));
                    out.indented(|out| out.list("order of evaluation", &first(&order.ports)));
                }
            });
        }
    }

    fn cycles(&mut self, found: &Loop) {
        self.line(&format!("{}, with {}.", found.title(), found.cycles_counted()));
        self.indented(|out| {
            out.list("ports", &first(&found.ports));
            out.list("shortest cycle", &first(&found.cycle));
            out.list("no dependencies declared", &first(&found.undeclared));
            out.list("delay", &first(&found.delays.iter().map(|ends| ends.join(" -> ")).collect::<Vec<_>>()));
        });
    }
}
