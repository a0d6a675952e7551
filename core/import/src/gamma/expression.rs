//! Expressions, with every reference turned into an id.

use rustc_hash::FxHashMap;
use statewalk_model::*;
use statewalk_syntax::{BinaryOp, UnaryOp};

use super::{Reader, Reading, describe, part, unsupported};
use crate::record::{fold, number};
use crate::store::Item;

/// Constants are written out where they are used, so these bound what they can expand to.
const MAX_DEPTH: usize = 100;
const MAX_OPERANDS: usize = 100_000;

/// The reading of one script, guard or formula.
pub struct Scope<'a, 'r> {
    pub reader: &'r Reader<'a, 'r>,
    pub locals: FxHashMap<Item<'a>, u32>,
    depth: usize,
    operands: usize,
    /// How many operands so far were reals. Without one, `/` divides integers.
    reals: usize,
}

pub fn is_else(guard: Item) -> bool {
    matches!(guard.kind(), "ElseExpression" | "DefaultExpression")
}

impl<'a, 'r> Scope<'a, 'r> {
    pub(super) fn new(reader: &'r Reader<'a, 'r>) -> Self {
        Scope { reader, locals: FxHashMap::default(), depth: 0, operands: 0, reals: 0 }
    }

    pub fn initial_value(&mut self, declaration: Item<'a>) -> Reading<Expr> {
        let zero = match self.reader.type_of(declaration)? {
            Type::Boolean => Expr::Bool(false),
            Type::Real => Expr::Real(0.0),
            Type::Enumeration(id) if !self.reader.model.enumerations[id].literals.is_empty() => {
                Expr::Name(Name::Literal(id, 0))
            }
            _ => Expr::Int(0),
        };
        declaration.child("expression").map_or(Ok(zero), |value| self.expression(value))
    }

    pub fn operand(&mut self, item: Item<'a>, feature: &'a str) -> Reading<Expr> {
        self.expression(part(item, feature)?)
    }

    /// Reads something one level further in.
    pub fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Reading<T>) -> Reading<T> {
        self.operands += 1;
        if self.depth == MAX_DEPTH || self.operands > MAX_OPERANDS {
            return Err(format!("a script is limited to {MAX_DEPTH} levels and {MAX_OPERANDS} operands"));
        }
        self.depth += 1;
        let reading = read(self);
        self.depth -= 1;
        reading
    }

    pub fn expression(&mut self, item: Item<'a>) -> Reading<Expr> {
        self.deeper(|scope| match item.kind().trim_end_matches("Expression") {
            "Not" => Ok(Expr::unary(UnaryOp::Not, scope.operand(item, "operand")?)),
            "UnaryMinus" => Ok(Expr::unary(UnaryOp::Negate, scope.operand(item, "operand")?)),
            "UnaryPlus" => scope.operand(item, "operand"),
            "IfThenElse" => {
                let [condition, then, otherwise] =
                    ["condition", "then", "else"].map(|each| scope.operand(item, each));
                Ok(Expr::Conditional(condition?.into(), then?.into(), otherwise?.into()))
            }
            kind => match operator(kind) {
                Some(op) => scope.operation(op, item),
                None => scope.leaf(kind, item),
            },
        })
    }

    fn operation(&mut self, op: BinaryOp, item: Item<'a>) -> Reading<Expr> {
        let reals = self.reals;
        let operands = match item.child("operands") {
            Some(_) => chain(item).into_iter().map(|each| self.expression(each)).collect::<Reading<_>>()?,
            None => vec![self.operand(item, "leftOperand")?, self.operand(item, "rightOperand")?],
        };
        let op = if op == BinaryOp::Divide && reals == self.reals { BinaryOp::EuclideanDivide } else { op };
        fold(op, operands).map_or_else(|| unsupported(item), Ok)
    }

    fn leaf(&mut self, kind: &str, item: Item<'a>) -> Reading<Expr> {
        let Reader { ids, paths, .. } = self.reader;
        let literal = |feature| number(item.text(feature).unwrap_or("0"));
        let name = match kind {
            "True" | "False" => return Ok(Expr::Bool(kind == "True")),
            "IntegerLiteral" => return literal("value"),
            "DecimalLiteral" => {
                self.reals += 1;
                return literal("value");
            }
            "RationalLiteral" => {
                self.reals += 1;
                return Ok(Expr::binary(BinaryOp::Divide, literal("numerator")?, literal("denominator")?));
            }
            "EnumerationLiteral" => {
                let literal = paths.follow(item, "reference")?;
                let Some(&id) = literal.owner().and_then(|owner| ids.enumerations.get(&owner)) else {
                    return unsupported(literal);
                };
                if literal.role() != "literals" {
                    return unsupported(literal);
                }
                Name::Literal(id, paths.position(literal))
            }
            // Older files leave out the kind of an assignment's target.
            "DirectReference" | "Reference" | "" => {
                return self.reference(paths.follow(item, "declaration")?);
            }
            "StateReference" => Name::State(self.reader.lookup(item, "state", &ids.vertices)?),
            "EventParameterReference" => self.argument(item, "parameter")?,
            "PortEventReference" | "AnyPortEventReference" | "TimeoutEventReference" => {
                return self.reader.event_condition(item);
            }
            _ => return self.instance_element(kind, item),
        };
        Ok(Expr::Name(name))
    }

    fn note_type(&mut self, declaration: Item<'a>) {
        self.reals += usize::from(self.reader.type_of(declaration) == Ok(Type::Real));
    }

    fn reference(&mut self, declaration: Item<'a>) -> Reading<Expr> {
        self.note_type(declaration);
        match (
            self.locals.get(&declaration),
            self.reader.ids.attributes.get(&declaration),
            declaration.role(),
        ) {
            (Some(&local), ..) => Ok(Expr::Name(Name::Local(local))),
            (_, Some(&attribute), "variableDeclarations") => Ok(Expr::Name(Name::Attribute(attribute))),
            (.., "constantDeclarations") => self.initial_value(declaration),
            _ => Err(format!("a reference to the {} cannot be read", describe(declaration))),
        }
    }

    fn argument(&mut self, item: Item<'a>, feature: &'a str) -> Reading<Name> {
        let (port, signal) = self.reader.port_event(item)?;
        self.note_type(self.reader.paths.follow(item, feature)?);
        let parameter = self.reader.lookup(item, feature, &self.reader.ids.attributes)?;
        let index = self.reader.model.signals[signal].attributes.iter().position(|&each| each == parameter);
        Ok(Name::Argument { port, signal, index: index.ok_or("the parameter belongs to another event")? })
    }

    /// An atom of a property.
    fn instance_element(&mut self, kind: &str, item: Item<'a>) -> Reading<Expr> {
        let reader = self.reader;
        let name = match kind.trim_start_matches("ComponentInstance") {
            "StateReference" | "StateConfigurationReference" => {
                Name::State(reader.lookup(item, "state", &reader.ids.vertices)?)
            }
            "VariableReference" => {
                let feature =
                    if item.text("variable").is_some() { "variable" } else { "variableDeclaration" };
                self.note_type(reader.paths.follow(item, feature)?);
                Name::Attribute(reader.lookup(item, feature, &reader.ids.attributes)?)
            }
            "EventReference" => {
                reader.port_event(item).map(|(port, signal)| Name::Present { port, signal })?
            }
            "EventParameterReference" => self.argument(item, "parameterDeclaration")?,
            _ => return unsupported(item),
        };
        let mut parts = Vec::new();
        for level in std::iter::successors(Some(part(item, "instance")?), |level| level.child("child")) {
            // The oldest files list the whole chain in one feature.
            let mut instances = reader.paths.follow_all(level, "componentInstanceHierarchy");
            instances.extend(reader.paths.follow_all(level, "componentInstance"));
            for instance in instances {
                parts.push(
                    *reader.ids.parts.get(&instance?).ok_or("an instance in the formula is not a part")?,
                );
            }
        }
        Ok(Expr::Name(Name::Within(parts, Box::new(name))))
    }
}

/// The operands, with those of nested conjunctions or disjunctions in their place.
fn chain(item: Item<'_>) -> Vec<Item<'_>> {
    let continues =
        |inner: Item| inner.kind() == item.kind() && matches!(item.kind(), "AndExpression" | "OrExpression");
    item.nested("operands").flat_map(|each| if continues(each) { chain(each) } else { vec![each] }).collect()
}

fn operator(kind: &str) -> Option<BinaryOp> {
    Some(match kind {
        "Add" => BinaryOp::Add,
        "Subtract" => BinaryOp::Subtract,
        "Multiply" => BinaryOp::Multiply,
        "Divide" => BinaryOp::Divide,
        "Div" => BinaryOp::EuclideanDivide,
        "Mod" => BinaryOp::EuclideanRemainder,
        "And" => BinaryOp::And,
        "Or" => BinaryOp::Or,
        "Imply" => BinaryOp::Implies,
        "Equality" => BinaryOp::Equal,
        "Inequality" | "Xor" => BinaryOp::NotEqual,
        "Less" => BinaryOp::Less,
        "LessEqual" => BinaryOp::LessOrEqual,
        "Greater" => BinaryOp::Greater,
        "GreaterEqual" => BinaryOp::GreaterOrEqual,
        _ => return None,
    })
}
