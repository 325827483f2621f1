//! JSON records as a table: each field is a column.

use std::sync::Arc;

use exl_model::source::{ReadOptions, loosely, matching_columns};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Expected, Extent};
use crate::error::shown;
use crate::json::{Block, Broken, Cursor, Frames, Kind, Number, Records, WrittenKey};
use crate::{Cell, DataFile, Error, Progress, Result};

const MOST_FIELDS: usize = 10_000;
const WINDOW_CELLS: usize = 1 << 18;

pub struct Body {
    frames: Frames,
    first: Option<Block>,
    fields: Arc<Fields>,
    /// Whether no later record can have a field that is wanted and not yet a column.
    pub has_seen_all: bool,
}

#[derive(Clone, Default)]
struct Fields {
    names: Vec<String>,
    written: Vec<WrittenKey>,
    positions: FxHashMap<String, usize>,
    /// By the loose form of their names. `None` where several share one.
    aliases: FxHashMap<String, Option<usize>>,
    /// For each selected column, its place among the slots of a row.
    slots: Vec<Option<usize>>,
    lines: Option<std::ops::RangeInclusive<u64>>,
}

pub fn open(
    file: &DataFile,
    options: &ReadOptions,
    expected: &Expected,
    extent: Extent,
    progress: &Progress,
) -> Result<Body> {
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
    Ok(Body { frames, first, fields: Arc::new(fields), has_seen_all })
}

impl Body {
    pub fn names(&self) -> &[String] {
        &self.fields.names
    }

    pub fn select(&mut self, columns: &[usize]) {
        let fields = Arc::make_mut(&mut self.fields);
        fields.slots.fill(None);
        for (slot, &column) in columns.iter().enumerate() {
            fields.slots.get_mut(column).into_iter().for_each(|place| *place = place.or(Some(slot)));
        }
    }

    pub fn next_piece(&mut self) -> Result<Option<Piece>> {
        let block = if self.first.is_some() { self.first.take() } else { self.frames.next_block()? };
        Ok(block.map(|block| Piece { block, fields: self.fields.clone() }))
    }
}

pub struct Piece {
    block: Block,
    fields: Arc<Fields>,
}

impl Piece {
    pub fn open(&self) -> Values<'_> {
        let width = self.fields.slots.iter().flatten().max().map_or(1, |last| last + 1);
        let (records, strangers) = (self.block.records(), FxHashSet::default());
        Values { piece: self, records, strangers, width, earlier_rows: 0, cells: vec![], unescaped: vec![] }
    }
}

/// A window of records that moves through a piece.
pub struct Values<'a> {
    piece: &'a Piece,
    records: Records<'a>,
    /// The keys known to be no column.
    strangers: FxHashSet<String>,
    earlier_rows: usize,
    /// For each row, `width` slots.
    cells: Vec<Slot<'a>>,
    width: usize,
    unescaped: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) enum Slot<'a> {
    Unset,
    Cell(Cell<'a>),
    /// A position in `Values::unescaped`.
    Unescaped(usize),
}

impl Values<'_> {
    /// Moves to the next records, if there are any.
    pub fn advance(&mut self) -> Result<bool> {
        self.earlier_rows += self.len();
        self.cells.clear();
        self.unescaped.clear();
        while self.cells.len() < WINDOW_CELLS && self.piece.fields.next_record(&mut self.records)? {
            self.read_record().map_err(|fault| fault.explain(&mut self.records))?;
        }
        Ok(!self.cells.is_empty())
    }

    #[inline(always)]
    fn read_record(&mut self) -> Result<(), Fault> {
        let (fields, mut cursor) = (&*self.piece.fields, self.records.cursor.clone());
        let start = self.cells.len();
        self.cells.resize(start + self.width, Slot::Unset);
        let row = &mut self.cells[start..];
        let mut read_fields = || {
            let (mut has_more, mut likely) = (cursor.enter_object()?, 0);
            while has_more {
                let is_likely = fields.written.get(likely).is_some_and(|key| cursor.take_key(key));
                let column =
                    if is_likely { Some(likely) } else { fields.find(&cursor.key()?.decoded(), &mut self.strangers) };
                likely = column.map_or(likely, |column| column + 1);
                match column.and_then(|column| Some((column, &mut row[fields.slots[column]?]))) {
                    None => cursor.skip()?,
                    Some((_, slot @ Slot::Unset)) => *slot = read_value(&mut cursor, &mut self.unescaped)?,
                    Some((column, _)) => {
                        let cause = format!("the record has the field {} twice", shown(&fields.names[column]));
                        return Err(Fault::Other(Error::new(cause)));
                    }
                }
                has_more = cursor.more_fields()?;
            }
            Ok(())
        };
        let outcome = read_fields();
        self.records.cursor = cursor;
        outcome
    }

    pub fn len(&self) -> usize {
        self.cells.len() / self.width
    }

    pub fn width(&self) -> usize {
        self.piece.fields.names.len()
    }

    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        match self.piece.fields.slots[column].map(|slot| self.cells[row * self.width + slot]) {
            Some(Slot::Cell(cell)) => cell,
            Some(Slot::Unescaped(position)) => Cell::Text(&self.unescaped[position]),
            Some(Slot::Unset) | None => Cell::Empty,
        }
    }

    /// The line of each row in turn. Only messages need them, so they are found by going over the text again.
    pub fn lines(&self) -> impl Iterator<Item = u64> {
        let mut records = self.piece.block.records();
        let all = std::iter::from_fn(move || {
            let line = self.piece.fields.next_record(&mut records).ok()?.then(|| records.line())?;
            records.cursor.skip().ok().map(|()| line)
        });
        all.skip(self.earlier_rows).take(self.len())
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

impl Fault {
    fn explain(self, records: &mut Records<'_>) -> Error {
        match self {
            Fault::Broken(broken) => records.explain(broken),
            Fault::Other(error) => error.at_line(records.line()),
        }
    }
}

impl Fields {
    /// Moves to the next record that is within `rows`, if there is one, and checks that it is an object.
    #[inline(always)]
    fn next_record(&self, records: &mut Records<'_>) -> Result<bool> {
        while records.advance()? {
            if self.lines.as_ref().is_none_or(|lines| lines.contains(&records.line())) {
                if records.cursor.peek().map_err(|broken| records.explain(broken))? == Kind::Object {
                    return Ok(true);
                }
                let error = Error::new("a record is not an object").at_line(records.line());
                return Err(error.with_help("a wrangle file can turn other shapes into records"));
            }
            records.cursor.skip().map_err(|broken| records.explain(broken))?;
        }
        Ok(false)
    }

    fn learn(&mut self, block: &Block) -> Result<()> {
        let mut records = block.records();
        while self.next_record(&mut records)? {
            self.learn_record(&mut records.cursor).map_err(|fault| fault.explain(&mut records))?;
        }
        Ok(())
    }

    fn learn_record(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Fault> {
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
            let alias = self.alias(key).filter(|&column| is_alias(column));
            self.positions.insert(key.to_string(), alias.unwrap_or(self.names.len()));
            if alias.is_none() {
                let entry = self.aliases.entry(loosely(key).collect());
                entry.and_modify(|shared| *shared = None).or_insert(Some(self.names.len()));
                self.slots.push(Some(self.names.len()));
                self.names.push(key.to_string());
                self.written.push(WrittenKey::new(key));
            }
            if self.names.len() > MOST_FIELDS {
                return Err(Fault::Other(Error::new(format!(
                    "the records have more than {MOST_FIELDS} different fields"
                ))));
            }
        }
        Ok(())
    }

    fn alias(&self, key: &str) -> Option<usize> {
        *self.aliases.get(&String::from_iter(loosely(key)))?
    }

    #[inline(never)]
    fn find(&self, key: &str, strangers: &mut FxHashSet<String>) -> Option<usize> {
        let known = self.positions.get(key).copied();
        if known.is_some() || strangers.contains(key) {
            return known;
        }
        let alias = self.alias(key);
        strangers.extend(alias.is_none().then(|| key.to_string()));
        alias
    }
}

#[inline(always)]
pub(super) fn read_value<'a>(cursor: &mut Cursor<'a>, unescaped: &mut Vec<String>) -> Result<Slot<'a>, Broken> {
    Ok(Slot::Cell(match cursor.peek()? {
        Kind::Null => cursor.null().map(|()| Cell::Empty)?,
        Kind::Bool => Cell::Bool(cursor.boolean()?),
        Kind::Text => match cursor.text()? {
            text if !text.has_escapes => Cell::Text(text.raw),
            text => {
                unescaped.push(text.decoded().into());
                return Ok(Slot::Unescaped(unescaped.len() - 1));
            }
        },
        Kind::Number => match cursor.number()? {
            Number::Int(number) => Cell::Int(number),
            Number::Double(number) => Cell::Number(number),
            Number::Huge(digits) => Cell::Text(digits),
        },
        Kind::Array | Kind::Object => {
            let start = cursor.position();
            cursor.skip()?;
            Cell::Nested(cursor.since(start))
        }
    }))
}
