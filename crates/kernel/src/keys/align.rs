//! Finds the rows of one key set in another.

use std::sync::Arc;

use super::collect::pack_block;
use super::packed::{Key, with_keys};
use super::{Column, Field, KeySet, NONE, Projection, search, width};
use crate::blocks::{self, BLOCK};

/// For each row of a key set, its partner's row in a target set, or `NONE`.
#[derive(Debug)]
pub enum Alignment {
    /// Every row is its own partner.
    Same,
    /// Every row has this partner.
    Constant(u32),
    /// Sets that differ by a few holes match in long runs, which are copied and not gathered.
    Runs(Vec<Run>),
    Rows(Vec<u32>),
}

/// Consecutive rows with consecutive partners.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    row: u32,
    partner: u32,
    length: u32,
}

impl Alignment {
    /// `columns` gives a member for each of the target's fields, in order.
    pub fn new(keys: &KeySet, columns: &[Column], target: &KeySet) -> Alignment {
        if let Some(alignment) = Alignment::obvious(keys, columns, target) {
            return alignment;
        }
        let partners = keys.partners(columns, target);
        runs(&partners).map_or(Alignment::Rows(partners), Alignment::Runs)
    }

    pub(super) fn obvious(keys: &KeySet, columns: &[Column], target: &KeySet) -> Option<Alignment> {
        if target.len() == 0 {
            return Some(Alignment::Constant(NONE));
        }
        if target.fields.is_empty() {
            return Some(Alignment::Constant(0));
        }
        let is_field = |(column, field): (&Column, &Field)| *column == Column::of_field(field);
        let is_same = Arc::ptr_eq(&keys.packed, &target.packed) && columns.iter().zip(&*target.fields).all(is_field);
        is_same.then_some(Alignment::Same)
    }

    /// The partners' values for as many rows from `start` as `buffer` holds. A row without a partner gets NaN.
    pub fn gather<'a>(&self, values: &'a [f64], start: usize, buffer: &'a mut [f64]) -> &'a [f64] {
        let value = |partner: u32| values.get(partner as usize).copied().unwrap_or(f64::NAN);
        match self {
            Alignment::Same => return &values[start..][..buffer.len()],
            Alignment::Constant(partner) => buffer.fill(value(*partner)),
            Alignment::Rows(partners) => {
                buffer.iter_mut().zip(&partners[start..]).for_each(|(slot, &partner)| *slot = value(partner));
            }
            Alignment::Runs(runs) => {
                let mut filled = 0;
                for (at, partner, length) in clipped(runs, start, buffer.len()) {
                    buffer[filled..at].fill(f64::NAN);
                    buffer[at..at + length].copy_from_slice(&values[partner..partner + length]);
                    filled = at + length;
                }
                buffer[filled..].fill(f64::NAN);
            }
        }
        buffer
    }

    /// Visits each of `count` rows from `start` that has a partner: its place among them, and the partner.
    #[inline]
    pub fn visit(&self, start: usize, count: usize, mut visit: impl FnMut(usize, usize)) {
        match self {
            Alignment::Same => (0..count).for_each(|at| visit(at, start + at)),
            Alignment::Constant(NONE) => {}
            Alignment::Constant(partner) => (0..count).for_each(|at| visit(at, *partner as usize)),
            Alignment::Rows(partners) => {
                let found = partners[start..][..count].iter().enumerate().filter(|(_, partner)| **partner != NONE);
                found.for_each(|(at, &partner)| visit(at, partner as usize));
            }
            Alignment::Runs(runs) => {
                for (at, partner, length) in clipped(runs, start, count) {
                    (0..length).for_each(|step| visit(at + step, partner + step));
                }
            }
        }
    }

    /// The target's rows that are the partner of none of the set's `rows`.
    pub fn left_over(&self, rows: usize, target_rows: usize) -> Vec<u32> {
        match self {
            Alignment::Same => Vec::new(),
            Alignment::Runs(runs) if runs.is_sorted_by(|run, next| run.partner + run.length <= next.partner) => {
                let gap_starts = [0].into_iter().chain(runs.iter().map(|run| run.partner + run.length));
                let gap_ends = runs.iter().map(|run| run.partner).chain([target_rows as u32]);
                gap_starts.zip(gap_ends).flat_map(|(start, end)| start..end).collect()
            }
            _ => {
                let mut is_partner = vec![false; target_rows];
                self.visit(0, rows, |_, partner| is_partner[partner] = true);
                blocks::rows_where(target_rows, |row| !is_partner[row])
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match self {
            Alignment::Same | Alignment::Constant(_) => 0,
            Alignment::Runs(runs) => size_of_val(&runs[..]),
            Alignment::Rows(partners) => size_of_val(&partners[..]),
        }
    }
}

/// The parts of the runs within `count` rows from `start`: the place among those rows, the partner and the length.
fn clipped(runs: &[Run], start: usize, count: usize) -> impl Iterator<Item = (usize, usize, usize)> {
    let first = runs.partition_point(|run| (run.row + run.length) as usize <= start);
    runs[first..].iter().take_while(move |run| (run.row as usize) < start + count).map(move |run| {
        let from = start.max(run.row as usize);
        let to = (start + count).min((run.row + run.length) as usize);
        (from - start, run.partner as usize + from - run.row as usize, to - from)
    })
}

/// `None` if the runs are too short to pay.
fn runs(partners: &[u32]) -> Option<Vec<Run>> {
    const SHORTEST_AVERAGE: usize = 12;
    let parts = blocks::map(partners.len(), |rows| {
        let mut runs = Vec::new();
        let mut row = rows.start as u32;
        for run in partners[rows.clone()].chunk_by(|&partner, &next| u64::from(partner) + 1 == u64::from(next)) {
            if run[0] != NONE {
                runs.push(Run { row, partner: run[0], length: run.len() as u32 });
            }
            if runs.len() > rows.len() / SHORTEST_AVERAGE + 1 {
                return None;
            }
            row += run.len() as u32;
        }
        Some(runs)
    });
    Some(parts.into_iter().collect::<Option<Vec<_>>>()?.concat())
}

impl KeySet {
    /// For each row, the target's row whose key has the members in `columns`, or `NONE`.
    pub fn partners(&self, columns: &[Column], target: &KeySet) -> Vec<u32> {
        let wanted = Projection { keys: self.clone(), columns: columns.to_vec() }.onto(&target.axes());
        with_keys!(&*target.packed, |sorted| partners(&wanted, &target.fields, sorted))
    }
}

fn partners<K: Key>(rows: &Projection, fields: &[Field], sorted: &[K]) -> Vec<u32> {
    let table = direct_table(sorted, width(fields), rows.keys.len());
    let mut partners = vec![0; rows.keys.len()];
    blocks::fill(&mut partners, |start, part| {
        let mut cursor = 0;
        let mut wanted = Vec::with_capacity(BLOCK.min(part.len()));
        for (start, block) in blocks::of(start, part) {
            wanted.clear();
            wanted.resize(block.len(), K::default());
            pack_block(rows, fields, start, &mut wanted, |at| block[at] = NONE);
            let open = block.iter_mut().zip(&wanted).filter(|(partner, _)| **partner != NONE);
            match &table {
                Some(table) => open.for_each(|(partner, key)| *partner = table[key.bits_at(0) as usize]),
                None => open.for_each(|(partner, key)| *partner = search(sorted, key, &mut cursor)),
            }
        }
    });
    partners
}

/// The row of every possible key, if there are fewer possible keys than searches.
fn direct_table<K: Key>(sorted: &[K], bits: u32, searches: usize) -> Option<Vec<u32>> {
    (bits < 32 && 1 << bits <= searches).then(|| {
        let mut table = vec![NONE; 1 << bits];
        sorted.iter().zip(0..).for_each(|(key, row)| table[key.bits_at(0) as usize] = row);
        table
    })
}
