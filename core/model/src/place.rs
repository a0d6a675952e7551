//! Places in files that people edit as text.

use std::ops::Range;
use std::sync::Arc;

use crate::{ElementId, Model};

/// A stretch of text, as an editor counts: from one, in UTF-16 units.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
    pub length: u32,
}

/// Turns ranges of a text's bytes into places, each in logarithmic time however long its line is.
pub struct Locator {
    file: Arc<str>,
    line_starts: Vec<usize>,
    /// The end of each character outside ASCII, and by how many the bytes up to there outnumber the units.
    surplus: Vec<(usize, usize)>,
}

impl Locator {
    pub fn new(file: &str, text: &str) -> Locator {
        let mut locator = Locator { file: file.into(), line_starts: vec![0], surplus: vec![(0, 0)] };
        let mut surplus = 0;
        for (start, letter) in text.char_indices() {
            let end = start + letter.len_utf8();
            if letter == '\n' || letter == '\r' && !text[end..].starts_with('\n') {
                locator.line_starts.push(end);
            } else if !letter.is_ascii() {
                surplus += letter.len_utf8() - letter.len_utf16();
                locator.surplus.push((end, surplus));
            }
        }
        locator
    }

    pub fn place(&self, bytes: Range<usize>) -> Place {
        let units = |offset: usize| {
            offset - self.surplus[self.surplus.partition_point(|&(end, _)| end <= offset) - 1].1
        };
        let line = self.line_starts.partition_point(|&start| start <= bytes.start);
        Place {
            file: Arc::clone(&self.file),
            line: line as u32,
            column: (units(bytes.start) - units(self.line_starts[line - 1]) + 1) as u32,
            length: (units(bytes.end) - units(bytes.start)) as u32,
        }
    }
}

impl Model {
    /// Where the element is written, or else its nearest owner.
    pub fn place(&self, element: ElementId) -> Option<&Place> {
        self.ancestry(element).find_map(|each| self.places.get(each))
    }
}
