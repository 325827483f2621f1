//! Many records at once, for tables that call user functions.

use std::sync::Arc;

use bumpalo::Bump;
use exl_data::json::Block;
use exl_data::wrangle::{Column, Content, Piece};
use exl_data::{Error, Result, Rows};
use exl_model::report::abridged;

use super::calls::{Calls, Site};
use super::evaluate::Program;
use super::fault::Fault;
use super::need::Need;
use super::pipeline::Sink;
use super::read::Reader;
use super::value::Value;
use super::write::json_text;
use crate::udf::{Failure, Functions};

const SHOWN_CHARACTERS: usize = 80;

/// A piece that records can borrow from.
pub struct Loaded {
    pub file: Arc<str>,
    content: Decoded,
}

enum Decoded {
    Json(Block),
    /// The rows have only the columns that are needed.
    Rows(Box<Rows>, Arc<[Column]>),
}

impl Loaded {
    pub fn new(Piece { file, content }: Piece, need: &Need) -> Result<Loaded> {
        let content = match content {
            Content::Json(block) => Decoded::Json(block),
            Content::Table(piece) => {
                let (columns, mut kept) = (piece.columns.clone(), Box::<Rows>::default());
                let copied = piece.read(&need.among(&columns).1, |rows| {
                    for row in rows.rows() {
                        rows.cells(row).for_each(|cell| kept.push(cell));
                        kept.end_row(rows.line(row));
                    }
                    Ok(())
                });
                copied.map_err(|error| error.in_file(&file))?;
                Decoded::Rows(kept, columns)
            }
        };
        Ok(Loaded { file, content })
    }
}

struct Source<'a> {
    record: Value<'a>,
    file: &'a str,
    line: u64,
}

pub struct Batch<'a> {
    arena: &'a Bump,
    sources: Vec<Source<'a>>,
    /// Each with the position of its source.
    records: Vec<(Value<'a>, usize)>,
}

impl<'a> Batch<'a> {
    pub fn new(arena: &'a Bump) -> Batch<'a> {
        Batch { arena, sources: Vec::new(), records: Vec::new() }
    }

    pub fn reserve(&mut self, pieces: &[Loaded]) {
        let rows = |piece: &Loaded| if let Decoded::Rows(rows, _) = &piece.content { rows.len() } else { 0 };
        let count = pieces.iter().map(rows).sum();
        self.sources.reserve(count);
        self.records.reserve(count);
    }

    pub fn len(&self) -> usize {
        self.records.len()
    }

    pub fn read(&mut self, Loaded { file, content }: &'a Loaded, need: &'a Need) -> Result<()> {
        let mut reader = Reader::new(self.arena);
        let mut add = |record, line| {
            self.records.push((record, self.sources.len()));
            self.sources.push(Source { record, file, line });
        };
        match content {
            Decoded::Json(block) => {
                let mut records = block.records();
                while records.advance().map_err(|error| error.in_file(file))? {
                    let record = reader.json(&mut records.cursor, need);
                    add(record.map_err(|broken| records.explain(broken).in_file(file))?, records.line());
                }
            }
            Decoded::Rows(rows, columns) => {
                let (used, _) = need.among(columns);
                for row in 0..rows.len() {
                    let record = reader.row((0..used.len()).map(|column| rows.cell(row, column)), &used);
                    add(record.map_err(|error| error.at_line(rows.line(row)).in_file(file))?, rows.line(row));
                }
            }
        }
        Ok(())
    }

    /// Replaces the records from `start` on by their targets.
    pub fn apply(&mut self, start: usize, program: &'a Program, functions: &Functions) -> Result<()> {
        let (records, arena) = (self.records.split_off(start), self.arena);
        let mut calls = Calls::default();
        for site in &program.sites {
            // For each record, the number of arguments up to its last.
            let mut asked = Vec::with_capacity(records.len());
            for (record, _) in &records {
                program.rehearse(*record, site.stage, arena, &calls);
                asked.push(calls.asked_count());
            }
            let arguments = calls.take_asked();
            let results = functions.call(&site.function, &arguments, site.is_in_try, arena).map_err(|failure| {
                let source = failure.argument.map(|at| records[asked.partition_point(|count| *count <= at)].1);
                self.error(program, site, &failure, &arguments, source)
            })?;
            calls.answer(results);
        }
        for (record, source) in records {
            let outcome = program.run(&record, arena, Some(&calls), &mut |target| {
                self.records.push((target, source));
                Ok(())
            });
            let Source { file, line, .. } = self.sources[source];
            outcome.map_err(|fault: Box<Fault>| fault.into_error(line).in_file(file))?;
        }
        Ok(())
    }

    fn error(
        &self,
        program: &Program,
        site: &Site,
        failure: &Failure,
        arguments: &[Value],
        source: Option<usize>,
    ) -> Error {
        let value = failure.argument.map(|at| match (arguments[at], failure.element) {
            (Value::Array(elements), Some(element)) => elements[element],
            (argument, _) => argument,
        });
        let value =
            value.map(|value| format!("on {} ", abridged(&json_text(value), SHOWN_CHARACTERS))).unwrap_or_default();
        let subject = format!("{value}(for {} in {}.wrangle)", program.statement(site.stage), program.table.name);
        let mut error = Error::new(failure.message(&site.function, Some(subject)));
        error.help.clone_from(&failure.help);
        match source.map(|source| &self.sources[source]) {
            Some(source) => error.at_line(source.line).in_file(source.file),
            None => error,
        }
    }

    pub fn finish(self, sink: &mut impl Sink) {
        let mut records = self.records.into_iter().peekable();
        for (position, source) in self.sources.iter().enumerate() {
            while let Some((record, _)) = records.next_if(|(_, source)| *source == position) {
                sink.target(record, &mut || source.line);
            }
            sink.source(source.record);
        }
    }
}
