//! A relation's rows as Parquet files.

use std::fs::{self, File};
use std::ops::Range;
use std::path::{Path, PathBuf};

use exl_data::write::{self, Output, OutputFormat};
use exl_data::{Cell, DataFile, Progress, Rows};
use exl_kernel::Columns;
use exl_model::period::Frequency;
use exl_model::schema::{DimType, Dimension};
use exl_model::source::ReadOptions;

use super::rows::Collector;
use super::sql::{Layout, Wire, out_of_range};
use crate::{Error, Result};

pub fn write_parquet(layout: &Layout, rows: &Columns, file: &mut File) -> std::io::Result<()> {
    let dimension = |(position, wire): (usize, Wire)| {
        let ty = match wire {
            Wire::Text => DimType::Text,
            Wire::Int | Wire::Year => DimType::Int,
            Wire::Date => DimType::Time(Frequency::Day),
        };
        Dimension::new(format!("key{position}"), ty)
    };
    let keys = layout.dated(rows);
    let output = Output {
        name: "rows",
        dimensions: &layout.wires().into_iter().enumerate().map(dimension).collect::<Vec<_>>(),
        dictionaries: rows.dictionaries.iter().map(Vec::as_slice).collect(),
        rows: rows.values.len(),
        keys: &|column: usize, range: Range<usize>, out: &mut Vec<i64>| out.extend(&keys[column][range]),
        measures: vec![("value", &rows.values)],
    };
    write::write(&output, OutputFormat::Parquet, file)
}

pub fn read_folder(folder: &Path, layout: &Layout, rows: &mut Collector) -> Result<()> {
    let entries = fs::read_dir(folder).map_err(|error| Error::writing(folder, &error))?;
    for path in entries.flatten().map(|entry| entry.path()).filter(|path| path.extension() == Some("parquet".as_ref()))
    {
        read_parquet(path, layout, rows)?;
    }
    Ok(())
}

fn read_parquet(path: PathBuf, layout: &Layout, collector: &mut Collector) -> Result<()> {
    let file = DataFile { name: path.display().to_string(), path: Some(path) };
    let mut table = exl_data::open_table(&file, &ReadOptions::default(), &[], &Progress::default())?;
    let (mut rows, width) = (Rows::default(), layout.types.len());
    while let Some(part) = table.next_part()? {
        rows.clear();
        part(&mut rows)?;
        for row in 0..rows.len() {
            for column in 0..width {
                match rows.cell(row, column) {
                    Cell::Text(text) => collector.text(column, text),
                    Cell::Int(number) | Cell::Date(number) => collector.number(column, number),
                    _ => return Err(out_of_range()),
                }
            }
            let Cell::Number(value) = rows.cell(row, width) else {
                return Err(Error::new("the engine gave no number"));
            };
            collector.value(value);
        }
    }
    Ok(table.finish()?)
}
