//! What the SQL engines share: they run the generator's queries, and differ only in how rows get in and out.

use exl_compile::sql::{Dialect, Generator, date_of, period_at};
use exl_data::{Batch, Progress, Reader};
use exl_kernel::Columns;
use exl_mappings::{Composition, Tgd};
use exl_model::Name;
use exl_model::expr::Aggregate;
use exl_model::period::{Frequency, Period};
use exl_model::schema::{DimType, Dimension};
use exl_model::source::{Input, Source};
use exl_model::wrangle::Table;
use rustc_hash::FxHashSet;

use super::rows::{Collector, members};
use super::{Instance, Ran, Relation, Streamed};
use crate::threads::joined;
use crate::{Error, Result};

/// The rows of a streamed source that are held at once.
const CHUNK_ROWS: usize = 1 << 20;

/// A smaller source that the engine cannot read by itself is quicker to check here.
const STREAMED_BYTES: u64 = 16 << 20;

pub fn is_worth_streaming(source: &Source, reader: &Reader) -> bool {
    reader.size() >= STREAMED_BYTES || source.inputs.iter().any(|input| matches!(input, Input::Database(_)))
}

/// How a key column travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    Text,
    Int,
    Year,
    /// Days from 1970-01-01.
    Date,
}

/// A table, with the names quoted.
pub struct Layout {
    pub table: String,
    /// The keys, then `value`.
    pub columns: Vec<String>,
    pub definitions: Vec<String>,
    /// The types of the columns but a cube's last.
    pub types: Vec<DimType>,
}

impl Layout {
    pub fn new(dialect: &Dialect, table: String, relation: &Relation) -> Layout {
        let Relation { dims, member, .. } = relation;
        Layout {
            table,
            columns: dialect.columns(dims).into_iter().chain(["value".to_owned()]).collect(),
            definitions: dialect.column_definitions(dims, *member),
            types: relation.types(),
        }
    }

    pub fn wires(&self) -> Vec<Wire> {
        let wire = |ty: &DimType| match ty {
            DimType::Text => Wire::Text,
            DimType::Int => Wire::Int,
            DimType::Time(Frequency::Year) => Wire::Year,
            DimType::Time(_) => Wire::Date,
        };
        self.types.iter().map(wire).collect()
    }

    /// The query for all of its rows.
    pub fn everything(&self) -> String {
        format!("SELECT {} FROM {}", self.columns.join(", "), self.table)
    }

    pub fn has_measure(&self) -> bool {
        self.columns.len() > self.types.len()
    }

    /// The columns with their periods as the dates that stand for them.
    pub fn dated(&self, rows: &Columns) -> Vec<Vec<i64>> {
        self.converted(rows.keys.clone(), |frequency, ordinal| date_of(Period::new(frequency, ordinal)).ordinal)
    }

    fn converted(&self, mut keys: Vec<Vec<i64>>, convert: impl Fn(Frequency, i64) -> i64) -> Vec<Vec<i64>> {
        for (column, ty) in keys.iter_mut().zip(&self.types) {
            if let Some(frequency) = ty.frequency().filter(|it| ![Frequency::Day, Frequency::Year].contains(it)) {
                column.iter_mut().for_each(|member| *member = convert(frequency, *member));
            }
        }
        keys
    }
}

pub fn out_of_range() -> Error {
    Error::new("a period falls outside the years 1 to 9999")
}

pub trait Connection: Send {
    /// Refuses a statement whose arithmetic the engine cannot follow.
    fn execute(&mut self, statement: &str) -> Result<Ran>;

    /// Adds rows to a table, which the first call creates.
    fn append(&mut self, layout: &Layout, rows: &Columns, is_first: bool) -> Result<()>;

    /// Reads the rows of a query that has the layout's columns.
    fn fetch(&mut self, layout: &Layout, query: &str, rows: &mut Collector) -> Result<()>;

    /// The start of a statement that makes a table, which goes when the connection does.
    fn create(&self, table: &str) -> String;

    fn remove(&mut self, table: &str) -> Result<()> {
        self.execute(&format!("DROP TABLE {table}")).map(drop)
    }

    /// Makes a source's table from data that the engine reaches by itself. Returns false, and leaves no table, unless
    /// every cell is as plain as can be: the product's reader settles any other, or names the fault.
    fn adopt(&mut self, _layout: &Layout, _: &Source, _: &Reader, _wrangled: &[Table]) -> Result<bool> {
        Ok(false)
    }

    /// Says that a table has all its rows.
    fn filled(&mut self, _table: &str) -> Result<()> {
        Ok(())
    }
}

pub struct SqlEngine<'a, C> {
    generator: Generator<'a>,
    connection: C,
    helpers: FxHashSet<&'static str>,
}

impl<'a, C: Connection + 'a> SqlEngine<'a, C> {
    pub fn boxed(composition: &'a Composition<'a>, dialect: &'static Dialect, connection: C) -> Box<dyn Instance + 'a> {
        Box::new(SqlEngine {
            generator: Generator::new(composition, dialect),
            connection,
            helpers: FxHashSet::default(),
        })
    }

    fn layout(&self, relation: &Relation) -> Layout {
        let name =
            if relation.member.is_some() { self.generator.mapping_relation(&relation.name) } else { &relation.name };
        Layout::new(self.generator.dialect, self.generator.dialect.table(name), relation)
    }

    fn fetch(&mut self, layout: &Layout, query: &str) -> Result<Columns> {
        let mut collector = Collector::new(layout.types.len());
        self.connection.fetch(layout, query, &mut collector)?;
        let rows = collector.finished();
        let keys = layout.converted(rows.keys, |frequency, day| period_at(day, frequency).ordinal);
        Ok(Columns { keys, ..rows })
    }

    /// Runs a query of at most one row, and returns its only cell as text.
    fn answer(&mut self, query: &str, column: &str) -> Result<Option<Name>> {
        let dialect = self.generator.dialect;
        let dims = [Dimension::new("answer", DimType::Text)].into_iter().collect();
        let layout = Layout::new(dialect, String::new(), &Relation { name: Name::default(), dims, member: None });
        let (text, double) = (dialect.column_type(DimType::Text), dialect.double);
        let query =
            format!("SELECT CAST({column} AS {text}) AS answer, CAST(0 AS {double}) AS value FROM ({query}) AS asked");
        Ok(self.fetch(&layout, &query)?.dictionaries[0].pop())
    }

    fn define_helpers(&mut self, sql: &str) -> Result<()> {
        for helper in self.generator.dialect.helpers(sql) {
            if self.helpers.insert(helper) {
                self.connection.execute(helper)?;
            }
        }
        Ok(())
    }

    fn create(&mut self, table: &str, query: &str) -> Result<Ran> {
        self.define_helpers(query)?;
        let ran = self.connection.execute(&format!("{} AS\n{query}", self.connection.create(table)))?;
        if let Ran::Done = ran {
            self.connection.filled(table)?;
        }
        Ok(ran)
    }

    /// The message of the first guard that finds something.
    fn alarm(&mut self, guards: &[exl_compile::sql::Guard]) -> Result<Option<String>> {
        for guard in guards {
            self.define_helpers(&guard.query)?;
            match self.answer(&guard.query, "message") {
                Ok(None) => {}
                Ok(Some(message)) => return Ok(Some(message.into())),
                // The embedded engine can still decide. If the engine is gone, fetching its inputs says so.
                Err(error) if self.connection.execute("SELECT 1").is_ok() => return Ok(Some(error.cause)),
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }

    /// A source without a tuple is left for the reader to explain.
    fn adopt(&mut self, layout: &Layout, source: &Source, reader: &Reader) -> Result<bool> {
        if !self.connection.adopt(layout, source, reader, &self.generator.composition.graph.program.tables)? {
            return Ok(false);
        }
        let has_rows = self.answer(&format!("SELECT 1 AS one FROM {} LIMIT 1", layout.table), "one")?.is_some();
        if has_rows { Ok(true) } else { self.connection.remove(&layout.table).map(|()| false) }
    }

    /// Sends a source's rows in chunks, as the reader gives them.
    fn pour(&mut self, layout: &Layout, reader: &Reader, progress: &Progress) -> Result<()> {
        let (mut chunk, mut is_first) = (Collector::new(layout.types.len()).finished(), true);
        let connection = &mut self.connection;
        let mut send = |chunk: &mut Columns| -> Result<()> {
            for (column, texts) in chunk.dictionaries.iter_mut().enumerate() {
                texts.extend(reader.dictionary(column).texts_from(texts.len()));
            }
            connection.append(layout, chunk, std::mem::take(&mut is_first))?;
            chunk.keys.iter_mut().for_each(Vec::clear);
            chunk.values.clear();
            Ok(())
        };
        // Sending uses the thread pool, which the reader's own threads must not.
        let (batches, received) = std::sync::mpsc::sync_channel::<Batch>(4);
        std::thread::scope(|scope| {
            let reading = scope.spawn(move || {
                let pass_on = |batch| batches.send(batch).map_err(|_| Error::new("the engine stopped reading"));
                reader.read(progress, |_: &mut (), batch: &mut Batch| Ok(batch.clone()), pass_on)
            });
            for batch in received {
                if chunk.values.len() >= CHUNK_ROWS {
                    send(&mut chunk)?;
                }
                chunk.keys.iter_mut().zip(&batch.keys).for_each(|(all, more)| all.extend(more));
                chunk.values.extend(batch.values);
            }
            joined(reading)?;
            send(&mut chunk)
        })?;
        self.connection.filled(&layout.table)
    }

    fn refuse_repeats(&mut self, layout: &Layout, reader: &Reader) -> Result<()> {
        let (keys, groups) = grouping(layout);
        let query =
            format!("SELECT {keys}min(value) AS value FROM {}{groups} HAVING count(*) > 1 LIMIT 1", layout.table);
        let repeated = self.fetch(layout, &query)?;
        if repeated.values.is_empty() {
            return Ok(());
        }
        Err(reader.repeated_key(&members(&repeated, 0, layout.types.iter().copied())).into())
    }
}

/// The key columns as the start of a select list, and as a `GROUP BY` clause.
fn grouping(layout: &Layout) -> (String, String) {
    match layout.columns[..layout.types.len()].join(", ") {
        keys if keys.is_empty() => Default::default(),
        keys => (format!("{keys}, "), format!(" GROUP BY {keys}")),
    }
}

impl<'a, C: Connection + 'a> Instance for SqlEngine<'a, C> {
    fn put(&mut self, relation: &Relation, rows: &Columns) -> Result<()> {
        let layout = self.layout(relation);
        self.connection.append(&layout, rows, true)?;
        self.connection.filled(&layout.table)
    }

    fn run(&mut self, tgd: &Tgd) -> Result<Ran> {
        let step = self.generator.step(tgd).map_err(|unsupported| Error::new(unsupported.to_string()))?;
        match self.alarm(&step.guards)? {
            Some(message) => Ok(Ran::Refused(message)),
            None => self.create(&self.generator.dialect.table(&tgd.target), &step.query),
        }
    }

    fn get(&mut self, relation: &Relation) -> Result<Columns> {
        let layout = self.layout(relation);
        self.fetch(&layout, &layout.everything())
    }

    fn forget(&mut self, relation: &Relation) -> Result<()> {
        self.connection.remove(&self.layout(relation).table)
    }

    fn stream(
        &mut self,
        relation: &Relation,
        source: &Source,
        reader: &Reader,
        progress: &Progress,
    ) -> Result<Streamed> {
        let dialect = self.generator.dialect;
        let layout = self.layout(relation);
        let merged = match &source.combine {
            None => None,
            Some(Aggregate::Count) => Some(format!("CAST(count(*) AS {})", dialect.double)),
            Some(function @ (Aggregate::Sum | Aggregate::Avg | Aggregate::Min | Aggregate::Max)) => {
                Some(format!("{}(value)", function.name()))
            }
            Some(_) => return Ok(Streamed::Not),
        };
        // No cube can have this name, since one in a program ends at its line.
        let raw = Layout::new(dialect, dialect.table(&format!("{}\nrows", relation.name)), relation);
        let filled = if merged.is_some() { &raw } else { &layout };
        let streamed = if self.adopt(filled, source, reader)? {
            Streamed::ByTheEngine
        } else if is_worth_streaming(source, reader) {
            self.pour(filled, reader, progress)?;
            Streamed::InChunks
        } else {
            return Ok(Streamed::Not);
        };
        let Some(merged) = merged else { return self.refuse_repeats(&layout, reader).map(|()| streamed) };
        let (keys, groups) = grouping(&layout);
        let query =
            format!("SELECT {keys}{merged} AS value FROM {}{groups} HAVING abs({merged}) <= {:e}", raw.table, f64::MAX);
        let ran = self.create(&layout.table, &query)?;
        self.connection.remove(&raw.table)?;
        Ok(if let Ran::Done = ran { streamed } else { Streamed::Not })
    }

    fn holds(&mut self, assertion: usize) -> Result<Option<usize>> {
        let Ok(guards) = self.generator.assertion(assertion) else { return Ok(None) };
        if self.alarm(&guards)?.is_some() {
            return Ok(None);
        }
        Ok(self.answer(&self.generator.count_checked(assertion), "checked")?.and_then(|count| count.parse().ok()))
    }
}
