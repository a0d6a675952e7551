//! Properties, as conditions on the transition system.

use statewalk_ir::{self as ir, Expr, Formula, NoteId};
use statewalk_model::{self as model, InstanceId, Name};
use statewalk_syntax::{BinaryOp, Expr as Tree, Path, Property, UnaryOp};

use crate::context::Lowering;
use crate::directory::{Entry, Miss, Named};
use crate::script::{Mode, Problem, Scope, Test};
use crate::{Fate, Meaning, PropertyIn, rules};

#[derive(Clone, Debug)]
pub struct LoweredProperty {
    pub claim: Claim,
    /// Its simplest conditions as written, for saying which of them came true.
    pub atoms: Vec<(String, Expr)>,
}

#[derive(Clone, Debug)]
pub enum Claim {
    Reachable(Expr),
    Never(Expr),
    /// `within` is in microseconds.
    LeadsTo {
        cause: Expr,
        effect: Expr,
        within: Option<i64>,
    },
    Earliest(Expr),
    Latest(Expr),
    Ltl(Formula),
}

impl Lowering<'_> {
    pub fn property(&mut self, (property, context): &PropertyIn) -> Result<LoweredProperty, String> {
        let is_context = |&part: &InstanceId| match *context {
            Some(context) => {
                self.instances[part].block.is_some_and(|block| self.model.lineage(block).contains(&context))
            }
            None => part == self.instances.root,
        };
        let parts: Vec<InstanceId> = self.instances.ids().filter(is_context).collect();
        let mut scope = Scope::new(
            *parts.first().ok_or("it is about a block that this system does not hold")?,
            self.element_of(self.instances.root),
            Mode::Property,
        );
        let mut atoms = Vec::new();
        // What is said of a block is said of each of its instances.
        let mut somewhere = |this: &mut Self, tree: &model::Expr| -> Result<Expr, String> {
            let mut conditions = Vec::new();
            for &part in &parts {
                let mut scope = Scope::new(part, this.element_of(part), Mode::Property);
                conditions.push(this.closed_condition(&mut scope, tree)?);
                this.collect_atoms(&mut scope, tree, &mut atoms);
            }
            Ok(Expr::any(conditions))
        };
        let claim = match property {
            Property::Reachable(tree) => Claim::Reachable(somewhere(self, tree)?),
            Property::Never(tree) => Claim::Never(somewhere(self, tree)?),
            Property::Always(tree) => {
                Claim::Never(somewhere(self, &Tree::unary(UnaryOp::Not, tree.clone()))?)
            }
            Property::Earliest(tree) => Claim::Earliest(somewhere(self, tree)?),
            Property::Latest(tree) => Claim::Latest(somewhere(self, tree)?),
            Property::LeadsTo { cause, effect, within } => {
                let within = within.as_ref().map(|within| self.deadline(&mut scope, within)).transpose()?;
                Claim::LeadsTo { cause: somewhere(self, cause)?, effect: somewhere(self, effect)?, within }
            }
            Property::Ltl(tree) => Claim::Ltl(formula(tree, &mut |atom| somewhere(self, atom))?),
        };
        Ok(LoweredProperty { claim, atoms })
    }

    pub fn watch(&mut self, tree: &model::Expr) -> Result<(Expr, crate::Format), String> {
        let mut scope = Scope::new(self.instances.root, self.element_of(self.instances.root), Mode::Property);
        match self.value(&mut scope, tree).map_err(|problem| problem.message)? {
            crate::values::Value::Scalar(value, ty) if scope.prelude.is_empty() => Ok((value, ty.format())),
            _ => Err(format!("{} has no value that can be shown", self.show(tree))),
        }
    }

    fn deadline(&mut self, scope: &mut Scope, within: &model::Duration) -> Result<i64, String> {
        let unit = within.unit_micros.ok_or("the time after \"within\" needs a unit, as in 15 s")?;
        let amount = match self.value(scope, &within.amount).map_err(|problem| problem.message)? {
            crate::values::Value::Scalar(Expr::Const(ir::Value::Int(amount)), _) => amount as f64,
            crate::values::Value::Scalar(Expr::Const(ir::Value::Real(amount)), _) => amount,
            _ => return Err("the time after \"within\" must be a number".to_owned()),
        };
        let micros = (amount * unit as f64).round();
        (0.0..=ir::MAX_INTEGER as f64)
            .contains(&micros)
            .then_some(micros as i64)
            .ok_or("the time after \"within\" is out of range".to_owned())
    }

    /// A condition that can be read between steps.
    pub fn closed_condition(&mut self, scope: &mut Scope, tree: &model::Expr) -> Result<Expr, String> {
        let holds = self.condition(scope, tree).map_err(|problem| {
            if scope.mode != Mode::Property {
                self.report(scope, &problem);
            }
            problem.message
        })?;
        let test = Test { prelude: scope.take_prelude(), holds };
        test.is_plain()
            .then_some(test.holds)
            .ok_or_else(|| format!("{} may divide by zero, or needs a behaviour to run", self.show(tree)))
    }

    fn collect_atoms(&mut self, scope: &mut Scope, tree: &model::Expr, atoms: &mut Vec<(String, Expr)>) {
        match tree {
            Tree::Unary(UnaryOp::Not, operand) => self.collect_atoms(scope, operand, atoms),
            Tree::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Implies, left, right) => {
                [left, right].into_iter().for_each(|side| self.collect_atoms(scope, side, atoms));
            }
            _ => {
                let atom = self.condition(scope, tree).ok().map(|holds| (self.show(tree), holds));
                atoms.extend(atom.filter(|atom| !atoms.contains(atom)));
            }
        }
    }

    /// `sent`, `received` or `entered`: whether the step just taken did that.
    pub fn just_happened(
        &mut self,
        scope: &Scope,
        verb: &str,
        subject: &model::Expr,
    ) -> Result<Expr, Problem> {
        let path = match subject {
            Tree::Name(Name::Written(path)) => path.clone(),
            Tree::Text(name) => Path(vec![name.clone()]),
            _ => return Err(Problem::flaw(rules::TYPE_MISMATCH, format!("{verb} takes a name"))),
        };
        let notes = if verb == "entered" {
            vec![self.entry_note(scope, &path)?]
        } else {
            self.message_notes(verb == "sent", &path)?
        };
        let observer = match self.observers.get(&notes) {
            Some(&known) => known,
            None => *self.observers.entry(notes.clone()).or_insert(ir::observe(&mut self.out.system, &notes)),
        };
        Ok(Expr::any(
            [observer].into_iter().chain((verb == "sent").then_some(self.unseen_send)).map(Expr::Var),
        ))
    }

    fn entry_note(&self, scope: &Scope, path: &Path) -> Result<NoteId, Problem> {
        let is_state =
            |entry: &Entry| matches!(entry.named, Named::State(_)) && self.is_within(entry.part, scope.part);
        match self.directory.find(&path.0, &is_state) {
            Ok(&Entry { named: Named::State(index), .. }) => Ok(self.out.map.states[index].entered),
            Ok(_) => Err(Problem::flaw(rules::UNKNOWN_STATE, format!("{path} is not a state"))),
            Err(Miss::Unknown(why) | Miss::Ambiguous(why)) => Err(Problem::flaw(rules::UNKNOWN_STATE, why)),
        }
    }

    /// The path is a signal, after the part that sends or receives it if that matters.
    fn message_notes(&mut self, sent: bool, path: &Path) -> Result<Vec<NoteId>, Problem> {
        let (model, map) = (self.model, &self.out.map);
        let (signal, part) = path.0.split_last().expect("a path has a level");
        let unknown = |message: String| Problem::flaw(rules::UNKNOWN_NAME, message);
        let abbreviates = |lifeline: &str| {
            let mut levels = lifeline.split('.');
            part.iter().all(|wanted| levels.any(|level| level == wanted)) && levels.next().is_none()
        };
        let lifeline = match (0..map.lifelines.len())
            .filter(|&each| abbreviates(&map.lifelines[each]))
            .collect::<Vec<_>>()[..]
        {
            _ if part.is_empty() => None,
            [only] => Some(only),
            _ => {
                return Err(unknown(format!(
                    "{} must name one of these parts: {}",
                    Path(part.to_vec()),
                    map.lifelines.join(", ")
                )));
            }
        };
        let known = model
            .signals
            .values()
            .map(|each| each.element)
            .chain(model.operations.values().map(|each| each.element));
        let mut names: Vec<&str> = known.map(|element| model.name(element)).collect();
        if !names.contains(&signal.as_str()) {
            names.sort_by(|left, right| {
                strsim::jaro_winkler(signal, right).total_cmp(&strsim::jaro_winkler(signal, left))
            });
            names.dedup();
            return Err(unknown(format!(
                "there is no signal {signal}; the nearest names are {}",
                names[..names.len().min(5)].join(", ")
            )));
        }
        let is_named = |&(_, each): &(_, &model::Signal)| model.name(each.element) == signal;
        let generals: Vec<_> = model.signals.iter().filter(is_named).map(|(id, _)| id).collect();
        let specials = model
            .signals
            .iter()
            .filter(|&(id, _)| model.signal_lineage(id).iter().any(|each| generals.contains(each)));
        let wanted: Vec<&str> =
            specials.map(|(_, each)| model.name(each.element)).chain([signal.as_str()]).collect();
        wanted.iter().for_each(|&name| self.facts.observed.learn(name.to_owned()));
        let matches = |meaning: &Meaning| match meaning {
            Meaning::Send { from: part, signal: name, .. } if sent => {
                wanted.contains(&name.as_str()) && lifeline.is_none_or(|only| only == *part)
            }
            Meaning::Receive { part, event, signal: Some(_), fate } if !sent => {
                *fate != Fate::Deferred
                    && wanted.contains(&event.as_str())
                    && lifeline.is_none_or(|only| only == *part)
            }
            _ => false,
        };
        Ok(map.meanings().filter(|(_, meaning)| matches(meaning)).map(|(note, _)| note).collect())
    }
}

fn formula(
    tree: &model::Expr,
    atom: &mut dyn FnMut(&model::Expr) -> Result<Expr, String>,
) -> Result<Formula, String> {
    let mut is_temporal = false;
    tree.walk(&mut |part| {
        is_temporal |= matches!(
            part,
            Tree::Unary(UnaryOp::Next | UnaryOp::Finally | UnaryOp::Globally, _)
                | Tree::Binary(BinaryOp::Until | BinaryOp::Release, ..)
        );
    });
    let not = |inner: Box<Formula>| Box::new(Formula::Not(inner));
    let finally = |inner| Box::new(Formula::Until(Box::new(Formula::Atom(Expr::TRUE)), inner));
    let mut inner = |tree: &model::Expr| formula(tree, atom).map(Box::new);
    Ok(match tree {
        _ if !is_temporal => Formula::Atom(atom(tree)?),
        Tree::Unary(UnaryOp::Not, operand) => Formula::Not(inner(operand)?),
        Tree::Unary(UnaryOp::Next, operand) => Formula::Next(inner(operand)?),
        Tree::Unary(UnaryOp::Finally, operand) => *finally(inner(operand)?),
        Tree::Unary(UnaryOp::Globally, operand) => Formula::Not(finally(not(inner(operand)?))),
        Tree::Binary(BinaryOp::And, left, right) => Formula::And(inner(left)?, inner(right)?),
        Tree::Binary(BinaryOp::Or, left, right) => Formula::Or(inner(left)?, inner(right)?),
        Tree::Binary(BinaryOp::Implies, left, right) => Formula::Or(not(inner(left)?), inner(right)?),
        Tree::Binary(BinaryOp::Until, left, right) => Formula::Until(inner(left)?, inner(right)?),
        Tree::Binary(BinaryOp::Release, left, right) => {
            Formula::Not(Box::new(Formula::Until(not(inner(left)?), not(inner(right)?))))
        }
        _ => return Err("a temporal operator is used inside a comparison or a sum".to_owned()),
    })
}
