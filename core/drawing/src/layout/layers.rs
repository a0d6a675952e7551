//! One region in layers. `dagre` chooses the layers and the positions across them; the paths are made here.
//!
//! A path runs upright through each layer, in the room kept for it, and bends only between layers. So it crosses no box or label.

use std::collections::BTreeMap;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel};

use super::END_GAP;
use crate::geometry::{Point, Rect, Size};

/// Counts each box once, and each path once for each layer that it passes. Time grows faster than this does.
const MOST_WORK: usize = 2_500;
const MOST_NODES: usize = 400;
const LAYER_GAP: f32 = 26.0;
/// The upright stretch at each end, which has room for an arrowhead.
const STUB: f32 = 8.0;

pub struct Node {
    pub size: Size,
    /// Room kept free on its right.
    pub beside: Size,
    /// A circle or a diamond, which paths meet lower down the further they are from its middle.
    pub is_round: bool,
}

/// An end is a node, and the distance from its left if that is fixed. `None` is the top or bottom of the region.
pub struct Span {
    pub upper: Option<(usize, Option<f32>)>,
    /// A later node than the upper.
    pub lower: Option<(usize, Option<f32>)>,
    pub label: Option<Size>,
}

pub struct Layers {
    pub nodes: Vec<Rect>,
    /// For each span its points, downwards, and the centre of its label.
    pub paths: Vec<(Vec<Point>, Option<Point>)>,
    pub bounds: Rect,
}

/// A layer is known by the y that `dagre` gave its middle.
type Layer = i64;
/// An x in a layer.
type Spot = (f32, Layer);

/// `dagre`'s answer: the x and layer of each node, of each span's points, and of its label.
struct Ranked {
    nodes: Vec<Spot>,
    spans: Vec<(Vec<Spot>, Spot)>,
}

impl Layers {
    pub fn new(nodes: &[Node], spans: &[Span]) -> Result<Layers, String> {
        let ranked = rank(nodes, spans)?;
        let bands = bands(nodes, spans, &ranked);
        let middle = |layer: Layer| bands.get(&layer).map_or(0.0, |(top, bottom)| (top + bottom) / 2.0);
        let places: Vec<Rect> = (nodes.iter().zip(&ranked.nodes))
            .map(|(node, &(x, layer))| Rect::centred((x - node.beside.0 / 2.0, middle(layer)), node.size))
            .collect();
        let layer_of = |end: Option<(usize, _)>| end.map(|(node, _)| ranked.nodes[node].1);

        let mut paths = Vec::new();
        for (span, (points, label)) in spans.iter().zip(&ranked.spans) {
            let between = layer_of(span.upper).map_or(Layer::MIN, |layer| layer + 1)
                ..layer_of(span.lower).unwrap_or(Layer::MAX);
            let passed = points.iter().filter(|(_, layer)| between.contains(layer));
            let passed = passed.filter_map(|(x, layer)| Some((*x, *bands.get(layer)?)));
            let path: Vec<Point> = passed.flat_map(|(x, (top, bottom))| [(x, top), (x, bottom)]).collect();
            paths.push((path, span.label.map(|_| (label.0, middle(label.1)))));
        }
        for is_upper in [true, false] {
            for (span, x) in meetings(nodes, &places, spans, &paths, is_upper) {
                let (node, _) =
                    if is_upper { spans[span].upper } else { spans[span].lower }.expect("it meets a node");
                let (top, bottom) = bands[&ranked.nodes[node].1];
                let sunk = if nodes[node].is_round { 0.8 * (x - places[node].centre().0).abs() } else { 0.0 };
                match is_upper {
                    true => drop(
                        paths[span].0.splice(0..0, [(x, places[node].bottom() - sunk), (x, bottom + STUB)]),
                    ),
                    false => paths[span].0.extend([(x, top - STUB), (x, places[node].y + sunk)]),
                }
            }
        }

        let boxes = places
            .iter()
            .zip(nodes)
            .map(|(place, node)| Rect { width: place.width + node.beside.0, ..*place });
        let labels = paths
            .iter()
            .zip(spans)
            .filter_map(|((_, centre), span)| Some(Rect::centred((*centre)?, span.label?)));
        let points = paths.iter().flat_map(|(path, _)| path.iter().copied());
        let bounds = Rect::around(boxes.chain(labels).flat_map(Rect::corners).chain(points));
        let height = bands.values().last().map_or(0.0, |band| band.1);
        Ok(Layers { nodes: places, paths, bounds: Rect { y: 0.0, height, ..bounds } })
    }

    /// Puts the top left corner of the bounds at this point.
    pub fn shift(&mut self, corner: Point) {
        let by = (corner.0 - self.bounds.x, corner.1 - self.bounds.y);
        self.nodes.iter_mut().chain([&mut self.bounds]).for_each(|place| *place = place.moved(by));
        let points = self.paths.iter_mut().flat_map(|(path, label)| path.iter_mut().chain(label));
        points.for_each(|point| *point = (point.0 + by.0, point.1 + by.1));
    }
}

/// The top and bottom of each layer that holds a box or a label.
fn bands(nodes: &[Node], spans: &[Span], ranked: &Ranked) -> BTreeMap<Layer, (f32, f32)> {
    let of_nodes =
        nodes.iter().zip(&ranked.nodes).map(|(node, (_, layer))| (*layer, node.size.1.max(node.beside.1)));
    let of_labels =
        spans.iter().zip(&ranked.spans).filter_map(|(span, (_, label))| Some((label.1, span.label?.1)));
    let mut heights: BTreeMap<Layer, f32> = BTreeMap::new();
    for (layer, height) in of_nodes.chain(of_labels) {
        heights.entry(layer).and_modify(|most| *most = most.max(height)).or_insert(height);
    }
    let mut bottom = -LAYER_GAP;
    let mut before: Option<Layer> = None;
    let band = |(layer, height): (Layer, f32)| {
        // Paths that move far sideways get more room, so that they can be told apart.
        let x_in = |points: &[Spot], layer| points.iter().find(|point| point.1 == layer).map(|point| point.0);
        let sideways = ranked
            .spans
            .iter()
            .filter_map(|(points, _)| Some((x_in(points, layer)? - x_in(points, before?)?).abs()));
        let top = bottom + LAYER_GAP + (sideways.fold(0.0, f32::max) / 10.0).min(180.0).round();
        (bottom, before) = (top + height, Some(layer));
        (layer, (top, bottom))
    };
    heights.into_iter().map(band).collect()
}

/// Where spans meet their upper or their lower nodes: as near as can be to where they go next, but apart.
fn meetings(
    nodes: &[Node],
    places: &[Rect],
    spans: &[Span],
    paths: &[(Vec<Point>, Option<Point>)],
    is_upper: bool,
) -> Vec<(usize, f32)> {
    let (mut met, mut free) = (Vec::new(), vec![Vec::new(); nodes.len()]);
    let mut fixed = vec![Vec::new(); nodes.len()];
    for (position, (span, (path, _))) in spans.iter().zip(paths).enumerate() {
        let (own, other, next) = if is_upper {
            (span.upper, span.lower, path.first())
        } else {
            (span.lower, span.upper, path.last())
        };
        match own {
            Some((node, Some(x))) => {
                met.push((position, places[node].x + x));
                fixed[node].push(places[node].x + x);
            }
            Some((node, None)) => {
                let (far, x) = other.unwrap_or((node, None));
                let far = x.map_or(places[far].centre().0, |x| places[far].x + x);
                free[node].push((position, next.map_or(far, |point| point.0)));
            }
            None => {}
        }
    }
    for (((node, place), mut wishes), fixed) in nodes.iter().zip(places).zip(free).zip(fixed) {
        wishes.sort_by(|a, b| a.1.total_cmp(&b.1));
        if node.is_round {
            let (gaps, middle) = (wishes.len().saturating_sub(1) as f32, place.centre().0);
            let gap = (0.9 * place.width / gaps).min(END_GAP);
            met.extend(
                wishes
                    .iter()
                    .zip(0..)
                    .map(|(wish, taken)| (wish.0, middle + (taken as f32 - gaps / 2.0) * gap)),
            );
            continue;
        }
        let mut least = place.x + END_GAP;
        for (taken, &(span, wish)) in wishes.iter().enumerate() {
            let x = wish.min(place.right() - (wishes.len() - taken) as f32 * END_GAP).max(least);
            let is_clear = |x: &f32| {
                (least..place.right() - STUB).contains(x)
                    && fixed.iter().all(|other| (other - x).abs() > STUB)
            };
            let x = [0.0, -1.0, 1.0, -2.0, 2.0]
                .into_iter()
                .map(|gaps| x + gaps * END_GAP)
                .find(is_clear)
                .unwrap_or(x);
            met.push((span, x));
            least = (x + END_GAP).min(place.right() - STUB);
        }
    }
    met
}

fn rank(nodes: &[Node], spans: &[Span]) -> Result<Ranked, String> {
    check_size(nodes.len(), spans)?;
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    let boxed = |(width, height): Size| {
        Some(NodeLabel { width: width.into(), height: height.into(), ..NodeLabel::default() })
    };
    for (position, node) in nodes.iter().enumerate() {
        graph.set_node(
            position.to_string(),
            boxed((node.size.0 + node.beside.0, node.size.1.max(node.beside.1))),
        );
    }
    let name = |end: Option<(usize, _)>, span: usize| {
        end.map_or(format!("gate {span}"), |(node, _)| node.to_string())
    };
    let ends = |span: usize| (name(spans[span].upper, span), name(spans[span].lower, span));
    let mut ties = Vec::new();
    let (mut is_below, mut is_above) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    for (position, span) in spans.iter().enumerate() {
        let (upper, lower) = ends(position);
        match (span.upper, span.lower) {
            (Some((upper, _)), Some((lower, _))) => (is_above[upper], is_below[lower]) = (true, true),
            (None, _) => ties.push((upper.clone(), "top".to_owned())),
            (_, None) => ties.push(("bottom".to_owned(), lower.clone())),
        }
    }
    // Unseen ties keep the gates above or below every node.
    if spans.iter().any(|span| span.upper.is_none()) {
        ties.extend(
            (0..nodes.len()).filter(|&node| !is_below[node]).map(|node| ("top".to_owned(), node.to_string())),
        );
    }
    if spans.iter().any(|span| span.lower.is_none()) {
        ties.extend(
            (0..nodes.len())
                .filter(|&node| !is_above[node])
                .map(|node| (node.to_string(), "bottom".to_owned())),
        );
    }
    for (upper, lower) in ties {
        for unseen in [&upper, &lower] {
            if !graph.has_node(unseen) {
                graph.set_node(unseen, boxed((1.0, 1.0)));
            }
        }
        graph.set_edge(upper, lower, Some(EdgeLabel { weight: 0, ..EdgeLabel::default() }), None);
    }
    // Spans between the same two nodes keep the order in which they are given, so they are given in that of their fixed ends.
    let across = |end: Option<(usize, Option<f32>)>| {
        end.and_then(|(node, x)| Some(x? / nodes[node].size.0 - 0.5)).unwrap_or(0.0)
    };
    let mut ordered: Vec<(usize, &Span)> = spans.iter().enumerate().collect();
    ordered.sort_by(|(_, a), (_, b)| {
        (across(a.upper) + across(a.lower)).total_cmp(&(across(b.upper) + across(b.lower)))
    });
    for (position, span) in ordered {
        let ((upper, lower), (width, height)) = (ends(position), span.label.unwrap_or_default());
        let label = EdgeLabel {
            width: width.into(),
            height: height.into(),
            labelpos: LabelPos::Center,
            ..EdgeLabel::default()
        };
        graph.set_edge(upper, lower, Some(label), Some(&position.to_string()));
    }
    let options = LayoutOptions {
        nodesep: 28.0,
        edgesep: 14.0,
        ranksep: 40.0,
        tie_keep_first: true,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(options));

    let spot =
        |x: Option<f64>, y: Option<f64>| (x.unwrap_or(0.0) as f32, (y.unwrap_or(0.0) * 4.0).round() as Layer);
    let node =
        |position: usize| graph.node(&position.to_string()).map_or((0.0, 0), |node| spot(node.x, node.y));
    let span = |position: usize| {
        let (upper, lower) = ends(position);
        let edge = graph.edge(&upper, &lower, Some(&position.to_string())).cloned().unwrap_or_default();
        // The first and last point lie on the borders of the ends, whose centres stand in for them.
        let inner = edge.points.iter().skip(1).take(edge.points.len().saturating_sub(2));
        let centre = |end: Option<(usize, _)>| end.map(|(end, _)| node(end));
        let points = centre(spans[position].upper)
            .into_iter()
            .chain(inner.map(|point| spot(Some(point.x), Some(point.y))));
        (points.chain(centre(spans[position].lower)).collect(), spot(edge.x, edge.y))
    };
    Ok(Ranked { nodes: (0..nodes.len()).map(node).collect(), spans: (0..spans.len()).map(span).collect() })
}

fn check_size(nodes: usize, spans: &[Span]) -> Result<(), String> {
    let mut inner: Vec<(usize, usize)> =
        spans.iter().filter_map(|span| Some((span.upper?.0, span.lower?.0))).collect();
    inner.sort_unstable();
    let mut depth = vec![1; nodes];
    inner.iter().for_each(|&(upper, lower)| depth[lower] = depth[lower].max(depth[upper] + 1));
    let deepest = depth.iter().max().map_or(1, |deepest| deepest + 1);
    let length = |span: &Span| {
        span.lower.map_or(deepest, |end| depth[end.0]) - span.upper.map_or(0, |end| depth[end.0])
    };
    if nodes > MOST_NODES || nodes + spans.iter().map(length).sum::<usize>() > MOST_WORK {
        return Err(format!(
            "{nodes} elements with {} lines between them in one region are too many to lay out",
            spans.len()
        ));
    }
    Ok(())
}
