//! The formats that sources come in.

use exl_model::source::ReadOptions;

use crate::{DataFile, Error, Progress, Result, Table};

/// Opens a file as rows of cells, with its dialect and header settled and its empty rows left out. A file of no known
/// format is read as CSV. `expected` holds names that the header probably has, to tell it from title rows.
pub fn open_table(
    file: &DataFile,
    _options: &ReadOptions,
    _expected: &[&str],
    _progress: &Progress,
) -> Result<Box<dyn Table>> {
    Err(Error::new("reading is not supported yet").in_file(&file.name))
}
