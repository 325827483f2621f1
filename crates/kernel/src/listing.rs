//! Rows in the order that people see them.

use std::ops::Range;
use std::sync::Arc;

use exl_data::write::{KeyFiller, Output};
use exl_model::Name;
use exl_model::schema::{Dims, Member};

use crate::blocks::{self, BLOCK};
use crate::keys::{Axis, KeySet};
use crate::{Cube, Result, cube};

/// Keys sorted in the declared order of their dimensions, with columns of numbers.
#[derive(Clone, Debug)]
pub struct Listing {
    pub(crate) dims: Dims,
    pub(crate) keys: KeySet,
    /// Headings and values, with NaN for none.
    pub(crate) measures: Vec<(String, Arc<Vec<f64>>)>,
}

impl Listing {
    pub fn new(mut cube: Cube) -> Result<Listing> {
        cube = cube.compact();
        let Cube { dims, keys, values, .. } = cube.ordered_by(&cube.dims)?;
        Ok(Listing { dims, keys, measures: vec![("value".to_owned(), values)] })
    }

    pub fn dims(&self) -> &Dims {
        &self.dims
    }

    pub fn len(&self) -> usize {
        self.keys.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn headings(&self) -> impl Iterator<Item = &str> {
        self.measures.iter().map(|(heading, _)| heading.as_str())
    }

    pub fn key(&self, row: usize) -> Vec<Member> {
        cube::members(&self.dims, &self.keys, row)
    }

    /// The key as in `geo = "IT", year = 2020`.
    pub fn describe(&self, row: usize) -> String {
        cube::describe(&self.dims, &self.keys, row)
    }

    pub fn values(&self, row: usize) -> impl Iterator<Item = Option<f64>> {
        // Adding zero turns -0 into 0.
        self.measures.iter().map(move |(_, values)| Some(values[row] + 0.0).filter(|value| !value.is_nan()))
    }

    pub fn key_filler(&self) -> impl Fn(usize, Range<usize>, &mut Vec<i64>) + Sync {
        |position, rows, out| self.fill_keys(position, rows, out)
    }

    fn fill_keys(&self, position: usize, rows: Range<usize>, out: &mut Vec<i64>) {
        let column = self.keys.column(&self.dims[position].name);
        for rows in blocks::ranges(rows, BLOCK) {
            let codes = &mut [0; BLOCK][..rows.len()];
            column.read(&self.keys, rows.start, codes);
            match &column.axis {
                Axis::Texts(_) => out.extend(codes.iter().map(|&code| i64::from(code))),
                Axis::Numbers(numbers) => out.extend(codes.iter().map(|&code| numbers[code as usize])),
            }
        }
    }

    /// `keys` is this listing's [`Listing::key_filler`].
    pub fn output<'a>(&'a self, name: &'a str, keys: &'a KeyFiller<'a>) -> Output<'a> {
        let dictionary = |name: &Name| match &self.keys.field(name).axis {
            Axis::Texts(texts) => &texts[..],
            Axis::Numbers(_) => &[],
        };
        Output {
            name,
            dimensions: &self.dims,
            dictionaries: self.dims.iter().map(|dimension| dictionary(&dimension.name)).collect(),
            rows: self.len(),
            keys,
            measures: self.measures.iter().map(|(heading, values)| (heading.as_str(), &values[..])).collect(),
        }
    }
}
