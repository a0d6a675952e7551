//! Automatic layout of nested graphs.
//!
//! The layered layout misplaces an edge that ends at a figure with others inside. So each region is laid out alone, from the
//! inside out, and is then part of one box in the region around it. A link that crosses borders has a leg in each region
//! that it passes. Legs run downwards, and meet at the top or bottom of a box; regions stand side by side, so each touches both.

mod layers;
mod legs;

use statewalk_report::diagram::Label;

use crate::figure::{Graph, Places, Route, Shape, WIDEST_LINK_LABEL, label_size};
use crate::geometry::{Point, Rect, Size};
use layers::{Layers, Node, Span};
use legs::{End, Leg, Plan};

const REGION_PADDING: f32 = 16.0;
const REGION_TITLE: f32 = 10.0;
const LOOP_WIDTH: f32 = 20.0;
const LOOP_GAP: f32 = 8.0;
/// Between links that meet one side of a figure.
const END_GAP: f32 = 14.0;

pub fn lay_out(graph: &Graph) -> Result<Places, String> {
    let plan = Plan::new(graph);
    let mut layout = Layout {
        graph,
        owned: graph.regions_by_owner(),
        labels: graph.links.iter().map(|link| link.text(WIDEST_LINK_LABEL)).collect(),
        figures: vec![Rect::default(); graph.figures.len()],
        regions: vec![Rect::default(); graph.regions.len()],
        paths: vec![Vec::new(); plan.legs.len()],
        label_centres: vec![(0, (0.0, 0.0)); graph.links.len()],
        plan: &plan,
    };
    for region in (0..graph.regions.len()).rev() {
        layout.region(region)?;
    }
    Ok(layout.finish())
}

/// Until `finish`, a region's place is relative to its owner, and all else to its region.
struct Layout<'a> {
    graph: &'a Graph<'a>,
    plan: &'a Plan,
    owned: Vec<Vec<usize>>,
    labels: Vec<Option<Label>>,
    figures: Vec<Rect>,
    regions: Vec<Rect>,
    /// For each leg, downwards.
    paths: Vec<Vec<Point>>,
    /// For each link, with the region.
    label_centres: Vec<(usize, Point)>,
}

impl Layout<'_> {
    fn region(&mut self, region: usize) -> Result<(), String> {
        let plan = self.plan;
        let members = &plan.members[region];
        let nodes: Vec<Node> = members.iter().map(|&figure| self.node(figure)).collect();
        let spans: Vec<Span> = plan.legs_in[region].iter().map(|&leg| self.span(&plan.legs[leg])).collect();
        let mut layers = Layers::new(&nodes, &spans)?;
        let has_title = self.graph.regions[region].element.is_some();
        layers.shift((REGION_PADDING, REGION_PADDING + if has_title { REGION_TITLE } else { 0.0 }));
        for (&figure, place) in members.iter().zip(&layers.nodes) {
            self.figures[figure] = *place;
        }
        for (&leg, (points, label)) in plan.legs_in[region].iter().zip(layers.paths) {
            self.paths[leg] = points;
            if let Some(centre) = label {
                self.label_centres[plan.legs[leg].link] = (region, centre);
            }
        }
        let size = (layers.bounds.right() + REGION_PADDING, layers.bounds.bottom() + REGION_PADDING);
        self.regions[region] = Rect::at((0.0, 0.0), size);
        Ok(())
    }

    /// Also places the figure's regions within it.
    fn node(&mut self, figure: usize) -> Node {
        let shown = &self.graph.figures[figure];
        let (mut width, header) = shown.size();
        let is_round = shown.shape.fixed_size().is_some() && shown.shape != Shape::Bar;
        if !is_round {
            width = width.max((self.plan.crowding[figure] + 1) as f32 * END_GAP);
        }
        let inner = self.side_by_side(&self.owned[figure].clone(), width, header);
        let loops: Vec<Size> = self.plan.loops[figure].iter().map(|&link| self.loop_size(link)).collect();
        let loops_height: f32 = loops.iter().map(|size| size.1).sum();
        let height = if is_round { header } else { (header + inner.1).max(loops_height + LOOP_GAP) };
        let beside = (loops.iter().map(|size| size.0).fold(0.0, f32::max), loops_height);
        Node { size: (width.max(inner.0), height), beside, is_round }
    }

    /// Makes the regions equally high, and together at least so wide.
    fn side_by_side(&mut self, regions: &[usize], least_width: f32, top: f32) -> Size {
        let height = regions.iter().map(|&region| self.regions[region].height).fold(0.0, f32::max);
        let total: f32 = regions.iter().map(|&region| self.regions[region].width).sum();
        let mut x = 0.0;
        for &region in regions {
            let width = self.regions[region].width + (least_width - total).max(0.0) / regions.len() as f32;
            self.regions[region] = Rect { x, y: top, width, height };
            x += width;
        }
        (x, height)
    }

    fn loop_size(&self, link: usize) -> Size {
        let (width, height) = self.labels[link].as_ref().map(label_size).unwrap_or_default();
        (LOOP_WIDTH + 3.0 + width, height.max(14.0) + LOOP_GAP)
    }

    fn span(&self, leg: &Leg) -> Span {
        // A leg that goes on inside a figure must meet it where the inner leg does.
        let end = |end: Option<End>, is_upper: bool| {
            let End { figure, inner } = end?;
            let x = inner.map(|inner| {
                let path = &self.paths[inner];
                self.regions[self.plan.legs[inner].region].x
                    + path[if is_upper { path.len() - 1 } else { 0 }].0
            });
            Some((self.plan.position[figure], x))
        };
        let label = self.labels[leg.link].as_ref().filter(|_| leg.has_label).map(label_size);
        Span { upper: end(leg.upper, true), lower: end(leg.lower, false), label }
    }

    fn finish(mut self) -> Places {
        let (graph, plan) = (self.graph, self.plan);
        let top: Vec<usize> =
            (0..graph.regions.len()).filter(|&each| graph.regions[each].owner.is_none()).collect();
        self.side_by_side(&top, 0.0, 0.0);
        for region in 0..graph.regions.len() {
            let owner = graph.regions[region].owner.map(|owner| self.figures[owner]).unwrap_or_default();
            let place = self.regions[region].moved((owner.x, owner.y));
            self.regions[region] = place;
            plan.members[region]
                .iter()
                .for_each(|&each| self.figures[each] = self.figures[each].moved((place.x, place.y)));
            for &leg in &plan.legs_in[region] {
                self.paths[leg].iter_mut().for_each(|point| *point = (point.0 + place.x, point.1 + place.y));
            }
        }
        let mut routes: Vec<Route> = (0..graph.links.len()).map(|link| self.route(link)).collect();
        for (figure, loops) in plan.loops.iter().enumerate() {
            let place = self.figures[figure];
            let mut top =
                place.centre().1 - loops.iter().map(|&link| self.loop_size(link).1).sum::<f32>() / 2.0;
            for &link in loops {
                let (width, height) = self.loop_size(link);
                let (middle, far) = (top + height / 2.0, place.right() + LOOP_WIDTH);
                let [out, back] = [middle - 6.0, middle + 6.0];
                let points =
                    vec![place.nearest((far, out)), (far, out), (far, back), place.nearest((far, back))];
                routes[link].points = points;
                self.label_centres[link].1 = ((far + 3.0 + place.right() + width) / 2.0, middle);
                routes[link].label =
                    self.labels[link].take().map(|label| (label, self.label_centres[link].1));
                top += height;
            }
        }
        for (link, label) in
            self.labels.into_iter().enumerate().filter_map(|(link, label)| Some((link, label?)))
        {
            let (region, (x, y)) = self.label_centres[link];
            routes[link].label = Some((label, (x + self.regions[region].x, y + self.regions[region].y)));
        }
        Places { figures: self.figures, regions: self.regions, routes, is_curved: true }
    }

    fn route(&self, link: usize) -> Route {
        let mut points: Vec<Point> = Vec::new();
        for &(leg, is_upwards) in &self.plan.journeys[link] {
            let Leg { region, upper, lower, meets_neighbour, .. } = self.plan.legs[leg];
            let mut path = self.paths[leg].clone();
            let owner =
                self.graph.regions[region].owner.map_or(self.regions[region], |owner| self.figures[owner]);
            if upper.is_none() {
                path.insert(0, (path[0].0, owner.y));
            }
            if lower.is_none() {
                let short = if meets_neighbour { 4.0 + (link % 3) as f32 * 3.0 } else { 0.0 };
                let bottom = if meets_neighbour { self.regions[region].bottom() } else { owner.bottom() };
                path.push((path[path.len() - 1].0, bottom - short));
            }
            if is_upwards {
                path.reverse();
            }
            points.extend(path);
        }
        Route { points, label: None }
    }
}
