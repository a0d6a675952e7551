//! Several pictures as one, each under its title.

use statewalk_drawing::{Picture, Rect};
use statewalk_report::diagram::{escaped, text_width};

const GAP: f32 = 16.0;
const TITLE_HEIGHT: f32 = 22.0;
const TITLE_INDENT: f32 = 12.0;

struct Rows {
    corners: Vec<(f32, f32)>,
    width: f32,
    height: f32,
}

/// In the rows that let the whole be shown largest in a frame of this shape.
pub fn arrange(mut pictures: Vec<Picture>, shape: f32) -> Picture {
    if pictures.len() <= 1 {
        return pictures.pop().unwrap_or_default();
    }
    let limits = pictures.iter().scan(0.0, |sum, picture| {
        *sum += breadth(picture) + GAP;
        Some(*sum)
    });
    let extent = |rows: &Rows| rows.width.max(rows.height * shape);
    let best = limits.map(|limit| rows(&pictures, limit)).min_by(|a, b| extent(a).total_cmp(&extent(b)));
    let Rows { corners, width, height } = best.expect("there are pictures");
    let mut whole = Picture { title: "State machines".to_owned(), width, height, ..Picture::default() };
    for (picture, (x, y)) in pictures.into_iter().zip(corners) {
        whole.body += &format!(
            "<g transform=\"translate({x} {y})\"><text class=\"title left\" x=\"{TITLE_INDENT}\" y=\"-2\">{}</text>{}</g>",
            escaped(&picture.title),
            picture.body
        );
        let moved = |(key, own): (String, Rect)| (key, Rect { x: own.x + x, y: own.y + y, ..own });
        whole.boxes.extend(picture.boxes.into_iter().map(moved));
        whole.opens.extend(picture.opens);
        whole.is_saved |= picture.is_saved;
    }
    whole
}

fn breadth(picture: &Picture) -> f32 {
    // The title is bold.
    picture.width.max(text_width(&picture.title) * 1.1 + TITLE_INDENT)
}

fn rows(pictures: &[Picture], limit: f32) -> Rows {
    let mut rows = Rows { corners: Vec::new(), width: 0.0, height: 0.0 };
    let (mut x, mut y) = (0.0, TITLE_HEIGHT);
    for picture in pictures {
        if x > 0.0 && x + breadth(picture) > limit {
            (x, y) = (0.0, rows.height + TITLE_HEIGHT);
        }
        rows.corners.push((x, y));
        (rows.width, rows.height) =
            (rows.width.max(x + breadth(picture)), rows.height.max(y + picture.height));
        x += breadth(picture) + GAP;
    }
    rows
}
