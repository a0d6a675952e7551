//! A part's event pool.
//!
//! The pool is a queue of event codes, with a queue in step with it for each argument that an event
//! can carry. Its first `held` events have been found deferred. Completion events have a queue of
//! their own, because they go first.

use statewalk_ir::{BinaryOp, Block, Domain, Expr, Stmt, Storage, VarId};
use statewalk_model::{ElementId, Endpoint, InstanceId, Type};

use super::timers::TimerKey;
use crate::PoolEntry;
use crate::builder::{less, positive, range, set, when, zero};
use crate::context::Lowering;
use crate::machine::VertexIx;
use crate::messages::Message;
use crate::values::{Cell, Shape};

#[derive(Clone, Debug, PartialEq)]
pub enum EventKind {
    Message(Message, Endpoint),
    Timer(TimerKey),
    /// By the condition's text.
    Change(String),
    Completion(VertexIx),
}

pub struct Pool {
    pub queue: VarId,
    pub completions: VarId,
    pub held: VarId,
    /// The code of the event being dispatched.
    pub current: VarId,
    /// By code, each with its label.
    pub kinds: Vec<(EventKind, String)>,
    columns: Vec<Column>,
    /// The arguments of the event being dispatched.
    arguments: Vec<(ElementId, Cell)>,
}

struct Column {
    field: ElementId,
    queue: VarId,
    current: VarId,
}

impl Lowering<'_> {
    pub(super) fn declare_pool(&mut self, part: InstanceId) {
        let name = self.part_name(part);
        let limit = crate::POOL_LIMIT;
        let regions = self.actors[part].chart.as_ref().map_or(1, |chart| chart.most_active_leaves(None));
        let pool = Pool {
            queue: self.out.var(format!("{name} pool"), Domain::Integer, Storage::Queue { limit }),
            completions: self.out.var(
                format!("{name} completions"),
                Domain::Integer,
                Storage::Queue { limit: regions as u32 },
            ),
            held: self.out.var(format!("{name} deferred"), Domain::Integer, Storage::State),
            current: self.out.var(format!("{name} event"), Domain::Integer, Storage::Temporary),
            kinds: Vec::new(),
            columns: Vec::new(),
            arguments: Vec::new(),
        };
        self.events.pools.insert(part, pool);
        for arrival in self.actors[part].arrivals.clone() {
            self.event_code(
                part,
                EventKind::Message(arrival.message, arrival.at),
                self.message_name(arrival.message),
            );
            for field in self.fields(arrival.message) {
                let is_new = self.events.pools[part].columns.iter().all(|column| column.field != field.0);
                if let (true, Shape::Scalar(current, ty)) =
                    (is_new, self.dispatched_argument(part, field).shape)
                {
                    let name = format!("{name} pool {}", self.model.name(field.0));
                    let queue = self.out.var(name, self.domain(ty), Storage::Queue { limit });
                    self.events.pools[part].columns.push(Column { field: field.0, queue, current });
                }
            }
        }
    }

    /// Narrows the pool's variables to the codes that it has come to need.
    pub(super) fn seal_pool(&mut self, part: InstanceId) {
        let pool = &self.events.pools[part];
        let last_code = |completion: bool| {
            pool.kinds
                .iter()
                .rposition(|(kind, _)| matches!(kind, EventKind::Completion(_)) == completion)
                .unwrap_or(0)
        };
        let vars = &mut self.out.system.vars;
        vars[pool.queue].domain = range(last_code(false));
        vars[pool.completions].domain = range(last_code(true));
        vars[pool.current].domain = range(pool.kinds.len().max(1) - 1);
        let queues = [pool.queue].into_iter().chain(pool.columns.iter().map(|column| column.queue)).collect();
        self.out.map.pools.push(PoolEntry { part: self.actors[part].lifeline, queues });
    }

    pub(super) fn event_code(&mut self, part: InstanceId, kind: EventKind, label: String) -> i64 {
        let kinds = &mut self.events.pools[part].kinds;
        let code = kinds.iter().position(|(known, _)| *known == kind).unwrap_or_else(|| {
            kinds.push((kind, label));
            kinds.len() - 1
        });
        code as i64
    }

    pub fn dispatched_argument(&mut self, part: InstanceId, field: (ElementId, Type)) -> Cell {
        if let Some((_, cell)) = self.events.pools[part].arguments.iter().find(|(known, _)| *known == field.0)
        {
            return cell.clone();
        }
        let cell = self.field_cell(field, Storage::Temporary, &self.part_name(part));
        self.events.pools[part].arguments.push((field.0, cell.clone()));
        cell
    }

    /// Queues one of the part's arrivals, with the arguments in `fields`.
    pub fn enqueue_message(&mut self, part: InstanceId, arrival: usize, fields: &[Cell]) -> Block {
        let arrival = self.actors[part].arrivals[arrival].clone();
        let elements = self.fields(arrival.message).into_iter().map(|(element, _)| element);
        let arguments: Vec<(ElementId, VarId)> = elements
            .zip(fields)
            .filter_map(|(element, cell)| Some((element, *cell.vars().first()?)))
            .collect();
        let code = self.event_code(part, EventKind::Message(arrival.message, arrival.at), String::new());
        self.enqueue(part, code, &arguments)
    }

    pub(super) fn enqueue(&self, part: InstanceId, code: i64, arguments: &[(ElementId, VarId)]) -> Block {
        let pool = &self.events.pools[part];
        let columns = pool.columns.iter().map(|column| {
            let given =
                arguments.iter().find(|(field, _)| *field == column.field).map(|&(_, var)| Expr::Var(var));
            Stmt::Push(
                column.queue,
                given.unwrap_or(Expr::Const(zero(self.out.system.vars[column.queue].domain))),
            )
        });
        [Stmt::Push(pool.queue, Expr::int(code))].into_iter().chain(columns).collect()
    }

    /// Makes the event at an index, with its arguments, the one being dispatched.
    pub(super) fn look_at(&self, part: InstanceId, index: &Expr) -> Block {
        let pool = &self.events.pools[part];
        let pairs = [(pool.current, pool.queue)]
            .into_iter()
            .chain(pool.columns.iter().map(|column| (column.current, column.queue)));
        pairs
            .map(|(current, queue)| Stmt::Assign(current, Expr::Item(queue, Box::new(index.clone()))))
            .collect()
    }

    pub(super) fn remove_at(&self, part: InstanceId, index: &Expr) -> Block {
        let pool = &self.events.pools[part];
        let queues = [pool.queue].into_iter().chain(pool.columns.iter().map(|column| column.queue));
        queues.map(|queue| Stmt::Remove(queue, index.clone())).collect()
    }

    /// Takes back an event, which is queued at most once. That commutes with all else that is done to a pool.
    pub(super) fn withdraw(&mut self, part: InstanceId, code: i64) -> Block {
        let pool = &self.events.pools[part];
        let is_completion = matches!(pool.kinds[code as usize].0, EventKind::Completion(_));
        let queue = if is_completion { pool.completions } else { pool.queue };
        let index = self.out.var("position", Domain::Integer, Storage::Temporary);
        let is_other = Expr::binary(BinaryOp::Ne, Expr::Item(queue, Box::new(index.into())), Expr::int(code));
        let searching = Expr::all([less(index.into(), Expr::Len(queue)), is_other]);
        let advance = vec![Stmt::Assign(index, Expr::Var(index).plus(1))];
        let mut search =
            vec![set(index, 0), self.bounded_loop(part, self.element_of(part), searching, advance)];
        search.extend(if is_completion {
            vec![Stmt::Remove(queue, index.into())]
        } else {
            self.remove_at(part, &index.into())
        });
        self.out
            .commuting(format!("{} withdraw", self.part_name(part)), when(positive(Expr::Len(queue)), search))
    }
}
