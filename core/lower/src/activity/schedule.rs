//! When a token graph's firings happen: all within one step, or as steps of their own.

use statewalk_ir::{Block, Expr, Footprint, Stmt, Storage, VarId};
use statewalk_model::{ElementId, InstanceId};

use super::{Firing, Frame, Graph, Running};
use crate::Meaning;
use crate::builder::{set, several, when};
use crate::context::Lowering;
use crate::uml::Move;

impl Firing {
    fn may_race_with(&self, other: &Firing) -> bool {
        let mut levels = self.place.iter().zip(&other.place);
        match levels.find(|((_, own), (_, others))| own != others) {
            Some(((shape, own), (_, others))) => shape.are_concurrent(*own, *others),
            None => self.place.is_empty() || other.place.is_empty(),
        }
    }
}

impl<'m> Lowering<'m> {
    /// Firings that race with another happen in every order, and the rest as soon as they can.
    pub(super) fn schedule_within_step(&mut self, graph: Graph, frame: Frame, element: ElementId) -> Block {
        let mut code: Block = graph.detached.into_iter().flat_map(|(clear, _)| clear).collect();
        code.extend([frame.clear, frame.start].concat());
        if frame.is_straight {
            code.extend(frame.firings.into_iter().flat_map(|firing| when(firing.enabled, firing.body)));
            return code;
        }
        let races = self.races(&frame.firings);
        let (racing, prompt): (Vec<_>, Vec<_>) =
            frame.firings.into_iter().zip(races).partition(|&(_, races)| races);
        let [racing, prompt] =
            [racing, prompt].map(|group| group.into_iter().map(|(firing, _)| firing).collect());
        [code, self.fire_until_still(graph.owner, element, prompt, racing)].concat()
    }

    fn races(&mut self, firings: &[Firing]) -> Vec<bool> {
        let mut acting: Vec<(usize, Footprint, bool)> = Vec::new();
        for (index, firing) in firings.iter().enumerate() {
            let mut footprint = self.out.footprint(&firing.body);
            footprint.read(&firing.enabled);
            let footprint = self.out.lasting(footprint);
            let is_send = |stmt: &Stmt| matches!(stmt, Stmt::Note(note, _) if matches!(self.out.map.meaning(*note), Meaning::Send { .. }));
            let has_effect = !footprint.writes.is_empty()
                || statewalk_ir::any_stmt(&self.out.system, &firing.body, &is_send);
            if has_effect || firing.interrupts || !footprint.reads.is_empty() {
                acting.push((index, footprint, has_effect));
            }
        }
        let mut races = vec![false; firings.len()];
        for (position, (left, left_footprint, left_acts)) in acting.iter().enumerate() {
            for (right, right_footprint, right_acts) in &acting[..position] {
                let cuts_short =
                    (firings[*left].interrupts && *right_acts) || (firings[*right].interrupts && *left_acts);
                if (cuts_short || left_footprint.conflicts_with(right_footprint))
                    && firings[*left].may_race_with(&firings[*right])
                {
                    (races[*left], races[*right]) = (true, true);
                }
            }
        }
        // What ends other branches may also cut short whatever leads them to an effect.
        for (index, firing) in firings.iter().enumerate().filter(|(_, firing)| firing.interrupts) {
            races[index] |= firings.iter().any(|other| other.may_race_with(firing));
        }
        races
    }

    fn fire_until_still(
        &mut self,
        part: InstanceId,
        element: ElementId,
        prompt: Vec<Firing>,
        racing: Vec<Firing>,
    ) -> Block {
        if prompt.is_empty() && racing.is_empty() {
            return Block::new();
        }
        let moved = self.out.flag("a token moved", Storage::Temporary);
        let noting = |firing: Firing| (firing.enabled, [firing.body, vec![set(moved, 1)]].concat());
        let mut round = vec![set(moved, 0)];
        round.extend(prompt.into_iter().map(noting).flat_map(|(enabled, body)| when(enabled, body)));
        if !racing.is_empty() {
            let branches: Vec<(Expr, Block)> = racing.into_iter().map(noting).collect();
            let enabled: Vec<Expr> = branches.iter().map(|(enabled, _)| enabled.clone()).collect();
            let race = when(
                several(&enabled),
                vec![self.out.note(Meaning::Race { part: self.lifeline(part), element })],
            );
            let choice = self.out.choice();
            self.out.map.order_choices.push(choice);
            round.extend(when(!Expr::Var(moved), [race, vec![Stmt::Choose(choice, branches)]].concat()));
        }
        vec![set(moved, 1), self.bounded_loop(part, element, moved.into(), round)]
    }

    /// Each firing that can be noticed is a step, and the silent ones follow within it.
    pub(super) fn schedule_beside(
        &mut self,
        graph: Graph,
        frame: Frame,
        element: ElementId,
        doing: VarId,
        at_end: Block,
    ) -> Running {
        let (part, name) = (graph.owner, self.model.label(element));
        let (silent, noticed): (Vec<Firing>, Vec<Firing>) =
            frame.firings.into_iter().partition(|firing| firing.is_silent);
        let settle = self.fire_until_still(part, element, silent, Vec::new());
        let settle = self.out.shared(format!("settle {name}"), settle);
        for Firing { name, enabled, wait, body, .. } in noticed {
            self.add_move(Move {
                part,
                name,
                guard: enabled,
                wait,
                body: [body, settle.clone()].concat(),
                changes_listeners: true,
            });
        }
        for accept in self.events.accepts.iter_mut().skip(graph.earlier_accepts) {
            accept.take.extend(settle.iter().cloned());
        }
        let (mut stop, mut busy) = (vec![set(doing, 0)], vec![frame.busy]);
        stop.extend(frame.clear);
        stop.extend(frame.parameters.iter().flat_map(|cell| self.clear_cell(cell)));
        for (clear, is_busy) in graph.detached {
            stop.extend(clear);
            busy.push(is_busy);
        }
        let stop = self.out.shared(format!("stop {name}"), stop);
        let guard = Expr::all([doing.into(), !Expr::any(busy)]);
        self.add_move(Move {
            part,
            name: format!("end of {name}"),
            guard,
            wait: None,
            body: [stop.clone(), at_end].concat(),
            changes_listeners: false,
        });
        Running { start: [vec![set(doing, 1)], frame.start, settle].concat(), stop }
    }
}
