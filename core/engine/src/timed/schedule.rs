//! Gives a path of edges concrete delays, by solving for the earliest instant of each step.

use rustc_hash::FxHashMap;
use statewalk_ir::{MICROS_PER_SECOND, Move, Run, gcd};

use super::discrete::{Discrete, EdgeId, StateId};
use super::timing::Timing;
use crate::Ending;
use crate::retrace::extend;

/// A loop is unrolled in search of repeating clock values, up to this many steps.
const MOST_UNROLLED: usize = 1 << 20;

/// Instant `later` is at least `micros` after instant `earlier`. A negative gap is an upper bound.
#[derive(Clone, Copy)]
struct Gap {
    earlier: usize,
    later: usize,
    micros: i64,
}

/// Instant i is that of edge i, the first being the start's. One more instant ends the run.
pub(crate) struct Schedule {
    edges: Vec<EdgeId>,
    /// The state that each edge leaves.
    sources: Vec<StateId>,
    /// For the state after each edge, the instant of each running clock's last restart.
    restarts: Vec<Vec<usize>>,
    gaps: Vec<Gap>,
    /// Divides a second and every bound on the path, so any strict bound can be missed by this much.
    grain: i64,
}

impl Schedule {
    pub fn new(discrete: &Discrete, edges: Vec<EdgeId>) -> Schedule {
        let mut schedule = Schedule {
            edges: Vec::new(),
            sources: Vec::new(),
            restarts: Vec::new(),
            gaps: Vec::new(),
            grain: MICROS_PER_SECOND,
        };
        let (mut state, stopped) = (Discrete::ORIGIN, Timing::default());
        for (now, &edge) in edges.iter().enumerate() {
            let (source, effect) = (discrete.timing(state), discrete.effect(edge));
            let old = schedule.restarts.last().cloned().unwrap_or_default();
            let restart_of = |clock| source.dimension(clock).checked_sub(1).map(|position| old[position]);
            schedule.sources.push(state);
            for wait in &effect.waits {
                schedule.at_least(restart_of(wait.clock).unwrap_or(now), now, wait.micros);
            }
            let target = discrete.target(edge).map_or(&stopped, |target| discrete.timing(target));
            schedule.at_least(now, now + 1, 0);
            if !target.may_delay {
                schedule.at_most(now, now + 1, 0);
            }
            let mut restarts = Vec::new();
            for running in &target.clocks {
                let restart =
                    restart_of(running.clock).filter(|_| !effect.restarted.contains(&running.clock));
                restarts.push(restart.unwrap_or(now));
                running
                    .deadline
                    .into_iter()
                    .for_each(|deadline| schedule.at_most(restart.unwrap_or(now), now + 1, deadline));
            }
            schedule.restarts.push(restarts);
            state = discrete.target(edge).unwrap_or(state);
        }
        Schedule { edges, ..schedule }
    }

    pub fn edges(&self) -> &[EdgeId] {
        &self.edges
    }

    pub fn end(&self) -> usize {
        self.edges.len()
    }

    /// When each clock that runs at the end was last restarted.
    pub fn last_restarts(&self) -> Vec<usize> {
        self.restarts.last().cloned().unwrap_or_default()
    }

    pub fn at_least(&mut self, earlier: usize, later: usize, micros: i64) {
        self.grain = gcd(self.grain, micros.abs());
        self.gaps.push(Gap { earlier, later, micros });
    }

    pub fn at_most(&mut self, earlier: usize, later: usize, micros: i64) {
        self.at_least(later, earlier, -micros);
    }

    pub fn more_than(&mut self, earlier: usize, later: usize, micros: i64) {
        self.at_least(earlier, later, micros + gcd(self.grain, micros));
    }

    /// Several of these must share one grain, so they are given together as (earlier, micros).
    pub fn ends_less_than(&mut self, limits: &[(usize, i64)]) {
        let grain = limits.iter().fold(self.grain, |grain, (_, micros)| gcd(grain, *micros));
        limits.iter().for_each(|(earlier, micros)| self.at_most(*earlier, self.end(), micros - grain));
    }

    pub fn least_duration(&self) -> Result<i64, Ending> {
        Ok(self.solve().ok_or_else(impossible)?[self.end()])
    }

    pub fn run(&self, discrete: &mut Discrete) -> Result<Run, Ending> {
        self.moves(discrete, &self.solve().ok_or_else(impossible)?, None, self.end())
    }

    /// Bellman and Ford's method, with sweeps in both directions so that few are needed.
    fn solve(&self) -> Option<Vec<i64>> {
        let mut times = vec![0i64; self.end() + 1];
        for _ in 0..=times.len() {
            let mut changed = false;
            for gap in self.gaps.iter().chain(self.gaps.iter().rev()) {
                let least = times[gap.earlier].checked_add(gap.micros)?;
                changed |= least > times[gap.later];
                times[gap.later] = times[gap.later].max(least);
            }
            if times[0] > 0 || !changed {
                return (times[0] == 0).then_some(times);
            }
        }
        None
    }

    fn moves(
        &self,
        discrete: &mut Discrete,
        times: &[i64],
        loop_from: Option<usize>,
        end: usize,
    ) -> Result<Run, Ending> {
        let mut run = Run::default();
        for now in 0..=end {
            if now > 0 && times[now] > times[now - 1] {
                run.moves.push(Move::Delay(times[now] - times[now - 1]));
            }
            if loop_from == Some(now) {
                run.loop_start = Some(run.moves.len());
            }
            if now < end {
                for taken in discrete.retrace(self.sources[now], self.edges[now])? {
                    extend(&mut run, taken.clone());
                }
            }
        }
        Ok(run)
    }
}

fn impossible() -> Ending {
    Ending::Failed("no delays fit a path that the zones allow".into())
}

/// Edges that can be taken once, then edges that can be taken again and again.
pub(crate) struct Lasso {
    pub stem: Vec<EdgeId>,
    pub cycle: Vec<EdgeId>,
}

/// What must be added for a cycle to take time, or to take none.
#[derive(Clone, Copy)]
enum Pace {
    Frozen,
    /// Its own waits take time.
    Waits,
    /// From a round on, time passes after this edge of the cycle.
    Lingers {
        after: usize,
        micros: i64,
        from_round: usize,
    },
}

impl Lasso {
    /// An endless run whose loop restores the clocks, and takes time unless it is `frozen`.
    pub fn run(&self, discrete: &mut Discrete, frozen: bool) -> Result<Run, Ending> {
        let mut pace = if frozen { Pace::Frozen } else { self.pace(discrete) };
        let mut rounds = 4;
        loop {
            let schedule = self.unrolled(discrete, rounds, pace);
            let Some(times) = schedule.solve() else {
                // A clock from the stem may be too near its deadline. Two rounds restart them all.
                let Pace::Lingers { from_round: from_round @ 0, .. } = &mut pace else {
                    return Err(impossible());
                };
                *from_round = 2;
                continue;
            };
            if let Some((from, to)) = self.repetition(&schedule, &times, pace) {
                return schedule.moves(discrete, &times, Some(from), to);
            }
            rounds *= 2;
            if rounds * self.cycle.len() > MOST_UNROLLED.max(16 * self.cycle.len()) {
                return Err(Ending::Failed(
                    "an endless run exists, but its delays take too long to repeat".into(),
                ));
            }
        }
    }

    fn pace(&self, discrete: &Discrete) -> Pace {
        let effects = || self.cycle.iter().map(|edge| discrete.effect(*edge));
        let restarted: Vec<_> = effects().flat_map(|effect| &effect.restarted).collect();
        let timings = || {
            self.cycle.iter().filter_map(|edge| discrete.target(*edge)).map(|state| discrete.timing(state))
        };
        if effects().flat_map(|effect| &effect.waits).any(|wait| restarted.contains(&&wait.clock)) {
            return Pace::Waits;
        }
        let deadlines = timings().flat_map(|timing| &timing.clocks).filter_map(|running| running.deadline);
        let micros = deadlines.filter(|deadline| *deadline > 0).fold(MICROS_PER_SECOND, i64::min);
        // Only an untimed system has a cycle with nowhere to linger.
        let after = timings().position(|timing| timing.may_delay);
        after.map_or(Pace::Frozen, |after| Pace::Lingers { after, micros, from_round: 0 })
    }

    fn round_begins(&self, round: usize) -> usize {
        self.stem.len() + round * self.cycle.len()
    }

    fn unrolled(&self, discrete: &Discrete, rounds: usize, pace: Pace) -> Schedule {
        let mut schedule = Schedule::new(discrete, [self.stem.clone(), self.cycle.repeat(rounds)].concat());
        match pace {
            Pace::Frozen => schedule.at_most(self.stem.len(), schedule.end(), 0),
            Pace::Waits => {}
            Pace::Lingers { after, micros, from_round } => {
                for instant in (from_round..rounds).map(|round| self.round_begins(round) + after) {
                    schedule.at_least(instant, instant + 1, micros);
                }
            }
        }
        schedule
    }

    /// The first two beginnings of rounds at which the clocks that the cycle restarts read the same.
    fn repetition(&self, schedule: &Schedule, times: &[i64], pace: Pace) -> Option<(usize, usize)> {
        let cycling: Vec<bool> =
            schedule.last_restarts().iter().map(|restart| *restart >= self.stem.len()).collect();
        let mut seen = FxHashMap::default();
        for now in (self.stem.len()..schedule.end()).step_by(self.cycle.len()) {
            let restarts = schedule.restarts[now - 1].iter().zip(&cycling).filter(|(_, cycling)| **cycling);
            let values: Vec<i64> = restarts.map(|(restart, _)| times[now] - times[*restart]).collect();
            if let Some(before) = seen.insert(values, now)
                && (matches!(pace, Pace::Frozen) || times[before] < times[now])
            {
                return Some((before, now));
            }
        }
        None
    }
}
