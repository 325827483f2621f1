//! Reading a whole source as batches of coded keys and values.

pub mod atlas;
mod cells;
pub mod census;
mod decode;
mod dictionary;
pub(crate) mod doubt;
mod filter;
mod keys;
pub(crate) mod layout;
mod origin;
mod periods;
mod repeated;
mod sample;
mod scan;
mod survey;
mod tally;
pub(crate) mod wide;

use std::path::{Path, PathBuf};

use exl_model::date_pattern::DatePattern;
use exl_model::diagnostic::Code;
use exl_model::period::Period;
use exl_model::schema::{DimType, Member};
use exl_model::source::{Column, Input, ReadOptions, Source, SourceFix, SourcePart, Structure};

pub use self::dictionary::Dictionary;
use self::layout::Layout;
use self::origin::{Context, Origin};
pub(crate) use self::sample::sample_rows;
use self::scan::Unit;
use self::survey::{Answers, Family};
use self::tally::Tally;
use crate::formats::{Expected, Extent, Opened};
use crate::{DataFile, Error, Progress, Result, Table};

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

/// One file, table or list of values.
struct Stream {
    /// Its position in `Source::inputs`.
    input: usize,
    name: String,
    file: Option<DataFile>,
}

pub struct Reader<'a> {
    source: &'a Source,
    structure: &'a Structure,
    provider: &'a dyn Provider,
    extent: Extent,
    expected: Expected,
    pattern: Option<DatePattern>,
    streams: Vec<Stream>,
    files: Vec<PathBuf>,
    dictionaries: Vec<Dictionary>,
    family_answers: Answers<Family>,
}

impl<'a> Reader<'a> {
    /// Finds the files of a source whose structure is known.
    pub fn new(source: &'a Source, provider: &'a dyn Provider) -> Result<Reader<'a>> {
        let mut reader = Reader::without_streams(source, provider, Extent::Whole)?;
        for (position, input) in source.inputs.iter().enumerate() {
            let name = match input {
                Input::File { folder, path } => {
                    reader.add_files(position, source_files(folder, path)?);
                    continue;
                }
                Input::Values(_) => "`values`".into(),
                Input::Wrangled(name) => format!("{name}.wrangle"),
                Input::Database(name) => format!("table {name}"),
            };
            if !matches!(input, Input::Values(_)) {
                reader.files.extend(provider.files(input)?);
            }
            reader.streams.push(Stream { input: position, name, file: None });
        }
        Ok(reader)
    }

    fn without_streams(source: &'a Source, provider: &'a dyn Provider, extent: Extent) -> Result<Reader<'a>> {
        let structure =
            source.structure.as_ref().ok_or_else(|| Error::new("the structure of the source is not known"))?;
        let columns = structure.keys.len() + usize::from(structure.measure.ty.is_some());
        Ok(Reader {
            source,
            structure,
            provider,
            extent,
            expected: expected(source),
            pattern: date_pattern(&source.options)?,
            streams: vec![],
            files: vec![],
            dictionaries: (0..columns).map(|_| Dictionary::default()).collect(),
            family_answers: Answers::default(),
        })
    }

    fn add_files(&mut self, input: usize, files: Vec<DataFile>) {
        self.files.extend(files.iter().filter_map(|file| file.path.clone()));
        self.streams.extend(files.into_iter().map(|file| Stream { input, name: file.name.clone(), file: Some(file) }));
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The bytes that a whole read adds to its [`Progress`], at most.
    pub fn size(&self) -> u64 {
        self.files.iter().filter_map(|path| path.metadata().ok()).map(|metadata| metadata.len()).sum()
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
        progress: &Progress,
        fold: impl Fn(&mut S, &mut Batch) -> Result<T, E> + Sync,
        mut consume: impl FnMut(T) -> Result<(), E> + Send,
    ) -> Result<(), E> {
        let mut total = Tally::default();
        self.scan(
            false,
            progress,
            |state, unit| -> Result<_, E> {
                let tally = Tally::of(&unit);
                let batch = match unit {
                    Unit::Rows(_, decoder) => &mut decoder.batch,
                    Unit::Values(_, batch) => batch,
                };
                Ok((tally, if batch.values.is_empty() { None } else { Some(fold(state, batch)?) }))
            },
            |(tally, result)| {
                total.add(tally)?;
                result.map_or(Ok(()), &mut consume)
            },
        )?;
        Ok(total.finish(self)?)
    }

    fn open(&self, stream: usize, progress: &Progress) -> Result<Opened> {
        let stream = &self.streams[stream];
        match &stream.file {
            Some(file) => Opened::file(file, &self.source.options, &self.expected, self.extent, progress),
            None => self.provider.open(&self.source.inputs[stream.input], progress).map(Opened::table),
        }
    }

    fn origin(&self, stream: usize, opened: &Opened) -> Result<Origin, Vec<Error>> {
        let layout = Layout::new(self.source, self.structure, &opened.headings, self.pattern.as_ref())?;
        Ok(Origin { layout, ..Origin::new(stream, opened, &self.source.options) })
    }

    /// The type of a column of [`Batch::keys`].
    fn column_type(&self, column: usize) -> DimType {
        let key = self.structure.keys.get(column).map(|key| key.dimension.ty);
        key.or(self.structure.measure.ty).unwrap_or(DimType::Text)
    }

    fn code(&self, column: usize, member: &Member) -> i64 {
        match member {
            Member::Int(number) => *number,
            Member::Period(period) => period.ordinal,
            Member::Text(text) => {
                let mut codes = vec![];
                self.dictionaries[column].encode(&mut [text.clone()], &mut codes);
                codes[0].into()
            }
        }
    }

    /// The member that a number in a column of [`Batch::keys`] stands for.
    pub fn member(&self, column: usize, code: i64) -> Member {
        match self.column_type(column) {
            DimType::Text => Member::Text(self.dictionaries[column].text(code)),
            DimType::Int => Member::Int(code),
            DimType::Time(frequency) => Member::Period(Period::new(frequency, code)),
        }
    }
}

/// The files of a path or a glob. They may be read more than once, which a pipe or a device would not bear.
pub(crate) fn source_files(folder: &Path, path: &str) -> Result<Vec<DataFile>> {
    let files = DataFile::find(folder, path)?;
    match files.iter().find(|file| file.path.as_ref().is_some_and(|path| !path.is_file())) {
        Some(file) => Err(Error::new("this is not a regular file").in_file(&file.name)),
        None => Ok(files),
    }
}

/// What the declaration says about the header.
pub(crate) fn expected(source: &Source) -> Expected {
    let has_key = |is_so: &dyn Fn(&exl_model::source::KeyField) -> bool| {
        source.structure.as_ref().is_none_or(|structure| structure.keys.iter().any(is_so))
    };
    let needs_all = has_key(&|key| key.column == Column::Headings);
    let may_be_wide =
        needs_all || has_key(&|key| key.column == Column::Implied && key.dimension.ty.frequency().is_some());
    let needs_periods = source.structure.is_some()
        && has_key(&|key| key.column == Column::Headings && key.dimension.ty.frequency().is_some());
    Expected { names: layout::wanted_names(source), may_be_wide, needs_periods, needs_all, wants_local_times: true }
}

pub(crate) fn date_pattern(options: &ReadOptions) -> Result<Option<DatePattern>> {
    options.date.as_deref().map(DatePattern::new).transpose().map_err(|fault| {
        let error = Error::new(fault.message).with_code(Code::DatePattern).on(SourcePart::Option("date"));
        fault.meant.into_iter().fold(error, |error, meant| error.with_fix(SourceFix::Replace(meant)))
    })
}
