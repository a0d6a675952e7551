//! The chosen system, lowered as a request asks.

use std::rc::Rc;

use statewalk_lower::{Lowered, LoweredProperty, Options, PropertyIn, Reading, lower};
use statewalk_model::{BlockId, Instances, Locator, Model, Name};
use statewalk_report::{Environment, Report, Request, Semantics};
use statewalk_syntax::{Expr, Path, parse_duration, parse_expression, parse_property};

use crate::{Refusal, diagnostics};

const MOST_VALUES_IN_RANGE: i64 = 100_000;
const MOST_INPUTS_PENDING: u32 = statewalk_lower::POOL_LIMIT;

pub struct Subject {
    pub model: Rc<Model>,
    pub block: BlockId,
    pub semantics: Semantics,
    pub lowered: Lowered,
    /// The run that leads to the system's start, if it starts in the middle of one.
    pub prefix: Option<statewalk_report::Trace>,
    /// The request's properties, or else the model's own: each name, with its reading or why it has none.
    pub properties: Vec<(String, Result<LoweredProperty, String>)>,
}

pub fn reading(semantics: Semantics) -> Reading {
    match semantics {
        Semantics::Uml => Reading::Uml,
        Semantics::Lockstep => Reading::Lockstep,
    }
}

impl Subject {
    pub fn new(
        model: Rc<Model>,
        block: BlockId,
        request: &Request,
        samples: &[f64],
        watches: Vec<statewalk_model::Expr>,
    ) -> Result<Subject, Refusal> {
        let semantics = request.semantics.unwrap_or(match Reading::default_for(&model, block) {
            Reading::Uml => Semantics::Uml,
            Reading::Lockstep => Semantics::Lockstep,
        });
        let options = Options { samples: samples.to_vec(), watches, ..options(request, reading(semantics))? };
        let stated = match request.properties.is_empty() {
            true => own_properties(&model, block)?,
            false => request.properties.iter().map(|text| typed_property(text)).collect(),
        };
        let readable: Vec<PropertyIn> =
            stated.iter().filter_map(|(_, property)| property.clone().ok()).collect();
        let mut lowered = lower(&model, block, &options, &readable).map_err(Refusal::because)?;
        if let Some((stray, ..)) =
            options.ranges.iter().find(|(name, ..)| !lowered.map.arguments.contains(name))
        {
            return Err(Refusal::because(format!(
                "{stray} is no numeric argument of an input; those are: {}",
                lowered.map.arguments.join(", ")
            )));
        }
        let mut readings = std::mem::take(&mut lowered.properties).into_iter();
        let mut properties = Vec::new();
        for (index, (name, property)) in stated.into_iter().enumerate() {
            let property = property.and_then(|_| readings.next().expect("each property is lowered"));
            if let (Err(why), Some(text)) = (&property, request.properties.get(index)) {
                return Err(refuse_property(text, why));
            }
            properties.push((name, property));
        }
        Ok(Subject { model, block, semantics, lowered, prefix: None, properties })
    }

    /// All but the results.
    pub fn report(&self, request: &Request) -> Report {
        let map = &self.lowered.map;
        let mut found = statewalk_validate::validate(&self.model, Some(self.block), request.subset);
        found.extend(self.lowered.diagnostics.iter().cloned());
        Report {
            system: Some(self.model.qualified_name(self.model.blocks[self.block].element)),
            environment: Some(Environment {
                description: [map.environment.clone()]
                    .into_iter()
                    .chain(request.ranges.iter().map(|range| format!("{range}, in whole numbers.")))
                    .collect::<Vec<_>>()
                    .join(" "),
                other_signals: map.other_signals.clone(),
                arguments: map.arguments.clone(),
                inputs: map.inputs.iter().map(|input| input.name.clone()).collect(),
                decisions: map.decisions.clone(),
            }),
            diagnostics: diagnostics::describe(&self.model, found, &request.accepted),
            ..Report::default()
        }
    }
}

/// A property's name, with its tree or why it has none.
type Stated = (String, Result<PropertyIn, String>);

fn typed_property(text: &str) -> Stated {
    let property = parse_property(text).map(|property| (property.map_names(&mut Name::Written), None));
    (text.trim().to_owned(), property.map_err(|error| error.to_string()))
}

/// Marks a syntax error, or else the words that the reason opens with, or else the whole property.
fn refuse_property(text: &str, why: &str) -> Refusal {
    let named = || {
        let name = [" names no", " is "].iter().find_map(|verb| why.split_once(verb))?.0;
        let is_whole =
            |&(start, _): &(usize, &str)| !text[start + name.len()..].starts_with(char::is_alphanumeric);
        text.match_indices(name).find(is_whole).map(|(start, _)| start..start + name.len())
    };
    let bytes = parse_property(text).err().map(|error| error.span).or_else(named).unwrap_or(0..text.len());
    Refusal::because(format!("in the property \"{}\": {why}", text.trim()))
        .at(&Locator::new(text, text).place(bytes), why)
}

fn own_properties(model: &Model, system: BlockId) -> Result<Vec<Stated>, Refusal> {
    let instances = Instances::new(model, system).map_err(Refusal::because)?;
    let blocks: Vec<BlockId> = instances
        .ids()
        .filter_map(|part| instances[part].block)
        .flat_map(|block| model.lineage(block))
        .collect();
    let own =
        model.requirements.iter().filter(|each| each.context.is_none_or(|context| blocks.contains(&context)));
    let stated = own.map(|each| {
        let name =
            [model.name(each.element), each.property.text.trim()].into_iter().find(|name| !name.is_empty());
        let property = each.property.parsed.clone().map(|property| (property, each.context));
        (name.map_or_else(|| model.qualified_name(each.element), str::to_owned), property)
    });
    Ok(stated.collect())
}

fn options(request: &Request, reading: Reading) -> Result<Options, Refusal> {
    let inputs_pending = request.inputs_pending.unwrap_or(1);
    if !(1..=MOST_INPUTS_PENDING).contains(&inputs_pending) {
        return Err(Refusal::because(format!("between 1 and {MOST_INPUTS_PENDING} inputs may be pending")));
    }
    if request.outer_first && reading != Reading::Lockstep {
        return Err(Refusal::because("outer transitions can go first only under the lockstep reading"));
    }
    let cycle = request.cycle.as_deref().map(|cycle| match micros(cycle) {
        Some(micros) if micros > 0 => Ok(micros),
        _ => Err(Refusal::because(format!("the cycle \"{cycle}\" is not a length of time such as 1 ms"))),
    });
    Ok(Options {
        regions_in_order: request.regions_in_order,
        outer_first: request.outer_first,
        inputs_pending,
        inputs: request.inputs.clone(),
        ranges: request.ranges.iter().map(|text| range(text)).collect::<Result<_, _>>()?,
        broadcast: request.broadcast,
        cycle_micros: cycle.transpose()?,
        set: request.set.iter().map(|setting| assignment(setting)).collect::<Result<_, _>>()?,
        ..Options::new(reading)
    })
}

fn range(text: &str) -> Result<(String, i64, i64), Refusal> {
    let parsed = text.split_once('=').and_then(|(name, bounds)| {
        let (min, max) = bounds.split_once("..")?;
        let [min, max] = [min, max].map(|bound| bound.trim().parse::<i32>().ok().map(i64::from));
        Some((name.trim().to_owned(), min?, max?))
            .filter(|(_, min, max)| (0..MOST_VALUES_IN_RANGE).contains(&(max - min)))
    });
    parsed.ok_or_else(|| {
        Refusal::because(format!(
            "\"{text}\" is not a range such as Set.level=0..10, of at most {MOST_VALUES_IN_RANGE} values"
        ))
    })
}

/// A number with a unit of time.
pub fn micros(text: &str) -> Option<i64> {
    let duration = parse_duration(text).ok()?;
    let amount = match duration.amount {
        Expr::Int(amount) => amount as f64,
        Expr::Real(amount) => amount,
        _ => return None,
    };
    Some((amount * duration.unit_micros? as f64).round() as i64)
        .filter(|micros| (0..=statewalk_ir::MAX_INTEGER).contains(micros))
}

/// An expression as it would be written in a property.
pub fn property_expression(text: &str) -> Result<Expr, String> {
    match parse_property(&format!("always {text}")).map_err(|error| error.to_string())? {
        statewalk_syntax::Property::Always(tree) => Ok(tree),
        _ => Err(format!("{text} is not an expression")),
    }
}

fn assignment(setting: &str) -> Result<(Path, statewalk_model::Expr), Refusal> {
    let refuse = |why: &str| Refusal::because(format!("\"{setting}\" cannot be set: {why}"));
    let (name, value) = setting.split_once('=').ok_or_else(|| refuse("write it as NAME=VALUE"))?;
    // The name is read as a property reads it, so that quoted levels work; failing that, as typed.
    let path = match property_expression(name) {
        Ok(Expr::Name(path)) => path,
        _ => Path(name.split('.').map(|level| level.trim().to_owned()).collect()),
    };
    let value = parse_expression(value).map_err(|error| refuse(&error.to_string()))?;
    Ok((path, value.map_names(&mut Name::Written)))
}
