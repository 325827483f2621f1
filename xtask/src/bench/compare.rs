//! Checks that two programs wrote the same rows, whatever their order and their way of printing numbers.

use std::cmp::Ordering;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::shell::{program, run};

const TOLERANCE: f64 = 1e-9;

#[derive(Debug, PartialEq, PartialOrd)]
enum Cell {
    Null,
    Number(f64),
    Text(String),
}

type Row = Vec<Cell>;

pub fn results(folder: &Path, ours: &[String], theirs: &[String]) -> Result<()> {
    ensure!(!ours.is_empty() && ours.len() == theirs.len(), "both must name the same number of results");
    for (ours, theirs) in ours.iter().zip(theirs) {
        ensure!(ours != theirs, "both write {ours}");
        let read = |file: &str| sorted_rows(&folder.join(file)).with_context(|| format!("cannot read {file}"));
        same_rows(&read(ours)?, &read(theirs)?).with_context(|| format!("{ours} against {theirs}"))?;
    }
    Ok(())
}

fn same_rows(ours: &[Row], theirs: &[Row]) -> Result<()> {
    ensure!(ours.len() == theirs.len(), "{} rows against {}", ours.len(), theirs.len());
    ensure!(!ours.is_empty(), "there are no rows to compare");
    for (ours, theirs) in ours.iter().zip(theirs) {
        let agree = ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| same_cell(a, b));
        ensure!(agree, "{ours:?} against {theirs:?}");
    }
    Ok(())
}

fn same_cell(a: &Cell, b: &Cell) -> bool {
    match (a, b) {
        (Cell::Number(a), Cell::Number(b)) => (a - b).abs() <= TOLERANCE * a.abs().max(b.abs()).max(1.0),
        _ => a == b,
    }
}

fn sorted_rows(path: &Path) -> Result<Vec<Row>> {
    let mut rows = match path.extension().and_then(|extension| extension.to_str()) {
        Some("csv") => csv_rows(path)?,
        Some("jsonl") => json_rows(path)?,
        Some("parquet") => parquet_rows(path)?,
        _ => bail!("a result must be .csv, .jsonl or .parquet"),
    };
    rows.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(Ordering::Equal));
    Ok(rows)
}

fn text_cell(text: &str) -> Cell {
    match text.parse::<f64>() {
        Ok(number) if number.is_finite() => Cell::Number(number),
        _ if text.is_empty() => Cell::Null,
        _ => Cell::Text(text.to_owned()),
    }
}

fn csv_rows(path: &Path) -> Result<Vec<Row>> {
    csv::Reader::from_path(path)?.into_records().map(|record| Ok(record?.iter().map(text_cell).collect())).collect()
}

fn parquet_rows(path: &Path) -> Result<Vec<Row>> {
    let folder = tempfile::tempdir()?;
    std::fs::copy(path, folder.path().join("rows.parquet"))?;
    run(program("duckdb")?.current_dir(folder.path()).args(["-c", "COPY (FROM 'rows.parquet') TO 'rows.csv'"]))?;
    csv_rows(&folder.path().join("rows.csv"))
}

fn json_rows(path: &Path) -> Result<Vec<Row>> {
    let records = serde_json::Deserializer::from_reader(BufReader::new(File::open(path)?)).into_iter();
    records.map(|record| Ok(leaves(&record?))).collect()
}

fn leaves(value: &Value) -> Row {
    match value {
        Value::Null => vec![Cell::Null],
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
        Value::String(text) => vec![text_cell(text)],
        Value::Number(_) | Value::Bool(_) => vec![text_cell(&value.to_string())],
    }
}

#[cfg(test)]
mod tests {
    fn compare(ours: &str, theirs: &str) -> anyhow::Result<()> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("ours.csv"), ours).unwrap();
        std::fs::write(folder.path().join("theirs.jsonl"), theirs).unwrap();
        super::results(folder.path(), &["ours.csv".into()], &["theirs.jsonl".into()])
    }

    #[test]
    fn order_and_rounding_do_not_count() {
        compare("k,value\na,1\nb,0.3\n", r#"{"k":"b","v":0.30000000000000004} {"k":"a","v":1.0}"#).unwrap();
    }

    #[test]
    fn another_value_or_a_missing_row_counts() {
        assert!(compare("k,value\na,1\n", r#"{"k":"a","v":1.001}"#).is_err());
        assert!(compare("k,value\na,1\nb,2\n", r#"{"k":"a","v":1}"#).is_err());
    }
}
