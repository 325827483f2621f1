//! Date patterns in Java's letters, such as `dd/MM/yyyy HH:mm`.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::period::{Frequency, Period};

pub const MICROS_PER_SECOND: i64 = 1_000_000;
pub const MICROS_PER_DAY: i64 = 86_400 * MICROS_PER_SECOND;

/// As in POSIX, two digits stand for a year from this one to 99 years later.
pub const FIRST_SHORT_YEAR: i64 = 1969;

pub const MONTH_NAMES: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

const LETTERS: &str = "yyyy yy MMMM MMM MM M dd d HH H mm ss SSS XXX";

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DatePattern {
    text: String,
    parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Part {
    Literal(char),
    /// A field with the number of digits that it takes.
    Digits(Field, RangeInclusive<usize>),
    /// In English, in any case.
    MonthName {
        is_full: bool,
    },
    /// `Z`, `+01`, `+0100` or `+01:00`.
    Offset,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Field {
    Year,
    ShortYear,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Fraction,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct PatternError {
    pub message: String,
    /// The whole pattern as it was probably meant.
    pub meant: Option<String>,
}

/// A date and a time of day, as a text gave them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// The day as written: an offset does not move it.
    pub day: Period,
    /// From midnight UTC on that day, so an offset can take it outside the day.
    pub micros: i64,
}

impl Moment {
    /// Microseconds since 1970 began in UTC.
    pub fn timestamp(self) -> i64 {
        self.day.ordinal * MICROS_PER_DAY + self.micros
    }
}

/// One repeated letter of a pattern, or one character that stands for itself.
#[derive(Clone, Copy)]
enum Token {
    Letters { letter: char, count: usize, at: usize },
    Literal(char),
}

impl DatePattern {
    pub fn new(text: &str) -> Result<DatePattern, PatternError> {
        let refuse = |message: String| PatternError { message, meant: None };
        let tokens = tokens(text).ok_or_else(|| refuse("a `'` in the pattern is not closed".into()))?;
        if let Some(slip) = slip(text, &tokens) {
            return Err(slip);
        }
        let mut parts = tokens.iter().map(|token| part(*token).map_err(refuse)).collect::<Result<Vec<_>, _>>()?;
        allow_short_fields(&mut parts);

        let units: Vec<&str> = parts.iter().filter_map(Part::unit).collect();
        if let Some(unit) = units.iter().find(|unit| units.iter().filter(|other| other == unit).count() > 1) {
            return Err(refuse(format!("the pattern gives the {unit} twice")));
        }
        if !units.contains(&"year") {
            return Err(refuse("the pattern has no year; write it as `yyyy` or `yy`".into()));
        }
        if units.contains(&"day") && !units.contains(&"month") {
            return Err(refuse("the pattern has a day but no month; write it as `MM`".into()));
        }
        Ok(DatePattern { text: text.to_owned(), parts })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The shortest period that it names.
    pub fn frequency(&self) -> Frequency {
        let named = self.parts.iter().filter_map(|part| match part {
            Part::Digits(Field::Day, _) => Some(Frequency::Day),
            Part::Digits(Field::Month, _) | Part::MonthName { .. } => Some(Frequency::Month),
            _ => None,
        });
        named.fold(Frequency::Year, |finest, own| if finest == Frequency::Day { finest } else { own })
    }

    pub fn has_time(&self) -> bool {
        use Field::{Fraction, Hour, Minute, Second};
        self.parts.iter().any(|part| matches!(part, Part::Digits(Hour | Minute | Second | Fraction, _)))
    }

    /// Reads a whole text. A month or a day that the pattern lacks is the first.
    #[inline]
    pub fn read(&self, text: &[u8]) -> Option<Moment> {
        let (mut year, mut month, mut day, mut micros) = (0, 1, 1, 0);
        let mut rest = text;
        for part in &self.parts {
            match part {
                Part::Literal(literal) if literal.is_ascii() => rest = rest.strip_prefix(&[*literal as u8])?,
                Part::Literal(literal) => rest = rest.strip_prefix(literal.encode_utf8(&mut [0; 4]).as_bytes())?,
                Part::MonthName { is_full } => month = take_month_name(&mut rest, *is_full)?,
                Part::Offset => micros -= take_offset(&mut rest)? * MICROS_PER_SECOND,
                Part::Digits(field, width) => {
                    let (number, digits) = take_digits(&mut rest, width)?;
                    match field {
                        Field::Year => year = number,
                        Field::ShortYear => year = FIRST_SHORT_YEAR + (number - FIRST_SHORT_YEAR).rem_euclid(100),
                        Field::Month => month = number,
                        Field::Day => day = number,
                        Field::Hour if number < 24 => micros += number * 3600 * MICROS_PER_SECOND,
                        Field::Minute if number < 60 => micros += number * 60 * MICROS_PER_SECOND,
                        Field::Second if number < 60 => micros += number * MICROS_PER_SECOND,
                        Field::Hour | Field::Minute | Field::Second => return None,
                        Field::Fraction => micros += number * MICROS_PER_SECOND / 10i64.pow(digits),
                    }
                }
            }
        }
        let day = Period::from_date(year, month, day)?;
        rest.is_empty().then_some(Moment { day, micros })
    }

    /// The common patterns that read every one of these texts.
    pub fn fitting(texts: &[&str]) -> Vec<DatePattern> {
        const DATES: &str = "yyyy-MM-dd|yyyy/MM/dd|yyyyMMdd|dd/MM/yyyy|MM/dd/yyyy|dd.MM.yyyy|dd-MM-yyyy|MM-dd-yyyy|\
                             dd/MM/yy|MM/dd/yy|d MMM yyyy|d MMMM yyyy|d-MMM-yyyy|MMM d, yyyy|MMMM d, yyyy|yyyy-MM";
        const TIMES: [&str; 3] = ["HH:mm", "HH:mm:ss", "HH:mm:ss.SSS"];
        let times = [" ", "'T'"].into_iter().flat_map(|joint| TIMES.map(|time| format!("{joint}{time}")));
        let endings: Vec<String> = times.flat_map(|time| [format!("{time}XXX"), time]).chain([String::new()]).collect();
        DATES
            .split('|')
            .flat_map(|date| endings.iter().filter_map(move |time| DatePattern::new(&format!("{date}{time}")).ok()))
            .filter(|pattern| !texts.is_empty() && texts.iter().all(|text| pattern.read(text.as_bytes()).is_some()))
            .collect()
    }
}

impl Part {
    fn unit(&self) -> Option<&'static str> {
        Some(match self {
            Part::Literal(_) => return None,
            Part::Digits(Field::Year | Field::ShortYear, _) => "year",
            Part::Digits(Field::Month, _) | Part::MonthName { .. } => "month",
            Part::Digits(Field::Day, _) => "day",
            Part::Digits(Field::Hour, _) => "hour",
            Part::Digits(Field::Minute, _) => "minute",
            Part::Digits(Field::Second, _) => "second",
            Part::Digits(Field::Fraction, _) => "fraction",
            Part::Offset => "offset",
        })
    }
}

/// `None` if a quote is left open.
fn tokens(text: &str) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut is_quoted = false;
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let mut take_same = || characters.next_if(|(_, next)| *next == character);
        match character {
            '\'' if take_same().is_some() => tokens.push(Token::Literal('\'')),
            '\'' => is_quoted = !is_quoted,
            letter if letter.is_ascii_alphabetic() && !is_quoted => {
                tokens.push(Token::Letters { letter, count: 1 + std::iter::from_fn(take_same).count(), at });
            }
            _ => tokens.push(Token::Literal(character)),
        }
    }
    (!is_quoted).then_some(tokens)
}

/// Finds the letters that are written in the wrong case or without their quotes, and corrects all of them.
fn slip(text: &str, tokens: &[Token]) -> Option<PatternError> {
    let runs: Vec<(char, usize, usize)> = tokens
        .iter()
        .filter_map(|token| match *token {
            Token::Letters { letter, count, at } => Some((letter, count, at)),
            Token::Literal(_) => None,
        })
        .collect();
    let mut meant = text.to_owned();
    let mut message = None;
    for (index, &(letter, count, at)) in runs.iter().enumerate().rev() {
        let follows_hour = index > 0 && matches!(runs[index - 1].0, 'H' | 'h');
        let precedes_second = runs.get(index + 1).is_some_and(|run| run.0 == 's');
        let follows_colon = text[..at].ends_with(':');
        let (right, cause) = match letter {
            'm' if !follows_hour && !precedes_second => ("M", "means minutes; the month is"),
            'M' if follows_hour && follows_colon => ("m", "means the month; minutes are"),
            'S' if follows_colon && count == 2 => ("s", "means a fraction of a second; seconds are"),
            'Y' => ("y", "means the year of a week; the calendar year is"),
            'D' => ("d", "means the day of the year; the day of the month is"),
            'h' if !runs.iter().any(|run| run.0 == 'a') => ("H", "counts to 12; the hour of the day is"),
            'T' if count == 1 => ("'T'", "is not a pattern letter; the letter itself is"),
            'Z' if count == 1 => ("XXX", "is not a pattern letter; an offset, `Z` included, is"),
            _ => continue,
        };
        let right = right.repeat(count);
        message = Some(format!("`{}` {cause} `{right}`", &text[at..at + count]));
        meant.replace_range(at..at + count, &right);
    }
    message.map(|message| PatternError { message, meant: Some(meant) })
}

fn part(token: Token) -> Result<Part, String> {
    let (letter, count) = match token {
        Token::Literal(literal) => return Ok(Part::Literal(literal)),
        Token::Letters { letter, count, .. } => (letter, count),
    };
    Ok(match (letter, count) {
        ('y', 4) => Part::Digits(Field::Year, 4..=4),
        ('y', 2) => Part::Digits(Field::ShortYear, 2..=2),
        ('M', 3 | 4) => Part::MonthName { is_full: count == 4 },
        ('M', 1 | 2) => Part::Digits(Field::Month, count..=2),
        ('d', 1 | 2) => Part::Digits(Field::Day, count..=2),
        ('H', 1 | 2) => Part::Digits(Field::Hour, count..=2),
        ('m', 1 | 2) => Part::Digits(Field::Minute, count..=2),
        ('s', 1 | 2) => Part::Digits(Field::Second, count..=2),
        ('S', 1..=9) => Part::Digits(Field::Fraction, count..=count),
        ('X', 1..=3) => Part::Offset,
        _ => {
            let run = letter.to_string().repeat(count);
            return Err(format!("`{run}` is not one of {LETTERS}; other letters go in single quotes"));
        }
    })
}

/// A field that touches no other can be read in only one way, so it may lack its leading or trailing zeros.
fn allow_short_fields(parts: &mut [Part]) {
    let is_digits = |part: &Part| matches!(part, Part::Digits(..));
    for run in parts.chunk_by_mut(|left, right| is_digits(left) && is_digits(right)) {
        match run {
            [Part::Digits(Field::Year | Field::ShortYear, _)] => {}
            [Part::Digits(Field::Fraction, width)] => *width = 1..=9,
            [Part::Digits(_, width)] => *width = 1..=2,
            _ => {}
        }
    }
}

/// The number, and how many digits it had.
#[inline]
fn take_digits(rest: &mut &[u8], width: &RangeInclusive<usize>) -> Option<(i64, u32)> {
    let (mut number, mut count) = (0, 0);
    while count < *width.end()
        && let Some(digit @ b'0'..=b'9') = rest.get(count)
    {
        number = number * 10 + i64::from(digit - b'0');
        count += 1;
    }
    *rest = &rest[count..];
    (count >= *width.start()).then_some((number, count as u32))
}

fn take_month_name(rest: &mut &[u8], is_full: bool) -> Option<i64> {
    MONTH_NAMES.iter().zip(1..).find_map(|(name, month)| {
        let name = if is_full { name } else { &name[..3] };
        let (head, tail) = rest.split_at_checked(name.len())?;
        head.eq_ignore_ascii_case(name.as_bytes()).then(|| {
            *rest = tail;
            month
        })
    })
}

/// In seconds east of Greenwich.
fn take_offset(rest: &mut &[u8]) -> Option<i64> {
    let sign = match rest.split_off_first()? {
        b'Z' => return Some(0),
        b'+' => 1,
        b'-' => -1,
        _ => return None,
    };
    let (hours, _) = take_digits(rest, &(2..=2))?;
    let mut minutes = 0;
    if matches!(rest.first(), Some(b':' | b'0'..=b'9')) {
        *rest = rest.strip_prefix(b":").unwrap_or(rest);
        (minutes, _) = take_digits(rest, &(2..=2))?;
    }
    (hours < 24 && minutes < 60).then_some(sign * (hours * 3600 + minutes * 60))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(pattern: &str, text: &str) -> Option<(String, i64)> {
        let moment = DatePattern::new(pattern).unwrap().read(text.as_bytes())?;
        Some((moment.day.to_string(), moment.micros))
    }

    #[test]
    fn reads_dates_and_times() {
        for (pattern, text, day, micros) in [
            ("M/d/yy", "1/22/20", "2020-01-22", 0),
            ("dd.MM.yy", "1.2.69", "1969-02-01", 0),
            ("ddMMMyy", "05SEP68", "2068-09-05", 0),
            ("MMMM yyyy", "March 2001", "2001-03-01", 0),
            ("yyyy年M月d日", "2024年2月29日", "2024-02-29", 0),
            ("yyyyMMddHHmm", "202401020001", "2024-01-02", 60_000_000),
            ("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "2024-01-02T00:00:01.5+01:00", "2024-01-02", -3_598_500_000),
        ] {
            assert_eq!(read(pattern, text), Some((day.to_owned(), micros)), "{pattern}");
        }
    }

    #[test]
    fn refuses_what_does_not_fit() {
        for text in ["2023-02-29 00", "2023-02-28 24", "23-02-28 00", "2023-02-28 00x", "2023-02-28", ""] {
            assert_eq!(read("yyyy-MM-dd HH", text), None, "{text}");
        }
        assert_eq!(read("yyyyMMdd", "2023111"), None);
    }

    #[test]
    fn corrects_the_usual_slips() {
        for (written, meant) in [
            ("mm/dd/yyyy", "MM/dd/yyyy"),
            ("mm/dd/yyyy HH:mm", "MM/dd/yyyy HH:mm"),
            ("YYYY-MM-DDThh:MM:SSZ", "yyyy-MM-dd'T'HH:mm:ssXXX"),
        ] {
            assert_eq!(DatePattern::new(written).unwrap_err().meant.as_deref(), Some(meant));
            assert!(DatePattern::new(meant).is_ok());
        }
        for pattern in ["dd/MM", "yyyy-dd", "yyyy yy", "yyyy 'at", "yyy", "yyyy Q"] {
            assert_eq!(DatePattern::new(pattern).unwrap_err().meant, None);
        }
    }

    #[test]
    fn finds_the_patterns_that_fit() {
        let fitting = |texts| DatePattern::fitting(texts).into_iter().map(|found| found.text).collect::<Vec<_>>();
        assert_eq!(fitting(&["01/02/2020"]), ["dd/MM/yyyy", "MM/dd/yyyy"]);
        assert_eq!(fitting(&["01/02/2020", "01/26/2020"]), ["MM/dd/yyyy"]);
    }
}
