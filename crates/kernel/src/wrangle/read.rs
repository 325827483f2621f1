//! Reads the needed parts of a record into the arena.

use std::borrow::Cow;

use bumpalo::Bump;
use exl_data::Cell;
use exl_data::json::{Broken, Cursor, Kind, Number, RawText};
use rustc_hash::FxHashMap;

use super::need::{Need, Used, WHOLE};
use super::value::{Field, Value, same_key};

/// Up to this many fields, repeated keys are looked for pair by pair.
const FEW_FIELDS: usize = 24;

pub struct Reader<'a> {
    arena: &'a Bump,
    /// The parts of the arrays and objects that are open, whose lengths are not known yet.
    elements: Vec<Value<'a>>,
    fields: Vec<Field<'a>>,
}

impl<'a> Reader<'a> {
    pub fn new(arena: &'a Bump) -> Reader<'a> {
        Reader { arena, elements: Vec::with_capacity(64), fields: Vec::with_capacity(32) }
    }

    #[inline(always)]
    pub fn json<'t: 'a>(&mut self, cursor: &mut Cursor<'t>, need: &'a Need) -> Result<Value<'a>, Broken> {
        Ok(match cursor.peek()? {
            Kind::Number => match cursor.number()? {
                Number::Int(number) => Value::Int(number),
                Number::Double(number) => Value::Double(number),
                Number::Huge(written) => Value::Huge(written),
            },
            Kind::Text => Value::Text(self.decoded(cursor.text()?)),
            Kind::Object if need.is_whole => Value::Struct(self.whole_object(cursor)?),
            Kind::Object => Value::Struct(self.some_fields(cursor, need)?),
            Kind::Array => Value::Array(self.array(cursor, need)?),
            Kind::Bool => Value::Bool(cursor.boolean()?),
            Kind::Null => cursor.null().map(|()| Value::Null)?,
        })
    }

    #[inline(always)]
    fn decoded(&self, text: RawText<'a>) -> &'a str {
        match text.decoded() {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.arena.alloc_str(&text),
        }
    }

    fn array<'t: 'a>(&mut self, cursor: &mut Cursor<'t>, need: &'a Need) -> Result<&'a [Value<'a>], Broken> {
        let Some(need) = (if need.is_whole { Some(need) } else { need.element.as_deref() }) else {
            let is_empty = !cursor.clone().enter_array()?;
            return cursor.skip().map(|()| if is_empty { &[][..] } else { &[Value::Null] });
        };
        let start = self.elements.len();
        let mut has_more = cursor.enter_array()?;
        while has_more {
            let element = self.json(cursor, need)?;
            self.elements.push(element);
            has_more = cursor.more_elements()?;
        }
        let elements = self.arena.alloc_slice_copy(&self.elements[start..]);
        self.elements.truncate(start);
        Ok(elements)
    }

    fn some_fields<'t: 'a>(&mut self, cursor: &mut Cursor<'t>, need: &'a Need) -> Result<&'a [Field<'a>], Broken> {
        let absent = need.fields.iter().map(|field| Field { key: &field.key, value: Value::Null });
        let (fields, mut guess) = (self.arena.alloc_slice_fill_iter(absent), &need.first);
        let mut has_more = cursor.enter_object()?;
        while has_more {
            let position = match guess.get() {
                Some(&position) if cursor.take_key(&need.fields[position].written) => Some(position),
                _ => need.position(self.decoded(cursor.key()?)).inspect(|found| _ = guess.get_or_init(|| *found)),
            };
            match position {
                Some(position) => {
                    fields[position].value = self.json(cursor, &need.fields[position].need)?;
                    guess = &need.fields[position].next;
                }
                None => cursor.skip()?,
            }
            has_more = cursor.more_fields()?;
        }
        Ok(fields)
    }

    /// A repeated key keeps its first place and its last value.
    fn whole_object<'t: 'a>(&mut self, cursor: &mut Cursor<'t>) -> Result<&'a [Field<'a>], Broken> {
        let start = self.fields.len();
        let mut positions: FxHashMap<&str, usize> = FxHashMap::default();
        let mut has_more = cursor.enter_object()?;
        while has_more {
            let field = Field { key: self.decoded(cursor.key()?), value: self.json(cursor, &WHOLE)? };
            let earlier = &mut self.fields[start..];
            let repeated = if earlier.len() < FEW_FIELDS {
                earlier.iter().position(|other| same_key(other.key, field.key))
            } else {
                positions.extend(earlier.iter().map(|other| other.key).zip(0..).skip(positions.len()));
                positions.get(field.key).copied()
            };
            match repeated {
                Some(position) => earlier[position] = field,
                None => self.fields.push(field),
            }
            has_more = cursor.more_fields()?;
        }
        let fields = self.arena.alloc_slice_copy(&self.fields[start..]);
        self.fields.truncate(start);
        Ok(fields)
    }

    /// `used` holds the name and the need of each of the cells.
    #[inline(always)]
    pub fn row(&mut self, cells: impl Iterator<Item = Cell<'a>>, used: &[Used<'a>]) -> exl_data::Result<Value<'a>> {
        let fields =
            self.arena.alloc_slice_fill_iter(used.iter().map(|used| Field { key: used.name, value: Value::Null }));
        for ((field, cell), used) in fields.iter_mut().zip(cells).zip(used) {
            match cell {
                Cell::Empty => {}
                Cell::Text(text) => field.value = Value::Text(text),
                Cell::Int(number) => field.value = Value::Int(number),
                Cell::Number(number) => field.value = Value::finite(number),
                Cell::Bool(truth) => field.value = Value::Bool(truth),
                Cell::Date(days) => field.value = Value::Date(days.clamp(-MAX_DAYS, MAX_DAYS)),
                Cell::Timestamp(micros) => field.value = Value::Timestamp(micros),
                Cell::Nested(json) => field.value = self.nested(json, used.need)?,
            }
        }
        Ok(Value::Struct(fields))
    }

    #[inline(never)]
    fn nested(&mut self, json: &'a str, need: &'a Need) -> exl_data::Result<Value<'a>> {
        self.json(&mut Cursor::new(json), need).map_err(|_| exl_data::Error::new("a nested value cannot be read"))
    }
}

/// Parquet files mark "never" with dates so far off that their microseconds would overflow.
const MAX_DAYS: i64 = i64::MAX / exl_model::date_pattern::MICROS_PER_DAY;
