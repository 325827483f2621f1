//! Trying a declaration on the first rows of a file.

use std::collections::BTreeSet;

use exl_model::diagnostic::Code;
use exl_model::names;
use exl_model::schema::Member;
use exl_model::source::{Column, MeasureField, Source, Structure};

use super::decode::Decoder;
use super::filter::Filter;
use super::{Context, NoTables, Reader};
use crate::error::shown;
use crate::formats::{Extent, Opened, Scratch};
use crate::{DataFile, Error, Progress, Result, Rows};

/// How many members of each dimension a sample reports.
const MEMBERS: usize = 1000;

/// How many cells a structure is inferred from, at most.
const CELLS: usize = 200_000;

/// The first rows of a file, without labels and spaces: those that the `where` keeps, or all if it keeps none.
pub(crate) fn sample_rows(source: &Source, file: &DataFile, mut opened: Opened) -> Result<Rows> {
    let mut rows = Rows::default();
    let width = opened.headings.names.len();
    let mut scratch = Scratch::default();
    let Some(chunk) = opened.next_chunk(&mut scratch)?.filter(|_| width > 0) else { return Ok(rows) };

    // Any structure will do to apply the `where`. Its faults are reported once the real structure is known.
    let measure = MeasureField { name: "value".into(), ty: None, column: Column::Position(1) };
    let filtered = Source { structure: Some(Structure { keys: vec![], measure }), ..source.clone() };
    let unfiltered = Source { filter: None, ..filtered.clone() };
    let mut reader = Reader::sampling(&filtered, vec![file.clone()])?;
    let origin = reader.origin(0, &opened).or_else(|_| {
        reader.source = &unfiltered;
        reader.origin(0, &opened).map_err(|mut errors| errors.swap_remove(0))
    })?;
    chunk.visit(origin.headings.packed(), &mut scratch, |grid| {
        let all = Vec::from_iter(0..grid.len() as u32);
        let mut kept = all.clone();
        let context = Context { reader: &reader, origin: &origin, grid, is_first: true, is_last: false };
        let is_filtered =
            origin.layout.row_filter.as_ref().is_some_and(|filter| filter.apply(&context, 0, &mut kept).is_ok());
        for &row in if is_filtered && !kept.is_empty() { &kept } else { &all }.iter().take(CELLS / width + 1) {
            (0..width).for_each(|column| rows.push(origin.bare_key(grid.cell(row as usize, column))));
            rows.end_row(0);
        }
        Ok::<(), Error>(())
    })?;
    Ok(rows)
}

impl<'a> Reader<'a> {
    /// A reader that looks at no more than the first chunk of a file.
    pub(crate) fn sampling(source: &'a Source, files: Vec<DataFile>) -> Result<Reader<'a>> {
        let mut reader = Reader::without_streams(source, &NoTables, Extent::Sample)?;
        reader.add_files(0, files);
        Ok(reader)
    }

    /// Adds the members in the first rows of one file to `members`, or fails with the faults that are not of one cell.
    pub(crate) fn sample(
        &self,
        stream: usize,
        mut opened: Opened,
        members: &mut [BTreeSet<Member>],
    ) -> Result<(), Vec<Error>> {
        let origin = self.origin(stream, &opened).map_err(|mut errors| {
            errors.retain(|error| !(opened.may_have_more_columns && error.code == Code::UnknownColumn));
            errors
        })?;
        opened.select(&origin.layout.used);
        let mut scratch = Scratch::default();
        let Some(chunk) = opened.next_chunk(&mut scratch).map_err(|error| vec![error])? else { return Ok(()) };
        let is_last = opened.is_finished();
        let outcome = chunk.visit(origin.headings.packed(), &mut scratch, |grid| {
            let mut decoder = Decoder::default();
            decoder.decode(&Context { reader: self, origin: &origin, grid, is_first: true, is_last })?;
            for (column, (members, codes)) in members.iter_mut().zip(decoder.batch.keys).enumerate() {
                members
                    .extend(BTreeSet::from_iter(codes).into_iter().take(MEMBERS).map(|code| self.member(column, code)));
            }
            Ok(())
        });
        match outcome {
            Err::<(), Error>(error) if !error.is_about_cell => Err(vec![error]),
            _ => Ok(()),
        }
    }

    /// What the columns of the `where` hold at the start of the source, to help mend one that matches nothing.
    pub(super) fn filtered_cells(&self) -> String {
        const SHOWN: usize = 8;
        let describe = || {
            let mut opened = self.open(0, &Progress::default()).ok()?;
            let origin = self.origin(0, &opened).ok()?;
            let columns = BTreeSet::from_iter(origin.layout.row_filter.iter().flat_map(Filter::columns));
            let (mut scratch, mut found) = (Scratch::default(), vec![]);
            let chunk = opened.next_chunk(&mut scratch).ok()??;
            let visited = chunk.visit(origin.headings.packed(), &mut scratch, |grid| {
                found = Vec::from_iter(columns.iter().map(|&column| {
                    let cells = BTreeSet::from_iter(
                        (0..grid.len()).map(|row| origin.bare_key(grid.cell(row, column)).to_string()),
                    );
                    let more = (cells.len() > SHOWN).then(|| "more".to_string());
                    let cells = names::listed(cells.iter().take(SHOWN).map(|cell| shown(cell)).chain(more), "and");
                    format!("{} has {cells}", origin.column_name(column))
                }));
                Ok::<(), Error>(())
            });
            visited.ok().map(|()| format!("in the first rows, {}", found.join("; ")))
        };
        describe().unwrap_or_else(|| "text is compared exactly, with its case".into())
    }
}
