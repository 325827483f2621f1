//! From the numbers in a batch to codes on an axis, which is known only when the whole source has been read.

use exl_model::Name;
use exl_model::schema::DimType;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::blocks;
use crate::keys::{Axis, Coded};

/// One column of a batch, in as few bytes as its range allows.
pub struct RawColumn {
    least: i64,
    greatest: i64,
    offsets: Offsets,
}

/// From the least number.
enum Offsets {
    Bytes1(Vec<u8>),
    Bytes2(Vec<u16>),
    Bytes4(Vec<u32>),
    Bytes8(Vec<u64>),
}

macro_rules! with_offsets {
    ($column:expr, |$offsets:ident| $body:expr) => {
        match &$column.offsets {
            Offsets::Bytes1($offsets) => $body,
            Offsets::Bytes2($offsets) => $body,
            Offsets::Bytes4($offsets) => $body,
            Offsets::Bytes8($offsets) => $body,
        }
    };
}

impl RawColumn {
    pub fn new(numbers: &[i64]) -> RawColumn {
        let (least, greatest) = blocks::extremes(numbers);
        let offsets = numbers.iter().map(|number| number.wrapping_sub(least) as u64);
        let offsets = match greatest.abs_diff(least) {
            0..=0xff => Offsets::Bytes1(offsets.map(|offset| offset as u8).collect()),
            0x100..=0xffff => Offsets::Bytes2(offsets.map(|offset| offset as u16).collect()),
            0x1_0000..=0xffff_ffff => Offsets::Bytes4(offsets.map(|offset| offset as u32).collect()),
            _ => Offsets::Bytes8(offsets.collect()),
        };
        RawColumn { least, greatest, offsets }
    }

    fn len(&self) -> usize {
        with_offsets!(self, |offsets| offsets.len())
    }

    /// Visits `count` numbers from the row `start`, each with its place among them.
    #[inline(always)]
    fn visit(&self, start: usize, count: usize, mut visit: impl FnMut(usize, i64)) {
        #[inline(always)]
        fn each<T: Copy + Into<u64>>(offsets: &[T], least: i64, visit: &mut impl FnMut(usize, i64)) {
            for (at, &offset) in offsets.iter().enumerate() {
                visit(at, least.wrapping_add_unsigned(offset.into()));
            }
        }
        with_offsets!(self, |offsets| each(&offsets[start..][..count], self.least, &mut visit));
    }
}

/// The members that one column of a source has, and the code of each of its numbers.
pub struct Coding {
    pub axis: Axis,
    codes: Codes,
}

enum Codes {
    /// By the distance from the least number.
    Dense {
        least: i64,
        codes: Vec<u32>,
    },
    Sparse(FxHashMap<i64, u32>),
}

impl Coding {
    pub fn new<'a>(ty: DimType, texts: &[Name], columns: impl Iterator<Item = &'a RawColumn> + Clone) -> Coding {
        if ty == DimType::Text {
            let (axis, codes) = Axis::coding_texts(texts);
            return Coding { axis, codes: Codes::Dense { least: 0, codes } };
        }
        let least = columns.clone().map(|column| column.least).min().unwrap_or_default();
        let greatest = columns.clone().map(|column| column.greatest).max().unwrap_or_default();
        let rows: usize = columns.clone().map(RawColumn::len).sum();
        if greatest.abs_diff(least) > 2 * rows as u64 {
            let mut used = FxHashSet::default();
            columns.for_each(|column| column.visit(0, column.len(), |_, number| _ = used.insert(number)));
            let mut numbers: Vec<i64> = used.into_iter().collect();
            numbers.sort_unstable();
            let codes = Codes::Sparse(numbers.iter().copied().zip(0..).collect());
            return Coding { axis: Axis::of_numbers(numbers), codes };
        }
        let mut codes = vec![0; (greatest - least) as usize + 1];
        columns.for_each(|column| column.visit(0, column.len(), |_, number| codes[(number - least) as usize] = 1));
        let mut numbers = Vec::new();
        for (offset, code) in codes.iter_mut().enumerate().filter(|(_, is_used)| **is_used == 1) {
            *code = numbers.len() as u32;
            numbers.push(least + offset as i64);
        }
        Coding { axis: Axis::of_numbers(numbers), codes: Codes::Dense { least, codes } }
    }

    fn read(&self, column: &RawColumn, start: usize, out: &mut [u32]) {
        match &self.codes {
            Codes::Dense { least, codes } => {
                column.visit(start, out.len(), |at, number| out[at] = codes[(number - least) as usize]);
            }
            Codes::Sparse(codes) => column.visit(start, out.len(), |at, number| out[at] = codes[&number]),
        }
    }

    pub fn codes(&self, column: &RawColumn) -> Vec<u32> {
        let mut codes = vec![0; column.len()];
        self.read(column, 0, &mut codes);
        codes
    }
}

/// The keys of one batch.
pub struct Chunk<'a> {
    pub columns: Vec<RawColumn>,
    /// For each field of the keys, its column and that column's coding.
    pub codings: &'a [(usize, Coding)],
    pub rows: usize,
}

impl Coded for Chunk<'_> {
    fn rows(&self) -> usize {
        self.rows
    }

    fn read(&self, field: usize, start: usize, codes: &mut [u32]) {
        let (column, coding) = &self.codings[field];
        coding.read(&self.columns[*column], start, codes);
    }
}
