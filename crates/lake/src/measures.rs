//! Which indicator a column of numbers holds: by the user's word, or by its name.

use exl_data::census::Census;
use exl_model::lake::LakeSettings;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::graph::{Graph, IndicatorId, folded};
use crate::profile::{Profile, Role};

/// How alike two names must be for the user to be asked.
const LEAST_SIMILARITY: f64 = 0.7;

pub struct Measures {
    rules: Vec<Rule>,
    /// `None` for a name that several indicators have equal right to.
    by_name: FxHashMap<String, Option<IndicatorId>>,
}

/// A line of `[lake.measures]`.
struct Rule {
    key: String,
    /// Each way to split the key, since names of files and of columns can both hold a colon.
    readings: Vec<(Files, String)>,
    indicator: Option<IndicatorId>,
}

/// A file's name, or a glob.
pub(crate) struct Files {
    written: String,
    glob: Option<glob::Pattern>,
}

impl Files {
    pub fn new(written: &str) -> Files {
        let written = written.strip_prefix("./").unwrap_or(written);
        let glob = written.contains(['*', '?', '[']).then(|| glob::Pattern::new(written).ok()).flatten();
        Files { written: written.into(), glob }
    }

    /// `None` unless the file is one of them. A file's own name fits better than a glob, and a long glob than a short one.
    pub fn fit(&self, file: &str) -> Option<usize> {
        let in_glob = || self.glob.as_ref().filter(|glob| glob.matches(file)).map(|_| self.written.len());
        (self.written == file).then_some(usize::MAX).or_else(in_glob)
    }
}

impl Rule {
    fn fit(&self, file: &str, heading: &str) -> Option<(usize, bool)> {
        let fit = |(files, column): &(Files, String)| {
            let fit = files.fit(file).filter(|_| squashed(column) == squashed(heading))?;
            Some((fit, column == heading))
        };
        self.readings.iter().filter_map(fit).max()
    }
}

impl Measures {
    pub fn new(graph: &Graph, settings: &LakeSettings) -> Result<Measures, Error> {
        let rule = |(key, name): (&String, &String)| {
            let fault = |cause: &str| Error::Setting { table: "measures", key: key.clone(), cause: cause.into() };
            let reading = |(at, _)| (Files::new(key[..at].trim()), key[at + 1..].trim().to_string());
            let readings = Vec::from_iter(key.match_indices(':').map(reading));
            if readings.is_empty() {
                return Err(fault("write it as \"FILE:COLUMN\""));
            }
            let indicator = (!name.is_empty()).then(|| graph.find_indicator(name)).transpose();
            Ok(Rule { key: key.clone(), readings, indicator: indicator.map_err(|cause| fault(&cause))? })
        };
        let owners = |names: &mut dyn Iterator<Item = (IndicatorId, &str)>| {
            let mut owners: FxHashMap<String, Option<IndicatorId>> = FxHashMap::default();
            for (id, name) in names {
                owners.entry(squashed(name)).or_insert(Some(id)).take_if(|owner| *owner != id);
            }
            owners
        };
        let indicators = || graph.indicators.iter().enumerate();
        let mut by_name = owners(
            &mut indicators().flat_map(|(id, indicator)| indicator.labels.iter().map(move |label| (id, &**label))),
        );
        by_name.extend(owners(&mut indicators().map(|(id, indicator)| (id, &*indicator.name))));
        by_name.remove("");
        Ok(Measures { rules: settings.measures.iter().map(rule).collect::<Result<_, _>>()?, by_name })
    }

    fn rule(&self, file: &str, heading: &str) -> Option<&Rule> {
        let fitting = self.rules.iter().filter_map(|rule| Some((rule.fit(file, heading)?, rule)));
        fitting.max_by_key(|(fit, _)| *fit).map(|(_, rule)| rule)
    }

    fn named(&self, file: &str, heading: &str, is_nested: bool) -> Option<IndicatorId> {
        [heading, short_name(file, heading, is_nested)]
            .into_iter()
            .find_map(|name| *self.by_name.get(&squashed(name))?)
    }

    pub fn role(&self, file: &str, heading: &str, is_nested: bool) -> Role {
        match self.rule(file, heading) {
            Some(Rule { indicator: None, .. }) => Role::Ignored,
            None if self.named(file, heading, is_nested).is_none() => Role::Open,
            _ => Role::Measure,
        }
    }

    /// For each of a table's measures. A match by name gives way to a column that the user chose for that indicator.
    pub fn indicators(&self, file: &str, profile: &Profile) -> Vec<Option<IndicatorId>> {
        let headings = || profile.measures.iter().map(|measure| &profile.headings[measure.column]);
        let chosen = Vec::from_iter(headings().map(|heading| self.rule(file, heading)?.indicator));
        let named = |heading: &str| {
            self.named(file, heading, profile.nesting.is_some()).filter(|&id| !chosen.contains(&Some(id)))
        };
        headings().zip(&chosen).map(|(heading, chosen)| chosen.or_else(|| named(heading))).collect()
    }

    /// For each indicator that a table lacks, the column of numbers with the most similar name, if any is close.
    pub fn suggestions(&self, graph: &Graph, file: &str, profile: &Profile) -> Vec<(usize, IndicatorId)> {
        let mut scored = vec![];
        for &column in &profile.numeric {
            let heading = &profile.headings[column];
            let heading = Spelling::new(short_name(file, heading, profile.nesting.is_some()));
            let scores = graph.indicators.iter().enumerate().flat_map(|(id, indicator)| {
                let names = [&indicator.name].into_iter().chain(&indicator.labels);
                let heading = &heading;
                names.filter_map(move |name| Some((heading.similarity(name)?, column, id)))
            });
            scored.extend(scores);
        }
        scored.sort_by(|one, other| other.0.total_cmp(&one.0));
        let mapped = self.indicators(file, profile);
        let mut kept: Vec<(usize, IndicatorId)> = vec![];
        for (_, column, id) in scored {
            if !mapped.contains(&Some(id)) && kept.iter().all(|earlier| earlier.0 != column && earlier.1 != id) {
                kept.push((column, id));
            }
        }
        kept
    }

    /// The keys of `[lake.measures]` that name none of these columns.
    pub fn idle_rules(&self, tables: &[(&str, &Profile)]) -> Vec<&str> {
        let applies = |rule: &Rule, (file, profile): &(&str, &Profile)| {
            rule.readings.iter().any(|(files, _)| files.fit(file).is_some())
                && profile.headings.iter().any(|heading| rule.fit(file, heading).is_some())
        };
        let idle = self.rules.iter().filter(|rule| !tables.iter().any(|table| applies(rule, table)));
        idle.map(|rule| rule.key.as_str()).collect()
    }
}

/// A path in nested JSON is also known by its last key, and the cells of a wide table by the name of their file.
fn short_name<'a>(file: &'a str, heading: &'a str, is_nested: bool) -> &'a str {
    let name = match heading {
        _ if is_nested => heading.rsplit('.').next(),
        Census::CELLS => file.rsplit('/').next().and_then(|name| name.split('.').next()),
        _ => None,
    };
    name.unwrap_or(heading)
}

fn squashed(name: &str) -> String {
    folded(name).replace(' ', "")
}

/// A heading, ready to be compared with many names.
struct Spelling {
    words: String,
    length: usize,
    /// For each letter among the first 128, a bit for each place that it has.
    places: FxHashMap<char, u128>,
}

impl Spelling {
    fn new(heading: &str) -> Spelling {
        let (letters, mut places) = (squashed(heading), FxHashMap::default());
        for (place, letter) in (0..u128::BITS).zip(letters.chars()) {
            *places.entry(letter).or_default() |= 1 << place;
        }
        Spelling { words: format!(" {} ", folded(heading)), length: letters.chars().count(), places }
    }

    /// The share of both names that is in their longest common subsequence, if it is high or one is a word of the other.
    fn similarity(&self, name: &str) -> Option<f64> {
        // Crochemore's bit-parallel method: each zero marks a place at which the subsequence grows.
        let (mut row, mut length) = (u128::MAX, 0);
        for letter in name.chars().filter(|letter| !matches!(letter, ' ' | '_')).flat_map(char::to_lowercase) {
            let matched = row & self.places.get(&letter).copied().unwrap_or(0);
            row = row.wrapping_add(matched) | (row - matched);
            length += 1;
        }
        let common = row.count_zeros() as usize;
        let similarity = 2.0 * common as f64 / (self.length + length) as f64;
        let is_word = || common == length && self.words.contains(&format!(" {} ", folded(name)));
        (similarity >= LEAST_SIMILARITY || is_word()).then_some(similarity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similar_names_share_a_long_subsequence_or_a_word() {
        let similarity = |heading: &str, name: &str| Spelling::new(heading).similarity(name);
        assert_eq!(similarity("death", "Deaths"), Some(10.0 / 11.0));
        assert_eq!(similarity("Hospitalized total", "hospitalised_total"), Some(32.0 / 34.0));
        assert_eq!(similarity("Daily ICU occupancy", "ICU"), Some(6.0 / 20.0));
        assert_eq!(similarity("agriculture", "ICU"), None);
    }
}
