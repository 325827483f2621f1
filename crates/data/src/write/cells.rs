//! Single values as text.

use exl_model::date_pattern::{MICROS_PER_DAY, MICROS_PER_SECOND};
use exl_model::period::{Frequency, Period};

use crate::Cell;
use crate::spelling::text::needs_guard;

/// The shortest digits that read back exactly. Whole numbers have no point.
#[inline]
pub fn write_number(value: f64, text: &mut Vec<u8>) {
    let whole = value as i64;
    if whole as f64 == value && value.abs() < 1e16 {
        text.extend_from_slice(itoa::Buffer::new().format(whole).as_bytes());
    } else {
        text.extend_from_slice(zmij::Buffer::new().format(value).as_bytes());
    }
}

/// As `Cell` writes a date, without the cost of the formatting machinery.
pub fn write_date(days: i64, out: &mut Vec<u8>) {
    let (year @ 0..=9999, month, day) = Period::new(Frequency::Day, days).date() else {
        return out.extend_from_slice(Cell::Date(days).to_string().as_bytes());
    };
    write_pairs(*b"0000-00-00", [(0, year / 100), (2, year % 100), (5, month), (8, day)], out);
}

/// As `Cell` writes a timestamp.
pub fn write_timestamp(micros: i64, out: &mut Vec<u8>) {
    if micros % MICROS_PER_SECOND != 0 {
        return out.extend_from_slice(Cell::Timestamp(micros).to_string().as_bytes());
    }
    let seconds = micros.rem_euclid(MICROS_PER_DAY) / MICROS_PER_SECOND;
    write_date(micros.div_euclid(MICROS_PER_DAY), out);
    write_pairs(*b"T00:00:00", [(1, seconds / 3600), (4, seconds / 60 % 60), (7, seconds % 60)], out);
}

/// Adds each number, which has two digits, to the zeros at its position.
#[inline(always)]
fn write_pairs<const N: usize>(mut text: [u8; N], pairs: impl IntoIterator<Item = (usize, i64)>, out: &mut Vec<u8>) {
    for (at, pair) in pairs {
        text[at] += pair as u8 / 10;
        text[at + 1] += pair as u8 % 10;
    }
    out.extend_from_slice(&text);
}

pub fn write_cell(cell: &str, text: &mut Vec<u8>) {
    // Semicolons and tabs are quoted too: where a spreadsheet splits at them, what follows could be a formula.
    let is_quoted =
        cell.is_empty() || cell.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t'));
    text.extend(is_quoted.then_some(b'"'));
    text.extend(needs_guard(cell).then_some(b'\''));
    if is_quoted {
        text.extend_from_slice(cell.replace('"', "\"\"").as_bytes());
        text.push(b'"');
    } else {
        text.extend_from_slice(cell.as_bytes());
    }
}
