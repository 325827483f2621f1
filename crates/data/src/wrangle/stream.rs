//! A source's files as one stream of pieces, which any thread can turn into records.

use std::io::{self, Read};
use std::sync::Arc;

use exl_model::Name;
use exl_model::diagnostic::Code;
use exl_model::source::SourcePart;
use exl_model::wrangle::{Extent, FileSource, SourceFormat};
use rustc_hash::FxHashSet;

use super::TablePiece;
use super::columns::{Column, Readings};
use crate::formats::{Opened, Scratch};
use crate::json::{Block, Frames};
use crate::{DataFile, Error, Format, Progress, Result};

/// How far into a file a bounded sample looks for its first records.
const SEARCHED_BYTES: u64 = 32 << 20;

pub struct Piece {
    pub file: Arc<str>,
    pub content: Content,
}

pub enum Content {
    Json(Block),
    Table(TablePiece),
}

/// The fields of a record that will be looked at. A table's other columns may come empty, or as text.
pub enum Wanted {
    All,
    Named(FxHashSet<Name>),
}

impl Wanted {
    pub(super) fn has(&self, name: &str) -> bool {
        match self {
            Wanted::All => true,
            Wanted::Named(names) => names.contains(name),
        }
    }
}

pub struct Stream {
    source: FileSource,
    files: Vec<DataFile>,
    opened: usize,
    current: Option<(Arc<str>, Open)>,
    /// `None` for a look at the data, which takes rows of any length.
    wanted: Option<Wanted>,
    readings: Option<Readings>,
    extent: Extent,
    progress: Progress,
    /// How many bytes of the current file's text have been read.
    decoded: Progress,
    /// Of the first file, once its first piece has been read.
    format: Option<SourceFormat>,
    /// Whether some file had more than one document to search for `at`.
    has_many_documents: bool,
}

enum Open {
    Json(Frames),
    Table(Box<Opened>, Arc<[Column]>, SourceFormat),
}

/// The files that a source's paths and globs match.
pub fn files(source: &FileSource) -> Result<Vec<DataFile>> {
    let mut files = Vec::new();
    for (index, path) in source.paths.iter().enumerate() {
        files.extend(DataFile::find(&source.folder, path).map_err(|error| error.on(SourcePart::Input(index)))?);
    }
    Ok(files)
}

impl DataFile {
    /// Whether it is standard input or a pipe, which can be read only once.
    pub fn is_pipe(&self) -> bool {
        self.path.as_ref().is_none_or(|path| !path.is_file())
    }
}

impl Stream {
    /// Reads `files` in the way that the source says. Its own paths are not used.
    pub fn new(source: &FileSource, files: Vec<DataFile>, extent: Extent, progress: &Progress) -> Stream {
        Stream {
            source: source.clone(),
            files,
            opened: 0,
            current: None,
            wanted: None,
            readings: None,
            extent,
            progress: progress.clone(),
            decoded: Progress::default(),
            format: None,
            has_many_documents: false,
        }
    }

    pub fn wanting(self, wanted: Wanted) -> Stream {
        Stream { wanted: Some(wanted), ..self }
    }

    pub fn next_piece(&mut self) -> Result<Option<Piece>> {
        loop {
            if let Some((file, open)) = &mut self.current {
                let (content, format) = match open {
                    Open::Json(frames) => {
                        let block = frames.next_block().map_err(|error| error.in_file(file))?;
                        self.has_many_documents |= frames.documents > 1;
                        let is_array = self.source.at.is_empty() && block.as_ref().is_some_and(Block::is_in_array);
                        (
                            block.map(Content::Json),
                            if is_array { SourceFormat::JsonArray } else { SourceFormat::JsonDocument },
                        )
                    }
                    Open::Table(table, columns, format) => {
                        let chunk = table.next_chunk(&mut Scratch::default()).map_err(|error| error.in_file(file))?;
                        let piece =
                            |chunk| TablePiece { columns: columns.clone(), chunk, packed: table.headings.packed() };
                        (chunk.map(piece).map(Content::Table), *format)
                    }
                };
                self.format.get_or_insert(format);
                if let Some(content) = content {
                    return Ok(Some(Piece { file: file.clone(), content }));
                }
            }
            let Some(file) = self.files.get(self.opened).cloned() else { return Ok(None) };
            self.opened += 1;
            self.current = Some((file.name.as_str().into(), self.open(&file)?));
        }
    }

    /// The format of what has been read, which held this many records.
    pub(super) fn format(&self, records: u64) -> SourceFormat {
        let is_many = self.has_many_documents || (self.source.at.is_empty() && records > self.opened as u64);
        match self.format {
            Some(SourceFormat::JsonDocument) if is_many => SourceFormat::JsonLines,
            format => format.unwrap_or_default(),
        }
    }

    /// Whether a bounded stream gave up on its file, so that its last error is no fault of the data.
    pub(super) fn is_cut_short(&self) -> bool {
        self.decoded.bytes() >= SEARCHED_BYTES
    }

    fn open(&mut self, file: &DataFile) -> Result<Open> {
        let FileSource { at, options, .. } = &self.source;
        let format = match file.format(options)?.unwrap_or(Format::Json) {
            Format::Json => {
                let mut text = file.open_text(options, &self.progress)?;
                if self.extent == Extent::Bounded {
                    self.decoded = Progress::default();
                    text = Box::new(Limited { text, decoded: self.decoded.clone() });
                }
                let frames = Frames::new(text, at);
                return Ok(Open::Json(if file.is_pipe() { frames.eager() } else { frames }));
            }
            Format::Delimited => SourceFormat::Delimited,
            Format::Spreadsheet => SourceFormat::Spreadsheet,
            Format::Parquet => SourceFormat::Parquet,
        };
        if !at.is_empty() {
            let error = Error::new("`at` is for JSON, and this file is a table").in_file(&file.name);
            return Err(error.with_code(Code::BadArgument).on(SourcePart::Option("at")));
        }
        if format == SourceFormat::Delimited && self.readings.is_none() {
            self.readings = Some(Readings::survey(
                &self.files,
                options,
                self.extent,
                self.wanted.as_ref().unwrap_or(&Wanted::All),
            )?);
        }
        let mut table = Opened::undeclared(file, options, &[], &self.progress)?;
        let readings = self.readings.as_ref().filter(|_| format == SourceFormat::Delimited);
        let columns =
            Column::all(&table.headings.names, readings, options).map_err(|error| error.in_file(&file.name))?;
        if let Some(wanted) = &self.wanted {
            // A trailing separator makes a column without a heading, which no row needs to reach.
            let is_spare =
                |column: &Column| format == SourceFormat::Delimited && table.headings.names[column.position].is_empty();
            let is_used = |column: &&Column| match wanted {
                Wanted::All => !is_spare(column),
                Wanted::Named(names) => names.contains(&column.name),
            };
            table.select(&Vec::from_iter(columns.iter().filter(is_used).map(|column| column.position)));
        }
        Ok(Open::Table(Box::new(table), columns, format))
    }
}

struct Limited {
    text: Box<dyn Read + Send>,
    decoded: Progress,
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.bytes() >= SEARCHED_BYTES {
            return Err(io::Error::other("the sample ends here"));
        }
        self.text.read(buffer).inspect(|count| self.decoded.advance(*count as u64))
    }
}
