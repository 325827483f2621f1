//! Reads an operand at the keys of another cube.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use exl_model::condition::KeyExpr;
use exl_model::report::{Tally, counted};

use super::{Computed, Kernel};
use crate::cube::Found;
use crate::keys::{Alignment, KeySet};
use crate::{Cube, Error, Result, blocks};

/// A cube seen from the rows of some key set.
pub(crate) struct Aligned<'a> {
    pub cube: &'a Cube,
    alignment: Arc<Alignment>,
}

impl Aligned<'_> {
    /// The values at as many rows from `start` as `buffer` holds, with NaN where there is none.
    pub fn read<'a>(&'a self, start: usize, buffer: &'a mut [f64]) -> &'a [f64] {
        self.alignment.gather(&self.cube.values, start, buffer)
    }

    pub fn read_into(&self, start: usize, out: &mut [f64]) {
        match &*self.alignment {
            Alignment::Same => out.copy_from_slice(&self.cube.values[start..][..out.len()]),
            _ => _ = self.read(start, out),
        }
    }

    pub fn read_all(&self, rows: usize) -> Arc<Vec<f64>> {
        if let Alignment::Same = *self.alignment {
            return self.cube.values.clone();
        }
        let mut values = vec![0.0; rows];
        blocks::fill(&mut values, |start, part| self.read_into(start, part));
        Arc::new(values)
    }

    /// The tuples that are the partner of none of the key set's `rows`.
    pub fn left_over(&self, rows: usize) -> Option<KeySet> {
        let mut left_over = self.alignment.left_over(rows, self.cube.keys.len());
        left_over.retain(|&row| self.cube.has(row as usize));
        (!left_over.is_empty()).then(|| self.cube.keys.select(&left_over))
    }
}

/// Which tuples of an operand have been some row's partner.
pub struct Matched<'a> {
    operand: &'a Aligned<'a>,
    is_matched: Vec<AtomicBool>,
}

impl<'a> Matched<'a> {
    pub fn new(operand: &'a Aligned<'a>) -> Matched<'a> {
        Matched { operand, is_matched: operand.cube.values.iter().map(|_| AtomicBool::new(false)).collect() }
    }

    /// Marks the partners of those of `count` rows from `start` that exist, which is asked by place among them.
    pub fn mark(&self, start: usize, count: usize, exists: impl Fn(usize) -> bool) {
        let is_matched = &self.is_matched[..];
        self.operand.alignment.visit(start, count, |at, partner| {
            // Reading first keeps the threads from fighting over the cache line.
            if !is_matched[partner].load(Ordering::Relaxed) && exists(at) {
                is_matched[partner].store(true, Ordering::Relaxed);
            }
        });
    }

    pub fn unmatched(&self) -> Option<Tally> {
        let cube = self.operand.cube;
        let is_unmatched = |row: usize| !self.is_matched[row].load(Ordering::Relaxed) && cube.has(row);
        cube.tally(Found::among(self.is_matched.len(), is_unmatched))
    }
}

impl Kernel {
    /// The operand's dimensions must be among those of the keys.
    pub(crate) fn align<'a>(&mut self, keys: &KeySet, operand: &'a Cube) -> Aligned<'a> {
        Aligned { cube: operand, alignment: self.memo.align(keys, &operand.keys) }
    }

    pub(super) fn strict(&mut self, value: &Cube, leftmost: &Cube) -> Result<Cube> {
        let aligned = self.align(&value.keys, leftmost);
        let matched = Matched::new(&aligned);
        blocks::map(value.keys.len(), |rows| matched.mark(rows.start, rows.len(), |at| value.has(rows.start + at)));
        let Some(lost) = matched.unmatched() else { return Ok(value.clone()) };
        let what = match lost.count {
            _ if lost.first.is_empty() => "the value".to_owned(),
            1 => format!("the key {}", lost.first),
            count => format!("{}, first {}", counted(count, "key"), lost.first),
        };
        Err(Error::new(format!("`strict` lost {what}"))
            .with_help("another operand has no value there, or the result is undefined, as after a division by zero"))
    }

    pub(super) fn spread(&mut self, reach: &[KeyExpr], source: &Cube, domain: &Cube) -> Result<Computed> {
        let mut columns = Vec::new();
        for field in source.keys.fields() {
            let position = source.dims.position(&field.dimension.name).expect("a field is a dimension");
            columns.push(self.members(&reach[position], domain)?);
        }
        let aligned = Aligned { cube: source, alignment: self.memo.align_by(&domain.keys, columns, &source.keys) };
        let mut values = vec![0.0; domain.keys.len()];
        blocks::fill(&mut values, |start, part| {
            aligned.read_into(start, part);
            keep_where_present(part, &domain.values[start..]);
        });
        Ok(Computed::over(domain, values))
    }
}

/// Makes each value absent where its guide is.
pub fn keep_where_present(values: &mut [f64], guides: &[f64]) {
    for (value, guide) in values.iter_mut().zip(guides) {
        *value = if guide.is_nan() { f64::NAN } else { *value };
    }
}
