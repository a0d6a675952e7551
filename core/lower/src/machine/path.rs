//! Taking a transition, and going on through the pseudostates that it leads to.
//!
//! Each segment exits, runs its effect and enters. A pseudostate whose paths stay in its region is
//! passed at once. Any other is marked pending and passed when the entering under way is over, which
//! keeps the generated procedures free of recursion.

use statewalk_ir::{Block, Expr, Stmt};
use statewalk_model::Guard;

use super::chart::Kind;
use super::{MachineVar, Piece, Runner, TransitionIx, VertexIx};
use crate::Meaning;
use crate::builder::{branch, is, set, switch, when};
use crate::context::Lowering;

impl<'m> Lowering<'m> {
    /// Takes a transition out of a state, to the end of its path.
    pub fn fire(&mut self, run: Runner<'_, 'm>, transition: TransitionIx) -> Block {
        let segment = self.segment(run, transition);
        self.finish_path(run, segment)
    }

    pub(super) fn finish_path(&mut self, run: Runner<'_, 'm>, code: Block) -> Block {
        let chart = run.chart;

        let open: Vec<_> =
            chart.open.iter().map(|&id| (id, self.machine_var(run, MachineVar::Pending(id)))).collect();
        if open.is_empty()
            || open.iter().all({
                let writes = self.out.footprint(&code).writes;
                move |(_, pending)| !writes.contains(pending)
            })
        {
            return code;
        }
        let rest = self.piece(run, Piece::GoOnFromPending, |this| {
            let pass = |&(vertex, pending)| {
                when(Expr::Var(pending), [vec![set(pending, 0)], this.go_on(run, vertex)].concat())
            };
            let round: Block = open.iter().flat_map(pass).collect();
            let any_pending = Expr::any(open.iter().map(|&(_, pending)| pending.into()));
            vec![this.bounded_loop(run.part, chart.element, any_pending, round)]
        });
        [code, rest].concat()
    }

    fn segment(&mut self, run: Runner<'_, 'm>, id: TransitionIx) -> Block {
        let chart = run.chart;
        let source = chart.transitions[id].source;
        if chart.is_internal(id) {
            return self.effect(run, id);
        }
        let (Some(target), Some(scope)) = (chart.transitions[id].target, chart.scope(id)) else {
            let reason = "a transition has no target, or leads into another of the machine's own regions";
            return self.unknown(run.part, chart.drawn(id).element, reason, None);
        };
        let mut code = match chart.vertices[target].kind {
            Kind::Terminate if !chart.is_state(source) => Block::new(),
            _ => self.leave(run, source, scope),
        };
        code.extend(self.effect(run, id));
        let reads_guards_here =
            !matches!(chart.vertices[source].kind, Kind::State | Kind::Junction | Kind::ExitPoint(_));
        if reads_guards_here && self.is_planned(run, target) {
            let plan = self.plan(run, target);
            code.extend(self.afresh(plan));
        }
        code.extend(match chart.vertices[target].kind {
            Kind::Join => self.reach_join(run, id, target),
            Kind::ExitPoint(_) | Kind::Terminate => self.arrive(run, target),
            _ => self.enter_towards(run, scope, &[target]),
        });
        code
    }

    /// Exits what is active in the region, for a path that has come as far as `from`.
    fn leave(&mut self, run: Runner<'_, 'm>, from: VertexIx, region: super::RegionIx) -> Block {
        match run.chart.child_towards(region, from) {
            Some(child) if run.chart.is_state(child) => self.exit(run, child),
            Some(child) if !matches!(run.chart.vertices[child].kind, Kind::ExitPoint(_) | Kind::Join) => {
                Block::new()
            }
            _ => self.exit_region(run, region),
        }
    }

    fn effect(&mut self, run: Runner<'_, 'm>, id: TransitionIx) -> Block {
        let fired =
            Stmt::Note(self.out.map.transitions[self.transition_entry(run.part, id)].fired, Vec::new());
        [vec![fired], self.run_behavior(run.part, run.chart.drawn(id).effect, self.carried_by(run, &[id]))]
            .concat()
    }

    /// A region that reaches a join waits there, inactive, for the others.
    fn reach_join(&mut self, run: Runner<'_, 'm>, id: TransitionIx, join: VertexIx) -> Block {
        let incoming = &run.chart.vertices[join].incoming;
        if run.chart.spanned_state(join).is_none() {
            return self.unknown(
                run.part,
                run.chart.vertices[join].element,
                "a join's sources are not in one state's regions",
                None,
            );
        }
        let arrived: Vec<Expr> =
            incoming.iter().map(|&each| self.machine_var(run, MachineVar::Arrived(each)).into()).collect();
        let own = set(self.machine_var(run, MachineVar::Arrived(id)), 1);
        [vec![own], when(Expr::all(arrived), self.arrive(run, join))].concat()
    }

    /// Goes on from a pseudostate that has been reached.
    pub(super) fn go_on(&mut self, run: Runner<'_, 'm>, id: VertexIx) -> Block {
        self.piece(run, Piece::GoOn(id), |this| {
            let vertex = &run.chart.vertices[id];
            match vertex.kind {
                Kind::Terminate => this.terminate(run),
                Kind::Fork => this.fork(run, id),
                Kind::EntryPoint(state) => this.enter_by_point(run, id, state),
                Kind::History { deep } => {
                    let otherwise = match (vertex.outgoing.is_empty(), run.chart.fallback(id)) {
                        (false, _) => this.choose_way(run, id),
                        (true, Some(start)) => this.arrive(run, start),
                        (true, None) => this.no_way_out(run, id),
                    };
                    this.restore(run, vertex.region, deep, otherwise)
                }
                _ if this.is_planned(run, id) => this.take_way(run, id),
                _ => this.choose_way(run, id),
            }
        })
    }

    fn choose_way(&mut self, run: Runner<'_, 'm>, vertex: VertexIx) -> Block {
        if let [only] = run.chart.vertices[vertex].outgoing[..]
            && matches!(run.chart.drawn(only).guard, None | Some(Guard::Else))
        {
            return self.segment(run, only);
        }
        let plan = self.plan(run, vertex);
        [self.afresh(plan), self.take_way(run, vertex)].concat()
    }

    fn take_way(&mut self, run: Runner<'_, 'm>, vertex: VertexIx) -> Block {
        let way = self.machine_var(run, MachineVar::Way(vertex));
        let mut cases = vec![(0, self.no_way_out(run, vertex))];
        cases.extend(
            (1..)
                .zip(&run.chart.vertices[vertex].outgoing)
                .map(|(code, &each)| (code, self.segment(run, each))),
        );
        switch(way, cases)
    }

    fn no_way_out(&mut self, run: Runner<'_, 'm>, vertex: VertexIx) -> Block {
        let note = self.out.meaning(Meaning::NoWayOut {
            part: self.lifeline(run.part),
            vertex: run.chart.vertices[vertex].element,
        });
        vec![Stmt::Note(note, Vec::new()), Stmt::Fault(note)]
    }

    fn fork(&mut self, run: Runner<'_, 'm>, fork: VertexIx) -> Block {
        let chart = run.chart;
        let outgoing = &chart.vertices[fork].outgoing;
        let targets: Vec<VertexIx> = chart.targets(fork).collect();
        let are_orthogonal = |left: VertexIx, right: VertexIx| {
            let common = chart.common_region(&[left, right]);
            let holders = common.map(|region| [left, right].map(|each| chart.child_towards(region, each)));
            holders
                .is_some_and(|[first, second]| first == second && first != Some(left) && first != Some(right))
        };
        let is_spread = (0..targets.len())
            .all(|index| targets[..index].iter().all(|&other| are_orthogonal(other, targets[index])));
        let is_guarded = outgoing.iter().any(|&each| chart.drawn(each).guard.is_some());
        let scope = chart.common_region(&[&[fork], &targets[..]].concat());
        let Some(scope) = scope.filter(|_| is_spread && !is_guarded && targets.len() == outgoing.len())
        else {
            let reason =
                "a fork's transitions are guarded, or do not lead into different regions of one state";
            return self.unknown(run.part, chart.vertices[fork].element, reason, None);
        };
        let mut code = self.leave(run, fork, scope);
        let effects = outgoing.iter().map(|&each| (Expr::TRUE, self.effect(run, each))).collect();
        code.extend(self.across_regions(run, chart.spanned_state(fork), effects));
        code.extend(self.plan_ahead(run, &targets));
        [code, self.enter_towards(run, scope, &targets)].concat()
    }

    fn plan_ahead(&mut self, run: Runner<'_, 'm>, targets: &[VertexIx]) -> Block {
        let planned: Vec<VertexIx> =
            targets.iter().copied().filter(|&target| self.is_planned(run, target)).collect();
        let plans = planned.into_iter().flat_map(|target| self.plan(run, target)).collect();
        self.afresh(plans)
    }

    /// Enters the state, then each region by the point's transitions into it, or by default.
    fn enter_by_point(&mut self, run: Runner<'_, 'm>, point: VertexIx, state: VertexIx) -> Block {
        let chart = run.chart;
        let outgoing = &chart.vertices[point].outgoing;
        if outgoing.is_empty() {
            return self.arrive(run, state);
        }
        if outgoing
            .iter()
            .any(|&each| chart.scope(each).is_none_or(|scope| chart.regions[scope].owner != Some(state)))
        {
            return self.unknown(
                run.part,
                chart.vertices[point].element,
                "an entry point leads out of its state",
                None,
            );
        }
        let inner = self.enter_regions(run, Some(state), |this, run, region| {
            let into: Vec<TransitionIx> =
                outgoing.iter().copied().filter(|&each| chart.scope(each) == Some(region)).collect();
            if into.is_empty() {
                return this.enter_region(run, region);
            }
            let taken = this.out.flag("entered by point", statewalk_ir::Storage::Temporary);
            let ways = this.select(run, &into, taken, &|_, _| Expr::TRUE, &|this, each| {
                [vec![set(taken, 1)], this.segment(run, each)].concat()
            });
            let stuck = branch(is(taken, 0), this.no_way_out(run, point), Block::new());
            [vec![set(taken, 0)], this.afresh(ways), stuck].concat()
        });
        [self.enter_alone(run, state), inner].concat()
    }
}
