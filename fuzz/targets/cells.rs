//! One cell as a number, a period, a timestamp and a key. What follows a `|` is a date pattern to read it by.
#![no_main]

use exl_data::Cell;
use exl_data::spelling::number::{self, Mark};
use exl_data::spelling::period::{self, Spelled};
use exl_data::spelling::text;
use exl_model::atlas::timestamp::{self, TIMESTAMPS};
use exl_model::date_pattern::DatePattern;
use exl_model::period::{Frequency, Period};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (cell, pattern) = input.split_once('|').unwrap_or((input, ""));
    numbers(cell.trim());
    times(cell, DatePattern::new(pattern).ok().as_ref());
    keys(cell);
});

fn numbers(cell: &str) {
    for mark in [Mark::Point, Mark::Comma] {
        let Some(value) = number::read(cell, mark) else { continue };
        let is_kept = |character: &char| character.is_ascii_alphanumeric() || "+-−".contains(*character);
        let plain = |part: &str| String::from_iter(part.chars().filter(is_kept)).replace('−', "-");
        let plain = Vec::from_iter(cell.split(char::from(mark.byte())).map(plain)).join(".");
        assert!(value.is_finite() && plain.parse() == Ok(value), "{value} from {plain}");
    }
    for mark in [None, Some(Mark::Point), Some(Mark::Comma)] {
        if let Some(quick) = number::read_plain(cell, mark) {
            assert_eq!(number::read(cell, mark.unwrap_or(Mark::Point)), Some(quick));
        }
    }
}

fn times(cell: &str, pattern: Option<&DatePattern>) {
    let spelled = match period::in_cell(Cell::Text(cell), pattern) {
        Spelled::Period(period) => Some(period),
        Spelled::Either { day_first, month_first } => day_first.or(month_first),
        Spelled::Impossible | Spelled::Nothing => None,
    };
    for period in spelled.into_iter().chain(Period::parse(cell)) {
        assert!(period.frequency.ordinals().contains(&period.ordinal));
        assert_eq!(Period::parse(&period.to_string()), Some(period));
        assert_eq!(period::read(&period.to_string()), Spelled::Period(period));
    }
    let by_pattern = pattern.and_then(|pattern| pattern.read(cell.as_bytes())).map(|moment| moment.timestamp());
    assert!(by_pattern.into_iter().chain(timestamp::parse(cell)).all(|micros| TIMESTAMPS.contains(&micros)));
    // It tries many patterns, so it would slow every input.
    if by_pattern.is_some() {
        assert!(DatePattern::fitting(&[cell]).iter().all(|fitting| fitting.read(cell.as_bytes()).is_some()));
    }
    period::is_nearly_one(cell);
    period::read_place(cell, Frequency::Month);
}

fn keys(cell: &str) {
    let written = if text::needs_guard(cell) { format!("'{cell}") } else { cell.into() };
    assert_eq!(text::without_guard(&written), cell);
    assert!(cell.starts_with(text::without_label(cell)) && cell.contains(text::split_flags(cell).0));
}
