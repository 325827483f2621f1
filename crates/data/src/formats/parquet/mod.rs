//! Parquet files, a row group at a time.

mod column;
mod field;
mod pages;
mod zone;

use std::fs::File;
use std::io::{Cursor, Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};

use self::column::Column;
use super::{Expected, Extent, Headings};
use crate::parallel::lock;
use crate::{Cell, DataFile, Error, Progress, Result};

const GRID_ROWS: usize = 32_768;
const SAMPLE_ROWS: usize = 4_096;

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Error {
        Error::new(format!("cannot be read as Parquet: {}", error.to_string().trim_start_matches("Parquet error: ")))
    }
}

/// A file that several threads read at once. The library's own reader of a `File` shares one position among them.
#[derive(Clone)]
enum Storage {
    Disk(Arc<Mutex<File>>, u64),
    Memory(Bytes),
}

impl Length for Storage {
    fn len(&self) -> u64 {
        match self {
            Storage::Disk(_, length) => *length,
            Storage::Memory(bytes) => bytes.len() as u64,
        }
    }
}

impl ChunkReader for Storage {
    type T = Box<dyn Read + Send>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(match self {
            Storage::Disk(file, _) => Box::new(std::io::BufReader::new(FileAt { file: file.clone(), position: start })),
            Storage::Memory(bytes) => Box::new(Cursor::new(bytes.slice(bytes.len().min(start as usize)..))),
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("the file is cut short".into()));
        }
        let mut bytes = vec![0; length];
        self.get_read(start)?.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

struct FileAt {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl Read for FileAt {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let mut file = lock(&self.file);
        file.seek(SeekFrom::Start(self.position))?;
        let count = file.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

pub struct Body {
    /// The row group that comes next.
    next: RowGroup,
    progress: Progress,
    uncounted_bytes: u64,
}

#[derive(Clone)]
pub struct RowGroup {
    file: Arc<SerializedFileReader<Storage>>,
    position: usize,
    first_row: u64,
    selected: Arc<[usize]>,
    extent: Extent,
    wants_local_times: bool,
}

pub fn open(file: &DataFile, expected: &Expected, extent: Extent, progress: &Progress) -> Result<(Headings, Body)> {
    let (storage, uncounted_bytes) = match &file.path {
        Some(path) if !file.is_compressed() && file.size() > 0 => {
            (Storage::Disk(Arc::new(Mutex::new(File::open(path)?)), file.size()), file.size())
        }
        _ => (Storage::Memory(file.read_bytes(progress)?), 0),
    };
    let file = Arc::new(SerializedFileReader::new(storage)?);
    let fields = file.metadata().file_metadata().schema().get_fields();
    let names: Vec<String> = fields.iter().map(|field| field.name().to_string()).collect();
    let next = RowGroup {
        file,
        position: 0,
        first_row: 1,
        selected: (0..names.len()).collect(),
        extent,
        wants_local_times: expected.wants_local_times,
    };
    Ok((Headings::of_fields(&names), Body { next, progress: progress.clone(), uncounted_bytes }))
}

impl Body {
    pub fn select(&mut self, columns: &[usize]) {
        self.next.selected = columns.into();
    }

    pub fn next_row_group(&mut self) -> Option<RowGroup> {
        let groups_left = self.next.file.num_row_groups() - self.next.position;
        let share = self.uncounted_bytes / groups_left.max(1) as u64;
        self.progress.advance(share);
        self.uncounted_bytes -= share;
        let group = (groups_left > 0).then(|| self.next.clone())?;
        self.next.first_row += group.rows() as u64;
        self.next.position += 1;
        Some(group)
    }
}

impl RowGroup {
    fn rows(&self) -> usize {
        self.file.metadata().row_group(self.position).num_rows().max(0) as usize
    }

    pub fn open(self) -> Result<Columns> {
        let metadata = self.file.metadata().file_metadata();
        let group = self.file.get_row_group(self.position)?;
        let open = |field: usize| {
            let column = Column::open(&*group, field, self.extent)?;
            Ok(if self.wants_local_times { column.in_zone(zone::of_field(metadata, field)?) } else { column })
        };
        let fields = 0..metadata.schema().get_fields().len();
        let columns = fields
            .map(|field| self.selected.contains(&field).then(|| open(field)).transpose())
            .collect::<Result<_>>()?;
        let left = if self.extent == Extent::Sample { self.rows().min(SAMPLE_ROWS) } else { self.rows() };
        Ok(Columns { columns, first_row: self.first_row, rows: 0, left })
    }
}

/// A window of rows that moves through a row group.
pub struct Columns {
    columns: Vec<Option<Column>>,
    pub first_row: u64,
    rows: usize,
    left: usize,
}

impl Columns {
    /// Moves to the next rows, if there are any.
    pub fn advance(&mut self) -> Result<bool> {
        self.first_row += self.rows as u64;
        self.rows = self.left.min(GRID_ROWS);
        self.left -= self.rows;
        if self.rows > 0 {
            self.columns.iter_mut().flatten().try_for_each(|column| column.advance(self.rows))?;
        }
        Ok(self.rows > 0)
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        self.columns[column].as_ref().map_or(Cell::Empty, |column| column.cell(row))
    }

    /// The column, if it was selected.
    pub fn column(&self, column: usize) -> Option<&Column> {
        self.columns[column].as_ref()
    }
}
