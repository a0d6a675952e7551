//! Events as flags. One moves from `waiting` to `ready` when the composite that carries it begins its
//! cycle, and from `ready` to `present` when its receiver begins its pass.

use statewalk_ir::{Block, Expr, Stmt, Storage, VarId};
use statewalk_model::{BlockKind, ElementId, InstanceId, Type};

use crate::builder::{set, when};
use crate::context::Lowering;
use crate::messages::{Arrival, Message, Origin};
use crate::script::{Carried, Problem};
use crate::values::{Cell, Value};
use crate::{Fate, Meaning};

#[derive(Clone)]
struct Stage {
    flag: VarId,
    fields: Vec<Cell>,
}

#[derive(Clone)]
pub struct Inbox {
    /// With the part whose cycle moves it on. `None` for what arrives in the cycle in which it is sent.
    waiting: Option<(InstanceId, Stage)>,
    ready: Stage,
    present: Stage,
}

impl Lowering<'_> {
    pub(super) fn declare_inboxes(&mut self) {
        for part in self.active_parts() {
            for (index, arrival) in self.actors[part].arrivals.clone().into_iter().enumerate() {
                let name = format!("{} {}", self.part_name(part), self.message_name(arrival.message));
                let (carrier, ready_storage) = match arrival.origin {
                    Origin::Input(_) => (None, Storage::Temporary),
                    Origin::Part(Some(carrier)) if matches!(self.kind_of(carrier), BlockKind::Cascade(_)) => {
                        (None, Storage::State)
                    }
                    Origin::Part(carrier) => {
                        (Some(carrier.unwrap_or(self.instances.root)), Storage::Temporary)
                    }
                };
                let kept =
                    if self.is_persistent(arrival.message) { Storage::State } else { Storage::Temporary };
                let mut stage = |flag: Storage, fields: Storage| Stage {
                    flag: self.out.flag(&name, flag),
                    fields: self.field_cells(arrival.message, fields, &name),
                };
                let inbox = Inbox {
                    waiting: carrier.map(|carrier| (carrier, stage(Storage::State, Storage::State))),
                    ready: stage(ready_storage, ready_storage),
                    present: stage(Storage::Temporary, kept),
                };
                self.cycle.inboxes.insert((part, index), inbox);
            }
        }
    }

    pub(super) fn is_persistent(&self, message: Message) -> bool {
        matches!(message, Message::Signal(signal) if self.model.signals[signal].persistent)
            && !self.fields(message).is_empty()
    }

    pub fn raise(&mut self, part: InstanceId, arrival: usize, fields: &[Cell]) -> Block {
        let (inbox, arrivals) = (&self.cycle.inboxes[&(part, arrival)], &self.actors[part].arrivals);
        let Some((_, waiting)) = &inbox.waiting else { return fill(&inbox.ready, fields) };
        let at = &arrivals[arrival].at;
        let overwrites = self.holds_one_item_a_port() && !at.ports.is_empty();
        let rivals =
            (0..arrivals.len()).filter(|&other| overwrites && other != arrival && arrivals[other].at == *at);
        let rivals = rivals.filter_map(|other| self.cycle.inboxes[&(part, other)].waiting.as_ref());
        rivals.flat_map(|(_, rival)| self.empty(rival)).chain(fill(waiting, fields)).collect()
    }

    /// Forgets all that is on its way between parts.
    pub(super) fn lose_undelivered(&self) -> Block {
        self.all_inboxes()
            .filter_map(|inbox| inbox.waiting)
            .flat_map(|(_, waiting)| self.empty(&waiting))
            .collect()
    }

    fn inboxes_of(&self, part: InstanceId) -> Vec<(Arrival, Inbox)> {
        let arrivals = self.actors[part].arrivals.iter().enumerate();
        arrivals
            .map(|(index, arrival)| (arrival.clone(), self.cycle.inboxes[&(part, index)].clone()))
            .collect()
    }

    fn all_inboxes(&self) -> impl Iterator<Item = Inbox> {
        self.active_parts().into_iter().flat_map(|part| self.inboxes_of(part)).map(|(_, inbox)| inbox)
    }

    fn empty(&self, stage: &Stage) -> Block {
        [set(stage.flag, 0)]
            .into_iter()
            .chain(stage.fields.iter().flat_map(|cell| self.clear_cell(cell)))
            .collect()
    }

    /// Makes ready what the composite has carried since its last cycle.
    pub(super) fn latch(&mut self, composite: InstanceId) -> Block {
        if self.instances[composite].children.is_empty() && composite != self.instances.root {
            return Block::new();
        }
        let mut code = Block::new();
        for inbox in self.all_inboxes() {
            if let Some((_, waiting)) = inbox.waiting.as_ref().filter(|(carrier, _)| *carrier == composite) {
                code.extend(when(
                    waiting.flag.into(),
                    [fill(&inbox.ready, &waiting.fields), self.empty(waiting)].concat(),
                ));
            }
        }
        code
    }

    pub(super) fn open_inboxes(&mut self, part: InstanceId) -> Block {
        let mut code = Block::new();
        for (arrival, inbox) in self.inboxes_of(part) {
            let [heard, unheard] = [Fate::Taken, Fate::Dropped].map(|fate| {
                let (event, signal) =
                    (self.message_name(arrival.message), Some(self.message_element(arrival.message)));
                vec![self.out.note(Meaning::Receive { part: self.lifeline(part), event, signal, fate })]
            });
            let receipt = crate::builder::branch(self.listens_for(&arrival), heard, unheard);
            let arrived =
                [fill(&inbox.present, &inbox.ready.fields), self.empty(&inbox.ready), receipt].concat();
            let absent = if self.is_persistent(arrival.message) {
                vec![set(inbox.present.flag, 0)]
            } else {
                self.empty(&inbox.present)
            };
            code.push(Stmt::If(inbox.ready.flag.into(), arrived, absent));
        }
        code
    }

    /// The flags of events that are on their way between cycles.
    pub(super) fn undelivered(&self) -> Vec<Expr> {
        let flags = self
            .all_inboxes()
            .map(|inbox| inbox.waiting.map_or(inbox.ready.flag, |(_, waiting)| waiting.flag));
        flags.filter(|&flag| self.out.system.vars[flag].storage == Storage::State).map(Expr::Var).collect()
    }

    pub(super) fn present_if(&self, part: InstanceId, wanted: impl Fn(&Arrival) -> bool) -> Expr {
        let arrivals = self.actors[part].arrivals.iter().enumerate().filter(|(_, arrival)| wanted(arrival));
        Expr::any(arrivals.map(|(index, _)| self.cycle.inboxes[&(part, index)].present.flag.into()))
    }

    fn carries(&self, arrival: &Arrival, carried: &Carried) -> bool {
        let is_exact = arrival.message == carried.message || !self.holds_one_item_a_port();
        is_exact && self.is_a(arrival.message, carried.message) && self.passes(&arrival.at, &carried.ports)
    }

    /// Scripts may read an event in any state, so the part is counted as always listening for it.
    fn read_anywhere(&mut self, part: InstanceId, carried: &Carried) {
        self.facts.read_anywhere.learn((part, carried.message));
        carried.ports.iter().for_each(|&port| self.facts.awaited.learn((part, carried.message, Some(port))));
    }

    pub fn is_present(&mut self, part: InstanceId, carried: &Carried) -> Expr {
        self.read_anywhere(part, carried);
        self.present_if(part, |arrival| self.carries(arrival, carried))
    }

    pub fn raised_argument(
        &mut self,
        part: InstanceId,
        carried: &Carried,
        field: (ElementId, Type),
    ) -> Result<Value, Problem> {
        self.read_anywhere(part, carried);
        let mut value = None;
        for (arrival, Inbox { present, .. }) in
            self.inboxes_of(part).into_iter().filter(|(arrival, _)| self.carries(arrival, carried))
        {
            let position = self.fields(arrival.message).iter().position(|other| other.0 == field.0);
            let own = position.map_or(Ok(Value::Null), |position| present.fields[position].read())?;
            value = Some(match value {
                Some(other) => self.select_value(present.flag.into(), own, other)?,
                None => own,
            });
        }
        Ok(value.unwrap_or(Value::Null))
    }
}

fn fill(stage: &Stage, fields: &[Cell]) -> Block {
    let pairs = stage.fields.iter().zip(fields).flat_map(|(to, from)| to.vars().into_iter().zip(from.vars()));
    [set(stage.flag, 1)].into_iter().chain(pairs.map(|(to, from)| Stmt::Assign(to, from.into()))).collect()
}
