//! Builds key sets. Grouping, reordering, union and loading are all `collect`.

use std::sync::Arc;

use exl_model::schema::Dimension;
use rayon::prelude::*;

use super::distinct::distinct;
use super::packed::{Key, Packed, with_width};
use super::{Axis, Column, Field, KeySet, NONE, checked_width, lay_out};
use crate::blocks::{self, BLOCK};
use crate::{Error, Result};

/// Rows with a code, or `NONE`, for each field of a new key set.
pub trait Coded: Send + Sync {
    fn rows(&self) -> usize;
    fn read(&self, field: usize, start: usize, codes: &mut [u32]);
}

/// New keys for the rows of a key set: one column for each new dimension.
pub struct Projection {
    pub keys: KeySet,
    pub columns: Vec<Column>,
}

impl Projection {
    pub fn of(keys: &KeySet, dimensions: &[Dimension]) -> Projection {
        Projection { keys: keys.clone(), columns: keys.columns(dimensions) }
    }

    pub(super) fn onto(mut self, axes: &[(Dimension, Axis)]) -> Projection {
        self.columns.iter_mut().zip(axes).for_each(|(column, (_, axis))| *column = column.onto(axis));
        self
    }
}

impl Coded for Projection {
    fn rows(&self) -> usize {
        self.keys.len()
    }

    fn read(&self, field: usize, start: usize, codes: &mut [u32]) {
        self.columns[field].read(&self.keys, start, codes);
    }
}

/// For each row that was collected, the row of its key in the new set.
#[derive(Debug)]
pub enum Places {
    /// Every row kept its number.
    Same,
    Rows(Vec<u32>),
}

impl Places {
    #[inline]
    pub fn of(&self, row: usize) -> usize {
        match self {
            Places::Same => row,
            Places::Rows(places) => places[row] as usize,
        }
    }
}

/// The set of the keys of all the parts. A row without a code in some column counts as having the first member, so
/// the caller must see to it that such a row has no value.
pub fn collect(dimensions: &[Dimension], parts: Vec<Projection>) -> Result<(KeySet, Places)> {
    let axis = |index: usize| {
        let axes = parts.iter().map(|part| part.columns[index].axis.clone());
        axes.reduce(|all, axis| all.union(&axis)).expect("there is at least one part")
    };
    let axes: Vec<(Dimension, Axis)> = dimensions.iter().cloned().zip((0..dimensions.len()).map(axis)).collect();
    let parts = parts.into_iter().map(|part| Box::new(part.onto(&axes)) as Box<dyn Coded>).collect();
    collect_coded(axes, parts)
}

/// Each part is freed as soon as it has been read.
pub fn collect_coded(axes: Vec<(Dimension, Axis)>, parts: Vec<Box<dyn Coded + '_>>) -> Result<(KeySet, Places)> {
    fn collect_as<K: Key>(parts: Vec<Box<dyn Coded + '_>>, fields: &[Field], bits: u32) -> (Packed, Places) {
        let mut packed = vec![K::default(); parts.iter().map(|part| part.rows()).sum()];
        let pieces = blocks::split(&mut packed, parts.iter().map(|part| part.rows()));
        parts.into_par_iter().zip(pieces).for_each(|(part, piece)| pack(&*part, fields, piece));
        let (sorted, places) = distinct(packed, bits);
        (K::pack(sorted), places)
    }
    if parts.iter().map(|part| part.rows()).sum::<usize>() >= NONE as usize {
        return Err(Error::too_large("it has over 4 billion tuples"));
    }
    let fields = lay_out(axes);
    let bits = checked_width(&fields)?;
    let (packed, places) = with_width!(bits, collect_as(parts, &fields, bits));
    Ok((KeySet { fields, packed: Arc::new(packed) }, places))
}

fn pack<K: Key>(rows: &dyn Coded, fields: &[Field], packed: &mut [K]) {
    blocks::fill(packed, |start, part| {
        blocks::of(start, part).for_each(|(start, block)| pack_block(rows, fields, start, block, |_| {}));
    });
}

/// Packs the block of rows from `start` into `packed`, which holds zeros. Where a row has no code the field stays
/// zero, and `missing` is told the row's place in the block.
pub(super) fn pack_block<K: Key>(
    rows: &dyn Coded,
    fields: &[Field],
    start: usize,
    packed: &mut [K],
    mut missing: impl FnMut(usize),
) {
    let codes = &mut [0; BLOCK][..packed.len()];
    for (index, &Field { shift, .. }) in fields.iter().enumerate() {
        rows.read(index, start, codes);
        if codes.contains(&NONE) {
            for (at, code) in codes.iter_mut().enumerate().filter(|(_, code)| **code == NONE) {
                *code = 0;
                missing(at);
            }
        }
        packed.iter_mut().zip(&*codes).for_each(|(key, &code)| *key = key.with(code, shift));
    }
}

/// Consecutive codes of the last field, in the series of one row.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub row: u32,
    pub first_code: u32,
    pub length: u32,
}

impl KeySet {
    /// The same keys with another axis for one dimension. It must hold every member in use.
    pub fn onto(&self, dimension: &str, axis: &Axis) -> Result<KeySet> {
        let axes = self.axes_with(dimension, axis);
        let order = self.dimensions();
        Ok(collect(&order, vec![Projection::of(self, &order).onto(&axes)])?.0)
    }

    /// The keys of ascending stretches, whose codes are on a new last axis.
    pub fn of_stretches(&self, last_axis: Axis, stretches: &[Stretch]) -> Result<KeySet> {
        fn expand<K: Key>(heads: &Projection, fields: &[Field], stretches: &[Stretch]) -> Packed {
            let mut series = vec![K::default(); stretches.len()];
            pack(heads, fields, &mut series);
            let mut packed = Vec::with_capacity(stretches.iter().map(|stretch| stretch.length as usize).sum());
            for (key, stretch) in series.into_iter().zip(stretches) {
                packed.extend((0..stretch.length).map(|step| key.with(stretch.first_code + step, 0)));
            }
            K::pack(packed)
        }
        let mut axes = self.axes();
        let last = axes.len() - 1;
        axes[last].1 = last_axis;
        let fields = lay_out(axes);
        let rows: Vec<u32> = stretches.iter().map(|stretch| stretch.row).collect();
        let heads = Projection::of(&self.select(&rows), &self.dimensions());
        let packed = with_width!(checked_width(&fields)?, expand(&heads, &fields[..last], stretches));
        Ok(KeySet { fields, packed: Arc::new(packed) })
    }
}
