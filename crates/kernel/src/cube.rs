//! A cube in memory.

use std::sync::Arc;

use exl_model::names;
use exl_model::report::Tally;
use exl_model::schema::{Dimension, Dims, Member};

use crate::keys::{KeySet, Places, Projection, collect};
use crate::{Result, blocks};

/// A shared set of keys and a value for each. Cheap to clone.
///
/// NaN marks a key of the set that this cube lacks. An operator that loses a few keys can so keep its operand's set,
/// and with it every alignment that is known for that set.
#[derive(Clone, Debug)]
pub struct Cube {
    /// In the declared order. The keys have their own, with time last.
    pub(crate) dims: Dims,
    pub(crate) keys: KeySet,
    pub(crate) values: Arc<Vec<f64>>,
    len: usize,
}

impl Cube {
    pub(crate) fn new(dims: Dims, keys: KeySet, values: Vec<f64>) -> Cube {
        let count = |rows| count_present(&values[rows]);
        let len = blocks::map(values.len(), count).into_iter().sum();
        Cube::with_len(dims, keys, values, len)
    }

    /// `len` is the number of values that are not NaN. A cube with no value has no keys either.
    pub(crate) fn with_len(dims: Dims, keys: KeySet, values: Vec<f64>, len: usize) -> Cube {
        let cube = Cube { dims, keys, values: Arc::new(values), len };
        if len * 3 < cube.values.len() { cube.compact() } else { cube }
    }

    pub(crate) fn number(value: f64) -> Cube {
        Cube::new(Dims::default(), KeySet::scalar(), vec![value])
    }

    /// The same values under keys that have the same codes.
    pub(crate) fn with_keys(&self, dims: &Dims, keys: KeySet) -> Cube {
        Cube { dims: dims.clone(), keys, values: self.values.clone(), len: self.len }
    }

    pub fn dims(&self) -> &Dims {
        &self.dims
    }

    /// The number of tuples.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(crate) fn has(&self, row: usize) -> bool {
        !self.values[row].is_nan()
    }

    /// The same cube with a value at every key of its set.
    pub(crate) fn compact(&self) -> Cube {
        if self.len == self.values.len() {
            return self.clone();
        }
        self.select(&blocks::rows_where(self.values.len(), |row| self.has(row)))
    }

    /// The tuples at these rows, which ascend and all have values.
    pub(crate) fn select(&self, rows: &[u32]) -> Cube {
        let values = Arc::new(blocks::select(&self.values, rows));
        Cube { dims: self.dims.clone(), keys: self.keys.select(rows), values, len: rows.len() }
    }

    /// The same cube with its keys sorted in this order of dimensions. One that has a single member may be left out.
    pub(crate) fn ordered_by(&self, order: &[Dimension]) -> Result<Cube> {
        if self.keys.dimensions() == order {
            return Ok(self.clone());
        }
        let (keys, places) = collect(order, vec![Projection::of(&self.keys, order)])?;
        let Places::Rows(places) = places else { return Ok(self.with_keys(&self.dims, keys)) };
        let values = Arc::new(blocks::scatter(vec![&self.values[..]], &places));
        Ok(Cube { dims: self.dims.clone(), keys, values, len: self.len })
    }

    /// The key at a row, as in `geo = "IT", year = 2020`.
    pub(crate) fn describe(&self, row: usize) -> String {
        describe(&self.dims, &self.keys, row)
    }

    /// Counts rows of the key set, and names the first.
    pub(crate) fn tally(&self, rows: Found) -> Option<Tally> {
        rows.tally(&self.dims, &self.keys)
    }
}

fn count_present(values: &[f64]) -> usize {
    values.iter().filter(|value| !value.is_nan()).count()
}

pub(crate) fn members(dimensions: &[Dimension], keys: &KeySet, row: usize) -> Vec<Member> {
    dimensions.iter().map(|dimension| keys.member(&dimension.name, row)).collect()
}

pub(crate) fn describe(dimensions: &[Dimension], keys: &KeySet, row: usize) -> String {
    describe_members(dimensions, &members(dimensions, keys, row))
}

pub(crate) fn describe_members(dimensions: &[Dimension], members: &[Member]) -> String {
    let pair = |(dimension, member): (&Dimension, &Member)| {
        format!("{} = {}", names::written(&dimension.name), member.written())
    };
    dimensions.iter().zip(members).map(pair).collect::<Vec<_>>().join(", ")
}

/// How many rows had some property, and the first of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Found {
    pub count: usize,
    pub first: usize,
}

impl Found {
    pub const NOTHING: Found = Found { count: 0, first: usize::MAX };

    pub fn among(rows: usize, test: impl Fn(usize) -> bool + Sync) -> Found {
        let in_part = |rows: std::ops::Range<usize>| {
            let count = rows.clone().filter(|&row| test(row)).count();
            let first = if count == 0 { None } else { rows.clone().find(|&row| test(row)) };
            first.map_or(Found::NOTHING, |first| Found { count, first })
        };
        blocks::map(rows, in_part).into_iter().sum()
    }

    #[inline]
    pub fn add(&mut self, row: usize) {
        *self = Found { count: self.count + 1, first: self.first.min(row) };
    }

    /// Adds the row `start + n` for each bit `n` that is set.
    #[inline]
    pub fn add_bits(&mut self, start: usize, bits: u64) {
        let first = if bits == 0 { usize::MAX } else { start + bits.trailing_zeros() as usize };
        *self = Found { count: self.count + bits.count_ones() as usize, first: self.first.min(first) };
    }

    pub fn tally(self, dimensions: &[Dimension], keys: &KeySet) -> Option<Tally> {
        (self.count > 0).then(|| Tally { count: self.count as u64, first: describe(dimensions, keys, self.first) })
    }
}

impl std::iter::Sum for Found {
    fn sum<I: Iterator<Item = Found>>(parts: I) -> Found {
        parts
            .fold(Found::NOTHING, |all, part| Found { count: all.count + part.count, first: all.first.min(part.first) })
    }
}
