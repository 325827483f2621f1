//! Any bytes give a cube or an error, and split into the cells that the `csv` crate finds.
#![no_main]

use std::path::Path;

use exl_data::{DataFile, Error, NoTables, Progress, Reader, Rows};
use exl_model::source::{Header, Input, ReadOptions, Source};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("x.csv"), bytes).unwrap();
    _ = read_as_cube(folder.path());
    if let (Ok(ours), Some(theirs)) = (cells(folder.path()), reference_cells(bytes)) {
        assert_eq!(ours, theirs);
    }
});

fn read_as_cube(folder: &Path) -> Result<(), Error> {
    let input = Input::File { folder: folder.into(), path: "x.csv".into() };
    let mut source = Source { inputs: vec![input], ..Source::default() };
    source.structure = exl_data::inspect(&source).inferred;
    Reader::new(&source, &NoTables)?.read(
        &Progress::default(),
        |_: &mut (), batch| {
            assert!(batch.values.iter().all(|value| value.is_finite()));
            assert!(batch.keys.iter().all(|column| column.len() == batch.values.len()));
            Ok(())
        },
        Ok,
    )
}

fn cells(folder: &Path) -> Result<Vec<Vec<String>>, Error> {
    let options = ReadOptions { delimiter: Some(','), header: Some(Header::None), ..ReadOptions::default() };
    let mut table = exl_data::open_table(&DataFile::find(folder, "x.csv")?[0], &options, &[], &Progress::default())?;
    let mut all = vec![];
    while let Some(part) = table.next_part()? {
        let mut rows = Rows::default();
        part(&mut rows)?;
        let row = |row| (0..rows.width(row)).map(|column| rows.cell(row, column).to_string()).collect();
        all.extend((0..rows.len()).map(row));
    }
    Ok(all)
}

/// `None` where the two differ on purpose: spaces around quotes, a `sep=` line, and text that is not plain UTF-8.
fn reference_cells(bytes: &[u8]) -> Option<Vec<Vec<String>>> {
    let text = str::from_utf8(bytes).ok()?;
    if [" \"", "\" ", "sep=", "\u{feff}"].iter().any(|sign| text.to_lowercase().contains(sign)) {
        return None;
    }
    let records = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(bytes).into_records();
    let rows = records.map(|record| Vec::from_iter(record.unwrap().iter().map(String::from)));
    Some(rows.filter(|row| row.iter().any(|cell| !cell.trim().is_empty())).collect())
}
