//! The dotted names of the system's states and values, any level of which may be left out.

use rustc_hash::FxHashMap;
use statewalk_model::InstanceId;
use statewalk_syntax::Path;

const MOST_CANDIDATES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    /// By position in the source map.
    State(usize),
    /// By position among the part's attributes.
    Value(usize),
}

#[derive(Debug)]
pub struct Entry {
    pub part: InstanceId,
    pub named: Named,
    /// Parts, then states, then the name itself.
    pub plain: Vec<String>,
    /// How many of those levels are parts.
    pub parts: usize,
    /// With the system, the machine and the regions as well.
    pub full: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Directory {
    entries: Vec<Entry>,
    by_name: FxHashMap<String, Vec<usize>>,
    has_several_parts: bool,
}

#[derive(Debug)]
pub enum Miss {
    Unknown(String),
    Ambiguous(String),
}

impl Directory {
    pub fn add(&mut self, entry: Entry) {
        self.has_several_parts |= self.entries.first().is_some_and(|first| first.part != entry.part);
        if let Some(name) = entry.plain.last() {
            self.by_name.entry(name.clone()).or_default().push(self.entries.len());
            self.entries.push(entry);
        }
    }

    /// A path that leaves nothing out wins over those that it is an abbreviation of.
    fn matches(&self, path: &[String], eligible: &dyn Fn(&Entry) -> bool) -> Vec<&Entry> {
        let Some((name, outer)) = path.split_last() else { return Vec::new() };
        let named = self.by_name.get(name).into_iter().flatten().map(|&index| &self.entries[index]);
        let abbreviates = |entry: &&Entry| {
            let mut levels = entry.full[..entry.full.len() - 1].iter();
            eligible(entry) && outer.iter().all(|wanted| levels.any(|level| level == wanted))
        };
        let found: Vec<&Entry> = named.filter(abbreviates).collect();
        let exact: Vec<&Entry> = found.iter().copied().filter(|entry| entry.plain == path).collect();
        if exact.is_empty() { found } else { exact }
    }

    pub fn find(&self, path: &[String], eligible: &dyn Fn(&Entry) -> bool) -> Result<&Entry, Miss> {
        let written = Path(path.to_vec());
        match self.matches(path, eligible)[..] {
            [only] => Ok(only),
            [] => {
                let hint = match self.nearest(path, eligible) {
                    near if near.is_empty() => String::new(),
                    near => format!("; the nearest names are {}", self.list(&near)),
                };
                Err(Miss::Unknown(format!("{written} names no state or value{hint}")))
            }
            ref several => {
                Err(Miss::Ambiguous(format!("{written} is ambiguous: it could be {}", self.list(several))))
            }
        }
    }

    fn nearest(&self, path: &[String], eligible: &dyn Fn(&Entry) -> bool) -> Vec<&Entry> {
        let wanted = path.last().map(|name| name.to_lowercase()).unwrap_or_default();
        let likeness =
            |entry: &Entry| strsim::jaro_winkler(&wanted, &entry.plain[entry.plain.len() - 1].to_lowercase());
        let mut scored: Vec<(f64, &Entry)> = self
            .entries
            .iter()
            .filter(|entry| eligible(entry))
            .map(|entry| (likeness(entry), entry))
            .collect();
        scored.sort_by(|left, right| right.0.total_cmp(&left.0));
        let close = scored.iter().take_while(|(likeness, _)| *likeness > 0.8).count();
        scored.into_iter().take(close.clamp(3, 5)).map(|(_, entry)| entry).collect()
    }

    fn list(&self, entries: &[&Entry]) -> String {
        let mut names: Vec<String> =
            entries.iter().take(MOST_CANDIDATES).map(|entry| self.name(entry)).collect();
        if entries.len() > MOST_CANDIDATES {
            names.push(format!("{} more", entries.len() - MOST_CANDIDATES));
        }
        names.join(", ")
    }

    /// The shortest natural path that names only this entry. It begins with the part if there are several.
    pub fn name(&self, entry: &Entry) -> String {
        let short = |parts: usize| [&entry.plain[..parts], &entry.plain[entry.plain.len() - 1..]].concat();
        let forms = [
            short(if self.has_several_parts { entry.parts } else { 0 }),
            entry.plain.clone(),
            entry.full.clone(),
        ];
        let is_unique = |form: &&Vec<String>| matches!(self.matches(form, &|_| true)[..], [only] if std::ptr::eq(only, entry));
        Path(forms.iter().find(is_unique).unwrap_or(&forms[1]).clone()).to_string()
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }
}
