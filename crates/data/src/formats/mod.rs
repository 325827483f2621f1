//! The formats that sources come in. Each is opened once, then taken in chunks that any thread can turn into grids.

mod delimited;
mod grid;
mod header;
mod json;
pub(crate) mod nested;
mod parquet;
mod spreadsheet;

use exl_model::source::ReadOptions;

use self::grid::Cells;
pub(crate) use self::grid::{Fault, Grid};
pub(crate) use self::header::{Convention, Expected, Headings, OWN_AGENCY, rows_option};
use crate::{DataFile, Error, Format, Part, Progress, Result, Rows, Table};

/// How much of a file is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// The first chunk, found at a bounded cost.
    Sample,
}

pub(crate) struct Opened {
    pub headings: Headings,
    /// `None` for a table that a provider supplies.
    pub format: Option<Format>,
    /// Whether a later record might have a column that the headings lack.
    pub may_have_more_columns: bool,
    body: Body,
}

enum Body {
    Delimited(delimited::Body),
    Parquet(parquet::Body),
    Json(json::Body),
    Rows(Box<dyn Table>),
}

pub(crate) enum Chunk {
    Delimited(delimited::Piece),
    Parquet(parquet::RowGroup),
    Json(json::Piece),
    Rows(Part),
}

/// The buffers that a thread keeps from one chunk to the next.
#[derive(Default)]
pub(crate) struct Scratch {
    bytes: Vec<u8>,
    index: delimited::Index,
    rows: Rows,
}

impl Opened {
    pub fn file(
        file: &DataFile,
        options: &ReadOptions,
        expected: &Expected,
        extent: Extent,
        progress: &Progress,
    ) -> Result<Opened> {
        let format = file.format(options)?.unwrap_or(Format::Delimited);
        let mut may_have_more_columns = false;
        let opened = match format {
            Format::Delimited => delimited::open(file, options, expected, progress)
                .map(|(headings, body)| (headings, Body::Delimited(body))),
            Format::Parquet if options.rows.is_some() => {
                Err(Error::new("a Parquet file has no lines for `rows` to count; choose rows with `where`"))
            }
            Format::Parquet => {
                parquet::open(file, expected, extent, progress).map(|(headings, body)| (headings, Body::Parquet(body)))
            }
            Format::Spreadsheet => spreadsheet::open(file, options, expected, extent, progress)
                .map(|(headings, sheet)| (headings, Body::Rows(Box::new(sheet)))),
            Format::Json => json::open(file, options, expected, extent, progress).map(|records| {
                may_have_more_columns = !records.has_seen_all;
                (Headings::of_fields(records.names()), Body::Json(records))
            }),
        };
        let (headings, body) = opened.map_err(|error| error.in_file(&file.name))?;
        Ok(Opened { headings, format: Some(format), may_have_more_columns, body })
    }

    /// All of a file of which no more is known than some names that its header probably has.
    pub fn undeclared(file: &DataFile, options: &ReadOptions, names: &[&str], progress: &Progress) -> Result<Opened> {
        let needs_all = names.is_empty();
        let names = names.iter().map(|name| name.to_string()).collect();
        let expected = Expected { names, may_be_wide: true, needs_all, ..Expected::default() };
        Opened::file(file, options, &expected, Extent::Whole, progress)
    }

    pub fn table(table: Box<dyn Table>) -> Opened {
        Opened {
            headings: Headings::of_fields(table.columns()),
            format: None,
            may_have_more_columns: false,
            body: Body::Rows(table),
        }
    }

    pub fn delimiter(&self) -> Option<u8> {
        match &self.body {
            Body::Delimited(body) => Some(body.delimiter()),
            Body::Parquet(_) | Body::Json(_) | Body::Rows(_) => None,
        }
    }

    /// Says which columns are in use. The others may come empty.
    pub fn select(&mut self, columns: &[usize]) {
        match &mut self.body {
            Body::Delimited(body) => {
                let last = columns.iter().max();
                body.require(last.map_or(0, |last| (last + 1).saturating_sub(self.headings.packed()) + 1));
            }
            Body::Parquet(body) => body.select(columns),
            Body::Json(body) => body.select(columns),
            Body::Rows(table) => table.select(columns),
        }
    }

    pub fn next_chunk(&mut self, scratch: &mut Scratch) -> Result<Option<Chunk>> {
        Ok(match &mut self.body {
            Body::Delimited(body) => body.next_piece(std::mem::take(&mut scratch.bytes))?.map(Chunk::Delimited),
            Body::Parquet(body) => body.next_row_group().map(Chunk::Parquet),
            Body::Json(body) => body.next_piece()?.map(Chunk::Json),
            Body::Rows(table) => table.next_part()?.map(Chunk::Rows),
        })
    }

    /// True only if no chunk is left.
    pub fn is_finished(&self) -> bool {
        match &self.body {
            Body::Delimited(body) => body.is_finished(),
            Body::Rows(table) => table.is_finished(),
            Body::Parquet(_) | Body::Json(_) => false,
        }
    }

    pub fn finish(&mut self) -> Result<()> {
        match &mut self.body {
            Body::Rows(table) => table.finish(),
            Body::Delimited(_) | Body::Parquet(_) | Body::Json(_) => Ok(()),
        }
    }
}

impl Headings {
    /// The names of typed fields, which are never packed and whose cells have no labels.
    fn of_fields(names: &[String]) -> Headings {
        let is_sdmx = matches!(Headings::named(names).convention, Convention::Sdmx { .. });
        let convention = if is_sdmx { Convention::Sdmx { has_labels: false } } else { Convention::Plain };
        let names = names.iter().map(|name| crate::spelling::text::normalized(name).into_owned()).collect();
        Headings { names, has_header: true, convention, ..Headings::default() }
    }
}

impl Chunk {
    /// Shows the chunk's rows as one grid or, if there are very many, as several in turn.
    pub fn visit<E: From<Error>>(
        self,
        packed: usize,
        scratch: &mut Scratch,
        mut visit: impl FnMut(&Grid<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        match self {
            Chunk::Delimited(mut piece) => {
                visit(&Grid::new(Cells::Fields(piece.split(&mut scratch.index)?), packed)?)?;
                scratch.bytes = piece.bytes;
            }
            Chunk::Parquet(group) => {
                let mut columns = group.open()?;
                while columns.advance()? {
                    visit(&Grid::new(Cells::Columns(&columns), packed)?)?;
                }
            }
            Chunk::Json(piece) => {
                let mut values = piece.open();
                while values.advance()? {
                    visit(&Grid::new(Cells::Json(&values), packed)?)?;
                }
            }
            Chunk::Rows(part) => {
                scratch.rows.clear();
                part(&mut scratch.rows)?;
                visit(&Grid::new(Cells::Rows(&scratch.rows), packed)?)?;
            }
        }
        Ok(())
    }

    /// False only if no cell has a comma in it.
    pub fn may_hold_comma(&self) -> bool {
        match self {
            Chunk::Delimited(piece) => piece.may_hold_comma(),
            Chunk::Parquet(_) | Chunk::Json(_) | Chunk::Rows(_) => true,
        }
    }
}

/// Opens a file as rows of cells, with its dialect and header settled and its empty rows left out. A file of no known
/// format is read as CSV. `expected` holds names that the header probably has, to tell it from title rows.
pub fn open_table(
    file: &DataFile,
    options: &ReadOptions,
    expected: &[&str],
    progress: &Progress,
) -> Result<Box<dyn Table>> {
    let opened = Opened::undeclared(file, options, expected, progress)?;
    Ok(Box::new(FileTable { name: file.name.clone(), opened, selected: None }))
}

struct FileTable {
    name: String,
    opened: Opened,
    selected: Option<std::sync::Arc<[usize]>>,
}

impl Table for FileTable {
    fn columns(&self) -> &[String] {
        &self.opened.headings.names
    }

    fn delimiter(&self) -> Option<u8> {
        self.opened.delimiter()
    }

    fn select(&mut self, columns: &[usize]) {
        self.opened.select(columns);
        self.selected = Some(columns.into());
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        let chunk = self.opened.next_chunk(&mut Scratch::default()).map_err(|error| error.in_file(&self.name))?;
        let (name, packed, selected) = (self.name.clone(), self.opened.headings.packed(), self.selected.clone());
        let copy = move |grid: &Grid<'_>, rows: &mut Rows| {
            for (row, line) in grid.lines().enumerate() {
                match &selected {
                    Some(columns) => columns.iter().for_each(|&column| rows.set(column, grid.cell(row, column))),
                    None => (0..grid.width(row)).for_each(|column| rows.push(grid.cell(row, column))),
                }
                rows.end_row(line);
            }
            Ok::<(), Error>(())
        };
        Ok(chunk.map(|chunk| -> Part {
            Box::new(move |rows| {
                let copied = chunk.visit(packed, &mut Scratch::default(), |grid| copy(grid, rows));
                copied.map_err(|error| error.in_file(&name))
            })
        }))
    }
}
