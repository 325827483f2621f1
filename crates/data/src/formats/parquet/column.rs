//! One Parquet column as cells.

use jiff::tz::TimeZone;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type as Physical};
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::file::reader::RowGroupReader;
use parquet::schema::types::{ColumnDescriptor, Type};

use super::field::with_cell;
use super::pages::{TextReader, text_reader};
use super::{Extent, SAMPLE_ROWS, zone};
use crate::{Cell, Error, Result, Rows};

/// What an integer stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Int,
    Date,
    /// With this many units in a second.
    Timestamp(i64),
    /// To be divided by this power of ten.
    Decimal(f64),
}

impl Meaning {
    fn of(column: &ColumnDescriptor) -> Option<Meaning> {
        use ConvertedType::*;
        if let Some(LogicalType::Timestamp(timestamp)) = column.logical_type_ref() {
            return Some(Meaning::Timestamp(match timestamp.unit {
                TimeUnit::MILLIS => 1_000,
                TimeUnit::MICROS => 1_000_000,
                TimeUnit::NANOS => 1_000_000_000,
            }));
        }
        match column.converted_type() {
            NONE | INT_8 | INT_16 | INT_32 | INT_64 | UINT_8 | UINT_16 => Some(Meaning::Int),
            DATE => Some(Meaning::Date),
            DECIMAL if column.type_scale() == 0 => Some(Meaning::Int),
            DECIMAL => Some(Meaning::Decimal(10f64.powi(column.type_scale()))),
            _ => None,
        }
    }

    #[inline(always)]
    fn cell(self, value: i64) -> Cell<'static> {
        match self {
            Meaning::Int => Cell::Int(value),
            Meaning::Date => Cell::Date(value),
            Meaning::Timestamp(1_000) => Cell::Timestamp(value.saturating_mul(1_000)),
            Meaning::Timestamp(1_000_000) => Cell::Timestamp(value),
            Meaning::Timestamp(_) => Cell::Timestamp(value.div_euclid(1_000)),
            Meaning::Decimal(divisor) => Cell::Number(value as f64 / divisor),
        }
    }
}

/// A window of one physical type's values, with a slot for every row.
struct Window<T: DataType> {
    reader: ColumnReaderImpl<T>,
    values: Vec<T::T>,
    /// 0 for a null. Empty if the window has none.
    levels: Vec<i16>,
}

impl<T: DataType> Window<T> {
    fn new(reader: ColumnReaderImpl<T>) -> Window<T> {
        Window { reader, values: vec![], levels: vec![] }
    }

    fn advance(&mut self, rows: usize) -> Result<()> {
        self.values.clear();
        self.levels.clear();
        let (read, mut present, _) = self.reader.read_records(rows, Some(&mut self.levels), None, &mut self.values)?;
        if read != rows {
            return Err(Error::new("cannot be read as Parquet: a column has fewer values than rows"));
        }
        if present == rows {
            self.levels.clear();
        }
        self.values.resize(rows, T::T::default());
        for (row, _) in self.levels.iter().enumerate().rev().filter(|(_, level)| **level > 0) {
            present -= 1;
            self.values.swap(row, present);
        }
        Ok(())
    }

    #[inline(always)]
    fn get(&self, row: usize) -> Option<&T::T> {
        (self.levels.get(row) != Some(&0)).then(|| &self.values[row])
    }
}

pub struct Column {
    kind: Kind,
    /// Where timestamps are to be moved to.
    zone: Option<TimeZone>,
}

enum Kind {
    Int32(Window<Int32Type>, Meaning),
    Int64(Window<Int64Type>, Meaning),
    Double(Window<DoubleType>),
    CodedText(Window<Int32Type>, Vec<String>),
    Text(Window<ByteArrayType>, Joined),
    /// The rarer types and nested fields, read whole; with where the window starts and ends.
    Other(Rows, usize, usize),
}

impl Column {
    pub fn open(group: &dyn RowGroupReader, field: usize, extent: Extent) -> Result<Column> {
        let schema = group.metadata().schema_descr();
        let leaf = (0..schema.num_columns()).find(|&leaf| schema.get_column_root_idx(leaf) == field);
        let is_flat =
            |&leaf: &usize| schema.get_column_root(leaf).is_primitive() && schema.column(leaf).max_rep_level() == 0;
        let Some(leaf) = leaf.filter(is_flat) else { return Column::by_records(group, field, extent) };
        let (column, pages) = (schema.column(leaf), group.get_column_page_reader(leaf)?);
        let kind = match (column.physical_type(), Meaning::of(&column)) {
            (Physical::INT32, Some(meaning)) => Kind::Int32(Window::new(ColumnReaderImpl::new(column, pages)), meaning),
            (Physical::INT64, Some(meaning)) => Kind::Int64(Window::new(ColumnReaderImpl::new(column, pages)), meaning),
            (Physical::DOUBLE, _) => Kind::Double(Window::new(ColumnReaderImpl::new(column, pages))),
            (Physical::BYTE_ARRAY, _)
                if matches!(column.converted_type(), ConvertedType::UTF8 | ConvertedType::ENUM) =>
            {
                match text_reader(column, pages, extent == Extent::Sample)? {
                    TextReader::Plain(reader) => Kind::Text(Window::new(reader), Joined::default()),
                    TextReader::Coded(reader, texts) => {
                        let texts =
                            texts.iter().map(|text| str::from_utf8(text).map(String::from).map_err(|_| not_utf8()));
                        Kind::CodedText(Window::new(reader), texts.collect::<Result<_>>()?)
                    }
                }
            }
            _ => return Column::by_records(group, field, extent),
        };
        Ok(Column { kind, zone: None })
    }

    fn by_records(group: &dyn RowGroupReader, field: usize, extent: Extent) -> Result<Column> {
        let root = group.metadata().schema_descr().root_schema();
        let projection = Type::group_type_builder(root.name()).with_fields(vec![root.get_fields()[field].clone()]);
        let limit = if extent == Extent::Sample { SAMPLE_ROWS } else { usize::MAX };
        let mut rows = Rows::default();
        for record in group.get_row_iter(Some(projection.build()?))?.take(limit) {
            record?.get_column_iter().for_each(|(_, value)| with_cell(value, |cell| rows.push(cell)));
            rows.end_row(0);
        }
        Ok(Column { kind: Kind::Other(rows, 0, 0), zone: None })
    }

    pub fn in_zone(self, zone: Option<TimeZone>) -> Column {
        Column { zone, ..self }
    }

    pub fn advance(&mut self, rows: usize) -> Result<()> {
        match &mut self.kind {
            Kind::Int32(window, _) | Kind::CodedText(window, _) => window.advance(rows),
            Kind::Int64(window, Meaning::Timestamp(units)) if let Some(zone) = &self.zone => {
                window.advance(rows)?;
                window.values.iter_mut().for_each(|instant| *instant = zone::local(*instant, *units, zone));
                Ok(())
            }
            Kind::Int64(window, _) => window.advance(rows),
            Kind::Double(window) => window.advance(rows),
            Kind::Text(window, joined) => {
                window.advance(rows)?;
                joined.refill((0..rows).map(|row| window.get(row).map_or(&[][..], |text| text.data())))
            }
            Kind::Other(all, start, end) => {
                (*start, *end) = (*end, *end + rows);
                if *end <= all.len() { Ok(()) } else { Err(Error::new("cannot be read as Parquet: rows are missing")) }
            }
        }
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        let cell = match &self.kind {
            Kind::Int32(window, meaning) => window.get(row).map(|&value| meaning.cell(value.into())),
            Kind::Int64(window, meaning) => window.get(row).map(|&value| meaning.cell(value)),
            Kind::Double(window) => window.get(row).map(|&value| Cell::Number(value)),
            Kind::CodedText(window, texts) => window.get(row).map(|&code| Cell::Text(&texts[code as usize])),
            Kind::Text(window, joined) => window.get(row).map(|_| Cell::Text(joined.get(row))),
            Kind::Other(all, start, _) => Some(all.cell(start + row, 0)),
        };
        cell.unwrap_or(Cell::Empty)
    }

    /// Reads the cells of these rows into `out`. An error comes with its row.
    #[inline(always)]
    pub fn map<'a, T: Copy>(
        &'a self,
        rows: &[u32],
        out: &mut [T],
        mut read: impl FnMut(Cell<'a>) -> Result<T>,
    ) -> Result<(), (u32, Error)> {
        match &self.kind {
            Kind::Double(window) if window.levels.is_empty() => {
                let values = &window.values[..];
                for (slot, &row) in out.iter_mut().zip(rows) {
                    *slot = read(Cell::Number(values[row as usize])).map_err(|error| (row, error))?;
                }
                Ok(())
            }
            Kind::Int64(window, meaning) if window.levels.is_empty() => {
                for (slot, &row) in out.iter_mut().zip(rows) {
                    *slot = read(meaning.cell(window.values[row as usize])).map_err(|error| (row, error))?;
                }
                Ok(())
            }
            // Codes, dates and years take few values, and each is read once.
            Kind::CodedText(window, _) | Kind::Int32(window, _) if window.levels.is_empty() => {
                let (least, most) = window
                    .values
                    .iter()
                    .fold((i32::MAX, i32::MIN), |(least, most), &value| (least.min(value), most.max(value)));
                let mut known = vec![None; (most.abs_diff(least) as usize).min(2 * rows.len()) + 1];
                let mut done = recall(&known, least, &window.values, rows, out);
                while let Some(&row) = rows.get(done) {
                    out[done] = read(self.cell(row as usize)).map_err(|error| (row, error))?;
                    if let Some(entry) = known.get_mut(window.values[row as usize].abs_diff(least) as usize) {
                        *entry = Some(out[done]);
                    }
                    done += 1;
                    done += recall(&known, least, &window.values, &rows[done..], &mut out[done..]);
                }
                Ok(())
            }
            _ => out.iter_mut().zip(rows).try_for_each(|(slot, &row)| {
                *slot = read(self.cell(row as usize)).map_err(|error| (row, error))?;
                Ok(())
            }),
        }
    }
}

/// Fills `out` with what these rows' values have been read as, and counts the rows before the first new value. Apart from
/// the reading, the loop keeps all that it needs in registers.
#[inline(never)]
fn recall<T: Copy>(known: &[Option<T>], least: i32, values: &[i32], rows: &[u32], out: &mut [T]) -> usize {
    let found = rows.iter().map_while(|row| *known.get(values[*row as usize].wrapping_sub(least) as u32 as usize)?);
    out.iter_mut().zip(found).map(|(slot, value)| *slot = value).count()
}

/// The texts of a window's rows, one after another. Checking them together is several times quicker.
#[derive(Default)]
struct Joined {
    text: String,
    /// Where each starts, and then the end.
    bounds: Vec<usize>,
}

impl Joined {
    fn refill<'t>(&mut self, texts: impl Iterator<Item = &'t [u8]>) -> Result<()> {
        let mut bytes = std::mem::take(&mut self.text).into_bytes();
        bytes.clear();
        self.bounds = vec![0];
        for text in texts {
            bytes.extend_from_slice(text);
            self.bounds.push(bytes.len());
        }
        let is_cut_well = |text: &String| self.bounds.iter().all(|bound| text.is_char_boundary(*bound));
        self.text = String::from_utf8(bytes).ok().filter(is_cut_well).ok_or_else(not_utf8)?;
        Ok(())
    }

    #[inline]
    fn get(&self, row: usize) -> &str {
        &self.text[self.bounds[row]..self.bounds[row + 1]]
    }
}

fn not_utf8() -> Error {
    Error::new("cannot be read as Parquet: a text is not UTF-8")
}
