//! Finding the header among the first rows of a text file or a sheet, and the convention that it shows.

use exl_model::diagnostic::Code;
use exl_model::source::{Header, ReadOptions, SourcePart, matching_columns};

use crate::spelling::{Look, text};
use crate::{Cell, Error, Result, Rows};

/// How many rows are looked at, empty ones aside.
pub const SAMPLE_ROWS: usize = 100;

/// The agency in the `DATAFLOW` of results. Their cells have no labels, so a colon in one is part of the key.
pub const OWN_AGENCY: &str = "EXL:";

/// What a declaration says about the columns.
#[derive(Clone, Debug, Default)]
pub struct Expected {
    /// Names that the header probably has.
    pub names: Vec<String>,
    /// Whether headings may be members, and so numbers or periods.
    pub may_be_wide: bool,
    /// Whether some headings must be periods.
    pub needs_periods: bool,
    /// Whether every column matters, not only the named ones.
    pub needs_all: bool,
    /// Whether timestamps stand for their local dates, rather than for instants.
    pub wants_local_times: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Convention {
    #[default]
    Plain,
    Sdmx {
        has_labels: bool,
    },
    /// The first cell holds `packed` dimensions, and the other headings are members of the one called `across`.
    Eurostat {
        packed: usize,
        across: String,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Headings {
    /// Without a header they are all empty.
    pub names: Vec<String>,
    pub has_header: bool,
    /// The header's line, in a format that has lines.
    pub line: Option<u64>,
    /// In a workbook of several sheets, which one this is and what the others are.
    pub note: Option<String>,
    pub convention: Convention,
}

impl Headings {
    /// The headings in this row of the sample.
    pub fn new(sample: &Rows, row: Option<usize>) -> Headings {
        let Some(row) = row else {
            let width = (0..sample.len()).map(|row| sample.width(row)).max().unwrap_or(0);
            return Headings { names: vec![String::new(); width], ..Headings::default() };
        };
        let names = (0..extent(sample, row)).map(|column| sample.cell(row, column).to_string());
        let mut headings = Headings { line: Some(sample.line(row)), ..Headings::named(names) };
        if row + 1 < sample.len()
            && matches!(sample.cell(row + 1, 0), Cell::Text(flow) if flow.starts_with(OWN_AGENCY))
            && let Convention::Sdmx { has_labels } = &mut headings.convention
        {
            *has_labels = false;
        }
        headings
    }

    pub fn named(names: impl IntoIterator<Item = impl AsRef<str>>) -> Headings {
        let tidy = |name: &str| text::normalized(text::without_guard(name.trim())).into_owned();
        let mut names: Vec<String> = names.into_iter().map(|name| tidy(name.as_ref())).collect();
        let mut convention = Convention::Plain;
        let has = |code: &str| names.iter().any(|name| text::without_label(name).eq_ignore_ascii_case(code));
        let first = names.first().cloned().unwrap_or_default();
        let opens_message = ["DATAFLOW", "STRUCTURE"].iter().any(|start| first.to_uppercase().starts_with(start));
        if has("OBS_VALUE") && (opens_message || has("TIME_PERIOD")) {
            names = names.iter().map(|name| text::without_label(name).to_string()).collect();
            convention = Convention::Sdmx { has_labels: true };
        } else if let Some((packed, across)) = first.split_once('\\')
            && first.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_,\\".contains(&byte))
            && (packed.contains(',') || across.to_lowercase().starts_with("time"))
            && names.len() > 1
        {
            convention = Convention::Eurostat { packed: packed.split(',').count(), across: across.into() };
            names.splice(..1, packed.split(',').map(String::from));
        }
        Headings { names, has_header: true, convention, ..Headings::default() }
    }

    /// Help about the columns, which in a workbook may be those of the wrong sheet.
    pub fn advice(&self, help: &str) -> String {
        self.note.as_ref().map_or_else(|| help.into(), |note| format!("{help}; {note}"))
    }

    /// How many columns share the first cell of each row.
    pub fn packed(&self) -> usize {
        match self.convention {
            Convention::Eurostat { packed, .. } => packed,
            Convention::Plain | Convention::Sdmx { .. } => 1,
        }
    }

    /// The cells that the header takes.
    pub fn cells(&self) -> usize {
        (self.names.len() + 1).saturating_sub(self.packed())
    }
}

/// The options that read these lines under this header.
pub fn rows_option(header: Option<u64>, first: u64, last: Option<u64>) -> String {
    let header = header.map(|line| format!("header = {line}, ")).unwrap_or_default();
    format!("{header}rows = {first}..{}", last.map(|last| last.to_string()).unwrap_or_default())
}

/// The line to start the sample at.
pub fn first_line(options: &ReadOptions) -> u64 {
    match (options.header, options.rows) {
        (Some(Header::Line(line)), _) => line,
        (_, Some(rows)) => rows.first,
        (_, None) => 1,
    }
}

/// The header's row in a sample that starts at [`first_line`] and has no empty rows.
pub fn find(sample: &Rows, options: &ReadOptions, expected: &Expected) -> Result<Option<usize>> {
    match (options.header, options.rows) {
        (Some(Header::Line(line)), _) if sample.is_empty() || sample.line(0) != line => {
            let error = Error::new("the header is said to be here, but the line is empty").at_line(line);
            Err(error.with_code(Code::BadArgument).on(SourcePart::Option("header")))
        }
        (Some(Header::Line(_)), _) => Ok(Some(0)),
        (Some(Header::None), _) | (None, Some(_)) => Ok(None),
        (None, None) if sample.is_empty() => Ok(None),
        (None, None) => detect(sample, expected).map(Some),
    }
}

/// How many of the expected names a row has. A header of a known convention beats any count.
pub fn names_found(sample: &Rows, row: usize, expected: &Expected) -> usize {
    let headings = Headings::new(sample, Some(row));
    match headings.convention {
        Convention::Plain => {
            expected.names.iter().filter(|name| !matching_columns(name, &headings.names).is_empty()).count()
        }
        Convention::Sdmx { .. } | Convention::Eurostat { .. } => usize::MAX,
    }
}

fn detect(sample: &Rows, expected: &Expected) -> Result<usize> {
    let usual = usual_extent(sample);
    let mut best = (0, false, 0);
    for row in 0..sample.len() {
        let (found, is_full) = (names_found(sample, row, expected), extent(sample, row) >= usual);
        if (found, is_full) > (best.0, best.1) {
            best = (found, is_full, row);
        }
        if is_full && found >= expected.names.len().max(1) {
            break;
        }
    }
    let (found, _, row) = best;
    let by_shape = by_shape(sample, usual);
    if found == 0
        && expected.needs_periods
        && let Some(row) = row_of_periods(sample, by_shape)
    {
        return Ok(row);
    }
    // One name among several may be a cell of the data that happens to match.
    if found == 0 || found == 1 && expected.names.len() > 1 && row > by_shape + 1 && is_data(sample, row - 1, false) {
        return checked(sample, by_shape, expected);
    }
    let is_under_data = row > 0 && row + 1 < sample.len() && sample.line(row - 1) + 1 == sample.line(row) && {
        let looks = |row: usize| (0..usual).map(move |column| Look::of(sample.cell(row, column)));
        looks(row - 1).eq(looks(row + 1)) && looks(row - 1).any(Look::is_numeric)
    };
    if is_under_data {
        let error = Error::new("the header is here, but the line above it looks like data").at_line(sample.line(row));
        return Err(error.with_option("to leave out all that is above", format!("header = {}", sample.line(row))));
    }
    Ok(row)
}

/// In a header of several lines, the line with the periods. Only lines without any number or period may be above it.
fn row_of_periods(sample: &Rows, first: usize) -> Option<usize> {
    let looks = |row: usize| (0..sample.width(row)).map(move |column| Look::of(sample.cell(row, column)));
    let row = (first..sample.len()).find(|&row| looks(row).any(Look::is_typed))?;
    let is_periods = looks(row).filter(|look| look.is_typed()).all(|look| look != Look::Number);
    // Figures can look like years, so the row must also lack the key that a row of data starts with.
    let has_no_key = sample.cell(row, 0).is_blank() || looks(row).skip(1).any(|look| look == Look::Period);
    (row > first && is_periods && has_no_key).then_some(row)
}

/// The cells of a row up to its last value.
fn extent(sample: &Rows, row: usize) -> usize {
    (0..sample.width(row)).rfind(|&column| !sample.cell(row, column).is_blank()).map_or(0, |last| last + 1)
}

/// The commonest extent; the largest, if several are.
fn usual_extent(sample: &Rows) -> usize {
    let mut extents: Vec<usize> =
        (0..sample.len()).map(|row| extent(sample, row)).filter(|&extent| extent > 1).collect();
    extents.sort_unstable();
    extents.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(1, |run| run[0])
}

/// The first row that is as wide as the table, unless an empty line and a likelier header follow it.
fn by_shape(sample: &Rows, usual: usize) -> usize {
    let first = (0..sample.len()).find(|&row| extent(sample, row) >= usual).unwrap_or(0);
    let is_text = |row: usize| (0..usual).all(|column| Look::of(sample.cell(row, column)) == Look::Text);
    let follows_gap = |row: usize| sample.line(row) > sample.line(row - 1) + 1;
    let likelier = (first + 1..sample.len().min(first + 20))
        .take_while(|&row| !is_data(sample, row, false) || row + 1 < sample.len() && follows_gap(row + 1))
        .find(|&row| follows_gap(row) && is_text(row) && row + 1 < sample.len() && is_data(sample, row + 1, false));
    likelier.unwrap_or(first)
}

/// Whether a row has a number or a period where the next one has too. A wide table's headings may be periods.
fn is_data(sample: &Rows, row: usize, may_be_wide: bool) -> bool {
    (0..sample.width(row)).any(|column| {
        let here = Look::of(sample.cell(row, column));
        let later = (row + 1..sample.len().min(row + 10)).map(|row| Look::of(sample.cell(row, column)));
        let below = later.into_iter().find(|look| !matches!(look, Look::Blank | Look::Missing));
        match (here, below.unwrap_or(here)) {
            (Look::Period, Look::Period) | (Look::Number, Look::Number | Look::Year) => true,
            (Look::Year, Look::Year | Look::Number) => !may_be_wide,
            _ => false,
        }
    })
}

/// Taking a row of data for the header would lose it without a word.
fn checked(sample: &Rows, row: usize, expected: &Expected) -> Result<usize> {
    if !is_data(sample, row, expected.may_be_wide) {
        return Ok(row);
    }
    // A header that is shorter than its rows is still the header, and the rows will be refused.
    let is_heading = |row: usize| (0..extent(sample, row)).all(|column| !Look::of(sample.cell(row, column)).is_typed());
    if row > 0 && extent(sample, row - 1) > 1 && is_heading(row - 1) {
        return Ok(row - 1);
    }
    let line = sample.line(row);
    let no_header = if row == 0 { "header = none".into() } else { format!("rows = {line}..") };
    let error = Error::new("the table starts here, but this looks like data, not a header").at_line(line);
    Err(error.with_option("if it is data", no_header).with_option("if it is the header", format!("header = {line}")))
}
