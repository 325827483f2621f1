//! The JSON scanners accept what `serde_json` accepts, find its values, and do not depend on how the bytes arrive.
#![no_main]

use std::io::Read;

use exl_data::json::{Broken, Cursor, Frames, Kind, NESTING, Number};
use exl_model::wrangle::Step;
use serde::de::IgnoredAny;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let [top, inner] = [&[][..], &[Step::Key("a".into())]].map(|at| {
        let whole = records(Frames::new(Box::new(Trickle::new(bytes, usize::MAX)), at));
        assert_eq!(records(Frames::new(Box::new(Trickle::new(bytes, 3)), at).eager()), whole);
        whole
    });
    let Ok(text) = str::from_utf8(bytes) else { return assert_eq!((top, inner), (None, None)) };
    if text.matches(['[', '{']).count() < NESTING {
        let mut cursor = Cursor::new(text);
        let is_one_value =
            cursor.skip().is_ok() && text[cursor.position()..].bytes().all(|byte| b" \t\r\n".contains(&byte));
        assert_eq!(is_one_value, serde_json::from_str::<IgnoredAny>(text).is_ok());
    }
    let Ok(document) = serde_json::from_str::<Value>(text) else { return };
    assert_eq!(value(&mut Cursor::new(text)), Ok(with_doubles(&document)));
    let parsed =
        |records: Vec<(u64, String)>| Vec::from_iter(records.iter().map(|(_, text)| text.parse::<Value>().unwrap()));
    assert_eq!(parsed(top.unwrap()), document.as_array().cloned().unwrap_or(vec![document.clone()]));
    // Of two equal keys, `serde_json` shows only the last.
    if let Some(elements) =
        document["a"].as_array().filter(|_| text.matches("\"a\"").count() == 1 && !text.contains('\\'))
    {
        assert_eq!(&parsed(inner.unwrap()), elements);
    }
});

/// Gives a few bytes at a time, as a slow pipe does.
struct Trickle {
    bytes: std::io::Cursor<Vec<u8>>,
    step: usize,
}

impl Trickle {
    fn new(bytes: &[u8], step: usize) -> Trickle {
        Trickle { bytes: std::io::Cursor::new(bytes.to_vec()), step }
    }
}

impl Read for Trickle {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.step);
        self.bytes.read(&mut buffer[..length])
    }
}

/// Each record's line and text, or `None` if there is a fault.
fn records(mut frames: Frames) -> Option<Vec<(u64, String)>> {
    let mut found = vec![];
    while let Some(block) = frames.next_block().ok()? {
        let mut records = block.records();
        while records.advance().ok()? {
            records.cursor.skip().map_err(|broken| records.explain(broken)).ok()?;
            found.push((records.line(), records.text().to_owned()));
        }
    }
    Some(found)
}

/// Every number becomes a double, since the two parsers keep different ranges of integers.
fn value(cursor: &mut Cursor<'_>) -> Result<Value, Broken> {
    Ok(match cursor.peek()? {
        Kind::Null => cursor.null()?.into(),
        Kind::Bool => cursor.boolean()?.into(),
        Kind::Text => cursor.text()?.decoded().into(),
        Kind::Number => match cursor.number()? {
            Number::Int(number) => (number as f64).into(),
            Number::Double(number) => number.into(),
            Number::Huge(digits) => digits.parse::<f64>().unwrap().into(),
        },
        Kind::Array => {
            let (mut elements, mut has_more) = (vec![], cursor.enter_array()?);
            while has_more {
                elements.push(value(cursor)?);
                has_more = cursor.more_elements()?;
            }
            elements.into()
        }
        Kind::Object => {
            let (mut fields, mut has_more) = (serde_json::Map::new(), cursor.enter_object()?);
            while has_more {
                fields.insert(cursor.key()?.decoded().into(), value(cursor)?);
                has_more = cursor.more_fields()?;
            }
            fields.into()
        }
    })
}

fn with_doubles(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(elements) => elements.iter().map(with_doubles).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key, with_doubles(field))).collect(),
        other => other.clone(),
    }
}
