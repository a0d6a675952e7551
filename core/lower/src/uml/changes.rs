//! Change events. One is queued when its condition turns true, which is looked at after each action
//! and after each step.

use rustc_hash::FxHashSet;
use statewalk_ir::{Block, Expr, Stmt, Storage, VarId};
use statewalk_model::{self as model, ElementId, Event, InstanceId, Source, Trigger};

use super::pool::EventKind;
use crate::context::Lowering;
use crate::rules;
use crate::script::{Mode, Scope};

pub struct Watcher {
    part: InstanceId,
    text: String,
    code: i64,
    /// `None` for prose, whose coming true is the environment's to decide.
    watch: Option<Watch>,
}

struct Watch {
    condition: Expr,
    was_true: VarId,
    reads: FxHashSet<VarId>,
}

impl<'m> Lowering<'m> {
    /// Returns the code that takes the conditions' first values.
    pub(super) fn declare_watchers(&mut self) -> Block {
        let mut start = Block::new();
        for (part, element, source) in self.facts.changes.clone() {
            let text = self.condition_key(source);
            let mut scope = Scope::new(part, element, Mode::Script);
            let tree = source.parsed.as_ref();
            let is_prose = tree.map_or(true, |tree| {
                let problem = self.condition(&mut scope, tree).err();
                matches!(
                    problem.and_then(|problem| problem.rule),
                    Some(rules::UNKNOWN_NAME | rules::UNKNOWN_FUNCTION)
                )
            });
            let mut watch = None;
            if is_prose {
                let message =
                    format!("The environment decides when {} comes true.", self.source_text(source));
                self.diagnose(rules::ENVIRONMENT_DECIDES_GUARD, element, message);
                self.decisions.texts.push(format!("when {}", self.source_text(source)));
            } else if let Ok(tree) = tree {
                let condition = self.closed_condition(&mut scope, tree).unwrap_or_else(|reason| {
                    start.extend(self.unknown(part, element, reason, None));
                    Expr::FALSE
                });
                let was_true = self.out.flag(format!("{} was {text}", self.part_name(part)), Storage::State);
                start.push(Stmt::Assign(was_true, condition.clone()));
                let mut reads = statewalk_ir::Footprint::default();
                reads.read(&condition);
                watch = Some(Watch { condition, was_true, reads: reads.reads });
            }
            let code = self.event_code(
                part,
                EventKind::Change(text.clone()),
                format!("when {}", self.source_text(source)),
            );
            self.events.watchers.push(Watcher { part, text, code, watch });
        }
        start
    }

    /// Triggers with the same condition wait for one event.
    fn condition_key(&self, source: &Source<model::Expr>) -> String {
        source.parsed.as_ref().map_or_else(|_| source.text.trim().to_owned(), |tree| self.show(tree))
    }

    fn watcher(&self, part: InstanceId, source: &Source<model::Expr>) -> Option<&Watcher> {
        let text = self.condition_key(source);
        self.events.watchers.iter().find(|watcher| watcher.part == part && watcher.text == text)
    }

    /// The code of the condition's event. It has none in the pass that first meets it.
    pub(super) fn change_code(
        &mut self,
        part: InstanceId,
        element: ElementId,
        source: &'m Source<model::Expr>,
    ) -> Option<i64> {
        let text = self.condition_key(source);
        if !self
            .facts
            .changes
            .iter()
            .any(|&(owner, _, known)| owner == part && self.condition_key(known) == text)
        {
            self.facts.changes.push((part, element, source));
            self.facts.news = true;
        }
        self.watcher(part, source).map(|watcher| watcher.code)
    }

    /// The code, then a look at each condition that it may have changed.
    pub fn watched(&mut self, mut code: Block) -> Block {
        if self.events.watchers.is_empty() {
            return code;
        }
        let writes = self.out.footprint(&code).writes;
        let mut turned = Vec::new();
        let mut updates = Block::new();
        for Watcher { part, code, watch, .. } in &self.events.watchers {
            if let Some(Watch { condition, was_true, .. }) =
                watch.as_ref().filter(|watch| !watch.reads.is_disjoint(&writes))
            {
                turned.push((
                    Expr::all([!Expr::Var(*was_true), condition.clone()]),
                    self.enqueue(*part, *code, &[]),
                ));
                updates.push(Stmt::Assign(*was_true, condition.clone()));
            }
        }
        code.extend(self.out.in_any_order(turned, None));
        [code, updates].concat()
    }

    pub(super) fn is_left_to_environment(&self, part: InstanceId, trigger: &Trigger) -> bool {
        matches!(&trigger.event, Event::Change(source) if self.watcher(part, source).is_some_and(|watcher| watcher.watch.is_none()))
    }

    pub(super) fn changes_left_to_environment(&mut self) -> Vec<Block> {
        let prose = self.events.watchers.iter().filter(|watcher| watcher.watch.is_none());
        let prose: Vec<_> = prose.map(|watcher| (watcher.part, watcher.code, watcher.text.clone())).collect();
        let raise = |(part, code, text): (InstanceId, i64, String)| {
            [vec![self.environment_note(part, &text)], self.enqueue(part, code, &[])].concat()
        };
        prose.into_iter().map(raise).collect()
    }
}
