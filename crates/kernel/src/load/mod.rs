//! The sink that every source feeds. It codes and sorts the keys, and merges or refuses those that repeat.

mod coding;
mod columns;

use exl_data::{Batch, Progress, Reader};
use exl_model::Name;
use exl_model::schema::{Dimension, Dims};
use exl_model::source::Source;
use rayon::prelude::*;

use self::coding::{Chunk, Coding, RawColumn};
pub use self::columns::Columns;
use crate::cube::members;
use crate::keys::{Axis, Coded, KeySet, Places, collect_coded, time_last};
use crate::operators::aggregate::Groups;
use crate::{Computed, Cube, Error, Result, blocks};

/// A function from members to a member.
pub struct Mapping {
    /// In the declared order.
    pub(crate) keys: KeySet,
    pub(crate) values: Axis,
    /// For each key, its value's code.
    pub(crate) codes: Vec<u32>,
}

pub fn load_cube(source: &Source, reader: &Reader, progress: &Progress) -> Result<Computed> {
    let dims = dims_of(source);
    let mut rows = Rows::read(reader, progress)?;
    let (keys, places) = rows.collect_keys(&dims, &time_last(&dims), &texts_of(reader))?;
    if let Some(function) = &source.combine {
        let outcomes = Groups { places: &places, count: keys.len() }.reduce(function, &rows.values_at(&Places::Same));
        return Ok(Computed::from_outcomes(&dims, keys, outcomes));
    }
    refuse_repeats(reader, &dims, &keys, &places)?;
    let len = keys.len();
    Ok(Cube::with_len(dims, keys, rows.values_at(&places), len).into())
}

pub fn load_mapping(source: &Source, reader: &Reader, progress: &Progress) -> Result<Mapping> {
    let dims = dims_of(source);
    let ty = source.structure.as_ref().and_then(|structure| structure.measure.ty).expect("a mapping gives members");
    let mut rows = Rows::read(reader, progress)?;
    let given: Vec<RawColumn> = rows.columns.iter_mut().filter_map(Vec::pop).collect();
    let coding = Coding::new(ty, &texts_of(reader)(dims.len()), given.iter());
    let (keys, places) = rows.collect_keys(&dims, &dims, &texts_of(reader))?;
    refuse_repeats(reader, &dims, &keys, &places)?;
    let mut codes = vec![0; keys.len()];
    for (row, code) in given.iter().flat_map(|column| coding.codes(column)).enumerate() {
        codes[places.of(row)] = code;
    }
    Ok(Mapping { keys, values: coding.axis, codes })
}

fn dims_of(source: &Source) -> Dims {
    source.structure.as_ref().expect("a checked source has a structure").dims()
}

/// Gives a column's dictionary.
pub(crate) type Texts<'a> = dyn Fn(usize) -> Vec<Name> + Sync + 'a;

pub(crate) fn texts_of(reader: &Reader) -> impl Fn(usize) -> Vec<Name> + Sync {
    |column| reader.dictionary(column).texts_from(0)
}

/// A source's batches, in order.
#[derive(Default)]
pub(crate) struct Rows {
    columns: Vec<Vec<RawColumn>>,
    values: Vec<Vec<f64>>,
}

impl Rows {
    pub fn of(keys: &[Vec<i64>], values: Vec<f64>) -> Rows {
        Rows { columns: vec![keys.iter().map(|numbers| RawColumn::new(numbers)).collect()], values: vec![values] }
    }

    fn read(reader: &Reader, progress: &Progress) -> Result<Rows> {
        let mut rows = Rows::default();
        let shrink = |_: &mut (), batch: &mut Batch| {
            Ok((batch.keys.iter().map(|column| RawColumn::new(column)).collect(), batch.values.clone()))
        };
        reader.read::<_, _, Error>(progress, shrink, |(columns, values)| {
            rows.columns.push(columns);
            rows.values.push(values);
            Ok(())
        })?;
        Ok(rows)
    }

    /// Uses up the columns, which are in the order of `dims`, to make keys sorted in `order`.
    pub fn collect_keys(&mut self, dims: &Dims, order: &[Dimension], texts: &Texts) -> Result<(KeySet, Places)> {
        let columns = std::mem::take(&mut self.columns);
        let coding = |dimension: &Dimension| {
            let position = dims.position(&dimension.name).expect("it is one of the dimensions");
            (position, Coding::new(dimension.ty, &texts(position), columns.iter().map(|batch| &batch[position])))
        };
        let codings: Vec<(usize, Coding)> = order.par_iter().map(coding).collect();
        let axes = order.iter().cloned().zip(codings.iter().map(|(_, coding)| coding.axis.clone())).collect();
        let chunk = |(columns, values): (Vec<RawColumn>, &Vec<f64>)| {
            Box::new(Chunk { columns, codings: &codings, rows: values.len() }) as Box<dyn Coded>
        };
        collect_coded(axes, columns.into_iter().zip(&self.values).map(chunk).collect())
    }

    /// The values, each at a place of its own.
    pub fn values_at(self, places: &Places) -> Vec<f64> {
        if let Places::Rows(places) = places {
            return blocks::scatter(self.values, places);
        }
        let mut all = vec![0.0; self.values.iter().map(Vec::len).sum()];
        let targets = blocks::split(&mut all, self.values.iter().map(Vec::len));
        self.values.into_par_iter().zip(targets).for_each(|(piece, target)| target.copy_from_slice(&piece));
        all
    }
}

fn refuse_repeats(reader: &Reader, dims: &Dims, keys: &KeySet, places: &Places) -> Result<()> {
    first_repeat(keys, places).map_or(Ok(()), |row| Err(reader.repeated_key(&members(dims, keys, row)).into()))
}

/// The key of the first row that repeats an earlier one.
fn first_repeat(keys: &KeySet, places: &Places) -> Option<usize> {
    match places {
        Places::Rows(places) if places.len() > keys.len() => {
            let mut is_seen = vec![false; keys.len()];
            places.iter().map(|&place| place as usize).find(|&place| std::mem::replace(&mut is_seen[place], true))
        }
        _ => None,
    }
}
