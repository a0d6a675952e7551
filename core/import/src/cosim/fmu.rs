//! An FMU's `modelDescription.xml`, for FMI 1, 2 and 3.

use rustc_hash::FxHashMap;
use statewalk_model::architecture::{BaseUnit, Causality, Phase, Unit};

use crate::Cause;
use crate::store::Item;

/// Variables are known by their positions, from zero.
pub struct Fmu<'a> {
    pub root: Item<'a>,
    /// `1`, `2` or `3`.
    version: char,
    pub variables: Vec<Item<'a>>,
    by_name: FxHashMap<&'a str, usize>,
    /// Only FMI 3 makes these unique.
    by_value_reference: FxHashMap<usize, usize>,
    /// Each variable's entry in the model structure, for each phase.
    entries: [FxHashMap<usize, Item<'a>>; 2],
    types: FxHashMap<&'a str, Item<'a>>,
    units: Units<'a>,
}

/// What an output depends on at one instant.
pub enum Needs<'a> {
    /// Variables of any kind. Only inputs give edges.
    Declared(Vec<usize>),
    Undeclared,
    /// The list has this entry, which is no variable.
    Damaged(&'a str),
}

/// The children of the item's lists of one name.
pub fn listed<'a>(item: Item<'a>, list: &'a str) -> impl Iterator<Item = Item<'a>> {
    item.nested(list).flat_map(Item::children)
}

pub fn named<'a>(item: Item<'a>, list: &'a str) -> FxHashMap<&'a str, Item<'a>> {
    listed(item, list).map(|each| (each.name(), each)).collect()
}

/// As XML Schema writes a Boolean.
pub fn is_true(text: Option<&str>) -> bool {
    matches!(text.map(str::trim), Some("true" | "1"))
}

fn number(text: Option<&str>) -> Option<usize> {
    text?.trim().parse().ok()
}

impl<'a> Fmu<'a> {
    pub fn new(root: Item<'a>) -> Result<Fmu<'a>, Cause> {
        let written = root.text("fmiVersion").unwrap_or_default().trim();
        let version = match written.split('.').next() {
            Some("1") => '1',
            Some("2") => '2',
            Some("3") => '3',
            _ => return Err(Cause::Unreadable(format!("its fmiVersion is \"{written}\", not 1, 2 or 3"))),
        };
        let mut fmu = Fmu {
            root,
            version,
            variables: listed(root, "ModelVariables").collect(),
            by_name: FxHashMap::default(),
            by_value_reference: FxHashMap::default(),
            entries: Default::default(),
            types: named(root, "TypeDefinitions"),
            units: Units(named(root, "UnitDefinitions")),
        };
        for (position, &variable) in fmu.variables.iter().enumerate() {
            let names = std::iter::once(variable).chain(variable.nested("Alias"));
            fmu.by_name.extend(names.map(|each| (each.name(), position)));
            fmu.by_value_reference.extend(number(variable.text("valueReference")).zip(Some(position)));
        }
        for list in listed(root, "ModelStructure") {
            let phase = match list.role() {
                "Outputs" | "Output" => Phase::Step,
                "InitialUnknowns" | "InitialUnknown" => Phase::Initialisation,
                _ => continue,
            };
            for entry in list.nested("Unknown").chain([list]) {
                let key = entry.text(if version == '3' { "valueReference" } else { "index" });
                let variable = key.and_then(|key| fmu.referred(key));
                fmu.entries[phase as usize].extend(variable.zip(Some(entry)));
            }
        }
        Ok(fmu)
    }

    /// The names by which the FMU calls itself.
    pub fn identifiers(&self) -> impl Iterator<Item = &'a str> {
        let holders = std::iter::once(self.root).chain(self.root.children());
        holders.filter_map(|each| each.text("modelIdentifier")).chain(self.root.text("modelName"))
    }

    pub fn variable(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// FMI 2 refers to a variable by its position from one, and FMI 3 by its value reference.
    fn referred(&self, key: &str) -> Option<usize> {
        let key = number(Some(key))?;
        if self.version == '3' {
            self.by_value_reference.get(&key).copied()
        } else {
            key.checked_sub(1).filter(|&position| position < self.variables.len())
        }
    }

    /// A local variable can be read, as an output can.
    pub fn causality(&self, variable: usize) -> Causality {
        let variable = self.variables[variable];
        match (variable.text("causality"), variable.text("variability")) {
            (Some("input"), _) => Causality::Input,
            (Some("parameter" | "structuralParameter"), _) => Causality::Parameter,
            (Some("calculatedParameter" | "independent"), _) | (_, Some("constant")) => Causality::Fixed,
            (None | Some("internal"), Some("parameter")) => Causality::Parameter,
            _ => Causality::Output,
        }
    }

    pub fn needs(&self, output: usize, phase: Phase) -> Needs<'a> {
        let variable = self.variables[output];
        let resolve = |keys: &mut dyn Iterator<Item = &'a str>, find: fn(&Self, &str) -> Option<usize>| {
            let found: Result<_, _> = keys.map(|key| find(self, key.trim()).ok_or(key)).collect();
            found.map_or_else(Needs::Damaged, Needs::Declared)
        };
        if let Some(list) = variable.child("DirectDependency") {
            return resolve(&mut list.texts("Name"), Self::variable);
        }
        let is_given = variable.text("variability") == Some("constant")
            || variable.text("causality") == Some("independent")
            || match phase {
                Phase::Step => self.causality(output) == Causality::Fixed,
                Phase::Initialisation => variable.text("initial") == Some("exact"),
            };
        match self.entries[phase as usize].get(&output).map(|entry| entry.text("dependencies")) {
            Some(Some(list)) => resolve(&mut list.split_whitespace(), Self::referred),
            None if is_given => Needs::Declared(Vec::new()),
            _ => Needs::Undeclared,
        }
    }

    /// The element that is named for the variable's type.
    fn typed(&self, item: Item<'a>) -> Item<'a> {
        let is_type = |child: &Item| !matches!(child.role(), "Annotations" | "DirectDependency");
        item.children().find(is_type).filter(|_| self.version != '3').unwrap_or(item)
    }

    pub fn type_name(&self, variable: usize) -> Option<&'a str> {
        Some(self.typed(self.variables[variable]).role()).filter(|&name| name != "ScalarVariable")
    }

    /// What the variable says overrides what its declared type says.
    pub fn unit(&self, variable: usize) -> Option<Unit> {
        let own = self.typed(self.variables[variable]);
        let declared = own.text("declaredType").and_then(|name| self.types.get(name.trim()));
        let feature = |name| own.text(name).or_else(|| self.typed(*declared?).text(name));
        self.units.unit(feature("unit")?, is_true(feature("relativeQuantity")))
    }

    /// An array's size is the one that its structural parameters start with.
    pub fn size(&self, variable: usize) -> Option<u64> {
        self.variables[variable].nested("Dimension").try_fold(1u64, |size, dimension| {
            let parameter = dimension.text("valueReference").and_then(|key| self.referred(key));
            let holder = parameter.map_or(dimension, |parameter| self.variables[parameter]);
            size.checked_mul(number(holder.text("start"))? as u64)
        })
    }
}

/// The units that a file defines, by name. FMI and SSP write them alike.
pub struct Units<'a>(pub FxHashMap<&'a str, Item<'a>>);

impl Units<'_> {
    pub fn unit(&self, name: &str, is_relative: bool) -> Option<Unit> {
        let name = name.trim();
        let base = self.0.get(name).and_then(|unit| unit.child("BaseUnit")).map(|base| {
            let real = |feature| base.text(feature).and_then(|text| text.trim().parse::<f64>().ok());
            BaseUnit {
                exponents: BaseUnit::NAMES.map(|name| real(name).unwrap_or(0.0) as i32),
                factor: real("factor").unwrap_or(1.0),
                offset: real("offset").unwrap_or(0.0),
            }
        });
        (!name.is_empty()).then(|| Unit { name: name.to_owned(), base, is_relative })
    }
}
