//! The files that a wrangle file reads, and what a sample of them shows.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Step, Type};
use crate::source::{ReadOptions, SourceProblem};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileSource {
    pub folder: PathBuf,
    /// Paths or globs as written, relative to the folder. They are read as one.
    pub paths: Vec<String>,
    /// The way to the array of records in each JSON document. Indexes count from the start.
    pub at: Vec<Step>,
    pub options: ReadOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    /// The first few megabytes, whatever the size of the source.
    Bounded,
    Whole,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sample {
    /// Unknown if there is a problem.
    pub record: Type,
    pub records: u64,
    pub is_complete: bool,
    /// The files that the paths and globs match.
    pub files: Vec<PathBuf>,
    pub format: SourceFormat,
    /// The part `Option("at")` stands for the `at` clause.
    pub problem: Option<SourceProblem>,
}

/// How the first file holds its records, for engines that must be told.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SourceFormat {
    /// Documents one after another, usually one on each line.
    #[default]
    JsonLines,
    /// One array of records.
    JsonArray,
    /// One document in each file.
    JsonDocument,
    Delimited,
    Spreadsheet,
    Parquet,
}
