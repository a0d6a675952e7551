//! What a discrete state says about time, read from the values of the kernel's probes.

use statewalk_ir::{ClockId, Expr, System, Value, index};

use crate::UNDEFINED;

#[derive(Debug, Default)]
pub(crate) struct Timing {
    /// At rest, and no deadline is zero.
    pub may_delay: bool,
    /// A zone has only these, in this order.
    pub clocks: Vec<Running>,
}

#[derive(Debug)]
pub(crate) struct Running {
    pub clock: ClockId,
    pub deadline: Option<i64>,
    /// All that steps may wait for before the clock's next restart: rising, and above zero.
    pub waits: Vec<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Wait {
    pub clock: ClockId,
    pub micros: i64,
}

impl Timing {
    /// A clock's index in a zone. One that is not running is the zone's zero.
    pub fn dimension(&self, clock: ClockId) -> usize {
        self.clocks.iter().position(|running| running.clock == clock).map_or(0, |position| position + 1)
    }

    pub fn may_last_for_ever(&self) -> bool {
        self.may_delay && self.clocks.iter().all(|running| running.deadline.is_none())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Constant(i64),
    Probe(usize),
}

impl Source {
    fn read(self, row: &[u64]) -> i64 {
        match self {
            Source::Constant(value) => value,
            Source::Probe(position) => row[position] as i64,
        }
    }
}

struct ClockSources {
    clock: ClockId,
    running: Source,
    deadline: Option<Source>,
    waits: Vec<Source>,
}

pub(super) struct Probes {
    atoms: Vec<Source>,
    at_rest: Source,
    clocks: Vec<ClockSources>,
    /// By step.
    waits: Vec<Option<(ClockId, Source)>>,
}

impl Probes {
    /// Also gives the expressions that the kernel must probe.
    pub fn new(system: &System, atoms: &[Expr]) -> (Probes, Vec<Expr>) {
        let mut exprs = Vec::new();
        let mut source = |expr: &Expr| match expr {
            Expr::Const(Value::Int(value)) => Source::Constant(*value),
            _ => {
                exprs.push(expr.clone());
                Source::Probe(exprs.len() - 1)
            }
        };
        let mut clocks: Vec<ClockSources> = (system.clocks.iter())
            .map(|(id, clock)| ClockSources {
                clock: id,
                running: source(&clock.running),
                deadline: clock.deadline.as_ref().map(&mut source),
                waits: Vec::new(),
            })
            .collect();
        let waits = system
            .steps
            .values()
            .map(|step| step.wait.as_ref().map(|wait| (wait.clock, source(&wait.at_least))));
        let waits: Vec<_> = waits.collect();
        waits.iter().flatten().for_each(|(clock, wait)| clocks[index(*clock)].waits.push(*wait));
        let at_rest = source(system.at_rest.as_ref().unwrap_or(&Expr::FALSE));
        (Probes { atoms: atoms.iter().map(source).collect(), at_rest, clocks, waits }, exprs)
    }

    pub fn timing(&self, row: &[u64]) -> Timing {
        let clocks = self.clocks.iter().filter(|sources| sources.running.read(row) != 0).map(|sources| {
            let mut waits: Vec<i64> =
                sources.waits.iter().map(|wait| wait.read(row)).filter(|wait| *wait > 0).collect();
            waits.sort_unstable();
            waits.dedup();
            Running {
                clock: sources.clock,
                deadline: sources.deadline.map(|deadline| deadline.read(row).max(0)),
                waits,
            }
        });
        let clocks: Vec<Running> = clocks.collect();
        Timing {
            may_delay: self.at_rest.read(row) != 0
                && clocks.iter().all(|running| running.deadline != Some(0)),
            clocks,
        }
    }

    pub fn clocks(&self) -> impl Iterator<Item = ClockId> {
        self.clocks.iter().map(|sources| sources.clock)
    }

    pub fn is_at_rest(&self, row: &[u64]) -> bool {
        self.at_rest.read(row) != 0
    }

    pub fn is_running(&self, row: &[u64], clock: ClockId) -> bool {
        self.clocks[index(clock)].running.read(row) != 0
    }

    pub fn letter(&self, row: &[u64]) -> Option<u64> {
        self.atoms.iter().rev().try_fold(0, |letter, atom| {
            let truth = atom.read(row) as u64;
            (truth != UNDEFINED).then_some(letter << 1 | u64::from(truth != 0))
        })
    }

    pub fn wait(&self, row: &[u64], step: usize) -> Option<Wait> {
        self.waits[step]
            .map(|(clock, wait)| Wait { clock, micros: wait.read(row) })
            .filter(|wait| wait.micros > 0)
    }
}
