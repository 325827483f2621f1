//! What the index keeps of one table.

mod keys;
mod levels;

use exl_data::census::{Census, Nesting};
use exl_model::Name;
use exl_model::source::{ReadOptions, matching_columns};
use serde::{Deserialize, Serialize};

pub use self::keys::{Keys, Respellings, UNMATCHED};
use crate::graph::{Graph, LevelId, Lookup};

/// A column's unmatched values are kept, and listed in programs, up to this number.
pub const MOST_LISTED: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Profile {
    pub rows: u64,
    pub headings: Vec<String>,
    pub levels: Vec<LevelColumn>,
    pub measures: Vec<MeasureColumn>,
    /// For each column, when the profile was made.
    pub roles: Vec<Role>,
    /// The columns of numbers that are neither levels nor measures.
    pub numeric: Vec<usize>,
    /// Why columns that seem to be levels or measures cannot be used.
    pub notes: Vec<String>,
    pub options: ReadOptions,
    pub nesting: Option<Nesting>,
    /// Whether its rows are the cells of a wide table.
    is_wide: bool,
}

/// What a column's name and the settings say about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// Its values decide whether it is a level.
    Open,
    Measure,
    Ignored,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LevelColumn {
    pub column: usize,
    pub level: LevelId,
    pub matched_rows: u64,
    /// The first of its values that are not members, sorted. An empty cell is one of them.
    pub unmatched: Vec<Name>,
    /// How many there are, with those that are not listed.
    pub unmatched_count: usize,
    /// Whether a column of time has periods of other frequencies too. They are not among the unmatched.
    pub has_other_periods: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MeasureColumn {
    pub column: usize,
    /// The texts among its numbers.
    pub markers: Vec<String>,
}

pub struct Profiler<'a> {
    pub graph: &'a Graph,
    pub lookup: &'a Lookup,
    pub threshold: f64,
}

impl Profiler<'_> {
    /// Gives the compressed keys too.
    pub fn profile(&self, census: Census, is_wide: bool, role: impl Fn(&str) -> Role) -> (Profile, Vec<u8>) {
        let headings = Vec::from_iter(census.columns.iter().map(|column| column.heading.clone()));
        let mut notes = vec![];
        let (levels, coded): (Vec<_>, Vec<_>) = self.level_columns(&census, is_wide, &mut notes).into_iter().unzip();
        let mut profile = Profile {
            rows: census.rows as u64,
            roles: headings.iter().map(|heading| role(heading)).collect(),
            headings,
            levels,
            measures: vec![],
            numeric: vec![],
            notes,
            options: census.options,
            nesting: census.nesting,
            is_wide,
        };
        // SDMX gives each value's unit as a power of ten.
        if let [column] = matching_columns("UNIT_MULT", &profile.headings)[..]
            && profile.nesting.is_none()
            && profile.roles[column] == Role::Open
            && !profile.is_level(column)
            && census.columns[column].numbers.as_ref().is_ok_and(|numbers| numbers.markers.is_empty())
        {
            profile.options.scale.get_or_insert_with(|| profile.headings[column].clone());
        }
        let lacks_time = profile.periods_column().is_some_and(|periods| !profile.is_level(periods));
        let mut presence = vec![];
        for (column, found) in census.columns.into_iter().enumerate() {
            // A number that belongs to an outer record would be counted once for each element.
            if lacks_time || profile.is_level(column) || profile.is_inherited(column) {
                continue;
            }
            let numbers = found.numbers.and_then(|numbers| match found.short_line {
                Some(line) => Err(format!("line {line} ends before it")),
                None if numbers.is_decorated && profile.nesting.is_some() => Err("its numbers are not plain".into()),
                None => Ok(numbers),
            });
            match (profile.roles[column], numbers) {
                (Role::Measure, Ok(numbers)) => {
                    profile.measures.push(MeasureColumn { column, markers: numbers.markers });
                    presence.push(numbers.present);
                }
                (Role::Measure, Err(cause)) => {
                    profile.notes.push(format!("\"{}\" is not used: {cause}", found.heading))
                }
                (Role::Open, Ok(numbers)) if numbers.markers.is_empty() || is_wide => profile.numeric.push(column),
                (Role::Open | Role::Ignored, _) => {}
            }
        }
        let keys = if presence.is_empty() { vec![] } else { keys::compressed(coded, &presence) };
        (profile, keys)
    }
}

impl Profile {
    /// In a wide table, the column that stands for its headings. The next one stands for the cells under them.
    pub fn periods_column(&self) -> Option<usize> {
        self.is_wide.then(|| self.headings.len() - 2)
    }

    fn is_level(&self, column: usize) -> bool {
        self.levels.iter().any(|level| level.column == column)
    }

    /// Whether a column belongs to something that holds the rows, rather than to each row.
    fn is_inherited(&self, column: usize) -> bool {
        let in_json = self.nesting.as_ref().is_some_and(|nesting| nesting.leaves[column].depth < nesting.arrays.len());
        in_json || self.periods_column().is_some_and(|periods| column < periods)
    }
}
