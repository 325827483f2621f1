//! The sink that every source feeds. It codes and sorts the keys, and merges or refuses those that repeat.

mod coding;

use exl_data::{Batch, Progress, Reader};
use exl_model::expr::Aggregate;
use exl_model::schema::{Dimension, Dims};
use exl_model::source::Source;
use rayon::prelude::*;

use self::coding::{Chunk, Coding, RawColumn};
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
    let Rows { columns, values } = Rows::read(reader, progress)?;
    let rows: usize = values.iter().map(Vec::len).sum();
    let (keys, places) = collect_keys(reader, &dims, &time_last(&dims), columns, &values)?;
    if let Some(function) = &source.combine {
        return Ok(combine(function, &dims, keys, &places, concatenated(values)));
    }
    refuse_repeats(reader, &dims, &keys, &places)?;
    let values = match &places {
        Places::Same => concatenated(values),
        Places::Rows(places) => blocks::scatter(values, places),
    };
    Ok(Cube::with_len(dims, keys, values, rows).into())
}

pub fn load_mapping(source: &Source, reader: &Reader, progress: &Progress) -> Result<Mapping> {
    let dims = dims_of(source);
    let ty = source.structure.as_ref().and_then(|structure| structure.measure.ty).expect("a mapping gives members");
    let Rows { mut columns, values } = Rows::read(reader, progress)?;
    let given: Vec<RawColumn> = columns.iter_mut().filter_map(Vec::pop).collect();
    let coding = Coding::new(ty, reader.dictionary(dims.len()), given.iter());
    let (keys, places) = collect_keys(reader, &dims, &dims, columns, &values)?;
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

/// A source's batches, in order.
#[derive(Default)]
struct Rows {
    columns: Vec<Vec<RawColumn>>,
    values: Vec<Vec<f64>>,
}

impl Rows {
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
}

fn collect_keys(
    reader: &Reader,
    dims: &Dims,
    order: &[Dimension],
    columns: Vec<Vec<RawColumn>>,
    values: &[Vec<f64>],
) -> Result<(KeySet, Places)> {
    let coding = |dimension: &Dimension| {
        let position = dims.position(&dimension.name).expect("it is one of the dimensions");
        (position, Coding::new(dimension.ty, reader.dictionary(position), columns.iter().map(|batch| &batch[position])))
    };
    let codings: Vec<(usize, Coding)> = order.par_iter().map(coding).collect();
    let axes = order.iter().cloned().zip(codings.iter().map(|(_, coding)| coding.axis.clone())).collect();
    let chunk = |(columns, values): (Vec<RawColumn>, &Vec<f64>)| {
        Box::new(Chunk { columns, codings: &codings, rows: values.len() }) as Box<dyn Coded>
    };
    collect_coded(axes, columns.into_iter().zip(values).map(chunk).collect())
}

fn concatenated(pieces: Vec<Vec<f64>>) -> Vec<f64> {
    let mut all = vec![0.0; pieces.iter().map(Vec::len).sum()];
    let targets = blocks::split(&mut all, pieces.iter().map(Vec::len));
    pieces.into_par_iter().zip(targets).for_each(|(piece, target)| target.copy_from_slice(&piece));
    all
}

fn combine(function: &Aggregate, dims: &Dims, keys: KeySet, places: &Places, values: Vec<f64>) -> Computed {
    let outcomes = Groups { places, count: keys.len() }.reduce(function, &values);
    Computed::from_outcomes(dims, keys, outcomes)
}

/// The error is for the first row that repeats an earlier one.
fn refuse_repeats(reader: &Reader, dims: &Dims, keys: &KeySet, places: &Places) -> Result<()> {
    match places {
        Places::Rows(places) if places.len() > keys.len() => {
            let mut is_seen = vec![false; keys.len()];
            let repeated = places.iter().find(|&&place| std::mem::replace(&mut is_seen[place as usize], true));
            let repeated = *repeated.expect("there are more rows than keys") as usize;
            Err(reader.repeated_key(&members(dims, keys, repeated)).into())
        }
        _ => Ok(()),
    }
}
