//! What each column of a file could be declared as, found without a declaration. Cells are read as a [`Reader`] reads
//! them, so a declaration that follows a census runs.
//!
//! [`Reader`]: crate::Reader

mod keys;
mod numbers;
mod pass;
mod wide;

use exl_model::source::ReadOptions;
use exl_model::wrangle::{Extent, FileSource, Type};

pub use self::keys::{Keys, is_missing};
pub use self::numbers::Numbers;
pub use crate::formats::nested::{Leaf, Nesting, Path};
use crate::formats::{self, Expected, Opened};
use crate::wrangle::Survey;
use crate::{DataFile, Error, Format, Progress, Result};

/// How many tables one nested file may give.
const MOST_TABLES: usize = 64;

/// What the caller looks for.
pub trait Interest: Sync {
    /// Whether a text is a key. Periods always are.
    fn is_key(&self, text: &str) -> bool;

    /// False only if `is_key` holds for no number.
    fn has_numeric_keys(&self) -> bool;

    /// A column with more distinct texts than this holds no keys.
    fn most_texts(&self) -> usize;

    /// Whether a column is wanted for its numbers, and so holds no keys.
    fn is_measure(&self, heading: &str, is_nested: bool) -> bool;
}

pub struct Census {
    pub rows: usize,
    pub columns: Vec<Column>,
    /// What a declaration needs to read these rows.
    pub options: ReadOptions,
    /// `None` unless the file is nested JSON.
    pub nesting: Option<Nesting>,
    wide: Option<wide::Wide>,
}

pub struct Column {
    pub heading: String,
    /// `None` if no cell can be a key.
    pub keys: Option<Keys>,
    /// Or why it cannot be read as numbers.
    pub numbers: Result<Numbers, String>,
    /// The line of a row that ends before this column, which no declaration can then use.
    pub short_line: Option<u64>,
}

/// One census for a table, and for nested JSON one for the records and one for each array in them.
pub fn take(file: &DataFile, options: &ReadOptions, interest: &dyn Interest, read: &Progress) -> Result<Vec<Census>> {
    if file.format(options)? != Some(Format::Json) {
        return Ok(vec![of_table(file, options, interest, read)?]);
    }
    let source = FileSource { options: options.clone(), ..FileSource::default() };
    let sample = Survey::of_files(&source, vec![file.clone()], Extent::Whole);
    if let Some(problem) = &sample.problem {
        return Err(Error::new(&problem.message));
    }
    let is_cell = |ty: &Type| ty.is_scalar() || ty.element().or(ty.struct_variant()).is_none() && ty.fields().is_none();
    let is_flat = sample.record.fields().is_some_and(|fields| fields.named.iter().all(|field| is_cell(&field.ty)));
    if is_flat && !sample.record.is_optional {
        return Ok(vec![of_table(file, options, interest, read)?]);
    }
    let nestings = Nesting::all(&sample, MOST_TABLES);
    if nestings.len() > MOST_TABLES {
        return Err(Error::new(format!("it has more than {MOST_TABLES} different arrays")).in_file(&file.name));
    }
    read.advance(file.size());
    let of_nesting = |nesting: Nesting| {
        let open = |_: &Progress| nesting.open(file, options, &Progress::default()).map(Opened::table);
        let census = pass::count(open, options, interest, read).map_err(|error| error.in_file(&file.name))?.0;
        Ok(Census { nesting: Some(nesting), ..census })
    };
    nestings.into_iter().map(of_nesting).collect()
}

fn of_table(file: &DataFile, options: &ReadOptions, interest: &dyn Interest, read: &Progress) -> Result<Census> {
    let expected = Expected { may_be_wide: true, needs_all: true, wants_local_times: true, ..Expected::default() };
    let count = |options: &ReadOptions, read: &Progress| {
        let open = |read: &Progress| Opened::file(file, options, &expected, formats::Extent::Whole, read);
        pass::count(open, options, interest, read).map_err(|error| error.in_file(&file.name))
    };
    match count(options, read)? {
        (_, Some(without_notes)) => Ok(count(&without_notes, &Progress::default())?.0),
        (census, None) => Ok(census),
    }
}
