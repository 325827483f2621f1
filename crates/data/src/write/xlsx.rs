//! Results as one workbook. Texts and periods are string cells, so nothing in them is run or reinterpreted.

use std::io::{self, Write};

use exl_model::schema::DimType;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};

use super::Output;

/// A sheet has 1,048,576 rows, and the header takes one.
const MOST_ROWS: usize = (1 << 20) - 1;
const LONGEST_NAME: usize = 31;
const BLOCK_ROWS: usize = 16_384;

/// A spreadsheet keeps 15 digits of a number.
const EXACT_INTS: std::ops::Range<i64> = -999_999_999_999_999..1_000_000_000_000_000;

/// Writes an xlsx workbook with a sheet for each result.
pub fn workbook(outputs: &[Output<'_>], out: &mut (dyn Write + Send)) -> io::Result<()> {
    if let Some(Output { name, rows, .. }) = outputs.iter().find(|output| output.rows > MOST_ROWS) {
        let message =
            format!("`{name}` has {rows} rows, and a sheet holds {MOST_ROWS}; use `--format csv` or `parquet`");
        return Err(io::Error::other(message));
    }
    let mut workbook = Workbook::new();
    let mut names = vec![];
    for output in outputs {
        names.push(sheet_name(output.name, &names));
        let sheet = workbook.add_worksheet_with_constant_memory().map_err(io::Error::other)?;
        let written = sheet.set_name(&names[names.len() - 1]).and_then(|sheet| fill(sheet, output));
        written.map_err(|error| io::Error::other(format!("`{}` does not fit in a sheet: {error}", output.name)))?;
    }
    out.write_all(&workbook.save_to_buffer().map_err(io::Error::other)?)
}

/// The cube's name, as far as a sheet may have it.
fn sheet_name(cube: &str, taken: &[String]) -> String {
    let allowed = cube.replace(['[', ']', ':', '*', '?', '/', '\\', '\''], "_");
    let numbered = (1..).map(|number| {
        let suffix = if number == 1 { String::new() } else { format!("~{number}") };
        allowed.chars().take(LONGEST_NAME - suffix.len()).collect::<String>() + &suffix
    });
    // Excel keeps `History` for itself.
    let is_free = |name: &String| {
        !taken.iter().map(String::as_str).chain(["history"]).any(|other| other.to_lowercase() == name.to_lowercase())
    };
    numbered.into_iter().find(is_free).unwrap_or_default()
}

fn fill(sheet: &mut Worksheet, output: &Output<'_>) -> Result<(), XlsxError> {
    let bold = Format::new().set_bold();
    let names = output.dimensions.iter().map(|dimension| &*dimension.name);
    for (column, heading) in (0..).zip(names.chain(output.measures.iter().map(|(heading, _)| *heading))) {
        sheet.set_column_width(column, 16)?.write_string_with_format(0, column, heading, &bold)?;
    }
    sheet.set_freeze_panes(1, 0)?;
    let mut members = vec![vec![]; output.dimensions.len()];
    for rows in output.blocks(BLOCK_ROWS) {
        members.iter_mut().enumerate().for_each(|(dimension, members)| output.fill(dimension, rows.clone(), members));
        for (position, row) in rows.enumerate() {
            let line = row as u32 + 1;
            for (dimension, members) in members.iter().enumerate() {
                match (output.dimensions[dimension].ty, members[position]) {
                    (DimType::Int, number) if EXACT_INTS.contains(&number) => {
                        sheet.write_number(line, dimension as u16, number as f64)?
                    }
                    (_, member) => sheet.write_string(line, dimension as u16, output.spelling(dimension, member))?,
                };
            }
            for (column, (_, values)) in
                (members.len() as u16..).zip(&output.measures).filter(|(_, (_, values))| !values[row].is_nan())
            {
                sheet.write_number(line, column, values[row])?;
            }
        }
    }
    Ok(())
}
