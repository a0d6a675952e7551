//! Typed values, and the cells that hold them.
//!
//! Scripts are JavaScript, so a cell's type is what is stored in it: an untyped one takes the type
//! of its first value, and an integer that may receive a fraction becomes real.

use statewalk_ir::{self as ir, BinaryOp, Block, Domain, Expr, Stmt, Storage, UnaryOp, VarId};
use statewalk_model::{ElementId, EnumerationId, InstanceId, Type};

use crate::builder::{range, zero};
use crate::context::Lowering;
use crate::messages::Message;
use crate::script::{Problem, Scope};
use crate::{Format, rules};

/// How many values are tried for an input that has too many to enumerate.
const MOST_SAMPLES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    Bool,
    Int,
    Real,
    Text,
    Enum(EnumerationId),
    Message(Message),
    /// Always this one part, so it needs no variable.
    Object(InstanceId),
}

#[derive(Clone, Debug)]
pub enum Value {
    Scalar(Expr, Ty),
    Object(InstanceId),
    Message(Message, Vec<Value>),
    /// From a cell in which nothing is ever stored. It counts as zero, false or the first literal.
    Null,
}

/// Names a cell's type from one pass to the next.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// An attribute of a block or of a signal, which has one type wherever it occurs.
    Feature(ElementId),
    /// A pin, edge, parameter or local variable, as one part runs it.
    Local(InstanceId, ElementId, String),
}

#[derive(Clone, Debug)]
pub struct Cell {
    pub slot: Slot,
    pub shape: Shape,
    /// It is an integer only for want of anything that tells its type.
    pub is_provisional: bool,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Scalar(VarId, Ty),
    Object(InstanceId),
    Message(Message, Vec<Cell>),
    /// Nothing has been stored in it so far.
    Untyped,
    /// Holds what cannot be followed, such as a list. Nothing can read it, so writing it does no harm.
    Opaque(String),
}

impl Ty {
    pub fn format(self) -> Format {
        match self {
            Ty::Bool => Format::Boolean,
            Ty::Text => Format::Text,
            Ty::Enum(enumeration) => Format::Enumeration(enumeration),
            _ => Format::Number,
        }
    }

    pub fn is_number(self) -> bool {
        matches!(self, Ty::Bool | Ty::Int | Ty::Real)
    }
}

impl Value {
    pub fn boolean(expr: Expr) -> Value {
        Value::Scalar(expr, Ty::Bool)
    }

    pub fn ty(&self) -> Option<Ty> {
        match self {
            Value::Scalar(_, ty) => Some(*ty),
            Value::Object(part) => Some(Ty::Object(*part)),
            Value::Message(message, _) => Some(Ty::Message(*message)),
            Value::Null => None,
        }
    }

    /// As JavaScript tests it.
    pub fn truth(self) -> Expr {
        match self {
            Value::Scalar(expr, Ty::Bool) => expr,
            Value::Scalar(expr, Ty::Int | Ty::Text) => Expr::binary(BinaryOp::Ne, expr, Expr::int(0)),
            Value::Scalar(expr, Ty::Real) => Expr::binary(BinaryOp::Ne, expr, Expr::real(0.0)),
            Value::Null => Expr::FALSE,
            _ => Expr::TRUE,
        }
    }
}

pub fn to_real(whole: Expr) -> Expr {
    match whole {
        Expr::Const(ir::Value::Int(value)) => Expr::real(value as f64),
        other => Expr::unary(UnaryOp::ToReal, other),
    }
}

impl Cell {
    pub fn opaque(element: ElementId, why: String) -> Cell {
        Cell { slot: Slot::Feature(element), shape: Shape::Opaque(why), is_provisional: false }
    }

    pub fn scalar_type(&self) -> Option<Ty> {
        if let Shape::Scalar(_, ty) = self.shape { Some(ty) } else { None }
    }

    pub fn vars(&self) -> Vec<VarId> {
        match &self.shape {
            Shape::Scalar(var, _) => vec![*var],
            Shape::Message(_, fields) => fields.iter().flat_map(Cell::vars).collect(),
            _ => Vec::new(),
        }
    }

    pub fn read(&self) -> Result<Value, Problem> {
        Ok(match &self.shape {
            Shape::Scalar(var, ty) => Value::Scalar(Expr::Var(*var), *ty),
            Shape::Object(part) => Value::Object(*part),
            Shape::Message(message, fields) => Value::Message(
                *message,
                fields.iter().map(|field| field.read().unwrap_or(Value::Null)).collect(),
            ),
            Shape::Untyped => Value::Null,
            Shape::Opaque(what) => return Err(Problem::unknowable(what)),
        })
    }
}

impl Lowering<'_> {
    pub fn type_name(&self, ty: Ty) -> String {
        match ty {
            Ty::Bool => "a Boolean".to_owned(),
            Ty::Int | Ty::Real => "a number".to_owned(),
            Ty::Text => "a string".to_owned(),
            Ty::Enum(enumeration) => {
                format!("a {}", self.model.label(self.model.enumerations[enumeration].element))
            }
            Ty::Message(message) => format!("the signal {}", self.message_name(message)),
            Ty::Object(part) => format!("the part {}", self.part_name(part)),
        }
    }

    /// The number that stands for a string. The empty one is zero, which makes it false.
    pub fn text(&mut self, text: &str) -> Value {
        let texts = &mut self.out.map.texts;
        if texts.is_empty() {
            texts.push(String::new());
        }
        let index = texts.iter().position(|known| known == text).unwrap_or_else(|| {
            texts.push(text.to_owned());
            texts.len() - 1
        });
        Value::Scalar(Expr::int(index as i64), Ty::Text)
    }

    pub fn constant_text(&self, value: &Value) -> Option<&str> {
        match value {
            Value::Scalar(Expr::Const(ir::Value::Int(index)), Ty::Text) => {
                self.out.map.texts.get(*index as usize).map(String::as_str)
            }
            _ => None,
        }
    }

    pub fn cell(&mut self, slot: Slot, declared: Type, storage: Storage, name: &str) -> Cell {
        let is_feature = matches!(slot, Slot::Feature(_));
        let ty = self.facts.types.get(&slot).copied().or(match declared {
            Type::Boolean => Some(Ty::Bool),
            Type::Integer => Some(Ty::Int),
            Type::Real => Some(Ty::Real),
            Type::Text => Some(Ty::Text),
            Type::Enumeration(enumeration) => Some(Ty::Enum(enumeration)),
            Type::Signal(_) | Type::Block(_) | Type::Unspecified => None,
        });
        let is_provisional = ty.is_none() && self.facts.doubtful.contains(&slot);
        let ty = ty.or(is_provisional.then_some(Ty::Int));
        let shape = match ty {
            _ if is_feature && matches!(declared, Type::Signal(_) | Type::Block(_)) => {
                Shape::Opaque(format!("{name} holds an object, whose value is not followed"))
            }
            None => Shape::Untyped,
            Some(Ty::Object(_) | Ty::Message(_)) if is_feature => {
                Shape::Opaque(format!("{name} holds an object, whose value is not followed"))
            }
            Some(Ty::Object(part)) => Shape::Object(part),
            Some(Ty::Message(message)) => Shape::Message(message, self.field_cells(message, storage, name)),
            Some(ty) => Shape::Scalar(self.out.var(name, self.domain(ty), storage), ty),
        };
        Cell { slot, shape, is_provisional }
    }

    pub fn local_cell(
        &mut self,
        part: InstanceId,
        element: ElementId,
        declared: Type,
        storage: Storage,
    ) -> Cell {
        let name = self.model.label(element);
        self.cell(Slot::Local(part, element, String::new()), declared, storage, &name)
    }

    pub fn domain(&self, ty: Ty) -> Domain {
        match ty {
            Ty::Bool => Domain::BOOLEAN,
            Ty::Real => Domain::Real,
            Ty::Enum(enumeration) => range(self.model.enumerations[enumeration].literals.len().max(1) - 1),
            _ => Domain::Integer,
        }
    }

    fn learn_type(&mut self, slot: &Slot, ty: Ty) {
        let known = self.facts.types.get(slot).copied();
        if known.is_none() || (known == Some(Ty::Int) && ty == Ty::Real) {
            self.facts.types.insert(slot.clone(), ty);
            self.facts.has_new_types = true;
        }
    }

    /// The value as one of type `ty`, if JavaScript would take it for one.
    pub fn convert(&self, value: Value, ty: Ty) -> Result<Expr, Problem> {
        if let (Some(text), Ty::Enum(enumeration)) = (self.constant_text(&value), ty) {
            let literals = &self.model.enumerations[enumeration].literals;
            let position = literals.iter().position(|&literal| self.model.name(literal) == text);
            let missing =
                || Problem::flaw(rules::TYPE_MISMATCH, format!("\"{text}\" is not {}", self.type_name(ty)));
            return position.map(|position| Expr::int(position as i64)).ok_or_else(missing);
        }
        match (value, ty) {
            (Value::Null, _) => Ok(Expr::Const(zero(self.domain(ty)))),
            (Value::Scalar(expr, from), _) if from == ty => Ok(expr),
            (Value::Scalar(expr, Ty::Bool), Ty::Int) => Ok(expr),
            (Value::Scalar(expr, Ty::Bool | Ty::Int), Ty::Real) => Ok(to_real(expr)),
            (Value::Scalar(expr @ Expr::Const(ir::Value::Int(0 | 1)), Ty::Int), Ty::Bool) => Ok(expr),
            (value, _) => {
                let found = value.ty().map(|found| self.type_name(found)).unwrap_or_default();
                Err(Problem::flaw(rules::TYPE_MISMATCH, format!("{found} is used as {}", self.type_name(ty))))
            }
        }
    }

    /// The value as the cell holds it. `None` if there is nothing to store, in this pass at least.
    pub fn fit(&mut self, cell: &Cell, value: Value) -> Result<Option<Expr>, Problem> {
        match (&cell.shape, value.ty()) {
            (_, Some(ty)) if cell.is_provisional => {
                self.learn_type(&cell.slot, ty);
                Ok(None)
            }
            (Shape::Untyped, Some(ty)) | (Shape::Scalar(_, Ty::Int), Some(ty @ Ty::Real)) => {
                self.learn_type(&cell.slot, ty);
                Ok(None)
            }
            (Shape::Scalar(_, ty), _) => self.convert(value, *ty).map(Some),
            (Shape::Opaque(_), _) | (_, None) => Ok(None),
            (Shape::Object(part), Some(Ty::Object(other))) if *part == other => Ok(None),
            (_, Some(ty)) => {
                Err(Problem::unknowable(format!("{} is not the only thing held here", self.type_name(ty))))
            }
        }
    }

    pub fn store(&mut self, cell: &Cell, value: Value) -> Result<Block, Problem> {
        match (&cell.shape, value) {
            (Shape::Message(held, cells), Value::Message(message, fields)) if *held == message => {
                let stores: Result<Vec<Block>, Problem> =
                    cells.iter().zip(fields).map(|(cell, field)| self.store(cell, field)).collect();
                Ok(stores?.concat())
            }
            (_, value) => Ok(self
                .fit(cell, value)?
                .map(|expr| Stmt::Assign(cell.vars()[0], expr))
                .into_iter()
                .collect()),
        }
    }

    /// Stores the value; if that cannot be done, what the cell holds is unknown from here on.
    pub fn store_or_spoil(&mut self, scope: &Scope, cell: &Cell, value: Result<Value, Problem>) -> Block {
        value.and_then(|value| self.store(cell, value)).unwrap_or_else(|problem| {
            if matches!(cell.shape, Shape::Untyped) {
                // What is unknown must have a variable, so that its readers depend on it.
                self.facts.doubtful.learn(cell.slot.clone());
            }
            let is_followed = matches!(cell.shape, Shape::Object(_));
            self.give_up(scope, problem, (!is_followed).then(|| cell.vars()))
        })
    }

    pub fn clear_cell(&self, cell: &Cell) -> Block {
        cell.vars().into_iter().map(|var| self.out.clear(var)).collect()
    }

    /// Gives the cell any value. Where there are too many, some are tried and the rest are unknown.
    pub fn any_value(&mut self, part: InstanceId, element: ElementId, cell: &Cell, what: &str) -> Block {
        match cell.shape {
            Shape::Scalar(var, ty) => match self.domain(ty) {
                Domain::Range { min, max } => vec![Stmt::Pick { choice: self.out.choice(), var, min, max }],
                _ => {
                    let mut branches: Vec<Block> =
                        self.samples(ty).into_iter().map(|sample| vec![Stmt::Assign(var, sample)]).collect();
                    let reason = format!("{what} can have too many values to try them all");
                    branches.push(self.unknown(part, element, reason, Some(vec![var])));
                    self.out.choose(branches.into_iter().map(|body| (Expr::TRUE, body)).collect())
                }
            },
            Shape::Message(_, ref fields) => {
                fields.iter().flat_map(|field| self.any_value(part, element, field, what)).collect()
            }
            Shape::Untyped => {
                self.facts.doubtful.learn(cell.slot.clone());
                Block::new()
            }
            Shape::Object(_) | Shape::Opaque(_) => Block::new(),
        }
    }

    /// The numbers that properties and scripts compare with, and their neighbours.
    fn samples(&self, ty: Ty) -> Vec<Expr> {
        if ty == Ty::Text {
            return (0..self.out.map.texts.len().clamp(1, MOST_SAMPLES) as i64).map(Expr::int).collect();
        }
        let constants = self.facts.constants.items.iter().rev().map(|&bits| f64::from_bits(bits));
        let around = constants.flat_map(|constant| [constant, constant + 1.0, constant - 1.0]);
        let mut numbers: Vec<f64> = self.options.samples.clone();
        for number in [0.0, 1.0].into_iter().chain(around).chain([-1.0]) {
            if numbers.len() < self.options.samples.len() + MOST_SAMPLES && !numbers.contains(&number) {
                numbers.push(number);
            }
        }
        let whole = |number: f64| Expr::int((number as i64).clamp(-ir::MAX_INTEGER, ir::MAX_INTEGER));
        numbers
            .into_iter()
            .map(|number| if ty == Ty::Real { Expr::real(number) } else { whole(number) })
            .collect()
    }
}
