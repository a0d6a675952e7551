//! Where the engineer put the symbols of a diagram.

use crate::ElementId;

/// One diagram.
pub type Sheet = Vec<Symbol>;

#[derive(Debug)]
pub struct Symbol {
    pub element: ElementId,
    /// A shape's or a loop's left, top, width and height; or a path's x and y in turn, in either direction.
    pub geometry: Box<[i32]>,
    /// The left, top, width and height of a path's label.
    pub label: Option<[i32; 4]>,
}
