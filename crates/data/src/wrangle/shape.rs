//! Gathers the types of values. The result does not depend on their order, but for the order of fields.

use std::sync::Arc;

use exl_model::Name;
use exl_model::wrangle::{Field, Fields, Kind, Type};
use rustc_hash::FxHashMap;

use crate::Cell;
use crate::json::{self, Broken, Cursor, Number};

const EXAMPLES: usize = 8;
const EXAMPLE_BYTES: usize = 80;
/// After this many values, no more examples are looked for.
const EXAMPLES_AMONG: u64 = 200;

/// Objects used as maps can have a new key in every record. Past these numbers, in one object or in all, new keys share
/// one shape.
const KEYS_IN_OBJECT: usize = 10_000;
pub const KEYS_IN_ALL: usize = 100_000;

const SCALARS: [Kind; 6] = [Kind::Boolean, Kind::Int, Kind::Double, Kind::String, Kind::Date, Kind::Timestamp];

#[derive(Default)]
pub struct Shape {
    values: u64,
    has_null: bool,
    has_scalar: [bool; SCALARS.len()],
    examples: Vec<Name>,
    element: Option<Box<Shape>>,
    object: Option<Box<Object>>,
}

#[derive(Default)]
pub struct Object {
    count: u64,
    fields: Vec<(Name, Shape)>,
    positions: FxHashMap<Name, usize>,
    others: Option<Shape>,
    /// The position after the last key, where the next one usually is.
    expected: usize,
}

impl Shape {
    pub fn add_json(&mut self, cursor: &mut Cursor<'_>, keys_left: &mut usize) -> Result<(), Broken> {
        let kind = cursor.peek()?;
        let start = cursor.position();
        match kind {
            json::Kind::Null => cursor.null().map(|()| self.add_null())?,
            json::Kind::Bool => cursor.boolean().map(|truth| self.add_scalar(Kind::Boolean, || truth))?,
            json::Kind::Text => cursor.text().map(|text| self.add_scalar(Kind::String, || text.decoded()))?,
            json::Kind::Number => {
                let kind = if matches!(cursor.number()?, Number::Int(_)) { Kind::Int } else { Kind::Double };
                self.add_scalar(kind, || cursor.since(start));
            }
            json::Kind::Array => {
                self.values += 1;
                let element = self.element.get_or_insert_default();
                let mut has_more = cursor.enter_array()?;
                while has_more {
                    element.add_json(cursor, keys_left)?;
                    has_more = cursor.more_elements()?;
                }
            }
            json::Kind::Object => {
                let object = self.add_object();
                let mut has_more = cursor.enter_object()?;
                while has_more {
                    object.field(&cursor.key()?.decoded(), keys_left).add_json(cursor, keys_left)?;
                    has_more = cursor.more_fields()?;
                }
            }
        }
        Ok(())
    }

    pub fn add_cell(&mut self, cell: Cell<'_>, keys_left: &mut usize) -> Result<(), Broken> {
        let kind = match cell {
            Cell::Nested(text) => return self.add_json(&mut Cursor::new(text), keys_left),
            Cell::Empty => Kind::Null,
            Cell::Text(_) => Kind::String,
            Cell::Int(_) => Kind::Int,
            Cell::Number(_) => Kind::Double,
            Cell::Bool(_) => Kind::Boolean,
            Cell::Date(_) => Kind::Date,
            Cell::Timestamp(_) => Kind::Timestamp,
        };
        if kind == Kind::Null {
            self.add_null()
        } else {
            self.add_scalar(kind, || cell)
        }
        Ok(())
    }

    pub fn add_object(&mut self) -> &mut Object {
        self.values += 1;
        let object = self.object.get_or_insert_default();
        object.count += 1;
        object.expected = 0;
        object
    }

    fn add_null(&mut self) {
        self.values += 1;
        self.has_null = true;
    }

    #[inline]
    fn add_scalar<T: ToString>(&mut self, kind: Kind, example: impl FnOnce() -> T) {
        self.values += 1;
        let is_it = |scalar: &Kind| std::mem::discriminant(scalar) == std::mem::discriminant(&kind);
        self.has_scalar[SCALARS.iter().position(is_it).unwrap_or_default()] = true;
        if self.examples.is_empty() || (self.examples.len() < EXAMPLES && self.values < EXAMPLES_AMONG) {
            let text = example().to_string();
            let kept = &text[..text.floor_char_boundary(EXAMPLE_BYTES)];
            let example = Name::from(format!("{kept}{}", if kept.len() < text.len() { "…" } else { "" }));
            if !self.examples.contains(&example) {
                self.examples.push(example);
            }
        }
    }

    /// Adds the values of a later part of the source.
    pub fn merge(&mut self, later: Shape, keys_left: &mut usize) {
        self.values += later.values;
        self.has_null |= later.has_null;
        self.has_scalar = std::array::from_fn(|kind| self.has_scalar[kind] || later.has_scalar[kind]);
        if self.examples.is_empty() {
            self.examples = later.examples;
        }
        if let Some(element) = later.element {
            self.element.get_or_insert_default().merge(*element, keys_left);
        }
        let Some(later) = later.object else { return };
        let object = self.object.get_or_insert_default();
        object.count += later.count;
        for (key, shape) in later.fields {
            object.field(&key, keys_left).merge(shape, keys_left);
        }
        if let Some(others) = later.others {
            object.others.get_or_insert_default().merge(others, keys_left);
        }
    }

    pub fn values(&self) -> u64 {
        self.values
    }

    pub fn to_type(&self, is_partial: bool) -> Type {
        let scalars = SCALARS.iter().zip(self.has_scalar).filter(|(_, is_seen)| *is_seen).map(|(kind, _)| kind.clone());
        let array = self.element.as_ref().map(|element| Kind::Array(Arc::new(element.to_type(is_partial))));
        let object = self.object.as_ref().map(|object| Kind::Struct(Arc::new(object.to_fields(is_partial))));
        let nothing = || if is_partial { Kind::Unseen } else { Kind::Null }.into();
        let ty =
            scalars.chain(array).chain(object).map(Type::from).reduce(|all, ty| all.merge(&ty)).unwrap_or_else(nothing);
        Type { examples: self.examples.as_slice().into(), ..ty.optional_if(self.has_null) }
    }
}

impl Object {
    #[inline]
    pub fn field(&mut self, key: &str, keys_left: &mut usize) -> &mut Shape {
        let position = match self.fields.get(self.expected) {
            Some((name, _)) if name == key => self.expected,
            _ if let Some(position) = self.positions.get(key) => *position,
            _ if *keys_left == 0 || self.fields.len() == KEYS_IN_OBJECT => return self.others.get_or_insert_default(),
            _ => {
                *keys_left -= 1;
                self.positions.insert(key.into(), self.fields.len());
                self.fields.push((key.into(), Shape::default()));
                self.fields.len() - 1
            }
        };
        self.expected = position + 1;
        &mut self.fields[position].1
    }

    fn to_fields(&self, is_partial: bool) -> Fields {
        let field = |(name, shape): &(Name, Shape)| Field {
            name: name.clone(),
            ty: shape.to_type(is_partial).optional_if(shape.values < self.count),
        };
        let others = self.others.as_ref().map(|others| others.to_type(is_partial).optional_if(true));
        Fields { named: self.fields.iter().map(field).collect(), others, is_partial }
    }
}
