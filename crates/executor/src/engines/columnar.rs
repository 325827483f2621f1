//! DuckDB and Spark: programs that take statements on their standard input, and exchange rows as Parquet files.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use exl_compile::Target;
use exl_compile::sql::{self, Dialect, Generator};
use exl_data::Reader;
use exl_kernel::Columns;
use exl_mappings::Composition;
use exl_model::Name;
use exl_model::settings::Engine;
use exl_model::source::{Input, Source};
use exl_model::wrangle::Table;
use rustc_hash::FxHashMap;
use serde_json::json;

use super::dialogue::{DONE, Dialogue};
use super::parquet::{read_folder, write_parquet};
use super::plain::PlainFiles;
use super::rows::Collector;
use super::session::{MADE, Session};
use super::spark::{WAREHOUSE, location};
use super::sql::{Connection, Layout, SqlEngine};
use super::{Backend, Instance, Ran, Sources, wrangled};
use crate::process::Scratch;
use crate::{Error, Result};

pub static DUCKDB: Backend = Backend {
    engine: Engine::DuckDb,
    supports: |graph, id| Generator::supports(graph, id, &sql::DUCKDB).is_ok(),
    sources: Sources::Reads,
    start: start_duckdb,
};

pub static SPARK: Backend = Backend {
    engine: Engine::Spark,
    supports: |graph, id| Generator::supports(graph, id, &sql::SPARK).is_ok(),
    sources: Sources::Reads,
    start: start_spark,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    DuckDb,
    Spark,
}

struct Columnar {
    kind: Kind,
    dialect: &'static Dialect,
    session: Arc<Session>,
    /// For each table that is a view of files, their folder.
    folders: FxHashMap<String, PathBuf>,
    count: usize,
}

fn start_duckdb<'a>(composition: &'a Composition<'a>) -> Result<Box<dyn Instance + 'a>> {
    let (dialect, scratch) = (&sql::DUCKDB, Scratch::new()?);
    // An empty file stands in for the user's own start-up file.
    let init = scratch.write("init.sql", "")?;
    let mut command = Command::new("duckdb");
    command.args(["-batch", "-list", "-init"]).arg(init);
    let mut duckdb =
        Columnar::new(Kind::DuckDb, dialect, Session::new(Dialogue::start(command, "duckdb", &scratch)?, scratch));
    duckdb.execute("SET preserve_insertion_order = false")?;
    for (name, value) in &composition.graph.program.settings.duckdb {
        duckdb.execute(&format!("SET {} = {}", dialect.identifier(name), dialect.string(&value.to_string())))?;
    }
    Ok(SqlEngine::boxed(composition, dialect, duckdb))
}

fn start_spark<'a>(composition: &'a Composition<'a>) -> Result<Box<dyn Instance + 'a>> {
    let program = composition.graph.program;
    let session = Session::shared(&program.root, &program.settings.spark)?;
    Ok(SqlEngine::boxed(composition, &sql::SPARK, Columnar::new(Kind::Spark, &sql::SPARK, session)))
}

impl Columnar {
    fn new(kind: Kind, dialect: &'static Dialect, session: Arc<Session>) -> Columnar {
        Columnar { kind, dialect, session, folders: FxHashMap::default(), count: 0 }
    }

    /// Runs a statement that may fail, and returns whether it went through.
    fn attempt(&mut self, statement: &str) -> Result<bool> {
        let mut dialogue = self.session.dialogue();
        dialogue.forget_messages();
        let request = match self.kind {
            // DuckDB skips the rest of a line after a fault.
            Kind::DuckDb => format!("{statement}; SELECT '{MADE}';\n.print {DONE}\n"),
            Kind::Spark => format!("{}\n", json!(statement)),
        };
        Ok(dialogue.ask(&request)?.contains(MADE))
    }

    /// The statements that open a source's files, and the query of its rows.
    fn plain_query(&mut self, layout: &Layout, source: &Source, reader: &Reader) -> Option<(Vec<String>, String)> {
        let files = PlainFiles::of(source, reader.files())?;
        // No cube can have this name, since one in a program ends at its line.
        let view = self.dialect.table(&format!("\n{}", self.fresh()));
        Some((vec![files.view(&view, self.kind, self.dialect)], files.query(&view, layout, self.kind, self.dialect)))
    }

    /// The same for a source that is made of wrangle tables.
    fn wrangled_query(&self, layout: &Layout, source: &Source, tables: &[Table]) -> Option<(Vec<String>, String)> {
        let names = source.inputs.iter().map(|input| if let Input::Wrangled(name) = input { Some(name) } else { None });
        let names: Vec<&Name> = names.collect::<Option<_>>()?;
        let query = |name: &&Name| {
            let columns = PlainFiles::of_table(source, tables.iter().find(|table| table.name == **name)?)?;
            Some(columns.query(&self.dialect.table(&wrangled::view_name(name)), layout, self.kind, self.dialect))
        };
        let queries: Vec<String> = names.iter().map(query).collect::<Option<_>>()?;
        Some((
            wrangled::statements(&names, tables, Target::from_name(self.dialect.name)?)?,
            queries.join("\nUNION ALL\n"),
        ))
    }

    /// A new name in the scratch folder, which is the program's working folder.
    fn fresh(&mut self) -> String {
        self.count += 1;
        format!("rows-{}", self.count)
    }
}

impl Connection for Columnar {
    fn execute(&mut self, statement: &str) -> Result<Ran> {
        if self.attempt(statement)? { Ok(Ran::Done) } else { Err(self.session.dialogue().fault()) }
    }

    fn create(&self, table: &str) -> String {
        format!("CREATE TABLE {table}{}", if self.kind == Kind::Spark { " USING parquet" } else { "" })
    }

    fn append(&mut self, layout: &Layout, rows: &Columns, is_first: bool) -> Result<()> {
        let name = self.fresh();
        let folder =
            self.folders.entry(layout.table.clone()).or_insert_with(|| self.session.folder().join(&name)).clone();
        let path = folder.join(format!("{name}.parquet"));
        let written = fs::create_dir_all(&folder).and_then(|()| write_parquet(layout, rows, &mut File::create(&path)?));
        written.map_err(|error| Error::writing(&path, &error))?;
        if !is_first {
            return Ok(());
        }
        let column = |(position, column): (usize, &String)| match layout.types.get(position) {
            Some(ty) => format!("CAST(key{position} AS {}) AS {column}", self.dialect.column_type(*ty)),
            None => column.clone(),
        };
        let columns = layout.columns.iter().enumerate().map(column).collect::<Vec<_>>().join(", ");
        let files = match self.kind {
            Kind::DuckDb => format!("read_parquet('{name}/*.parquet')"),
            Kind::Spark => format!("parquet.`{}`", location(&folder).replace('`', "``")),
        };
        self.execute(&format!("CREATE VIEW {} AS SELECT {columns} FROM {files}", layout.table)).map(drop)
    }

    fn adopt(&mut self, layout: &Layout, source: &Source, reader: &Reader, tables: &[Table]) -> Result<bool> {
        let Some((mut statements, query)) =
            self.plain_query(layout, source, reader).or_else(|| self.wrangled_query(layout, source, tables))
        else {
            return Ok(false);
        };
        statements.push(format!("{} AS {query}", self.create(&layout.table)));
        for statement in statements {
            if !self.attempt(&statement)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn remove(&mut self, table: &str) -> Result<()> {
        let Some(folder) = self.folders.remove(table) else {
            return self.execute(&format!("DROP TABLE {table}")).map(drop);
        };
        self.execute(&format!("DROP VIEW {table}"))?;
        fs::remove_dir_all(&folder).map_err(|error| Error::writing(&folder, &error))
    }

    fn fetch(&mut self, layout: &Layout, query: &str, rows: &mut Collector) -> Result<()> {
        // A table that Spark has made is already a folder of Parquet files. A view is not, though a failed attempt
        // at a table of its name may have left an empty one.
        let is_table = self.kind == Kind::Spark && !self.folders.contains_key(&layout.table);
        let stored = self.session.folder().join(WAREHOUSE).join(layout.table.trim_matches('`').to_lowercase());
        if is_table && query == layout.everything() && stored.is_dir() {
            return read_folder(&stored, layout, rows);
        }
        let name = self.fresh();
        let folder = self.session.folder().join(&name);
        let export = match self.kind {
            Kind::DuckDb => format!("COPY ({query}) TO '{name}/rows.parquet'"),
            Kind::Spark => {
                let folder = self.dialect.string(&location(&folder));
                format!("INSERT OVERWRITE DIRECTORY {folder} USING parquet {query}")
            }
        };
        fs::create_dir(&folder).map_err(|error| Error::writing(&folder, &error))?;
        self.execute(&export)?;
        read_folder(&folder, layout, rows)?;
        fs::remove_dir_all(&folder).map_err(|error| Error::writing(&folder, &error))
    }
}
