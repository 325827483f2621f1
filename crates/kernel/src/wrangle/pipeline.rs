//! From pieces of a source to target records, through one table or several that read each other.

use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

use bumpalo::Bump;
use exl_data::wrangle::json::Block;
use exl_data::wrangle::{Column, Content, Piece};
use exl_data::{Error, Result, Rows, parallel};
use exl_model::wrangle::Table;

use super::evaluate::Program;
use super::fault::Outcome;
use super::need::{Need, WHOLE};
use super::read::Reader;
use super::value::Value;
use super::write::write_json;

/// The arena is emptied after about this much input, so that it stays in the fastest caches.
const BATCH_BYTES: usize = 8 << 10;
const BATCH_ROWS: usize = 64;

/// The stack that the deepest value takes, and that each level of an expression takes, with room for a debug build.
const BASE_STACK: usize = 1 << 20;
const LEVEL_STACK: usize = 8 << 10;

pub struct Pipeline {
    /// The first reads the source, and each of the others reads the one before.
    programs: Vec<Program>,
    need: Need,
    stack: usize,
}

/// What takes the records of a piece.
pub(super) trait Sink {
    /// `line` tells where its source record starts.
    fn target(&mut self, record: Value<'_>, line: &mut impl FnMut() -> u64);

    /// Follows the targets of a source record. The record holds only what was read of it.
    fn source(&mut self, _record: Value<'_>) {}
}

impl Sink for Vec<u8> {
    fn target(&mut self, record: Value<'_>, _: &mut impl FnMut() -> u64) {
        write_json(record, self);
        self.push(b'\n');
    }
}

impl Pipeline {
    pub fn new(tables: &[Arc<Table>]) -> Pipeline {
        let programs: Vec<Program> = tables.iter().cloned().map(Program::new).collect();
        let stack = BASE_STACK + LEVEL_STACK * programs.iter().map(|program| program.depth + 1).sum::<usize>();
        let need =
            stacker::maybe_grow(stack, stack, || tables.first().map_or_else(|| WHOLE.clone(), |first| Need::of(first)));
        Pipeline { programs, need, stack }
    }

    /// Reads all of each source record, for a sink that shows it.
    pub(super) fn reading_everything(self) -> Pipeline {
        Pipeline { need: WHOLE.clone(), ..self }
    }

    /// Runs the pieces in parallel, and writes the records in their order. A fault in the data is an `exl_data::Error`
    /// inside the I/O error.
    pub fn write_lines(
        &self,
        mut next: impl FnMut() -> Result<Option<Piece>> + Send,
        out: &mut (impl Write + Send),
    ) -> std::io::Result<()> {
        let spare = Mutex::new(Vec::<Vec<u8>>::new());
        let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
        parallel::ordered(
            |_: &mut Bump| next().map_err(std::io::Error::other),
            |arena, piece| {
                let mut lines = spare().pop().unwrap_or_default();
                self.run(piece, arena, &mut lines).map(|()| lines).map_err(std::io::Error::other)
            },
            |mut lines| {
                out.write_all(&lines)?;
                lines.clear();
                spare().push(lines);
                Ok(())
            },
        )
    }

    pub(super) fn run(&self, Piece { file, content }: Piece, arena: &mut Bump, sink: &mut impl Sink) -> Result<()> {
        let outcome = stacker::maybe_grow(self.stack, self.stack, || match content {
            Content::Json(block) => self.run_json(&block, arena, sink),
            Content::Rows(part, columns) => {
                let mut rows = Rows::default();
                part(&mut rows)?;
                self.run_rows(&rows, &columns, arena, sink)
            }
        });
        outcome.map_err(|error| error.in_file(&file))
    }

    fn run_json(&self, block: &Block, arena: &mut Bump, sink: &mut impl Sink) -> Result<()> {
        let mut records = block.records();
        loop {
            arena.reset();
            let mut reader = Reader::new(arena);
            let end = records.cursor.position() + BATCH_BYTES;
            while records.cursor.position() < end {
                if !records.advance()? {
                    return Ok(());
                }
                let record = reader.json(&mut records.cursor, &self.need).map_err(|broken| records.explain(broken))?;
                let outcome =
                    emit(&self.programs, record, arena, &mut |target| sink.target(target, &mut || records.line()));
                outcome.map_err(|fault| fault.into_error(records.line()))?;
                sink.source(record);
            }
        }
    }

    fn run_rows(&self, rows: &Rows, columns: &[Column], arena: &mut Bump, sink: &mut impl Sink) -> Result<()> {
        let need_of = |column: &Column| match self.need.is_whole {
            true => Some(&WHOLE),
            false => self.need.position(&column.name, 0).map(|position| &self.need.fields[position].1),
        };
        let used: Vec<_> =
            columns.iter().enumerate().filter_map(|(index, column)| Some((index, column, need_of(column)?))).collect();
        for start in (0..rows.len()).step_by(BATCH_ROWS) {
            arena.reset();
            let mut reader = Reader::new(arena);
            for row in start..rows.len().min(start + BATCH_ROWS) {
                let unreadable = |_| Error::new("a nested value cannot be read").at_line(rows.line(row));
                let record = reader.row(rows, row, &used).map_err(unreadable)?;
                let outcome =
                    emit(&self.programs, record, arena, &mut |target| sink.target(target, &mut || rows.line(row)));
                outcome.map_err(|fault| fault.into_error(rows.line(row)))?;
                sink.source(record);
            }
        }
        Ok(())
    }
}

fn emit<'a>(
    programs: &'a [Program],
    record: Value<'a>,
    arena: &'a Bump,
    sink: &mut impl FnMut(Value<'a>),
) -> Outcome<()> {
    let Some((first, later)) = programs.split_first() else {
        sink(record);
        return Ok(());
    };
    first.run(record, arena, &mut |target| emit(later, target, arena, sink))
}
