//! Properties of reading and writing, at the crate's interface.

mod damage;
mod dialects;
mod large;
mod results;
mod tables;

use std::path::Path;

use exl_data::{Error, NoTables, Progress, Provider, Reader};
use exl_model::schema::{DimType, Dimension};
use exl_model::source::{Column, Input, KeyField, MeasureField, Source, Structure};

/// A key as results spell it, with `|` between its members, and its value.
type Tuple = (String, f64);

/// A cube over one path, with dimensions such as `geo: text, day: day` and the measure `value`.
fn cube(folder: &Path, path: &str, dimensions: &str) -> Source {
    let key = |(name, ty): (&str, &str)| KeyField {
        dimension: Dimension::new(name, DimType::from_name(ty).unwrap()),
        column: Column::Implied,
    };
    let keys = dimensions.split(", ").filter_map(|dimension| dimension.split_once(": ")).map(key).collect();
    let measure = MeasureField { name: "value".into(), ty: None, column: Column::Implied };
    Source {
        inputs: vec![Input::File { folder: folder.into(), path: path.into() }],
        structure: Some(Structure { keys, measure }),
        ..Source::default()
    }
}

fn batches(source: &Source, provider: &dyn Provider) -> Result<Vec<Vec<Tuple>>, Error> {
    let reader = Reader::new(source, provider)?;
    let mut all = vec![];
    reader.read(
        &Progress::default(),
        |_: &mut (), batch| {
            let key = |row: usize| {
                Vec::from_iter(
                    batch.keys.iter().enumerate().map(|(column, codes)| reader.member(column, codes[row]).to_string()),
                )
            };
            Ok::<_, Error>(batch.values.iter().enumerate().map(|(row, value)| (key(row).join("|"), *value)).collect())
        },
        |tuples| {
            all.push(tuples);
            Ok(())
        },
    )?;
    Ok(all)
}

fn tuples(source: &Source) -> Result<Vec<Tuple>, Error> {
    batches(source, &NoTables).map(|batches| batches.concat())
}

/// Reads one file with these contents.
fn read(name: &str, contents: impl AsRef<[u8]>, dimensions: &str) -> Result<Vec<Tuple>, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    tuples(&cube(folder.path(), name, dimensions))
}
