//! Results as CSV, SDMX-CSV and JSON Lines. Each member is spelled once, and blocks of rows are put together in
//! parallel.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Mutex;

use exl_model::schema::DimType;

use super::{Output, write_cell, write_number};
use crate::formats::OWN_AGENCY;
use crate::json;
use crate::parallel::{self, lock};

const BLOCK_ROWS: usize = 16_384;

/// Short pieces are copied as this many bytes, which is quicker than copying their exact length.
const STRIDE: usize = 32;

/// What a file's lines are made of.
pub struct Template<'a> {
    output: &'a Output<'a>,
    header: Vec<u8>,
    /// The dimensions in the order of their columns, each with the text before its cell.
    keys: Vec<(usize, Vec<u8>)>,
    /// The text before each measure's cell.
    measures: Vec<Vec<u8>>,
    write_text: fn(&str, &mut Vec<u8>),
    absent: &'static [u8],
    line_end: &'static [u8],
}

impl<'a> Template<'a> {
    pub fn csv(output: &'a Output<'a>) -> Template<'a> {
        let names = output.dimensions.iter().map(|dimension| &*dimension.name);
        let headings = names.chain(output.measures.iter().map(|(heading, _)| *heading));
        Template::delimited(output, headings.collect(), (0..output.dimensions.len()).collect(), vec![])
    }

    /// Version 1: the dataflow, the dimensions with the last time dimension at the end, and the value.
    pub fn sdmx_csv(output: &'a Output<'a>) -> Template<'a> {
        let time = output.dimensions.iter().rposition(|dimension| dimension.ty.frequency().is_some());
        let order: Vec<usize> = (0..output.dimensions.len()).filter(|&key| Some(key) != time).chain(time).collect();
        let names =
            order.iter().map(|&key| if Some(key) == time { "TIME_PERIOD" } else { &output.dimensions[key].name });
        let others = output.measures.iter().skip(1).map(|(heading, _)| *heading);
        let headings = ["DATAFLOW"].into_iter().chain(names).chain(["OBS_VALUE"]).chain(others).collect();
        let mut dataflow = vec![];
        write_cell(&format!("{OWN_AGENCY}{}(1.0)", output.name), &mut dataflow);
        dataflow.push(b',');
        Template::delimited(output, headings, order, dataflow)
    }

    fn delimited(output: &'a Output<'a>, headings: Vec<&str>, order: Vec<usize>, line_start: Vec<u8>) -> Template<'a> {
        let mut header = vec![];
        for (position, heading) in headings.iter().enumerate() {
            write_cell(heading, &mut header);
            header.push(if position + 1 < headings.len() { b',' } else { b'\n' });
        }
        let mut before = [line_start].into_iter().chain(std::iter::repeat(vec![b',']));
        let keys = order.into_iter().zip(before.by_ref()).collect();
        let measures = before.take(output.measures.len()).collect();
        Template { output, header, keys, measures, write_text: write_cell, absent: b"", line_end: b"\n" }
    }

    pub fn jsonl(output: &'a Output<'a>) -> Template<'a> {
        let names = output.dimensions.iter().map(|dimension| &*dimension.name);
        let mut before =
            names.chain(output.measures.iter().map(|(heading, _)| *heading)).enumerate().map(|(position, name)| {
                let mut text = vec![if position == 0 { b'{' } else { b',' }];
                json::write_text(name, &mut text);
                text.push(b':');
                text
            });
        let keys = (0..output.dimensions.len()).zip(before.by_ref()).collect();
        let measures = before.collect();
        Template {
            output,
            header: vec![],
            keys,
            measures,
            write_text: json::write_text,
            absent: b"null",
            line_end: b"}\n",
        }
    }

    pub fn write(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        out.write_all(&self.header)?;
        let mut blocks = self.output.blocks(BLOCK_ROWS);
        let spare_buffers: Mutex<Vec<Vec<u8>>> = Mutex::default();
        parallel::ordered(
            |_| Ok(blocks.next()),
            |columns: &mut Vec<Spellings>, rows| {
                let buffer = lock(&spare_buffers).pop().unwrap_or_default();
                Ok(self.block(rows, columns, buffer))
            },
            |mut buffer| {
                out.write_all(&buffer)?;
                buffer.clear();
                lock(&spare_buffers).push(buffer);
                Ok(())
            },
        )
    }

    fn block(&self, rows: Range<usize>, columns: &mut Vec<Spellings>, mut text: Vec<u8>) -> Vec<u8> {
        columns.resize_with(self.keys.len(), Spellings::default);
        for (column, (dimension, before)) in columns.iter_mut().zip(&self.keys) {
            self.output.fill(*dimension, rows.clone(), &mut column.members);
            column.spell(|member, text| {
                text.extend_from_slice(before);
                match self.output.dimensions[*dimension].ty {
                    DimType::Int => text.extend_from_slice(itoa::Buffer::new().format(member).as_bytes()),
                    DimType::Text | DimType::Time(_) => {
                        (self.write_text)(&self.output.spelling(*dimension, member), text)
                    }
                }
            });
        }
        for (position, row) in rows.enumerate() {
            for column in columns.iter() {
                let Piece { start, length } = column.pieces[position];
                append(&column.text[start as usize..], length as usize, &mut text);
            }
            for (before, (_, values)) in self.measures.iter().zip(&self.output.measures) {
                before.iter().for_each(|&byte| text.push(byte));
                if values[row].is_nan() {
                    text.extend_from_slice(self.absent)
                } else {
                    write_number(values[row], &mut text)
                }
            }
            self.line_end.iter().for_each(|&byte| text.push(byte));
        }
        text
    }
}

#[inline(always)]
fn append(source: &[u8], length: usize, text: &mut Vec<u8>) {
    match source.first_chunk::<STRIDE>() {
        Some(stride) if length <= STRIDE => {
            let end = text.len() + length;
            text.extend_from_slice(stride);
            text.truncate(end);
        }
        _ => text.extend_from_slice(&source[..length]),
    }
}

#[derive(Clone, Copy, Default)]
struct Piece {
    start: u32,
    length: u32,
}

/// One thread's spellings of one dimension's members.
#[derive(Default)]
struct Spellings {
    members: Vec<i64>,
    /// For each of `members`, where it is in `text`.
    pieces: Vec<Piece>,
    text: Vec<u8>,
    /// The members spelled lately, each in the slot that its low bits give.
    known: Vec<Option<(i64, Piece)>>,
}

impl Spellings {
    const MOST_BYTES: usize = 4 << 20;

    fn spell(&mut self, write: impl Fn(i64, &mut Vec<u8>)) {
        if self.known.is_empty() || self.text.len() > Spellings::MOST_BYTES {
            self.known = vec![None; (4 * self.members.len()).next_power_of_two()];
            self.text.clear();
        }
        let mask = self.known.len() - 1;
        self.pieces.clear();
        self.pieces.extend(self.members.iter().map(|&member| match &mut self.known[member as usize & mask] {
            Some((known, piece)) if *known == member => *piece,
            slot => {
                let start = self.text.len();
                write(member, &mut self.text);
                slot.insert((member, Piece { start: start as u32, length: (self.text.len() - start) as u32 })).1
            }
        }));
        self.text.extend([0; STRIDE]);
    }
}
