//! What a state machine diagram shows.

use statewalk_report::Outline;
use statewalk_report::outline::{Machine, Sheet, Vertex, VertexKind};

use crate::View;
use crate::figure::{Figure, Graph, Link, LinkKind, Region, Shape};

/// Past this many vertices, the states of the deeper levels are shown closed.
const MOST_SHOWN: usize = 300;

/// A machine, or the inside of one of its states.
pub struct Scope<'a> {
    machine: &'a Machine,
    part: usize,
    inside: Option<usize>,
    /// By vertex: those that lie directly in its regions.
    children: Vec<Vec<usize>>,
    /// By vertex: how many states lie between it and the top of the scope. `None` outside the scope.
    depth: Vec<Option<usize>>,
}

impl<'a> Scope<'a> {
    pub fn new(outline: &'a Outline, part: usize, inside: Option<usize>) -> Self {
        let machine = outline.parts[part].machine.as_ref().expect("the view has a title");
        let count = machine.vertices.len();
        let mut scope =
            Scope { machine, part, inside, children: vec![Vec::new(); count], depth: vec![None; count] };
        for (position, vertex) in machine.vertices.iter().enumerate() {
            let holder = scope.holder(vertex);
            scope.depth[position] = if holder == inside {
                Some(0)
            } else {
                holder.and_then(|holder| Some(scope.depth[holder]? + 1))
            };
            holder
                .filter(|_| vertex.border.is_none())
                .into_iter()
                .for_each(|holder| scope.children[holder].push(position));
        }
        scope
    }

    /// The state that it lies in or on.
    fn holder(&self, vertex: &Vertex) -> Option<usize> {
        vertex.border.or(self.machine.regions[vertex.region].state)
    }

    pub fn whole(&self) -> Graph<'a> {
        let mut depths: Vec<usize> = self.depth.iter().flatten().copied().collect();
        depths.sort_unstable();
        let first_hidden = depths.get(MOST_SHOWN).copied().unwrap_or(usize::MAX);
        let is_open = |state: usize| self.depth[state].is_some_and(|depth| depth + 1 < first_hidden);
        self.graph(&is_open, &|_| true)
    }

    /// As much as the sheet shows: a state is closed unless all that it holds is there. `None` if the top is not all there.
    pub fn on_sheet(&self, sheet: &Sheet) -> Option<Graph<'a>> {
        let vertices = &self.machine.vertices;
        let has = |vertex: usize| {
            sheet.get(&vertices[vertex].element.id).is_some_and(|symbol| symbol.geometry.len() == 4)
        };
        let mut top = (0..vertices.len())
            .filter(|&each| self.depth[each] == Some(0) && vertices[each].border.is_none());
        top.all(has).then(|| self.graph(&|state| self.children[state].iter().all(|&child| has(child)), &has))
    }

    /// `is_open` says of a state whether its inside is shown, and `has_point` of a point on a border whether it is.
    fn graph(&self, is_open: &dyn Fn(usize) -> bool, has_point: &dyn Fn(usize) -> bool) -> Graph<'a> {
        let (machine, mut graph) = (self.machine, Graph::default());
        let mut regions: Vec<Option<usize>> = vec![None; machine.regions.len()];
        // By vertex: its figure, or that of the closed state that hides it, and whether it is its own.
        let mut figures: Vec<Option<(usize, bool)>> = vec![None; machine.vertices.len()];
        let mut shows_inside = vec![false; machine.vertices.len()];
        for (position, vertex) in
            machine.vertices.iter().enumerate().filter(|(each, _)| self.depth[*each].is_some())
        {
            let holder = self.holder(vertex).filter(|&holder| Some(holder) != self.inside);
            let owner = holder.and_then(|holder| figures[holder]).map(|(figure, _)| figure);
            if holder.is_some_and(|holder| !shows_inside[holder])
                || (vertex.border.is_some() && !has_point(position))
            {
                figures[position] = owner.map(|owner| (owner, false));
                continue;
            }
            // A point is placed in the first region of its state.
            let first_inside = vertex.border.and_then(|state| self.children[state].first());
            let drawn = first_inside.map_or(vertex.region, |&first| machine.vertices[first].region);
            let region = *regions[drawn].get_or_insert_with(|| {
                graph.regions.push(Region { owner, element: Some(&machine.regions[drawn].element) });
                graph.regions.len() - 1
            });
            let mut figure = figure(vertex, region);
            if !self.children[position].is_empty() {
                shows_inside[position] = is_open(position);
                figure.opens = (!shows_inside[position])
                    .then_some(View::Machine { part: self.part, inside: Some(position) });
            }
            figures[position] = Some((graph.figures.len(), true));
            graph.figures.push(figure);
        }
        self.link(&mut graph, &figures);
        // Only regions that have neighbours are told apart.
        let mut counts = vec![0; graph.figures.len() + 1];
        let slot = |region: &Region| region.owner.map_or(0, |owner| owner + 1);
        graph.regions.iter().for_each(|region| counts[slot(region)] += 1);
        graph
            .regions
            .iter_mut()
            .filter(|region| counts[slot(region)] == 1)
            .for_each(|region| region.element = None);
        graph
    }

    fn link(&self, graph: &mut Graph<'a>, figures: &[Option<(usize, bool)>]) {
        for transition in &self.machine.transitions {
            let (element, label) = (&transition.element, transition.label.clone());
            let Some((source, is_own)) = figures[transition.source] else { continue };
            match transition.target.filter(|_| !transition.is_internal).map(|target| figures[target]) {
                None if is_own => {
                    let line = if transition.is_internal { label } else { format!("{label} → ?") };
                    graph.figures[source].lines.push((line, Some(element)));
                }
                Some(Some((target, is_target_own))) if source != target || is_own || is_target_own => {
                    graph.links.push(Link { element, kind: LinkKind::Arrow, source, target, label });
                }
                _ => {}
            }
        }
    }
}

fn figure(vertex: &Vertex, region: usize) -> Figure<'_> {
    let shape = match vertex.kind {
        VertexKind::State => Shape::State,
        VertexKind::Final => Shape::Final,
        VertexKind::Initial => Shape::Initial,
        VertexKind::Choice => Shape::Diamond,
        VertexKind::Junction => Shape::Junction,
        VertexKind::Fork | VertexKind::Join => Shape::Bar,
        VertexKind::ShallowHistory => Shape::History { deep: false },
        VertexKind::DeepHistory => Shape::History { deep: true },
        VertexKind::EntryPoint => Shape::Ring,
        VertexKind::ExitPoint => Shape::CrossedRing,
        VertexKind::Terminate => Shape::Cross,
    };
    let mut figure = Figure::new(&vertex.element, shape, region);
    if let Some(submachine) = &vertex.submachine {
        figure.title = format!("{} : {submachine}", figure.title);
    }
    let behaviors = [("entry", &vertex.entry), ("do", &vertex.do_activity), ("exit", &vertex.exit)];
    let lines = (vertex.invariant.iter().map(|invariant| format!("[{invariant}]")))
        .chain(
            behaviors
                .into_iter()
                .filter_map(|(when, behavior)| Some(format!("{when} / {}", behavior.as_ref()?.text))),
        )
        .chain(vertex.deferred.iter().map(|event| format!("{event} / defer")));
    figure.lines = lines.map(|line| (line, None)).collect();
    figure
}
