//! Nested JSON as tables: one for the records, and one for the elements of each array in them. A column is a path to a
//! scalar, and the row of an element also has the scalars of all that holds it.

use std::collections::VecDeque;
use std::sync::Arc;

use exl_model::Name;
use exl_model::source::ReadOptions;
use exl_model::wrangle::{Kind as TypeKind, Sample, SourceFormat, Type};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::json::{Slot, read_value};
use crate::json::{Broken, Cursor, Frames, Kind};
use crate::{Cell, DataFile, Part, Progress, Result, Rows, Table};

/// Keys, one inside the other.
pub type Path = Vec<Name>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Nesting {
    /// Whether the file is one JSON value, rather than many records.
    pub is_one_document: bool,
    /// The way to the rows. Each array is found from an element of the one before, and the first from the record.
    pub arrays: Vec<Path>,
    pub leaves: Vec<Leaf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Leaf {
    /// How many of the arrays hold it.
    pub depth: usize,
    pub path: Path,
    /// Whether all its values are JSON numbers.
    pub is_number: bool,
    pub is_varied: bool,
}

impl Nesting {
    /// The tables in a file, the outer ones first. It stops at one more than `most`.
    pub(crate) fn all(sample: &Sample, most: usize) -> Vec<Nesting> {
        let root = Nesting { is_one_document: sample.format == SourceFormat::JsonDocument, ..Nesting::default() };
        let mut pending = VecDeque::from([(root, &sample.record)]);
        let mut tables = vec![];
        while tables.len() <= most
            && let Some((mut nesting, ty)) = pending.pop_front()
        {
            let (inherited, mut arrays) = (nesting.leaves.len(), vec![]);
            nesting.collect(ty, &mut vec![], &mut arrays);
            for (path, element) in arrays.into_iter().take(most + 1) {
                let mut inner = nesting.clone();
                inner.arrays.push(path);
                pending.push_back((inner, element));
            }
            if nesting.leaves.len() > inherited {
                tables.push(nesting);
            }
        }
        tables
    }

    fn collect<'a>(&mut self, ty: &'a Type, path: &mut Path, arrays: &mut Vec<(Path, &'a Type)>) {
        match &ty.kind {
            TypeKind::Array(element) => arrays.push((path.clone(), element)),
            TypeKind::Struct(fields) => {
                for field in &fields.named {
                    path.push(field.name.clone());
                    self.collect(&field.ty, path, arrays);
                    path.pop();
                }
            }
            TypeKind::Varied(variants) if !variants.iter().all(Type::is_scalar) => {}
            kind => self.leaves.push(Leaf {
                depth: self.arrays.len(),
                path: path.clone(),
                is_number: ty.is_number(),
                is_varied: matches!(kind, TypeKind::Varied(_)),
            }),
        }
    }

    /// All the keys from the record to a leaf, with dots between them.
    fn heading(&self, leaf: &Leaf) -> String {
        let keys = self.arrays[..leaf.depth].iter().flatten().chain(&leaf.path);
        keys.map(Name::as_str).collect::<Vec<_>>().join(".")
    }

    pub(crate) fn open(&self, file: &DataFile, options: &ReadOptions, progress: &Progress) -> Result<Box<dyn Table>> {
        let mut depths = vec![Node::default(); self.arrays.len() + 1];
        for (column, leaf) in self.leaves.iter().enumerate() {
            depths[leaf.depth].at(&leaf.path).column = Some(column);
        }
        for (depth, path) in self.arrays.iter().enumerate() {
            depths[depth].at(path).is_next_array = true;
        }
        Ok(Box::new(NestedTable {
            frames: Frames::new(file.open_text(options, progress)?, &[]),
            headings: self.leaves.iter().map(|leaf| self.heading(leaf)).collect(),
            depths: depths.into(),
        }))
    }
}

/// What is wanted of a value.
#[derive(Clone, Default)]
struct Node {
    column: Option<usize>,
    is_next_array: bool,
    fields: FxHashMap<Name, Node>,
}

impl Node {
    fn at(&mut self, path: &[Name]) -> &mut Node {
        path.iter().fold(self, |node, key| node.fields.entry(key.clone()).or_default())
    }
}

struct NestedTable {
    frames: Frames,
    headings: Vec<String>,
    depths: Arc<[Node]>,
}

impl Table for NestedTable {
    fn columns(&self) -> &[String] {
        &self.headings
    }

    fn next_part(&mut self) -> Result<Option<Part>> {
        let Some(block) = self.frames.next_block()? else { return Ok(None) };
        let (depths, width) = (self.depths.clone(), self.headings.len());
        Ok(Some(Box::new(move |rows| {
            let mut records = block.records();
            let mut row = Row { slots: vec![Slot::Unset; width], unescaped: vec![], set: vec![], line: 0 };
            while records.advance()? {
                row.line = records.line();
                row.descend(&depths, &mut records.cursor, rows).map_err(|broken| records.explain(broken))?;
            }
            Ok(())
        })))
    }
}

/// The scalars met on the way down to an element.
struct Row<'a> {
    slots: Vec<Slot<'a>>,
    unescaped: Vec<String>,
    /// The columns that have a value, in the order in which they got it.
    set: Vec<usize>,
    line: u64,
}

impl<'a> Row<'a> {
    fn descend(&mut self, depths: &[Node], cursor: &mut Cursor<'a>, rows: &mut Rows) -> Result<(), Broken> {
        let (outer_set, outer_unescaped, mut array) = (self.set.len(), self.unescaped.len(), None);
        self.read(&depths[0], cursor, &mut array)?;
        if let Some(mut elements) = array {
            let mut has_more = elements.enter_array()?;
            while has_more {
                self.descend(&depths[1..], &mut elements, rows)?;
                has_more = elements.more_elements()?;
            }
        } else if depths.len() == 1 {
            self.write(rows);
        }
        self.set.drain(outer_set..).for_each(|column| self.slots[column] = Slot::Unset);
        self.unescaped.truncate(outer_unescaped);
        Ok(())
    }

    /// The next array is put aside, since scalars that its rows need may come after it.
    fn read(&mut self, node: &Node, cursor: &mut Cursor<'a>, array: &mut Option<Cursor<'a>>) -> Result<(), Broken> {
        match (node.column, cursor.peek()?) {
            (Some(column), _) => {
                self.slots[column] = read_value(cursor, &mut self.unescaped)?;
                self.set.push(column);
            }
            (None, Kind::Array) if node.is_next_array => {
                *array = Some(cursor.clone());
                cursor.skip()?;
            }
            (None, Kind::Object) => {
                let mut has_more = cursor.enter_object()?;
                while has_more {
                    match node.fields.get(&*cursor.key()?.decoded()) {
                        Some(field) => self.read(field, cursor, array)?,
                        None => cursor.skip()?,
                    }
                    has_more = cursor.more_fields()?;
                }
            }
            (None, _) => cursor.skip()?,
        }
        Ok(())
    }

    fn write(&self, rows: &mut Rows) {
        for slot in &self.slots {
            rows.push(match *slot {
                Slot::Unset => Cell::Empty,
                Slot::Cell(cell) => cell,
                Slot::Unescaped(position) => Cell::Text(&self.unescaped[position]),
            });
        }
        rows.end_row(self.line);
    }
}
