//! The library's general values as cells: the slow way, for rare types and nested fields.

use parquet::record::Field;

use crate::Cell;
use crate::json::write_text;

pub fn with_cell(value: &Field, visit: impl FnOnce(Cell<'_>)) {
    let number = |digits: &str| digits.parse().map_or(Cell::Empty, Cell::Number);
    match *value {
        Field::Null => visit(Cell::Empty),
        Field::Bool(truth) => visit(Cell::Bool(truth)),
        Field::Byte(value) => visit(Cell::Int(value.into())),
        Field::Short(value) => visit(Cell::Int(value.into())),
        Field::Int(value) => visit(Cell::Int(value.into())),
        Field::Long(value) => visit(Cell::Int(value)),
        Field::UByte(value) => visit(Cell::Int(value.into())),
        Field::UShort(value) => visit(Cell::Int(value.into())),
        Field::UInt(value) => visit(Cell::Int(value.into())),
        Field::ULong(value) if let Ok(value) = value.try_into() => visit(Cell::Int(value)),
        Field::Float16(value) => visit(Cell::Number(value.to_f64())),
        // By way of its digits, so that a 32-bit 0.1 stays 0.1.
        Field::Float(value) => visit(number(zmij::Buffer::new().format(value))),
        Field::Double(value) => visit(Cell::Number(value)),
        Field::Decimal(_) => {
            let digits = value.to_string();
            visit(digits.trim_end_matches('.').parse().map_or_else(|_| number(&digits), Cell::Int));
        }
        Field::Date(days) => visit(Cell::Date(days.into())),
        Field::TimestampMillis(millis) => visit(Cell::Timestamp(millis.saturating_mul(1000))),
        Field::TimestampMicros(micros) => visit(Cell::Timestamp(micros)),
        Field::Str(ref text) => visit(Cell::Text(text)),
        Field::Bytes(ref bytes) => match str::from_utf8(bytes.data()) {
            Ok(text) => visit(Cell::Text(text)),
            Err(_) => visit(Cell::Text(&bytes.data().iter().map(|byte| format!("{byte:02x}")).collect::<String>())),
        },
        Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_) => {
            let mut json = vec![];
            write_json(value, &mut json);
            visit(Cell::Nested(&String::from_utf8_lossy(&json)));
        }
        Field::ULong(_) | Field::TimeMillis(_) | Field::TimeMicros(_) => visit(Cell::Text(&value.to_string())),
    }
}

fn write_json(value: &Field, json: &mut Vec<u8>) {
    let key_text = |key: &Field| {
        let mut text = String::new();
        with_cell(key, |cell| text = cell.to_string());
        Some(text)
    };
    let (brackets, entries): (_, Vec<(Option<String>, &Field)>) = match value {
        Field::Group(row) => (b"{}", row.get_column_iter().map(|(key, value)| (Some(key.clone()), value)).collect()),
        Field::MapInternal(map) => (b"{}", map.entries().iter().map(|(key, value)| (key_text(key), value)).collect()),
        Field::ListInternal(list) => (b"[]", list.elements().iter().map(|element| (None, element)).collect()),
        _ => return with_cell(value, |cell| write_scalar(cell, json)),
    };
    json.push(brackets[0]);
    for (position, (key, value)) in entries.into_iter().enumerate() {
        json.extend((position > 0).then_some(b','));
        if let Some(key) = key {
            write_text(&key, json);
            json.push(b':');
        }
        write_json(value, json);
    }
    json.push(brackets[1]);
}

fn write_scalar(cell: Cell<'_>, json: &mut Vec<u8>) {
    match cell {
        Cell::Number(number) if number.is_finite() => json.extend(zmij::Buffer::new().format(number).bytes()),
        Cell::Empty | Cell::Number(_) => json.extend(b"null"),
        Cell::Int(_) | Cell::Bool(_) | Cell::Nested(_) => json.extend(cell.to_string().bytes()),
        Cell::Text(_) | Cell::Date(_) | Cell::Timestamp(_) => write_text(&cell.to_string(), json),
    }
}
