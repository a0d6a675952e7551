//! A placed graph as SVG. Colours and fonts are in `style.css`, which a page links and a file embeds.

use statewalk_report::Highlights;
use statewalk_report::diagram::{Canvas, LINE_HEIGHT, Label, escaped};
use statewalk_report::outline::Element;

use crate::Picture;
use crate::figure::{Figure, Graph, Link, LinkKind, PADDING, Places, Route, Shape, label_size};
use crate::geometry::{Point, Rect, distance};

const MARGIN: f32 = 12.0;
const GROUP: &str = "<g data-key=\"";
const CLASS: &str = "\" class=\"";

pub fn picture(graph: &Graph, places: Places) -> Picture {
    let labels = places.routes.iter().filter_map(label_place);
    let boxes = places
        .figures
        .iter()
        .chain(places.regions.iter().filter(|region| region.width > 0.0))
        .copied()
        .chain(labels);
    let points = places.routes.iter().flat_map(|route| route.points.iter().copied());
    let bounds = Rect::around(boxes.flat_map(Rect::corners).chain(points)).grown(MARGIN);
    let mut painter = Painter { shift: (-bounds.x.floor(), -bounds.y.floor()), ..Painter::default() };
    painter
        .canvas
        .put(format_args!("<g transform=\"translate({} {})\">\n", painter.shift.0, painter.shift.1));
    let owned = graph.regions_by_owner();
    painter.regions(
        graph,
        &places,
        (0..graph.regions.len()).filter(|&each| graph.regions[each].owner.is_none()),
    );
    for (position, figure) in graph.figures.iter().enumerate() {
        painter.figure(figure, places.figures[position], !owned[position].is_empty());
        painter.regions(graph, &places, owned[position].iter().copied());
    }
    graph
        .links
        .iter()
        .zip(&places.routes)
        .for_each(|(link, route)| painter.link(link, route, places.is_curved));
    painter.canvas.close();
    Picture {
        width: bounds.width.ceil(),
        height: bounds.height.ceil(),
        body: painter.canvas.0,
        ..painter.picture
    }
}

/// The body with the highlights' classes on its groups. Text is escaped, so only groups can match.
pub fn highlighted(body: &str, highlights: &Highlights) -> String {
    let mut pieces = body.split(GROUP);
    let mut marked = pieces.next().unwrap_or_default().to_owned();
    for (key, rest) in pieces.filter_map(|piece| piece.split_once(CLASS)) {
        marked.extend([GROUP, key, CLASS]);
        marked.extend(highlights.of(key).iter().flat_map(|highlight| [highlight.class(), " "]));
        marked.push_str(rest);
    }
    marked
}

fn label_place(route: &Route) -> Option<Rect> {
    route.label.as_ref().map(|(label, centre)| Rect::centred(*centre, label_size(label)))
}

#[derive(Default)]
struct Painter {
    canvas: Canvas,
    picture: Picture,
    shift: Point,
}

impl Painter {
    fn open(&mut self, element: &Element, class: &str, place: Rect, tooltip: &str) {
        self.picture.boxes.insert(element.key.clone(), place.moved(self.shift));
        let (key, tooltip) = (escaped(&element.key), escaped(tooltip));
        self.canvas.put(format_args!("{GROUP}{key}{CLASS}{class}\"><title>{tooltip}</title>"));
    }

    fn lines(&mut self, class: &str, x: f32, top: f32, label: &Label) {
        for (position, line) in label.lines.iter().enumerate() {
            self.canvas.text(class, x, (top + position as f32 * LINE_HEIGHT + 11.5).round(), line);
        }
    }

    /// Neighbours are parted by a dashed line along the top or the left of each but the first.
    fn regions(&mut self, graph: &Graph, places: &Places, regions: impl Iterator<Item = usize>) {
        let shown =
            regions.filter_map(|region| Some((graph.regions[region].element?, places.regions[region])));
        let shown: Vec<(&Element, Rect)> = shown.filter(|(_, place)| place.width > 0.0).collect();
        let all = Rect::around(shown.iter().flat_map(|(_, place)| place.corners()));
        for (element, place) in shown {
            self.open(element, "region", place, &element.label());
            if place.x > all.x + PADDING {
                self.canvas.line("divider", (place.x, place.y), (place.x, place.bottom()));
            } else if place.y > all.y + PADDING {
                self.canvas.line("divider", (place.x, place.y), (place.right(), place.y));
            }
            self.lines("", place.x + 6.0, place.y + 2.0, &Label::new(&element.name, place.width - 20.0, 1));
            self.canvas.close();
        }
    }

    fn figure(&mut self, figure: &Figure, place: Rect, is_open: bool) {
        let class = match figure.shape {
            Shape::State if is_open => "state composite",
            Shape::State => "state",
            Shape::Part if is_open => "part composite",
            Shape::Part => "part",
            Shape::Action | Shape::Send | Shape::Accept => "action",
            Shape::Object => "object",
            _ => "symbol",
        };
        let element = figure.element;
        let lines = figure.lines.iter().map(|(line, _)| format!("; {line}"));
        let tooltip = format!("{} {}{}", element.kind, element.name, lines.collect::<String>());
        self.open(element, class, place, tooltip.trim());
        self.shape(figure.shape, place);
        self.picture.opens.extend(figure.opens.map(|view| (element.key.clone(), view)));
        if figure.shape.fixed_size().is_some() {
            return self.canvas.close();
        }
        if figure.opens.is_some() {
            let (x, y) = (place.right() - 11.0, place.y + 13.5);
            self.canvas.put(format_args!(
                "<path class=\"opens\" d=\"M{} {y}h8M{x} {}v8\"/>",
                x - 4.0,
                y - 4.0
            ));
        }
        self.contents(figure, place, is_open);
    }

    /// Closes the figure's group. What a saved size has no room for is left to the tooltip.
    fn contents(&mut self, figure: &Figure, place: Rect, is_open: bool) {
        let inset =
            if figure.size().0 > place.width && figure.opens.is_none() { 3.0 } else { figure.inset() };
        let widest = place.width - 2.0 * inset;
        let title = figure.title_label(widest, (((place.height - 6.0) / LINE_HEIGHT) as usize).clamp(1, 3));
        let room = ((place.height - title.height() - 13.0) / LINE_HEIGHT) as usize;
        let is_divided = is_open || (room > 0 && !figure.lines.is_empty());
        let top = if is_divided { place.y + 6.0 } else { place.centre().1 - title.height() / 2.0 };
        match is_open {
            true => self.lines("title left", place.x + inset, top, &title),
            false => self.lines("title", place.centre().0, top, &title),
        }
        let mut y = top + title.height() + 5.0;
        if is_divided && matches!(figure.shape, Shape::State | Shape::Part) {
            self.canvas.line("rule", (place.x, y), (place.right(), y));
        }
        self.canvas.close();
        y += 2.0;
        for (position, (line, element)) in figure.lines.iter().enumerate().take(room) {
            let line =
                if position + 1 == room && room < figure.lines.len() { &format!("{line} …") } else { line };
            let label = Label::new(line, widest, 1);
            let label = if label.whole.is_some() { Label::new(line, widest - 10.0, 1) } else { label };
            match element {
                Some(element) => {
                    self.open(element, "line", Rect::at((place.x, y), (place.width, LINE_HEIGHT)), line)
                }
                None => self.canvas.open("line plain"),
            }
            self.lines("left", place.x + inset, y, &label);
            self.canvas.close();
            y += LINE_HEIGHT;
        }
    }

    fn shape(&mut self, shape: Shape, place: Rect) {
        let Rect { x, y, width, height } = place;
        let ((cx, cy), radius) = (place.centre(), width.min(height) / 2.0);
        let canvas = &mut self.canvas;
        let circle = |canvas: &mut Canvas, class: &str, radius: f32| {
            canvas.put(format_args!(
                "<circle class=\"{class}\" cx=\"{cx:.1}\" cy=\"{cy:.1}\" r=\"{radius:.1}\"/>"
            ));
        };
        let cross = |canvas: &mut Canvas, arm: f32| {
            canvas.line("stroke", (cx - arm, cy - arm), (cx + arm, cy + arm));
            canvas.line("stroke", (cx - arm, cy + arm), (cx + arm, cy - arm));
        };
        let polygon = |canvas: &mut Canvas, corners: &[Point]| {
            let corners: Vec<String> = corners.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
            canvas.put(format_args!("<path class=\"shape\" d=\"M{}z\"/>", corners.join("L")));
        };
        let (right, bottom) = (place.right(), place.bottom());
        match shape {
            Shape::State | Shape::Action => canvas.rectangle("shape", x, y, width, height, 9.0),
            Shape::Object | Shape::Part => canvas.rectangle("shape", x, y, width, height, 2.0),
            Shape::Bar => canvas.rectangle("solid", x, y, width, height, 1.0),
            Shape::Send => polygon(
                canvas,
                &[(x, y), (right - 10.0, y), (right, cy), (right - 10.0, bottom), (x, bottom)],
            ),
            Shape::Accept => {
                polygon(canvas, &[(x, y), (right, y), (right, bottom), (x, bottom), (x + 10.0, cy)])
            }
            Shape::Diamond => polygon(canvas, &[(cx, y), (right, cy), (cx, bottom), (x, cy)]),
            Shape::Initial | Shape::Junction => circle(canvas, "solid", radius),
            Shape::Final | Shape::History { .. } | Shape::Ring | Shape::CrossedRing => {
                circle(canvas, "shape", radius)
            }
            Shape::Cross => cross(canvas, radius),
        }
        match shape {
            Shape::Final => circle(canvas, "solid", radius * 0.6),
            Shape::History { deep } => canvas.text("title", cx, cy + 4.0, if deep { "H*" } else { "H" }),
            Shape::CrossedRing => cross(canvas, radius * 0.7),
            _ => {}
        }
    }

    fn link(&mut self, link: &Link, route: &Route, is_curved: bool) {
        let mut points = route.points.clone();
        points.dedup_by(|a, b| distance(*a, *b) < 0.5);
        let class = match link.kind {
            LinkKind::Arrow | LinkKind::Connector(_) => "link",
            LinkKind::ObjectFlow | LinkKind::Binding => "link data",
            LinkKind::Dependency => "link data dependency",
        };
        let place = label_place(route).unwrap_or_else(|| Rect::around(points.iter().copied()));
        self.open(link.element, class, place, format!("{} {}", link.element.kind, link.label).trim());
        if let [first @ (x, y), .., last] = points[..] {
            let mut path = format!("M{x:.1} {y:.1}");
            for pair in points.windows(2) {
                let ((x1, y1), (x, y)) = (pair[0], pair[1]);
                let middle = (y1 + y) / 2.0;
                path += &match is_curved && (x - x1).abs() > 0.5 {
                    true => format!("C{x1:.1} {middle:.1} {x:.1} {middle:.1} {x:.1} {y:.1}"),
                    false => format!("L{x:.1} {y:.1}"),
                };
            }
            self.canvas.put(format_args!("<path class=\"path\" d=\"{path}\"/>"));
            match link.kind {
                LinkKind::Arrow | LinkKind::ObjectFlow | LinkKind::Dependency => {
                    self.tip(points[points.len() - 2], last)
                }
                LinkKind::Connector(ports) => {
                    for ((x, y), _) in [first, last].into_iter().zip(ports).filter(|(_, is_port)| *is_port) {
                        self.canvas.rectangle("port", x - 4.5, y - 4.5, 9.0, 9.0, 0.0);
                    }
                }
                LinkKind::Binding => {}
            }
        }
        if let Some((label, (x, _))) = &route.label {
            self.canvas.rectangle("backing", place.x, place.y, place.width, place.height, 3.0);
            self.lines("", *x, place.y + 1.0, label);
        }
        self.canvas.close();
    }

    fn tip(&mut self, from: Point, (x, y): Point) {
        let length = distance(from, (x, y));
        let (dx, dy) = ((x - from.0) / length, (y - from.1) / length);
        let [(x1, y1), (x2, y2)] =
            [3.5, -3.5].map(|side| (x - 8.0 * dx + side * dy, y - 8.0 * dy - side * dx));
        self.canvas
            .put(format_args!("<path class=\"tip\" d=\"M{x:.1} {y:.1}L{x1:.1} {y1:.1}L{x2:.1} {y2:.1}z\"/>"));
    }
}
