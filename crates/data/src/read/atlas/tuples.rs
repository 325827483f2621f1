//! The rows of an ATLaS table, by columns.

use std::sync::Arc;

use exl_model::Name;

/// Some consecutive rows of one file.
pub struct Tuples {
    pub len: usize,
    /// The columns that the program reads, each with its position in the table.
    pub columns: Vec<(usize, Values)>,
    pub places: Places,
}

#[derive(Clone)]
pub enum Values {
    /// Ints or timestamps. [`Values::NULL`] is a null, except in the rows of the sorted list, where it is that number.
    Whole(Vec<i64>, Vec<usize>),
    /// A null is NaN.
    Real(Vec<f64>),
    Text(Texts),
}

impl Values {
    pub const NULL: i64 = i64::MIN;
}

#[derive(Clone)]
pub struct Texts {
    /// Positions in `labels`.
    pub codes: Vec<u32>,
    pub labels: Arc<Vec<Option<Name>>>,
    /// Whether a code means the same in all the tuples of a table for which this holds.
    pub is_lasting: bool,
}

impl Texts {
    /// With a code of its own for each row.
    pub fn listed(labels: Vec<Option<Name>>, is_lasting: bool) -> Texts {
        Texts { codes: (0..labels.len() as u32).collect(), labels: Arc::new(labels), is_lasting }
    }

    #[inline(always)]
    pub fn at(&self, row: usize) -> Option<&Name> {
        self.labels[self.codes[row] as usize].as_ref()
    }
}

/// Where rows are, for messages.
#[derive(Clone)]
pub struct Places {
    pub(super) file: Arc<str>,
    pub(super) unit: &'static str,
    /// Only the first, if the others follow it one by one.
    pub(super) lines: Vec<u64>,
}

impl Places {
    pub fn of(&self, row: usize) -> String {
        let line = self.lines.get(row).copied().unwrap_or_else(|| self.lines[0] + row as u64);
        format!("{}, {} {line}", self.file, self.unit)
    }
}
