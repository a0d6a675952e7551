//! A block's attributes and parts, and what they share with ports.

use rustc_hash::FxHashMap;
use statewalk_model::*;
use statewalk_syntax::Path;

use crate::check::{Check, quote, repeated};
use crate::graph::cycles;

/// What attributes, parts and ports have in common.
struct Shape {
    element: ElementId,
    ty: Type,
    multiplicity: Multiplicity,
    redefines: Vec<Feature>,
}

fn features(attributes: &[AttributeId], parts: &[PartId], ports: &[PortId]) -> Vec<Feature> {
    (attributes.iter().copied().map(Feature::Attribute))
        .chain(parts.iter().copied().map(Feature::Part))
        .chain(ports.iter().copied().map(Feature::Port))
        .collect()
}

impl Check<'_> {
    fn shape(&self, feature: Feature) -> Shape {
        let typed = |block: Option<BlockId>| block.map_or(Type::Unspecified, Type::Block);
        let (ty, multiplicity, redefines) = match feature {
            Feature::Attribute(id) => {
                let attribute = &self.model.attributes[id];
                (attribute.ty, attribute.multiplicity, features(&attribute.redefines, &[], &[]))
            }
            Feature::Part(id) => {
                let part = &self.model.parts[id];
                (typed(part.block), part.multiplicity, features(&[], &part.redefines, &[]))
            }
            Feature::Port(id) => {
                let port = &self.model.ports[id];
                (typed(port.block), port.multiplicity, features(&[], &[], &port.redefines))
            }
        };
        Shape { element: self.feature_element(feature), ty, multiplicity, redefines }
    }

    pub(super) fn features(&self, id: BlockId, block: &Block) {
        self.feature_names(id, block);
        for feature in features(&block.attributes, &block.parts, &block.ports) {
            let shape = self.shape(feature);
            let Multiplicity { lower, upper } = shape.multiplicity;
            if let Some(upper) = upper.filter(|&upper| upper < lower) {
                self.report(
                    "inverted-multiplicity",
                    shape.element,
                    format!("No count lies in [{lower}..{upper}]."),
                );
            }
            shape.redefines.iter().for_each(|&general| self.redefinition(id, &shape, &self.shape(general)));
        }
        let runs = self.model.behavior_of(id).is_some();
        for attribute in block.attributes.iter().map(|&each| &self.model.attributes[each]) {
            self.value_type(attribute);
            if runs {
                self.starting_value(block, attribute);
            }
        }
        self.default_cycles(block);
        block.parts.iter().for_each(|&part| self.part(block, &self.model.parts[part]));
    }

    fn feature_names(&self, id: BlockId, block: &Block) {
        let model = self.model;
        let all = features(&model.attributes_of(id), &model.parts_of(id), &model.ports_of(id));
        let elements = || all.iter().map(|&feature| self.feature_element(feature));
        let is_own = |element: &&ElementId| self.context(**element) == Some(id);
        for same in self.namesakes(elements()) {
            let name = self.label(same[0]);
            match same.iter().filter(is_own).collect::<Vec<_>>()[..] {
                [] => {}
                [&own] => {
                    let message = format!("This block also inherits a {name}, so it has two.");
                    self.report("feature-hides-inherited", own, message);
                }
                [_, &second, ..] => {
                    self.report(
                        "duplicate-feature",
                        second,
                        format!("{} features are called {name}.", same.len()),
                    );
                }
            }
        }
        let attributes = block.attributes.iter().map(|&each| model.attributes[each].element);
        self.lookalikes(attributes.clone());
        for element in attributes {
            let name = model.name(element);
            let read = statewalk_syntax::parse_expression(name);
            if name.is_empty() {
                self.fold(
                    "unnamed-attribute",
                    block.element,
                    "Attributes with no name",
                    element,
                    self.label(element),
                );
            } else if name.chars().all(char::is_alphabetic)
                && !matches!(read, Ok(statewalk_syntax::Expr::Name(_)))
            {
                self.report(
                    "reserved-name",
                    element,
                    format!("{name} is a keyword, so no script can name this attribute."),
                );
            }
        }
        let parts = block.parts.iter().map(|&part| &model.parts[part]);
        let unnamed = parts.filter(|part| part.composite && model.name(part.element).is_empty());
        for same in repeated(unnamed.filter_map(|part| Some((part.element, part.block?))), |part| part.1) {
            let message = format!(
                "{} unnamed parts are of type {}.",
                same.len(),
                self.type_label(Type::Block(same[0].1))
            );
            self.report("indistinct-parts", same[1].0, message);
        }
    }

    /// Reports names that differ only in case, spaces or underscores.
    pub fn lookalikes(&self, elements: impl IntoIterator<Item = ElementId>) {
        let name = |element| self.model.name(element);
        for same in repeated(elements, |&each| name(each).to_lowercase().replace([' ', '_'], "")) {
            if let Some(&other) = same.iter().find(|&&each| name(each) != name(same[0])) {
                self.report(
                    "lookalike-names",
                    other,
                    format!("{} and {} are different elements.", name(same[0]), name(other)),
                );
            }
        }
    }

    fn redefinition(&self, block: BlockId, own: &Shape, general: &Shape) {
        let name = self.model.qualified_name(general.element);
        if self.lacks(block, general.element) || self.context(general.element) == Some(block) {
            return self.report(
                "redefines-foreign-feature",
                own.element,
                format!("This block does not inherit {name}."),
            );
        }
        if self.clash(own.ty, general.ty) {
            let [own_type, general_type] = [own.ty, general.ty].map(|ty| match ty {
                Type::Block(id) => self.model.qualified_name(self.model.blocks[id].element),
                _ => self.type_label(ty),
            });
            let message =
                format!("This is of type {own_type}, but redefines {name}, of type {general_type}.");
            self.report("redefinition-changes-type", own.element, message);
        }
        let upper = |shape: &Shape| shape.multiplicity.upper.unwrap_or(u32::MAX);
        if upper(own) > upper(general) {
            self.report(
                "redefinition-widens-multiplicity",
                own.element,
                format!("This allows more values than {name}."),
            );
        }
    }

    pub(super) fn value_type(&self, attribute: &Attribute) {
        let declared = self.type_label(attribute.ty);
        if let Type::Enumeration(id) = attribute.ty
            && self.model.enumerations[id].literals.is_empty()
        {
            self.report(
                "empty-enumeration",
                attribute.element,
                format!("The type {declared} has no literals."),
            );
        }
        let Some(Source { text, parsed: Ok(default) }) = &attribute.default else { return };
        let given = match *default {
            Expr::Bool(_) => Type::Boolean,
            Expr::Int(0 | 1) if attribute.ty == Type::Boolean => return,
            Expr::Int(_) | Expr::Real(_) => Type::Real,
            Expr::Name(Name::Literal(enumeration, _)) => Type::Enumeration(enumeration),
            _ => return,
        };
        if !matches!(attribute.ty, Type::Text | Type::Block(_)) && self.clash(given, attribute.ty) {
            let message = format!("The default {} is not of type {declared}.", quote(text));
            self.report("default-of-wrong-type", attribute.element, message);
        }
    }

    fn starting_value(&self, block: &Block, attribute: &Attribute) {
        let (rule, what) = match attribute {
            Attribute { multiplicity: Multiplicity { upper: None | Some(2..), .. }, .. } => {
                ("collection-attribute", "Attributes with several values, which are not followed")
            }
            Attribute { default: Some(_), .. } | Attribute { ty: Type::Signal(_) | Type::Block(_), .. } => {
                return;
            }
            _ if !attribute.redefines.is_empty() => return,
            Attribute { ty: Type::Unspecified, .. } => {
                ("untyped-attribute", "Attributes with no known type and no default")
            }
            _ => (
                "missing-default",
                "Attributes with no default, which start at 0, false or their first literal",
            ),
        };
        self.fold(rule, block.element, what, attribute.element, self.label(attribute.element));
    }

    fn default_cycles(&self, block: &Block) {
        let attributes = || block.attributes.iter().map(|&each| &self.model.attributes[each]);
        let by_name: FxHashMap<&str, ElementId> =
            attributes().map(|each| (self.model.name(each.element), each.element)).collect();
        let mut reads = Vec::new();
        // The default of an enumeration names a literal, which may be called like an attribute.
        for attribute in attributes().filter(|each| !matches!(each.ty, Type::Enumeration(_))) {
            let Some(Source { parsed: Ok(default), .. }) = &attribute.default else { continue };
            default.walk(&mut |inner| {
                if let Expr::Name(Name::Written(Path(levels))) = inner
                    && let [name] = &levels[..]
                {
                    reads.extend(by_name.get(name.as_str()).map(|&read| (attribute.element, read)));
                }
            });
        }
        for cycle in cycles(reads) {
            self.report(
                "default-cycle",
                cycle[0],
                format!("This default depends on itself, through {}.", self.circle(cycle.clone())),
            );
        }
    }

    fn part(&self, owner: &Block, part: &Part) {
        let Some(block) = part.block.filter(|_| part.composite) else { return };
        let kind = &self.model.blocks[block].kind;
        let type_name = self.type_label(Type::Block(block));
        let Multiplicity { lower, upper } = part.multiplicity;
        if owner.kind == BlockKind::Interface && *kind == BlockKind::Block {
            self.report(
                "interface-with-part",
                part.element,
                format!("An interface holds this {type_name}, which never runs."),
            );
        } else if owner.kind == BlockKind::Block && *kind == BlockKind::Interface {
            self.report(
                "part-typed-by-interface",
                part.element,
                format!("{type_name} is an interface, but this is a part."),
            );
        } else if upper == Some(0) && lower == 0 && part.redefines.is_empty() {
            self.report(
                "part-without-instances",
                part.element,
                "With the multiplicity 0, this part is left out.",
            );
        } else if upper.is_none_or(|upper| upper > lower) && self.model.behavior_of(block).is_some() {
            let message = format!("The count of this part is open; it is checked as {}.", lower.max(1));
            self.report("open-multiplicity", part.element, message);
        }
    }
}
