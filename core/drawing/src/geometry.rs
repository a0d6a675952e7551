//! Points and rectangles, with y downwards.

use serde::{Deserialize, Serialize};

pub type Point = (f32, f32);
/// A width and a height.
pub type Size = (f32, f32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub(crate) fn at((x, y): Point, (width, height): Size) -> Rect {
        Rect { x, y, width, height }
    }

    pub(crate) fn centred((x, y): Point, (width, height): Size) -> Rect {
        Rect { x: x - width / 2.0, y: y - height / 2.0, width, height }
    }

    /// The least that holds all the points. Of none, an empty one.
    pub(crate) fn around(points: impl IntoIterator<Item = Point>) -> Rect {
        let spans = points.into_iter().map(|point| (point, point));
        let union = |(low, high): (Point, Point), (point, _): (Point, Point)| {
            ((low.0.min(point.0), low.1.min(point.1)), (high.0.max(point.0), high.1.max(point.1)))
        };
        let (low, high) = spans.reduce(union).unwrap_or_default();
        Rect::at(low, (high.0 - low.0, high.1 - low.1))
    }

    pub fn right(self) -> f32 {
        self.x + self.width
    }

    pub fn bottom(self) -> f32 {
        self.y + self.height
    }

    pub fn centre(self) -> (f32, f32) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    /// The area that both cover.
    pub fn overlap(self, other: Rect) -> f32 {
        let width = self.right().min(other.right()) - self.x.max(other.x);
        let height = self.bottom().min(other.bottom()) - self.y.max(other.y);
        width.max(0.0) * height.max(0.0)
    }

    pub(crate) fn corners(self) -> [Point; 2] {
        [(self.x, self.y), (self.right(), self.bottom())]
    }

    pub(crate) fn moved(self, (x, y): Point) -> Rect {
        Rect { x: self.x + x, y: self.y + y, ..self }
    }

    pub(crate) fn grown(self, by: f32) -> Rect {
        Rect::centred(self.centre(), (self.width + 2.0 * by, self.height + 2.0 * by))
    }

    /// The point of the border that is nearest, from inside or outside.
    pub(crate) fn nearest(self, point: Point) -> Point {
        let (x, y) = (point.0.max(self.x).min(self.right()), point.1.max(self.y).min(self.bottom()));
        let sides = [(self.x, y), (self.right(), y), (x, self.y), (x, self.bottom())];
        sides.into_iter().min_by(|&a, &b| distance(a, point).total_cmp(&distance(b, point))).unwrap_or(point)
    }
}

pub fn distance(from: Point, to: Point) -> f32 {
    (from.0 - to.0).hypot(from.1 - to.1)
}
