//! Finds the files of a data lake that can give an indicator, and writes the program that computes it.
//!
//! Only [`index`] reads or writes files. It gives a [`Lake`], of which [`search`] and [`emit`] are pure functions.

pub mod emit;
pub mod formula;
pub mod graph;
pub mod index;
pub mod measures;
pub mod profile;
pub mod search;

use std::path::PathBuf;
use std::sync::Arc;

use graph::{Graph, IndicatorId};
use profile::Profile;

#[derive(Debug)]
pub struct Lake {
    pub folder: PathBuf,
    pub graph: Arc<Graph>,
    /// In the order of their files' names.
    pub sources: Vec<Source>,
}

/// A table that has some indicator.
#[derive(Debug)]
pub struct Source {
    /// Relative to the lake's folder.
    pub file: String,
    pub profile: Profile,
    /// For each of the profile's measures.
    pub indicators: Vec<Option<IndicatorId>>,
    /// The table's [`profile::Keys`], compressed.
    pub keys: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("\"{key}\" in [lake.{table}]: {cause}")]
    Setting { table: &'static str, key: String, cause: String },
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: std::io::Error },
}
