//! Seeded random statecharts against a small interpreter of the `uml` reading that shares no code
//! with the lowering: nested and orthogonal states, transitions across levels, guards, every order.

use std::collections::BTreeSet;

use fastrand::Rng;
use statewalk_report::{Request, Verdict};

use crate::support::{check, seeds, sketch};

const MODULUS: u32 = 5;

/// `x = (a * x + b) % MODULUS`. Such updates rarely commute.
type Update = Option<(u32, u32)>;

struct State {
    region: usize,
    regions: Vec<usize>,
    entry: Update,
    exit: Update,
}

struct Region {
    owner: Option<usize>,
    /// The first is the initial one.
    states: Vec<usize>,
}

struct Transition {
    source: usize,
    target: usize,
    signal: u8,
    /// Enabled while x is below this.
    below: u32,
    effect: Update,
}

#[derive(Default)]
struct Chart {
    states: Vec<State>,
    regions: Vec<Region>,
    transitions: Vec<Transition>,
}

type Configuration = (BTreeSet<usize>, u32);
type Outcomes = BTreeSet<Configuration>;

fn update(random: &mut Rng) -> Update {
    (random.u8(..3) == 0).then(|| (random.u32(1..MODULUS), random.u32(..MODULUS)))
}

fn apply(update: Update, x: u32) -> u32 {
    update.map_or(x, |(a, b)| (a * x + b) % MODULUS)
}

fn script(keyword: &str, update: Update) -> String {
    update.map(|(a, b)| format!(" {keyword} \"x = ({a} * x + {b}) % {MODULUS}\"")).unwrap_or_default()
}

fn in_every_order(
    items: &[usize],
    from: Configuration,
    run: &dyn Fn(usize, Configuration) -> Outcomes,
) -> Outcomes {
    let first_then_rest = |&first: &usize| {
        let rest: Vec<usize> = items.iter().copied().filter(|&other| other != first).collect();
        run(first, from.clone()).into_iter().flat_map(move |next| in_every_order(&rest, next, run))
    };
    if items.is_empty() { [from.clone()].into() } else { items.iter().flat_map(first_then_rest).collect() }
}

impl Chart {
    fn random(random: &mut Rng) -> Chart {
        let mut chart = Chart::default();
        chart.add_region(random, None, 0);
        for _ in 0..chart.states.len() * 2 {
            let source = random.usize(..chart.states.len());
            let near = random.choice(&chart.regions[chart.states[source].region].states).copied().unwrap();
            let target = if random.u8(..3) == 0 { random.usize(..chart.states.len()) } else { near };
            chart.transitions.push(Transition {
                source,
                target,
                signal: random.u8(..2),
                below: random.u32(1..MODULUS * 2),
                effect: update(random),
            });
        }
        chart
    }

    fn add_region(&mut self, random: &mut Rng, owner: Option<usize>, depth: u32) -> usize {
        let region = self.regions.len();
        self.regions.push(Region { owner, states: Vec::new() });
        for _ in 0..2 {
            let state = self.states.len();
            self.states.push(State {
                region,
                regions: Vec::new(),
                entry: update(random),
                exit: update(random),
            });
            self.regions[region].states.push(state);
            for _ in 0..if depth < 2 {
                random.usize(..4 - depth as usize).saturating_sub(depth as usize)
            } else {
                0
            } {
                let inner = self.add_region(random, Some(state), depth + 1);
                self.states[state].regions.push(inner);
            }
        }
        region
    }

    fn draw(&self, region: usize) -> String {
        let state = |&id: &usize| {
            let State { regions, entry, exit, .. } = &self.states[id];
            let inner: String =
                regions.iter().map(|&inner| format!("region {{ {} }}\n", self.draw(inner))).collect();
            format!("state s{id}{}{} {{ {inner} }}\n", script("entry", *entry), script("exit", *exit))
        };
        let states = &self.regions[region].states;
        format!("initial -> s{}\n{}", states[0], states.iter().map(state).collect::<String>())
    }

    fn text(&self) -> String {
        let line = |each: &Transition| {
            format!(
                "s{} -> s{} on E{} if \"x < {}\"{}\n",
                each.source,
                each.target,
                each.signal,
                each.below,
                script("do", each.effect)
            )
        };
        let transitions: String = self.transitions.iter().map(line).collect();
        format!(
            "signal E0, E1\nblock M {{ attr x: Integer = 0\nmachine {{ {}{transitions} }} }}",
            self.draw(0)
        )
    }

    fn ancestry(&self, state: usize) -> Vec<usize> {
        std::iter::successors(Some(state), |&inner| self.regions[self.states[inner].region].owner).collect()
    }

    /// The outermost state that the transition leaves.
    fn leaves(&self, transition: &Transition) -> usize {
        let around_target: Vec<usize> =
            self.ancestry(transition.target).iter().map(|&state| self.states[state].region).collect();
        self.ancestry(transition.source)
            .into_iter()
            .find(|&state| around_target.contains(&self.states[state].region))
            .unwrap()
    }

    fn enter(&self, region: usize, towards: &[usize], (mut active, x): Configuration) -> Outcomes {
        let states = &self.regions[region].states;
        let state = *states.iter().find(|state| towards.contains(state)).unwrap_or(&states[0]);
        active.insert(state);
        in_every_order(
            &self.states[state].regions,
            (active, apply(self.states[state].entry, x)),
            &|inner, from| self.enter(inner, towards, from),
        )
    }

    fn exit(&self, region: usize, from: Configuration) -> Outcomes {
        let state = *self.regions[region].states.iter().find(|state| from.0.contains(state)).unwrap();
        let emptied =
            in_every_order(&self.states[state].regions, from, &|inner, from| self.exit(inner, from));
        emptied
            .into_iter()
            .map(|(active, x)| (&active - &BTreeSet::from([state]), apply(self.states[state].exit, x)))
            .collect()
    }

    /// Fires those of the chosen transitions that lie in the region. Each region's share is atomic.
    fn fire(&self, region: usize, chosen: &[&Transition], from: Configuration) -> Outcomes {
        let state = *self.regions[region].states.iter().find(|state| from.0.contains(state)).unwrap();
        let Some(own) = chosen.iter().find(|each| self.leaves(each) == state) else {
            return in_every_order(&self.states[state].regions, from, &|inner, from| {
                self.fire(inner, chosen, from)
            });
        };
        let entering =
            |(active, x)| self.enter(region, &self.ancestry(own.target), (active, apply(own.effect, x)));
        self.exit(region, from).into_iter().flat_map(entering).collect()
    }

    /// Every largest set of enabled transitions that neither conflict nor lie outside an enabled one.
    fn step(&self, signal: u8, from: &Configuration) -> Outcomes {
        let enabled: Vec<&Transition> = self
            .transitions
            .iter()
            .filter(|each| each.signal == signal && from.0.contains(&each.source) && from.1 < each.below)
            .collect();
        let is_beaten = |each: &Transition| {
            enabled.iter().any(|other| self.ancestry(other.source)[1..].contains(&each.source))
        };
        let candidates: Vec<&Transition> = enabled.iter().copied().filter(|each| !is_beaten(each)).collect();
        let exits =
            |each: &Transition, other: &Transition| self.ancestry(other.source).contains(&self.leaves(each));
        let conflict = |left: usize, right: usize| {
            exits(candidates[left], candidates[right]) || exits(candidates[right], candidates[left])
        };
        let sets = (0..1_u32 << candidates.len())
            .map(|bits| (0..candidates.len()).filter(|index| bits >> index & 1 == 1).collect::<Vec<_>>());
        let is_largest = |set: &Vec<usize>| {
            (0..candidates.len()).all(|each| {
                set.contains(&each) != set.iter().any(|&other| other != each && conflict(each, other))
            })
        };
        sets.filter(is_largest)
            .flat_map(|set| {
                self.fire(0, &set.iter().map(|&index| candidates[index]).collect::<Vec<_>>(), from.clone())
            })
            .collect()
    }

    fn reachable(&self) -> Outcomes {
        let mut found = self.enter(0, &[], (BTreeSet::new(), 0));
        let mut pending: Vec<Configuration> = found.iter().cloned().collect();
        while let Some(from) = pending.pop() {
            pending.extend(
                (0..2).flat_map(|signal| self.step(signal, &from)).filter(|next| found.insert(next.clone())),
            );
        }
        found
    }
}

#[test]
fn the_lowering_reaches_exactly_what_the_reference_does() {
    for seed in seeds(40) {
        let chart = Chart::random(&mut Rng::with_seed(seed));
        let (text, expected) = (chart.text(), chart.reachable());
        let report = check(
            &sketch(&text),
            &Request { no_reduce: true, properties: vec!["always true".into()], ..Request::default() },
        );
        // Beside each configuration at rest there is one with each input in the pool.
        let inputs = report.environment.unwrap().inputs.len();
        assert_eq!(report.results[0].states as usize, expected.len() * (1 + inputs), "seed {seed}\n{text}");
        let describe = |(active, x): &Configuration| {
            format!(
                "reachable x == {x}{}",
                active.iter().map(|state| format!(" && s{state}")).collect::<String>()
            )
        };
        let request = Request {
            no_reduce: true,
            properties: expected.iter().take(30).map(describe).collect(),
            ..Request::default()
        };
        assert!(
            check(&sketch(&text), &request).results.iter().all(|result| result.verdict == Verdict::Holds),
            "seed {seed}\n{text}"
        );
    }
}
