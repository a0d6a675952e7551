//! What a diagram shows, before anything has a place: figures in regions, and the links between them.

use statewalk_report::diagram::{LINE_HEIGHT, Label};
use statewalk_report::outline::Element;

use crate::View;
use crate::geometry::{Point, Rect, Size};

pub const WIDEST_TEXT: f32 = 240.0;
pub const WIDEST_LINK_LABEL: f32 = 190.0;
/// Titles are bold.
pub const BOLD: f32 = 1.06;
pub const PADDING: f32 = 9.0;

#[derive(Default)]
pub struct Graph<'a> {
    pub figures: Vec<Figure<'a>>,
    /// A region comes after the region of its owner.
    pub regions: Vec<Region<'a>>,
    pub links: Vec<Link<'a>>,
}

#[derive(Default)]
pub struct Region<'a> {
    /// A figure. `None` at the top of the diagram.
    pub owner: Option<usize>,
    pub element: Option<&'a Element>,
}

pub struct Figure<'a> {
    pub element: &'a Element,
    pub shape: Shape,
    pub region: usize,
    pub title: String,
    /// Below the title, each with the element that it stands for, if it has one of its own.
    pub lines: Vec<(String, Option<&'a Element>)>,
    /// The diagram that shows what is inside it.
    pub opens: Option<View>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    State,
    Action,
    Send,
    Accept,
    Object,
    Part,
    Initial,
    Final,
    Junction,
    Diamond,
    Bar,
    History { deep: bool },
    Ring,
    CrossedRing,
    Cross,
}

pub struct Link<'a> {
    pub element: &'a Element,
    pub kind: LinkKind,
    /// Figures.
    pub source: usize,
    pub target: usize,
    pub label: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LinkKind {
    Arrow,
    ObjectFlow,
    /// From an input to an output that depends on it.
    Dependency,
    /// With the ports at its source and its target.
    Connector([bool; 2]),
    Binding,
}

/// The places of a graph's figures, regions and links, in the graph's order.
#[derive(Default)]
pub struct Places {
    pub figures: Vec<Rect>,
    pub regions: Vec<Rect>,
    pub routes: Vec<Route>,
    /// A slanted stretch is drawn as a curve that leaves and arrives upright.
    pub is_curved: bool,
}

#[derive(Default)]
pub struct Route {
    /// From the source to the target.
    pub points: Vec<Point>,
    /// With its centre.
    pub label: Option<(Label, Point)>,
}

impl Shape {
    /// `None` for a shape that holds text, and is as large as that needs.
    pub fn fixed_size(self) -> Option<Size> {
        match self {
            Shape::State | Shape::Action | Shape::Send | Shape::Accept | Shape::Object | Shape::Part => None,
            Shape::Initial | Shape::Ring | Shape::CrossedRing | Shape::Cross => Some((16.0, 16.0)),
            Shape::Junction => Some((12.0, 12.0)),
            Shape::Final => Some((20.0, 20.0)),
            Shape::Diamond | Shape::History { .. } => Some((24.0, 24.0)),
            Shape::Bar => Some((70.0, 6.0)),
        }
    }
}

impl<'a> Figure<'a> {
    pub fn new(element: &'a Element, shape: Shape, region: usize) -> Self {
        Figure { element, shape, region, title: element.name.clone(), lines: Vec::new(), opens: None }
    }

    pub fn title_label(&self, widest: f32, most_lines: usize) -> Label {
        Label::new(&self.title, widest / BOLD, most_lines)
    }

    /// Without its regions.
    pub fn size(&self) -> Size {
        self.shape.fixed_size().unwrap_or_else(|| {
            let title = self.title_label(WIDEST_TEXT, 3);
            let lines = self.lines.iter().map(|(line, _)| Label::new(line, WIDEST_TEXT, 1).width);
            let width = lines.fold(title.width * BOLD, f32::max) + 2.0 * self.inset() + 1.0;
            let below = if self.lines.is_empty() { 0.0 } else { self.lines.len() as f32 * LINE_HEIGHT + 7.0 };
            (width.max(56.0).ceil(), title.height() + 12.0 + below)
        })
    }

    /// Between its sides and its text.
    pub fn inset(&self) -> f32 {
        let is_roomy = self.opens.is_some() || matches!(self.shape, Shape::Send | Shape::Accept);
        if is_roomy { 2.0 * PADDING } else { PADDING }
    }
}

impl Link<'_> {
    pub fn text(&self, widest: f32) -> Option<Label> {
        (!self.label.is_empty()).then(|| Label::new(&self.label, widest, 4))
    }
}

impl Graph<'_> {
    /// The figure, then those that hold it.
    pub fn ancestry(&self, figure: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(figure), |&inner| self.regions[self.figures[inner].region].owner)
    }

    /// For each figure, the regions that it holds.
    pub fn regions_by_owner(&self) -> Vec<Vec<usize>> {
        let mut owned = vec![Vec::new(); self.figures.len()];
        for (position, region) in self.regions.iter().enumerate() {
            region.owner.into_iter().for_each(|owner| owned[owner].push(position));
        }
        owned
    }
}

/// With its backing.
pub fn label_size(label: &Label) -> Size {
    (label.width + 4.0, label.height() + 2.0)
}
