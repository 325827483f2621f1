//! From a grid of cells to a batch of tuples, a column at a time.

use exl_model::schema::DimType;

use super::cells::Numbers;
use super::keys::{KeyReader, SKIPPED};
use super::layout::{KeyPlace, Multiplier};
use super::{Batch, Context};
use crate::formats::Fault;
use crate::spelling::number;
use crate::{Cell, Error, Result};

/// One thread's buffers, and what it last decoded.
#[derive(Default)]
pub struct Decoder {
    pub batch: Batch,
    /// The grid's row for each tuple.
    pub rows: Vec<u32>,
    /// In a wide table, the position in `Layout::values` for each tuple.
    pub headings: Vec<u32>,
    /// How many rows the `where` left.
    pub matched: usize,
    /// The first tuple's `UNIT_MULT` and the first that differs from it, each with its place.
    pub multipliers: Vec<(i64, String)>,
    /// The stream that `keys` last read, and how it spells keys.
    stream: Option<(usize, [bool; 2])>,
    keys: Vec<KeyReader>,
}

/// Keeps the items whose marks pass.
pub fn keep<T: Copy, M: Copy>(items: &mut Vec<T>, marks: &[M], passes: impl Fn(M) -> bool) {
    let mut kept = 0;
    for (position, &mark) in marks.iter().enumerate() {
        items[kept] = items[position];
        kept += usize::from(passes(mark));
    }
    items.truncate(kept);
}

impl Decoder {
    pub fn decode(&mut self, context: &Context<'_>) -> Result<()> {
        let columns = context.reader.dictionaries.len();
        let (stream, spelling) = (context.origin.stream, context.origin.key_spelling());
        self.keys.resize_with(columns, KeyReader::default);
        if let Some(earlier) = self.stream.replace((stream, spelling))
            && earlier.0 != stream
        {
            let is_stale = |key: &&mut KeyReader| key.is_bound_to_file || earlier.1 != spelling;
            self.keys.iter_mut().filter(is_stale).for_each(|key| *key = KeyReader::default());
        }
        self.batch.keys.resize(columns, vec![]);
        let Err(mut fault) = self.decode_rows(context, context.grid.len() as u32) else { return Ok(()) };
        // A column that is read later may have a fault in an earlier row.
        while fault.row > 0
            && let Err(earlier) = self.decode_rows(context, fault.row)
            && earlier.row < fault.row
        {
            fault = earlier;
        }
        Err(context.locate(fault))
    }

    fn decode_rows(&mut self, context: &Context<'_>, count: u32) -> Result<(), Fault> {
        let layout = &context.origin.layout;
        self.rows.clear();
        self.rows.extend(0..count);
        self.headings.clear();
        if let Some(filter) = &layout.row_filter {
            filter.apply(context, 0, &mut self.rows)?;
        }
        self.matched = self.rows.len();
        self.drop_unkeyed_rows(context)?;
        if layout.members.is_empty() {
            self.decode_long(context)?
        } else {
            self.decode_wide(context)?
        }
        self.apply_multipliers(context)?;
        refuse_deletions(context, &self.rows)
    }

    /// Drops the rows that are meant to give nothing: periods to skip, and a mapping's rows with an empty key.
    fn drop_unkeyed_rows(&mut self, context: &Context<'_>) -> Result<(), Fault> {
        let (reader, places) = (context.reader, &context.origin.layout.keys);
        let options = &reader.source.options;
        if reader.structure.measure.ty.is_some() && options.empty_key.is_none() {
            for column in places.iter().flat_map(|place| place.columns()) {
                self.rows.retain(|&row| !context.grid.cell(row as usize, column).is_blank());
            }
        }
        for (key, field) in reader.structure.keys.iter().enumerate().filter(|_| options.skip_other_periods) {
            if field.dimension.ty.frequency().is_some() && places[key] != KeyPlace::Headings {
                let is_filled = |row: u32| {
                    context
                        .origin
                        .layout
                        .values
                        .iter()
                        .any(|&column| !context.grid.cell(row as usize, column).is_blank())
                };
                self.rows.retain(|&row| is_filled(row));
                self.read_key(context, key, places[key])?;
                keep(&mut self.rows, &self.batch.keys[key], |ordinal| ordinal != SKIPPED);
            }
        }
        Ok(())
    }

    /// Reads one column of `batch.keys` from `self.rows`.
    fn read_key(&mut self, context: &Context<'_>, key: usize, place: KeyPlace) -> Result<(), Fault> {
        let (ty, dictionary) = (context.reader.column_type(key), &context.reader.dictionaries[key]);
        self.keys[key].read(context, place, ty, dictionary, &self.rows, &mut self.batch.keys[key])
    }

    fn read_keys(&mut self, context: &Context<'_>) -> Result<(), Fault> {
        context.origin.layout.keys.iter().enumerate().try_for_each(|(key, &place)| self.read_key(context, key, place))
    }

    /// Narrows `self.rows` to those with a value in one of the value columns, and reads those values.
    fn read_values(&mut self, context: &Context<'_>, value: usize, numbers: &mut Numbers<'_>) -> Result<(), Fault> {
        let (layout, values) = (&context.origin.layout, &mut self.batch.values);
        let column = layout.values[value];
        if let Some(filter) = &layout.cell_filter {
            filter.apply(context, value, &mut self.rows)?;
        }
        let Some(ty) = context.reader.structure.measure.ty else {
            context.grid.map(
                column,
                &self.rows,
                values,
                #[inline(always)]
                |cell| numbers.read(cell),
            )?;
            if values.iter().fold(false, |found, value| found | value.is_nan()) {
                keep(&mut self.rows, values, |value| !value.is_nan());
                values.retain(|value| !value.is_nan());
            }
            return Ok(());
        };
        let is_absent =
            |text: &str| context.origin.markers.has_text(text) || ty != DimType::Text && number::is_missing(text);
        self.rows.retain(|&row| match context.grid.cell(row as usize, column) {
            Cell::Text(text) => !text.trim().is_empty() && !is_absent(text.trim()),
            other => other != Cell::Empty,
        });
        *values = vec![0.0; self.rows.len()];
        self.read_key(context, layout.keys.len(), KeyPlace::Column(column))?;
        let members = &self.batch.keys[layout.keys.len()];
        match members.iter().position(|&member| member == SKIPPED).filter(|_| ty.frequency().is_some()) {
            None => Ok(()),
            Some(tuple) => {
                let row = self.rows[tuple];
                Err(Fault {
                    row,
                    column,
                    error: Error::cell(context.grid.cell(row as usize, column), &format!("is not a {ty}")),
                })
            }
        }
    }

    fn decode_long(&mut self, context: &Context<'_>) -> Result<(), Fault> {
        self.read_values(context, 0, &mut Numbers::new(context, context.origin.layout.values[0]))?;
        self.read_keys(context)
    }

    /// Reads the value columns one by one, then lists their cells row by row.
    fn decode_wide(&mut self, context: &Context<'_>) -> Result<(), Fault> {
        let layout = &context.origin.layout;
        let (candidates, mapped) = (self.rows.clone(), layout.keys.len());
        refuse_second_header(context, &candidates)?;
        let mut numbers = Numbers::new(context, layout.values[0]);
        let mut tuples_in_row = vec![0; context.grid.len()];
        let (mut found, mut members) = (vec![], vec![]);
        for value in 0..layout.values.len() {
            self.rows.clone_from(&candidates);
            self.read_values(context, value, &mut numbers)?;
            self.rows.iter().for_each(|&row| tuples_in_row[row as usize] += 1);
            found.extend(self.rows.iter().zip(&self.batch.values).map(|(&row, &number)| (row, value as u32, number)));
            members.extend(self.batch.keys.get(mapped).into_iter().flatten());
        }

        self.rows = candidates;
        self.rows.retain(|&row| tuples_in_row[row as usize] > 0);
        self.read_keys(context)?;
        let repeats = || self.rows.iter().map(|&row| tuples_in_row[row as usize]);
        for (column, _) in
            self.batch.keys.iter_mut().zip(&layout.keys).filter(|(_, place)| **place != KeyPlace::Headings)
        {
            *column = repeated(column, repeats(), found.len());
        }
        self.rows = repeated(&self.rows, repeats(), found.len());

        let mut next_in_row: Vec<usize> =
            tuples_in_row.iter().scan(0, |total, count| Some(std::mem::replace(total, *total + count))).collect();
        self.batch.values.resize(found.len(), 0.0);
        self.headings.resize(found.len(), 0);
        self.batch.keys.get_mut(mapped).into_iter().for_each(|column| column.resize(found.len(), 0));
        for (position, &(row, value, number)) in found.iter().enumerate() {
            let tuple = next_in_row[row as usize];
            next_in_row[row as usize] += 1;
            (self.headings[tuple], self.batch.values[tuple]) = (value, number);
            if let Some(&member) = members.get(position) {
                self.batch.keys[mapped][tuple] = member;
            }
        }
        self.code_headings(context);
        Ok(())
    }

    fn code_headings(&mut self, context: &Context<'_>) {
        let layout = &context.origin.layout;
        let Some(key) = layout.keys.iter().position(|place| *place == KeyPlace::Headings) else { return };
        let mut codes: Vec<Option<i64>> = vec![None; layout.members.len()];
        let code = |heading: usize| context.reader.code(key, &layout.members[heading]);
        self.batch.keys[key].clear();
        self.batch.keys[key].extend(
            self.headings.iter().map(|&heading| *codes[heading as usize].get_or_insert_with(|| code(heading as usize))),
        );
    }

    fn apply_multipliers(&mut self, context: &Context<'_>) -> Result<(), Fault> {
        self.multipliers.clear();
        let Some(multiplier @ (Multiplier::Applied(column) | Multiplier::Watched(column))) =
            context.origin.layout.multiplier
        else {
            return Ok(());
        };
        let (mut numbers, mut powers) = (Numbers::new(context, column), vec![]);
        context.grid.map(column, &self.rows, &mut powers, |cell| match numbers.read_int(cell) {
            Ok(None) => Ok(0),
            Ok(Some(power @ -300..=300)) => Ok(power),
            _ => Err(Error::cell(cell, "is not a power of ten, such as 6 for millions")),
        })?;
        if let Multiplier::Watched(_) = multiplier {
            let differing = powers.iter().position(|power| *power != powers[0]);
            let shown = [0].into_iter().chain(differing).filter(|&tuple| tuple < powers.len());
            self.multipliers.extend(shown.map(|tuple| (powers[tuple], context.grid.place(self.rows[tuple] as usize))));
            return Ok(());
        }
        for ((value, power), &row) in self.batch.values.iter_mut().zip(powers).zip(&self.rows) {
            let factor = 10f64.powi(power.abs() as i32);
            *value = if power < 0 { *value / factor } else { *value * factor };
            if !value.is_finite() {
                return Err(Fault { row, column, error: Error::cell(Cell::Int(power), "makes the value too large") });
            }
        }
        Ok(())
    }
}

fn repeated<T: Copy>(items: &[T], counts: impl Iterator<Item = usize>, total: usize) -> Vec<T> {
    let mut all = Vec::with_capacity(total);
    items.iter().zip(counts).for_each(|(&item, count)| all.extend(std::iter::repeat_n(item, count)));
    all
}

/// Years as headings would pass for values.
fn refuse_second_header(context: &Context<'_>, rows: &[u32]) -> Result<(), Fault> {
    let (layout, names) = (&context.origin.layout, &context.origin.headings.names);
    let repeats = |row: u32, column: usize| match context.grid.cell(row as usize, column) {
        Cell::Text(text) => text.trim() == names[column],
        _ => false,
    };
    let key_columns: Vec<usize> = layout.keys.iter().flat_map(|place| place.columns()).collect();
    let is_header = |&&row: &&u32| {
        !key_columns.is_empty() && key_columns.iter().all(|&column| !names[column].is_empty() && repeats(row, column))
    };
    let Some(&row) = rows.iter().find(is_header) else { return Ok(()) };
    let error = Error::new("the header comes a second time")
        .with_help("read each table by itself, with the options `header` and `rows`");
    Err(Fault { row, column: key_columns[0], error })
}

fn refuse_deletions(context: &Context<'_>, rows: &[u32]) -> Result<(), Fault> {
    let Some(column) = context.origin.layout.action else { return Ok(()) };
    context.grid.map(column, rows, &mut vec![], |cell| match context.origin.bare_key(cell) {
        Cell::Text("D") => Err(Error::cell(cell, "deletes an observation")
            .with_help("to leave such rows out, add `where ACTION <> \"D\"`")),
        _ => Ok(()),
    })
}
