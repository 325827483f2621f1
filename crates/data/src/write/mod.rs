//! Writing results.

mod cells;
mod parquet;
mod text;
mod xlsx;

use std::io::{self, Write};
use std::ops::Range;

use exl_model::Name;
use exl_model::period::Period;
use exl_model::schema::{DimType, Dimension};

pub use self::cells::{write_cell, write_date, write_number, write_timestamp};
pub use self::xlsx::workbook;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OutputFormat {
    #[default]
    Csv,
    Parquet,
    SdmxCsv,
    Jsonl,
    /// All the results go in one workbook: see [`workbook`].
    Xlsx,
}

impl OutputFormat {
    pub const ALL: [OutputFormat; 5] = [Self::Csv, Self::Parquet, Self::SdmxCsv, Self::Jsonl, Self::Xlsx];

    pub fn name(self) -> &'static str {
        match self {
            Self::SdmxCsv => "sdmx-csv",
            _ => self.extension(),
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv | Self::SdmxCsv => "csv",
            Self::Parquet => "parquet",
            Self::Jsonl => "jsonl",
            Self::Xlsx => "xlsx",
        }
    }
}

/// Appends the members of one dimension, by its position, for a range of rows: ints, periods' ordinals, or codes in
/// the dimension's dictionary.
pub type KeyFiller<'a> = dyn Fn(usize, Range<usize>, &mut Vec<i64>) + Sync + 'a;

/// Rows to write, already in order. Keys are asked for a block at a time, from several threads.
pub struct Output<'a> {
    pub name: &'a str,
    pub dimensions: &'a [Dimension],
    /// One for each dimension; empty unless it is text.
    pub dictionaries: Vec<&'a [Name]>,
    pub rows: usize,
    pub keys: &'a KeyFiller<'a>,
    /// Headings and numbers. A result has the one column `value`. NaN is written as an empty cell.
    pub measures: Vec<(&'a str, &'a [f64])>,
}

impl Output<'_> {
    /// Replaces `members` with those of one dimension in these rows.
    fn fill(&self, dimension: usize, rows: Range<usize>, members: &mut Vec<i64>) {
        members.clear();
        (self.keys)(dimension, rows, members);
    }

    /// A member as results spell it.
    fn spelling(&self, dimension: usize, member: i64) -> std::borrow::Cow<'_, str> {
        match self.dimensions[dimension].ty {
            DimType::Text => self.dictionaries[dimension][member as usize].as_str().into(),
            DimType::Int => member.to_string().into(),
            DimType::Time(frequency) => Period::new(frequency, member).to_string().into(),
        }
    }

    /// The rows in blocks of this size.
    fn blocks(&self, size: usize) -> impl Iterator<Item = Range<usize>> + Send + use<> {
        let rows = self.rows;
        (0..rows).step_by(size).map(move |start| start..rows.min(start + size))
    }
}

/// Writes one result. `out` needs no buffer.
pub fn write(output: &Output<'_>, format: OutputFormat, out: &mut (dyn Write + Send)) -> io::Result<()> {
    match format {
        OutputFormat::Csv => text::Template::csv(output).write(out),
        OutputFormat::SdmxCsv => text::Template::sdmx_csv(output).write(out),
        OutputFormat::Jsonl => text::Template::jsonl(output).write(out),
        OutputFormat::Parquet => parquet::write(output, out).map_err(|error| match error {
            ::parquet::errors::ParquetError::External(cause) => io::Error::other(cause),
            other => io::Error::other(other),
        }),
        OutputFormat::Xlsx => workbook(std::slice::from_ref(output), out),
    }
}
