//! The faults that no single row shows: a source without tuples, and mixed multipliers.

use exl_model::names;
use exl_model::source::Input;

use super::layout::SCALE_OPTION;
use super::{Reader, Unit};
use crate::{Error, Result};

#[derive(Default)]
pub struct Tally {
    rows: usize,
    matched: usize,
    tuples: usize,
    /// A `UNIT_MULT`, with its file and place.
    multipliers: Vec<(i64, String, String)>,
}

impl Tally {
    pub fn of(unit: &Unit<'_>) -> Tally {
        match unit {
            Unit::Values(_, batch) => Tally { tuples: batch.values.len(), ..Tally::default() },
            Unit::Rows(context, decoder) => Tally {
                rows: context.grid.len(),
                matched: decoder.matched,
                tuples: decoder.batch.values.len(),
                multipliers: decoder
                    .multipliers
                    .iter()
                    .map(|(power, place)| (*power, context.file().into(), place.clone()))
                    .collect(),
            },
        }
    }

    pub fn add(&mut self, later: Tally) -> Result<()> {
        self.rows += later.rows;
        self.matched += later.matched;
        self.tuples += later.tuples;
        self.multipliers.extend(later.multipliers);
        self.multipliers.dedup_by_key(|(power, ..)| *power);
        let [(first, first_file, first_place), (second, file, place), ..] = &self.multipliers[..] else {
            return Ok(());
        };
        let earlier = if first_file == file { first_place.clone() } else { format!("{first_file}, {first_place}") };
        let error = Error::new(format!(
            "the multiplier is {second}, but it is {first} at {earlier}, so the values are in different units"
        ));
        let error = error.at("column \"UNIT_MULT\"".into()).at(place.clone()).in_file(file);
        Err(error.with_option("to multiply each value by ten to its multiplier", SCALE_OPTION))
    }

    pub fn finish(self, reader: &Reader<'_>) -> Result<()> {
        if self.tuples > 0 {
            return Ok(());
        }
        let (source, rows) = (reader.source, format!("{} {}", self.rows, if self.rows == 1 { "row" } else { "rows" }));
        let has_filter = source.filter.is_some();
        let error = match (self.rows, self.matched) {
            (0, _) if source.options.rows.is_some() => Error::new("the lines that `rows` names are empty"),
            (0, _) if reader.streams.iter().any(|stream| stream.file.is_some()) => {
                Error::new("the file is empty: it has no rows of data")
            }
            (0, _) => Error::new("the source is empty"),
            (_, 0) => Error::new(format!("the `where` matches none of the {rows}")).with_help(reader.filtered_cells()),
            _ if has_filter => Error::new(format!("the `where` leaves no value in the {rows}")),
            _ if source.options.skip_other_periods => {
                Error::new(format!("there is no value of the declared frequency in the {rows}"))
            }
            _ => Error::new(format!("every value is missing or empty in the {rows}")),
        };
        let name = |(position, input): (usize, &Input)| match input {
            Input::File { path, .. } => Some(path.clone()),
            _ => reader.streams.iter().find(|stream| stream.input == position).map(|stream| stream.name.clone()),
        };
        Err(error.in_file(&names::listed(source.inputs.iter().enumerate().filter_map(name), "and")))
    }
}
