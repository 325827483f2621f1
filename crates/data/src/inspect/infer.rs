//! The structure of a source that declares none.

use std::collections::{BTreeSet, HashSet};

use exl_model::date_pattern::DatePattern;
use exl_model::names;
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Dimension};
use exl_model::source::{Column, KeyField, MeasureField, ReadOptions, SourceFix, Structure, matching_columns};

use super::profile::Profile;
use crate::error::shown;
use crate::formats::{Convention, Headings};
use crate::read::layout::Finder;
use crate::read::{date_pattern, wide};
use crate::spelling::period::Spelled;
use crate::{Error, Result, Rows};

/// The most structures that an error offers.
const OFFERS: usize = 8;

pub fn structure(headings: &Headings, rows: &Rows, options: &ReadOptions) -> Result<Structure> {
    let pattern = date_pattern(options)?;
    let table = Sampled { headings, rows, options, pattern: pattern.as_ref() };
    match &headings.convention {
        Convention::Plain => table.plain(),
        Convention::Sdmx { .. } => table.sdmx(),
        Convention::Eurostat { packed, across } => table.eurostat(*packed, across),
    }
}

struct Sampled<'a> {
    headings: &'a Headings,
    rows: &'a Rows,
    options: &'a ReadOptions,
    pattern: Option<&'a DatePattern>,
}

/// A dimension before it has a name of its own.
#[derive(Clone)]
struct Key {
    name: String,
    ty: DimType,
    /// `None` for the headings.
    column: Option<usize>,
}

impl Sampled<'_> {
    fn find(&self, name: &str) -> Option<usize> {
        Finder { headings: self.headings, pattern: self.pattern }.find(name)
    }

    /// Of the rows that have something in one of the columns `beside`: notes under a table say nothing of its types.
    fn profile(&self, column: usize, beside: &[usize]) -> Profile {
        let counts = |&row: &usize| beside.iter().any(|&other| !self.rows.cell(row, other).is_blank());
        let has_any = (0..self.rows.len()).any(|row| counts(&row));
        let cells = (0..self.rows.len()).filter(|row| !has_any || counts(row)).map(|row| self.rows.cell(row, column));
        Profile::new(&self.headings.names[column], cells, &self.options.missing, self.pattern)
    }

    fn key(&self, column: usize, ty: DimType) -> Key {
        let name = Some(snake_case(&self.headings.names[column])).filter(|name| !name.is_empty());
        Key { name: name.unwrap_or_else(|| format!("column_{}", column + 1)), ty, column: Some(column) }
    }

    /// The columns other than `values` that have something in them, typed by their cells.
    fn other_keys(&self, values: &[usize]) -> Vec<Key> {
        let scale = self.options.scale.as_deref().and_then(|name| self.find(name));
        let others =
            (0..self.headings.names.len()).filter(|&column| !values.contains(&column) && Some(column) != scale);
        let profiles = others.map(|column| (column, self.profile(column, values)));
        profiles
            .filter(|(_, profile)| profile.filled > 0)
            .map(|(column, profile)| self.key(column, profile.ty()))
            .collect()
    }

    fn plain(&self) -> Result<Structure> {
        let long = |measure: usize| self.build(self.other_keys(&[measure]), Some(measure));
        if let Some(measure) = self.find("value") {
            return Ok(long(measure));
        }
        let (periods, frequencies) = self.heading_periods();
        if periods.len() > 1 {
            return self.with_time(self.other_keys(&periods), &frequencies, None, None);
        }
        let profiles: Vec<Profile> = (0..self.headings.names.len()).map(|column| self.profile(column, &[])).collect();
        let scale = self.options.scale.as_deref().and_then(|name| self.find(name));
        let those = |is_so: fn(&Profile) -> bool| {
            Vec::from_iter((0..profiles.len()).filter(|&column| is_so(&profiles[column]) && Some(column) != scale))
        };
        let (candidates, nearly) = (those(Profile::could_be_measure), those(Profile::is_nearly_measure));
        // Beside a column of amounts with a bad cell, a column of whole numbers must not win by default.
        let has_rival = |measure: usize| profiles[measure].ty() == DimType::Int && nearly.len() > 1;
        let (candidates, cause) = match (&candidates[..], &nearly[..]) {
            (&[measure], _) if !has_rival(measure) => return Ok(long(measure)),
            ([], &[measure]) => return Ok(long(measure)),
            ([], []) => {
                let code = (0..profiles.len()).find_map(|column| Some((column + 1, profiles[column].telling_code()?)));
                let reason = code.map(|(column, code)| {
                    format!(". Column {column} has {}, and a leading zero makes a code", shown(code))
                });
                let cause = "no column is plainly the measure: none is called `value`, or has numbers other than periods and codes";
                (those(Profile::is_numeric), format!("{cause}{}", reason.unwrap_or_default()))
            }
            _ => {
                let listed = nearly.iter().take(OFFERS).map(|&column| self.described(column));
                let more = (nearly.len() > OFFERS).then(|| format!("{} more", nearly.len() - OFFERS));
                let cause =
                    format!("several columns could be the measure: {}", names::listed(listed.chain(more), "and"));
                (nearly, cause)
            }
        };
        let error = Error::new(cause).with_help(
            self.headings.advice("declare the structure, as in `(geo: text, year: year) -> value = \"COLUMN\"`"),
        );
        let offers = candidates.iter().take(OFFERS).map(|&measure| self.offer(measure, &candidates));
        let all = self.offer_of_all(&candidates, &profiles);
        Err(offers.chain(all).fold(error, |error, offer| error.with_fix(SourceFix::Declare(offer))))
    }

    /// The structure that takes the headings of all the candidates as members, if each other column can be a key.
    fn offer_of_all(&self, candidates: &[usize], profiles: &[Profile]) -> Option<Structure> {
        let is_value = |&column: &usize| candidates.contains(&column) || profiles[column].is_void();
        let values: Vec<usize> = (0..profiles.len()).filter(is_value).collect();
        let keys = self.other_keys(&values);
        let is_sound = candidates.len() > 1
            && candidates.iter().all(|&column| !self.headings.names[column].is_empty())
            && keys.iter().all(|key| self.can_be_key(key, &values));
        let headings = Key { name: "series".into(), ty: DimType::Text, column: None };
        is_sound.then(|| self.build([vec![headings], keys].concat(), None))
    }

    fn can_be_key(&self, key: &Key, values: &[usize]) -> bool {
        key.column
            .map(|column| self.profile(column, values))
            .is_none_or(|profile| !profile.has_blanks && !profile.is_void())
    }

    fn described(&self, column: usize) -> String {
        Some(&self.headings.names[column])
            .filter(|name| !name.is_empty())
            .map_or_else(|| format!("column {}", column + 1), |name| shown(name))
    }

    /// The structure with this measure. Another candidate is a dimension only if the keys repeat without it.
    fn offer(&self, measure: usize, candidates: &[usize]) -> Structure {
        let is_candidate = |key: &Key| key.column.is_some_and(|column| candidates.contains(&column));
        let (spare, mut keys): (Vec<Key>, Vec<Key>) = self
            .other_keys(&[measure])
            .into_iter()
            .filter(|key| self.can_be_key(key, &[measure]))
            .partition(is_candidate);
        let is_unique = |keys: &[Key]| {
            let cells = |row: usize| {
                Vec::from_iter(keys.iter().filter_map(|key| Some(self.rows.cell(row, key.column?).to_string())))
            };
            HashSet::<Vec<String>>::from_iter((0..self.rows.len()).map(cells)).len() == self.rows.len()
        };
        for key in spare.into_iter().filter(|key| key.ty == DimType::Int && key.column < Some(measure)).take(3) {
            if !is_unique(&keys) {
                keys.push(key);
            }
        }
        keys.sort_by_key(|key| key.column);
        self.build(keys, Some(measure))
    }

    fn sdmx(&self) -> Result<Structure> {
        let names = &self.headings.names;
        let measure = Finder { headings: self.headings, pattern: self.pattern }.named("OBS_VALUE")?;
        let time = self.find("TIME_PERIOD");
        let identifies_message = |name: &str| {
            let name = name.to_uppercase().replace('_', " ");
            name.starts_with("STRUCTURE")
                || ["DATAFLOW", "ACTION", "LAST UPDATE", "SERIES KEY", "OBS KEY"].contains(&&*name)
        };
        // With `STRUCTURE_NAME`, a column of labels follows each column of codes.
        let step = if self.find("STRUCTURE_NAME").is_some() { 2 } else { 1 };
        let columns = (0..time.unwrap_or(measure))
            .filter(|&column| !identifies_message(&names[column]) && column != measure)
            .step_by(step);
        let keys = columns.map(|column| match self.profile(column, &[]).ty() {
            ty @ DimType::Time(_) if time.is_none() => self.key(column, ty),
            _ => self.key(column, DimType::Text),
        });
        match time {
            Some(time) => {
                self.with_time(keys.collect(), &self.profile(time, &[]).frequencies, Some(time), Some(measure))
            }
            None => Ok(self.build(keys.collect(), Some(measure))),
        }
    }

    fn eurostat(&self, packed: usize, across: &str) -> Result<Structure> {
        let is_time = |column: usize| self.headings.names[column].to_lowercase().starts_with("time");
        let key = |column: usize| match self.profile(column, &[]).ty() {
            ty @ DimType::Time(_) if is_time(column) => Key { name: ty.name().into(), ty, column: Some(column) },
            _ => self.key(column, DimType::Text),
        };
        let mut keys: Vec<Key> = (0..packed).map(key).collect();
        if across.to_lowercase().starts_with("time") {
            return self.with_time(keys, &self.heading_periods().1, None, None);
        }
        keys.push(Key { name: snake_case(across), ty: DimType::Text, column: None });
        Ok(self.build(keys, None))
    }

    fn heading_periods(&self) -> (Vec<usize>, BTreeSet<Frequency>) {
        let frequency = |(column, name): (usize, &String)| match wide::spelled(name, self.pattern) {
            Spelled::Period(period) => Some((column, period.frequency)),
            Spelled::Either { .. } => Some((column, Frequency::Day)),
            Spelled::Impossible | Spelled::Nothing => None,
        };
        self.headings.names.iter().enumerate().filter_map(frequency).unzip()
    }

    /// Adds a last dimension that is named after its frequency.
    fn with_time(
        &self,
        keys: Vec<Key>,
        frequencies: &BTreeSet<Frequency>,
        column: Option<usize>,
        measure: Option<usize>,
    ) -> Result<Structure> {
        let structure = |frequency: Frequency| {
            let time = Key { name: frequency.name().into(), ty: DimType::Time(frequency), column };
            self.build(keys.iter().cloned().chain([time]).collect(), measure)
        };
        match Vec::from_iter(frequencies)[..] {
            [&frequency] => Ok(structure(frequency)),
            [] => Err(Error::new("the periods are in no known spelling")
                .with_help("give their pattern, as in `with (date = \"M/d/yy\")`")),
            _ => {
                let listed = names::listed(frequencies.iter().map(|frequency| format!("{}s", frequency.name())), "and");
                let error = Error::new(format!("the periods are {listed}, and a cube has one frequency"))
                    .with_help("declare the structure with one of them, and add `with (other_periods = \"skip\")`");
                Err(frequencies
                    .iter()
                    .fold(error, |error, &frequency| error.with_fix(SourceFix::Declare(structure(frequency)))))
            }
        }
    }

    fn build(&self, keys: Vec<Key>, measure: Option<usize>) -> Structure {
        let mut fields: Vec<KeyField> = vec![];
        for key in keys {
            let is_free = |name: &String| name != "value" && fields.iter().all(|field| field.dimension.name != **name);
            let numbered = (2..).map(|number| format!("{}_{number}", key.name));
            let name = [key.name.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
            let column = key.column.map_or(Column::Headings, |column| self.reference(&name, column));
            fields.push(KeyField { dimension: Dimension::new(name, key.ty), column });
        }
        let column = measure.map_or(Column::Implied, |column| self.reference("value", column));
        Structure { keys: fields, measure: MeasureField { name: "value".into(), ty: None, column } }
    }

    /// The shortest way to write a column after a field of this name.
    fn reference(&self, name: &str, column: usize) -> Column {
        let headings = &self.headings.names;
        let finds = |name: &str| {
            !name.is_empty() && !name.contains(['\n', '\r']) && matching_columns(name, headings) == [column]
        };
        match &headings[column] {
            _ if finds(name) => Column::Implied,
            heading if finds(heading) => Column::Named(heading.clone()),
            _ => Column::Position(column + 1),
        }
    }
}

/// `Country Code`, `countryCode` and `COUNTRY-CODE` all give `country_code`.
pub fn snake_case(heading: &str) -> String {
    let mut name = String::new();
    let mut previous = ' ';
    for character in heading.chars() {
        let is_in_word = |character: char| character != '_' && names::is_name_part(character);
        let starts_word = !is_in_word(previous) || previous.is_lowercase() && character.is_uppercase();
        if is_in_word(character) {
            name.extend((starts_word && !name.is_empty()).then_some('_'));
            name.extend(character.to_lowercase());
        }
        previous = character;
    }
    name
}
