//! Reading a whole source as batches of coded keys and values.

use std::path::PathBuf;

use exl_model::Name;
use exl_model::schema::Member;
use exl_model::source::{Input, Source};

use crate::{Error, Progress, Result, Table};

/// Supplies the inputs that are neither files nor `values`: wrangle tables and database tables.
pub trait Provider: Sync {
    /// Opens the input from its start. It may be asked again, to settle an ambiguity or to find a repeated key.
    fn open(&self, input: &Input, progress: &Progress) -> Result<Box<dyn Table>>;

    /// The files that the input reads.
    fn files(&self, input: &Input) -> Result<Vec<PathBuf>>;
}

/// The provider for sources made of files and `values` alone.
pub struct NoTables;

impl Provider for NoTables {
    fn open(&self, _: &Input, _: &Progress) -> Result<Box<dyn Table>> {
        Err(Error::new("only files and `values` can be read here"))
    }

    fn files(&self, _: &Input) -> Result<Vec<PathBuf>> {
        Ok(vec![])
    }
}

/// Tuples in the order of their rows, after `where`, without the missing observations. Keys may repeat.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    /// A column for each dimension, in the declared order, and in a mapping one more for its values. It holds the
    /// ints, the periods' ordinals, or the texts' codes in that column's [`Dictionary`].
    pub keys: Vec<Vec<i64>>,
    /// Finite. All 0 in a mapping.
    pub values: Vec<f64>,
}

/// The texts of one column, shared by all its batches. Codes count from 0 without gaps, in no particular order, and
/// every text in it is in some tuple.
#[derive(Debug, Default)]
pub struct Dictionary {}

impl Dictionary {
    /// The texts whose codes are `first` or more. They include those of every batch handed out so far.
    pub fn texts_from(&self, _first: usize) -> Vec<Name> {
        vec![]
    }
}

pub struct Reader<'a> {
    _source: &'a Source,
    files: Vec<PathBuf>,
    dictionaries: Vec<Dictionary>,
}

impl<'a> Reader<'a> {
    /// Finds the files of a source whose structure is known.
    pub fn new(source: &'a Source, _provider: &'a dyn Provider) -> Result<Reader<'a>> {
        Ok(Reader { _source: source, files: vec![], dictionaries: vec![] })
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The bytes that a whole read adds to its [`Progress`].
    pub fn size(&self) -> u64 {
        0
    }

    /// The dictionary of a column of [`Batch::keys`]; empty unless the column is text.
    pub fn dictionary(&self, column: usize) -> &Dictionary {
        &self.dictionaries[column]
    }

    /// Reads every tuple. `fold` runs on the thread that parsed the batch, with a state that each thread keeps, and
    /// may take the batch's vectors. `consume` gets its results in the order of the input. Neither may use rayon.
    /// Batches are never empty, and where they end depends on the data alone. A source with no tuple is an error.
    pub fn read<S: Default, T: Send, E: From<Error> + Send>(
        &self,
        _progress: &Progress,
        _fold: impl Fn(&mut S, &mut Batch) -> Result<T, E> + Sync,
        _consume: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        Err(Error::new("reading is not supported yet").into())
    }

    /// The error for a key that came twice, with both lines. It reads the source again to find them.
    pub fn repeated_key(&self, _key: &[Member]) -> Error {
        Error::new("a key is repeated")
    }
}
