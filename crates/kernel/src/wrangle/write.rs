//! Values as JSON and as text.

use bumpalo::Bump;
use exl_data::Cell;
use exl_data::json::write_text;
use exl_data::write::{write_date, write_timestamp};

use super::value::Value;

#[inline]
pub fn write_json(value: Value<'_>, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.extend_from_slice(b"null"),
        Value::Bool(truth) => out.extend_from_slice(if truth { b"true" } else { b"false" }),
        Value::Int(number) => out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes()),
        Value::Double(number) => out.extend_from_slice(zmij::Buffer::new().format_finite(number).as_bytes()),
        Value::Huge(written) => out.extend_from_slice(written.as_bytes()),
        Value::Text(text) => write_text(text, out),
        Value::Date(days) => write_quoted(out, |out| write_date(days, out)),
        Value::Timestamp(micros) => write_quoted(out, |out| write_timestamp(micros, out)),
        Value::Array(elements) => write_list(b"[]", elements, out, |element, out| write_json(*element, out)),
        Value::Struct(fields) => write_list(b"{}", fields, out, |field, out| {
            write_text(field.key, out);
            out.push(b':');
            write_json(field.value, out);
        }),
    }
}

#[inline(never)]
fn write_list<T>([open, close]: &[u8; 2], items: &[T], out: &mut Vec<u8>, write: impl Fn(&T, &mut Vec<u8>)) {
    out.push(*open);
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            out.push(b',');
        }
        write(item, out);
    }
    out.push(*close);
}

#[inline(never)]
fn write_quoted(out: &mut Vec<u8>, write: impl Fn(&mut Vec<u8>)) {
    out.push(b'"');
    write(out);
    out.push(b'"');
}

pub fn json_text(value: Value<'_>) -> String {
    let mut json = Vec::new();
    write_json(value, &mut json);
    String::from_utf8(json).expect("JSON is written from texts and ASCII")
}

/// What `toString` gives. A whole double has no `.0`, so the text is the same whether a source wrote `5` or `5.0`.
pub fn text_of<'a>(value: Value<'a>, arena: &'a Bump) -> &'a str {
    match value.cell() {
        Some(Cell::Text(text)) => text,
        Some(Cell::Int(number)) => arena.alloc_str(itoa::Buffer::new().format(number)),
        Some(Cell::Number(number)) => arena.alloc_str(&(number + 0.0).to_string()),
        Some(cell) => arena.alloc_str(&cell.to_string()),
        None => arena.alloc_str(&json_text(value)),
    }
}
