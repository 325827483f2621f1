//! Workbooks: xlsx, xls, xlsb and ods.

use std::collections::VecDeque;
use std::io::Cursor;

use calamine::{Data, DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Sheets};
use exl_model::date_pattern::{MICROS_PER_DAY, MICROS_PER_SECOND};
use exl_model::diagnostic::Code;
use exl_model::names;
use exl_model::period::Period;
use exl_model::source::{Header, ReadOptions, SourceFix, SourcePart};

use super::Extent;
use super::header::{self, Expected, Headings};
use crate::error::shown;
use crate::{Cell, DataFile, Error, Part, Progress, Result, Rows, Table};

const PART_ROWS: usize = 16_384;
const SAMPLE_ROWS: u64 = 2_000;

type Workbook = Sheets<Cursor<bytes::Bytes>>;

/// The rows under the header.
pub struct Sheet {
    parts: VecDeque<Rows>,
    is_whole: bool,
}

impl Table for Sheet {
    fn columns(&self) -> &[String] {
        &[]
    }

    fn is_finished(&self) -> bool {
        self.is_whole && self.parts.is_empty()
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        Ok(self.parts.pop_front().map(|part| -> Part {
            Box::new(|rows| {
                *rows = part;
                Ok(())
            })
        }))
    }
}

pub fn open(
    file: &DataFile,
    options: &ReadOptions,
    expected: &Expected,
    extent: Extent,
    progress: &Progress,
) -> Result<(Headings, Sheet)> {
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(file.read_bytes(progress)?)).map_err(|_| {
        Error::new("this is not a workbook, or it is damaged or protected by a password")
            .with_option("if it is text", r#"format = "csv""#)
    })?;
    let name = sheet_name(&workbook, options)?;
    let first = header::first_line(options);
    let first_data = options.rows.map_or(first, |rows| rows.first.max(first));
    let last = options.rows.and_then(|rows| rows.last).unwrap_or(u64::MAX);
    let limit = if extent == Extent::Sample { last.min(first_data.saturating_add(SAMPLE_ROWS)) } else { last };

    let mut collector = Collector { parts: VecDeque::from([Rows::default()]), line: None };
    let is_wanted = |line: u64| line >= first_data || options.header == Some(Header::Line(line));
    read_cells(&mut workbook, &name, limit.max(first), |line, column, cell| {
        if is_wanted(line) {
            collector.add(line, column, cell);
        }
    })?;
    collector.end_row();
    let mut parts = collector.parts;

    let mut sample = Rows::default();
    sample.extend(&parts[0], 0..parts[0].len().min(header::SAMPLE_ROWS));
    let row = header::find(&sample, options, expected)?;
    let mut body = Rows::default();
    body.extend(&parts[0], row.map_or(0, |row| row + 1)..parts[0].len());
    parts[0] = body;
    let others = workbook.sheets_metadata().iter().filter(|sheet| sheet.name != name && options.sheet.is_none());
    let others = names::listed(others.take(8).map(|sheet| shown(&sheet.name)), "or");
    let note = (!others.is_empty())
        .then(|| format!("this is the sheet {}, and the `sheet` option can name {others}", shown(&name)));
    Ok((Headings { note, ..Headings::new(&sample, row) }, Sheet { parts, is_whole: extent == Extent::Whole }))
}

fn sheet_name(workbook: &Workbook, options: &ReadOptions) -> Result<String> {
    let sheets = workbook.sheets_metadata();
    let Some(wanted) = &options.sheet else {
        let first =
            sheets.iter().find(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
        return first.map(|sheet| sheet.name.clone()).ok_or_else(|| Error::new("the workbook has no visible sheet"));
    };
    let all: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
    if let [position] = exl_model::source::matching_columns(wanted, &all)[..] {
        return Ok(all[position].to_string());
    }
    let listed = names::listed(all.iter().map(|name| shown(name)), "and");
    let error =
        Error::new(format!("there is no sheet {}", shown(wanted))).with_help(format!("the workbook has {listed}"));
    let error = error.with_code(Code::BadArgument).on(SourcePart::Option("sheet"));
    Err(match names::nearest(wanted, all.iter().copied()) {
        Some(near) => error.with_fix(SourceFix::Replace(near.into())),
        None => error,
    })
}

/// Visits the cells row by row up to line `last`.
fn read_cells(
    workbook: &mut Workbook,
    name: &str,
    last: u64,
    mut visit: impl FnMut(u64, usize, Cell<'_>),
) -> Result<()> {
    let damaged =
        |error: &dyn std::fmt::Display| Error::new(format!("the sheet {} cannot be read: {error}", shown(name)));
    if let Sheets::Xlsx(workbook) = workbook {
        // Streaming spares a rectangle as large as the farthest cell.
        let mut cells = workbook.worksheet_cells_reader(name).map_err(|error| damaged(&error))?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(|error| damaged(&error))? {
            let (line, column) = (u64::from(cell.pos.0) + 1, cell.pos.1 as usize);
            match cell.value {
                _ if line > last => return Ok(()),
                DataRef::SharedString(text) => visit(line, column, Cell::Text(text)),
                DataRef::Empty if cell.formula.is_some() => {
                    visit(line, column, Cell::Text("#formula never calculated"))
                }
                value => with_cell(&value.into(), |cell| visit(line, column, cell)),
            }
        }
        return Ok(());
    }
    let range = workbook.worksheet_range(name).map_err(|error| damaged(&error))?;
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, value) in range.used_cells() {
        let line = u64::from(top) + row as u64 + 1;
        if line > last {
            return Ok(());
        }
        with_cell(value, |cell| visit(line, left as usize + column, cell));
    }
    Ok(())
}

fn with_cell(value: &Data, visit: impl FnOnce(Cell<'_>)) {
    match value {
        Data::Empty => visit(Cell::Empty),
        Data::Int(number) => visit(Cell::Int(*number)),
        Data::Float(number) => visit(Cell::Number(*number)),
        Data::Bool(truth) => visit(Cell::Bool(*truth)),
        Data::String(text) | Data::DateTimeIso(text) | Data::DurationIso(text) => visit(Cell::Text(text)),
        Data::DateTime(moment) => visit(date(moment).unwrap_or(Cell::Number(moment.as_f64()))),
        Data::Error(error) => visit(Cell::Text(&error.to_string())),
    }
}

fn date(moment: &ExcelDateTime) -> Option<Cell<'static>> {
    // Below 1 there is only a time of day, and the upper bound is the year 10000.
    if !moment.is_datetime() || !(1.0..2_958_466.0).contains(&moment.as_f64()) {
        return None;
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let day = Period::from_date(year.into(), month.into(), day.into())?.ordinal;
    let seconds = (i64::from(hour) * 60 + i64::from(minute)) * 60 + i64::from(second);
    Some(match seconds * MICROS_PER_SECOND + i64::from(milli) * 1000 {
        0 => Cell::Date(day),
        micros => Cell::Timestamp(day * MICROS_PER_DAY + micros),
    })
}

/// Gathers cells into rows, and rows into parts.
struct Collector {
    parts: VecDeque<Rows>,
    line: Option<u64>,
}

impl Collector {
    fn add(&mut self, line: u64, column: usize, cell: Cell<'_>) {
        if cell.is_blank() {
            return;
        }
        if self.line != Some(line) {
            self.end_row();
            self.line = Some(line);
            if self.part().len() == PART_ROWS {
                self.parts.push_back(Rows::default());
            }
        }
        self.part().set(column, cell);
    }

    fn end_row(&mut self) {
        if let Some(line) = self.line.take() {
            self.part().end_row(line);
        }
    }

    fn part(&mut self) -> &mut Rows {
        let last = self.parts.len() - 1;
        &mut self.parts[last]
    }
}
