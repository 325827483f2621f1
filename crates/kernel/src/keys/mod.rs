//! Sets of keys. Three operations on them carry every operator: reading a dimension as a [`Column`] of codes,
//! [`collect`]ing columns into a new set, and finding one set's rows in another with an [`Alignment`].

mod align;
mod axis;
mod collect;
mod column;
mod distinct;
mod memo;
mod packed;

use std::sync::Arc;

use exl_model::schema::{Dimension, Member};

pub use self::align::Alignment;
pub use self::axis::Axis;
pub use self::collect::{Coded, Places, Projection, Stretch, collect, collect_coded};
pub use self::column::Column;
pub use self::memo::Memo;
use self::packed::{Key, Packed, Widest, with_keys};
use crate::{Error, Result, blocks};

/// In place of a code or a row: there is none.
pub const NONE: u32 = u32::MAX;

/// A dimension's place in a key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub dimension: Dimension,
    pub axis: Axis,
    shift: u32,
}

/// Distinct keys in ascending order, with the first field the most significant. Cheap to clone.
#[derive(Clone, Debug)]
pub struct KeySet {
    fields: Arc<[Field]>,
    packed: Arc<Packed>,
}

impl KeySet {
    /// The one key of a cube without dimensions.
    pub fn scalar() -> KeySet {
        KeySet { fields: Arc::new([]), packed: Arc::new(Packed::Bits32(vec![0])) }
    }

    pub fn len(&self) -> usize {
        with_keys!(&*self.packed, |keys| keys.len())
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub fn dimensions(&self) -> Vec<Dimension> {
        self.fields.iter().map(|field| field.dimension.clone()).collect()
    }

    pub fn field(&self, name: &str) -> &Field {
        let field = self.fields.iter().find(|field| field.dimension.name == name);
        field.expect("a checked program names only dimensions that exist")
    }

    pub fn column(&self, name: &str) -> Column {
        Column::of_field(self.field(name))
    }

    pub fn columns(&self, dimensions: &[Dimension]) -> Vec<Column> {
        dimensions.iter().map(|dimension| self.column(&dimension.name)).collect()
    }

    pub fn member(&self, name: &str, row: usize) -> Member {
        self.column(name).member(self, self.field(name).dimension.ty, row)
    }

    /// The keys at these rows, which must ascend.
    pub fn select(&self, rows: &[u32]) -> KeySet {
        let packed = with_keys!(&*self.packed, |keys| Key::pack(blocks::select(keys, rows)));
        KeySet { fields: self.fields.clone(), packed: Arc::new(packed) }
    }

    /// The same codes with other meanings. Each axis must need the bits of the one that it replaces, and an axis of one
    /// member, which needs none, may be added anywhere.
    pub fn relabelled(&self, axes: Vec<(Dimension, Axis)>) -> KeySet {
        KeySet { fields: lay_out(axes), packed: self.packed.clone() }
    }

    pub fn axes(&self) -> Vec<(Dimension, Axis)> {
        self.fields.iter().map(|field| (field.dimension.clone(), field.axis.clone())).collect()
    }

    pub fn axes_with(&self, dimension: &str, axis: &Axis) -> Vec<(Dimension, Axis)> {
        let mut axes = self.axes();
        axes.iter_mut().filter(|(of, _)| of.name == dimension).for_each(|(_, old)| *old = axis.clone());
        axes
    }

    /// The first row of each run of keys that differ only in the last field, and then the number of rows.
    pub fn series_bounds(&self) -> Vec<u32> {
        let last = self.fields.last().map_or(0, |field| mask(field.axis.bits()));
        let mut bounds = with_keys!(&*self.packed, |keys| series_starts(keys, last));
        bounds.push(self.len() as u32);
        bounds
    }
}

fn series_starts<K: Key>(keys: &[K], last_field: u32) -> Vec<u32> {
    blocks::rows_where(keys.len(), |row| row == 0 || keys[row].with(last_field, 0) != keys[row - 1].with(last_field, 0))
}

/// The order in which cubes keep their dimensions, so that a series is a slice.
pub fn time_last(dimensions: &[Dimension]) -> Vec<Dimension> {
    let mut ordered = dimensions.to_vec();
    ordered.sort_by_key(|dimension| dimension.ty.frequency().is_some());
    ordered
}

fn mask(bits: u32) -> u32 {
    ((1u64 << bits) - 1) as u32
}

fn lay_out(axes: Vec<(Dimension, Axis)>) -> Arc<[Field]> {
    let mut below: u32 = axes.iter().map(|(_, axis)| axis.bits()).sum();
    let place = |(dimension, axis): (Dimension, Axis)| {
        below -= axis.bits();
        // A field without bits could lie past the key's end, where a shift would overflow.
        Field { dimension, shift: if axis.bits() == 0 { 0 } else { below }, axis }
    };
    axes.into_iter().map(place).collect()
}

fn width(fields: &[Field]) -> u32 {
    fields.iter().map(|field| field.axis.bits()).sum()
}

fn checked_width(fields: &[Field]) -> Result<u32> {
    match width(fields) {
        bits if bits <= Widest::BITS => Ok(bits),
        bits => Err(Error::new(format!("a key of these dimensions needs {bits} bits; the limit is {}", Widest::BITS))
            .with_help("leave out dimensions that follow from the others, such as labels")),
    }
}

/// The position of `wanted`, or `NONE`. It costs the logarithm of the distance from the last search, so ascending
/// searches are a merge.
#[inline(always)]
fn search<T: Ord>(sorted: &[T], wanted: &T, cursor: &mut usize) -> u32 {
    if sorted.get(*cursor) != Some(wanted) {
        *cursor = gallop(sorted, wanted, *cursor);
        if sorted.get(*cursor) != Some(wanted) {
            return NONE;
        }
    }
    *cursor += 1;
    *cursor as u32 - 1
}

/// The position of the first item that is not less than `wanted`.
fn gallop<T: Ord>(sorted: &[T], wanted: &T, from: usize) -> usize {
    let (mut low, mut high, mut step) = (from, from, 1);
    while high < sorted.len() && sorted[high] < *wanted {
        low = high + 1;
        high = sorted.len().min(high + step);
        step *= 4;
    }
    while low > 0 && sorted[low - 1] >= *wanted {
        high = low - 1;
        low = low.saturating_sub(step);
        step *= 4;
    }
    low + sorted[low..high].partition_point(|item| item < wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_the_same_row_from_any_cursor() {
        let sorted: Vec<u32> = (0..100).map(|number| number * 2 + 1).collect();
        for wanted in 0..202 {
            let expected = sorted.binary_search(&wanted).map_or(NONE, |row| row as u32);
            for mut cursor in 0..=sorted.len() {
                assert_eq!(search(&sorted, &wanted, &mut cursor), expected);
            }
        }
    }
}
