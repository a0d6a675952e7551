//! Places from a diagram that the engineer saved.

use statewalk_report::diagram::Label;
use statewalk_report::outline::{Element, Sheet, Symbol};

use crate::figure::{Graph, Link, Places, Route, Shape, WIDEST_LINK_LABEL, label_size};
use crate::geometry::{Point, Rect, distance};

/// The tool's text is smaller than ours.
const SCALE: f32 = 1.25;
/// Past this many links, labels are not moved out of each other's way.
const MOST_LINKS_TIDIED: usize = 400;

/// Every figure must have a shape on the sheet.
pub fn places(graph: &Graph, sheet: &Sheet) -> Places {
    let shape = |element: &Element| rect(&sheet.get(&element.id)?.geometry);
    let figures: Vec<Rect> =
        graph.figures.iter().map(|figure| shape(figure.element).unwrap_or_default()).collect();
    let regions =
        graph.regions.iter().map(|region| region.element.and_then(shape).unwrap_or_default()).collect();
    let symbol = |link: &Link| sheet.get(&link.element.id);
    let paths = graph.links.iter().map(|link| path(symbol(link), figures[link.source], figures[link.target]));
    let mut routes: Vec<Route> = paths.map(|points| Route { points, label: None }).collect();

    let mut taken = obstacles(graph, &figures, &routes);
    for (link, route) in graph.links.iter().zip(&mut routes) {
        let saved = symbol(link).and_then(|symbol| rect(&symbol.label?));
        let mut choices = choices(link, saved, &route.points);
        if graph.links.len() > MOST_LINKS_TIDIED {
            choices.truncate(1);
        }
        let cost = |choice: &Choice| {
            let covered: f32 = taken.iter().map(|(other, weight)| weight * other.overlap(choice.place)).sum();
            covered + choice.reluctance
        };
        let costs: Vec<f32> = choices.iter().map(cost).collect();
        if let Some((_, best)) = costs.into_iter().zip(choices).min_by(|a, b| a.0.total_cmp(&b.0)) {
            taken.push((best.place, 4.0));
            route.label = link.text(best.widest).map(|label| (label, best.place.centre()));
        }
    }
    Places { figures, regions, routes, is_curved: false }
}

fn rect(geometry: &[i32]) -> Option<Rect> {
    let [x, y, width, height] = <[i32; 4]>::try_from(geometry).ok()?.map(|number| number as f32 * SCALE);
    Some(Rect { x, y, width: width.max(1.0), height: height.max(1.0) })
}

/// The saved path, turned to start at the source; or without one, the shortest.
fn path(symbol: Option<&Symbol>, source: Rect, target: Rect) -> Vec<Point> {
    let numbers = symbol.map_or(&[][..], |symbol| &symbol.geometry);
    // A loop is saved as the box around it, of which one side lies on the border.
    if let Some(around) = rect(numbers).filter(|_| source == target) {
        let [(left, top), (right, bottom)] = around.corners();
        let mut corners = vec![(left, top), (right, top), (right, bottom), (left, bottom)];
        let off = |corner: usize| distance(corners[corner % 4], source.nearest(corners[corner % 4]));
        let start = (0..4).min_by(|&a, &b| (off(a) + off(a + 3)).total_cmp(&(off(b) + off(b + 3))));
        corners.rotate_left(start.unwrap_or(0));
        return corners;
    }
    let mut points: Vec<Point> =
        numbers.chunks_exact(2).map(|pair| (pair[0] as f32 * SCALE, pair[1] as f32 * SCALE)).collect();
    let [first, .., last] = points[..] else {
        if source == target {
            let (x, y) = (source.right(), source.centre().1);
            return vec![(x, y - 6.0), (x + 20.0, y - 6.0), (x + 20.0, y + 6.0), (x, y + 6.0)];
        }
        let end = target.nearest(source.centre());
        return vec![source.nearest(end), end];
    };
    let misses =
        |from: Point, to: Point| distance(from, source.nearest(from)) + distance(to, target.nearest(to));
    if misses(last, first) <= misses(first, last) {
        points.reverse();
    }
    points
}

/// What a label should not cover, each with how much that matters.
fn obstacles(graph: &Graph, figures: &[Rect], routes: &[Route]) -> Vec<(Rect, f32)> {
    let mut obstacles = Vec::new();
    for ((figure, &place), regions) in graph.figures.iter().zip(figures).zip(graph.regions_by_owner()) {
        if regions.is_empty() {
            obstacles.push((place, if figure.shape == Shape::State { 3.0 } else { 8.0 }));
        } else {
            obstacles.push((Rect { height: figure.size().1, ..place }, 2.0));
            obstacles.extend([place.x, place.right()].map(|x| (Rect { x, width: 1.0, ..place }, 3.0)));
            obstacles.push((Rect { y: place.bottom(), height: 1.0, ..place }, 3.0));
        }
    }
    for route in routes {
        let stretches = route.points.windows(2).map(|pair| Rect::around(pair.iter().copied()));
        obstacles.extend(
            stretches.filter(|each| each.width.min(each.height) < 3.0).map(|each| (each.grown(1.0), 2.0)),
        );
        obstacles.extend(route.points.last().map(|&tip| (Rect::centred(tip, (14.0, 14.0)), 4.0)));
    }
    obstacles
}

struct Choice {
    widest: f32,
    place: Rect,
    /// In the unit of covered area.
    reluctance: f32,
}

/// Where the label might go: best where the engineer put it, and else beside its path. Our text may be longer than theirs.
fn choices(link: &Link, saved: Option<Rect>, points: &[Point]) -> Vec<Choice> {
    let mut stretches: Vec<&[Point]> = points.windows(2).collect();
    stretches.sort_by(|a, b| distance(b[0], b[1]).total_cmp(&distance(a[0], a[1])));
    let own_width = saved.map_or(WIDEST_LINK_LABEL, |saved| (saved.width * 1.1).max(WIDEST_LINK_LABEL));
    let mut choices = Vec::new();
    for (narrowing, widest) in [(0.0, own_width), (40.0, 130.0), (90.0, 84.0)] {
        let Some(label): Option<Label> = link.text(widest) else { break };
        let (size, narrowing) =
            (label_size(&label), if label.whole.is_some() { narrowing + 600.0 } else { narrowing });
        let mut add = |centre: Point, reluctance: f32| {
            choices.push(Choice {
                widest,
                place: Rect::centred(centre, size),
                reluctance: narrowing + reluctance,
            });
        };
        saved.into_iter().for_each(|saved| add(saved.centre(), 0.0));
        for (rank, pair) in stretches.iter().take(4).enumerate() {
            let ((x1, y1), (x2, y2)) = (pair[0], pair[1]);
            let is_level = (x2 - x1).abs() > (y2 - y1).abs();
            let (dx, dy) = if is_level { (0.0, size.1 / 2.0 + 2.0) } else { (size.0 / 2.0 + 3.0, 0.0) };
            for share in [0.5_f32, 0.35, 0.65, 0.2, 0.8] {
                let (x, y) = (x1 + (x2 - x1) * share, y1 + (y2 - y1) * share);
                let reluctance = 60.0 + 10.0 * rank as f32 + 50.0 * (share - 0.5).abs();
                [(x + dx, y - dy), (x - dx, y + dy), (x, y)]
                    .into_iter()
                    .for_each(|centre| add(centre, reluctance));
            }
        }
    }
    choices
}
