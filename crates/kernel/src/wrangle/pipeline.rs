//! From pieces of a source to target records, through one table or several that read each other.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use bumpalo::Bump;
use exl_data::json::Block;
use exl_data::wrangle::{Content, Piece, TablePiece, Wanted};
use exl_data::{Result, parallel};
use exl_model::wrangle::Table;

use super::batch::{Batch, Loaded};
use super::evaluate::Program;
use super::fault::Outcome;
use super::need::{Need, WHOLE};
use super::read::Reader;
use super::value::Value;
use super::whole::{Whole, compares_records};
use super::write::write_json;
use crate::udf::Functions;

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
    functions: Functions,
    /// The number of pieces so far, and the position of the first that has failed.
    admitted: AtomicUsize,
    failed_at: Arc<AtomicUsize>,
}

/// A piece with its position in the source.
pub(super) struct Admitted(usize, Piece);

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
    pub fn new(tables: &[Arc<Table>], functions: Functions) -> Pipeline {
        let programs: Vec<Program> = tables.iter().cloned().map(Program::new).collect();
        let stack = stack_for(&programs);
        let need = programs.first().map_or_else(|| WHOLE.clone(), need_of);
        Pipeline {
            programs,
            need,
            stack,
            functions,
            admitted: AtomicUsize::new(0),
            failed_at: Arc::new(usize::MAX.into()),
        }
    }

    pub(super) fn reading_everything(self) -> Pipeline {
        Pipeline { need: WHOLE.clone(), ..self }
    }

    pub fn wanted(&self) -> Wanted {
        self.need.wanted()
    }

    /// Runs the pieces in parallel, and writes the records in their order. A fault in the data is an `exl_data::Error`
    /// inside the I/O error.
    pub fn write_lines(
        &self,
        mut next: impl FnMut() -> Result<Option<Piece>> + Send,
        out: &mut (impl Write + Send),
    ) -> std::io::Result<()> {
        if let [program] = &self.programs[..]
            && compares_records(&program.table)
        {
            let whole = Whole::new(program.table.clone(), self.need.clone(), next, Vec::new())
                .map_err(std::io::Error::other)?;
            return whole.write_lines(&self.functions, out);
        }
        let spare = Mutex::new(Vec::<Vec<u8>>::new());
        let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
        parallel::ordered(
            |_: &mut Bump| Ok(next().map_err(std::io::Error::other)?.map(|piece| self.admit(piece))),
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

    /// Pieces are admitted in order, and may then run in any.
    pub(super) fn admit(&self, piece: Piece) -> Admitted {
        Admitted(self.admitted.fetch_add(1, Ordering::Relaxed), piece)
    }

    pub(super) fn run(
        &self,
        Admitted(position, piece): Admitted,
        arena: &mut Bump,
        sink: &mut impl Sink,
    ) -> Result<()> {
        if self.programs.iter().any(|program| !program.sites.is_empty()) {
            let failed_at = self.failed_at.clone();
            let functions = self.functions.until(move || failed_at.load(Ordering::Relaxed) < position);
            let outcome =
                stacker::maybe_grow(self.stack, self.stack, || self.run_batch(piece, &functions, arena, sink));
            return outcome.inspect_err(|_| _ = self.failed_at.fetch_min(position, Ordering::Relaxed));
        }
        let Piece { file, content } = piece;
        let outcome = stacker::maybe_grow(self.stack, self.stack, || match content {
            Content::Json(block) => self.run_json(&block, arena, sink),
            Content::Table(piece) => self.run_table(piece, arena, sink),
        });
        outcome.map_err(|error| error.in_file(&file))
    }

    fn run_batch(&self, piece: Piece, functions: &Functions, arena: &mut Bump, sink: &mut impl Sink) -> Result<()> {
        let piece = Loaded::new(piece, &self.need)?;
        arena.reset();
        let mut batch = Batch::new(arena);
        batch.read(&piece, &self.need)?;
        self.programs.iter().try_for_each(|program| batch.apply(0, program, functions))?;
        batch.finish(sink);
        Ok(())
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
                    emit(&self.programs, &record, arena, &mut |target| sink.target(target, &mut || records.line()));
                outcome.map_err(|fault| fault.into_error(records.line()))?;
                sink.source(record);
            }
        }
    }

    fn run_table(&self, piece: TablePiece, arena: &mut Bump, sink: &mut impl Sink) -> Result<()> {
        let columns = piece.columns.clone();
        let (used, positions) = self.need.among(&columns);
        piece.read(&positions, |rows| {
            for start in rows.rows().step_by(BATCH_ROWS) {
                arena.reset();
                let mut reader = Reader::new(arena);
                for row in start..rows.rows().end.min(start + BATCH_ROWS) {
                    let record = reader.row(rows.cells(row), &used).map_err(|error| error.at_line(rows.line(row)))?;
                    let outcome =
                        emit(&self.programs, &record, arena, &mut |target| sink.target(target, &mut || rows.line(row)));
                    outcome.map_err(|fault| fault.into_error(rows.line(row)))?;
                    sink.source(record);
                }
            }
            Ok(())
        })
    }
}

pub(super) fn need_of(program: &Program) -> Need {
    let stack = stack_for(std::slice::from_ref(program));
    stacker::maybe_grow(stack, stack, || Need::of(&program.table))
}

pub(super) fn stack_for(programs: &[Program]) -> usize {
    BASE_STACK + LEVEL_STACK * programs.iter().map(|program| program.depth + 1).sum::<usize>()
}

fn emit<'a>(
    programs: &'a [Program],
    record: &Value<'a>,
    arena: &'a Bump,
    sink: &mut impl FnMut(Value<'a>),
) -> Outcome<()> {
    let Some((first, later)) = programs.split_first() else {
        sink(*record);
        return Ok(());
    };
    first.run(record, arena, None, &mut |target| emit(later, &target, arena, sink))
}
