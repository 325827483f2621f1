//! SQLite. The `sqlite3` program computes, and the library moves rows in and out of its file, since text would not
//! carry every number exactly.

use std::process::Command;

use exl_compile::sql::{self, Generator};
use exl_kernel::Columns;
use exl_mappings::Composition;
use exl_model::period::{Frequency, Period};
use exl_model::settings::Engine;

use super::dialogue::{DONE, Dialogue};
use super::rows::Collector;
use super::sql::{Connection, Layout, SqlEngine, Wire, out_of_range};
use super::{Backend, Instance, Ran, Sources};
use crate::process::Scratch;
use crate::{Error, Result};

pub static SQLITE: Backend = Backend {
    engine: Engine::Sqlite,
    supports: |graph, id| Generator::supports(graph, id, &sql::SQLITE).is_ok(),
    sources: Sources::Streams,
    start,
};

/// A scratch file need not survive a crash.
const SETTINGS: &str = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -262144";

struct Sqlite {
    dialogue: Dialogue,
    file: rusqlite::Connection,
    _scratch: Scratch,
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Error {
        Error::new(format!("sqlite: {error}"))
    }
}

fn start<'a>(composition: &'a Composition<'a>) -> Result<Box<dyn Instance + 'a>> {
    let scratch = Scratch::new()?;
    // An empty file stands in for the user's own start-up file.
    let (init, path) = (scratch.write("init.sql", "")?, scratch.path().join("run.db"));
    let file = rusqlite::Connection::open(&path)?;
    file.execute_batch(SETTINGS)?;
    let mut command = Command::new("sqlite3");
    command.args(["-batch", "-bail", "-init"]).args([init, path]);
    let mut sqlite = Sqlite { dialogue: Dialogue::start(command, "sqlite", &scratch)?, file, _scratch: scratch };
    sqlite.execute(SETTINGS)?;
    Ok(SqlEngine::boxed(composition, &sql::SQLITE, sqlite))
}

impl Connection for Sqlite {
    fn execute(&mut self, statement: &str) -> Result<Ran> {
        self.dialogue.ask(&format!("{statement};\n.print {DONE}\n")).map(|_| Ran::Done)
    }

    fn create(&self, table: &str) -> String {
        format!("CREATE TABLE {table}")
    }

    fn append(&mut self, layout: &Layout, rows: &Columns, is_first: bool) -> Result<()> {
        let transaction = self.file.transaction()?;
        if is_first {
            transaction.execute_batch(&format!("CREATE TABLE {} ({})", layout.table, layout.definitions.join(", ")))?;
        }
        let slots = vec!["?"; layout.columns.len()].join(", ");
        let mut insert = transaction.prepare(&format!("INSERT INTO {} VALUES ({slots})", layout.table))?;
        let (keys, wires) = (layout.dated(rows), layout.wires());
        for (row, value) in rows.values.iter().enumerate() {
            for (column, wire) in wires.iter().enumerate() {
                let (slot, member) = (column + 1, keys[column][row]);
                match wire {
                    Wire::Text => insert.raw_bind_parameter(slot, rows.dictionaries[column][member as usize].as_str()),
                    Wire::Int | Wire::Year => insert.raw_bind_parameter(slot, member),
                    Wire::Date => insert.raw_bind_parameter(slot, Period::new(Frequency::Day, member).to_string()),
                }?;
            }
            if layout.has_measure() {
                insert.raw_bind_parameter(wires.len() + 1, value)?;
            }
            insert.raw_execute()?;
        }
        drop(insert);
        Ok(transaction.commit()?)
    }

    fn fetch(&mut self, layout: &Layout, query: &str, collector: &mut Collector) -> Result<()> {
        // The query may need functions that only the program has. No cube can have this name.
        let table = sql::SQLITE.table("\nfetched");
        self.execute(&format!("DROP TABLE IF EXISTS {table}; CREATE TABLE {table} AS {query}"))?;
        let mut select = self.file.prepare(&format!("SELECT * FROM {table}"))?;
        let (mut rows, wires) = (select.raw_query(), layout.wires());
        while let Some(row) = rows.next()? {
            for (column, wire) in wires.iter().enumerate() {
                let text = || row.get_ref(column).ok().and_then(|cell| cell.as_str().ok());
                match wire {
                    Wire::Text => collector.text(column, text().unwrap_or_default()),
                    Wire::Int | Wire::Year => collector.number(column, row.get(column)?),
                    Wire::Date => {
                        collector.number(column, text().and_then(Period::parse).ok_or_else(out_of_range)?.ordinal)
                    }
                }
            }
            collector.value(row.get(wires.len())?);
        }
        Ok(())
    }
}
