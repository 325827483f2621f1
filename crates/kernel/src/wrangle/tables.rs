//! A project's wrangle tables as streams: of lines, or of rows for cubes.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use bumpalo::Bump;
use exl_data::wrangle::{Stream, Wanted, files};
use exl_data::{Cell, Error, Part, Progress, Provider, Result, Rows};
use exl_model::Name;
use exl_model::source::Input;
use exl_model::wrangle::{Extent, FileSource, Table, TableSource};

use super::evaluate::Program;
use super::need::WHOLE;
use super::pipeline::{Pipeline, Sink, need_of};
use super::value::{Value, find};
use super::whole::{Whole, compares_records};
use super::write::json_text;
use crate::udf::Functions;

/// Tables that include all that each of them reads, with no cycle.
#[derive(Clone)]
pub struct Tables {
    tables: Vec<Arc<Table>>,
    pub(super) functions: Functions,
}

/// One way from files to a table.
pub(super) struct Route<'a> {
    source: &'a FileSource,
    tables: Vec<Arc<Table>>,
    functions: &'a Functions,
}

impl Route<'_> {
    pub(super) fn open(&self, reading: Reading, progress: &Progress) -> Result<(Stream, Pipeline)> {
        let pipeline = Pipeline::new(&self.tables, self.functions.clone());
        let pipeline = if reading == Reading::Everything { pipeline.reading_everything() } else { pipeline };
        Ok((stream(self.source, pipeline.wanted(), reading, progress)?, pipeline))
    }
}

/// How much of each source record is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Needed,
    /// For a sink that shows it.
    Everything,
}

fn stream(source: &FileSource, wanted: Wanted, reading: Reading, progress: &Progress) -> Result<Stream> {
    let stream = Stream::new(source, files(source)?, Extent::Whole, progress);
    Ok(if reading == Reading::Needed { stream.wanting(wanted) } else { stream })
}

impl Tables {
    pub fn new(tables: &[Table], functions: Functions) -> Tables {
        Tables { tables: tables.iter().cloned().map(Arc::new).collect(), functions }
    }

    pub(super) fn table(&self, name: &str) -> Result<&Arc<Table>> {
        self.tables
            .iter()
            .find(|table| table.name == name)
            .ok_or_else(|| Error::new(format!("there is no table `{name}`")))
    }

    pub(super) fn routes(&self, name: &str) -> Result<Vec<Route<'_>>> {
        let table = self.table(name)?;
        let mut routes = Vec::new();
        match &table.source {
            TableSource::Unnamed => {
                return Err(
                    Error::new(format!("{name}.wrangle names no input")).with_help("start it with `from \"PATH\"`")
                );
            }
            TableSource::Files(source, _) => routes.push(Route { source, tables: vec![], functions: &self.functions }),
            TableSource::Tables(upstream) => {
                for name in upstream {
                    routes.extend(self.routes(name)?);
                }
            }
        }
        routes.iter_mut().for_each(|route| route.tables.push(table.clone()));
        Ok(routes)
    }

    /// Whether it, or a table that it reads, compares its records with each other and so cannot be streamed.
    pub(super) fn is_held_whole(&self, name: &str) -> Result<bool> {
        Ok(self.routes(name)?.iter().flat_map(|route| &route.tables).any(|table| compares_records(table)))
    }

    pub(super) fn whole(&self, name: &str, reading: Reading, progress: &Progress) -> Result<Whole> {
        let table = self.table(name)?.clone();
        let need = if reading == Reading::Everything { WHOLE.clone() } else { need_of(&Program::new(table.clone())) };
        if let TableSource::Files(source, _) = &table.source {
            let mut stream = stream(source, need.wanted(), reading, progress)?;
            return Whole::new(table, need, || stream.next_piece(), Vec::new());
        }
        let upstream =
            table.upstream().iter().map(|name| self.whole(name, reading, progress)).collect::<Result<_>>()?;
        Whole::new(table, need, || Ok(None), upstream)
    }

    /// Writes the table as JSON Lines.
    pub fn write_lines(&self, name: &str, out: &mut (impl Write + Send)) -> io::Result<()> {
        if self.is_held_whole(name).map_err(io::Error::other)? {
            let whole = self.whole(name, Reading::Needed, &Progress::default()).map_err(io::Error::other)?;
            return whole.write_lines(&self.functions, out);
        }
        for route in self.routes(name).map_err(io::Error::other)? {
            let (mut stream, pipeline) = route.open(Reading::Needed, &Progress::default()).map_err(io::Error::other)?;
            pipeline.write_lines(|| stream.next_piece(), out)?;
        }
        Ok(())
    }
}

impl Provider for Tables {
    fn open(&self, input: &Input, progress: &Progress) -> Result<Box<dyn exl_data::Table>> {
        let name = table_name(input)?;
        let open = |route: &Route| {
            route.open(Reading::Needed, progress).map(|(stream, pipeline)| (stream, Arc::new(pipeline)))
        };
        let whole = self.is_held_whole(name)?.then(|| (self.clone(), Name::from(name), progress.clone()));
        let routes = if whole.is_some() { Vec::new() } else { self.routes(name)? };
        let streams = routes.iter().map(open).collect::<Result<_>>()?;
        let columns: Arc<[String]> = self.table(name)?.columns.iter().map(ToString::to_string).collect();
        Ok(Box::new(RowStream { streams, whole, selected: (0..columns.len()).collect(), columns }))
    }

    fn files(&self, input: &Input) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for route in self.routes(table_name(input)?)? {
            paths.extend(files(route.source)?.into_iter().filter_map(|file| file.path));
        }
        Ok(paths)
    }
}

fn table_name(input: &Input) -> Result<&str> {
    match input {
        Input::Wrangled(name) => Ok(name),
        _ => Err(Error::new("the embedded engine reads files, `values` and wrangle tables")),
    }
}

struct RowStream {
    streams: VecDeque<(Stream, Arc<Pipeline>)>,
    /// In place of the streams, a table that is held whole and makes one part.
    whole: Option<(Tables, Name, Progress)>,
    columns: Arc<[String]>,
    selected: Arc<[usize]>,
}

impl exl_data::Table for RowStream {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn select(&mut self, columns: &[usize]) {
        self.selected = columns.into();
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        if let Some((tables, name, progress)) = self.whole.take() {
            let (columns, selected) = (self.columns.clone(), self.selected.clone());
            return Ok(Some(Box::new(move |rows: &mut Rows| {
                let whole = tables.whole(&name, Reading::Needed, &progress)?;
                rows.file = Some(whole.only_file().map_or_else(|| format!("a source of {name}.wrangle"), Into::into));
                whole.run(&tables.functions, &mut RowSink { rows, columns: &columns, selected: &selected })
            })));
        }
        while let Some((stream, pipeline)) = self.streams.front_mut() {
            if let Some(piece) = stream.next_piece()? {
                let (file, piece) = (piece.file.to_string(), pipeline.admit(piece));
                let (pipeline, columns, selected) = (pipeline.clone(), self.columns.clone(), self.selected.clone());
                return Ok(Some(Box::new(move |rows: &mut Rows| {
                    rows.file = Some(file);
                    pipeline.run(piece, &mut Bump::new(), &mut RowSink { rows, columns: &columns, selected: &selected })
                })));
            }
            self.streams.pop_front();
        }
        Ok(None)
    }
}

struct RowSink<'a> {
    rows: &'a mut Rows,
    columns: &'a [String],
    selected: &'a [usize],
}

impl Sink for RowSink<'_> {
    fn target(&mut self, record: Value<'_>, line: &mut impl FnMut() -> u64) {
        let fields = if let Value::Struct(fields) = record { fields } else { &[] };
        for &column in self.selected {
            let value = find(fields, &self.columns[column]);
            match value.cell() {
                Some(cell) => self.rows.set(column, cell),
                None => self.rows.set(column, Cell::Nested(&json_text(value))),
            }
        }
        self.rows.end_row(line());
    }
}
