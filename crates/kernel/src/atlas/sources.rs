//! Tables that come from files and pipes. Other threads parse them, a few batches ahead.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc;

use exl_data::DataFile;
use exl_data::atlas::{Places, Tuples, Values};
use exl_model::atlas::{Input, TableId};
use exl_model::source::Source;

use super::batch::Gathered;
use super::fault::{Outcome, Stop};
use super::machine::Machine;
use super::store::Store;
use super::value::Value;

/// The batches by which reading may be ahead. With fewer, the threads wait for each other whenever one loses its core.
const AHEAD: usize = 16;

/// The path that a table reads in one run, in place of what its declaration says.
#[derive(Clone, Debug)]
pub struct Binding {
    pub table: usize,
    /// Relative to the working folder. `-` is standard input.
    pub path: String,
}

/// A source that has been read into memory.
pub struct Held {
    pub len: usize,
    /// Those that the program reads, each with its position in the table.
    columns: Vec<(usize, Values)>,
    /// By the number of the first row of each batch.
    places: Vec<(usize, Places)>,
    /// Whether the table's store has its rows too.
    is_stored: bool,
}

impl Held {
    pub fn column(&self, column: usize) -> &Values {
        &self.columns.iter().find(|(own, _)| *own == column).expect("the program reads the column").1
    }

    pub fn place(&self, row: usize) -> String {
        let (first, places) = &self.places[self.places.partition_point(|(first, _)| *first <= row) - 1];
        places.of(row - first)
    }
}

impl Machine<'_> {
    /// `None` for a table without a source.
    fn files(&self, index: usize) -> Outcome<Option<(Source, Vec<DataFile>)>> {
        let table = &self.program.tables[index];
        let Some(source) = &table.source else { return Ok(None) };
        let bound = self.bindings.iter().find(|binding| binding.table == index).map(|binding| binding.path.as_str());
        let (folder, path) = match (bound, &source.input) {
            (Some(path), _) => (Path::new(""), path),
            (None, Input::Path(path)) => (self.program.file.parent().unwrap_or(Path::new("")), path.as_str()),
            (None, Input::Named(name)) => {
                let help = format!("`exl atlas` takes `--source {name}=PATH`; anything else needs a path after SOURCE");
                return Err(Stop::new(format!("the source `{name}` is not bound to a file")).with_help(&help));
            }
        };
        let files = if bound == Some("-") { vec![DataFile::stdin()] } else { DataFile::find(folder, path)? };
        Ok(table.declaration(folder, path).map(|source| (source, files)))
    }

    pub fn is_pipe(&self, table: usize) -> Outcome<bool> {
        Ok(self.files(table)?.is_some_and(|(_, files)| files.iter().any(DataFile::is_pipe)))
    }

    /// Whether this many readers can take a table's rows as they come, with none of them kept.
    pub fn may_stream(&self, table: usize, readers: usize) -> Outcome<bool> {
        Ok(match &self.program.tables[table].source {
            Some(source) => self.held[table].is_none() && (source.readers == readers || !self.is_pipe(table)?),
            None => false,
        })
    }

    pub fn stream(&mut self, table: usize, mut take: impl FnMut(&mut Machine<'_>, Tuples) -> Outcome) -> Outcome {
        let Some((source, files)) = self.files(table)? else { return Ok(()) };
        let (sender, batches) = mpsc::sync_channel(AHEAD);
        let table = self.program.tables[table].clone();
        // After an early end nothing waits for this thread, which may itself be waiting for a pipe.
        let reader = std::thread::spawn(move || {
            exl_data::atlas::read(&table, &source, files, |tuples| sender.send(tuples).is_ok())
        });
        for tuples in batches {
            take(self, tuples?)?;
            self.output.flush()?;
        }
        reader.join().map_err(|panic| std::panic::resume_unwind(panic))
    }

    /// Puts a source's rows in its store, unless they are there.
    #[inline]
    pub fn hold(&mut self, table: TableId) -> Outcome {
        match table {
            TableId::Global(table)
                if self.program.tables[table].source.is_some()
                    && !self.held[table].as_ref().is_some_and(|held| held.is_stored) =>
            {
                self.store_rows(table)
            }
            _ => Ok(()),
        }
    }

    fn store_rows(&mut self, table: usize) -> Outcome {
        let mut cells = vec![Value::Null; self.program.tables[table].columns.len()];
        let held = self.hold_columns(table)?;
        let mut store = Store::with_capacity(cells.len(), held.len);
        for row in 0..held.len {
            held.columns.iter().for_each(|(column, values)| cells[*column] = Value::at(values, row));
            store.insert(cells.iter_mut().map(std::mem::take));
        }
        held.is_stored = true;
        self.tables[table] = store;
        Ok(())
    }

    /// Reads a source into memory, unless it is there.
    pub fn hold_columns(&mut self, table: usize) -> Outcome<&mut Held> {
        let held = match self.held[table].take() {
            Some(held) => held,
            None => self.gather(table)?,
        };
        Ok(self.held[table].insert(held))
    }

    fn gather(&mut self, table: usize) -> Outcome<Held> {
        let own = &self.program.tables[table];
        let used = own.source.iter().flat_map(|source| &source.used);
        let mut columns = BTreeMap::from_iter(used.map(|column| (*column, Gathered::new(own.columns[*column].ty))));
        let (mut len, mut places) = (0, vec![]);
        self.stream(table, |_, tuples| {
            for (column, values) in &tuples.columns {
                columns.entry(*column).and_modify(|gathered| gathered.extend(values, tuples.len));
            }
            places.push((len, tuples.places));
            len += tuples.len;
            Ok(())
        })?;
        let columns = columns.into_iter().map(|(column, gathered)| (column, gathered.finish(true))).collect();
        Ok(Held { len, columns, places, is_stored: false })
    }
}
