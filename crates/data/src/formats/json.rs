//! JSON records as a table: each field is a column.

use std::sync::Arc;

use exl_model::source::{ReadOptions, matching_columns};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Expected, Extent};
use crate::error::shown;
use crate::wrangle::json::{Block, Broken, Cursor, Frames, Kind, Number};
use crate::{Cell, DataFile, Error, Part, Progress, Result, Rows, Table};

const MOST_FIELDS: usize = 100_000;

pub struct Records {
    frames: Frames,
    first: Option<Block>,
    fields: Arc<Fields>,
    /// Whether no later record can have a field that is wanted and not yet a column.
    pub has_seen_all: bool,
}

#[derive(Clone, Default)]
struct Fields {
    names: Vec<String>,
    positions: FxHashMap<String, usize>,
    is_selected: Vec<bool>,
    lines: Option<std::ops::RangeInclusive<u64>>,
}

pub fn open(
    file: &DataFile,
    options: &ReadOptions,
    expected: &Expected,
    extent: Extent,
    progress: &Progress,
) -> Result<Records> {
    let mut frames = Frames::new(file.open_text(options, progress)?, &[]);
    let first = frames.next_block()?;
    let lines = options.rows.map(|rows| rows.first..=rows.last.unwrap_or(u64::MAX));
    let mut fields = Fields { lines, ..Fields::default() };
    first.iter().try_for_each(|block| fields.learn(block))?;

    // A field may first appear in any record, so one that is wanted is looked for to the end.
    let has_enough = |fields: &Fields| {
        !expected.needs_all && expected.names.iter().all(|name| !matching_columns(name, &fields.names).is_empty())
    };
    let mut has_seen_all = has_enough(&fields);
    if !has_seen_all && extent == Extent::Sample {
        has_seen_all = frames.next_block().is_ok_and(|second| second.is_none());
    } else if !has_seen_all && file.path.is_some() {
        let mut again = Frames::new(file.open_text(options, &Progress::default())?, &[]);
        while !has_enough(&fields)
            && let Some(block) = again.next_block()?
        {
            fields.learn(&block)?;
        }
        has_seen_all = true;
    }
    Ok(Records { frames, first, fields: Arc::new(fields), has_seen_all })
}

impl Table for Records {
    fn columns(&self) -> &[String] {
        &self.fields.names
    }

    fn select(&mut self, columns: &[usize]) {
        let fields = Arc::make_mut(&mut self.fields);
        fields.is_selected = (0..fields.names.len()).map(|column| columns.contains(&column)).collect();
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        let block = if self.first.is_some() { self.first.take() } else { self.frames.next_block()? };
        let fields = self.fields.clone();
        Ok(block.map(|block| -> Part { Box::new(move |rows| fields.read(&block, rows)) }))
    }
}

enum Fault {
    Broken(Broken),
    Other(Error),
}

impl From<Broken> for Fault {
    fn from(broken: Broken) -> Fault {
        Fault::Broken(broken)
    }
}

/// Calls `read` at the start of each record, with its line, once it is known to be an object.
#[inline(always)]
fn each_record(block: &Block, mut read: impl FnMut(&mut Cursor<'_>, u64) -> Result<(), Fault>) -> Result<()> {
    let mut records = block.records();
    while records.advance()? {
        let line = records.line();
        let outcome = match records.cursor.peek() {
            Ok(Kind::Object) => read(&mut records.cursor, line),
            Ok(_) => Err(Fault::Other(
                Error::new("a record is not an object").with_help("a wrangle file can turn other shapes into records"),
            )),
            Err(broken) => Err(broken.into()),
        };
        match outcome {
            Ok(()) => {}
            Err(Fault::Broken(broken)) => return Err(records.explain(broken)),
            Err(Fault::Other(error)) => return Err(error.at_line(line)),
        }
    }
    Ok(())
}

impl Fields {
    fn learn(&mut self, block: &Block) -> Result<()> {
        each_record(block, |cursor, _| {
            let mut keys = vec![];
            let mut has_more = cursor.enter_object()?;
            while has_more {
                keys.push(cursor.key()?.decoded());
                cursor.skip()?;
                has_more = cursor.more_fields()?;
            }
            for key in &keys {
                // `Value` in one record and `value` in another are one column, unless a record has both.
                let is_alias = |column: usize| !keys.iter().any(|other| *other == self.names[column]);
                if self.positions.get(&**key).is_some_and(|&column| self.names[column] == **key || is_alias(column)) {
                    continue;
                }
                let alias =
                    (self.names.len() < 1000).then(|| self.alias(key)).flatten().filter(|&column| is_alias(column));
                self.positions.insert(key.to_string(), alias.unwrap_or(self.names.len()));
                if alias.is_none() {
                    self.names.push(key.to_string());
                    self.is_selected.push(true);
                }
            }
            match self.names.len() {
                ..=MOST_FIELDS => Ok(()),
                _ => {
                    Err(Fault::Other(Error::new(format!("the records have more than {MOST_FIELDS} different fields"))))
                }
            }
        })
    }

    fn alias(&self, key: &str) -> Option<usize> {
        if let [column] = matching_columns(key, &self.names)[..] { Some(column) } else { None }
    }

    fn read(&self, block: &Block, rows: &mut Rows) -> Result<()> {
        let mut strangers = FxHashSet::default();
        let mut find = |key: &str| {
            let known = self.positions.get(key).copied();
            known.or_else(|| if strangers.contains(key) { None } else { self.alias(key) }).or_else(|| {
                strangers.insert(key.to_string());
                None
            })
        };
        let mut set_in_row = vec![usize::MAX; self.names.len()];
        each_record(
            block,
            #[inline(always)]
            |cursor, line| {
                if self.lines.as_ref().is_some_and(|lines| !lines.contains(&line)) {
                    return Ok(cursor.skip()?);
                }
                let (mut has_more, mut likely) = (cursor.enter_object()?, 0);
                while has_more {
                    let key = cursor.key()?;
                    // Records nearly always list their fields in one order.
                    let is_likely = !key.has_escapes && self.names.get(likely).is_some_and(|name| name == key.raw);
                    let column = if is_likely { Some(likely) } else { find(&key.decoded()) };
                    likely = column.map_or(likely, |column| column + 1);
                    match column.filter(|&column| self.is_selected[column]) {
                        None => cursor.skip()?,
                        Some(column) if std::mem::replace(&mut set_in_row[column], rows.len()) == rows.len() => {
                            return Err(Fault::Other(Error::new(format!(
                                "the record has the field {} twice",
                                shown(&self.names[column])
                            ))));
                        }
                        Some(column) => read_value(cursor, column, rows)?,
                    }
                    has_more = cursor.more_fields()?;
                }
                rows.end_row(line);
                Ok(())
            },
        )
    }
}

#[inline(always)]
fn read_value(cursor: &mut Cursor<'_>, column: usize, rows: &mut Rows) -> Result<(), Broken> {
    match cursor.peek()? {
        Kind::Null => cursor.null()?,
        Kind::Bool => rows.set(column, Cell::Bool(cursor.boolean()?)),
        Kind::Text => rows.set(column, Cell::Text(&cursor.text()?.decoded())),
        Kind::Number => match cursor.number()? {
            Number::Int(number) => rows.set(column, Cell::Int(number)),
            Number::Double(number) => rows.set(column, Cell::Number(number)),
            Number::Huge(digits) => rows.set(column, Cell::Text(digits)),
        },
        Kind::Array | Kind::Object => {
            let start = cursor.position();
            cursor.skip()?;
            rows.set(column, Cell::Nested(cursor.since(start)));
        }
    }
    Ok(())
}
