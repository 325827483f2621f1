//! `ORDER BY`. Each key becomes a rank of as few bits as its values need, and as many keys as fit are sorted as one number.

use exl_data::atlas::Values;
use exl_model::atlas::{SortKey, Type};
use rayon::slice::ParallelSliceMut;

use super::batch::{Batch, Gathered};
use super::value::Value;

/// With a `LIMIT`, the rows are cut down to it whenever there are twice as many, and at least so many.
const FEWEST_TO_CUT: usize = 256;

/// The rows of a query until it has ended.
pub struct Unsorted<'q> {
    order: &'q [SortKey],
    types: Vec<Type>,
    columns: Vec<Gathered>,
    len: usize,
    /// How many rows can be given or skipped.
    wanted: usize,
    /// The first key of the last of those, so far. No row that comes after it is wanted.
    boundary: Option<Value>,
}

impl<'q> Unsorted<'q> {
    pub fn new(order: &'q [SortKey], types: Vec<Type>, wanted: usize) -> Unsorted<'q> {
        let columns = types.iter().copied().map(Gathered::new).collect();
        Unsorted { order, types, columns, len: 0, wanted, boundary: None }
    }

    #[inline]
    fn is_late(&self, first_key: &Value) -> bool {
        let (key, Some(boundary)) = (self.order[0], &self.boundary) else { return false };
        match first_key.compare(boundary) {
            Some(order) => (if key.is_descending { order.reverse() } else { order }).is_gt(),
            None => first_key.is_null() != boundary.is_null() && boundary.is_null() == key.has_nulls_first,
        }
    }

    /// The row may be followed by other values.
    pub fn push(&mut self, row: &[Value]) {
        if !self.is_late(&row[self.order[0].column]) {
            self.columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
            self.count(1);
        }
    }

    pub fn push_all(&mut self, mut batch: Batch<'_>) {
        if self.boundary.is_some() {
            let first_keys = batch.columns()[self.order[0].column].clone();
            batch.keep(|row| !self.is_late(&Value::at(&first_keys, row)));
        }
        self.columns.iter_mut().zip(batch.columns()).for_each(|(column, values)| column.extend(values, batch.len));
        self.count(batch.len);
    }

    fn count(&mut self, added: usize) {
        self.len += added;
        if self.len / 2 <= self.wanted || self.len < FEWEST_TO_CUT {
            return;
        }
        let (columns, rows) = self.take_sorted(false);
        for (gathered, column) in self.columns.iter_mut().zip(&columns) {
            rows.iter().for_each(|row| gathered.push(&Value::at(column, *row as usize)));
        }
        self.len = rows.len();
        self.boundary = rows.last().map(|row| Value::at(&columns[self.order[0].column], *row as usize));
    }

    /// The columns, and the numbers of the wanted rows in order. Equal rows stay in the order of their arrival.
    pub fn take_sorted(&mut self, in_parallel: bool) -> (Vec<Values>, Vec<u32>) {
        let taken =
            self.columns.iter_mut().zip(&self.types).map(|(column, ty)| std::mem::replace(column, Gathered::new(*ty)));
        let columns = Vec::from_iter(taken.map(|column| column.finish(false)));
        let count = std::mem::take(&mut self.len);
        let mut rows = Vec::from_iter(0..count as u32);
        let mut keys = self.order.iter().rev().map(|key| Ranks::new(*key, &columns[key.column], count)).peekable();
        while keys.peek().is_some() {
            let (mut packed, mut bits) = (Vec::from_iter(0..rows.len() as u128), u32::BITS);
            while let Some(ranks) = keys.next_if(|ranks| bits + ranks.bits() <= u128::BITS) {
                packed.iter_mut().zip(&rows).for_each(|(packed, row)| *packed |= ranks.at(*row as usize) << bits);
                bits += ranks.bits();
            }
            if in_parallel {
                packed.par_sort_unstable()
            } else {
                packed.sort_unstable()
            }
            rows = packed.iter().map(|packed| rows[*packed as u32 as usize]).collect();
        }
        rows.truncate(self.wanted);
        (columns, rows)
    }
}

struct Ranks<'c> {
    key: SortKey,
    column: &'c Values,
    /// The position of each label among the sorted ones.
    of_labels: Vec<u32>,
    least: u64,
    greatest: u64,
}

impl<'c> Ranks<'c> {
    fn new(key: SortKey, column: &'c Values, count: usize) -> Ranks<'c> {
        let mut ranks = Ranks { key, column, of_labels: vec![], least: u64::MAX, greatest: 0 };
        if let Values::Text(texts) = column {
            let mut codes = Vec::from_iter(0..texts.labels.len());
            codes.sort_unstable_by_key(|code| &texts.labels[*code]);
            ranks.of_labels = vec![0; codes.len()];
            (0..).zip(codes).for_each(|(position, code)| ranks.of_labels[code] = position);
        }
        let known = (0..count).filter_map(|row| ranks.ascending(row));
        (ranks.least, ranks.greatest) =
            known.fold((u64::MAX, 0), |(least, greatest), own| (own.min(least), own.max(greatest)));
        ranks
    }

    /// A number that grows with the value. `None` for a null.
    #[inline(always)]
    fn ascending(&self, row: usize) -> Option<u64> {
        match self.column {
            Values::Text(texts) => texts.at(row).map(|_| self.of_labels[texts.codes[row] as usize].into()),
            numbers => match Value::at(numbers, row) {
                Value::Int(whole) => Some(whole.abs_diff(i64::MIN)),
                Value::Real(real) => Some(ordered_bits(real)),
                Value::Null | Value::Text(_) => None,
            },
        }
    }

    /// The rank of a null that comes last. One that comes first has 0.
    fn last(&self) -> u128 {
        u128::from(self.greatest.saturating_sub(self.least)) + 2
    }

    fn bits(&self) -> u32 {
        self.last().ilog2() + 1
    }

    #[inline(always)]
    fn at(&self, row: usize) -> u128 {
        match self.ascending(row) {
            Some(own) if self.key.is_descending => u128::from(self.greatest - own) + 1,
            Some(own) => u128::from(own - self.least) + 1,
            None if self.key.has_nulls_first => 0,
            None => self.last(),
        }
    }
}

/// A number that grows with this one.
#[inline(always)]
pub fn ordered_bits(real: f64) -> u64 {
    let bits = (real + 0.0).to_bits();
    if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
}
