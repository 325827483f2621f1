//! What runs and previews tell the editor.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Name;
use crate::step::Step;

/// The figures of the latest run that reached each statement.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LastRun {
    pub cubes: Vec<CubeReport>,
    pub assertions: Vec<AssertionReport>,
    /// In the order of their names.
    pub steps: Vec<Step>,
}

impl LastRun {
    /// The project's history, which holds them.
    pub fn path(project_root: &Path) -> PathBuf {
        project_root.join(".exl").join("history.sqlite")
    }

    pub fn step(&self, statement: &str) -> Option<&Step> {
        self.steps.binary_search_by(|step| step.name.as_str().cmp(statement)).ok().map(|position| &self.steps[position])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CubeReport {
    pub name: Name,
    pub rows: u64,
    #[serde(flatten)]
    pub losses: Losses,
}

/// What a statement's operators left out, or computed from less than a whole period.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Losses {
    /// Keys that one operand has and another lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub no_partner: Option<Tally>,
    /// Keys whose value is not a finite real number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undefined: Option<Tally>,
    /// Groups in which a series starts late or ends early.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_short: Option<Tally>,
    /// Groups that `complete` left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<Tally>,
}

/// A number of keys, which is not zero.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub count: u64,
    /// As in `geo = "IT", year = 2020`. Empty for a cube without dimensions.
    pub first: String,
}

impl Losses {
    pub fn is_empty(&self) -> bool {
        self.kinds().next().is_none()
    }

    /// Adds the losses of a later operator.
    pub fn add(&mut self, later: &Losses) {
        Tally::add(&mut self.no_partner, &later.no_partner);
        Tally::add(&mut self.undefined, &later.undefined);
        Tally::add(&mut self.cut_short, &later.cut_short);
        Tally::add(&mut self.incomplete, &later.incomplete);
    }

    /// One short phrase for each kind: `2 keys lost for want of a partner`.
    pub fn phrases(&self) -> Vec<String> {
        self.kinds().map(|(tally, noun, fate)| format!("{} {fate}", counted(tally.count, noun))).collect()
    }

    /// The phrases, each with its first key.
    pub fn sentences(&self) -> Vec<String> {
        let with_key = |(phrase, (tally, ..)): (String, (&Tally, &str, &str))| match tally.count {
            _ if tally.first.is_empty() => phrase,
            1 => format!("{phrase}: {}", tally.first),
            _ => format!("{phrase}, first {}", tally.first),
        };
        self.phrases().into_iter().zip(self.kinds()).map(with_key).collect()
    }

    fn kinds(&self) -> impl Iterator<Item = (&Tally, &'static str, &'static str)> {
        let kinds = [
            (&self.no_partner, "key", "lost for want of a partner"),
            (&self.undefined, "key", "lost to an undefined result"),
            (&self.cut_short, "group", "cut short by the start or end of a series"),
            (&self.incomplete, "group", "left out as incomplete"),
        ];
        kinds.into_iter().filter_map(|(tally, noun, fate)| Some((tally.as_ref()?, noun, fate)))
    }
}

impl Tally {
    pub fn add(total: &mut Option<Tally>, later: &Option<Tally>) {
        match (total, later) {
            (Some(total), Some(later)) => total.count += later.count,
            (total @ None, later) => total.clone_from(later),
            (Some(_), None) => {}
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AssertionReport {
    pub name: Name,
    pub passed: bool,
    /// The number of keys that it was checked at. With none, it has failed.
    pub checked: u64,
    pub offenders: Option<Tally>,
}

/// The first rows of a cube, of a check's offenders or of a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub name: Name,
    pub columns: Vec<PreviewColumn>,
    pub rows: Vec<Vec<Cell>>,
    /// The number of all rows; `None` if reading stopped early.
    pub total: Option<u64>,
    /// A check's verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed: Option<bool>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PreviewColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Cell {
    Null,
    Bool(bool),
    Int(i64),
    Number(f64),
    Text(String),
}

/// A number with its regular noun: `1 row`, `12,500 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// The text, or its first characters and an ellipsis.
pub fn abridged(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}

/// A number with commas between its thousands.
pub fn grouped(count: u64) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// With every digit that tells it from its neighbours, and an exponent if it is very large or small.
pub fn number(value: f64) -> String {
    let is_moderate = value == 0.0 || (1e-5..1e16).contains(&value.abs());
    if is_moderate { value.to_string() } else { format!("{value:e}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_in_thousands() {
        let written = [1, 999, 1000, 123_456, 1_234_567].map(|count| counted(count, "row"));
        assert_eq!(written, ["1 row", "999 rows", "1,000 rows", "123,456 rows", "1,234,567 rows"]);
    }

    #[test]
    fn losses_add_up_and_keep_the_earliest_key() {
        let lost =
            |first: &str| Losses { undefined: Some(Tally { count: 1, first: first.into() }), ..Losses::default() };
        let mut total = Losses::default();
        total.add(&lost("k = 1"));
        assert_eq!(total.sentences(), ["1 key lost to an undefined result: k = 1"]);
        total.add(&lost("k = 2"));
        assert_eq!(total.sentences(), ["2 keys lost to an undefined result, first k = 1"]);
    }
}
