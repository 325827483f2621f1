//! Cubes as plain columns, to hand to another engine and to take back.

use exl_model::Name;
use exl_model::limits::YEARS;
use exl_model::schema::{DimType, Dimension, Dims};

use super::{Mapping, Rows, first_repeat};
use crate::cube::describe;
use crate::keys::{Axis, Column, KeySet, time_last};
use crate::{Cube, Error, Result};

/// Tuples in any order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns {
    /// For each dimension in the declared order: ints, ordinals of periods, or positions in its dictionary.
    pub keys: Vec<Vec<i64>>,
    /// For each column of keys, distinct texts in any order; empty unless the column is text.
    pub dictionaries: Vec<Vec<Name>>,
    pub values: Vec<f64>,
}

impl Columns {
    fn of(keys: &KeySet, columns: Vec<Column>, values: Vec<f64>) -> Columns {
        let decode = |column: Column| {
            let codes = column.read_all(keys).into_iter();
            match &column.axis {
                Axis::Texts(texts) => (codes.map(i64::from).collect(), texts.to_vec()),
                Axis::Numbers(numbers) => (codes.map(|code| numbers[code as usize]).collect(), Vec::new()),
            }
        };
        let (keys, dictionaries) = columns.into_iter().map(decode).unzip();
        Columns { keys, dictionaries, values }
    }
}

impl Cube {
    pub fn columns(&self) -> Result<Columns> {
        let cube = self.compact();
        Ok(Columns::of(&cube.keys, cube.keys.columns(&cube.dims), cube.values.to_vec()))
    }

    /// A value that is not finite is absent.
    pub fn from_columns(dims: &Dims, Columns { keys, dictionaries, mut values }: Columns) -> Result<Cube> {
        dims.iter().zip(&keys).try_for_each(|(dimension, numbers)| check_years(dimension, numbers))?;
        values.iter_mut().for_each(|value| *value = exl_model::function::finite_or_absent(*value));
        let mut rows = Rows::of(&keys, values);
        let (keys, places) = rows.collect_keys(dims, &time_last(dims), &|position| dictionaries[position].clone())?;
        if let Some(row) = first_repeat(&keys, &places) {
            return Err(Error::new(format!("the key {} is repeated", describe(dims, &keys, row))));
        }
        Ok(Cube::new(dims.clone(), keys, rows.values_at(&places)))
    }
}

impl Mapping {
    /// Its members are one more column of keys, and its values are all 0.
    pub fn columns(&self) -> Columns {
        let mut columns = self.keys.columns(&self.keys.dimensions());
        columns.push(Column::of_rows(self.values.clone(), self.codes.clone()));
        Columns::of(&self.keys, columns, vec![0.0; self.codes.len()])
    }
}

fn check_years(dimension: &Dimension, numbers: &[i64]) -> Result<()> {
    let DimType::Time(frequency) = dimension.ty else { return Ok(()) };
    let ordinals = frequency.ordinals();
    if numbers.iter().all(|number| ordinals.contains(number)) {
        return Ok(());
    }
    Err(Error::new(format!(
        "a period of {} lies outside the years {} to {}",
        dimension.name,
        YEARS.start(),
        YEARS.end()
    )))
}

#[cfg(test)]
mod tests {
    use exl_model::period::Frequency;

    use super::*;

    fn cube(years: &[i64], places: &[i64], values: &[f64]) -> Result<Cube> {
        let dims = [Dimension::new("y", DimType::Time(Frequency::Year)), Dimension::new("k", DimType::Text)];
        let dictionaries = vec![vec![], vec!["z".into(), "a".into()]];
        let columns = Columns { keys: vec![years.to_vec(), places.to_vec()], dictionaries, values: values.to_vec() };
        Cube::from_columns(&dims.into_iter().collect(), columns)
    }

    #[test]
    fn columns_come_back_without_the_absent_values() {
        let columns = cube(&[2020, 2021, 2022], &[0, 1, 1], &[1.0, 2.0, f64::INFINITY]).unwrap().columns().unwrap();
        assert_eq!(columns.keys, [[2021, 2020], [0, 1]]);
        assert_eq!(
            (&columns.dictionaries[1][..], &columns.values[..]),
            (&["a".into(), "z".into()][..], &[2.0, 1.0][..])
        );
        assert!(cube(&[], &[], &[]).unwrap().is_empty());
    }

    #[test]
    fn repeats_and_impossible_years_are_refused() {
        assert_eq!(cube(&[5, 5], &[1, 1], &[1.0, 2.0]).unwrap_err().cause, "the key y = 5, k = \"a\" is repeated");
        assert!(cube(&[10_000], &[1], &[1.0]).unwrap_err().cause.contains("outside the years"));
    }
}
