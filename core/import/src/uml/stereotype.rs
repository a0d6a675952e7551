//! Stereotypes and their tags by name, in XMI's encoding and in both of MMS's.

use rustc_hash::FxHashMap;

use super::metaclass::kind_of;
use crate::store::{Item, Link, Store};

/// Cameo's ids for what its profiles and libraries define. An MMS export refers to these and leaves them out.
const BUILT_IN: [(&str, &str); 33] = [
    ("_11_5EAPbeta_be00301_1147420812402_281263_364", "Viewpoint"),
    ("_17_0_3_17530432_1320213059640_259248_2362", "InterfaceBlock"),
    ("_11_5EAPbeta_be00301_1147767804973_159489_404", "ConstraintBlock"),
    ("_11_5EAPbeta_be00301_1147430239267_179145_1189", "ValueType"),
    ("_15_0_be00301_1199377756297_348405_2678", "PartProperty"),
    ("_17_0_3_17530432_1320213032822_616987_2338", "FullPort"),
    ("_11_5EAPbeta_be00301_1147436061009_177713_1911", "FlowProperty"),
    ("_11_0_be00301_1147683111009_567035_99", "direction"),
    ("_11_0_be00301_1147682986961_237223_97", "direction"),
    ("_17_0_3_17530432_1320213624400_922449_2542", "onNestedPort"),
    ("_17_0_3_17530432_1320213707898_363946_2546", "onNestedPort"),
    ("_11_0_be00301_1147682907476_320772_1", "in"),
    ("_11_0_be00301_1147682911522_704155_3", "out"),
    ("_11_0_be00301_1147682914827_793045_5", "inout"),
    ("_11_5EAPbeta_be00301_1147431377925_245593_1615", "propertyPath"),
    ("_15_0_be00301_1204738115945_253883_5044", "BindingConnector"),
    ("_17_0beta_e9b034a_1286943326484_87480_1809", "SimulationConfig"),
    ("_17_0beta_e9b034a_1286943326500_367346_1860", "executionTarget"),
    ("_17_0_2_4_e9b034a_1375243667590_937487_3242", "timeUnit"),
    ("_19_0beta_bb002ea_1499400102933_142806_6287", "nanosecond"),
    ("_19_0beta_bb002ea_1499400088104_854353_6285", "microsecond"),
    ("_17_0_2_4_e9b034a_1375243585426_188166_3186", "millisecond"),
    ("_17_0_2_4_e9b034a_1375243594167_747502_3190", "second"),
    ("_17_0_2_4_e9b034a_1375243595240_455908_3194", "minute"),
    ("_17_0_2_4_e9b034a_1375243596880_867689_3199", "hour"),
    ("_17_0_2_4_e9b034a_1375243602591_920574_3204", "day"),
    ("_19_0beta_1b1a0481_1502962491708_924893_6316", "week"),
    ("_16_5_1_12c903cb_1245415335546_39033_4086", "Boolean"),
    ("_16_5_1_12c903cb_1245415335546_8641_4088", "Integer"),
    ("_11_5EAPbeta_be00301_1147431819399_50461_1671", "Real"),
    ("_16_5_1_12c903cb_1245415335546_479030_4092", "String"),
    ("eee_1045467100323_191782_59", "boolean"),
    ("eee_1045467100323_917313_65", "int"),
];

/// The name of an element. For one outside the files, the best that its reference tells.
pub fn name_of<'a>(store: &'a Store<'a>, link: Link<'a>) -> &'a str {
    let reference = match link {
        Ok(item) => return item.name(),
        Err(reference) => reference,
    };
    let id = reference.rsplit('#').next().unwrap_or(reference);
    match BUILT_IN.iter().find(|(built_in, _)| *built_in == id) {
        Some((_, name)) => name,
        None => store.referent(reference).rsplit([':', '#']).next().unwrap_or(reference),
    }
}

/// For a stereotype's application, the reference to its element. Its own kind is the stereotype's name.
pub fn base_of(item: Item<'_>) -> Option<&str> {
    let mut fields = item.fields().take_while(|_| !item.is_nested());
    fields.find(|(feature, _)| feature.starts_with("base_")).map(|(_, reference)| reference)
}

pub struct Stereotypes<'a> {
    /// XMI writes an application after the model, pointing back at its element.
    applications: FxHashMap<Item<'a>, Vec<Item<'a>>>,
}

impl<'a> Stereotypes<'a> {
    pub fn new(store: &'a Store<'a>) -> Self {
        let mut applications: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for application in store.items() {
            if let Some(element) = base_of(application).and_then(|reference| application.resolve(reference)) {
                applications.entry(element).or_insert_with(|| Vec::with_capacity(1)).push(application);
            }
        }
        Stereotypes { applications }
    }

    fn applications(&self, item: Item<'a>) -> impl Iterator<Item = Item<'a>> {
        self.applications.get(&item).into_iter().flatten().copied()
    }

    pub fn names(&self, item: Item<'a>) -> impl Iterator<Item = &'a str> {
        let applied = item.links("appliedStereotype").map(move |link| name_of(item.store, link));
        self.applications(item).map(Item::kind).chain(applied)
    }

    pub fn has(&self, item: Item<'a>, stereotype: &str) -> bool {
        self.names(item).any(|name| name == stereotype)
    }

    /// The tag's values. Text comes as a reference that leads nowhere, which [`name_of`] gives back.
    pub fn tag(&self, item: Item<'a>, tag: &'a str) -> Vec<Link<'a>> {
        let mut values: Vec<_> = self.applications(item).flat_map(|each| each.links(tag)).collect();
        let holders = item.children().filter(|child| child.kind() == "InstanceSpecification");
        for record in item.children().chain(holders.flat_map(Item::children)) {
            let definition = match kind_of(record) {
                "Slot" => record.link("definingFeature"),
                kind if kind.ends_with("TaggedValue") => record.link("tagDefinition"),
                _ => None,
            };
            if definition.is_some_and(|definition| name_of(item.store, definition) == tag) {
                values.extend(record.links("value").filter_map(|value| match value {
                    Ok(inlined) if inlined.owner() == Some(record) => {
                        let element = inlined.link("element").or_else(|| inlined.link("instance"));
                        element.or_else(|| inlined.text("value").map(Err))
                    }
                    referred => Some(referred),
                }));
            }
        }
        values
    }

    pub fn tag_text(&self, item: Item<'a>, tag: &'a str) -> Option<&'a str> {
        self.tag(item, tag).first().map(|&value| name_of(item.store, value))
    }
}
