//! Reading a source as the typed tuples of an ATLaS table, in one pass, so that it may be a pipe.

mod labels;
mod tuples;

use std::sync::Arc;
use std::time::SystemTime;

use exl_model::atlas::{Table, Type, timestamp};
use exl_model::period::Frequency;
use exl_model::source::{Input, Inspection, Source, SourcePart};

use self::labels::Labels;
pub use self::tuples::{Places, Texts, Tuples, Values};
use super::cells::{Numbers, Periods};
use super::layout::Finder;
use super::{Context, Origin, Reader};
use crate::formats::{Expected, Extent, Fault, Grid, Opened, Scratch};
use crate::spelling::{Look, number, period};
use crate::{Cell, DataFile, Error, Format, Memo, NoTables, Progress, Result, parallel};

/// Hands over the rows in order, and last any error, until `take` answers false. `source` is the table's declaration.
pub fn read(table: &Table, source: &Source, files: Vec<DataFile>, mut take: impl FnMut(Result<Tuples>) -> bool + Send) {
    let mut read_all = || {
        // A doubt about a pipe's cells is settled by the rows at hand, as in a sample.
        let extent = if files.iter().any(DataFile::is_pipe) { Extent::Sample } else { Extent::Whole };
        let mut reader = Reader::without_streams(source, &NoTables, extent)?;
        reader.expected = expected(source);
        let time = table.source.iter().filter_map(|own| own.time.filter(|time| own.used.contains(time)));
        reader.expected.names.extend(time.map(|time| table.columns[time].name.to_string()));
        reader.add_files(0, files.clone());
        let (mut clock, labels) = (0, Vec::from_iter(table.columns.iter().map(|_| Labels::default())));
        files
            .iter()
            .enumerate()
            .try_for_each(|(stream, file)| read_file(table, &labels, &reader, stream, file, &mut clock, &mut take))
    };
    if let Err(Some(error)) = read_all() {
        take(Err(error));
    }
}

fn expected(source: &Source) -> Expected {
    Expected { wants_local_times: false, ..super::expected(source) }
}

/// The file's position for a column. Without a header, columns are in the declared order.
fn position(opened: &Opened, name: &str, declared: usize) -> Result<usize> {
    match opened.headings.has_header {
        false if declared < opened.headings.names.len() => Ok(declared),
        _ => Finder { headings: &opened.headings, pattern: None }.named(name),
    }
}

/// The error is `None` once `take` has had enough.
fn read_file(
    table: &Table,
    labels: &[Labels],
    reader: &Reader<'_>,
    stream: usize,
    file: &DataFile,
    clock: &mut i64,
    take: &mut (impl FnMut(Result<Tuples>) -> bool + Send),
) -> Result<(), Option<Error>> {
    let options = &reader.source.options;
    let mut opened = Opened::file(file, options, &reader.expected, Extent::Whole, &Progress::default())?;
    // A pipe that ends at once, one file of a glob, or `[]` in JSON just has no rows.
    let is_lone_text = reader.streams.len() == 1 && !file.is_pipe() && opened.format == Some(Format::Delimited);
    if is_lone_text && opened.headings.names.is_empty() {
        return Err(Some(Error::new("the file is empty").in_file(&file.name)));
    }
    let Some(own) = table.source.as_ref().filter(|_| !opened.headings.names.is_empty()) else { return Ok(()) };
    let (mut wanted, mut unused) = (vec![], vec![]);
    for (index, column) in table.columns.iter().enumerate() {
        let found = position(&opened, &column.name, index).map_err(|error| error.in_file(&file.name));
        let found = if own.time == Some(index) { found.ok() } else { Some(found?) };
        if own.used.contains(&index) {
            wanted.push(Wanted { index, ty: column.ty, found, labels: &labels[index] });
        } else if column.ty != Type::Text && matches!(opened.format, Some(Format::Delimited | Format::Spreadsheet)) {
            unused.extend(found.map(|found| (found, column.ty)));
        }
    }
    let mut selected: Vec<usize> = wanted.iter().filter_map(|wanted| wanted.found).collect();
    selected.sort_unstable();
    selected.dedup();
    opened.select(if selected.is_empty() { &[0] } else { &selected });
    let origin = Origin::new(stream, &opened, options);
    let (name, mut is_first): (Arc<str>, _) = (file.name.as_str().into(), true);
    parallel::ordered(
        |(scratch, _): &mut (Scratch, Vec<Memo>)| {
            let chunk = opened.next_chunk(scratch).map_err(|error| error.in_file(&name))?;
            *clock = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as i64).max(*clock);
            Ok(chunk.map(|chunk| (chunk, std::mem::take(&mut is_first), opened.is_finished(), *clock)))
        },
        |(scratch, memos), (chunk, is_first, is_last, arrival)| {
            memos.resize_with(wanted.len(), Memo::default);
            let mut found = vec![];
            let outcome = chunk.visit(origin.headings.packed(), scratch, |grid| {
                let context = Context { reader, origin: &origin, grid, is_first, is_last };
                let (tuples, fault) = decode(&context, &wanted, memos, footer(&context, &unused), arrival, &name);
                found.extend((tuples.len > 0).then_some(Ok(tuples)));
                fault.map_or(Ok(()), |fault| Err(context.locate(fault)))
            });
            found.extend(outcome.err().map(|error| Err(error.in_file(&name))));
            Ok(found)
        },
        // An error is handed over here, since another thread may be waiting on a pipe.
        |found| {
            let goes_on = |tuples: Result<Tuples>| tuples.is_ok() & take(tuples);
            found.into_iter().all(goes_on).then_some(()).ok_or(None)
        },
    )
}

/// A word such as `Total` in a file's last row, where a column that no query reads should have a number or a time.
/// Reading such columns whole would cost as much as the query, and passing over the word would double its sums.
fn footer(context: &Context<'_>, unused: &[(usize, Type)]) -> Option<Fault> {
    let row = context.grid.len().checked_sub(1).filter(|_| context.is_last)?;
    let mut words = unused.iter().filter(|(column, _)| Look::of(context.grid.cell(row, *column)) == Look::Text);
    words.find_map(|&(column, ty)| numbers(context, column, ty, &[row as u32]).err())
}

/// A column that the program reads.
struct Wanted<'l> {
    /// Its position in the table.
    index: usize,
    ty: Type,
    /// Its position in the file. Without one, it is the time of arrival.
    found: Option<usize>,
    labels: &'l Labels,
}

/// The rows up to the first bad cell.
fn decode(
    context: &Context<'_>,
    wanted: &[Wanted<'_>],
    memos: &mut [Memo],
    mut first_fault: Option<Fault>,
    arrival: i64,
    file: &Arc<str>,
) -> (Tuples, Option<Fault>) {
    let grid: &Grid<'_> = context.grid;
    let mut rows: Vec<u32> = (0..first_fault.as_ref().map_or(grid.len() as u32, |fault| fault.row)).collect();
    loop {
        let column = |(wanted, memo): (&Wanted<'_>, &mut Memo)| {
            let values = match (wanted.found, wanted.ty) {
                (Some(column), Type::Text | Type::Null) => {
                    Values::Text(wanted.labels.read(context, column, &rows, memo)?)
                }
                (Some(column), ty) => numbers(context, column, ty, &rows)?,
                (None, _) => Values::Whole(vec![arrival; rows.len()], vec![]),
            };
            Ok((wanted.index, values))
        };
        match wanted.iter().zip(&mut *memos).map(column).collect::<Result<_, Fault>>() {
            Ok(columns) => {
                let lines = grid.lines().take(if grid.has_consecutive_lines() { 1 } else { rows.len() }).collect();
                let unit = if context.origin.format == Some(Format::Parquet) { "row" } else { "line" };
                return (
                    Tuples { len: rows.len(), columns, places: Places { file: file.clone(), unit, lines } },
                    first_fault,
                );
            }
            Err(fault) => {
                rows.truncate(fault.row as usize);
                first_fault = Some(fault);
            }
        }
    }
}

/// A column of any type but text.
fn numbers(context: &Context<'_>, column: usize, ty: Type, rows: &[u32]) -> Result<Values, Fault> {
    let (mut numbers, mut days) = (Numbers::new(context, column), Periods::new(context, column));
    match ty {
        Type::Int => {
            let markers = &context.origin.markers.numbers[..];
            let is_marker = |whole: &i64| !markers.is_empty() && markers.contains(&(*whole as f64));
            let values = wholes(
                context.grid,
                column,
                rows,
                #[inline(always)]
                |cell| Ok(numbers.read_int(cell)?.filter(|whole| !is_marker(whole))),
            );
            values.map_err(|fault| match fault.error.is_about_cell {
                true => Fault { error: fault.error.with_help("declare the column as Real or Text"), ..fault },
                false => fault,
            })
        }
        Type::Timestamp => wholes(context.grid, column, rows, |cell| moment(context, &mut days, cell)),
        _ => {
            let mut reals = vec![];
            context.grid.map(
                column,
                rows,
                &mut reals,
                #[inline(always)]
                |cell| numbers.read(cell),
            )?;
            Ok(Values::Real(reals))
        }
    }
}

#[inline(always)]
fn wholes(
    grid: &Grid<'_>,
    column: usize,
    rows: &[u32],
    mut read: impl FnMut(Cell<'_>) -> Result<Option<i64>>,
) -> Result<Values, Fault> {
    let (mut wholes, mut has_least) = (vec![], false);
    grid.map(
        column,
        rows,
        &mut wholes,
        #[inline(always)]
        |cell| {
            let whole = read(cell)?;
            has_least |= whole == Some(Values::NULL);
            Ok(whole.unwrap_or(Values::NULL))
        },
    )?;
    let suspects = (0..if has_least { rows.len() } else { 0 }).filter(|row| wholes[*row] == Values::NULL);
    let least = suspects.filter(|row| read(grid.cell(*row, column)) != Ok(None)).collect();
    Ok(Values::Whole(wholes, least))
}

fn moment(context: &Context<'_>, days: &mut Periods<'_>, cell: Cell<'_>) -> Result<Option<i64>> {
    let written = if let Cell::Text(text) = cell { text.trim() } else { "" };
    let by_pattern = context.reader.pattern.as_ref().map(|pattern| Some(pattern.read(written.as_bytes())?.timestamp()));
    if let Some(micros) = by_pattern.unwrap_or_else(|| timestamp::parse(written)) {
        return Ok(Some(micros));
    }
    let moment = match cell {
        Cell::Empty => return Ok(None),
        Cell::Timestamp(micros) => Some(micros).filter(|micros| timestamp::TIMESTAMPS.contains(micros)),
        Cell::Text(_) if number::is_missing(written) || context.origin.markers.has_text(written) => {
            return Ok(None);
        }
        _ if cell.to_string().trim().parse::<f64>().is_ok() && days.spelled(cell) == period::Spelled::Nothing => None,
        _ => {
            let day = days.read(cell, Frequency::Day)?;
            let time = &written[period::without_time(written).len()..];
            (day.frequency == Frequency::Day).then(|| timestamp::on_day(day, time)).flatten()
        }
    };
    moment.map(Some).ok_or_else(|| {
        let error = Error::cell(cell, "is not a timestamp, such as 2018-01-31T09:30:00");
        error.with_help("if it counts seconds, declare the column as Int or Real")
    })
}

/// What the start of a table's first file shows of its columns. A pipe is left alone.
pub fn inspect(source: &Source) -> Inspection {
    let mut inspection = Inspection::default();
    let mut look = || -> Result<Vec<Error>> {
        let Some(Input::File { folder, path }) = source.inputs.first() else { return Ok(vec![]) };
        let files = DataFile::find(folder, path)?;
        inspection.files = files.iter().filter_map(|file| file.path.clone()).collect();
        let Some(file) = files.first().filter(|file| !file.is_pipe()) else { return Ok(vec![]) };
        super::date_pattern(&source.options)?;
        let opened = Opened::file(file, &source.options, &expected(source), Extent::Sample, &Progress::default())?;
        inspection.columns = opened.headings.names.iter().filter(|name| !name.is_empty()).cloned().collect();
        let is_known = !opened.headings.names.is_empty() && !opened.may_have_more_columns;
        let keys = source.structure.iter().filter(|_| is_known).flat_map(|structure| &structure.keys);
        let faults = keys.enumerate().filter_map(|(index, key)| {
            Some(position(&opened, &key.dimension.name, index).err()?.in_file(&file.name).on(SourcePart::Key(index)))
        });
        Ok(faults.collect())
    };
    let errors = look().unwrap_or_else(|error| vec![error]);
    inspection.problems = errors.into_iter().map(|error| error.into_problem(0)).collect();
    inspection
}
