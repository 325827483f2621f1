//! What a run says when it ends.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use exl_executor::{Checked, Outcome, heading, sample, shown};
use exl_model::program::Program;
use exl_model::report::{Cell, Preview, PreviewColumn, counted, grouped};

use crate::terminal::{Columns, printable, value};

/// With more results than this, only their sizes are shown.
const MOST_TABLES: usize = 4;
const MOST_LINES: usize = 40;
const MOST_OFFENDERS: usize = 10;
const WIDEST_CELL: usize = 40;

pub fn outcome(program: &Program, outcome: &Outcome, out: &Path) -> io::Result<()> {
    let printed = results(outcome, &mut BufWriter::new(io::stdout().lock()));
    let messages = &mut BufWriter::new(io::stderr().lock());
    if outcome.is_published && program.results.is_empty() {
        writeln!(messages, "note: there is no result to write")?;
    }
    losses(program, outcome, out, messages)?;
    for checked in outcome.assertions.iter().filter(|checked| !checked.verdict.passed) {
        failure(program, checked, messages)?;
    }
    if !outcome.is_published {
        writeln!(messages, "no result was published")?;
    }
    printed
}

fn results(outcome: &Outcome, out: &mut impl Write) -> io::Result<()> {
    for result in outcome.results.iter().take(MOST_LINES) {
        let rows = counted(result.sample.total.unwrap_or_default(), "row");
        writeln!(out, "wrote {} to {}: {rows}", result.sample.name, shown(&result.path))?;
        if outcome.results.len() <= MOST_TABLES {
            table(&result.sample, out)?;
        }
    }
    if outcome.results.len() > MOST_LINES {
        writeln!(out, "wrote {}", counted((outcome.results.len() - MOST_LINES) as u64, "more result"))?;
    }
    let passed = outcome.assertions.iter().filter(|checked| checked.verdict.passed).count();
    if passed > 0 {
        writeln!(out, "{} passed", counted(passed as u64, "check"))?;
    }
    out.flush()
}

fn losses(program: &Program, outcome: &Outcome, folder: &Path, out: &mut impl Write) -> io::Result<()> {
    let mut lossy = outcome.cubes.iter().filter(|report| !report.losses.is_empty());
    for report in lossy.by_ref().take(MOST_LINES) {
        let cube = program.cubes.iter().find(|cube| cube.name == report.name).expect("a report is of a cube");
        for sentence in report.losses.sentences() {
            writeln!(out, "note: {}: {}", heading(&cube.name, &cube.origin), printable(&sentence))?;
        }
    }
    let more = lossy.count() as u64;
    if more > 0 && outcome.is_published {
        let record = folder.join("run.json");
        writeln!(out, "note: {} has such notes on {}", shown(&record), counted(more, "more statement"))?;
    }
    Ok(())
}

fn failure(program: &Program, checked: &Checked, out: &mut impl Write) -> io::Result<()> {
    let Checked { position, verdict, path } = checked;
    let assertion = &program.assertions[*position];
    let kind = if assertion.is_fatal { "error: assert" } else { "warning: warn" };
    writeln!(out, "{kind} {} {}", heading(&assertion.name, &assertion.origin), verdict.summary())?;
    table(&sample(&assertion.name, &verdict.offenders, MOST_OFFENDERS), out)?;
    match path {
        Some(path) if !verdict.offenders.is_empty() => {
            writeln!(out, "  the offenders are in {}", shown(path))
        }
        _ => Ok(()),
    }
}

/// Indented, with numbers to the right. A table without rows is left out.
fn table(table: &Preview, out: &mut impl Write) -> io::Result<()> {
    if table.rows.is_empty() {
        return Ok(());
    }
    let heading = |column: &PreviewColumn| (shortened(&column.name), matches!(column.ty.as_str(), "number" | "int"));
    let mut columns = Columns::aligned(table.columns.iter().map(heading));
    table.rows.iter().for_each(|row| columns.push(row.iter().map(cell)));
    columns.write_indented("  ", out)?;
    match table.total.unwrap_or_default() - table.rows.len() as u64 {
        0 => Ok(()),
        more => writeln!(out, "  … and {} more", grouped(more)),
    }
}

fn cell(cell: &Cell) -> String {
    match cell {
        Cell::Null => value(None),
        Cell::Number(number) => value(Some(*number)),
        Cell::Bool(value) => value.to_string(),
        Cell::Int(value) => value.to_string(),
        Cell::Text(text) => shortened(text),
    }
}

fn shortened(text: &str) -> String {
    let text = printable(text);
    match text.char_indices().nth(WIDEST_CELL) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
