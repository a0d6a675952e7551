//! Property files: CTL* formulas about one component.

use statewalk_model::*;
use statewalk_syntax::{BinaryOp, Property, UnaryOp};

use super::expression::Scope;
use super::{Reader, Reading, part, unsupported};
use crate::format::base_name;
use crate::store::Item;
use crate::{Cause, ImportError, record, render};

const MISMATCH: &str = "property-file-mismatch";

impl<'a> Reader<'a, '_> {
    pub(super) fn read_properties(&mut self, package: Item<'a>) -> Result<(), ImportError> {
        let address =
            package.text("component").and_then(|text| text.split('#').next()).unwrap_or("a .gsm file");
        let is_given = package.store.document_at(address, package.document()).is_some();
        self.paths.substitute = self.only_model().filter(|_| !is_given);
        let context = self.lookup(package, "component", &self.ids.blocks).ok();
        if !is_given && (context.is_none() || !self.fits(package)) {
            return Err(Cause::MissingModel(base_name(address).to_owned()).of(package.file()));
        }
        self.model.targets.extend(context.filter(|block| !self.model.targets.contains(block)));

        let file = base_name(package.file());
        let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem).trim_start_matches('.');
        let formulas: Vec<_> = package.nested("formulas").collect();
        for (number, &item) in (1..).zip(&formulas) {
            let name = if formulas.len() == 1 { stem.to_owned() } else { format!("{stem} {number}") };
            let source_id = format!("{file}#{}", self.paths.path_of(item));
            let element =
                self.model.elements.alloc(Element { name, kind: "property", owner: None, source_id });
            if let (1, Some(document)) = (number, self.paths.substitute) {
                let (wanted, used) = (base_name(address), base_name(&package.store.documents()[document]));
                let message =
                    format!("{file} is about {wanted}, which was not given; it was read against {used}");
                record::report(self.model, MISMATCH, element, message);
            }
            let property = self.lookup(package, "component", &self.ids.blocks).and_then(|_| {
                Scope::new(self)
                    .property(item.child("formula").filter(|_| item.kind().is_empty()).unwrap_or(item))
            });
            let property = self.checked(element, property);
            let property = render::source(self.model, property, render::property);
            self.model.requirements.push(Requirement { element, context, property });
        }
        Ok(())
    }

    fn only_model(&self) -> Option<usize> {
        let roots = &self.paths.roots;
        let mut models =
            (0..roots.len()).filter(|&each| roots[each].iter().any(|root| root.kind() == "Package"));
        models.next().filter(|_| models.next().is_none())
    }

    /// Whether every reference in and below the item leads to the kind of element that it should.
    fn fits(&self, item: Item<'a>) -> bool {
        let is_right = |(feature, reference)| {
            let target = || self.paths.resolve(item, reference);
            match feature {
                "state" => target().is_ok_and(|state| state.kind() == "State"),
                "imports" => true,
                _ => !reference.contains('#') || feature == "comment" || target().is_ok(),
            }
        };
        item.fields().all(is_right) && item.children().all(|child| self.fits(child))
    }
}

/// The path formula under this quantifier.
fn quantified<'a>(formula: Item<'a>, quantifier: &str) -> Option<Item<'a>> {
    let fits =
        formula.kind() == "QuantifiedFormula" && formula.text("quantifier").unwrap_or("FORALL") == quantifier;
    formula.child("formula").filter(|_| fits)
}

/// The operand of this temporal operator.
fn under<'a>(formula: Item<'a>, operator: &str) -> Option<Item<'a>> {
    let fits = formula.kind() == "UnaryOperandPathFormula"
        && formula.text("operator").unwrap_or("GLOBAL") == operator;
    formula.child("operand").filter(|_| fits)
}

fn is_condition(formula: Item) -> bool {
    formula.kind() == "AtomicFormula"
        || (formula.kind().ends_with("LogicalPathFormula") && formula.children().all(is_condition))
}

/// The cause and the effect in `p imply A F q`.
fn response(formula: Item<'_>) -> Option<(Item<'_>, Item<'_>)> {
    let cause = formula.child("leftOperand").filter(|_| formula.text("operator") == Some("IMPLY"))?;
    let effect = under(quantified(formula.child("rightOperand")?, "FORALL")?, "FUTURE")?;
    (is_condition(cause) && is_condition(effect)).then_some((cause, effect))
}

impl<'a> Scope<'a, '_> {
    fn property(&mut self, formula: Item<'a>) -> Reading<Property<Name>> {
        if let Some(path) = quantified(formula, "EXISTS") {
            return match under(path, "FUTURE").filter(|&goal| is_condition(goal)) {
                Some(goal) => self.formula(goal).map(Property::Reachable),
                None => {
                    Err("of formulas about some run, only `E F` of a condition can be checked".to_owned())
                }
            };
        }
        let path = quantified(formula, "FORALL").unwrap_or(formula);
        match under(path, "GLOBAL").map(|always| (always, response(always))) {
            Some((always, _)) if is_condition(always) => self.formula(always).map(Property::Always),
            Some((_, Some((cause, effect)))) => Ok(Property::LeadsTo {
                cause: self.formula(cause)?,
                effect: self.formula(effect)?,
                within: None,
            }),
            _ => self.formula(path).map(Property::Ltl),
        }
    }

    fn formula(&mut self, formula: Item<'a>) -> Reading<Expr> {
        let mut operand = |feature| self.deeper(|scope| scope.formula(part(formula, feature)?));
        let op = match (formula.kind(), formula.text("operator")) {
            ("AtomicFormula", _) => return self.operand(formula, "expression"),
            ("QuantifiedFormula", _) => {
                return Err("a formula with nested quantifiers cannot be checked".to_owned());
            }
            ("UnaryOperandLogicalPathFormula", _) => {
                return Ok(Expr::unary(UnaryOp::Not, operand("operand")?));
            }
            ("UnaryOperandPathFormula", operator) => {
                let op = match operator.unwrap_or("GLOBAL") {
                    "GLOBAL" => UnaryOp::Globally,
                    "FUTURE" => UnaryOp::Finally,
                    "NEXT" => UnaryOp::Next,
                    _ => return unsupported(formula),
                };
                return Ok(Expr::unary(op, operand("operand")?));
            }
            ("BinaryOperandLogicalPathFormula", None | Some("AND")) => BinaryOp::And,
            ("BinaryOperandLogicalPathFormula", Some("OR")) => BinaryOp::Or,
            ("BinaryOperandLogicalPathFormula", Some("IMPLY")) => BinaryOp::Implies,
            ("BinaryOperandLogicalPathFormula", Some("XOR")) if is_condition(formula) => BinaryOp::NotEqual,
            ("BinaryOperandPathFormula", None | Some("UNTIL")) => BinaryOp::Until,
            ("BinaryOperandPathFormula", Some("RELEASE")) => BinaryOp::Release,
            (_, Some(operator)) => return Err(format!("the operator {operator} cannot be checked here")),
            _ => return unsupported(formula),
        };
        Ok(Expr::binary(op, operand("leftOperand")?, operand("rightOperand")?))
    }
}
