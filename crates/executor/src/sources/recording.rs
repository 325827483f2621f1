//! The parts of a table in a temporary file, which has no name and so cannot be left behind.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use exl_data::{Cell, Rows};

pub struct Recording {
    file: File,
    /// The start and the length of each part, by its position in the table. Parts arrive in any order.
    places: BTreeMap<usize, (u64, usize)>,
}

impl Recording {
    pub fn new() -> io::Result<Recording> {
        Ok(Recording { file: tempfile::tempfile()?, places: BTreeMap::new() })
    }

    pub fn parts(&self) -> usize {
        self.places.len()
    }

    pub fn write(&mut self, position: usize, part: &[u8]) -> io::Result<()> {
        let start = self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(part)?;
        self.places.insert(position, (start, part.len()));
        Ok(())
    }

    pub fn read(&mut self, position: usize) -> io::Result<Option<Vec<u8>>> {
        let Some(&(start, length)) = self.places.get(&position) else { return Ok(None) };
        let mut part = vec![0; length];
        self.file.seek(SeekFrom::Start(start))?;
        self.file.read_exact(&mut part)?;
        Ok(Some(part))
    }
}

pub fn encode(rows: &Rows) -> postcard::Result<Vec<u8>> {
    let mut bytes = postcard::to_stdvec(&rows.file)?;
    for row in 0..rows.len() {
        bytes = postcard::to_extend(&(rows.line(row), rows.width(row)), bytes)?;
        for column in 0..rows.width(row) {
            bytes = postcard::to_extend(&rows.cell(row, column), bytes)?;
        }
    }
    Ok(bytes)
}

pub fn decode(mut bytes: &[u8], rows: &mut Rows) -> postcard::Result<()> {
    (rows.file, bytes) = postcard::take_from_bytes(bytes)?;
    while !bytes.is_empty() {
        let (line, width): (u64, usize);
        ((line, width), bytes) = postcard::take_from_bytes(bytes)?;
        for _ in 0..width {
            let cell: Cell;
            (cell, bytes) = postcard::take_from_bytes(bytes)?;
            rows.push(cell);
        }
        rows.end_row(line);
    }
    Ok(())
}
