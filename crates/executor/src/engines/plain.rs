//! Files that DuckDB and Spark read by themselves. The engine takes each cell as text, and converts only those
//! spellings that can be read in one way. Any other makes its statement fail, and the product's reader takes over.

use std::io::{BufRead, BufReader, Read};
use std::path::{MAIN_SEPARATOR, PathBuf};

use exl_compile::sql::Dialect;
use exl_data::{DataFile, Progress};
use exl_model::period::Frequency;
use exl_model::schema::DimType;
use exl_model::source::{Column, Input, ReadOptions, Source, matching_columns};
use exl_model::wrangle;

use super::columnar::Kind;
use super::sql::Layout;

/// Letters that Unicode normalization leaves alone.
const LETTERS: &str = "0-9A-Za-zÀ-ɏΑ-ωА-я一-鿿";
const NUMBER: &str = r"-?[0-9]{1,30}(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?";
const YEAR: &str = "[1-9][0-9]{3}";
const TIME: &str = r"([ T]([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?Z?)?";
/// Columns that change what other cells mean.
const SDMX_COLUMNS: [&str; 4] = ["DATAFLOW", "STRUCTURE", "ACTION", "UNIT_MULT"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Csv,
    JsonLines,
    Parquet,
    /// The view of a wrangle table.
    Wrangled,
}

/// The files of a source that have one plain format and the same columns.
pub struct PlainFiles {
    format: Format,
    paths: Vec<String>,
    headings: Vec<String>,
    /// The position of each key's column, then the measure's.
    used: Vec<usize>,
}

impl PlainFiles {
    pub fn of(source: &Source, files: &[PathBuf]) -> Option<PlainFiles> {
        let are_files = source.inputs.iter().all(|input| matches!(input, Input::File { .. }));
        if !are_files {
            return None;
        }
        let (format, headings) = shape(files.first()?)?;
        let is_sdmx = SDMX_COLUMNS.iter().any(|name| headings.iter().any(|it| it.to_uppercase().starts_with(name)));
        if is_sdmx || !files.iter().all(|file| shape(file).is_some_and(|it| it.0 == format && it.1 == headings)) {
            return None;
        }
        let used = used_columns(source, &headings)?;
        let path = |file: &PathBuf| {
            let path = std::path::absolute(file).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/");
            // The engines would take these characters for a glob. Only a Windows drive may have a colon.
            let after_drive = &path[path.find('/')?..];
            (!after_drive.contains(['*', '?', '[', ']', '{', '}', ',', '\\', ':', '%'])).then_some(path)
        };
        Some(PlainFiles { format, paths: files.iter().map(path).collect::<Option<_>>()?, headings, used })
    }

    pub fn of_table(source: &Source, table: &wrangle::Table) -> Option<PlainFiles> {
        let headings: Vec<String> = table.columns.iter().map(ToString::to_string).collect();
        let used = used_columns(source, &headings)?;
        Some(PlainFiles { format: Format::Wrangled, paths: Vec::new(), headings, used })
    }

    /// The name that the view gives a column.
    fn column(&self, position: usize, dialect: &Dialect) -> String {
        if self.format == Format::Csv { format!("cell{position}") } else { dialect.in_quotes(&self.headings[position]) }
    }

    /// The statement that shows the files' cells as a view.
    pub fn view(&self, name: &str, kind: Kind, dialect: &Dialect) -> String {
        let listed = |items: Vec<String>| items.join(", ");
        let positions = || 0..self.headings.len();
        if kind == Kind::Spark {
            let columns = listed(positions().map(|at| format!("{} string", self.column(at, dialect))).collect());
            let relative: Vec<&str> = self.paths.iter().map(|path| path.trim_start_matches('/')).collect();
            let path = format!("path {}", dialect.string(&format!("file:///{{{}}}", relative.join(","))));
            let reading = match self.format {
                Format::Csv => {
                    format!("({columns}) USING csv OPTIONS ({path}, header true, quote '', mode 'FAILFAST')")
                }
                Format::JsonLines => {
                    format!("({columns}) USING json OPTIONS ({path}, allowSingleQuotes false, mode 'FAILFAST')")
                }
                _ => format!("USING parquet OPTIONS ({path})"),
            };
            return format!("CREATE TEMP VIEW {name} {reading}");
        }
        let paths = listed(self.paths.iter().map(|path| dialect.string(path)).collect());
        let columns = listed(positions().map(|at| format!("{}: 'VARCHAR'", self.column(at, dialect))).collect());
        let options = format!("[{paths}], hive_partitioning = false");
        let reading = match self.format {
            Format::Csv => format!(
                "read_csv({options}, columns = {{{columns}}}, auto_detect = false, header = true, delim = ',', \
                 quote = '\"', escape = '\"', strict_mode = true)"
            ),
            Format::JsonLines => format!("read_json({options}, columns = {{{columns}}}, format = 'newline_delimited')"),
            _ => format!("read_parquet({options}, union_by_name = true)"),
        };
        format!("CREATE TEMP VIEW {name} AS SELECT * FROM {reading}")
    }

    /// The query that gives the source's rows from the view, or fails.
    pub fn query(&self, view: &str, layout: &Layout, kind: Kind, dialect: &Dialect) -> String {
        let (matches, fail) = match kind {
            Kind::DuckDb => ("regexp_matches", "error('not plain')"),
            Kind::Spark => ("regexp_like", "raise_error('not plain')"),
        };
        let cell = |position: usize| {
            format!("CAST({view}.{} AS {})", self.column(position, dialect), dialect.column_type(DimType::Text))
        };
        let mut columns = Vec::new();
        for (index, (&position, column)) in self.used.iter().zip(&layout.columns).enumerate() {
            let cell = cell(position);
            let spellings = match layout.types.get(index) {
                Some(ty) => self.spellings(*ty, &cell, dialect),
                None => vec![(NUMBER.to_owned(), format!("CAST({cell} AS double)"))],
            };
            let arm = |(pattern, member): &(String, String)| {
                format!("WHEN {matches}({cell}, {}) THEN {member} ", dialect.string(&format!(r"^({pattern})\z")))
            };
            columns.push(format!("CASE {}ELSE {fail} END AS {column}", spellings.iter().map(arm).collect::<String>()));
        }
        let mut is_kept = format!("coalesce({}, '') NOT IN ('', 'NA')", cell(self.used[self.used.len() - 1]));
        if (self.format, kind) == (Format::Csv, Kind::Spark) {
            // Spark cuts a file at any line end, so it cannot be trusted with quotes.
            let cells: Vec<String> = (0..self.headings.len()).map(cell).collect();
            is_kept =
                format!("CASE WHEN contains(concat_ws('', {}), '\"') THEN {fail} ELSE {is_kept} END", cells.join(", "));
        }
        format!("SELECT {}\nFROM {view}\nWHERE {is_kept}", columns.join(",\n       "))
    }

    /// The patterns of a type's plain spellings, each with the SQL of its member.
    fn spellings(&self, ty: DimType, cell: &str, dialect: &Dialect) -> Vec<(String, String)> {
        let number = |text: &str| format!("CAST({text} AS integer)");
        let month_of = |month: String| format!("make_date({}, {month}, 1)", number(&format!("substr({cell}, 1, 4)")));
        let last_digit = number(&format!("substr({cell}, 7)"));
        let frequency = match ty {
            DimType::Text => {
                let text = format!("[{LETTERS}]([ !#-~{LETTERS}]*[!#-~{LETTERS}])?");
                // Engines spell a typed number or date in their own ways.
                let untyped = format!("[0-9]+|[0-9]*[A-DF-Za-df-z]({text})?|[A-Za-z][ !#-~{LETTERS}]*[!#-~{LETTERS}]");
                return vec![(if self.format == Format::Csv { text } else { untyped }, cell.to_owned())];
            }
            DimType::Int => return vec![("-?(0|[1-9][0-9]{0,17})".into(), format!("CAST({cell} AS bigint)"))],
            DimType::Time(frequency) => frequency,
        };
        let own = match frequency {
            Frequency::Day | Frequency::Week => None,
            Frequency::Month => {
                Some((format!("{YEAR}-(0[1-9]|1[0-2])"), month_of(number(&format!("substr({cell}, 6)")))))
            }
            Frequency::Quarter => Some((format!("{YEAR}-Q[1-4]"), month_of(format!("{last_digit} * 3 - 2")))),
            Frequency::Semester => Some((format!("{YEAR}-S[12]"), month_of(format!("{last_digit} * 6 - 5")))),
            Frequency::Year => Some((YEAR.to_owned(), number(cell))),
        };
        // An engine may have moved a Parquet timestamp to its own time zone.
        let time = if self.format == Format::Parquet { "" } else { TIME };
        let day = format!("CAST(substr({cell}, 1, 10) AS date)");
        let date = (format!("{YEAR}-[0-9]{{2}}-[0-9]{{2}}{time}"), dialect.period_holding(&day, frequency));
        own.into_iter().chain([date]).collect()
    }
}

/// The position of each key's column, then the measure's, if each is found by its name alone.
fn used_columns(source: &Source, headings: &[String]) -> Option<Vec<usize>> {
    if source.filter.is_some() || source.options != ReadOptions::default() {
        return None;
    }
    let structure = source.structure.as_ref()?;
    let keys = structure.keys.iter().map(|key| (&key.column, &key.dimension.name));
    let position = |(column, own_name): (&Column, &exl_model::Name)| {
        let name = match column {
            Column::Implied => own_name.as_str(),
            Column::Named(name) => name,
            _ => return None,
        };
        if let [only] = matching_columns(name, headings)[..] { Some(only) } else { None }
    };
    keys.chain([(&structure.measure.column, &structure.measure.name)]).map(position).collect()
}

/// A file's format and headings. A CSV file must start with them, separated by commas.
fn shape(path: &PathBuf) -> Option<(Format, Vec<String>)> {
    let format = match path.extension()?.to_str()? {
        "csv" => Format::Csv,
        "jsonl" | "ndjson" => Format::JsonLines,
        "parquet" => Format::Parquet,
        _ => return None,
    };
    let file = DataFile { path: Some(path.clone()), name: path.display().to_string() };
    let headings =
        exl_data::open_table(&file, &ReadOptions::default(), &[], &Progress::default()).ok()?.columns().to_vec();
    if format == Format::Csv {
        let mut line = String::new();
        BufReader::new(std::fs::File::open(path).ok()?.take(1 << 20)).read_line(&mut line).ok()?;
        if line.trim_end().replace('"', "") != headings.join(",") {
            return None;
        }
    }
    (!headings.iter().any(|heading| heading.contains(|it: char| it.is_control() || it == '$')))
        .then_some((format, headings))
}
