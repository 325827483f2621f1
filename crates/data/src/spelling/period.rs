//! Periods and dates, as publishers and spreadsheets spell them.

use exl_model::date_pattern::{DatePattern, MICROS_PER_DAY, MONTH_NAMES};
use exl_model::period::{Frequency, Period};

use crate::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelled {
    Period(Period),
    /// A date such as `01/02/2020`, with at least one of its two readings.
    Either {
        day_first: Option<Period>,
        month_first: Option<Period>,
    },
    /// Shaped like a period, but not in the calendar: `2021-02-29`.
    Impossible,
    Nothing,
}

impl From<Option<Period>> for Spelled {
    fn from(period: Option<Period>) -> Spelled {
        period.map_or(Spelled::Impossible, Spelled::Period)
    }
}

/// The period in a cell of any type. A pattern, if there is one, is tried first.
pub fn in_cell(cell: Cell<'_>, pattern: Option<&DatePattern>) -> Spelled {
    let day = |days: i64| Frequency::Day.ordinals().contains(&days).then(|| Period::new(Frequency::Day, days)).into();
    match (cell, pattern) {
        (Cell::Date(days), _) => day(days),
        (Cell::Timestamp(micros), _) => day(micros.div_euclid(MICROS_PER_DAY)),
        (Cell::Text(text), None) => read(text.trim()),
        (Cell::Text(text), Some(pattern)) => read_by_pattern(text.trim(), pattern),
        (Cell::Int(_) | Cell::Number(_), _) => in_cell(Cell::Text(&cell.to_string()), pattern),
        (Cell::Empty | Cell::Bool(_) | Cell::Nested(_), _) => Spelled::Nothing,
    }
}

fn read_by_pattern(text: &str, pattern: &DatePattern) -> Spelled {
    let matched = pattern.read(text.as_bytes()).or_else(|| pattern.read(without_time(text).as_bytes()));
    if let Some(moment) = matched {
        return Spelled::Period(moment.day.roll_up(pattern.frequency()));
    }
    // Another spelling stands only where the pattern cannot have been meant for it.
    let is_plain_iso = text.as_bytes().get(4) == Some(&b'-') && !pattern.text().starts_with('y');
    match read(text) {
        Spelled::Period(period) if period.frequency != Frequency::Day || is_plain_iso => Spelled::Period(period),
        _ => Spelled::Nothing,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token<'a> {
    /// One or two digits.
    Small(i64),
    Year(i64),
    /// Eight digits.
    Compact(i64),
    Word(&'a str),
}

/// Reads a trimmed text.
pub fn read(text: &str) -> Spelled {
    use Token::{Compact, Small, Word, Year};

    let text = without_time(text);
    if let Some(day) = iso_date(text) {
        return Spelled::Period(day);
    }
    let mut buffer = [Small(0); 5];
    let Some(tokens) = tokens(text, &mut buffer) else { return Spelled::Nothing };
    let date = |year, month: Option<i64>, day| match month {
        Some(month) => Period::from_date(year, month, day).into(),
        None => Spelled::Nothing,
    };
    let numbered = |year, place: Option<(Frequency, i64)>| match place {
        Some((frequency, number)) => Period::from_number(frequency, year, number).into(),
        None => Spelled::Nothing,
    };
    let is = |word: &str, letter: &str| word.eq_ignore_ascii_case(letter);
    match *tokens {
        [Year(year)] if text.len() == 4 => numbered(year, Some((Frequency::Year, 1))),
        // A spreadsheet or a data frame may have turned the years into decimals.
        [Year(year), Small(0)] if text[4..].starts_with(['.', ',']) => numbered(year, Some((Frequency::Year, 1))),
        [Compact(digits)] if text.len() == 8 => date(digits / 10_000, Some(digits / 100 % 100), digits % 100),
        [Year(year), Small(month)] | [Small(month), Year(year)] if text.contains(['-', '/']) => {
            numbered(year, Some((Frequency::Month, month)))
        }
        [Year(year), Word(name)] | [Word(name), Year(year)] => {
            numbered(year, month_named(name).map(|month| (Frequency::Month, month)))
        }
        [Year(year), Word(word), Small(number)] | [Word(word), Small(number), Year(year)] => match lettered(word) {
            Some(frequency) => numbered(year, Some((frequency, number))),
            None => date(year, month_named(word), number),
        },
        [Small(number), Word(word), Year(year)] if is(word, "Q") => numbered(year, Some((Frequency::Quarter, number))),
        [Small(day), Word(name), Year(year)] => date(year, month_named(name), day),
        [Year(year), Small(month), Small(day)] => date(year, Some(month), day),
        [Year(year), Word(m), Small(month), Word(d), Small(day)] if is(m, "M") && is(d, "D") => {
            date(year, Some(month), day)
        }
        [Small(day), Small(month), Year(year)] if text.contains('.') => date(year, Some(month), day),
        [Small(first), Small(second), Year(year)] => {
            match (Period::from_date(year, second, first), Period::from_date(year, first, second)) {
                (None, None) => Spelled::Impossible,
                (day_first, month_first) => Spelled::Either { day_first, month_first },
            }
        }
        _ => Spelled::Nothing,
    }
}

#[inline]
fn iso_date(text: &str) -> Option<Period> {
    let &[y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1] = text.as_bytes() else { return None };
    let number = |digits: &[u8]| {
        digits.iter().try_fold(0, |total, digit| digit.is_ascii_digit().then(|| total * 10 + i64::from(digit - b'0')))
    };
    Period::from_date(number(&[y0, y1, y2, y3])?, number(&[m0, m1])?, number(&[d0, d1])?)
}

fn tokens<'a, 'b>(text: &'a str, buffer: &'b mut [Token<'a>]) -> Option<&'b [Token<'a>]> {
    let is_gap = |character| matches!(character, ' ' | '\u{a0}' | '-' | '/' | '.' | ',' | '_');
    let (mut rest, mut count) = (text, 0);
    while let Some(first) = rest.bytes().next() {
        let is_alike = if first.is_ascii_digit() { u8::is_ascii_digit } else { u8::is_ascii_alphabetic };
        let (token, after) = rest.split_at(rest.bytes().take_while(is_alike).count());
        *buffer.get_mut(count)? = match (first.is_ascii_digit(), token.len()) {
            (true, 1 | 2) => Token::Small(token.parse().ok()?),
            (true, 4) => Token::Year(token.parse().ok()?),
            (true, 8) => Token::Compact(token.parse().ok()?),
            (false, 1..) => Token::Word(token),
            _ => return None,
        };
        count += 1;
        rest = after.trim_start_matches(is_gap);
    }
    (!text.ends_with(is_gap)).then_some(&buffer[..count])
}

/// Drops a time of day and its zone, neither of which moves the date.
pub fn without_time(text: &str) -> &str {
    let bytes = text.as_bytes();
    let (date_end, time) = match bytes.iter().skip(8).position(|&byte| byte == b':') {
        Some(colon) => match bytes[..colon + 8] {
            [.., b'T' | b't' | b' ', b'0'..=b'9'] => (colon + 6, &bytes[colon + 7..]),
            [.., b'T' | b't' | b' ', b'0'..=b'2', b'0'..=b'9'] => (colon + 5, &bytes[colon + 6..]),
            _ => return text,
        },
        None if bytes.len() > 12 && bytes[8] == b'T' => (8, &bytes[9..]),
        None if bytes.len() == 11 && bytes[10] == b'Z' => (10, &bytes[11..]),
        None => return text,
    };
    let letters = time.iter().filter(|byte| byte.is_ascii_alphabetic()).count();
    let is_time_part = |byte: &u8| byte.is_ascii_alphanumeric() || b":.,+- ".contains(byte);
    // The letters of `PM CEST` are the most that a time needs.
    if letters <= 6 && time.iter().all(is_time_part) { text[..date_end].trim_end_matches([' ', ',']) } else { text }
}

fn month_named(name: &str) -> Option<i64> {
    let is_spelling = |full: &&str| {
        let is_short = name.len() == 3 || name.eq_ignore_ascii_case("Sept");
        full.get(..if is_short { name.len() } else { full.len() }).is_some_and(|start| start.eq_ignore_ascii_case(name))
    };
    MONTH_NAMES.iter().position(is_spelling).map(|position| position as i64 + 1)
}

fn lettered(word: &str) -> Option<Frequency> {
    let &[letter] = word.as_bytes() else { return None };
    match letter.to_ascii_uppercase() {
        b'W' => Some(Frequency::Week),
        b'M' => Some(Frequency::Month),
        b'Q' => Some(Frequency::Quarter),
        b'S' | b'H' => Some(Frequency::Semester),
        b'A' => Some(Frequency::Year),
        _ => None,
    }
}

/// A period's place in its year, as a column of its own gives it: `Q1`, `M01`, `March`, or a bare number, which is
/// of the declared frequency.
pub fn read_place(text: &str, declared: Frequency) -> Option<(Frequency, i64)> {
    match *tokens(text, &mut [Token::Small(0); 2])? {
        [Token::Small(number)] | [Token::Small(number), Token::Small(0)] => Some((declared, number)),
        [Token::Word(name)] => Some((Frequency::Month, month_named(name)?)),
        [Token::Word(letter), Token::Small(number)] => Some((lettered(letter)?, number)),
        _ => None,
    }
}

/// Whether a heading that is not a period was probably meant as one: `2023 (p)`, `FY2023`, `1/31/23`.
pub fn is_nearly_one(heading: &str) -> bool {
    let runs = || heading.split(|character: char| !character.is_ascii_digit()).filter(|run| !run.is_empty());
    let is_year = |run: &str| run.get(..4).and_then(|year| year.parse().ok()).is_some_and(super::is_likely_year);
    let letters = heading.chars().filter(|character| character.is_alphabetic()).count();
    let mut starts = heading.char_indices().take(24).map(|(at, _)| &heading[..at]);
    let starts_as_period = starts.any(|start| read(start) != Spelled::Nothing);
    let has_month = heading.split(|character: char| !character.is_alphabetic()).any(|word| month_named(word).is_some());
    let is_short_date = letters == 0 && runs().count() >= 2 || letters <= 3 && has_month && runs().count() >= 1;
    is_short_date || runs().any(is_year) && (letters <= 3 || starts_as_period)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_its_period() {
        let spellings = [
            ("2015", "2015|2015.0|2015-A1"),
            ("2015-S2", "2015-S2|2015H2|h2 2015"),
            ("2015-Q1", "2015-Q1|2015Q1|2015 q1|Q1 2015|Q1/2015|1Q2015"),
            ("2015-01", "2015-01|2015M01|2015-m01|2015 JAN|Jan 2015|january 2015|Jan-2015|2015/1|01/2015"),
            ("2015-W05", "2015W05|2015-w5"),
            ("2015-01-31", "2015/01/31|20150131|31.01.2015|31.1.2015|31 Jan 2015|31JAN2015|January 31, 2015"),
            ("2015-01-31", "2015-01-31T23:30:00-08:00|2015-01-31 00:00:00.000 UTC|31.01.2015 9:05 PM|20150131T0930Z"),
        ];
        for (expected, texts) in spellings {
            for text in texts.split('|') {
                assert_eq!(read(text), Period::parse(expected).into(), "{text}");
            }
        }
    }

    #[test]
    fn other_texts_are_refused() {
        for text in ["2021-02-29", "2024-W53", "2015-13", "2015Q5", "0000", "13/13/2020", "01.13.2020"] {
            assert_eq!(read(text), Spelled::Impossible, "{text}");
        }
        for text in ["", "15", "2015.1", "201501", "1/31/15", "2015-", "-2015", "2015 (p)", "Janu 2015", "2015-é"] {
            assert_eq!(read(text), Spelled::Nothing, "{text}");
        }
    }

    #[test]
    fn slashes_leave_the_order_open() {
        let (day_first, month_first) = (Period::parse("2020-02-01"), Period::parse("2020-01-02"));
        assert_eq!(read("01/02/2020"), Spelled::Either { day_first, month_first });
        assert_eq!(read("1/31/2020"), Spelled::Either { day_first: None, month_first: Period::parse("2020-01-31") });
    }

    #[test]
    fn decorated_periods_are_told_from_other_headings() {
        for heading in ["2023 (p)", "2023*", "FY2023", "Jan 2023 estimate", "1/22/20", "Jan-23", "202301"] {
            assert!(is_nearly_one(heading), "{heading}");
        }
        for heading in ["Country", "ISO 3166", "Change since 2019", "NUTS2", "Code1"] {
            assert!(!is_nearly_one(heading), "{heading}");
        }
    }
}
