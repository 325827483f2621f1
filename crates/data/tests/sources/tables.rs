//! Typed cells: from a provider, from a workbook, and through the interface of rows.

use std::path::PathBuf;

use exl_data::{Cell, DataFile, Error, Part, Progress, Provider, Result, Rows, Table, open_table};
use exl_model::source::{Column, Input, ReadOptions, Source};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use super::{batches, cube, read};

#[derive(Clone)]
struct Supplied {
    columns: Vec<String>,
    rows: Vec<[Cell<'static>; 2]>,
    late_fault: Option<&'static str>,
}

impl Table for Supplied {
    fn columns(&self) -> &[String] {
        &self.columns
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        let line = self.rows.len() as u64;
        Ok(self.rows.pop().map(|cells| -> Part {
            Box::new(move |rows| {
                rows.file = Some("meters.json".into());
                cells.into_iter().for_each(|cell| rows.push(cell));
                rows.end_row(line);
                Ok(())
            })
        }))
    }

    fn finish(&mut self) -> Result<()> {
        self.late_fault.map_or(Ok(()), |cause| Err(Error::new(cause)))
    }
}

impl Provider for Supplied {
    fn open(&self, _: &Input, _: &Progress) -> Result<Box<dyn Table>> {
        Ok(Box::new(self.clone()))
    }

    fn files(&self, _: &Input) -> Result<Vec<PathBuf>> {
        Ok(vec![])
    }
}

#[test]
fn supplied_cells_follow_the_rules_of_files() {
    let source = Source { inputs: vec![Input::Wrangled("readings".into())], ..cube("".as_ref(), "", "month: month") };
    let read = |rows: &[[Cell<'static>; 2]], late_fault| {
        let table = Supplied { columns: vec!["Month".into(), "value".into()], rows: rows.to_vec(), late_fault };
        batches(&source, &table).map(|batches| batches.concat()).map_err(|error| error.message())
    };
    let rows = [
        [Cell::Text("Mar 1970"), Cell::Text("2,5")],
        [Cell::Date(31), Cell::Empty],
        [Cell::Timestamp(-1), Cell::Int(4)],
    ];
    assert_eq!(read(&rows, None), Ok(vec![("1969-12".into(), 4.0), ("1970-03".into(), 2.5)]));
    assert_eq!(read(&rows, Some("no such field")), Err("readings.wrangle: no such field".into()));
    let expected = "meters.json, line 1, column \"value\": \"true\" is not a finite number";
    assert_eq!(read(&[[Cell::Date(0), Cell::Bool(true)]], None), Err(expected.into()));
}

#[test]
fn a_sheet_may_have_titles_a_margin_and_date_cells() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_hidden(true).write(0, 0, "settings").unwrap();
    let sheet = workbook.add_worksheet().set_active(true);
    let date = Format::new().set_num_format("dd/mm/yyyy hh:mm");
    sheet.write(1, 1, "Sales").unwrap().write_row(3, 1, ["Day", "Code", "Value"]).unwrap();
    for (row, moment, value) in [(4, "2020-02-01T00:00:00", 1.234), (6, "2020-02-29T23:59:00", 2.0)] {
        sheet.write_with_format(row, 1, ExcelDateTime::parse_from_str(moment).unwrap(), &date).unwrap();
        sheet.write(row, 2, 7).unwrap().write(row, 3, value).unwrap();
    }
    let found = read("x.xlsx", workbook.save_to_buffer().unwrap(), "day: day, code: text");
    assert_eq!(found, Ok(vec![("2020-02-01|7".into(), 1.234), ("2020-02-29|7".into(), 2.0)]));
}

#[test]
fn rows_come_with_their_lines_and_without_titles() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("x.csv"), "Staff\r\n\r\nname;pay\r\n\"A\r\nB\";1\r\n;\r\nC;\r\n").unwrap();
    let file = &DataFile::find(folder.path(), "x.csv").unwrap()[0];
    let mut table = open_table(file, &ReadOptions::default(), &[], &Progress::default()).unwrap();
    assert_eq!(table.columns(), ["name", "pay"]);
    let mut rows = Rows::default();
    table.next_part().unwrap().unwrap()(&mut rows).unwrap();
    let found = Vec::from_iter((0..rows.len()).map(|row| (rows.line(row), rows.cell(row, 0), rows.cell(row, 1))));
    assert_eq!(found, [(4, Cell::Text("A\r\nB"), Cell::Text("1")), (7, Cell::Text("C"), Cell::Text(""))]);
    assert!(table.next_part().unwrap().is_none());
}

#[test]
fn captions_above_the_periods_are_passed_over() {
    let read = |text: &str| {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("x.csv"), text).unwrap();
        let mut source = crate::cube(folder.path(), "x.csv", "k: text, year: year");
        let keys = &mut source.structure.as_mut().unwrap().keys;
        (keys[0].column, keys[1].column) = (Column::Position(1), Column::Headings);
        crate::tuples(&source).map_err(|error| error.message())
    };
    let expected = Ok(vec![("a|1995".to_owned(), 1.5), ("a|1996".to_owned(), 2.0)]);
    assert_eq!(read("Area\n;On;On\n;31.12.1995;31.12.1996\na;1,5;2\n"), expected);
    assert_eq!(read(",Year,Year\n,1995,1996\na,1.5,2\n"), expected);
    assert!(read("k,first,second\na,1995,1996\nb,1,2\n").unwrap_err().contains("no heading is a year"));
}

#[test]
fn a_note_above_the_data_is_not_offered_as_a_missing_value() {
    let message =
        crate::read("x.csv", "year,value\nCode,CDKO\nUnit,Index\n2020,1\n", "year: year").unwrap_err().to_string();
    assert!(message.contains("header = 1, rows = 4..") && !message.contains("missing"), "{message}");
}
