//! Timestamps in text.

use std::ops::Range;

use crate::date_pattern::{MICROS_PER_DAY, MICROS_PER_SECOND};
use crate::period::Period;

/// The years 1 to 9999, in microseconds.
pub const TIMESTAMPS: Range<i64> = -719_162 * MICROS_PER_DAY..2_932_897 * MICROS_PER_DAY;

/// An ISO date, with or without a time.
pub fn parse(text: &str) -> Option<i64> {
    let (date, time) = text.split_at_checked(10)?;
    let date = date.as_bytes();
    if date[4] != b'-' || date[7] != b'-' {
        return None;
    }
    let day = Period::from_date(number(&date[..4])?, number(&date[5..7])?, number(&date[8..])?)?;
    on_day(day, time)
}

/// The moment that the text after a date names, such as `T09:30:00.5+01:00` or ` 9:30 PM`. An offset moves it to UTC.
pub fn on_day(day: Period, time: &str) -> Option<i64> {
    let micros = match time.trim_start_matches(['T', 't', ' ', ',']) {
        "" | "Z" => 0,
        time => time_of_day(time.as_bytes())?,
    };
    Some(day.ordinal * MICROS_PER_DAY + micros).filter(|moment| TIMESTAMPS.contains(moment))
}

fn time_of_day(mut rest: &[u8]) -> Option<i64> {
    let mut hour = number(digits(&mut rest)).filter(|hour| *hour < 24)?;
    let minute = sixtieths(&mut rest)?;
    let second = if rest.starts_with(b":") { sixtieths(&mut rest)? } else { 0 };
    let mut fraction = 0;
    if let [b'.' | b',', after @ ..] = rest {
        rest = after;
        let all = digits(&mut rest);
        let kept = &all[..all.len().min(6)];
        fraction = number(kept)? * 10i64.pow(6 - kept.len() as u32);
    }
    rest = rest.trim_ascii();
    if let [half @ (b'A' | b'a' | b'P' | b'p'), b'M' | b'm', after @ ..] = rest {
        hour = (hour <= 12).then_some(hour % 12)? + if half.eq_ignore_ascii_case(&b'p') { 12 } else { 0 };
        rest = after.trim_ascii();
    }
    Some(((hour * 60 + minute - offset_minutes(rest)?) * 60 + second) * MICROS_PER_SECOND + fraction)
}

fn offset_minutes(zone: &[u8]) -> Option<i64> {
    let (sign, hours, minutes) = match *zone {
        [] | [b'Z' | b'z'] | [b'U', b'T', b'C'] | [b'G', b'M', b'T'] => return Some(0),
        [sign, h0, h1] => (sign, [h0, h1], *b"00"),
        [sign, h0, h1, m0, m1] | [sign, h0, h1, b':', m0, m1] => (sign, [h0, h1], [m0, m1]),
        _ => return None,
    };
    let minutes =
        number(&hours).filter(|hours| *hours < 24)? * 60 + number(&minutes).filter(|minutes| *minutes < 60)?;
    match sign {
        b'+' => Some(minutes),
        b'-' => Some(-minutes),
        _ => None,
    }
}

/// Takes a colon and two digits.
fn sixtieths(rest: &mut &[u8]) -> Option<i64> {
    *rest = rest.strip_prefix(b":")?;
    Some(digits(rest)).filter(|digits| digits.len() == 2).and_then(number).filter(|count| *count < 60)
}

fn digits<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let (digits, after) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *rest = after;
    digits
}

fn number(digits: &[u8]) -> Option<i64> {
    let is_number = (1..=6).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit);
    is_number.then(|| digits.iter().fold(0, |total, digit| total * 10 + i64::from(digit - b'0')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        let texts = ["1970-01-02 21:30", "1970-01-02T21:30:00Z", "1970-01-02 9:30 pm", "1970-01-02T22:30:00.0+01:00"];
        assert_eq!(texts.map(parse), [Some((86_400 + 77_400) * MICROS_PER_SECOND); 4]);
        assert_eq!(parse("1970-01-01T00:00:00.123456789"), Some(123_456));
    }

    #[test]
    fn impossible_moments_are_refused() {
        let texts = ["2021-02-29", "2021-01-01T24:00", "2021-01-01T10:60", "2021-01-01 10", "2021-01-01 10:00 CEST"];
        assert_eq!(texts.map(parse), [None; 5]);
    }
}
