//! Values as R's `unserialize` reads them: version 2 of the format in "R Internals", with big-endian numbers.

use exl_kernel::udf::Value;

const VERSIONS: [i32; 3] = [2, 0x0004_0000, 0x0002_0300];

// The types of objects, and the flags beside them.
const SYMBOL: i32 = 1;
const TAGGED_PAIR: i32 = 2 | 1 << 10;
const UTF8_CHARACTERS: i32 = 9 | 8 << 12;
const LOGICALS: i32 = 10;
const DOUBLES: i32 = 14;
const STRINGS: i32 = 16;
const LIST: i32 = 19;
const NULL: i32 = 254;
const IS_OBJECT: i32 = 1 << 8;
const HAS_ATTRIBUTES: i32 = 1 << 9;

const NA_DOUBLE: u64 = 0x7ff0_0000_0000_07a2;
const NA_LOGICAL: i32 = i32::MIN;
const NA_STRING: [i32; 2] = [9, -1];

/// The kinds of values that make a plain vector, if all that are not null have the same one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Logical,
    Number,
    Text,
    Date,
    Timestamp,
    Nested,
}

/// Whether R holds it exactly. Its ints have 32 bits, so every number goes as a double.
pub fn can_hold(value: Value<'_>) -> bool {
    match value {
        Value::Int(number) => number.unsigned_abs() <= 1 << 53,
        Value::Huge(_) => false,
        Value::Text(text) => !text.contains('\0'),
        Value::Array(elements) => elements.iter().all(|element| can_hold(*element)),
        Value::Struct(fields) => fields.iter().all(|field| can_hold(Value::Text(field.key)) && can_hold(field.value)),
        _ => true,
    }
}

pub fn vector(values: &[Value<'_>]) -> Vec<u8> {
    let mut writer = Writer(b"X\n".to_vec());
    writer.ints(&VERSIONS);
    writer.vector(values);
    writer.0
}

fn kind(value: &Value<'_>) -> Option<Kind> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(_) => Kind::Logical,
        Value::Int(_) | Value::Double(_) | Value::Huge(_) => Kind::Number,
        Value::Text(_) => Kind::Text,
        Value::Date(_) => Kind::Date,
        Value::Timestamp(_) => Kind::Timestamp,
        Value::Array(_) | Value::Struct(_) => Kind::Nested,
    })
}

struct Writer(Vec<u8>);

impl Writer {
    fn ints(&mut self, ints: &[i32]) {
        self.0.extend(ints.iter().flat_map(|int| int.to_be_bytes()));
    }

    fn object(&mut self, value: Value<'_>) {
        match value {
            Value::Null => self.ints(&[NULL]),
            Value::Array(elements) => self.vector(elements),
            Value::Struct(fields) => {
                self.ints(&[LIST | HAS_ATTRIBUTES, fields.len() as i32]);
                fields.iter().for_each(|field| self.object(field.value));
                self.attributes(&[("names", &fields.iter().map(|field| field.key).collect::<Vec<_>>())]);
            }
            _ => self.vector(&[value]),
        }
    }

    fn vector(&mut self, values: &[Value<'_>]) {
        let common = values.iter().filter_map(kind).reduce(|one, next| if one == next { one } else { Kind::Nested });
        let length = values.len() as i32;
        match common.unwrap_or(Kind::Logical) {
            Kind::Logical => {
                self.ints(&[LOGICALS, length]);
                for value in values {
                    self.ints(&[if let Value::Bool(truth) = value { i32::from(*truth) } else { NA_LOGICAL }]);
                }
            }
            Kind::Number => self.doubles(values, &[]),
            Kind::Date => self.doubles(values, &[("class", &["Date"])]),
            Kind::Timestamp => self.doubles(values, &[("class", &["POSIXct", "POSIXt"]), ("tzone", &["UTC"])]),
            Kind::Text => {
                self.ints(&[STRINGS, length]);
                for value in values {
                    if let Value::Text(text) = value { self.characters(text) } else { self.ints(&NA_STRING) }
                }
            }
            Kind::Nested => {
                self.ints(&[LIST, length]);
                values.iter().for_each(|value| self.object(*value));
            }
        }
    }

    fn doubles(&mut self, values: &[Value<'_>], attributes: &[(&str, &[&str])]) {
        let flags = if attributes.is_empty() { 0 } else { IS_OBJECT | HAS_ATTRIBUTES };
        self.ints(&[DOUBLES | flags, values.len() as i32]);
        for value in values {
            let number = match *value {
                Value::Date(days) => Some(days as f64),
                Value::Timestamp(micros) => Some(micros as f64 / 1e6),
                _ => value.number(),
            };
            self.0.extend(number.map_or(NA_DOUBLE, f64::to_bits).to_be_bytes());
        }
        if !attributes.is_empty() {
            self.attributes(attributes);
        }
    }

    fn characters(&mut self, text: &str) {
        self.ints(&[UTF8_CHARACTERS, text.len() as i32]);
        self.0.extend_from_slice(text.as_bytes());
    }

    fn attributes(&mut self, attributes: &[(&str, &[&str])]) {
        for (name, texts) in attributes {
            self.ints(&[TAGGED_PAIR, SYMBOL]);
            self.characters(name);
            self.ints(&[STRINGS, texts.len() as i32]);
            texts.iter().for_each(|text| self.characters(text));
        }
        self.ints(&[NULL]);
    }
}
