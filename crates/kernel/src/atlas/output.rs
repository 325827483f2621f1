//! Where the results of top-level queries go.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, Seek, Write};
use std::ops::Range;

use exl_data::atlas::Values;
use exl_data::write::{write_cell, write_number};
use exl_model::atlas::{Column, Type};
use exl_model::report::{Cell, Preview, PreviewColumn};
use rayon::prelude::*;
use tempfile::SpooledTempFile;

use super::fault::{Outcome, Stop};
use super::value::Value;

/// Results are numbered by their statements. They start and end in order, but rows of a later one may come early.
pub trait Output {
    fn start(&mut self, result: usize, columns: &[Column]);
    fn row(&mut self, result: usize, columns: &[Column], row: &[Value]) -> Outcome;
    fn rows(&mut self, result: usize, columns: &[Column], values: &[&Values], count: usize) -> Outcome;
    fn end(&mut self) -> Outcome;
    fn flush(&mut self) -> Outcome;
}

const BUFFER: usize = 64 << 10;
const BLOCK_ROWS: usize = 2048;

pub struct Csv<'w> {
    out: &'w mut dyn Write,
    current: Option<usize>,
    /// Held back, so that a source that cannot be read leaves no output.
    header: Vec<u8>,
    text: Vec<u8>,
    /// For the rows of a batch, which several threads write.
    blocks: Vec<Vec<u8>>,
    early: BTreeMap<usize, Spool>,
}

type Spool = BufWriter<SpooledTempFile>;

impl<'w> Csv<'w> {
    pub fn new(out: &'w mut dyn Write) -> Csv<'w> {
        Csv { out, current: None, header: vec![], text: vec![], blocks: vec![], early: BTreeMap::new() }
    }

    /// After a fault, writes the rows that came before it.
    pub fn abandon(&mut self) {
        if !self.text.is_empty() {
            _ = self.flush();
        }
    }
}

/// `cell` writes the cell at a position.
#[inline(always)]
fn write_line(width: usize, text: &mut Vec<u8>, cell: impl Fn(usize, &mut Vec<u8>)) {
    let start = text.len();
    for position in 0..width {
        cell(position, text);
        text.push(b',');
    }
    text.pop();
    // An empty line would be taken for the end of the result.
    if text.len() == start {
        write_cell("", text);
    }
    text.push(b'\n');
}

fn write_row(columns: &[Column], row: &[Value], text: &mut Vec<u8>) {
    write_line(row.len(), text, |position, text| match &row[position] {
        Value::Text(cell) => write_cell(cell, text),
        value => value.write(columns[position].ty, text),
    });
}

fn write_rows(columns: &[Column], values: &[&Values], rows: Range<usize>, text: &mut Vec<u8>) {
    for row in rows {
        write_line(values.len(), text, |position, text| match values[position] {
            Values::Text(texts) => texts.at(row).into_iter().for_each(|cell| write_cell(cell, text)),
            Values::Real(reals) if reals[row].is_finite() => write_number(reals[row], text),
            numbers => Value::at(numbers, row).write(columns[position].ty, text),
        });
    }
}

fn spool(early: &mut BTreeMap<usize, Spool>, result: usize) -> &mut Spool {
    early.entry(result).or_insert_with(|| BufWriter::new(SpooledTempFile::new(16 * BUFFER)))
}

impl Output for Csv<'_> {
    fn start(&mut self, result: usize, columns: &[Column]) {
        self.header.extend(self.current.replace(result).map(|_| b'\n'));
        let names: Vec<Value> = columns.iter().map(|column| Value::Text(column.name.clone())).collect();
        write_row(columns, &names, &mut self.header);
    }

    fn row(&mut self, result: usize, columns: &[Column], row: &[Value]) -> Outcome {
        let start = self.text.len();
        write_row(columns, row, &mut self.text);
        if self.current != Some(result) {
            spool(&mut self.early, result).write_all(self.text.drain(start..).as_slice())?;
        }
        if self.text.len() < BUFFER { Ok(()) } else { self.flush() }
    }

    fn rows(&mut self, result: usize, columns: &[Column], values: &[&Values], count: usize) -> Outcome {
        self.blocks.resize_with(self.blocks.len().max(count.div_ceil(BLOCK_ROWS)), Vec::new);
        let write_block = |(block, text): (usize, &mut Vec<u8>)| {
            // Neighbours in the list would share a line of the cache.
            let mut own = std::mem::take(text);
            write_rows(columns, values, block * BLOCK_ROWS..count.min((block + 1) * BLOCK_ROWS), &mut own);
            *text = own;
        };
        self.blocks[..count.div_ceil(BLOCK_ROWS)].par_iter_mut().enumerate().for_each(write_block);
        if self.current == Some(result) {
            self.flush()?;
        }
        let out: &mut dyn Write = if self.current == Some(result) { self.out } else { spool(&mut self.early, result) };
        Ok(self.blocks.iter_mut().try_for_each(|text| out.write_all(text.drain(..).as_slice()))?)
    }

    fn end(&mut self) -> Outcome {
        self.flush()?;
        if let Some(spool) = self.current.and_then(|result| self.early.remove(&result)) {
            let mut spool = spool.into_inner().map_err(io::Error::from)?;
            spool.rewind()?;
            io::copy(&mut spool, self.out)?;
        }
        self.flush()
    }

    fn flush(&mut self) -> Outcome {
        self.out.write_all(self.header.drain(..).as_slice())?;
        self.out.write_all(self.text.drain(..).as_slice())?;
        Ok(self.out.flush()?)
    }
}

/// Keeps the first rows of one result, and ignores the others.
#[derive(Default)]
pub struct FirstRows {
    pub result: Option<usize>,
    pub limit: usize,
    pub preview: Preview,
}

impl Output for FirstRows {
    fn start(&mut self, result: usize, columns: &[Column]) {
        if self.result == Some(result) {
            let column = |column: &Column| PreviewColumn { name: column.name.to_string(), ty: column.ty.name().into() };
            self.preview.columns = columns.iter().map(column).collect();
        }
    }

    fn row(&mut self, result: usize, columns: &[Column], row: &[Value]) -> Outcome {
        if self.result != Some(result) {
            return Ok(());
        }
        if self.preview.rows.len() == self.limit {
            self.preview.total = None;
            return Err(Stop::Enough);
        }
        let cell = |(column, value): (&Column, &Value)| match value {
            Value::Null => Cell::Null,
            Value::Int(whole) if column.ty == Type::Int => Cell::Int(*whole),
            Value::Real(real) => Cell::Number(*real),
            _ => Cell::Text(value.text(column.ty).into()),
        };
        self.preview.rows.push(columns.iter().zip(row).map(cell).collect());
        self.preview.total = Some(self.preview.rows.len() as u64);
        Ok(())
    }

    fn rows(&mut self, result: usize, columns: &[Column], values: &[&Values], count: usize) -> Outcome {
        let row = |row: usize| Vec::from_iter(values.iter().map(|column| Value::at(column, row)));
        (0..count).try_for_each(|number| self.row(result, columns, &row(number)))
    }

    fn end(&mut self) -> Outcome {
        Ok(())
    }

    fn flush(&mut self) -> Outcome {
        Ok(())
    }
}
