//! What a `cube` or `mapping` declaration says about its data, and what a sample of that data shows.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::condition::Comparison;
use crate::diagnostic::Code;
use crate::expr::Aggregate;
use crate::schema::{DimType, Dimension, Dims, Member};
use crate::{Name, Real};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source {
    /// Read as one.
    pub inputs: Vec<Input>,
    /// `None` until it is inferred; always known in a checked program.
    pub structure: Option<Structure>,
    pub filter: Option<RowFilter>,
    /// An aggregate of one operand.
    pub combine: Option<Aggregate>,
    pub options: ReadOptions,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Input {
    /// A path or a glob as written, with parameters filled in, relative to the folder of the file that names it.
    File { folder: PathBuf, path: String },
    /// A wrangle file's records.
    Wrangled(Name),
    /// Rows written in the program, already typed by the declared structure. `Source::filter` does not apply to them.
    Values(Vec<ValuesRow>),
    /// A PostgreSQL table or view: `name` or `schema.name`.
    Database(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ValuesRow {
    pub key: Vec<Member>,
    pub value: Value,
}

/// What a key gives: a cube's number or a mapping's member.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    Number(Real),
    Member(Member),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Structure {
    pub keys: Vec<KeyField>,
    pub measure: MeasureField,
}

impl Structure {
    pub fn dims(&self) -> Dims {
        self.keys.iter().map(|key| key.dimension.clone()).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KeyField {
    pub dimension: Dimension,
    pub column: Column,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MeasureField {
    /// The measure's name in a cube; the mapping's own name in a mapping.
    pub name: Name,
    /// `None` for a cube's numbers; the type of a mapping's values.
    pub ty: Option<DimType>,
    pub column: Column,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Column {
    /// No `= COLUMN` was written: the field's own name, or the format's default.
    Implied,
    Named(String),
    /// From 1.
    Position(usize),
    /// A year column and a month or quarter column, each named or by position.
    YearAndPart(Box<Column>, Box<Column>),
    /// `= columns`.
    Headings,
}

/// The positions of the headings that a column's name finds: those equal to it, or else those equal to it but for case,
/// and for spaces, hyphens and underscores being alike. More than one is an ambiguity.
pub fn matching_columns(name: &str, headings: &[impl AsRef<str>]) -> Vec<usize> {
    let positions = |matches: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..headings.len()).filter(|&position| matches(headings[position].as_ref())).collect()
    };
    let exact = positions(&|heading| heading == name);
    if exact.is_empty() { positions(&|heading| loosely(heading).eq(loosely(name))) } else { exact }
}

/// A column's name in the form in which loose matches are equal.
pub fn loosely(name: &str) -> impl Iterator<Item = char> {
    let is_gap = |character: char| character.is_whitespace() || matches!(character, '-' | '_');
    let words = name.split(is_gap).filter(|word| !word.is_empty());
    words.flat_map(|word| word.chars().flat_map(char::to_lowercase).chain([' ']))
}

/// A `where` clause. `in` is an `Any` of comparisons.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RowFilter {
    Compare { column: String, comparison: Comparison, literal: FilterLiteral },
    Not(Box<RowFilter>),
    All(Vec<RowFilter>),
    Any(Vec<RowFilter>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FilterLiteral {
    /// NFC-normalized. One that `Period::parse` reads is compared as a period with the cells that are periods.
    Text(String),
    Number(Real),
}

/// The `with (…)` clause.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ReadOptions {
    pub format: Option<String>,
    pub delimiter: Option<char>,
    /// `.` or `,`.
    pub decimal: Option<char>,
    pub date: Option<String>,
    pub empty_key: Option<String>,
    pub encoding: Option<String>,
    pub sheet: Option<String>,
    pub header: Option<Header>,
    pub rows: Option<Lines>,
    pub missing: Vec<String>,
    pub skip_other_periods: bool,
    pub scale: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Header {
    /// From 1.
    Line(u64),
    None,
}

/// From 1, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Lines {
    pub first: u64,
    pub last: Option<u64>,
}

/// What a bounded sample of a source's files shows.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inspection {
    /// The files that the paths and globs match.
    pub files: Vec<PathBuf>,
    /// The column names of the first file, for completion.
    pub columns: Vec<String>,
    /// The structure inferred for a source that declares none, with every column as it would be written out.
    pub inferred: Option<Structure>,
    /// For each key of the declared or inferred structure, some of its members, sorted.
    pub members: Vec<Vec<Member>>,
    /// Faults in the declaration or in the shape of a file. A bad cell is left for the run to report.
    pub problems: Vec<SourceProblem>,
    /// What the columns of the first file hold, whatever the declaration says. Only the editor asks for it.
    pub contents: Vec<ColumnSample>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnSample {
    pub heading: String,
    /// The name and the type that it would have as a dimension.
    pub dimension: Dimension,
    pub could_be_measure: bool,
    /// Some of its distinct cells, sorted. None if they are fractions.
    pub cells: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceProblem {
    pub code: Code,
    pub part: SourcePart,
    pub message: String,
    pub help: Option<String>,
    pub fixes: Vec<SourceFix>,
}

/// The part of a declaration that a problem is shown on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourcePart {
    /// By its position in `Source::inputs`.
    Input(usize),
    /// By its position in `Structure::keys`.
    Key(usize),
    Measure,
    /// A column of the `where` clause, as written.
    FilterColumn(String),
    /// An option, by its name.
    Option(&'static str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceFix {
    /// Use this column, or this path, in the problem's part.
    Replace(String),
    /// Write out this structure.
    Declare(Structure),
    /// Add this to the `with` clause, as it would be written: `encoding = "latin1"`.
    AddOption(String),
}
