//! Reads a table of variants, in any format and dialect that a source may have.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use exl_data::{DataFile, Error, NoTables, Progress, Reader, Result, Rows, open_table};
use exl_model::names::{listed, quoted};
use exl_model::schema::{DimType, Dimension};
use exl_model::source::{Column, Input, KeyField, MeasureField, ReadOptions, Source, Structure, matching_columns};
use exl_planner::Amount;
use exl_planner::knapsack::Totals;

const MOST_VARIANTS: usize = 100_000;

pub struct Variant {
    pub stage: String,
    pub name: String,
    pub line: u64,
    pub totals: Totals,
}

/// The variants of each stage. Both are in the order of the file.
pub fn read(path: &Path, maximized: Option<&str>) -> Result<Vec<Vec<Variant>>> {
    let name = path.to_string_lossy();
    read_stages(&name, maximized).map_err(|mut error| {
        // The reader's advice is to change a declaration, and this table has none.
        error.help.take_if(|help| help.contains('`'));
        error.in_file(&name)
    })
}

fn read_stages(path: &str, maximized: Option<&str>) -> Result<Vec<Vec<Variant>>> {
    let columns: Vec<&str> = ["stage", "variant", "time", "cost"].into_iter().chain(maximized).collect();
    let lines = complete_lines(path, &columns)?;
    let (names, times) = numbers(path, "time", &lines)?;
    let costs = numbers(path, "cost", &lines)?.1;
    let losses = match maximized {
        Some(column) => numbers(path, column, &lines)?.1.into_iter().map(|gain| -gain).collect(),
        None => times.clone(),
    };
    let (mut stages, mut positions) = (Vec::<Vec<Variant>>::new(), HashMap::new());
    for (row, [stage, name]) in names.into_iter().enumerate() {
        let totals = Totals { loss: losses[row], cost: costs[row], time: times[row] };
        if totals.time < Amount::ZERO {
            return Err(in_cell(Error::new(format!("the time {} is negative", totals.time)), lines[row], "time"));
        }
        let position = *positions.entry(stage.clone()).or_insert(stages.len());
        stages.resize_with(positions.len(), Vec::new);
        stages[position].push(Variant { stage, name, line: lines[row], totals });
    }
    Ok(stages)
}

/// The line of each variant. A source would skip a row with a missing figure, but here that would change the choice.
fn complete_lines(path: &str, columns: &[&str]) -> Result<Vec<u64>> {
    let files = DataFile::find(Path::new(""), path)?;
    let [file] = &files[..] else { return Err(Error::new("more than one file matches")) };
    if file.is_pipe() {
        return Err(Error::new("this is not a regular file"));
    }
    let mut table = open_table(file, &ReadOptions::default(), columns, &Progress::default())?;
    let position = |name: &&str| {
        matching_columns(name, table.columns()).first().copied().ok_or_else(|| {
            let headings = listed(table.columns().iter().map(|heading| quoted(heading)), "and");
            let help = if headings.is_empty() { "the file is empty".into() } else { format!("it has {headings}") };
            Error::new(format!("there is no column {}", quoted(name))).with_help(help)
        })
    };
    let positions = columns.iter().map(position).collect::<Result<Vec<usize>>>()?;
    let (mut lines, mut rows) = (Vec::new(), Rows::default());
    while let Some(part) = table.next_part()? {
        rows.clear();
        part(&mut rows)?;
        for row in 0..rows.len() {
            for (column, position) in columns.iter().zip(&positions).skip(2) {
                let text = rows.cell(row, *position).to_string();
                if !text.contains(|character: char| character.is_ascii_digit()) {
                    let error = Error::new(format!("a number is needed, and the cell holds {}", quoted(text.trim())));
                    return Err(in_cell(error, rows.line(row), column));
                }
            }
            lines.push(rows.line(row));
        }
        if lines.len() > MOST_VARIANTS {
            return Err(Error::new(format!("there are more than {MOST_VARIANTS} variants")));
        }
    }
    Ok(lines)
}

/// The stage and variant of each row, and its number in one column.
fn numbers(path: &str, column: &str, lines: &[u64]) -> Result<(Vec<[String; 2]>, Vec<Amount>)> {
    let key = |name: &str| KeyField { dimension: Dimension::new(name, DimType::Text), column: Column::Implied };
    let measure = MeasureField { name: "value".into(), ty: None, column: Column::Named(column.to_owned()) };
    let source = Source {
        structure: Some(Structure { keys: vec![key("stage"), key("variant")], measure }),
        inputs: vec![Input::File { folder: PathBuf::new(), path: path.to_owned() }],
        filter: None,
        combine: None,
        options: ReadOptions::default(),
    };
    let reader = Reader::new(&source, &NoTables)?;
    let (mut names, mut values) = (Vec::new(), Vec::new());
    reader.read::<(), _, Error>(
        &Progress::default(),
        |(), batch| Ok(batch.clone()),
        |batch| {
            let name = |row: usize| [0, 1].map(|key| reader.member(key, batch.keys[key][row]).to_string());
            names.extend((0..batch.values.len()).map(name));
            values.extend(&batch.values);
            Ok(())
        },
    )?;
    if values.len() != lines.len() {
        return Err(Error::new(format!("the column {} lacks the number of some variant", quoted(column))));
    }
    let amount = |(value, line): (&f64, &u64)| {
        let too_large = || Error::new(format!("{value:e} is beyond the largest figure, {:e}", Amount::LARGEST));
        Amount::new(*value).ok_or_else(|| in_cell(too_large(), *line, column))
    };
    Ok((names, values.iter().zip(lines).map(amount).collect::<Result<_>>()?))
}

fn in_cell(error: Error, line: u64, column: &str) -> Error {
    error.at(format!("column {}", quoted(column))).at_line(line)
}
