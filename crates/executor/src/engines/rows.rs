//! Rows as they come from an engine, or go to one.

use exl_kernel::Columns;
use exl_model::Name;
use exl_model::period::Period;
use exl_model::schema::{DimType, Member};
use rustc_hash::FxHashMap;

pub struct Collector {
    rows: Columns,
    codes: Vec<FxHashMap<Name, i64>>,
}

impl Collector {
    pub fn new(width: usize) -> Collector {
        let rows = Columns { keys: vec![Vec::new(); width], dictionaries: vec![Vec::new(); width], values: Vec::new() };
        Collector { rows, codes: vec![FxHashMap::default(); width] }
    }

    pub fn text(&mut self, column: usize, text: &str) {
        let (codes, dictionary) = (&mut self.codes[column], &mut self.rows.dictionaries[column]);
        let code = codes.get(text).copied().unwrap_or_else(|| {
            codes.insert(text.into(), dictionary.len() as i64);
            dictionary.push(text.into());
            dictionary.len() as i64 - 1
        });
        self.number(column, code);
    }

    pub fn number(&mut self, column: usize, number: i64) {
        self.rows.keys[column].push(number);
    }

    /// Ends a row.
    pub fn value(&mut self, value: f64) {
        self.rows.values.push(value);
    }

    pub fn finished(self) -> Columns {
        self.rows
    }
}

/// The members of one row, whose key columns have these types.
pub fn members(rows: &Columns, row: usize, types: impl Iterator<Item = DimType>) -> Vec<Member> {
    let member = |(column, ty): (usize, DimType)| match (ty, rows.keys[column][row]) {
        (DimType::Text, code) => Member::Text(rows.dictionaries[column][code as usize].clone()),
        (DimType::Int, number) => Member::Int(number),
        (DimType::Time(frequency), ordinal) => Member::Period(Period::new(frequency, ordinal)),
    };
    types.enumerate().map(member).collect()
}
