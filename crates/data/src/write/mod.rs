//! Writing results.

use std::io::{self, Write};
use std::ops::Range;

use exl_model::Name;
use exl_model::schema::Dimension;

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

/// Writes one result. `out` needs no buffer.
pub fn write(_output: &Output<'_>, _format: OutputFormat, _out: &mut (dyn Write + Send)) -> io::Result<()> {
    Err(io::Error::other("writing is not supported yet"))
}

/// Writes an xlsx workbook with a sheet for each result.
pub fn workbook(_outputs: &[Output<'_>], _out: &mut (dyn Write + Send)) -> io::Result<()> {
    Err(io::Error::other("writing is not supported yet"))
}
