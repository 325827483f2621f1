//! Making columns, from values and from other columns.

use std::sync::Arc;

use crate::atlas::store::Store;
use exl_data::atlas::{Texts, Values};
use exl_model::Name;
use exl_model::atlas::{Column, Type};

use crate::atlas::keys::KeySet;
use crate::atlas::value::Value;

fn label(cell: &Value) -> Option<Name> {
    if let Value::Text(text) = cell { Some(text.clone()) } else { None }
}

pub fn column_of(cells: &[Value], ty: Type, is_lasting: bool) -> Values {
    if ty == Type::Text {
        return Values::Text(Texts::listed(cells.iter().map(label).collect(), is_lasting));
    }
    let mut column = Gathered::new(ty);
    cells.iter().for_each(|cell| column.push(cell));
    column.finish(is_lasting)
}

/// Those of a store's columns that are used.
pub fn columns_of(store: &Store, columns: &[Column], used: &[usize]) -> impl Iterator<Item = Values> {
    used.iter().map(|column| {
        let (mut gathered, mut cursor) = (Gathered::new(columns[*column].ty), store.all());
        std::iter::from_fn(|| store.next(&mut cursor)).for_each(|row| gathered.push(&store.row(row)[*column]));
        gathered.finish(true)
    })
}

/// It has no branch, which data in no order would mispredict.
#[inline]
pub fn kept_rows(count: usize, mut is_kept: impl FnMut(usize) -> bool) -> Vec<u32> {
    let (mut rows, mut kept) = (vec![0; count], 0);
    for row in 0..count {
        rows[kept] = row as u32;
        kept += usize::from(is_kept(row));
    }
    rows.truncate(kept);
    rows
}

pub fn picked<T: Copy>(cells: &[T], rows: &[u32]) -> Vec<T> {
    rows.iter().map(|row| cells[*row as usize]).collect()
}

pub fn rows_of(values: &Values, rows: &[u32]) -> Values {
    match values {
        Values::Whole(wholes, least) if least.is_empty() => Values::Whole(picked(wholes, rows), vec![]),
        Values::Whole(wholes, least) => {
            let is_least = |position: &usize| least.binary_search(&(rows[*position] as usize)).is_ok();
            Values::Whole(picked(wholes, rows), (0..rows.len()).filter(is_least).collect())
        }
        Values::Real(reals) => Values::Real(picked(reals, rows)),
        Values::Text(Texts { codes, labels, is_lasting }) => {
            Values::Text(Texts { codes: picked(codes, rows), labels: labels.clone(), is_lasting: *is_lasting })
        }
    }
}

/// A column that grows, with one code for each different text.
pub enum Gathered {
    Whole(Vec<i64>, Vec<usize>),
    Real(Vec<f64>),
    Text(Vec<u32>, Box<KeySet>),
}

impl Gathered {
    pub fn new(ty: Type) -> Gathered {
        match ty {
            Type::Int | Type::Timestamp | Type::Null => Gathered::Whole(vec![], vec![]),
            Type::Real => Gathered::Real(vec![]),
            Type::Text => Gathered::Text(vec![], Box::default()),
        }
    }

    #[inline]
    pub fn push(&mut self, cell: &Value) {
        match (self, cell) {
            (Gathered::Whole(wholes, least), Value::Int(whole)) => {
                least.extend((*whole == Values::NULL).then_some(wholes.len()));
                wholes.push(*whole);
            }
            (Gathered::Whole(wholes, _), _) => wholes.push(Values::NULL),
            (Gathered::Real(reals), _) => reals.push(cell.number()),
            (Gathered::Text(codes, labels), _) => codes.push(labels.insert(std::slice::from_ref(cell)).0 as u32),
        }
    }

    /// All calls must give the same column of one source.
    pub fn extend(&mut self, column: &Values, count: usize) {
        match (&mut *self, column) {
            (Gathered::Whole(wholes, _), Values::Whole(more, least)) if least.is_empty() => wholes.extend(more),
            (Gathered::Real(reals), Values::Real(more)) => reals.extend(more),
            (Gathered::Text(codes, labels), _) => codes.extend(labels.insert_all(&[column], count)),
            _ => (0..count).for_each(|row| self.push(&Value::at(column, row))),
        }
    }

    pub fn finish(self, is_lasting: bool) -> Values {
        match self {
            Gathered::Whole(wholes, least) => Values::Whole(wholes, least),
            Gathered::Real(reals) => Values::Real(reals),
            Gathered::Text(codes, labels) => Values::Text(Texts {
                codes,
                labels: Arc::new(labels.keys().map(|key| label(&key[0])).collect()),
                is_lasting,
            }),
        }
    }
}
