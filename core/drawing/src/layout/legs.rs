//! Which way each link runs, and its leg in each region that it passes.

use crate::figure::{Graph, Shape};

#[derive(Clone, Copy)]
pub struct End {
    pub figure: usize,
    /// The leg on which the link goes on inside the figure.
    pub inner: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Leg {
    pub link: usize,
    pub region: usize,
    /// `None` is the region's top or bottom.
    pub upper: Option<End>,
    pub lower: Option<End>,
    pub has_label: bool,
    /// At the bottom it turns into another region of the same figure.
    pub meets_neighbour: bool,
}

#[derive(Default)]
pub struct Plan {
    pub legs: Vec<Leg>,
    /// By region: its figures, in an order that every leg in it follows downwards.
    pub members: Vec<Vec<usize>>,
    pub legs_in: Vec<Vec<usize>>,
    /// By figure: its position among its region's members.
    pub position: Vec<usize>,
    /// By figure: the links from it to itself, which have no legs.
    pub loops: Vec<Vec<usize>>,
    /// By figure: the most legs that meet its top, or its bottom.
    pub crowding: Vec<usize>,
    /// By link: its legs from source to target, and whether it runs up each.
    pub journeys: Vec<Vec<(usize, bool)>>,
}

impl Plan {
    pub fn new(graph: &Graph) -> Plan {
        let (figures, regions) = (graph.figures.len(), graph.regions.len());
        let chains: Vec<[Vec<usize>; 2]> =
            graph.links.iter().map(|link| chains(graph, link.source, link.target)).collect();
        let mut plan = Plan {
            members: vec![Vec::new(); regions],
            legs_in: vec![Vec::new(); regions],
            position: vec![0; figures],
            loops: vec![Vec::new(); figures],
            ..Plan::default()
        };
        for figure in order(graph, &chains) {
            let members = &mut plan.members[graph.figures[figure].region];
            plan.position[figure] = members.len();
            members.push(figure);
        }
        for (link, [from, to]) in chains.iter().enumerate() {
            let journey = plan.journey(graph, link, from, to);
            plan.journeys.push(journey);
        }
        let mut meeting = vec![[0, 0]; figures];
        for leg in &plan.legs {
            leg.upper.into_iter().for_each(|end| meeting[end.figure][0] += 1);
            leg.lower.into_iter().for_each(|end| meeting[end.figure][1] += 1);
        }
        plan.crowding = meeting.into_iter().map(|[below, above]| below.max(above)).collect();
        plan
    }

    fn journey(&mut self, graph: &Graph, link: usize, from: &[usize], to: &[usize]) -> Vec<(usize, bool)> {
        let region = |figure: usize| graph.figures[figure].region;
        let (leaving, arriving, middle) = match (from.split_last(), to.split_last()) {
            (None, None) => {
                self.loops[graph.links[link].source].push(link);
                return Vec::new();
            }
            (Some((&source, from)), Some((&target, to))) if region(source) == region(target) => {
                let is_upwards = self.position[source] > self.position[target];
                let leaving = self.climb(graph, link, from, is_upwards);
                let arriving = self.climb(graph, link, to, !is_upwards);
                let end = |figure, legs: &[usize]| Some(End { figure, inner: legs.last().copied() });
                let (source_end, target_end) = (end(source, &leaving), end(target, &arriving));
                let (upper, lower) =
                    if is_upwards { (target_end, source_end) } else { (source_end, target_end) };
                let middle = self.add(Leg {
                    link,
                    region: region(source),
                    upper,
                    lower,
                    has_label: true,
                    meets_neighbour: false,
                });
                (leaving, arriving, Some((middle, is_upwards)))
            }
            // Between a figure and one inside it, or between its regions.
            _ => {
                let (leaving, arriving) =
                    (self.climb(graph, link, from, false), self.climb(graph, link, to, from.is_empty()));
                let outermost: Vec<usize> =
                    leaving.last().into_iter().chain(arriving.last()).copied().collect();
                outermost.iter().for_each(|&leg| self.legs[leg].meets_neighbour = outermost.len() == 2);
                self.legs[outermost[0]].has_label = true;
                (leaving, arriving, None)
            }
        };
        let leaving = leaving.into_iter().map(|leg| (leg, self.legs[leg].upper.is_none()));
        let arriving = arriving.into_iter().rev().map(|leg| (leg, self.legs[leg].lower.is_none()));
        leaving.chain(middle).chain(arriving).collect()
    }

    /// A leg from each figure of the chain to the top or the bottom of its region.
    fn climb(&mut self, graph: &Graph, link: usize, chain: &[usize], to_top: bool) -> Vec<usize> {
        let mut legs: Vec<usize> = Vec::new();
        for &figure in chain {
            let end = Some(End { figure, inner: legs.last().copied() });
            let (upper, lower) = if to_top { (None, end) } else { (end, None) };
            let region = graph.figures[figure].region;
            legs.push(self.add(Leg { link, region, upper, lower, has_label: false, meets_neighbour: false }));
        }
        legs
    }

    fn add(&mut self, leg: Leg) -> usize {
        self.legs_in[leg.region].push(self.legs.len());
        self.legs.push(leg);
        self.legs.len() - 1
    }
}

/// Each end and the figures that hold it, from the inside out, without those that hold or are both ends.
fn chains(graph: &Graph, source: usize, target: usize) -> [Vec<usize>; 2] {
    let [mut from, mut to] = [source, target].map(|end| graph.ancestry(end).collect::<Vec<_>>());
    while from.last().is_some() && from.last() == to.last() {
        from.pop();
        to.pop();
    }
    [from, to]
}

/// The reverse postorder of a search from the initial figures, in which only links that close a cycle run backwards.
fn order(graph: &Graph, chains: &[[Vec<usize>; 2]]) -> Vec<usize> {
    let count = graph.figures.len();
    let (mut next, mut is_led_to) = (vec![Vec::new(); count], vec![false; count]);
    for [from, to] in chains.iter().rev() {
        if let (Some(&source), Some(&target)) = (from.last(), to.last())
            && graph.figures[source].region == graph.figures[target].region
        {
            next[source].push(target);
            is_led_to[target] = true;
        }
    }
    let mut roots: Vec<usize> = (0..count).collect();
    roots.sort_by_key(|&figure| (graph.figures[figure].shape != Shape::Initial, is_led_to[figure]));
    let (mut is_seen, mut finished) = (vec![false; count], Vec::new());
    for root in roots {
        let mut stack = Vec::from_iter((!std::mem::replace(&mut is_seen[root], true)).then_some(root));
        while let Some(&figure) = stack.last() {
            match next[figure].pop() {
                Some(target) => {
                    stack.extend((!std::mem::replace(&mut is_seen[target], true)).then_some(target))
                }
                None => finished.extend(stack.pop()),
            }
        }
    }
    finished.reverse();
    finished
}
